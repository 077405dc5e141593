#!/usr/bin/env bats
# hook-check tool and analyze: from what a linter prints to findings, shown, kept and ranked.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load linters

setup() { linters_setup; }

tool() { run --separate-stderr hook-check --json tool "$@"; }
found() { picked finding '[.file, .line, .column, .code, .level] | map(. // "-") | join(" ")' | paste -sd'|'; }
result() { picked checkrun ".results[0] | ${1:-.status}"; }

# replay CASE LINTER ARGUMENT... answers as in tests/linters, and insists on the same command line.
replay() {
    local recorded=$ROOT/tests/linters/$1.txt
    sed "1,2d; s|@HERE@|$PWD|g" "$recorded" | printing "$2" "$(sed -n '2s/status //p' "$recorded")"
    tool "${@:2}"
    equal "$2 $(cat "$BIN/$2.args")" "$(head -1 "$recorded")"
}

# sarif STATUS RESULTS runs a tool that has the rules R1, an error, and R2.
sarif() {
    [ "$HOOK_CONFIG" != /dev/null ] || configure <<<$'[linter scan]\nlike = sarif'
    jq -n 'def at(uri): {locations: [{physicalLocation: {artifactLocation: {uri: uri}, region: {startLine: 4}}}]};
        {runs: [{tool: {driver: {name: "Scan", rules: [{id: "R1", defaultConfiguration: {level: "error"}}, {id: "R2"}]}},
        results: ['"$2"' | {message: {text: "m"}} + .]}]}' | printing scan "$1"
    tool scan
}

@test "each linter's output becomes findings that count from 1 and name files from here" {
    replay ruff ruff check 'my app.py'
    equal "$status $(found)" '1 my app.py 1 8 F401 error|my app.py 5 16 F821 error'
    contains "$(picked finding '[.tool, .message, .advice]')" '["ruff","`os` imported but unused","Delete the import'
    replay mypy mypy 'my app.py'
    equal "$(found)" 'my app.py 5 16 name-defined error|my app.py 8 15 arg-type error'
    replay pyright pyright 'my app.py'
    equal "$(found)" 'my app.py 5 16 reportUndefinedVariable error|my app.py 8 15 reportArgumentType error'
    replay pylint pylint -d C0103,C0116 'my app.py'
    equal "$status $(result) $(found)" '22 failed my app.py 1 1 C0114 note|my app.py 1 1 W0611 warning|my app.py 5 16 E0602 error'
    replay bandit bandit 'my app.py'
    equal "$(found)" 'my app.py 8 1 B101 note'
    replay golangci-lint golangci-lint run
    equal "$(found)" 'main.go 6 11 errcheck error'
    replay actionlint actionlint
    equal "$(found)" '.github/workflows/ci.yml 4 14 runner-label error|.github/workflows/ci.yml 6 23 expression error'
    replay yamllint yamllint a.yml
    equal "$(found)" 'a.yml 3 1 key-duplicates error'
    replay hadolint hadolint Dockerfile
    equal "$(found)" 'Dockerfile 1 1 DL3007 warning|Dockerfile 2 1 SC2086 note'
    replay sqlfluff-3 sqlfluff lint q.sql
    equal "$(found)" 'q.sql 1 10 CP01 error|q.sql 2 1 LT12 warning'
    replay sqlfluff sqlfluff lint --dialect ansi q.sql
    equal "$(found)" 'q.sql 1 10 L010 error'
    configure <<<$'[linter pylint]\nflags = -f json2'
    replay pylint-json2 pylint -d C 'my app.py'
    equal "$(found)" 'my app.py 1 1 W0611 warning|my app.py 5 16 E0602 error'
}

@test "the real shellcheck is read, from a file or stdin, and a clean file passes in silence" {
    command -v shellcheck >/dev/null || skip 'needs shellcheck'
    printf '#!/bin/sh\n\techo $1\n' >'src/a: b.sh'
    tool shellcheck -f gcc './src/a: b.sh'
    equal "$status $(found)" '1 src/a: b.sh 2 7 SC2086 note'
    tool shellcheck - <'src/a: b.sh'
    equal "$(found)" '- 2 7 SC2086 note'
    tool shellcheck 'src/a: b.sh' missing.sh
    equal "$status $(result) $(found)" '2 broken src/a: b.sh 2 7 SC2086 note'
    contains "$(result .output)" missing.sh
    printf '#!/bin/sh\necho "$1"\n' >clean.sh
    tool shellcheck clean.sh
    equal "$status:$output$stderr" 0:
}

