#!/bin/bash
# One decision of hook-guard from exec to exit, and its rate on a stream.
. tests/bench/common.bash
count=1000
TIMEFORMAT='%3R %3U %3S'

one_by_one() {
    for ((i = 0; i < count; i++)); do
        hook-guard classify "kubectl -n prod get pods | awk '{print \$1}' | sort -u" >/dev/null
    done
}

grep -hv '^##' "$(dirname "$0")"/../guard/*.txt |
    jq -Rc '{command: gsub("⏎"; "\n")} as $line | range(20) | $line' >"$scratch/lines"
single=$({ time one_by_one; } 2>&1)
stream=$({ time hook-guard classify <"$scratch/lines" >/dev/null; } 2>&1)

read -r seconds _ <<<"$single"
read -r _ user system <<<"$stream"
row 'classify, from exec to exit' "$(calc "$seconds * 1000 / $count" 2) ms" '' '<= 5'
row 'classify, on a stream' "$(calc "$(wc -l <"$scratch/lines") / ($user + $system)") /CPU s"
echo "The mean of $count runs on a pipeline of three commands; the stream is the tables in tests/guard."
