#!/bin/bash
# CPU time of hook-adapt against jq making the same mapping, on Alertmanager payloads of one alert.
. tests/bench/common.bash
count=50000

jq -nc --argjson count "$count" 'range($count) as $n
    | {alertname: "DiskAlmostFull", instance: "db-\($n).example.com:9100", job: "node",
       mountpoint: "/var", severity: ["critical", "warning", "info"][$n % 3]} as $labels
    | {summary: "Disk on db-\($n) is 94% full", description: "/var has 3.1 GiB left."} as $notes
    | ["firing", "resolved"][$n % 2] as $status
    | {receiver: "hookline", status: $status,
       alerts: [{status: $status, labels: $labels, annotations: $notes,
                 startsAt: (1772619330 + $n | todate), endsAt: "0001-01-01T00:00:00Z",
                 generatorURL: "https://prometheus.example.com/graph?g0.expr=up&g0.tab=1",
                 fingerprint: "e271b7f4748\($n)"}],
       groupLabels: {alertname: $labels.alertname}, commonLabels: $labels,
       commonAnnotations: $notes, externalURL: "https://alertmanager.example.com", version: "4",
       groupKey: "{}:{alertname=\"DiskAlmostFull\"}", truncatedAlerts: 0}' >"$scratch/payloads"

with_jq() {
    jq -c '.alerts[] | {kind: "event", source: "stdin", dialect: "alertmanager", status,
        level: (if .labels.severity == "warning" then "medium" else .labels.severity end),
        title: (.annotations.summary // .labels.alertname), body: .annotations.description,
        rule: .labels.alertname, labels, fingerprint, url: .generatorURL, started_at: .startsAt}'
}

# The least user plus system time of three runs, in seconds. Leaves the output in a file.
cpu_seconds() {
    local TIMEFORMAT='%3U %3S'
    for _ in 1 2 3; do
        { time "$1" <"$scratch/payloads" >"$scratch/$1"; } 2>&1
    done | awk '{ printf "%.2f\n", $1 + $2 }' | percentile 0
}

ours=$(cpu_seconds hook-adapt)
theirs=$(cpu_seconds with_jq)
mapping() { jq -c 'del(.id, .at, .fingerprint)' "$scratch/$1"; }
cmp -s <(mapping hook-adapt) <(mapping with_jq) || die 'hook-adapt and jq made different events'

row "CPU time of $count payloads" "$ours s" "$(jq --version) $theirs s" \
    "<= $(calc "$theirs * 2 / 3" 2) (2/3)" "<= $(calc "$theirs / 3" 2) (1/3)"
echo 'Alertmanager payloads of one alert; the least of three runs. jq makes the same events, but is'
echo 'spared the ids, the digest and the parsing of times.'
