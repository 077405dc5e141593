#!/usr/bin/env bats
# The board in headless Chromium, and under the launchers of examples/launchers.
# shellcheck disable=SC2030,SC2031 # Each test sets its own addresses.

load ../fix
load ../door
load ../board
load peers

# Waits until the browser asks for something, and fails if it has given up instead.
wanted() {
    PATIENCE=150 eventually test -e "wants-$1" -o -e finished
    [ -e "wants-$1" ] || { wait "$BROWSER" && false; }
}

# browse WIDTH HEIGHT SCHEME. The board itself starts the pipeline that runs the fix.
browse() {
    make_scratch_fixes
    scene
    alert mail
    carry
    start_board
    TOKEN=$(hook-board issue oncall) MARKUP=$MARKUP NODE_PATH=$PEERS/node_modules \
        background node "$ROOT/tests/peers/board.js" "$URL" "$@"
    BROWSER=$PID

    wanted alert
    event other '{rule: "Other", fingerprint: "other", title: ("Long " * 200)}' | hook-judge | hook-notify >/dev/null 2>>cards
    wanted recovery
    ran one
    alert mail resolved
    carry
    wanted revoking
    hook-board revoke oncall
    wait "$BROWSER"
    equal "$(stored approval .via) $(stored verification .held) $(count press)" 'board:oncall true 1'
}

@test "at a desk, a person signs in, reads a report, approves, and sees the fix hold" {
    browse 1360 860 light
}

@test "on a phone, a person signs in, reads a report, approves, and sees the fix hold" {
    browse 360 740 dark
}

serves() {
    sign_in oncall
    shows 'Nothing waits on you.'
    kill "$PID"
    wait "$PID" || true
}

@test "inetd, xinetd and systemd start the board" {
    configure <<<$'[recv]\nidle = 1s'
    start_inetd wait
    URL=http://127.0.0.1:$BOARD_PORT
    eventually is_listening "$BOARD_PORT"
    serves

    BOARD_PORT=$(free_port) && URL=http://127.0.0.1:$BOARD_PORT
    shipped hookline-board.xinetd >xinetd.conf
    PORT=$BOARD_PORT launch xinetd -dontfork -f xinetd.conf -filelog xinetd.log
    serves

    BOARD_PORT=$(free_port) && URL=http://127.0.0.1:$BOARD_PORT
    for unit in hook-board.socket hook-board.service; do shipped "$unit" >"./$unit"; done
    equal "$(systemd-analyze verify --man=no ./hook-board.socket ./hook-board.service 2>&1 | grep hook-board)" ''
    read -ra command < <(sed -n 's/^ExecStart=//p' hook-board.service)
    PORT=$BOARD_PORT launch systemd-socket-activate -E "HOOK_STATE=$HOOK_STATE" \
        -l "$(sed -n 's/^ListenStream=//p' hook-board.socket)" "${command[@]}"
    serves
}

@test "nginx carries the board over TLS, under a path of its own" {
    configure <<<$'[recv]\nstart = none'
    start_board
    BOARD_PORT=${URL##*:}
    start_nginx nginx-board.conf 's|location / |location /board/ |'
    origin=$URL URL=$URL/board
    equal "$(ask /work -L -w '%{url_effective}')" "$URL/sign-in?next=.%2Fwork"
    sign_in oncall
    equal "$(awk '/hookline_board/ {sub("/$", "", $3); print $3, $4}' jar)" '/board TRUE'
    equal "$(page "$(link style)")" 200
    equal "$(page silences -H "Origin: $origin" -d "key=$FORM_KEY&action=silence-matching&matchers=a%3Db&for=1h")" 303
}
