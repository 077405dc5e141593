# Helpers for the tests of the judge.

load "${BASH_SOURCE[0]%/*}/pipeline"

KEY=k3y-of-the-test-server
EVENTS=0

# at TIME sets the clock to that time of a Monday, or, as DAYThh:mm, of another day of that month.
at() { if [[ $1 == *T* ]]; then export HOOK_NOW=2026-03-$1:00Z; else at "02T$1"; fi; }

# judge [JSON] judges one new event, leaving the records in $output; held prints what became of it.
judge() {
    EVENTS=$((EVENTS + 1))
    run -0 --separate-stderr hook-judge < <(event "e$EVENTS" "$@")
}
recover() { judge "{status: \"resolved\"} + ${1:-"{}"}"; }
held() { picked event 'select(.raised | not).held'; }
is_held() { judge "${@:2}"; equal "$(held)" "$1"; }
tick() { run -0 hook-judge </dev/null; }

# events COUNT JSON prints that many events; JSON may use the number, ".".
events() {
    jq -cn "range($1) | {kind: \"event\", id: \"e\\(.)\", at: \"2026-03-01T09:00:00Z\", source: \"test\",
        status: \"firing\", level: \"high\", title: \"Alert \\(.)\", labels: {}, fingerprint: \"f\\(.)\"} + $2"
}

# Starts tests/helpers/model.py, and leaves its address in $MODEL.
start_model() {
    mkdir model
    background python3 "$ROOT/tests/helpers/model.py" model </dev/null
    eventually test -s model/port
    MODEL=http://127.0.0.1:$(cat model/port)
    echo "$KEY" >model.key
}

# use_model API [MODEL_KEYS] writes the configuration afresh. It ends in [judge], for more keys.
use_model() {
    local url=$MODEL/v1 prices=$'price-in = 1\nprice-cache-read = 0.1\nprice-out = 5'
    [ "$1" != anthropic ] || url=$MODEL
    rm -f hookline.conf
    configure <<END
[model small]
api = $1
url = $url
name = test-model
key-file = model.key
${2-$prices}
[judge]
model = small
END
}

plan() { jq -n "$1" >model/plan.new && mv model/plan.new model/plan; }
calls() { wc -l <model/requests; }
has_calls() { [ "$(calls)" -ge "$1" ]; }
sent() { jq -cr "$1" model/requests; }
verdict() { picked event ".verdict | $1"; }
tally() { jq -r "select(.kind == \"event\") | $1" "${2:-/dev/stdin}" | sort | uniq -c | xargs; }
