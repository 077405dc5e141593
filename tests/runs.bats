#!/usr/bin/env bats
# The queue of investigations, how each one ends, and the verbs that people use on them.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load agent

states() { hook-probe list | jq -r .state | paste -sd' '; }
states_are() { [ "$(states)" = "$1" ]; }

@test "a burst of related alerts is one case, and another rule in the middle has its own" {
    start_agent
    script 'done'
    events 200 '{rule: (if . == 100 then "QueueOther" else "QueueLong" end), labels: {instance: "web-\(.)"}}' |
        hook-judge >judged
    run -0 hook-probe <judged
    equal "$(calls)" 2
    equal "$(report .rule | sort | paste -sd' ')" "QueueLong QueueOther"
    equal "$(hook-probe list | jq -c '[.rule, .alerts]' | paste -sd' ')" '["QueueLong",199] ["QueueOther",1]'
    equal "$(hook-probe show "$(tail -1 judged | jq -r .episode)" | head -1 | jq -r .rule)" QueueLong
    hook-probe <judged >/dev/null
    equal "$(calls)" 2
}

@test "a case takes related alerts for ten minutes, but never a condition's second episode" {
    start_agent
    script 'done'
    at 09:00 && investigate e1 '{fingerprint: "a"}'
    at 09:09 && investigate e2 '{fingerprint: "b"}'
    equal "$(calls)" 1
    investigate e3 '{fingerprint: "a"}'
    equal "$(calls)" 2
    at 09:20 && investigate e4 '{fingerprint: "c"}'
    equal "$(calls)" 3
}

@test "a finished case takes no more alerts after the clock is put back" {
    start_agent
    script 'done'
    at 09T09:00 && investigate e1 '{fingerprint: "a"}'
    at 09:00 && investigate e2 '{fingerprint: "b"}'
    equal "$(calls)" 2
}

@test "different mount points get a case each, three at most; tasks always do; case-by widens it" {
    start_agent
    script 'done'
    events 30 '{rule: "QueueLong", labels: {mountpoint: "/m\(.)"}}' | hook-probe >/dev/null
    equal "$(calls)" 3
    events 4 '{id: "t\(.)", rule: "QueueTicket", task: true}' | hook-probe >/dev/null
    equal "$(calls)" 7
    configure <<<'case-by = cluster'
    events 9 '{id: "k\(.)", rule: "Queue\(.)", labels: {cluster: "eu"}}' | hook-probe >/dev/null
    equal "$(calls)" 8
}

@test "two run at once, a verdict's card passes them, and a queued one that ended is dropped" {
    start_agent
    PLAN='{hang: "messages"}' script 'done'
    feed_from_pipe sh -c 'hook-judge | hook-probe | hook-notify'
    for n in 1 2 3 4; do event "e$n" "{rule: \"Queue$n\", title: \"Alert $n\", fingerprint: \"f$n\"}"; done >&8
    eventually has_calls 2
    eventually grep -q 'Alert 4' err
    eventually states_are "running running waiting waiting"
    event over '{rule: "Queue3", title: "Alert 3", fingerprint: "f3", status: "resolved"}' >&8
    eventually grep -q 'RESOLVED.*Alert 3' err
    script 'done'
    exec 8>&-
    wait "$PID"
    equal "$(states) $(calls)" "done done dropped done 3"
    contains "$(stored report 'select(.rule == "Queue3").conclusion')" "the alert ended while it waited"
}

@test "a case whose first alert has ended is investigated for one that has not" {
    start_agent
    script 'done'
    { event e1 '{fingerprint: "a"}' && event e2 '{fingerprint: "b"}' && event e3 '{fingerprint: "a", status: "resolved"}'; } |
        hook-judge >judged
    # With both lanes busy, nothing starts until all three lines are in.
    configure <<<'parallel = 1'
    PLAN='{hang: "Blocker"}' script 'done'
    feed_from_pipe hook-probe
    { event e0 '{rule: "QueueBlocker"}' && cat judged; } >&8
    eventually grep -q '"id":"e3"' out
    script 'done'
    exec 8>&-
    wait "$PID"
    equal "$(stored report 'select(.rule == "QueueLong") | [.event, .outcome, .alerts]')" '["e2","done",2]'
}

