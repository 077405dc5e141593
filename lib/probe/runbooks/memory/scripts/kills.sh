#!/bin/sh
# usage: kills.sh [PLACE ...]
# Prints who was killed for want of memory in the last day, the latest first.
# shellcheck disable=SC2016 # The single quotes hold awk.

ONLY='Killed process [0-9]|oom-kill:|due to memory (pressure|used)|OutOfMemoryError|heap out of memory'
{
    log_lines 1440 "$@"
    journal_lines 1440 _TRANSPORT=kernel + _COMM=systemd-oomd | grep -E -e "$ONLY"
} | COUNTED=$(awk '$1 == "oom_kill" { print $2 }' /proc/vmstat) analyse_log '
    function note(victim, what) {
        if (!(victim in latest) || age <= latest[victim]) { latest[victim] = age; story[victim] = what; where[victim] = source }
        # The journal and a file may both tell of one kill.
        if (++told[victim, source] > times[victim]) times[victim] = told[victim, source]
    }
    text ~ /oom-kill:/ { group = text ~ /CONSTRAINT_MEMCG/ ? found(after(text, "oom_memcg="), "^[^,]*") : "" }
    text ~ /Killed process [0-9]+/ {
        name = found(after(text, "Killed process [0-9]+[^(]*[(]"), "^.*")
        sub(/\)( total-vm.*|,? .*kB.*|[^)]*)$/, "", name)
        size = after(text, "anon-rss:") + after(text, "shmem-rss:")
        note(name, "The kernel killed " name " (pid " (after(text, "Killed process ") + 0) (size ? ", using " human(size) : "") ") " \
            (text !~ /[Mm]emory cgroup/ ? "when the host ran out of memory" : "at the memory limit of " (group != "" ? group : "its cgroup")))
    }
    text ~ /Killed \/.* due to memory/ { name = found(after(text, "Killed "), "^[^ ]*"); note(name, "systemd-oomd killed " name) }
    text ~ /OutOfMemoryError|heap out of memory/ { note(source, "A program ran out of heap (\"" message(text) "\")") }
    END {
        for (shown = 0; shown < 5; shown++) {
            best = ""
            for (victim in latest) if (best == "" || latest[victim] < latest[best]) best = victim
            if (best == "") break
            printf "%s: %s, %s ago%s, according to %s\n", (latest[best] <= 7200 ? "recent" : "earlier"), story[best], span(latest[best]),
                (times[best] > 1 ? " and " times[best] " times in the last day" : ""), where[best]
            delete latest[best]
        }
        if (!shown) print "no kill in the logs of the last day"
        print "kills since boot: " ENVIRON["COUNTED"] + 0
    }'
