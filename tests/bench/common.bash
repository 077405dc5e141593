# What every benchmark sources. A benchmark is tests/bench/NAME.sh, started at the top of the tree
# with the built programs on PATH. It calls "row" for each figure; whatever else it prints is its
# method, which follows the table. It exits non-zero only if it could not measure.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C HOOK_CONFIG=/dev/null

scratch=$(mktemp -d "$PWD/build/bench.XXXXXX") # Not /tmp, where a sync may cost nothing.
export HOOK_STATE=$scratch/state
started=()
trap 'stop_all; rm -rf "$scratch"' EXIT

# row WHAT FIGURE [PEER [TARGET [GOAL]]], as in: row 'a commit' '41 ms' 'make 380 ms' '<= 76 (1/5)'
# WHAT has room for 33 characters. FIGURE is a number and its unit. TARGET and GOAL are <, <=, >= or
# =, a number in that unit, and perhaps a remark.
row() { printf 'row\t%s\t%s\t%s\t%s\t%s\n' "$1" "$2" "${3-}" "${4-}" "${5-}"; }

# calc EXPRESSION [DECIMALS] prints the value of an awk expression.
calc() { awk "BEGIN { printf \"%.${2:-0}f\", ($1) }"; }

# percentile PERCENT prints that one of the numbers on its input: 0 is the least, 100 the greatest.
percentile() {
    sort -g | awk -v percent="$1" '{ all[NR] = $1 } END { print all[int((NR - 1) * percent / 100) + 1] }'
}

sql() { sqlite3 -cmd '.timeout 5000' "$HOOK_STATE/ledger.db" "$1"; }

die() {
    echo "$*" >&2
    exit 1
}

# start COMMAND... leaves it running, with its output in $scratch/log, as the leader of a process
# group, which holds the stages of a pipeline too.
start() {
    setsid "$@" >>"$scratch/log" 2>&1 &
    started+=($!)
}

stop_all() {
    local pid
    for pid in "${started[@]}"; do
        kill -KILL -- "-$pid" || true
        wait "$pid" || true
    done 2>/dev/null
    started=()
}

# await COMMAND... waits until it succeeds.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || die "waited in vain for $*: $(cat "$scratch/log")"
        sleep 0.05
    done
}
