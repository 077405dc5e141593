# For the tests of findings: a repository to work in, and programs that print what they are told to.

load "$(dirname "${BASH_SOURCE[0]}")/common"

linters_setup() {
    common_setup
    unset CLAUDECODE CODEX_THREAD_ID GEMINI_CLI HOOK_FORMAT
    unset CLAUDE_CONFIG_DIR CLAUDE_PROJECT_DIR CODEX_HOME GEMINI_CLI_HOME
    mkdir -p bin app/.git app/.hookline app/src
    BIN=$PWD/bin PATH=$PWD/bin:$PATH
    cd app || return
}

# printing NAME STATUS makes a program that notes its arguments, prints stdin, and exits so.
printing() {
    cat >"$BIN/$1.out"
    # shellcheck disable=SC2016 # For the program to expand.
    printf '#!/bin/sh\necho "$*" >"$0.args"\ncat "$0.out"\nexit %s\n' "$2" >"$BIN/$1"
    chmod +x "$BIN/$1"
}

# reporting FILE CODE MESSAGE ... makes a shellcheck that finds each of those.
reporting() {
    jq -nc '$ARGS.positional | {comments: [range(0; length; 3) as $i |
        {file: .[$i], line: ($i / 3 + 1), column: 1, level: "warning", code: (.[$i + 1] | tonumber), message: .[$i + 2]}]}' \
        --args "$@" | printing shellcheck 1
}