@test "SIGKILL settles as a report and a card, with the findings so far, and is not paid for twice" {
    start_agent
    hang_in_mid_run
    kill -KILL "$PID"
    eventually all_quiet
    equal "$(states)" interrupted
    run -0 hook-probe </dev/null
    equal "$(report '[.id, .outcome, .ended_by, .cost_usd, .model_calls, .tool_calls]')" "[\"$RUN\",\"failed\",\"interruption\",null,1,2]"
    contains "$(report .conclusion)" "The mail queue holds 812."
    equal "$(calls) $(cards | wc -l)" "2 1"

    script '{}' 'done'
    run -0 hook-probe follow "$RUN" go on
    contains "$(jq -s '.[-1].body.messages[2]' model/requests)" "pool exhausted"
}

@test "a worker that crashes is replaced, and its run reported, while the pipeline goes on" {
    start_agent
    hang_in_mid_run
    kill -KILL "$(pgrep -P "$PID" -x hook-probe)"
    eventually grep -q 'worker 1 ended' err
    echo '{"kind":"mark","id":"m","at":"x"}' >&8
    eventually grep -q '"ended_by":"interruption"' out
}

@test "stop ends a run in a model call or in a command, and one that waits" {
    start_agent anthropic 'parallel = 1'
    hang_in_mid_run
    event e2 '{rule: "QueueNext"}' >&8
    event e3 '{rule: "QueueLast"}' >&8
    eventually states_are "running waiting waiting"
    run -0 hook-probe stop "$(hook-probe list | jq -r 'select(.rule == "QueueLast").id')"
    equal "$(report '[.outcome, .ended_by, .tool_calls]')" '["failed","stop",0]'

    PLAN='{hang: "tool_result"}' script '{calls: [sh("tail -f \($log)")]}'
    run -0 hook-probe stop "${RUN:0:20}"
    contains "$(report .conclusion)" "cut short: $(id -un) stopped it."
    eventually pgrep -f "tail -f $PWD/logs/app.log"
    run -0 hook-probe stop "$(hook-probe list | jq -r 'select(.rule == "QueueNext").episode')"
    run ! pgrep -f "tail -f $PWD/logs/app.log"
    equal "$(states)" "stopped stopped stopped"
    eventually has_stored 1 delivery
    run -64 hook-probe stop "$RUN"
}

@test "a model that hangs, and a command that does, each end at the deadline with a report" {
    start_agent anthropic 'deadline = 4s'
    PLAN='{hang: "messages"}' script 'done'
    investigate
    equal "$(report '[.outcome, .ended_by]')" '["failed","deadline"]'
    equal "$(cards | wc -l)" 1

    script '{calls: [sh("tail -f \($log)")]}'
    investigate e2
    equal "$(tool_calls .timed_out)" true
    contains "$(report .)" "[probe] deadline"
}

@test "ask answers a question, and follow goes on in the same conversation, over each API" {
    start_agent
    for api in anthropic openai openai-responses; do
        use_agent "$api"
        script '{calls: [sh("head -2 \($log)")]}' 'done' '{calls: [sh("tail -1 \($log)")]}' \
            '{report: {conclusion: "Both.", observed: [{text: "Old.", call: "call_0_0", quote: "worker-7"},
                {text: "New.", call: "call_2_0", quote: "retrying"}]}}'
        run -0 --separate-stderr hook-probe ask why is the queue long?
        equal "$(report '[.question, .conclusion]')" '["why is the queue long?","Done."]'
        first=$(report .id)
        echo "Changed since." >memory.md
        run -0 --separate-stderr hook-probe follow "$first" "and now?"
        equal "$(report '[.follows, .question, .unverified, .model_calls, [.observed[].text]]')" "[\"$first\",\"and now?\",0,2,[\"Old.\",\"New.\"]]"
        rm memory.md
    done
}

