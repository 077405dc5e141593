#!/usr/bin/env bats
# Kernels that have less than this one.

load sandbox

@test "every test of sandbox.bats passes at Landlock ABI 2, which is Debian 12's" {
    export HOOK_LANDLOCK_ABI=2
    [ "$(hook-probe selftest | jq .landlock)" -le 2 ]
    run -0 bats --tap "$ROOT/tests/sandbox.bats"
    contains "$output" "ok 1 "
}

@test "the line holds at every ABI, and a cap cannot raise the version or turn Landlock off" {
    real=$(hook-probe selftest | jq .landlock)
    for cap in 1 3 4 5 6 999; do
        equal "$(HOOK_LANDLOCK_ABI=$cap hook-probe selftest | jq -c '[.holds, .landlock]')" \
            "[true,$((cap < real ? cap : real))]"
    done
    HOOK_LANDLOCK_ABI=0 run -69 inside echo ran
    lacks "$output" ran
}

@test "with no Landlock nothing runs: the report says what is missing, and the alert passes on" {
    run -69 lacking landlock hook-probe exec -- echo ran
    contains "$output" "Landlock is not available"
    run -0 lacking landlock hook-probe < <(event e1 '{rule: "DiskFull"}')
    equal "$(jq -r .kind <<<"$output" | paste -sd' ')" "event report"
    equal "$(picked report .outcome)" refused
    contains "$(picked report .conclusion)" "Linux 5.13"
    contains "$(hook-notify <<<"$output" 2>&1 >/dev/null)" "NOT INVESTIGATED"
}

@test "with no seccomp nothing runs either" {
    run -69 lacking seccomp hook-probe exec -- cat "$PWD/open/file"
    contains "$output" "seccomp is not available"
    lacks "$output" precious
    run -69 lacking seccomp hook-probe selftest
    contains "$output" "seccomp is not available"
}

@test "a kernel that claims to confine and does not is found out, by selftest and at the start" {
    run -69 --separate-stderr lacking honest-landlock hook-probe selftest
    jq -e '.holds == false and any(.attempts[]; .attempt == "remove a file" and .result == "succeeded")' <<<"$output"
    run -69 lacking honest-seccomp hook-probe selftest --text
    contains "$output" "succeeded   change a mode"
    contains "$output" "DOES NOT HOLD"
    run -0 lacking honest-landlock hook-probe < <(event e1 '{rule: "DiskFull"}')
    equal "$(picked report .outcome)" refused
    contains "$(picked report .conclusion)" "a command could write to a file"
    equal "$(picked call)" ""
}
