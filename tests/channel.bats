#!/usr/bin/env bats
# Every hosted platform, against tests/helpers/platforms.py.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; $ is for jq and the configuration.

load channel

setup() { common_setup && start_platforms; }

HOSTILE='"@channel @here @everyone @all <!channel> <@U1> <@123> <at user_id=\"all\">x</at> <a href=\"x\">y</a>"
    + " *EVIL* **EVIL** _EVIL_ ~~EVIL~~ ||EVIL|| `EVIL` <b>EVIL</b> </code></pre> {{DATE(EVIL)}} \\*EVIL\\*"
    + " [EVIL](https://evil.com) ![EVIL](//evil.com/a) <https://evil.com|EVIL> https://evil.com/a?b=c"
    + " www.evil.xyz evil.com EVIL.COM (evil.org) x@evil.net mailto:x 10.1.2.3 пример.рф a`evil.com /start #tag"
    + "\n# EVIL\n> EVIL\n- EVIL\n1. EVIL\n---\n```\n@channel evil.com **EVIL**\n````\n\\"'

@test "an alert goes through hook-notify to every platform, and no credential reaches the ledger" {
    run -0 --separate-stderr hook-notify < <(event e1 '{body: "812 waiting", labels: {queue: "mail"}}')
    equal "$stderr" ""
    equal "$(requests .platform | sort)" "$(tr ' ' '\n' <<<"$PLATFORMS" | sort)"
    each '.accepted and (.shown | contains("Queue is long") and contains("812 waiting") and contains("mail"))'
    equal "$(stored delivery .state | uniq -c | xargs)" "11 sent"
    run ! grep -r -e "$KEY" -e SECtest "$HOOK_STATE"
}

@test "every kind of card, and one with nothing in it, is accepted" {
    send_all "$CHATS" '({kind: ("recovery", "report", "digest", "reminder", "test", "unheard-of"), tone: "good",
        sections: [{heading: "Only a heading", text: ""}, {heading: "", text: " \n ", verbatim: true}]}),
        {heading: "", tone: null, title: " ", text: "", labels: null, commands: null, sections: null}'
    equal "$(result .outcome | uniq -c | xargs)" "70 done"
    each .accepted
}

@test "the conclusion comes first, and the labels that say where lead the rest" {
    send_all "$CHATS" '{sections: [{heading: "Why now", text: "It got worse."}, {heading: "Summary", text: "Logs fill it."}],
        labels: {job: "node", instance: "db-1"}}'
    each '.shown | test("(?s)CRITICAL: Disk almost full.*Logs fill it.*94% used.*Why now.*instance=db-1 · job=node"; "p")'
}

