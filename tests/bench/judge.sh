#!/bin/bash
# hook-judge: the CPU time of the free routes, and the time that alerts wait on a failing model.
# BENCH_STORED sets how many events the large ledger holds.
. tests/bench/common.bash
count=50000 stored=${BENCH_STORED:-1000000}
mkdir "$scratch/model"
start python3 tests/helpers/model.py "$scratch/model"
await test -s "$scratch/model/port"
export HOOK_CONFIG=$scratch/hookline.conf
cat >"$HOOK_CONFIG" <<END
[model small]
api = anthropic
url = http://127.0.0.1:$(cat "$scratch/model/port")
name = test-model
key = k3y-of-the-test-server
[judge]
model = small
END

# events FIRST COUNT RULES: each condition fires, is restated twice, and recovers.
events() {
    awk -v first="$1" -v count="$2" -v rules="$3" 'BEGIN {
        for (n = first; n < first + count; n++) {
            host = rules > 50 ? n : int(n / 400) * 100 + n % 100
            printf "{\"title\":\"Disk on db-%d is 94%% full\",\"body\":\"/var has 3.1 GiB left.\",", host
            printf "\"level\":\"high\",\"rule\":\"Rule%d\",\"status\":\"%s\",", host % rules,
                (rules <= 50 && n % 400 >= 300 ? "resolved" : "firing")
            printf "\"labels\":{\"instance\":\"db-%d.example.com:9100\",\"job\":\"node\",\"mountpoint\":\"/var\"}}\n", host
        }
    }' | hook-adapt -s prom
}

# rate FIRST prints the events judged in a second of user and system time.
rate() {
    local TIMEFORMAT='%3U %3S'
    events "$1" "$count" 5 >"$scratch/events"
    { time hook-judge <"$scratch/events" >/dev/null; } 2>&1 | awk -v count="$count" '{ printf "%d", count / ($1 + $2) }'
}

empty=$(rate 0)
events "$count" "$((stored - count))" 5 | hook-judge >/dev/null
full=$(rate "$stored")
row 'events on the free routes' "$empty /CPU s" '' '>= 5000' '>= 10000'
row "with $stored stored" "$full /CPU s" '' ">= $((empty / 2)) (1/2)"

events 0 500 500 >"$scratch/events"
while IFS='|' read -r fault plan; do
    rm -rf "$HOOK_STATE"
    echo "$plan" >"$scratch/model/plan"
    seconds=$(TIMEFORMAT=%2R && { time hook-judge <"$scratch/events" >"$scratch/out"; } 2>&1)
    [ "$(grep -c '"degraded"' "$scratch/out")" -eq 500 ] || die "a model $fault: alerts are missing"
    row "500 alerts, model $fault" "$seconds s" '' '<= 12'
done <<'END'
hanging|{"hang": ""}
talking garbage|{"text": "garbage"}
out of money|{"always": {"status": 429, "body": {"error": {"type": "insufficient_quota"}}}}
END

cat <<END
$count events of 5 rules: a quarter firings, half restatements, a quarter recoveries. A loopback
model answers the first 5, and all are stored. The 500 alerts have 500 rules and the default
deadline of 10 s, and all come out marked degraded.
END
