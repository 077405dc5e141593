# Helpers for the tests of the filters: records to feed them, and the parts that they talk to.
# shellcheck disable=SC2034 # The variables set here are for the test files.

load "${BASH_SOURCE[0]%/*}/common"

# event ID [JSON] prints an event as hook-adapt would, with the members of JSON laid over it.
event() {
    jq -cn --arg id "$1" '{kind: "event", id: $id, at: "2026-03-01T09:00:00Z", source: "test",
        status: "firing", level: "high", title: "Queue is long", rule: "QueueLong", labels: {},
        fingerprint: "f1"} + '"${2:-"{}"}"
}

# receipts FIRST LAST [JSON] prints receipts of distinct plain alerts; JSON may use the number, "."
receipts() {
    jq -cn --argjson first "$1" --argjson last "$2" 'range($first; $last + 1) |
        {kind: "receipt", id: "r\(.)", at: "2026-03-01T09:00:00Z", source: "test", headers: {},
         body: ({title: "Alert \(.)", level: "low"} + '"${3:-"{}"}"' | tojson)}'
}

# runbook NAME makes a runbook of the rules on stdin, beside this test's configuration.
runbook() {
    configure </dev/null
    mkdir -p "runbooks/$1"
    { printf -- '---\nname: %s\ndescription: For a test.\n---\n```hookline\n' "$1" && cat &&
        echo '```'; } >"runbooks/$1/SKILL.md"
}

# Starts tests/helpers/webhook.py in the folder "hooks", and leaves its address in $WEBHOOK.
start_webhook() {
    mkdir hooks
    background python3 -S "$ROOT/tests/helpers/webhook.py" hooks </dev/null
    eventually test -s hooks/port
    WEBHOOK=http://127.0.0.1:$(cat hooks/port)
}

# The same for tests/helpers/platforms.py, and $SITE.
start_site() {
    mkdir hooks
    background python3 -BS "$ROOT/tests/helpers/platforms.py" hooks </dev/null
    eventually test -s hooks/port
    SITE=http://127.0.0.1:$(cat hooks/port)
}

webhook_channel() { configure <<<"[channel $1]"$'\ntype = webhook\n'"url = $WEBHOOK/$1"; }
requests() { jq -cr "$1" hooks/requests; }
has_requests() { [ "$(wc -l <hooks/requests)" -ge "$1" ]; }

on_terminal() { python3 "$ROOT/tests/helpers/terminal.py" "$@"; }
sql() { sqlite3 -cmd '.timeout 10000' "$HOOK_STATE/ledger.db" "$@"; }

# Makes the key "key", and lists it as the signer "oncall".
make_signer() {
    ssh-keygen -q -t ed25519 -N '' -f key
    echo "oncall $(cat key.pub)" >signers
    configure <<<$'[approve]\nsigners = signers'
}

# propose COMMAND... has the investigator propose those steps for an event, and sets $PROPOSAL.
propose() {
    local step number=0
    configure </dev/null
    {
        echo 'for = rule="QueueLong"'
        for step; do printf '[fix step%d]\nrun = %s\nrisk = Some.\nundo = None.\n' $((++number)) "$step"; done
    } | runbook queue
    PROPOSAL=$(event e1 | hook-judge | hook-probe | jq -r 'select(.kind == "proposal").id')
    [ -n "$PROPOSAL" ]
}

# feed_from_pipe COMMAND... starts a filter whose stdin stays open, as descriptor 8, into "out".
feed_from_pipe() {
    mkfifo pipe
    "$@" <pipe >out 2>err 3>&- &
    PID=$!
    STARTED+=("$PID")
    exec 8>pipe
}

# clock TIME sets the clock to that time of 1 March, or to DAYTTIME, as in 02T09:00:00.
clock() { if [[ $1 == *T* ]]; then export HOOK_NOW=2026-03-$1Z; else export HOOK_NOW=2026-03-01T$1Z; fi; }

# alerts FIRST LAST [JSON] prints events of one rule, each on a host of its own; "." is its number.
alerts() {
    jq -cn --argjson first "$1" --argjson last "$2" --arg run "$RANDOM$RANDOM" 'range($first; $last + 1) |
        {kind: "event", id: "e\(.)-\($run)", at: "2026-03-01T09:00:00Z", source: "test", status: "firing",
         level: "high", title: "Disk full on db-\(.)", rule: "DiskFull", labels: {instance: "db-\(.)"},
         fingerprint: "f\(.)"} + '"${3:-"{}"}"
}

# Judges the events on stdin and delivers their cards; sweep TIME... does so with none, at each time.
deliver() { hook-judge | hook-notify >/dev/null 2>>complaints; }
sweep() {
    local time
    for time; do clock "$time" && deliver </dev/null; done
}

# arrived CHANNEL [FILTER] prints, on one line, the cards that the channel has accepted.
arrived() { requests "select(.path == \"/$1\" and .reply == \"200\").card | ${2:-.kind}" | paste -sd' '; }
