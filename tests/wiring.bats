#!/usr/bin/env bats
# Putting hook-guard into agents' settings, and checking it there; see hookline-agents(7).
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load common

setup() {
    common_setup
    unset CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME
    mkdir -p home/.claude home/.gemini repo/.git repo/src
}

results() { jq -r .result <<<"$output" | xargs; }
troubles() { jq -r 'select(.result == "fail" or .result == "warn") | "\(.result) \(.check) \(.detail)"' <<<"$output"; }

@test "sync keeps all that is the user's, changes nothing a second time, and can be undone" {
    cat >dotfile <<'END'
{
    "ratio": 0.1, "name": "café",
    "hooks": {
        "PreToolUse": [
            {
                "hooks": [
                    {
                        "command": "hook-guard --provider claude --posture read-only"
                    }
                ]
            }
        ]
    },
    "last": 1e3
}
END
    chmod 600 dotfile
    ln -s "$PWD/dotfile" home/.claude/settings.json
    printf '\xef\xbb\xbf{\r\n\t// Mine.\r\n\t"url": "http://x/*y" /* Also. */\r\n}' >home/.gemini/settings.json
    cp dotfile claude.before && cp home/.gemini/settings.json gemini.before

    run -0 hook-guard sync --dry-run
    cmp dotfile claude.before
    [ ! -e home/.codex ]
    run -0 hook-guard sync
    equal "$(results)" 'installed installed installed'
    contains "$output" /hooks
    equal "$(stat -c %a dotfile) $(jq '.hooks.PreToolUse | length' dotfile)" '600 2'
    equal "$(cat home/.codex/hooks.json)" "$(hook-guard print codex)"
    equal "$(grep -vc $'\r$' home/.gemini/settings.json) $(grep -c '"timeout": 30000' home/.gemini/settings.json)" '1 2'
    run -0 hook-guard sync
    equal "$(results)" 'unchanged unchanged unchanged'
    run -0 hook-guard sync -c /dev/null claude
    equal "$(grep -c -- '-c /dev/null --provider' dotfile) $(grep -c -- --provider dotfile)" '5 6'

    run -0 hook-guard sync --undo
    equal "$(results)" 'removed removed removed'
    cmp dotfile claude.before
    cmp home/.gemini/settings.json gemini.before
    equal "$(cat home/.codex/hooks.json) $(ls -A home/.codex)" '{} hooks.json'
}

@test "a file that sync cannot be sure of is named and left alone, and the others are done" {
    local text
    for text in '{"a": 1,}' '[]' '{"hooks": []}' '{"hooks": {"BeforeTool": 1}}' '{"a": 1, "a": 2}' '{"hooks": {/* Mine. */}}'; do
        echo "$text" >home/.gemini/settings.json
        run -65 --separate-stderr hook-guard sync
        contains "$stderr" "$HOME/.gemini/settings.json"
        equal "$(cat home/.gemini/settings.json) ${#lines[@]}" "$text 2"
    done
    run -64 hook-guard sync cursor
}

@test "sync names no file that will not do, and takes hook-post's hooks along when it moves" {
    mkdir moved
    cp "$(command -v hook-guard)" moved
    run ! hook-guard sync -c absent.conf
    contains "$output" absent.conf
    run -69 moved/hook-guard sync --post
    [ ! -e home/.codex ]
    hook-guard sync --post codex
    jq '.hooks.PreToolUse += [{hooks: [{command: "mine"}]}]' home/.codex/hooks.json >edited
    mv edited home/.codex/hooks.json
    cp "$(command -v hook-post)" moved
    moved/hook-guard sync codex claude
    equal "$(grep -c /hook-post home/.codex/hooks.json) $(grep -c moved/hook-post home/.codex/hooks.json)" '8 8'
    lacks "$(cat home/.claude/settings.json)" /hook-post
    equal "$(jq -r '.hooks.PreToolUse[2].hooks[0].command' home/.codex/hooks.json)" mine
}

@test "sync goes by the repository's top for a project, and by each agent's own variable" {
    (cd repo/src && hook-guard sync --project && hook-guard verify --project claude)
    CLAUDE_CONFIG_DIR=$PWD/a CODEX_HOME=$PWD/b GEMINI_CLI_HOME=$PWD/c hook-guard sync
    equal "$(find . -name '*.json' | LC_ALL=C sort | xargs)" \
        './a/settings.json ./b/hooks.json ./c/.gemini/settings.json ./repo/.claude/settings.json ./repo/.codex/hooks.json ./repo/.gemini/settings.json'
}

@test "doctor and verify pass what sync wrote, and name what is wrong afterwards" {
    cd repo
    run -78 hook-guard verify
    run -78 --separate-stderr hook-guard doctor codex
    equal "$(troubles)" 'fail codex it runs unguarded'
    mkdir "../it's here"
    cp "$(command -v hook-guard)" "../it's here"
    "../it's here/hook-guard" sync
    run -0 "../it's here/hook-guard" doctor
    equal "$(troubles)" 'warn codex it shows no trust in the hook, so nothing is guarded yet'
    run -0 hook-guard verify
    equal "$(jq -r .result <<<"$output" | uniq -c | xargs)" '24 ok'
    [ ! -e ../state ]

    # With the program gone the gate is shut, and other events still go on.
    rm "../it's here/hook-guard"
    run -78 --separate-stderr hook-guard verify claude
    contains "$(troubles)" 'fail claude refused, where it should have passed'
    contains "$output" '"subject":"a command'\''s outcome","result":"ok"'
    echo '{"hooks": {"BeforeTool": [{"matcher": "replace", "hooks": [{"command": "hook-guard >/dev/null"}]}]},
        "hooksConfig": {"enabled": false}}' >"$HOME/.gemini/settings.json"
    printf '[features]\nhooks = false\n' >"$HOME/.codex/config.toml"
    run -78 --separate-stderr hook-guard verify gemini
    contains "$(troubles)" 'passed, where it should have been refused'
    configure </dev/null
    echo 'nonsense' >../policy
    run -78 --separate-stderr hook-guard doctor
    for text in 'fail policy' 'hook-guard cannot be run' 'fail codex [features] turns' 'hooksConfig.enabled turns' \
        'only tools that match "replace"' 'no hook for AfterTool'; do
        contains "$(troubles)" "$text"
    done
}
