#!/usr/bin/env bats
# The keys of channels, and the types that need no hosted platform.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; $ is for jq and the configuration.

load channel

# refused LINE MESSAGE KEY... checks a [channel x] of those keys, which start on line 2.
refused() {
    printf '%s\n' '[channel x]' "${@:3}" >bad.conf
    run -78 hook-ledger -c bad.conf config
    contains "$output" "bad.conf:$1: $2"
}

script_channel() {
    { echo '#!/bin/sh' && cat; } >bridge
    chmod +x bridge
    configure <<<$'[channel bridge]\ntype = exec\ncommand = ./bridge "two words"'
}

@test "a missing, misplaced or clashing key is an error that names file and line" {
    refused 1 'a discord channel needs "url" or "url-file"' 'type = discord'
    refused 1 'a channel of type telegram needs "chat"' 'type = telegram' 'token = t'
    refused 1 'a channel of type slack needs "url" or "token"' 'type = slack'
    refused 1 'a pagerduty channel needs "routing-key"' 'type = pagerduty'
    refused 3 '"bot-token" needs "channel" beside it' 'type = slack' 'bot-token = t'
    refused 4 'a channel of type wecom has no use for "secret"; it takes: url' 'type = wecom' 'url = u' 'secret = s'
    refused 4 'a channel of type teams has no use for "callback-secret"' 'type = teams' 'url = u' 'callback-secret = s'
    refused 4 '"routing-key" means the same as "key" above' 'type = pagerduty' 'key = a' 'routing-key = b'
    refused 4 'give "command" or "url", but not both' 'type = mail' 'to = a' 'command = c' 'url = u'
    refused 3 'to: "-oQ/tmp" is not a bare address' 'type = email' 'to = a@b, -oQ/tmp'
    refused 4 'from: "a b" is neither' 'type = mail' 'to = a' 'from = a b'
    refused 4 'group: PagerDuty must be sent every alert' 'type = pagerduty' 'key = a' 'group = related'
    refused 3 'fallback: there is no [channel y]' 'type = terminal' 'fallback = y'
    refused 3 'fallback: a channel cannot stand in for itself' 'type = terminal' 'fallback = x'
    for rate in 20 0/1m 20/0s x/1m 20/soon; do
        refused 3 "rate: \"$rate\" is not COUNT/DURATION" 'type = terminal' "rate = $rate"
    done
}

@test "a channel's traits are its platform's, unless it gives a rate or does not group" {
    configure <<'END'
[channel a]
type = Telegram
bot-token = t
chat-id = @ops
[channel b]
type = lark
webhook-url = u
rate = 3 / 10m
group = none
[channel c]
type = pagerduty
integration-key = k
[channel d]
type = terminal
rate = 5/min
END
    equal "$(for name in a b c d; do card | "$COURIER" -n "$name"; done | jq -c .traits | xargs)" \
        "[false,1,20,60000] [true,1,3,600000] [true,1,0,0] [false,0,5,60000]"
}

@test "every example in the manual is a valid configuration" {
    configure < <(sed -n '/^\.Bd -literal/,/^\.Ed/{/^\./!p}' "$ROOT/man/hookline-channels.5")
    run -0 hook-ledger config
    equal "$(sed -n 's/^type = //p' "$HOOK_CONFIG" | sort -u | wc -l)" 14
}

@test "a webhook is signed as Standard Webhooks says, once for each secret" {
    start_webhook
    webhook_channel ops
    configure <<<$'secret = whsec_b25lIGtleQ==\nsecret = YW5vdGhlciBrZXk=\ntoken = sesame'
    HOOK_NOW=2023-11-14T22:13:20Z send ops '{title: "café", buttons: buttons("ack")}'
    equal "$(requests '.headers | [.["webhook-id"], .["webhook-timestamp"], .authorization]')" '["c1","1700000000","Bearer sesame"]'
    equal "$(requests '.headers["webhook-signature"]')" "$(python3 -c 'import base64, hmac, sys
print(*("v1," + base64.b64encode(hmac.digest(key, b"c1.1700000000." + sys.argv[1].encode(), "sha256")).decode()
        for key in (b"one key", b"another key")))' "$(requests .body)")"
    equal "$(requests '.card.buttons[0].token')" T0kenack9
    lacks "$(result .body)" T0ken
    configure <<<'secret = not base64!'
    send ops
    equal "$(result .outcome) $(wc -l <hooks/requests)" "channel-failed 1"
    contains "$(result .error)" "secret: it must be whsec_ followed by base64"
}

