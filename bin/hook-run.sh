#!/bin/sh
# hook-run: carries whatever the ledger holds through the pipeline. Copy it and add stages of your
# own: each must pass marks on, and flush (jq -c --unbuffered). See hook-run(1).

usage() {
    cat <<EOF
hook-run: carry stored alerts through the pipeline

usage: hook-run [-f] [-c FILE]

  -c, --config FILE  read this configuration file
  -f, --follow       keep running, and take each record as it is stored
  -h, --help         print this help
  -V, --version      print the version
EOF
}

misuse() {
    echo "hook-run: $1; see --help" >&2
    exit 64
}

mode=--linger
while [ $# -gt 0 ]; do
    case $1 in
    -f | --follow) mode=--follow ;;
    -c | --config)
        [ $# -gt 1 ] || misuse "$1 needs an argument"
        shift
        export HOOK_CONFIG="$1"
        ;;
    --config=*) export HOOK_CONFIG="${1#*=}" ;;
    -h | --help) usage && exit ;;
    -V | --version) echo 'hook-run (hookline) @VERSION@' && exit ;;
    *) misuse "unknown option $1" ;;
    esac
    shift
done

# cron and inetd give no useful PATH; the other programs are beside this one.
case $0 in */*) PATH=${0%/*}:$PATH ;; esac

# A slip in a rule must not stop every page: the stages then do without that section, and the judge
# raises an alert about it. Any other fault is reported once here, rather than by each stage.
unset HOOK_SALVAGE
hook-ledger config >/dev/null
config_status=$?
if [ "$config_status" -ne 0 ]; then
    export HOOK_SALVAGE=1
    hook-ledger config >/dev/null 2>&1 || exit
fi

hook-ledger feed --cursor run "$mode" --pid $$ |
    hook-adapt |
    hook-judge |
    hook-probe |
    hook-approve |
    hook-notify |
    hook-ledger --expect-mark >/dev/null

# If the last stage was killed, the last mark did not arrive either.
status=$?
[ "$status" -lt 128 ] || status=75
exit $((status != 0 ? status : config_status))
