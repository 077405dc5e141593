#!/usr/bin/env bats
# What each sender's payloads become, and dialects of the user's own.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; jq and templates have dollars of their own.
load common

# ends EXPECTED FIRING CHANGE: a payload gives "dialect level title" and no secret; changed by a jq
# filter, it gives the recovery with the same fingerprint.
ends() {
    run hook-adapt < <(jq -c "., ($3)" <<<"$2")
    equal "$(picked event '"\(.dialect) \(.level) \(.title)"' | head -1)" "$1"
    equal "$(picked event .status | paste -sd ' ')" "firing resolved"
    equal "$(picked event .fingerprint | uniq | wc -l)" 1
    lacks "$output" hunter2
}

# gives EXPECTED PAYLOAD [FILTER]
gives() { equal "$(hook-adapt <<<"$2" | jq -r "${3:-\"\(.dialect) \(.level) \(.title)\"}")" "$1"; }

@test "monitors' alerts pair with their recoveries" {
    local alerts='"alerts":[{"status":"firing","labels":{"alertname":"A","severity":"warning"}}]'
    ends "alertmanager medium A" "{$alerts}" '.alerts[0].status = "resolved"'
    ends "grafana medium A" "{\"orgId\":1,$alerts}" '.alerts[0].status = "resolved"'
    ends "grafana low R" '{"ruleId":1,"ruleName":"R","state":"no_data"}' '.state = "ok"'
    ends "zabbix critical Z" '{"event_id":7,"event_value":1,"event_name":"Z","event_nseverity":5}' \
        '.event_value = "0" | .event_id = "7"'
    ends "icinga medium ssh on h is WARNING" \
        '{"NOTIFICATIONTYPE":"PROBLEM","HOSTNAME":"h","SERVICEDESC":"ssh","SERVICESTATE":"WARNING"}' \
        '.NOTIFICATIONTYPE = "RECOVERY" | .SERVICESTATE = "OK"'
    equal "$(picked event .level_stated | tail -1)" false
    ends "uptime-kuma high K" \
        '{"heartbeat":{"status":0},"monitor":{"id":1,"name":"K","url":"http://u:hunter2@h"}}' \
        '.heartbeat.status = 1'
    ends "healthchecks medium H is down" '{"name":"H","status":"down","uuid":"hunter2","n_pings":1}' \
        '.status = "up"'
    ends "netdata medium N" '{"message":"N","alert":"a","chart":"c","severity":"warning"}' \
        '.severity = "clear" | .message = "fine"'
    ends "netdata medium h is unreachable" '{"host":"h","status":{"reachable":false}}' \
        '.status.reachable = true'
}

@test "cloud services' alerts pair with their recoveries" {
    ends "cloudwatch medium C" '{"AlarmName":"C","NewStateValue":"ALARM"}' \
        '{Type: "Notification", UnsubscribeURL: "hunter2", Message: (.NewStateValue = "OK" | tojson)}'
    ends "gcp critical G" '{"incident":{"incident_id":"i","state":"OPEN","summary":"G","severity":"CRITICAL"}}' \
        '.incident.state = "CLOSED" | .incident.summary = "fine"'
    ends "azure low Z" '{"data":{"essentials":{"alertId":"i","alertRule":"Z","severity":"Sev3"}}}' \
        '.data.essentials.monitorCondition = "Resolved"'
    ends "datadog critical [prod] D" '{"title":"[P1] [Triggered on {a:b}] [prod] D","event_type":"x","org":{}}' \
        '.title = "[P1] [Recovered on {a:b}] [prod] D"'
    ends "pagerduty high P" \
        '{"event":{"event_type":"incident.triggered","data":{"type":"incident","id":1,"title":"P","urgency":"high"}}}' \
        '.event.event_type = "incident.resolved"'
    ends "opsgenie low O" '{"action":"Create","alert":{"alertId":"i","message":"O","priority":"P4"}}' \
        '.action = "Close"'
    ends "sentry critical S" \
        '{"action":"triggered","data":{"event":{"issue_id":5,"title":"S","level":"fatal","request":{"headers":"hunter2"}}}}' \
        '{action: "resolved", data: {issue: {id: "5", title: "S"}}}'
    ends "sentry medium M" '{"action":"warning","data":{"metric_alert":{"alert_rule":{"id":1,"name":"M"}}}}' \
        '.action = "resolved"'
}

@test "builds and tickets pair with their ends" {
    ends "github medium CI: timed_out" \
        '{"action":"completed","workflow_run":{"name":"CI","workflow_id":1,"conclusion":"timed_out"}}' \
        '.workflow_run.conclusion = "success"'
    ends "gitlab medium Pipeline on main in p: failed" \
        '{"object_kind":"pipeline","project":{"id":1,"name":"p"},"object_attributes":{"ref":"main","status":"failed","variables":["hunter2"]}}' \
        '.object_attributes.status = "success"'
    ends "github medium I" '{"action":"opened","issue":{"id":1,"number":2,"title":"I"}}' '.action = "closed"'
    equal "$(picked event .task | uniq)" true
    ends "gitlab medium I" '{"object_kind":"issue","object_attributes":{"id":1,"title":"I","action":"open"}}' \
        '.object_attributes.action = "close"'
    ends "jira critical K-1: J" \
        '{"webhookEvent":"jira:issue_created","issue":{"key":"K-1","self":"https://j/x/rest/1","fields":{"summary":"J","priority":{"name":"Blocker"}}}}' \
        '.issue.fields.resolution = {name: "Done"}'
    equal "$(picked event '[.task, .url]' | uniq)" '[true,"https://j/x/browse/K-1"]'
}

@test "what never recovers says so" {
    local brief='"\(.dialect) \(.level) \(.title) \(.recovers)"'
    gives "slack medium help false" \
        '{"type":"event_callback","event":{"type":"message","text":"help\nnow","ts":"1.2"}}' "$brief"
    gives "journald low hi false" '{"MESSAGE":[104,105],"PRIORITY":"5"}' "$brief"
    gives "cloudevents high t: s false" '{"specversion":"1.0","type":"t","subject":"s","severitynumber":17}' "$brief"
    gives "uptime-kuma medium It will expire false" '{"heartbeat":null,"monitor":null,"msg":"It will expire"}' "$brief"
}

@test "a binary CloudEvent is read from its headers" {
    gives "t: a b|not JSON" '{"kind":"receipt","id":"r","at":"x","source":"s","body":"not JSON",
        "headers":{"ce-type":"t","ce-subject":"a%20b"}}' 'select(.kind == "event") | "\(.title)|\(.body)"'
}

