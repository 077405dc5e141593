#!/bin/sh
# hook-patrol: runs one patrol, for cron. It says nothing to anyone unless it finds something.

usage() {
    cat <<EOF
hook-patrol: look for what no alert will say

usage: hook-patrol [-c FILE] noise | nightly | health | BRIEF
       hook-patrol [-c FILE] selftest | checkpoint
       hook-patrol [-c FILE] retention [--keep DURATION] [--keep-fixes DURATION]

  -c, --config FILE  read this configuration file
  -h, --help         print this help
  -V, --version      print the version
EOF
}

misuse() {
    echo "hook-patrol: $1; see --help" >&2
    exit 64
}

while [ $# -gt 0 ]; do
    case $1 in
    -c | --config)
        [ $# -gt 1 ] || misuse "$1 needs an argument"
        shift
        export HOOK_CONFIG="$1"
        ;;
    --config=*) export HOOK_CONFIG="${1#*=}" ;;
    -h | --help) usage && exit ;;
    -V | --version) echo 'hook-patrol (hookline) @VERSION@' && exit ;;
    -*) misuse "unknown option $1" ;;
    *) break ;;
    esac
    shift
done
[ $# -gt 0 ] || misuse 'name a patrol'
[ $# -eq 1 ] || [ "$1" = retention ] || misuse "$1 takes no arguments"

# cron gives no useful PATH; the other programs are beside this one.
case $0 in */*) PATH=${0%/*}:$PATH ;; esac
hook-ledger config >/dev/null || exit

# tell RULE TITLE STATUS SAID makes a failure an alert, and the next success its recovery.
tell() {
    state=firing
    [ "$3" -ne 0 ] || state=resolved
    body=$(printf %s "$4" | tail -n 20 | tr '\001-\037' ' ' | sed 's/[\\"]/\\&/g')
    printf '{"title":"%s","rule":"%s","fingerprint":"%s","level":"high","status":"%s","body":"%s"}\n' \
        "$2" "$1" "$1" "$state" "$body" |
        hook-adapt -d plain -s patrol | hook-judge | hook-notify >/dev/null || exit
    [ "$3" -eq 0 ] || [ ! -t 2 ] || printf '%s\n' "$4" >&2
}

# chore RULE TITLE COMMAND... tells how a command went, and exits as it did.
chore() {
    rule=$1 title=$2
    shift 2
    said=$("$@" 2>&1 >/dev/null)
    status=$?
    tell "$rule" "$title" "$status" "$said"
    exit "$status"
}

# A lapsed token has an alert of its own: it may last for days, and must not mask a wider posture.
run_selftest() {
    said=$(hook-probe selftest --strict 2>&1 >/dev/null)
    status=$?
    case $status in
    0 | 75)
        tell HooklineSelftest "hookline's selftest fails" 0 ''
        tell HooklineCutOff "hookline's investigator is cut off from the network" "$status" "$said"
        ;;
    *) tell HooklineSelftest "hookline's selftest fails" "$status" "$said" ;;
    esac
    exit "$status"
}

# shellcheck disable=SC2317 # chore calls it.
retain() { hook-ledger verify && hook-ledger prune "$@"; }

# A stored checkpoint is how doctor knows that one was sent. One of a broken chain is sent too.
send_checkpoint() {
    checkpoint=$(hook-ledger checkpoint --json)
    made=$?
    [ -z "$checkpoint" ] || printf '%s\n' "$checkpoint" | hook-ledger | hook-notify >/dev/null || exit
    exit "$made"
}

case $1 in
checkpoint) send_checkpoint ;;
selftest) run_selftest ;;
retention)
    shift
    (chore HooklineRetention "hookline's ledger could not be verified and pruned" retain "$@") || exit
    # An alert of its own, which may last for weeks, and must neither stop pruning nor mask a break.
    chore HooklinePrunedEarly "Records were pruned from hookline's ledger before their time" \
        hook-ledger verify --keep 90d "$@"
    ;;
*/* | *.md) brief=$1 ;;
noise | nightly | health) brief=${0%/*}/../share/hookline/briefs/$1.md ;;
*) misuse "no patrol is called $1" ;;
esac
if [ ! -f "$brief" ] || [ ! -s "$brief" ] || [ ! -r "$brief" ]; then
    echo "hook-patrol: there is no brief to read in $brief" >&2
    exit 66
fi

# A brief is no alert, so it is stored but goes to neither the judge nor a channel.
name=${brief##*/}
event=$(hook-adapt -d text -s patrol --level info --label "patrol=${name%.md}" <"$brief") || exit
records=$(printf '%s\n' "$event" | hook-ledger | hook-probe) || exit
printf '%s\n' "$records" | sed '/^{"kind":"event"/d' | hook-notify >/dev/null || exit

[ -t 1 ] || exit 0
printf '%s\n' "$records" | sed -n '/"source":"patrol"/s/^{"kind":"report","id":"\([0-9a-z]*\)".*/\1/p' |
    while read -r report; do hook-probe show "$report"; done
