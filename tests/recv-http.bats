# hook-recv: HTTP/1.1, its limits, and clients that are slow or many.

load common
load door

HEAD="POST /hook/prom HTTP/1.1\r\nHost: door\r\n$BEARER\r\n"
CHUNKED="${HEAD}Transfer-Encoding: chunked\r\n\r\n"

setup() {
    common_setup
    configure_door
}

# refused STATUS BYTES: nothing is stored, and a good request that follows is never read.
refused() {
    equal "$({ printf '%b' "$2" && request x; } | hook-recv 2>/dev/null | statuses) for $2" "$1 for $2"
    [ ! -e state ]
}

# Runs Python from stdin, with these at hand for the door on $PORT.
client() {
    python3 - <<EOF
import select, socket
HEAD = b"$HEAD"
def connect(first=b""):
    connection = socket.create_connection(("127.0.0.1", $PORT), timeout=60)
    connection.sendall(first)
    return connection
def status(connection):
    return connection.recv(4096)[9:12].decode() or "closed"
$(cat)
EOF
}

@test "requests on one connection are answered in order, past a refusal, until it is closed" {
    run -0 --separate-stderr hook-recv < <(
        request one
        printf '\r\nHEAD /healthz HTTP/1.1\r\nHost: door\r\n\r\n'
        BEARER='Authorization: Bearer wrong' request "$(request smuggled)"
        request two 'Connection: TE, Close'
        request three
    )
    equal "$(statuses <<<"$output")" '200 200 401 200'
    lacks "$output" $'\nok'
    equal "$(stored receipt .body | xargs)" 'one two'
}

@test "HTTP/1.0 and a target with a host in it are taken" {
    run -0 hook-recv < <(printf 'POST http://door/hook/prom HTTP/1.0\r\n%s\r\nContent-Length: 0\r\n\r\n' "$BEARER")
    contains "$output" 'Connection: close'
    equal "$(stored receipt '[.body]')" '[""]'
}

@test "chunks are joined however they arrive, and a trailer is not a header" {
    start_door
    run -0 client <<'EOF'
connection = connect()
connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
for byte in HEAD + b"Transfer-Encoding: Chunked\r\n\r\n2;a=b\r\nhe\r\n00A\r\nllo\r\n0\r\n\r\n\r\n0\r\nce-id: 1\r\n\r\n":
    assert not select.select([connection], [], [], 0.001)[0]
    connection.send(bytes([byte]))
print(status(connection))
EOF
    equal "$output $(stored receipt '[.headers, .body]')" '200 [{},"hello\r\n0\r\n\r\n"]'
}

@test "a length that could be read two ways is refused" {
    refused 400 "${HEAD}Content-Length: 1\r\nContent-Length: 2\r\n\r\nxx"
    refused 400 "${HEAD}Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"
    local length chunk
    for length in '' -1 +1 '1, 1' 0x1 '1 1'; do refused 400 "${HEAD}Content-Length: $length\r\n\r\nx"; done
    refused 411 "$HEAD\r\n"
    refused 501 "${HEAD}Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"
    for chunk in '0x1\r\nx\r\n' '-1\r\n' '\r\n' '1 \r\nx\r\n' '1\nx\r\n' '1\r\nxx\r\n' '1;\rx\r\nx\r\n' '1\r\nx\n'; do
        refused 400 "$CHUNKED${chunk}0\r\n\r\n"
    done
}

@test "a malformed head is refused" {
    local line
    for line in 'A : b' ' folded' 'no colon' ': b' 'A: b\0c' 'A: b\rc' 'A: b\nC: d' 'Host: two' "$BEARER"; do
        refused 400 "$HEAD$line\r\nContent-Length: 0\r\n\r\n"
    done
    for line in 'GET' 'GET /healthz' 'GET  /healthz HTTP/1.1' 'GET healthz HTTP/1.1' '\026\003\001'; do
        refused 400 "$line\r\nHost: door\r\n\r\n"
    done
    refused 400 'GET /healthz HTTP/1.1\r\n\r\n'
    refused 505 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n'
    refused 417 "${HEAD}Expect: more\r\nContent-Length: 999\r\n\r\n"
}

