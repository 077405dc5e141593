#!/bin/sh
# usage: pods.sh NAMESPACE POD [PLACE ...]
# Lists the pods that are unwell, and says why for the one that is named, or else the worst. POD may be
# the start of a name, such as a deployment's. A PLACE that is a kubeconfig is used if none is set.
# shellcheck disable=SC2016 # The single quotes hold awk.

namespace=$1 pod=$2
shift 2
for place; do
    if [ -z "${KUBECONFIG:-}" ] && [ -f "$place" ] && grep -qs '^kind: Config' -- "$place"; then
        export KUBECONFIG="$place"
    fi
done
# With no configuration kubectl would call localhost:8080, whatever is there.
if [ -z "${KUBECONFIG:-}${KUBERNETES_SERVICE_HOST:-}" ] || ! command -v kubectl >/dev/null; then
    echo 'not asked: there is no kubectl, or no kubeconfig'
    exit
fi
ask() { kubectl --request-timeout=15s "$@"; }
# Without the last option, an empty list is a complaint on stderr.
list() { ask get "$@" "$scope" --no-headers --ignore-not-found; }

if [ -n "$namespace" ]; then scope=--namespace=$namespace; else scope=--all-namespaces; fi
listing=$(list pods) || { echo 'not asked: the cluster did not answer' && exit 1; }
unwell=$(printf '%s\n' "$listing" | NAMESPACE=$namespace POD=$pod analyse '
    NF == 0 { next }
    ENVIRON["NAMESPACE"] != "" { $0 = ENVIRON["NAMESPACE"] " " $0 }
    ENVIRON["POD"] != "" && $2 != ENVIRON["POD"] && index($2, ENVIRON["POD"] "-") != 1 { next }
    {
        pods++
        split($3, ready, "/")
        # Between two crashes a pod is Running, and its last restart is "(40s ago)".
        restless = $5 >= 3 && $6 ~ /^\(([0-9]+s|[0-9]m([0-9]+s)?)$/
        if ($4 ~ /^(Completed|Succeeded)$/ || ($4 == "Running" && ready[1] == ready[2] && !restless)) next
        printf "%d unwell: %s %s is %s, with %s\n", $5 + ($4 ~ /BackOff|OOM|Err|Pending/ ? 1000 : 0), $1, $2, $4, counted($5, "restart")
    }
    END { printf "-1 listed: %s\n", counted(pods, "pod") }' | sort -k1,1rn | cut -d' ' -f2- | sed -n '1,10p; 11,${$p;}')
printf '%s\n' "$unwell"
case $unwell in
unwell:*) ;;
*)
    # A pod that a quota or an admission rule turned away is in no list; only its owner has an event.
    list events --field-selector=reason=FailedCreate | POD=$pod analyse '
        { for (i = 1; i < NF && $i != "FailedCreate"; i++); name = $(i + 1); sub(/^[^\/]*\//, "", name) }
        ENVIRON["POD"] == "" || name == ENVIRON["POD"] || index(name, ENVIRON["POD"] "-") == 1 {
            latest = $(i + 1) " " clip(after($0, "FailedCreate +[^ ]+ +"), 400)
        }
        END { if (latest != "") print "turned away: " latest }'
    exit 0
    ;;
esac
read -r _ namespace pod _ <<END
$unwell
END

why=$(ask describe pod --namespace="$namespace" -- "$pod" | analyse '
    function value() { return after($0, ": +") }
    /^[A-Z][A-Za-z ]*:/ { section = $0; sub(/:.*/, "", section) }
    section ~ /^(Init )?Containers$/ {
        if (/^  [^ ]+:$/) { name = substr($1, 1, length($1) - 1); order[++count] = name }
        if (/^    [A-Z]/) part = $1
        if (/^    Image:/) image[name] = value()
        if (/^    Ready: +False/) unready[name] = 1
        if (/^    Restart Count:/) restarts[name] = value() + 0
        if (part ~ /^(State:|Last)$/ && /^      Reason:/) {
            if (value() ~ /Image/) pulling[name] = 1
            if (!(name in code)) reason[name] = value()
        }
        if (part ~ /^(State:|Last)$/ && /^      Exit Code:/ && !(name in code)) { code[name] = value(); previous[name] = part == "Last" }
        if (part == "Limits:" && /^      memory:/) limit[name] = value()
    }
    section == "Events" && $1 == "Warning" && $2 != "BackOff" && !/Error: (ErrImagePull|ImagePullBackOff)$/ {
        event = $2 ": " after($0, "  (default-scheduler|kubelet|[a-z-]+-controller|[a-z-]*scheduler) +")
    }
    END {
        for (i = 1; i <= count; i++) {
            name = order[i]
            if (name in pulling) print "cause: Its container " name " cannot pull the image " image[name]
            else if (name in code && (name in unready || restarts[name] >= 3) && (worst == "" || restarts[name] > restarts[worst])) worst = name
        }
        if (worst != "") {
            print "cause: Its container " worst (reason[worst] == "OOMKilled" ? " was OOMKilled" (worst in limit ? " at its memory limit of " limit[worst] : "") : " exited with status " code[worst])
            if (reason[worst] != "OOMKilled") print "log: " worst " " (previous[worst] ? "true" : "false")
        }
        sub(/\.$/, "", event)
        if (event != "") print "event: " clip(event, 400)
    }')
printf '%s\n' "$why"
printf '%s\n' "$why" | sed -n 's/^log: //p' | while read -r container previous; do
    ask logs --namespace="$namespace" --container="$container" --previous="$previous" --tail=60 -- "$pod" | last_words
done
