#!/usr/bin/env bats
# Channels that are slow, down or wrongly set up: no page is lost to them.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; ${VAR} is for the configuration.

load pipeline

setup() {
    common_setup
    start_webhook
    webhook_channel ops
    clock 09:00:00
}

unrelated() { alerts "$1" "$2" '{rule: "R\(.)", title: "A\(.)"} + '"${3:-"{}"}"; }
only_to_ops() { configure <<<$'[route all]\nto = ops'; }
outbox() { hook-notify list | jq -r '.state + ":" + .card_kind' | paste -sd' '; }

@test "after two hours' outage come what still fires and one digest, and a machine gets everything" {
    webhook_channel all
    configure <<<'group = none'
    echo 503 | tee hooks/ops.reply >hooks/all.reply
    unrelated 1 20 | deliver
    sweep 09:01:00 09:20:00
    unrelated 3 20 '{status: "resolved"}' | deliver
    sweep 10:00:00
    { unrelated 21 22 && unrelated 22 22 '{status: "resolved"}'; } | deliver
    [ "$(wc -l <hooks/requests)" -le 12 ]
    rm hooks/*.reply
    sweep 11:00:00 11:01:00
    equal "$(arrived ops .title)" "A1 A2 A21 Held up while a channel was down"
    equal "$(arrived ops 'select(.kind == "digest").text')" "19 resolved."
    equal "$(arrived all | xargs -n 1 | sort | uniq -c | xargs)" "19 recovery 22 verdict"
    equal "$(outbox)" ""
}

@test "a storm that meets 429s waits as long as it is told, and drops nothing" {
    configure <<<'group = none'
    echo 429 90 >hooks/ops.reply
    alerts 1 40 | deliver
    sweep 09:01:29 09:01:30 09:02:59
    equal "$(requests .reply | xargs)" "429 429"
    rm hooks/ops.reply
    sweep 09:03:00
    equal "$(arrived ops .fingerprint)" "$(echo f{1..40})"
}

@test "a digest that failed is made afresh, so it is never stale" {
    alerts 1 1 | deliver
    echo 500 >hooks/ops.reply
    alerts 2 4 | deliver
    alerts 2 2 '{status: "resolved"}' | deliver
    rm hooks/ops.reply
    sweep 09:00:05
    equal "$(arrived ops .text)" " 2 firing, 1 resolved."
}

@test "a rate defers, never drops, and lets a critical go first" {
    configure <<<'rate = 3/1m'
    unrelated 1 5 | deliver
    unrelated 6 6 '{level: "critical"}' | deliver
    sweep 09:00:45
    equal "$(arrived ops .title)" "A1 A2 A3"
    sweep 09:01:00
    equal "$(arrived ops .title)" "A1 A2 A3 A6 A4 A5"
}

@test "a short pace is waited out, rather than left to the next sweep" {
    unset HOOK_NOW
    configure <<<'rate = 2/200ms'
    unrelated 1 6 | deliver
    equal "$(jq -s '[length, ([range(4) as $i | .[$i + 2].at - .[$i].at] | min >= 0.195)]' -c hooks/requests)" '[6,true]'
}

@test "three failures in a row open the breaker, and cards that choke a channel do not starve the rest" {
    echo 500 >hooks/ops.reply
    unrelated 1 30 | deliver
    equal "$(wc -l <hooks/requests)" 3
    rm hooks/ops.reply
    echo '"A[1-5]"' >hooks/ops.choke
    sweep 09:01:00 09:02:00 09:03:00
    equal "$(arrived ops .title)" "$(echo A{6..30})"
}

@test "the fallback gets what is held up for half a minute, and the rest of its episode" {
    configure <<<'fallback = spare'
    webhook_channel spare
    only_to_ops
    echo 503 >hooks/ops.reply
    alerts 1 9 | deliver
    sweep 09:00:29
    equal "$(arrived spare)" ""
    sweep 09:00:30
    equal "$(arrived spare)" "verdict digest"
    rm hooks/ops.reply
    sweep 09:02:00
    alerts 1 1 '{status: "resolved"}' | deliver
    equal "$(arrived ops) / $(arrived spare)" "verdict digest recovery / verdict digest recovery"
}

@test "a dead card goes to the fallback, and the operator is told" {
    configure <<<'fallback = spare'
    webhook_channel spare && webhook_channel admin && only_to_ops
    configure <<<$'[notify]\noperator = admin'
    echo 404 >hooks/ops.reply
    unrelated 1 1 | deliver
    equal "$(arrived spare .title)" A1
    equal "$(arrived admin '[.kind, .title, .text, .sections[0].text]')" \
        '["notice","1 card could not be delivered to ops","HTTP 404","high: A1"]'
}

@test "with neither, a storm that is refused reaches another channel, and is still no storm" {
    webhook_channel other && only_to_ops
    echo 403 >hooks/ops.reply
    alerts 1 200 | deliver
    sweep 09:01:00
    equal "$(jq -s 'map(select(.path == "/other").card | if .kind == "verdict" then 1 else .counts.firing end) | add' hooks/requests)" 200
    contains "$(arrived other .title)" "could not be delivered to ops"
    [ "$(wc -l <hooks/requests)" -le 10 ]
}

@test "with no other channel a dead card goes to stderr, and is owned up to once the channel works" {
    echo 404 >hooks/ops.reply
    unrelated 1 1 | deliver
    contains "$(cat complaints)" "HIGH  A1"
    sweep 09:05:00
    equal "$(outbox)" "dead:verdict parked:notice"
    rm hooks/ops.reply
    unrelated 2 2 | deliver
    equal "$(arrived ops .title)" "A2 1 card could not be delivered to ops"
}

@test "channels that stand in for each other and both refuse do not pass a card round for ever" {
    configure <<<'fallback = spare'
    webhook_channel spare
    configure <<<'fallback = ops'
    only_to_ops
    echo 400 | tee hooks/ops.reply >hooks/spare.reply
    unrelated 1 1 | deliver
    sweep 09:01:00 09:02:00
    contains "$(cat complaints)" "HIGH  A1"
    equal "$(requests 'select(.card.title == "A1").path' | xargs)" "/ops /spare"
    [ "$(wc -l <hooks/requests)" -le 6 ]
    lacks "$(outbox)" waiting
}

@test "the operator hears once of a long outage, and after a day the whole backlog is dead and passed on" {
    webhook_channel admin && only_to_ops
    configure <<<$'[notify]\noperator = admin'
    echo 503 >hooks/ops.reply
    unrelated 1 3 | deliver
    sweep 09:14:00 09:15:00 09:30:00
    equal "$(arrived admin .title)" "ops has been failing since 2026-03-01T09:00:00Z"
    sweep 02T09:00:00
    contains "$(arrived admin .title)" "3 cards could not be delivered to ops"
    equal "$(outbox) $(arrived admin 'select(.kind == "verdict").title')" "dead:verdict dead:verdict dead:verdict A1 A2 A3"
}

@test "a stale backlog that dies is a digest on the channel that it is passed to, not a storm" {
    webhook_channel other && only_to_ops
    echo 503 >hooks/ops.reply
    { unrelated 1 20 && unrelated 1 20 '{status: "resolved"}'; } | deliver
    sweep 09:30:00 02T09:30:00 02T09:31:00
    contains "$(arrived other .text)" "20 resolved."
    [ "$(arrived other | wc -w)" -le 3 ]
}

@test "list shows what waits and what died; retry sends both now, and drop forgets the dead" {
    echo 404 >hooks/ops.reply
    unrelated 1 2 | deliver
    echo 503 300 >hooks/ops.reply
    unrelated 3 3 | deliver
    run -0 hook-notify list --text ops
    contains "$output" $'dead     verdict for ops: A1\n    queued 2026-03-01T09:00:00Z; HTTP 404'
    contains "$output" "HTTP 503; next try 2026-03-01T09:05:00Z"
    hook-notify drop "$(hook-notify list | jq -r 'select(.title == "A2").id[:20]')" >/dev/null
    run -75 hook-notify retry
    rm hooks/ops.reply
    run -0 hook-notify retry --text
    equal "$output" $'ops: verdict sent\nops: verdict sent'
    equal "$(arrived ops .title)$(outbox)" "A1 A3"
    run -66 hook-notify retry nothing
    hook-ledger verify
}

@test "retry does not page for an alert whose recovery has been told" {
    echo 404 >hooks/ops.reply
    unrelated 1 1 | deliver
    rm hooks/ops.reply
    unrelated 1 1 '{status: "resolved"}' | deliver
    run -0 hook-notify retry --text
    contains "$output" "its alert has since ended"
    equal "$(arrived ops)$(outbox)" "recovery notice"
}

pings() { requests 'select(.path | startswith("/ping")).path' | wc -l; }
run_at() { clock "$1" && hook-run 2>>complaints; }

@test "the dead-man URL is pinged after a healthy sweep alone, and is kept secret" {
    configure <<<$'[notify]\ndead-man = ${PING}'
    export PING="$WEBHOOK/ping?s3cret"
    sweep 09:00:00
    equal "$(pings)" 0
    run_at 09:00:00 && run_at 09:00:10
    equal "$(pings)" 1

    echo 503 >hooks/ops.reply
    receipts 1 1 | hook-ledger >/dev/null
    run_at 09:01:00 && run_at 09:02:00
    echo 404 >hooks/ops.reply
    run_at 09:03:00 && run_at 09:04:00
    equal "$(pings)" 1
    rm hooks/ops.reply
    hook-notify retry >/dev/null
    echo 500 >hooks/ping.reply
    run_at 09:05:00
    equal "$(pings) $(tail -n 1 complaints)" "2 hook-notify: dead-man: HTTP 500"

    clock 09:06:00
    hook-ledger feed --cursor run | grep -v '"last"' | hook-notify >/dev/null
    configure <<<$'[route broken]\nto = nowhere'
    run -78 hook-run
    equal "$(pings)" 2
    run ! grep -r s3cret "$HOOK_STATE" complaints
}

@test "a pipeline that follows pings too" {
    configure <<<$'[notify]\ndead-man = '"$WEBHOOK/ping"
    background hook-run -f
    eventually has_requests 1
    equal "$(requests .path)" /ping
}
