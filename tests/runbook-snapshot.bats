#!/usr/bin/env bats
# Snapshots, as a runbook takes them.
# shellcheck disable=SC2154,SC2016 # bats sets output; some arguments only look like shell.

load runbook

# snapshot PART FOCUS leaves the rows in $ROWS.
snapshot() {
    runbook look <<END
for = rule="QueueLong"
[value focus]
[check look]
snapshot = $1
arguments = {focus}
END
    investigate "$(jq -cn --arg focus "$2" '{labels: {$focus}}')"
    ROWS=$(picked call .output)
}
has_row() { grep -qE -- "$1" <<<"$ROWS" || { printf 'no row like %s in:\n%s\n' "$1" "$ROWS" >&2 && false; }; }

@test "a process is shown with its memory, start and command, as a call that is cited, and no environment" {
    PLAIN_SETTING=kept-from-sight perform hoarder hold 50 0
    snapshot processes "$PID"
    has_row "^process state=S active=0 cpu=0% memory=5[0-9]\.[0-9]MiB threads=1 started=20[^ ]* parent=[0-9]+ pid=$PID user=$(id -un) name=hoarder command=\./hoarder$"
    started=$(sed -n "s/.* started=\([^ ]*\) .* pid=$PID .*/\1/p" <<<"$ROWS")
    (($(date +%s) - $(date -d "$started" +%s) < 180))
    equal "$(picked call '.argv | join(" ")')" "snapshot processes $PID"
    equal "$(picked report '.observed[].call')" "$(stored call .id)"
    lacks "$output" kept-from-sight
}

@test "a program's workers are added up, and a focus finds it by name" {
    perform "spin$$" spin 3 0
    snapshot processes "spin$$"
    has_row "^busiest processes=4 active=3 .* name=spin$$ "
    snapshot processes "absent$$"
    has_row '^none of=process$'
}

@test "children too brief to be seen count for their parent" {
    cp "$(command -v bash)" "forks$$"
    background "./forks$$" -c 'while :; do awk "BEGIN { while (i < 100000) i++ }"; done' </dev/null
    uses_cpu() { snapshot processes "$PID" && grep -qE "^process state=S active=0 cpu=([4-9]|[1-9][0-9]+)% .* pid=$PID " <<<"$ROWS"; }
    eventually uses_cpu
}

@test "descriptors are counted against the limit, and a deleted file is told from one named so" {
    head -c 2M /dev/urandom | tee real >"fake (deleted)"
    perform leaker leak 47 100 "$PWD/real"
    leaker=$PID
    perform poser leak 1 100 "$PWD/fake (deleted)"
    rm real
    snapshot descriptors "$PWD"
    has_row "^holder used=5[0-9]% open=5[0-9] limit=100 pid=$leaker "
    has_row "^target count=47 pid=$leaker what=$PWD/real \(deleted\)$"
    has_row '^unlinked files=1 size=2\.0MiB$'
    has_row "^deleted size=2\.0MiB fd=[0-9]+ pid=$leaker name=leaker path=$PWD/real$"
}

@test "a listener is shown with its owner and its queue, and connections by state" {
    port=$(free_port)
    perform server serve "$port" 0
    exec 7<>"/dev/tcp/127.0.0.1/$port" 8<>"/dev/tcp/127.0.0.1/$port"
    snapshot sockets ":$port"
    has_row "^listener protocol=tcp port=$port address=127\.0\.0\.1 waiting=2 state=S pid=$PID .* name=server "
    has_row "^group count=2 state=established direction=in port=$port$"
    has_row '^connections all=4 established=4$'
    snapshot processes ":$port"
    has_row "^process .* pid=$PID "
}

@test "no name of a process or a file can forge a row or a field" {
    file=$PWD/$'x\ndeleted size=9.0GiB fd=1 pid=1 name=init path=\e[2J'
    echo data >"$file"
    perform $'a) R\nb pid=1 c' leak 1 100 "$file"
    rm "$file"
    snapshot descriptors "$PID"
    has_row "^holder .* pid=$PID user=[^ ]+ name=a\)\\\\x20R\\\\nb\\\\x20pid=1\\\\x20c command="
    equal "$(grep -c '^deleted' <<<"$ROWS")" 1
    lacks "$ROWS" $'\e'
    snapshot processes "$PID"
    has_row "^process state=S .* pid=$PID "
}

@test "output is bounded however many processes there are, and says what was left out" {
    cp "$(command -v bash)" "many$$"
    mkfifo never
    for _ in {1..40}; do background "./many$$" -c 'read -r <>never' </dev/null; done
    eventually bash -c "[ \$(pgrep -cx many$$) -eq 40 ]"
    snapshot processes "many$$"
    has_row '^omitted rows=10 of=process$'
    has_row "^largest processes=40 "
}

@test "descriptors that are closed to the user are unknown, with what would open them" {
    # A process that cannot be dumped is closed to its own user, as another user's would be.
    background python3 -c 'import ctypes, signal; ctypes.CDLL(None).prctl(4, 0); print(flush=True); signal.pause()' \
        </dev/null >ready
    eventually test -s ready
    runbook look <<<$'for = rule="QueueLong"\n[check look]\nsnapshot = descriptors\narguments = '"$PID"
    [ "$(id -u)" -ne 0 ] || lessen=(setpriv --bounding-set=-sys_ptrace)
    run -0 --separate-stderr "${lessen[@]}" hook-probe < <(event e1)
    contains "$(unknown)" "CAP_DAC_READ_SEARCH CAP_SYS_PTRACE"
    SSH_ORIGINAL_COMMAND=any run -0 "${lessen[@]}" hook-probe serve \
        <<<'{"protocol": 1}'$'\n''{"do": "snapshot", "part": "descriptors", "focus": "'"$PID"'"}'
    contains "$output" "no setting opens them over SSH"
}
