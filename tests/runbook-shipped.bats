#!/usr/bin/env bats
# What the shipped runbooks make of the ways that other programs log, and of several suspects.
# shellcheck disable=SC2154,SC2016 # bats sets output; some arguments only look like shell.

load runbook

titled() { investigate "{rule: \"\", title: \"$1\"}"; }

# requests COUNT AGO PATH STATUS prints that many lines of a common log.
requests() {
    yes "::1 - - [$(ago "$2" '%d/%b/%Y:%T +0000')] \"GET $3 HTTP/1.1\" $4 5" | head -n "$1"
}

@test "the failing route is found in each server's own kind of log" {
    open_srv
    while IFS='|' read -r kind form; do
        for _ in {1..6}; do
            # shellcheck disable=SC2059 # The table holds the formats.
            printf "$form\n" "/$kind" 502 /fine 200
        done >srv/web.log
        investigate '{rule: "HighErrorRate", labels: {service: "srv/web"}}'
        contains "$(conclusion)" "/$kind failed 6 of 6 requests (100%) in $PWD/srv/web.log, mostly with 502"
    done <<'END'
morgan|GET %s %s 12.3 ms - 512
rails|INFO -- : Started GET "%s" for ::1\nINFO -- : Completed %s in 3ms
docker|{"log":"::1 - - \\"GET %s HTTP/1.1\\" %s 5\\n","stream":"stdout"}
END
    for _ in {1..6}; do
        echo "[GIN] $(ago 5 '%Y/%m/%d - %T') | 500 | 1.2ms | ::1 | GET      \"/gin\""
        echo 'haproxy[3]: ::1:5555 fe be/web2 0/0/-1/-1/3 503 512 - - SC-- 1/1/0/0/0 0/0 "GET /proxy HTTP/1.1"'
    done >srv/web.log
    investigate '{rule: "HighErrorRate", labels: {service: "srv/web"}}'
    contains "$(conclusion)" "/gin failed 6 of 6"
    contains "$(conclusion)" "/proxy failed 6 of 6"
    contains "$(conclusion)" "from the upstream be/web2"
}

@test "a busy hour does not hide a burst, and an outage that is over says when it ended" {
    open_srv
    { requests 40 3000 /old 503 && requests 2000 2000 /cart 200 && requests 30 9 /cart 502; } >srv/web.log
    investigate '{rule: "HighErrorRate", labels: {service: "srv/web"}}'
    contains "$(conclusion)" "/cart failed 30 of 30 requests (100%) of the last five minutes"
    contains "$(conclusion)" "starting 50 minutes ago and ending 50 minutes ago"
}

@test "a service's last error is found after a stack trace, under a numbered level, and from a shell" {
    open_srv
    { echo 'panic: nil map' && yes $'main.f(0x0)\n\t/src/main.go:12' | head -n 40; } >srv/quince.log
    echo '{"level":60,"msg":"no mail host"}' >srv/medlar.log
    echo 'sh: 1: pg_dump: not found' >srv/loquat.log
    while IFS='|' read -r title cause; do
        titled "$title"
        contains "$(conclusion)" "has failed, and is not running."
        contains "$(conclusion)" "$cause"
    done <<'END'
Quince service is down|panic: nil map
medlar died|no mail host
cron job loquat exited with status 127|pg_dump: not found
END
}

@test "a job whose last run went well has not failed, unless the run was another unit's" {
    open_srv
    cat >srv/syslog <<END
$(ago 900) quince[3]: ERROR cannot reach the store
$(ago 900) systemd[1]: quince.service: Main process exited, code=exited, status=1/FAILURE
$(ago 500) systemd[1]: Finished other-quince.service - Another job.
END
    titled "quince.service has failed"
    contains "$(conclusion)" "cannot reach the store"
    echo "$(ago 300) systemd[1]: Finished quince.service - The job." >>srv/syslog
    titled "quince.service has failed"
    contains "$(conclusion)" "Nothing wrong was found with quince: systemd says that its last run ended well"
}

@test "a file's rival is named with it, and a title that is only a path and a share is about a disk" {
    open_srv
    head -c 3M /dev/urandom >srv/image
    head -c 2M /dev/urandom >"srv/debug (1).log"
    head -c 100K /dev/urandom >srv/small
    titled "$PWD/srv is 95% full"
    contains "$(conclusion)" "is $PWD/srv/image, at 3.0 MiB. Next is $PWD/srv/debug (1).log, at 2.0 MiB. The file"
}

@test "strangers at the SSH port are not blamed, and an error in klog's form is" {
    open_srv
    yes "$(ago 60) sshd[7]: Failed password for root from 192.0.2.1 port 9 ssh2" | head -n 50 >srv/auth.log
    yes "$(date -d '-1 minute' '+E%m%d %T.1') 1 pool.go:33] stock is away" | head -n 4 >srv/shop.log
    investigate '{labels: {service: "srv"}}'
    contains "$(conclusion)" "stock is away"
    lacks "$(conclusion)" "Failed password"
}
