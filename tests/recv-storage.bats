# hook-recv: a 200 means stored and on its way; anything less is a 503.

load common
load door

refused_for_now() {
    equal "$(post prom refused "$BEARER")" 503
    contains "$(cat reply.head)" 'Retry-After: '
    equal "$(ask /healthz)" 503
}

recovers() {
    equal "$(ask /healthz) $(post prom taken "$BEARER")" '200 200'
    jq -r .id reply >acknowledged
    all_stored acknowledged
}

has_lines() { [ "$(wc -l <"$2")" -ge "$1" ]; }

@test "SIGKILL under load loses nothing that was acknowledged" {
    configure_door
    local round
    for round in 1 2 3; do
        start_door
        : >"$round.ids"
        background burst 20000 32 >"$round.ids" 2>/dev/null
        eventually has_lines 200 "$round.ids"
        kill -KILL "$DOOR"
        wait "$PID" || true
        all_stored "$round.ids"
    done
}

@test "there is no 200 without a sync, even for a resend" {
    configure_door
    with_faults "FAULT_SYNC_FAILS=$PWD/broken"
    start_door
    equal "$(post prom first "$BEARER" 'webhook-id: 1')" 200
    touch broken
    refused_for_now
    equal "$(post prom first "$BEARER" 'webhook-id: 1')" 503
    rm broken
    recovers
}

# Sets the size past which the door can write no file; -1 is none.
limit_files() { python3 -c "import resource as r; r.prlimit($DOOR, r.RLIMIT_FSIZE, ($1, -1))"; }

@test "a full disk is a 503 until there is room" {
    configure_door
    start_door
    limit_files 4096
    refused_for_now
    contains "$(cat door.log)" "503 $(realpath state)/ledger.db"
    limit_files -1
    recovers
    equal "$(stored receipt .body)" taken
}

@test "a locked ledger is a 503 until it is free" {
    configure_door
    configure <<<'patience = 100ms'
    start_door
    background python3 -c '
import signal, sqlite3
ledger = sqlite3.connect("state/ledger.db")
ledger.execute("BEGIN IMMEDIATE")
open("locked", "w").close()
signal.pause()'
    eventually test -e locked
    refused_for_now
    kill "$PID"
    wait "$PID" || true
    recovers
    equal "$(stored receipt .body)" taken
}

@test "a ledger that cannot be made, or is removed, is made when it can be" {
    configure_door
    touch state
    start_door
    refused_for_now
    rm state
    recovers
    rm -r state
    recovers
}

@test "doors that start at once on no ledger all succeed, and store a shared delivery once" {
    configure_door
    local number doors=()
    for number in {1..40}; do
        { request "$number" && request shared 'webhook-id: 1'; } >"$number.in"
    done
    for number in {1..40}; do
        background hook-recv <"$number.in" >"$number.out"
        doors+=("$PID")
    done
    wait "${doors[@]}"
    equal "$(cat ./*.out | grep -c '^HTTP/1.1 200') $(count receipt)" '80 41'
    grep -h '^{' ./*.out | jq -r .id | sort -u >acknowledged
    all_stored acknowledged
}

@test "the command starts detached, with none of the door's descriptors, and for a resend too" {
    configure_door './note'
    # shellcheck disable=SC2016 # For the script.
    printf '%s\n' '#!/bin/sh' 'echo "$(ps -o sid= $$)" $(readlink /proc/$$/fd/*) >>"$HOOK_STATE/noted"' >note
    chmod +x note
    start_door
    post prom x "$BEARER" 'webhook-id: 1'
    eventually test -s state/noted
    lacks "$(cat state/noted)" socket:
    lacks "$(cat state/noted)" ledger.db
    [ "$(awk '{ print $1 }' state/noted)" -ne "$(ps -o sid= "$DOOR")" ]
    started_again() { post prom x "$BEARER" 'webhook-id: 1' && has_lines 2 state/noted; }
    eventually started_again
    equal "$(count receipt)" 1
}

@test "a command that cannot start costs no receipt" {
    configure_door ./absent
    run -0 hook-recv < <(request x)
    contains "$output" 'cannot start'
    equal "$(statuses <<<"$output") $(count receipt)" '200 1'
}

@test "no wake-up is lost, at whatever moment of a pipeline's life a receipt comes" {
    configure_door hook-run
    start_door
    local number
    for number in {1..12}; do
        burst 2 1
        eventually has_stored $((number * 2)) event
    done
    equal "$(stored event .receipt | sort)" "$(stored receipt .id | sort)"
}
