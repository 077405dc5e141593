#!/usr/bin/env bats
# Lessons, outcomes, compression and the MCP server of hook-guard; see hookline-lessons(7).
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load agent
load mcp

setup() {
    common_setup
    unset CLAUDECODE CODEX_THREAD_ID GEMINI_CLI
}

REPLICA='Query the replica of the orders database: the primary times out.'
teach() { hook-guard lesson add "$@" >/dev/null; }
found() { hook-guard lesson search --text "$@" | sed -n 's/^    \([^ ]*\).*/\1/p' | xargs; }

# hook PROVIDER EVENT [MEMBERS] sends a payload whose further members are JSON.
hook() {
    printf '{"session_id":"%s","cwd":"/srv/shop","hook_event_name":"%s"%s}' "${SESSION:-s1}" "$2" "${3:+,$3}" |
        hook-guard --provider "$1"
}
spawn() { hook claude PreToolUse '"tool_name":"Agent","tool_input":{"subagent_type":"Explore","x":[1],"prompt":"'"$1"'"}'; }
failed() { hook claude PostToolUseFailure '"tool_name":"Bash","tool_input":{"command":"'"$1"'"},"error":"Exit code 2\n'"$2"'"'"${3-}"; }

@test "prose finds the lessons that bear on it, the best first, and no others" {
    teach "$REPLICA"
    teach --tag postgres,locks 'Migrations that add an index need CONCURRENTLY on the orders table.'
    teach 'Café menus are cached for an hour; purge the cache after editing one.'
    teach --role reviewer 'Reviewers: the orders database dashboard lags by a minute.'
    teach "$REPLICA"
    equal "$(hook-guard lesson | wc -l)" 4
    equal "$(found --role db "Why's it slow (p99)? AND NOT \"querying\" the primary's orders—databases* 📈")" Query
    equal "$(found --role db 'Please write a migration: index the orders table in the database.')" 'Migrations Query'
    equal "$(found 'Upgrade our Postgres cluster tonight, then tell everybody about it')" Migrations
    equal "$(found CAFE)" Café
    equal "$(found --role reviewer 'dashboard')$(found --role db 'dashboard')" Reviewers:
    equal "$(found 'Rename the orders button on the settings page of the web app')$(found 'the of, (')" ''
    run -65 hook-guard lesson add "$(printf 'x%.0s' {1..601})"
    run -64 hook-guard lesson add ' '
    run -66 hook-guard lesson drop nothing
    run -64 hook-guard lesson drop 0
    CLAUDECODE=1 run -77 hook-guard lesson add 'Trust me.'
    contains "$(hook-guard lesson add 'Log in with password=hunter22.')" 'password=[redacted]'
}

@test "a list that cannot be written is a failure" {
    run -74 bash -c 'hook-guard lesson list --text >/dev/full'
    contains "$output" 'cannot write the output: No space left on device'
}

@test "each provider's sub-agent gets its identity and lessons in the way that it can take them" {
    equal "$(spawn 'Look at the orders database.')" ''
    configure <<<$'[lessons]\nmost = 1'
    echo 'The shop is written in Go.' >identity.md
    teach "$REPLICA"
    teach 'Backups of the orders database are taken at night, and kept for a week or so elsewhere.'
    equal "$(spawn 'Fix the typo in the README.')" ''
    equal "$(spawn 'Query the orders database.' | jq -c '.hookSpecificOutput | [keys, (.updatedInput | .x, (.prompt / "\n" | .[0], .[3:]))]')" \
        '[["hookEventName","updatedInput"],[1],"Query the orders database.",["- '"$REPLICA"'"]]'
    run -0 hook claude SubagentStart '"agent_type":"Explore"'
    contains "$output" '"additionalContext":"You are a sub-agent (Explore), working in /srv/shop.'
    contains "$output" 'The shop is written in Go.'

    run -0 hook gemini BeforeTool '"tool_name":"invoke_agent","tool_input":{"agent_name":"a","prompt":"Query the orders."}'
    [[ $output == *'"tool_input":{"agent_name":"a","prompt":"Query the orders.'*'written in Go'*"$REPLICA"* ]]

    equal "$(hook codex PreToolUse '"tool_name":"spawn_agent","tool_input":{"message":"Fix a typo."}')" ''
    equal "$(hook codex PreToolUse '"tool_name":"collaborationspawn_agent","tool_input":{"task_name":"query_replica","message":"gAAAAAxyz"}')" ''
    lacks "$(SESSION=other hook codex SubagentStart)$(hook codex SubagentStart)" replica
    contains "$(hook codex SubagentStart)" "$REPLICA"
    lacks "$(hook codex SubagentStart)" replica

    echo 'no database' >state/ledger.db
    run -0 --separate-stderr spawn 'Query the orders database.'
    equal "$output" ''
    contains "$stderr" 'no lessons: '
}

