# For tests that press the buttons of a card: real door, real pipeline, and chats on loopback.
# shellcheck disable=SC2034 # The variables set here are for the test files.

load "${BASH_SOURCE[0]%/*}/pipeline"
load "${BASH_SOURCE[0]%/*}/door"

chat() { python3 -S "$ROOT/tests/helpers/chat.py" "$1" chats "${@:2}"; }

# press CHANNEL LABEL USER [OPTION...] prints the status, and what the person is shown.
press() { chat press "$@"; }

# The door does not start the pipeline, so each test says when that runs.
press_setup() {
    common_setup
    export HOOK_NOW=2026-03-01T09:00:00Z
    mkdir chats
    background python3 -S "$ROOT/tests/helpers/chat.py" serve chats </dev/null
    configure_door "${1:-none}"
    start_door
    eventually test -s chats/port
    export URL CHAT
    CHAT=http://127.0.0.1:$(cat chats/port)
    configure <<<"[notify]"$'\n'"public-url = $URL/"
}

# channel TYPE NAME [SECRET]
channel() {
    configure <<<"[channel $2]"$'\n'"type = $1"$'\n'"url = $CHAT/$1/$2"
    [ "$1" != telegram ] || configure <<<$'token = 1:bot\nchat = -100'
    [ "$1" = webhook ] || configure <<<"callback-secret = ${3:-hush-hush}"
}

# at [TIME] starts the door again, at that time and with the configuration as it is now.
at() {
    HOOK_NOW=${1:-$HOOK_NOW}
    kill "$DOOR"
    wait "$DOOR" || true
    cat door.log >>doors.log
    start_door "127.0.0.1:$PORT"
}

# alert [JSON] posts an alert with those members laid over it.
alert() {
    equal "$(post prom "$(jq -cn '{title: "Queue is long", rule: "QueueLong", level: "medium",
        fingerprint: "f1"} + '"${1:-"{}"}")" "$BEARER")" 200
}

# fire [JSON] does that at a fresh door, sends its cards, and sets $EPISODE.
fire() {
    at "$HOOK_NOW"
    alert "$@"
    hook-run
    EPISODE=$(stored event .episode | tail -n 1)
}

recover() { alert '{status: "resolved"}' && hook-run; }

# visit URL [CURL ARGUMENT...] prints the status, and leaves the files reply and reply.head.
visit() { ask "${1#"$URL"}" "${@:2}"; }
confirm() { visit "$1" --data-urlencode "text=${2:-}"; }

said_in() { contains "$(jq -c .message "chats/$1" | tail -n 1)" "$2"; }
