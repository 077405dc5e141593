#!/usr/bin/env bats
# The approve and reject buttons. Every fix appends to or waits on a file in the test's own folder.
# shellcheck disable=SC2016 # Some arguments only look like shell.

load fix
load press

setup() {
    press_setup
    make_scratch_fixes
    channel telegram t
    configure <<<$'[approver first]\nactor = telegram:1, slack:U1, mattermost:m1\n[approver second]\nactor = telegram:2'
}

# offer COMMAND [DEMAND] sends the card of a proposal that a rule allows, and sets $PROPOSAL.
offer() {
    configure <<<"[fix rule]"$'\n'"allow = $1${2:+$'\n'demand = $2}"
    printf 'for = rule="QueueLong"\n[fix step]\nrun = %s\nrisk = Some.\nundo = None.\n' "$1" | runbook queue
    fire '{level: "high"}'
    PROPOSAL=$(stored proposal .id)
}

APPROVED='200 Approved. A card will say how the fix went.'

@test "a mapped person's press runs the fix, under the node's countersignature, and it holds" {
    channel slack s
    offer "$PWD/mend one"
    equal "$(press s Approve U1)" 200
    hook-run
    ran one
    equal "$(stored approval '[.decision, .proof, .actor, .via, .signature, .press]')" \
        "[\"approved\",\"press\",\"first\",\"slack:U1\",null,\"$(stored press .id)\"]"
    equal "$(stored execution '[.outcome, .proof, .actor]')" '["done","press","first"]'

    hook-approve export "$PROPOSAL" proof
    cp proof/statement statement
    run -0 sh -e <(from_manual hook-approve.1 'echo "node' | sed 's|/var/lib/hookline|state|')
    contains "$output" "$(stored approval .node_key)"
    run ! ssh-keygen -Y verify -n hookline -f nodes -I node -s proof/statement.sig <statement
    grep -qx "digest $(stored proposal .digest)" statement
    grep -qx 'pressed by slack:U1' statement

    recover
    equal "$(stored verification .held)" true
    hook-ledger feed | hook-approve >/dev/null
    ran one
    equal "$(count reject)" 0
    hook-ledger verify
    equal "$(hook-ledger export "$PROPOSAL" audit | jq -c '.signatures[] | [.actor, .proof]')" '["first","press"]'
    contains "$(<audit/summary.txt)" 'who could press that day: first, second'
}

@test "an approve button shows its command, and is left off steps that a card might cut" {
    offer "true --shown 'two words'"
    equal "$(chat labels t Approve)" "Approve: true --shown 'two words'|Reject"
    rm -r state runbooks chats/t && sed -i '/^\[fix/,$d' "$HOOK_CONFIG"
    offer "true $(printf '%0100d' 0)"
    equal "$(chat labels t Approve)" "Approve: true $(printf '%023d' 0)...|Reject"
    rm -r state runbooks chats/t && sed -i '/^\[fix/,$d' "$HOOK_CONFIG"
    offer "true $(printf '%05000d' 0)"
    equal "$(chat labels t Reject)" Reject
}

@test "an unmapped person is refused, and does not use the button up" {
    offer "$PWD/mend one"
    equal "$(press t Approve 9)" '200 telegram:9 may not approve: no [approver] lists that actor'
    hook-run
    ran ''
    equal "$(press t Approve 1)" "$APPROVED"
    contains "$(press t Approve 2)" 'already used'
    hook-run
    ran one
}

@test "a link never approves: its page shows the steps and how to sign" {
    channel webhook w
    offer "$PWD/mend <one>"
    equal "$(visit "$(chat link w Approve)")" 200
    sed -i 's/<.\?span>//g' reply
    contains "$(cat reply)" "$PWD/mend &#39;&#60;one&#62;&#39;"
    contains "$(cat reply)" "hook-approve approve --key ~/.ssh/id_ed25519 $PROPOSAL"
    lacks "$(cat reply)" '<form'
    equal "$(confirm "$(chat link w Approve)")$(confirm "$URL/press/$(chat token t Approve)")" 403403
    contains "$(press t Approve 1 --token "$(chat token w Approve)")" 'not known here'
    hook-run
    ran ''
}

