#!/usr/bin/env bats
# Storms: related cards are folded into digests, within five messages in any ten minutes.
# shellcheck disable=SC2154 # bats sets stderr.

load pipeline

setup() {
    common_setup
    start_webhook
    webhook_channel ops
    clock 09:00:00
}

# The most messages that any ten minutes held, leaving out those of another rule.
busiest() {
    hook-ledger cat -k delivery | jq -s '[.[] | select(.state == "sent" and (.body | fromjson.rule) != "Other").at | fromdate] |
        [.[] as $start | map(select(. >= $start and . < $start + 600)) | length] | max'
}

# How many of something people were told of, alone or in digests. usage: told CARD_KIND COUNT_NAME
told() { jq -s "map(.card | if .kind == \"$1\" then 1 else .counts.$2 // 0 end) | add" hooks/requests; }

open_door() { configure <<<$'[source prom]\nauth = none\n[recv]\nstart = none'; }

# Makes a request of five lines of each payload on stdin; post gives them to the door.
as_requests() { jq -r 'tojson | "POST /hook/prom HTTP/1.1\r\nHost: x\r\nContent-Length: \(length + 1)\r\n\r\n\(.)"'; }
post() { as_requests | hook-recv >/dev/null; }

# payload FIRST LAST [STATUS] is Alertmanager's, for those hosts.
payload() {
    jq -cn --argjson first "$1" --argjson last "$2" --arg status "${3:-firing}" '{version: "4", status: $status,
        alerts: [range($first; $last + 1) | {status: $status, annotations: {summary: "Queue is long on db-\(.)"},
        labels: {alertname: "QueueLong", severity: "critical", instance: "db-\(.)"}}]}'
}

@test "500 alerts in one POST, with their reports, proposals and recoveries, keep within five messages" {
    open_door
    printf 'for = rule="QueueLong"\n[fix drain]\nrun = true\nrisk = Some.\nundo = None.\n' | runbook queue
    payload 1 500 | post
    hook-run
    equal "$(requests .card.kind | head -n 1) $(told verdict firing)" "verdict 500"
    clock 09:03:00 && payload 1 500 resolved | post && hook-run
    for time in 09:05:00 09:09:59 09:10:00 09:13:00; do clock "$time" && hook-run; done
    [ "$(busiest)" -le 5 ]
    [ "$(count proposal)" -gt 0 ]
    equal "$(told recovery resolved) $(told proposal proposals)" "500 $(count proposal)"
    equal "$(hook-notify list)" ""
}

@test "500 alerts, one at a time over ten minutes, make five messages, and an unrelated critical its own at once" {
    open_door
    printf 'for = rule=~"QueueLong|Other"\n[fix drain]\nrun = true\nrisk = Some.\nundo = None.\n' | runbook queue
    payload 1 500 | jq -c '. + (.alerts[] | {alerts: [.]})' | as_requests | split -d -l 125 - step
    for step in {0..19}; do
        clock "$(printf '09:%02d:%02d' $((step / 2)) $((step % 2 * 30)))"
        hook-recv <"$(printf step%02d "$step")" >/dev/null
        ((step != 10)) || jq -n '{title: "Site is down", rule: "Other", level: "critical"}' | post
        hook-ledger feed --cursor run | hook-adapt | hook-judge | hook-probe | hook-notify | hook-ledger >/dev/null
        ((step != 10)) || contains "$(arrived ops '.kind + ":" + .title')" "verdict:Site is down"
    done
    equal "$(count receipt) $(requests 'select(.card.rule != "Other").path' | wc -l)" "501 5"
    sweep 09:10:00
    [ "$(count proposal)" -gt 1 ]
    equal "$(busiest) $(told verdict firing) $(told proposal proposals)" "5 501 $(count proposal)"
}

