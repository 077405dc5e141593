#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load pipeline

investigate() { run -0 --separate-stderr hook-probe < <(event "$@"); }
disk_alert() {
    investigate "e$RANDOM" "$(jq -cn --arg at "$1" '{rule: "NodeFilesystemAlmostOutOfSpace", labels: {mountpoint: $at}}')"
}
fill() { mkdir -p "$(dirname "$2")" && head -c "$1" /dev/urandom >"$2"; }
volume() { mkdir volume && configure <<<$'[probe]\nread = volume'; }

echo_runbook() {
    runbook echo <<'END'
for = rule="QueueLong"
[value queue]
[check say]
run = printf '<%s>\n' {queue}
END
}

# A runbook whose one check lasts until the file "gate/open" exists.
gated_runbook() {
    mkdir gate
    configure <<<$'[probe]\nread = gate'
    runbook gated <<END
for = rule="QueueLong"
[check wait]
run = sh -c 'until [ -e $PWD/gate/open ]; do sleep 0.02; done; echo opened'
END
}
checks_running() { [ "$(pgrep -cf "^sh -c until . -e $PWD/gate/open")" -eq "$1" ]; }

@test "the disk runbook names the real rotated logs, and proposes deleting those alone" {
    volume
    folder=$PWD/volume/app$RANDOM/log
    for week in 1 2 3; do fill 300K "$folder/web.log.$week.gz"; done
    fill 20K "$folder/web.log"
    fill 100K volume/data/table.db
    disk_alert "$PWD/volume"
    contains "$(picked report .conclusion)" "Rotated logs under $folder hold 900.0 KiB in 3 files"
    equal "$(picked report '[.outcome, .runbook, .model, .method, .cost_usd]')" \
        '["done","disk",null,"made without a model",0]'
    equal "$(picked proposal '.steps[].argv | join(" ")')" "find $folder -name *.log.*.gz -delete"
    equal "$(find volume -type f | wc -l)" 5
    equal "$(hook-ledger cat)" "$(tail -n +2 <<<"$output")"
}

@test "each observation cites a recorded call, and quotes what it printed" {
    volume
    fill 50K volume/big
    disk_alert "$PWD/volume"
    jq -es '(map(select(.kind == "call")) | INDEX(.id)) as $calls | .[] | select(.kind == "report") |
        .observed | length > 2 and all(. as $seen | $calls[.call].output | contains($seen.quote))' <<<"$output"
}

@test "where something else holds the space, it is named and nothing is proposed" {
    volume
    fill 2M "volume/a dump; of \$(things).sql"
    fill 20K volume/app.log.1.gz
    fill 500K volume/mysql-bin.000001
    disk_alert "$PWD/volume"
    contains "$(picked report .conclusion)" "is $PWD/volume/a dump; of \$(things).sql, at 2.0 MiB"
    equal "$(picked proposal)" ""
}

@test "a pattern that would also delete a backup or a live log is not proposed" {
    volume
    fill 300K volume/log/app.log.2.gz
    fill 400K volume/log/app.log.1
    fill 10K volume/log/app.log
    fill 10K volume/log/keep/backup.tar.gz
    fill 10K "volume/log/app.log-$(date +%Y%m%d)"
    disk_alert "$PWD/volume"
    mapfile -t argv < <(picked proposal '.steps[0].argv[:-1][]')
    equal "$("${argv[@]}" -printf '%f\n' | sort | paste -sd' ')" "app.log.1 app.log.2.gz"
}

@test "live logs, backups, databases and manuals are not taken for rotated logs" {
    volume
    for file in log/app.log.0 "log/app.log.$(date +%F).1" backups/messages-20260101.gz backups/audit_log.gz \
        db/commit_log.1 man8/cron.8.gz; do
        fill 100K "volume/$file"
    done
    disk_alert "$PWD/volume"
    equal "$(picked call 'select(.what == "logs").output')" "none found"
    fill 900K volume/log/syslog.2.gz
    disk_alert "$PWD/volume"
    equal "$(picked proposal '.steps[0].argv[3]')" '*.[1-9].gz'
}

@test "a file's name cannot pose as a line of a check's output" {
    volume
    fill 1M "volume/x"$'\n'"9.0 GiB in 9 files, 99% of all listed, under /etc/app.log.1.gz"
    disk_alert "$PWD/volume"
    equal "$(picked proposal)" ""
    lacks "$(picked call .output)" $'\n9.0 GiB'
}

@test "with no configuration, what cannot be listed is unknown, with the setting that opens it" {
    mkdir volume
    fill 1M volume/app.log.1.gz
    disk_alert "$PWD/volume"
    contains "$(picked report .conclusion)" "The file system is"
    contains "$(picked report '.unknown[]')" "\"read = $PWD/volume\""
    equal "$(picked proposal)" ""
}

@test "the disk runbook is for disk space alerts, and not for others about disks" {
    mkdir empty
    for rule in NodeFilesystemSpaceFillingUp NodeFilesystemAlmostOutOfFiles NodeFilesystemFilesFillingUp \
        HostOutOfDiskSpace HostOutOfInodes HostDiskWillFillIn24Hours DiskFull LowDiskSpace \
        NodeDiskIOSaturation HostUnusualDiskReadLatency HighMemoryUsage; do
        event "$rule" "{rule: \"$rule\", labels: {mountpoint: \"$PWD/empty\"}}"
    done | hook-probe >out
    equal "$(jq -r 'select(.kind == "report" and .runbook != "disk").rule' out | sort | paste -sd' ')" \
        "HighMemoryUsage HostUnusualDiskReadLatency NodeDiskIOSaturation"
}

