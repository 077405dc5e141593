#!/bin/sh
# usage: owner.sh PORT [PLACE ...]
# For a port on which nothing listens: prints the log that last spoke of listening on it, how that log
# ends, and the settings that name the port.
# shellcheck disable=SC2016 # The single quotes hold awk.

port=$1
shift
log_lines 1440 "$@" | PORT=$port analyse_log '
    text ~ ("[: =]" ENVIRON["PORT"] "([^0-9]|$)") && tolower(text) ~ /listen|serving|bound|bind|start|running on/ && (owner == "" || age <= least) {
        owner = source; least = age
    }
    (grave = gravity(text)) || ++later[source] > 5 || !(source in last) || !gravest[source] {
        if (grave) later[source] = 0
        gravest[source] = grave; last[source] = span(age) " ago with: \"" message(text) "\""
    }
    END { if (owner != "") print "log: The log of what listened there, " owner ", ends " last[owner] }'

find "$@" /etc -maxdepth 5 -name '*[[:cntrl:]]*' -prune -o -type f -size -256k \( -name '*.conf' -o -name '*.cfg' \
    -o -name '*.ini' -o -name '*.y*ml' -o -name '*.toml' -o -name '*.json' -o -name '*.env' -o -name '*.service' \
    -o -name '*.socket' -o -path '*/sites-enabled/*' \) \
    -exec grep -ilE -e "^[^#;]*(listen|port|bind|addr)[^#]*[^0-9.]$port([^0-9]|\$)" {} + 2>/dev/null |
    sed -n '1,3s/^/setting: /p'
