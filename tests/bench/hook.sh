#!/bin/bash
# A recorded decision of hook-guard, from exec to exit, beside a Python that only imports what a
# hook would.
# The commands are those of tests/hook, in turn; they are classified, never run.
. tests/bench/common.bash
count=5000
export HOME=$scratch/home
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

[ "$(hook-ledger audit | wc -l)" -eq "$count" ] || die 'the ledger lacks a decision'
python=$(calc "$python / $pythons / 1000" 1)
row "hook-guard's recorded decision" "$(calc "$guard / $count / 1000" 2) ms" "Python $python ms" \
    "<= $(calc "$python / 8" 2) (1/8)"
echo "The mean of $count calls under danger-only, from exec to exit, by turns with"
echo "python3 -c 'import json,re,sys'."