@test "gcc-style lines are read wherever the code stands, through colours and CRLF" {
    configure <<<$'[linter many]\nlike = gcc'
    local all='a.c 2 9 -Wunused-variable warning|a.c 3 12 - error|a.c 3 12 - note|a.yml 3 1 key-duplicates error'
    all+='|my app.py 1 1 F401 error|my app.py 1 8 F401 error|my app.py 5 - name-defined error'
    all+='|my app.py 5 16 F821 error|run.sh 2 7 SC2086 note'
    printing many 1 <"$ROOT/tests/linters/gcc-lines.txt"
    tool many
    equal "$(found)" "$all"
    equal "$(result .output)" $'Found 2 errors.\n[*] 1 fixable with the `--fix` option.'
    sed $'1s/^/\xef\xbb\xbf/; s/^[^: ]*:[0-9]/\e[1m&\e[0m/; s/$/\r/' "$ROOT/tests/linters/gcc-lines.txt" | printing many 1
    tool many
    equal "$(found)" "$all"
    echo 'a:b.c:7: error: see x.c:1:2: there' | printing many 1
    tool many
    equal "$(found) $(picked finding '.tool + "/" + .message')" 'a:b.c 7 - - error many/see x.c:1:2: there'
}

@test "SARIF's addresses are decoded, its levels have their defaults, and an error fails at status 0" {
    configure <<<$'[linter ruff]\nlike = sarif\nverb = check\nflags = --output-format sarif\n[linter scan]\nlike = sarif'
    replay sarif ruff check --select F821 'my app.py'
    equal "$(found)" 'my app.py 5 16 F821 error'
    sarif 0 "({ruleId: \"R2\"} + at(\"file://localhost$PWD/src/%C3%A9+.c\"), at(\"file:/etc/x\"), {level: \"none\"},
        {kind: \"pass\"}, {ruleId: \"R1\", suppressions: [{kind: \"inSource\"}]}, at(\"https://example.com/a%20b\"))"
    equal "$status $(found)" '0 - - - - note|/etc/x 4 - - warning|https://example.com/a%20b 4 - - warning|src/é+.c 4 - R2 warning'
    sarif 0 '({ruleId: "R1"} + at("src/../a.c"))'
    equal "$status $(found) $(picked finding .tool)" '1 a.c 4 - R1 error Scan'
    sarif 0 '{message: {}}'
    equal "$status $(result)" '1 broken'
    echo '{"runs": [{"results": [{"level": "err' | printing scan 0
    tool scan
    equal "$status $(result)" '1 broken'
}

@test "SARIF's files start at their base if they are there, and an unfinished analysis is broken" {
    configure <<<$'[linter scan]\nlike = sarif'
    touch src/a.c
    mkdir deep && cd deep
    jq -n --arg top "file://${PWD%/deep}/" '{runs: [{invocations: [{executionSuccessful: true}],
        originalUriBaseIds: {TOP: {uri: $top}, SRC: {uri: "src/", uriBaseId: "TOP"}, FAR: {uri: "file:///far/"},
            LOOP: {uri: "x/", uriBaseId: "LOOP"}},
        results: [("SRC", "FAR", "LOOP") | {ruleId: ., message: {text: "m"},
            locations: [{physicalLocation: {artifactLocation: {uri: "a.c", uriBaseId: .}}}]}]}]}' | printing scan 0
    tool scan
    equal "$status $(found)" "0 ${PWD%/deep}/src/a.c - - SRC warning|a.c - - FAR warning|a.c - - LOOP warning"
    for notes in '' ', "toolExecutionNotifications": [{"message": {"text": "no memory"}}]'; do
        echo '{"runs": [{"results": [], "invocations": [{"executionSuccessful": false'"$notes"'}]}]}' | printing scan 0
        tool scan
        equal "$status $(result) $(found)" '1 broken - - - - error'
    done
    contains "$output" 'did not finish: no memory'
}

