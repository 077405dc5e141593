"""card_latency.py FOLDER follow|cold TRIES: times a POST to the door until a webhook has its card.

Prints the 99th percentile, in milliseconds. "follow" has a listening
hook-recv beside hook-run -f. "cold" has inetd start the door, and the door the pipeline, each time.
"""

import http.client
import http.server
import json
import math
import os
import pathlib
import pwd
import shutil
import socket
import subprocess
import sys
import threading
import time

from door_card import PATIENCE_SECONDS, Channel, cards, wait_until_cold

CRITICAL_EVERY = 10
PAUSE_SECONDS = 0.05
CONFIGURATION = """
state = state
[source prom]
auth = bearer
secret = sesame
[channel ops]
type = webhook
url = http://127.0.0.1:{port}/
"""


def time_card(port: int, number: int) -> float:
    """Each alert has a rule of its own, so each opens a group."""
    title = f"Trouble number {number}."
    severity = "critical" if number % CRITICAL_EVERY == 0 else "warning"
    labels = {"alertname": f"Rule{number}", "severity": severity, "instance": "db-1:9100"}
    alert = {"status": "firing", "labels": labels, "annotations": {"summary": title}}
    body = json.dumps({"version": "4", "status": "firing", "alerts": [alert]})
    door = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    start = time.monotonic()
    door.request("POST", "/hook/prom", body, {"Authorization": "Bearer sesame"})
    while title not in cards.get(timeout=PATIENCE_SECONDS):
        pass
    elapsed = time.monotonic() - start
    if door.getresponse().status != 200:
        sys.exit("the door refused an alert")
    door.close()
    return elapsed * 1000


def await_port(port: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def server_commands(folder: pathlib.Path, cold: bool, port: int) -> list[list[str]]:
    config = str(folder / "hookline.conf")
    if not cold:
        listen = ["hook-recv", "-c", config, "-l", f"127.0.0.1:{port}"]
        return [["hook-run", "-f", "-c", config], listen]
    user = pwd.getpwuid(os.getuid()).pw_name
    (folder / "inetd.conf").write_text(
        f"127.0.0.1:{port} stream tcp nowait.1000000 {user} {shutil.which('hook-recv')}"
        f" hook-recv -c {config}\n"
    )
    # -d keeps it in the foreground and away from the system's pid file.
    return [["inetd", "-d", str(folder / "inetd.conf")]]


def main(folder: pathlib.Path, cold: bool, tries: int) -> None:
    channel = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Channel)
    threading.Thread(target=channel.serve_forever, daemon=True).start()
    folder.mkdir()
    (folder / "hookline.conf").write_text(CONFIGURATION.format(port=channel.server_port))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    os.environ.pop("HOOK_STATE", None)
    with open(folder / "log", "w") as log:
        servers = [subprocess.Popen(c, stderr=log) for c in server_commands(folder, cold, port)]
    os.environ["HOOK_STATE"] = str(folder / "state")  # Which marks the pipelines that doors start.
    times = []
    try:
        await_port(port)
        for number in range(tries + 1):
            times.append(time_card(port, number))
            wait_until_cold() if cold else time.sleep(PAUSE_SECONDS)
    finally:
        for server in servers:
            server.terminate()
            server.wait()
        wait_until_cold()
    times = sorted(times[1:])  # The first made the ledger.
    print(f"{times[math.ceil(tries * 0.99) - 1]:.1f}")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]), sys.argv[2] == "cold", int(sys.argv[3]))
