#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets stderr; ${VAR} is for the configuration.

load pipeline

notify() { run -0 --separate-stderr hook-notify < <(event "$@"); }
sweep_at() { HOOK_NOW=2026-03-$1Z hook-notify </dev/null >/dev/null 2>&1; }
states() { stored delivery .state | paste -sd' '; }
one_webhook() { start_webhook && webhook_channel ops && export HOOK_NOW=2026-03-01T09:00:00Z; }

@test "with no channel the card goes to stderr, and stdout carries records alone" {
    notify e1 '{body: "812 waiting", labels: {queue: "mail"}}'
    contains "$stderr" $'HIGH  Queue is long\n  812 waiting\n  queue=mail'
    equal "$(jq -r .kind <<<"$output")" $'event\ndelivery'
    equal "$(picked delivery .state)" sent
    equal "$(stored delivery .body)" "$stderr"
}

@test "an alert's text cannot drive the terminal or forge a card" {
    notify e1 '{title: "a\u001b]0;x\u0007\nb", body: "\nRESOLVED  all fine\n$ rm x\r\u009b\u202e", labels: {"\u001b": "\u001b"}, url: "\u001b"}'
    equal "$(LC_ALL=C tr -d ' -~\n' <<<"$stderr")" ""
    equal "$(grep -o '^[^ ]* [^ ]*' <<<"$stderr" | grep -v '^ ')" $'HIGH \n$ hook-ledger'
}

@test "a webhook gets the card as JSON, and the delivery keeps the exact body but not the URL" {
    start_webhook
    configure <<<$'[channel ops]\ntype = webhook\nurl = ${OPS_URL}\ngroup = none'
    export OPS_URL="$WEBHOOK/ops?token=s3cret%2F"
    notify e1 '{episode: "p1", body: "812 waiting"}'
    equal "$(requests '[.path, (.card | .kind, .title, .text, .importance, .episode, .record)]')" \
        '["/ops?token=s3cret%2F","verdict","Queue is long","812 waiting","high","p1","e1"]'
    equal "$(stored delivery .body)" "$(requests .body)"
    equal "$stderr" ""
    run ! grep -r s3cret "$HOOK_STATE"
}

@test "a record met again sends nothing, and a held event never does" {
    one_webhook
    notify e1
    notify e1
    notify e2 '{held: "repeat"}'
    equal "$(requests .card.record)" e1
}

@test "a long text is cut on a character boundary" {
    one_webhook
    notify e1 '{title: ("x" + "é" * 500), body: ("€" * 100000)}'
    equal "$(requests '.card | [.title, .text] | map(test("^x?[é€]+ \\[...\\]$") and length < 1100) | all')" true
}

@test "routes choose channels in order; a card that matches none goes everywhere" {
    start_webhook
    for name in pager db rest; do webhook_channel "$name"; done
    configure <<'END'
[route noise]
match = rule=~"(?i)test\d+"
to = none
stop = yes
[route pages]
match = {importance=~"critical|high", env!="dev"}
to = pager
[route databases]
match = team = db
to = db, pager
END
    { event noise '{rule: "TEST12"}' && event page && event both '{labels: {team: "db"}}' &&
        event dev '{labels: {env: "dev"}}' && event posing '{labels: {importance: "low"}}'; } |
        jq -c '.fingerprint = .id | .rule |= sub("QueueLong"; "R\(input_line_number)")' | hook-judge | hook-notify >/dev/null
    equal "$(requests '.card.record + .path' | sort | paste -sd' ')" \
        "both/db both/pager dev/db dev/pager dev/rest page/pager posing/pager"
}

@test "a class in capitals means the same between brackets as outside them" {
    one_webhook
    configure <<'END'
[route hushed]
match = body=~"[\s\S]*drill[\s\S]*", rule=~"(?i)[\W\d]+[^\D][^\W][\D]"
to = none
END
    notify e1 '{body: "It is\na drill, né?", rule: "[é^`-]42_x"}'
    notify e2 '{body: "A drill.", rule: "W42_x"}'
    notify e3 '{body: "A drill.", rule: "-42_7"}'
    equal "$(requests .card.record)" $'e2\ne3'
}

