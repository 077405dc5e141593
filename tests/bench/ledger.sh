#!/bin/bash
# hook-ledger and hook-board: how long their answers take on a ledger of 90 days and a million records.
# BENCH_STORED sets another size. BENCH_LEDGER names a folder in which to keep it for the next run.
set -euo pipefail
export LC_ALL=C
stored=${BENCH_STORED:-1000000} runs=9
scratch=$(mktemp -d "$PWD/build/bench.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
export HOOK_CONFIG=$scratch/hookline.conf HOOK_STATE=${BENCH_LEDGER:-$scratch/state}
: >"$HOOK_CONFIG"
cp -r lib/probe/runbooks "$scratch"
sql() { sqlite3 "$HOOK_STATE/ledger.db" "$1"; }

missed=0
claim() {
    if awk "BEGIN { exit !($2) }"; then echo "  holds   $1"; else echo "  MISSED  $1" && missed=1; fi
}

# measure COMMAND... sets $wall and $cpu to the medians of several runs, in milliseconds.
measure() {
    local TIMEFORMAT='%3R %3U %3S' run
    for ((run = 0; run < runs; run++)); do
        { time "$@" >"$scratch/out" 2>&3; } 3>&2 2>>"$scratch/times"
    done
    [ -s "$scratch/out" ] || { echo "$* printed nothing" >&2 && exit 1; }
    # shellcheck disable=SC2016 # These are awk's.
    wall=$(median 'int($1 * 1000)') cpu=$(median 'int(($2 + $3) * 1000)')
    rm "$scratch/times"
}
median() { awk "{ print $1 }" "$scratch/times" | sort -n | sed -n "$((runs / 2 + 1))p"; }

quick() { # NAME COMMAND...
    measure "${@:2}"
    claim "$1: $wall ms ($cpu of CPU)" "$wall < 50"
}
timed() { # NAME COMMAND...
    measure "${@:2}"
    echo "          $1: $wall ms ($cpu of CPU)"
}

if [ ! -e "$HOOK_STATE/ledger.db" ]; then
    hook-run
    python3 tests/bench/ledger_fill.py "$HOOK_STATE" "$stored"
    echo "hook-ledger on a ledger that has never been counted, as after an upgrade."
    runs=1 timed "the first board" hook-ledger board
fi

fixed=$(sql 'SELECT id FROM spells WHERE fix > proposal ORDER BY number DESC LIMIT 1 OFFSET 3')
longest=$(sql 'SELECT id FROM spells ORDER BY alerts DESC LIMIT 1')
echo "hook-ledger on $(sql 'SELECT max(position) FROM records') records" \
    "($(du -m "$HOOK_STATE/ledger.db" | cut -f1) MiB), $(sql 'SELECT count(*) FROM spells') episodes."
echo "  Each is the median of $runs whole processes, with the file cached, and must be under 50 ms."
quick board hook-ledger board --text
quick "board --disputed" hook-ledger board --text --disputed
quick "trace of a fix, by a prefix" hook-ledger trace --text --bytes "${fixed:0:15}"
quick why hook-ledger why --text "$fixed"
quick stats hook-ledger stats --text
quick metrics hook-ledger metrics
quick "cat of a day's reports" hook-ledger cat -k report --since 1d
quick "audit of a day" hook-ledger audit --since 1d
echo "  These grow with what they print or read."
timed "trace of the longest episode, $(hook-ledger trace "$longest" | wc -l) records" \
    hook-ledger trace "$longest"
runs=1 timed "a search of every record" hook-ledger cat --search "find $fixed"

echo "hook-board on the same ledger: a process for each page, as under inetd."
form="token=$(hook-board issue bench)"
cookie=$(printf 'POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s' \
    application/x-www-form-urlencoded "${#form}" "$form" | hook-board | sed -n 's/^Set-Cookie: \([^;]*\).*/\1/ip')
# page ADDRESS [NAME]
page() {
    printf 'GET /%s HTTP/1.1\r\nHost: localhost\r\nCookie: %s\r\nConnection: close\r\n\r\n' \
        "$1" "$cookie" >"$scratch/request"
    quick "${2:-/$1}" serve
    grep -q '^HTTP/1.1 200' "$scratch/out" || claim "/$1 is served: $(head -n 1 "$scratch/out")" 0
}
# shellcheck disable=SC2317 # quick runs it.
serve() { hook-board <"$scratch/request"; }
newest() { sql "SELECT id FROM records WHERE kind = '$1' ORDER BY position DESC LIMIT 1"; }
for address in '' '?show=open' approvals investigations work judge silences knowledge 'runbook?name=disk' \
    audit 'audit?show=people' 'audit?show=refused' 'audit?show=all&q=nowhere' system; do
    page "$address"
done
page "episode?id=$fixed" "/episode, of a fix"
page "episode?id=$longest" "/episode, the longest"
page "fix?id=$(newest proposal)" /fix
page "investigation?id=$(newest report)" /investigation
page "record?id=$(newest call)" /record
hook-board revoke bench >/dev/null

# Prints the peak KiB and the seconds of a verification on a terminal; what it showed is left in "shown".
peak() {
    hook-ledger checkpoint >"$scratch/checkpoint"
    python3 tests/helpers/terminal.py '' '' /usr/bin/time -o "$scratch/usage" -f '%M %e' \
        hook-ledger verify "$scratch/checkpoint" >"$scratch/shown"
    cat "$scratch/usage"
}
echo "verify, against a checkpoint, on a terminal."
hook-ledger cat | sed -n '/^{"kind":"event"/p; 50000q' | HOOK_STATE=$scratch/small hook-ledger >/dev/null || true
read -r least _ < <(HOOK_STATE=$scratch/small peak)
read -r most seconds < <(peak)
claim "memory: $most KiB, in $seconds s; $least KiB on a sample of the first 50,000" "$most < $least + 1024"
frames=$(grep -o 'checked [0-9]* of' "$scratch/shown" | wc -l)
claim "the progress line was drawn $frames times" "$frames > 1"
exit "$missed"
