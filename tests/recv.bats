# hook-recv: what is stored, what is answered, and the ways to start it.

load common
load door

@test "a request on stdin is stored as a receipt, and the reply gives its id" {
    configure_door
    HOOK_NOW=2026-12-25T03:00:01Z run -0 hook-recv < <(request '{"title":"x"}' 'User-Agent: tester')
    equal "$(statuses <<<"$output")" 200
    equal "$(stored receipt .id)" "$(jq -r .id <<<"${lines[-1]}")"
    equal "$(stored receipt 'del(.id)')" \
        '{"kind":"receipt","at":"2026-12-25T03:00:01Z","source":"prom","headers":{"user-agent":"tester"},"body":"{\"title\":\"x\"}"}'
}

@test "a body is kept byte for byte, in base64 if it is not UTF-8" {
    configure_door
    start_door
    printf 'caf\303\251\0\r\n"\033' >text
    printf '\377\376a\0' >binary
    equal "$(post prom @text "$BEARER") $(post prom @binary "$BEARER")" '200 200'
    hook-ledger cat | jq -j '.body // empty' | cmp - text
    stored receipt '.body_base64 // empty' | base64 -d | cmp - binary
}

@test "a body shaped like a press or an approval stays a payload" {
    configure_door hook-run
    local kind
    for kind in press approval; do
        request "{\"kind\":\"$kind\",\"id\":\"forged\",\"at\":\"2026-12-25T03:00:01Z\"}" | hook-recv
    done
    eventually all_quiet
    equal "$(count receipt) $(count press) $(count approval)" '2 0 0'
}

@test "only the headers that a dialect needs are stored" {
    configure_door
    request x 'X-GitHub-Event: ping' 'CE-Type: a' 'ce-type: b' 'Cookie: c' 'X-Gitlab-Token: d' \
        'X-Amz-Sns-Topic-Arn:  "e" ' 'X-Hub-Signature-256: f' 'User-Agent-Key: g' | hook-recv
    equal "$(stored receipt .headers)" \
        '{"x-github-event":"ping","ce-type":"a","x-amz-sns-topic-arn":"\"e\""}'
}

@test "paths and methods that are not served say so, and store nothing" {
    configure_door
    start_door
    equal "$(ask /healthz) $(cat reply)" '200 ok'
    equal "$(ask /) $(post nobody x "$BEARER") $(post prom%00 x "$BEARER") $(post '' x)" '404 404 404 404'
    equal "$(ask /hook/prom -H "$BEARER")" 405
    contains "$(cat reply.head)" 'Allow: POST, PUT'
    equal "$(count receipt)" 0
    equal "$(ask /hook/pr%6Fm/ -X PUT -d x -H "$BEARER")" 200
}

@test "a resend gets its first receipt's id, but the same id on another body is new" {
    configure_door
    start_door
    equal "$(post prom one "$BEARER" 'X-GitHub-Delivery: 1')" 200
    local first
    first=$(jq -r .id reply)
    equal "$(post prom one "$BEARER" 'X-GitHub-Delivery: 1')" 200
    equal "$(jq -c . reply)" "{\"id\":\"$first\",\"resend\":true}"
    post prom two "$BEARER" 'X-GitHub-Delivery: 1'
    post prom one "$BEARER" 'X-GitHub-Delivery: 2'
    post prom bare "$BEARER"
    post prom bare "$BEARER"
    equal "$(stored receipt .body | xargs)" 'one two one bare bare'
}

@test "delivery ids are forgotten after a week" {
    configure_door
    request x 'webhook-id: a' | HOOK_NOW=2026-01-01T00:00:00Z hook-recv
    request x 'webhook-id: b' | HOOK_NOW=2026-01-01T00:00:00Z hook-recv
    request x 'webhook-id: a' | HOOK_NOW=2026-01-07T00:00:00Z hook-recv
    equal "$(count receipt)" 2
    request x 'webhook-id: a' | HOOK_NOW=2026-01-09T00:00:00Z hook-recv
    equal "$(count receipt)" 3
    equal "$(sqlite3 state/ledger.db 'SELECT count(*) FROM door_deliveries')" 1
}

