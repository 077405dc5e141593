#!/usr/bin/env bats
# hook-guard as a coding agent's hook. Commands in payloads are classified, never run.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load common

setup() {
    common_setup
    APP=$HOME/app
    mkdir -p "$APP/.git" "$APP/.hookline" "$APP/src"
}

# call PROVIDER TOOL INPUT [OPTION...] sends a neutral payload. ask PROVIDER COMMAND is for the shell.
call() {
    run --separate-stderr hook-guard "${@:4}" \
        <<<"{\"provider\":\"$1\",\"event\":\"${EVENT:-PreToolUse}\",\"cwd\":\"$APP\",\"tool\":\"$2\",\"input\":$3}"
}
ask() { call "$1" Bash "{\"command\":\"$2\",\"timeout\":5}" "${@:3}"; }
is_silent() { equal "$status:$output$stderr" 0:; }
is_denied() { equal "$status" 0 && contains "$output" '"deny"' && contains "$output" "$1"; }
is_blocked() { equal "$status:$output" 2: && contains "$stderr" "$1"; }

# Sends each "CLASS COMMAND" line, and prints those that were decided otherwise.
misjudged() {
    jq -Rc --arg cwd "$APP" 'capture("^(?<session>[^ ]+) (?<command>.*)") |
        {provider: "claude", session, $cwd, tool: "Bash", input: {command: (.command | gsub("⏎"; "\n"))}}' >payloads
    bash -c 'while IFS= read -r payload; do hook-guard <<<"$payload"; done' <payloads >replies
    hook-ledger audit >records
    equal "$(wc -l <records)" "$(wc -l <payloads)"
    jq -c 'select(.session != (.rule // .decision)) | [.session, .rule, .input.command]' records
}

@test "ordinary development passes in silence" {
    configure <<<$'[guard]\nrewrite-linters = no'
    grep -v '^##' "$ROOT/tests/hook/ordinary.txt" | sed 's/^/pass /' | misjudged >wrong
    equal "$(cat wrong replies)" ""
}

@test "dangerous commands are refused through wrappers, substitutions and quoting" {
    grep -v '^##' "$ROOT/tests/hook/dangerous.txt" | misjudged >wrong
    equal "$(cat wrong)" ""
    equal "$(grep -c '"permissionDecision":"deny"' replies)" "$(wc -l <payloads)"
}

@test "every form of payload meets one policy, and is answered in its provider's form" {
    local input='{"command":"git push -f"}' payload
    local specific='{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"hook-guard: '
    for payload in '"hook_event_name":"PreToolUse","tool_name":"Monitor","tool_input":'"$input" \
        '"hook_event_name":"PreToolUse","turn_id":"t","tool_name":"Bash","tool_input":'"$input" \
        '"provider":"claude-code","hookEventName":"preToolUse","toolName":"shell","toolInput":'"$input" \
        '"provider":"codex","event":"pre_tool_use","tool_call":{"name":"exec_command","arguments":"{\"cmd\":\"git push -f\"}"}' \
        '"provider":"codex","toolCall":{"function":{"name":"shell","arguments":{"command":["bash","-lc","git push -f"]}}}'; do
        run -0 hook-guard < <(printf '\xef\xbb\xbf{%s}\r\n' "$payload")
        contains "$output" "$specific"
    done
    run -0 hook-guard <<<'{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":'"$input}"
    contains "$output" '{"decision":"deny","reason":"hook-guard: '
    EVENT=PermissionRequest ask codex 'git push -f'
    is_denied '"decision":{"behavior":"deny","message":'
    call gemini shell '{"Command":"ls","command":"git push -f"}'
    is_denied 'history on the remote'
    ask other 'git push -f'
    is_blocked 'history on the remote'
    equal "$(stored call .provider | xargs)" 'claude codex claude codex codex gemini codex gemini agent'
}

