# What every test file loads. Each test runs in a folder of its own, with its own ledger, no
# configuration until it writes one, and nothing from the environment of whoever runs it.
# shellcheck disable=SC2034 # The variables set here are for the test files.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
SAMPLES=$ROOT/../shared/samples
PATH=${HOOK_BUILD:-$ROOT/build}/bin:$PATH

# A version manager's python3 is a script that costs more than the helper that it starts.
[ -s "$BATS_RUN_TMPDIR/python" ] || python3 -Sc 'import sys; print(sys.executable)' >"$BATS_RUN_TMPDIR/python"
read -r PYTHON <"$BATS_RUN_TMPDIR/python" && hash -p "$PYTHON" python3

common_setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD/home HOOK_STATE=$PWD/state HOOK_CONFIG=/dev/null
    unset XDG_CONFIG_HOME XDG_STATE_HOME HOOK_NOW SSH_AUTH_SOCK
    unset http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY
    STARTED=()
}

common_teardown() {
    local pid
    for pid in "${STARTED[@]}"; do
        # In this order: a SIGCONT that met LeakSanitizer stopping the process would hang it.
        kill -CONT "$pid" 2>/dev/null || true
        kill "$pid" 2>/dev/null || true
    done
    for pid in "${STARTED[@]}"; do wait "$pid" 2>/dev/null || true; done
    eventually all_quiet
}

setup() { common_setup; }
teardown() { common_teardown; }

# Adds stdin to this test's configuration file.
configure() {
    export HOOK_CONFIG=$BATS_TEST_TMPDIR/hookline.conf
    cat >>"$HOOK_CONFIG"
}

# Runs a command in the background until the test ends, and leaves its id in $PID.
background() {
    "$@" <&0 3>&- &
    PID=$!
    STARTED+=("$PID")
}

# Waits until a command succeeds, for a minute or $PATIENCE seconds at most.
eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-60}))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never came true: $*" >&2 && return 1; }
        sleep 0.02
    done
}

# The ids of the processes of a name (a pattern) that work on this test's ledger.
our_processes() {
    local pid
    for pid in $(pgrep -x "$1"); do
        if grep -qsxzF "HOOK_STATE=$HOOK_STATE" "/proc/$pid/environ"; then echo "$pid"; fi
    done
}

all_quiet() { [ -z "$(our_processes 'hook-.*')" ]; }

# equal ACTUAL EXPECTED and contains TEXT PART say what differed when they fail.
equal() { [ "$1" = "$2" ] || { printf 'got:      %s\nexpected: %s\n' "$1" "$2" >&2 && false; }; }
contains() { [[ $1 == *"$2"* ]] || { printf 'text:    %s\nlacks: %s\n' "$1" "$2" >&2 && false; }; }
lacks() { [[ $1 != *"$2"* ]] || { printf 'text:    %s\nholds: %s\n' "$1" "$2" >&2 && false; }; }

# stored KIND [FILTER] prints the ledger's records of a kind through jq; count KIND counts them.
stored() { hook-ledger cat -k "$1" | jq -cr "${2:-.}"; }
count() { hook-ledger cat -k "$1" 2>/dev/null | wc -l; }
has_stored() { [ "$(count "$2")" -ge "$1" ]; }

# picked KIND [FILTER] does the same for the output of the last "run".
# shellcheck disable=SC2154 # bats sets output.
picked() { jq -cr "select(.kind == \"$1\") | ${2:-.}" <<<"$output"; }

# A TCP port on loopback that is free now.
free_port() {
    python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

is_sanitized() { grep -q __asan_init "$(command -v hook-adapt)"; }

# build_helper NAME PROGRAM builds tests/helpers/NAME.c against the library under test, sanitized if that is.
build_helper() {
    local library=${HOOK_BUILD:-$ROOT/build}/libhookline.a flags=()
    if is_sanitized; then flags=('-fsanitize=address,undefined'); fi
    # shellcheck disable=SC2046 # One argument a flag.
    "${CC:-cc}" -D_GNU_SOURCE -I"$ROOT/lib" "${flags[@]}" "$ROOT/tests/helpers/$1.c" "$library" \
        $(pkg-config --cflags --libs libcurl jansson libsodium) -o "$2"
}
