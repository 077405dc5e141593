"""The hosted platforms on loopback, each as strict as its documents say it is.

usage: platforms.py FOLDER

Writes its port to FOLDER/port, and to FOLDER/requests a JSON line for each request: its platform,
path and body, whether it was accepted, and what a reader would see (see chat_apps.py). Each line of
FOLDER/plan decides one answer, and is then removed: "busy" or "markup" for the platform's own way
of saying too fast or malformed, a JSON array of status, body and perhaps headers, or nothing for
the usual answer.
"""

import base64
import hmac
import html
import http.server
import itertools
import json
import pathlib
import re
import sys
import threading
import time
import urllib.parse

from chat_apps import BARE_URL, Refused, Screen, TelegramHtml, units

KEY = "k3y-0f-the-h00k"
SECRET = "SECtest"
TEAMS_QUERY = f"api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={KEY}"
numbers = itertools.count(101)
incidents = {}

BUSY = {
    "slack": (429, "rate_limited", {"Retry-After": "7"}),
    "slack-bot": (429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "7"}),
    "telegram": (429, {"ok": False, "error_code": 429, "description": "Too Many Requests",
                       "parameters": {"retry_after": 12}}),
    "discord": (429, {"message": "You are being rate limited.", "retry_after": 1.337}),
    "teams": (429, "", {"Retry-After": "3"}),
    "mattermost": (429, "limit exceeded", {"Retry-After": "1"}),
    "feishu": (200, {"code": 11232, "msg": "frequency limited"}),
    "dingtalk": (200, {"errcode": 410100, "errmsg": "send too fast"}),
    "wecom": (200, {"errcode": 45009, "errmsg": "api freq out of limit"}),
    "ntfy": (429, {"code": 42901, "http": 429, "error": "limit reached: too many requests"}),
    "pagerduty": (429, ""),
}
MALFORMED = {
    "slack": (400, "invalid_blocks"),
    "slack-bot": (200, {"ok": False, "error": "invalid_blocks"}),
    "telegram": (400, {"ok": False, "error_code": 400,
                       "description": "Bad Request: can't parse entities"}),
    "discord": (400, {"code": 50035, "message": "Invalid Form Body"}),
    "teams": (413, {"error": {"code": "RequestEntityTooLarge", "message": "Too large."}}),
    "mattermost": (400, {"id": "web.incoming_webhook.text.app_error", "message": "No text."}),
    "feishu": (400, {"code": 9499, "msg": "Bad Request", "StatusCode": 0}),
    "dingtalk": (200, {"errcode": 460101, "errmsg": "message too long"}),
    "wecom": (200, {"errcode": 40058, "errmsg": "content exceed max length"}),
    "ntfy": (413, {"code": 41303, "http": 413, "error": "JSON body too large"}),
    "pagerduty": (400, {"status": "invalid event", "errors": ["Event object is invalid"]}),
}


def need(condition, *answer):
    """With no answer given, the refusal is the platform's one for a malformed message."""
    if not condition:
        raise Refused(*answer)


def sized(text, limit):
    need(isinstance(text, str) and text.strip() and units(text) <= limit)
    return text


def signature(key, message):
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def button_url(url, limit):
    need(re.match(r"https?://[^/]+\.[^/]", sized(url, limit)))
    return url


def slack_text(text, limit, screen):
    need(text["type"] in ("plain_text", "mrkdwn"))
    if text["type"] == "mrkdwn":
        screen.markdown(text["text"])
    screen.live(sized(text["text"], limit), BARE_URL)


def slack_rich_text(block, screen):
    for group in block["elements"]:
        need(group["type"] in ("rich_text_section", "rich_text_preformatted"))
        for element in group["elements"]:
            screen.inert(sized(element["text"], 3000))
            screen.links += [element["url"]] if element["type"] == "link" else []