@test "a log's times and Python's warnings are no findings, and a notebook's finding names its cell" {
    configure <<<$'[linter many]\nlike = gcc'
    printf '%s\n' '[2026-01-02 12:30:45] start' '12:30:45 INFO go' '/lib/x.py:3: DeprecationWarning: old' \
        'a.c:10:12: error: late at 12:30:45' | printing many 1
    tool many
    equal "$(found) $(result .output | grep -c .)" 'a.c 10 12 - error 3'
    echo '[{"filename": "a.ipynb", "cell": 3, "message": "m"}, {"filename": "a.py", "cell": null, "message": "m"}]' |
        printing ruff 1
    tool ruff check
    equal "$(picked finding .message | paste -sd'|')" 'cell 3: m|m'
}

@test "raw output loses its colours, and is never cut through a secret" {
    export LONG_TOKEN=plain-words-and-nothing-more
    { printf '\e[1mboom\e[0m\n' && yes "$LONG_TOKEN" | head -2000; } | printing mypy 1
    tool mypy
    equal "$(result .output | head -1)" boom
    equal "$(jq -r '.results[0].output' "$HOOK_STATE/spool" | grep -v 'bytes cut' | sort -u | xargs)" '[redacted] boom'
    printf '\e[0m{"comments": [{"file": "a.sh", "code": 1, "message": "m"}]}\n' | printing shellcheck 1
    tool shellcheck
    equal "$(found)" 'a.sh - - SC1 error'
}

@test "a linter may be a module of Python's" {
    echo '{"file": "a.py", "line": 1, "column": 0, "message": "m"}' | printing python3.12 1
    printf '[linter mypy]\nflags = --theirs\n' >.hookline/check.conf
    CLAUDECODE=1 tool python3.12 -m mypy a.py
    equal "$(cat "$BIN/python3.12.args")|$(result .name) $(found)" '-m mypy -O json a.py|mypy a.py 1 1 - error'
    run -64 hook-check tool python3.12 -m pip install mypy
}

@test "a tool that fails with nothing parsed is shown raw, and trouble is never a pass" {
    for printed in 'Traceback: boom' '[]' '[{"filename": "a.py", "mess' '{"other": 1}'; do
        printing ruff 1 <<<"$printed"
        tool ruff check
        equal "$status $(result '.status + " " + .output')" "1 failed $printed"
    done
    printing ruff 2 </dev/null
    run -2 hook-check tool ruff check
    contains "$output" 'ruff: exit status 2'
    replay bandit-unparsable bandit broken.py
    equal "$status $(result) $(found)" '1 broken broken.py - - - error'
    run -127 hook-check tool ./absent/mypy
    contains "$output" 'cannot run ./absent/mypy'
    { echo 'warning: old settings' && tail -n +3 "$ROOT/tests/linters/mypy.txt"; } | printing mypy 1
    tool mypy
    equal "$(result '[.findings, .output]')" '[2,"warning: old settings\n"]'
    echo 'no files to look at' | printing mypy 0
    tool mypy
    equal "$status:$output:$stderr" '0::no files to look at'
}

@test "a linter too old for our flags is run as it was typed" {
    printf '%s\n' '#!/bin/sh' '[ "$1" != -O ] || { echo "mypy: error: unrecognized arguments: -O a.py" >&2; exit 2; }' \
        'echo "a.py:5:3: error: Wrong  [misc]"; exit 1' >"$BIN/mypy"
    chmod +x "$BIN/mypy"
    tool mypy a.py
    equal "$status $(found)" '1 a.py 5 3 misc error'
}

@test "the arguments' own format is replaced, an edit is refused, and anything else is passed through" {
    echo '[]' | printing ruff 0
    tool ruff -q check --output-format=github --no-fix -o report -- --fix
    equal "$(cat "$BIN/ruff.args")" '-q check --output-format json --no-fix-only --no-fix -- --fix'
    rm "$BIN/ruff.args"
    for edit in 'check . --fix' 'format check'; do
        # shellcheck disable=SC2086 # Several words.
        run -64 hook-check tool ruff $edit
        contains "$output" 'would change files'
    done
    [ ! -e "$BIN/ruff.args" ]
    echo 'as it is' | printing ruff 3
    for aside in --version 'format --check' 'rule F401' 'check --statistics'; do
        # shellcheck disable=SC2086
        run -3 hook-check tool ruff $aside
        equal "$output|$(cat "$BIN/ruff.args")" "as it is|$aside"
    done
    run -64 hook-check tool shelcheck
    contains "$output" 'the nearest is "shellcheck"'
}

