#!/usr/bin/env bats
# Episodes, the rule floor and the gates. No model is configured.
# shellcheck disable=SC2154 # bats sets stderr.

load judge

setup() {
    common_setup
    configure <<<$'[recv]\nstart = none'
    at 09:00
}

raised() { picked event 'select(.raised) | [.status, .held]'; }
silence() { hook-judge silence "$@" | jq -r 'select(.kind == "silence").id'; }
DB='{fingerprint: "db", labels: {team: "db"}}'

@test "a firing opens an episode, its recovery closes it, and the next firing opens another" {
    is_held null
    first=$(picked event .episode)
    equal "$(verdict '[.route, .importance, .wake, .cost_usd, .degraded]')" '["rule","high",true,0,"no model is configured"]'
    equal "$(picked event '.gates | map(.gate + ":" + .result) | join(" ")')" \
        "repeat:pass silenced:pass inhibited:pass flapping:pass quiet:pass"
    recover '{level: "medium", level_stated: false}'
    equal "$(picked event '[.episode, .held, .level, .verdict.route, .verdict.importance]')" \
        "[\"$first\",null,\"high\",\"recovery\",\"high\"]"
    is_held null
    [ "$(picked event .episode)" != "$first" ]
}

@test "the floor keeps the sender's level, and only ever raises it" {
    while IFS='|' read -r level title expected; do
        judge "{level: \"$level\", title: \"$title\", fingerprint: \"$title\"}"
        equal "$title: $(verdict .importance)" "$title: $expected"
    done <<'END'
critical|Just a test, all is fine|critical
info|Deployment finished|info
low|db-1 is DOWN|high
low|KubeContainerOOMKilled|high
medium|Possible data loss on db-1|critical
info|Planned outage tonight|info
low|Download is slow|low
END
}

@test "an id met again gets the same line, and is stored once" {
    event e1 >input
    first=$(hook-judge <input)
    at 10:00
    equal "$(cat input input | hook-judge)" "$first"$'\n'"$first"
    equal "$(hook-ledger cat)" "$first"
}

@test "an event that was stored before it was judged is still judged once" {
    event e1 | hook-ledger >input
    first=$(hook-judge <input)
    equal "$(jq -c '[.held, .verdict.route]' <<<"$first")" '[null,"rule"]'
    equal "$(hook-judge <input)" "$first"
}

@test "an event cannot bring its own verdict, and keeps every other field as written" {
    line='{"kind":"event","id":"e1","at":"x","title":"T","held":"quiet","episode":"mine","verdict":{"importance":"info"},"n":12345678901234567890123}'
    run -0 hook-judge <<<"$line"
    equal "$(picked event '[.held, .verdict.importance, .episode == "mine"]')" '[null,"medium",false]'
    contains "$output" '"n":12345678901234567890123'
}

@test "a restatement is held unless its level rose, and sources are kept apart" {
    is_held null '{level: "medium"}'
    is_held repeat '{level: "medium", title: "Other words"}'
    is_held null '{level: "critical"}'
    is_held repeat '{level: "high"}'
    is_held null '{source: "other"}'
    is_held null '{fingerprint: "job", recovers: false, rule: "backup.ok"}'
    is_held null '{fingerprint: "job", recovers: false, rule: "backup.failed"}'
}

@test "a recovery is held if nobody saw it fire, or has already heard" {
    is_held unseen '{status: "resolved"}'
    is_held null
    is_held null '{status: "resolved"}'
    is_held repeat '{status: "resolved"}'
}

@test "a late or resent firing does not reopen a closed episode, but a new one does" {
    old='{started_at: "2026-03-02T08:50:00Z"}'
    is_held null "$old"
    recover "$old"
    is_held late "$old"
    is_held null '{started_at: "2026-03-02T08:59:00Z"}'
    is_held late "$old + {status: \"resolved\"}"
    is_held repeat
}

