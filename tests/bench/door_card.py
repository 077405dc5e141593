"""door_card.py FOLDER: times an alert from a door's start to its card's arrival at a webhook.

Prints the slowest of several tries beside a running investigation, in milliseconds.
"""

import http.server
import json
import os
import pathlib
import queue
import subprocess
import sys
import threading
import time

TRIES = 5
PATIENCE_SECONDS = 20
CONFIGURATION = """
[source prom]
auth = none
[channel ops]
type = webhook
url = http://127.0.0.1:{port}/
group = none
"""
SLOW_RUNBOOK = """---
name: slow
description: Takes its time.
---
```hookline
for = title="slow"
[check wait]
run = sleep 2
```
"""
cards: "queue.Queue[str]" = queue.Queue()


class Channel(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        cards.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def time_card(title: str, level: str) -> float:
    body = json.dumps({"title": title, "level": level})
    request = f"POST /hook/prom HTTP/1.1\r\nHost: door\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    start = time.monotonic()
    subprocess.run(["hook-recv"], input=request.encode(), stdout=subprocess.DEVNULL, check=True)
    while title not in cards.get(timeout=PATIENCE_SECONDS):
        pass
    return (time.monotonic() - start) * 1000


def our_commands() -> list[str]:
    """The names of the processes that were started to work on this ledger."""
    setting = f"HOOK_STATE={os.environ['HOOK_STATE']}".encode()
    names = []
    for process in pathlib.Path("/proc").glob("[0-9]*"):
        try:
            if setting in (process / "environ").read_bytes().split(b"\0"):
                names.append((process / "comm").read_text().strip())
        except OSError:
            continue
    return names


def wait_until_cold() -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while our_commands():
        if time.monotonic() > deadline:
            sys.exit("the pipeline did not end")
        time.sleep(0.02)


def has_report() -> bool:
    return bool(subprocess.check_output(["hook-ledger", "cat", "-k", "report"]))


def main(folder: pathlib.Path) -> None:
    channel = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Channel)
    threading.Thread(target=channel.serve_forever, daemon=True).start()
    (folder / "runbooks/slow").mkdir(parents=True)
    (folder / "runbooks/slow/SKILL.md").write_text(SLOW_RUNBOOK)
    (folder / "hookline.conf").write_text(CONFIGURATION.format(port=channel.server_port))
    os.environ.update(HOOK_CONFIG=str(folder / "hookline.conf"), HOOK_STATE=str(folder / "state"))

    time_card("slow", "critical")
    beside = [time_card(f"later alert {number}", "medium") for number in range(TRIES)]
    outlasted = has_report()
    wait_until_cold()
    if outlasted or not has_report():
        sys.exit("the investigation was not running while the cards were timed")
    print(round(max(beside)))


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
