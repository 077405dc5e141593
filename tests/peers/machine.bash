# A scratch machine, with real users, sudo and sshd, and the programs installed as shipped. It is a
# mount namespace with layers over /etc and /usr/local, so this machine's settings are untouched.
# shellcheck disable=SC2016,SC2034 # What is quoted is for its shell; variables are for the tests.

ETC=$(sed -n 's/^sysconfdir = //p' "$ROOT/build/config.mk")/hookline

inside() { nsenter -t "$HOLDER" -m -u env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin "$@"; }

# as USER COMMAND runs a shell command as that user, with its own groups and nothing of ours.
as() { inside setpriv --reuid "$1" --regid "$1" --init-groups sh -ec "cd /mnt/$1; export HOME=\$PWD; $2"; }

put() { inside sh -c "cat >$1"; }
in_ledger() { as hookline "hook-ledger cat -k $1" | jq -cr "$2"; }

enter_namespace() {
    background unshare -m -u --propagation private sh -c 'echo >held && exec sleep 600'
    HOLDER=$PID
    eventually test -e held
    [ "$(readlink "/proc/$HOLDER/ns/mnt")" != "$(readlink /proc/self/ns/mnt)" ]
    inside sh -ec 'for folder in /mnt /run /var/lib; do mount -t tmpfs -o mode=755 scratch $folder; done'
    inside sh -ec 'for folder in /etc /usr/local; do
        mkdir -p /mnt/.upper$folder /mnt/.work$folder
        mount -t overlay -o lowerdir=$folder,upperdir=/mnt/.upper$folder,workdir=/mnt/.work$folder scratch $folder
    done' || skip "this kernel will not mount an overlay"
}

make_users() {
    local number=61000 name
    for name in hookline operator outsider database; do
        echo "$name:*:$((++number)):$number::/mnt/$name:/bin/sh"
    done | cat <(echo 'root:*:0:0::/mnt:/bin/sh' && printf '%s:*:%s:65534::/:/bin/false\n' nobody 65534 sshd 61000) - | put /etc/passwd
    printf '%s\n' root:x:0: hookline:x:61001:operator operator:x:61002: outsider:x:61003: \
        database:x:61004: backup:x:61005:database | put /etc/group
    for name in hookline operator outsider database; do inside install -d -o "$name" "/mnt/$name"; done
    inside sh -ec 'rm -rf /etc/sudoers.d && mkdir -p /etc/sudoers.d /run/sshd'
    printf '%s\n' 'Defaults env_reset, use_pty, !fqdn, !syslog, !pam_session, !pam_acct_mgmt, !pam_setcred' \
        'root ALL = (ALL) ALL' '@includedir /etc/sudoers.d' | put /etc/sudoers
}

# start_machine NAME
start_machine() {
    [ "$(id -u)" = 0 ] || skip "only root can act as several users"
    unshare -m -u true || skip "namespaces are not allowed here"
    command -v sudo >/dev/null || { echo 'run tests/peers/install.sh first' >&2 && false; }
    enter_namespace
    make_users
    inside sh -ec "hostname $1 && install -m 755 '${HOOK_BUILD:-$ROOT/build}'/bin/* /usr/local/bin
        mkdir -p /usr/local/share/hookline && cp -R '$ROOT/lib/probe/runbooks' /usr/local/share/hookline
        install -m 440 '$ROOT/examples/executor/sudoers' /etc/sudoers.d/hookline && visudo -cq
        install -d -o hookline -g hookline -m 2770 /var/lib/hookline
        rm -rf $ETC && mkdir -p $ETC && mkdir -m 700 /mnt/root-only && touch /mnt/root-only/stale"
}

# Starts its sshd on loopback, with the shipped authorized_keys, and makes the node's ssh/probe,
# ssh/fix and ssh/known_hosts. Sets SSHD_PORT and SSHD_PID.
start_sshd() {
    local key program=$ROOT/build/peers/usr/sbin/sshd
    [ -x "$program" ] || { echo 'run tests/peers/install.sh first' >&2 && false; }
    SSHD_PORT=$(free_port)
    mkdir ssh
    for key in host_key ssh/probe ssh/fix; do ssh-keygen -q -t ed25519 -N '' -C '' -f "$key"; done
    echo "[127.0.0.1]:$SSHD_PORT $(<host_key.pub)" >ssh/known_hosts
    sed -e "s|PROBE-KEY\$|$(<ssh/probe.pub)|" -e "s|FIX-KEY\$|$(<ssh/fix.pub)|" \
        "$ROOT/examples/executor/authorized_keys" | as hookline 'mkdir .ssh && cat >.ssh/authorized_keys'
    printf '%s\n' "ListenAddress 127.0.0.1:$SSHD_PORT" "HostKey $PWD/host_key" 'PidFile none' \
        'KexAlgorithms curve25519-sha256' 'UsePAM no' 'AuthenticationMethods publickey' >sshd.conf
    background nsenter -t "$HOLDER" -m -u "$program" -D -f "$PWD/sshd.conf" -E "$PWD/sshd.log"
    SSHD_PID=$PID
    eventually grep -qs listening sshd.log
}

host_section() { printf '%s\n' "[host $1]" 'address = 127.0.0.1' "port = $SSHD_PORT"; }
