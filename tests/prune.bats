#!/usr/bin/env bats
# hook-ledger prune, on ledgers that the real pipeline made.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load agent
load door

sql() { sqlite3 -cmd '.timeout 10000' state/ledger.db "$1"; }
months_pass() { export HOOK_NOW=2026-09-01T00:00:00Z; }
prune() { run -0 hook-ledger prune "$@"; }
titles() { stored event .title | sort -u | paste -sd ,; }

# arrive NUMBER [JSON] carries a receipt through the pipeline; end does so for its recovery.
arrive() { receipts "$1" "$1" "${2:-"{}"}" | hook-ledger >/dev/null && hook-run 2>>cards; }
end() { arrive "1$1" "{title: \"Alert $1\", status: \"resolved\"}"; }

@test "finished work goes with its rows and its space, the chain holds, and open work stays whole" {
    at 09:00
    runbook queue <<<$'for = title=~"Alert.*"\n[check depth]\nrun = echo mail holds 812'
    arrive 1 '{level: "high", body: ("padding " * 40000)}' && end 1
    arrive 2 '{level: "high"}'
    hook-run # A report that ends after its feed did is passed by the next sweep.
    local size open
    size=$(stat -c %s state/ledger.db) open=$(hook-ledger trace r2)
    prune
    equal "$(picked retention .records)" 0
    months_pass
    prune -n
    local foreseen
    foreseen=$(picked retention .records)
    equal "$(titles) $(count prune)" 'Alert 1,Alert 2 0'
    prune
    equal "$(picked retention '[.records, (.kept | keys)]')" "[$foreseen,[\"open episodes\"]]"
    equal "$(titles)" 'Alert 2'
    equal "$(hook-ledger trace r2)" "$open"
    (($(stat -c %s state/ledger.db) < size - 400000))
    for table in episodes runs cases case_members case_words precedents; do equal "$(sql "SELECT count(*) FROM $table")" 1; done
    equal "$(hook-probe memory search mail | jq -r .title)" 'Alert 2'
    equal "$(hook-ledger verify | jq -c '[.intact, .pruned, .pruned_before]')" "[true,$foreseen,\"2026-06-03T00:00:00Z\"]"
    equal "$(hook-ledger trace r1 | jq -r .kind | sort -u)" pruned
    prune
    equal "$(picked retention .records)" 0

    # A line may arrive twice, however late.
    equal "$(receipts 1 1 | hook-adapt | hook-judge | jq -r 'select(.id == "r1-00000").held')" pruned
}

