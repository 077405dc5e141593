#!/usr/bin/env bats
# Every fix here appends to or waits on a file in the test's own folder.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load pipeline

setup() {
    common_setup
    configure <<<$'[recv]\nstart = none'
    make_signer
    printf '#!/bin/sh\nprintf "%%s\\n" "$*" >>%s/ran\necho mended\n' "$PWD" >mend
    printf '#!/bin/sh\ncd %s\necho started >>ran\nuntil [ -e go ]; do sleep 0.02; done\necho ended >>ran\n' "$PWD" >slow
    chmod +x mend slow
    : >ran
}

teardown() {
    touch go
    common_teardown
}

allow() { { echo "[fix rule$RANDOM]" && printf 'allow = %s\n' "$@"; } | configure; }
approve() { hook-approve approve --key key --yes "$PROPOSAL"; }
allowed() { allow "$@" && propose "$@"; }
recover() { event e2 '{status: "resolved"}' | hook-judge | hook-approve; }

refused() { # MESSAGE COMMAND...
    run -77 "${@:2}"
    contains "$output" "$1"
    equal "$(cat ran)$(count approval)" 0
}

@test "a signed fix runs, and the recovery makes its verification" {
    allowed "$PWD/mend one" "$PWD/mend two"
    equal "$(hook-approve list | jq -r '.id + " " + .state')" "$PROPOSAL waiting"
    run -0 approve
    equal "$(cat ran)" $'one\ntwo'
    equal "$(picked approval '[.decision, .actor, .key]')" \
        "[\"approved\",\"oncall\",\"$(ssh-keygen -lf key.pub | cut -d' ' -f2)\"]"
    equal "$(picked execution '[.outcome, .steps[].exit, .steps[0].output]')" '["done",0,0,"mended\n"]'
    equal "$(hook-approve list)$(hook-approve </dev/null)" ""

    run -0 recover
    equal "$(picked verification '[.held, .proposal, .recovery]')" "[true,\"$PROPOSAL\",\"e2\"]"
    recover >/dev/null
    equal "$(count verification)" 1
}

@test "stock ssh-keygen confirms a stored approval, which names the proposal's digest" {
    allowed "$PWD/mend"
    approve
    stored approval .signature >signature
    hook-ledger cat -k approval | jq -j .statement >statement
    ssh-keygen -Y verify -n hookline -f signers -I oncall -s signature <statement
    grep -qx "digest $(stored proposal .digest)" statement
}

@test "a key that an agent holds signs as well" {
    allowed "$PWD/mend"
    socket=$(mktemp -u)
    background ssh-agent -D -a "$socket" >/dev/null
    export SSH_AUTH_SOCK=$socket
    eventually ssh-add -q key
    rm key
    hook-approve approve --key key.pub --yes "${PROPOSAL:0:16}"
    equal "$(count execution)" 1
}

@test "a key that is not a signer is refused, and that uses nothing up" {
    allowed "$PWD/mend"
    ssh-keygen -q -t ed25519 -N '' -f stranger
    refused "not among the signers" hook-approve approve --key stranger --yes "$PROPOSAL"
    refused "could not sign" hook-approve approve --key absent --yes "$PROPOSAL"
    echo "stranger namespaces=\"git\" $(cat stranger.pub)" >>signers
    refused "does not accept" hook-approve approve --key stranger --yes "$PROPOSAL"
    approve
}

@test "with no signers file nobody can sign" {
    allowed "$PWD/mend"
    rm signers
    refused "nobody may sign" approve
}

@test "a step that no rule allows stops the whole fix, until a rule is added" {
    allow "$PWD/mend one"
    propose "$PWD/mend one" "$PWD/mend two"
    refused "no [fix] rule allows: $PWD/mend two" approve
    contains "$(hook-approve show --text "$PROPOSAL")" "no [fix] rule allows this"
    allow "$PWD/mend two"
    approve
}

@test "a wildcard matches within one word, and never climbs, makes an option or names the program" {
    allow "clean /var/log/* -name *.gz" "drop *" "exact '*.gz'" "* anything" "set --dir=*"
    propose "clean /var/log/app -name '*.gz'" "clean /var/log/a/b -name x.gz" "drop 'a b'" "exact '*.gz'" \
        "clean /var/log/../../etc -name x.gz" "clean /var/log/a /etc -name x.gz" "clean /var/log/a -name -x.gz" \
        "drop -rf" "drop a b" "drop" "drop .." "exact x.gz" "sh anything" "set --dir=../etc"
    equal "$(hook-approve show "$PROPOSAL" | jq -r '.allowed_by | map(if . then "y" else "n" end) | add')" \
        yyyynnnnnnnnnn
}

@test "steps run as argv, with no shell and a clean environment" {
    allowed "$PWD/mend '\$(id); * >x'" env
    API_KEY=secret run -0 approve
    equal "$(cat ran)" '$(id); * >x'
    lacks "$output" API_KEY
}

@test "a fix stops at its first failure, is never run again, and takes no credit for a recovery" {
    allowed "$PWD/mend one" "sh -c 'echo no >&2; exit 3'" "$PWD/mend three"
    run -70 --separate-stderr approve
    equal "$(picked execution '[.outcome, .steps[].state, .steps[1].exit, .steps[1].errors]')" \
        '["failed","ran","ran","not started",3,"no\n"]'
    run -77 approve
    equal "$(cat ran)" one
    run -0 recover
    equal "$(picked verification .held)" null
}

