#!/usr/bin/env bats
# Buttons, from the card that a chat received, through the door, to the effect.
# shellcheck disable=SC2016 # Some arguments only look like shell.

load press

setup() { press_setup; }

@test "an ack pressed in each chat is made in the name of whoever pressed" {
    channel slack s && channel telegram t && channel mattermost m
    fire
    equal "$(press s Ack U42)" 200
    equal "$(stored press '[.action, .target, .episode, .actor, .channel, .title]')" \
        "[\"ack\",\"$EPISODE\",\"$EPISODE\",\"slack:U42\",\"s\",\"Queue is long\"]"
    fire '{rule: "Second", fingerprint: "f2"}'
    equal "$(press t Ack 7000000001)" '200 Acknowledged.'
    fire '{rule: "Third", fingerprint: "f3"}'
    equal "$(press m Ack k3x)" '200 Acknowledged.'
    hook-run
    equal "$(stored ack '.rule + " " + .actor')" \
        $'QueueLong slack:U42\nSecond telegram:7000000001\nThird mattermost:k3x'
    equal "$(stored delivery 'select(.card_kind == "confirmation").channel')" s
    contains "$(cat chats/s)" '(slack:U42) pressed \"Acknowledge\". Acknowledged.'
    fire '{level: "high"}'
    equal "$(stored event .held | tail -n 1)" acked
    [ ! -e chats/fetched ]
}

@test "a press starts the pipeline by itself" {
    channel telegram t
    fire
    sed -i 's/start = none/start = hook-run/' "$HOOK_CONFIG" && at
    press t Noise 1
    eventually has_stored 1 ruling
    equal "$(stored ruling '[.ruling, .actor, .inferred]')" '["noise","telegram:1",false]'
}

@test "a silence lasts as long as its button said, and holds that alert alone" {
    configure <<<'button-silence = 90m'
    channel telegram t
    fire '{rule: "Queue \"a\\b\", x=~y"}'
    equal "$(chat labels t)" 'Acknowledge|Silence 1h 30m|Follow up|Useful|Noise'
    sed -i 's/90m/5m/' "$HOOK_CONFIG" && at 2026-03-01T09:10:00Z
    equal "$(press t Silence 1)" '200 Silenced.'
    hook-run
    equal "$(stored silence '[.owner, .ends_at]')" '["telegram:1","2026-03-01T10:40:00Z"]'
    alert '{rule: "Queue \"a\\b\", x=~y", level: "high"}'
    fire '{rule: "Queue \"a\\b\", x=~y", fingerprint: "f2"}'
    equal "$(stored event .held)" $'null\nsilenced\nnull'
}

@test "a button's terms are spelt as 0.1.0 spelt them, or those that it sent would no longer work" {
    channel telegram t
    fire '{title: "\u001b[1mQueue\b"}'
    contains "$(sql 'SELECT terms FROM offers')" '"\u001B[1mQueue\b"'
    equal "$(press t Ack 1)" '200 Acknowledged.'
}

@test "a callback without the platform's credential stores nothing" {
    channel slack s && channel telegram t && channel mattermost m
    fire
    equal "$(press s Ack U1 --secret wrong)" 401
    equal "$(press s Ack U1 --age 301)" 401
    equal "$(press t Ack 1 --secret wrong)" 401
    token=$(chat token m Ack) other=$(chat token m Noise)
    equal "$(press m Ack u --token "${token:0:49}")" 401
    equal "$(press m Ack u --token "${token:0:49}${other:49}")" 401
    for platform in slack telegram mattermost; do
        equal "$(ask "/press/$platform" -d "{\"user_id\":\"u\",\"context\":{\"token\":\"$(chat token t Ack)\"}}")" 401
        equal "$(ask "/press/$platform")" 405
    done
    equal "$(count press)" 0
}