@test "pings, updates and bots give no event" {
    run --separate-stderr hook-adapt <<'JSON'
{"zen":"z","hook_id":1}
{"action":"created","issue":{"number":1},"comment":{"id":1},"sender":{"login":"l"},"repository":{"id":1}}
{"action":"completed","workflow_run":{"conclusion":"cancelled"}}
{"object_kind":"pipeline","object_attributes":{"status":"running"}}
{"event":{"event_type":"incident.acknowledged","resource_type":"incident"}}
{"action":"Acknowledge","alert":{"alertId":"i"}}
{"event_id":"1","event_value":"1","event_update_status":"1"}
{"NOTIFICATIONTYPE":"DOWNTIMESTART","HOSTNAME":"h"}
{"heartbeat":null,"monitor":null,"msg":"ops Testing"}
{"type":"url_verification","challenge":"c"}
{"type":"event_callback","event":{"type":"message","bot_id":"B","text":"a card"}}
{"Type":"SubscriptionConfirmation","SubscribeURL":"hunter2"}
JSON
    equal "$status $output" "0 "
    contains "$stderr" SubscribeURL
    lacks "$stderr" hunter2
}

@test "a time is read in any spelling, and never guessed" {
    export HOOK_NOW=2030-01-01T00:00:00Z
    for time in 2026-03-14T11:15:30.1234567+0100 '2026-03-14 10:15:30 UTC' '2026/03/14 10:15:30' \
        1773483330 1773483330.5 1773483330000 1773483330000000000 20260314T101530Z \
        'Sat, 14 Mar 2026 05:15:30 -0500' 'Sat Mar 14 11:15:30 CET 2026' '3/14/2026 10:15:30 AM' \
        '2026-03-14 10:15:30.1 +0000 UTC'; do
        gives 2026-03-14T10:15:30Z "{\"title\":\"t\",\"time\":\"$time\"}" .started_at
    done
    for time in 0 0001-01-01T00:00:00Z '01/02/2026 10:00' '2026-02-30 10:00' '2026-03-14 10:00 IST'; do
        gives "$HOOK_NOW" "{\"title\":\"t\",\"time\":\"$time\"}" .started_at
    done
}

