"""A webhook receiver on loopback.

usage: webhook.py FOLDER

Writes its port to FOLDER/port and each request, as a JSON line, to FOLDER/requests. A request for
/NAME is answered as the file FOLDER/NAME.reply says: a status and perhaps a Retry-After, or "hang"
for no answer while that file lasts. With no such file it is answered 200. A body that the
regular expression in FOLDER/NAME.choke finds is answered 500. An empty body is a ping, not a card.
"""

import http.server
import json
import pathlib
import re
import sys
import threading
import time

folder = pathlib.Path(sys.argv[1])
log_lock = threading.Lock()


def planned(path, what):
    try:
        return (folder / (path.split("?")[0].strip("/") + what)).read_text().strip()
    except FileNotFoundError:
        return ""


def planned_reply(path):
    return planned(path, ".reply").split() or ["200"]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:
            return
        reply = planned_reply(self.path)
        choke = planned(self.path, ".choke")
        if choke and re.search(choke, body.decode()):
            reply = ["500"]
        if body and self.headers.get_content_type() != "application/json":
            reply = ["415"]
        request = {
            "path": self.path,
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "body": body.decode(),
            "card": json.loads(body) if body else None,
            "at": time.time(),
            "reply": reply[0],
        }
        with log_lock, open(folder / "requests", "a") as log:
            log.write(json.dumps(request) + "\n")
        while reply[0] == "hang":
            time.sleep(0.02)
            reply = planned_reply(self.path)
        self.send_response(int(reply[0]))
        if len(reply) > 1:
            self.send_header("Retry-After", reply[1])
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # Tests kill senders.
            super().handle_error(request, client_address)


server = Server(("127.0.0.1", 0), Handler)
(folder / "requests").touch()
(folder / "port").write_text(str(server.server_port))
server.serve_forever()