@test "a request that is cut short is not stored" {
    refused 400 "${HEAD}Content-Length: 999\r\n\r\n"
    refused 400 "${CHUNKED}fff\r\n"
}

@test "a length over the limit is refused however large, and a client that is still sending hears why" {
    refused 413 "${HEAD}Content-Length: 16777217\r\n\r\n"
    refused 413 "${HEAD}Content-Length: 18446744073709551617\r\n\r\n"
    refused 413 "${CHUNKED}1\r\nx\r\n1000000\r\n"
    refused 413 "${CHUNKED}10000000000000001\r\n"

    start_door
    head -c 16777217 /dev/zero >large
    equal "$(post prom @large "$BEARER" Expect:) $(jq -r .error reply)" '413 the body is over the limit of 16 MiB'
}

@test "100 Continue is sent only to those who may go on, and a stranger's body is not waited for" {
    start_door
    run -0 client <<'EOF'
connection = connect(HEAD + b"Expect: 100-continue\r\nContent-Length: 1\r\n\r\n")
print(status(connection))
connection.send(b"x")
print(status(connection))
for expect in b"Expect: 100-continue\r\n", b"":
    print(status(connect(HEAD.replace(b"sesame", b"wrong") + expect + b"Content-Length: 9999999\r\n\r\n")))
EOF
    equal "${lines[*]}" '100 200 401 401'
}

@test "a client that stalls or trickles is dropped" {
    configure <<<'timeout = 200ms'
    start_door
    run -0 client <<'EOF'
print(status(connect()), status(connect(HEAD)))
for start in HEAD + b"A: ", HEAD + b"Content-Length: 9999\r\n\r\n":
    connection = connect(start)
    while not select.select([connection], [], [], 0.02)[0]:
        connection.send(b"x")
    print(status(connection))
EOF
    equal "${lines[*]} $(count receipt)" 'closed 408 408 408 0'
}

@test "strangers who hold every connection give way to a sender, and never displace one" {
    configure <<<'timeout = 1h'
    ulimit -Sn 100
    start_door
    ulimit -Sn 256
    run -0 client <<'EOF'
early = connect(HEAD + b"Expect: 100-continue\r\nContent-Length: 1\r\n\r\n")
print(status(early))
strangers = [connect(b"POST") for _ in range(120)]
print(status(connect(HEAD + b"Content-Length: 1\r\n\r\nx")), status(strangers[0]))
early.send(b"x")
print(status(early))
EOF
    equal "${lines[*]}" '100 200 503 200'
}

@test "large bodies from strangers are shed, and a sender's is kept" {
    configure <<<$'timeout = 1h\n[source signed]\nauth = github\nsecret = sesame'
    start_door
    run -0 client <<'EOF'
sender = connect(HEAD + b"Content-Length: 12000001\r\n\r\n" + b"x" * 12000000)
head = HEAD.replace(b"prom", b"signed") + b"X-Hub-Signature-256: 0\r\nContent-Length: 10000001\r\n\r\n"
strangers = [connect(head + b"x" * 10000000) for _ in range(6)]
for connection in [sender] + strangers:
    connection.send(b"x")
    print(status(connection))
EOF
    equal "${lines[0]}" 200
    contains "${lines[*]}" 503
    equal "$(count receipt)" 1
}

@test "asked to stop, it finishes the request that is under way, and that of a client just let in" {
    start_door
    run -0 client <<EOF
import os, signal
REQUEST = HEAD + b"Content-Length: 1\r\n\r\nx"
silent, idle = connect(), connect(REQUEST)
busy = connect(HEAD + b"Expect: 100-continue\r\nContent-Length: 1\r\n\r\n")
print(status(idle), status(busy))
os.kill($DOOR, signal.SIGTERM)
print(status(idle))
busy.send(b"x")
silent.send(REQUEST)
print(status(busy), status(silent))
EOF
    equal "${lines[*]}" '200 100 closed 200 200'
    wait "$DOOR"
}
