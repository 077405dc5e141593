#!/usr/bin/env bats
# Roles, delegation and the team, judged by the requests that reach a scripted model.
# shellcheck disable=SC2016,SC2154 # The plans are jq's; bats sets output and stderr.

load agent

setup() {
    common_setup
    start_agent anthropic 'team = yes'
    mkdir agents
}

# cast ROLE:TURNS... scripts each role, over a team that finds, confirms and mends the fault.
cast() {
    local IFS=,
    PLAN='{roles: ({
        triage: {turns: [{report: {class: "anomaly", reason: "New."}}]},
        reviewer: {turns: [{report: {verdict: "CONFIRMED", reason: "The log shows it."}}]},
        remediator: {turns: [{report: {proportion: "One worker.", steps: [{argv: ["kill", "7"],
            risk: "Loses a job.", blast_radius: "worker-7", undo: "It restarts."}]}}]}
        } + {'"$*"'})}' script \
        '{text: "MUSING aloud", calls: [sh("# HUNCH it is the pool\ngrep ERROR \($log) # GUESS")]}' \
        '{report: {conclusion: "worker-7 exhausted the pool.", inferred: ["DEDUCTION"],
            unknown: ["DOUBT"], steps: [{argv: ["reboot"]}],
            observed: [{text: "GLOSS", call: "c2", quote: "pool exhausted by worker-7"}],
            dead_hypotheses: [{hypothesis: "CORPSE", why: "The disk has room."}]}}'
}

main() { picked report "select(.role == null) | $1"; }
sent_to() { jq -c --arg role "$1" "select(.role == \$role).body | ${2:-.}" model/requests; }
verdict() { echo "reviewer: {turns: [{report: {verdict: \"$1\", reason: \"No times.\", needs: [\"When it began\"]}}]}"; }

@test "over each API, the team confirms a cause and the remediator alone proposes" {
    for api in anthropic openai openai-responses; do
        use_agent "$api" $'team = yes\n[fix workers]\nallow = kill *'
        cast
        investigate "e-$api" "{rule: \"Queue-$api\"}"
        equal "$(main '[.conclusion, .triage.class, .review, .dead_hypotheses[].hypothesis]')" \
            '["worker-7 exhausted the pool.","anomaly",{"verdict":"CONFIRMED","reason":"The log shows it.","rounds":1},"CORPSE"]'
        equal "$(picked proposal '[.proportion, .steps[].argv, .steps[].blast_radius]')" \
            '["One worker.",["kill","7"],"worker-7"]'
        equal "$(main '[.roles[] | "\(.role) \(.model_calls) \(.tool_calls)"]')" \
            '["triage 1 0","investigator 2 1","reviewer 1 0","remediator 1 0"]'
        equal "$(main '(.cost_usd - ([.roles[].cost_usd] | add) | fabs) < 1e-9 and .cost_usd > 0')" true
        equal "$(picked report 'select(.part_of) | .role' | xargs)" 'triage investigator reviewer remediator'
        equal "$(main '.digests.roles | keys')" '["investigator","remediator","reviewer","triage"]'
    done
    contains "$(sent_to remediator)" 'kill *'
    run -0 hook-probe show --text "$(main .id)"
    contains "$output" 'CONFIRMED after 1 round: The log shows it.'
    contains "$output" $'Ruled out\n  - CORPSE'
    [[ $output =~ \$0\.000[0-9]\ +reviewer\ +1\ model ]]
    review=$(stored report 'select(.role == "reviewer").id' | tail -n 1)
    equal "$(hook-probe show --text "${review:0:24}")" "$output"
}

@test "the reviewer gets the evidence and the hypothesis, and never the investigator's reasoning" {
    echo 'TEAMLORE' >memory.md
    cast "$(verdict NEEDS_MORE_EVIDENCE)"
    investigate
    equal "$(sent_to reviewer '.messages | length' | xargs)" '1 1 1'
    for word in 'worker-7 exhausted the pool.' 'pool exhausted by worker-7' 'grep ERROR' 'holds 812'; do
        equal "$(sent_to reviewer | grep -cF "$word")" 3
    done
    for word in MUSING HUNCH GUESS DEDUCTION DOUBT GLOSS CORPSE TEAMLORE signature 'No times'; do
        contains "$(sent_to investigator)" "$word"
        lacks "$(sent_to reviewer)" "$word"
    done
}

@test "no reasoning reaches the reviewer inside a call, and a call that is cited always does" {
    seq 5000 >logs/long
    cast 'investigator: {turns: [{calls: [["read_file", {path: $log, why: "MOTIVE"}]]},
        (range(2) as $turn | {calls: [range(9) | sh("tail -n \(3000 + $turn * 9 + .) \($log | rtrimstr("app.log"))long")]}),
        {calls: [sh("echo ASIDE"), ["cases", {query: "SUSPICION"}]]},
        {report: {conclusion: "The pool.", observed: [{text: "t", call: "c2", quote: "pool exhausted"}]}}]}'
    investigate
    local sent
    sent=$(sent_to reviewer .messages)
    for word in MOTIVE ASIDE SUSPICION; do lacks "$sent" "$word"; done
    contains "$sent" '09:02 retrying'
    contains "$sent" 'calls are left out for lack of room'
}