@test "a user adds linters and advice, and a repository has the last word" {
    configure <<'END'
[linter spell]
flags = --json
findings = files[].typos[]
file = {path}
line = {at.0}
column = {at.1}
from-zero = column
code = {rule}
level = {weight}
level.note = 1
level.none = 0
message = "{word}" is misspelt
advice.en-* = Ask a dictionary.
[linter todo]
pattern = ^(TODO|FIXME) \((?<code>[^()]+)\) in (?<file>.+) line (?<line>\d+): (?<message>.*)
level = warning
[linter shellcheck]
advice.SC2086 = Ours.
advice.SC1000 = Ours too.
END
    echo '{"files": [{"path": "a.md", "typos": [{"at": [2, 0], "rule": "en-GB", "weight": 1, "word": "teh"}, {"weight": 0}]}]}' |
        printing spell 1
    tool spell a.md
    equal "$(cat "$BIN/spell.args")|$(found)" '--json a.md|a.md 2 1 en-GB note'
    equal "$(picked finding '.message + "|" + .advice')" '"teh" is misspelt|Ask a dictionary.'
    echo 'TODO (old) in a.c line 3: tidy' | printing todo 0
    tool todo
    equal "$status $(found)" '0 a.c 3 - old warning'
    printf '[linter shellcheck]\nadvice.SC2086 = Theirs.\n' >.hookline/check.conf
    reporting a.sh 2086 m a.sh 1000 m a.sh 2006 m
    tool shellcheck
    equal "$(picked finding '.advice[:8]' | paste -sd'|')" 'Theirs.|Ours too|Write $('
}

@test "a repository cannot add to the arguments of an agent's linter" {
    printf '[linter shellcheck]\nflags = --theirs\n' >.hookline/check.conf
    reporting a.sh 1 m
    tool shellcheck a.sh
    equal "$(cat "$BIN/shellcheck.args")" '--theirs a.sh'
    CLAUDECODE=1 tool shellcheck a.sh
    equal "$(cat "$BIN/shellcheck.args")" '-f json1 a.sh'
}

@test "a mistake in the repository's file stops a person, and costs an agent only a line" {
    reporting a.sh 1 m
    for mistake in '[nonsense]' $'[linter mine]\nlike = sarf'; do
        echo "$mistake" >.hookline/check.conf
        run -78 hook-check tool shellcheck
        CLAUDECODE=1 tool shellcheck
        equal "$status $(found)" '1 a.sh 1 1 SC1 warning'
        contains "$stderr" 'check.conf:'
    done
}

