#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031,SC2016 # bats sets stderr; dollars in quotes are money.

load judge
load fix

# stages RULE prints the words of that rule's newest row; text VERB... prints for people, on one line.
stages() { hook-ledger board | jq -rs --arg rule "$1" 'first(.[] | select(.rule == $rule)) | [.stages[].text] | join(",")'; }
sentence() { hook-ledger board --text | head -n 1; }
text() { hook-ledger "$@" --text | tr -s ' \n' ' '; }
steps() { hook-ledger why "$1" | jq -r '[.paged, (.steps[] | "\(.name):\(.result)")] | join(" ")'; }
ids() { hook-ledger "$@" | cut -d'"' -f8 | paste -sd' '; }
PASSED='test:firing repeat:pass silenced:pass inhibited:pass flapping:pass rule:high quiet:pass'

@test "the board follows an episode from its alert to a fix that held" {
    clock 09:00:00
    allowed "$PWD/mend"
    hook-ledger cat -k event | hook-notify >/dev/null 2>&1
    equal "$(sentence)" "Waiting on you: 1 fix to decide on."
    equal "$(stages QueueLong)" "1 alert,high,sent,reported,awaited,firing,proposed"
    approve
    event again | hook-judge >/dev/null
    equal "$(sentence)" "Nothing waits on you."
    equal "$(stages QueueLong)" "2 alerts,high,sent,reported,approved,firing,ran"
    recover >/dev/null
    equal "$(stages QueueLong)" "2 alerts,high,sent,reported,approved,resolved,holding"
    equal "$(hook-ledger stats | jq .fixes.held)" 0
    clock 09:31:00
    hook-approve </dev/null >/dev/null
    equal "$(stages QueueLong)" "2 alerts,high,sent,reported,approved,resolved,held"
    equal "$(hook-ledger stats | jq -c '[.fixes.held, .closed[], .interruptions_per_episode == 1]')" '[1,1,0,0,true]'
    contains "$(text audit)" "fix by oncall on"
    contains "$(text trace --bytes "$(hook-ledger board | jq -r '.short // empty')")" "| mended"

    propose_for other "$PWD/mend"
    hook-approve reject "$PROPOSAL"
    equal "$(sentence)" "Waiting on you: 1 alert to acknowledge."
    equal "$(stages other)" "1 alert,high,no card,reported,awaited,firing,rejected"
}

@test "an alert stops waiting when it is acknowledged, silenced, called noise or routed nowhere" {
    clock 09:00:00
    configure <<<$'[route lab]\nmatch = instance=db-4\nto = none'
    { alerts 1 5 '{rule: "R\(.)"}' && alerts 6 6 '{level: "low"}'; } | deliver
    equal "$(sentence)" "Waiting on you: 4 alerts to acknowledge."
    hook-judge ack R1
    hook-judge silence labels.instance=db-2 importance=high rule=R2
    hook-judge silence instance=db-5 importance=low
    hook-judge rule "$(hook-ledger cat -k event rule=R3 | jq -r .episode)" noise
    equal "$(hook-ledger board --waiting | jq -r '.rule // .waiting.total' | xargs)" "1 R5"
    equal "$(hook-ledger board --disputed | jq -r '.rule // empty')" R3
    equal "$(hook-ledger board --open --limit 2 | jq -r '.rule // .more' | xargs)" "true DiskFull R5"
    equal "$(stages R4)" "1 alert,high,dropped,-,-,firing,-"
    contains "$(text why e4)" "Not paged. A route sent it nowhere, on purpose."
}

