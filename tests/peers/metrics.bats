#!/usr/bin/env bats

load ../pipeline

@test "promtool accepts the metrics of an empty ledger, and of one that has been at work" {
    promtool=$ROOT/build/peers/usr/bin/promtool
    hook-run
    hook-ledger metrics | "$promtool" check metrics
    python3 "$ROOT/tests/bench/ledger_fill.py" "$HOOK_STATE" 1000
    event e1 '{kind: "odd\"kind\n"}' | hook-ledger >/dev/null
    hook-ledger metrics >scrape
    grep -q '^hookline_spent_dollars_total{program="judge"} 0\.[0-9]' scrape
    "$promtool" check metrics <scrape
    sed -i 's/_total//' scrape
    run ! "$promtool" check metrics <scrape
}
