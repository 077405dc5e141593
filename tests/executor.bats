#!/usr/bin/env bats
# The executor, as the node calls it and as a node that was taken over might. The real sudo and
# sshd are in peers/operator.bats and peers/hosts.bats.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; jq has variables of its own.

load fix

HERE=$(uname -n)

# Has this host's steps go through an executor.
delegate() {
    executor "$HERE" "$@"
    approve_setting "executor = $(command -v hook-approve) execute -c $PWD/$HERE.conf"
    configure <<<"[fix all]"$'\n'"allow = $PWD/mend *"$'\n'"allow = $PWD/slow"$'\n'"user = $(id -un)"
}

# plan HOST:WORD... writes a proposal whose steps run "mend WORD" on those hosts, and its approval.
plan() {
    jq -cSn --arg mend "$PWD/mend" \
        '{episode: "ep", steps: [$ARGS.positional[] | split(":") | {host: .[0], argv: ([$mend] + .[1:])}]}' \
        --args "$@" | tr -d '\n' >covered
    jq --arg digest "$(b2sum -l 256 <covered | cut -c -64)" --arg id "p$RANDOM$RANDOM" \
        '. + {kind: "proposal", $id, $digest}' covered >proposal
    hook-approve sign --key key --yes proposal >approvals
    : >vouchers
}

# order HOST STEP [CHANGE] has that host's executor run a step, after CHANGE to the request.
order() {
    jq -n --argjson step "$2" --slurpfile p proposal --slurpfile approvals approvals --slurpfile vouchers vouchers \
        '{kind: "order", protocol: 1, ask: "run", $step, proposal: $p[0], $approvals, $vouchers} | '"${3:-.}" |
        hook-approve execute -c "$PWD/$1.conf" 2>/dev/null
}

obeys() { order "$@" >reply && jq .voucher reply >>vouchers; }

declines() { # REASON HOST STEP [CHANGE]
    local before
    before=$(cat ran)
    run ! order "${@:2}"
    contains "$(jq -r 'select(.state == "refused").reason' <<<"$output")" "$1"
    equal "$(cat ran)" "$before"
}

@test "a step whose rule names a user runs through the executor, and both ledgers have it" {
    delegate "allow = seq 100000"
    allow "seq 100000" && configure <<<"user = $(id -un)"
    propose "$PWD/mend one" "seq 100000"
    contains "$(hook-approve show --text "$PROPOSAL")" "user    $(id -un)"
    approve >/dev/null
    ran one
    equal "$(stored execution '[.outcome, .steps[0].output, .steps[0].user]')" "[\"done\",\"mended\\n\",\"$(id -un)\"]"
    [[ $(stored execution '.steps[1].output') == $'1\n2\n'*'bytes cut]'*$'\n100000' ]]
    export HOOK_STATE=$HERE.state
    equal "$(stored execution '[.step, .actor, .outcome]' | paste -sd' ')" '[1,"oncall","done"] [2,"oncall","done"]'
    hook-approve export "$PROPOSAL" proof
    ssh-keygen -Y verify -n hookline -f signers -I oncall -s proof/statement.sig <proof/statement
    hook-ledger verify
}

@test "a refusal of any step comes before the first runs, is recorded, and uses nothing up" {
    delegate
    allow "true" && configure <<<"user = $(id -un)"
    propose "$PWD/mend one" true
    sign >approval
    refused "the executor on $HERE: no [fix] rule allows: true; nothing ran" hook-approve submit approval
    equal "$(stored execution '[.outcome, .still_waiting, .actor, .steps[].state]')" \
        '["refused",true,"oncall","not started","refused"]'
    echo 'allow = true' >>"$HERE.conf"
    hook-approve submit approval
    ran one
}

@test "an approval that expires while the executors are asked runs nothing" {
    delegate
    allow "touch $PWD/begun"
    propose "touch $PWD/begun" "$PWD/mend one"
    cat >dawdle <<END
#!/bin/sh
until [ "\$(date +%s)" -gt "\$(date +%s -d "\$(cat $PWD/expires)")" ]; do sleep 0.1; done
echo '{"protocol": 1, "state": "ready"}'
END
    chmod +x dawdle
    sed -i "s|^executor = .*|executor = $PWD/dawdle|" "$HOOK_CONFIG"
    sign --life 2s | tee approval | jq -r .expires >expires
    refused "has expired" hook-approve submit approval
    [ ! -e begun ]
}

@test "an executor that cannot start refuses, and one that is lost mid-step leaves that unknown" {
    delegate
    propose "$PWD/slow" "$PWD/mend after"
    sed 's|^executor = .*|executor = /nonexistent|' "$HOOK_CONFIG" >absent.conf
    HOOK_CONFIG=absent.conf refused "cannot run /nonexistent" approve
    printf '#!/bin/sh\necho "sudo: a password is required" >&2; exit 1\n' >no-sudo && chmod +x no-sudo
    sed -i "s|/nonexistent|$PWD/no-sudo|" absent.conf
    HOOK_CONFIG=absent.conf refused "needs the sudoers line" approve
    background hook-approve approve --key key --yes "$PROPOSAL" >/dev/null
    eventually test -s ran
    plan "$HERE:other"
    declines "another fix is running here" "$HERE" 1
    kill -KILL "$(pgrep -P "$PID")"
    wait "$PID" || equal $? 70
    equal "$(stored execution '[.outcome, .steps[].state]' | tail -n 1)" '["interrupted","unknown","not started"]'
    run -77 approve
}