@test "why goes through the gates, the routes, the group and each delivery" {
    clock 09:00:00
    start_webhook
    for name in ops pager gone; do webhook_channel $name; done
    configure <<'END'
[route pages]
match = level=critical
to = pager
[route lost]
match = rule=Lost
to = gone
stop = yes
[route rest]
to = ops
[inhibit site]
source = rule=SiteDown
target = rule=Link
END
    echo 404 >hooks/gone.reply
    echo 500 >hooks/pager.reply
    hook-judge silence --owner oncall --reason 'new disks' rule=Hushed
    { alerts 1 3 && event lost '{rule: "Lost", fingerprint: "l"}' && event hushed '{rule: "Hushed", fingerprint: "h"}' &&
        event site '{rule: "SiteDown", title: "No site", fingerprint: "s", level: "critical"}' &&
        event link '{rule: "Link", fingerprint: "k"}' && event again; } | deliver
    equal "$(steps e1)" "true $PASSED pages:no match lost:no match rest:matched ops:alone ops:sent"
    equal "$(steps e3)" "true $PASSED pages:no match lost:no match rest:matched ops:folded ops:sent"
    contains "$(steps lost)" "lost:matched gone:dead"
    contains "$(steps site)" "pager:retry"
    equal "$(steps again)" "false test:firing repeat:held"
    contains "$(text why hushed)" 'Not paged. It was silenced by oncall, with rule=Hushed, until 2026-03-01T10:00:00Z (new disks).'
    contains "$(text why link)" 'Not paged. It was inhibited by "No site".'
    contains "$(sentence)" "1 card that could"

    # An episode is explained by the firing that was let through, and a card's id leads to its story.
    read -r episode card < <(hook-ledger trace e1 | jq -r 'select(.card) | "\(.episode) \(.card)"')
    equal "$(steps "$episode")" "$(steps e1)"
    equal "$(hook-ledger trace "${card:0:20}")" "$(hook-ledger trace e1)"
    equal "$(hook-ledger trace e3 | jq -r 'select(.card_kind == "digest").body | fromjson.kind')" digest
    run -66 hook-ledger why "$(ids cat -k silence)"
}

@test "stats count money spent and saved, regrets and last week, and never call an unknown cost 0" {
    start_model
    use_model anthropic
    clock 09:00:00
    plan '{answer: {importance: "low", wake: false}}'
    alerts 1 3 | hook-judge >judged
    read -r cost episode < <(jq -r 'select(.verdict.route == "ai") | "\(.verdict.cost_usd) \(.episode)"' judged)
    contains "$(text why "$episode")" "Not paged. The model said that it need wake nobody."
    hook-judge rule "$episode" useful
    clock 09:01:00
    hook-judge rule "$episode" useful
    equal "$(hook-ledger stats | jq -c --argjson cost "$cost" '[.verdicts.ai, .verdicts["rule-reuse"],
        (.spent.usd / $cost, .saved.usd / $cost | . * 1000 | round), .disagreements.lowered, .held.quiet,
        .rulings.regrets, .noisiest[0].rule]')" '[1,2,1000,2000,3,3,1,"DiskFull"]'

    clock 09T09:00:00
    use_model anthropic ''
    alerts 7 8 "{at: \"$HOOK_NOW\"}" | hook-judge >/dev/null
    equal "$(hook-ledger stats | jq -c '[.spent.usd, .spent.text, .saved.text, .alerts, .previous.rulings.regrets,
        .days[-1].spent.usd]')" '[null,"unknown","unknown",2,1,null]'
    contains "$(text board)" "unknown spent in 24h"
    contains "$(text stats --since 30d)" 'spent at least $0.0'
    contains "$(hook-ledger metrics)" 'hookline_unpriced_calls_total{program="judge"} 1'
}

@test "a period counts each of its hours once, at both edges and in the days between" {
    clock 09T09:30:00
    for time in 02T09:59:59 02T10:00:00 02T23:59:59 03T00:00:00 08T23:59:59 09T00:00:00 09T09:59:59 09T10:00:00; do
        printf '{"kind":"delivery","id":"%s","at":"2026-03-%sZ","state":"sent"}\n' $time $time
    done | hook-ledger >/dev/null
    equal "$(hook-ledger stats | jq -c '[.interruptions, .previous.interruptions, [.days[-8:][].interruptions]]')" \
        '[6,1,[3,1,0,0,0,0,1,3]]'
}

