#!/usr/bin/env bats
# The tutorial's second half beside a real Alertmanager, and examples/fleet through a real sshd.
# shellcheck disable=SC2016 # What is quoted is for another shell.

load ../manual
load ../door
load peers
load machine

# Who has opened an incident about an alert: Alertmanager, hookline, both or neither.
paged_by() {
    requests 'select(.platform == "pagerduty" and .accepted).body | fromjson? // . | select(.event_action == "trigger" and
        (.payload.summary | test("\\b'"$1"'\\b"))) | if .client == "Alertmanager" then .client else "hookline" end' | sort -u | xargs
}
is_paged_by() { [ "$(paged_by "$2")" = "$1" ]; }
raise() { amtool --alertmanager.url="$ALERTMANAGER" alert add "$@"; }
was_sent() { hook-ledger cat -k delivery "channel=$1" state=sent | grep -q "$2"; }

# tutorial HEADING [ARGUMENT...] runs that part on this test's files, with a mock for PagerDuty.
tutorial() {
    as_printed man/hookline.7 "$@" -s /etc/hookline "$PWD/etc" -s /etc/prometheus "$PWD/prometheus" \
        -s http://127.0.0.1:9093 "$ALERTMANAGER"
}

@test "beside an Alertmanager: in the shadow, with the pager, and back" {
    start_chats && mkdir prometheus
    unset HOOK_CONFIG
    hook-ledger init --user "$(id -un)" --listen "127.0.0.1:$PORT" etc >/dev/null
    export HOOK_CONFIG=$PWD/etc/hookline.conf
    launch hook-recv -l "127.0.0.1:$PORT"
    mv slack.url etc/team.url
    (umask 077 && printf k3y-0f-the-h00k | tee etc/pagerduty.key >prometheus/pagerduty.key)
    mkdir watcher && background python3 -S "$ROOT/tests/helpers/webhook.py" watcher </dev/null
    eventually test -s watcher/port
    (umask 077 && echo "http://127.0.0.1:$(<watcher/port)/ping" >etc/dead-man.url)

    ALERTMANAGER=http://127.0.0.1:$(free_port)
    printf 'route: {receiver: pager}\nreceivers: [{name: pager}]\n' >prometheus/alertmanager.yml
    PORT=${ALERTMANAGER##*:} launch env -C "$PEERS" prometheus-alertmanager --cluster.listen-address= \
        --config.file="$PWD/prometheus/alertmanager.yml" --storage.path="$PWD/data" \
        --web.listen-address="${ALERTMANAGER#*//}"
    mock=$SITE/pagerduty/v2/enqueue
    here=(-s 8471 "$PORT" -s '- routing_key_file' "- url: $mock"$'\n        routing_key_file')
    export -f eventually was_sent

    tutorial Shadowing "${here[@]}" -s '  group_by' $'  group_wait: 0s\n  group_by' \
        -s '$ hook-ledger board' '$ eventually was_sent team Drill; hook-ledger board'
    eventually is_paged_by Alertmanager Drill

    tutorial 'Taking the pager' "${here[@]}" -s 'type = pagerduty' $'type = pagerduty\n'"url = $mock" \
        -s '$ hook-ledger why' '$ eventually was_sent pager PagerDrill; hook-ledger why'
    raise AlertmanagerFailedToSendAlerts severity=critical && raise Watchdog
    eventually is_paged_by Alertmanager AlertmanagerFailedToSendAlerts
    equal "$(paged_by PagerDrill)" hookline
    eventually test -s watcher/requests
    beat() { [ "$(stored event 'select(.rule == "Watchdog").held')" = heartbeat ]; }
    eventually beat

    tutorial 'The way back'
    eventually is_paged_by "Alertmanager hookline" PagerDrill
    eventually hook-run
    raise Later severity=critical
    eventually was_sent team Later
    eventually is_paged_by Alertmanager Later
}

@test "a fleet: a full disk on another host is found there, signed for elsewhere, and mended as root" {
    start_machine db-1 && start_sshd && start_chats
    adopt fleet "s/^address = 10.0.0.[0-9]*/address = 127.0.0.1\nport = $SSHD_PORT/; /^\[recv\]/a start = none"
    inside sh -ec 'mount -t tmpfs -o mode=755,size=4m scratch /var/log && mkdir /var/log/app
        head -c 4000000 /dev/urandom >/var/log/app/app.log.1.gz'
    mkdir -p "$HOME/.ssh" && ssh-keygen -q -t ed25519 -N '' -f "$HOME/.ssh/id_ed25519"
    echo "oncall $(<"$HOME/.ssh/id_ed25519.pub")" | tee allowed_signers | put "$ETC/allowed_signers"
    put "$ETC/executor.conf" <"$ROOT/examples/executor/executor.conf"

    start_door
    equal "$(post prom "$(from_alertmanager '{alertname: "NodeFilesystemAlmostOutOfSpace", severity: "critical",
        instance: "db-1:9100", mountpoint: "/var/log"}')" "$BEARER")" 200
    hook-run
    slack_shows "on db-1"
    id=$(stored proposal .id) as_printed examples/fleet/README -s 'ssh node ' '' -s ' sign ' ' sign --yes '
    inside test ! -e /var/log/app/app.log.1.gz
    equal "$(stored execution '.steps[] | .host + " " + .user')" "db-1 root"
}
