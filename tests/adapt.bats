#!/usr/bin/env bats
# hook-adapt as a filter: receipts, framing, faults, limits and options.
# shellcheck disable=SC2154 # bats sets stderr.
load common

MARK='{"kind":"mark","id":"m1","at":"2026-03-04T10:00:00Z"}'

# Wraps stdin as a receipt from the source "prom".
receipt() {
    jq -cRs '{kind: "receipt", id: "r1", at: "2026-03-04T10:00:00Z", source: "prom", body: .}'
}
adapt() { run --separate-stderr hook-adapt "$@"; }
titles() { picked event .title | paste -sd ' '; }
kinds() { jq -r .kind <<<"$output" | paste -sd ' '; }

@test "a receipt is passed on, and gives the same events under any options" {
    receipt <<<'{"alerts":[{"labels":{"alertname":"A"}},{"labels":{"alertname":"B"}}]}' >in
    adapt <in
    equal "${lines[0]}" "$(cat in)"
    equal "$(picked event '[.id, .at, .source, .receipt] | join(" ")' | tail -1)" \
        "r1-00001 2026-03-04T10:00:00Z prom r1"
    equal "$(hook-adapt -s other --title T --label a=b <in)" "$output"
}

@test "a character that JSON must escape or check survives at each place in a string" {
    jq -cn 'range(40) as $n | ("\"", "\\", "\u001f", "é") | {title: "T", body: ("x" * ($n + 1) + . + "y" * 20)}' >in
    hook-adapt <in | hook-judge >out
    equal "$(jq -c .body out)" "$(jq -c .body in)"
}

@test "a body shaped like a record stays a payload" {
    adapt < <(receipt <<<'{"kind":"press","id":"x","at":"y","title":"T","held":"a","source":"b"}')
    equal "$(kinds)" "receipt event"
    equal "$(picked event '[.id, .source, has("held")]')" '["r1-00000","prom",false]'
    adapt -d plain <<<'{"kind":"press","id":"x","at":"y","title":"T"}'
    equal "$(kinds)" event
}

@test "a fingerprint goes by source and condition, not by level, status or order" {
    adapt <<'JSON'
{"title":"T","level":"low","labels":{"a":"1","b":2,"severity":"low"}}
{"title":"T","status":"resolved","labels":{"b":"2","a":1}}
{"title":"T","labels":{"a":"1","b":3}}
JSON
    equal "$(picked event .fingerprint | uniq -c | awk '{ print $1 }' | paste -sd ' ')" "2 1"
    equal "$(picked event .level_stated | paste -sd ' ')" "null false false"
    lacks "$(hook-adapt -s other <<<'{"title":"T","labels":{"a":"1","b":3}}')" \
        "$(picked event .fingerprint | tail -1)"
}

@test "documents may be lines, indented, joined, listed, forms, CRLF or UTF-16" {
    printf '%s\r\n' '{"title":"a"}{"title":"b"}' '' '{' '  "title": "c"' '}' '[' '{"title":"d"},' \
        '{"title":"e"}' ']' 'title=f&level=low' 'payload=%7B%22title%22%3A%22g%22%7D' >in
    adapt <in
    equal "$status $(titles)" "0 a b c d e f g"
    adapt < <(iconv -t UTF-16 in)
    equal "$status $(titles)" "0 a b c d e f g"
    adapt < <(while IFS= read -rN1 byte; do printf %s "$byte"; done <in)
    equal "$status $(titles)" "0 a b c d e f g"
}

@test "a receipt's body may be UTF-16, several documents or a multipart form" {
    adapt < <(receipt </dev/null |
        jq -c --arg b "$(iconv -t UTF-16 <<<'{"title":"a"} {"title":"b"}' | base64 -w0)" \
            'del(.body) | .body_base64 = $b')
    equal "$(titles)" "a b"
    adapt < <(printf '%s\r\n' --x 'Content-Disposition: form-data; name="data"' '' '{"title":"c"}' \
        --x-- | receipt)
    equal "$(titles)" c
}

@test "NUL and bytes that are not UTF-8 are replaced, and long numbers kept" {
    adapt < <(printf '{"title":"a\\u0000b\377","labels":{"n":123456789012345678901234,"o":10.0,"z":null}}')
    equal "$(titles)" $'a\xef\xbf\xbdb\xef\xbf\xbd'
    contains "$output" '"labels":{"n":"123456789012345678901234","o":"10"}'
}