@test "a flapping alert's recovery closes nothing until it has settled" {
    clock 09:00:00
    configure <<<$'[judge]\nflap-count = 2'
    events 4 '{fingerprint: "f", rule: "Flap", status: (if . % 2 == 0 then "firing" else "resolved" end)}' | hook-judge >/dev/null
    equal "$(stages Flap)/$(hook-ledger stats | jq .closed.recovered)" "1 alert,high,no card,-,awaited,flapping,-/1"
    clock 09:20:00
    tick
    equal "$(stages Flap)/$(hook-ledger stats | jq .closed.without_a_person)" "1 alert,high,no card,-,-,resolved,-/2"
}

@test "cat chooses by time, kind, matchers and words, whether or not the records have been counted" {
    clock 02T12:00:00
    hook-ledger >/dev/null <<'END'
{"kind":"note","id":"a","at":"2026-03-02T11:30:00Z","text":"\u00c9COLE \"x/y\" Disk full","labels":{"team":"db"}}
{"kind":"note","id":"b","at":"2026-03-01T09:00:00Z","text":"full \u0064isk","exit":1}
{"kind":"memo","id":"c","at":"2026-03-02T13:10:00+02:00","text":"disk","more":["full"],"held":true}
{"kind":"memo","id":"d","at":"2026-03-02T10:59:59Z","full":"disk"}
END
    for _ in uncounted counted; do
        equal "$(ids cat --since 1h)/$(ids cat --since 40m)/$(ids cat --until 2026-03-02)" "a c/a/b"
        equal "$(ids cat --since 2026-03-02 -k memo,other)" "c d"
        hook-ledger stats >/dev/null
    done
    equal "$(ids cat -s 'FULL disk')/$(ids cat -s '"disk full"')/$(ids cat -s 'école x/y')" "a b c/a/a"
    equal "$(ids cat team=db)/$(ids cat exit=1)/$(ids cat 'kind=~m.*' held=true)" a/b/c
    for bad in '--since 2026' '--until soon' 'team=~(' nonsense; do
        # shellcheck disable=SC2086 # An option and its value.
        run -64 hook-ledger cat $bad
    done
}

@test "cat misses nothing in a long ledger, follows it, and ends when its reader does" {
    seq 9000 | sed 's/.*/{"kind":"note","id":"n&","at":"2026-03-01T09:00:00Z","pad":"'"$(printf %0200d 0)"'"}/' >notes
    hook-ledger <notes >/dev/null
    hook-ledger cat -k note | cmp - notes
    background bash -c 'hook-ledger cat -f -k event | head -n 2 >followed; touch ended' </dev/null
    event first | hook-ledger >/dev/null
    event second | hook-ledger >/dev/null
    eventually test -e ended
    equal "$(cut -d'"' -f8 followed | xargs)" "first second"
}

@test "audit has every tool call, refusal and unanswered intent, and no model call" {
    hook-ledger >/dev/null <<'END'
{"kind":"call","id":"asked","at":"2026-03-01T09:00:00Z","who":"probe","what":"model","model":"m"}
{"kind":"intent","id":"kept","at":"2026-03-01T09:00:00Z","call":"ran","input":{"command":"df"}}
{"kind":"call","id":"ran","at":"2026-03-01T09:00:00Z","who":"probe","what":"run","argv":["df","a b"],"exit":0}
{"kind":"call","id":"denied","at":"2026-03-01T09:00:00Z","who":"probe","what":"run","input":{"command":"a\nb"},"refused":true,"reason":"it writes"}
{"kind":"intent","id":"lost","at":"2026-03-01T09:00:00Z","call":"never","input":{"command":"make"}}
END
    equal "$(ids audit)/$(ids audit --refused)" "ran denied lost/denied"
    contains "$(text audit)" "\$ df 'a b' 09:00:00 probe run: refused denied \$ a\\nb it writes 09:00:00 work node: end unknown lost \$ make"
}

