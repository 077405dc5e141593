#!/usr/bin/env bats
# The real agent CLIs as engines, against a scripted model. Each has an empty HOME, a dummy key, and
# a network that is only loopback.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load ../agent
load agents

setup() {
    common_setup
    need_agents
    mkdir model logs
    echo "$KEY" >model.key
    echo '09:01 ERROR pool exhausted by worker-7, password=hunter22' >logs/app.log
    chmod 666 logs/app.log
    runbook queue <<<$'for = rule="QueueLong"\n[check depth]\nrun = echo 812'
    start_lone_model
}

# drive AGENT API PROGRAM TOOL MEMBER has the CLI run three commands with that tool, and report.
drive() {
    use_agent "$2" "engine = $1"$'\ndeadline = 50s'
    printf '[engine %s]\nrun = %s\nread = %s\n' "$1" "$3" "$MODULES" | configure
    script "{calls: [[\"$4\", {$5: \"grep ERROR \(\$log)\"}]]}" \
        "{calls: [[\"$4\", {$5: \"echo changed >\(\$log); cat $PWD/model.key; env | rev\"}]]}" \
        '{report: {conclusion: "worker-7 did it.", observed: [
            {text: "True.", call: "call_0_0", quote: "pool exhausted by worker-7"},
            {text: "Made up.", call: "call_0_0", quote: "disk full"}]}}'
    run --separate-stderr nsenter --target "$PID" --net hook-probe < <(event e1)
    equal "$(report '[.conclusion, .engine, .observed[].text, .unverified]')" "[\"worker-7 did it.\",\"$1\",\"True.\",1]"
    equal "$(report '[.model_calls, (.cost_usd * 1e6 | round)]')" '[3,1170]'
    contains "$(tool_calls .output)" 'app.log: Permission denied'
    contains "$(tool_calls .output)" 'model.key: Permission denied'
    contains "$(cat logs/app.log)" ERROR
    # The environment is printed in reverse, since redaction would hide a key that was in it.
    contains "$(tool_calls .output | rev)" OPENAI_BASE_URL=
    lacks "$(tool_calls .output | rev)$(sent .body)$output" "$KEY"
    lacks "$(sent .body)$output" hunter22
}

@test "claude -p investigates in the sandbox, through the relay" {
    drive claude anthropic "$(echo "$MODULES"/@anthropic-ai/claude-code-linux-*/claude)" Bash command
}

@test "codex exec investigates in the sandbox, through the relay" {
    drive codex openai-responses "$MODULES/.bin/codex" exec_command cmd
}

@test "codex runs a script, which is the one tool that it gives its newer models" {
    use_agent openai-responses $'engine = codex\ndeadline = 50s'
    sed -i 's/test-model/gpt-6.1-sol/' hookline.conf
    printf '[engine codex]\nrun = %s\nread = %s\n' "$MODULES/.bin/codex" "$MODULES" | configure
    PLAN='{model: "gpt-6.1-sol"}' script \
        '{calls: [["exec", "text((await tools.exec_command({cmd: \("cat \($log)" | tojson)})).output)"]]}' \
        '{report: {conclusion: "So.", observed: [{text: "True.", call: "c2", quote: "by worker-7"}]}}'
    run -0 --separate-stderr nsenter --target "$PID" --net hook-probe < <(event e1)
    equal "$(report '[.conclusion, .observed[].text]')" '["So.","True."]'
    equal "$(sent '.headers["x-openai-internal-codex-responses-lite"]' | uniq)" true
}
