#!/usr/bin/env bats
# The manual's examples, run as they are printed. The tutorial's second half is in peers/manual.bats.
# shellcheck disable=SC2016,SC2154 # What is quoted is for the examples' shell; bats sets output.

load manual

gaps() { python3 -BS "$ROOT/tests/helpers/manual_gaps.py" "$ROOT" "$1"; }
no_gaps() { run -0 gaps "$1" && equal "$output" ""; }

# Prints the example of a page that starts with front matter.
markdown_example() { sed -n '/^---$/,/^\.Ed/{/^\.Ed/q;p}' "$ROOT/man/$1"; }

@test "the tutorial goes from a fault to a fix that held, and other pages' examples work on its ledger" {
    as_printed man/hookline.7 'A STAGE AT A TIME' -s /tmp/lesson "$PWD/lesson" -s 8470 "$(free_port)"
    cd lesson
    export HOOK_STATE=$PWD/state HOOK_CONFIG=$PWD/hookline.conf
    equal "$(stored verification .held)" true
    hook-ledger cat | no_gaps fields

    receipt=$(stored receipt .id) as_printed man/hook-ledger.1 EXAMPLES -s 'cat -f' cat
    grep -q '^hookline_' hookline.prom
    contains "$(as_printed man/hook-notify.1 EXAMPLES)" "Disk is full"
    as_printed man/hookline-engines.7 EXAMPLES
    as_printed man/hookline-dialects.5
    cp hookline.conf new.conf
    as_printed man/hook-judge.1 EXAMPLES -s 'hook-judge export | hook-judge eval -c new.conf -' :
    equal "$(stored silence .reason)" "new disks"
}

@test "the README's alert gets a card and a report, with no configuration" {
    unset HOOK_CONFIG HOOK_STATE
    run -0 as_printed README --only 'echo .*"title"'
    contains "$output" "CRITICAL"
    contains "$output" "From the disk runbook"
}

@test "the examples of the door, the adapter, the sandbox and the guard print what they show" {
    as_printed man/hook-recv.1 EXAMPLES -s 8471 "$(free_port)"
    contains "$(stored receipt .body)" "Backup failed"
    run -0 as_printed man/hook-adapt.1 EXAMPLES -s 'journalctl -f -p err -o json' true
    contains "$output" '"title":"Review disks"'
    as_printed man/hookline-sandbox.7 DESCRIPTION

    printf '%s\n' 'ls /' 'rm x' >commands.txt
    run -0 as_printed man/hook-guard.1 EXAMPLES
    contains "$output" $'\nrm x\n'
    contains "$(stored call .input)" "git push -f"
    run -0 as_printed man/hookline-lessons.7 EXAMPLES -s 'make test' 'seq 9'
    contains "$(hook-guard lesson search postgres)" "Query the replica"
}

@test "the guard decides as its page's table says" {
    sed -n 's/^\(.*[^ ]\)  \+\(allow\|deny\)\b.*/\2 \1/p' "$ROOT/man/hook-guard.1" >table
    [ "$(wc -l <table)" -ge 5 ]
    equal "$(cut -d' ' -f2- table | jq -Rc '{command: .}' | hook-guard classify | jq -r '.decision + " " + .command')" "$(<table)"
}

@test "every example of a configuration loads" {
    mkdir loaded && git init -q repository && mkdir repository/.hookline
    python3 -BS "$ROOT/tests/helpers/manual.py" configurations loaded "$ROOT"/man/*.[157] "$ROOT/README" >files
    [ "$(wc -l <files)" -ge 30 ]
    while read -r file; do
        cat "$file"
        if grep -q '^\[\(check\]\|group \)' "$file"; then
            cp "$file" repository/.hookline/check.conf
            env -C repository hook-check run || [ $? = 65 ]
        else
            hook-adapt -c "$file" dialects >/dev/null
        fi
    done <files
}

@test "the examples of a runbook, a role and MCP servers load" {
    mkdir -p runbooks/spool agents
    markdown_example hookline-runbook.5 >runbooks/spool/SKILL.md
    configure </dev/null
    run -0 hook-probe < <(event e1 '{rule: "MailQueueLong"}')
    equal "$(picked report .runbook) $(picked call .what)" "spool frozen"

    markdown_example hookline-roles.5 >agents/postgres.md
    configure <<<$'[model small]\napi = anthropic\nname = m\n[probe]\nmodel = small'
    run -0 hook-probe roles
    contains "$output" "Knows our PostgreSQL"
    equal "$(sed -n '/^{"mcpServers"/,/^\.Ed/{/^\.Ed/q;p}' "$ROOT/man/hookline-mcp.5" | jq -c '.mcpServers | keys')" '["demo","metrics"]'
}

@test "every key is on the page that hookline.conf(5) names for its section" { no_gaps keys; }
@test "every verb and option is in the manual" { no_gaps usage; }
@test "every kind of record is in hookline-records(5)" { no_gaps kinds; }
@test "every reference to a page or an example leads somewhere, and hookline(7) to every page" { no_gaps references; }
@test "no example uses a program, a verb or an option that does not exist" { no_gaps commands; }
