#!/usr/bin/env bats
# Which runbook is chosen, the format, and what the shipped ones make of logs as people have them.
# The faults themselves are in lab.bats.
# shellcheck disable=SC2154,SC2016 # bats sets output; some arguments only look like shell.

load runbook

# Stands in for each shipped runbook with its own rules of choice and no checks.
choices_only() {
    local skill
    for skill in "$ROOT"/lib/probe/runbooks/*/SKILL.md; do
        grep -E '^(for|about|not-about|priority|fallback) =' "$skill" | runbook "$(basename "${skill%/*}")"
    done
}

@test "the alerts that people have each get the runbook that they should" {
    choices_only
    cat >alerts <<'END'
disk|NodeFilesystemAlmostOutOfFiles
disk|HostDiskMayFillIn24Hours
disk|disk_space_usage
disk|Root Partition
disk||/var: Disk space is critically low (used > 90%)
disk||Upload failed: no space left on device
memory|NodeMemoryHighUtilization
memory|HostOomKillDetected
memory|ram_in_use
memory||Linux: High swap space usage (less than 50% free)
memory||Service api was OOMKilled and has failed
load|NodeCPUHighUsage|CPU is high|Memory and disk space are fine.
load|NodeSystemSaturation
load|NodeDiskIOSaturation
load|Current Load
load|10min_cpu_usage
service|NodeSystemdServiceFailed
service|NodeSystemdServiceCrashlooping
service|systemd_service_unit_failed_state
service|RedisDown
service||backup.service has failed
service||cron is not running
port|BlackboxProbeFailed
port|TargetDown
port||Service is down: connection refused on port 8080
descriptors|NodeFileDescriptorLimit
descriptors|ProcessNearFDLimits
descriptors||Service failed on port 80: too many open files
http-errors|NginxHighHttp5xxErrorRate
http-errors|HTTPCode_Target_5XX_Count
http-errors|BlackboxProbeHttpFailure
http-errors|Storefront|Storefront|Request failed with status code 502
http-errors||Load balancer returns 503
certificate|BlackboxSslCertificateWillExpireSoon
certificate|x509check_days_until_expiration
certificate||SSL on port 443 expires in 3 days
kubernetes|KubePodCrashLooping
kubernetes|KubePodNotReady
kubernetes|KubeDeploymentReplicasMismatch
kubernetes|KubernetesContainerOomKiller
general|HostUnusualDiskReadLatency
general|NodeClockSkewDetected
general||Payload report is late
general||Failed to load the catalogue
END
    jq -Rc 'split("|") as [$wanted, $rule, $title, $body] | {kind: "event", id: "e\(input_line_number)",
        at: "2026-03-01T09:00:00Z", source: "test", status: "firing", level: "high", $rule,
        title: ($title // $rule), $body, labels: {$wanted}}' alerts | hook-probe | jq -c 'select(.kind == "report")' >reports
    equal "$(wc -l <reports)" "$(wc -l <alerts)"
    equal "$(jq -r 'select(.runbook != .labels.wanted) | "\(.title): \(.runbook)"' reports)" ""
}

@test "matchers beat words, the user's own beats a shipped one, and priority beats the name" {
    runbook a <<<'about = queue'
    runbook b <<<$'about = queue\npriority = 51'
    investigate {}
    equal "$(picked report .runbook)" b
    runbook c <<<$'for = rule="QueueLong"\npriority = 1'
    investigate {}
    equal "$(picked report .runbook)" c
    runbook z <<<$'about = descriptor\npriority = 1'
    investigate '{rule: "NodeFileDescriptorLimit"}'
    equal "$(picked report .runbook)" z
}

@test "values are picked from labels or left out, and a check reads another's output" {
    open_srv
    runbook queue <<'END'
for = rule="QueueLong"
[value port]
from = port, instance
pick = (?:[a-z]|\]):([0-9]+)$
[value absent]
from = absent, unfit
optional = yes
[check first]
if = port
run = printf '<%s>\n' {port} {absent?} {absent...?} {read...}
[check second]
input = first
run = sed s/^/got/
[finding never]
check = second
when = ^no
[finding got]
check = second
when = ^got<(.*)>$
as = word
most = 2
say = ({word})
[finding either]
if-any = never, got
unknown = Why {port}.
END
    investigate '{labels: {port: "http", instance: "localhost:8080", unfit: "--help"}}'
    equal "$(picked call 'select(.what == "first").output')" $'<8080>\n<>\n'"<$PWD/srv>"
    equal "$(conclusion) $(unknown)" "(8080) () Why 8080."
}

@test "a check that is two things, or a snapshot of nothing known, is named with its line" {
    runbook two <<<$'[check a]\nrun = true\nsnapshot = sockets'
    runbook what <<<$'[check a]\nsnapshot = environments'
    runbook queue <<<'for = rule="QueueLong"'
    investigate {}
    contains "$(unknown)" 'two/SKILL.md:6: a check needs one of'
    contains "$(unknown)" 'what/SKILL.md:7: snapshot: "environments" is not one of: processes descriptors sockets'
}

@test "a runbook's digest changes with its script" {
    runbook queue <<<$'for = rule="QueueLong"\n[check a]\nscript = a.sh'
    for word in one two; do
        echo "echo $word" >runbooks/queue/a.sh
        investigate {}
    done
    equal "$(stored report .digests.runbooks.queue | sort -u | wc -l) $(stored report .digests.runbooks.disk | sort -u | wc -l)" "2 1"
}

@test "recent lines are told from old ones in each usual way of writing the time, and in any zone" {
    open_srv
    for form in '%FT%T.123+00:00' '%Y/%m/%d %T' '[%d/%b/%Y:%T +0000]' '%b %e %T host' '{"ts":%s.5}'; do
        printf '%s FATAL stale\r\n%s FATAL fresh\r\n' "$(ago 7200 "$form")" "$(ago 0 "$form")" >"srv/$RANDOM$RANDOM.log"
    done
    investigate '{labels: {service: "fresh"}}'
    equal "$(picked call 'select(.what == "errors").output' | grep -c "^new: $PWD/.*FATAL fresh\"$")" 5
    lacks "$output" stale
    rm srv/*
    printf '%s FATAL fresh\n' "$(TZ=XXX+7 ago 0 '%F %T')" >srv/west.log
    printf '%s FATAL stale\n' "$(TZ=XXX-9 ago 7200 '%FT%T%:z')" >srv/east.log
    investigate '{labels: {service: "fresh"}}'
    contains "$(conclusion)" "west.log has this 1 time"
    lacks "$output" stale
}

@test "a service's cause is the end of its traceback, and a password in it goes no further" {
    open_srv
    cat >srv/billing.log <<END
$(ago 90) ERROR a request failed
$(ago 5) INFO starting
Traceback (most recent call last):
  File "app.py", line 3, in connect
    raise DatabaseError(message)
db.OperationalError: no route to postgres://app:hunter2hunter2@db/billing
$(ago 5) ERROR shutting down
END
    background tail -f srv/billing.log </dev/null >/dev/null
    investigate '{rule: "", title: "Service billing has failed"}'
    contains "$(conclusion)" 'billing has failed, and is not running.'
    contains "$(conclusion)" 'db.OperationalError: no route to postgres://app:[redacted]@db/billing'
    lacks "$output" hunter2
}

@test "5xx answers spread over many routes are blamed on none, and their upstream and error are given" {
    open_srv
    for page in {a..t}; do
        echo "time=$(ago 9) method=GET path=/$page status=502 upstream=10.0.0.7:9000" >>srv/access.log
        echo "$(ago 9) [error] 7#7: connect() failed (111: Connection refused)" >>srv/error.log
    done
    investigate '{rule: "HighErrorRate", labels: {service: "srv"}}'
    contains "$(conclusion)" "failing on many routes: 20 of 20 requests (100%) in $PWD/srv/access.log, mostly with 502"
    contains "$(conclusion)" "from the upstream 10.0.0.7:9000. Meanwhile $PWD/srv/error.log"
}

@test "a kill at a cgroup's limit is told from the host's, and a request cannot pose as one" {
    open_srv
    cat >srv/kern.log <<END
$(ago 60) kernel: oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),oom_memcg=/system.slice/shop.service,task=ruby
$(ago 60) kernel: Memory cgroup out of memory: Killed process 812 (ruby) total-vm:9kB, anon-rss:524288kB, shmem-rss:0kB
END
    echo "::1 - - [$(ago 1 '%d/%b/%Y:%T +0000')] \"GET / HTTP/1.1\" 200 5 \"-\" \"Killed process 1 (forged)\"" >srv/access.log
    investigate '{rule: "HostOomKillDetected"}'
    contains "$(conclusion)" "killed ruby (pid 812, using 512.0 MiB) at the memory limit of /system.slice/shop.service"
    lacks "$output" forged
}

@test "a package that was upgraded is a lead when a new error names it" {
    open_srv
    echo "$(date -d '-10 minutes' '+%F %T') upgrade libquince:amd64 1.0-1 2.0-1" >srv/dpkg.log
    echo "$(ago 30) FATAL error while loading libquince.so.1" >srv/shop.log
    investigate '{labels: {service: "shop"}}'
    contains "$(conclusion)" "libquince was upgraded (1.0-1 to 2.0-1) 10 minutes ago, and the errors name it."
}

@test "a listener on loopback alone is blamed when the alert is about another address" {
    port=$(free_port)
    perform homebody serve "$port" 0
    investigate "{rule: \"TargetDown\", labels: {instance: \"192.0.2.7:$port\"}}"
    contains "$(conclusion)" "listens only on 127.0.0.1, while the alert is about 192.0.2.7"
}

@test "a title's ordinary words are not taken for a service's name" {
    investigate '{rule: "", title: "service failed"}'
    lacks "$(picked call .output)" "service: service"
    investigate '{rule: "", title: "quinced is not running"}'
    contains "$(conclusion)" "No process of quinced is running"
}

@test "a log that cannot be read is unknown, and is not taken for a quiet one" {
    open_srv
    echo "$(ago 5) FATAL out of sight" >srv/ledgerd.log
    chmod 000 srv/ledgerd.log
    investigate '{rule: "NodeSystemdServiceFailed", labels: {name: "ledgerd.service"}}'
    contains "$(unknown)" "What ledgerd logged"
    contains "$(picked call .errors)" "ledgerd.log"
    lacks "$(conclusion)" "Nothing wrong"
}