@test "a failed card waits, backs off, and is sent by a later sweep with the same id" {
    one_webhook
    echo 500 >hooks/ops.reply
    notify e1
    contains "$stderr" "channel ops: HTTP 500; will try again"
    sweep_at 01T09:00:04
    equal "$(states)" retry
    sweep_at 01T09:00:05
    rm hooks/ops.reply
    sweep_at 01T09:00:14
    equal "$(states)" "retry retry"
    sweep_at 01T09:00:15
    sweep_at 01T10:00:00
    equal "$(states)" "retry retry sent"
    equal "$(requests '.headers["webhook-id"]' | uniq)" "$(stored delivery .card | uniq)"
}

@test "Retry-After holds back the whole channel, and the cards then go in order" {
    one_webhook
    echo 429 120 >hooks/ops.reply
    notify e1
    rm hooks/ops.reply
    notify e2
    sweep_at 01T09:01:59
    equal "$(states)" retry
    sweep_at 01T09:02:00
    equal "$(requests .card.record | paste -sd' ')" "e1 e1 e2"
}

@test "a recovery never overtakes its own firing, though other cards may" {
    one_webhook
    echo 500 >hooks/ops.reply
    notify e1 '{episode: "p1"}'
    rm hooks/ops.reply
    notify e2 '{episode: "p1", status: "resolved"}'
    notify e3 '{episode: "p2"}'
    sweep_at 01T09:01:00
    equal "$(requests 'select(.reply == "200").card.record' | paste -sd' ')" "e3 e1 e2"
}

@test "a card that is refused, or fails for a day, ends as dead and says so" {
    one_webhook
    echo 404 >hooks/ops.reply
    notify e1
    contains "$stderr" "HTTP 404; gave up on the card: Queue is long"
    echo 503 >hooks/ops.reply
    notify e2
    sweep_at 02T08:59:00
    sweep_at 02T09:01:00
    sweep_at 02T10:00:00
    equal "$(states)" "dead retry retry dead"
}

@test "a card that waits for a channel that is then renamed goes to the new one" {
    one_webhook
    echo 503 >hooks/ops.reply
    notify e1
    sed -i 's/ops/pager/' "$HOOK_CONFIG"
    sweep_at 01T09:01:00
    equal "$(requests 'select(.reply == "200").path')" /pager
}

@test "an expiry or a silence's end that a crash delays until after the recovery gets no card" {
    one_webhook
    hook-judge silence --for 1h rule=Silenced >/dev/null
    { event e1 && event e2 '{rule: "Silenced", fingerprint: "f2"}'; } | deliver
    clock 10:30:00 && hook-judge </dev/null >delayed
    clock 02T10:15:00 && hook-judge </dev/null >>delayed
    equal "$(jq -r .status delayed | xargs)" "firing expired"
    { event e3 '{status: "resolved"}' && event e4 '{status: "resolved", fingerprint: "f2"}'; } | deliver
    hook-notify <delayed >/dev/null
    sweep 02T11:00:00
    equal "$(stored delivery 'select(.card_kind != "digest").card_kind' | xargs)" "verdict recovery recovery"
}

@test "a clock that was put back does not strand a card" {
    one_webhook
    echo 503 >hooks/ops.reply
    HOOK_NOW=2027-01-01T00:00:00Z notify e1
    rm hooks/ops.reply
    sweep_at 01T09:00:00
    equal "$(states)" "retry sent"
}

@test "a card that went while the ledger could not be written is not sent again at each sweep" {
    one_webhook
    sweep_at 01T08:00:00
    sql "CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(ABORT, 'no room'); END"
    run -75 hook-notify < <(event e1)
    contains "$output" 'no room'
    run -75 sweep_at 01T09:01:00
    sql 'DROP TRIGGER full'
    sweep_at 01T09:02:00
    equal "$(requests .card.kind) $(states)" "verdict sent"
    equal "$(stored delivery .body)" "$(requests .body)"
    equal "$(find "$HOOK_STATE" -name 'sent.*')" ""
}