@test "a follow-up that cannot replay its conversation is given the evidence instead" {
    start_agent
    script '{calls: [sh("cat \($log)")]}' 'done'
    investigate
    episode=$(report .episode)
    PLAN='{salt: 1}' script '{report: {conclusion: "Again.", observed: [{text: "Old.", call: "c2", quote: "worker-7"}]}}'
    run -0 hook-probe follow "$episode" why
    equal "$(picked call .status | paste -sd' ') $(report .unverified)" "400 200 0"
    contains "$(told 4)" "pool exhausted"
    use_agent openai
    run -0 hook-probe follow "$episode" why
    equal "$(picked call .status) $(report .unverified)" "200 0"
}

@test "follow takes an episode that was never investigated, and says what it cannot take" {
    start_agent
    script 'done'
    episode=$(event e1 '{level: "low"}' | hook-judge | hook-probe | jq -r .episode)
    run -0 hook-probe follow "$episode" "does it matter?"
    equal "$(report '[.episode, .title]')" "[\"$episode\",\"Queue is long\"]"
    run -66 hook-probe follow nothing why
    contains "$output" 'no investigation has the id or the episode "nothing"'
    run -64 hook-probe ask ' '
    HOOK_STATE=$PWD/none run -66 hook-probe list
    [ ! -e none ]
}

@test "follow waits for no running run, and Ctrl-C ends a question with a report" {
    start_agent
    hang_in_mid_run
    run -75 hook-probe follow "$RUN" why
    hook-probe ask why >asked 3>&- &
    asker=$!
    eventually has_calls 4
    kill -TERM "$asker"
    wait "$asker" || equal $? 75
    equal "$(jq -r 'select(.kind == "report").ended_by' asked)" stop
    equal "$(states)" "running stopped"
}

@test "with no model, ask follows a runbook and says that the question needs one" {
    runbook any <<<$'for = title=~".*queue.*"\n[check a]\nrun = echo looked'
    run -0 hook-probe ask "is the queue long?"
    equal "$(report '[.runbook, .model]')" '["any",null]'
    contains "$(report '.unknown[]')" "needs [probe] model"
}

@test "show gives the report, the bill and a waterfall, and outside text stays text" {
    start_agent
    printf 'bad \033[2Jline\n' >logs/app.log
    script '{calls: [sh("cat \($log)"), sh("rm -rf /\u001b[1m")]}' \
        '{report: {conclusion: "It \u001b[31mis.\nBill  free", observed: [{text: "Seen.", call: "c2", quote: "bad \u001b[2Jline"}]}}'
    investigate
    run -0 hook-probe show --text "$(report .id)"
    lacks "$output" $'\033'
    equal "$(grep '^[A-Z]' <<<"$output" | cut -d' ' -f1 | paste -sd' ')" "Alert Conclusion Observed Calls Bill Run"
    contains "$output" 'Bill  $0.0008 for 3 tool calls and 2 model calls; tokens: 1000 in, 800 cached, 100 out'
    grep -Eq '^  c3 .* [.#]{24}  REFUSED: rm -rf' <<<"$output"
    equal "$(grep -Ec ' \.*=+\.*  model: 500 in' <<<"$output")" 2
}

@test "on a terminal, ask shows each call as it ends, and its answer makes no card" {
    start_agent
    script '{calls: [sh("wc -l \($log)")]}' 'done'
    TERM=xterm run -0 on_terminal '' '' hook-probe ask "how long is the log?"
    [[ $output == *thinking*"model: 500 in"*"wc -l"*Conclusion*Done.* ]]
    run ! cards
}
