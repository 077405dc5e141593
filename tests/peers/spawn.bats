#!/usr/bin/env bats
# The real agent CLIs under hook-post spawn, against a scripted model. Each has an empty HOME, a
# dummy key, and a network that is only loopback.

load ../agent
load agents

setup() {
    common_setup
    need_agents
    mkdir -p model project home/.claude home/.codex
    configure <<<$'[recv]\nstart = none\nsocket = jobs.sock'
    start_lone_model
    env -u CLAUDE_CONFIG_DIR -u CODEX_HOME hook-guard sync --post claude codex
}

spawned() {
    env -i -C project PATH="$PATH" HOME="$HOME" HOOK_STATE="$HOOK_STATE" HOOK_CONFIG="$HOOK_CONFIG" \
        ANTHROPIC_BASE_URL="$MODEL" ANTHROPIC_API_KEY="$KEY" MOCK_KEY="$KEY" \
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        nsenter --target "$PID" --net hook-post spawn --capture PreToolUse -- "$@" </dev/null
}

@test "Claude Code's hooks report a turn, and a question that nobody is there to answer" {
    script '{calls: [["Bash", {command: "echo hello"}]]}' '{calls: [["Bash", {command: "touch made"}]]}' '{text: "Done."}'
    run -0 spawned "$MODULES"/@anthropic-ai/claude-code-linux-*/claude --model test-model --permission-mode default -p Go.
    equal "$(stored callback .event | xargs)" \
        "RunStart SessionStart UserPromptSubmit PreToolUse PostToolUse PreToolUse PermissionRequest Stop RunEnd"
    equal "$(stored callback '.body.tool_input.command // empty' | xargs)" "echo hello touch made"
    equal "$(stored receipt '.body | fromjson | .rule, .status' | xargs)" "AgentWaiting firing AgentWaiting resolved"
}

@test "codex's hooks report a turn, even when its commands get only the core environment" {
    cat >home/.codex/config.toml <<END
model = "test-model"
model_provider = "mock"
[shell_environment_policy]
inherit = "core"
[model_providers.mock]
name = "mock"
base_url = "$MODEL/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
END
    script '{calls: [["exec_command", {cmd: "echo hello"}]]}' '{text: "Done."}'
    run -0 spawned "$MODULES/.bin/codex" exec --skip-git-repo-check --dangerously-bypass-hook-trust -s danger-full-access Go.
    equal "$(stored callback .event | xargs)" "RunStart SessionStart UserPromptSubmit PreToolUse PostToolUse Stop RunEnd"
    equal "$(stored callback '.body.tool_input.command // empty')" "echo hello"
}
