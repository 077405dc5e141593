#!/bin/sh
# usage: running.sh SERVICE <SNAPSHOT-OF-PROCESSES
# A process is the service's if it is in the unit's cgroup, or if it or its script has that name, or
# is the "main" or "server" of a folder of that name. "tail -f NAME.log" is not.
# shellcheck disable=SC2016 # The single quotes hold awk.

grep -lsF -e "/$1.service" /proc/[0-9]*/cgroup | sed -n '1s|/proc/\([0-9]*\)/.*|running: pid \1|p'
SERVICE=$1 analyse '
    function is_named(word) {
        word = tolower(word)
        if (word ~ /\/(main|app|server|index|run|worker|manage)(\.[a-z]+)?$/ && index(word, "/" service "/")) return 1
        sub(/.*\//, "", word)
        sub(/(\.(py|sh|js|rb|pl|jar)|:)$/, "", word)
        return word == service || word == service "d" || word == service "-server" || word in aliases
    }
    BEGIN {
        service = tolower(ENVIRON["SERVICE"])
        if (service ~ /^postgresql/) aliases["postgres"]
        if (service == "apache") aliases["apache2"]
    }
    $1 == "process" && field("state") != "Z" {
        words = split(last_field("command"), word, " ")
        named = is_named(field("name")) || is_named(word[1])
        for (i = 2; i <= words && i <= 4 && field("name") ~ /^(python|perl|ruby|node|java|php|(ba|da)?sh$)/; i++) named = named || is_named(word[i])
        if (named) print (field("state") == "T" ? "stopped: " : "running: ") "pid " field("pid")
    }'