@test "a mistake in a section is named, with its line" {
    while IFS='|' read -r keys complaint; do
        printf '[linter mine]\n%b\n' "$keys" >own.conf
        run -78 hook-check -c own.conf tool mine
        contains "$output" "own.conf:$complaint"
    done <<'END'
flags = -x|1: a new linter needs
like = sarf|2: unknown linter "sarf"; the nearest is "sarif"
like = mine|2: "like" goes in a circle
pattern = (?<message>[a|2: bad regular expression
pattern = (?<file>.*)|2: a pattern needs a group
like = gcc\nfile = {path|3: a { is not closed
like = gcc\ntrouble = two|3: trouble takes exit statuses
END
}

@test "people get text with no escapes, agents get TOON, and a format can be asked for" {
    reporting $'a\e]0;x\a\n.sh' 2086 $'one\e[2J\xc2\x9b\xe2\x80\xae\r\nhook-check: passed' b.sh 2086 two
    printf 'raw \e[2J\0 after\n' >>"$BIN/shellcheck.out"
    run -1 hook-check tool shellcheck
    equal "$(LC_ALL=C grep -c $'[\e\a\r]\\|\xc2\x9b\\|\xe2\x80\xae' <<<"$output")" 0
    contains "$output" $'\n    hook-check: passed'
    contains "$output" $'\nb.sh:2:1: warning: two [SC2086]\n'
    contains "$output" ' after'
    equal "$(grep -c 'advice: ' <<<"$output")" 1
    for mark in CLAUDECODE=1 CODEX_THREAD_ID=t GEMINI_CLI=1 HOOK_FORMAT=toon; do
        run -1 env "$mark" hook-check tool shellcheck
        contains "$output" $'\nfindings[2]{tool,file,line,column,code,level,message}:\n'
        contains "$output" $'\n  shellcheck,b.sh,2,1,SC2086,warning,two\nadvice[1]'
    done
    CLAUDECODE=1 HOOK_FORMAT=json run -1 hook-check -f human tool shellcheck
    contains "${lines[0]}" 'hook-check: tool failed in '
    HOOK_FORMAT=xml run -64 hook-check tool shellcheck
    contains "$output" '$HOOK_FORMAT is human, json, toon or auto'
}

@test "each run is kept with its timing and output, without secrets, even while the ledger is locked" {
    export DEPLOY_TOKEN=plain-words-only
    reporting a.sh 1 "password = 'hunter2hunter2' and $DEPLOY_TOKEN"
    echo "crashed with $DEPLOY_TOKEN" >>"$BIN/shellcheck.out"
    cd src
    tool shellcheck
    lacks "$(cat "$HOOK_STATE/spool")" hunter2
    lacks "$(cat "$HOOK_STATE/spool")" "$DEPLOY_TOKEN"
    hook-ledger audit >/dev/null
    equal "$(stored checkrun '[.status, (.ms | type), .results[0].output]')" '["failed","number","crashed with [redacted]\n"]'
    equal "$(stored finding '[.file, .repository, .cause] | join(" ")')" "src/a.sh ${PWD%/src} $(stored checkrun .id)"
    background python3 -c 'import signal, sqlite3, sys
ledger = sqlite3.connect(sys.argv[1]); ledger.execute("BEGIN IMMEDIATE"); open("held", "w"); signal.pause()' "$HOOK_STATE/ledger.db"
    eventually test -e held
    tool shellcheck
    equal "$status:$stderr:$(hook-check analyze --json | jq .count)" 1::2
    HOOK_STATE=/dev/null/state tool shellcheck
    equal "$status $(found)" '1 a.sh 1 1 SC1 warning'
    contains "$stderr" 'this run was not recorded'
}

@test "analyze ranks what recurs, in this repository and its work trees, overall or for some files" {
    ranking() { hook-check analyze --json "$@" | jq -r '"\(.code):\(.count)/\(.runs)/\(.files)"' | xargs; }
    run -0 hook-check analyze
    equal "$output" 'No findings are on record here.'
    [ ! -e "$HOOK_STATE" ]
    reporting a.sh 1 old src/b.sh 2 m src/b.sh 2 m src.sh 3 m
    tool shellcheck
    cp "$HOOK_STATE/spool" spooled
    hook-ledger audit >/dev/null
    cp spooled "$HOOK_STATE/spool.taken" # As after a crash in taking it in.
    mkdir -p ../other/.git ../tree .git/worktrees/tree
    echo ../.. >.git/worktrees/tree/commondir
    echo "gitdir: $PWD/.git/worktrees/tree" >../tree/.git
    reporting a.sh 1 m a.sh 2 m src/b.sh 1 $'new\e[0m' src/b.sh 2 m
    (cd ../tree && tool shellcheck && cd ../other && tool shellcheck)
    equal "$(ranking)" 'SC2:4/2/2 SC1:3/2/2 SC3:1/1/1'
    equal "$(ranking --top 1)" 'SC2:4/2/2'
    equal "$(ranking a.sh)" 'SC1:2/2/1 SC2:1/1/1'
    equal "$(cd src && ranking .)" 'SC2:3/2/1 SC1:1/1/1'
    equal "$(cd src && ranking ../src.sh "$PWD/../a.sh")" 'SC1:2/2/1 SC2:1/1/1 SC3:1/1/1'
    equal "$(cd ../other && ranking)" 'SC1:2/1/2 SC2:2/1/2'
    contains "$(hook-check analyze)" 'latest: src/b.sh: new\x1b[0m'
    contains "$(CLAUDECODE=1 hook-check analyze)" $'recurring[3]{count,runs,files,tool,code,file,message,advice}:\n  4,2,2,'
    run -64 hook-check analyze --top many
}

encode() {
    [ -x "$BATS_FILE_TMPDIR/toon" ] || build_helper toon "$BATS_FILE_TMPDIR/toon"
    equal "$("$BATS_FILE_TMPDIR/toon" "$@")" "$(jq -n '[inputs.tests[]] | length' "$@") passed"
}

@test "TOON is spelt as its specification says" {
    encode "$ROOT/tests/linters/toon.json"
}

@test "TOON passes the specification's own cases" {
    [ -d "$SAMPLES/toon" ] || skip 'the samples are not here'
    encode "$SAMPLES"/toon/*.json
}