@test "each kind of unfinished work keeps its records until it is finished" {
    at 09:00
    arrive 1 && end 1
    local episode whole
    episode=$(stored event .episode | head -1) whole=$(hook-ledger cat)
    months_pass
    cp -R state before
    local proposal="INSERT INTO records SELECT max(position) + 1, 'p', 'proposal', '2026-03-01T09:00:00Z', '$episode', NULL, 0, '', '' FROM records;
        INSERT INTO contents SELECT max(position), '{}' FROM records; UPDATE cursors SET (position, link) = (SELECT max(position), '' FROM records)"
    while IFS='|' read -r reason change; do
        rm -r state && cp -R before state && sql "$change"
        prune
        equal "$(picked retention '[.records, (.kept | keys[])]')" "[0,\"$reason\"]"
        equal "$(hook-ledger cat | grep -v '^{}')" "$whole"
    done <<END
what the cursor slow has not passed|INSERT INTO cursors VALUES ('slow', 0, '', '')
unsent cards|INSERT INTO outbox (delivery, config, channel, episode, due, attempts, card) VALUES ('d', '', 'c', '$episode', 0, 0, '{}')
queued runs|INSERT INTO runs (id, thread, config, queued_at, event) VALUES ('t', 't', '', 0, '{}'); INSERT INTO case_members VALUES ('$episode', 't', '', 0, NULL)
waiting proposals|${proposal//$'\n'/}; DELETE FROM episodes
unverified fixes|${proposal//$'\n'/}; INSERT INTO fixes (proposal, state, changed_at) VALUES ('p', 3, 0)
END
}

@test "what was never fed, a silence in force, and a person's ruling stay" {
    at 09:00
    receipts 9 9 | hook-ledger >/dev/null
    HOOK_NOW=2026-09-01T00:00:00Z prune
    equal "$(picked retention .kept)" '{"what no cursor has passed":1}'
    arrive 1 && end 1 && end 9
    hook-judge rule r1-00000 noise
    hook-judge silence --for 999d team=db
    hook-run
    months_pass
    prune
    equal "$(hook-ledger cat | jq -r .kind | uniq | paste -sd ' ')" 'event ruling silence prune'
    equal "$(hook-judge export | jq -r .title) $(hook-judge silence list | jq -r .matchers)" 'Alert 1 team=db'
}

@test "a session is forgotten with its conversation, and its key starts afresh" {
    start_agent
    script 'done'
    configure <<<$'[recv]\napi-token = sesame\nstart = none'
    at 09:00
    start_door
    begin() { ask /hooks/agent -H "$BEARER" -d '{"message":"Why?","sessionKey":"k"}'; }
    begin && hook-run 2>/dev/null && hook-run 2>/dev/null
    [ "$(sql 'SELECT count(*) FROM conversations')" -gt 0 ]
    months_pass
    prune
    equal "$(sql 'SELECT count(*) FROM conversations') $(sql 'SELECT count(*) FROM carded')" '0 0'
    equal "$(ask /sessions/k/final -H "$BEARER") $(begin) $(ask /sessions/k/final -H "$BEARER")" '404 200 202'
}

@test "pruning cannot hide a record unnoticed" {
    at 09:00
    note() { echo "{\"kind\":\"note\",\"id\":\"$1\",\"at\":\"2026-$2-01T00:00:00Z\"}"; }
    { note a 01 && note b 01 && note c 08; } | hook-ledger >/dev/null
    months_pass
    cp -R state unpruned
    prune
    equal "$(stored prune '[.actor, .kinds, .ranges]' | tail -1 | jq -c '.[0], .[2][-1][1]')" "\"$(id -un)\""$'\n2'
    mv state pruned
    while IFS='|' read -r fault change; do
        rm -rf state && cp -R pruned state && sql "$change"
        run -65 --separate-stderr hook-ledger verify
        contains "$stderr" "$fault"
    done <<'END'
3 (c): its contents were removed|DELETE FROM contents WHERE position = 3; INSERT INTO prunings VALUES (3, 4)
1 (a): its contents were removed|DELETE FROM contents WHERE position = 4
its entry in the index|UPDATE records SET kind = 'call' WHERE position = 2
its contents were changed|UPDATE contents SET line = replace(line, 'actor":"', 'actor":"x') WHERE position = 4
END
    run -65 hook-ledger < <(stored prune '.id = "forged"')

    rm -r state && mv unpruned state
    sql "UPDATE contents SET line = line || ' ' WHERE position = 1"
    run -65 --separate-stderr hook-ledger prune
    contains "$stderr" 'record 1 (a): its contents were changed; pruning stopped'
    equal "$(count note)" 3
    run -64 hook-ledger prune --keep 30
}

@test "two prunes take turns with each other and with a pipeline" {
    at 09:00
    jq -cn 'range(8000) | {kind: "note", id: "n\(.)", at: "2026-01-01T00:00:00Z"}' | hook-ledger >/dev/null
    months_pass
    hook-ledger prune >first &
    local first=$!
    hook-ledger prune >second &
    local second=$!
    receipts 1 20 | hook-ledger | hook-adapt | hook-judge >/dev/null
    wait "$first" && wait "$second"
    equal "$(jq -s 'map(.records) | add' first second) $(count note) $(count event)" '8000 0 20'
    [ "$(count prune)" -ge 8 ]
    equal "$(hook-ledger verify | jq .pruned)" 8000
}