@test "an alert's text cannot ping, link or format, wherever on the card it is" {
    send_all "$PLATFORMS" "($HOSTILE) as \$text | {text: \$text}, {labels: {host: \$text}}, {note: \$text},
        {sections: [{heading: \"Said\", text: \$text, verbatim: (true, false)}]},
        (\$text | [.[:150], .[150:300], .[300:]][] | gsub(\"EVIL\"; \"x\") | {title: ., sections: [{heading: ., text: \"x\"}]})"
    each '.accepted and .pings == [] and .links == [] and (.styled | any(contains("EVIL")) | not)'
    equal "$(requests 'select(.shown | contains("https://evil.com/a?b=c")).platform' | sort -u | wc -l)" 11
}

@test "nor can it in the plain form" {
    plan_each markup ''
    send_all "$PLATFORMS" "($HOSTILE) as \$text | {text: \$text[:300], note: \$text[300:], title: \"@here evil.com\"}"
    equal "$(requests 'select(.accepted).platform' | xargs)" "$PLATFORMS"
    each '.pings == [] and .links == [] and (.styled | any(contains("EVIL")) | not)'
}

@test "control characters and marks that reorder text are spelled out" {
    send_all "$CHATS" '{title: "a\u001b[2Jb\nc", text: "d\u202ee\r\nf"}'
    each '.accepted and (.shown | test("x1b.2Jb c") and test("u202ee *\nf") and (test("[\u001b\u202e\r]") | not))'
}

@test "the card's own url is a link only if it is http or https, and cannot leave its markup" {
    send_all "$PLATFORMS" '{url: ("javascript:alert(1)", "https://bank.com@evil.com/", "https://a.com/\nb", "http://")}'
    each '.accepted and .links == [] and .buttons == []'
    forget
    send_all "$PLATFORMS" '{url: "http://prometheus:9090/graph?g0.expr=a) [x](y\"><b>&g0.tab=1"}'
    each '.accepted and .links + [.buttons[].url] ==
        ["http://prometheus:9090/graph?g0.expr=a%29%20%5Bx%5D%28y%22%3E%3Cb%3E&g0.tab=1"]'
}

@test "a card of any size fits every platform at the first try, with its title and conclusion" {
    send_all "$PLATFORMS" '("x", "磁😀", "<&>*_\\", "a.com ", "\n@a\u0001") as $bit |
        ($bit * (3000 / ($bit | utf8bytelength) | floor)) as $text |
        {title: ("Title " + $text), text: ("Conclusion " + $text), note: $text,
         url: ("https://a.example.com/" + "x" * (if $bit == "x" then 1900 else 250 end)),
         labels: ([range(10) | {key: "l\(.)", value: $text[:100]}] | from_entries),
         sections: [range(14) | {heading: $text[:100], text: $text, verbatim: (. % 2 == 0)}],
         buttons: buttons("ack", "silence", "follow-up", "useful", "noise")}'
    equal "$(requests .platform | wc -l)" 55
    each '.accepted and .pings == [] and (.shown | contains("Title") and contains("Conclusion") and (contains("\ufffd") | not))'
    each '.body | contains("T0kenack9")'
}

@test "when a report is cut, its evidence gives way to what was concluded" {
    send_all "$CHATS" '{kind: "report", sections: ([range(30) | {heading: "Saw \(.)", text: ("line\n" * 400), verbatim: true}]
        + [{heading: "Inferred", text: "Rotation stopped."}, {heading: "Not known", text: "Who stopped it."}])}'
    each '.accepted and (.shown | contains("Saw 0") and contains("Rotation stopped.") and contains("Who stopped it.")
        and test("The ledger has [0-9]+ more parts"))'
}

@test "buttons are links, most important first; without any, the commands are shown" {
    send_all "$PLATFORMS" '{buttons: buttons("ack", "silence", "follow-up", "useful", "noise")}'
    each '.accepted and ([.buttons[].url] + .links | map(ltrimstr("https://hook.example.com/press/"))) as $all |
        $all == (["T0kenack9", "T0kensilence9", "T0kenfollowup9", "T0kenuseful9", "T0kennoise9"] | .[:($all | length)])
        and ($all | length) == (if .platform == "ntfy" then 3 else 5 end)'
    each '.platform == "pagerduty" or (.shown | contains("hook-ledger") | not)'
    equal "$(requests 'select(.platform == "ntfy").body | fromjson | [.actions[].action]')" '["http","http","view"]'
    forget
    send_all "$CHATS"
    each '.buttons == [] and (.shown | contains("hook-ledger trace p1"))'
}

@test "a command is shown fit to be pasted, or not at all" {
    send_all "$CHATS" '{commands: ["hook-judge silence rule=evil.com", "hook-approve approve --key ~/.ssh/id_ed25519 x1"]}'
    each '(.shown | contains("hook-approve approve --key ~/.ssh/id_ed25519 x1")) and (.body | contains("\u200b") | not)
        and .links == []'
}

@test "through hook-notify, cards get working buttons and threads, and the ledger gets no token" {
    configure <<<$'[notify]\npublic-url = https://hook.example.com'
    for name in slack-bot telegram mattermost; do amend "$name" 'callback-secret = s'; done
    event e1 | hook-judge | hook-notify >/dev/null
    each '.accepted and (.buttons + .links | length >= 3)'
    requests '(.buttons[] | .token // .url), .links[] | sub(".*/"; "")' >tokens
    run ! grep -F -f tokens <(hook-ledger cat)
    forget
    event e2 '{status: "resolved"}' | hook-judge | hook-notify >/dev/null
    equal "$(requests 'select(.body | test("thread_ts|reply_parameters|\"resolve\"")).platform' | sort | xargs)" \
        "pagerduty slack-bot telegram"
}

@test "with a callback-secret, Slack, Telegram and Mattermost carry the token and no link" {
    for name in slack slack-bot telegram mattermost; do amend "$name" 'callback-secret = s'; done
    send_all "slack slack-bot telegram mattermost" '{buttons: buttons("ack", "silence", "silence")}'
    each '.accepted and .links == [] and [.buttons[].token] == ["T0kenack9", "T0kensilence9", "T0kensilence9"]'
    equal "$(result '.traits[1]' | uniq)" 2
    equal "$(requests 'select(.platform == "mattermost").body | fromjson.attachments[0].actions[0].integration.url')" \
        'https://hook.example.com/press/chat'
    lacks "$(result .body)" T0ken
}

