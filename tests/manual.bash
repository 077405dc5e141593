# For the tests that run what the manual and the examples' READMEs print.

load "${BASH_SOURCE[0]%/*}/judge"

# as_printed FILE [ARGUMENT...] runs the examples of a file of the source tree; see manual.py.
as_printed() { python3 -BS "$ROOT/tests/helpers/manual.py" run "$ROOT/$1" "${@:2}"; }

# adopt EXAMPLE [SED_SCRIPT] makes that example's hookline.conf this test's configuration.
adopt() {
    configure < <(sed -e "s|/etc/hookline|$PWD|" -e "${2:-}" "$ROOT/examples/$1/hookline.conf")
    (umask 077 && echo sesame >prom.token && touch allowed_signers)
}

# Starts the platforms, and leaves Slack's webhook in slack.url.
start_chats() {
    start_site
    (umask 077 && echo "$SITE/slack/services/T1/B1/k3y-0f-the-h00k" >slack.url)
}

# slack_shows TEXT succeeds if a message that Slack accepted has that text.
slack_shows() { [[ $(requests 'select(.platform == "slack" and .accepted).shown') == *"$1"* ]]; }

# from_alertmanager LABELS prints the body that Alertmanager posts for one such alert.
from_alertmanager() {
    jq -cn '{version: "4", status: "firing", receiver: "hookline",
        alerts: [{status: "firing", startsAt: (now | todate), annotations: {}, labels: '"$1"'}]}'
}
