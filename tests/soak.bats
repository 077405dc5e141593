#!/usr/bin/env bats
# The soak in short, with each fault once; and then its audit, given evidence that was tampered with.

load common

setup_file() {
    export KEPT=$BATS_FILE_TMPDIR/evidence
    SEED=1 ALERTS=300 PATIENCE=120 EVIDENCE=$KEPT "$ROOT/tests/soak/run" >"$KEPT.out" 2>&1 3>&- || true
}

setup() {
    common_setup
    cp -R "$KEPT"/{acknowledged,calm,chat,faults,fixes,log,model,records,state,unfinished} . || true
}

# tamper FILE FILTER rewrites the list of a file's JSON lines.
tamper() { jq -cs "$2 | .[]" "$1" >tampered && mv tampered "$1"; }

# convicts CHECK TEXT: the audit fails that check, saying so.
convicts() {
    run -1 python3 -B "$ROOT/tests/soak/audit.py" .
    contains "$output" "FAILED $1"
    contains "$output" "$2"
}

# The first verdict that the pager took, in jq.
PAGE='first(.[] | select(.path == "/pager" and .reply == "200" and .card.kind == "verdict"))'

@test "300 alerts come through one fault of each kind" {
    cat "$KEPT.out"
    lacks "$(cat "$KEPT.out")" 'soak: failed'
    equal "$(grep -c '^ok ' "$KEPT.out")" 11
    [ "$(wc -l <acknowledged)" -ge 300 ]
}

@test "a seed gives one plan, and another seed another" {
    plan() { PYTHONPATH=$ROOT/tests/soak python3 -Bc "import plan; print(plan.plan($1, 300))" | cksum; }
    equal "$(plan 7)" "$(plan 7)"
    [ "$(plan 7)" != "$(plan 8)" ]
}

@test "the audit finds a fault that never struck" {
    tamper faults 'map(select(.kind != "disk full"))'
    convicts 'every kind of fault struck' 'never: disk full'
}

@test "the audit finds an alert that was acknowledged and lost" {
    tamper acknowledged '. + [.[0] + {serial: 99999, host: "lost"}]'
    convicts 'every acknowledged alert was judged' 'statement 99999'
    contains "$output" 'lost is firing, and the pager got []'
}

@test "the audit finds a line that was rejected for no kill" {
    tamper records '. + [{kind: "reject", program: "hook-adapt", reason: "unreadable"}]'
    convicts 'every acknowledged alert was judged' 'hook-adapt rejected a line: unreadable'
}

@test "the audit finds cards that are on record as sent and never arrived" {
    tamper chat/requests 'map(select(.card.kind != "recovery"))'
    convicts 'every card was sent or is dead' 'and never arrived'
    contains "$output" 'FAILED the pager was told the truth'
}

@test "the audit finds cards that died of nothing" {
    tamper records '. + [first(.[] | select(.state == "sent")) | .state = "dead" |
        (del(.body) | .error = "one"), (.error = "another")]'
    convicts 'every card was sent or is dead' 'died untried'
    contains "$output" 'was neither refused nor a day old'
}

@test "the audit finds a fix that was interrupted by nothing" {
    tamper faults 'map(del(.victims, .outlasts_patience) | select(.kind != "disk full"))'
    convicts 'no fix ran twice' 'more than faults explain'
}

@test "the audit finds a record that had no card" {
    tamper records 'map(select(.card_kind != "execution"))'
    convicts 'every card was sent or is dead' 'had no card on pager'
}

@test "the audit finds a critical that was not investigated" {
    tamper records 'map(select(.kind != "report"))'
    convicts 'every critical was investigated' 'has 0 reports'
}

@test "the audit finds reminders that stopped" {
    tamper chat/requests 'map(select(.card.kind | IN("reminder", "recovery", "expiry") | not))'
    convicts 'open criticals are still nagged about' 'had no reminder'
}

@test "the audit finds a card that was repeated with no fault to explain it" {
    tamper chat/requests ". + [$PAGE | .at += (1000, 1001, 1002)]"
    convicts 'cards were repeated only for a reason' 'was sent to pager'
}

@test "the audit finds a model call that was repeated with no fault to explain it" {
    tamper model/requests '. + [.[0] | .upset = false | .at += (1000, 1001)]'
    convicts 'model calls were repeated only for a reason' 'asked about again'
}

@test "the audit finds a fix that ran twice, and one that ran off the record" {
    { head -1 "$KEPT/fixes" && echo 'began stranger'; } >>fixes
    convicts 'no fix ran twice' 'began 2 times'
    contains "$output" 'the fix for stranger began 1 times, ended 0, and is []'
}

@test "the audit finds a broken chain" {
    sqlite3 state/ledger.db 'DELETE FROM contents WHERE position = 3'
    convicts 'the chain is intact' 'hook-ledger:'
}

@test "the audit finds unfinished work, and a stage that crashed" {
    echo 'outbox: c1 is waiting' >>unfinished
    echo 'Segmentation fault' >>state/run.log
    convicts 'nothing is stuck or crashed' 'c1 is waiting'
    contains "$output" 'Segmentation fault'
}
