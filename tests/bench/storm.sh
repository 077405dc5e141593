#!/bin/bash
# What people do in a storm: look at the board, silence it, and acknowledge a whole rule.
. tests/bench/common.bash
. tests/bench/answers.bash
count=20000 of_rule=3000
export HOOK_CONFIG=$scratch/hookline.conf
printf '%s\n' '[recv]' 'start = none' >"$HOOK_CONFIG"

expect_waiting() { grep -q "$1" "$scratch/out" || die "the board says: $(head -n 1 "$scratch/out")"; }

# writer_waits WHAT COMMAND...
writer_waits() {
    local waited
    waited=$(python3 tests/bench/turn.py "$HOOK_STATE" "${@:2}" 2>"$scratch/out")
    row "$1" "$waited ms" '' '<= 10'
}

awk -v count="$count" -v of_rule="$of_rule" 'BEGIN {
    for (n = 0; n < count; n++) {
        printf "{\"title\":\"Disk on db-%d is 94%% full\",\"body\":\"/var has 3.1 GiB left.\",", n
        printf "\"level\":\"high\",\"rule\":\"Rule%d\",", n / of_rule
        printf "\"labels\":{\"instance\":\"db-%d.example.com:9100\",\"job\":\"node\",\"mountpoint\":\"/var\"}}\n", n
    }
}' | hook-adapt -s prom | hook-judge >"$scratch/judged"

quick "board, $count alerts waiting" hook-ledger board --text
expect_waiting "$count alerts to acknowledge"
hook-judge silence --for 1h 'job="node"' >/dev/null
quick 'and all of them silenced' hook-ledger board --text
expect_waiting 'Nothing waits'

sign_in
ask_for ''
key=$(serve | sed -n 's/.*name="key" value="\([^"]*\)".*/\1/p' | sed -n 1p)
ask_for '' "key=$key&action=ack-rule&target=$(head -n 1 "$scratch/judged" | jq -r .episode)"
writer_waits "a wait, as the board acks $of_rule" hook-board <"$scratch/request"
answered 303
hook-ledger cat -k press >"$scratch/press"
writer_waits 'as the judge carries that out' hook-judge <"$scratch/press"
writer_waits 'as hook-judge ack does the same' hook-judge ack Rule1
[ "$(hook-ledger cat -k ack | wc -l)" -eq $((2 * of_rule)) ] || die 'acks are missing'
HOOK_NOW=$(date -ud '2 hours' +%FT%TZ) writer_waits 'as the silence ends' hook-judge
[ "$(grep -c 'silence has ended' "$scratch/out")" -eq "$count" ] || die 'alerts were not reviewed'

cat <<END
A board is the median of $runs whole processes. A wait is the longest that another writer,
asking every millisecond as the door might, queued for the ledger meanwhile.
END