@test "a button whose address Telegram and Discord would refuse becomes a link in the text" {
    send_all "telegram discord" '{buttons: (buttons("ack") | .[0].url = "http://pager/press/T0kenack9")}'
    each '.accepted and .links == ["http://pager/press/T0kenack9"]'
}

@test "an approve button comes only with every step whole, and otherwise the commands do" {
    local proposal='{kind: "proposal", buttons: buttons("approve", "reject"), commands: ["hook-approve approve x1"]}'
    local step='"find /var/log/app -name *.gz -o -name [a]_* -delete " + "-true " * 230 + "END"'
    send_all "$CHATS" "$proposal + {text: (\"Words. \" * 400), sections: [step($step), {heading: \"Risk\", text: (\"Some. \" * 500)}]}"
    each ".accepted and (.body | contains(\"T0kenapprove9\")) and (.shown | contains($step))"
    forget
    send_all "$CHATS" "$proposal + ({sections: [range(15) | step(\"echo \" + \"x\" * 2900)]}, {sections: [step(\"echo a [...]\")]}, {})"
    each '.accepted and (.body | contains("T0kenreject9") and (contains("T0kenapprove9") | not))
        and (.shown | contains("hook-approve approve x1"))'
}

@test "the body that is kept is the one sent, but for its credentials, and a dry run reads no secret" {
    send_all "$PLATFORMS" '{text: ("磁盘 " * 900), buttons: buttons("ack", "silence")}'
    equal "$(result .body)" "$(requests '.body | gsub("T0kenack9"; "*" * 9) | gsub("T0kensilence9"; "*" * 13) |
        sub("(?<name>\"(sign|routing_key|topic)\":)\"[^\"]*\""; .name + "\"********\"")')"
    result .body | grep -v timestamp >sent
    sed -i "s/$KEY/\${UNSET}/" "$HOOK_CONFIG"
    forget
    equal "$(for name in $PLATFORMS; do "$COURIER" -n "$name" <cards; done | jq -r .body | grep -v timestamp)" "$(cat sent)"
    [ ! -s hooks/requests ]
}

@test "a card refused for its markup goes once more, short and plain, and no more than once" {
    plan_each markup ''
    send_all "$PLATFORMS" '{text: ("word " * 500), buttons: buttons("ack")}'
    equal "$(result .outcome | xargs) $(requests .accepted | xargs)" "$(for_each 'done') $(for_each 'false true')"
    each '(.accepted | not) or (.shown | length < 700 and contains("Disk almost full"))'
    lacks "$(result .body)" press/
    forget
    plan_each markup markup
    send_all "$PLATFORMS"
    equal "$(result .outcome | xargs) $(wc -l <hooks/requests)" "$(for_each refused) 22"
}

