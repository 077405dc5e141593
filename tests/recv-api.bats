#!/usr/bin/env bats
# The OpenClaw contract, through a real door and hook-run.
# shellcheck disable=SC2016 # Some arguments only look like shell.

load agent
load door

# open_api [START] adds the token to the configuration, and starts the door.
open_api() {
    configure <<<$'[recv]\napi-token = sesame\nstart = '"${1:-none}"
    start_door
}

call() { ask "$1" -H "$BEARER" "${@:2}"; }
begin() { call /hooks/agent -d "$(jq -cn "{message: \"Why is the queue deep?\", sessionKey: \"k\"} + ${1:-"{}"}")"; }
final() { call "/sessions/${1:-k}/final"; }
stop() { call /sessions/k/stop -X POST; }
go_on() { call /sessions/k/continue -d '{"message":"And now?"}'; }
text() { jq -r .text reply; }

@test "with no token there are no such paths, and with one they want it" {
    configure_door
    start_door
    equal "$(begin) $(final) $(call /hooks/agent)" '404 404 404'
    configure <<<'api-token-file = token'
    eventually answers 503 final
    echo other >token
    eventually answers 401 final
    equal "$(begin) $(stop) $(ask /hooks/agent -d '{"message":"x"}')" '401 401 401'
    equal "$(count press)" 0
}

@test "what cannot be used is refused by name, and nothing is stored" {
    open_api
    while IFS='|' read -r expected reason change; do
        equal "$(begin "$change")" "$expected"
        contains "$(jq -r .error reply)" "$reason"
    done <<'END'
400|message must be|{message: " "}
400|message must be|{message: 7}
413|64 KiB|{message: ("x" * 65537)}
400|sessionKey|{sessionKey: 7}
400|sessionKey|{sessionKey: ("k" * 1025)}
400|timeoutSeconds|{timeoutSeconds: "soon"}
400|timeoutSeconds|{timeoutSeconds: -1}
END
    equal "$(call /hooks/agent -d '[') $(final) $(go_on) $(stop)" '400 404 404 404'
    equal "$(call /sessions/k/stop) $(call /sessions/k/final -d x) $(call /sessions/k)" '405 405 404'
    equal "$(count press)" 0
}

@test "with no model a runbook answers, whatever is silenced, and odd keys stay apart" {
    runbook queue <<<$'for = title=~".*queue.*"\n[check depth]\nrun = echo mail holds 812'
    configure <<<$'[silence all]\nmatch = title=~".+"'
    open_api
    local key keys=('hook:a/b c' 'a%2Fb' 'a/b' 'é+?#"/final')
    for key in "${keys[@]}"; do
        equal "$(begin "{sessionKey: $(jq -n --arg key "$key" '$key'), name: 1, timeoutSeconds: 1e30}")" 200
        equal "$(jq -r .sessionKey reply)" "$key"
    done
    equal "$(begin '{sessionKey: null, message: "The queue rejects sesame."}')" 200
    keys+=("$(jq -r .sessionKey reply)")
    equal "$(final a/b) $(cat reply)" '202 {"isFinal":false}'
    equal "$(final a%2Fb%00)" 404
    hook-run 2>/dev/null
    for key in "${keys[@]}"; do
        equal "$(final "$(jq -rn --arg key "$key" '$key | @uri')")" 200
        equal "$(jq -c '[keys_unsorted, .isFinal, .messageCount]' reply)" '[["isFinal","text","messageCount"],true,2]'
        contains "$(text)" '      mail holds 812'
    done
    equal "$(count report)" 5
    lacks "$(hook-ledger cat)" sesame
}

@test "doors that race on one key start one run" {
    configure <<<$'[recv]\napi-token = sesame\nstart = none'
    local body='{"message":"Look.","sessionKey":"k"}' doors=()
    for door in 1 2 3 4 5 6; do
        request "$body" | sed 's|/hook/prom|/hooks/agent|' | hook-recv >"reply.$door" &
        doors+=($!)
    done
    wait "${doors[@]}"
    equal "$(cat reply.? | statuses)" '200 200 200 200 200 200'
    equal "$(cat reply.? | grep runId | sort -u | wc -l) $(count press)" '1 1'
}

@test "a request that the pipeline has not seen yet is busy, and can be stopped" {
    start_agent
    script 'done'
    open_api
    equal "$(begin) $(final) $(go_on) $(stop)" '200 202 409 200'
    hook-run 2>/dev/null
    equal "$(stop) $(final)" '409 200'
    contains "$(text)" 'api stopped it'
    equal "$(go_on) $(final) $(go_on)" '200 202 409'
    hook-ledger cat -k press | tac | hook-probe >/dev/null # The old stop, fed again, comes after it.
    equal "$(final) $(text | head -1) $(jq .messageCount reply)" '200 Done. 4'
}

@test "a model answers, proposes, and goes on in the same conversation" {
    start_agent
    script '{calls: [sh("grep ERROR \($log)")]}' '{report: {conclusion: "worker-7 did it.", inferred: ["It leaks."],
        observed: [{text: "The log says so.", call: "call_0_0", quote: "pool exhausted"}],
        steps: [{argv: ["systemctl", "restart", "worker-7"], risk: "Drops jobs.", undo: "None."}]}}' 'done'
    open_api hook-run
    equal "$(begin '{message: ("context " * 8000 + "Name the culprit.")}')" 200
    local run
    run=$(jq -r .runId reply)
    eventually answers 200 final
    contains "$(text)" $'worker-7 did it.\n\nObserved:\n\n- The log says so.\n\n      pool exhausted\n\nInferred:\n\n- It leaks.'
    contains "$(text)" '      systemctl restart worker-7'
    contains "$(told 1)" 'Name the culprit.'
    equal "$(stored report .id)" "$run"
    equal "$(go_on)" 200
    eventually answers 200 final
    equal "$(text | head -1)" Done.
    contains "$(jq -cs '.[-1].body.messages' model/requests)" 'worker-7 did it.'
    equal "$(begin) $(jq -r .runId reply) $(count report)" "200 $run 2"
}

@test "a run that hangs can be stopped, and one that is killed settles for whoever polls" {
    start_agent
    PLAN='{hang: "question"}' script 'done'
    open_api hook-run
    equal "$(begin)" 200
    eventually has_calls 1
    equal "$(final) $(go_on) $(stop)" '202 409 200'
    eventually answers 200 final
    contains "$(text)" 'api stopped it'

    equal "$(go_on)" 200
    eventually has_calls 2
    # shellcheck disable=SC2046 # One argument a process.
    kill -KILL $(our_processes hook-probe)
    eventually all_quiet_but_the_door
    sqlite3 state/ledger.db 'UPDATE sessions SET woken_at = 0'
    eventually answers 200 final
    contains "$(text)" 'hook-probe was killed'
}

# shellcheck disable=SC2153 # start_door sets it.
all_quiet_but_the_door() { [ "$(our_processes 'hook-.*')" = "$DOOR" ]; }
