#!/usr/bin/env bats
# Which [host] an alert is about. There are no keys here, so ssh is never started; the real sshd is
# in peers/hosts.bats.

load pipeline

@test "labels choose a host by matcher, name, alias, address or first part, and never by a guess" {
    configure <<'END'
[probe]
case-by = none
[host db-1]
address = 192.0.2.5
alias = primary
[host web-1]
address = web-1.example.com
[host left]
alias = twin
[host right]
alias = twin
[host batch]
match = job="batch"
END
    run -0 hook-probe < <(alerts 0 7 '{rule: "Odd", title: "\(.)", labels: [
        {instance: "DB-1.example.com:9100"}, {instance: "http://192.0.2.5:80/health"},
        {node: "primary", instance: "web-1"}, {instance: "web-1.example.com"}, {job: "batch", host: "db-1"},
        {instance: "web-1.example.org"}, {host: "twin"}, {host: "-oProxyCommand=x"}][.]}')
    equal "$(jq -rs 'map(select(.kind == "report")) | sort_by(.title) |
        map(.conclusion | capture("cannot reach (?<host>[^:]*): its probe-key").host // "here") | join(" ")' <<<"$output")" \
        "db-1 db-1 db-1 web-1 batch here here here"
}

@test "a slip in a [host] is named" {
    for slip in 'address = me@db-1:22/address is a host name' 'port = 70000/port is from' \
        'jump = absent/there is no [host absent]' 'jump = db-1/runs in a circle'; do
        printf '[host db-1]\n%s\n' "${slip%/*}" >slip.conf
        run -78 hook-probe -c slip.conf selftest --host db-1
        contains "$output" "slip.conf:2"
        contains "$output" "${slip#*/}"
    done
}
