#!/usr/bin/env bats
# A node whose service and operators are real users, with the real sudo and the shipped files.
# shellcheck disable=SC2016 # What is quoted is for the scratch machine's shell.

load ../fix
load machine

setup() {
    common_setup
    start_machine node
    inside mkdir -p "$ETC/runbooks/stale"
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
    event e1 | as hookline 'hook-judge | hook-probe' >&2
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
    background nsenter -t "$HOLDER" -m -u env -i PATH=/usr/local/bin:/usr/bin:/bin \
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
    start_sshd
    inside install -D -g hookline -m 640 -t "$ETC/ssh" "$PWD/ssh/fix" "$PWD/ssh/known_hosts"

    fire
    # From here on, the node knows its own name as another host's.
    host_section node | inside sh -c "cat >>$ETC/hookline.conf"
    run as operator "ssh -F /dev/null -i $ETC/ssh/fix -o UserKnownHostsFile=$ETC/ssh/known_hosts -p $SSHD_PORT \
        hookline@127.0.0.1 touch /mnt/hookline/shell </dev/null"
    contains "$output" '"state":"refused"'
    inside test ! -e /mnt/hookline/shell
    as operator "hook-approve approve --key key --yes $PROPOSAL"
    inside test ! -e /mnt/root-only/stale
    equal "$(grep -c 'Accepted publickey for hookline' sshd.log)" 5 # Ours; then each step is checked, and run.
    as hookline 'hook-run 2>&1' | grep -q "FIX RAN"
}