@test "trace --raw gives back the very bytes, and why says what became of a receipt with no event" {
    printf 'caf\xe9\0\r\n' >sent
    printf '{"kind":"receipt","id":"%s","at":"2026-03-01T09:00:00Z","source":"test",%s}\n' \
        coded "\"body_base64\":\"$(base64 sent)\"" plain '"body":"a\u0000b\n"' | hook-ledger >/dev/null
    hook-ledger trace --raw coded | cmp - sent
    hook-ledger trace --raw plain | cmp - <(printf 'a\0b\n')
    run -64 on_terminal '' '' hook-ledger trace --raw plain
    contains "$(text why plain)" "hook-run has not reached it yet"
}

@test "trace counts a long run of repeats, and tells all that is around it" {
    { receipts 1 6 '{title: "Again"}' && receipts 7 7 '{title: "Again", status: "resolved"}'; } |
        while read -r receipt; do hook-ledger <<<"$receipt" | hook-adapt | hook-judge >/dev/null; done
    equal "$(hook-ledger trace --text r1 | awk '/^[0-9][0-9]:/ { print $2 ($2 == "repeats" ? $3 : "") }' | xargs)" \
        "receipt event receipt event repeats4 receipt event"
    equal "$(hook-ledger trace --text --bytes r1 | grep -c 'body of r.$')" 7
}

@test "the report of a burst is in the row and the story of each of its episodes" {
    alerts 1 2 | hook-judge >judged
    read -r first second < <(jq -r .episode judged | xargs)
    event shared "{kind: \"report\", outcome: \"done\", episode: \"$first\", episodes: [\"$first\", \"$second\"]}" |
        hook-ledger >/dev/null
    equal "$(hook-ledger board | jq -r '.report // empty' | xargs)" "shared shared"
    equal "$(hook-ledger trace e2 | jq -r .kind | xargs)" "event report"
}

@test "text fits 80 columns, and nothing in an alert can work the terminal or add a metric" {
    clock 09:00:00
    hook-ledger </dev/null
    series=$(hook-ledger metrics | cut -d' ' -f1)
    event e1 '{title: ("\u001b[2J\nforged " + "a long title " * 20), rule: ("r\"\u001b\n" * 40), body: "\u001b]0;x"}' | deliver
    event odd '{kind: "odd\"kind"}' | hook-ledger >/dev/null
    for verb in board 'why e1' 'trace e1' 'cat -k event' stats; do
        # shellcheck disable=SC2086 # A verb and its operand.
        hook-ledger $verb --text
    done >shown
    equal "$(awk 'length > 80 || /^forged/' shown)" ""
    lacks "$(cat shown && hook-ledger trace --text --bytes e1)" $'\e'
    contains "$(TERM=xterm NO_COLOR='' on_terminal '' '' hook-ledger board)" $'\e[31mfiring'
    equal "$(hook-ledger metrics | cut -d' ' -f1)" "$series"
    contains "$(hook-ledger metrics)" 'hookline_records_total{kind="other"} 1'
}

@test "an upgrade fills the board and counts nothing twice; pruning drops rows and keeps counts" {
    clock 03T09:00:00
    { receipts 1 2 && receipts 3 3 '{title: "Alert 1", status: "resolved"}'; } | hook-ledger >/dev/null
    hook-run 2>/dev/null
    figures() { hook-ledger stats | jq -c 'del(.id)' && hook-ledger metrics | grep _total; }
    before=$(figures) rows=$(hook-ledger board | tail -n +2)
    sql "DROP TABLE spells; DROP TABLE stats_hours; DROP TABLE stats_days; ALTER TABLE stats_position DROP reached;
        DELETE FROM stats WHERE measure > 10 OR hour < 0; UPDATE subjects SET version = 1 WHERE name = 'stats'"
    equal "$(figures)" "$before"
    equal "$(hook-ledger board | tail -n +2)" "$rows"
    HOOK_NOW=2026-03-03T12:00:00Z hook-ledger prune --keep 1h
    equal "$(hook-ledger board | jq -r '.title // empty')/$(sql 'SELECT count(*) FROM spells')" "Alert 2/1"
    equal "$(hook-ledger stats | jq -c 'del(.id)')" "$(head -n 1 <<<"$before")"
    equal "$(hook-ledger why r1 | jq -c '[.paged, .answer]')" '[null,"That is no longer known: its records were pruned."]'
}
