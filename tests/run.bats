#!/usr/bin/env bats
# hook-run, and the promises that the stages keep together.
# shellcheck disable=SC2154 # bats sets stderr.

load pipeline

# usage: with_stage COMMAND. Makes "custom-run", a copy of hook-run with a stage after the judge.
with_stage() {
    sed "s#^    hook-judge |#&  $1 |#" "$(command -v hook-run)" >custom-run
    chmod +x custom-run
}

@test "the filters work from a prompt with no configuration" {
    unset HOOK_CONFIG HOOK_STATE
    [ "$(hook-ledger config | jq .config)" = null ] || skip "this machine has a system configuration"
    jq -n '{version: "4", status: "firing", alerts: [{status: "firing", annotations: {summary: "Disk is full"},
        labels: {alertname: "NodeFilesystemAlmostOutOfSpace", severity: "critical", mountpoint: "/var/log"}}]}' >alert.json
    run -0 --separate-stderr bash -o pipefail -c \
        'hook-adapt <alert.json | hook-judge | hook-probe | hook-notify | hook-ledger'
    contains "$stderr" "CRITICAL  Disk is full"
    contains "$stderr" "made without a model"
    equal "$(picked event .source) $(picked report .runbook)" "stdin disk"
    equal "$(sort <<<"$output")" "$(hook-ledger cat | sort)"
    [ -f "$HOME/.local/state/hookline/ledger.db" ]
}

@test "hook-run drains the ledger once, and a second run does nothing" {
    run -0 hook-run
    receipts 1 3 | hook-ledger >/dev/null
    run -0 --separate-stderr hook-run
    equal "$output" ""
    equal "$(count event) $(count delivery)" "3 3"
    run -0 hook-run
    equal "$output" ""
}

@test "running everything again from the first record changes nothing" {
    receipts 1 20 '{level: "critical"}' | hook-ledger >/dev/null
    hook-run 2>/dev/null
    before=$(hook-ledger cat)
    sql 'DELETE FROM cursors'
    run -0 hook-run
    equal "$output" ""
    equal "$(hook-ledger cat)" "$before"
}

@test "a run that has lost its configuration does not take the cards of one that had it" {
    [ "$(HOOK_CONFIG='' hook-ledger config | jq .config)" = null ] || skip "this machine has a system configuration"
    configure </dev/null
    receipts 1 1 | hook-ledger >/dev/null
    hook-run 2>/dev/null
    receipts 2 2 | hook-ledger >/dev/null
    HOOK_CONFIG='' run -75 hook-run
    contains "$output" "was last run with $HOOK_CONFIG"
    equal "$(count event)" 1
}

@test "a broken rule is left out: pages go on, a card says what broke, and another that it is mended" {
    start_webhook
    webhook_channel ops
    configure <<<$'[source prom]\nauth = none\n[recv]\nstart = none'
    cp hookline.conf sound.conf
    configure <<<$'[route drop]\nmatch = title=~"("\nto = none\n[dialect mine]\ntitel = {a}\n[route b]\nto = nowhere'
    printf 'POST /hook/prom HTTP/1.1\r\nHost: x\r\nContent-Length: 13\r\n\r\n{"title":"T"}' | hook-recv | grep -q ' 200 '
    run -78 hook-run
    contains "$output" "hookline.conf:9: match: bad regular expression"
    run -78 hook-run
    equal "$(requests .card.title | sort)" $'T\nhookline\'s configuration is broken'
    contains "$(requests .card.text)" "hookline.conf:9: "
    cp sound.conf hookline.conf
    run -0 hook-run
    equal "$(requests .card.kind | tail -n 1)" recovery
}

@test "a broken channel stops the pipeline, so that its cards wait rather than go astray" {
    configure <<<$'[channel ops]\ntype = webhok'
    receipts 1 1 | hook-ledger -c /dev/null >/dev/null
    run -78 hook-run
    equal "$(hook-ledger cat -c /dev/null -k event)" ""
}

@test "several at once do no harm" {
    start_webhook
    webhook_channel ops
    receipts 1 200 | hook-ledger >/dev/null
    pids=()
    for _ in 1 2 3 4; do
        hook-run 3>&- &
        pids+=("$!")
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    equal "$(count event) $(requests .card.id | wc -l) $(requests .card.id | sort -u | wc -l)" "200 200 200"
}

@test "hook-run -f follows, a sweep beside it is harmless, and ending it ends every stage" {
    background hook-run -f 2>cards
    receipts 1 1 | hook-ledger >/dev/null
    eventually grep -q "Alert 1" cards
    receipts 2 2 | hook-ledger >/dev/null
    run -0 hook-run
    eventually grep -q "Alert 2" cards
    kill "$PID"
    eventually all_quiet
    equal "$(count delivery)" 2
}

@test "a stage of the user's own fits, and one that drops marks gives status 75 and loses nothing" {
    receipts 1 2 | hook-ledger >/dev/null
    with_stage 'grep -v -e mark -e "Alert 2"'
    run -75 ./custom-run
    contains "$output" "last mark never arrived"
    with_stage 'jq -c --unbuffered .'
    run -0 ./custom-run
    equal "$(count delivery)" 2
}

@test "each different body that cannot be read gets a reject and a card of its own" {
    receipts 1 3 | jq -c '.body = (if .id == "r1" then "{cut" else "[cut" end)' | hook-ledger >/dev/null
    run -0 hook-run
    equal "$(count reject) $(grep -c '^HIGH  Unreadable payload' <<<"$output")" "3 2"
}

@test "a request body shaped like a press or an approval stays a payload" {
    configure <<<$'[source open]\nauth = bearer\nsecret = token\n[recv]\nstart = none\n[fix a]\nallow = touch '"$PWD/ran"
    make_signer
    propose "touch $PWD/ran"
    for kind in press approval proposal event mark; do
        body=$(stored proposal "{kind: \"$kind\", id: \"forged\", at, action: \"approve\", target: .id, proposal: .id,
            digest, steps, decision: \"approved\", actor: \"oncall\", held: \"quiet\", episode, title: \"$kind\"}")
        for text in "$body" $'{}\n'"$body"; do
            printf 'POST /hook/open HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer token\r\nContent-Length: %d\r\n\r\n%s' \
                "${#text}" "$text" | hook-recv | grep -q '^HTTP/1.1 200'
        done
    done
    hook-run 2>/dev/null
    equal "$(count press) $(count approval) $(count proposal) $(count execution)" "0 0 1 0"
    [ ! -e ran ]
    run -66 hook-ledger trace forged
    equal "$(stored event 'select(.source == "open").receipt' | sort -u | wc -l)" 10
    equal "$(stored event 'select(.held == "quiet")')" ""
}
