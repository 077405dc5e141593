"""Chat platforms on loopback, from the side of the people who press buttons.

usage: chat.py serve FOLDER
       chat.py labels|link|token FOLDER CHANNEL [LABEL]
       chat.py press FOLDER CHANNEL LABEL USER [OPTION ...]

"serve" writes its port to FOLDER/port, and each message posted to /PLATFORM/CHANNEL to
FOLDER/CHANNEL. The others take the newest such message that has a button whose label begins with
LABEL. "press" calls back as that platform would, then prints the reply's status and what the person
would be shown; it fails if the platform could not use the reply. Slack and Telegram call $URL.
"""

import argparse
import datetime
import hashlib
import hmac
import json
import os
import pathlib
import socket
import sys
import time
import urllib.parse

ACCEPTED = {"telegram": '{"ok":true,"result":{"message_id":7}}'}


def serve(folder):
    import http.server  # Slow to load, and each press is a process.

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            platform, channel = self.path.split("/")[1:3]
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with open(folder / channel, "a") as log:
                log.write(json.dumps({"platform": platform, "message": message}) + "\n")
            reply = ACCEPTED.get(platform, "ok").encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *arguments):
            pass

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    (folder / "port").write_text(str(server.server_port))
    server.serve_forever()


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else []:
        yield from objects_in(inner)


def buttons_in(message):
    """Yields (label, token, address) for each button, in any platform's spelling."""
    for item in objects_in(message):
        if item.get("type") == "button" and "integration" not in item:
            yield item["text"]["text"], item.get("value"), item.get("url")
        elif "callback_data" in item:
            assert len(item["callback_data"].encode()) <= 64
            yield item["text"], item["callback_data"], None
        elif "integration" in item:
            hidden = item["integration"]
            yield item["name"], hidden["context"]["token"], hidden["url"]
        elif "label" in item and "url" in item:
            yield item["label"], item.get("token"), item["url"]


def find(options):
    for line in reversed((options.folder / options.channel).read_text().splitlines()):
        posted = json.loads(line)
        buttons = list(buttons_in(posted["message"]))
        for button in buttons:
            if button[0].startswith(options.label):
                return posted, buttons, button
    sys.exit(f"no message in {options.channel} has a button called {options.label}")


def now():
    if "HOOK_NOW" not in os.environ:
        return int(time.time())
    moment = datetime.datetime.strptime(os.environ["HOOK_NOW"], "%Y-%m-%dT%H:%M:%S%z")
    return int(moment.timestamp())


def slack_request(options, message, token, address):
    action = {"type": "button", "value": token, "action_ts": options.delivery}
    payload = {
        "type": "block_actions",
        "user": {"id": options.user, "username": "<b>someone</b>"},
        "message": message,
        "response_url": os.environ["CHAT"] + "/slack/fetched",
        "actions": [{**action, "url": options.opens} if options.opens else action],
    }
    body = urllib.parse.urlencode({"payload": json.dumps(payload)})
    stamp = str(now() - options.age)
    signature = hmac.new(options.secret.encode(), f"v0:{stamp}:{body}".encode(), hashlib.sha256)
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "X-Slack-Request-Timestamp": stamp,
        "X-Slack-Signature": "v0=" + signature.hexdigest(),
    }
    return os.environ["URL"] + "/press/slack", headers, body


def telegram_request(options, message, token, address):
    person = {"id": int(options.user), "is_bot": False, "first_name": "Someone"}
    query = {"id": options.delivery, "from": person, "message": message, "data": token}
    headers = {"X-Telegram-Bot-Api-Secret-Token": options.secret}
    body = json.dumps({"update_id": 1, "callback_query": query})
    return os.environ["URL"] + "/press/telegram", headers, body


def mattermost_request(options, message, token, address):
    request = {"user_id": options.user, "trigger_id": options.delivery, "context": {"token": token}}
    return address, {}, json.dumps(request)


def slack_shows(options, reply):
    assert reply == b""
    return ""


def telegram_shows(options, reply):
    call = json.loads(reply)
    assert call["method"] == "answerCallbackQuery"
    assert call["callback_query_id"] == options.delivery
    assert len(call["text"]) <= 200
    return call["text"]


def mattermost_shows(options, reply):
    return " ".join(json.loads(reply)["ephemeral_text"].split())


PLATFORMS = {
    "slack": (slack_request, slack_shows),
    "telegram": (telegram_request, telegram_shows),
    "mattermost": (mattermost_request, mattermost_shows),
}


def post(url, headers, body):
    parts = urllib.parse.urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    usual = {"Host": parts.netloc, "Content-Type": "application/json", "Connection": "close"}
    headers = {**usual, "Content-Length": len(body), **headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection((parts.hostname, parts.port), timeout=60) as connection:
        connection.sendall(f"POST {parts.path} HTTP/1.1\r\n{head}\r\n{body}".encode())
        reply = connection.makefile("rb").read()
    return int(reply.split()[1]), reply.partition(b"\r\n\r\n")[2]


def press(options):
    posted, _, (_, token, address) = find(options)
    make_request, shows = PLATFORMS[posted["platform"]]
    status, reply = post(*make_request(options, posted["message"], options.token or token, address))
    shown = shows(options, reply) if status == 200 else ""
    print(f"{status} {shown}".strip())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("verb", choices=["serve", "labels", "link", "token", "press"])
    parser.add_argument("folder", type=pathlib.Path)
    for name in "channel", "label", "user":
        parser.add_argument(name, nargs="?", default="")
    parser.add_argument("--age", type=int, default=0, help="seconds since Slack signed it")
    parser.add_argument("--delivery", default=os.urandom(8).hex(), help="the same one is a resend")
    parser.add_argument("--opens", help="the button also opens this address")
    parser.add_argument("--secret", default="hush-hush")
    parser.add_argument("--token", help="in place of the button's own")
    options = parser.parse_args()
    if options.verb == "serve":
        serve(options.folder)
    elif options.verb == "press":
        press(options)
    else:
        _, buttons, (_, token, address) = find(options)
        labels = "|".join(button[0] for button in buttons)
        print({"labels": labels, "link": address, "token": token}[options.verb])


main()
