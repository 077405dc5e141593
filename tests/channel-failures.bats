#!/usr/bin/env bats
# Ten ways in which other notifiers have lost alerts. tests/peers/channels.bats repeats the last
# two against a mail server.
# shellcheck disable=SC2016 # $ is for jq.

load channel

setup() { common_setup && start_platforms; }

only() {
    awk -v name="$1]" '/^\[/ { keep = $2 == name } keep' "$HOOK_CONFIG" >one.conf
    mv one.conf "$HOOK_CONFIG"
}

@test "a < in an alert does not make Telegram refuse it" {
    send telegram '{title: "Disk < 10% left", text: "a <b && c > d &amp; <br>"}'
    each '.accepted and (.shown | contains("Disk < 10% left") and contains("a <b && c > d &amp; <br>"))'
}

@test "a cut never falls inside a tag or an entity, wherever the limit comes" {
    send telegram 'range(24) as $shift | ("x" * ($shift + 1) + " <&> a.com" * 20 + " <&> é😀" * 400) as $text |
        {text: $text, sections: [{heading: "A", text: $text, verbatim: true}, {heading: "B", text: $text}]}'
    equal "$(wc -l <hooks/requests)" 24
    each '.accepted and .links == [] and (.shown | contains("[...]"))'
}

@test "no Slack section passes 3000 characters, nor a header 150, nor a message 50 blocks" {
    send_all "slack slack-bot" '{text: ("x" * (2999, 3000, 3001, 9000))}, {text: ("@a" * 1400)}, {title: ("😀" * (68, 69, 70, 200))},
        {kind: "proposal", buttons: buttons("approve"), sections: [range(60) | step("true")]}'
    equal "$(wc -l <hooks/requests)" 20
    each .accepted
}

@test "being told to slow down loses no card, and each platform's way of stating the wait is read" {
    plan_each busy
    send_all "$PLATFORMS"
    equal "$(result .outcome | uniq)" channel-failed
    equal "$(paste <(requests .platform) <(result .wait) | xargs)" "slack 7000 slack-bot 7000 telegram 12000 discord 1337 \
teams 3000 mattermost 1000 feishu 0 dingtalk 600000 wecom 60000 ntfy 5000 pagerduty 60000"
}

@test "a card is not tried again before the stated wait is over, and is then sent" {
    only telegram
    plan busy
    event e1 | HOOK_NOW=2026-03-01T09:00:00Z hook-notify >/dev/null 2>&1
    HOOK_NOW=2026-03-01T09:00:11Z hook-notify </dev/null >/dev/null
    equal "$(requests .accepted | xargs)" false
    HOOK_NOW=2026-03-01T09:00:13Z hook-notify </dev/null >/dev/null
    equal "$(requests .accepted | xargs)" "false true"
}

@test "a digest of many alerts in Chinese stays within the byte limits of DingTalk, WeCom and Feishu" {
    send_all "dingtalk wecom feishu" '{kind: "digest", title: "500 条告警", text: ("磁盘空间不足，请立即处理。\n" * 500),
        sections: [range(40) | {heading: "主机 \(.)", text: ("数据库*连接数过高 " * 300), verbatim: (. == 1)}]} | ., (.sections |= .[2:])'
    equal "$(wc -l <hooks/requests)" 6
    each '.accepted and (.shown | contains("500 条告警") and contains("磁盘空间不足"))'
}

@test "Teams gets the same card at any host, and an error under a 200 is an error" {
    send teams
    sed -i 's/127.0.0.1/localhost/; s|/workflows/1/|/powerautomate/automations/direct/workflows/1/|' "$HOOK_CONFIG"
    send teams
    each .accepted
    equal "$(requests .body | uniq | wc -l)" 1
    plan '[200, "Webhook message delivery failed with error: HTTP error 429"]'
    send teams
    equal "$(result .outcome)" card-failed
}

@test "a url keeps its percent signs, and a signature is never added to it twice" {
    sed -i "s|access_token=$KEY|&\&timestamp=1\&sign=pasted%3D|" "$HOOK_CONFIG"
    send_all "teams dingtalk" '{}, {}, {}'
    each '.accepted and (.path | contains("sp=%2Ftriggers%2Fmanual%2Frun") or ([scan("sign=")] | length == 1))'
    equal "$(requests 'select(.platform == "dingtalk").body | fromjson.msgUuid' | uniq | wc -l)" 1
}

@test "no line of a mail passes 998 bytes" {
    sendmail_channel
    send mail '{title: ("é" * 150, "x" * 300), text: ("y" * 3000), url: ("https://a.example.com/" + "z" * 1900)}'
    equal "$(result .outcome | xargs)" "done done"
    equal "$(awk 'length > 78' mail.txt)" ""
    contains "$(read_mail mail.txt | jq -r .text)" "$(printf 'y%.0s' {1..3000})"
}

@test "no bare CR or LF, and no lone dot, gets from an alert into a mail" {
    configure <<<$'[channel mail]\ntype = mail\nurl = smtp://127.0.0.1:1\nto = ops@example.com'
    card '{title: "a\r\nBcc: x@evil.com\rb", text: "one\rtwo\nthree\r\n.\r\nfour"}' | "$COURIER" -n mail >results
    equal "$(result '.body | gsub("\r\n"; "") | test("[\r\n]")')" false
    equal "$(result '.body | test("\n(Bcc|\\.)")')" false
}
