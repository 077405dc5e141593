#!/usr/bin/env bats
# For "make check-release": each test has a bare Debian 12, and gets what it lacks from apt.
# shellcheck disable=SC2016,SC2034,SC2154 # What is quoted is for the root's shell; bats sets output.

load ../pipeline
load ../peers/root

export PATIENCE=300

setup() {
    common_setup
    CGROUP=''
    [[ $BATS_TEST_DESCRIPTION != *systemd* ]] || enter_cgroup
    start_root "${DEBIAN_ROOT:?run make check-release}"
    cp "$HOOK_BUILD/hookline_${VERSION}_"*.deb mnt/hookline.deb
    cp "$HOOK_BUILD/hookline-$VERSION.tar.gz" mnt/hookline.tar.gz
}

teardown() {
    stop_root
    [ -z "$CGROUP" ] || eventually find "$CGROUP" -depth -type d -delete
}

# systemd takes over the control group that it finds itself in, so it is given one of its own.
enter_cgroup() {
    local hierarchy
    hierarchy=$(findmnt -nfo TARGET -t cgroup2) || skip 'there is no cgroup2 for systemd'
    CGROUP=$(mktemp -d "$hierarchy$(sed -n 's/^0:://p' /proc/self/cgroup)/hookline.XXXXXX") ||
        skip 'no control group can be made here'
    chmod 755 "$CGROUP"
    LAUNCHER=(sh -c 'echo $$ >"$0/cgroup.procs" && exec unshare --cgroup "$@"' "$CGROUP")
}

# Fetches with the network and installs without, so that what starts listens only in the root.
apt_install() {
    online "apt-get update -qq && apt-get install -qqy --no-install-recommends --download-only $*"
    inside "apt-get install -qqy --no-install-recommends $*"
}

# readme TARGET prints the README's command that ends in "make TARGET".
readme() { sed -n "s/^    \(\.\/configure .* make $1\)\$/\1/p" "$ROOT/README" | grep .; }

allow_services() { inside 'printf "#!/bin/sh\n" >/usr/sbin/policy-rc.d; chmod +x /usr/sbin/policy-rc.d'; }
finish_from_source() {
    inside 'cd /srv/hookline && make -s install'
    apt_install openbsd-inetd
    works_with_sources_gone
}

@test "in a clone, the README's command runs the demo; installed, it works with the checkout gone" {
    [ -e "$ROOT/.git" ] || skip 'these sources are not in git'
    git clone -q --depth 1 "file://$ROOT" mnt/hookline
    inside 'mv /mnt/hookline /srv; ! command -v cc make git'
    run -0 online "cd /srv/hookline && $(readme demo)"
    contains "$output" 'FIX HELD'
    finish_from_source
}

@test "in the tarball, the README's command passes the tests, and a user can pack it; installed, it works with the sources gone" {
    inside 'mkdir /srv/hookline; tar -xzf /mnt/hookline.tar.gz -C /srv/hookline --strip-components=1'
    run online "cd /srv/hookline && export MAKEFLAGS='TESTS=${TESTS// /\\ }' && $(readme check)"
    printf '%s\n' "${lines[@]}" | grep -E '^FAILED|^[0-9]+ passed| # skip' | sed 's/^/# /' >&3
    equal "$status" 0
    [[ ${lines[-1]} =~ ^[1-9][0-9]*\ passed,\ 0\ failed ]]

    apt_install dpkg-dev
    inside 'chown -R nobody /srv/hookline'
    as nobody 'make -s -C /srv/hookline deb dist'
    inside 'cd /srv/hookline; cmp build/*.tar.gz /mnt/hookline.tar.gz; dpkg-deb --info build/*.deb'
    finish_from_source
}

@test "lintian finds nothing, and linking and packing again gives the same bytes" {
    apt_install lintian
    as nobody 'lintian --fail-on error,warning /mnt/hookline.deb'
    (umask 077 && make -s -C "$ROOT" deb BUILD="$PWD/again" SHARED=build)
    cmp again/*.deb mnt/hookline.deb
}

@test "apt installs the package with all that it needs, inetd opens the door, and cron sweeps" {
    allow_services
    add_alertmanager_user
    apt_install /mnt/hookline.deb
    inside '! test -e /sbin/init'
    eventually door_answers
    equal "$(listeners)" 127.0.0.1:8471
    add_channel /etc/hookline/hookline.conf
    start_alertmanager
    alert_reaches_a_card DiskFull
    inside 'hook-ledger doctor --text'

    eventually inside '! grep -qs "^hook-run$" /proc/[0-9]*/comm'
    receipts 1 1 | inside 'cat >/mnt/receipt; hook-ledger </mnt/receipt >/dev/null'
    eventually card_says 'Alert 1'

    inside 'apt-get purge -qqy hookline; test -s /var/lib/hookline/ledger.db'
    eventually is_deaf
}

has_booted() { inside 'systemctl is-system-running 2>/dev/null | grep -qxE "running|degraded"'; }
active_units() { inside 'systemctl list-units --state=active --plain --no-legend "hook-*.socket"' | cut -d' ' -f1; }

@test "under a running systemd, with Debian's Alertmanager: a card, an upgrade, the board, removal" {
    apt_install systemd-sysv
    inside 'mount -t cgroup2 scratch /sys/fs/cgroup; systemctl mask console-getty.service getty.target'
    kill -USR1 "$INIT"
    eventually has_booted
    apt_install prometheus-alertmanager
    apt_install /mnt/hookline.deb
    inside '! command -v inetd'
    equal "$(active_units)" hook-recv.socket
    listens_on 127.0.0.1:8471
    add_channel /etc/hookline/hookline.conf
    alertmanager_config | inside 'cat >/etc/prometheus/alertmanager.yml
        echo "ARGS=\"--web.listen-address=127.0.0.1:9093 --cluster.listen-address=\"" >/etc/default/prometheus-alertmanager
        systemctl restart prometheus-alertmanager'
    alert_reaches_a_card DiskFull
    inside 'hook-ledger doctor --text'
    as prometheus 'hook-post job nightly -- true'
    contains "$(inside 'hook-ledger cat -k receipt')" job:prometheus

    # The door is asked all through an upgrade, and must answer every time.
    inside 'systemctl enable --now hook-board.socket'
    local old_door
    old_door=$(inside 'systemctl show -P MainPID hook-recv.service')
    background inside 'apt-get install -qqy --reinstall /mnt/hookline.deb'
    while kill -0 "$PID" 2>/dev/null; do door_answers; done
    wait "$PID"
    eventually inside "test $old_door -gt 0 && ! test -e /proc/$old_door"
    alert_reaches_a_card StillFull
    contains "$(nsenter -t "$INIT" -n curl -sL http://127.0.0.1:8472/)" 'name="token"'

    inside 'apt-get remove -qqy hookline'
    equal "$(active_units)" ''
    lacks "$(listeners)" :847
    apt_install /mnt/hookline.deb
    contains "$(listeners)" '127.0.0.1:8471 127.0.0.1:8472'
    contains "$(inside 'hook-ledger cat -k event')" DiskFull
}