def slack_actions(block, screen):
    ids = [sized(button["action_id"], 255) for button in block["elements"]]
    need(0 < len(ids) <= 25 and len(set(ids)) == len(ids))
    for button in block["elements"]:
        need(button["text"]["type"] == "plain_text")
        need(button.get("style", "primary") in ("primary", "danger"))
        kind, member, limit = ("url", "url", 3000) if "url" in button else ("token", "value", 2000)
        screen.button(sized(button["text"]["text"], 75), kind, sized(button[member], limit))


def slack_message(message, screen):
    screen.live(sized(message["text"], 4000))
    screen.texts = [html.unescape(message["text"])]
    if message.get("mrkdwn", True):
        screen.markdown(message["text"])
    need(len(message.get("blocks", [])) <= 50)
    for block in message.get("blocks", []):
        if block["type"] in ("header", "section"):
            slack_text(block["text"], 150 if block["type"] == "header" else 3000, screen)
        elif block["type"] == "context":
            need(0 < len(block["elements"]) <= 10)
            for element in block["elements"]:
                slack_text(element, 3000, screen)
        else:
            {"rich_text": slack_rich_text, "actions": slack_actions}[block["type"]](block, screen)


def slack(request, message, screen):
    need(request.rest == f"services/T1/B1/{KEY}", 404, "no_service")
    slack_message(message, screen)
    return 200, "ok"


def slack_bot(request, message, screen):
    need(request.rest == "api/chat.postMessage", 404, {"ok": False, "error": "unknown_method"})
    need(request.headers["Authorization"] == f"Bearer {KEY}",
         200, {"ok": False, "error": "invalid_auth"})
    need(message.get("channel") == "#ops", 200, {"ok": False, "error": "channel_not_found"})
    need(isinstance(message.get("thread_ts", ""), str))
    slack_message(message, screen)
    return 200, {"ok": True, "channel": "C1", "ts": f"1700000000.000{next(numbers)}0"}


def telegram(request, message, screen):
    def error(code, description, **more):
        return code, {"ok": False, "error_code": code, "description": description, **more}

    need(request.rest == f"bot12:{KEY}/sendMessage", *error(401, "Unauthorized"))
    need(message["chat_id"] != -7, *error(400, "Bad Request: group chat was upgraded",
                                          parameters={"migrate_to_chat_id": -1001234567890}))
    need(message["chat_id"] == -1001234567890, *error(400, "Bad Request: chat not found"))
    need(len(message["text"].encode()) <= 32768)
    if message.get("parse_mode") == "HTML":
        sized(TelegramHtml(screen, message["text"]).text, 4096)
    else:
        screen.live(sized(message["text"], 4096))
    for button in sum(message.get("reply_markup", {}).get("inline_keyboard", []), []):
        if "url" in button:
            screen.button(button["text"], "url", button_url(button["url"], 2048))
        else:
            need(0 < len(button["callback_data"].encode()) <= 64)
            screen.button(button["text"], "token", button["callback_data"])
    return 200, {"ok": True, "result": {"message_id": next(numbers)}}


def discord(request, message, screen):
    need(request.headers["User-Agent"], 403, {"code": 40333, "message": "internal network error"})
    need(request.rest == f"api/webhooks/1/{KEY}",
         404, {"code": 10015, "message": "Unknown Webhook"})
    screen.markdown(sized(message["content"], 2000))
    for embed in message.get("embeds", []):
        screen.markdown(sized(embed["description"], 4096))
    if message.get("allowed_mentions") != {"parse": []}:
        screen.pings += re.findall(r"<@\d+>", request.text) or ["whoever is named"]
    rows = message.get("components", []) if request.query.get("with_components") else []
    need(len(rows) <= 5)
    for row in rows:
        need(row["type"] == 1 and 0 < len(row["components"]) <= 5)
        for button in row["components"]:
            need(button["type"] == 2 and button["style"] == 5)
            screen.button(sized(button["label"], 80), "url", button_url(button["url"], 512))
    return (200, {"id": str(next(numbers))}) if request.query.get("wait") == ["true"] else (204, "")