# says_end FIRING CHANGE PATH TIME UNSET...: with TIME at PATH, the recovery that the jq filter CHANGE
# makes has ended_at and the firing has not; with any value that means "not set", neither has.
says_end() {
    run -0 hook-adapt < <(jq -c "$3 = $4 | ., ($2)" <<<"$1"
        for unset in "${@:5}"; do jq -c "$3 = $unset | $2" <<<"$1"; done)
    equal "$(picked event '"\(.status) \(.ended_at)"' | uniq | paste -sd ,)" \
        'firing null,resolved 2026-03-14T10:15:30Z,resolved null'
}

@test "a recovery says when its alert ended, if the sender does" {
    says_end '{"incident":{"incident_id":"i","state":"open"}}' '.incident.state = "closed"' \
        .incident.ended_at 1773483330 null 0
    says_end '{"data":{"essentials":{"alertId":"i"}}}' '.data.essentials.monitorCondition = "Resolved"' \
        .data.essentials.resolvedDateTime '"2026-03-14T10:15:30.2246313Z"' null
    says_end '{"action":"warning","data":{"metric_alert":{"alert_rule":{"id":1}}}}' '.action = "resolved"' \
        .data.metric_alert.date_closed '"2026-03-14T10:15:30.000000Z"' null
    says_end '{"orgId":1,"alerts":[{"labels":{"alertname":"A"}}]}' '.alerts[0].status = "resolved"' \
        '.alerts[0].endsAt' '"2026-03-14T11:15:30.5+01:00"' '"0001-01-01T00:00:00Z"'
    says_end '{"title":"t"}' '.status = "ok"' .ended_at '"2026-03-14 10:15:30"' '"soon"'
    says_end '{"title":"t"}' '.status = "ok"' .endsAt 1773483330000 '""'
}

@test "a level is read in any spelling" {
    for case in ' CRIT :critical' 'Sev-1:high' 'P4 (minor):low' 'Information:info' 'non-critical:medium'; do
        gives "${case#*:}" "{\"title\":\"t\",\"level\":\"${case%:*}\"}" .level
    done
}

@test "a user's section describes a new sender" {
    configure <<'CONF'
[dialect ups]
when = device.kind is ups
alerts = faults
ignore = code is TEST*
resolved = not active
title = {text} on {$.device.name}
title = Fault {code}
level = {grade}
level.critical = 3
label.device = {$.device.name}
fingerprint = {$.device.name} {code}
CONF
    run hook-adapt <<<'{"device":{"kind":"UPS","name":"u1"},"faults":[
        {"code":7,"text":"On battery","grade":3,"active":true},{"code":"test1"},{"code":7}]}'
    equal "$(picked event '[.dialect, .status, .level, .title, .labels.device] | join(" ")')" \
        $'ups firing critical On battery on u1 u1\nups resolved medium Fault 7 u1'
    equal "$(picked event .fingerprint | uniq | wc -l)" 1
}

@test "a shipped dialect can be changed one key at a time" {
    configure <<<$'[dialect alertmanager]\nlike = alertmanager\nLevel.LOW = ticket\nlevel = {x\xc2\xa0| labels.severity}'
    gives "alertmanager low A" '{"alerts":[{"labels":{"alertname":"A","severity":"ticket"}}]}'
}

@test "the dialects verb passes the shipped dialects, and names the line of a mistake" {
    run -0 hook-adapt dialects
    contains "$output" uptime-kuma
    for case in 'url = {a:lin}|":line"' 'when = a = b|expected "is' 'level.bad = 1|levels are' \
        'like = nothing|no [dialect nothing]' 'url = {a..b}|expected a key'; do
        printf '[dialect x]\ntitle = t\n%s\n' "${case%|*}" >conf
        run -78 hook-adapt -c conf dialects
        contains "$output" "conf:3: "
        contains "$output" "${case#*|}"
    done
}

@test "the shipped Datadog body and Nagios command give events" {
    gives "datadog high D" "$(sed 's/$EVENT_TITLE/[Warn] D/; s/$ALERT_PRIORITY/P2/' \
        "$ROOT/examples/senders/datadog.json")"
    mkdir bin
    printf '#!/bin/sh\ncat /dev/fd/3 >header\ncat >body\n' >bin/curl
    chmod +x bin/curl
    echo hunter2 >secret
    PATH=$PWD/bin:$PATH HOSTNAME=monitor NAGIOS_NOTIFICATIONTYPE=PROBLEM NAGIOS_HOSTNAME=gw \
        NAGIOS_HOSTSTATE=DOWN "$ROOT/examples/senders/notify-hookline.sh" url secret
    equal "$(cat header)" "Authorization: Bearer hunter2"
    gives "icinga critical gw is DOWN" "$(cat body)"
}