@test "either of two callback secrets will do, and one that cannot be read is a 503" {
    channel telegram t && configure <<<'callback-secret-file = next'
    echo newer >next
    fire
    equal "$(press t Ack 1 --secret newer)" '200 Acknowledged.'
    equal "$(press t Noise 1)" '200 Recorded as noise.'
    rm next
    equal "$(press t Useful 1)" 503
}

@test "a token counts only unaltered, and with the secret of its own channel" {
    channel telegram t && channel telegram other different && channel telegram twin
    fire
    token=$(chat token t Ack)
    for wrong in "${token:0:16}n${token:17}" "${token:0:17}$(tr 0-9a-f 1-9a-f0 <<<"${token:17}")" short; do
        contains "$(press t Ack 1 --token "$wrong")" 'not known here'
    done
    contains "$(press other Ack 1 --secret different --token "$token")" 'not known here'
    sql "UPDATE offers SET expires_at = expires_at + 1 WHERE name = '${token:0:16}'"
    contains "$(press t Ack 1)" 'not known here'
    hook-run
    equal "$(count ack)$(count reject)" 00
    equal "$(press twin Ack 1)" '200 Acknowledged.'
    equal "$(stored press .channel | tail -n 1)" twin
}

@test "a resent press acts once, and a second person is told who was first" {
    channel telegram t
    fire
    equal "$(press t Silence 1 --delivery d)" '200 Silenced.'
    equal "$(press t Silence 1 --delivery d)" '200 Silenced.'
    equal "$(count press)" 1
    equal "$(press t Silence 2)" '200 this button was already used, at 2026-03-01T09:00:00Z by telegram:1'
    hook-run
    hook-ledger feed | hook-judge | hook-approve | hook-ledger >/dev/null
    equal "$(count silence)$(count reject)" 10
}

@test "Slack, which shows no reply, gets one card that says why a press was refused" {
    configure <<<'button-life = 2h'
    channel slack s && channel slack elsewhere
    fire
    at 2026-03-01T11:00:00Z
    before=$(wc -l <chats/s)
    equal "$(press s Follow U1 --delivery d)$(press s Follow U1 --delivery d)" 200200
    hook-run && hook-run
    equal "$(stored press '[.action, .wanted]') $(count report)" '["refused","follow-up"] 0'
    equal "$(stored reject '[.channel, .actor, .episode, .reason]')" \
        "[\"s\",\"slack:U1\",\"$EPISODE\",\"this button expired at 2026-03-01T11:00:00Z\"]"
    equal "$(wc -l <chats/s) $(wc -l <chats/elsewhere)" "$((before + 1)) $before"
    said_in s 'expired at 2026-03-01T11:00:00Z'
}

@test "once the alert has ended it can be ruled on, but not acknowledged or silenced" {
    channel mattermost m
    fire && recover
    equal "$(press m Ack u)" '200 Nothing was done: the alert has ended'
    equal "$(press m Silence u)" '200 Nothing was done: the alert has ended'
    equal "$(press m Useful u)" '200 Recorded as useful.'
    hook-run
    equal "$(count ack)$(count silence) $(stored ruling .ruling)" '00 useful'
}

@test "a press that the recovery overtook is refused by the pipeline, with a card" {
    channel slack s
    fire
    alert '{status: "resolved"}'
    equal "$(press s Silence U1)" 200
    hook-run
    equal "$(count silence) $(stored reject .reason)" '0 the alert has ended'
    contains "$(cat chats/s)" 'he alert has ended'
    lacks "$(cat chats/s)" Silenced
}

@test "a press counts as the door stored it, never as stdin tells it" {
    channel telegram t
    fire
    press t Noise 1
    stored press '.action = "ack" | .actor = "forged", (.id = "invented" | .action = "silence")' |
        hook-judge >/dev/null
    equal "$(count ack)$(count silence) $(stored ruling '[.ruling, .actor]')" '00 ["noise","telegram:1"]'
}