@test "a line cut at any byte is rejected, and the lines after it go on" {
    local whole='{"title":"x\"y","labels":{"a":[1,{"b":[]}],"c":true}}'
    for ((cut = 1; cut < ${#whole}; cut++)); do
        printf '%s\n' "${whole:0:cut}" '{"title":"a"}' '{"title":"b"}'
    done >in
    adapt <in
    equal "$status $(kinds)" "65 $(yes 'reject event event' | head -$((cut - 1)) | paste -sd ' ')"
    contains "$stderr" "line 4: invalid JSON: it is cut short"
    adapt < <(printf '  %s\n' '{"a":[' '{"title":"a"}' '{"title":"b"}')
    equal "$(kinds)" "reject event event"
}

@test "a cut line does not hold back a mark" {
    mkfifo pipe
    exec 4<>pipe
    background hook-adapt <pipe >out 2>/dev/null
    printf '%s\n' '{"alerts":[' "$MARK" >&4
    eventually grep -qxF "$MARK" out
}

@test "an unreadable body gives a reject and a card, and its good lines still give events" {
    adapt < <(printf '%s\n' '{"Token":"hunter2","a":' '{"title":"a"}' | receipt)
    equal "$status $(kinds)" "65 receipt event reject event"
    equal "$(picked reject .cause)" r1
    contains "$(titles)" "a Unreadable payload from prom: invalid JSON"
    lacks "$(picked event)" hunter2
    adapt < <(receipt <<<'the disk is full')
    contains "$(picked event .body)" "It begins: the disk is full"
}

@test "a source's dialect that is missing, broken or wrong still ends in an event that says so" {
    printf '[dialect bad]\ntitle = {a\n' >base
    for case in 'grafanna:the nearest is "grafana"' 'bad:is not closed' 'gcp:does not fit'; do
        printf '[source prom]\nauth = none\ndialect = %s\n' "${case%%:*}" | cat base - >conf
        adapt -c conf < <(receipt <<<'{"title":"T"}')
        equal "$status $(titles)" "0 T"
        contains "$(picked event .body)" "${case#*:}"
        contains "$stderr" "${case#*:}"
        adapt -c conf < <(receipt <<<'{"zen":"z","hook_id":1}')
        equal "$(titles)" "Wrong dialect for the source prom"
    done
}

@test "JSON in no known dialect is an event without its secrets" {
    adapt <<<'{"message":"see http://u:hunter2@h/?token=hunter2","a":[{"api_key":"hunter2","n":7}],
        "inner":"{\"Token\":\"hunter2\"}"}'
    equal "$(picked event '[.dialect, .status, .recovers]')" '["unknown","firing",false]'
    contains "$(picked event .body)" '"n":7'
    lacks "$output" hunter2
}

@test "text is one task, whose title if given is its identity" {
    adapt -d text < <(printf '\n\033[31mLook at db-1\033[0m\n%s\n' "$MARK")
    equal "$(jq -c '[.title, .task, .recovers]' <<<"$output")" '["Look at db-1",true,false]'
    adapt -d text --title Backup --level crit --label host=a=b <<<one
    equal "$(picked event '[.title, .body, .level, .labels.host]')" '["Backup","one","critical","a=b"]'
    contains "$(hook-adapt -d text --title Backup --label host=a=b </dev/null)" \
        "$(picked event .fingerprint)"
}

@test "a source may send text" {
    configure <<<$'[source prom]\nauth = none\ndialect = text'
    adapt -s prom < <(receipt <<<$'one\nmore' && echo two)
    equal "$status $(titles)" "0 one two"
}

@test "the environment is a payload only if it fits" {
    NAGIOS_NOTIFICATIONTYPE=PROBLEM NAGIOS_HOSTNAME=gw NAGIOS_HOSTSTATE=DOWN adapt -e -d icinga
    equal "$(titles)" "gw is DOWN"
    adapt -e -d icinga
    equal "$status $output" "65 "
}

@test "misuse is named" {
    for case in '-djirra:nearest is "jira"' '--level=x:"x" is not' '--label=x:NAME=VALUE' '-e:needs'; do
        adapt "${case%%:*}" </dev/null
        equal "$status" 64
        contains "$stderr" "${case#*:}"
    done
}

@test "it links neither SQLite nor libcurl" {
    run ldd "$(command -v hook-adapt)"
    contains "$output" libsodium
    lacks "$output" sqlite
    lacks "$output" curl
}