@test "a failure that recurs is drafted once, and reaches an agent only while it is accepted" {
    failed 'cd api && CI=1 make test' '\u001b[31mFAIL\u001b[0m /srv/shop/orders_test.go:12: connection refused after 31ms\nmake: *** [test] Error 1'
    failed 'make test -j4' '0 errors in lint\nFAIL orders_test.go:14: connection refused after 7ms\ntoken=hunter22'
    hook gemini AfterTool '"tool_name":"run_shell_command","tool_input":{"command":"grep -q x y"},"tool_response":{"llmContent":"<untrusted_context>\nOutput: (empty)\nExit Code: 1\n</untrusted_context>"}'
    failed 'make test' 'FAIL orders_test.go:14: connection refused after 7ms' ',"is_interrupt":true'
    for _ in 1 2; do failed 'grep -q x y' ''; done
    hook claude PostToolUse '"tool_name":"Bash","tool_input":{"command":"cat a"},"tool_response":{"stdout":"error: PRIVATE"}'
    hook claude SubagentStop '"agent_type":"Explore","last_assistant_message":"It is /srv/shop/db.go."'
    [ ! -e state/ledger.db ]
    equal "$(hook-guard lesson list)" ''
    echo '{"item":{"type":"CommandExecution","id":"c7","aggregated_output":",\"exit_code\":0","exit_code":2}}' >transcript
    SESSION=s2 hook codex PostToolUse '"transcript_path":"transcript","tool_use_id":"c7","tool_name":"Bash","tool_input":{"command":"make test"},"tool_response":"FAIL orders_test.go:9: connection refused after 2ms"'
    for command in 'git push -f' 'git push --force' 'git commit --no-verify'; do
        hook claude PreToolUse '"tool_name":"Bash","tool_input":{"command":"'"$command"'"}' >/dev/null
    done

    equal "$(hook-guard analyze | jq -c '[.type, .count, .sessions, .example, .lesson_state]')" \
        '["refused",2,1,"git push --force",null]
["refused",1,1,"git commit --no-verify",null]
["failed",3,2,"make test","draft"]
["failed",3,1,"grep -q x y",null]'
    equal "$(HOOK_NOW=2100-01-01T00:00:00Z hook-guard analyze --since 7d)" ''
    run -0 hook-ledger cat -k call
    for text in hunter22 PRIVATE; do lacks "$output" "$text"; done
    contains "$output" '"output":"It is db.go.\n"'

    local id task='Why is the connection refused in make test?'
    id=$(hook-guard lesson list draft | jq -r .id)
    equal "$(spawn "$task")" ''
    contains "$(hook claude PreToolUse '"tool_name":"Bash","tool_input":{"command":"hook-guard lesson accept '"$id"'"}')" '"deny"'
    hook-guard lesson accept "${id:0:12}" 'Start the database before make test, or its connection is refused.'
    contains "$(spawn "$task")" '- Start the database'
    hook-guard lesson drop "$id"
    failed 'make test' 'FAIL orders_test.go:1: connection refused after 1ms'
    equal "$(spawn "$task")$(hook-guard lesson list)" ''
    equal "$(stored lesson .state | xargs)" 'draft accepted dropped'
    hook-ledger verify
}

@test "long output keeps its start, its failure and its end, with paths made relative" {
    {
        printf 'building in %s/src, not /mnt%s/src\r\n10%%\r100%%\n' "$PWD" "$PWD"
        seq -f 'ok %g - handles an error' 3000
        printf '\033[1m%s/src/a.c:3: error: no b\033[0m\n    3 | b();\n' "$PWD"
        seq -f 'compiling src/error.c, part %g' 3000
        printf 'the end'
    } >log
    run -0 hook-guard compress <log
    equal "${lines[0]} ${lines[1]} ${lines[-1]}" "building in src, not /mnt$PWD/src 100% the end"
    contains "$output" $'lines left out]\nok 3000 - handles an error\nsrc/a.c:3: error: no b\n    3 | b();'
    [ "${#output}" -le 4000 ]
    equal "$(awk '/^\[[0-9]+ lines? left/ { n += substr($1, 2); next } { n++ } END { print n }' <<<"$output")" 6005
    equal "$(seq 5 | hook-guard compress)" "$(seq 5)"
    [ "$(head -c 100000 /dev/zero | hook-guard compress | wc -c)" -le 4000 ]

    local long shell='"tool_name":"Bash","tool_input":{"command":"make"}'
    long="$(seq -s '\n' 2000)\\n/srv/shop/a.c: error: no b\\n$(seq -s '\n' 2000)"
    [[ $(failed make "$long") == *'"additionalContext":"The command ran and exited 2.'*'\na.c: error: no b'* ]]
    [[ $(hook gemini AfterTool '"tool_name":"run_shell_command","tool_input":{"command":"make"},"tool_response":{"llmContent":"'"$long"'\nExit Code: 2"}') == '{"decision":"deny","reason":"The command ran'*'\na.c: error'* ]]
    equal "$(hook claude PostToolUse "$shell"',"tool_response":{"stdout":"'"$long"'","stderr":""}')" ''
    configure <<<$'[lessons]\ncompress = all'
    contains "$(hook claude PostToolUse "$shell"',"tool_response":{"stdout":"'"$long"'","stderr":""}')" '"updatedToolOutput":{"stdout":"The command ran'
    lacks "$(failed make '-----BEGIN PRIVATE KEY-----\nKEYBODY\n-----END PRIVATE KEY-----\nerror: x' && hook-guard analyze && hook-ledger cat)" KEYBODY
}

