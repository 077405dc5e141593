#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr, and each test has its own variables.

load pipeline

fed() { hook-ledger feed "$@" | jq -r 'select(.kind != "mark").id' | paste -sd' '; }
five_records() { receipts 1 5 | hook-ledger >/dev/null; }

tampered() { # SQL, then what verify must say
    five_records
    sql "$1"
    run -65 --separate-stderr hook-ledger verify
    contains "$stderr" "$2"
    equal "$(picked chain .intact)" false
}

@test "each id is stored once, every line is passed on, and cat gives back the very lines" {
    receipts 1 3 >input
    equal "$(cat input input | hook-ledger)" "$(cat input input)"
    equal "$(hook-ledger cat)" "$(cat input)"
}

@test "cat selects by kind, and reads a ledger of any length" {
    { receipts 1 4000 && event e1 && echo '{"kind":"note","id":"n1","at":"x"}'; } | hook-ledger >/dev/null
    equal "$(count receipt)" 4000
    equal "$(hook-ledger cat -k note --kind event | jq -r .id)" $'e1\nn1'
    equal "$(hook-ledger verify | jq .records)" 4002
}

@test "the state folder is created private" {
    (umask 0 && five_records)
    equal "$(stat -c %a "$HOOK_STATE" "$HOOK_STATE"/* | sort -u)" $'600\n700'
}

@test "a state folder that is shared with its group has its files shared too" {
    mkdir -m 2770 "$HOOK_STATE"
    five_records
    equal "$(stat -c %a "$HOOK_STATE"/* | sort -u)" 660
}

@test "a verb that only reads never creates a ledger" {
    for verb in 'hook-ledger cat' 'hook-ledger verify' 'hook-ledger trace x' 'hook-ledger feed' \
        'hook-approve list' 'hook-approve show x'; do
        # shellcheck disable=SC2086 # A command and its words.
        run -66 $verb
        contains "$output" "there is no ledger in $HOOK_STATE"
    done
    [ ! -e "$HOOK_STATE" ]
}

@test "a new press, proposal or approval is refused from stdin, and its reject is stored" {
    for kind in press proposal approval; do
        run -65 --separate-stderr hook-ledger <<<"{\"kind\":\"$kind\",\"id\":\"$kind\",\"at\":\"x\"}"
        equal "$(jq -r .kind <<<"$output")" reject
        equal "$(count "$kind")" 0
    done
    equal "$(count reject)" 3
    run -65 hook-ledger <<<'{"kind":"note","id":"twice","at":"x","kind":"\u0070ress"}'
}

@test "the feed prints only what needs the pipeline, then a mark" {
    for kind in receipt event call report delivery execution reject verification note ack; do
        echo "{\"kind\":\"$kind\",\"id\":\"$kind\",\"at\":\"x\"}"
    done | hook-ledger >/dev/null
    equal "$(fed)" "receipt report execution verification ack"
    equal "$(hook-ledger feed | tail -n 1 | jq -c '[.kind, .position, .last]')" '["mark",10,true]'
}

@test "a cursor moves only when its own mark reaches hook-ledger" {
    five_records
    hook-ledger feed | hook-ledger >/dev/null
    hook-ledger feed --cursor a | grep -v '"mark"' | hook-ledger >/dev/null
    hook-ledger feed --cursor a | hook-ledger --no-cursor >/dev/null
    hook-ledger feed --cursor b | hook-ledger >/dev/null
    equal "$(fed --cursor a)" "r1 r2 r3 r4 r5"
    receipts 6 6 | hook-ledger >/dev/null
    equal "$(fed --cursor b)" r6
    equal "$(count mark)" 0
}

@test "an old mark does not move a cursor back, nor another ledger's move it forward" {
    five_records
    hook-ledger feed --cursor a >old
    receipts 6 6 | hook-ledger >/dev/null
    hook-ledger feed --cursor a | hook-ledger >/dev/null
    hook-ledger <old >/dev/null
    equal "$(fed --cursor a)" ""

    export HOOK_STATE=$PWD/other
    receipts 11 16 | hook-ledger >/dev/null
    tail -n 1 old | hook-ledger >/dev/null
    equal "$(fed --cursor a)" "r11 r12 r13 r14 r15 r16"
}

@test "a following feed prints each record as it is stored, with marks between" {
    five_records
    background hook-ledger feed -f >out
    receipts 6 6 | hook-ledger >/dev/null
    eventually grep -q '"position":6' out
    grep -q '"id":"r6"' out
    kill "$PID"
    wait "$PID"
    equal "$(tail -n 1 out | jq .last)" true
}

@test "twenty writers at once, on a new ledger, leave one unbroken chain" {
    pids=()
    for writer in $(seq 20); do receipts "${writer}00" "${writer}49" >"input$writer"; done
    for writer in $(seq 20); do
        hook-ledger <"input$writer" >/dev/null &
        pids+=("$!")
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    equal "$(hook-ledger verify | jq -c '[.intact, .records]')" '[true,1000]'
}

