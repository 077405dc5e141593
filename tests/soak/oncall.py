"""The person who reads proposals off the pager and signs them, and does all of it too often."""

import json
import threading

from node import Tail
from plan import mendable


class OnCall:
    def __init__(self, node, sender):
        self.node, self.sender = node, sender
        self.pager = Tail(node.folder / "chat/requests")
        self.seen = set()
        self.off_duty = threading.Event()

    def attend(self):
        for last in iter(self.off_duty.is_set, None):
            for request in self.pager.news(b'"kind": "proposal"'):
                card = request["card"]
                if card["record"] not in self.seen:
                    self.seen.add(card["record"])
                    self.node.wait_until(lambda: self.decide(card["record"]), "a fix", pause=0.3)
                    self.sender.post([mendable(card["labels"]["instance"]).resolved()])
            if last:
                return
            self.off_duty.wait(0.1)

    def decide(self, proposal):
        """Hands in one signature twice at once, and then a fresh one, whatever came of those."""
        shown = self.node.ask("hook-approve", "show", "--json", proposal)
        if shown is None or json.loads(shown)["state"] != "waiting":
            return shown is not None
        for copies in 2, 1:
            approval = self.node.ask("hook-approve", "sign", "--key", self.node.folder / "key",
                                     "--yes", given=shown)
            self.node.join(*[self.node.in_background(self.submit, approval) for _ in range(copies)])
        return False

    def submit(self, approval):
        self.node.ask("hook-approve", "submit", given=approval)
