"""pipeline_channel.py FOLDER: a webhook that takes every card, over TLS with FOLDER/channel.pem.

It writes its port to FOLDER/port, and each card's id to FOLDER/cards.
"""

import http.server
import json
import pathlib
import ssl
import sys

folder = pathlib.Path(sys.argv[1])


class Channel(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        card = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open(folder / "cards", "a") as cards:
            print(card["id"], file=cards)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain(folder / "channel.pem", folder / "channel.key")
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Channel)
server.socket = tls.wrap_socket(server.socket, server_side=True)
(folder / "port").write_text(str(server.server_port))
server.serve_forever()