@test "an episode follows its latest firing's start, and a graver firing is never late" {
    began() { echo "{started_at: \"2026-03-02T08:$1:00Z\"} + ${2:-"{}"}"; }
    is_held null "$(began 10)"
    is_held repeat "$(began 20)"
    is_held late "$(began 10 '{status: "resolved"}')"
    is_held repeat "$(began 18)"
    is_held null "$(began 18 '{status: "resolved"}')"
    is_held null "$(began 18 '{level: "critical"}')"
}

@test "a firing that its own recovery overtook is late too, though not for ever" {
    old='{started_at: "2026-03-02T08:50:00Z"}'
    recover "$old"
    is_held late "$old"
    at 10:01
    is_held null "$old"
}

@test "an incident that is reopened with its first starting time is not late" {
    for type in triggered resolved reopened; do
        jq -cn --arg type "incident.$type" '{event: {event_type: $type, resource_type: "incident",
            data: {type: "incident", id: "Q1", title: "Down", created_at: "2026-03-02T08:00:00Z"}}}'
    done | hook-adapt | hook-judge >out
    equal "$(jq -r .held out | xargs)" "null null null"
}

@test "a silence holds what it matches, and a card comes if that still fires when it ends" {
    id=$(silence --for 2h --owner dba --reason "moving disks" team=db 'rule=~"Queue.*"')
    equal "$(hook-judge silence list | jq -c '[.id, .owner, .reason, .ends_at]')" \
        "[\"$id\",\"dba\",\"moving disks\",\"2026-03-02T11:00:00Z\"]"
    is_held silenced "$DB"
    equal "$(picked event '.gates[-1] | [.by, .until]')" "[\"$id\",\"2026-03-02T11:00:00Z\"]"
    is_held silenced "$DB + {fingerprint: \"passing\"}"
    is_held unseen "$DB + {fingerprint: \"passing\", status: \"resolved\"}"
    is_held null
    at 10:59
    tick
    equal "$output" ""
    at 11:00
    tick
    equal "$(picked event '[.fingerprint, .held]')" '["db",null]'
    contains "$(hook-notify <<<"$output" 2>&1 >/dev/null)" "Its silence has ended, and it is still firing."
    tick
    equal "$output$(hook-judge silence list)" ""
    is_held repeat "$DB"
}

@test "an alert that fired before its silence gets one card when that is expired, and its recovery" {
    is_held null "$DB"
    at 09:05
    id=$(silence team=db)
    is_held silenced "$DB + {level: \"critical\"}"
    hook-judge silence expire "${id:0:20}"
    tick
    equal "$(raised)" '["firing",null]'
    run -66 hook-judge silence expire "$id"
    silence team=db
    is_held null "$DB + {status: \"resolved\"}"
}

@test "a storm too large for one commit is acknowledged whole, and recalled whole after a silence" {
    events 1500 '{rule: (if . % 3 == 0 then "Acked" else "Other" end)}' | hook-judge >/dev/null
    equal "$(hook-judge ack Acked | wc -l) $(hook-ledger cat -k ack | wc -l)" '500 500'
    at 09:05
    silence rule=Other
    at 11:00
    equal "$(hook-judge </dev/null | jq -r 'select(.held == null).fingerprint' | sort | uniq -u | wc -l)" 1000
    equal "$(hook-judge </dev/null)" ''
}

@test "when one silence ends inside another, no card comes until the last has" {
    is_held null "$DB"
    silence --for 1h team=db
    silence --until 2026-03-02T12:00:00Z team=db
    at 10:00
    tick
    equal "$(raised)" '["firing","silenced"]'
    at 12:00
    tick
    equal "$(raised)" '["firing",null]'
}

@test "an alert that is never restated does not expire behind a long silence" {
    silence add --for 3d team=db
    is_held silenced "$DB"
    at 04T09:00
    tick
    equal "$output" ""
    at 05T09:00
    tick
    equal "$(raised)" '["firing",null]'
}

@test "a rise in level behind a silence is still news after it, even to one who acked" {
    is_held null "$DB + {level: \"medium\"}"
    hook-judge ack team=db
    silence --for 10m team=db
    is_held silenced "$DB + {level: \"critical\"}"
    at 09:10
    tick
    equal "$(picked event '[.level, .held]')" '["critical",null]'
}

