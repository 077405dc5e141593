#!/usr/bin/env bats
# hook-ledger init and doctor. tests/peers/init.bats gives init's lines to the real programs.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load judge
load door

# findings RESULTS prints "check subject" for each finding of the last run with such a result.
findings() { picked check "select(.result | test(\"$1\")) | [.check, .subject // empty] | join(\" \")" | paste -sd,; }

@test "init writes what doctor passes, keeps all that exists, and its cron lines run as they are" {
    unset HOOK_STATE HOOK_CONFIG
    local address
    address=127.0.0.1:$(free_port)
    run -0 hook-ledger init --listen "$address" "100% it's"
    local folder="$PWD/100% it's" crontab
    crontab=$(picked setup .crontab)
    equal "$(picked setup '[(.written | length), .kept, .inetd, .alertmanager.token_file]')" \
        "[6,[],null,\"$folder/prom.token\"]"
    lacks "$output" "$(<"$folder/prom.token")"
    export HOOK_CONFIG=$folder/hookline.conf
    run -78 --separate-stderr hook-ledger doctor
    equal "$(findings fail)" "door $address"
    start_door "$address"
    run -0 hook-ledger doctor
    equal "$(findings 'warn|fail')" channel
    contains "$(findings ok)" "door $address"

    # As cron reads a line: five fields, and then a command in which "\%" is "%".
    run -0 env -i sh -c "$(sed -n 's/\\%/%/g; /checkpoint$/s/^[^\t]*\t//p' <<<"$crontab")"
    contains "$output" 'hook-ledger verify hlcheckpoint1x'
    equal "$(grep -c '^[^#]' <<<"$crontab")" "$(grep -c '^[^#]' "$ROOT/cron/crontab")"

    sed -i 's/^#\([[a-z]\)/\1/' "$HOOK_CONFIG" # Every suggestion is one that the reader takes.
    local before
    before=$(cat "$folder"/{hookline.conf,prom.token,allowed_signers,state/node.key})
    run -0 hook-ledger init
    contains "$output" "http://$address/hook/prom"
    equal "$(picked setup .written) $(cat "$folder"/{hookline.conf,prom.token,allowed_signers,state/node.key})" "[] $before"

    run -64 hook-ledger init --listen '8471 stream' other
    run -67 hook-ledger init --user no-such-user other
    run -64 hook-ledger init 'a # b'
    [ ! -e other ]
    [ ! -e 'a # b' ]
}

@test "root sets up for a service user, and doctor then sees what that user would" {
    [ "$(id -u)" -eq 0 ] || skip 'it needs root'
    unset HOOK_STATE HOOK_CONFIG
    chmod o+x "$BATS_RUN_TMPDIR" "${PWD%/*}" "$PWD"
    run -0 hook-ledger init --user daemon --listen "$(free_port)" etc
    contains "$(picked setup .inetd)" ' wait.1000000 daemon /'
    equal "$(stat -c '%U %a' etc/{hookline.conf,prom.token,state,state/ledger.db,state/node.key} | cut -c1-9 | paste -sd,)" \
        'root 640,daemon 60,daemon 70,daemon 60,daemon 60'
    chown root:root etc/prom.token
    run -78 --separate-stderr hook-ledger -c etc/hookline.conf doctor
    contains "$stderr" 'checking as daemon'
    contains "$(picked check 'select(.check == "secret").detail')" 'Permission denied'

    chmod -R a+rX etc && cp "$(command -v hook-ledger)" reader
    run -77 setpriv --reuid 65534 --regid 65534 --clear-groups ./reader -c etc/hookline.conf board
    contains "$output" 'run this as its owner'
}

@test "doctor names each thing that is wrong, says what to do, and shows no secret" {
    export HOOK_NOW=2026-03-05T09:00:00Z FROM_ENVIRONMENT=hush-variable
    umask 077
    echo hush-file >open.token && chmod 644 open.token
    echo '# nobody' >signers
    start_webhook # It takes connections, and is no door.
    configure <<EOF
[recv]
address = ${WEBHOOK#http://}
[source open]
auth = bearer
secret-file = open.token
[source shut]
auth = bearer
secret = \${FROM_ENVIRONMENT}
secret = \${NOT_SET}
[source odd]
auth = none
dialect = nonesuch
[channel gone]
type = webhook
url = http://hush-user:hush-word@127.0.0.1:$(free_port)/hush-path
[model keyless]
api = anthropic
name = m
[posture too-wide]
run = true
[fix one]
allow = true
[approve]
signers = signers
[route slip]
mtach = a=b
EOF
    receipts 1 3 | HOOK_CONFIG=/dev/null hook-ledger >/dev/null
    run -78 --separate-stderr hook-ledger doctor
    equal "$(findings fail)" "configuration,modes $PWD/open.token,secret [source shut] secret,source shut,source odd,door ${WEBHOOK#http://},signers,sandbox,channel gone,model keyless,backlog run"
    equal "$(findings warn)" 'secret [source shut] secret,checkpoint'
    equal "$(picked check 'select((.result | test("warn|fail")) and .advice == null)')" ''
    contains "$output" 'stuck behind 3 records, the oldest from 4d ago'
    contains "$(picked check 'select(.check == "sandbox").detail')" too-wide
    contains "$output" 'No pipeline is running'
    lacks "$output$(hook-ledger doctor --text 2>&1)" hush

    echo 'nonsense' >broken.conf
    run -78 --separate-stderr hook-ledger -c broken.conf doctor
    equal "$(findings .)" configuration
}

@test "doctor sends and spends nothing unless asked, and knows how the last real attempts went" {
    start_model && use_model anthropic && start_webhook && webhook_channel ops
    chmod 600 model.key hookline.conf
    run -0 hook-ledger doctor
    equal "$(cat hooks/requests model/requests 2>/dev/null)" ''
    [ ! -e state ]
    run -0 hook-ledger doctor --live
    equal "$(requests .card.kind) $(wc -l <model/requests)" 'test 1'

    echo wrong >model.key
    echo 410 >hooks/ops.reply
    event e1 | deliver || true
    run -78 --separate-stderr hook-ledger doctor
    equal "$(findings 'warn|fail')" 'channel ops,model small'
    contains "$output" 'hook-notify retry ops'
    run -78 --separate-stderr hook-ledger doctor --live
    contains "$output" 'it gave no verdict'
}

@test "doctor fails a disk that is nearly full" {
    unshare --mount true 2>/dev/null || skip 'no mount namespace can be made here'
    mkdir state
    run -78 --separate-stderr unshare --mount sh -c 'mount -t tmpfs -o size=1m,mode=700 none state && hook-ledger doctor'
    equal "$(findings fail)" disk
}

@test "root does not follow a link that another user put in the place of the ledger or its key" {
    [ "$(id -u)" = 0 ] || skip 'only root can give a link away'
    mkdir real && ln -s real linked && touch precious
    export HOOK_STATE=$PWD/linked
    ln -s ../precious real/ledger.db
    chown -h daemon real real/ledger.db
    run -77 hook-ledger </dev/null
    contains "$output" "another user's link"
    [ ! -s precious ]

    chown -h root real/ledger.db
    hook-ledger </dev/null
    [ -s precious ]
    rm real/ledger.db
    hook-ledger </dev/null

    echo secret >private && ln -sf ../private real/node.key && chown -h daemon real/node.key
    run -77 hook-ledger backup copy/
    [ ! -e copy/node.key ]
}