def adaptive_blocks(blocks, screen):
    for block in blocks:
        if block["type"] == "Container":
            adaptive_blocks(block["items"], screen)
        elif block["type"] == "RichTextBlock":
            text = "".join(run["text"] for run in block["inlines"])
            screen.live(text, BARE_URL)
            screen.styled += re.findall(r"\{\{(?:DATE|TIME).*", text)
        else:
            screen.markdown(block["text"])


def teams(request, message, screen):
    need(request.path.endswith("?" + TEAMS_QUERY), 401,
         {"error": {"code": "AuthorizationFailed", "message": f"No permission on {request.path}"}})
    need(len(request.text.encode()) <= 28 * 1024 and message["type"] == "message")
    [attachment] = message["attachments"]
    card = attachment["content"]
    need(attachment["contentType"] == "application/vnd.microsoft.card.adaptive")
    need(card["type"] == "AdaptiveCard" and len(card["actions"]) <= 6)
    adaptive_blocks(card["body"], screen)
    for action in card["actions"]:
        need(action["type"] == "Action.OpenUrl")
        screen.button(action["title"], "url", action["url"])
    return 202, ""


def mattermost(request, message, screen):
    need(request.rest == f"hooks/{KEY}", 400,
         {"id": "web.incoming_webhook.invalid.app_error", "message": "Invalid webhook."})
    screen.markdown(sized(message["text"], 16383))
    for attachment in message.get("attachments", []):
        need(units(attachment["text"]) <= 16383)
        screen.markdown(attachment["text"])
        for action in attachment.get("actions", []):
            need(action["id"].isalnum() and action["integration"]["url"].startswith("http"))
            screen.button(action["name"], "token", action["integration"]["context"]["token"])
    return 200, "ok"


def feishu_text(text, screen):
    (screen.live if text["tag"] == "plain_text" else screen.markdown)(text["content"])


def feishu(request, message, screen):
    need(request.rest == f"hook/{KEY}", 200, {"code": 19001, "msg": "access token invalid"})
    stamp = message.get("timestamp")
    need(isinstance(stamp, str) and abs(int(stamp) - time.time()) < 3600
         and message["sign"] == signature(f"{stamp}\n{SECRET}", ""),
         200, {"code": 19021, "msg": "sign match fail", "StatusCode": 0})
    need(len(request.text.encode()) <= 20000)
    need("hookline" in request.text, 200, {"code": 19024, "msg": "Key Words Not Found"})
    if message["msg_type"] == "text":
        screen.live(message["content"]["text"])
        return 200, {"code": 0, "msg": "success"}
    feishu_text(message["card"]["header"]["title"], screen)
    for element in message["card"]["elements"]:
        need(element["tag"] in ("div", "hr", "note", "action"))
        for text in element.get("elements", [element["text"]] if "text" in element else []):
            feishu_text(text, screen)
        for button in element.get("actions", []):
            screen.button(button["text"]["content"], "url", button["url"])
    return 200, {"code": 0, "msg": "success"}


def dingtalk(request, message, screen):
    need(request.query.get("access_token") == [KEY], 200, {"errcode": 300005, "errmsg": "no token"})
    stamp, *repeats = request.query.get("timestamp", ["0"])
    need(not repeats and abs(int(stamp) / 1000 - time.time()) < 3600
         and request.query["sign"] == [signature(SECRET, f"{stamp}\n{SECRET}")],
         200, {"errcode": 310000, "errmsg": "sign not match"})
    need("hookline" in request.text, 200, {"errcode": 310000, "errmsg": "keywords not in content"})
    need(len(request.text.encode()) <= 20000 and "at" not in message)
    content = message[message["msgtype"]]
    if message["msgtype"] == "text":
        screen.live(content["content"])
    else:
        need(content["title"])
        screen.markdown(content["text"], escapes=False)
    for button in content["btns"] if message["msgtype"] == "actionCard" else []:
        screen.button(button["title"], "url", button["actionURL"])
    return 200, {"errcode": 0, "errmsg": "ok"}


