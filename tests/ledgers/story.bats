#!/usr/bin/env bats
# A few months in the life of a node, told so as to fill as many kinds of record and tables as can
# be. ./run starts it. A release that stores something new adds a chapter.
# shellcheck disable=SC2016,SC2034 # What is quoted is for jq or a shell; helpers read the variables.

load ../agent
load ../press

setup() {
    mkdir /srv/shop
    BATS_TEST_TMPDIR=/srv/shop
    unset CLAUDECODE CODEX_THREAD_ID GEMINI_CLI XDG_RUNTIME_DIR "${!GIT_@}"
    export TMPDIR=/srv/shop
    press_setup
}

teardown() {
    cat doors.log door.log
    common_teardown
}

set_the_stage() {
    start_model
    start_webhook
    make_signer
    mkdir logs app "$HOME"
    chown nobody app
    printf '09:00 started\n09:01 ERROR pool exhausted by worker-7\n' >logs/app.log
    printf '#!/bin/sh\necho mended\n' >mend
    chmod +x mend
    sed -i -e '/^\[recv\]/a api-token = sesame' \
        -e "/^\[notify\]/a dead-man = $WEBHOOK/ping" hookline.conf
    channel telegram chat
    webhook_channel ops
    configure <<END
[model small]
api = anthropic
url = $MODEL
name = test-model
key-file = model.key
price-in = 1
price-out = 5
[judge]
model = small
[probe]
model = small
levels = critical, high
read = logs
[fix mend]
allow = $PWD/mend queue
[fix risky]
allow = $PWD/mend cache
demand = two-people
[approver oncall]
actor = telegram:1
[inhibit host]
source = rule=HostDown
target = rule=SiteSlow
END
    runbook queue <<<$'for = title=~".*"\n[check depth]\nrun = echo queue mail holds 812'
}

# model_says IMPORTANCE [WHAT TO MEND]
model_says() {
    local steps=${2:+"{argv: [\"$PWD/mend\", \"$2\"], risk: \"Some.\", undo: \"None.\"}"}
    PLAN="{answer: {importance: \"$1\"}}" script '{calls: [sh("cat \($log)")]}' \
        '{report: {conclusion: "The pool is exhausted.", steps: ['"$steps"'],
            observed: [{text: "It says so.", call: "call_0_0", quote: "pool exhausted"}],
            remember: ["The queue drains at 03:00.", "worker-7 is the old one."]}}'
}

# on TIME moves the clock, for the door too. raise RULE [JSON] and end RULE carry an alert through.
on() { at "2026-$1:00Z"; }
carry() { hook-run; hook-run; }
raise() { alert "{rule: \"$1\", title: \"$1 on db-1\", fingerprint: \"$1\", labels: {queue: \"$1\"}} + ${2:-"{}"}"; carry; }
end() { raise "$1" '{status: "resolved"}'; }
last() { stored "$1" "${2:-.id}" | tail -n 1; }

what_is_pruned_later() {
    on 01-05T09:00
    model_says low
    raise OldNews
    end OldNews
    on 05-04T09:00
    hook-ledger prune
}

a_fix_that_holds() {
    model_says high queue
    raise QueueLong '{level: "high", body: "Café ☕ \"quoted\"\nand a second line"}'
    press chat Ack 1
    hook-approve approve --key key --yes "$(last proposal)"
    on 05-04T09:05
    end QueueLong
    hook-judge rule "$(last verification .episode)" useful
}

what_is_learned() {
    local report
    report=$(last report)
    hook-probe memory accept "$(hook-probe memory | jq -rs '.[0].target')"
    hook-probe distill "$report" known
    hook-probe follow "$report" 'And now?'
    hook-guard lesson add --tag postgres 'Query the replica: the primary times out.'
}

fixes_that_wait() {
    on 05-04T10:00
    raise QueueStuck '{level: "high"}'
    hook-approve reject --reason 'Not in office hours.' "$(last proposal)"
    model_says high cache
    raise CacheCold '{level: "high"}'
    press chat Approve 1
    carry
}

