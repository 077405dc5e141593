# Helpers for the tests of the investigator's model. A runbook of the test's own comes first, so
# that the evidence is the same on every machine: its one check is c1.

load "${BASH_SOURCE[0]%/*}/judge"

# use_agent API [PROBE_KEYS] writes the configuration afresh, with the folder "logs" readable.
use_agent() {
    use_model "$1" "${PRICES-$'price-in = 1\nprice-cache-read = 0.1\nprice-out = 5'}"
    sed -i 's/^\[judge\]$/[probe]/' hookline.conf
    configure <<<$'read = logs\n'"${2-}"
}

start_agent() {
    start_model
    mkdir logs
    printf '09:00 started\n09:01 ERROR   pool exhausted by worker-7\n09:02 retrying\n' >logs/app.log
    runbook queue <<'END'
for = rule=~"Queue.*"
[check depth]
run = echo queue mail holds 812
[finding deep]
check = depth
when = holds ([0-9]+)
as = depth
say = The mail queue holds {depth}.
END
    use_agent "${1:-anthropic}" "${2-}"
}

# script TURN... gives the model its turns. In them, sh(COMMAND) is a call and $log is the log.
script() {
    local IFS=,
    jq -n --arg log "$PWD/logs/app.log" 'def sh($command): ["shell", {$command}];
        def done: {report: {conclusion: "Done."}};'"{turns: [$*]} + ${PLAN:-"{}"}" >model/plan.new
    mv model/plan.new model/plan
}

investigate() { run -0 --separate-stderr hook-probe < <(event "${@:-e1}"); }
report() { picked report "$1"; }
tool_calls() { picked call "select(.input) | $1"; }

# What the model was told in the last message of its Nth request, from 1. For the Anthropic API.
told() {
    jq -rs --argjson n "$1" '.[$n - 1].body.messages[-1].content |
        if type == "string" then . else map(.content // .text) | join("\n") end' model/requests
}

# Starts a pipeline whose model hangs at its second turn, and leaves the run's id in $RUN.
# shellcheck disable=SC2034,SC2016
hang_in_mid_run() {
    PLAN='{hang: "tool_result"}' script '{calls: [sh("cat \($log)")]}' 'done'
    feed_from_pipe hook-probe
    event e1 >&8
    eventually has_calls 2
    RUN=$(hook-probe list | jq -r .id)
}

# The headings of the cards that the stored reports make.
cards() { hook-ledger cat -k report | hook-notify 2>&1 >/dev/null | grep '^[A-Z]'; }
