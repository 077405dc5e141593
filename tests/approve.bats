#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load fix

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

@test "the manual's commands confirm an exported approval with stock ssh-keygen, and notice a change" {
    allowed "$PWD/mend 'é \"x\"'"
    run -66 hook-approve export "$PROPOSAL" proof
    approve
    from_manual hook-approve.1 'hook-approve export' | sed "s|/etc/hookline/allowed_signers|signers|" >manual
    id=$PROPOSAL run -0 sh -e manual
    contains "$output" 'Good "hookline" signature for oncall'
    equal "$(jq -c .steps proof/steps.json)" "$(stored proposal .steps | jq -Sc .)"
    run -73 hook-approve export "$(stored approval .id)" proof
    sed -i 1d manual
    for file in steps.json statement; do
        cp "proof/$file" kept && echo >>"proof/$file"
        run ! sh -e manual
        cp kept "proof/$file"
    done
}

@test "a laptop with no ledger signs what it is shown, and the node runs that once" {
    allowed "$PWD/mend one"
    hook-approve show --json "$PROPOSAL" | jq . | sed 's/$/\r/' | iconv -t UTF-16 >proposal
    ssh-keygen -q -p -N secret -f key
    laptop=(env HOOK_STATE=nowhere HOOK_CONFIG=absent sh -c 'hook-approve sign -k key <proposal >approval')
    run -77 on_terminal '[y/N]' n "${laptop[@]}"
    contains "$output" "Step 1    $PWD/mend one"
    [ ! -s approval ]
    DISPLAY=:0 SSH_ASKPASS=absent run -0 on_terminal passphrase secret hook-approve sign -k key -y proposal
    printf '#!/bin/sh\necho secret\n' >askpass && chmod +x askpass
    SSH_ASKPASS=./askpass SSH_ASKPASS_REQUIRE=force run -0 on_terminal '[y/N]' y "${laptop[@]}"
    [ ! -e nowhere ]

    jq '. + {actor: "someone else", proof: "press", endorsed_by: "nobody"}' approval | hook-approve submit
    equal "$(stored approval '[.actor, .proof, .user, .endorsed_by]')" "[\"oncall\",\"key\",\"$(id -un)\",null]"
    run -77 hook-approve submit approval
    contains "$output" "counts only once"
    ran one
}

@test "sign refuses what is not a whole, waiting proposal" {
    allowed "$PWD/mend one"
    hook-approve show --json "$PROPOSAL" >proposal
    while IFS='|' read -r expected message change; do
        run "-$expected" hook-approve sign --key key --yes <(jq "$change" proposal)
        contains "$output" "$message"
    done <<'END'
77|not those of its digest|.steps[0].argv[1] = "two"
77|not those of its digest|.steps[0].host = "elsewhere"
77|not one line|.id += "\ndigest 0"
77|is rejected|.state = "rejected"
65|expected one proposal|.kind = "event"
65|not one JSON value|., .
65|it is empty|empty
END
}

@test "submit refuses an approval that is unsigned, altered, expired or dated ahead, and uses nothing up" {
    clock 09:00:00
    approve_setting 'life = 5m'
    allowed "$PWD/mend one"
    sign >approval
    equal "$(jq -r .expires approval)" 2026-03-01T09:05:00Z
    refused "no signature" hook-approve submit <(jq 'del(.signature)' approval)
    refused "does not accept" hook-approve submit <(jq '.nonce = "other"' approval)
    refused "does not accept" hook-approve submit <(jq '.expires = "2026-03-01T09:06:00Z"' approval)
    HOOK_NOW=2026-03-01T09:05:01Z refused "has expired" hook-approve submit approval
    refused "too far ahead" hook-approve submit <(sign --life 8m)
    HOOK_NOW=2026-03-01T09:05:00Z hook-approve submit approval
    ran one
}