what_is_held() {
    on 05-04T11:00
    model_says medium
    configure <<<$'[heartbeat Watchdog]\nevery = 1d'
    raise Watchdog
    raise HostDown
    raise SiteSlow
    hook-judge silence --for 3650d --reason 'It is being replaced.' rule=OldDisk
    raise OldDisk
    event early '{rule: "Early", fingerprint: "early", level: "low"}' | hook-ledger | hook-judge
    request 'not JSON' 'webhook-id: once' | hook-recv
    run -65 hook-judge <<<'{"torn'
    printf '%s\n' "${lines[@]}" | grep '^{' | hook-ledger
    carry
}

agents_at_work() {
    ask /hooks/agent -H "$BEARER" -d '{"message": "Why is the queue deep?", "sessionKey": "k"}'
    carry
    hook-guard <<<'{"provider":"claude","event":"PreToolUse","cwd":"/srv/shop/app","tool":"Bash",
        "input":{"command":"git push --force origin main"}}'
    hook-post spawn -s jobs.sock -n coder --capture all -- sh -c 'echo "{}" | hook-post SessionStart'
    { sed 's/^\[probe\]/&\nposture = danger-only/' hookline.conf &&
        printf '%s\n' '[work]' 'name = worker' 'signers = signers' 'write = app'; } >work.conf
    hook-approve plan --node worker --key key --yes <<<'Read the log.' | hook-probe -c work.conf carry-out
}

a_commit_is_reviewed() {
    command -v hook-check >/dev/null || return 0
    printf '%s\n' '[review]' 'model = small' | cat hookline.conf - >review.conf
    plan '{text: ({findings: [{file: "a.sh", line: 1, level: "warning", message: "Unquoted."}]} | tojson)}'
    git init -q repo
    mkdir repo/.hookline
    printf '%s\n' '[group review]' 'review = advise' >repo/.hookline/check.conf
    echo 'ls $1' >repo/a.sh
    git -C repo add a.sh
    HOOK_FORMAT=json env -C repo hook-check -c "$PWD/review.conf" | hook-ledger
}

the_board_is_used() {
    background hook-board -l 127.0.0.1:8472
    eventually is_listening 8472
    equal "$(URL=http://127.0.0.1:8472 ask /sign-in -d "token=$(hook-board issue oncall)")" 303
    kill "$PID"
    ask /healthz
}

work_is_left_over() {
    on 05-04T12:00
    hook-patrol checkpoint
    carry
    echo 503 >hooks/ops.reply
    model_says critical
    raise SiteDown '{level: "critical"}'
    hook-approve freeze --reason 'An upgrade is under way.'
    hook-ledger stats
    hook-ledger metrics
    alert '{rule: "Unread", title: "Unread at the upgrade", fingerprint: "unread"}'
}

# The node's private key is left out. said.json is what this release made of its own ledger.
keep() {
    kill "$DOOR"
    eventually all_quiet
    hook-ledger checkpoint --json >/srv/out/checkpoint.json
    jq -Sn --arg now "$HOOK_NOW" --arg sum "$(hook-ledger cat | sha256sum | cut -d' ' -f1)" \
        --slurpfile records <(hook-ledger cat) --slurpfile board <(hook-ledger board --limit 100) \
        --slurpfile feed <(hook-ledger feed) '{$now, $sum,
            kinds: ($records | group_by(.kind) | map({(.[0].kind): length}) | add),
            feed: ($feed | map(select(.kind != "mark")) | length),
            board: ($board | map(select(.kind == "episode") | "\(.episode) \(.status) \(.title)"))}' >/srv/out/said.json
    sql 'PRAGMA wal_checkpoint(TRUNCATE)'
    gzip -9n <state/ledger.db >/srv/out/ledger.db.gz
    cp state/node.pub /srv/out
}

@test "a ledger is written" {
    set_the_stage
    what_is_pruned_later
    a_fix_that_holds
    what_is_learned
    fixes_that_wait
    what_is_held
    agents_at_work
    a_commit_is_reviewed
    the_board_is_used
    work_is_left_over
    keep
}
