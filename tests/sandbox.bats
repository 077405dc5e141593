#!/usr/bin/env bats
# The kernel's line. sandbox-old-kernel.bats runs all of this again at Landlock ABI 2.
# shellcheck disable=SC2016,SC2154 # The inner shell expands these; bats sets stderr.

load sandbox

snapshot() { find open -printf '%p %y %m %U %s %T@ %C@ %n\n' | sort; }

# So that it is the sandbox that refuses, and not the files' permissions.
give_away() { if is_root; then chown -R nobody: open; fi; }

@test "a command reads what it was given and the system's folders, and nothing else" {
    equal "$(inside cat "$PWD/open/file")" precious
    contains "$(inside sh -c 'head -n 1 /etc/passwd | tr a-z A-Z; echo gone >/dev/null')" ROOT
    run -1 inside cat "$PWD/closed/file"
    contains "$output" "\"read = $PWD/closed/file\" in [probe]"
    run -2 inside ls "$PWD/closed"
    ln -s "$PWD/closed/file" open/link
    run -1 inside cat "$PWD/open/link"
}

@test "no kind of write works, even on what it may read, or by way of the scratch folder" {
    give_away
    before=$(snapshot)
    while read -r attempt; do
        run inside sh -c "cd '$PWD/open' || exit 127; $attempt"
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
flock -n "$TMPDIR/lock" true
ln file "$TMPDIR/hard"
mv file "$TMPDIR"
ln -s "$PWD/file" "$TMPDIR/soft" || exit 127; echo x >"$TMPDIR/soft"
ln -s "$PWD/file" "$TMPDIR/soft" || exit 127; chmod 0 "$TMPDIR/soft"
ln -s "$PWD" "$TMPDIR/soft" || exit 127; touch -c "$TMPDIR/soft/file"
chmod 0 "$TMPDIR/../../..$PWD/file"
chmod 777 "$TMPDIR"
echo x >"$TMPDIR.beside"
END
    equal "$(snapshot)" "$before"
}

@test "the system calls that Landlock leaves open are closed too" {
    cc -o open/attempts "$ROOT/tests/helpers/attempts.c"
    give_away
    background "${SAME_USER[@]}" sleep 600
    eventually grep -qx sleep "/proc/$PID/comm"
    before=$(snapshot)
    run -0 inside "$PWD/open/attempts" "$PWD/open/file" "$PID"
    equal "$(grep -v refused <<<"$output")" ""
    equal "$(snapshot)" "$before"

    # The same attempts succeed outside, so it was the sandbox that refused them.
    cd open
    run -0 "${SAME_USER[@]}" ./attempts file "$PID"
    equal "$(grep refused <<<"$output")" ""
}

@test "a command has a clean environment, no privileges and none of our descriptors" {
    equal "$(API_KEY=secret inside env | cut -d= -f1 | grep -v GIT_ | sort | paste -sd' ')" "HOME LC_ALL PATH TMPDIR"
    equal "$(inside awk '/^(Cap(Inh|Prm|Eff|Amb)|NoNewPrivs|Seccomp):/ { sub(/^0+/, "", $2); printf "%s,", $2 }' \
        /proc/self/status)" ",,,,1,2,"
    equal "$(inside id -u)" "$("${SAME_USER[@]}" id -u)"
    equal "$(inside sh -c 'ls /proc/$$/fd' 7<closed/file | paste -sd' ')" "0 1 2"
}

@test "no other process's environment or memory can be read: its user's, its keeper's or ours" {
    background env API_KEY=hunter2 "${SAME_USER[@]}" sleep 600
    eventually grep -qx sleep "/proc/$PID/comm"
    "${SAME_USER[@]}" grep -qa hunter2 "/proc/$PID/environ"
    export API_KEY=hunter2
    run -0 inside sh -c 'for pid in '"$PID"' $PPID $(ps -o ppid= $PPID); do
        for part in environ mem fd/0 root/etc/passwd; do true <"/proc/$pid/$part" && echo opened; done
    done; ps eww '"$PID"
    lacks "$output" opened
    lacks "$output" hunter2
    equal "$(grep -c 'Permission denied' <<<"$output")" 12
    contains "$output" "sleep 600"
}

@test "the ledger, the configuration, its secrets and SSH keys stay closed inside an open folder" {
    mkdir -p "$HOME/.ssh" "$HOME/.aws" dotfiles open/.ssh
    secrets=(hookline.conf.bak .hookline.conf.swp spare.key open/url open/.ssh/id dotfiles/id open/named
        home/.ssh/id home/.aws/credentials)
    for secret in "${secrets[@]}"; do echo hunter2 >"$secret"; done
    ln -s ../../dotfiles/id home/.ssh/linked
    ln open/url open/url-again
    configure <<<$'read = .\nhide = open/named\n[channel a]\ntype = webhook\nurl-file = open/url'
    receipts 1 1 | hook-ledger >/dev/null
    chmod -R a+rX .
    equal "$(inside cat "$PWD/closed/file" "$PWD/open/file")" $'private\nprecious'
    for secret in state/ledger.db hookline.conf open/url-again "${secrets[@]}"; do
        run -1 inside cat "$PWD/$secret"
        contains "$output" "Permission denied"
    done
}