@test "the card at a silence's end tells the latest level, and a later rise pages" {
    silence --for 10m team=db
    is_held silenced "$DB + {level: \"critical\"}"
    is_held silenced "$DB + {level: \"medium\"}"
    at 09:10
    tick
    equal "$(picked event '[.level, .held]')" '["medium",null]'
    is_held null "$DB + {level: \"critical\"}"
}

@test "a running judge obeys a new silence" {
    feed_from_pipe hook-judge
    event e1 >&8
    eventually test -s out
    silence team=db
    event e2 "$DB" >&8
    eventually grep -q '"held":"silenced"' out
}

@test "a running judge lets go of a silence that is expired while a newer one stands" {
    id=$(silence team=db)
    silence team=web
    feed_from_pipe hook-judge
    event e1 "$DB" >&8
    eventually grep -q '"held":"silenced"' out
    hook-judge silence expire "$id"
    exec 8>&-
    wait "$PID"
    output=$(<out)
    equal "$(raised)" '["firing",null]'
}

@test "of two judges that find the configuration broken together, one raises the alert" {
    tick
    printf '[silence s]\nmatch = (\n' >>"$HOOK_CONFIG"
    feed_from_pipe sqlite3 "$HOOK_STATE/ledger.db"
    echo "BEGIN IMMEDIATE; SELECT 'locked';" >&8
    eventually grep -q locked out
    HOOK_SALVAGE=1 background hook-judge </dev/null >one 8>&-
    first=$PID
    HOOK_SALVAGE=1 background hook-judge </dev/null >two 8>&-
    # One has the turn and the other waits for it, so both have looked.
    eventually grep -q -- "-> .*:$(stat -c %i "$HOOK_STATE/locks") " /proc/locks
    exec 8>&-
    wait "$first" "$PID"
    equal "$(jq -r .rule one two)" HooklineBrokenConfiguration
}

@test "a preview lists what would be silenced and stores nothing; a careless silence is refused" {
    judge "$DB"
    judge
    run -0 hook-judge silence --preview team=db
    equal "$(jq -r '.kind + " " + .fingerprint' <<<"$output")" "match db"
    run -64 hook-judge silence 'team!=db'
    run -64 hook-judge silence team
    run -64 hook-judge silence --for soon team=db
    run -64 hook-judge silence --until 2020-01-01T00:00:00Z team=db
    equal "$(count silence)" 0
}

@test "a recurring window keeps its zone's wall clock, across midnight and a change of clocks" {
    configure <<<$'[silence backups]\nmatch = team=db\ndays = Fri-Sat\nfrom = 23:00\nto = 04:00\nzone = Europe/Berlin'
    try() { at "$1"; is_held "$2" "$DB + {fingerprint: \"$1\"}"; }
    try 26T22:30 null # Thursday
    try 27T21:59 null
    try 27T22:00 silenced
    equal "$(hook-judge silence list --text)" "[silence backups]  until 2026-03-28T03:00:00Z  team=db  "
    try 28T02:59 silenced
    at 28T03:00
    tick
    equal "$(picked event 'select(.status == "firing").held' | xargs)" "null null"
    try 29T01:59 silenced # Summer time began an hour ago.
    try 29T02:00 null
    try 29T21:30 null # Sunday
}

@test "a window with an unknown zone, day or time is a configuration error" {
    for key in 'zone = Europe/Nowhere' 'days = mon-fry' 'from = 25:00'; do
        run -78 hook-judge -c <(printf '[silence a]\nmatch = a=b\n%s\n' "$key") </dev/null
        contains "$output" ":3: ${key%% *}: "
    done
}