@test "-l takes a Unix socket, replaces a dead door's, and leaves a live one's and other files" {
    configure_door
    start_door ./socket
    run -69 hook-recv -l ./socket
    kill -KILL "$DOOR"
    wait "$DOOR" || true
    start_door ./socket
    equal "$(URL=http://door ask /hook/prom --unix-socket socket -d x -H "$BEARER")" 200
    kill "$DOOR"
    wait "$DOOR"
    [ ! -e socket ]
    echo mine >file
    run -69 hook-recv -l ./file
    equal "$(cat file)" mine
}

@test "-l takes IPv6" {
    grep -qs '^0*1 ' /proc/net/if_inet6 || skip 'loopback has no IPv6 address'
    configure_door
    start_door '[::1]:0'
    equal "$(post prom x "$BEARER")" 200
}

@test "an address that cannot be one is explained" {
    local address
    for address in 8080 :8080 127.0.0.1:99999 127.0.0.1:http ::1:8080; do
        run -64 hook-recv -l "$address"
        contains "$output" "cannot listen on $address: "
        contains "$output" '[::1]:8080'
    done
}

@test "at a prompt, a broken file is a 503 on stdout and its line on stderr" {
    configure <<<'[sorce prom]'
    run -78 --separate-stderr hook-recv < <(request x)
    equal "$(statuses <<<"$output")" 503
    lacks "$output" hookline.conf
    # shellcheck disable=SC2154 # bats sets stderr.
    contains "$stderr" 'hookline.conf:1:'
    run -78 hook-recv -l 127.0.0.1:0
}

# Runs hook-recv as inetd does for nowait, on one socket, and relays stdin and stdout to it.
on_socket() {
    python3 -c '
import socket, subprocess, sys
ours, theirs = socket.socketpair()
door = subprocess.Popen(sys.argv[1:], stdin=theirs, stdout=theirs, stderr=theirs)
theirs.close()
ours.sendall(sys.stdin.buffer.read())
ours.shutdown(socket.SHUT_WR)
sys.stdout.buffer.write(ours.makefile("rb").read())
door.wait()' env "${FAULTS[@]}" hook-recv
}

@test "when stderr is the client's socket, complaints go to syslog" {
    configure <<<'[sorce prom]'
    with_faults "FAULT_SYSLOG=$PWD/syslog"
    run -0 on_socket < <(request x)
    equal "${lines[0]}" $'HTTP/1.1 503 Service Unavailable\r'
    lacks "$output" sorce
    contains "$(cat syslog)" 'hookline.conf:1:'
}

@test "given a listening socket, it serves each client and exits when idle" {
    configure_door
    configure <<<'idle = 100ms'
    run -0 python3 -c '
import socket, subprocess, sys
listener, request = socket.create_server(("127.0.0.1", 0)), sys.stdin.buffer.read()
clients = [socket.create_connection(listener.getsockname()) for _ in range(3)]
for client in clients:
    client.sendall(request)
subprocess.run(["hook-recv"], stdin=listener, check=True)
for client in clients:
    print(client.recv(4096).decode())' < <(request x 'Connection: close')
    equal "$(statuses <<<"$output") $(count receipt)" '200 200 200 3'
}

@test "a running door takes up a changed file, and keeps the last good one if it breaks" {
    configure_door
    start_door
    configure <<<$'[source late]\nauth = none'
    eventually answers 200 post late x
    configure <<<'nonsense'
    complained() { post late x >>answered && grep -q 'going on with' door.log; }
    eventually complained
    equal "$(sed 's/200//g' answered)" ''
}

@test "a client cannot fill the log" {
    configure_door
    run -0 --separate-stderr hook-recv < <(printf 'GET /%s HTTP/1.1\r\nHost: door\r\n\r\n' {1..200})
    equal "$(grep -c '^HTTP/1.1 404' <<<"$output")" 200
    equal "$(wc -l <<<"$stderr")" 30
}
