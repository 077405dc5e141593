#!/usr/bin/env bats
# hook-post, and the two routes that keep heartbeats going.
# shellcheck disable=SC2154,SC2016,SC2034 # bats sets stderr; inner shells expand; ask reads URL.

load pipeline
load door

setup() {
    common_setup
    configure_door
    configure <<<$'socket = jobs.sock\n[heartbeat backup]\nevery = 1h'
    start_door
    URL=http://$(grep -om 1 '127.0.0.1:[0-9]*' door.log)
}

run_at() { HOOK_NOW=$(date -u -d "$1" +%FT%TZ) run -0 hook-run; }

@test "a failed job keeps its output and status, and its tail reaches a card; success is its recovery" {
    run -3 --separate-stderr hook-post job backup -- sh -c 'cat; seq 5000; echo "disk \377full" >&2; exit 3' s3cret <<<input
    equal "${lines[0]} ${#lines[@]} ${stderr:0:4}" "input 5001 disk"
    run -0 hook-run
    contains "$output" "HIGH  Job backup failed on $(uname -n)"
    contains "$output" "ended with status 3"
    contains "$output" "  4999"
    lacks "$(hook-ledger cat)" s3cret
    equal "$(stored event .source)" "job:$(id -un)"

    hook-post job backup -- true
    hook-post job backup -- true
    run -0 hook-run
    equal "$(grep -c RESOLVED <<<"$output")" 1
}

@test "a job's success is a beat, and its failure is not" {
    hook-post job backup -- true
    run_at '50 minutes'
    lacks "$output" heartbeat
    run -1 hook-post job backup -- false
    run_at '70 minutes'
    contains "$output" "CRITICAL  No heartbeat from backup"
    contains "$output" "was last heard at"
}

@test "a heartbeat that names a user takes no other user's word" {
    configure <<<'user = someone-else'
    hook-post job backup -- true
    run_at 'now'
    run_at '70 minutes'
    contains "$output" "has never been heard"
}

@test "any user can report, with no configuration, and is known by the kernel's word" {
    [ "$(id -u)" -eq 0 ] || skip "needs root, to be a second user"
    cp "$(command -v hook-post)" .
    chmod 755 .
    run -1 setpriv --reuid nobody --regid nogroup --clear-groups env -i ./hook-post job backup -s jobs.sock -- /bin/false
    equal "$output$(stored receipt .source)" job:nobody
}

@test "with no door, or a broken configuration, the job still runs and keeps its status" {
    echo nonsense >broken
    run -7 hook-post -c broken -s absent job backup -- sh -c 'echo ran; exit 7'
    equal "$output" $'ran\nhook-post: job backup was not reported: absent: No such file or directory'
    run -0 hook-post -s absent job backup -- true
    run -127 hook-post job backup -- no-such-program
    contains "$(stored receipt .body)" "cannot run no-such-program"
}

@test "options after the command are the command's own, even with no --" {
    equal "$(hook-post job backup echo -l -s x --help)" "-l -s x --help"
}

@test "a signal is handed on to the job, and its end is still reported" {
    background hook-post job backup -- sh -c 'touch started; exec sleep 600'
    eventually test -e started
    kill "$PID"
    wait "$PID" || status=$?
    equal "$status" 143
    contains "$(stored receipt .body)" "status 143"
}

@test "jobs are taken on the job socket alone, never on a port or a proxy's socket" {
    equal "$(ask /job -d '{"title":"x"}')" 403
    kill "$DOOR"
    wait "$DOOR"
    start_door ./proxy.sock
    run -0 hook-post -s proxy.sock job backup -- true
    contains "$output" "403"
    equal "$(count receipt)" 0
}

@test "POST /beat/NAME needs a source's credentials, makes no event, and keeps the heartbeat quiet" {
    equal "$(ask /beat/backup -d '') $(ask /beat/other -d '' -H "$BEARER") $(ask /beat/backup -H "$BEARER")" "401 404 405"
    run_at '2 hours ago'
    run_at '30 minutes ago'
    contains "$output" "No heartbeat from backup"
    equal "$(ask /beat/backup -X POST -H "$BEARER")" 200
    run_at '10 minutes'
    contains "$output" "RESOLVED  No heartbeat from backup"
    equal "$(stored event .source | uniq)" heartbeat
}
