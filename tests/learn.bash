# Helpers for the tests of memory and of distilled runbooks.
# shellcheck disable=SC2154 # bats sets output.

load "${BASH_SOURCE[0]%/*}/agent"

setup() {
    common_setup
    start_agent anthropic 'case-by = none'
}

# firing ID [STATUS [LEVEL [FINGERPRINT]]] prints what "event" would, without the cost of starting jq.
firing() {
    printf '{"kind":"event","id":"%s","at":"2026-03-01T09:00:00Z","source":"test",' "$1"
    printf '"status":"%s","level":"%s","fingerprint":"%s",' "${2:-firing}" "${3:-high}" "${4:-f1}"
    printf '"title":"Queue is long","rule":"QueueLong","labels":{}}\n'
}

# fire [JSON] investigates a new episode of the condition, and leaves its run's id in $RUN.
# shellcheck disable=SC2034
fire() {
    : >model/requests
    FIRINGS=$((${FIRINGS:-0} + 1))
    if [ $# -gt 0 ]; then event "e$FIRINGS" "$1"; else firing "e$FIRINGS"; fi >fired
    output=$(hook-probe <fired)
    [[ $output =~ \{\"kind\":\"report\",\"id\":\"([0-9a-z]+) ]]
    RUN=${BASH_REMATCH[1]}
}

remember() { script "{report: {conclusion: \"Done.\", remember: $1}}"; }
system_prompt() { sent '.body.system | if type == "string" then . else .[].text end'; }
waiting() { hook-probe memory | jq -r "${1:-.text}"; }

# plant JSON puts a record straight into the ledger, as only its maker or an intruder could.
plant() {
    jq -cn "{at: \"2026-03-01T09:00:00Z\"} + $1" | tee planted
    sql "CREATE TEMP VIEW new AS SELECT rtrim(CAST(readfile('planted') AS TEXT), char(10)) AS line;
        INSERT INTO records SELECT NULL, line ->> 'id', line ->> 'kind', line ->> 'at',
            line ->> 'episode', NULL, 0, zeroblob(32), zeroblob(32) FROM new;
        INSERT INTO contents SELECT last_insert_rowid(), line FROM new"
}

# press ACTION TARGET DIGEST stores a press and gives it to hook-probe.
press() {
    plant "{kind: \"press\", id: \"p$RANDOM$RANDOM\", actor: \"board:ada\", action: \"$1\", target: \"$2\",
        digest: \"$3\"}" >pressed
    run -0 hook-probe <pressed
}