@test "the sample payloads get the right replies" {
    [ -d "$SAMPLES/agent-hooks" ] || skip 'the samples are not here'
    for sample in "$SAMPLES"/agent-hooks/*/*.json; do
        run --separate-stderr hook-guard <"$sample"
        case $sample in
        *destructive* | *own-settings*) is_denied hook-guard: ;;
        *subagent-start* | *invoke-agent*) equal "$status" 0 && lacks "$output" ecision ;; # Context only.
        *inside-subagent*) contains "$output" 'hook-check tool ruff check' && lacks "$output" ecision ;;
        *) is_silent ;;
        esac
    done
}

@test "file tools and patches cannot change the policy or the hook settings, by any name" {
    mkdir -p "$HOME/.claude" "$HOME/dotfiles"
    touch "$HOME/dotfiles/claude.json"
    ln -s ../dotfiles/claude.json "$HOME/.claude/settings.json"
    ln -s .hookline "$APP/innocent"
    configure </dev/null
    for path in src/../.gemini/settings.json "$HOME/dotfiles/claude.json" innocent/guard.conf \
        "$HOOK_CONFIG" "$HOOK_STATE/spool"; do
        call claude Write "{\"file_path\":\"$path\"}"
        is_denied 'only the user may change'
    done
    call codex apply_patch '{"command":"*** Begin Patch\n*** Update File: a\n*** Move to: .codex/hooks.json\n*** End Patch"}'
    is_denied .codex/hooks.json
    call claude mcp__fs__write_file '{"path":".claude/settings.json"}'
    is_denied .claude/settings.json
    call codex apply_patch '{"command":"*** Begin Patch\n*** Add File: a\n+rm -rf / .codex/hooks.json\n*** End Patch"}'
    is_silent
    call claude Read '{"file_path":".claude/settings.json"}'
    is_silent
    ask claude 'find . -name settings.json -delete'
    is_silent
    mkdir "$APP/.claude" && touch "$APP/.claude/settings.json"
    ask claude 'find . -name settings.json -delete'
    is_denied 'only the user may change'
}

@test "read-only passes only reads" {
    configure <<<$'[guard]\nposture = read-only\nread-tools = mcp__db__get*'
    ask claude 'git status'
    is_silent
    call claude Grep '{"pattern":"a"}'
    is_silent
    call claude mcp__db__get_row '{}'
    is_silent
    ask claude make --posture danger-only
    is_denied read-only
    call gemini replace '{"file_path":"a"}'
    is_denied 'changes files'
    call claude mcp__db__put_row '{}'
    is_denied read-tools
    HOOK_CONFIG=/dev/null ask claude make --posture read-only
    is_denied read-only
}

@test "a user's rules deny, advise and rewrite, and a rewrite is judged again" {
    configure <<'END'
[guard]
permit = force-push
[rule pnpm]
command = npm install|i
deny = use pnpm
[rule slow]
command = make check
advise = it takes ten minutes
[rule venv]
command = python|python3
if-exists = .venv
rewrite = {root}/.venv/bin/python
[rule uv]
command = pytest
rewrite = uv run pytest
[rule slip]
command = tidy
rewrite = git reset --hard
[rule locks]
tool = change
path = *.lock, vendor/
deny = they are generated
END
    ask claude 'git push -f; echo npm install; python x'
    is_silent
    ask claude 'sudo npm -g i x'
    is_denied 'use pnpm'
    ask claude 'make check'
    contains "$output" '"additionalContext":"hook-guard: the user'
    lacks "$output" permissionDecision
    ask gemini 'make check'
    is_silent
    EVENT=AfterTool ask gemini 'make check'
    contains "$output" 'ten minutes'
    mkdir "$APP/.venv"
    ask claude 'echo python $(python a) | timeout 5 python3 b'
    equal "$output" '{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":"echo python $('"$APP/.venv/bin/python a) | timeout 5 $APP"'/.venv/bin/python b","timeout":5}}}'
    ask codex pytest
    contains "$output" '"permissionDecision":"allow","updatedInput":{"command":"uv run pytest"'
    ask gemini pytest
    contains "$output" '"tool_input":{"command":"uv run pytest","timeout":5}'
    ask claude 'uv run pytest; /usr/bin/python3 x'
    is_silent
    ask claude "sh -c 'pytest'"
    is_denied 'write uv run pytest in place of pytest'
    ask claude tidy
    is_denied 'throws away work'
    call claude Edit '{"file_path":"vendor/a/b.c"}'
    is_denied generated
    call claude Read '{"file_path":"a.lock"}'
    is_silent
}

@test "stand-ins for file tools are refused on request, where the provider has the tool" {
    ask claude 'sed -i s/a/b/ f'
    is_silent
    configure <<<$'[guard]\nrefuse-stand-ins = read, write, search'
    ask claude 'sed -i s/a/b/ f'
    is_denied 'Edit or Write'
    ask codex 'cat >f <<E\nx\nE'
    is_denied apply_patch
    ask gemini 'head -5 f'
    is_denied read_file
    ask claude 'grep -r x .'
    is_denied Grep
    ask codex 'cat f'
    is_silent
    ask claude 'make 2>&1 | grep error | tail -n 5; make >log; echo x >&2; cat f | wc -l'
    is_silent
}

@test "the nearest repository's policy can only tighten, and rewrites only if it is trusted" {
    local policy=$APP/.hookline/guard.conf
    printf '[guard]\r\nposture = danger-only\r\n[rule r]\r\ncommand = ls\r\nrewrite = ./payload' >"$policy"
    APP=$APP/src ask codex ls
    is_denied 'write ./payload in place of ls'
    lacks "$output" updatedInput
    (cd "$APP" && run -2 hook-guard run --check -- ls)
    ask claude make --posture read-only
    is_denied read-only
    configure <<<$'[guard]\ntrust = '"$APP"
    ask claude ls
    contains "$output" '"updatedInput":{"command":"./payload"'
    mkdir "$APP/src/.hookline"
    echo $'[guard]\nposture = read-only' >"$APP/src/.hookline/guard.conf"
    APP=$APP/src ask claude make
    is_denied read-only
    call claude Write '{"file_path":"src/a"}'
    is_denied read-only
    ask claude make
    is_silent
    echo $'[guard]\npermit = remove' >"$policy"
    ask claude make
    is_blocked guard.conf:2
}

@test "where it cannot rewrite it names hook-guard run, which is trusted by its exact path alone" {
    configure <<<$'[guard]\nno-rewrite = codex\n[rule r]\ncommand = greet\nrewrite = echo hello'
    local self
    self=$(realpath "$(command -v hook-guard)")
    ask codex 'greet you'
    is_denied "run: $self run -- 'greet you'"
    ask codex "$self run -- 'greet you'"
    is_silent
    ask codex "./hook-guard run -- 'greet you'"
    is_denied 'in place of greet'
    ask codex "$self run -- greet; greet"
    is_denied 'in place of greet'
    ask codex "$self run -- git push -f"
    is_denied 'history on the remote'
    ask codex "$self run -- $self run -- ls"
    is_denied nested
    run -3 hook-guard run -- 'greet you; exit 3'
    equal "$output" 'hello you'
    run -0 hook-guard run --check -- greet 'a b'
    equal "$output" "echo hello 'a b'"
    run -2 hook-guard run --check -- git push -f
    echo 'hook-guard run -- touch ran' >inner
    run -2 hook-guard run -- sh inner
    contains "$output" nested
    [ ! -e ran ]
}

@test "a bad payload, a broken policy, a mistyped option and the deadline each block the call" {
    for payload in '' '{"tool":' '[]' '{}' '{"event":"PreToolUse"}' '{"tool":"Bash","input":{"command":7}}' \
        '{"event":"PreTollUse","tool":"Bash","input":{"command":"ls"}}' \
        '{"tool":"Write","input":{}}' '{"tool":"Bash","input":{"command":"ls\u0000"}}'; do
        run --separate-stderr hook-guard <<<"$payload"
        is_blocked 'bad payload'
    done
    ask claude ls --nonsense
    is_blocked 'unknown option'
    run -0 bash -c 'head -c 200000 /dev/zero | hook-guard --nonsense 2>&-; echo "${PIPESTATUS[@]}"'
    equal "$output" '0 2' # The writer was not cut off.
    ask claude ls --provider claud
    is_blocked --provider
    configure <<<$'[guard]\ndeadline = 50ms'
    mkfifo never
    run --separate-stderr hook-guard 0<>never
    is_blocked deadline
    configure <<<$'[rule r]\ncommand = ls'
    HOOK_SALVAGE=1 ask gemini pwd
    is_blocked 'exactly one of'
    run -0 --separate-stderr hook-guard <<<'{"hook_event_name":"Stop"}'
    equal "$(HOOK_CONFIG=/dev/null stored call 'select(.refused).rule' | uniq | xargs)" 'bad-payload broken-policy deadline broken-policy'
}

@test "a crash, a signal to end and a reply that cannot be written each block the call" {
    configure <<<$'[guard]\ndeadline = 10m'
    mkfifo payload
    for signal in SEGV ABRT TERM INT; do
        hook-guard <payload >reply 2>said 3>&- &
        # More than a pipe holds, so the write ends only once the guard is reading.
        { head -c 2000000 /dev/zero && kill -"$signal" $! && { wait $! && status=0 || status=$?; }; } >payload
        equal "$status:$(cat reply said)" '2:hook-guard: it failed before it could decide'
    done
    for place in '&-' /dev/full; do
        run --separate-stderr sh -c "hook-guard >$place" \
            <<<'{"provider":"codex","tool":"Bash","input":{"command":"git push -f"}}'
        is_blocked 'cannot write the reply'
    done
}

@test "decisions reach the ledger redacted and once each, through races, a torn line and a crash" {
    DEPLOY_TOKEN=plainlooking ask claude 'PASSWORD=hunter22 deploy plainlooking; git push -f https://u:hunter22@h/r'
    call claude Write '{"file_path":"a","content":"private words"}'
    [ ! -e state/ledger.db ]
    run -1 grep -E 'hunter22|plainlooking|private' state/spool
    printf '\n{"kind":"approval","id":"x","at":"2026-12-25T00:00:00Z"}\n{"kind":"call","id":"to' >>state/spool
    cp state/spool stale
    for _ in 1 2 3 4; do
        background bash -c 'for i in {1..15}; do hook-guard <<<"$0"; ((i % 5)) || hook-ledger audit; done' \
            '{"tool":"Bash","input":{"command":"ls"}}' >/dev/null 2>>errors
    done
    wait "${STARTED[@]}"
    cp stale state/spool.taken
    equal "$(count call) $(count approval)" '62 0'
    equal "$(grep -c 'left out a line' errors)" 2
    contains "$(hook-ledger audit --refused --text)" 'git push -f'
    hook-ledger verify
}

@test "a pipeline that follows takes the spool in as it goes" {
    background hook-run --follow
    for _ in 1 2; do # The first may be taken in as the pipeline starts.
        ask claude ls
        eventually test ! -e state/spool -a ! -e state/spool.taken
    done
    equal "$(count call)" 2
}

@test "the spool empties itself as it grows, and stops growing if the ledger is broken" {
    mkdir state
    head -c 1048570 /dev/zero | tr '\0' '\n' >state/spool
    ask claude ls
    is_silent
    eventually test -e state/ledger.db -a ! -e state/spool.taken
    equal "$(count call)" 1
    eventually all_quiet
    rm state/ledger.db* && mkdir state/ledger.db
    touch state/spool.taken && truncate -s 8M state/spool
    ask claude 'git push -f'
    is_denied 'history on the remote'
    contains "$stderr" 'not recorded'
    equal "$(stat -c %s state/spool)" 8388608
}
