#!/usr/bin/env bats
# hook-check's built-in checks, and the file that chooses them.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; ${VAR} is for the configuration.

load check

@test "with no configuration the usual checks run, and clean files pass in silence" {
    passes hook-check
    stage notes.rst 'Heading\n=======\n<<<<<<<< eight\n'
    stage data.json '{"a": [1, 2]}'
    stage module.py '#!/usr/bin/python3\n'
    passes hook-check
    stage merged.txt "$CONFLICT"
    stage half.txt 'a\n>>>>>>> theirs\n'
    stage big.bin '%1048577s'
    stage limit.bin '%1048576s'
    finds 'big.bin:: large-files' 'half.txt:2:1 conflict-markers' 'merged.txt:2:1 conflict-markers'
}

@test "line endings, byte order marks and UTF-16 change no finding, and binary files have no lines" {
    checks <<<$'[group a]\nbuiltin = conflict-markers\nmax-columns = 8\nforbid.todo = TODO$'
    local text='é TODO\n<<<<<<<\n1234567é\n1234567é9'
    stage 1-plain "$text\n"
    stage 2-crlf "${text//\\n/\\r\\n}\r\n"
    stage 3-mark "\xef\xbb\xbf$text"
    iconv -f UTF-8 -t UTF-16 <1-plain >4-wide
    stage 5-binary "\0$text"
    git add 4-wide
    local name expected=()
    for name in 1-plain 2-crlf 3-mark 4-wide; do
        expected+=("$name:1:3 todo" "$name:2:1 conflict-markers" "$name:4:9 max-columns")
    done
    finds "${expected[@]}"
}

@test "a private key is found in any wrapping and never shown; a mention of one is let through" {
    ssh-keygen -qt ed25519 -N '' -f id
    git add id id.pub
    stage account.json '{"key": %s}\n' "$(jq -Rs . id)"
    stage store.bin '\0\0%s' "$(<id)"
    stage age.txt '# public\nAGE-SECRET-KEY-1%058d\n' 7
    stage parse.py 'HEAD = "%s"\n' "$(head -n 1 id)"
    stage certificate.pem '%s' "$(sed 's/OPENSSH PRIVATE KEY/CERTIFICATE/' id)"
    finds 'account.json:1:10 private-keys' 'age.txt:2:1 private-keys' 'id:1:1 private-keys' \
        'store.bin:: private-keys'
    lacks "$output" "$(sed -n 3p id)"
    run ! grep -rF "$(sed -n 3p id)" "$HOOK_STATE"
}

@test "a #! line and the staged execute bit must agree, and the line must be one the kernel can use" {
    checks <<<$'[group a]\nbuiltin = shebangs execute-bit'
    stage good '#!/usr/bin/env sh\n'
    stage binary '\177ELF\0'
    stage crlf '#!/bin/sh\r\n'
    stage marked '\xef\xbb\xbf#!/bin/sh\n'
    stage none 'echo\n'
    stage run.cmd '@echo off\r\n'
    stage relative '#! sh\n'
    git update-index --chmod=+x -- *
    stage plain '#!/bin/sh\n'
    stage lib.rs '#![allow(unused)]\n'
    chmod +x plain
    finds 'crlf:1:10 shebangs' 'marked:1:1 shebangs' 'none:1:1 shebangs' 'plain:1:1 execute-bit' \
        'relative:1:4 shebangs'
}

@test "broken JSON is placed at its fault" {
    stage comma.json '{\n  "é": 1,\n}\n'
    stage empty.json ''
    stage tab.json '["a\tb"]'
    stage two.json '{}\n {}\n'
    stage windows.json '\xef\xbb\xbf{\r\n"a": 1e999}\r\n'
    stage web/tsconfig.json '// a comment\n{}'
    finds 'comma.json:3:1 json' 'empty.json:1:1 json' 'tab.json:1:4 json' 'two.json:2:2 json'
}

@test "a file in Git LFS is not taken for its pointer, nor called large" {
    stage .gitattributes 'big.* filter=lfs\n'
    stage big.json 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 1048578\n' 0
    passes hook-check
    printf '[%1048576s]' '' >big.json
    passes hook-check run --all
}

