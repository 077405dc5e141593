#!/usr/bin/env bats
# The limits of hookline-limits(7), each at its value and one past it, with memory and CPU capped.
# The shell commands here are only ever classified; none is run.
# shellcheck disable=SC2154 # bats sets stderr.

load pipeline
load door

MIB=$((1 << 20))
NOTE='{"kind":"note","id":"n1","at":"2026-03-01T09:00:00Z"}'
EVENT='{"kind":"event","id":"e1","at":"2026-03-01T09:00:00Z","level":"low","title":"Large"'

setup() {
    common_setup
    configure_door
}

# capped MIB SECONDS COMMAND... allows each of its processes that much address space and CPU time.
# The sanitizers map terabytes and are slow, so under them there is no cap.
capped() (
    is_sanitized || ulimit -v $(($1 << 10)) -t "$2"
    "${@:3}"
)

fill() { head -c "$1" /dev/zero | tr '\0' "${2:-x}"; }

# padded SIZE BEFORE AFTER prints exactly that many bytes.
padded() { printf %s "$2" && fill $(($1 - ${#2} - ${#3})) && printf %s "$3"; }

# knock FILE posts it, and prints the status and any error. The door has 256 MiB and 5 seconds.
knock() {
    { request '' | sed "s/^Content-Length: 0/Content-Length: $(wc -c <"$1")/" && cat "$1"; } | answer
}
answer() { capped 256 5 hook-recv 2>/dev/null | sed -n 's|^HTTP/1.1 \(...\).*|\1|p; s/^{"error":"\(.*\)"}/\1/p' | paste -sd ' '; }

# Takes what the door has stored through the pipeline, to "cards"; its last mark must arrive.
work() {
    capped 1024 30 hook-run 2>cards
    hook-ledger verify >/dev/null
}

stages() {
    set -o pipefail
    hook-adapt | hook-judge | hook-probe | hook-approve | hook-notify | hook-ledger
}

@test "a body of 16 MiB is stored whole and becomes a card; one byte more is refused unread" {
    padded $((16 * MIB)) '{"level":"low","title":"Large","body":"' '"}' >body
    equal "$(knock body)" 200
    work
    contains "$(head -n 1 cards)" Large
    hook-ledger cat -k receipt | jq -j .body | cmp - body
    echo >>body
    equal "$(knock body)" "413 the body is over the limit of 16 MiB"
    equal "$(count receipt)" 1
}

@test "chunks count against the same 16 MiB" {
    chunks() {
        request '' | sed 's/^Content-Length: 0/Transfer-Encoding: chunked/'
        for size; do printf '%x\r\n' "$size" && fill "$size" && printf '\r\n'; done
    }
    equal "$(chunks $((16 * MIB - 1)) 2 0 | answer)" "413 the body is over the limit of 16 MiB"
    equal "$(chunks $((16 * MIB - 1)) 1 0 | answer)" 200
    equal "$(stored receipt '.body | length')" $((16 * MIB))
}

@test "a body that would swell past a line's limit as an event is cut, and still becomes a card" {
    # Each of these bytes is escaped as six, and the name is copied to the rule and the body.
    { printf '{"alerts":[{"labels":{"severity":"low","alertname":"Swollen' && fill $((8 * MIB)) '\1' &&
        printf '"}}]}'; } >body
    equal "$(knock body)" 200
    work
    contains "$(head -n 1 cards)" Swollen
    contains "$(stored event '.body[:200]')" "over the limit of 128 MiB"
    equal "$(count reject)" 0
}

@test "headers of 32 KiB are taken, and their alert becomes a card; one byte more is refused" {
    body='{"level":"low","title":"Heavy"}'
    agent=$(fill $((32768 + ${#body} - $(request "$body" 'User-Agent: ' | wc -c))))
    equal "$(request "$body" "User-Agent: x$agent" | answer)" "431 the headers are over the limit of 32 KiB"
    equal "$(request "$body" "User-Agent: $agent" | answer)" 200
    work
    contains "$(head -n 1 cards)" Heavy
    equal "$(count receipt)" 1
}

@test "an event of 128 MiB passes every stage and becomes a card" {
    { padded $((128 * MIB)) "$EVENT"',"body":"' '"}' && echo; } | capped 2048 30 stages >out 2>cards
    contains "$(head -n 1 cards)" Large
    equal "$(jq -r .kind out | xargs)" "event delivery"
    contains "$(stored event '.body[:200]')" "over the limit of 128 MiB once judged"
}

@test "a line of 128 MiB and a byte is refused by name, its start is kept, and the next goes on" {
    { padded $((128 * MIB + 1)) "$EVENT"',"body":"' '"}' && echo && echo "$NOTE"; } |
        capped 512 5 hook-judge >out 2>err || status=$?
    equal "$status $(cat err)" "65 hook-judge: line 1: longer than the limit of 128 MiB"
    equal "$(head -n 1 out | jq '(.input | length) + .cut_bytes')" $((128 * MIB + 1))
    equal "$(tail -n 1 out)" "$NOTE"
}

@test "a line with no end takes no more memory than the limit" {
    { fill $((600 * MIB)) && echo && echo "$NOTE"; } | capped 512 10 hook-adapt >out 2>err || status=$?
    equal "$status $(cat err)" "65 hook-adapt: line 1: longer than the limit of 128 MiB"
    equal "$(tail -n 1 out)" "$NOTE"
}

# nested DEPTH OPENING prints the opening of an object with a last member that makes it that deep.
nested() { echo "$2,\"x\":$(fill $(($1 - 1)) '[')$(fill $(($1 - 1)) ']')}"; }

@test "a record 128 deep passes every stage; one deeper is refused by name, and kept" {
    nested 128 "$EVENT" | capped 1024 5 stages >out 2>cards
    contains "$(head -n 1 cards)" Large
    contains "$(hook-ledger trace e1)" "$(fill 127 '[')"
    for stage in hook-adapt hook-judge hook-probe hook-approve hook-notify hook-ledger; do
        run -65 --separate-stderr capped 1024 5 "$stage" < <(nested 129 "$EVENT" && echo "$NOTE")
        equal "$stderr" "$stage: line 1: JSON nested deeper than the limit of 128"
        equal "$(jq -r '.input // .id' <<<"$output")" "$(nested 129 "$EVENT" && echo n1)"
    done
}

@test "a payload 128 deep becomes a card; of a deeper one, a card says why it did not" {
    for depth in 128 129 1000000; do
        nested "$depth" '{"level":"low","title":"Deep"' >body
        equal "$(knock body)" 200
    done
    work
    refusal='Unreadable payload from prom: JSON nested deeper than the limit of 128'
    equal "$(stored event .title)" "Deep"$'\n'"$refusal"$'\n'"$refusal"
    contains "$(cat cards)" Deep
    contains "$(cat cards)" "$refusal"
    stored reject .input | tail -n 2 | head -n 1 | cmp - body
}

many() {
    jq -nc "{receiver: 1, commonAnnotations: {summary: (\"x\" * $2)},
        alerts: [range($1) | {labels: {alertname: \"Many\", severity: \"low\", instance: tostring}}]}"
}

@test "20,000 alerts in a payload are each judged and told" {
    start_webhook
    webhook_channel ops
    many 20000 1 >body
    equal "$(knock body)" 200
    work
    equal "$(stored event 'select(.held == null).episode' | sort -u | wc -l)" 20000
    has_requests 1
}

@test "each of 20,000 alerts takes a bounded share of the payload around them" {
    many 20000 1e6 | sed 's/"alertname":"Many",//g' | capped 256 10 hook-adapt >out
    equal "$(awk 'length > 4096 && length < 6000' out | wc -l)" 20000
}

@test "20,001 alerts are refused by name, kept, and told of in one card" {
    many 20001 1 >body
    equal "$(knock body)" 200
    work
    equal "$(count event)" 1
    contains "$(cat cards)" "more than the limit of 20,000 alerts in one payload"
    hook-ledger cat -k reject | jq -j .input | cmp - body
}

# asked POSTURE SIZE LAST prints the reply to a hook, of a command of that size that ends in LAST.
asked() {
    padded "$2" "$(yes 'ls -l;' | head -n 10000 | tr -d '\n')echo " ";$3" |
        jq -Rc --arg cwd "$PWD" '{hook_event_name: "PreToolUse", cwd: $cwd, tool_name: "Bash", tool_input: {command: .}}' |
        capped 256 5 hook-guard --posture "$1"
}

@test "a command of 64 KiB is read to its end in each posture; one byte more is refused by name" {
    for posture in read-only danger-only; do
        lacks "$(asked $posture 65536 'git status')" deny
        contains "$(asked $posture 65536 'git reset --hard')" reset
        contains "$(asked $posture 65537 'git status')" 'longer than the limit of 64 KiB'
    done
}
