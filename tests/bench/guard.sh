#!/bin/bash
# One decision of hook-guard from exec to exit, and its rate on a stream. Fails above 5 ms.
set -euo pipefail
export LC_ALL=C HOOK_CONFIG=/dev/null
count=${1:-1000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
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

echo "$single $stream" | awk -v count="$count" -v lines="$(wc -l <"$scratch/lines")" '{
    printf "guard: %.2f ms from exec to exit (at most 5), %.2f ms of it CPU; ",
        $1 * 1000 / count, ($2 + $3) * 1000 / count
    printf "%.0f commands a second of CPU on a stream\n", lines / ($5 + $6)
    exit $1 * 1000 / count > 5
}'