@test "a hypothesis that is rejected, unproven or unreviewed yields no proposal, and says so" {
    local n=0
    while IFS='|' read -r reviewer opening rounds; do
        : >model/requests
        cast "$reviewer"
        investigate "e$((++n))" "{rule: \"Queue$n\"}"
        equal "$(main '[.conclusion, .review.rounds]')" "[\"$opening worker-7 exhausted the pool.\",$rounds]"
        equal "$(picked proposal)$(sent_to remediator)" ''
    done <<END
$(verdict REJECTED)|No cause was confirmed. The reviewer rejected this:|3
$(verdict 'needs more evidence')|Not confirmed:|3
reviewer: {turns: [{text: "CONFIRMED, I think"}]}|Not reviewed:|1
$(verdict 'NOT CONFIRMED')|Not reviewed:|1
reviewer: {always: {status: 401}}|Not reviewed:|1
END
    equal "$(count proposal)" 0
}

@test "a review goes back to the investigator, for as many rounds as are set" {
    cast 'investigator: {turns: [{report: {conclusion: "The moon."}}, {calls: [sh("cat \($log)")]},
            {report: {conclusion: "The pool."}}]}' \
        'reviewer: {turns: [{report: {verdict: "CONFIRMED", reason: "Yes."}}],
            given: [["The moon.", [{report: {verdict: "REJECTED", reason: "It is day."}}]]]}'
    investigate
    contains "$(sent_to investigator '.messages[-1]')" 'It is day.'
    equal "$(main '[.conclusion, .review.rounds, .dead_hypotheses]')" \
        '["The pool.",2,[{"hypothesis":"The moon.","why":"It is day."}]]'
    equal "$(picked proposal .conclusion)" 'The pool.'

    use_agent anthropic $'team = yes\nrounds = 0'
    investigate e2 '{rule: "Queue2"}'
    equal "$(main '[.review.verdict, .review.rounds]')$(picked proposal)" '["REJECTED",1]'
}

@test "triage challenges the investigator, and ends only a run that is not critical" {
    cast 'triage: {turns: [{report: {class: "Incomplete", reason: "Thin.", challenge: "Is 812 many?"}}]}'
    investigate
    contains "$(sent_to investigator '.messages[0]')" 'Is 812 many?'
    equal "$(sent_to triage 'has("tools")')" false

    cast 'triage: {turns: [{report: {class: "noise", reason: "It drains nightly."}}]}'
    investigate e2 '{rule: "Queue2"}'
    equal "$(main '[.roles[].role]')" '["triage"]'
    contains "$(main .conclusion)" 'Triage takes this for noise, so it was not looked into: It drains nightly.'
    investigate e3 '{rule: "Queue3", level: "critical"}'
    equal "$(main .review.verdict)" CONFIRMED

    cast 'triage: {turns: [{text: "Hm."}]}'
    investigate e4 '{rule: "Queue4"}'
    equal "$(main '[.triage, .review.verdict]')" '[null,"CONFIRMED"]'
}

@test "triage cannot end the look that a condition ruled noise is due, or a burst with a critical alert" {
    cast 'triage: {turns: [{report: {class: "noise", reason: "People say so."}}]}'
    # night DAY LEVEL fires and recovers, and prints who looked.
    night() {
        clock "$1T03:00:00"
        event "n$1" "{level: \"$2\"}" | hook-judge | hook-probe | grep '^{"kind":"report"' | tail -1 >last
        event "r$1" '{status: "resolved"}' | hook-judge >/dev/null
        jq -r '.spared // .roles[-1].role' last
    }
    use_agent anthropic $'team = yes\nlevels = medium, high, critical'
    equal "$(night 01 medium)" triage
    hook-judge rule "$(jq -r .episode last)" noise >/dev/null
    equal "$(night 02 medium) $(night 09 medium) $(night 10 high)" 'noise remediator remediator'

    event b1 '({}, {id: "b2", fingerprint: "f3", level: "critical"} | {rule: "Queue2", fingerprint: "f2"} + .)' >burst
    run -0 hook-probe <burst
    equal "$(main '[.alerts, .review.verdict]')" '[2,"CONFIRMED"]'
}

