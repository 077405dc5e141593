#!/usr/bin/env bats
# The exec engine, with a stand-in for an agent CLI, and the rehearsal of recorded runs.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load agent

# Takes the place of the usual model, since agent CLIs want a stream.
stream_model() {
    rm model/port
    background python3 -S "$ROOT/tests/helpers/streaming_model.py" model </dev/null
    eventually test -s model/port
    MODEL=http://127.0.0.1:$(cat model/port)
}

# use_engine [PROBE_KEYS [COMMAND]]
use_engine() {
    mkdir -p cli
    cp "$ROOT/tests/helpers/agent_cli.py" cli
    use_agent openai $'engine = own\n'"${1-}"
    printf '[engine own]\nread = cli\nrun = %s\n' "${2:-python3 -S $PWD/cli/agent_cli.py}" | configure
}

start_engine() {
    start_agent
    stream_model
    use_engine "$@"
}

add_fix() { printf '```hookline\n[fix flush]\nrun = flush mail\nrisk = Some.\nundo = None.\n```\n' >>runbooks/queue/SKILL.md; }
ending() { report '[.outcome, .ended_by, .model_calls]'; }

@test "an agent CLI investigates with no key, its calls are recorded, and its quotations are checked" {
    start_engine
    echo 'password=hunter22' >>logs/app.log
    chmod 666 logs/app.log
    export OPERATORS_OWN=set-in-the-shell
    # Reversed, since redaction would hide a key that the CLI could see.
    script '{calls: [["run", {command: "cat \($log)"}], ["run", {command: "env | rev; ls -A ~; flock ~/x echo scratch"}],
            ["run", {command: "rev '"$PWD"'/model.key; echo changed >\($log); flock -s \($log) true"}]]}' \
        '{report: {conclusion: "worker-7 did it.", steps: [{argv: ["kill", "7"]}], observed: [
            {text: "True.", call: "c2", quote: "pool exhausted by worker-7"},
            {text: "Made up.", call: "c2", quote: "disk full"}]}}'
    investigate
    equal "$(report '[.conclusion, .engine, .observed[].text, .unverified, .model_calls, (.cost_usd * 1e6 | round)]')" \
        '["worker-7 did it.","own","True.",1,2,780]'
    equal "$(stored call '.label // .what' | xargs) $(stored proposal '.steps[].argv')" 'c1 model c2 c3 c4 model ["kill","7"]'
    local seen
    seen=$(tool_calls .output)
    for words in $'\nscratch' 'model.key: Permission denied' 'app.log: Permission denied' 'Operation not permitted'; do
        contains "$seen" "$words"
    done
    seen=$(rev <<<"$seen")
    contains "$seen" OPENAI_API_KEY=
    [[ $seen =~ HOME=[^$'\n']*hookline-scratch ]]
    lacks "$seen" "$KEY"
    lacks "$seen" OPERATORS_OWN
    lacks "$(cat model/requests)$output" hunter22
    equal "$(sent '.body | [.model, .max_tokens, .n, .tools[].type]' | uniq)" '["test-model",8000,null,"function"]'

    run -0 hook-probe replay "$(report .id)"
    equal "$(tool_calls '[.what, .refused]' | xargs)" '[shell,false] [shell,true] [shell,true]'
    equal "$(report '[.observed[].text, .changes.same, .changes.refused]')" '["True.",2,2]'
}

@test "an agent CLI reaches only the relay, which passes only calls to the model" {
    start_engine
    start_webhook
    use_engine "connect = ${WEBHOOK#http://}"
    cat >cli/try <<END
try() { curl -qs -o /dev/null -w '%{http_code} ' "\$@"; }
key="Authorization: Bearer \$OPENAI_API_KEY" chat=\$OPENAI_BASE_URL/chat/completions
try -d {} $WEBHOOK
try -d {} $MODEL/v1/chat/completions
try -d {} \$chat
try -H "\$key" -d {} \$OPENAI_BASE_URL/files
try -H "\$key" -d junk \$chat
try -H "\$key" -d '{"messages": [{"content": [{"image_url": {"url": "$WEBHOOK/x"}}]}]}' \$chat
END
    script "{calls: [[\"run\", {command: \"sh $PWD/cli/try\"}]]}" 'done'
    investigate
    equal "$(tool_calls .output)" '000 000 401 404 400 400 '
    equal "$(calls)" 2
    [ ! -s hooks/requests ]
}

@test "the relay holds an agent CLI to the run's turns and money, and to the shared budget" {
    export PRICES=$'price-in = 0\nprice-out = 1000'
    start_engine $'usd = 0.36\nmax-tokens = 100'
    script '{calls: [["run", {command: "true"}]]}'
    investigate
    equal "$(report '[.outcome, .model_calls, (.cost_usd * 100 | round)]')" '["done",5,25]'
    contains "$(report '.unknown[]')" 'limit of $0.36'

    configure <<<$'[budget]\nusd = 0.42'
    investigate e2
    equal "$(ending) $(calls)" '["failed","budget",2] 7'
    contains "$(report .conclusion)" 'budget of $0.42'

    use_engine $'turns = 2\nmax-tokens = 100'
    script '{calls: [["run", {command: "true"}]], defiant: true}'
    investigate e3
    equal "$(ending) $(calls)" '["failed","limit",2] 9'
}

