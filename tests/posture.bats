#!/usr/bin/env bats
# The checks of credentials, against stand-ins for sudo, Docker's socket and a cluster.
# shellcheck disable=SC2016,SC2154 # The inner shell expands these; bats sets stderr.

load manual
load sandbox

selftest() { run "$1" --separate-stderr hook-probe selftest; }
result() { jq -r --arg check "$1" '.checks[] | select(.check == $check).result' <<<"$output"; }

# sudo_says STATUS makes a sudo that prints stdin, and only when it is asked to list without prompting.
sudo_says() {
    mkdir -p bin
    cat >bin/listing
    printf '#!/bin/sh\ncase "$*" in "-n -k -l" | "-n -k -l -U nobody") ;; *) exit 64 ;; esac\ncat %q >&%d\nexit %d\n' \
        "$PWD/bin/listing" $(($1 == 0 ? 1 : 2)) "$1" >bin/sudo
    chmod +x bin/sudo
    PATH=$PWD/bin:$PATH
}

sudo_lists() {
    sudo_says 0 < <(printf '%s\n' 'Matching Defaults entries for hookline on db-1:' '    env_reset, use_pty' '' \
        'User hookline may run the following commands on db-1:' "${@/#/    }")
}

# Starts tests/helpers/cluster.py, and gives commands the real kubectl and the way to it.
start_cluster() {
    PATH=/usr/local/bin:/usr/bin command -v kubectl || skip "needs kubectl"
    background python3 "$ROOT/tests/helpers/cluster.py" "$PWD/cluster" </dev/null
    eventually test -s cluster.address
    configure <<<"env = KUBECONFIG=$PWD/open/kubeconfig"$'\n'"connect = $(cat cluster.address)"
    contexts "main=$(cat cluster.address)"
}

# contexts NAME=ADDRESS... writes the kubeconfig; the first is current.
contexts() {
    jq -n '$ARGS.positional | map(split("=") | {name: .[0], server: "http://\(.[1])/\(.[0])"}) |
        {apiVersion: "v1", kind: "Config", "current-context": .[0].name,
         clusters: map({name, cluster: {server}}), contexts: map({name, context: {cluster: .name}})}' \
        --args "$@" >open/kubeconfig
}

# account NAME [JQ] gives it the rules of the shipped manifest, changed by a filter.
account() {
    sed -n '/^rules:/,/^---/ { /^rules:\|^---/d; s/- apiGroups:/},{"apiGroups":/; s/\(resources\|verbs\):/,"\1":/; p }' \
        "$ROOT/examples/kubernetes/read-only.yaml" | { echo '[{' && cat && echo '}]'; } |
        jq 'def rule($verb; $resource): {apiGroups: [""], verbs: [$verb], resources: [$resource]};
            {rules: .[1:]} | '"${2:-.}" >"cluster.$1.json"
    [ "$(jq '.rules | length' "cluster.$1.json")" -ge 10 ]
}

@test "with no configuration, nothing that commands cannot reach is held against the node" {
    sudo_lists '(ALL : ALL) NOPASSWD: ALL'
    mkdir -p home/.kube
    touch home/.kube/config
    KUBECONFIG=$HOME/.kube/config HOOK_CONFIG=/dev/null selftest -0
    equal "$(jq -c '[.posture, [.checks[] | .check + " " + .result]]' <<<"$output")" \
        '["read-only",["docker narrow","sudo narrow","kubernetes narrow"]]'
}

@test "a node wider than it declared refuses: a report and a card, and every line passes on" {
    serve docker unix
    configure <<<'socket = docker.sock'
    { event e1 '{rule: "DiskFull"}' && event e2 '{level: "low"}'; } >events
    run -0 hook-probe <events
    equal "$(picked event)" "$(cat events)"
    equal "$(picked report .outcome) $(count call)" "refused 0"
    contains "$(picked report .conclusion)" "wider than its read-only posture"
    contains "$(picked report .conclusion)" "$PWD/docker.sock, which is as good as root; take it out of \"socket\""
    contains "$(hook-notify <<<"$output" 2>&1 >/dev/null)" "NOT INVESTIGATED"
    equal "$(cat docker.log)" ""
}

@test "a Docker socket is wide only if it can be written, under whatever name it was opened" {
    serve docker unix
    ln -s docker.sock innocent
    configure <<<'socket = innocent'
    selftest -77
    chmod 444 docker.sock
    selftest -0
}

@test "a docker section asks about the account, even where the sandbox keeps the socket closed" {
    serve open/engine unix
    configure <<<$'[posture docker]\nsocket = open/engine.sock'
    selftest -77
    contains "$stderr" "take that user out of the socket's group"
    rm open/engine.sock
    selftest -0
}

@test "a sudo section refuses any rule that it was not told of" {
    configure <<<$'[posture sudo]\nallow = /usr/bin/executor --rules a,b'
    sudo_lists '(root) NOPASSWD: /usr/bin/executor --rules a\,b'
    selftest -0
    sudo_lists '(root) NOPASSWD: /usr/bin/executor' '    --rules a\,b, !/bin/su'
    selftest -0
    for rule in '(ALL : ALL) ALL' '(root) NOPASSWD: /usr/bin/executor' '(root, www) SETENV: NOPASSWD: /bin/sh' \
        '(root) NOPASSWD: /usr/bin/executor --rules a\,b, /bin/sh'; do
        sudo_lists '(root) NOPASSWD: /usr/bin/executor --rules a\,b' "$rule"
        selftest -77
        contains "$stderr" "run ${rule##* }; take that out of sudoers"
    done
}

