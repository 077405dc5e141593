#!/usr/bin/env bats
# Reminders and escalation, while a critical is not acknowledged.

load pipeline

setup() {
    common_setup
    start_webhook
    webhook_channel ops
    webhook_channel boss
    configure <<<$'[route all]\nto = ops'
    clock 09:00:00
}

critical() { alerts 1 "${1:-1}" '{level: "critical"} + '"${2:-"{}"}" | deliver; }
escalating() { configure <<<$'[notify]\nescalate-to = boss'; }

@test "a critical is repeated every half hour and escalated once; its recovery then goes to both" {
    escalating
    critical
    alerts 2 2 '{rule: "Lesser"}' | deliver
    sweep 09:14:59
    equal "$(arrived boss)" ""
    sweep 09:15:00 09:29:59
    equal "$(arrived boss '[.kind, .title, .text]')" \
        '["escalation","Disk full on db-1","Nobody has acknowledged this critical alert in 15m."]'
    equal "$(arrived ops)" "verdict verdict"
    sweep 09:30:00 09:30:00 10:00:00
    critical 1 '{status: "resolved"}'
    sweep 12:00:00
    equal "$(arrived ops)" "verdict verdict reminder reminder recovery"
    equal "$(arrived boss)" "escalation reminder reminder recovery"
}

@test "when the clock is put back, the waits for a reminder and an escalation begin again" {
    escalating
    clock 09T09:00:00
    critical
    sweep 09:00:00 09:14:59
    equal "$(arrived boss)" ""
    sweep 09:15:00 09:30:00
    equal "$(arrived ops), $(arrived boss)" "verdict reminder, escalation reminder"
}

@test "an ack stops both, though it never passed through the filter" {
    escalating
    critical
    requests '.card.commands[0]' | sh >/dev/null
    sweep 09:15:00 11:00:00
    equal "$(requests .card.kind)" verdict
}

@test "an ack takes back a reminder that is still waiting" {
    critical
    echo 503 >hooks/ops.reply
    sweep 09:30:00
    hook-judge ack DiskFull | deliver
    rm hooks/ops.reply
    sweep 09:31:00
    equal "$(arrived ops)" verdict
}

@test "a silence stops both; when it ends with the alert still firing, the count starts again" {
    escalating
    critical
    requests '.card.commands[1]' | sh >/dev/null
    sweep 09:15:00 09:59:00
    equal "$(requests .card.kind)" verdict
    sweep 10:00:00 10:14:00
    equal "$(requests .card.kind | xargs)" "verdict verdict"
    sweep 10:15:00
    equal "$(arrived boss)" escalation
}

@test "an expiry ends them, even one that nobody is told of" {
    critical 1 '{recovers: false}'
    sweep 02T10:00:00 02T12:00:00
    equal "$(arrived ops)" verdict
}

@test "a route's settings come before the general ones, and what is dropped on purpose stays so" {
    sed -i '/route all/,$d' "$HOOK_CONFIG"
    escalating
    configure <<'END'
remind = 0
[route lab]
match = instance=db-1
to = none
stop = yes
[route quick]
match = instance=db-2
to = ops
remind = 5m
escalate-to = none
[route all]
to = ops
END
    critical 3 '{rule: "R\(.)"}'
    sweep 09:05:00 10:00:00
    equal "$(arrived ops '.kind + ":" + .rule')" "verdict:R2 verdict:R3 reminder:R2 reminder:R2"
    equal "$(arrived boss .rule)" R3
}

@test "a storm's reminders are one digest, and so are its escalations" {
    escalating
    critical 12
    sweep 09:15:00
    equal "$(arrived boss .text)" "12 unacknowledged."
    hook-judge ack instance=db-1 >/dev/null
    sweep 09:30:00
    equal "$(arrived ops .text)" " 11 firing. 11 unacknowledged."
}

@test "meeting every record again reminds nobody and pages nobody twice" {
    escalating
    critical
    sweep 09:15:00
    hook-judge ack DiskFull | deliver
    hook-ledger cat | hook-notify >/dev/null
    sweep 11:00:00
    equal "$(requests .card.kind | xargs)" "verdict escalation"
}