@test "a source inhibits its targets with equal labels, and they are told of when it ends" {
    down='{rule: "HostDown", fingerprint: "down", labels: {host: "a"}}'
    is_held null "$down" # Before the rule is written.
    configure <<<$'[inhibit host]\nsource = rule=HostDown\ntarget = host=~".+"\nequal = host'
    is_held inhibited '{fingerprint: "a", labels: {host: "a"}}'
    is_held null '{fingerprint: "b", labels: {host: "b"}}'
    is_held null "$down + {fingerprint: \"twin\"}"
    recover "$down"
    equal "$(raised)" '["firing","inhibited"]'
    recover "$down + {fingerprint: \"twin\"}"
    equal "$(picked event 'select(.raised) | [.fingerprint, .held]')" '["a",null]'
}

@test "an experiment at a prompt inhibits nothing real, and two rules cannot hide each other" {
    configure <<<$'[inhibit ab]\nsource = rule=A\ntarget = rule=B\n[inhibit ba]\nsource = rule=B\ntarget = rule=A'
    is_held null '{rule: "A", source: "stdin"}'
    is_held null '{rule: "B", fingerprint: "b"}'
    is_held inhibited '{rule: "A", fingerprint: "a"}'
    is_held null '{rule: "B", fingerprint: "b", level: "critical"}'
}

@test "flapping gives one notice, and the episode stays open until it settles" {
    for minute in 10 11 12 13 14 15 16 17; do
        at "09:$minute"
        judge
        recover
    done
    equal "$(stored event '.held // (if .notice then "notice" else "card" end)' | uniq -c | xargs)" "6 card 1 notice 9 flapping"
    equal "$(stored event .episode | uniq | wc -l)" 4
    at 09:31
    tick
    equal "$output" ""
    at 09:32
    tick
    equal "$(raised)" '["resolved",null]'
    at 10:00
    is_held null
    equal "$(picked event .notice)" null
}

@test "a flapping alert settles in the usual time after the clock is put back" {
    at 09T09:00
    for _ in 1 2 3 4; do judge; recover; done
    at 09:00
    tick
    equal "$output" ""
    at 09:15
    tick
    equal "$(raised)" '["resolved",null]'
}

@test "a flapping alert still pages when its level rises, and says so if it settles firing" {
    for _ in 1 2 3 4 5; do judge; recover; done
    is_held null '{level: "critical"}'
    at 09:15
    tick
    equal "$(picked event '[.status, .held, .notice]')" '["firing",null,"It has stopped flapping, and is still firing."]'
    is_held null '{status: "resolved"}'
}

@test "an episode not heard of for 25 hours expires, says so, and is no recovery" {
    judge
    at 20:00
    judge
    at 03T20:59
    tick
    equal "$output" ""
    at 03T21:00
    tick
    equal "$(raised)" '["expired",null]'
    run -0 --separate-stderr hook-notify < <(hook-probe <<<"$output")
    contains "$stderr" "EXPIRED  Queue is long"
    contains "$stderr" "That is not a recovery."
    equal "$(count report)" 0
    is_held null
}

@test "a restatement after the expiry pages anew even if no tick came, and a log line expires quietly" {
    judge
    judge '{fingerprint: "log", recovers: false}'
    at 04T09:00
    is_held null
    equal "$(picked event '[.fingerprint, .status, .held]' | xargs)" "[f1,expired,null] [f1,firing,null] [log,expired,one-off]"
}

@test "an event that the judge raised is fed, and its card goes out once" {
    judge
    at 04T09:00
    tick
    run -0 hook-run
    contains "$output" EXPIRED
    sql 'DELETE FROM cursors'
    run -0 hook-run
    equal "$output" ""
}

@test "ack takes an episode, its group or matchers, and lasts until the episode ends" {
    judge '{fingerprint: "a", level: "low"}'
    episode=$(picked event .episode)
    judge '{fingerprint: "b"}'
    judge "$DB + {rule: \"Other\"}"
    acked() { hook-judge ack "$@" | jq -r .fingerprint | sort | xargs; }
    equal "$(acked --reason mine "$episode")" a
    equal "$(stored ack '[.actor, .reason, .episode]')" "[\"$(id -un)\",\"mine\",\"$episode\"]"
    equal "$(acked --group "$episode"), $(acked QueueLong), $(acked team=db)" "a b, a b, db"
    run -66 hook-judge ack team=web
    is_held acked '{fingerprint: "a", level: "high"}'
    is_held null '{fingerprint: "a", level: "critical"}'
    is_held null '{fingerprint: "a", status: "resolved"}'
    run -66 hook-judge ack "$episode"
    is_held null '{fingerprint: "a", level: "low"}'
    is_held null '{fingerprint: "a", level: "high"}'
}

