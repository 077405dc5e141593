#!/usr/bin/env bats
# What hook-check looks at, and how it runs its groups.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the scripts expand their own variables.

load check

# A group whose command prints the name and the contents of each file, and fails.
show_files() {
    script "$HOME/show" 'for file; do echo "$file=$(cat "$file")"; done; false'
    checks <<<"[group show]"$'\n'"run = $HOME/show"$'\n'"${1-}"
}
has_ended() { ! ps -o stat= -p "$1" | grep -qv Z; }

@test "what is staged is checked, not the work tree, which is left as it was" {
    hook-check install
    stage a "$CONFLICT"
    echo mended >a
    run -1 commit
    equal "$(found)" 'a:2:1 conflict-markers'
    git add a
    printf %b "$CONFLICT" | tee a >untracked
    git add -N untracked
    passes commit
    equal "$(git status --porcelain | xargs) $(git show HEAD:a)" 'M a A untracked mended'
}

@test "git commit -a and git commit FILE are checked by the index that they make" {
    stage a 1 && stage b 1 && commit
    show_files
    hook-check install
    stage a staged
    echo edited | tee a >b
    run -1 commit -a
    equal "$(printed show)" $'a=edited\nb=edited'
    run -1 commit b
    equal "$(printed show)" b=edited
    run -1 commit
    equal "$(printed show)" a=staged
}

