#!/usr/bin/env bats
# Real users, the real sudo and the shipped files. All of it happens in a mount namespace of the
# test's own, with scratch layers over /etc and /usr/local, so this machine's settings are untouched.
# shellcheck disable=SC2016 # What is quoted is for the shell in the namespace.

load ../fix
load sshd

ETC=$(sed -n 's/^sysconfdir = //p' "$ROOT/build/config.mk")/hookline

inside() { nsenter -t "$HOLDER" -m env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin "$@"; }

# as USER COMMAND runs a shell command as that user, with its own groups and nothing of ours.
as() { inside setpriv --reuid "$1" --regid "$1" --init-groups sh -ec "cd /mnt/$1; export HOME=\$PWD; $2"; }

put() { inside sh -c "cat >$1"; }
in_ledger() { as hookline "hook-ledger cat -k $1" | jq -cr "$2"; }

enter_namespace() {
    background unshare -m --propagation private sh -c 'echo >held && exec sleep 600'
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
    done | cat <(echo 'root:*:0:0::/mnt:/bin/sh' && grep -E '^(nobody|sshd):' /etc/passwd) - | put /etc/passwd
    printf '%s\n' root:x:0: hookline:x:61001:operator operator:x:61002: outsider:x:61003: \
        database:x:61004: backup:x:61005:database | put /etc/group
    for name in hookline operator outsider database; do inside install -d -o "$name" "/mnt/$name"; done
    inside sh -ec 'rm -rf /etc/sudoers.d && mkdir -p /etc/sudoers.d /run/sshd'
    printf '%s\n' 'Defaults env_reset, use_pty, !fqdn, !syslog, !pam_session, !pam_acct_mgmt, !pam_setcred' \
        'root ALL = (ALL) ALL' '@includedir /etc/sudoers.d' | put /etc/sudoers
}

setup() {
    common_setup
    [ "$(id -u)" = 0 ] || skip "only root can act as several users"
    unshare -m true || skip "mount namespaces are not allowed here"
    command -v sudo >/dev/null || { echo 'run tests/peers/install.sh first' >&2 && false; }
    enter_namespace
    make_users
    inside sh -ec "install -m 755 '$ROOT'/build/bin/* /usr/local/bin
        install -m 440 '$ROOT/examples/executor/sudoers' /etc/sudoers.d/hookline && visudo -cq
        install -d -o hookline -g hookline -m 2770 /var/lib/hookline
        mkdir -p $ETC/runbooks/stale && mkdir -m 700 /mnt/root-only && touch /mnt/root-only/stale"
    as operator 'ssh-keygen -q -t ed25519 -N "" -f key && echo "oncall $(cat key.pub)"' | put "$ETC/allowed_signers"
    RULES=$'[approve]\nsigners = allowed_signers\n[fix stale]\nallow = rm /mnt/root-only/stale\nuser = root'
    RULES+=$'\n[fix whoami]\nallow = id\nuser = database'
    put "$ETC/executor.conf" <<<"$RULES"
    put "$ETC/hookline.conf" <<<$'state = /var/lib/hookline\n[posture sudo]\n'"$RULES"
    printf '%s\n' --- 'name: stale' 'description: For a test.' --- '```hookline' 'for = rule="QueueLong"' \
        '[fix remove]' 'run = rm /mnt/root-only/stale' 'risk = Some.' 'undo = None.' \
        '[fix look]' 'run = id' 'risk = None.' 'undo = None.' '```' | put "$ETC/runbooks/stale/SKILL.md"
}

fire() {
    event e1 "${1:-}" | as hookline 'hook-judge | hook-probe' >&2
    PROPOSAL=$(as operator 'hook-approve list' | jq -r .id)
    [ -n "$PROPOSAL" ]
}

