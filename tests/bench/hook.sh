#!/bin/bash
# A recorded decision of hook-guard, from exec to exit, beside a Python that only imports what a
# hook would. Fails if it takes more than an eighth as long, or if the ledger lacks a record.
# The commands are those of tests/hook, in turn; they are classified, never run.
set -euo pipefail
count=${1:-5000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LC_ALL=C HOOK_CONFIG=/dev/null HOOK_STATE=$scratch/state HOME=$scratch/home
tables=$(dirname "$0")/../hook
mkdir -p "$HOME/app/.git"

payloads=0
while IFS= read -r payload; do
    printf %s "$payload" >"$scratch/$payloads"
    payloads=$((payloads + 1))
done < <({ grep -v '^##' "$tables/ordinary.txt" && grep -v '^##' "$tables/dangerous.txt" | cut -d' ' -f2-; } |
    jq -Rc --arg cwd "$HOME/app" '{hook_event_name: "PreToolUse", session_id: "bench", $cwd,
        tool_name: "Bash", tool_input: {command: gsub("⏎"; "\n")}}')

# They take turns, so that a change in the machine's load falls on both.
guard=0 python=0 pythons=0
for ((i = 0; i < count; i++)); do
    start=${EPOCHREALTIME/./}
    hook-guard <"$scratch/$((i % payloads))" >/dev/null
    middle=${EPOCHREALTIME/./}
    guard=$((guard + middle - start))
    ((i % 50 == 0)) || continue
    /usr/bin/python3 -c 'import json,re,sys'
    python=$((python + ${EPOCHREALTIME/./} - middle)) pythons=$((pythons + 1))
done

awk -v count="$count" -v guard="$((guard / count))" -v python="$((python / pythons))" \
    -v recorded="$(hook-ledger audit | wc -l)" 'BEGIN {
    printf "hook: %.2f ms a decision, Python %.1f ms: 1/%.1f (at most 1/8); %d of %d recorded\n",
        guard / 1000, python / 1000, python / guard, recorded, count
    exit guard * 8 > python || recorded != count
}'
