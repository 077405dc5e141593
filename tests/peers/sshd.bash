# A real sshd on loopback, with scratch keys and settings. Load it after common.bash.
#
#   start_sshd                   makes ssh/{probe,fix,jump,known_hosts}; sets SSHD_PORT and SSHD_PID
#   authorize KEY COMMAND        ties ssh/KEY to a forced command, which sh runs with a bare environment
#   host_section NAME            prints a [host] that leads there, for "configure"

start_sshd() {
    local key program=$ROOT/build/peers/usr/sbin/sshd
    [ -x "$program" ] || program=/usr/sbin/sshd
    [ -x "$program" ] || { echo 'run tests/peers/install.sh first' >&2 && return 1; }
    # Started by root, it insists on this empty folder.
    [ "$(id -u)" != 0 ] || mkdir -p /run/sshd

    SSHD=$BATS_TEST_TMPDIR/sshd SSHD_PORT=$(free_port)
    mkdir -p "$SSHD" ssh
    for key in "$SSHD/host" ssh/probe ssh/fix ssh/jump; do
        [ -e "$key" ] || ssh-keygen -q -t ed25519 -N '' -C '' -f "$key"
    done
    touch "$SSHD/authorized_keys"
    echo "[127.0.0.1]:$SSHD_PORT $(cat "$SSHD/host.pub")" >>ssh/known_hosts
    cat >"$SSHD/config" <<END
ListenAddress 127.0.0.1:$SSHD_PORT
HostKey $SSHD/host
AuthorizedKeysFile $SSHD/authorized_keys
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
SetEnv HOME=$SSHD
END
    background "$program" -D -f "$SSHD/config" -E "$SSHD/log"
    # shellcheck disable=SC2034 # For the test files.
    SSHD_PID=$PID
    eventually grep -qs "listening on 127.0.0.1 port $SSHD_PORT" "$SSHD/log"
}

authorize() {
    echo "restrict,command=\"${2//\"/\\\"}\" $(cat "ssh/$1.pub")" >>"$SSHD/authorized_keys"
}

host_section() {
    printf '%s\n' "[host $1]" 'address = 127.0.0.1' "port = $SSHD_PORT" "user = $(id -un)"
}