@test "the head is what b2sum makes of the lines, as the manual says" {
    receipts 1 2 | hook-ledger >/dev/null
    hash() { b2sum -l 256 | cut -d' ' -f1; }
    link=$(printf '%064d' 0) position=0
    while IFS= read -r line; do
        position=$((position + 1))
        link=$(printf '%s%016x%s' "$link" "$position" "$(printf %s "$line" | hash)" |
            tr a-f A-F | basenc -d --base16 | hash)
    done < <(hook-ledger cat)
    equal "$(hook-ledger verify | jq -r .head)" "$link"
}

@test "verify names a record that was changed" {
    tampered "UPDATE contents SET line = replace(line, 'Alert', 'Alarm') WHERE position = 3" \
        "record 3 (r3): its contents were changed"
    equal "$(picked fault .record)" r3
}

@test "verify names the last record, if it was changed" {
    tampered "UPDATE contents SET line = line || ' ' WHERE position = 5" "record 5 (r5)"
}

@test "verify names a record that was rewritten along with its digest" {
    line=$(receipts 3 3 '{level: "info"}')
    digest=$(printf %s "$line" | b2sum -l 256 | cut -d' ' -f1)
    tampered "UPDATE contents SET line = '$line' WHERE position = 3;
        UPDATE records SET digest = x'$digest' WHERE position = 3" "record 3 (r3): it is not what the chain has"
}

@test "verify names records that changed places" {
    swap='UPDATE T SET position = -position WHERE position IN (2, 4);
        UPDATE T SET position = 6 + position WHERE position < 0;'
    tampered "${swap// T / records } ${swap// T / contents }" "record 2 (r4)"
    contains "$stderr" "record 4 (r2)"
}

@test "verify names a record that was removed" {
    tampered "DELETE FROM records WHERE position = 3" "record 3 (r3): it was removed"
}

@test "verify places a record that was removed without a trace, even the first" {
    tampered "DELETE FROM records WHERE position IN (1, 4); DELETE FROM contents WHERE position IN (1, 4)" \
        "record 1: it was removed, from between the start and r2"
    contains "$stderr" "record 4: it was removed, from between r3 and r5"
}

@test "verify names a record whose contents were removed" {
    tampered "DELETE FROM contents WHERE position = 2" "record 2 (r2): its contents were removed"
}

@test "verify names a record that was hidden from searches or from the feed" {
    tampered "UPDATE records SET kind = 'note' WHERE position = 2; UPDATE records SET fed = 0 WHERE position = 4" \
        "record 2 (r2): its entry in the index was changed"
    contains "$stderr" "record 4 (r4)"
}

@test "verify names a record whose index was changed in a way that only SQL can see" {
    tampered "UPDATE records SET kind = kind || char(0) || 'x' WHERE position = 2;
        UPDATE records SET id = CAST(id AS BLOB) WHERE position = 3" "record 2 (r2): its entry"
    contains "$stderr" "record 3 (r3): its entry"
}

@test "a cursor whose record is gone starts again, so that nothing new is skipped" {
    five_records
    hook-ledger feed --cursor a | hook-ledger >/dev/null
    tampered "DELETE FROM records WHERE position = 5" "record 5 (r5): it was removed" </dev/null
    receipts 6 6 | hook-ledger >/dev/null
    equal "$(fed --cursor a)" "r1 r2 r3 r4 r6"
    hook-ledger feed --cursor a | hook-ledger >/dev/null
    equal "$(fed --cursor a)" ""
}

@test "a ledger from a newer release is refused, not misread" {
    five_records
    sql 'PRAGMA user_version = 999'
    run -78 hook-ledger cat
    contains "$output" "from a newer hookline"
}

@test "a file that is no ledger is an error that names it" {
    mkdir "$HOOK_STATE"
    seq 1000 >"$HOOK_STATE/ledger.db"
    run -74 hook-ledger verify
    contains "$output" "ledger.db: file is not a database"
}

@test "trace tells the same story from any of its ids, and no other story" {
    { receipts 1 2 && receipts 3 3 '{title: "Alert 1", status: "resolved"}'; } | hook-ledger >/dev/null
    hook-run 2>/dev/null
    story=$(hook-ledger trace r1)
    equal "$(jq -r .kind <<<"$story" | sort | paste -sd' ')" "delivery delivery event event receipt receipt"
    lacks "$story" "Alert 2"
    for id in $(jq -r '.id, .episode // empty' <<<"$story"); do
        equal "$(hook-ledger trace "$id")" "$story"
    done
    episode=$(jq -r '.episode // empty' <<<"$story" | head -n 1)
    equal "$(hook-ledger trace "${episode:0:22}")" "$story"
    run -64 hook-ledger trace r
    contains "$output" "begins several ids"
    run -66 hook-ledger trace nothing
}

@test "on a terminal, verbs print words, with control characters spelled out" {
    event e1 '{title: "Red \u001b[31m\nforged"}' | hook-judge >/dev/null
    run -0 on_terminal '' '' hook-ledger trace e1
    contains "$output" 'firing, high: Red \x1b[31m\nforged'
    run -0 on_terminal '' '' hook-ledger cat
    lacks "$output" $'\e'
    equal "$(on_terminal '' '' hook-ledger cat --json | jq -r .id)" e1
}
