#!/usr/bin/env bats
# What hook-ledger init prints, given as it is to inetd and Alertmanager.
# shellcheck disable=SC2154 # bats sets output.

load ../common
load ../door
load peers

# part WORD prints what stands under the heading of init's output that has that word.
part() { sed -n "/^### .*$1/,/^### [AMT][a-z]* [tig]/{/^###/!p}" printed; }

# What inetd started would wait for another request for a minute.
teardown() {
    mapfile -t -O "${#STARTED[@]}" STARTED < <(our_processes 'hook-(recv|board)')
    common_teardown
}

@test "with init's lines alone, an alert and its recovery arrive, and the old receiver keeps its own" {
    local state=$HOOK_STATE board=$((PORT + 1))
    unset HOOK_CONFIG
    hook-ledger init --text --listen "127.0.0.1:$PORT" etc >printed
    part inetd.conf >services.conf
    launch inetd -d -E "$PWD/services.conf"
    export HOOK_CONFIG=$PWD/etc/hookline.conf
    equal "$(hook-ledger config | jq -r .state)" "$state"

    part Merge |
        sed -e 's/^route:/&\n  receiver: pager/' -e '$a\  - name: pager\n  - name: dba' \
            -e '/# After them/i\    - {matchers: [team=db], receiver: dba}' >alertmanager.yml
    env -C "$PEERS" amtool check-config "$PWD/alertmanager.yml"
    routed() { env -C "$PEERS" amtool config routes test --config.file="$PWD/alertmanager.yml" "$1"; }
    equal "$(routed team=web) $(routed team=db)" 'hookline,pager hookline,dba'

    PORT=$(free_port)
    launch env -C "$PEERS" prometheus-alertmanager \
        --config.file="$PWD/alertmanager.yml" --storage.path="$PWD/data" \
        --web.listen-address="127.0.0.1:$PORT" --cluster.listen-address=
    local add=(amtool --alertmanager.url="http://127.0.0.1:$PORT" alert add BackupLate severity=low)
    "${add[@]}"
    eventually has_event firing
    "${add[@]}" --end="$(date -u +%FT%TZ)"
    eventually has_event resolved

    hook-post job nightly -- true
    contains "$(stored receipt .source)" "job:$(id -un)"
    export URL=http://127.0.0.1:$board
    contains "$(ask / -L)$(<reply)" 'name="token"'
}
