#!/usr/bin/env bats
# The node is the test's folder, and db-1 is a scratch machine behind a real sshd. Its /mnt exists
# only there, so whatever is read or changed in it was done over SSH.
# shellcheck disable=SC2016,SC2154 # What is quoted is for jq or another shell; bats sets stderr.

load ../agent
load ../press
load ../fix
load machine

STALE=/mnt/root-only/stale
ON_DB='{labels: {instance: "db-1.example.com:9100"}}'

setup() {
    common_setup
    start_machine db-1
    start_sshd
    as hookline 'mkdir logs && echo "lock held by pid 812" >logs/app.log && echo hush >private'
    put "$ETC/hookline.conf" <<<$'[probe]\nread = /mnt/hookline/logs'
    put "$ETC/executor.conf" <<<$'[approve]\nsigners = allowed_signers\n[fix stale]\nuser = root\n'"allow = rm $STALE"
}

know_host() {
    make_signer
    put "$ETC/allowed_signers" <signers
    { host_section db-1 && printf '%s\n' '[fix stale]' "allow = rm $STALE"; } | configure
    runbook queue <<END
for = rule="QueueLong"
[check log]
run = cat /mnt/hookline/logs/app.log
[finding locked]
check = log
when = held by pid ([0-9]+)
as = pid
say = Pid {pid} left a lock.
[fix unlock]
if = locked
run = rm $STALE
risk = Two may run at once.
blast-radius = The jobs of pid {pid}.
undo = None.
END
}

start_node() { configure <<<$'[recv]\nstart = none' && know_host; }

investigate_there() {
    event e1 "$ON_DB" | hook-judge | hook-probe >investigation
    PROPOSAL=$(jq -r 'select(.kind == "proposal").id' investigation)
}

declined() { # REASON COMMAND...
    run -77 "${@:2}"
    contains "$output" "$1"
    inside test -e "$STALE"
}

@test "an alert is investigated on its host, and a signed fix runs there once, as root, and holds" {
    start_node
    investigate_there
    equal "$(jq -c 'select(.kind == "report") | [.conclusion, .posture.hostname, .posture.user, .unknown]' investigation)" \
        '["Pid 812 left a lock.","db-1","hookline",[]]'
    run -0 hook-approve show --text "$PROPOSAL"
    contains "$output" $'  host    db-1\n  risk    Two may run at once.\n  radius  The jobs of pid 812.'

    sign >approval
    cp -a state state-before
    run -0 hook-approve submit approval
    inside test ! -e "$STALE"
    equal "$(picked execution '[.outcome, .actor, .steps[0].host, .steps[0].user]')" '["done","oncall","db-1","root"]'
    equal "$(inside env HOOK_STATE=/var/lib/hookline-executor hook-ledger cat -k approval | jq -r .actor)" oncall
    run -0 recover
    equal "$(picked verification .held)" true

    # A node that has forgotten the fix replays it.
    inside touch "$STALE"
    HOOK_STATE=$PWD/state-before declined "runs only once" hook-approve submit approval
}

@test "the host goes by its own name, clock, rules and signers, and one that is down uses nothing up" {
    start_node
    investigate_there
    refuses_after() { # EDIT FILE REASON
        inside sed -i.sound "$1" "$ETC/$2"
        declined "$3" approve
        inside mv "$ETC/$2.sound" "$ETC/$2"
    }
    refuses_after '1i [executor]\nname = db-2' executor.conf 'is for the host "db-1", and this is db-2'
    refuses_after 's/allow = rm/allow = ls/' executor.conf "the executor on db-1: no [fix] rule allows"
    refuses_after 's/^/# /' allowed_signers "the executor on db-1"
    HOOK_NOW=$(date -u -d '1 hour ago' +%FT%TZ) declined "the executor on db-1: the signature has expired" approve

    kill "$SSHD_PID" && { wait "$SSHD_PID" || true; }
    declined "cannot reach db-1: nothing listens on its SSH port" approve
    equal "$(count approval) $(hook-approve list | jq -r .state)" "0 waiting"
    run -0 hook-probe < <(event e3 "$ON_DB + {fingerprint: \"f3\", source: \"other\"}")
    contains "$(picked report '.outcome + ": " + .conclusion')" "refused: Nothing was checked: cannot reach db-1"
}

@test "a press that the node accepts does not move a host that demands a key" {
    local started=("${STARTED[@]}")
    press_setup
    STARTED+=("${started[@]}")
    export HOOK_NOW
    HOOK_NOW=$(date -u +%FT%TZ) # The host goes by the real clock.
    know_host
    channel telegram t
    configure <<<$'[approver first]\nactor = telegram:1'
    fire "$ON_DB + {level: \"high\"}"
    contains "$(press t Approve 1)" "200 Approved"
    hook-run
    contains "$(stored execution .reason)" "the executor on db-1: [fix stale] demands a person's key"
    inside test -e "$STALE"
}