@test "exec gives its command the card and the thread, with no shell between" {
    script_channel <<<'echo "$1" >argument; cat >>got; echo post-7'
    send bridge '{title: "$(touch made) `touch made`"}'
    send bridge '{kind: "recovery", buttons: buttons("ack")}' "$(result .message)"
    equal "$(jq -c '[.kind, .thread, .buttons[0].token]' got | xargs)" "[verdict,null,null] [recovery,post-7,T0kenack9]"
    equal "$(cat argument)" "two words"
    [ ! -e made ]
}

@test "a command's exit status says whether to try again, and its last words say why" {
    script_channel <<<'echo noise >&2; echo "no route to https://sms.example.com/key with $SMS_KEY" >&2; exit "$(jq .status)"'
    configure <<<$'[channel other]\ntype = webhook\nurl = ${SMS_KEY}\n[channel absent]\ntype = exec\ncommand = ./absent'
    SMS_KEY=Sup3rS3cret send bridge '{status: (0, 1, 75, 65)}'
    equal "$(result .outcome | xargs)" "done card-failed channel-failed refused"
    equal "$(result .error | tail -1)" "the command exited 65 (no route to ******** with ********)"
    send absent
    equal "$(result '.outcome + ": " + .error')" "channel-failed: cannot run $PWD/./absent: No such file or directory"
}

@test "a command that hangs is ended with its children, and what it prints never reaches stdout" {
    script_channel <<<'echo chatter; sleep 90 & wait'
    configure <<<'timeout = 200ms'
    run -0 --separate-stderr hook-notify < <(event e1)
    equal "$(jq -r .kind <<<"$output" | xargs)" "event delivery"
    equal "$(picked delivery '.state + ": " + .error')" "retry: the command timed out"
    no_child() { [ -z "$(our_processes sleep)" ]; }
    PATIENCE=20 eventually no_child
}

@test "sendmail gets a well-formed message, and a later one joins its thread" {
    sendmail_channel
    configure <<<'from = "Pager, Zoë" <pager@example.com>'
    send mail '{title: "磁盘 =?utf-8?q?x?= full", text: "From here = \n.\nsee https://evil.com", buttons: buttons("ack")}'
    equal "$(cat arguments)" "-i -f pager@example.com -- ops@example.com root@db-1"
    read_mail mail.txt >first
    equal "$(jq -c '[.from, .subject, .["auto-submitted"], .["message-id"]]' first)" \
        '["\"Pager, Zoë\" <pager@example.com>","[CRITICAL] 磁盘 =?utf-8?q?x?= full","auto-generated","'"$(result .message)"'"]'
    contains "$(jq -r .text first)" $'From here =\n.\nsee https'
    contains "$(jq -r .text first)" 'Do ack: https://hook.example.com/press/T0kenack9'
    lacks "$(jq -r .text first)" evil.com
    lacks "$(result '.body | gsub("=\n"; "")')" T0ken
    send mail '{kind: "recovery", id: "c2"}' "$(result .message)"
    equal "$(grep -c -F "$(jq -r '.["message-id"]' first)" mail.txt)" 2
}

@test "the terminal shows a button's command in its place, and which host has recovered" {
    card '{kind: "recovery", buttons: buttons("ack")}' | "$COURIER" none 2>shown >results
    equal "$(grep '^\$' shown)" $'$ hook-ledger trace p1\n$ hook-do ack'
    contains "$(cat shown)" host=db-1
}
