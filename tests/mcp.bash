# Helpers for tests with MCP servers. Load it after agent.bash.

# enrol NAME JSON adds a server to mcp.json.
enrol() {
    [ -e mcp.json ] || echo '{}' >mcp.json
    jq --arg name "$1" --arg here "$PWD" ".mcpServers[\$name] = ($2)" mcp.json >mcp.new
    mv mcp.new mcp.json
}

# stdio_server NAME PLAN [MEMBERS] and http_server NAME PLAN [MEMBERS] set up tests/helpers/mcp.py,
# and list all of its tools, or $LISTED. The configuration then ends in [mcp NAME], for more keys.
stdio_server() {
    plan_server "$1" "$2"
    cp "$ROOT/tests/helpers/mcp.py" servers
    # shellcheck disable=SC2016 # These variables are for jq.
    enrol "$1" '{command: "python3", args: ["-S", "\($here)/servers/mcp.py", "stdio",
        "\($here)/servers/\($name)"]} + '"${3:-"{}"}"
    configure <<<'read = servers'
}

http_server() {
    plan_server "$1" "$2"
    background python3 -S "$ROOT/tests/helpers/mcp.py" http "servers/$1" </dev/null
    eventually test -s "servers/$1.port"
    enrol "$1" "{type: \"http\", url: \"http://127.0.0.1:$(cat "servers/$1.port")/mcp\"} + ${3:-"{}"}"
}

plan_server() {
    mkdir -p servers
    jq -n "$2" >"servers/$1"
    printf '[mcp %s]\ntools = %s\n' "$1" "${LISTED:-$(jq -r '.tools | keys_unsorted | join(", ")' "servers/$1")}" |
        configure
}
