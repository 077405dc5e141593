#!/bin/bash
# CPU time of hook-adapt against jq making the same mapping, on Alertmanager payloads of one alert.
# jq is spared the ids, the digest and the parsing of times. Fails above two thirds of jq's time.
set -euo pipefail
export LC_ALL=C HOOK_CONFIG=/dev/null
count=${1:-50000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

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
    done | awk '{ print $1 + $2 }' | sort -n | sed -n 1p
}

ours=$(cpu_seconds hook-adapt)
theirs=$(cpu_seconds with_jq)
mapping() { jq -c 'del(.id, .at, .fingerprint)' "$scratch/$1"; }
cmp -s <(mapping hook-adapt) <(mapping with_jq) ||
    { echo "adapt: hook-adapt and jq made different events" >&2 && exit 1; }

awk -v count="$count" -v ours="$ours" -v theirs="$theirs" -v jq="$(jq --version)" 'BEGIN {
    printf "adapt: %d payloads: hook-adapt %.2f s of CPU, %s %.2f s: %.2f of it (at most 0.67)\n",
        count, ours, jq, theirs, ours / theirs
    exit ours * 3 > theirs * 2
}'
