# For the tests of hook-board. Load it after pipeline.bash and door.bash.
# shellcheck disable=SC2034 # The variables set here are for the test files.

MARKUP="<img src=x onerror='document.title=1'>\"</textarea></title><script>document.title=1</script>"

# start_board leaves its address in $URL; it logs to board.log.
start_board() {
    : >board.log
    background hook-board -l 127.0.0.1:0 2>>board.log
    BOARD=$PID
    eventually grep -q 'listening on' board.log
    URL=http://$(sed -n 's/.*listening on //p' board.log)
}

# scene [COMMAND] has the runbook propose that fix, which a rule allows and board:oncall may approve.
scene() {
    configure <<<"[fix mend]"$'\n'"allow = $PWD/mend *"$'\n[approver oncall]\nactor = board:oncall'
    plan "${1:-$PWD/mend one}"
}

plan() {
    runbook queue <<END
for = rule="QueueLong"
[check depth]
run = echo queue mail holds 812
[finding deep]
check = depth
when = holds ([0-9]+)
as = depth
say = The mail queue holds {depth}.
[fix step]
run = $1
risk = Mail may be sent twice.
undo = None.
END
}

# alert NAME [STATUS [TITLE]] stores an alert that has markup wherever a sender can put some.
alert() {
    jq -cn --arg name "$1" --arg status "${2:-firing}" --arg title "${3:-Queue $1 is long}" \
        --arg markup "$MARKUP" '{kind: "receipt", id: "r\($name)\($status)", at: (now | todate),
        source: "test", headers: {}, body: ({$status, title: "\($title) \($markup)", level: "high",
        rule: "QueueLong", fingerprint: $name, body: $markup, url: "javascript:alert(1)",
        labels: {queue: $name, ($markup): $markup}} | tojson)}' | hook-ledger >/dev/null
}

carry() { hook-run 2>>cards; }

# sign_in NAME leaves a cookie in the file "jar", the token in $TOKEN, and the forms' key in $FORM_KEY.
sign_in() {
    TOKEN=$(hook-board issue "$1")
    equal "$(ask /sign-in -c jar -d "token=$TOKEN")" 303
    equal "$(page '')" 200
    FORM_KEY=$(field key)
}

# page ADDRESS [CURL ARGUMENT...] prints the status, and leaves the files reply and reply.head.
page() { ask "/$1" -b jar "${@:2}"; }

# submit ADDRESS NAME=VALUE... posts a form with its key.
submit() {
    local pair pairs=()
    for pair in "key=$FORM_KEY" "${@:2}"; do pairs+=(--data-urlencode "$pair"); done
    page "$1" "${pairs[@]}"
}

# field NAME prints the value of the first hidden field of that name in the last reply.
field() { [[ $(<reply) =~ name=\"$1\"\ value=\"([^\"]*)\" ]] && echo "${BASH_REMATCH[1]}"; }

# link START prints the address of the first link in the last reply that begins so.
link() { [[ $(<reply) =~ href=\"($1[^\"]*)\" ]] && echo "${BASH_REMATCH[1]//amp;/}"; }

location() { sed -n 's/^Location: \.\/\(.*\)\r/\1/p' reply.head; }
shows() { contains "$(<reply)" "$1"; }
