#!/usr/bin/env bats

load ../pipeline

@test "promtool accepts the metrics of an empty ledger, and of one that has been at work" {
    promtool=$ROOT/build/peers/usr/bin/promtool
    hook-run
    hook-ledger metrics | "$promtool" check metrics
    python3 "$ROOT/tests/bench/ledger_fill.py" "$HOOK_STATE" 1000
    event e1 '{kind: "odd\"kind\n"}' | hook-ledger >/dev/null
    hook-ledger metrics >metrics
    grep -q '^hookline_spent_dollars_total{program="judge"} 0\.[0-9]' metrics
    "$promtool" check metrics <metrics
    sed -i 's/_total//' metrics
    run ! "$promtool" check metrics <metrics
}
