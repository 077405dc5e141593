#!/bin/bash
# hook-judge: the CPU time of the free routes, and the time that alerts wait on a failing model.
# BENCH_STORED sets how many events the large ledger holds.
set -euo pipefail
export LC_ALL=C
count=50000 stored=${BENCH_STORED:-1000000}
scratch=$(mktemp -d "$PWD/build/bench.XXXXXX")
mkdir "$scratch/model"
python3 tests/helpers/model.py "$scratch/model" &
server=$!
trap 'kill $server; rm -rf "$scratch"' EXIT
until [ -s "$scratch/model/port" ]; do sleep 0.05; done
export HOOK_CONFIG=$scratch/hookline.conf HOOK_STATE=$scratch/state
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

missed=0
claim() {
    if awk "BEGIN { exit !($2) }"; then echo "  holds   $1"; else echo "  MISSED  $1" && missed=1; fi
}

echo "hook-judge on $count events of 5 rules: a quarter firings, half restatements, a quarter recoveries."
echo "  A loopback model answers the first 5; the rest take the free routes, and all are stored."
empty=$(rate 0)
events "$count" "$((stored - count))" 5 | hook-judge >/dev/null
full=$(rate "$stored")
claim "at least 5,000 events a CPU second: $empty (the goal is 10,000)" "$empty >= 5000"
claim "at least half that with $stored stored: $full" "$full * 2 >= $empty"

echo "hook-judge on 500 alerts of 500 rules, with the default deadline of 10 s and a model that fails."
events 0 500 500 >"$scratch/events"
while IFS='|' read -r fault plan; do
    rm -rf "$HOOK_STATE"
    echo "$plan" >"$scratch/model/plan"
    seconds=$(TIMEFORMAT=%2R && { time hook-judge <"$scratch/events" >"$scratch/out"; } 2>&1)
    degraded=$(grep -c '"degraded"' "$scratch/out")
    claim "$fault: $degraded out, degraded, in $seconds s (at most 12)" "$degraded == 500 && $seconds <= 12"
done <<'END'
hanging|{"hang": ""}
answering garbage|{"text": "garbage"}
out of money|{"always": {"status": 429, "body": {"error": {"type": "insufficient_quota"}}}}
END
exit "$missed"