@test "presses on many cards at once, through several pipelines, run the fix once" {
    channel slack s && channel mattermost m
    offer "$PWD/mend one"
    press t Approve 2 && press s Approve U1 && press m Approve m1
    hook-ledger feed >lines
    for _ in {1..6}; do
        hook-approve <lines >/dev/null &
        filters+=($!)
    done
    for filter in "${filters[@]}"; do wait "$filter"; done
    hook-run
    ran one
    equal "$(count approval) $(count execution) $(count reject)" '1 1 2'
    contains "$(stored reject .reason)" 'a proposal is decided once'
}

@test "a slow fix holds up no card, and outlasts a request to stop" {
    offer "$PWD/slow"
    background hook-run -f </dev/null
    press t Approve 1
    eventually grep -q started ran
    alert '{title: "Meanwhile", rule: "Other", fingerprint: "f2"}'
    eventually grep -q Meanwhile chats/t
    # shellcheck disable=SC2046 # One id a word.
    kill $(our_processes hook-approve)
    touch go
    eventually has_stored 1 execution
    equal "$(stored execution .outcome)" 'done'
    ran 'started ended'
}

@test "a fix whose worker is killed is reported as interrupted, and never run again" {
    offer "$PWD/slow"
    press t Approve 1
    hook-ledger feed >lines
    background hook-approve <lines >/dev/null
    eventually grep -q started ran
    kill -KILL "$PID"
    no_approver() { [ -z "$(our_processes hook-approve)" ]; }
    eventually no_approver
    hook-run
    equal "$(stored execution '[.outcome, .steps[0].state]') $(count reject)" '["interrupted","unknown"] 0'
    ran started
}

@test "the pipeline checks again: the mapping, the rule, the demand, the whole file and the time" {
    offer "$PWD/mend one"
    press t Approve 1
    kill "$DOOR" && wait "$DOOR" || true
    cp -a state pressed && cp "$HOOK_CONFIG" good.conf
    refused_after() { # EDIT REASON
        rm -r state && cp -a pressed state && sed "$1" good.conf >"$HOOK_CONFIG"
        hook-run 2>/dev/null || [ $? -eq 78 ]
        contains "$(stored reject .reason)" "$2"
        equal "$(cat ran)$(hook-ledger cat -c good.conf -k approval)" ''
    }
    stored() { hook-ledger cat -c good.conf -k "$1" | jq -cr "$2"; }
    refused_after 's/telegram:1,//' 'no [approver] lists that actor'
    refused_after 's/mend one/mend two/' 'no [fix] rule allows'
    refused_after '$a [fix strict]\nallow = '"$PWD"'/mend *\ndemand = key' '[fix strict] demands a key'
    refused_after '$a [fix strict]\nallow = '"$PWD"'/mend *\ndemand = kye' 'configuration is broken'
    HOOK_NOW=2026-03-01T09:15:01Z refused_after '' 'waited too long'
    contains "$(cat chats/t)" 'waited too long'
}

@test "a press is refused for a proposal that has changed, or whose alert has ended" {
    offer "$PWD/mend one"
    sql "UPDATE contents SET line = replace(line, '\"one\"]', '\"two\"]')"
    equal "$(press t Approve 1)" '200 the proposal is no longer the one that the card showed'
    sql "UPDATE contents SET line = replace(line, '\"two\"]', '\"one\"]')"
    recover
    contains "$(press t Approve 1)" 'the alert has ended'
    hook-run
    ran ''
}

@test "once a follow-up proposes other steps, the older card cannot approve" {
    offer "$PWD/mend one"
    old=$(chat token t Approve)
    sed -i 's/mend one/mend two/' runbooks/queue/SKILL.md
    configure <<<"allow = $PWD/mend two"
    at && press t Follow 9 && hook-run
    equal "$(press t Approve 1 --token "$old")" '200 the proposal has changed since then; use the newer one'
    equal "$(press t Approve 1)" "$APPROVED"
    hook-run
    ran two
}

@test "a rule that demands a key refuses a press, and takes a signature" {
    offer "$PWD/mend one" key
    contains "$(press t Approve 1)" '[fix rule] demands a key; sign with: hook-approve approve'
    hook-run
    ran ''
    equal "$(approve | jq -r .proof)" $'key\nkey'
    ran one
}

@test "two people are two: neither a second press nor a second account will do" {
    channel slack s
    offer "$PWD/mend one" two-people
    contains "$(press t Approve 1)" 'once two different people have approved'
    contains "$(press t Approve 1)" 'already used'
    press s Approve U1
    hook-run
    ran ''
    equal "$(stored reject .reason)" 'first has approved already, and the rule demands a second person'
    equal "$(hook-approve list | jq -c '[.state, .demands]')" '["waiting",["two-people"]]'
    press t Approve 2
    hook-run
    ran one
    equal "$(stored approval '[.decision, .actor, .endorsed_by]')" \
        $'["endorsed","first",null]\n["approved","second","first"]'
}