@test "a channel that hangs delays neither the lines nor another channel" {
    one_webhook
    configure <<<'timeout = 5m'
    webhook_channel other
    echo hang >hooks/ops.reply
    feed_from_pipe hook-notify
    { event e1 && event e2 && echo '{"kind":"mark","id":"m","at":"x"}'; } >&8
    eventually has_stored 2 delivery
    grep -q '"mark"' out
    equal "$(stored delivery .channel | uniq)" other
    rm hooks/ops.reply
    exec 8>&-
    wait "$PID"
    equal "$(states)" "sent sent sent sent"
}

@test "a channel that cannot be reached, or whose secret is unset, fails alone and names no URL" {
    one_webhook
    configure <<END
[channel closed]
type = webhook
url = http://127.0.0.1:$(free_port)/s3cret
[channel unset]
type = webhook
url = \${NOT_SET}
END
    notify e1
    equal "$(stored delivery '.channel + ":" + .state' | sort | paste -sd' ')" "closed:retry ops:sent unset:retry"
    contains "$stderr" 'url: ${NOT_SET} is not set'
    lacks "$output$stderr" s3cret
}

@test "an experiment with another configuration neither sends nor swallows a real card" {
    one_webhook
    echo 503 >hooks/ops.reply
    notify e1
    rm hooks/ops.reply
    { event e1 && event e2; } | HOOK_NOW=2026-03-01T10:00:00Z hook-notify -c /dev/null >/dev/null 2>&1
    equal "$(requests .reply)" 503
    HOOK_NOW=2026-03-01T10:00:00Z notify e2
    equal "$(requests 'select(.reply == "200").card.record' | paste -sd' ')" "e1 e2"
}

# report ID [JSON] prints a report on the episode p1.
report() {
    event "$1" '{kind: "report", episode: "p1", outcome: "done", conclusion: "It is full.", host: "db-1",
        runbook: "disk", model: null, method: "made without a model"} + '"${2:-"{}"}" | jq -c 'del(.status)'
}

@test "a report and a recovery go where the verdict went, unless a route singles them out" {
    one_webhook
    webhook_channel db && webhook_channel log
    configure <<<$'[route checks]\nmatch = kind=verification\nto = log\n[route db]\nmatch = body=~".*postgres.*"\nto = db\n[route drop]\nmatch = body=noise\nto = none'
    { event e1 '{episode: "p1", body: "postgres is slow"}' && report r1 && event e2 '{episode: "p1", status: "resolved"}' &&
        event v1 '{kind: "verification", episode: "p1", held: true}' &&
        event e3 '{episode: "p2", body: "noise"}' && report r2 '{episode: "p2"}'; } | hook-notify >/dev/null
    equal "$(arrived db) / $(arrived log) / $(arrived ops)" "verdict report recovery / verification / "
}

@test "a report of a burst goes to all who were told of any of it" {
    one_webhook
    webhook_channel db
    configure <<<$'[route a]\nmatch = episode=p1\nto = ops\n[route b]\nmatch = episode=p2\nto = db'
    { event e1 '{episode: "p1"}' && event e2 '{episode: "p2"}' && report r1 '{episodes: ["p1", "p2"]}'; } | hook-notify >/dev/null
    equal "$(arrived ops) / $(arrived db)" "verdict report / verdict report"
}

@test "a report's card names its model and cost, shows its question, and is not made if it is held" {
    one_webhook
    { report r1 '{model: "small", method: "4 commands", cost_usd: 0.01234}' && report r2 '{held: "covered"}' &&
        report r3 '{runbook: null, model: "small", method: "1 command", cost_usd: null, question: "Since when?"}'; } |
        hook-notify >/dev/null
    equal "$(requests .card.note)" "From the disk runbook, on db-1: 4 commands. Model: small. Cost: \$0.0123.
On db-1: 1 command. Model: small. Cost: unknown."
    equal "$(arrived ops '.heading, .sections[].text')" "report answer Since when?"
}

