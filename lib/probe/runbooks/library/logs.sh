# shellcheck shell=sh disable=SC2016 # The single quotes hold awk.
# Recent lines of logs, each as AGE <tab> SOURCE <tab> TEXT, where AGE is in seconds.

# log_files MINUTES PLACE ...: the logs in those places and /var/log that were written in that time,
# each as MTIME PATH. An empty place is passed over, and a place that is a file is taken as a log.
log_files() {
    minutes=$1
    shift
    for place in "$@" /var/log; do
        [ -e "$place" ] || continue
        find -H "$place" -maxdepth 6 \( -name '*[[:cntrl:]]*' -o -name .git -o -name node_modules \
            -o -path /var/log/private -o -path /var/log/journal -o -path /var/log/apt \) -prune -o \
            -type f -mmin "-$minutes" -size +0 ! -name '*.gz' ! -name '*.xz' ! -name '*.zst' \
            ! -name '*.bz2' ! -name '[bw]tmp*' ! -name lastlog ! -name faillog ! -name 'dpkg.log*' \
            \( -name '*[._-]log' -o -name '*[._]log[.-]*' -o -name '*.out' -o -name '*.err' -o -name log \
            -o -name syslog -o -name messages -o -name '*.jsonl' -o -path '*/log/*' -o -path '*/logs/*' \
            -o -samefile "$place" \) -printf '%Ts %p\n'
    done | sort -k1,1rn -k2 | uniq | awk '
        NR <= 60
        END { if (NR > 60) print "Only the 60 newest of " NR " logs were read." | "cat >&2" }'
}

