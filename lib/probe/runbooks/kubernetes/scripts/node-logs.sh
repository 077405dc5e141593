#!/bin/sh
# usage: node-logs.sh NAMESPACE POD [PLACE ...]
# On a node, the kubelet keeps pods/NAMESPACE_POD_UID/CONTAINER/RESTARTS.log. Prints the container that
# has restarted most, if it has lately, and the last words of its run before the present one.
# shellcheck disable=SC2016 # The single quotes hold awk.

namespace=$1 pod=$2
shift 2
for place in "$@" /var/log/pods; do
    [ ! -d "$place" ] || find -H "$place" -maxdepth 6 -name '*[[:cntrl:]]*' -prune -o -path '*/pods/*_*_*/*/[0-9]*.log' -mmin -30 -print
done | NAMESPACE=$namespace POD=$pod analyse '
    {
        parts = split($0, part, "/")
        split(part[parts - 2], name, "_")
        if (ENVIRON["NAMESPACE"] != "" && name[1] != ENVIRON["NAMESPACE"]) next
        if (ENVIRON["POD"] != "" && name[2] != ENVIRON["POD"] && index(name[2], ENVIRON["POD"] "-") != 1) next
        folder = substr($0, 1, length($0) - length(part[parts]))
        # Two runs have written within the half hour.
        if (part[parts] + 0 > runs[folder]) runs[folder] = part[parts] + 0
        if (!seen[$0]++ && ++recent[folder] >= 2 && runs[folder] > most) {
            most = runs[folder]
            worst = name[1] " " name[2] " " part[parts - 1] " " most " " folder (most - 1) ".log"
        }
    }
    END { if (most) print worst }' | while read -r namespace pod container restarts file; do
    printf 'restarting: The container %s of the pod %s/%s has restarted %s times\n' "$container" "$namespace" "$pod" "$restarts"
    tail -n 60 -- "$file" | last_words
done
