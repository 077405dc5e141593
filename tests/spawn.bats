#!/usr/bin/env bats
# hook-post with agents: spawn, callbacks and status. The test itself plays the agent's hooks.
# shellcheck disable=SC2154,SC2016,SC2034 # bats sets stderr; inner shells expand; ask reads URL.

load pipeline
load door

setup() {
    common_setup
    unset HOOK_POST_RUN GEMINI_CLI_HOOK_POST_RUN HOOK_SOCKET XDG_RUNTIME_DIR
    configure <<<$'[recv]\nstart = none\nsocket = jobs.sock'
}

# start_run [OPTION...] leaves the ids of the three processes, and joins the run.
start_run() {
    rm -f agent
    background hook-post spawn -n coder "$@" -- sh -c 'echo $$ "$HOOK_POST_RUN" >agent; exec sleep 600'
    SPAWN=$PID
    eventually test -s agent
    read -r AGENT HOOK_POST_RUN <agent
    export HOOK_POST_RUN
    RECEIVER=$(pgrep -P "$SPAWN" -x hook-post)
    STARTED+=("$RECEIVER")
}

state() { hook-post status --text | awk 'END { print $2 }'; }
is_in() { [ "$(state)" = "$1" ]; }

# after EVENT PAYLOAD STATE
after() {
    equal "$(hook-post "$1" <<<"$2" 2>&1)" ''
    equal "$1 $(state)" "$1 $3"
}

# by_hand SEQUENCE EVENT [SED [SOCKET]] prints the status of a callback that hook-post did not make.
by_hand() {
    sed -E "s/^\{\"run\":\{([^}]*)\}.*/{\1,\"sequence\":$1,\"event\":\"$2\"}/; ${3-}" "$HOOK_POST_RUN/ticket" |
        URL=http://localhost ask /callback --unix-socket "${4:-$HOOK_POST_RUN/socket}" --data-binary @-
}

@test "a run is active, idle or waiting; a wait makes a card, and its end a recovery" {
    start_run --capture PermissionRequest
    after SessionStart '{"source":"startup"}' idle
    after UserPromptSubmit '{"prompt":"private words"}' active
    after PermissionRequest '{"tool_name":"Bash","tool_input":{"command":"make deploy"}}' waiting
    contains "$(hook-post status --text)" "coder       $PWD  asks about Bash"
    run -0 hook-run
    contains "$output" "MEDIUM  Agent coder is waiting in $PWD"
    contains "$output" "make deploy"
    after Notification '{"notification_type":"permission_prompt"}' waiting
    after PostToolUse '{"tool_name":"Read"}' waiting
    after PostToolUse '{"tool_name":"Bash","agent_id":"a1"}' waiting
    after PostToolUse '{"tool_name":"Bash"}' active
    run -0 hook-run
    contains "$output" "RESOLVED  Agent coder is waiting"
    after SubagentStart '{"agent_id":"a2"}' active
    after Stop '{}' active
    after SubagentStop '{"agent_id":"a2"}' idle
    after PostToolUse 'not JSON' idle
    after BeforeAgent '' active
    after Notification '{"notification_type":"ToolPermission"}' waiting
    after AfterAgent '{}' idle
    equal "$(stored event .status | xargs) $(count receipt)" "firing resolved 4"
    lacks "$(hook-ledger cat)" "private words"
}

@test "a death makes a card, even when spawn is killed; starting again is its recovery" {
    start_run
    after PreToolUse '{"tool_name":"AskUserQuestion"}' waiting
    kill -KILL "$AGENT"
    wait "$SPAWN" || status=$?
    equal "$status $(state)" "137 died"
    [ ! -e "$HOOK_POST_RUN" ]
    run -0 hook-run
    contains "$output" "HIGH  Agent coder died in $PWD"
    contains "$output" "status 137"

    start_run
    kill -KILL "$SPAWN"
    eventually is_in died
    eventually test ! -e "$HOOK_POST_RUN"
    eventually test ! -e "/proc/$AGENT/exe"
    run -130 hook-post spawn -n coder sh -c 'exit 130'
    equal "$(state)" ended
    run -0 hook-run
    equal "$(stored event '.rule + " " + .status' | xargs)" "$(echo Agent{Waiting,Died,Died}\ {firing,resolved})"

    start_run
    kill -KILL "$RECEIVER" "$SPAWN"
    eventually is_in lost
    rm -r "$HOOK_POST_RUN"
}

