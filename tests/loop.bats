#!/usr/bin/env bats
# What every filter promises, since they share one record loop.
# shellcheck disable=SC2154 # bats sets stderr.

load pipeline

FILTERS=(hook-judge hook-probe hook-approve hook-notify hook-ledger)
NOTE='{"kind":"note","id":"n1","at":"2026-03-01T09:00:00Z"}'

@test "a record of an unknown kind passes through every filter, byte for byte" {
    line='{ "id":"n1", "kind":"note", "at":"x", "big":123456789012345678901234567890, "z":"\u0000é", "f":1.10 }'
    for filter in hook-adapt "${FILTERS[@]}"; do
        equal "$("$filter" <<<"$line")" "$line"
    done
}

@test "a bad line is reported by number, kept in a reject, and the lines around it go on" {
    for filter in "${FILTERS[@]}"; do
        run -65 --separate-stderr "$filter" < <(printf '%s\n' "$NOTE" '' '{"id":x}' "${NOTE/n1/n2}")
        equal "$stderr" "$filter: line 3: invalid JSON"
        equal "$(jq -r '.input // .id' <<<"$output")" $'n1\n{"id":x}\nn2'
    done
}

@test "a payload given to a later filter is rejected, with what to do" {
    run -65 --separate-stderr hook-judge <<<'{"title":"Disk full"}'
    contains "$stderr" "hook-adapt makes records of payloads"
}

@test "bytes that are not UTF-8 are kept exactly in the reject" {
    run -65 --separate-stderr hook-judge < <(printf '{"a":"\377\033"}\n')
    equal "$(picked reject .input_base64 | base64 -d | od -An -tx1)" " 7b 22 61 22 3a 22 ff 1b 22 7d"
}

@test "a byte order mark, CRLF, blank lines, UTF-16 and no last newline change nothing" {
    expected=$NOTE$'\n'${NOTE/n1/n2}
    equal "$(printf '\357\273\277%s\r\n\r\n  \n%s' "$NOTE" "${NOTE/n1/n2}" | hook-judge)" "$expected"
    equal "$(iconv -t UTF-16 <<<"$expected" | hook-judge)" "$expected"
    equal "$(iconv -t UTF-16BE <<<"$expected" | hook-judge)" "$expected"
}

@test "a line comes out, and is already stored, while the input stays open" {
    feed_from_pipe hook-judge
    event e1 >&8
    eventually test -s out
    equal "$(stored event .id)" e1
}

@test "SIGTERM ends a filter by that signal, with all that it had read stored and printed" {
    feed_from_pipe hook-judge
    event e1 >&8
    eventually test -s out
    kill "$PID"
    wait "$PID" || status=$?
    equal "$status" 143
    equal "$(cat out)" "$(hook-ledger cat)"
    equal "$(cat err)" ""
}

@test "a filter whose reader has left dies of SIGPIPE, in silence" {
    receipts 1 5000 >input
    hook-ledger <input 2>err | head -n 1 >/dev/null
    equal "${PIPESTATUS[0]}" 141
    equal "$(cat err)" ""
}

@test "output that cannot be written is an error" {
    run -74 bash -c 'hook-judge >/dev/full' <<<"$NOTE"
    contains "$output" "No space left on device"
}

@test "every program has --help, --version, and status 64 for what it does not know" {
    for program in hook-adapt hook-post hook-recv hook-run "${FILTERS[@]}"; do
        contains "$("$program" --help)" "usage:"
        contains "$("$program" --version)" "$program (hookline) "
        run -64 "$program" --nonsense
        equal "$output" "$program: unknown option --nonsense; see --help"
        run -64 "$program" --config
    done
    run -64 hook-ledger tarce x
    contains "$output" 'the nearest is "trace"'
    run -64 hook-ledger trace
    run -64 hook-ledger verify --follow
}
