#!/bin/bash
# The time from a POST to its card's arrival, with no model. Run tests/peers/install.sh first.
# BENCH_CARDS sets how many are timed in each way.
. tests/bench/common.bash
tries=${BENCH_CARDS:-300}
PATH=$PWD/build/peers/usr/sbin:$PATH
[ -x build/peers/usr/sbin/inetd ] || die 'run tests/peers/install.sh first'

following=$(python3 -B tests/bench/card_latency.py "$scratch/follow" follow "$tries")
row 'POST to card, following, p99' "$following ms" '' '< 100'
cold=$(python3 -B tests/bench/card_latency.py "$scratch/cold" cold "$tries")
row 'from cold under inetd, p99' "$cold ms" '' '< 300'
beside=$(python3 -B tests/bench/door_card.py "$scratch/beside")
row 'beside an investigation, slowest' "$beside ms" '' '< 1000'

cat <<END
$tries Alertmanager payloads, one after another, go to a webhook on loopback, with the default
settings and no model. Each has a rule of its own; every tenth is investigated meanwhile.
Following is hook-run -f. From cold, inetd starts the door, and the door hook-run.
The last row's investigation takes 2 s.
END