@test "a step that outlasts its rule's timeout is stopped" {
    allowed "$PWD/slow"
    configure <<<'timeout = 300ms'
    run -70 --separate-stderr approve
    equal "$(picked execution '.steps[0].timed_out')" true
}

@test "of twenty approvals at once, one runs the fix" {
    allowed "$PWD/mend once"
    pids=() succeeded=0
    for _ in $(seq 20); do
        approve >/dev/null 2>&1 &
        pids+=("$!")
    done
    for pid in "${pids[@]}"; do if wait "$pid"; then ((++succeeded)); fi; done
    equal "$succeeded $(cat ran) $(count approval) $(count execution)" "1 once 1 1"
}

@test "a rejection is final, and records who and why" {
    allowed "$PWD/mend"
    hook-approve reject --reason "wrong host" "$PROPOSAL"
    equal "$(stored approval '[.decision, .actor, .reason]')" "[\"rejected\",\"$(id -un)\",\"wrong host\"]"
    run -77 approve
    contains "$output" "already rejected"
    equal "$(cat ran)$(hook-approve list)" ""
    equal "$(hook-approve list --all | jq -r .state)" rejected
    sql 'DELETE FROM fixes'
    run -77 approve
}

@test "a proposal is void once its alert has ended" {
    allowed "$PWD/mend"
    recover >/dev/null
    refused "the alert has ended" approve
    equal "$(count verification)" 0
}

@test "a proposal that was changed in the ledger is refused" {
    allow "$PWD/mend *"
    propose "$PWD/mend one"
    sql "UPDATE contents SET line = replace(line, '\"one\"', '\"two\"')"
    refused "not those of its digest" approve
}

@test "an approval or a proposal on stdin runs nothing and makes no card" {
    allowed "$PWD/mend"
    forged=$(stored proposal '(.id = "forged"), {kind: "approval", id: "a1", at, proposal: .id, digest, decision: "approved"}')
    run -0 --separate-stderr hook-notify < <(hook-approve <<<"$forged")
    equal "$output$stderr$(cat ran)" "$forged"
    run -66 hook-approve show forged
}

@test "on a terminal it shows exactly what will run and asks; anything but yes signs nothing" {
    allowed "$PWD/mend 'a b' 'x"$'\e'"[2Ky'"
    run -77 on_terminal '[y/N]' '' hook-approve approve --key key "$PROPOSAL"
    contains "$output" "$PWD/mend 'a b' \$'x\\x1b[2Ky'"
    contains "$output" "risk    Some."
    run -64 setsid -w hook-approve approve --key key "$PROPOSAL" <<<y
    equal "$(cat ran)" ""
    run -0 on_terminal '[y/N]' y hook-approve approve --key key "$PROPOSAL"
    contains "$output" "The fix ran."
}

@test "a fix survives a hang-up, and is not taken for interrupted while it runs" {
    allowed "$PWD/slow" "$PWD/mend after"
    background setsid hook-approve approve --key key --yes "$PROPOSAL" >/dev/null
    eventually test -s ran
    kill -HUP -- "-$PID"
    equal "$(recover | jq -r .kind)" event
    touch go
    wait "$PID"
    equal "$(paste -sd' ' ran)" "started ended after"
    equal "$(hook-approve </dev/null | jq .held)" true
}

@test "a fix that was killed is reported as interrupted, step by step, and never run again" {
    allowed "$PWD/mend one" "$PWD/slow" "$PWD/mend three"
    background hook-approve approve --key key --yes "$PROPOSAL"
    eventually grep -q started ran
    kill -KILL "$PID"
    wait "$PID" || true
    run -77 approve
    run -0 hook-run
    contains "$output" "FIX INTERRUPTED"
    equal "$(stored execution '[.outcome, .steps[].state]')" '["interrupted","ran","unknown","not started"]'
    equal "$(paste -sd' ' ran)" "one started"
}

@test "a fix whose alert goes on firing did not hold" {
    export HOOK_NOW=2026-03-01T09:00:00Z
    allowed "$PWD/mend"
    approve
    equal "$(HOOK_NOW=2026-03-01T09:14:59Z hook-approve </dev/null)" ""
    HOOK_NOW=2026-03-01T09:15:00Z run -0 hook-run
    contains "$output" "FIX DID NOT HOLD"
    equal "$(stored verification .held)" false
}

@test "a recovery that was received before the fix began proves nothing" {
    allowed "$PWD/mend"
    echo '{"kind":"receipt","id":"r2","at":"x"}' | hook-ledger >/dev/null
    approve
    run -0 hook-approve < <(event e2 '{status: "resolved", receipt: "r2"}' | hook-judge)
    equal "$(picked verification '[.held, .reason]')" '[null,"the alert had ended before the fix began"]'
}

@test "approving starts the pipeline, so that the fix's card goes out" {
    sed -i '/start = none/d' "$HOOK_CONFIG"
    allowed "$PWD/mend"
    approve
    eventually grep -qs "FIX RAN" "$HOOK_STATE/run.log"
}
