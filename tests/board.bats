#!/usr/bin/env bats
# hook-board through curl, and so with no JavaScript. Every fix appends to a file in the test's folder.
# shellcheck disable=SC2016,SC2154 # Some arguments only look like shell; bats sets stderr.
# shellcheck disable=SC2030,SC2031,SC2153 # Each test sets its own variables, some through board.bash.

load fix
load door
load board

PAGES=('' '?show=waiting' approvals investigations work judge silences knowledge audit
    'audit?show=all' 'audit?show=people' system more 'runbook?name=disk')

# begin [COMMAND] leaves a firing alert with its $EPISODE, $REPORT, $PROPOSAL and $DIGEST, and signs oncall in.
begin() {
    scene "${1:-}"
    alert mail
    carry
    read -r EPISODE REPORT PROPOSAL DIGEST < <(stored proposal '[.episode, .report, .id, .digest] | @tsv')
    start_board
    sign_in oncall
}

decide() { submit "fix?id=$PROPOSAL" "action=$1" "target=$PROPOSAL" "digest=$DIGEST" "${@:2}"; }
records() { sql 'SELECT count(*) FROM records'; }

@test "nothing is readable without signing in, and a token works until it is revoked or replaced" {
    begin
    for address in "${PAGES[@]}" "episode?id=$EPISODE" "record?id=$REPORT" nonesuch; do
        equal "$(ask "/$address" -b "hookline_board=$TOKEN") $(wc -c <reply)" '303 0'
    done
    equal "$(ask /approvals/ -L) $(ask /board/sign-in -L) $(ask /icon.png)" '404 404 200'
    cmp reply "$ROOT/lib/board/icon.png"
    equal "$(ask "/fix?id=$PROPOSAL" -L)" 200
    lacks "$(<reply)" Queue
    next=$(field next)
    equal "$(ask /sign-in -d token=wrong) $(ask /sign-in -d token=) $(ask "/sign-in?token=$TOKEN")" '403 403 200'
    lacks "$(<reply.head)" Set-Cookie
    equal "$(ask /sign-in --data-urlencode "token= $TOKEN"$'\r\n' --data-urlencode "next=$next") $(location)" \
        "303 fix?id=$PROPOSAL"
    grep -q '^Set-Cookie: .*; HttpOnly; SameSite=Lax.$' reply.head
    for next in //example.com https://example.com './\example.com' .//example.com $'./\r\nX: y'; do
        equal "$(ask /sign-in -d "token=$TOKEN" --data-urlencode "next=$next" -H 'X-Forwarded-Proto: https')" 303
        grep -qx $'Location: ./\r' reply.head
    done
    contains "$(<reply.head)" '; Secure'
    run ! grep -rqaF -e "$TOKEN" -e "$(awk '/hookline_board/ {print $7}' jar)" state board.log

    equal "$(hook-board list | jq -c '[.name, .approver, .sessions]')" '["oncall","oncall",7]'
    hook-board revoke oncall
    equal "$(page '') $(decide approve) $(ask /sign-in -d "token=$TOKEN") $(count press)" '303 403 403 0'
    run -66 hook-board revoke oncall
    run -64 hook-board issue 'two words'
    equal "$(stored access '[.action, .holder, .actor] | join(" ")')" \
        "issued board:oncall $(id -un)"$'\n'"revoked board:oncall $(id -un)"
    hook-ledger export --since 1h exported >/dev/null
    grep -rq 'revoked the token of board:oncall' exported

    sign_in oncall
    page 'audit?show=people'
    shows 'revoked the token of board:oncall'
    hook-board issue oncall >/dev/null
    equal "$(page '') $(ask /sign-in -d "token=$TOKEN")" '303 403'
    sign_in oncall
    equal "$(submit '' action=sign-out) $(page '')" '303 303'
}

