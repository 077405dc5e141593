#!/usr/bin/env bats
# Real commits, stopped by real linters: ShellCheck, yamllint, and Clang's analyser writing SARIF.
# shellcheck disable=SC2154,SC2016 # bats sets output; the scripts are for the linters.

load ../check

# Leaves the work tree's copy of a staged file clean, so that only the staged one can be at fault.
stage_alone() { stage "$@" && : >"./$1"; }

@test "git commit is stopped by each linter at the right place, and goes through once mended" {
    checks <<END
[group shell]
files = *.sh
run = shellcheck -x
[group yaml]
files = *.yml
run = yamllint
[group c]
files = *.c
run = $(command -v clang || command -v clang-14) --analyze --analyzer-output sarif -Xclang -analyzer-werror -o -
linter = sarif
END
    hook-check install
    stage_alone .shellcheckrc 'shell=sh\n'
    stage_alone .yamllint 'rules: {key-duplicates: enable}\n'
    stage_alone lib/names.inc 'name=$1\n'
    stage_alone '-my script.sh' '. lib/names.inc\n\techo $name\n'
    stage_alone deploy/app.yml 'app:\n  port: 1\n  port: 2\n'
    stage_alone 'src é/parts.h' '#define PARTS 0\n'
    stage_alone 'src é/share.c' '#include "parts.h"\nint share(int all) {\n    int parts = PARTS;\n    return all / parts;\n}\n'
    run -1 commit
    equal "$(found)" '-my script.sh:2:7 SC2086
deploy/app.yml:3:3 key-duplicates
src é/share.c:4:16 core.DivideZero'
    equal "$(statuses)" 'shell failed yaml failed c failed'
    lacks "$output" "$TMPDIR"
    run ! git rev-parse -q --verify HEAD

    stage '-my script.sh' '. lib/names.inc\n\techo "$name"\n'
    stage deploy/app.yml 'app:\n  port: 1\n'
    stage 'src é/parts.h' '#define PARTS 2\n'
    HOOK_FORMAT=human passes commit
    equal "$(git log --format=%s)" 'A change'
}

@test "the hook of pre-commit, the framework, still runs once ours is installed" {
    cat >.pre-commit-config.yaml <<'END'
repos:
  - repo: local
    hooks:
      - {id: theirs, name: theirs, language: fail, entry: refused by theirs, files: json}
END
    git add .
    pre-commit install
    hook-check install
    stage a.json '{'
    run -1 commit
    contains "$output" 'refused by theirs'
    equal "$(found)" 'a.json:1:2 json'

    pre-commit install # It takes our place again, and runs ours from there.
    git rm -qf a.json
    run -0 commit
}
