"""Signs alerts and posts them until the door says 200. The file "acknowledged" lists each."""

import base64
import dataclasses
import email.utils
import hmac
import http.client
import itertools
import json
import time

from node import DOOR_PATIENCE, PATIENCE, SECRET, Stuck
from plan import Alert, mendable

FIRST_START = 1700000000


def entry(alert, serial):
    start = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(FIRST_START + 60 * alert.spell))
    return {"status": alert.status, "startsAt": start, "fingerprint": alert.host,
            "labels": {"alertname": alert.rule, "instance": alert.host, "severity": alert.level},
            "annotations": {"summary": f"{alert.rule} on {alert.host}.",
                            "description": f"Statement {serial}."}}


def sign(source, body, delivery, now):
    """Only "app" names its deliveries, so only its resends can be known at the door."""
    if source == "prom":
        return {"X-Signature": hmac.digest(SECRET, body, "sha256").hex()}
    signature = hmac.digest(SECRET, f"{delivery}.{now}.".encode() + body, "sha256")
    return {"webhook-id": delivery, "webhook-timestamp": str(now),
            "webhook-signature": "v1," + base64.b64encode(signature).decode()}


class Sender:
    def __init__(self, node):
        self.node = node
        self.serials, self.extras = itertools.count(), itertools.count()
        self.refusals = []  # The cause of each 503, which shows in whether the door had to wait.
        self.door_time = 0
        self.under_way = []  # Threads that are posting.

    def try_post(self, source, body, delivery):
        """The receipt's id, or None if it is worth trying again."""
        now, began = int(self.node.now()), time.monotonic()
        headers = {"Content-Type": "application/json", **sign(source, body, delivery, now)}
        connection = http.client.HTTPConnection(*self.node.listener.getsockname(), PATIENCE)
        try:
            connection.request("POST", f"/hook/{source}", body, headers)
            reply = connection.getresponse()
            text = reply.read().decode()
        except (ConnectionError, http.client.HTTPException):
            return None
        finally:
            connection.close()
        self.door_time = email.utils.parsedate_to_datetime(reply.headers["Date"]).timestamp()
        if reply.status == 200:
            return json.loads(text)["id"]
        if reply.status == 503:
            self.refusals.append("locked" if time.monotonic() - began >= DOOR_PATIENCE else "full")
        elif reply.status != 401 or source == "prom":  # A signed time can be overtaken by a jump.
            raise Stuck(f"the door answered {reply.status} {text}")
        return None

    def prepare(self, alerts):
        """A function that makes one attempt at a post, and says whether it was acknowledged."""
        serials = [next(self.serials) for _ in alerts]
        body = json.dumps({"version": "4", "receiver": "hookline", "status": alerts[0].status,
                           "groupKey": alerts[0].rule,
                           "alerts": list(map(entry, alerts, serials))}).encode()

        def attempt():
            receipt = self.try_post(alerts[0].source, body, f"post-{serials[0]}")
            for alert, serial in zip(alerts, serials if receipt else []):
                self.node.note("acknowledged", receipt=receipt, serial=serial,
                               **dataclasses.asdict(alert))
            return receipt is not None
        return attempt

    def post(self, alerts):
        self.node.wait_until(self.prepare(alerts), "the door to take a post", pause=0.1)

    def novelty(self, level="warning"):
        """An alert of a new rule, which no stored verdict, case or group can absorb."""
        number = next(self.extras)
        return Alert("prom", f"Novel{number}", f"extra-{number}", level)

    def mendable(self):
        return mendable(f"spool-extra-{next(self.extras)}")
