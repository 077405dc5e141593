# For tests of the real agent CLIs against a scripted model.
# shellcheck disable=SC2034,SC2016 # Variables are for the test files; $0 is for the inner shell.

MODULES=$(realpath -m "$ROOT/build/peers/node_modules")

need_agents() {
    [ -d "$MODULES/@openai/codex" ] || { echo 'run tests/peers/install.sh first' >&2 && false; }
}

# Serves the folder "model" at $MODEL, in a network that is only loopback; $PID is the way in.
start_lone_model() {
    unshare --net true || skip 'a network namespace needs root'
    background unshare --net sh -c 'ip link set lo up && exec python3 "$0" model' \
        "$ROOT/tests/helpers/streaming_model.py" </dev/null
    eventually test -s model/port
    MODEL=http://127.0.0.1:$(cat model/port)
}