@test "limits, headers and the user's own patterns apply to a group's files, with its advice" {
    checks <<'END'
[group source]
files = *.py
max-lines = 22
max-size = 0.25K
header = SPDX-License-Identifier: ISC
forbid.debugger = (?i)\bbreakpoint\(
advice.debugger = Use the logger.
require.author = ^# Owner: \w+
END
    local head='# SPDX-License-Identifier: ISC\n# Owner: ops\n'
    stage good.py "$head%s\n" "$(seq 20)"
    stage other.txt 'breakpoint()\n'
    stage debug.py "$head  x = 'hunter2'; Breakpoint()\n"
    stage late.py "%s\n$head" "$(seq 20)"
    stage long.py "$head%s\n" "$(seq 21)"
    stage orphan.py ''
    stage wide.py "$head%300s"
    finds 'debug.py:3:18 debugger' 'late.py:1:1 header' 'long.py:23:1 max-lines' \
        'orphan.py:: author' 'wide.py:: large-files'
    equal "$(records 'select(.code == "debugger").advice')" 'Use the logger.'
    lacks "$output" hunter2
}

@test "a pattern's escape for a tab or a form feed is not the letter" {
    checks <<<$'[group a]\nforbid.tab = \\t\nforbid.feed = [\\f\\v]'
    stage letters 'tfv\n'
    stage controls 'a\tb\f\n'
    finds 'controls:1:2 tab' 'controls:1:4 feed'
}

@test "one check says at most 50 things of a file, and a text too long to read is not passed" {
    checks <<<$'[group a]\nforbid.digit = ^[0-9]'
    stage a-huge '%67108865s'
    stage many '%s' "$(seq 1000)"
    run -65 hook-check
    equal "$(found | sed -n '1p; $p')" $'a-huge:: unread\nmany:50:1 digit'
    contains "$output" 'any more in this file are not shown'
}

@test "paths are excluded by name, by folder or from the top" {
    checks <<<$'[check]\nexclude = vendor/ *.min.js\n[group a]\nforbid.x = x\nexclude = /top, src/**/gen.c'
    local path
    for path in vendor/a deep/vendor/b a/b.min.js top src/gen.c src/a/b/gen.c a/top a/vendor src/regen.c; do
        stage $path x
    done
    finds 'a/top:1:1 x' 'a/vendor:1:1 x' 'src/regen.c:1:1 x'
}

@test "required ignores must be in the staged .gitignore files, not in the user's own" {
    checks <<<$'[group a]\nignored = .env, web/node_modules/, *.pem'
    git config core.excludesFile "$HOME/.gitignore"
    echo .env >"$HOME/.gitignore"
    stage web/.gitignore 'node_modules/\n'
    stage .gitignore '*.pem\n'
    echo .env >>.gitignore
    finds '.gitignore:: ignored'
    contains "$output" '.env is not ignored'
    git add .gitignore
    GIT_LITERAL_PATHSPECS=1 passes hook-check
    touch web/.env
    git add -f web/.env
    finds 'web/.env:: ignored'
}

@test "a slip in check.conf is refused with its line, and the file can reach no secret" {
    refused() {
        checks <<<"$1"
        run -78 hook-check
        contains "$output" "$PWD/.hookline/check.conf:$2"
    }
    refused $'[group a]\nbuiltn = json' '2: unknown key "builtn" in [group]; the nearest is "builtin"'
    refused $'[group a]\nfiles = *.c' '1: this group checks nothing'
    refused $'[group a]\nmax-size = big' '2: max-size takes a size'
    refused $'[group a]\nforbid.x = (' '2: forbid.x: bad regular expression'
    refused $'[group a]\nrun = true\nlinter = sarfi' '2: '
    refused $'[group a]\nrun = true && false' '2: no shell reads this, so "&&"'
    refused $'[group a]\nrun = true; false' '2: no shell reads this'
    refused $'[group a]\nfiles = *.{yml,yaml}\nrun = false' '2: files: patterns have no {a,b}'
    refused $'[check]\nexclude = vendor/ !vendor/ours' '2: exclude: patterns have no "!"'
    refused $'[check]\nborrow = ../../.ssh' '2: borrow takes paths from'
    refused $'[model m]\nurl = http://example.com' '1: unknown section [model]'
    refused $'[group a]\nreview = block\nmodel = m' '3: unknown key "model"'

    configure <<<$'[model m]\napi = openai\nname = m\nkey = ${MODEL_KEY}'
    checks <<<$'[group a]\nheader = ${MODEL_KEY}\nrun = sh -c "env; false"'
    stage a 'text\n'
    MODEL_KEY=hunter2hunter2 OTHER=kept run -65 hook-check
    lacks "$output" hunter2
    contains "$output" OTHER=kept

    echo 'hunter2 = 1' >"$HOME/secret"
    ln -sf "$HOME/secret" .hookline/check.conf
    run -78 hook-check
    contains "$output" 'not a plain file'
}