@test "a digest counts by rule and host, names the episodes that still fire, and its commands work" {
    { alerts 1 14 && alerts 15 16 '{labels: {instance: "db-9"}}' && alerts 2 3 '{status: "resolved"}'; } | deliver
    equal "$(arrived ops)" "verdict digest"
    requests .card | tail -n 1 >digest
    equal "$(jq -c '[.title, .text, .tone, (.episodes | length)]' digest)" \
        '["More of DiskFull","13 firing, 2 resolved.","urgent",13]'
    contains "$(jq -r '.sections[0].text' digest)" $'DiskFull (13)\non 11 hosts: db-9 (3), db-4, '
    contains "$(jq -r '.sections[0].text' digest)" ", and 1 more"
    equal "$(stored delivery 'select(.state == "folded").digest' | uniq -c | xargs)" "17 $(jq -r .id digest)"
    jq -r '.commands[]' digest | sh -e >/dev/null
    equal "$(count ack) $(count silence)" "14 1"
}

@test "while input lasts a digest waits half a minute for more; one card alone goes as itself" {
    feed_from_pipe hook-notify
    { alerts 1 2 | hook-judge && echo '{"kind":"mark","id":"m","at":"x"}'; } >&8
    is_folded() { [ "$(hook-notify list | jq -r .state)" = folded ]; }
    eventually is_folded
    kill "$PID" && eventually all_quiet
    exec 8>&-
    equal "$(arrived ops)" verdict
    rm pipe && clock 09:00:30 && feed_from_pipe hook-notify
    echo '{"kind":"mark","id":"m","at":"x"}' >&8
    eventually has_requests 2
    equal "$(arrived ops .title)" "Disk full on db-1 Disk full on db-2"
}

@test "one alert's own story is never folded, however long" {
    for _ in 1 2 3; do { alerts 1 1 && alerts 1 1 '{status: "resolved"}'; } | deliver; done
    equal "$(arrived ops)" "verdict recovery verdict recovery verdict recovery"
}

@test "the group's last message is kept for its first critical, and a question is answered beyond it" {
    for host in 1 2 3 4; do alerts "$host" "$host" '{level: "low"}' | deliver; done
    alerts 5 5 '{level: "medium"}' | deliver
    sweep 09:04:00
    alerts 6 7 '{level: "critical"}' | deliver
    equal "$(arrived ops .heading)" "low low low low critical"
    stored event 'select(.fingerprint == "f5") | {kind: "report", id: "q", at, episode, title, rule, outcome: "done", question: "Why?"}' | deliver
    equal "$(requests '.card.sections[0].text' | tail -n 1)" "Why?"
    sweep 09:10:00
    equal "$(requests .card.text | tail -n 1)" "2 firing."
}

@test "group-by relates alerts by their labels, and a channel with no grouping gets them all" {
    webhook_channel all
    configure <<<$'group = none\n[route sites]\nto = ops, all\ngroup-by = site'
    { alerts 1 4 '{rule: "R\(.)", labels: {site: "a"}}' && alerts 5 5 '{labels: {site: "b"}}' &&
        alerts 6 7 '{rule: "R\(.)"}' && alerts 2 2 '{rule: "R2", status: "resolved"}'; } | deliver
    equal "$(arrived ops '.rule // .text')" "R1 DiskFull R6 R7 2 firing, 1 resolved."
    equal "$(arrived all)" "verdict verdict verdict verdict verdict verdict verdict recovery"
}

@test "an experiment at a prompt does not use up a real alert's allowance" {
    for host in 1 2 3 4 5 6; do alerts "$host" "$host" '{source: "stdin"}' | deliver; done
    alerts 7 7 | deliver
    equal "$(arrived ops .source)" "stdin stdin stdin stdin test"
}

@test "a proposal that is folded is named in the digest, with its command" {
    alerts 2 4 '{rule: "QueueLong"}' | deliver
    alerts 5 5 '{rule: "QueueLong"}' | deliver
    alerts 6 6 '{rule: "QueueLong"}' | deliver
    propose "touch mended"
    hook-ledger cat | hook-notify >/dev/null
    sweep 09:10:00
    requests .card | tail -n 1 >digest
    equal "$(jq -c '[.proposals[], .sections[0].text, .commands[0]]' digest)" \
        "[\"$PROPOSAL\",\"touch mended\",\"hook-approve show $PROPOSAL\"]"
    contains "$(jq -r .text digest)" "1 proposed fix"
}