@test "an agent CLI that is missing, fails, loses its model or hangs still ends in a report" {
    start_engine '' no-such-agent
    add_fix
    script 'done'
    investigate
    equal "$(ending) $(picked proposal '.steps[].argv')" '["failed","engine",0] ["flush","mail"]'
    contains "$(report .conclusion)" 'The mail queue holds 812. That is from the runbook alone'
    contains "$(report .conclusion)" 'status 127, and gave no report: cannot run no-such-agent'

    use_engine '' "sh -c 'echo please log in >&2; exit 3'"
    investigate e2
    contains "$(report .conclusion)" 'status 3, and gave no report: please log in'

    use_engine
    PLAN='{break: true}' script 'done'
    investigate broken
    equal "$(picked call 'select(.model).error'), $(report .cost_usd)" 'its answer broke off, null'

    echo a-key-that-was-revoked >model.key
    investigate e3
    equal "$(ending)" '["failed","model",1]'
    contains "$(report .conclusion)" 'Incorrect API key'
    lacks "$output" a-key-that-was-revoked

    use_engine 'deadline = 2s' "sh -c 'tail -f $PWD/logs/app.log & wait'"
    investigate e4
    equal "$(ending)" '["failed","deadline",0]'
    run -1 pgrep -f "tail -f $PWD/logs"
}

@test "an engine that names its own model does not report that none was used" {
    start_engine '' false
    sed -i '/^model = /{h;d}; /^\[engine own\]$/G' hookline.conf
    runbook general <<<'for = rule="Other"' # Or the shipped one would take any alert.
    investigate e1 '{rule: "Odd", title: "Odd"}'
    equal "$(report '[.runbook, .ended_by]')" '[null,"engine"]'
    [[ $(report .conclusion) == 'The investigation was cut short: the engine own ended'* ]]
}

@test "an engine that cannot work as configured is refused by name" {
    refused() {
        printf '[model m]\napi = openai\nname = x\n[probe]\nmodel = m\n%b\n' "$1" >hookline.conf
        run -78 hook-probe -c hookline.conf ask Why
        contains "$output" "$2"
    }
    refused 'engine = claude' 'there is no [engine claude]'
    refused 'engine = replay' 'hook-probe replay'
    refused 'engine = own\n[engine own]' 'needs "run"'
    refused 'engine = claude\n[engine claude]' 'needs a model whose api is anthropic'
    refused 'engine = own\nteam = yes\n[engine own]\nrun = own' 'no reviewer'
}

@test "a rehearsal makes a run's calls again under today's guard and sandbox, and says what changed" {
    start_agent anthropic 'read = old'
    mkdir old
    echo 'kept since Monday' >old/notes
    script "{calls: [sh(\"grep ERROR \(\$log)\"), [\"read_file\", {path: \"$PWD/old/notes\"}], sh(\"uname\"),
            sh(\"touch $PWD/logs/new\"), [\"cases\", {}]]}" \
        '{report: {conclusion: "worker-7 did it.", observed: [
            {text: "The pool.", call: "c2", quote: "pool exhausted"}, {text: "The notes.", call: "c3", quote: "since Monday"}]}}'
    investigate
    local id
    id=$(report .id)
    run -0 hook-probe replay "$id"
    equal "$(report '[.changes.same, .changes.left_out, .runbook, .observed[].text]')" '[5,1,"queue","The pool.","The notes."]'

    use_agent anthropic
    echo 'uname: never' >policy
    echo '09:03 ERROR again' >>logs/app.log
    run -0 hook-probe replay "$id"
    equal "$(report '[.changes, .observed[].text, .model_calls, .cost_usd]') $(calls)" \
        '[{"same":2,"different":2,"refused":1,"allowed":0,"left_out":1},"The pool.",0,0] 2'
    contains "$(tool_calls .errors)" 'notes: Permission denied'
    run -0 hook-probe replay --text "${id:0:20}"
    for words in $'Rehearsal\n' 'c4, now refused: uname' 'No longer seen as it was quoted: The notes.'; do
        contains "$output" "$words"
    done
    [ ! -e logs/new ]
}

@test "a rehearsal is labelled, stores nothing, and pages and proposes nothing even when piped on" {
    start_agent
    add_fix
    script '{calls: [sh("cat \($log)")]}' \
        '{report: {conclusion: "worker-7 did it.", steps: [{argv: ["kill", "7"]}], remember: ["A fact."]}}'
    investigate
    local id before
    id=$(report .id) before=$(hook-ledger cat; hook-probe list; hook-probe memory search worker)
    hook-probe replay "$id" >rehearsal
    equal "$(jq -c '[.kind, .rehearsal, .episode, .fingerprint]' rehearsal | uniq | xargs)" \
        '[call,true,null,null] [report,true,null,null]'
    equal "$(hook-ledger cat; hook-probe list; hook-probe memory search worker)" "$before"

    hook-judge <rehearsal | hook-probe | hook-approve | hook-notify 2>cards | hook-ledger >/dev/null
    equal "$(cat cards) $(count delivery) $(count proposal) $(hook-probe memory search worker | wc -l)" ' 0 1 1'
    run -66 hook-probe distill "$(jq -r 'select(.kind == "report").id' rehearsal)"
    run -66 hook-probe replay nonesuch
}
