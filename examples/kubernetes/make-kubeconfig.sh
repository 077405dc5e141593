#!/bin/sh
# Prints a kubeconfig for the account of read-only.yaml alone. Run it with an administrator's kubectl.
# The token is asked for 90 days; a cluster may grant less, and kubectl then says so.
set -eu

server=$(kubectl config view --minify -o jsonpath='{.clusters[0].cluster.server}')
authority=$(kubectl -n kube-public get configmap kube-root-ca.crt -o jsonpath='{.data.ca\.crt}')
token=$(kubectl -n hookline create token hook-probe --duration 2160h)

cat <<END
apiVersion: v1
kind: Config
current-context: main
contexts:
  - name: main
    context: {cluster: main, user: hook-probe}
clusters:
  - name: main
    cluster:
      server: $server
      certificate-authority-data: $(printf '%s\n' "$authority" | base64 -w 0)
users:
  - name: hook-probe
    user:
      token: $token
END