def wecom(request, message, screen):
    need(request.query.get("key") == [KEY], 200,
         {"errcode": 93000, "errmsg": f"invalid webhook url, key={request.query.get('key')}"})
    content = message[message["msgtype"]]["content"]
    need(0 < len(content.encode()) <= {"text": 2048, "markdown": 4096}[message["msgtype"]])
    if message["msgtype"] == "text":
        screen.live(content)
    else:
        screen.markdown(content, escapes=False)
    return 200, {"errcode": 0, "errmsg": "ok"}


def ntfy(request, message, screen):
    basic = "Basic " + base64.b64encode(f"phil:{KEY}".encode()).decode()
    need(request.headers["Authorization"] in (f"Bearer {KEY}", basic),
         401, {"code": 40101, "http": 401, "error": "unauthorized"})
    need(request.rest == "" and len(request.text.encode()) <= 8192)
    need(re.fullmatch(r"[-\w]{1,64}", message["topic"]),
         400, {"code": 40009, "http": 400, "error": "invalid request: topic invalid"})
    need(len(message["message"].encode()) < 4096 and len(message.get("actions", [])) <= 3)
    need(1 <= message["priority"] <= 5 and not message.get("markdown"))
    screen.live(message["title"] + "\n" + message["message"])
    screen.links += [message["click"]] if "click" in message else []
    for action in message.get("actions", []):
        need(action["action"] in ("view", "http"))
        screen.button(action["label"], "url", action["url"])
    return 200, {"id": f"m{next(numbers)}", "event": "message", "topic": message["topic"]}


def pagerduty(request, message, screen):
    need(request.rest == "v2/enqueue", 404, "")
    need(message["routing_key"] == KEY, 400, "Invalid routing key")
    need(len(request.text.encode()) <= 512 * 1024)
    key, action = sized(message["dedup_key"], 255), message["event_action"]
    if action == "trigger":
        payload = message["payload"]
        need(payload["severity"] in ("critical", "error", "warning", "info") and payload["source"])
        screen.live(sized(payload["summary"], 1024), BARE_URL)
        details = payload.get("custom_details", {})
        screen.live(details.get("text", "") + json.dumps(details.get("labels"), ensure_ascii=False),
                    BARE_URL)
        for link in message.get("links", []):
            screen.button(link["text"], "url", link["href"])
    if action == "trigger" or key in incidents:
        incidents[key] = {"trigger": "open", "acknowledge": "taken", "resolve": "closed"}[action]
    return 202, {"status": "success", "message": "Event processed", "dedup_key": key}


PLATFORMS = {check.__name__.replace("_", "-"): check for check in (
    slack, slack_bot, telegram, discord, teams, mattermost, feishu, dingtalk, wecom, ntfy,
    pagerduty)}


def planned(name):
    plan = folder / "plan"
    first, *rest = plan.read_text().splitlines() or [""]
    plan.write_text("".join(line + "\n" for line in rest))
    if first:
        raise Refused(*{"busy": BUSY[name], "markup": MALFORMED[name]}.get(first)
                      or json.loads(first))


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def judge(self, name, screen):
        try:
            planned(name)
            need(self.headers["Content-Type"].startswith("application/json"), 415, "")
            return True, PLATFORMS[name](self, json.loads(self.text), screen)
        except Refused as refusal:
            return False, refusal.args or MALFORMED[name]
        except (KeyError, TypeError, ValueError):
            return False, MALFORMED[name]

    def do_POST(self):
        self.text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        target = urllib.parse.urlsplit(self.path)
        name, _, self.rest = target.path[1:].partition("/")
        self.query = urllib.parse.parse_qs(target.query)
        screen = Screen()
        with lock, open(folder / "requests", "a") as log:
            accepted, (status, body, *headers) = self.judge(name, screen)
            print(json.dumps({"platform": name, "path": self.path, "accepted": accepted,
                              "body": self.text, "incidents": incidents, **screen.report()}),
                  file=log)
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in {**dict(*headers), "Content-Length": len(body)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


folder = pathlib.Path(sys.argv[1])
lock = threading.Lock()
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
(folder / "requests").touch()
(folder / "plan").touch()
(folder / "port").write_text(str(server.server_port))
server.serve_forever()
