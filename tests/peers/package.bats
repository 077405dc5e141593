#!/usr/bin/env bats
# The package, the tarball and a clone, each installed in a scratch root laid over this machine's.
# They are made of the objects at hand; tests/release builds and installs on a bare Debian.
# shellcheck disable=SC2016,SC2154 # What is quoted is for the root's shell; bats sets output.

load ../pipeline
load root

setup_file() {
    [ -d "$PEERS/packages" ] || { echo 'run tests/peers/install.sh first' >&2 && false; }
    make -s -C "$ROOT" dist deb BUILD="$BATS_FILE_TMPDIR" SHARED=build
}

# Only inetd may start: cron would run this machine's own jobs.
start_debian() {
    start_root /
    cp "$PEERS"/packages/*.deb mnt
    cp "$BATS_FILE_TMPDIR"/*.deb mnt/hookline
    inside 'dpkg --purge hookline 2>/dev/null; rm -rf /etc/hookline /var/lib/hookline /etc/inetd.conf
        rm -f /etc/xinetd.d/* /var/lib/man-db/auto-update
        ! id hookline 2>/dev/null || userdel hookline
        printf "#!/bin/sh\ncase \$* in *inetd*) ;; *) exit 101 ;; esac\n" >/usr/sbin/policy-rc.d
        chmod +x /usr/sbin/policy-rc.d'
}

add_cron_and_inetd() { inside 'dpkg -i /mnt/cron-daemon-common_*.deb && dpkg -i /mnt/cron_*.deb /mnt/[otu]*.deb'; }
without_systemd() { inside 'rm -f /sbin/init'; }
install_package() { inside 'dpkg -i /mnt/hookline'; }
enabled_units() { inside 'cd /etc/systemd/system; find . -name "hook-*"'; }
inetd_services() { inside 'awk "/^[^#].*hook-/ { print \$1 }" /etc/inetd.conf' | sort | paste -sd' '; }
doors() { inside 'pgrep -d, -x hook-recv'; }
kept_files() { inside 'cat /etc/hookline/* /etc/cron.d/hookline /var/lib/hookline/node.key' | cksum; }

@test "under inetd: install, init, amtool, card; then upgrade, remove, install again and purge" {
    start_debian
    add_cron_and_inetd
    without_systemd
    add_alertmanager_user
    install_package
    equal "$(inside 'id -Gn hookline' | tr ' ' '\n' | sort | paste -sd' ')" 'adm hookline systemd-journal'
    equal "$(inside 'stat -c "%U:%G %a" /var/lib/hookline /etc/hookline/hookline.conf /etc/hookline/prom.token')" \
        $'hookline:hookline 2770\nroot:hookline 640\nhookline:prometheus 640'
    equal "$(inetd_services)|$(enabled_units)" '/run/hookline-jobs.sock 127.0.0.1:8471|'
    eventually door_answers
    equal "$(listeners)" 127.0.0.1:8471

    run -0 inside 'hook-ledger init --text'
    contains "$output" 'Add nothing to inetd.conf'
    lacks "$output" hook-run
    add_channel /etc/hookline/hookline.conf
    start_alertmanager
    alert_reaches_a_card DiskFull
    inside 'hook-ledger doctor --text'
    as prometheus 'hook-post job nightly -- true'
    contains "$(inside 'hook-ledger cat -k receipt')" job:prometheus

    inside 'useradd --groups hookline operator-1'
    as operator-1 'hook-judge silence --for 1h rule=Noisy'
    contains "$(inside 'hook-judge silence list')" '"owner":"operator-1"'
    run ! as prometheus 'hook-ledger cat'

    inside 'echo "# Ours." >>/etc/cron.d/hookline'
    local files old_doors
    files=$(kept_files) old_doors=$(doors)
    install_package
    eventually inside "! ps -p $old_doors >/dev/null"
    equal "$(kept_files) $(inetd_services)" "$files /run/hookline-jobs.sock 127.0.0.1:8471"
    alert_reaches_a_card StillFull

    inside 'dpkg --remove hookline'
    eventually is_deaf
    equal "$(kept_files)|$(inetd_services)" "$files|"
    equal "$(inside 'grep "^[^#]" /etc/cron.d/hookline | cut -f3 | sh -e 2>&1')" ''

    install_package
    eventually door_answers
    equal "$(kept_files)" "$files"
    contains "$(inside 'hook-ledger cat -k event')" DiskFull

    inside 'echo secret >/etc/hookline/ops.url'
    run -0 inside 'dpkg --purge hookline'
    contains "$output" 'kept the ledger'
    equal "$(inside 'ls /etc/hookline; find /etc/cron.d /usr/bin /usr/share/man -name "hook*"')" ops.url
    inside '! grep hook /etc/inetd.conf && test -s /var/lib/hookline/ledger.db && id hookline'

    install_package
    contains "$(inside 'hook-ledger cat -k event')" DiskFull
}

@test "with systemd as init only its socket is enabled, once; every line of cron runs without /usr/share/doc" {
    start_debian
    add_cron_and_inetd
    inside 'ln -sf /lib/systemd/systemd /sbin/init'
    install_package
    equal "$(inetd_services)|$(enabled_units)" '|./sockets.target.wants/hook-recv.socket'
    lacks "$(inside 'readelf --sections /usr/bin/hook-* 2>/dev/null || true')" .debug_info
    inside 'systemd-analyze verify --man=no /lib/systemd/system/hook-*'

    inside 'rm -r /usr/share/doc/hookline'
    add_channel /etc/hookline/hookline.conf
    inside 'grep "^[^#]" /etc/cron.d/hookline' >lines
    equal "$(cut -f2 lines | uniq -c | xargs)" "$(grep -c '^[^#]' "$ROOT/cron/crontab") hookline"
    cut -f3 lines >mnt/jobs
    as hookline 'env -i HOME=/var/lib/hookline PATH=/usr/bin sh -e /mnt/jobs'
    equal "$(inside 'hook-ledger cat -k report' | wc -l)" 3
    card_says checkpoint

    inside 'systemctl disable hook-recv.socket'
    install_package
    equal "$(enabled_units)" ''
    inside 'systemctl enable hook-recv.socket hook-board.socket; dpkg --purge hookline; ! test -e /etc/hookline'
    equal "$(enabled_units)" ''
}

@test "over a host set up by hand, it adds no second launcher, and a broken configuration stops no install" {
    start_debian
    add_cron_and_inetd
    inside 'ln -sf /lib/systemd/systemd /sbin/init; mkdir /etc/hookline; echo "[nonsense" >/etc/hookline/hookline.conf
        echo "127.0.0.1:9000 stream tcp wait root /usr/local/bin/hook-recv hook-recv" >>/etc/inetd.conf'
    run -0 install_package
    contains "$output" 'has a line for the door already'
    contains "$output" '/etc/hookline/hookline.conf:1:'
    equal "$(inetd_services)|$(enabled_units)" '127.0.0.1:9000|'
    inside 'dpkg --remove hookline'
    equal "$(inetd_services)" 127.0.0.1:9000
}

# Installs from ./mnt/hookline, with no git. No object names an installed path, so ours will do.
install_from_source() {
    mkdir mnt/hookline/build
    (cd "$ROOT/build" && find obj -name '*.o' -exec cp --parents -t "$OLDPWD/mnt/hookline/build" {} +)
    inside '! id hookline 2>/dev/null || userdel hookline; rm -rf /usr/bin/git /var/lib/hookline
        cp -a /mnt/hookline /srv; rm -r /mnt/hookline; cd /srv/hookline
        ./configure && make -s --old-file=build/obj/command install'
}

@test "installed from the tarball, it does the main job with the sources gone" {
    start_root /
    mkdir mnt/hookline
    tar -xzf "$BATS_FILE_TMPDIR/hookline-$VERSION.tar.gz" -C mnt/hookline --strip-components=1
    install_from_source
    works_with_sources_gone
}

@test "installed from a clone, it does the main job with the checkout gone" {
    [ -e "$ROOT/.git" ] || skip 'these sources are not in git'
    start_root /
    git clone -q --depth 1 "file://$ROOT" mnt/hookline
    install_from_source
    works_with_sources_gone
}
