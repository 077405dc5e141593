# hook-recv: who is let in. The signatures are published ones, or were made with OpenSSL.

load common
load door

BODY='{"a":1}'
OF_BODY=179bf20a8b9040a32368814a68b0dc270823b5968498e0a73796c4202708ed8d # Keyed by test-secret.
SIGNED_AT=2023-11-14T22:13:20Z                                           # 1700000000

# open_source AUTH [LINE...] starts a door with the source "s".
open_source() {
    configure_door
    printf '%s\n' '[source s]' "auth = $1" "${@:2}" | configure
    start_door
}

# takes_only BODY HEADER...: it is let in, but not altered, nor without any one of its headers.
takes_only() {
    local omitted headers=("${@:2}")
    equal "$(post s "$1 " "${headers[@]}")" 401
    for omitted in "${!headers[@]}"; do
        equal "$(post s "$1" "${headers[@]:0:omitted}" "${headers[@]:omitted+1}")" 401
    done
    equal "$(post s "$1" "${headers[@]}")" 200
    equal "$(stored receipt .body)" "$1"
}

leaks_nothing() { lacks "$(cat door.log state/ledger.db* | tr -d '\0')" "$1"; }

@test "bearer takes the token, and nothing near it" {
    open_source bearer 'secret = sesame'
    local wrong
    for wrong in 'Bearer sesam' 'Bearer sesame1' 'Bearer' 'sesame' 'Basic sesame'; do
        equal "$(post s x "Authorization: $wrong")" 401
    done
    contains "$(cat reply.head)" 'WWW-Authenticate: Bearer'
    equal "$(post s x 'authorization: bearer sesame') $(count receipt)" '200 1'
    leaks_nothing sesam
}

@test "basic challenges a bare request, and checks the user if one is named" {
    open_source basic 'secret = open:sesame' '[source named]' 'auth = basic' 'user = sns' 'secret = sesame'
    equal "$(ask /hook/s -d x --anyauth -u anyone:open:sesame)" 200
    equal "$(ask /hook/s -d x -u open:sesame) $(ask /hook/s -d x -u anyone:sesame)" '200 401'
    equal "$(ask /hook/named -d x -u sns:sesame) $(ask /hook/named -d x -u gcp:sesame)" '200 401'
    equal "$(post s x 'Authorization: Basic !') $(post s x 'Authorization: Basic')" '401 401'
    leaks_nothing sesame
    leaks_nothing "$(printf sns:sesame | base64)"
}

@test "token is looked for in the URL" {
    open_source token 'secret = sesame+/=' '[source gcp]' 'auth = token' 'parameter = key' 'secret = sesame'
    equal "$(post 's?a=b&token=sesame+/=' x) $(post 's?token=sesame%2B%2f%3D&c' x)" '200 200'
    equal "$(post s x) $(post 's?token=' x) $(post 's?xtoken=sesame+/=' x)" '401 401 401'
    equal "$(post 'gcp?key=sesame' x) $(post 'gcp?key=sesame%00' x) $(post gcp/sesame x)" '200 401 404'
    leaks_nothing sesame
}

@test "token in a named header is not stored, even under a name that otherwise is" {
    open_source token 'header = CE-Key' 'secret = sesame'
    equal "$(post s x 'ce-key: sesame') $(post s x 'ce-key: other') $(post 's?token=sesame' x)" '200 401 401'
    leaks_nothing sesame
}

@test "github takes GitHub's published signature" {
    open_source github "secret = It's a Secret to Everybody"
    local signature=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17
    equal "$(post s 'Hello, World!' "X-Hub-Signature-256: sha256=${signature:0:62}")" 401
    takes_only 'Hello, World!' "X-Hub-Signature-256: sha256=$signature"
    leaks_nothing "$signature"
}

@test "jira" {
    open_source jira 'secret = test-secret'
    takes_only "$BODY" "X-Hub-Signature: sha256=$OF_BODY"
}

@test "sentry" {
    open_source sentry 'secret = test-secret'
    takes_only "$BODY" "Sentry-Hook-Signature: $OF_BODY"
}

@test "pagerduty takes any one of several signatures" {
    open_source pagerduty 'secret = test-secret'
    takes_only "$BODY" "X-PagerDuty-Signature: v1=${OF_BODY//1/2}, v1=$OF_BODY,v2=00"
}

@test "hmac takes hex or base64 in the header that is named" {
    open_source hmac 'secret = test-secret' 'header = X-Mine'
    takes_only "$BODY" "X-Mine: $OF_BODY"
    equal "$(post s "$BODY" "X-Mine: sha256=${OF_BODY^^}")" 200
    equal "$(post s "$BODY" 'X-Mine: F5vyCouQQKMjaIFKaLDcJwgjtZaEmOCnN5bEICcI7Y0=')" 200
}

@test "grafana signs the time too, once a header is named for it" {
    HOOK_NOW=$SIGNED_AT open_source grafana 'secret = test-secret' 'timestamp-header = X-At' \
        '[source plain]' 'auth = grafana' 'secret = test-secret'
    takes_only "$BODY" 'X-At: 1700000000' \
        'X-Grafana-Alerting-Signature: a159601578dffb81514ed432c05083e159ff13d63a9118642ea4fceb9a74fe3e'
    equal "$(post plain "$BODY" "X-Grafana-Alerting-Signature: $OF_BODY")" 200
}

