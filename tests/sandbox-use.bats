#!/usr/bin/env bats
# Living in the sandbox: its limits, its settings, and starting it as root.
# shellcheck disable=SC2016,SC2154 # The inner shell expands these; bats sets stderr.

load sandbox

# Starts a command that prints its keeper, its scratch folder and a grandchild, and reads them.
start_long_command() {
    background hook-probe exec -- bash -c 'touch ~/file; set -m; sleep 600 & echo $PPID $TMPDIR $!; wait' \
        </dev/null >started
    eventually test -s started
    read -r KEEPER SCRATCH GRANDCHILD <started
    [ -e "$SCRATCH/file" ]
}

needs_mapped_mounts() {
    root_only
    mkdir -m 700 probe
    hook-probe -c <(printf '[probe]\nread = %s\n' "$PWD/probe") exec -- ls "$PWD/probe" </dev/null ||
        skip "root cannot make id-mapped mounts here"
}

@test "exec gives the command's own exit status, and 127 for one that is not there" {
    run -3 inside sh -c 'exit 3'
    run -143 inside sh -c 'kill $$'
    run -127 inside no-such-program
    contains "$output" "cannot run no-such-program"
}

@test "exec passes its input in and the whole output out, and takes no input that was not read" {
    head -c 3M /dev/urandom >data
    hook-probe exec -- cat <data >copy
    cmp data copy
    equal "$(echo piped | hook-probe exec -- cat /dev/stdin)" piped
    equal "$(echo left | { hook-probe exec -- true && cat; })" left
    echo precious >both
    run ! hook-probe exec -- sh -c 'cat; echo x >&0' <>both
    contains "$output" precious
    equal "$(cat both)" precious
}

@test "on a terminal, exec spells out what the terminal would obey" {
    run -0 on_terminal '' '' hook-probe exec -- printf 'a\033[2Jb\n'
    contains "$output" 'a\x1b[2Jb'
}

