# A scratch root to install hookline in, with its own mounts, processes and network, and no sight of
# the checkout. Load it after pipeline.bash. What is in ./mnt is in its /mnt.
# shellcheck disable=SC2016,SC2034,SC2154 # What is quoted is for its shell; bats sets output.

PEERS=$ROOT/build/peers
VERSION=$(sed -n 's/^VERSION = //p' "$ROOT/Makefile")
CONFINED=(setpriv --bounding-set '-sys_module,-sys_rawio,-sys_time,-syslog,-audit_control,-audit_read')

# start_root SYSTEM. The array LAUNCHER, if set, is a command to start it through.
start_root() {
    [ "$(id -u)" = 0 ] || skip "only root can make a scratch root"
    unshare --mount --pid --net --fork true || skip "namespaces are not allowed here"
    [ -L "$1/lib" ] || skip "this system has a /lib apart from /usr/lib"
    background "${LAUNCHER[@]}" "${CONFINED[@]}" unshare --mount --pid --net --uts --ipc --fork --kill-child \
        "$ROOT/tests/peers/scratch-root.sh" "$1" "$ROOT" "$PEERS" </dev/null
    eventually test -e mnt/ready
    INIT=$(pgrep -P "$PID")
    [ "$(readlink "/proc/$INIT/ns/mnt")" != "$(readlink /proc/self/ns/mnt)" ]
}

stop_root() {
    [ -z "${INIT-}" ] || kill -KILL "$INIT"
    common_teardown
}

teardown() { stop_root; }

# online COMMAND runs a shell command as root in there, but on this machine's network.
online() {
    "${CONFINED[@]}" nsenter -t "${INIT:?}" -m -p -u -i -C "${@:2}" env -i HOME=/root \
        DEBIAN_FRONTEND=noninteractive PATH=/usr/local/bin:/usr/sbin:/usr/bin sh -ec "$1" 3>&-
}
inside() { online "$1" -n; }
as() { inside "setpriv --reuid $1 --regid \$(id -g $1) --init-groups $2"; }

# Each TCP address that something listens on.
listeners() { nsenter -t "$INIT" -n ss -Hltn | awk '{ print $4 }' | sort | paste -sd' '; }
listens_on() { [[ " $(listeners) " == *" $1 "* ]]; }
is_deaf() { ! listens_on 127.0.0.1:8471; }
door_answers() { nsenter -t "$INIT" -n curl -fsS -o /dev/null http://127.0.0.1:8471/healthz; }

# add_channel CONFIGURATION gives it a webhook, which listens in the root's network.
add_channel() {
    mkdir hooks && touch hooks/requests
    background nsenter -t "$INIT" -n "$PYTHON" -S "$ROOT/tests/helpers/webhook.py" hooks </dev/null
    eventually test -s hooks/port
    printf '[channel ops]\ntype = webhook\nurl = http://127.0.0.1:%s/ops\n' "$(<hooks/port)" |
        inside "cat >>$1"
}
card_says() { grep -qF "$1" hooks/requests; }

# Prints a configuration for Alertmanager: the lines of "hook-ledger init", and a receiver of its own.
alertmanager_config() {
    inside 'hook-ledger init --text' | sed -n '/^route:/,/credentials_file/p' |
        sed -e 's/^route:/&\n  receiver: pager/' -e '$a\  - name: pager'
}

# The main job: from amtool, through Alertmanager and the door, to a card and a runbook's report.
alert_reaches_a_card() {
    eventually listens_on 127.0.0.1:9093
    inside "cd /opt/peers; PATH=\$PATH:usr/bin amtool --alertmanager.url=http://127.0.0.1:9093 \
        alert add $1 severity=critical mountpoint=/var/log --annotation=summary=$1"
    eventually card_says "$1"
    eventually has_report "$1"
    contains "$(inside 'hook-ledger verify --text')" 'chain is intact'
}
has_report() {
    requests "select(.card.kind == \"report\") | .card | tojson" | grep -F "$1" | grep -q 'disk runbook'
}

# The one in build/peers, as the user that Debian gives it.
add_alertmanager_user() { inside 'id prometheus || useradd --system --user-group prometheus'; }
start_alertmanager() {
    alertmanager_config | inside 'cat >/etc/alertmanager.yml'
    inside 'cd /opt/peers; setpriv --reuid prometheus --regid prometheus --init-groups \
        usr/bin/prometheus-alertmanager --config.file=/etc/alertmanager.yml --storage.path=/tmp/data \
        --web.listen-address=127.0.0.1:9093 --cluster.listen-address= >/tmp/alertmanager.log 2>&1 &'
}

# After "make install" from /srv/hookline: takes that away, sets up as the manual says, does the job.
works_with_sources_gone() {
    inside 'cd /; rm -r /srv/hookline; useradd --system hookline'
    add_alertmanager_user
    inside 'hook-ledger init >/mnt/setup'
    jq -j .inetd mnt/setup >mnt/inetd.conf
    add_channel /usr/local/etc/hookline/hookline.conf
    inside 'PATH=$PATH:/opt/peers/usr/sbin inetd /mnt/inetd.conf'
    start_alertmanager
    alert_reaches_a_card DiskFull
}