@test "an operator, with their own agent, approves a fix that only root can carry out, on the service's ledger" {
    fire
    run ! as operator 'rm /mnt/root-only/stale'
    run ! as hookline 'sudo -n rm /mnt/root-only/stale'
    run ! as hookline 'sudo -n hook-approve execute -c /mnt/hookline/mine.conf </dev/null'
    run ! as hookline 'sudo -n HOOK_NOW=2020-01-01T00:00:00Z hook-approve execute </dev/null'
    lacks "$output" '"protocol"'
    run -77 as outsider 'hook-approve list'

    # The service's pipeline has the ledger open meanwhile, with its write-ahead log.
    background nsenter -t "$HOLDER" -m env -i PATH=/usr/local/bin:/usr/bin:/bin \
        setpriv --reuid hookline --regid hookline --init-groups sh -c 'cd /; exec hook-run -f' 2>cards
    eventually inside test -e /var/lib/hookline/ledger.db-wal
    as operator "ssh-agent sh -ec 'ssh-add -q key; rm key; hook-approve approve --key key.pub --yes $PROPOSAL'"
    inside test ! -e /mnt/root-only/stale
    equal "$(in_ledger approval '[.actor, .user]')" '["oncall","operator"]'
    equal "$(in_ledger execution '[.outcome, .steps[].user]')" '["done","root","database"]'
    equal "$(in_ledger execution '.steps[1].output')" \
        'uid=61004(database) gid=61004(database) groups=61004(database),61005(backup)'
    eventually grep -q "FIX RAN" cards

    as operator 'hook-approve freeze && hook-approve thaw' >/dev/null
    event e2 '{status: "resolved"}' | as hookline 'hook-judge | hook-approve' >/dev/null
    equal "$(in_ledger verification .held) $(in_ledger freeze .actor | uniq)" "true operator"
    equal "$(inside stat -c '%U %a' /var/lib/hookline/ledger.db /var/lib/hookline-executor)" $'hookline 660\nroot 700'
    as hookline 'hook-ledger verify'
}

@test "the posture check knows the shipped sudoers line, but not once it could give root away" {
    as hookline 'hook-probe selftest' >selftest
    equal "$(jq -r '.checks[] | select(.check == "sudo").result' selftest)" narrow
    inside chown hookline /usr/local/bin/hook-approve
    run -77 as hookline 'hook-probe selftest'
    inside chown root /usr/local/bin/hook-approve
    inside sed -i 's/NOPASSWD:/NOPASSWD:SETENV:/' /etc/sudoers.d/hookline
    run -77 as hookline 'hook-probe selftest'
    contains "$output" "hook-approve execute; take that out of sudoers"
}

@test "the shipped authorized_keys line takes an operator's fix through sshd and sudo, and allows nothing else" {
    # sshd runs in the namespace, on the files that start_sshd makes.
    start_sshd && kill "$SSHD_PID" && { wait "$SSHD_PID" || true; }
    local program=$ROOT/build/peers/usr/sbin/sshd
    [ -x "$program" ] || program=/usr/sbin/sshd
    sed -e '/^AuthorizedKeysFile\|^StrictModes\|^SetEnv/d' "$SSHD/config" >sshd.conf
    background nsenter -t "$HOLDER" -m "$program" -D -f "$PWD/sshd.conf" -E "$PWD/sshd.log"
    eventually grep -qs listening sshd.log
    sed "s|KEY\$|$(cat ssh/fix.pub)|" "$ROOT/examples/executor/authorized_keys" |
        as hookline 'mkdir .ssh && cat >.ssh/authorized_keys'
    inside install -D -g hookline -m 640 -t "$ETC/ssh" "$PWD/ssh/fix" "$PWD/ssh/known_hosts"

    fire
    # From here on, the node knows its own name as another host's.
    printf '[host %s]\naddress = 127.0.0.1\nport = %s\nuser = hookline\n' "$(uname -n)" "$SSHD_PORT" |
        inside sh -c "cat >>$ETC/hookline.conf"
    run as operator "ssh -F /dev/null -i $ETC/ssh/fix -o UserKnownHostsFile=$ETC/ssh/known_hosts -p $SSHD_PORT \
        hookline@127.0.0.1 touch /mnt/hookline/shell </dev/null"
    contains "$output" '"state":"refused"'
    inside test ! -e /mnt/hookline/shell
    as operator "hook-approve approve --key key --yes $PROPOSAL"
    inside test ! -e /mnt/root-only/stale
    equal "$(grep -c 'Accepted publickey for hookline' sshd.log)" 5 # Ours; then each step is checked, and run.
    as hookline 'hook-run 2>&1' | grep -q "FIX RAN"
}
