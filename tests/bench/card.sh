#!/bin/bash
# The time from a POST to its card's arrival, with no model. Run tests/peers/install.sh first.
# BENCH_CARDS sets how many are timed in each way.
set -euo pipefail

tries=${BENCH_CARDS:-300}
PATH=$PWD/build/peers/usr/sbin:$PATH
[ -x build/peers/usr/sbin/inetd ] || { echo 'card.sh: run tests/peers/install.sh first' >&2 && exit 1; }
scratch=$(mktemp -d "$PWD/build/bench.XXXXXX") # Not /tmp, where a sync may cost nothing.
trap 'rm -rf "$scratch"' EXIT

# measure follow|cold TEXT LIMIT
measure() {
    local figures median p99 slowest verdict='holds '
    figures=$(python3 -B tests/bench/card_latency.py "$scratch/$1" "$1" "$tries")
    read -r median p99 slowest <<<"$figures"
    awk "BEGIN { exit !($p99 < $3) }" || verdict=MISSED missed=1
    echo "  $verdict  p99 under $3 ms $2: $p99 ms (median $median, slowest $slowest)"
}

cat <<EOF
From a POST to its card at a webhook, on $(nproc) cores and $(findmnt -no FSTYPE -T "$scratch")
  $tries Alertmanager payloads, one after another over loopback, with the default settings and no
  model. Each has a rule of its own; every tenth is critical, and is investigated meanwhile.
  From cold, no process of hookline's is running: inetd starts the door, and the door hook-run.

EOF
missed=0
measure follow 'with hook-run -f' 100
measure cold 'from cold under inetd' 300
exit "$missed"
