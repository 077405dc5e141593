#!/bin/sh
# The first installation sets the host up. Later ones leave every choice as the operator left it.
set -e
. lib/package/common.sh

make_user() {
    getent group hookline >/dev/null || addgroup --quiet --system hookline
    getent passwd hookline >/dev/null ||
        adduser --quiet --system --ingroup hookline --home "$state" --no-create-home hookline
    # For the investigator to read logs. systemd takes its group as it finds it, if it comes later.
    for group in adm systemd-journal; do
        getent group "$group" >/dev/null || addgroup --quiet --system "$group"
        adduser --quiet hookline "$group"
    done
    touch -c /etc/cron.d/hookline # If cron read it before there was such a user, it gave it up.
}

# The configuration is no conffile: every host changes it, so dpkg would stop upgrades to ask.
set_up() {
    [ -e "$state" ] || install -d -o hookline -g hookline -m 2770 "$state"
    env -i PATH="$PATH" hook-ledger -c "$config/hookline.conf" init --user hookline >/dev/null ||
        say "mend that, and run \"hook-ledger init\"; until then no alert is taken."
}

# With two, the second would fail on the port that the first holds.
enable_one_launcher() {
    if grep -qs '^[^#]*/hook-recv' /etc/inetd.conf /etc/xinetd.d/*; then
        say "inetd or xinetd has a line for the door already. See that it names /usr/bin/hook-recv."
    elif systemd_runs || readlink -f /sbin/init | grep -q '/systemd$'; then
        deb-systemd-helper enable hook-recv.socket >/dev/null
    elif [ -e /etc/init.d/openbsd-inetd ] && has inetd; then
        while read -r line; do
            update-inetd --group OTHER --add "$line" </dev/null
        done </usr/share/hookline/inetd.conf
    else
        say "nothing starts the door yet, as there is neither systemd nor OpenBSD's inetd." \
            "hook-recv(1) has the lines for xinetd."
    fi
}

case $1 in
configure | abort-remove) ;;
*) exit 0 ;;
esac
if [ "$1" = configure ] && [ -z "$2" ]; then
    make_user
    set_up
    enable_one_launcher
    say "\"hook-ledger init\" prints the lines for Alertmanager; see hookline-setup(7)."
else
    change_inetd --enable
    stop_servers
fi

for socket in hook-recv.socket hook-board.socket; do
    deb-systemd-helper update-state "$socket" >/dev/null || true
done
if systemd_runs; then
    systemctl --system daemon-reload || true
    for socket in hook-recv.socket hook-board.socket; do
        if systemctl --quiet is-enabled "$socket"; then deb-systemd-invoke start "$socket" || true; fi
    done
fi
