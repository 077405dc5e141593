#!/usr/bin/env bats
# What the notifier does only on channels that have threads, or that keep incidents.

load channel

# shellcheck disable=SC2317 # bats calls it, in place of the one that builds a helper.
setup_file() { :; }

setup() {
    common_setup
    start_platforms
    clock 09:00:00
}

route_to() { configure <<<$'[route all]\nto = '"$1"; }
sent_to() { requests "select(.platform == \"$1\" and .accepted).body | fromjson | $2" | paste -sd' '; }

@test "a report and a recovery join their verdict's thread, or their digest's, across runs" {
    route_to slack-bot
    alerts 1 3 | deliver
    stored event 'select(.fingerprint == "f1") | {kind: "report", id: "r1", at, source, fingerprint, episode, title, rule,
        outcome: "done", conclusion: "Full."}' | deliver
    alerts 2 2 '{status: "resolved"}' | deliver
    clock 10:00:00
    alerts 1 1 '{status: "resolved"}' | deliver
    equal "$(stored delivery 'select(.state == "sent").card_kind' | xargs)" "verdict digest report recovery recovery"
    read -r _ _ report folded recovery < <(sent_to slack-bot .thread_ts)
    equal "$(sent_to slack-bot '.thread_ts | type')" "null null string string string"
    equal "$recovery" "$report"
    [ "$folded" != "$report" ]
}

@test "a pager gets every alert, its ack and its recovery, and no reminder" {
    route_to 'pagerduty, telegram'
    alerts 1 3 '{level: "critical"}' | deliver
    hook-judge ack instance=db-2 | deliver
    sweep 09:30:00
    alerts 1 3 '{level: "critical", status: "resolved"}' | deliver
    equal "$(sent_to pagerduty .event_action)" "trigger trigger trigger acknowledge resolve resolve resolve"
    equal "$(stored delivery 'select(.card_kind == "ack").channel')" pagerduty
}

@test "an escalation opens an incident, which the recovery resolves" {
    route_to slack
    configure <<<'escalate-to = pagerduty'
    alerts 1 1 '{level: "critical"}' | deliver
    sweep 09:15:00
    alerts 1 1 '{level: "critical", status: "resolved"}' | deliver
    equal "$(sent_to pagerduty .event_action)" "trigger resolve"
    equal "$(sent_to pagerduty .dedup_key | xargs -n 1 | uniq | wc -l)" 1
}

@test "when Discord says with a success that its allowance is spent, the next card waits that long" {
    route_to discord
    plan '[200, {"id": "7"}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "'{0.01,20}'"}]'
    alerts 1 3 '{rule: "R\(.)"}' | deliver
    sweep 09:00:09
    equal "$(wc -l <hooks/requests)" 2
    sweep 09:00:20
    equal "$(stored delivery .state | xargs)" "sent sent sent"
}

@test "a proposal whose verdict went only to a pager finds a channel for people, and so does its fate" {
    route_to pagerduty
    configure <<<$'[notify]\noperator = teams\n[recv]\nstart = none' # Else a pipeline races ours.
    propose "touch mended"
    hook-approve reject "$PROPOSAL" --reason No. >/dev/null
    hook-ledger cat | hook-notify >/dev/null
    equal "$(stored delivery '.card_kind + ":" + .channel' | sort | xargs)" "proposal:teams rejection:teams verdict:pagerduty"
}

@test "a checkpoint is shown whole by every chat, as text that verify takes back, and pages nobody" {
    unset HOOK_NOW # Two of them check the time of a signature.
    configure <<<$'[notify]\npublic-url = https://hooks.example.com' # Buttons would displace the command.
    sendmail_channel
    event e1 | hook-ledger >/dev/null
    hook-patrol checkpoint
    each ".accepted and (.shown | contains(\"hook-ledger verify $(stored checkpoint .token)\"))"
    equal "$(requests .platform | wc -l) $(requests .platform | grep -c pagerduty)" "$(wc -w <<<"$CHATS") 0"
    requests .shown | hook-ledger verify -
    hook-ledger verify mail.txt
}