@test "an approval is for one proposal, and is void once that is replaced or its alert has ended" {
    allow "$PWD/mend *"
    propose "$PWD/mend one"
    sign >approval
    other=$(propose_for other "$PWD/mend one" && hook-approve show "$PROPOSAL")
    refused "digests differ" hook-approve submit <(jq --argjson p "$other" '.proposal = $p.id' approval)
    refused "does not accept" hook-approve submit \
        <(jq --argjson p "$other" '.proposal = $p.id | .digest = $p.digest' approval)

    sed -i 's/mend one/mend two/' runbooks/queue/SKILL.md
    hook-probe follow "$(stored proposal .episode | head -n 1)" again >/dev/null
    equal "$(hook-approve show "$PROPOSAL" | jq -r .state)" replaced
    refused "use the newer one" hook-approve submit approval
    recover >/dev/null
    refused "the alert has ended" hook-approve submit approval
}

@test "two proposals of the same steps make one fix, and of two fixes only the later is credited" {
    allowed "$PWD/mend one"
    follow() { hook-probe follow "$(stored proposal .episode | head -n 1)" again | jq -r 'select(.kind == "proposal").id'; }
    twin=$(follow)
    approve
    PROPOSAL=$twin run -77 approve
    contains "$output" "the same steps have been decided since"
    PROPOSAL=$(follow) approve
    ran "one one"
    recover >/dev/null
    equal "$(stored verification '[.held, .reason]' | sort | paste -sd' ')" \
        '[null,"the alert ended only after a later fix began"] [true,"the alert ended after the fix began"]'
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

@test "with no signers file nobody can sign; a slip in it is named, and its encoding does not matter" {
    allowed "$PWD/mend"
    rm signers
    refused "nobody may sign" approve
    cp key.pub signers
    refused "lacks the person's name" approve
    printf '\xef\xbb\xbfoncall %s\r\n\r\n# The end' "$(<key.pub)" >signers
    run -0 approve
    equal "$(picked approval .actor)" oncall
}

@test "a step that no rule allows stops the whole fix, until a rule is added" {
    allow "$PWD/mend one"
    propose "$PWD/mend one" "$PWD/mend two"
    refused "no [fix] rule allows: $PWD/mend two" approve
    contains "$(hook-approve show --text "$PROPOSAL")" "no [fix] rule allows this"
    allow "$PWD/mend two"
    configure <<<'host = elsewhere'
    refused "no [fix] rule allows: $PWD/mend two" approve
    configure <<<"host = $(uname -n)"
    approve
}

@test "the rule that show offers allows a literal star, and nothing else" {
    propose "$PWD/mend '*.gz' 'a #b'" "$PWD/mend x.gz 'a #b'"
    offered=$(hook-approve show --text "$PROPOSAL" | grep -m 1 'allow = ')
    configure <<<$'[fix offered]\n'"$offered"
    equal "$(hook-approve show "$PROPOSAL" | jq -c .allowed_by)" '["offered",null]'
}

@test "a runbook's fix states its blast radius, which is shown and signed" {
    printf '%s\n' 'for = rule="QueueLong"' '[value queue]' 'from = queue' '[fix step]' "run = $PWD/mend" \
        'risk = Some.' 'blast-radius = Only the {queue} queue.' 'undo = None.' | runbook queue
    id=$(event e1 '{labels: {queue: "mail"}}' | hook-judge | hook-probe | jq -r 'select(.kind == "proposal").id')
    contains "$(hook-approve show --text "$id")" "radius  Only the mail queue."
    run ! hook-approve sign --key key --yes < <(hook-approve show --json "$id" | sed 's/Only the/Not the/')
    contains "$output" digest
}

@test "a wildcard matches within one word, and never climbs, makes an option or names the program" {
    allow "clean /var/log/* -name *.gz" "drop *" "exact '*.gz'" "* anything" "set --dir=*" "make -C*"
    propose "clean /var/log/app -name '*.gz'" "clean /var/log/a/b -name x.gz" "drop 'a b'" "exact '*.gz'" \
        "clean /var/log/../../etc -name x.gz" "clean /var/log/a /etc -name x.gz" "clean /var/log/a -name -x.gz" \
        "drop -rf" "drop a b" "drop" "drop .." "exact x.gz" "sh anything" "set --dir=../etc" "make -C../etc"
    equal "$(hook-approve show "$PROPOSAL" | jq -r '.allowed_by | map(if . then "y" else "n" end) | add')" \
        yyyynnnnnnnnnnn
}

@test "steps run as argv, with no shell and a clean environment" {
    allowed "$PWD/mend '\$(id); * >x'" env
    API_KEY=secret run -0 approve
    equal "$(cat ran)" '$(id); * >x'
    lacks "$output" API_KEY
    contains "$output" "HOME=$(getent passwd "$(id -u)" | cut -d: -f6)\\n"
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

@test "a second fix on a host waits for the first, and then goes by the rules as they are" {
    allowed "$PWD/slow"
    allow "$PWD/mend *"
    background approve >/dev/null
    eventually test -s ran
    waiters=()
    for word in two three; do
        propose_for "$word" "$PWD/mend $word"
        background approve >/dev/null 2>"$word"
        waiters+=("$PID")
    done
    eventually grep -q "waiting: another fix is running" two
    eventually grep -q "waiting: another fix is running" three
    sed -i 's/mend \*/mend two/' "$HOOK_CONFIG"
    touch go
    wait "${waiters[0]}"
    wait "${waiters[1]}" || equal $? 77
    ran "started ended two"
}

@test "a freeze is recorded, refuses approvals, and stops a running fix before its next step" {
    allowed "$PWD/slow" "$PWD/mend after"
    cp "$HOOK_CONFIG" broken && printf '[fix typo]\nalow = x\n' >>broken
    hook-approve freeze -c broken --reason "release day"
    refused "$(id -un) froze all fixes" approve
    contains "$(hook-approve list 2>&1)" "(release day)"
    hook-approve thaw
    background approve >/dev/null
    eventually test -s ran
    hook-approve freeze
    touch go
    wait "$PID" || equal $? 70
    ran "started ended"
    equal "$(stored execution '[.outcome, .steps[].state]')" '["frozen","ran","not started"]'
    equal "$(stored freeze '"\(.frozen) \(.actor)"' | paste -sd' ')" "true $(id -un) false $(id -un) true $(id -un)"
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

@test "a fix holds provisionally, and for good once its alert has stayed quiet" {
    clock 09:00:00
    allowed "$PWD/mend"
    approve
    recover >/dev/null
    equal "$(stored verification '[.held, .provisional, .final_at]')" '[true,true,"2026-03-01T09:30:00Z"]'
    clock 09:29:59
    event e3 '{fingerprint: "another"}' | hook-judge | hook-approve >/dev/null
    equal "$(count verification)" 1
    clock 09:31:00
    run -0 hook-approve < <(event e4 | hook-judge)
    equal "$(picked verification '[.held, .provisional]')" '[true,false]'
    equal "$(hook-approve </dev/null)$(hook-approve show "$PROPOSAL" | jq -r .state)" verified
}

@test "when the clock is put back, the wait for a recovery begins again" {
    clock 09T09:00:00
    allowed "$PWD/mend"
    approve
    clock 09:00:00
    equal "$(hook-approve </dev/null)" ""
    clock 09:15:00
    equal "$(hook-approve </dev/null | jq .held)" false
}

@test "when the clock is put back, the quiet period begins again" {
    clock 09T09:00:00
    allowed "$PWD/mend"
    approve
    recover >/dev/null
    clock 09:00:00
    equal "$(hook-approve </dev/null)" ""
    clock 09:30:00
    equal "$(hook-approve </dev/null | jq -c '[.held, .provisional]')" '[true,false]'
}

@test "a fix whose alert comes back did not hold, even if the pipeline was down at the time" {
    clock 09:00:00
    allowed "$PWD/mend"
    approve
    recover >/dev/null
    hook-run >/dev/null 2>&1
    clock 11:00:00
    event e3 '{receipt: "r3", at: "2026-03-01T09:10:00Z"}' | hook-judge >/dev/null
    run -0 hook-run
    contains "$output" "FIX DID NOT HOLD"
    equal "$(stored verification '[.held, .provisional, .came_back_as]' | tail -n 1)" \
        "[false,false,\"$(stored event 'select(.id == "e3").episode')\"]"
}

@test "where the sender sends no recoveries, nothing is proved either way" {
    clock 09:00:00
    allow "$PWD/mend"
    propose_for ticket "$PWD/mend" '{recovers: false}'
    approve
    clock 09:15:00
    equal "$(hook-approve </dev/null | jq -c '[.held, .provisional]')" '[null,false]'
}

@test "the manual's query counts the episodes that closed without a person" {
    allowed "$PWD/mend"
    approve
    recover >/dev/null
    { event e3 '{fingerprint: "f3"}' && event e4 '{fingerprint: "f4"}'; } | hook-judge >/dev/null
    alone=$(event e5 '{fingerprint: "f3", status: "resolved"}' | hook-judge | jq -r .episode)
    equal "$(from_manual hook-approve.1 'hook-ledger stats' | HOOK_NOW=2026-03-01T09:00:00Z sh)" '[0,1]'
    equal "$(hook-ledger board | jq -r 'select(.without_a_person).episode')" "$alone"
}

@test "a recovery that was received before the fix began proves nothing" {
    allowed "$PWD/mend"
    echo '{"kind":"receipt","id":"r2","at":"x"}' | hook-ledger >/dev/null
    approve
    run -0 hook-approve < <(event e2 '{status: "resolved", receipt: "r2"}' | hook-judge)
    equal "$(picked verification '[.held, .ended_by_itself]')" '[null,true]'
}

@test "a recovery that comes late goes by when its sender says that the alert ended, if that can be so" {
    allow "$PWD/mend"
    alert() { # RULE STATUS END
        jq -nc --arg rule "$1" --arg status "$2" --arg endsAt "2026-03-01T$3Z" '{receiver: "r",
            alerts: [{$status, $endsAt, labels: {alertname: $rule, severity: "critical"}}]}' | hook-adapt
    }
    for rule in before after clock; do
        clock 09:00:00
        propose_for "$rule" "$PWD/mend" "$(alert "$rule" firing 09:01:00)"
        clock 09:05:00
        approve >/dev/null
    done
    lacks "$(stored event .)" ended_at
    clock 09:08:00
    { alert before resolved 09:04:00 && alert after resolved 09:06:00 && alert clock resolved 08:04:00; } |
        hook-judge | hook-approve >/dev/null
    equal "$(stored verification '[.rule, .held, .ended_by_itself]' | sort | paste -sd' ')" \
        '["after",true,null] ["before",null,true] ["clock",true,null]'
}

@test "a flapping alert that settles proves nothing of a fix made while it rested, or that it outlasted" {
    clock 09:00:00
    configure <<<$'[judge]\nflap-count = 2'
    allow "$PWD/mend"
    say() { event "$1$2" "{rule: \"$1\", fingerprint: \"$1\", status: \"$3\"}"; }
    { say rests 1 firing && say rests 2 resolved && say flaps 1 firing && say flaps 2 resolved; } | hook-judge >/dev/null
    propose_for rests "$PWD/mend"
    say rests 3 resolved | hook-judge >/dev/null
    approve
    propose_for flaps "$PWD/mend"
    approve
    { say flaps 3 resolved && say flaps 4 firing && say flaps 5 resolved; } | hook-judge >/dev/null
    clock 09:16:00
    hook-judge </dev/null | hook-approve >/dev/null
    equal "$(stored verification '[.held, .reason]' | sort | paste -sd' ')" \
        '[false,"the alert went on flapping after the fix"] [null,"the alert had ended before the fix began"]'
}

@test "approving starts the pipeline, so that the fix's card goes out" {
    sed -i '/start = none/d' "$HOOK_CONFIG"
    allowed "$PWD/mend"
    approve
    eventually grep -qs "FIX RAN" "$HOOK_STATE/run.log"
}