@test "a wrong credential or a vanished hook is refused at once, with a cause and without the secret" {
    sed -i "s/$KEY/0ld-and-Rev0ked/" "$HOOK_CONFIG"
    send_all "$PLATFORMS"
    equal "$(requests .platform | xargs)" "$PLATFORMS"
    equal "$(result '.outcome + ": " + (.error | sub(" \\(.*"; ""))')" "refused: the hook is gone, or the url is wrong
refused: the credential was refused
refused: the token was refused
refused: the hook is gone, or the url is wrong
refused: the credential was refused
refused: the hook is gone, or the url is wrong
refused: the bot is gone, or the url is wrong
refused: the bot is gone, or the url is wrong
refused: the bot is gone, or the url is wrong
refused: the credential was refused
refused: the routing key was refused"
    run ! grep -e Rev0ked -e 127.0.0.1 results
}

@test "a wrong signing secret, chat or Slack channel says which it is" {
    sed -i 's/SECtest/SECother/; s/#ops/#gone/; s/-1001234567890/5/' "$HOOK_CONFIG"
    send_all "feishu dingtalk slack-bot telegram"
    equal "$(result .outcome | uniq -c | xargs)" "4 refused"
    contains "$(result .error)" "the secret is wrong, or this host's clock is (19021 sign match fail)"
    contains "$(result .error)" "(310000 sign not match)"
    contains "$(result .error)" "the Slack channel is gone"
    contains "$(result .error)" "the chat is wrong"
}

@test "a 200 from something else is not success, and an outage pauses the channel" {
    plan_each '[200, "<html>Sign in to the guest network</html>"]' '[503, "<html>"]' '[500, ""]' ''
    send_all "$PLATFORMS" '{}, {}, {}, {}'
    equal "$(result .outcome | xargs)" "$(for_each 'card-failed channel-failed card-failed done')"
}

@test "a secret that is unset or has two lines keeps the card, and names file and line" {
    printf 'one\nX-Injected: two\n' >token
    sed -i "s/^token = $KEY/token-file = token/; s/^routing-key = .*/key = \${UNSET}/" "$HOOK_CONFIG"
    send_all "slack-bot pagerduty"
    equal "$(result '.outcome + " " + (.error | sub(".*/"; ""))')" 'channel-failed hookline.conf:7: token: it must be a single line
channel-failed hookline.conf:42: key: ${UNSET} is not set'
    [ ! -s hooks/requests ]
}

@test "a Slack bot and Telegram put later cards in the first one's thread" {
    send slack-bot
    local first
    first=$(result .message)
    equal "$first" 1700000000.0001010
    send slack-bot '{kind: "report", tone: "plain"}, {kind: "recovery", tone: "good"}' "$first"
    equal "$(result .message | uniq)" "$first"
    equal "$(requests '.body | fromjson | [.thread_ts, .reply_broadcast]' | xargs)" "[null,null] [$first,false] [$first,true]"
    forget
    amend telegram 'thread = 5'
    send telegram
    send telegram '{kind: "recovery"}' "$(result .message)"
    equal "$(requests '.body | fromjson | [.message_thread_id, .reply_parameters.message_id]' | xargs)" "[5,null] [5,104]"
}

@test "Telegram follows a group that was upgraded" {
    sed -i 's/-1001234567890/-7/' "$HOOK_CONFIG"
    send telegram
    equal "$(result '[.outcome, (.body | fromjson.chat_id)]')" '["done",-1001234567890]'
}

@test "ntfy takes a topic's own address and a password, and rings by importance" {
    configure <<<$'[channel phone]\ntype = ntfy\n'"url = $SITE/ntfy/s3cret-topic/"$'\nuser = phil\n'"password = $KEY"
    send phone '{}, {importance: "high"}, {tone: "warning"}, {tone: "good"}'
    equal "$(requests '.body | fromjson | "\(.topic):\(.priority)"' | xargs)" "s3cret-topic:5 s3cret-topic:4 s3cret-topic:3 s3cret-topic:2"
    each .accepted
    run ! grep s3cret results
}

@test "PagerDuty keeps one incident an episode, and no other card reopens or resolves it" {
    local others='{kind: ("report", "proposal", "rejection", "execution", "verification", "digest", "reminder", "expiry"),
        tone: ("good", "urgent")}, {kind: "notice", tone: "plain"}, {kind: "escalation", status: "resolved"}'
    send pagerduty "{}, {kind: \"escalation\"}, ($others), {kind: \"ack\"}, {kind: \"recovery\"}, ($others),
        {kind: \"test\", id: \"t1\"}, {kind: \"notice\", id: \"n1\"}, {kind: (\"verdict\", \"recovery\"), episode: null}"
    equal "$(requests .incidents | tr -d '"' | xargs)" "{p1:open} {p1:open} {p1:taken} {p1:closed} {p1:closed,t1:open} \
{p1:closed,t1:open,n1:open} {p1:closed,t1:open,n1:open,f1:open} {p1:closed,t1:open,n1:open,f1:closed}"
    equal "$(result '[.takes, .outcome]' | sort -u | xargs)" "[false,refused] [true,done]"
    equal "$(requests '.body | fromjson.payload | [.severity, .source]' | head -1)" '["critical","db-1"]'
    send slack '{kind: "ack"}'
    equal "$(result .takes)" false
}

@test "Feishu's and DingTalk's signatures match the published rule's vectors" {
    sed -i '0,/SECtest/s//testsecret/' "$HOOK_CONFIG"
    HOOK_NOW=2023-11-14T22:13:20Z send_all "feishu dingtalk"
    contains "$(requests .body)" '"timestamp":"1700000000","sign":"AOc8oJ7//5OlQlfWC3nRL0R+IkuzcD1FKcAyibRK9Q8="'
    contains "$(requests .path)" '&timestamp=1700000000000&sign=aZLLrriXgn05YbwaGR7knYsLeJADjr9NwLaNNKpxh4g%3D'
}