@test "a command sees its neighbours as staged, may borrow what is not, and can harm nothing" {
    stage lib/old committed && stage gone 1 && commit
    script tools/look 'cat lib/old lib/new deps/x; ls; git diff --cached --name-only' \
        'echo spoilt >lib/old; git add -A; git init -q other; test -d other/.git && false'
    checks <<<$'[check]\nborrow = deps/ absent\n[group look]\nrun = tools/look\npass-files = no'
    git add tools
    git rm -q --cached gone
    stage lib/new 'staged\n'
    echo edited | tee lib/old >lib/new
    mkdir deps && echo borrowed >deps/x
    git update-index --split-index
    local before
    before=$(git status --porcelain && git ls-files -s && cat lib/*)
    GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index run -65 hook-check hook pre-commit
    equal "$(printed look | xargs)" 'committedstaged borrowed deps lib tools gone lib/new tools/look'
    equal "$(git status --porcelain && git ls-files -s && cat lib/*)" "$before"
    equal "$(ls "$TMPDIR") $(<deps/x)" ' borrowed'
}

@test "a renamed file is checked at its new name; deletions, links and submodules are not read" {
    stage old.txt text && stage gone.c 1 && commit
    show_files $'[group whole]\nfiles = *.c\npass-files = no\nrun = false\n[group idle]\nfiles = *.c\nrun = false'
    git mv old.txt new.txt
    git rm -q gone.c
    ln -s /etc/passwd link
    git add link
    git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),module"
    run -65 hook-check
    equal "$(printed show)" new.txt=text
    equal "$(statuses)" 'show failed whole failed idle skipped'
}

@test "in a merge, only what was merged is checked, once it is resolved" {
    stage both 0 && commit
    git checkout -qb side
    stage both 1 && stage theirs "$CONFLICT" && commit
    git checkout -q main
    stage both 2 && commit
    run -1 git merge side
    run -65 hook-check
    contains "$output" 'both is not merged yet'
    git add both
    finds 'both:1:1 conflict-markers'
}

@test "a merge that git completes by itself is checked for what it made" {
    stage both '1\n2\n3\n' && commit
    git checkout -qb side
    stage both '0\n1\n2\n3\n' && stage theirs '1\n2\n3\n4\n5\n' && commit
    git checkout -q main
    stage both '1\n2\n3\n4\n' && commit
    checks <<<$'[group a]\nmax-lines = 4'
    hook-check install
    run -1 git merge --no-edit side
    equal "$(found)" 'both:5:1 max-lines'
}

@test "a command gets the line endings that are committed, and is told if it is not staged" {
    git config core.autocrlf true
    show_files $'[group local]\nrun = tools/lint'
    script tools/lint true
    stage a 'text\r\nmore\r\n'
    run -65 hook-check
    equal "$(printed show)" $'a=text\nmore'
    contains "$(printed local)" 'tools/lint is not staged'
}

@test "a sparse checkout has its configuration, and its staged files, all the same" {
    show_files
    stage in/a 1 && stage out/b 1 && git add -f .hookline && commit
    stage out/b 2
    git sparse-checkout set in
    equal "$(echo .[a-z]* *)" ".git in"
    run -65 hook-check
    equal "$(printed show)" out/b=2
}

@test "any file name reaches a command and a finding" {
    local name names=('-rf' '@args' 'a b' $'line\nbreak' '$(touch pwned)*"' $'caf\xe9' ':(top)x' $'\e[2J')
    script "$HOME/count" 'for file; do case $file in [-@]*) exit 1 ;; esac; grep -q ours "$file" && echo ok; done; false'
    checks <<<$'[group a]\nbuiltin = conflict-markers\n[group b]\nrun = '"$HOME/count"
    for name in "${names[@]}"; do stage "$name" "$CONFLICT"; done
    run -65 hook-check
    equal "$(printed b | grep -c ok)" 8
    equal "$(records 'select(.kind == "finding") | [.file]' | tr -d '\n')" \
        '["\u001b[2J"]["$(touch pwned)*\""]["-rf"][":(top)x"]["@args"]["a b"]["caf�"]["line\nbreak"]'
    run -65 hook-check -f human
    lacks "$output" $'\e[2J'
}

@test "more files than one command line holds are all checked" {
    script "$HOME/count" 'echo $# >>"$HOME/counts"'
    checks <<<$'[group a]\nbuiltin = json\nrun = '"$HOME/count"
    stage z.json '{'
    seq -f "100644 $(git rev-parse :z.json) 0"$'\t'%0200g 1500 | git update-index --index-info
    ulimit -s 1024 # A command line may take a quarter of the stack.
    finds 'z.json:1:2 json'
    equal "$(awk '{ sum += $1 } END { print sum }' "$HOME/counts")" 1501
}

@test "a script with no extension is chosen by its interpreter" {
    show_files $'files = *.sh\ninterpreters = sh python*'
    stage a.sh 1
    stage bin/b '#!/bin/sh -e'
    stage bin/c '#!/usr/bin/env -S A=1 python3 -u'
    stage bin/d '#!/usr/bin/perl'
    run -65 hook-check
    equal "$(printed show | cut -d= -f1 | xargs)" 'a.sh bin/b bin/c'
}

@test "groups run at once, every failure is shown, and the order is the file's" {
    mkfifo "$HOME/meeting"
    checks <<'END'
[group last-to-end]
run = sh -c 'cat "$HOME/meeting"; exit 3'
run = sh -c 'echo and again; false'
[group first-to-end]
run = sh -c 'echo met >"$HOME/meeting"; echo second; false'
[group absent]
run = no-such-linter
[group crash]
run = sh -c 'kill -KILL $PPID'
[group quiet]
run = echo chatter
END
    stage a 1
    run -65 hook-check
    equal "$(statuses)" 'last-to-end failed first-to-end failed absent broken crash broken quiet passed'
    contains "$(printed absent)" 'cannot run no-such-linter'
    run -65 hook-check -f human
    [[ $output == *met*'and again'*second* ]]
    passes hook-check -g quiet
    run -0 hook-check -vg quiet
    equal "$(statuses)" 'quiet passed'
}

@test "a linter that is run as a module of Python is known by the module's name" {
    checks <<<$'[group types]\nfiles = a.py\nrun = python3 -m mypy'
    stage mypy.py '%s\n' 'import json, sys' \
        'print(json.dumps({"file": sys.argv[-1], "line": 2, "column": 0, "code": "-".join(sys.argv[1:-1]),' \
        '    "message": "m", "severity": "error"})); sys.exit(1)'
    stage a.py ''
    run -65 hook-check
    contains "$(found)" 'a.py:2:1 '
    contains "$(found)" json
}

@test "a group that runs out of time fails with what it printed, and its children end" {
    checks <<<$'[group slow]\ntimeout = 2s\nrun = sh -c \'sleep 600 & echo child $!; wait\''
    stage a 1
    run -65 hook-check
    equal "$(statuses)" 'slow broken'
    [[ $(printed slow) =~ child\ ([0-9]+) ]]
    eventually has_ended "${BASH_REMATCH[1]}"
}

@test "a signal ends the commands and removes the copy; after a kill, the next run does" {
    checks <<<$'[group slow]\nrun = sh -c \'sleep 600 & echo $! >"$HOME/child"; wait\''
    stage a 1
    local signal status
    for signal in INT KILL; do
        rm -f "$HOME/child"
        background env --default-signal=INT hook-check
        eventually test -s "$HOME/child"
        kill -$signal "$PID"
        wait "$PID" && status=0 || status=$?
        equal "$(kill -l "$status")" $signal
        eventually has_ended "$(<"$HOME/child")"
        [ $signal = KILL ] || equal "$(ls "$TMPDIR")" ''
    done
    eventually all_quiet
    [ -n "$(ls "$TMPDIR")" ]
    checks <<<$'[group quick]\nrun = true'
    passes hook-check
    equal "$(ls "$TMPDIR")" ''
}

@test "if the copy cannot be made, commands fail and the built-in checks still report" {
    show_files $'[group basics]\nbuiltin = json'
    stage a.json '{'
    TMPDIR=/nonexistent finds 'a.json:1:2 json'
    contains "$(printed show)" 'cannot make a folder in /nonexistent'
}

@test "by hand it checks named files or all of the work tree, or the commits since a revision" {
    stage old.json '{' && commit
    stage sub/a.json '[' && stage sub/b.json '[]' && commit
    echo '[,' >sub/b.json
    echo ']' >sub/new.json
    cd sub
    passes hook-check
    run -65 hook-check run --all
    equal "$(found | xargs)" 'old.json:1:2 json sub/a.json:1:2 json sub/b.json:1:2 json'
    run -65 hook-check run new.json ../old.json
    equal "$(found | xargs)" 'old.json:1:2 json sub/new.json:1:1 json'
    run -65 hook-check run --since HEAD~
    equal "$(found)" 'sub/a.json:1:2 json'
    run -66 hook-check run nothing.json
    run -64 hook-check run --since nowhere
    run -64 hook-check -g basic
    contains "$output" 'the nearest is "basics"'
    cd "$HOME"
    GIT_CEILING_DIRECTORIES=$BATS_TEST_TMPDIR run -66 hook-check
    contains "$output" 'not a git repository'
}

@test "a message is checked as git will store it" {
    checks <<<$'[group message]\non = commit-msg\nmax-columns = 20\nforbid.wip = WIP'
    hook-check install
    stage a 'WIP in the diff, on a line that is too long\n'
    MESSAGE=$'Subject\n\n# WIP' run -1 commit
    equal "$(found)" 'COMMIT_EDITMSG:3:3 wip'
    GIT_EDITOR="sed -i 1s/^/Subject/" passes git commit -qv
    checks <<'END'
[group message]
on = commit-msg
run = sh -c 'echo "$1:1:2: error: $(cat "$1") [E1]"; false' -
linter = gcc
END
    run -1 commit --allow-empty
    equal "$(found) $(records '.message // empty')" 'COMMIT_EDITMSG:1:2 E1 A change'
}

@test "a push is checked by the commits that it sends, not by what is checked out" {
    git init -q --bare ../remote
    git remote add origin ../remote
    stage known 1 && commit
    show_files 'on = pre-push'
    hook-check install
    run -1 git push -q origin main
    equal "$(printed show)" known=1
    git push -q --no-verify origin main
    git checkout -qb topic
    stage a 1 && commit && stage a 2 && stage b 2 && commit
    git tag -m tag v1
    git checkout -q main
    stage a staged
    run -1 git push -q origin topic v1
    equal "$(printed show)" $'a=2\nb=2'
    passes git push -q origin main:copy
    passes git push -q origin :copy
    equal "$(git status --porcelain)" 'A  a'
}

@test "a push is refused for a key or a large file in any of its commits, even one since taken out" {
    git init -q --bare ../remote
    git remote add origin ../remote
    ssh-keygen -qt ed25519 -N '' -f ../id
    stage known '%s' "$(<../id)" && commit
    git push -q origin main
    git checkout -qb side
    stage :key '%s' "$(<../id)" && stage big '%2000s' && stage marked "$CONFLICT" && commit
    local first
    first=$(git rev-parse --short=12 HEAD)
    stage :key 'again\n%s' "$(<../id)" && commit
    git checkout -q main
    git merge -q --no-ff --no-commit side
    stage merged '%s' "$(<../id)" && commit
    git rm -q ./:key big marked merged && commit
    hook-check install
    run -1 git push -q origin main
    equal "$(found)" $':key:1:1 private-keys\nmerged:1:1 private-keys'
    contains "$output" "in commit $first"
    run -1 git -C .git push -q "$PWD/../remote" main
    contains "$output" 'must be run in a work tree'
    passes git -C ../remote -c "core.hooksPath=$PWD/.git/hooks" push -q . main:copy
    checks <<<$'[group a]\nmax-size = 1K'
    run -65 hook-check run --since origin/main
    equal "$(found)" 'big:: large-files'
}

@test "the program does not load libcurl" {
    run -0 ldd "$(command -v hook-check)"
    lacks "$output" libcurl
}