@test "roles work side by side, each with its own model, tools and turns, and share nothing" {
    use_agent anthropic "[model other]
api = openai
url = http://127.0.0.1:$(cat model/port)/v1
name = test-model
key = k3y-of-the-test-server"
    printf -- '---\ndescription: Reads logs.\ntools: Read, Bash\nmodel: other\n---\nLOGLORE\n' >agents/logs.md
    printf -- '\xef\xbb\xbf---\r\ndescription: >\r\n  Knows the\r\n  database.\r\nturns: 2\r\ntools:\r\n  - read_file\r\n---\r\nDBLORE\r\n' >agents/db.md
    local plan='{roles: {
        logs: {turns: [{calls: [sh("rm \($log)"), sh("grep ERROR \($log)")]}, {report: {conclusion: "LOGSAID",
            observed: [{text: "t", call: "call_0_1", quote: "pool exhausted"}]}}]},
        db: {turns: [{calls: [sh("uptime")]}]}}}'
    local turns=('{text: "MUSING", calls: [["delegate", {role: "logs", task: "LOGTASK"}],
            ["delegate", {role: "db", task: "DBTASK"}], ["delegate", {role: "reviewer", task: "x"}]]}'
        '{report: {conclusion: "So.", observed: [{text: "role", call: "c5", quote: "LOGSAID"}]}}')

    # Neither is answered until both have asked.
    PLAN="$plan + {hang: \"TASK\"}" script "${turns[@]}"
    feed_from_pipe hook-probe
    event e1 >&8
    eventually has_calls 3
    PLAN=$plan script "${turns[@]}"
    eventually has_stored 3 report
    run -0 hook-ledger cat

    contains "$(sent_to db '.system[0].text')" DBLORE
    contains "$(head -1 model/requests)" 'db: Knows the database.'
    equal "$(jq -r 'select(.role == "logs").path' model/requests | sort -u)" /v1/chat/completions
    equal "$(sent_to db '[.tools[].name, .tool_choice.type]' | xargs)" '[read_file,null] [read_file,none]'
    for word in MUSING DBLORE DBTASK 'holds 812'; do lacks "$(sent_to logs)" "$word"; done
    equal "$(tool_calls 'select(.refused) | "\(.role) \(.what)"' | sort | xargs)" 'db shell logs shell null delegate'
    [ -e logs/app.log ]
    contains "$(tail -1 model/requests | jq -r '.body.messages[-1].content[0].content')" '"quote":"pool exhausted"'
    contains "$(main '.inferred[0]')" "it quotes a role's words"
    equal "$(main '[.roles[].role] | sort')" '["db","investigator","logs"]'
}

@test "a call that one use of a role has made is new to the next" {
    use_agent anthropic
    printf -- '---\ndescription: Digs.\n---\nDig.\n' >agents/digger.md
    PLAN='{roles: {digger: {turns: [{calls: [sh("cat \($log)")]}, done]}}}' \
        script '{calls: [range(3) | ["delegate", {role: "digger", task: "\(.)"}]]}' 'done'
    investigate
    equal "$(tool_calls 'select(.role).refused' | xargs)" 'false false false'
    lacks "$(sent_to digger)" 'You already made'
}

@test "delegates spend the run's own money, and count one another's calls before those are billed" {
    # Each call costs $0.05. Five at once would leave nothing for the report.
    PRICES=$'price-in = 0\nprice-out = 1000' use_agent anthropic $'usd = 0.32\nmax-tokens = 50'
    printf -- '---\ndescription: Digs.\nturns: 100\n---\nDig.\n' >agents/digger.md
    PLAN='{roles: {digger: {turns: [range(100) | {calls: [sh("echo \(.)")]}]}}}' \
        script '{calls: [range(5) | ["delegate", {role: "digger", task: "\(.)"}]]}' 'done'
    investigate
    equal "$(main '[.conclusion, (.cost_usd * 100 | round), .roles[1].model_calls]')" '["Done.",25,3]'
}

@test "a user's file changes one of the team, and a broken one is named and done without" {
    printf -- '---\nturns: 9\n---\n' >agents/reviewer.md
    printf -- '---\nmodel: opus\n---\n' >agents/triage.md
    printf -- '---\ndescription: x\ntools: shel\n---\nx\n' >agents/net.md
    echo 'No front matter.' >agents/bare.md
    printf -- '---\nname: x\ndescription: x\ntools: Read, Write, Edit, WebFetch, Bash\ncolor: red\n---\nx\n' |
        tee agents/theirs.md >agents/pg.agent.md
    run -78 --separate-stderr hook-probe roles
    equal "$(jq -r '"\(.role) \(.turns)"' <<<"$output" | xargs)" 'triage 2 investigator 20 reviewer 9 remediator 4 theirs 20'
    contains "$output" '"tools":["read_file","shell"]'
    contains "$stderr" 'agents/pg.agent.md: name it with letters'
    contains "$stderr" 'agents/triage.md: model: there is no [model opus]; add one, or take the line out'
    contains "$stderr" 'agents/net.md: unknown tool "shel"; the nearest is "shell"'
    contains "$stderr" 'agents/bare.md: a role needs a description'
    cast
    investigate
    contains "$(sent_to reviewer)" 'You owe its author nothing'
    contains "$(main .unknown)" 'agents/net.md'
}