@test "the executor makes every check for itself, and a refusal uses nothing up" {
    executor a && executor b
    plan a:other && mv approvals other
    plan a:one
    ssh-keygen -q -t ed25519 -N '' -f stranger
    signed() { jq -s -c '{approvals: .}' <(hook-approve sign --yes "$@" proposal); }

    declines "no signature" a 1 '.approvals = []'
    declines "no signature" a 1 'del(.approvals[0].signature)'
    declines "not among the signers" a 1 ". + $(signed -k stranger)"
    declines "does not accept" a 1 ".approvals = [$(cat other)]"
    declines "does not accept" a 1 '.proposal.id = "another"'
    declines "not one line" a 1 '.approvals[0].nonce += "\nnonce 2"'
    declines "not those of its digest" a 1 '.proposal.steps[0].argv[1] = "two"'
    declines 'for the host "a", and this is b' b 1
    declines "too far ahead" a 1 ". + $(signed -k key --life 1h)"
    declines "but the node's rule says" a 1 '.user = "somebody"'
    declines "no such step" a 0
    declines "speaks protocol 1" a 1 '.protocol = 2'
    declines "demands a person's key" a 1 '.approvals[0].proof = "press"'
    obeys a 1 '.ask = "check"'
    ran ""
    obeys a 1
    declines "runs only once" a 1
    declines "runs only once" a 1 ". + $(signed -k key)"
    ran one

    plan a:one:two
    declines "no [fix] rule allows" a 1
}

@test "the executor goes by its own clock, files and programs, whatever its caller's environment says" {
    executor a
    clock 09:00:00
    plan a:one
    declines "has expired" a 1
    unset HOOK_NOW
    hook-approve sign --key key --yes proposal >approvals
    mkdir path && printf '#!/bin/sh\nexit 1\n' >path/ssh-keygen && chmod +x path/ssh-keygen
    PATH=$PWD/path:$PATH HOOK_STATE=$PWD/fresh HOOK_CONFIG=absent obeys a 1
    HOOK_STATE=$PWD/fresher declines "runs only once" a 1
    [ ! -e fresh ]

    plan a:two
    HOOK_STATE=a.state hook-approve freeze
    declines "froze all fixes" a 1
}

@test "the executor trusts no file that others could change, and names a slip in its own" {
    executor a
    plan a:one
    hook-approve execute -c a.conf --check
    HOOK_STATE=a.state hook-approve freeze
    for path in a.conf signers a.state .; do
        chmod g+w "$path"
        declines "others can write to $(realpath "$path")," a 1
        chmod g-w "$path"
    done
    while IFS='|' read -r message lines; do
        executor a "$(printf '%b' "$lines")"
        run -78 hook-approve execute -c a.conf --check
        contains "$output" "$message"
    done <<'END'
a.conf:10: press: this needs "node-key"|press = yes
expected a public key|[peer b]\nkey = b.pub
"user"|[fix other]\nallow = true
who does not exist here|[fix other]\nallow = true\nuser = no-such-user
END
    cp signers allowed_signers
    sed -e "s/^user = root/user = $(id -un)/" -e '/^\[executor\]/a state = a.state' \
        "$ROOT/examples/executor/executor.conf" >a.conf
    contains "$(hook-approve execute -c a.conf --check)" "[peer $HERE]"
}

@test "steps on several hosts run each once and in order, on the word of the host before" {
    executor a && executor b && executor c
    plan a:1 a:2 b:3 a:4
    declines "no [peer a]" b 3 '.ask = "check"'
    hook-approve execute -c a.conf --check >>b.conf
    hook-approve execute -c b.conf --check >>a.conf
    declines "step 1 comes first, and has not succeeded" a 2
    obeys a 1
    declines "begun here under another approval" a 2 ".approvals = [$(hook-approve sign -k key -y proposal)]"
    declines "step 2 comes first, and no key" b 3
    declines "step 2 comes first, and no key" b 3 '.vouchers += .vouchers'
    obeys a 2
    declines "step 3 comes first, and no key" a 4
    obeys b 3
    obeys a 4
    ran "1 2 3 4"

    # Neither a step that failed nor another proposal's voucher opens the way.
    cp vouchers old
    plan a:1 b:2
    declines "no key of [peer a]" b 2 ".vouchers = $(jq -s . old)"
    echo 'exit 1' >>mend
    obeys a 1
    equal "$(jq -c '[.exit, .voucher]' reply)" '[1,null]'
    plan a:1 a:2
    obeys a 1
    declines "has not succeeded" a 2
}

@test "a fix that began in time goes on past its expiry, but not after a pause" {
    executor a
    plan a:1 a:2 a:3
    obeys a 1
    # To the executor, an approval that outlasts a shorter life is as untimely as an expired one.
    sed -i '/^\[approve\]/a life = 1m' a.conf
    obeys a 2
    HOOK_STATE=a.state sql 'UPDATE executed_steps SET ended_at = ended_at - 121000'
    declines "too far ahead" a 3
}

@test "the node vouches for a step that it ran itself, to an executor that lists its key" {
    delegate
    allow true
    propose true "$PWD/mend one"
    refused "no [peer $HERE]" approve
    printf '[peer %s]\nkey = %s\n' "$HERE" "$(cat state/node.pub)" >>"$HERE.conf"
    approve
    ran one
}

@test "an executor that demands two people takes two different ones, and the node brings both" {
    delegate 'demand = two-people'
    add_signer second
    plan "$HERE:one"
    declines "one approved" "$HERE" 1
    declines "may be one person's" "$HERE" 1 '.approvals += [.approvals[0] | .actor = "second" | .key = "x"]'
    configure <<<'demand = two-people'
    propose "$PWD/mend one"
    sign >first
    hook-approve submit first
    run -77 hook-approve submit first
    ran ""
    approve second
    ran one
}
