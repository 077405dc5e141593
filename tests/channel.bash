# For the tests of channels: cards of any shape, a way to send them, and platforms to send them to.
# shellcheck disable=SC2034 # The variables set here are for the test files.

load "${BASH_SOURCE[0]%/*}/pipeline"

KEY=k3y-0f-the-h00k
CHATS='slack slack-bot telegram discord teams mattermost feishu dingtalk wecom ntfy'
PLATFORMS="$CHATS pagerduty"

setup_file() {
    export COURIER=$BATS_RUN_TMPDIR/courier
    [ -x "$COURIER" ] || build_helper courier "$COURIER"
}

# card [JSON] prints a verdict's card with JSON laid over it; JSON may give several.
# There, buttons("ack", ...) makes buttons, and step(TEXT) a proposal's step.
card() {
    jq -cn 'def buttons(actions): [actions | ("T0ken" + gsub("-"; "") + "9") as $token |
            {action: ., label: ("Do " + .), $token, url: "https://hook.example.com/press/\($token)",
             callback: "https://hook.example.com/press/chat", command: "hook-do \(.)"}];
        def step(text): {heading: "Step 1, on db-1", text: text, verbatim: true};
        {kind: "verdict", id: "c1", record: "e1", episode: "p1", fingerprint: "f1", heading: "critical",
         tone: "urgent", importance: "critical", status: "firing", title: "Disk almost full",
         text: "94% used", sections: [], labels: {host: "db-1"}, commands: ["hook-ledger trace p1"]}
        + ('"${1:-"{}"}"')'
}

# send CHANNEL [JSON [THREAD]] sends such cards, and result FILTER tells what came of them.
send() { card "${2:-}" | "$COURIER" "$1" "${@:3}" >results; }
result() { jq -cr "$1" results; }

# The same to each of several channels, with all the results in one file.
send_all() {
    local name
    card "${2:-}" >cards
    for name in $1; do "$COURIER" "$name" <cards; done >results
}

# Starts the platforms, with a channel named for each platform. KEY is the credential.
start_platforms() {
    start_site
    configure <<END
[channel slack]
type = slack
url = $SITE/slack/services/T1/B1/$KEY
[channel slack-bot]
type = slack
url = $SITE/slack-bot/api
token = $KEY
channel = #ops
[channel telegram]
type = telegram
url = $SITE/telegram
token = 12:$KEY
chat = -1001234567890
[channel discord]
type = discord
url = $SITE/discord/api/webhooks/1/$KEY
[channel teams]
type = teams
url = $SITE/teams/workflows/1/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=$KEY
[channel mattermost]
type = mattermost
url = $SITE/mattermost/hooks/$KEY
[channel feishu]
type = feishu
url = $SITE/feishu/hook/$KEY
secret = SECtest
[channel dingtalk]
type = dingtalk
url = $SITE/dingtalk/robot/send?access_token=$KEY
secret = SECtest
[channel wecom]
type = wecom
url = $SITE/wecom/send?key=$KEY
[channel ntfy]
type = ntfy
url = $SITE/ntfy
topic = pages
token = $KEY
[channel pagerduty]
type = pagerduty
url = $SITE/pagerduty/v2/enqueue
routing-key = $KEY
END
}

# amend CHANNEL LINE adds a line to a channel's section.
amend() { sed -i "/^\[channel $1\]/a $2" "$HOOK_CONFIG"; }

# plan LINE... decides the next answers; see platforms.py.
plan() { printf '%s\n' "$@" >>hooks/plan; }

# The same answers for each platform in turn; and a text, once for each.
plan_each() { for _ in $PLATFORMS; do plan "$@"; done; }
for_each() { for _ in $PLATFORMS; do printf '%s ' "$1"; done | xargs; }

# each CONDITION fails, naming the platforms, unless there are requests and it holds for them all.
each() {
    [ -s hooks/requests ]
    equal "$(requests "select(($1) | not) | {platform, accepted, links, pings, styled, buttons, shown: .shown[:300]}")" ""
}

forget() { : >hooks/requests; }

# A channel "mail" whose sendmail leaves its arguments in "arguments" and the message in "mail.txt".
sendmail_channel() {
    printf '#!/bin/sh\necho "$@" >"%s/arguments"\ncat >"%s/mail.txt"\n' "$PWD" "$PWD" >sendmail
    chmod +x sendmail
    configure <<<$'[channel mail]\ntype = mail\ncommand = ./sendmail\nto = ops@example.com, root@db-1'
}

# Prints a message as JSON, as Python's mail parser reads it; it fails if that finds a defect.
read_mail() {
    python3 -c 'import email.policy, json, sys
message = email.message_from_binary_file(open(sys.argv[1], "rb"), policy=email.policy.strict)
assert not any(value.defects for value in message.values())
print(json.dumps({**{name.lower(): value for name, value in message.items()}, "text": message.get_content()}))' "$1"
}
