# Real senders at the door.

load ../common
load ../door
load peers

@test "an alert added with amtool arrives through xinetd, and later resolves" {
    configure_door hook-run
    configure <<<'idle = 1s'
    start_xinetd wait
    cat >alertmanager.yml <<EOF
route: {receiver: door, group_wait: 0s, group_interval: 1s}
receivers:
  - name: door
    webhook_configs:
      - url: $URL/hook/prom
        http_config: {authorization: {credentials: sesame}}
EOF
    PORT=$(free_port)
    launch env -C "$PEERS" prometheus-alertmanager \
        --config.file="$PWD/alertmanager.yml" --storage.path="$PWD/data" \
        --web.listen-address="127.0.0.1:$PORT" --cluster.listen-address=
    local add=(amtool --alertmanager.url="http://127.0.0.1:$PORT" alert add BackupLate severity=critical)
    "${add[@]}"
    eventually has_event firing
    "${add[@]}" --end="$(date -u +%FT%TZ)"
    eventually has_event resolved
    equal "$(stored event '[.source, .dialect, .rule]' | sort -u)" '["prom","alertmanager","BackupLate"]'
    equal "$(stored event .episode | sort -u | wc -l)" 1
}

@test "amtool accepts the shipped Alertmanager example" {
    env -C "$PEERS" amtool check-config "$ROOT/examples/alertmanager.yml"
}

@test "a request signed by npm's standardwebhooks is taken, and not once it is altered" {
    local secret signature now body='{"title":"café"}'
    secret=whsec_$(head -c 32 /dev/urandom | base64)
    now=$(date +%s)
    configure_door
    configure <<<$'[source app]\nauth = standard-webhooks\nsecret = '"$secret"
    start_door
    signature=$(NODE_PATH=$PEERS/node_modules SECRET=$secret node -e '
        const { Webhook } = require("standardwebhooks");
        const [, now, body] = process.argv;
        console.log(new Webhook(process.env.SECRET).sign("msg_1", new Date(now * 1000), body));
    ' "$now" "$body")
    local headers=('webhook-id: msg_1' "webhook-timestamp: $now" "webhook-signature: $signature")
    equal "$(post app "$body " "${headers[@]}")" 401
    equal "$(post app "$body" "${headers[@]}")" 200
    equal "$(stored receipt .body)" "$body"
}