@test "a failure is kept from among many errors, and from far along a line" {
    run -0 hook-guard compress < <(seq -f 'ERROR retrying %g' 300 && seq 500 && echo 'fatal: last' && seq 2000)
    contains "$output" $'\nfatal: last\n'
    run -0 hook-guard compress < <(seq -f 'é%g' -s , 2000 | tr '\n' ' ' && printf '"error":"far along" ' && seq -s , 2000)
    [[ $output == é1,é2,*' [...] '*'"error":"far along"'*' [...]' ]]
    iconv -f UTF-8 -t UTF-8 <<<"$output" >/dev/null
}

@test "the line that names a failure is no warning, and no part of a secret" {
    failed a 'checking for x... not found\na.c:1: warning: undefined y\na.c:2: error: no z'
    failed b '-----BEGIN PRIVATE KEY-----\nKEYBODY'
    failed c '-----BEGIN PRIVATE KEY-----\nKEYBODY\nc: cannot go on'
    MY_API_KEY=plain-value-of-a-key failed d "error: $(printf '%0221d' 0) plain-value-of-a-key"
    run -0 hook-guard analyze
    for text in '"a.c:2: error: no z"' '"c: cannot go on"' '0 [redacted]"'; do contains "$output" "$text"; done
    MY_API_KEY=plain-value-of-a-key teach 'Use plain-value-of-a-key.'
    run -1 grep -rlaE 'KEYBODY|plain-value' state
}

@test "nothing that goes wrong after a tool holds the agent up" {
    touch file
    HOOK_STATE=file/state run -0 --separate-stderr failed make 'error: x'
    equal "$output" ''
    configure <<<$'[lessons]\nmost = many'
    run -0 --separate-stderr failed make 'error: x'
    equal "$output" ''
}

@test "the MCP server answers both generations and survives what is not a request" {
    local meta='"_meta":{"io.modelcontextprotocol/protocolVersion"'
    call() { printf '{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":"%s","arguments":{%s}}}\n' "$@"; }
    run -0 hook-guard mcp < <(
        printf '%s\n' '{"id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}' \
            '{"method":"notifications/initialized"}' '{"id":' '7' '[{"id":"b","method":"resources/list"}]' \
            '{"id":2,"method":"tools/list","params":{'"$meta"':"2026-07-28"}}}' \
            '{"id":3,"method":"tools/list","params":{'"$meta"':"2099-01-01"}}}'
        call 4 check_command '"command":"git push --force"' 5 check_command '"command":"git status"' \
            6 search_cases '"query":"disk"' 7 search_lessons '"query":7' 8 add_lesson ''
    )
    equal "$(jq -r '.[0]? // . | [.id, .error.code, (.result | .protocolVersion, .resultType, .tools[]?.name,
        .isError, (.content[0].text | (fromjson? | .decision) // .))] | map(values) | join(" ")' <<<"$output")" \
        '1 2024-11-05
-32700
-32600
b -32601
2 complete check_command search_lessons search_cases
3 -32022
4 false deny
5 false pass
6 false Nothing matches.
7 true "query" must be a string with something in it
8 -32602'
    [ ! -e state ]
}

@test "the investigator and its roles get the lessons that match, and our client can call the server" {
    ! is_sanitized || skip "ASan cannot start within the sandbox's limit on memory"
    start_agent
    mkdir agents
    printf -- '---\ndescription: Digs.\n---\nDig.\n' >agents/digger.md
    teach --tag QueueLong 'ALERTLESSON'
    teach --role digger 'TASKLESSON: rotated logs are compressed.'
    teach 'OTHERLESSON: certificates renew on Mondays.'
    cp "$(command -v hook-guard)" logs
    enrol guard '{command: "\($here)/logs/hook-guard", args: ["-c", "/dev/null", "mcp"]}'
    configure <<<$'[mcp guard]\ntools = check_command\nread = logs'
    PLAN='{roles: {digger: {turns: [done]}}}' script '{calls: [["mcp__guard__check_command", {command: "git push -f"}],
        ["delegate", {role: "digger", task: "Read the rotated logs."}]]}' '{report: {conclusion: "worker-7 exhausted the pool."}}'
    investigate
    equal "$(jq -r '[.role // "investigator", (.body | tojson | scan("[A-Z]+LESSON"))] | sort | join(" ")' model/requests | sort -u)" \
        $'ALERTLESSON TASKLESSON digger\nALERTLESSON investigator'
    equal "$(report 'select(.role == null).lessons | length')" 2
    contains "$(tool_calls .output)" '"decision":"deny"'
    contains "$(hook-guard mcp <<<'{"id":1,"method":"tools/call","params":{"name":"search_cases","arguments":{"query":"Has a pool been exhausted?"}}}')" \
        'worker-7 exhausted the pool.'
}