@test "the first of two approvals lapses, and can be given again" {
    offer "$PWD/mend one" two-people
    press t Approve 1 && hook-run
    at 2026-03-01T09:15:01Z
    press t Approve 2 && hook-run
    ran ''
    press t Approve 1 && hook-run
    ran one
}

@test "a key and a press are two people only when an approver claims each" {
    offer "$PWD/mend one" two-people
    press t Approve 1 && hook-run
    run -0 hook-approve approve --text --key key --yes "$PROPOSAL"
    contains "$output" 'Nothing has run yet'
    contains "$output" 'only if an [approver] lists'
    sed -i '/^\[approver first/a signer = oncall' "$HOOK_CONFIG"
    run -77 approve
    ran ''
    sed -i '/^signer = /d; /^\[approver second/a signer = oncall' "$HOOK_CONFIG"
    approve
    ran one
}

@test "two keys are demanded: one person's two do not count, nor does a doctored endorsement" {
    for name in spare other; do ssh-keygen -q -t ed25519 -N '' -f "$name"; done
    printf 'oncall %s\nbackup %s\n' "$(cat spare.pub)" "$(cat other.pub)" >>signers
    offer "$PWD/mend one" 'key, two-people'
    approve
    run -77 approve spare
    sql "UPDATE contents SET line = replace(line, '\"actor\":\"oncall\"', '\"actor\":\"backup\"')"
    run -77 approve spare
    sql "UPDATE contents SET line = replace(line, '\"nonce\":\"', '\"nonce\":\"0')"
    equal "$(approve other | jq -r .decision)" endorsed
    ran ''
    approve spare
    ran one
}

@test "two people who sign at the same moment run the fix once" {
    ssh-keygen -q -t ed25519 -N '' -f other
    echo "backup $(cat other.pub)" >>signers
    offer "$PWD/mend one" two-people
    approve key &
    one=$!
    approve other
    wait "$one"
    ran one
}

@test "a rejection keeps its reason, is final, and goes back to people" {
    channel webhook w
    offer "$PWD/mend one"
    equal "$(confirm "$(chat link w Reject)" 'Not during the sale.')" 200
    hook-run
    equal "$(stored approval '[.decision, .actor, .reason]')" '["rejected","link:w","Not during the sale."]'
    contains "$(cat chats/t)" 'Not during the sale.'
    contains "$(press t Approve 1)" 'already rejected'
    run -77 approve
    ran ''
}

@test "an approver's actors are checked when the file is read" {
    cp "$HOOK_CONFIG" good.conf
    while IFS='|' read -r actor message; do
        { cat good.conf && printf '[approver third]\nactor = %s\n' "$actor"; } >"$HOOK_CONFIG"
        run -78 hook-approve list
        contains "$output" "$message"
    done <<EOF
link:t|anyone may hold a link
U024BE7LH|is not a platform and its id
telegram:@name|is not a platform and its id
telegram:2|listed by another [approver] too
EOF
}

@test "an executor takes a press only where its own rule says so, and only under the node's key" {
    export HOOK_NOW
    HOOK_NOW=$(date -u +%FT%TZ) # An executor goes by the real clock.
    here=$(uname -n)
    executor "$here"
    approve_setting "executor = $(command -v hook-approve) execute -c $PWD/$here.conf"
    offer "$PWD/mend one"
    configure <<<"user = $(id -un)"
    equal "$(press t Approve 1)" "$APPROVED"
    hook-run
    contains "$(stored execution .reason)" "demands a person's key"
    equal "$(count approval) $(hook-approve list | jq -r .state)" "0 waiting"

    executor "$here" 'press = yes' '[approver first]' 'actor = telegram:1'
    sed -i "/^\[executor\]/a node-key = $(cat key.pub)" "$here.conf"
    again() { sql "INSERT INTO queued_presses VALUES ('$(stored press .id)', '$HOOK_CONFIG')" && hook-run; }
    again
    contains "$(stored execution .reason)" "countersignature is not the node's"
    sed -i "s|^node-key = .*|node-key = $(cat state/node.pub)|" "$here.conf"
    again
    ran one
}
