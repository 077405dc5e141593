#!/usr/bin/env bats
# Debian's cron runs the shipped crontab. It gets its own /run, /var/spool and /etc in a mount
# namespace, and a clock that starts just before a minute at which a patrol is due as well.

load ../pipeline

PEERS=$ROOT/build/peers

# start_cron TIME installs the file "crontab" for root, and starts cron with its clock at that time.
start_cron() {
    mkdir -p etc/pam.d
    cp /etc/{passwd,group,nsswitch.conf,ld.so.cache} etc
    cp -R /etc/alternatives etc
    printf '%s required pam_permit.so\n' auth account session >etc/pam.d/cron
    # shellcheck disable=SC2016 # The inner shell expands these.
    background unshare --mount --propagation private sh -ec '
        mount --bind etc /etc
        mount -t tmpfs none /run
        mount -t tmpfs none /var/spool
        mkdir -p /var/spool/cron/crontabs
        "$1/usr/bin/crontab" crontab
        exec env TZ=UTC FAKETIME="@$2" LD_PRELOAD="$(echo "$1"/usr/lib/*/faketime/libfaketime.so.1)" \
            "$1/usr/sbin/cron" -f' sh "$PEERS" "$1" </dev/null
}

@test "cron takes the shipped crontab; its sweep sends a waiting alert, and its selftest runs" {
    [ -x "$PEERS/usr/sbin/cron" ] || { echo 'run tests/peers/install.sh first' >&2 && false; }
    [ "$(id -u)" -eq 0 ] || skip 'cron needs root'
    unshare --mount true || skip 'no mount namespace can be made here'
    start_webhook
    configure <<<"state = $HOOK_STATE"
    webhook_channel ops
    receipts 1 1 | hook-ledger >/dev/null
    {
        echo "HOOK_STATE=$HOOK_STATE" # By which the test knows its own processes.
        sed -e "s|/usr/local/bin|$(dirname "$(command -v hook-run)")|" -e "s|/etc/hookline|$PWD|" \
            "$ROOT/cron/crontab"
    } >./crontab
    [ ! -s hooks/requests ]

    start_cron '2026-03-02 09:16:55'
    PATIENCE=90 eventually grep -qs 'Alert 1' hooks/requests
    selftest_status() { stored event 'select(.rule == "HooklineSelftest").status'; }
    selftest_ran() { [ -n "$(selftest_status)" ]; }
    eventually selftest_ran
    equal "$(selftest_status)" resolved
}
