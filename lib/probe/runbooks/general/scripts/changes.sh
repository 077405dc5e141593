#!/bin/sh
# usage: changes.sh [PLACE ...] <OUTPUT-OF-errors.sh
# Prints the last day's changes to packages, to /etc and to settings in the places, the latest first.
# One that a new error names is marked.
# shellcheck disable=SC2016 # The single quotes hold awk.

settings() {
    find -H "$@" -maxdepth 6 \( -name '*[[:cntrl:]]*' -o -name .git -o -name node_modules \) -prune -o -type f -mmin -1440 \
        \( -path '/etc/*' -o -path '*/etc/*' -o -path '*/conf/*' -o -path '*/conf.d/*' -o -path '*/config/*' -o -name '*.conf' -o -name '*.cfg' \
        -o -name '*.ini' -o -name '*.y*ml' -o -name '*.toml' -o -name '*.env' -o -name '*.properties' -o -name '*.service' \
        -o -name 'config*' -o -name 'settings*' \) ! -name '*.cache' ! -name '*-' ! -name '*.lock' ! -name adjtime \
        ! -name hookline.conf ! -name '*shadow' ! -name 'sub[ug]id' ! -name 'ssh_host_*' -printf 'file %Ts %p\n'
}

{
    sed -n 's/^new: /error /p'
    [ $# -eq 0 ] || settings "$@"
    settings /etc 2>/dev/null
    find -H "$@" /var/log -maxdepth 3 -type f -mmin -1440 \( -name dpkg.log -o -name dnf.rpm.log -o -name pacman.log \) \
        -exec tail -q -n 3000 {} + 2>/dev/null | sed 's/^/package /'
} | HERE=$(date '+%Y-%m-%d %H:%M:%S') analyse '
    function moment(text) { return epoch(substr(text, 1, 4) + 0, substr(text, 6, 2) + 0, substr(text, 9, 2) + 0, substr(text, 12, 8)) }
    function note(kind, name, story, age) {
        if (age > 86400) return
        ages[kind, name] = age; kinds[kind, name] = kind; stories[kind, name] = story
        sub(/.*\//, "", name)
        if (length(name) > 3 && index(errors, name)) suspects[story] = 1
    }
    $1 == "error" { errors = errors after($0, " ago: ") }
    $1 == "file" { path = substr($0, length($2) + 7); note("setting", path, path " was changed", ENVIRON["NOW"] - $2) }
    $1 == "package" {
        age = moment(ENVIRON["HERE"]) - moment(found($0, "20[0-9][0-9]-.*"))
        if ($4 ~ /^(install|upgrade|remove)$/) {
            sub(/:.*/, "", $5)
            note("package", $5, $5 " was " ($4 == "upgrade" ? "upgraded (" $6 " to " $7 ")" : $4 == "remove" ? "removed" : "installed (" $7 ")"), age)
        } else if ($4 ~ /^(Installed|Upgrade|Erase):$|^(installed|upgraded|removed)$/) note("package", $5, $5 " was changed (" $4 ")", age)
    }
    function rank(key) { return ages[key] - (stories[key] in suspects ? 1e6 : 0) }
    END {
        for (;;) {
            best = ""
            for (key in ages) if (shown[kinds[key]] < 3 && (best == "" || rank(key) < rank(best))) best = key
            if (best == "") break
            printf "%s %s: %s %s ago\n", (stories[best] in suspects ? "named" : ages[best] <= 7200 ? "recent" : "earlier"), kinds[best], stories[best], span(ages[best])
            shown[kinds[best]]++
            total++
            delete ages[best]
        }
        if (!total) print "no change in the last day"
    }'
