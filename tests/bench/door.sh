#!/bin/bash
# Measures hook-recv beside Alertmanager, on loopback. Run tests/peers/install.sh first.
# BENCH_SECONDS and BENCH_ROUNDS set the length and the number of the runs.
. tests/bench/common.bash
seconds=${BENCH_SECONDS:-5} rounds=${BENCH_ROUNDS:-3}
alertmanager=$PWD/build/peers/usr/bin/prometheus-alertmanager

# load URL ENVELOPE ALERTS sets rate, p99 and answered.
load() {
    local failed
    read -r _ rate p99 answered failed < <(
        wrk -t 1 -c 32 -d "${seconds}s" -s tests/bench/door.lua "$1" -- "$2" "$3" | grep '^result '
    )
    [ "$failed" -eq 0 ] || die "$failed requests to $1 failed"
}

start_afresh() {
    rm -rf "$HOOK_STATE" "$scratch/data"
    : >"$scratch/log"
}

run_alertmanager() {
    start_afresh
    start env -C build/peers "$alertmanager" \
        --config.file="$scratch/alertmanager.yml" --storage.path="$scratch/data" \
        --web.listen-address=127.0.0.1:0 --cluster.listen-address=
    await grep -q 'msg="Listening on"' "$scratch/log"
    local address
    address=$(sed -n 's/.*"Listening on" address=//p' "$scratch/log")
    load "http://$address/api/v2/alerts" alertmanager 1000
    echo "$rate $p99" >>"$scratch/alertmanager.runs"
    stop_all
}

# run_door alone|saturated ALERTS
run_door() {
    local address peak events
    start_afresh
    start hook-recv -l 127.0.0.1:0
    await grep -q 'listening on' "$scratch/log"
    address=$(sed -n 's/.*listening on //p' "$scratch/log")
    [ "$1" = alone ] || start hook-run -f
    load "http://$address/hook/prom" door "$2"
    peak=$(awk '/^VmHWM/ { printf "%.1f", $2 / 1024 }' "/proc/${started[0]}/status")
    events=$(sql "SELECT count(*) FROM records WHERE kind = 'event'")
    [ "$1" = alone ] || [ "$events" -gt 0 ] || die "the pipeline did no work: $(cat "$scratch/log")"
    [ "$(hook-ledger cat -k receipt | wc -l)" -ge "$answered" ] || die 'receipts are missing'
    echo "$rate $p99 $peak" >>"$scratch/$1.runs"
    stop_all
}

# The processor time that a hypervisor has taken from this machine, and all of it, in ticks.
ticks() { awk '/^cpu / { print $9, $2 + $3 + $4 + $5 + $6 + $7 + $8 + $9 }' /proc/stat; }

# median RUNS COLUMN, and the same for worst.
median() { cut -d' ' -f"$2" "$scratch/$1.runs" | percentile 50; }
worst() { cut -d' ' -f"$2" "$scratch/$1.runs" | percentile 100; }

[[ -x $alertmanager && -n $(command -v wrk) ]] || die 'run tests/peers/install.sh first'
export HOOK_CONFIG=$scratch/hookline.conf
printf '%s\n' '[source prom]' 'auth = bearer' 'secret = sesame' '[recv]' 'start = none' >"$HOOK_CONFIG"
echo '{route: {receiver: nobody}, receivers: [{name: nobody}]}' >"$scratch/alertmanager.yml"

read -r stolen_before total_before < <(ticks)
for ((round = 0; round < rounds; round++)); do
    run_alertmanager
    run_door alone 1000
    run_door saturated 9999999
done
read -r stolen total < <(ticks)

theirs=$(median alertmanager 1)
row 'requests, synced' "$(median alone 1) /s" "Alertmanager $theirs /s" ">= $theirs (1x)" ">= $((2 * theirs)) (2x)"
row 'their p99' "$(worst alone 2) ms" "Alertmanager $(worst alertmanager 2) ms"
row 'requests, the pipeline saturated' "$(median saturated 1) /s"
row 'their p99' "$(worst saturated 2) ms" '' '< 100'
row 'peak memory' "$(worst saturated 3) MB" '' '< 16'

cat <<END
wrk, on the same cores, keeps 32 connections busy for $seconds s with one 900-byte alert a request.
The door checks a bearer token and syncs before it answers; $("$alertmanager" --version 2>&1 | sed -n '1s/.*version \([^ ]*\).*/Alertmanager \1/p') keeps alerts
in memory and notifies nobody. They take turns, each from empty, $rounds times: median rate, worst p99.
The same 1,000 alerts recur; beside the pipeline every alert is new.
Other machines took $((100 * (stolen - stolen_before) / (total - total_before)))% of the cores' time.
END
