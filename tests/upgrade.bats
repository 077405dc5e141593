#!/usr/bin/env bats
# The ledger that each release wrote, in tests/ledgers, opened by this one. story.bats there tells
# what is in them. If one of these fails, mend the code with a migration; never the ledger.
# shellcheck disable=SC2154 # bats sets output.

load pipeline
load door
load board

# for_each_release FUNCTION runs it in a folder of its own, on a copy of the ledger, with its clock.
for_each_release() {
    for KEPT in "$ROOT"/tests/ledgers/*/; do
        echo "the ledger in $KEPT"
        cd "$(mktemp -d "$BATS_TEST_TMPDIR/XXXXXX")" || return
        export HOOK_STATE=$PWD/state HOOK_CONFIG=$PWD/hookline.conf
        HOOK_NOW=$(said .now)
        export HOOK_NOW
        mkdir -m 700 state
        gzip -dc "$KEPT/ledger.db.gz" >state/ledger.db
        cp "$KEPT/node.pub" state
        printf '%s\n' '[recv]' 'start = none' >hookline.conf
        "$1"
    done
}

said() { jq -cr "$1" "$KEPT/said.json"; }
episode_of() { stored event "select(.rule == \"$1\").episode" | head -n 1; }
verifies() {
    equal "$(hook-ledger verify --key "$KEPT/node.pub" "$KEPT/checkpoint.json" |
        jq -c '[.intact, .checkpoints_held, .pruned > 0]')" '[true,1,true]'
}

reads_whole() {
    verifies
    equal "$(hook-ledger cat | sha256sum)" "$(said .sum)  -"
    equal "$(hook-ledger feed | jq -s 'map(select(.kind != "mark")) | length')" "$(said .feed)"
    equal "$(hook-ledger board --limit 100 | jq -r 'select(.kind == "episode") | "\(.episode) \(.status) \(.title)"')" \
        "$(said '.board[]')"
    for episode in $(said '.board[] | split(" ")[0]'); do hook-ledger trace --text "$episode" >/dev/null; done
    equal "$(hook-ledger trace "$(episode_of QueueLong)" | jq -r .kind | sort -u | xargs)" \
        'ack approval call delivery draft event execution press proposal receipt report revision ruling suggestion verification'
    equal "$(hook-ledger cat -k event -s café | jq -r .body)" $'Café ☕ "quoted"\nand a second line'
    contains "$(hook-ledger why --text "$(episode_of OldDisk)")" silence
    hook-ledger export "$(episode_of QueueLong)" audit >/dev/null
    equal "$(hook-ledger verify audit | jq -r ".signatures[].actor")" oncall
}

@test "each release's ledger verifies, and gives the records, the feed and the board that it gave then" {
    for_each_release reads_whole
    [ -d "$ROOT/tests/ledgers/$(hook-ledger --version | cut -d' ' -f3)" ] ||
        { echo 'this version has no ledger yet: run tests/ledgers/run' >&2 && false; }
}

remembers() {
    equal "$(hook-approve list | jq -r 'select(.rule == "CacheCold").steps[].argv[1]')" cache
    equal "$(hook-judge silence list | jq -r .matchers)" rule=OldDisk
    equal "$(hook-probe list -a | wc -l)" "$(said .kinds.report)"
    contains "$(hook-probe memory search exhausted | jq -r .title)" 'SiteDown on db-1'
    equal "$(hook-probe memory | wc -l) $(hook-probe runbook | jq -r 'select(.kind == "draft").target')" '1 known'
    contains "$(hook-guard lesson search --text postgres)" 'Query the replica'
    equal "$(hook-post status -a | jq -r '.agent + " " + .state')" 'coder ended'
    equal "$(hook-board list | jq -c '[.name, .sessions]')" '["oncall",1]'
    equal "$(hook-ledger stats | jq -c 'select(.kind == "stats").held')" '{"inhibited":1,"silenced":1}'
    contains "$(hook-ledger metrics)" hookline_

    start_board
    sign_in newcomer
    shows 'SiteDown on db-1'
    kill "$BOARD"
}

@test "what each subject kept in its own tables is still known" {
    for_each_release remembers
}

carries_on() {
    local before
    start_webhook
    printf '%s\n' '[channel ops]' 'type = webhook' "url = $WEBHOOK/ops" \
        '[inhibit host]' 'source = rule=HostDown' 'target = rule=SiteSlow' >>hookline.conf
    # Queued work belongs to its configuration's path, which a real upgrade would not change.
    sql "UPDATE outbox SET config = '$HOOK_CONFIG'"
    before=$(count call)$(count execution)
    HOOK_NOW=2026-05-04T12:10:00Z
    hook-run
    equal "$(arrived ops '"\(.kind):\(.rule)"' | tr ' ' '\n' | sort | xargs)" \
        'report:SiteDown verdict:SiteDown verdict:Unread'

    # All of it may be fed again, and nothing is sent, paid for or run twice.
    hook-ledger feed | hook-adapt | hook-judge | hook-probe | hook-approve | hook-notify | hook-ledger >/dev/null
    equal "$(wc -l <hooks/requests) $(count call)$(count execution)" "3 $before"

    for alert in '"OldDisk"' '"SiteSlow"' '"SiteDown", status: "resolved"'; do
        receipts 1 1 "({rule: $alert} | . + {fingerprint: .rule})" |
            jq -c ".source = \"prom\" | .id = \"r$RANDOM$RANDOM\" | .at = \"$HOOK_NOW\"" | hook-ledger >/dev/null
    done
    hook-run
    equal "$(stored event '"\(.held) \(.episode)"' | tail -n 3)" \
        "silenced $(episode_of OldDisk)"$'\n'"inhibited $(episode_of SiteSlow)"$'\n'"null $(episode_of SiteDown)"
    equal "$(hook-approve thaw --json | jq .frozen)" false
    verifies

    HOOK_NOW=2027-05-04T12:00:00Z
    hook-run
    (($(hook-ledger prune | jq 'select(.kind == "retention").records') > 0))
    verifies
}

@test "a pipeline carries on from each: what waited is done, once, and old episodes end and are pruned" {
    for_each_release carries_on
}