@test "a model's commands meet the host's own guard and sandbox, and never the node's keys" {
    start_agent anthropic "read = $PWD/ssh"
    host_section db-1 | configure
    echo 'touch|mkdir: operands' >policy # Where both guards are lax, the sandbox is left.
    put "$ETC/policy" <<<'mkdir: operands'
    script '{calls: [sh("uname -n; cat /mnt/hookline/logs/app.log"), sh("touch /mnt/hookline/logs/new"),
        sh("mkdir /mnt/hookline/logs/new"), sh("cat /mnt/hookline/private"),
        ["read_file", {path: "/mnt/hookline/logs/app.log"}], ["search_files", {pattern: "pid", path: "/mnt/hookline/logs"}],
        ["snapshot", {part: "processes"}]]}' 'done'
    run -0 --separate-stderr hook-probe ask --host db-1 "What holds the lock?"
    equal "$(tool_calls '[.refused, .exit == 0]' | paste -sd' ')" \
        '[false,true] [true,false] [false,false] [false,false] [false,true] [false,true] [false,true]'
    contains "$(told 1)" "you are on the host db-1"
    told 2 >results
    contains "$(<results)" $'db-1\nlock held by pid 812'
    contains "$(<results)" "db-1 refused it"
    lacks "$(<results)" hush
    inside test ! -e /mnt/hookline/logs/new

    run ! hook-probe exec -- cat "$PWD/ssh/probe" "$PWD/ssh/fix"
    lacks "$output" "PRIVATE KEY"
    hook-probe exec -- cat "$PWD/ssh/probe.pub"
}

@test "selftest proves a host, through a jump host too, and names each slip in its set-up" {
    configure < <(host_section db-1)
    selftest() { hook-probe selftest --text --host "${1:-db-1}"; }
    run -0 selftest
    contains "$output" "db-1 calls itself db-1"
    run -64 selftest db1
    contains "$output" "the nearest is db-1"

    ssh-keygen -q -t ed25519 -N '' -f ssh/jump
    from_manual hookline-hosts.7 'restrict,port-forwarding' | sed "s|10.0.0.5:22|127.0.0.1:$SSHD_PORT|; s|ssh-ed25519.*|$(<ssh/jump.pub)|" |
        as hookline 'cat >>.ssh/authorized_keys'
    { host_section inner && echo 'jump = db-1'; } | configure
    run -0 selftest inner
    contains "$output" "inner calls itself db-1"

    slip() { # EDIT COMPLAINT
        as hookline "sed -i.sound '$1' .ssh/authorized_keys"
        run -69 selftest
        contains "$output" "$2"
        as hookline 'mv .ssh/authorized_keys.sound .ssh/authorized_keys'
    }
    slip 's/,command="[^"]*"//' "run any command"
    slip 's/bin.hook-probe/absent/' "hookline is not installed on db-1"
    slip '/hook-probe/d' "its authorized_keys refused the key"
    echo "[127.0.0.1]:$SSHD_PORT $(<ssh/fix.pub)" >ssh/known_hosts
    run -69 selftest
    contains "$output" "its host key has changed"
}

@test "a check that gets no answer on a host is told of on the node" {
    start_node
    printf '%s\n' '[probe]' 'read = /mnt/hookline/logs' "connect = 127.0.0.1:$SSHD_PORT" \
        'env = KUBECONFIG=/mnt/hookline/logs/app.log' | put "$ETC/hookline.conf"
    investigate_there
    contains "$(jq -r 'select(.kind == "report").unknown[0]' investigation)" 'the check "kubernetes" got no answer'
    run -75 hook-probe selftest --strict --host db-1
}

@test "a burst on several hosts says which were not looked at, and a lost connection ends in a report" {
    start_node
    alerts 1 2 '{rule: "QueueLong"}' | hook-judge | hook-probe >investigation
    contains "$(jq -r 'select(.kind == "report").unknown[]' investigation)" "on db-2, of the same burst: only db-1"

    runbook slow <<<$'for = rule="Slow"\n[check wait]\nrun = sleep 45\n[check never]\nrun = uname'
    event e9 "$ON_DB + {rule: \"Slow\"}" >slow
    background hook-probe <slow >lost
    waits() { pgrep --ns "$HOLDER" --nslist mnt -fx 'sleep 45' >/dev/null; }
    eventually waits
    kill "$(our_processes ssh)"
    wait "$PID"
    equal "$(jq -r 'select(.kind == "report").ended_by' lost)" connection
    gone() { ! waits; }
    PATIENCE=30 eventually gone
}
