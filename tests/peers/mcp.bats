#!/usr/bin/env bats
# The reference MCP server from npm, used by a scripted model.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load ../agent
load ../mcp

setup() {
    common_setup
    MODULES=$(realpath "$ROOT/build/peers/node_modules")
    SERVER=$MODULES/@modelcontextprotocol/server-everything/dist/index.js
    [ -f "$SERVER" ] || { echo 'run tests/peers/install.sh first' >&2 && false; }
    start_agent
    configure <<<$'[mcp all]\ntools = echo, get-sum, get-structured-content, get-tiny-image, get-env'
}

# use_tools TRANSPORT
use_tools() {
    run -0 hook-probe mcp
    equal "$(jq -c '[.transport, (.tools | map(select(.state == "listed")) | length),
        any(.tools[]; .state == "unlisted")]' <<<"$output")" "[\"$1\",5,true]"
    script '{calls: [["echo", {message: "Zürich"}], ["get-sum", {a: 2, b: 40}], ["get-sum", {a: "two"}],
            ["get-structured-content", {location: "Chicago"}], ["get-tiny-image", {}],
            ["toggle-simulated-logging", {}], ["get-env", {}] | .[0] |= "mcp__all__" + .]}' \
        '{report: {conclusion: "So.", observed: [{text: "Added.", call: "c3", quote: "2 and 40 is 42"}]}}'
    investigate
    equal "$(tool_calls .exit | xargs)" '0 0 1 0 0 77 0'
    for words in 'Echo: Zürich' '"temperature"' '[image not shown: image/png]'; do
        contains "$(tool_calls .output)" "$words"
    done
    equal "$(report '[.observed[].text, .unknown]')" '["Added.",[]]'
    equal "$(sent '[.body.tools[].name | select(startswith("mcp__"))] | length' | uniq)" 5
}

@test "server-everything's tools are called over stdio, and it runs in the sandbox" {
    export OPERATORS_OWN=set-in-the-shell
    enrol all "{command: \"node\", args: [\"$SERVER\", \"stdio\"], env: {MODE: \"trial\"}}"
    run -69 hook-probe mcp
    contains "$(jq -r .error <<<"$output")" '"read" in [mcp all]'
    configure <<<"read = $MODULES"
    use_tools stdio
    equal "$(tool_calls 'select(.what | endswith("env")).output |
        [test("MODE.*trial"), test("HOME.*hookline-scratch"), test("OPERATORS_OWN")]')" '[true,true,false]'
}

@test "server-everything's tools are called over HTTP" {
    local port
    port=$(free_port)
    background env -i PORT="$port" "$(command -v node)" "$SERVER" streamableHttp </dev/null >server.log 2>&1
    eventually grep -q listening server.log
    enrol all "{type: \"http\", url: \"http://127.0.0.1:$port/mcp\"}"
    use_tools http
    equal "$(grep -c 'Session initialized' server.log) $(grep -c 'termination request' server.log)" '2 2'
}
