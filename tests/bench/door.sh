#!/bin/bash
# Measures hook-recv beside Alertmanager, on loopback. Run tests/peers/install.sh first.
# BENCH_SECONDS and BENCH_ROUNDS set the length and the number of the runs.
set -euo pipefail

seconds=${BENCH_SECONDS:-5} rounds=${BENCH_ROUNDS:-3}
alertmanager=$PWD/build/peers/usr/bin/prometheus-alertmanager
started=()

die() {
    echo "door.sh: $*" >&2
    exit 1
}

# Each is the leader of a process group, which holds the stages of a pipeline too.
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
    rm -rf "$scratch/state" "$scratch/data"
}

await_log() {
    local deadline=$((SECONDS + 20))
    until grep -q "$1" "$scratch/log"; do
        ((SECONDS < deadline)) || die "a server did not start: $(cat "$scratch/log")"
        sleep 0.05
    done
}

# load URL ENVELOPE ALERTS sets rate, p99 and answered.
load() {
    local failed
    read -r _ rate p99 answered failed < <(
        wrk -t 1 -c 32 -d "${seconds}s" -s tests/bench/door.lua "$1" -- "$2" "$3" | grep '^result '
    )
    [ "$failed" -eq 0 ] || die "$failed requests to $1 failed"
}

run_alertmanager() {
    : >"$scratch/log"
    start env -C build/peers "$alertmanager" \
        --config.file="$scratch/alertmanager.yml" --storage.path="$scratch/data" \
        --web.listen-address=127.0.0.1:0 --cluster.listen-address=
    await_log 'msg="Listening on"'
    local address
    address=$(sed -n 's/.*"Listening on" address=//p' "$scratch/log")
    load "http://$address/api/v2/alerts" alertmanager 1000
    echo "$rate $p99" >>"$scratch/alertmanager.runs"
    stop_all
}

# run_door alone|saturated ALERTS
run_door() {
    local address peak events
    : >"$scratch/log"
    start hook-recv -l 127.0.0.1:0
    await_log 'listening on'
    address=$(sed -n 's/.*listening on //p' "$scratch/log")
    [ "$1" = alone ] || start hook-run -f
    load "http://$address/hook/prom" door "$2"
    peak=$(awk '/^VmHWM/ { printf "%.1f", $2 / 1024 }' "/proc/${started[0]}/status")
    events=$(sqlite3 "$HOOK_STATE/ledger.db" "SELECT count(*) FROM records WHERE kind = 'event'")
    [ "$1" = alone ] || [ "$events" -gt 0 ] || die "the pipeline did no work: $(cat "$scratch/log")"
    [ "$(hook-ledger cat -k receipt | wc -l)" -ge "$answered" ] || die 'receipts are missing'
    echo "$rate $p99 $peak $((100 * events / answered))" >>"$scratch/$1.runs"
    stop_all
}

# The processor time that a hypervisor has taken from this machine, and all of it, in ticks.
ticks() { awk '/^cpu / { print $9, $2 + $3 + $4 + $5 + $6 + $7 + $8 + $9 }' /proc/stat; }

# median RUNS COLUMN, and the same for worst.
column() { cut -d' ' -f"$2" "$scratch/$1.runs" | sort -n; }
median() { column "$@" | sed -n "$(((rounds + 1) / 2))p"; }
worst() { column "$@" | tail -n 1; }

row() { printf '  %-30s %8s requests/s   p99 %6s ms\n' "$1" "$(median "$2" 1)" "$(worst "$2" 2)"; }

# claim TEXT CONDITION, where the condition is awk's.
claim() { echo "  $(awk "BEGIN { print ($2) ? \"holds \" : \"MISSED\" }")  $1"; }

[[ -x $alertmanager && -n $(command -v wrk) ]] || die 'run tests/peers/install.sh first'
scratch=$(mktemp -d "$PWD/build/bench.XXXXXX") # Not /tmp, where a sync may cost nothing.
trap 'stop_all; rm -rf "$scratch"' EXIT
export HOOK_CONFIG=$scratch/hookline.conf HOOK_STATE=$scratch/state
printf '%s\n' '[source prom]' 'auth = bearer' 'secret = sesame' '[recv]' 'start = none' >"$HOOK_CONFIG"
echo '{route: {receiver: nobody}, receivers: [{name: nobody}]}' >"$scratch/alertmanager.yml"

cat <<EOF
hook-recv beside $("$alertmanager" --version 2>&1 | sed -n '1s/,\| (.*//gp'), on $(nproc) cores and $(findmnt -no FSTYPE -T "$scratch")
  wrk, on the same cores, keeps 32 connections busy for $seconds s with one 900-byte alert a request.
  The door checks a bearer token and syncs before it answers; Alertmanager keeps alerts in memory
  and notifies nobody. They take turns, each from empty, $rounds times: median rate, worst p99.
  The same 1,000 alerts recur; beside the pipeline every alert is new, and so makes a card.
  A card is timed from the start of a door on a pipe until a webhook has it: the slowest try.

EOF
read -r stolen_before total_before < <(ticks)
for ((round = 0; round < rounds; round++)); do
    run_alertmanager
    run_door alone 1000
    run_door saturated 9999999
done
read -r stolen total < <(ticks)
cards=$(python3 tests/bench/door_card.py "$scratch/cards")
read -r cold beside <<<"$cards"

row 'Alertmanager' alertmanager
row 'hook-recv' alone
row 'hook-recv beside hook-run -f' saturated
echo "  (other machines took $((100 * (stolen - stolen_before) / (total - total_before)))% of the cores' time)"
echo
ratio=$(awk "BEGIN { printf \"%.2f\", $(median alone 1) / $(median alertmanager 1) }")
claim "at least Alertmanager's rate: $ratio times it (the goal is 2)" "$ratio >= 1"
claim "p99 under 100 ms with the pipeline saturated (it had judged $(median saturated 4)% by the end)" \
    "$(worst saturated 2) < 100"
claim "under 16 MB: $(worst saturated 3) MB at the peak" "$(worst saturated 3) < 16"
claim "a card within a second: $cold ms from cold, $beside ms beside an investigation" \
    "$cold < 1000 && $beside < 1000"
