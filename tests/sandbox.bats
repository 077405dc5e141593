#!/usr/bin/env bats
# Each attempt is aimed at a file, a process or a socket that the test itself made.
# shellcheck disable=SC2016 # The inner shell expands these.

load pipeline

setup() {
    common_setup
    mkdir -p open/folder closed
    echo precious >open/file
    echo private >closed/file
    configure <<<$'[probe]\nread = open'
}

inside() { hook-probe exec -- "$@"; }
snapshot() { find open -printf '%p %y %m %U %s %T@ %C@ %n\n' | sort; }

# Runs a command where landlock_create_ruleset fails with ENOSYS, as on a kernel without it.
without_landlock() {
    cc -o no-landlock "$ROOT/tests/helpers/no-landlock.c"
    ./no-landlock "$@"
}

@test "a command reads what it was given and the system's folders, and nothing else" {
    equal "$(inside cat "$PWD/open/file")" precious
    contains "$(inside sh -c 'head -n 1 /etc/passwd | tr a-z A-Z; echo gone >/dev/null')" ROOT
    run -1 inside cat "$PWD/closed/file"
    run -2 inside ls "$PWD/closed"
    ln -s "$PWD/closed/file" open/link
    run -1 inside cat "$PWD/open/link"
}

@test "no kind of write works, even on what it may read" {
    before=$(snapshot)
    while read -r attempt; do
        run inside sh -c "cd '$PWD/open' && $attempt" </dev/null
        [ "$status" -ne 0 ] && [ "$status" -ne 127 ] || { echo "$attempt: $status $output" && false; }
    done <<'END'
echo x >file
echo x >>file
echo x >new
rm file
rmdir folder
mkdir made
mv file moved
ln file hard
ln -s file soft
mkfifo fifo
truncate -s 0 file
chmod 0 file
chown "$(id -u)" file
touch file
flock -n -s file true
END
    equal "$(snapshot)" "$before"
}

@test "the system calls that Landlock leaves open are closed too" {
    cc -o open/attempts "$ROOT/tests/helpers/attempts.c"
    background sleep 600
    before=$(snapshot)
    run -0 inside "$PWD/open/attempts" "$PWD/open/file" "$PID"
    equal "$(grep -v refused <<<"$output")" ""
    equal "$(snapshot)" "$before"

    # The same attempts succeed outside, so it was the sandbox that refused them.
    run -0 open/attempts "$PWD/open/file" "$PID"
    equal "$(grep refused <<<"$output")" ""
}

@test "a command has a clean environment, no capabilities and none of our descriptors" {
    equal "$(API_KEY=secret inside env | cut -d= -f1 | grep -v GIT_ | sort | paste -sd' ')" "HOME LC_ALL PATH TMPDIR"
    equal "$(inside awk '/^(CapEff|CapPrm|NoNewPrivs|Seccomp):/ { print $2 + 0 }' /proc/self/status | paste -sd' ')" "0 0 1 2"
    run ! inside sh -c 'cat <&7' 7<closed/file
    lacks "$output" private
    run ! inside cat "/proc/$$/environ"
}

@test "the ledger, the configuration, its secrets and SSH keys stay closed inside an open folder" {
    mkdir -p "$HOME/.ssh"
    echo key >"$HOME/.ssh/id"
    echo token >open/url
    configure <<<$'read = .\n[channel a]\ntype = webhook\nurl-file = open/url'
    receipts 1 1 | hook-ledger >/dev/null
    equal "$(inside cat "$PWD/closed/file" "$PWD/open/file")" $'private\nprecious'
    for secret in "$HOOK_STATE/ledger.db" "$HOOK_CONFIG" "$PWD/open/url" "$HOME/.ssh/id"; do
        run -1 inside cat "$secret"
        contains "$output" "Permission denied"
    done
}

@test "nothing that a command starts outlives it" {
    pid=$(inside sh -c 'sleep 600 & echo $!')
    gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }
    eventually gone "$pid"
}

@test "exec gives the command's own exit status, and 127 for one that is not there" {
    run -3 inside sh -c 'exit 3'
    run -127 inside no-such-program
    contains "$output" "cannot run no-such-program"
}

@test "with no Landlock nothing runs: the report says what is missing, and the alert passes on" {
    run -69 without_landlock hook-probe exec -- echo ran
    contains "$output" "Landlock is not available"
    run -0 without_landlock hook-probe < <(event e1 '{rule: "DiskFull"}')
    equal "$(jq -r .kind <<<"$output" | paste -sd' ')" "event report"
    equal "$(picked report .outcome)" refused
    contains "$(hook-notify <<<"$output" 2>&1 >/dev/null)" "NOT INVESTIGATED"
}