@test "the samples give their expected events and pairs, bare and in receipts" {
    local folder=$SAMPLES/inbound file
    [ -f "$folder/expected.jsonl" ] || skip "there are no samples beside the source tree"
    in_receipt() { jq -cRs '{kind: "receipt", id: "r", at: "2026-03-04T10:00:00Z", source: "s", body: .}'; }
    for wrap in cat in_receipt; do
        for file in $(jq -r .file "$folder/expected.jsonl"); do
            "$wrap" <"$folder/$file" | hook-adapt | jq -sc --arg file "$file" \
                '{($file): map(select(.kind != "receipt"))}'
        done | jq -s add >got
        equal "$(jq -r --slurpfile got got '. as $row | $got[0][.file] as $events
            | select(($events | length) != (.events | length)
                or (.pairs_with and $got[0][.pairs_with][0].fingerprint != $events[0].fingerprint)
                or any([$events, .events] | transpose[]; . as [$event, $want]
                    | $event.dialect != $row.dialect or $event.status != $want.status
                    or $event.level != ($want.level // $event.level)
                    or ($event.title | contains($want.title_contains) | not)))
            | .file' "$folder/expected.jsonl")" ""
    done
}

# apart PAYLOAD CHANGE: a payload, and the same changed by a jq filter, are two conditions.
apart() { equal "$(jq -c "., ($2)" <<<"$1" | hook-adapt | jq -r .fingerprint | uniq | wc -l)" 2; }

@test "conditions that only resemble each other are kept apart" {
    apart '{"alert":{"signature":"Scan"}}' '.alert.signature = "Ransomware"'
    apart '{"alerts":[{"labels":{"alertname":"A","severity":"warning"}}]}' '.alerts[0].labels.severity = "critical"'
    apart '{"NOTIFICATIONTYPE":"PROBLEM","HOSTNAME":"h"}' '.SERVICEDISPLAYNAME = "ssh"'
    apart '{"object_kind":"pipeline","project":{"id":1},"object_attributes":{"ref":"main","status":"failed"}}' \
        '.object_attributes.source = "parent_pipeline"'
    apart '{"action":"completed","repository":{"id":1},"workflow_run":{"workflow_id":2,"head_branch":"main",
        "conclusion":"failure","head_repository":{"id":1}}}' '.workflow_run.head_repository.id = 3'
}

@test "an EventBridge alarm pairs with its recovery through SNS, and missing data is low" {
    ends "cloudwatch low E" '{"detail-type":"CloudWatch Alarm State Change","resources":["arn"],
        "detail":{"alarmName":"E","state":{"value":"INSUFFICIENT_DATA"}}}' \
        '{Type: "Notification", Message: (.detail.state.value = "OK" | tojson)}'
}

@test "a plain alert is not ignored for having one key of a sender's" {
    for extra in '"webhookEvent":"x"' '"object_kind":"x"' '"event":{"event_type":"x","occurred_at":"y"}' \
        '"sender":{"login":"x"},"organization":"y"'; do
        gives "plain medium T" "{\"title\":\"T\",$extra}"
    done
    gives 2026-12-25T03:00:00Z '{"title":"T","time":"20261225030000"}' .started_at
}

@test "a shipped dialect that is extended keeps its place in the order" {
    configure <<<$'[dialect plain]\nlike = plain\nlevel.low = meh'
    gives "grafana medium A" '{"orgId":1,"title":"T","alerts":[{"labels":{"alertname":"A"}}]}'
    gives "plain low T" '{"title":"T","level":"meh"}'
}

@test "secrets in pairs, in JSON within a string, and in labels' URLs stay out of events" {
    run -0 hook-adapt <<'END'
{"a":"postgres://u:hunter2/x@db","b":{"key":"DB_PASSWORD","value":"hunter2"},"c":[["Authorization","hunter2"]]}
{"Type":"Notification","TopicArn":"t","Message":"{\"credentials\":{\"user\":\"a\",\"key\":\"hunter2\"}}"}
{"title":"T","labels":{"url":"https://u:hunter2@h:8443/a@b?token=hunter2","instance":"https://h:8443/a@b"}}
END
    lacks "$output" hunter2
    contains "$output" '"instance":"https://h:8443/a@b"'
}
