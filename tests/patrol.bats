#!/usr/bin/env bats
# hook-patrol, with the shipped briefs, on histories that the real judge made.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load agent
load door

patrol() { run -0 --separate-stderr hook-patrol "$1"; }
last_report() { stored report "$1" | tail -1; }

# spells STATUS TIME JSON... judges an event for each JSON at that time.
spells() {
    at "$2"
    printf '%s\n' "${@:3}" | jq -c --arg status "$1" '{kind: "event", id: "\($ENV.HOOK_NOW)\(.rule)\(.host)",
        at: $ENV.HOOK_NOW, source: "test", $status, level: "medium", title: "\(.rule) is high", labels: {},
        fingerprint: "\(.rule)\(.host // "")"} + .' | hook-judge >/dev/null
}

# nights JSON... makes each fire around midnight, for five nights.
nights() {
    for day in 1 2 3 4 5; do
        spells firing "0${day}T23:5$day" "$@"
        spells resolved "0$((day + 1))T00:2$day" "$@"
    done
    at 06T09:00
}

hosts() { jq -cn --arg rule "$1" "range($2) | {\$rule, host: .}"; }

@test "the noise patrol compares two weeks, and speaks only of a change" {
    spells firing 02T09:00 "$(hosts Disk 4)"
    spells resolved 02T10:00 "$(hosts Disk 4)"
    patrol noise
    equal "$output$stderr" ''
    contains "$(last_report .conclusion)" 'no earlier week'

    spells firing 10T09:00 "$(hosts Disk 5)"
    patrol noise
    equal "$output$stderr $(last_report .held)" ' nothing found'
    contains "$(last_report .conclusion)" 'about level: 5 alerts'

    spells firing 10T09:30 "$(hosts Disk 5)" "$(hosts Load 7)"
    patrol noise
    contains "$stderr" 'The noise is going up'
    equal "$(last_report .conclusion)" 'The noise is going up: 12 alerts got through this week, against 4 the week before. Of the noisiest rules, Load rose most, from 0 to 7.'
    contains "$(last_report '.observed[0].quote | gsub(" +"; " ") | tojson')" '\n 17 4 alerts received\n 12 4 episodes\n'
    equal "$(last_report '.observed[1].call')" "$(stored call .id | tail -1)"

    # The counts outlive the records.
    at 12T09:00
    hook-run 2>/dev/null
    at 18T09:00
    hook-ledger prune --keep 1d
    equal "$(stored event 'select(.status == "firing" and .source == "test")')" ''
    patrol noise
    contains "$(last_report .conclusion)" 'going down: 0 alerts got through this week, against 12 the week before. Of the noisiest rules, Load fell most, from 7 to 0.'
}

@test "the nightly patrol proposes a section that works, and only for what nobody needs" {
    nights '{"rule":"Backup \"x\" #1"}' '{"rule":"Grave","level":"critical"}' '{"rule":"Wanted"}' '{"rule":"Ruled"}'
    hook-judge rule 2026-03-01T23:51:00ZWantednull useful
    hook-judge rule 2026-03-01T23:51:00ZRulednull noise
    patrol nightly
    contains "$stderr" 'Nothing has been silenced.'
    local sections
    sections=$(last_report '.observed[1].quote | tojson' | jq -r .)
    equal "$(grep -c '^from = 23:30$' <<<"$sections") $(grep -c '^to = 00:45$' <<<"$sections")" '2 2'
    lacks "$sections" Grave
    lacks "$sections" Wanted
    patrol nightly
    equal "$(stored ruling 'select(.inferred) | [.rule, .ruling, .actor]')" '["Backup \"x\" #1","noise","patrol"]'
    equal "$(count silence)" 0

    # The inferred ruling hides nothing. The section does, at its hours alone.
    spells firing 06T12:00 '{"rule":"Backup \"x\" #1"}'
    spells resolved 06T12:05 '{"rule":"Backup \"x\" #1"}'
    equal "$(stored event .held | tail -2 | head -1)" null
    configure <<<"$sections"
    patrol nightly
    equal "$stderr$(last_report .conclusion)" 'No nightly condition should be silenced.'
    spells firing 06T23:55 '{"rule":"Backup \"x\" #1"}' '{"rule":"Grave"}'
    equal "$(stored event .held | tail -2 | paste -sd ' ')" 'silenced null'
}

@test "what comes at any hour is not nightly, though the noise patrol may rule on it" {
    for time in 01T01 02T05 03T09 04T13 05T17; do
        spells firing "$time:00" '{"rule":"Random"}'
        spells resolved "$time:10" '{"rule":"Random"}'
    done
    patrol nightly
    equal "$stderr$(count ruling)" 0
    patrol noise
    equal "$(stored ruling '[.ruling, .inferred]')" '["noise",true]'
    hook-judge rule "$(stored ruling .episode)" useful
    equal "$(hook-judge export --inferred | jq .expect.wake)" true
}

@test "a model goes on from the figures, and a sender cannot pose as a patrol" {
    nights '{"rule":"Backup"}'
    configure <<<$'[source patrol]\nauth = none\n[recv]\nstart = none'
    start_door
    post patrol '{"title":"Nightly","level":"high","labels":{"patrol":"nightly"},"receipt":null}'
    hook-run 2>/dev/null
    equal "$(count report) $(count ruling) $(stored call 'select(.what == "nightly")')" '1 0 '

    start_agent
    script '{report: {conclusion: "It is the backup.", observed: [{text: "Paste this.", call: "c2", quote: "from = 23:30"}]}}'
    patrol noise
    equal "$stderr$(calls)" 0 # There is no news, so no model is paid.
    patrol nightly
    contains "$(told 1)" 'look for what runs at that hour'
    contains "$(told 1)" '5 days, 23:30 to 00:45 UTC: Backup is high'
    contains "$stderr" 'It is the backup.'
    equal "$(last_report '[.unverified, .observed[0].quote]')" '[0,"from = 23:30"]'
}

@test "the health check names what is nearly full, and its card follows what it found" {
    mkdir fake
    printf '%s\n' '#!/bin/sh' 'echo Filesystem 1024-blocks; echo "/dev/a 100 93 7 93% /srv/my data"; echo /dev/b 100 89 11 89% /' >fake/df
    chmod +x fake/df
    equal "$(PATH=$PWD/fake:$PATH sh "$ROOT/lib/patrol/patrol/health.sh" | grep 'has used')" \
        'trouble: /srv/my data has used 93% of its space'
    patrol health
    contains "$(stored call .output)" 'memory available:'
    if stored call .output | grep -q '^trouble: '; then
        contains "$stderr" 'Is this host about to run out'
    else
        equal "$stderr$(last_report .held)" 'nothing found'
    fi
    run -64 hook-patrol nonesuch
    run -66 hook-patrol nonesuch.md
}

@test "a chore that fails is told once, and so is its recovery" {
    run -0 hook-patrol selftest
    equal "$output" ''
    sqlite3 state/ledger.db "UPDATE contents SET line = line || ' ' WHERE position = 1"
    run -65 hook-patrol retention --keep 90d
    contains "$output" 'could not be verified and pruned'
    contains "$output" 'record 1'
    run -65 hook-patrol retention
    equal "$output" ''
    sqlite3 state/ledger.db "UPDATE contents SET line = rtrim(line) WHERE position = 1"
    run -0 hook-patrol retention
    contains "$output" RESOLVED

    configure <<<$'[posture too-wide]\nrun = true'
    run ! hook-patrol selftest
    contains "$output" "hookline's selftest fails"
}
