#!/usr/bin/env bats
# Each stage is killed in mid-stream: nothing acknowledged is lost, and nothing is done twice.

load pipeline

ALERTS=600

setup() {
    common_setup
    start_webhook
    webhook_channel ops
    make_signer
    configure <<END
[source test]
auth = bearer
secret = token
[recv]
start = none
[fix count]
allow = sh -c 'echo ran >>$PWD/ran'
END
}

# Posts distinct alerts through the door, every hundredth one critical, and lists those acknowledged.
post_alerts() {
    jq -jn --argjson count "$ALERTS" 'range($count) |
        ({title: "Alert \(.)", level: (if . % 100 == 0 then "critical" else "low" end), body: ("x" * 900)} | tojson) |
        "POST /hook/test HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer token\r\nContent-Length: \(length)\r\n\r\n\(.)"' |
        hook-recv | grep -c '^HTTP/1.1 200'
}

# The id of the filter or the feed that a command line begins with, as opposed to its workers.
stage() {
    local pid
    for pid in $(our_processes 'hook-.*'); do
        # shellcheck disable=SC2053 # A pattern.
        if [[ $(tr '\0' ' ' <"/proc/$pid/cmdline") == $1 ]]; then echo "$pid" && return; fi
    done 2>/dev/null
    return 1
}

# Runs the pipeline with a valve after the judge that stops a third of the way, so that the kill is
# sure to come in mid-stream: some alerts are through, some are in pipes, and some are not yet fed.
kill_in_mid_stream() {
    cat >valve <<END
#!/bin/sh
sed -u ${ALERTS}q
until [ -e '$PWD/open' ]; do sleep 0.02; done
exec cat
END
    sed "s#^    hook-judge |#& $PWD/valve |#" "$(command -v hook-run)" >valved-run
    chmod +x valve valved-run
    background ./valved-run 2>/dev/null
    eventually has_requests 20
    eventually stage "$1" >victim
    kill -KILL "$(cat victim)"
    touch open
    wait "$PID" || status=$?
    eventually all_quiet
}

survives() {
    propose "sh -c 'echo ran >>$PWD/ran'"
    hook-approve approve --key key --yes "$PROPOSAL" >/dev/null
    equal "$(post_alerts)" "$ALERTS"
    status=0
    kill_in_mid_stream "$1"
    equal "$status" "${2:-75}"

    event e2 '{status: "resolved"}' | hook-judge >/dev/null
    hook-run
    equal "$(stored event '.receipt // empty' | sort)" "$(stored receipt .id | sort)"
    equal "$(comm -23 <(stored event 'select(.receipt).id' | sort) \
        <(stored delivery 'select(.state == "sent").cause' | sort))" ""
    equal "$(requests 'select(.card.kind == "verdict").card.title' | sort -u | wc -l)" "$ALERTS"
    [ "$(requests .card.id | sort | uniq -d | wc -l)" -le 1 ] # The card in flight at the kill.
    equal "$(count report) $(count execution) $(count verification)" "$((ALERTS / 100 + 1)) 1 1"
    equal "$(cat ran)" ran
    hook-ledger verify
}

@test "the feed is killed" { survives 'hook-ledger feed *'; }
@test "hook-adapt is killed" { survives 'hook-adapt '; }
@test "hook-judge is killed" { survives 'hook-judge '; }
@test "hook-probe is killed" { survives 'hook-probe '; }
@test "hook-approve is killed" { survives 'hook-approve '; }
@test "hook-notify is killed" { survives 'hook-notify '; }
@test "the last hook-ledger is killed" { survives 'hook-ledger --expect-mark '; }
@test "a channel's worker is killed, and is replaced" { survives 'hook-notify work *' 0; }
