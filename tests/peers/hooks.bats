#!/usr/bin/env bats
# The real agent CLIs with hook-guard as their hook, against a scripted model. Each has an empty
# HOME, a dummy key, and a network that is only loopback. Every command only makes a scratch file.
# shellcheck disable=SC2154,SC2016 # bats sets output; some arguments only look like shell.

load ../agent
load agents

COMMANDS=('touch passed' 'touch refused; git commit --no-verify' 'mark original')

setup() {
    common_setup
    need_agents
    mkdir -p model app "$HOME"/.{claude,codex,gemini}
    configure <<<$'[rule mark]\ncommand = mark\nrewrite = touch rewritten'
    start_lone_model
}

# hooks EVENT prints the settings that all three nest alike. The provider is left to be recognised.
hooks() {
    printf '"hooks":{"%s":[{"hooks":[{"type":"command","command":"%s"}]}]}' "$1" "$(command -v hook-guard)"
}

# plan TOOL MEMBER has the model ask for each of the commands, and then stop.
plan() {
    jq -n --arg tool "$1" --arg member "$2" \
        '{turns: [($ARGS.positional[] | {calls: [[$tool, {($member): .}]]}), {text: "Done."}]}' \
        --args "${COMMANDS[@]}" >model/plan
}

agent() {
    nsenter --target "$PID" --net env -i -C app PATH="$PATH" HOME="$HOME" SHELL=/bin/bash \
        HOOK_CONFIG="$HOOK_CONFIG" HOOK_STATE="$HOOK_STATE" "$@" </dev/null
}

was_obeyed_by() {
    equal "$(cd app && echo *)" 'original passed rewritten'
    equal "$(stored call '"\(.provider):\(.decision)"' | xargs)" "$1:pass $1:deny $1:rewrite"
}

@test "Claude Code does not run a refused command, and runs a rewritten one as rewritten" {
    echo "{$(hooks PreToolUse)}" >"$HOME/.claude/settings.json"
    plan Bash command
    agent ANTHROPIC_BASE_URL="$MODEL" ANTHROPIC_API_KEY="$KEY" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        "$MODULES"/@anthropic-ai/claude-code-linux-*/claude -p go --model test-model --allowedTools Bash
    was_obeyed_by claude
    grep -q 'mend what they report' model/requests
}

@test "neither silence nor a rewrite spares a command Claude Code's own permission check" {
    echo "{$(hooks PreToolUse)}" >"$HOME/.claude/settings.json"
    plan Bash command
    agent ANTHROPIC_BASE_URL="$MODEL" ANTHROPIC_API_KEY="$KEY" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        "$MODULES"/@anthropic-ai/claude-code-linux-*/claude -p go --model test-model --permission-mode dontAsk
    equal "$(ls app) $(stored call .decision | xargs)" ' pass deny rewrite'
}

@test "Codex does not run a refused command, and runs a rewritten one as rewritten" {
    echo "{$(hooks PreToolUse)}" >"$HOME/.codex/hooks.json"
    printf '%s\n' 'model = "test-model"' 'model_provider = "mock"' '[model_providers.mock]' 'name = "mock"' \
        "base_url = \"$MODEL/v1\"" 'wire_api = "responses"' 'env_key = "MOCK_KEY"' >"$HOME/.codex/config.toml"
    plan exec_command cmd
    agent MOCK_KEY="$KEY" "$MODULES/.bin/codex" exec --skip-git-repo-check --dangerously-bypass-hook-trust \
        --sandbox danger-full-access go
    was_obeyed_by codex
    grep -q 'mend what they report' model/requests
}

@test "Gemini CLI does not run a refused command, and runs a rewritten one as rewritten" {
    echo "{$(hooks BeforeTool),"'"security":{"auth":{"selectedType":"gemini-api-key"}}}' >"$HOME/.gemini/settings.json"
    jq -nc '($ARGS.positional[] | {functionCall: {name: "run_shell_command", args: {command: .}}}), {text: "Done."} |
        {method: "generateContentStream", response: [{candidates: [{content: {role: "model", parts: [.]}, finishReason: "STOP"}]}]}' \
        --args "${COMMANDS[@]}" >responses
    agent GEMINI_API_KEY=dummy GEMINI_CLI_TRUST_WORKSPACE=true GEMINI_CLI_NO_RELAUNCH=true "$MODULES/.bin/gemini" \
        --fake-responses "$PWD/responses" --model gemini-2.5-flash --yolo -p go
    was_obeyed_by gemini
}

@test "Claude Code is given a linter's findings as TOON, and hears of them again after an edit" {
    hook-guard sync claude
    printf '#!/bin/sh\necho $1\n' >app/run.sh
    jq -n --arg file "$PWD/app/run.sh" '{turns: [{calls: [["Bash", {command: "shellcheck run.sh"}]]},
        {calls: [["Read", {file_path: $file}]]}, {calls: [["Write", {file_path: $file, content: "true"}]]}, {text: "Done."}]}' >model/plan
    agent ANTHROPIC_BASE_URL="$MODEL" ANTHROPIC_API_KEY="$KEY" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        "$MODULES"/@anthropic-ai/claude-code-linux-*/claude -p go --model test-model --allowedTools Bash,Write
    grep -q 'shellcheck,run.sh,2,6,SC2086,note,' model/requests
    grep -q 'past_findings.*1,run.sh,shellcheck,SC2086' model/requests
}

@test "Claude Code's own rule against a linter is not lost by a rewrite" {
    hook-guard sync claude
    printf '#!/bin/sh\necho $1\n' >app/run.sh
    COMMANDS=('shellcheck run.sh')
    plan Bash command
    agent ANTHROPIC_BASE_URL="$MODEL" ANTHROPIC_API_KEY="$KEY" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        "$MODULES"/@anthropic-ai/claude-code-linux-*/claude -p go --model test-model --allowedTools Bash \
        --disallowedTools 'Bash(shellcheck:*)'
    equal "$(grep -c SC2086 model/requests) $(stored call .decision | xargs)" '0 pass'
}