@test "a press that cannot be stored gets a 503, and its button still works afterwards" {
    sed -i 's/^start = none/&\npatience = 50ms/' "$HOOK_CONFIG"
    channel telegram t && channel webhook w
    fire
    feed_from_pipe sqlite3 state/ledger.db
    echo "BEGIN IMMEDIATE; SELECT 'locked';" >&8
    eventually grep -q locked out
    equal "$(press t Ack 1 --delivery d) $(confirm "$(chat link w Noise)")" '503 503'
    contains "$(cat reply)" 'try again'
    exec 8>&-
    wait "$PID"
    equal "$(press t Ack 1 --delivery d) $(confirm "$(chat link w Noise)")" '200 Acknowledged. 200'
}

@test "what is no press of ours is answered and not stored" {
    channel slack s && channel telegram t
    fire
    equal "$(press s Ack U1 --opens "$CHAT/slack/fetched")$(press s Ack U1 --token another-app)" 200200
    secret='X-Telegram-Bot-Api-Secret-Token: hush-hush'
    equal "$(ask /press/telegram -H "$secret" -d '{"update_id":2,"message":{"text":"hi"}}')" 200
    equal "$(ask /press/telegram -H "$secret" -d 'not JSON')" 400
    equal "$(press s Ack 'U1 approver')" 400
    head -c 1100000 /dev/zero >large
    equal "$(ask /press/telegram -H "$secret" --data-binary @large)" 413
    equal "$(ask /press/mattermost -d '{}')" 404
    equal "$(count press)" 0
    [ ! -e chats/fetched ]
}

@test "fetching a link does nothing; its form acts, once, in nobody's name" {
    channel webhook w
    fire
    link=$(chat link w Silence)
    equal "$(visit "$link" --head)$(visit "$link?text=x&confirm=yes")$(visit "$link/")" 200200200
    contains "$(cat reply)" '<button>Silence 1h</button>'
    equal "$(count press)" 0
    equal "$(confirm "$link" $' new disks\r\n+ 100% ')" 200
    equal "$(confirm "$link")$(visit "$link")" 410410
    contains "$(cat reply)" 'already used'
    hook-run
    equal "$(count press) $(stored silence '[.owner, .reason]')" '1 ["link:w","new disks\n+ 100%"]'
}

@test "twenty confirmations at once store one press" {
    channel webhook w
    fire
    link=$(chat link w Noise)
    for _ in {1..20}; do
        printf 'POST %s HTTP/1.1\r\nHost: door\r\nContent-Length: 0\r\n\r\n' "${link#"$URL"}" | hook-recv >>replies &
        doors+=($!)
    done
    wait "${doors[@]}"
    equal "$(grep -c '^HTTP/1.1 200' replies) $(grep -c '^HTTP/1.1 410' replies) $(count press)" '1 19 1'
}

@test "a follow-up's question reaches the investigator, unless it is too long" {
    channel webhook w
    fire
    equal "$(confirm "$(chat link w Follow)" "$(printf '%09000d' 0)")" 413
    equal "$(confirm "$(chat link w Follow)" 'Wer füllt die Platte?')" 200
    equal "$(stored press '[.action, .episode, .text]')" "[\"follow-up\",\"$EPISODE\",\"Wer füllt die Platte?\"]"
    hook-run
    equal "$(stored report '[.episode, .question]')" "[\"$EPISODE\",\"Wer füllt die Platte?\"]"
}

