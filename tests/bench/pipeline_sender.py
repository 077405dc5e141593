"""pipeline_sender.py PORT ALERTS PER_POST: posts a storm to the door, as Alertmanager would.

Of every four alerts, two are new conditions, one restates an earlier one and one is a recovery.
The requests are made beforehand. Prints the time at which the first was sent, and fails unless
each is answered with 200.
"""

import json
import random
import selectors
import socket
import sys
import time
from typing import Any, Iterator

CONNECTIONS = 32
PATIENCE_SECONDS = 60
LAG = 20  # Rounds between a firing and its sequel, so that it is not overtaken on the way.
SERVICES = ["Api", "Cart", "Mail", "Search", "Billing"]
FAULTS = ["ErrorRate", "QueueLong", "SlowReplies", "RetriesHigh", "CacheMisses", "ReplicaLag",
          "JobsStuck", "QuotaNear"]
RULES = [service + fault for service in SERVICES for fault in FAULTS]
SEVERITIES = ["critical"] + ["warning"] * 7 + ["info"] * 2
NEVER = "0001-01-01T00:00:00Z"
NOW = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def alert(group: int, member: int, status: str) -> dict[str, Any]:
    rule = RULES[group % len(RULES)]
    host = f"web-{group // len(RULES)}-{member}.prod.invalid"
    return {
        "status": status,
        "labels": {"alertname": rule, "severity": SEVERITIES[group % len(RULES) // 4],
                   "instance": f"{host}:9100", "job": "shop", "team": "platform", "env": "prod"},
        "annotations": {"summary": f"{rule} on {host}",
                        "description": f"{rule} has been above its threshold for five minutes."},
        "startsAt": NOW, "endsAt": NOW if status == "resolved" else NEVER,
        "generatorURL": f"https://prometheus.prod.invalid/graph?g0.expr={rule}&g0.tab=1",
        "fingerprint": random.Random(f"{group} {member}").randbytes(8).hex()}


def request(group: int, size: int, status: str) -> bytes:
    alerts = [alert(group, member, status) for member in range(size)]
    labels = {"alertname": alerts[0]["labels"]["alertname"]}
    body = json.dumps({
        "receiver": "hookline", "status": status, "alerts": alerts, "groupLabels": labels,
        "commonLabels": alerts[0]["labels"] if size == 1 else labels,
        "commonAnnotations": alerts[0]["annotations"] if size == 1 else {},
        "externalURL": "https://alertmanager.prod.invalid", "version": "4",
        "groupKey": f"{{}}:{{group=\"{group}\"}}", "truncatedAlerts": 0}, separators=(",", ":"))
    return ("POST /hook/prom HTTP/1.1\r\nHost: door\r\nAuthorization: Bearer sesame\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}").encode()


def story(rounds: int) -> Iterator[tuple[int, str]]:
    """Each group of conditions fires; of each two, one is later restated and one recovers."""
    for turn in range(rounds + LAG):
        if turn < rounds:
            yield from [(2 * turn, "firing"), (2 * turn + 1, "firing")]
        if turn >= LAG:
            yield from [(2 * (turn - LAG), "firing"), (2 * (turn - LAG) + 1, "resolved")]


def send(port: int, requests: list[bytes]) -> None:
    unsent = iter(requests)
    busy = selectors.DefaultSelector()

    def send_next(door: socket.socket) -> None:
        if (following := next(unsent, None)) is None:
            busy.unregister(door)
        else:
            door.sendall(following)

    for _ in range(CONNECTIONS):
        door = socket.create_connection(("127.0.0.1", port))
        busy.register(door, selectors.EVENT_READ, door)
        send_next(door)
    while busy.get_map():
        for key, _ in busy.select(PATIENCE_SECONDS) or sys.exit("the door does not answer"):
            if not (reply := key.data.recv(4096)).startswith(b"HTTP/1.1 200"):
                sys.exit(f"the door answered {reply!r}")
            send_next(key.data)


def main(port: int, alerts: int, size: int) -> None:
    requests = [request(group, size, status) for group, status in story(alerts // size // 4)]
    print(time.time())
    send(port, requests)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
