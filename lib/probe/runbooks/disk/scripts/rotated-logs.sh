#!/bin/sh
# usage: rotated-logs.sh FOLDER ...
# Finds the folder whose rotated logs take the most space, and a name pattern that matches nothing
# else there.
# shellcheck disable=SC2016 # The single quotes hold awk.

common='
    function is_rotated(    stem) {
        if ($1 != "f") return 0
        stem = name
        compressed = sub(/\.(gz|xz|zst|bz2)$/, "", stem)
        # Not ".0", which is the live file of java.util.logging.
        numbered = sub(/\.[1-9][0-9]?[0-9]?$/, "", stem)
        dated = sub(/[._-]20[0-9][0-9][0-9T._-]*$/, "", stem)
        # Elsewhere, names like these are as likely to be a backup, a database or a manual.
        system_log = folder "/" ~ /\/logs?\// && stem ~ /_log$|^(syslog|messages|secure|maillog|cron|debug|[wb]tmp)$/
        if (stem !~ /\.log$/ && !system_log) return 0
        # Some programs write straight to a dated name, so such a file must also be a day old.
        return compressed || (dated ? $3 < ENVIRON["NOW"] - 86400 : numbered)
    }
    {
        folder = name = substr($0, length($1 $2 $3) + 4)
        sub(/.*\//, "", name)
        sub(/\/[^\/]*$/, "", folder)
    }'

# A line for each entry: type, KiB, time and path; and a last line "!" if any could not be listed.
list() {
    { find "$@" -printf '%y %k %T@ %p\0' || printf '!\0'; } | tr '\n\0' '?\n'
}

summary=$(list "$@" -xdev -type f | analyse "$common"'
    { total += $2 }
    is_rotated() { size[folder] += $2; count[folder]++ }
    END {
        for (folder in size) if (size[folder] > most) { most = size[folder]; worst = folder }
        if (worst == "") exit
        for (folder in size) if (index(folder "/", worst "/") == 1) { sum += size[folder]; files += count[folder] }
        printf "%s in %s, %d%% of all listed, under %s\n", human(sum), counted(files, "file"), 100 * sum / total, worst
    }')
if [ -z "$summary" ]; then
    echo 'none found'
    exit
fi
printf '%s\n' "$summary"

# Takes the first pattern that frees half of them, or else the one that frees the most. Each is narrow,
# since a proposal may wait for hours, and other files may have come by then.
list "${summary#*, under }" | analyse "$common"'
    BEGIN {
        patterns = split("*.log.*.gz *.log-*.gz *.log.gz *.log.[1-9]* *.log-20* *.log.*z* *.[1-9].gz *-20*.gz *.[1-9]", glob, " ")
        for (i = 1; i <= patterns; i++) {
            regex[i] = glob[i] "$"
            gsub(/\./, "[.]", regex[i])
            gsub(/\*/, ".*", regex[i])
        }
    }
    $0 == "!" { blind = 1; next }
    {
        rotated = is_rotated()
        if (rotated) all += $2
        for (i = 1; i <= patterns; i++) {
            if (name !~ regex[i]) continue
            if (rotated) { size[i] += $2; count[i]++ } else unsafe[i] = 1
        }
    }
    END {
        for (i = 1; i <= patterns && !blind && 2 * most < all; i++)
            if (!unsafe[i] && size[i] > most) { most = size[i]; best = i }
        if (best) printf "%s in %s named %s, each a rotated log\n", human(most), counted(count[best], "file"), glob[best]
        else print "no name pattern is known to match rotated logs alone"
    }'
