#!/usr/bin/env bats
# What the cards of reports and fixes say, and who gets them.
# shellcheck disable=SC2016 # Dollars are costs.

load pipeline

setup() {
    common_setup
    clock 09:00:00
    configure <<<$'[recv]\nstart = none' # Or a verb would start a pipeline that races the test's own.
}

channels() {
    local name
    for name; do configure <<<"[channel $name]"$'\ntype = exec\ncommand = true'; done
}

# cards [FILTER] prints the cards that were sent; went prints each one's channel and kind.
cards() { stored delivery ".body | fromjson | ${1:-.}"; }
went() { stored delivery '.channel + ":" + .card_kind' | sort | xargs; }

# reports JSON prints a model's report on the episode p1 for each value of JSON.
reports() {
    event r '{kind: "report", episode: "p1", outcome: "done", conclusion: "It is full.", host: "db-1", runbook: null,
        model: "small", method: "4 commands", cost_usd: 0.03} + ('"$1"')' | jq -c '.id += "\(input_line_number)"'
}

@test "a report shows its review, what was ruled out and the bill by role; doubt and rehearsal reach a digest" {
    channels ops
    reports '{review: {verdict: "CONFIRMED", reason: "The log agrees.", rounds: 2}, triage: {class: "anomaly"},
            dead_hypotheses: [{hypothesis: "A leak.", why: "Memory is flat."}],
            roles: [{role: "investigator", cost_usd: 0.02}, {role: "reviewer", cost_usd: null}]},
        {review: {verdict: "REJECTED", reason: "No evidence.", rounds: 1}}, {rehearsal: true},
        ({review: {verdict: "NEEDS_MORE_EVIDENCE"}}, {rehearsal: true}) + {fingerprint: "f2"}' | hook-notify >/dev/null
    equal "$(stored delivery 'select(.state == "sent").body | fromjson | .heading + "/" + .tone, .sections[].text, .note // empty')" \
        "report/plain
The reviewer's verdict: confirmed, after 2 rounds. The log agrees.
A leak: Memory is flat."'
On db-1: 4 commands. Triage: anomaly. Model: small. Cost: $0.0300 (investigator $0.0200, reviewer unknown).
report, not confirmed/warning'"
The reviewer's verdict: rejected. No evidence."'
On db-1: 4 commands. Model: small. Cost: $0.0300.
rehearsal/plain
A recorded run was replayed; this is not a new finding. On db-1: 4 commands. Model: small. Cost: $0.0300.
digest/plain
[report, not confirmed] It is full.
[rehearsal] It is full.'
}

@test "a role's finding goes only where a route asks for that role, whatever the alert's own role" {
    channels ops db review
    configure <<<$'[route all]\nto = ops\n[route db]\nmatch = role=db\nto = db\n[route review]\nmatch = role="reviewer"\nto = review'
    { event e1 '{episode: "p1", labels: {role: "db"}}' &&
        reports '{role: ("reviewer", "triage"), part_of: "r0", model: "m", cost_usd: 0, labels: {role: "db"}}'; } >input
    hook-notify <input >/dev/null
    equal "$(went)" "db:verdict ops:verdict review:report"
    equal "$(cards 'select(.role) | "\(.heading): \(.note)"')" "reviewer's finding: On db-1: 4 commands. Model: m. Its cost is in the run's report."
    equal "$(hook-notify -n -c /dev/null <input | jq -r .card_kind)" verdict
}

@test "a rejection escalates at once, with its reason, though the alert is not critical and is acknowledged" {
    channels ops boss
    configure <<<$'[route all]\nto = ops\nescalate-to = boss'
    propose "touch mended"
    hook-judge ack QueueLong >/dev/null
    hook-approve reject "$PROPOSAL" --reason "Not in the day." >/dev/null
    hook-ledger cat | hook-notify >/dev/null
    event e2 '{status: "resolved"}' | deliver
    equal "$(went)" "boss:escalation boss:recovery ops:proposal ops:recovery ops:rejection ops:report ops:verdict"
    equal "$(cards 'select(.kind == "escalation") | [.title, .sections[0].text, (.text | contains("rejected"))]')" \
        '["Queue is long","Not in the day.",true]'
}

@test "those who were asked for a fix hear what became of it, with its blast radius and how it was approved" {
    channels ops approvers
    configure <<<$'[route fixes]\nmatch = kind=proposal\nto = approvers\nstop = yes\n[route all]\nto = ops'
    propose "touch mended"
    sql "UPDATE contents SET line = json_set(line, '$.steps[0].blast_radius', 'One file.') WHERE line LIKE '{\"kind\":\"proposal\"%'"
    { hook-ledger cat && event x '{kind: "execution", outcome: "done", actor: "oncall", proof: "press", endorsed_by: "lead",
        episode: "'"$(stored event .episode)"'"}'; } | hook-notify >/dev/null
    equal "$(went)" "approvers:execution approvers:proposal ops:execution ops:report ops:verdict"
    equal "$(cards 'select(.kind == "proposal").sections[2] | [.heading, .text]')" '["Blast radius","One file."]'
    contains "$(cards .text)" "Approved by oncall with a button, and approved first by lead."
}

@test "the first of two approvals asks for the second" {
    channels ops
    make_signer
    configure <<<$'[fix files]\nallow = touch mended\ndemand = two-people'
    propose "touch mended"
    hook-approve approve --key key --yes "$PROPOSAL" >/dev/null
    hook-ledger cat | hook-notify >/dev/null
    equal "$(cards 'select(.kind == "endorsement") | .text, .commands[0]')" \
        "oncall approved the proposed fix. It runs if a second person does so before 2026-03-01T09:15:00Z.
hook-approve show $PROPOSAL"
}

@test "a record is remembered for a month, and after that its delivery still keeps it from going twice" {
    channels ops
    event e1 | hook-notify >/dev/null
    clock 31T09:00:01
    { event e2 && event e1; } | hook-notify >/dev/null
    equal "$(cards .record | xargs) $(sql 'SELECT count(*), min(at) = max(at) FROM carded')" "e1 e2 2|1"
}