SLACK=('X-Slack-Request-Timestamp: 1700000000'
    'X-Slack-Signature: v0=878ae12d85f2afeab6249e0c9c094f757604fec72424cebeaab0b1b0808f3634')

@test "slack" {
    HOOK_NOW=$SIGNED_AT open_source slack 'secret = test-secret'
    takes_only "$BODY" "${SLACK[@]}"
    equal "$(post s "$BODY" 'X-Slack-Request-Timestamp: 1700000001' "${SLACK[1]}")" 401
    equal "$(post s "$BODY" "X-Slack-Request-Timestamp: $(printf '9%.0s' {1..30})" "${SLACK[1]}")" 401
}

@test "a signed time counts for five minutes either way, or for the window" {
    configure <<<$'[recv]\nstart = none\n[source prom]\nauth = slack\nsecret = test-secret'
    at() { request "$BODY" "${SLACK[@]}" | HOOK_NOW=2023-11-14T$1Z hook-recv | statuses; }
    equal "$(at 22:08:19) $(at 22:08:20) $(at 22:18:20) $(at 22:18:21)" '401 200 200 401'
    configure <<<'window = 1h'
    equal "$(at 23:13:20) $(at 23:13:21)" '200 401'
}

post_as_slack() {
    post s "$1" "${SLACK[0]}" "X-Slack-Signature: v0=$(python3 -c '
import hmac, sys
print(hmac.new(b"test-secret", b"v0:1700000000:" + sys.argv[1].encode(), "sha256").hexdigest())' "$1")"
}

@test "Slack's challenge is answered only when signed, and its resends are stored once" {
    HOOK_NOW=$SIGNED_AT open_source slack 'secret = test-secret'
    local challenge='{"type":"url_verification","challenge":"3eZ\u0062rw"}'
    equal "$(post s "$challenge" "${SLACK[@]}")" 401
    equal "$(post_as_slack "$challenge") $(cat reply) $(count receipt)" '200 3eZbrw 0'
    equal "$(post_as_slack '{"event_id":"Ev1"}') $(post_as_slack '{"event_id":"Ev1"}')" '200 200'
    equal "$(count receipt)" 1
}

STANDARD=('webhook-id: msg_p5jXN8AQM9LWM0D4loKWxJek' 'webhook-timestamp: 1614265330')

@test "standard-webhooks takes the published v1 signature, among others" {
    HOOK_NOW=2021-02-25T15:02:10Z open_source standard-webhooks \
        'secret = whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw'
    takes_only '{"test": 2432232314}' "${STANDARD[@]}" \
        'webhook-signature: v2,AAAA v1, v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE='
}

@test "standard-webhooks takes v1a, and a public key is no use as a shared one" {
    local key=A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg= forged
    HOOK_NOW=2021-02-25T15:02:10Z open_source standard-webhooks "secret = whpk_$key"
    forged=$(python3 -c '
import base64, hmac, sys
text = b"msg_p5jXN8AQM9LWM0D4loKWxJek.1614265330.x"
print(base64.b64encode(hmac.digest(base64.b64decode(sys.argv[1]), text, "sha256")).decode())' "$key")
    equal "$(post s x "${STANDARD[@]}" "webhook-signature: v1,$forged")" 401
    takes_only '{"test": 2432232314}' "${STANDARD[@]}" \
        'webhook-signature: v1a,yoUrgEkc12aGqm0n4Sydmdz55xJfTz4AsAgieHFjmkR7LJtqVCZOQYzvvHjI5kAey+r4iaBGxTFRrl2iBQxtDQ=='
}

@test "two secrets are live at once, and one that is replaced stops working without a restart" {
    echo old >token
    # shellcheck disable=SC2016 # The door expands it.
    NEXT=new open_source bearer 'secret-file = token' 'secret = ${NEXT}'
    equal "$(post s x 'Authorization: Bearer old') $(post s x 'Authorization: Bearer new')" '200 200'
    echo newer >token
    eventually answers 401 post s x 'Authorization: Bearer old'
}

@test "a source that is not set up lets nothing in, and takes no other down" {
    : >empty
    # shellcheck disable=SC2016 # The door expands it.
    open_source bearer 'secret-file = absent' '[source silent]' 'dialect = plain' \
        '[source bare]' 'auth = bearer' '[source empty]' 'auth = token' 'secret-file = empty' \
        '[source unset]' 'auth = hmac' 'secret = ${NOT_SET}' \
        '[source muddled]' 'auth = none' 'secret = sesame' \
        '[source private]' 'auth = standard-webhooks' 'secret = whsk_sesame'
    local source
    for source in s silent bare empty unset muddled private; do
        contains "$(cat door.log)" "source $source: $(realpath "$HOOK_CONFIG"):"
        equal "$(post "$source" x "$BEARER")" 503
    done
    equal "$(post prom x "$BEARER") $(count receipt)" '200 1'
    leaks_nothing sesame
    echo sesame >absent
    eventually answers 200 post s x "$BEARER"
}
