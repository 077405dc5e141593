# For tests of the door beside real launchers and senders. Load it after door.bash.

PEERS=$ROOT/build/peers
PATH=$PEERS/usr/sbin:$PEERS/usr/bin:$PATH

setup() {
    common_setup
    [ -d "$PEERS/node_modules" ] || { echo 'run tests/peers/install.sh first' >&2 && false; }
    PORT=$(free_port)
    BOARD_PORT=$(free_port)
    export URL=http://127.0.0.1:$PORT
}

# Prints a file of examples/launchers with this test's port, user and paths.
shipped() {
    sed -e "s|8471|$PORT|" \
        -e "s|8472|$BOARD_PORT|" \
        -e "s|/usr/local/bin/hook-board|$(command -v hook-board)|" \
        -e "s|/usr/local/bin/hook-recv|$(command -v hook-recv)|" \
        -e "s|/run/hookline-jobs.sock|$PWD/jobs.sock|" \
        -e "s|/etc/hookline|$PWD|" \
        -e "s/^\(\s*[Uu]ser *= *\)hookline/\1$(id -un)/" \
        -e "s/ hookline \// $(id -un) \//" "$ROOT/examples/launchers/$1"
}

launch() {
    background env "${FAULTS[@]}" "$@" >launcher.log 2>&1
    eventually is_listening "$PORT"
}

# Each takes wait or nowait.
start_xinetd() {
    shipped hookline.xinetd >xinetd.conf
    [ "$1" = wait ] || sed -i 's/^\(\s*wait *= \)yes/\1no/' xinetd.conf
    launch xinetd -dontfork -f xinetd.conf -filelog xinetd.log
}

# -d keeps it in the foreground and away from the system's pid file; -E passes on the preload.
start_inetd() {
    shipped inetd.conf | sed "s/ wait\./ $1./" >services.conf
    launch inetd -d -E "$PWD/services.conf"
}

start_systemd() {
    local command variable address environment=() sockets=()
    read -ra command < <(shipped hook-recv.service | sed -n 's/^ExecStart=//p')
    for variable in "HOOK_STATE=$HOOK_STATE" "${FAULTS[@]}"; do environment+=(-E "$variable"); done
    while read -r address; do sockets+=(-l "$address"); done < <(
        shipped hook-recv.socket | sed -n 's/^ListenStream=//p'
    )
    launch systemd-socket-activate "${environment[@]}" "${sockets[@]}" "${command[@]}"
}

# start_nginx FILE [SED SCRIPT] serves that shipped file, and points $URL at it.
start_nginx() {
    local tls_port kind
    tls_port=$(free_port)
    mkdir tls
    openssl req -x509 -newkey ed25519 -nodes -subj /CN=door -addext subjectAltName=IP:127.0.0.1 \
        -keyout tls/key.pem -out tls/fullchain.pem 2>/dev/null
    {
        echo 'daemon off; master_process off; pid nginx.pid; error_log nginx.log; events {} http {'
        echo 'access_log nginx.log;'
        for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $kind;"; done
        shipped "$1" | sed -e "s/listen 443/listen 127.0.0.1:$tls_port/" -e "${2:-}"
        echo '}'
    } >proxy.conf
    PORT=$tls_port launch nginx -p "$PWD" -e nginx.log -c "$PWD/proxy.conf"
    export URL=https://127.0.0.1:$tls_port
    export CURL_CA_BUNDLE=$PWD/tls/fullchain.pem
}

has_event() { stored event .status 2>/dev/null | grep -qx "$1"; }
