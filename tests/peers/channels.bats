# Mail through a real SMTP server, the signed webhook before the standard's own library, and our
# Markdown before a real parser.

load ../channel

# start_mail MODE SCHEME starts the server, and begins the channel "mail".
start_mail() {
    local port
    port=$(free_port)
    if [ "$1" != plain ]; then
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=mail \
            -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
    fi
    background /usr/bin/python3 "$BATS_TEST_DIRNAME/mail_server.py" "$port" "$1" </dev/null 2>server.log
    eventually test -e ready
    configure <<<$'[channel mail]\ntype = mail\nfrom = pager@example.com\n'"url = $2://127.0.0.1:$port"
}

@test "an alert arrives as mail, and its recovery in the same thread" {
    start_mail plain smtp
    configure <<<'to = ops@example.com, dba@example.com'
    event e1 '{episode: "p1", title: "Café is down", body: "812 waiting"}' | hook-notify >/dev/null
    read_mail 1.eml >first
    equal "$(cat 1.to) $(jq -r .subject first)" "ops@example.com dba@example.com [HIGH] Café is down"
    contains "$(jq -r .text first)" "812 waiting"
    stored delivery | jq -j .body | cmp - 1.eml
    send mail '{kind: "recovery"}' "$(jq -r '.["message-id"]' first)"
    equal "$(read_mail 2.eml | jq -r '.["in-reply-to"], .references' | uniq)" "$(jq -r '.["message-id"]' first)"
}

@test "long lines, bare CRs and LFs and lone dots all arrive" {
    start_mail plain smtp
    configure <<<'to = ops@example.com'
    send mail '{title: ("x" * 300 + "\r\nBcc: a@evil.com"), text: ("y" * 3000 + "\n.\none\rtwo\r\n..\nend")}'
    equal "$(result .outcome) $(cat 1.to)" "done ops@example.com"
    contains "$(read_mail 1.eml | jq -r .text | tr -d '\r')" "$(printf 'y%.0s' {1..3000})"$'\n.\none\\x0dtwo\n..\nend'
}

@test "one refused recipient does not stop the rest; 5xx ends a card and 4xx puts it off" {
    start_mail plain smtp
    configure <<<'to = gone@example.com, ops@example.com'
    send mail
    equal "$(result .outcome) $(cat 1.to)" "done ops@example.com"
    sed -i 's/, ops@example.com//' "$HOOK_CONFIG"
    send mail
    equal "$(result '.outcome + ": " + .error')" "refused: the server refused the mail (550 5.1.1 No such user)"
    sed -i 's/gone@/later@/' "$HOOK_CONFIG"
    send mail
    equal "$(result .outcome)" card-failed
    kill "$PID" && wait "$PID" || true
    send mail
    equal "$(result .outcome)" channel-failed
}

@test "a mail that is too large goes again, short" {
    touch small
    start_mail plain smtp
    configure <<<'to = ops@example.com'
    send mail '{text: ("word " * 2000)}'
    equal "$(result .outcome)" "done"
    contains "$(read_mail 1.eml | jq -r .text)" "word [...]"
}

@test "STARTTLS needs a trusted certificate, and the right password" {
    start_mail starttls smtp
    configure <<<$'to = ops@example.com\ntls = yes\nuser = pager\npassword = sesame'
    send mail
    equal "$(result .outcome)" channel-failed
    export SSL_CERT_FILE=$PWD/cert.pem
    send mail
    equal "$(result .outcome)" "done"
    sed -i 's/sesame/stale/' "$HOOK_CONFIG"
    send mail
    contains "$(result '.outcome + ": " + .error')" "refused: the login was refused, or is needed (535"
    equal "$(echo ./*.eml)" ./1.eml
}

@test "smtps is TLS from the start" {
    start_mail smtps smtps
    configure <<<$'to = ops@example.com\nuser = pager\npassword = sesame'
    SSL_CERT_FILE=$PWD/cert.pem send mail
    equal "$(result .outcome) $(cat 1.to)" "done ops@example.com"
}

@test "nothing goes to a server that does not offer the TLS that is demanded" {
    start_mail plain smtp
    configure <<<$'to = ops@example.com\ntls = yes'
    send mail
    equal "$(result '.outcome + ": " + .error')" "channel-failed: the server does not offer TLS"
    [ ! -e 1.eml ]
}

@test "npm's standardwebhooks takes a signed card with either secret, and with no other" {
    local secrets=() _
    for _ in 1 2 3; do secrets+=("whsec_$(head -c 32 /dev/urandom | base64)"); done
    start_webhook
    webhook_channel ops
    configure < <(printf 'secret = %s\n' "${secrets[@]:0:2}")
    event e1 '{title: "café 磁盘"}' | hook-notify >/dev/null
    run -0 env NODE_PATH="$ROOT/build/peers/node_modules" node -e '
        const { Webhook } = require("standardwebhooks");
        const { body, headers } = JSON.parse(require("fs").readFileSync("hooks/requests"));
        for (const secret of process.argv.slice(1)) {
            try { console.log(new Webhook(secret).verify(body, headers).title); }
            catch (error) { console.log(error.message); }
        }' "${secrets[@]}"
    equal "$output" $'café 磁盘\ncafé 磁盘\nNo matching signature found'
}

@test "markdown-it finds no link or formatting but ours in 3,000 cards of random marks" {
    configure <<<$'[channel full]\ntype = mattermost\nurl = u\n[channel lesser]\ntype = dingtalk\nurl = u'
    run -0 env NODE_PATH="$ROOT/build/peers/node_modules" node "$BATS_TEST_DIRNAME/markdown.js" "$COURIER"
    equal "$output" ""
}