@test "a report says so when the alert is about another host, or a folder that is not here" {
    echo_runbook
    investigate e1 '{labels: {queue: "a", instance: "elsewhere.example:9100"}}'
    contains "$(picked report '.unknown[]')" "the alert names elsewhere.example, and"
    investigate e2 "{labels: {queue: \"a\", instance: \"$(uname -n):9100\"}}"
    equal "$(picked report .unknown)" '[]'
    disk_alert "$PWD/absent"
    equal "$(picked report .outcome)" failed
}

@test "a label enters a command as one whole argument, whatever it holds" {
    echo_runbook
    investigate e1 '{labels: {queue: "a b; $(id) `id` * {queue} \"x"}}'
    equal "$(picked call .output)" '<a b; $(id) `id` * {queue} "x>'
}

@test "a label that could be an option, climb or hide text is refused, and nothing runs" {
    echo_runbook
    for label in '--help' '/a/../etc' 'a\nb' 'a\u202eb'; do
        investigate "e$RANDOM" "{labels: {queue: \"$label\"}}"
        equal "$(picked report .outcome)" refused
    done
    disk_alert relative/path
    equal "$(picked report .outcome)" refused
    equal "$(count call)" 0
}

@test "findings capture values, steer later checks, and make the conclusion and the fix" {
    runbook queue <<'END'
for = rule="Other"
for = rule="QueueLong"
[check depth]
run = echo queue mail holds 812
[finding deep]
check = depth
when = ^queue (\w+) holds (\d{3,})$
as = queue, depth
say = The {queue} queue holds {depth}.
[check skipped]
unless = deep
run = false
[fix flush]
if = deep
run = flush {queue} '{depth}'
risk = Drops {depth} messages.
undo = None.
END
    investigate e1
    equal "$(picked report .conclusion)" "The mail queue holds 812."
    equal "$(picked call .what)" depth
    equal "$(picked proposal '.steps[] | [.argv, .risk]')" '[["flush","mail","{depth}"],"Drops 812 messages."]'
    equal "$(picked proposal .digest)" \
        "$(picked proposal | jq -cSj '{episode, steps}' | b2sum -l 256 | cut -d' ' -f1)"
}

@test "a broken runbook is named with its line in the report, and the alert still passes" {
    runbook broken <<<$'for = rule="QueueLong"\n[value queue]\n[check a]\nrun = cat /var/{queue}'
    investigate e1
    equal "$(picked event .id)" e1
    equal "$(picked report .runbook)" general
    contains "$(picked report '.unknown[]')" "broken/SKILL.md:9: /var/{queue}: a value must be a whole argument"
}

@test "a user's runbook replaces the shipped one of its name, and a plain skill is harmless" {
    runbook disk <<<$'for = rule=~".*Space"\r\n[check mine]\r\nrun = echo mine\r'
    mkdir runbooks/another
    printf -- '---\nname: another\n---\n```sh\nnot = ours\n```\n' >runbooks/another/SKILL.md
    disk_alert /
    equal "$(picked call .output)" mine
    equal "$(picked report .unknown)" '[]'
}

@test "critical and high events and tasks are investigated, and no others, unless levels says so" {
    { event high && event low '{level: "low"}' && event task '{level: "info", task: true}' &&
        event held '{held: "repeat"}' && event over '{status: "resolved"}'; } >events
    equal "$(hook-probe <events | jq -r 'select(.kind == "report").event' | sort | paste -sd' ')" "high task"
    equal "$(stored report '[.runbook, .method]' | sort -u)" '["general","made without a model"]'
    configure <<<$'[probe]\nlevels = low'
    equal "$(hook-probe <events | jq -r 'select(.kind == "report").event')" low
}

@test "an episode is investigated once, however often it is fed" {
    echo_runbook
    { event e1 '{labels: {queue: "a"}}' && event e2 '{labels: {queue: "a"}, level: "critical"}'; } | hook-judge >events
    hook-probe <events >/dev/null
    equal "$(hook-probe <events)" "$(cat events)"
    equal "$(count report) $(count call)" "1 1"
}

@test "investigations hold up no line, and run two at a time" {
    gated_runbook
    feed_from_pipe hook-probe
    { event e1 && event e2 && event e3 && echo '{"kind":"mark","id":"m","at":"x"}'; } >&8
    eventually grep -q '"mark"' out
    eventually checks_running 2
    equal "$(count report)" 0
    touch gate/open
    exec 8>&-
    wait "$PID"
    equal "$(grep -c '"kind":"report"' out)" 3
}

@test "an investigation that was killed is taken up again, but only under its own configuration" {
    gated_runbook
    feed_from_pipe hook-probe
    event e1 >&8
    eventually checks_running 1
    kill -KILL "$PID"
    eventually checks_running 0
    eventually all_quiet
    touch gate/open
    equal "$(hook-probe -c /dev/null </dev/null)" ""
    run -0 hook-probe </dev/null
    equal "$(picked report '.observed[].quote')" opened
}

@test "SIGTERM stops a running check, and leaves the investigation queued" {
    gated_runbook
    feed_from_pipe hook-probe
    event e1 >&8
    eventually checks_running 1
    kill "$PID"
    wait "$PID" || true
    eventually checks_running 0
    equal "$(count report)" 0
    touch gate/open
    run -0 hook-probe </dev/null
    equal "$(picked report .outcome)" "done"
}

@test "a check that never ends is stopped, and long output keeps its head and tail" {
    configure <<<$'[probe]\ncommand-timeout = 2s'
    runbook slow <<<$'for = rule="QueueLong"\n[check slow]\nrun = sh -c "seq 100000; sleep 600"'
    investigate e1
    contains "$(picked report '.unknown[]')" "command-timeout"
    text=$(picked call .output)
    [[ $text == 1$'\n'2$'\n'*" bytes cut]"*$'\n'100000 ]]
}
