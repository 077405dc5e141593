#!/usr/bin/env bats
# hook-board and an investigator that has a model: its bill, stopping it, and what it offers to keep.
# shellcheck disable=SC2016,SC2154 # The plans are jq's; bats sets output.

load learn
load door
load board

open_board() {
    configure <<<$'[recv]\nstart = none'
    start_board
    sign_in oncall
}

@test "a report has its bill and waterfall, and its suggestion and its draft are accepted as shown" {
    script '{calls: [sh("grep ERROR \($log)")]}' '{report: {conclusion: "The pool is exhausted.",
        observed: [{text: "A worker has it.", call: "c2", quote: "pool exhausted by worker-7"}],
        remember: ["Workers <b>share</b> a pool."]}}'
    fire
    hook-probe distill "$RUN" pool >/dev/null
    open_board
    page "investigation?id=$RUN"
    shows "<p class=\"amount\">$(printf '$%.4f' "$(report .cost_usd)")</p>"
    equal "$(grep -c '<rect x=' reply)" "$(count call)"

    page knowledge
    shows 'Workers &#60;b&#62;share&#60;/b&#62; a pool.'
    draft=$(link 'draft\?name') target=$(field target) digest=$(field digest)
    equal "$(submit knowledge action=accept-suggestion "target=$target" digest=other)" 409
    equal "$(submit knowledge action=accept-suggestion "target=$target" "digest=$digest")" 303
    page 'draft?name=pool&digest=other'
    shows 'This draft has changed.'
    lacks "$(<reply)" save-draft
    equal "$(submit "$draft" action=save-draft target=pool digest=other)" 409
    equal "$(submit "$draft" action=save-draft target=pool "digest=$(field digest)")" 303
    saved=$(location)
    [ ! -e memory.md ]
    [ ! -e runbooks/pool ]
    carry
    equal "$(cat memory.md) $(stored revision .actor | xargs)" '- Workers <b>share</b> a pool. board:oncall board:oncall'
    page "$saved"
    shows 'Saved. The runbook is in use.'
    page 'runbook?name=pool'
    shows '[diagnosis]'
}

@test "a running investigation is on the work board, and can be stopped" {
    open_board
    hang_in_mid_run
    page work
    contains "$(sed -n '/id="running"/,/id="finished"/p' reply)" "investigation?id=$RUN"
    page "investigation?id=$RUN"
    shows 'pool exhausted by worker-7'
    equal "$(submit "investigation?id=$RUN" action=stop "target=$(field target)")" 303
    hook-ledger cat -k press >&8
    eventually has_stored 1 report
    exec 8>&-
    page work
    contains "$(sed -n '/id="finished"/,$p' reply)" '>stopped<'
    equal "$(submit '' action=stop "target=$RUN" text=again)" 409
}
