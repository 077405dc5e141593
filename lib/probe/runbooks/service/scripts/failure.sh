#!/bin/sh
# usage: failure.sh SERVICE OTHER-NAME [PLACE ...]
# Prints how a service last ended and the error that came before. With both names empty, it takes the
# unit that failed last and has not started since, or else the log that ends in the latest fatal error.
# shellcheck disable=SC2016 # The single quotes hold awk.

case $2 in
[A-Z]*[A-Z]* | *.service) spoken=$2 ;;
*) spoken=$(printf %s "$2" | tr '[:upper:]' '[:lower:]') ;; # The capital began a sentence.
esac
case $spoken in
service | unit | process | job | daemon | systemd | worker | failed | that | which | the | one | some | host | linux)
    service=$1 # Those are words of a title.
    ;;
*) service=${1:-$spoken} ;;
esac
service=${service%.service}
shift 2
if [ -z "$service" ]; then
    service=$({ log_lines 1440 "$@" && journal_lines 1440 _PID=1; } | analyse_log '
        text ~ /systemd\[[0-9]+\]: [^ ]+\.service: Failed with result/ {
            failed[found(after(text, "systemd[[][0-9]+[]]: "), "^[^ :]+")] = age
        }
        text ~ /systemd\[[0-9]+\]: (Started|Finished) / { delete failed[found(after(text, ": (Started|Finished) "), "^[^ ]+[.]service")] }
        gravity(text) + (tolower(text) ~ /exit|to start|giving up|abort/) >= 2 && source !~ /(syslog|messages|kern.log|journal)$/ { died[source] = age; since[source] = 0 }
        source in died && !is_trace(text) && ++since[source] > 10 { delete died[source] }
        END {
            for (unit in failed) if (best == "" || failed[unit] < least) { best = unit; least = failed[unit] }
            if (best == "") for (source in died) if (best == "" || died[source] < least) { best = source; least = died[source] }
            # /srv/shop/log/error.log belongs to "shop".
            while (sub(/\/(logs?|current|(std)?(err|out)|error|app|server|service)([._-]?log)?$/, "", best)) continue
            sub(/.*\//, "", best)
            sub(/\.(service|log|err|out)$/, "", best)
            print best
        }')
    [ -n "$service" ] || { echo 'no failed service in the logs of the last day' && exit; }
fi
case $service in
[Pp]ostgres*) stem=postgres ;;
*) stem=${service%%@*} ;;
esac
printf 'service: %s\nlook for: %s\n' "$service" "$stem"

{
    log_lines 1440 "$@"
    journal_lines 1440 "_SYSTEMD_UNIT=$service.service" + "UNIT=$service.service" + "UNIT=$service" + "SYSLOG_IDENTIFIER=$stem"
} | SERVICE=$service analyse_log '
    function names(string, name,    at) {
        string = " " tolower(string) " "
        return (at = index(string, name)) && (substr(string, at - 1, 1) substr(string, at + length(name), 1)) !~ /[a-z]/
    }
    BEGIN { service = tolower(ENVIRON["SERVICE"]); stem = service; sub(/@.*/, "", stem) }
    !(source in own) { own[source] = source == "the journal" || names(source, stem) }
    # In a shared log, a line is its own if the name is in the tag or the first words.
    !own[source] && !names(substr(text, 1, 120), stem) { next }
    { lines++ }
    text ~ /systemd\[[0-9]+\]: / {
        # That dpkg-db-backup.service went well says nothing of backup.service.
        unit = tolower(found(after(text, ": (Started|Finished) "), "^[^ ]+[.]service"))
        if (unit != "" && unit != service ".service" && index(unit, service "@") != 1) next
        if (text ~ /: (Started|Finished) / && age <= ended_age) restarted = 1
        if (text ~ /: Finished / && (unit != "" || own[source]) && (finished_age == "" || age <= finished_age)) finished_age = age
        if (text ~ /: Failed (with result|to start)/ && age <= finished_age) finished_age = ""
        if (text ~ /Main process exited|Control process exited|killed by the OOM|Failed (at step|to locate)|timed out|Watchdog timeout/ &&
            text !~ /status=0\// && (ended == "" || age <= ended_age)) {
            ended = after(text, "systemd[[][0-9]+[]]: ([^ ]+: )?"); ended_age = age; restarted = 0
        }
        next
    }
    {
        grave = gravity(text)
        # The cause is the last error, unless a graver one came just before, or the last only says "exiting".
        fresh = !(source in error) || error_age[source] - age > 10 || later[source] > 20
        if (grave && (fresh || (grave >= gravest[source] && tolower(text) !~ /(exiting|shutting down|giving up|aborting|exited[^:]*)[.!]*$/))) {
            error[source] = message(text); error_age[source] = age; gravest[source] = grave; later[source] = 0
        } else if (!grave && !is_trace(text)) later[source]++
        if (last_age == "" || age <= last_age) { last_age = age; last = source " ends, " span(age) " ago, with: \"" message(text) "\"" }
    }
    END {
        for (source in error) {
            rank[source] = error_age[source] - 10 * gravest[source] - 3600 * own[source]
            if (best == "" || rank[source] < rank[best]) best = source
        }
        if (best != "")
            printf "%s: %s said %s ago: \"%s\"\n", (later[best] > 10 ? "outlived" : later[best] ? "followed" : "final"), best, span(error_age[best]), error[best]
        if (ended != "") printf "%s: %s ago: \"%s\"\n", restarted ? "restarted" : "ended", span(ended_age), clip(ended, 200)
        if (finished_age != "" && (ended == "" || restarted) && (best == "" || error_age[best] >= finished_age)) print "finished: " span(finished_age) " ago"
        if (last != "") print "last: " last
        print "lines: " lines + 0
    }'
