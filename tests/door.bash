# For tests that start a door and post to it. Load it after common.bash.
# shellcheck disable=SC2034 # The variables set here are for the test files.

BEARER='Authorization: Bearer sesame'

# configure_door [START] writes a source "prom" that takes $BEARER, and leaves [recv] open.
configure_door() {
    configure <<EOF
[source prom]
auth = bearer
secret = sesame
[recv]
start = ${1:-none}
EOF
}

# start_door [ADDRESS] leaves its process id in $DOOR, and $PORT and $URL; it logs to door.log.
start_door() {
    : >door.log
    background env "${FAULTS[@]}" hook-recv -l "${1:-127.0.0.1:0}" 2>>door.log
    DOOR=$PID
    eventually grep -q 'listening on' door.log
    URL=http://$(sed -n 's/.*listening on //p' door.log)
    PORT=${URL##*:}
}

# with_faults NAME=VALUE... sets $FAULTS, the environment that preloads peers/faults.c.
with_faults() {
    local library=$BATS_RUN_TMPDIR/faults.so
    [ -e "$library" ] || cc -shared -fPIC -o "$library" "$ROOT/tests/peers/faults.c"
    FAULTS=("LD_PRELOAD=$library" "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0" "$@")
}

# ask PATH [CURL ARGUMENT...] prints the status, and leaves the files reply and reply.head.
ask() { curl -q -gs -m 60 -o reply -D reply.head -w '%{http_code}' "$URL$1" "${@:2}"; }

# post SOURCE BODY [HEADER...] does the same.
post() {
    local header headers=()
    for header in "${@:3}"; do headers+=(-H "$header"); done
    ask "/hook/$1" --data-binary "$2" "${headers[@]}"
}

# answers STATUS COMMAND... is for "eventually".
answers() { [ "$("${@:2}")" = "$1" ]; }

# request BODY [HEADER...] prints a request for the source prom.
request() {
    printf '%s\r\n' 'POST /hook/prom HTTP/1.1' 'Host: door' "$BEARER" "Content-Length: ${#1}" "${@:2}"
    printf '\r\n%s' "$1"
}

# The statuses of the replies on stdin, on one line.
statuses() { sed -n 's|^HTTP/1.1 \([0-9]*\) .*|\1|p' | paste -sd ' '; }

# burst COUNT AT_ONCE prints the ids that were acknowledged.
burst() { python3 "$ROOT/tests/peers/burst.py" "$PORT" "$@"; }

# Fails unless every id in a file is that of a stored receipt, and the chain is whole.
all_stored() {
    equal "$(sort "$1" | comm -23 - <(stored receipt .id | sort))" ''
    hook-ledger verify >/dev/null
}

is_listening() { grep -q "0100007F:$(printf %04X "$1") 00000000:0000 0A" /proc/net/tcp; }
no_door() { [ -z "$(our_processes hook-recv)" ]; }
