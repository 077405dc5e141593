#!/usr/bin/env bats
# The judge, the investigator and a real llama-server. This proves the wire format and the handling of nonsense, and
# nothing about the quality of any model's verdicts.

load ../agent

setup() {
    common_setup
    local file=${LLAMA_MODEL:-$PWD/tiny.gguf} port
    command -v llama-server >/dev/null
    [ -n "${LLAMA_MODEL:-}" ] || python3 "$ROOT/tests/llama/tiny_model.py" "$file"
    port=$(free_port)
    MODEL=http://127.0.0.1:$port
    echo "$KEY" >model.key
    background llama-server -m "$file" --host 127.0.0.1 --port "$port" --api-key-file model.key \
        -c 32768 -np 1 --jinja >llama.log 2>&1
    eventually curl -sf -o /dev/null "$MODEL/health"
}

ask_through() { # API MODEL_KEYS
    use_model "$1" $'price-in = 1\nprice-out = 5\n'"$2"
    configure <<<'deadline = 2m'
    judge "{rule: \"R$EVENTS\", fingerprint: \"f$EVENTS\", level: \"critical\"}"
}

@test "llama-server takes the request of each API, and its tokens are counted and priced" {
    for api in anthropic openai openai-responses; do
        ask_through "$api" 'max-tokens = 64'
        equal "$api $(picked call .status | tail -n 1)" "$api 200"
        equal "$(picked call '(.tokens | .input + .cache_read > 100 and .output > 0) and .cost_usd > 0' | tail -n 1)" true
        equal "$(held) $(verdict .importance)" "null critical"
    done
}

@test "under the schema, its answer is a verdict" {
    ask_through openai ''
    equal "$(verdict .route)" ai
}

@test "with no schema, nonsense is paid for, thrown away, and holds nothing back" {
    [ -z "${LLAMA_MODEL:-}" ] || skip "a trained model may well answer"
    ask_through openai $'format = text\nmax-tokens = 64'
    equal "$(verdict .route) $(held)" "rule null"
    contains "$(verdict .degraded)" "model small: "
}

@test "a wrong key is refused once, and not retried" {
    echo another-key >model.key
    ask_through openai ''
    equal "$(picked call .status) $(verdict .route)" "401 rule"
}

investigate_through() { # API MODEL_KEYS
    use_model "$1" $'price-in = 1\nprice-out = 5\n'"$2"
    configure <<<$'[probe]\nmodel = small\nturns = 3'
    run --separate-stderr hook-probe ask "what is using the disk?"
}

@test "llama-server takes the investigator's tools over each API, and nonsense ends as a report" {
    for api in anthropic openai openai-responses; do
        investigate_through "$api" 'max-tokens = 64'
        equal "$api $(picked call 'select(.model).status' | sort -u)" "$api 200"
        equal "$(picked report '.cost_usd > 0 and (.conclusion | length > 0)')" true
    done
}

# Random weights never call a tool, so the scripted server makes the calls, and llama-server is
# then given that conversation to go on with.
@test "llama-server takes a history of tool calls and their results over each API" {
    real=$MODEL
    start_agent
    scripted=$MODEL
    for api in anthropic openai openai-responses; do
        MODEL=$scripted use_agent "$api"
        script '{calls: [sh("uname"), sh("rm x")]}' 'done'
        run -0 hook-probe ask "what is this?"
        MODEL=$real use_agent "$api" $'turns = 1\nmax-tokens = 64'
        run --separate-stderr hook-probe follow "$(report .id)" "and then?"
        equal "$api $(picked call '[.status, .error]')" "$api [200,null]"
    done
}
