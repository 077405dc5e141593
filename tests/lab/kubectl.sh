#!/bin/sh
# A stand-in for kubectl, which answers from the files beside its kubeconfig. It knows "get pods",
# "get events", "describe pod" and "logs", and refuses every other verb, flag and name.

refuse() {
    echo "$*" >&2
    exit 1
}
[ -r "${KUBECONFIG:-}" ] || refuse 'The connection to the server localhost:8080 was refused'
cluster=${KUBECONFIG%/*}/cluster
namespace=default container='' run=current headers=1 words=''
while [ $# -gt 0 ]; do
    case $1 in
    --namespace=*) namespace=${1#*=} ;;
    -n | --namespace) namespace=$2 && shift ;;
    -A | --all-namespaces) namespace='' ;;
    --container=*) container=${1#*=} ;;
    -c | --container) container=$2 && shift ;;
    -p | --previous | --previous=true) run=previous ;;
    --no-headers) headers=2 ;;
    --field-selector=reason=FailedCreate | --ignore-not-found) ;;
    --previous=false | --tail=[0-9]* | --request-timeout=[0-9]*s | --) ;;
    -*) refuse "error: unknown flag: $1" ;;
    *) words="$words $1" ;;
    esac
    shift
done

pod=$cluster/$namespace/${words##* }
case $words in
' get pods' | ' get pod' | ' get po')
    { echo 'NAMESPACE   NAME   READY   STATUS   RESTARTS   AGE' && cat "$cluster/pods"; } |
        awk -v only="$namespace" 'only == "" || NR == 1 || $1 == only { if (only != "") sub(/^[^ ]+ +/, ""); print }' |
        tail -n "+$headers"
    ;;
' get events')
    [ ! -f "$cluster/events" ] ||
        awk -v only="$namespace" 'only == "" || $1 == only { if (only != "") sub(/^[^ ]+ +/, ""); print }' "$cluster/events"
    ;;
' describe pod '* | ' logs '*)
    [ -d "$pod" ] || refuse "Error from server (NotFound): pods \"${words##* }\" not found"
    case $words in ' describe'*) exec cat "$pod/description" ;; esac
    : "${container:=$(cat "$pod/first")}"
    [ -f "$pod/$container.current" ] || refuse "error: container $container is not valid for pod ${words##* }"
    [ -f "$pod/$container.$run" ] || refuse "Error from server (BadRequest): previous terminated container \"$container\" not found"
    cat "$pod/$container.$run"
    ;;
*) refuse "Error from server (Forbidden): the stand-in does not answer:$words" ;;
esac
