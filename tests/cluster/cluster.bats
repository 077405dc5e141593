#!/usr/bin/env bats
# examples/kubernetes against a real control plane on loopback, with no node. It needs etcd,
# kube-apiserver, kube-controller-manager and kube-scheduler on PATH, as conda-forge's etcd and
# kubernetes-server give them, and kubectl in /usr/bin or /usr/local/bin:
#     make check TESTS=tests/cluster/cluster.bats
# shellcheck disable=SC2154 # bats sets output.

load ../manual

start_control_plane() {
    local store peer
    store=http://127.0.0.1:$(free_port) peer=http://127.0.0.1:$(free_port) API=127.0.0.1:$(free_port)
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=api -addext subjectAltName=IP:127.0.0.1 \
        -keyout key.pem -out cert.pem 2>/dev/null
    echo 'admin-token,admin,1,"system:masters"' >tokens.csv
    export KUBECONFIG=$PWD/admin
    jq -n --arg server "https://$API" '{apiVersion: "v1", kind: "Config", "current-context": "a",
        clusters: [{name: "a", cluster: {$server, "certificate-authority-data": (input | @base64)}}],
        users: [{name: "a", user: {token: "admin-token"}}],
        contexts: [{name: "a", context: {cluster: "a", user: "a"}}]}' -Rs <cert.pem >"$KUBECONFIG"

    background etcd --data-dir etcd --listen-client-urls "$store" --advertise-client-urls "$store" \
        --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer" 2>etcd.log
    background kube-apiserver --etcd-servers="$store" --bind-address=127.0.0.1 --secure-port="${API#*:}" \
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/24 \
        --tls-cert-file=cert.pem --tls-private-key-file=key.pem --token-auth-file=tokens.csv \
        --authorization-mode=RBAC --service-account-issuer="https://$API" \
        --service-account-key-file=key.pem --service-account-signing-key-file=key.pem 2>api.log
    eventually kubectl get --raw /readyz 2>/dev/null
    background kube-scheduler --kubeconfig=admin --secure-port=0 --leader-elect=false 2>scheduler.log
    background kube-controller-manager --kubeconfig=admin --secure-port=0 --leader-elect=false --root-ca-file=cert.pem \
        --controllers=deployment,replicaset,serviceaccount,root-ca-cert-publisher,clusterrole-aggregation 2>manager.log
    eventually kubectl get serviceaccount default 2>/dev/null
}

# The API server would wait long for an etcd that went first.
teardown() {
    kill -KILL "${STARTED[@]}" 2>/dev/null || true
    common_teardown
}

has_warning() { [ -n "$(kubectl get events -n shop --field-selector "reason=$1" -o name)" ]; }

report_on() {
    from_alertmanager '{alertname: "KubeDeploymentReplicasMismatch", severity: "warning", namespace: "shop",
        deployment: "'"$1"'"}' | hook-adapt -s "$1" | hook-judge | hook-probe |
        jq -r 'select(.kind == "report") | .conclusion, .unknown[]'
}

@test "the account passes the check and a wider one does not, and the runbook reads the real answers" {
    start_control_plane
    adopt kubernetes "s/10.0.0.1:6443/$API/"
    cp "$ROOT"/examples/kubernetes/{read-only.yaml,make-kubeconfig.sh} .
    as_printed examples/kubernetes/README -s /etc/hookline "$PWD"

    kubectl create namespace shop
    kubectl create deployment -n shop cart --image=example.com/cart
    eventually has_warning FailedScheduling
    contains "$(report_on cart)" "is Pending, with 0 restarts. The last warning is \"FailedScheduling: no nodes"
    kubectl label namespace shop pod-security.kubernetes.io/enforce=restricted
    kubectl create deployment -n shop web --image=example.com/web
    refused() { kubectl get events -n shop | grep -q 'FailedCreate.*replicaset/web'; }
    eventually refused
    contains "$(report_on web)" 'violates PodSecurity'

    kubectl create rolebinding -n shop wide --clusterrole=edit --serviceaccount=hookline:hook-probe
    run -77 hook-probe selftest
    contains "$output" "its Kubernetes credentials in the context main may"
    sed -i 's/token: .*/token: lapsed/' kubeconfig
    contains "$(report_on other)" "got no answer: error: You must be logged in"
}
