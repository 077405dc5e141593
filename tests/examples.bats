#!/usr/bin/env bats
# The setups of examples/, as their READMEs say to use them. Kubernetes is in posture.bats and
# cluster/, and the fleet in peers/manual.bats.
# shellcheck disable=SC2154 # bats sets output.

load manual
load door

mailed() { grep -qsF "$1" mailbox; }

@test "one host: a job that fails is mailed with a report, and so is one that never runs" {
    printf '#!/bin/sh\ncat >>"%s/mailbox"\n' "$PWD" >sendmail && chmod +x sendmail
    adopt one-host "s|/run/hookline-jobs.sock|jobs.sock|; s/^user = root/user = $(id -un)/; /^type = mail/a command = ./sendmail"
    export HOOK_SOCKET=$PWD/jobs.sock
    start_door "$HOOK_SOCKET"
    as_printed examples/one-host/README --only '^\$ '
    eventually mailed "Subject: [REPORT"
    mailed "No space left on device"
    kill "$DOOR" && eventually all_quiet

    HOOK_NOW=$(date -u -d '27 hours' +%FT%TZ) hook-run
    equal "$(stored event 'select(.raised and .status == "firing").rule')" HeartbeatMissed
}

@test "Alertmanager, Slack and a model: an alert is judged, investigated, priced and posted" {
    start_chats && start_model && mkdir app
    (umask 077 && cp model.key anthropic.key)
    jq -n '{turns: [{report: {conclusion: "The pool is exhausted."}}]}' >model/plan
    port=$(free_port)
    adopt alertmanager-slack "s/8471/$port/; s|/srv/app|app|; s/^name = .*/name = test-model/; /^api = /a url = $MODEL"
    start_door "127.0.0.1:$port"
    run -0 as_printed examples/alertmanager-slack/README
    contains "$output" "The pool is exhausted."

    equal "$(post prom "$(from_alertmanager '{alertname: "CheckoutSlow", severity: "critical"}')" "$BEARER")" 200
    eventually slack_shows "The pool is exhausted."
    slack_shows "The model's words."
    equal "$(stored call 'select(.cost_usd > 0).who' | tail -n 2 | xargs)" "judge probe"
}

@test "a coding agent: the guard refuses the repository's own rule, and Git a forbidden line" {
    unset CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME CLAUDECODE CODEX_THREAD_ID GEMINI_CLI
    export GIT_CONFIG_NOSYSTEM=1
    mkdir "$HOME" && git config --global user.name test && git config --global user.email test@example.com
    git init -q repository && cd repository
    mkdir .hookline && cp "$ROOT"/examples/coding-agent/*.conf .hookline
    git add . && git commit -qm 'Add the rules'
    as_printed examples/coding-agent/README
    hook-guard verify claude >/dev/null

    run -0 hook-guard < <(jq -n --arg cwd "$PWD" '{provider: "claude", $cwd, tool: "Write", input: {file_path: "uv.lock"}}')
    contains "$output" "these are generated"
    echo 'print()' >app.py
    run -0 git commit -qam 'Add the app'
    equal "$output" ""
}