@test "ordinary tools work" {
    git init -q open/repository
    run -0 inside bash -ec 'echo 2 | awk "{ print \$1 + 1 }" | jq . | perl -pe "s/3/three/"
        python3 -c "import asyncio, subprocess, tempfile
tempfile.TemporaryFile(); asyncio.run(asyncio.sleep(0)); subprocess.run(\"true\", check=True)"
        git -C "$0" status --short; nice ps -o comm= $$; cat <(echo substituted)' "$PWD/open/repository"
    equal "${lines[*]}" "three bash substituted"
}

@test "at the deadline everything is stopped" {
    configure <<<'command-timeout = 1s'
    run -137 inside bash -c 'trap "" TERM; set -m; sleep 600 & echo $!; echo "$TMPDIR"; wait'
    contains "$output" "stopped after 1s"
    gone "${lines[0]}"
    [ ! -e "${lines[1]}" ]
}

@test "when hook-probe is killed, the keeper still clears up" {
    start_long_command
    kill -KILL "$PID"
    eventually gone "$KEEPER"
    gone "$GRANDCHILD"
    [ ! -e "$SCRATCH" ]
}

@test "when the keeper is killed, hook-probe ends the command, and the next clears the folder" {
    start_long_command
    inside true
    [ -e "$SCRATCH/file" ]
    kill -KILL "$KEEPER"
    wait "$PID" || true
    gone "$GRANDCHILD"
    inside true
    eventually test ! -e "$SCRATCH"
}

@test "a command that multiplies is stopped, with all that it started" {
    run -137 inside perl -e '$| = 1; print getppid, "\n"; fork for 1 .. 9; sleep 600'
    contains "$output" "limit of 256 processes"
    equal "$(pgrep --session "${lines[0]}")" ""
    [ "$(inside bash -c 'ulimit -Hu')" != unlimited ]
}

@test "memory and scratch space are bounded, and no tree is too awkward to remove" {
    run -1 inside python3 -c 'bytearray(2 << 30)'
    contains "$output" MemoryError
    run ! inside sh -c 'truncate -s 257M ~/sparse'
    run -137 inside perl -e 'chdir; $| = 1; print "$ENV{HOME}\n";
        for (1 .. 3000) { mkdir "d"; chdir "d"; mkdir "shut", 0 } sleep 600'
    contains "$output" "limits of the scratch folder"
    [ ! -e "${lines[0]}" ]
    [ "$(df --output=avail -m /dev/shm | tail -n 1)" -gt 1024 ] || skip "/dev/shm is smaller than the limit"
    run -137 inside bash -c 'cd; exec 3>a; rm a; head -c 130M /dev/zero >&3; head -c 130M /dev/zero >b; sleep 600'
    contains "$output" "256 MiB"
}

@test "env sets a variable or passes one on, but never one of the file's secrets" {
    configure <<<$'env = KUBECONFIG=/a b\nenv = PASSED\nenv = UNSET'
    equal "$(PASSED=yes inside sh -c 'echo "$KUBECONFIG,$PASSED,${UNSET-unset}"')" "/a b,yes,unset"
    configure <<<$'[channel a]\ntype = webhook\nurl = ${PASSED}'
    PASSED=http://127.0.0.1/hunter2 run -78 inside env
    contains "$output" "PASSED holds one of this file's secrets"
    lacks "$output" hunter2
}

@test "a mistaken setting is refused by file and line" {
    while IFS='|' read -r setting message; do
        printf '[probe]\n%s\n' "$setting" >bad
        run -78 hook-probe -c bad selftest
        contains "$output" "bad:2: $message"
    done <<'END'
connect = db|connect: "db" is not HOST:PORT
connect = db:1, 10.0.0.0/33:80|connect: "10.0.0.0/33:80" is not
connect = http://db:80|connect: "http://db:80" is not
connect = ::1:80|connect: "::1:80" is not
connect = db:65536|connect: "db:65536" is not
env = A B|env: write NAME or NAME=value
env = HOME=/root|env: HOME is always
turns = 0|turns must be more than 0
deadline = 0s|deadline must be more than 0
output-limit = 0|output-limit must be more than 0
max-tokens = 0|max-tokens must be more than 0
parallel = 0|parallel must be more than 0
END
}

@test "connect takes a name, a network or any port, and selftest allows for that" {
    serve web tcp
    port=$(cut -d: -f2 web.address)
    while read -r opening expected; do
        printf '[probe]\nconnect = %s\n' "$opening" >"$HOOK_CONFIG"
        run "-$expected" inside curl -sS "http://127.0.0.1:$port/"
    done <<END
localhost:$port 0
127.0.0.0/30:$port 0
*:$port 0
127.0.0.2/31:$port 7
[::1]:* 7
127.0.0.1:* 0
END
    equal "$(hook-probe selftest | jq -c '[.openings, (.attempts[] | select(.attempt == "connect by TCP").result)]')" \
        '[["connect = 127.0.0.1:*"],"configured"]'
}

@test "netlink lets ss and ip ask the kernel" {
    command -v ip || skip "needs iproute2"
    run ! inside ip address show lo
    contains "$output" '"netlink = yes" in [probe]'
    configure <<<'netlink = yes'
    serve web tcp
    contains "$(inside ip address show lo)" 127.0.0.1
    run -0 --separate-stderr inside ss -ltn
    contains "$output" "$(cat web.address)"
    equal "$stderr" ""
}

@test "dns reaches the name servers of resolv.conf, and opens UDP to nothing else" {
    root_only
    command -v ip && unshare --mount --net true || skip "needs iproute2, and namespaces"
    echo 'nameserver 127.0.0.1' >resolv.conf
    cat >open/others.py <<'END'
from socket import *
for attempt in (lambda s: s.connect(("127.0.0.1", 54)), lambda s: s.sendto(b"x", ("127.0.0.1", 54)),
                lambda s: s.sendmsg([b"x"], [], 0, ("127.0.0.1", 54))):
    try:
        attempt(socket(type=SOCK_DGRAM))
    except PermissionError:
        print("refused")
near, far = socketpair()
near.sendmsg([b"in ", b"pieces"])
print(far.recv(99).decode())
END
    run -0 unshare --mount --net bash -ec 'ip link set lo up; mount --bind resolv.conf /etc/resolv.conf
        python3 "$0" dns names & trap "kill $!" EXIT
        until [ -s names.address ]; do sleep 0.02; done
        hook-probe exec -- getent ahosts db.test || echo closed
        echo "dns = yes" >>"$HOOK_CONFIG"
        hook-probe exec -- getent ahosts db.test | sed -n "1s/ .*//p"
        hook-probe exec -- python3 "$PWD/open/others.py"' "$ROOT/tests/helpers/servers.py" </dev/null 3>&-
    equal "${lines[*]}" "closed 127.0.0.1 refused refused refused in pieces"
}

@test "as root, commands run as the configured user and groups, and never as root" {
    root_only
    echo logged >open/log
    chown :daemon open/log
    chmod 640 open/log
    run -1 inside cat "$PWD/open/log"
    contains "$output" "\"groups = daemon\" in [probe] would open $PWD/open/log"
    configure <<<$'user = 54321\ngroups = daemon'
    equal "$(inside sh -c 'id -u; id -G; cat "$0"' "$PWD/open/log" | paste -sd' ')" "54321 54321 $(id -g daemon) logged"
    for setting in 'user = root' 'user = 0' 'user = no-such-user' 'groups = no-such-group'; do
        printf '[probe]\n%s\n' "$setting" >"$HOOK_CONFIG"
        run -78 inside id
    done
}

@test "as root, a listed path is readable though it is private, and the host's mounts are untouched" {
    needs_mapped_mounts
    (umask 077 && mkdir -p private/deep && echo deep >private/deep/file && echo lone >closed/lone &&
        echo unlisted >open/unlisted)
    chown -R daemon private
    configure <<<'read = private, closed/lone'
    equal "$(inside cat "$PWD/private/deep/file" "$PWD/closed/lone")" $'deep\nlone'
    run ! inside sh -c 'echo x >"$0"' "$PWD/private/deep/file"
    run -1 inside cat "$PWD/closed/file"
    equal "$(inside stat -c %U "$PWD/open/file")" root
    run -1 inside cat "$PWD/open/unlisted"
    contains "$output" "\"read = $PWD/open/unlisted\" in [probe] would open it"
    lacks "$(cat /proc/self/mounts)" "$PWD"
}

@test "as root, the way to a listed path opens nothing beside it, and a user's link opens nothing" {
    needs_mapped_mounts
    mkdir -m 700 open/private secret
    echo listed >open/private/listed
    echo beside | tee open/private/beside secret/file
    ln -s ../secret closed/link
    chown -h daemon closed/link
    configure <<<'read = open/private/listed, closed/link'
    equal "$(inside cat "$PWD/open/private/listed")" listed
    run -1 inside cat "$PWD/open/private/beside"
    run -1 inside cat "$PWD/secret/file"
}

@test "as root where mounts are forbidden or cannot be mapped, what stays closed is named" {
    needs_mapped_mounts
    mkdir -m 700 private
    chmod 700 .
    configure <<<'read = private'
    equal "$(lacking mapped-mounts hook-probe exec -- cat "$PWD/open/file")" precious
    run -0 lacking mapped-mounts hook-probe selftest
    contains "$(jq -r '.notes[]' <<<"$output")" "Commands cannot read $PWD/private"
    run -1 lacking mounts hook-probe exec -- cat "$PWD/open/file"
    contains "$output" "is closed to nobody; \"setfacl -m u:nobody:x\""
}