@test "a heartbeat fires when Watchdog goes quiet, once, and recovers when it is back" {
    configure <<<$'[heartbeat Watchdog]\nevery = 5m\ngrace = 2m'
    beat() { is_held heartbeat "{rule: \"Watchdog\", at: \"$HOOK_NOW\"}"; }
    beat
    at 09:07
    tick
    equal "$output" ""
    at 09:08
    tick
    equal "$(picked event '[.title, .level, .held]')" '["No heartbeat from Watchdog","critical",null]'
    at 05T09:00
    tick
    equal "$output" ""
    beat
    equal "$(raised)" '["resolved",null]'
}

@test "an alert that only resembles a heartbeat's name is still an alert" {
    configure <<<$'[heartbeat backup]\nevery = 1d\nuser = backup\n[heartbeat sync]\nevery = 1d'
    is_held null '{rule: "backup"}'
    is_held null '{rule: "Sync", fingerprint: "sync"}'
}

@test "a heartbeat that was never seen fires too, but not while the feed is behind" {
    configure <<<$'[heartbeat backup]\nevery = 1h\nlevel = high'
    tick
    at 10:02
    run -0 hook-judge <<<'{"kind":"mark","id":"m","at":"x","behind":true}'
    equal "$(raised)" ""
    tick
    contains "$(picked event .body)" "has never been heard"
}

@test "a dry run shows what a new configuration would have done, and changes nothing" {
    judge '{at: "2026-03-02T09:00:00Z", rule: "HostDown", fingerprint: "down"}'
    judge '{at: "2026-03-02T09:00:00Z"}'
    before=$(sql .dump)
    printf '[inhibit a]\nsource = rule=HostDown\ntarget = rule=QueueLong\n' >new.conf
    mkdir scratch
    TMPDIR=$PWD/scratch run -0 hook-judge -n -c new.conf </dev/null
    equal "$(picked event '[.id, .held, .was.held, .changed]' | xargs)" "[e1,null,null,false] [e2,inhibited,null,true]"
    equal "$(picked rehearsal '[.events, .changed, .sent]')" "[2,1,1]"
    contains "$(on_terminal '' '' hook-judge -n -c new.conf)" "high/sent -> high/inhibited  firing: Queue is long"
    equal "$(event new '{fingerprint: "new"}' | hook-judge -n -c new.conf | jq -r .held)" inhibited
    equal "$(sql .dump)$(ls scratch)" "$before"
}

@test "a dry run with the same configuration changes no outcome, and needs no ledger" {
    equal "$(event e0 | hook-judge -n | jq -r .verdict.route)" rule
    [ ! -e "$HOOK_STATE" ]
    silence --for 10m team=db
    for minute in 01 02 03 04 05 20; do
        at "09:$minute"
        tick
        judge "{at: \"$HOOK_NOW\"}"
        recover "{at: \"$HOOK_NOW\"}"
        judge "$DB + {at: \"$HOOK_NOW\", fingerprint: \"$minute\"}"
    done
    equal "$(hook-judge -n </dev/null | jq 'select(.kind == "rehearsal").changed')" 0
}

@test "after any mix of firings, silences, inhibition and flapping, people's last card is true" {
    configure <<<$'[inhibit a]\nsource = rule=HostDown\ntarget = rule=QueueLong'
    for seed in 1 2 3 4 5 6; do
        HOOK_STATE=$PWD/state$seed python3 "$ROOT/tests/helpers/weather.py" "$seed"
    done
}
