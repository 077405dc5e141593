#!/usr/bin/env bats
# hook-check install, uninstall and verify.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the scripts expand their own variables.

load check

is_guarded() {
    stage bad.json '{'
    run -1 commit
    equal "$(found)" 'bad.json:1:2 json'
    git rm -qf bad.json
}
listing() { find .git/hooks* -printf '%p %m %l\n' -type f -exec cat {} \;; }
faults() { records 'select(.result == "fail").check' | xargs; }

@test "hooks that were there still run, with their names, arguments, input and status" {
    script .git/hooks/dispatch '. "$(dirname "$0")/library"' 'note "${0##*/} $# $(cat)"' \
        '[ ! -e "$HOME/refuse" ]'
    echo 'note() { echo "$1" >>"$HOME/log"; }' >.git/hooks/library
    ln -s ../../.git/hooks/dispatch .git/hooks/pre-commit
    ln -s pre-commit .git/hooks/commit-msg
    cp .git/hooks/dispatch .git/hooks/pre-push
    local before installed
    before=$(listing | sort)
    hook-check install
    installed=$(listing)
    run -0 hook-check install
    equal "$(grep -c 'already installed' <<<"$output") $(listing)" "4 $installed"

    stage a 1 && commit
    git init -q --bare ../remote
    git push -q ../remote main
    equal "$(<"$HOME/log")" "pre-commit 0 
commit-msg 1 
pre-push 2 refs/heads/main $(git rev-parse HEAD) refs/heads/main $(printf %040d 0)"
    touch "$HOME/refuse"
    run -1 commit --allow-empty
    is_guarded # Its failure does not hide ours.

    hook-check uninstall
    equal "$(listing | sort)" "$before"
}

@test "a hook that its own tool wrote over ours is kept too, and nothing is lost" {
    script .git/hooks/pre-commit 'echo first'
    hook-check install
    script .git/hooks/pre-commit 'echo second'
    run -0 hook-check uninstall
    contains "$output" 'pre-commit: not ours, so it stays'
    hook-check install
    run -0 commit --allow-empty
    equal "$output" second
    grep -q first .git/hooks.kept/pre-commit.1
}

@test "it installs from a subfolder, a linked work tree or a submodule, whatever they are called" {
    stage sub/a 1 && commit
    git worktree add -qb tree $'../it\'s a\ntree'
    git -c protocol.file.allow=always submodule -q add "$PWD" module
    (cd $'../it\'s a\ntree/sub' && hook-check install && cd .. && is_guarded)
    is_guarded
    cd module
    (cd sub && hook-check install)
    is_guarded
    mkdir .hookline
    printf '[group a]\nrun = sh -c "git rev-parse --show-toplevel; false"\n' >.hookline/check.conf
    stage b 1
    run -1 commit
    [[ $(printed a) != "$PWD"* && $(printed a) == */module ]]
}

@test "core.hooksPath is followed, and a shared one checks only where it was asked to" {
    git config core.hooksPath tools/hooks
    hook-check install
    [ -x tools/hooks/pre-commit ]
    is_guarded
    git config --unset core.hooksPath
    git config --global core.hooksPath "$HOME/hooks"
    hook-check install
    is_guarded
    git init -q ../stranger
    (cd ../stranger && stage bad.json '{' && passes commit && run -78 hook-check verify)
    hook-check uninstall
    stage bad.json '{'
    passes commit
    hook-check uninstall --all
    equal "$(ls "$HOME/hooks")" ''
}

@test "a committed hooks folder is left alone, and so is a hook that calls hook-check" {
    script .husky/pre-commit 'hook-check hook pre-commit'
    git add . && commit
    git config core.hooksPath .husky
    run -73 hook-check install
    contains "$output" '.husky is committed'
    equal "$(git status --porcelain)" ''

    # As husky 9 lays it out: an ignored folder of scripts that run those above it.
    git config core.hooksPath .husky/_
    script .husky/_/pre-commit 'sh -e "$(dirname "$(dirname "$0")")/${0##*/}"'
    script .husky/_/commit-msg true
    echo '*' >.husky/_/.gitignore
    run -0 hook-check install
    contains "$output" 'pre-commit: it calls hook-check already'
    equal "$(git status --porcelain)" ''
    is_guarded
    hook-check uninstall
    equal "$(echo .husky/*)" '.husky/_ .husky/pre-commit'

    git config core.hooksPath /dev/null
    run -73 hook-check install
    contains "$output" core.hooksPath
}

@test "under a bare PATH the program and the linters are found, and a missing program refuses" {
    mkdir "$HOME/it's"
    cp "$(command -v hook-check)" "$HOME/it's"
    script "$HOME/linters/my-linter" 'echo linted; false'
    checks <<<$'[group a]\nrun = my-linter'
    PATH=$HOME/linters:/usr/bin:/bin "$HOME/it's/hook-check" install
    stage a 1
    local git
    git=$(command -v git)
    run -1 env PATH=/nonexistent "$git" commit -qm change
    equal "$(printed a)" linted
    rm "$HOME/it's/hook-check"
    run -1 commit
    equal "$(printed a)" linted
    run -1 env PATH=/nonexistent "$git" commit -qm change
    contains "$output" "hook-check is neither at $HOME/it's/hook-check nor on the PATH"
}

@test "verify finds each fault, and says which to mend first" {
    script "$HOME/bin/claude" true
    PATH=$HOME/bin:$(dirname "$(command -v hook-check)"):$(dirname "$(command -v jq)"):/usr/bin:/bin
    unset CLAUDE_CONFIG_DIR
    checks <<<$'[group a]\nignored = .env\nrun = my-linter'
    echo '[gaurd]' >.hookline/guard.conf
    first() {
        run -78 --separate-stderr hook-check verify
        contains "${stderr#*mend this first: }" "$1"
    }
    first 'guard.conf:1: unknown section'
    contains "$(faults)" 'policy checks git git git git ignores claude'
    rm .hookline/guard.conf
    first 'my-linter cannot be run'
    script "$HOME/bin/my-linter" true
    first 'Run "hook-check install"'
    hook-check install
    chmod -x .git/hooks/pre-push
    first 'pre-push: it is not executable'
    hook-check install
    first 'Add .env to .gitignore'
    echo .env >.gitignore
    first 'Run "hook-guard sync claude"'
    hook-guard sync
    run -0 hook-check verify --text
    contains "$output" 'it is not in Git'
    contains "$output" 'pre-push: no group looks for private keys'
    script .git/hooks/pre-push '# hook-check hook pre-push "$@"'
    first 'it is another hook'
    script .git/hooks/pre-push 'exec hook-check hook pre-push "$@"'
    echo 'files = \.py$' >>.hookline/check.conf
    run -0 hook-check verify --text
    contains "$output" "a: no tracked file is this group's"
    echo 'rn = x' >>.hookline/check.conf
    first 'check.conf:5: unknown key "rn"'
}