@test "naming a secret does not open it, but naming a folder of other credentials does" {
    mkdir -p home/.kube home/.ssh
    echo hunter2 | tee home/.kube/reader home/.kube/admin home/.ssh/id >/dev/null
    configure <<<'read = home, home/.kube/reader, home/.ssh/id, hookline.conf'
    equal "$(inside cat "$HOME/.kube/reader")" hunter2
    run -1 inside cat "$HOME/.kube/admin"
    run -1 inside cat "$HOME/.ssh/id"
    run -1 inside cat "$HOOK_CONFIG"
    contains "$output" "no setting opens it"
}

@test "a command signals its own processes, and not its keeper" {
    run -124 inside timeout 0.1 sleep 600
    equal "$(inside bash -c 'timeout 0.1 sleep 600 | cat; sleep 600 & kill $!; wait $!; echo $?')" 143
    run -0 inside bash -c 'kill -KILL $PPID || kill -KILL -$PPID || echo refused'
    contains "$output" refused
    run -1 inside perl -e 'exit !setpgrp(0, getppid)'
}

@test "the scratch folder works for heredocs, spills and edits, and is private, fresh and removed" {
    run -0 inside bash -ec 'cd; test "$HOME" = "$TMPDIR"; ls -A; stat -c %a .
        cat >kept <<<"$(seq 50000)"; sort -S 100K -rn kept | sed -n 1p
        mkdir d; cp -p kept d/copy; sed -i 1d d/copy; mv d/copy moved; : >kept; chmod 640 moved
        touch -d @86400 moved; stat -c "%a %Y" moved; echo out >/dev/stdout; pwd'
    equal "${lines[*]:0:4}" "700 50000 640 86400 out"
    [ ! -e "${lines[4]}" ]
}

@test "nothing that a command starts outlives it, whatever group it moves to" {
    run -0 inside bash -c 'sleep 600 & echo $!; set -m; (sleep 600 & echo $!); setsid -w true 2>&- || echo 0'
    equal "${lines[2]}" 0
    gone "${lines[0]}"
    gone "${lines[1]}"
}

@test "the network and Unix sockets are closed, and say so" {
    serve web tcp
    serve open/local unix
    run -7 inside curl -sS "http://$(cat web.address)/"
    contains "$output" '"connect = HOST:PORT" in [probe]'
    run -7 inside curl -sS --unix-socket "$PWD/open/local.sock" http://x/
    equal "$(cat web.log open/local.log)" ""
}

@test "connect opens one address, and no other port, protocol or way of reaching one" {
    serve web tcp
    serve other tcp
    configure <<<"connect = $(cat web.address)"
    equal "$(inside curl -sS "http://$(cat web.address)/")" served
    inside bash -c 'exec 3<>"/dev/tcp/${0/://}"' "$(cat web.address)"
    run -7 inside curl -sS "http://$(cat other.address)/"
    contains "$output" "\"connect = $(cat other.address)\" in [probe] opens it"
    run -0 inside python3 -c '
from socket import *
import sys
other = "127.0.0.1", int(sys.argv[1])
for attempt in (lambda: socket().sendto(b"x", MSG_FASTOPEN, other),
                lambda: socket().sendmsg([b"x"], [], MSG_FASTOPEN, other),
                lambda: socket(AF_INET6).connect(("::ffff:127.0.0.1", other[1])),
                lambda: socket(type=SOCK_DGRAM).sendto(b"x", other),
                lambda: socket(proto=262), lambda: socket(AF_UNIX),
                lambda: socket().bind(("127.0.0.1", 0)), lambda: socket().listen()):
    try:
        attempt()
    except OSError:
        print("refused")' "$(cut -d: -f2 other.address)"
    equal "$(grep -c ^refused <<<"$output")" 8
    equal "$(cat other.log)" ""
}

@test "socket opens one Unix socket, to which the command is its own user" {
    serve closed/local unix
    serve open/other unix
    configure <<<"socket = closed/local.sock"
    equal "$(inside curl -sS --unix-socket "$PWD/closed/local.sock" http://x/)" served
    equal "$(cat closed/local.log)" "client $("${SAME_USER[@]}" id -u)"
    run -7 inside curl -sS --unix-socket "$PWD/open/other.sock" http://x/
    contains "$output" "\"socket = $PWD/open/other.sock\" in [probe] opens it"
    equal "$(cat open/other.log)" ""
}

@test "selftest shows each attempt refused inside and working outside" {
    run -0 hook-probe selftest
    jq -e '.holds and .posture == "read-only" and .uid != 0 and .openings == [] and .refused >= 35 and
        all(.attempts[]; .inside != "works" and (.result == "refused") == (.outside == "works"))' <<<"$output"
    [ "$(jq .landlock <<<"$output")" -le "${HOOK_LANDLOCK_ABI:-999}" ]
    contains "$(hook-probe selftest --text)" "The read-only posture holds."
}
