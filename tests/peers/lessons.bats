#!/usr/bin/env bats
# What "hook-guard sync" installs, in the real agent CLIs against a scripted model, each with an
# empty HOME, a dummy key and a network that is only loopback; and the MCP server with the SDK.
# shellcheck disable=SC2154,SC2016 # bats sets output; some arguments only look like shell.

load ../common
load agents

KEY=k3y-of-the-test-server
LESSON='Query the replica of the orders database.'
BUILD='seq $LINES_AROUND; echo "$PWD/a.c: error: no b"; seq $LINES_AROUND; exit 3'

setup() {
    common_setup
    need_agents
    unset CLAUDECODE CODEX_THREAD_ID GEMINI_CLI CLAUDE_CONFIG_DIR CODEX_HOME
    hook-guard lesson add "$LESSON"
}

# stage PROVIDER TURNS installs the hooks and starts the model, which answers a sub-agent at once.
stage() {
    mkdir model repo
    hook-guard sync "$1"
    jq -n --arg build "$BUILD" '"Look into the orders database." as $task |
        {turns: ('"$2"' + [{text: "Done."}]), given: [["You are a sub-agent (", [{text: "SUBDONE"}]]]}' >model/plan
    start_lone_model
}

agent() {
    nsenter --target "$PID" --net env -i -C repo PATH="$PATH" HOME="$HOME" HOOK_STATE="$HOOK_STATE" \
        HOOK_CONFIG="$HOOK_CONFIG" timeout 100 env "$@" </dev/null
}

check_story() {
    contains "$(grep -F 'You are a sub-agent (' model/requests)" "$LESSON"
    [[ $(tail -1 model/requests) == *'The command ran and exited 3.'*'lines left out]\n'"$1"'\na.c: error: no b'* ]]
    equal "$(hook-guard analyze | jq -c '[.type, .detail]')" '["failed","a.c: error: no b"]'
    contains "$(stored call 'select(.event == "subagent-stop").output')" SUBDONE
}

@test "Claude Code's sub-agent gets its lessons, and a long failure is compressed and recorded" {
    configure <<<$'[lessons]\ncompress = all'
    stage claude '[{calls: [["Agent", {description: "Look", prompt: $task, subagent_type: "general-purpose", run_in_background: false}]]},
        {calls: [["Bash", {command: $build}]]}, {calls: [["Bash", {command: "seq 70001 72000"}]]}]'
    agent LINES_AROUND=1000 ANTHROPIC_BASE_URL="$MODEL" ANTHROPIC_API_KEY="$KEY" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        "$MODULES"/@anthropic-ai/claude-code-linux-*/claude -p Go. --model test-model --allowedTools Bash,Agent
    check_story 1000
    contains "$(tail -1 model/requests)" '71999\n72000'
    lacks "$(tail -1 model/requests)" '71000\n71001'
}

@test "Codex's sub-agent gets its lessons, and a long failure is compressed and recorded" {
    stage codex '[{calls: [["multi_agent_v1.spawn_agent", {message: $task}]]},
        {calls: [["exec_command", {cmd: "until grep -qs SUB.ONE \"$HOOK_STATE\"/spool*; do sleep 0.1; done", yield_time_ms: 30000}]]},
        {calls: [["exec_command", {cmd: $build}]]}]'
    printf '%s\n' 'model = "test-model"' 'model_provider = "mock"' '[model_providers.mock]' 'name = "mock"' \
        "base_url = \"$MODEL/v1\"" 'wire_api = "responses"' 'env_key = "MOCK_KEY"' >"$HOME/.codex/config.toml"
    # So many that Codex itself cuts the failure out.
    agent LINES_AROUND=5000 MOCK_KEY="$KEY" "$MODULES/.bin/codex" exec --skip-git-repo-check --dangerously-bypass-hook-trust \
        --sandbox danger-full-access Go. 2>codex.log
    check_story 5000
    lacks "$(tail -1 model/requests)" '700\n701'
}

# Its model is a file of answers, so what it would have been sent is read from the chats it keeps.
@test "Gemini CLI's sub-agent gets its lessons, and a long failure is compressed and recorded" {
    unshare --net true || skip 'a network namespace needs root'
    mkdir -p repo "$HOME/.gemini"
    echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}} // Mine.' >"$HOME/.gemini/settings.json"
    hook-guard sync gemini
    jq -nc --arg command "$BUILD" '
        {functionCall: {name: "invoke_agent", args: {agent_name: "generalist", prompt: "Look into the orders database."}}},
        {functionCall: {name: "run_shell_command", args: {$command}}},
        {functionCall: {name: "complete_task", args: {result: {response: "SUBDONE"}}}}, {text: "Done."} |
        {method: "generateContentStream", response: [{candidates: [{content: {role: "model", parts: [.]}, finishReason: "STOP"}]}]}' >responses
    background unshare --net sh -c 'touch apart && exec tail -f /dev/null' </dev/null
    eventually test -e apart
    agent LINES_AROUND=1000 TMPDIR="$PWD" GEMINI_API_KEY=dummy GEMINI_CLI_TRUST_WORKSPACE=true GEMINI_CLI_NO_RELAUNCH=true \
        "$MODULES/.bin/gemini" --fake-responses "$PWD/responses" --model gemini-2.5-flash --yolo -p Go.
    run -0 grep -rh -e 'You are a sub-agent (' -e functionResponse "$HOME/.gemini/tmp"
    contains "$output" "- $LESSON"
    [[ $output == *'"error":"The command ran and exited 3.'*'lines left out]\n1000\na.c: error: no b'* ]]
    equal "$(hook-guard analyze | jq -c '[.type, .detail]')" '["failed","a.c: error: no b"]'
}

@test "the official SDK lists and calls the tools of hook-guard mcp" {
    NODE_PATH=$MODULES run -0 node "$ROOT/tests/peers/mcp_client.js" \
        '[["check_command", {"command": "git push --force"}], ["search_lessons", {"query": "Is the orders database slow?"}]]'
    equal "${lines[0]}" 'check_command search_lessons search_cases'
    contains "${lines[1]}" '"decision":"deny"'
    contains "$output" "- $LESSON"
}
