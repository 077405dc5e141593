#!/usr/bin/env bats
# What holds for any input, tried on input drawn from a seed. SEED=$RANDOM tries another.
# shellcheck disable=SC2030,SC2031 # Each test has a ledger of its own.

load judge
load door

SEED=${SEED:-1}
STAGES=(hook-adapt hook-judge hook-probe hook-approve hook-notify hook-ledger)

setup_file() { echo "# SEED=$SEED" >&3; }

setup() {
    common_setup
    clock 09:00:00
    configure <<<$'[probe]\nlevels = none'
}

chance() { python3 -S "$ROOT/tests/helpers/chance.py" "$SEED" "$@"; }

pipeline() {
    set -o pipefail
    hook-adapt | hook-judge | hook-probe | hook-approve | hook-notify 2>>cards | hook-ledger
}

# The fate of each stored event, less the names of episodes.
fates() { stored event '[.id, .status, .fingerprint, .held, .verdict.route]'; }

@test "records of unknown kinds pass every stage byte for byte, in order" {
    chance notes 500 >in
    for stage in "${STAGES[@]}"; do
        "$stage" <in >out
        cmp out in
    done
}

@test "an event's unknown members pass the pipeline, and are stored, just as they were written" {
    chance extras 200 >both
    sed -n 'n;p' both >members
    sed -n 'p;n' both | pipeline >out
    grep -aoFf members out | cmp - members
    hook-ledger cat -k event | grep -aoFf members | cmp - members
}

@test "among lines that were cut short, each whole one passes and each cut one is kept in a reject" {
    chance notes 300 >whole
    chance damage <whole >in
    grep -axFf whole in >intact
    LC_ALL=C grep -avxFf whole in >broken
    for stage in "${STAGES[@]:1}"; do
        "$stage" <in >out 2>/dev/null || equal "$?" 65
        grep -av '^{"kind":"reject"' out | cmp - intact
        grep -a '^{"kind":"reject"' out | python3 -Sc 'import base64, json, sys
for reject in map(json.loads, sys.stdin.buffer):
    kept = base64.b64decode(reject.get("input_base64", "")) or reject["input"].encode()
    sys.stdout.buffer.write(kept + b"\n")' | cmp - broken
    done
}

@test "feeding everything again stores nothing and sends nothing" {
    chance receipts 200 >in
    pipeline <in >first
    hook-ledger cat >stored
    cp cards sent
    [ -s sent ]
    pipeline <in >second
    hook-ledger cat | cmp - stored
    cmp cards sent
    cmp <(grep '^{"kind":"event"' first) <(grep '^{"kind":"event"' second)
}

@test "a feed that keeps going back over its lines gives each alert the same fate" {
    chance receipts 200 >in
    pipeline <in >/dev/null
    fates >expected
    equal "$(wc -l <expected)" 200
    export HOOK_STATE=$PWD/other
    chance repeat <in | pipeline >/dev/null
    fates | diff - expected
}

@test "wherever input is split, a filter prints the same" {
    chance receipts 30 | sed 's/$/\r/' >in
    hook-adapt <in >events
    chance pieces <in | hook-adapt | cmp - events
    iconv -f UTF-8 -t UTF-16 in | chance pieces | hook-adapt | cmp - events
    hook-judge <events >judged
    chance pieces <events | HOOK_STATE=$PWD/other hook-judge | cmp - judged
}

@test "wherever requests are split, the door stores the same bodies" {
    configure_door
    chance requests 20 >in
    hook-recv <in >/dev/null
    stored receipt '.body | tojson' >expected
    equal "$(wc -l <expected)" 20
    export HOOK_STATE=$PWD/other
    chance pieces <in | hook-recv >/dev/null
    stored receipt '.body | tojson' | diff - expected
}

@test "a fingerprint lasts through restatement and recovery in any order of labels, and is its own" {
    chance conditions 300 | hook-adapt >events
    equal "$(tally .status events)" "900 firing 300 resolved"
    jq -r .fingerprint events >prints
    equal "$(uniq -c prints | awk '{ print $1 }' | sort -u)" 4
    equal "$(sort -u prints | wc -l)" 300
}

@test "a mark never overtakes a receipt or its event, while a model answers in its own order" {
    start_model
    use_model anthropic
    configure <<<$'[probe]\nlevels = none'
    chance receipts 100 | pipeline >out
    has_calls 5
    jq -r 'select(.kind | IN("receipt", "event", "mark")).id' out >ids
    equal "$(grep -c '^r....-' ids)" 100
    equal "$(awk '{ number = substr($0, 2, 4) + 0 }
        marks > 0 && number <= marked { print $0, "came after", marked }
        /^m/ { marks++; marked = number }' ids)" ""
    equal "$(tail -n 1 ids)" m0099
}