@test "a session lapses, and the board serves one client on stdin as under inetd" {
    configure <<<$'[board]\nsession-life = 1h\nurl = https://board.example.com/'
    serve() { printf '%s\r\n' "$1 HTTP/1.1" 'Host: b' "$2" '' | cat - <(printf %s "${3:-}") | hook-board; }
    clock 09:00:00
    token=$(hook-board issue oncall)
    [[ $(serve 'POST /sign-in' 'Content-Length: 54' "token=$token") =~ (hookline_board=[0-9a-f]+)\;\ Max-Age=3600.*Secure ]]
    cookie="Cookie: other=1; ${BASH_REMATCH[1]}"
    clock 09:59:59
    contains "$(serve 'GET /' "$cookie")" 'No alert has arrived yet'
    [[ $(serve 'GET /' "$cookie") =~ ETag:\ (\"[0-9a-f]+\") ]]
    known=$'\r\n'"If-None-Match: ${BASH_REMATCH[1]}"
    equal "$(serve 'GET /' "$cookie$known" | statuses) $(serve 'GET /work' "$cookie$known" | statuses)" '304 200'
    clock 10:00:00
    equal "$(serve 'GET /' "$cookie" | statuses)" 303
    equal "$(serve 'POST /sign-in' 'Content-Length: 70000' | statuses) $(serve 'DELETE /' "$cookie" | statuses)" '413 405'

    configure <<<'colour = red'
    run -78 hook-board list
    HOOK_CONFIG=missing.conf run --separate-stderr serve 'GET /' "$cookie"
    equal "$(statuses <<<"$output")" 503
    lacks "$output" missing.conf
    contains "$stderr" missing.conf
}

@test "every page shows markup as text, under a strict policy, and no GET acts" {
    begin
    before=$(records)
    search=$(jq -rn --arg markup "$MARKUP" '$markup | @uri')
    for address in "${PAGES[@]}" "episode?id=$EPISODE" "fix?id=$PROPOSAL" "investigation?id=$REPORT" \
        "record?id=rmailfiring" "audit?show=$search&q=$search" "draft?name=$search" \
        "fix?id=$PROPOSAL&key=$FORM_KEY&action=approve&target=$PROPOSAL&digest=$DIGEST"; do
        equal "$address $(page "$address")" "$address 200"
        cat reply >>pages
        cat reply.head >>heads
    done
    for address in "episode?id=$search" 'fix?id=x' 'investigation?id=x' 'record?id=x' episode \
        'runbook?name=../../hookline.conf' "$search"; do
        equal "$address $(page "$address")" "$address 404"
        cat reply >>pages
    done
    equal "$(records) $(<ran)" "$before "
    grep -qF 'Queue mail is long &#60;img src=x onerror=&#39;document.title=1&#39;&#62;&#34;&#60;/textarea' pages
    run ! grep -E '<img src=x|<script>|href="javascript|\{\{|<style| style=|(src|href)="(https?:)?//' pages
    equal "$(grep -c '^Cache-Control: no-store' heads)" "$(grep -c '^HTTP' heads)"
    equal "$(grep '^Content-Security' heads | sort | uniq -c | tr -d '\r' | xargs)" "$(grep -c '^HTTP' heads) \
Content-Security-Policy: default-src none; style-src self; script-src self; img-src self; connect-src self; \
manifest-src self; form-action self; base-uri none; frame-ancestors none"
    equal "$(grep -v 'listening on' board.log)" ''

    page "investigation?id=$REPORT"
    shows 'The mail queue holds 812.'
    shows '<code>check depth</code>'
    page 'audit?q=holds+812'
    shows 'check depth'
    page 'audit?q=holds+813'
    shows 'There are none.'
}

@test "a form acts only with its session's key and from the board, and only once if sent twice" {
    clock 09:00:00 # However slow the machine, the second form is in time.
    begin
    form="action=follow-up&target=$REPORT&text=Why%3F%0D%0ASay."
    mine=$FORM_KEY
    equal "$(page '' -d "$form") $(page '' -d "$form&key=") $(page '' -d "$form&key=${FORM_KEY%?}x")" '403 403 403'
    for header in 'Sec-Fetch-Site: cross-site' 'Sec-Fetch-Site: same-site' 'Origin: null' 'Origin: http://127.0.0.1'; do
        equal "$(page '' -d "$form&key=$FORM_KEY" -H "$header") $(ask /sign-in -d "token=$TOKEN" -H "$header")" '403 403'
    done
    sign_in reader
    equal "$(page '' -d "$form&key=$mine") $(submit '' action=launch) $(count press)" '403 400 0'
    equal "$(submit "investigation?id=$REPORT" action=follow-up "target=$REPORT" "text=$(printf 'x%09000d' 0)")" 400
    shows ">x$(printf %09000d 0)</textarea>"

    equal "$(page '' -d "$form&key=$FORM_KEY" -H "Origin: $URL") $(page '' -d "$form&key=$FORM_KEY")" '303 303'
    equal "$(stored press '[.action, .actor, .episode, .text]')" "[\"follow-up\",\"board:reader\",\"$EPISODE\",\"Why?\\nSay.\"]"
    carry
    page "investigation?id=$REPORT"
    page "$(link 'investigation\?id')"
    shows '<h1>Why?'
}

@test "only a listed person approves, the pipeline runs the fix, and the board shows that it held" {
    begin
    sign_in reader
    page "fix?id=$PROPOSAL"
    lacks "$(<reply)" 'value="approve"'
    shows "hook-approve approve --key ~/.ssh/id_ed25519 $PROPOSAL"
    equal "$(decide approve)" 409
    shows 'board:reader may not approve'
    carry
    ran ''

    sign_in oncall
    shows '1 fix to decide on'
    page approvals
    page "$(link 'fix\?id')"
    equal "$(field target) $(field digest) $(decide approve)" "$PROPOSAL $DIGEST 303"
    pressed=$(location)
    page "$pressed"
    shows 'waiting for the pipeline'
    ran ''
    carry
    ran one
    page "$pressed"
    shows 'Waiting for the alert to end'
    page work
    contains "$(sed -n '/id="running"/,/id="finished"/p' reply)" 'ran, not yet proved'
    equal "$(stored approval '[.decision, .actor, .via]')" '["approved","oncall","board:oncall"]'
    equal "$(decide reject)" 409
    alert mail resolved
    carry
    page "$pressed"
    shows 'The fix held'
    equal "$(stored press '.wanted // .action' | xargs) $(count reject)" 'approve approve reject 0'
    hook-ledger verify
}

@test "an approval of steps that have since changed is refused, and the new ones are shown" {
    begin
    equal "$(DIGEST=${DIGEST%?}x decide approve)" 409
    shows 'not the one that was on your screen'
    shows '<title>Not done: ' # A screen reader says the title first.
    plan "$PWD/mend two"
    hook-probe follow "$REPORT" 'Again?' >/dev/null
    page "fix?id=$PROPOSAL"
    shows 'See the newer proposal'
    lacks "$(<reply)" 'value="approve"'
    equal "$(decide approve)" 409
    shows 'the proposal has changed'
    shows '<span>two</span>'
    carry
    ran ''
    PROPOSAL=$(field target) DIGEST=$(field digest)

    # The pipeline decides again, and the person hears of it.
    equal "$(decide approve)" 303
    pressed=$(location)
    hook-approve freeze --reason 'A release' >/dev/null
    carry
    page "$pressed"
    contains "$(grep 'notice bad' reply)" 'A release'
    equal "$(decide reject 'text=Not now.')" 303
    carry
    equal "$(stored approval '[.decision, .reason, .proposal]')$(<ran)" "[\"rejected\",\"Not now.\",\"$PROPOSAL\"]"
}

@test "where a rule demands two people, the first is told so, and cannot count twice" {
    configure <<<$'[approver second]\nactor = board:second\n[fix both]\nallow = true\ndemand = two-people'
    begin true
    equal "$(decide approve)" 303
    pressed=$(location)
    carry
    page "$pressed"
    shows 'It needs a second person'
    decide approve text=again
    carry
    equal "$(count execution)" 0
    sign_in second
    page "fix?id=$PROPOSAL"
    shows 'oncall has approved.'
    decide approve
    carry
    equal "$(stored execution '[.outcome, .actor, .endorsed_by]')" '["done","second","oncall"]'
}

@test "when more fixes wait than a page holds, it leads to the rest" {
    begin
    page approvals
    lacks "$(<reply)" 'has the rest'
    alerts 1 50 '{rule: "Queue\(.)"}' >events
    sed -i 's/^for = .*/for = rule=~"Queue.*"/' runbooks/queue/SKILL.md
    hook-judge <events | hook-probe >/dev/null
    page approvals
    equal "$(grep -c 'Review and decide' reply)" 50
    page "$(link '\./\?show=waiting' | cut -c3-)"
    shows "episode?id=$EPISODE"
}

@test "acknowledging, ruling and silencing are presses that the judge acts on" {
    begin
    alert post
    carry
    for action in ack ack-rule noise silence; do
        equal "$(submit "episode?id=$EPISODE" "action=$action" "target=$EPISODE" for=4h 'text=<Known>')" 303
    done
    equal "$(submit silences action=preview 'matchers=queue=~"p.*"')" 200
    shows 'It would cover 1 open episode.<ul><li>Queue post'
    for matchers in 'queue=~"("' 'queue=~".*"' ''; do
        equal "$(submit silences action=silence-matching "matchers=$matchers" for=1h text=Kept)" 400
    done
    shows 'value="Kept"'
    equal "$(submit silences action=silence-matching 'matchers=queue="spam"' for=never)" 400
    equal "$(submit silences action=silence-matching 'matchers=queue="spam"' for=1h)" 303
    equal "$(count press) $(count ack) $(count silence)" '5 0 0'
    carry
    equal "$(stored ack .actor | xargs) $(stored ruling .ruling)" 'board:oncall board:oncall noise'
    equal "$(stored silence '(.ends_at | fromdate) - (.starts_at | fromdate) | . / 3600 | round' | xargs)" '4 1'
    alert spam
    carry
    equal "$(stored event .held | tail -n 1)" silenced

    page silences
    shows '<p>&#60;Known&#62;</p>'
    silence=$(field target)
    equal "$(submit silences action=end-silence "target=$silence")" 303
    carry
    equal "$(hook-judge silence list | jq -r .reason)" '<Known>'
    equal "$(submit silences action=end-silence "target=$silence" text=again)" 409
    equal "$(stored event 'select(.labels.queue == "spam").held' | xargs)" 'silenced null'
}

@test "with a board, link buttons lead to it, and the door's links and ntfy's taps still work" {
    start_webhook
    webhook_channel ops
    configure <<<$'[board]\nurl = https://board.example.com/b/'
    begin
    equal "$(requests '.card.buttons[0] | [.action, .url, .token] | join(" ")')" \
        "ack https://board.example.com/b/episode?id=$EPISODE "$'\n'"ack https://board.example.com/b/episode?id=$EPISODE "$'\n'"approve https://board.example.com/b/fix?id=$PROPOSAL "
    configure <<<$'[channel phone]\ntype = ntfy\nurl = '"$WEBHOOK/topic"
    taps() { event "$1" | hook-judge -n --json | hook-notify -n --json |
        jq -r 'select(.channel == "phone").body | fromjson | .actions[] | "\(.action) \(.url[:32])"' | uniq | xargs; }
    equal "$(taps e8)" 'view https://board.example.com/b/epis'
    sed -i '/^\[channel phone/,$d' hookline.conf

    start_door
    configure <<<$'[notify]\npublic-url = '"$URL"
    alert post firing Other
    carry
    door=$(requests '.card.buttons[0].door // empty' | head -n 1)
    equal "$(ask "${door#"$URL"}" -d '') $(stored press .actor)" '200 link:ops'
    lacks "$(hook-ledger cat)" "${door##*/}"
    configure <<<$'[channel phone]\ntype = ntfy\nurl = '"$WEBHOOK/topic"
    equal "$(taps e9 | tr -d '*')" "http $URL/press/ view https://board.example.com/b/epis"
}

@test "the audit page lists what hook-guard has just decided, with no pipeline to take it in" {
    start_board
    hook-guard <<<'{"tool":"Bash","input":{"command":"ls spooled-folder"}}' >/dev/null
    equal "$(ask /audit)" 303
    [ -s state/spool ]
    sign_in oncall
    equal "$(page audit)" 200
    contains "$(cat reply)" spooled-folder
}