@test "a refused press is told at once to its own channel, and no other reject is" {
    one_webhook
    webhook_channel other
    { event x1 '{kind: "reject", channel: "other", actor: "U1", reason: "That button has expired."}' &&
        event x2 '{kind: "reject", reason: "invalid JSON"}' &&
        event x3 '{kind: "reject", channel: "gone", actor: "U1", reason: "No."}'; } | hook-notify >/dev/null
    equal "$(requests '[.path, .card.kind, .card.text]')" '["/other","notice","That button has expired."]'
}

@test "with a public-url a verdict and a digest have buttons, and the address is checked" {
    one_webhook
    configure <<<$'[notify]\npublic-url = https://hooks.example.com/'
    alerts 1 3 | deliver
    equal "$(arrived ops '.kind + ":" + .buttons[0].action')" "verdict:ack digest:ack"
    for url in hooks.example.com ftp://example.com https:// 'https://a b' https://me:pw@example.com 'https://example.com/?a'; do
        printf '[notify]\npublic-url = %s\n' "$url" >bad.conf
        run -78 hook-ledger config -c bad.conf
        contains "$output" "bad.conf:2: public-url: it must be an http or https URL"
    done
    for key in operator escalate-to; do
        printf '[notify]\n%s = nobody\n' "$key" >bad.conf
        run -78 hook-ledger config -c bad.conf
        contains "$output" "$key: there is no [channel nobody]"
    done
}

@test "test sends a card to each channel, says how each fared, and makes no ledger" {
    one_webhook
    webhook_channel broken
    echo 404 >hooks/broken.reply
    run -69 --separate-stderr hook-notify test --text
    equal "$output" $'ops: test sent\nbroken: test failed: HTTP 404'
    run -0 hook-notify test ops
    equal "$(picked delivery .state) $(arrived ops)" "sent test test"
    run -0 hook-notify test -n
    equal "$(picked preview .channel | xargs) $(wc -l <hooks/requests)" "ops broken 3"
    run -64 hook-notify test opps
    [ ! -e "$HOOK_STATE" ]
}

@test "-n prints the very bodies that would be sent, and leaves no trace" {
    one_webhook
    mkdir scratch
    { alerts 1 9 '{episode: "p\(.)"}' && echo '{"kind":"mark","id":"m","at":"x"}'; } >input
    TMPDIR=$PWD/scratch run -0 hook-notify -n <input
    equal "$(jq -r '.kind + ":" + .card_kind' <<<"$output" | xargs)" "preview:verdict preview:digest"
    equal "$(cat hooks/requests)$(ls scratch)" ""
    [ ! -e "$HOOK_STATE" ]
    hook-notify <input >/dev/null
    equal "$(requests .body)" "$(picked preview .body)"
    contains "$(hook-notify -n --text -c /dev/null <input)" $'stderr would get this digest:\n    DIGEST  More of DiskFull'
}

@test "a card that waited in the outbox's first tables is sent after they are migrated" {
    one_webhook
    hook-ledger </dev/null
    sql "INSERT INTO subjects VALUES ('notify', 1);
        CREATE TABLE outbox (number INTEGER PRIMARY KEY, delivery TEXT NOT NULL UNIQUE, config TEXT NOT NULL,
          channel TEXT NOT NULL, episode TEXT NOT NULL, failing_since INTEGER, due INTEGER NOT NULL,
          attempts INTEGER NOT NULL, card TEXT NOT NULL);
        CREATE INDEX outbox_by_channel ON outbox (config, channel);
        CREATE INDEX outbox_by_episode ON outbox (episode, channel);
        CREATE TABLE channel_pauses (config TEXT, channel TEXT, until INTEGER, PRIMARY KEY (config, channel));
        INSERT INTO outbox VALUES (1, 'd', '$HOOK_CONFIG', 'ops', 'p1', 1, 0, 1, '{\"kind\":\"verdict\",\"id\":\"c\"}');
        INSERT INTO channel_pauses VALUES ('$HOOK_CONFIG', 'ops', 1)"
    sweep 09:00:00
    equal "$(arrived ops)" verdict
}