@test "sudo that grants nothing is narrow, and sudo that cannot be understood refuses" {
    configure <<<'[posture sudo]'
    sudo_says 1 <<<'sudo: a password is required'
    selftest -0
    sudo_says 0 <<<'User nobody is not allowed to run sudo on db-1.'
    selftest -0
    sudo_says 1 <<<'sudo: no valid sudoers sources found, quitting'
    selftest -69
    contains "$stderr" "[posture sudo] could not be made: sudo: no valid sudoers sources"
}

@test "a check of one's own runs in the sandbox, and refuses with its advice" {
    configure <<END
[posture billing]
run = grep -q precious $PWD/open/file
advice = make the file private.
[posture reader]
run = test -d /etc
expect = success
END
    selftest -77
    contains "$stderr" "succeeds, which [posture billing] forbids; make the file private."
    equal "$(result reader)" narrow
    echo other >open/file
    selftest -0
    configure <<<$'[posture absent]\nrun = no-such-program'
    selftest -69
    contains "$stderr" "cannot run no-such-program"
}

@test "a posture section that says nothing, or mixes its keys, is refused" {
    printf '[posture cloud]\n' >bad
    run -78 hook-probe -c bad selftest
    contains "$output" 'bad:1: [posture cloud] needs either "run"'
    printf '[posture docker]\nallow = /bin/sh\n' >bad
    run -78 hook-probe -c bad selftest
    contains "$output" 'bad:2: "allow" goes only with sudo'
}

@test "the shipped manifest passes the Kubernetes check, and what is wider does not" {
    start_cluster
    account main
    selftest -0
    equal "$(result kubernetes) $(jq '.openings | length' <<<"$output")" "narrow 1"
    while IFS='|' read -r change right; do
        account main "$change"
        selftest -77
        contains "$stderr" "in the context main may $right"
    done <<'END'
.rules += [rule("list"; "secrets")]|list secrets
.rules += [rule("get"; "nodes/proxy")]|get nodes/proxy
.rules += [rule("get"; "*")]|get *
.unlisted = [rule("create"; "pods/exec")]|create pods --subresource=exec
END
}

@test "examples/kubernetes, with the kubeconfig that its script makes, passes the check" {
    start_cluster
    account main
    kubectl() {
        case $* in
        'config view '*) echo "http://$(cat cluster.address)/main" ;;
        *' get configmap kube-root-ca.crt '*) echo 'a certificate' ;;
        *' create token hook-probe '*) echo 'a-token' ;;
        *) false ;;
        esac
    }
    # shellcheck source=/dev/null
    (source "$ROOT/examples/kubernetes/make-kubeconfig.sh") >kubeconfig
    rm hookline.conf
    adopt kubernetes "s/10.0.0.1:6443/$(cat cluster.address)/"
    as_printed examples/kubernetes/README --only selftest
}

@test "every context within reach is checked, and each namespace that is named" {
    start_cluster
    serve unopened tcp
    account main '.rules += [rule("delete"; "pods") + {namespace: "shop"}]'
    account admin '.rules += [rule("*"; "*")]'
    contexts "away=$(cat unopened.address)" "admin=$(cat cluster.address)"
    selftest -77
    contains "$stderr" "in the context admin may * *"
    contexts "away=$(cat unopened.address)"
    selftest -0
    equal "$(result kubernetes)$(cat unopened.log)" narrow
    contains "$output" 'does not list the server of their kubeconfig'
    contexts "main=$(cat cluster.address)"
    configure <<<$'[posture kubernetes]\nnamespaces = shop'
    selftest -77
    contains "$stderr" "may delete pods"
}

@test "when the cluster does not answer, the host is still investigated, with the openings closed" {
    start_cluster
    kill "$PID"
    serve web tcp
    configure <<<"connect = $(cat web.address)"
    runbook web <<<$'for = rule="QueueLong"\n[check web]\n'"run = curl -sS http://$(cat web.address)/"
    selftest -0
    equal "$(result kubernetes) $(jq -c .openings <<<"$output")" "unanswered []"
    contains "$(jq -r '.notes[]' <<<"$output")" "The network and sockets stay closed"
    run -0 hook-probe < <(event e1)
    equal "$(picked report .outcome) $(picked call 'select(.what == "web").exit')" "done 7"
    contains "$(picked report '.unknown[0]')" 'the check "kubernetes" got no answer: '
    contains "$(hook-ledger doctor | jq -r 'select(.check == "sandbox") | .result + " " + .detail')" \
        'warn the check "kubernetes" got no answer'
    equal "$(cat web.log)" ""
}

@test "the patrol tells of a cluster that does not answer, apart from a posture that does not hold" {
    start_cluster
    kill "$PID"
    run -75 --separate-stderr hook-probe selftest --strict
    equal "$(jq .holds <<<"$output")" true
    run -75 hook-patrol selftest
    contains "$output" "investigator is cut off"
    contains "$output" 'the check "kubernetes" got no answer'
    lacks "$output" "selftest fails"

    sed -i '/^connect = /d' hookline.conf
    configure <<<$'[posture too-wide]\nrun = true'
    run -77 hook-patrol selftest
    contains "$output" "selftest fails"
    lacks "$output" RESOLVED
    configure <<<'expect = success'
    run -0 hook-patrol selftest
    equal "$(grep -c RESOLVED <<<"$output")" 2
}