@test "an alert starts the pipeline by itself" {
    sed -i /start/d hookline.conf
    run -3 hook-post spawn -- sh -c 'exit 3'
    eventually grep -qs "Agent sh died" state/run.log
}

@test "200 racing callbacks each arrive once" {
    hook-post spawn -- bash -c 'for n in {1..200}; do
        hook-post PostToolUse <<<"{\"tool_use_id\":\"$n\"}" || echo "$n failed" & done; wait' >out 2>&1
    equal "$(cat out)" ''
    hook-ledger cat -k callback | jq -se '(map(.sequence) | sort) == [range(1; 203)] and
        (map(.payload.tool_use_id // empty | tonumber) | sort) == [range(1; 201)]'
    hook-ledger verify
}

@test "receiver and door refuse forgeries and replays, and take callbacks in any order" {
    start_door
    start_run
    equal "$(by_hand 9 Stop) $(by_hand 7 UserPromptSubmit) $(by_hand 8 PermissionRequest) $(state)" "200 200 200 idle"
    for socket in "$HOOK_POST_RUN/socket" jobs.sock; do
        equal "$(by_hand 20 Stop 's/("token":")[0-9a-f]{16}/\10000000000000000/' "$socket")" 403
        equal "$(by_hand 20 Stop 's/"token"/"other"/' "$socket")" 403
        equal "$(by_hand 9 PermissionRequest '' "$socket") $(by_hand 0 Stop '' "$socket")" "409 400"
        equal "$(by_hand 9 Stop '' "$socket")" 200
        contains "$(cat reply)" '"resend":true'
    done
    equal "$(URL=http://localhost ask /callback --unix-socket "$HOOK_POST_RUN/socket" -X POST)" 411
    URL=http://$(grep -om 1 '127.0.0.1:[0-9]*' door.log)
    equal "$(ask /callback -d '{}') $(count callback) $(count receipt)" "403 4 0"
}

@test "only listed events keep their bodies, less their secrets; the token is stored nowhere" {
    start_run --capture Stop,PostToolUse
    token=$(grep -oE '[0-9a-f]{64}' "$HOOK_POST_RUN/ticket")
    lacks "$(tr '\0' ' ' <"/proc/$AGENT/environ")" "$token"
    body='{"session_id":"'$token'","said":"'$token' plain-value DB_PASSWORD=hunter22 kept","env":{"api_key":12345678}}'
    MY_API_KEY=plain-value hook-post PostToolUse <<<"$body"
    hook-post PreToolUse <<<"$body"
    printf '{"tool_name":"Bash","out":"%03000000d"}' 0 | hook-post Stop
    equal "$(stored callback '.body | .said // (.out | length), .env // empty' | xargs)" \
        "0 [redacted] [redacted] DB_PASSWORD=[redacted] kept {api_key:[redacted]} 0 16390"
    run -1 grep -rlaE "$token|hunter22|plain-value" state
}

@test "with no ack a callback is tried again, then goes to the door, and is stored once" {
    start_door
    start_run
    kill -STOP "$RECEIVER"
    after PermissionRequest '{}' waiting
    equal "$(grep -c "$HOOK_POST_RUN/socket" /proc/net/unix)" 4 # The listener, and three tries.
    kill -CONT "$RECEIVER"
    after Stop '{}' idle
    kill -KILL "$RECEIVER"
    after UserPromptSubmit '{}' active
    equal "$(stored callback .sequence | xargs) $(count receipt)" "1 2 3 4 2"
}

@test "what cannot be stored is not acknowledged" {
    start_run
    sql "CREATE TRIGGER no BEFORE UPDATE ON agent_runs BEGIN SELECT raise(ABORT, 'no room'); END"
    equal "$(by_hand 5 Stop) $(count callback)" "503 1"
    sql "DROP TRIGGER no"
    equal "$(by_hand 5 Stop) $(count callback)" "200 2"
}

@test "with no ledger of its own a run reports to the door; with no door either, it still runs" {
    start_door
    run -5 env HOOK_STATE=/dev/null/state hook-post spawn -- sh -c 'hook-post Stop </dev/null; exit 5'
    equal "$output$(stored callback .event | xargs) $(state)" "RunStart Stop RunEnd died"
    run -5 env HOOK_STATE=/dev/null/state hook-post spawn -s absent sh -c 'hook-post Stop </dev/null && exit 5'
    contains "$output" "this run is not watched"
}

@test "a hook prints nothing, exits 0 or 1, and does not wait for an input that never ends" {
    run -0 hook-post Stop <<<'{}'
    equal "$output" ''
    run -0 hook-post status
    [ ! -e state ]
    run -64 hook-post stauts
    for wrong in 'Stop extra' '--nonsense Stop' 'RunEnd' 'Stop;'; do
        # shellcheck disable=SC2086
        run -1 hook-post $wrong </dev/null
    done
    start_run
    mkfifo open
    hook-post Stop <>open
    equal "$(state)" idle
    kill -KILL "$RECEIVER"
    run -1 --separate-stderr hook-post Stop </dev/null
    equal "$output" ''
    contains "$stderr" "Stop was not reported"
}

@test "hook-guard sync --post adds hooks that report; a plain sync keeps them, and --undo does not" {
    unset GEMINI_CLI_HOME
    hook-guard sync --post gemini
    equal "$({ hook-guard sync --post gemini && hook-guard sync gemini; } | grep -c unchanged)" 2
    command=$(hook-guard print --post gemini | jq -r --slurpfile synced home/.gemini/settings.json \
        'select(. == $synced[0]).hooks.BeforeTool[1].hooks[0].command')
    hook-post spawn -- sh -c "$command" <<<'{}'
    equal "$(stored callback .event | xargs)" "RunStart BeforeTool RunEnd"
    hook-guard sync --undo gemini
    lacks "$(cat home/.gemini/settings.json)" hook-
}

@test "the agent has spawn's input, output, options, signals and exit status" {
    run -2 --separate-stderr hook-post spawn sh -c 'cat; echo "$@" >&2; exit 2' sh -l --help job <<<in
    equal "$output $stderr" "in -l --help job"
    run -127 hook-post spawn -- no-such-program
    equal "$(hook-post spawn grep '^Sig[BI]' /proc/self/status)" "$(grep '^Sig[BI]' /proc/self/status)"
    start_run
    kill "$SPAWN"
    wait "$SPAWN" || status=$?
    equal "$status $(hook-post status | jq -s '.[-1].exit_status')" "143 143"
}

is_stopped() { [[ $(ps -o stat= -p "$1") == T* ]]; }
is_awake() { ! is_stopped "$1"; }
has_settled() { [[ $(ps -o stat= -p "$SPAWN") == [ST]* ]]; }

@test "an agent that stops again before spawn has woken stays stopped, until spawn is continued" {
    set -m # A group with no shell to continue it would ignore SIGTSTP.
    start_run
    set +m
    kill -TSTP "$SPAWN"
    eventually is_stopped "$SPAWN"
    kill -CONT "$AGENT"
    kill -TSTP "$AGENT"
    eventually is_stopped "$AGENT"
    kill -CONT "$SPAWN"
    eventually has_settled
    is_stopped "$AGENT"
    kill -CONT "$SPAWN"
    eventually is_awake "$AGENT"
}

@test "on a terminal, the agent gets each key's signal once, stops, and comes back with fg" {
    cat >agent.py <<'END'
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", os.tcgetpgrp(0) == os.getpgrp(), flush=True)
print("interrupted by", signal.sigwaitinfo([signal.SIGINT]).si_pid, flush=True)
print("read", input(), "pending", len(signal.sigpending()), flush=True)
os.kill(os.getpid(), signal.SIGSTOP)
os.kill(os.getpid(), signal.SIGTERM)
END
    python3 -S "$ROOT/tests/helpers/job_control.py" 'prompt> ' "hook-post spawn $PYTHON -S agent.py"$'\n' \
        'ready True' $'\003' 'interrupted by 0' $'\032' 'Stopped' '' 'prompt> ' $'fg\n' 'agent.py' $'words\n' \
        'read words pending 0' '' 'Stopped' '' 'prompt> ' $'fg\n' 'Terminated' '' 'prompt> ' $'exit\n'
}