# Lines with no time of their own take that of the line before, or else that of the file.
date_lines='
    function offset(zone) {
        gsub(/[ :]/, "", zone)
        return (substr(zone, 1, 1) == "-" ? -1 : 1) * (substr(zone, 2, 2) * 3600 + substr(zone, 4, 2) * 60)
    }
    function in_zone(time, rest,    zone) {
        zone = found(rest, "^([.,][0-9]+)? ?(Z|UTC|[-+][0-9][0-9]:?[0-9][0-9])")
        zoned = zone != ""
        return time - (zoned ? offset(found(zone, "[-+].*")) : local)
    }
    function stamp(head,    at, time) {
        if (head ~ /^\[GIN\] /) sub(/ - /, " ", head)
        if (match(head, /20[0-9][0-9][-\/][01][0-9][-\/][0-3][0-9][T ][0-2][0-9]:[0-5][0-9]:[0-6][0-9]/)) {
            at = substr(head, RSTART)
            return in_zone(epoch(substr(at, 1, 4) + 0, substr(at, 6, 2) + 0, substr(at, 9, 2) + 0, substr(at, 12, 8)), substr(at, 20))
        }
        if (match(head, /[0-3][0-9][-\/ ][A-Z][a-z][a-z][-\/ ]20[0-9][0-9][: ][0-2][0-9]:[0-5][0-9]:[0-6][0-9]/)) {
            at = substr(head, RSTART)
            return in_zone(epoch(substr(at, 8, 4) + 0, month(substr(at, 4, 3)), substr(at, 1, 2) + 0, substr(at, 13, 8)), substr(at, 21))
        }
        if (match(head, /[A-Z][a-z][a-z] [ 0-3][0-9] [0-2][0-9]:[0-5][0-9]:[0-6][0-9]/)) {
            at = substr(head, RSTART)
            time = epoch(year, month(substr(at, 1, 3)), substr(at, 5, 2) + 0, substr(at, 8, 8))
            return in_zone(time > now + 86400 ? time - 365 * 86400 : time, "")
        }
        if (head ~ /^[IWEF][01][0-9][0-3][0-9] [0-2][0-9]:[0-5][0-9]:[0-6][0-9]/) {
            time = epoch(year, substr(head, 2, 2) + 0, substr(head, 4, 2) + 0, substr(head, 7, 8))
            return in_zone(time > now + 86400 ? time - 365 * 86400 : time, "")
        }
        if (match(head, /"(ts|time|timestamp)": ?[12][0-9]+/)) {
            zoned = 1
            return substr(found(substr(head, RSTART), "[0-9]+"), 1, 10) + 0
        }
        return 0
    }
    BEGIN { now = ENVIRON["NOW"] + 0; year = ENVIRON["YEAR"] + 0; local = offset(ENVIRON["ZONE"]) }
    $0 == "\001" { ending = 1; next }
    {
        if ((time = stamp(substr($0, 1, 200))) > 0) last = time
        if (ending) next
        gsub(/\033\[[0-9;]*m/, "")
        gsub(/[\001-\037\177]/, " ")
        lines[++count] = clip($0, 2000)
        times[count] = last
    }
    END {
        # A log kept in another time zone ends a whole number of half hours from when it was written.
        gap = ENVIRON["MTIME"] - last
        shift = int(gap / 1800 + (gap < 0 ? -0.5 : 0.5)) * 1800
        if (zoned || gap - shift > 5 || shift - gap > 5 || shift > 14 * 3600 || shift < -14 * 3600) shift = 0
        for (i = last || count < 200 ? 1 : count - 199; i <= count; i++) {
            age = now - (last ? times[i] + shift : ENVIRON["MTIME"])
            if (age <= 60 * ENVIRON["MINUTES"]) printf "%d\t%s\t%s\n", age, ENVIRON["FILE"], lines[i]
        }
    }'

# log_lines MINUTES PLACE ...: of the last 4 MB of each log; if $ONLY is an extended regular
# expression, of the lines that match it in the last 200 MB, less requests, whose words are a client's.
log_lines() {
    year=$(date +%Y) zone=$(date +%z)
    log_files "$@" | while IFS= read -r entry; do
        file=${entry#* }
        if [ -n "${ONLY:-}" ]; then
            tail -c 200000000 -- "$file" | grep -aE -e "$ONLY" | grep -av ' HTTP/[0-9.]*" [0-9]' | tail -n 5000
            printf '\n\001\n'
            tail -c 4000 -- "$file" 2>/dev/null
        else
            tail -c 4000000 -- "$file"
        fi | tr -d '\0\r' | FILE=$file MTIME=${entry%% *} MINUTES=$1 YEAR=$year ZONE=$zone analyse "$date_lines"
    done
}

# journal_lines MINUTES [OPTION ...]: journalctl reads files, and needs no socket.
journal_lines() {
    command -v journalctl >/dev/null || return 0
    minutes=$1
    shift
    for folder in /var/log/journal /run/log/journal; do
        [ -d "$folder" ] || continue
        for journal in "$folder"/*/system.journal; do
            if [ -e "$journal" ] && head -c 1 "$journal" >/dev/null; then
                journalctl --directory="$folder" --quiet --no-pager --no-hostname --output=short-unix \
                    --since="-${minutes}min" --lines=20000 "$@"
                break
            elif [ ! -e "$journal" ] && [ "$folder" = /run/log/journal ]; then
                ls "$folder" >/dev/null # Says so if it is closed.
            fi
        done
    done | analyse '
        /^[0-9]+\.[0-9]+ / { age = ENVIRON["NOW"] - $1; sub(/^[^ ]* /, "") }
        { gsub(/[\001-\037\177]/, " "); printf "%d\tthe journal\t%s\n", age, clip($0, 2000) }'
}

# analyse_log PROGRAM: for each line, sets age, source and text. Other input has a source of "".
analyse_log() {
    analyse '
    # 2 if a program dies of it, 1 for any other error, and otherwise 0.
    function gravity(line,    lower) {
        lower = " " tolower(line) " "
        if (lower ~ / http\/[0-9.]+\\?" [0-9]/) return 0
        # The numbered levels of pino and bunyan, and the first letter of a line of klog.
        if (match(line, /"level": ?[1-6]0[,}]/)) return index("56", substr(line, RSTART + RLENGTH - 3, 1))
        if (line ~ /^[IWEF][01][0-9][0-3][0-9] [0-2][0-9]:/) return index("EF", substr(line, 1, 1))
        if (substr(line, 1, 80) ~ /(^|[^A-Za-z])(INFO|DEBUG|TRACE|NOTICE|WARN|WARNING)[^A-Za-z]/ ||
            lower ~ /(level|severity|lvl)"?[=:] ?"?(info|debug|trace|notice|warn)|\[(info|debug|notice|warn|warning)\]/) return 0
        if (lower ~ /[^a-z_\/-](fatal|panic|emerg|crit|critical|segfault|segmentation fault|core dumped|out of memory|address already in use|eaddrinuse)[^a-z_\/-]/ ||
            line ~ /(^|: )[A-Za-z_.]*[a-zS](Error|Exception): /) return 2
        gsub(/(no|0|without) errors?|(errors?|failed|err)"?[=:] ?(0|null|nil|<nil>|none|false|"")/, "", lower)
        if (lower ~ /: (command )?not found $|: no such file or directory|deadline exceeded|timed out/) return 1
        return lower ~ /[^a-z_\/-](error|err|severe|exception|failed|cannot|could not|unable to|permission denied|no space left|too many open files|connection refused)[^a-z_\/-]/
    }
    # A frame of a stack trace, which is no sign that a program went on.
    function is_trace(line) { return line ~ /^( |$|goroutine [0-9]|created by |\[signal |[^ ]+\(.*\)$)/ }
    function message(line) {
        if (sub(/^\[?20[0-9][0-9][-\/][0-9\/-]+[T ][0-9:.,]+/, "", line)) {
            sub(/^(Z| UTC| ?[-+][0-9:]+)/, "", line)
            sub(/^\]/, "", line)
        }
        sub(/^[A-Z][a-z][a-z] [ 0-9][0-9] [0-9:]+ /, "", line)
        sub(/^ +/, "", line)
        return clip(line, 280)
    }
    {
        source = text = ""
        if (split($0, part, "\t") == 3) { age = part[1] + 0; source = part[2]; text = part[3] }
    }
    '"$1"
}

# Counts errors that differ only in their numbers together, and ranks first those that are new, grave
# or about $SUBJECT. One is "new" unless it came at a third of that rate or more before the last hour,
# or is what strangers cause by trying an SSH port.
rank_errors() {
    analyse_log '
    age > oldest[source] { oldest[source] = age }
    source != "" && (grave = gravity(text)) {
        key = message(text)
        gsub(/[0-9a-f-]*[0-9][0-9a-f-]*/, "N", key)
        key = source "\t" substr(key, 1, 120)
        if (age > 3600) { before[key]++; next }
        if (!recent[key]++) first[key] = age
        sample[key] = message(text); where[key] = source; gravest[key] = grave
    }
    END {
        subject = tolower(ENVIRON["SUBJECT"])
        for (key in recent) {
            hours = oldest[where[key]] / 3600 - 1
            if (before[key] > 1 && before[key] / (hours < 1 ? 1 : hours) * 3 >= recent[key]) kind[key] = "usual"
            else if (sample[key] ~ /sshd(-session)?\[[0-9]+\]: .*(Failed password|[Ii]nvalid user|preauth|kex_)/) kind[key] = "usual"
            else kind[key] = recent[key] >= 3 || gravest[key] == 2 ? "new" : "stray"
            score[key] = recent[key] * (gravest[key] == 2 ? 10 : 1) * (kind[key] == "new" ? 1e6 : 1)
            if (subject != "" && index(tolower(where[key] sample[key]), subject)) score[key] *= 1000
        }
        for (shown = 0; shown < 5; shown++) {
            best = ""
            for (key in score) if (best == "" || score[key] > score[best]) best = key
            if (best == "") break
            printf "%s: %s has this %s, starting %s ago: \"%s\"\n", kind[best], where[best], counted(recent[best], "time"), span(first[best]), sample[best]
            delete score[best]
        }
        for (source in oldest) logs += source != ""
        printf "read: %s with lines from the last day\n", counted(logs, "log")
    }'
}