@test "the page shows an alert's markup as text, and allows nothing but its own style" {
    channel webhook w
    fire '{title: "<script>alert(1)</script> \u202e&", labels: {"<i>": "\"><img src=x>"}}'
    visit "$(chat link w Ack)"
    contains "$(cat reply)" '&#60;script&#62;alert(1)'
    contains "$(cat reply)" '&#34;&#62;&#60;img'
    run -1 grep -E "<(script|img|i)\\b|$(printf '\342\200\256')|$(chat token w Ack)" reply
    style=$(sed -n 's|<style>\(.*\)</style>|\1|p' reply | python3 -S -c 'import base64, hashlib
print(base64.b64encode(hashlib.sha256(input().encode()).digest()).decode())')
    contains "$(cat reply.head)" "Content-Security-Policy: default-src 'none'; style-src 'sha256-$style';"
    contains "$(cat reply.head)" 'Referrer-Policy: no-referrer'
    contains "$(cat reply.head)" 'Cache-Control: no-store'
}

@test "a link dies with its time, its channel or the node's key, and then shows nothing of the alert" {
    channel webhook w
    fire
    link=$(chat link w Ack)
    at 2026-03-02T08:59:59Z && equal "$(visit "$link")" 200
    at 2026-03-02T09:00:00Z && equal "$(confirm "$link")" 410
    lacks "$(cat reply)" Queue
    sed -i 's/channel w/channel v/' "$HOOK_CONFIG"
    at 2026-03-01T09:00:00Z && equal "$(confirm "$link")" 404
    sed -i 's/channel v/channel w/' "$HOOK_CONFIG"
    at && equal "$(visit "$link")" 200
    rm state/node.key
    equal "$(confirm "$link")$(visit "$URL/press/")$(count press)" 4044040
}

@test "-n shows the buttons as the ledger would keep them, and reads no key" {
    channel mattermost m && channel slack s && channel webhook w
    propose "touch mended"
    hook-ledger cat >input
    hook-notify -n <input | jq -r .body | sort >previews
    [ ! -e state/node.key ]
    contains "$(cat previews)" 'Approve: touch mended'
    hook-notify <input >/dev/null
    equal "$(stored delivery .body | sort)" "$(cat previews)"
}

@test "a button's command does what the button does" {
    channel webhook w
    fire '{rule: "It'\''s $(touch x)"}'
    jq -r '.message | .. | objects | select(.action? | IN("ack", "silence", "noise")).command' chats/w | sh >/dev/null
    equal "$(stored ack .episode) $(stored ruling .ruling)" "$EPISODE noise"
    fire '{rule: "It'\''s $(touch x)", level: "critical"}'
    equal "$(stored event .held | tail -n 1)" silenced
    [ ! -e x ]
}

@test "a digest's one button acknowledges each of its alerts that still fires" {
    channel telegram t
    at
    for n in 1 2 3 4 5 6; do alert "{fingerprint: \"f$n\"}"; done
    hook-run
    at 2026-03-01T09:10:00Z && hook-run
    listed=$(chat labels t 'Acknowledge all')
    alert '{fingerprint: "f6", status: "resolved"}' && hook-run
    equal "$(press t 'Acknowledge all' 1)" '200 Acknowledged.'
    hook-run
    equal "$(count ack)" "$((${listed##* } - 1))"
    lacks "$(stored ack .fingerprint)" "$(stored event 'select(.status == "resolved").fingerprint')"
}

@test "without a public-url, or without the node's key, the card still goes, with commands" {
    channel webhook w
    echo damaged >state/node.key
    fire 2>errors
    contains "$(cat errors)" 'node.key is damaged'
    sed -i /public-url/d "$HOOK_CONFIG" && rm state/node.key
    fire '{rule: "Second", fingerprint: "f2"}'
    equal "$(wc -l <chats/w)" 2
    lacks "$(cat chats/w)" /press/
    said_in w "hook-judge ack $EPISODE"
}

@test "no token, proof or secret reaches the ledger or a log" {
    channel slack s && channel telegram t && channel mattermost m && channel webhook w
    fire
    press s Ack U1 && press s Ack U2 && press t Noise 1 && press m Useful u
    press s Noise U1 --secret wrong && confirm "$(chat link w Silence)"
    hook-run 2>run.log
    equal "$(count press) $(count reject)" '5 1'
    grep -ohE '[0-9a-f]{16}[a-z][0-9a-f]{32,}' chats/[stmw] | grep -oE '.{15}$' | sort -u >secrets
    [ "$(wc -l <secrets)" -ge 20 ]
    echo hush-hush >>secrets
    sql .dump >dump
    run -1 grep -lFf secrets dump ./*.log
}
