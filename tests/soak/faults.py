"""Each fault lasts until there is a sign that it has struck. The file "faults" lists them."""

import contextlib
import errno
import json
import os
import sqlite3
import time

import family
from node import CHANNELS, PATIENCE, Tail
from plan import HOUR, LONGEST_PATIENCE, MINUTE

JUMPS = [10 * MINUTE, 50 * MINUTE, 3 * HOUR, 30 * HOUR]
MODEL_FAILURES = [{"status": 500}, {"status": 529}, {"status": 429}, "drop",
                  {"status": 200, "body": "<html>"}]


def resource_of(fault):
    """Two faults that need the same thing cannot overlap."""
    return {"kill fix": "fix", "disk full": "ledger"}.get(fault.kind, fault.kind.split()[0])


class Faults:
    def __init__(self, node, sender):
        self.node, self.sender = node, sender
        self.set_model()

    def inflict(self, fault):
        began = time.time()
        verb, _, victim = fault.kind.partition(" ")
        details = (self.kill(fault, victim) if verb == "kill" else
                   getattr(self, fault.kind.replace(" ", "_"))(fault))
        self.node.note("faults", **{"kind": fault.kind, "began": began, "ended": time.time(),
                                    **(details or {})})

    def provoke(self, sign, make_alert, what, gap=1.0):
        """Until the sign comes, sends alerts that would bring it, and lets breakers close."""
        posts, due = [], time.monotonic() + gap / 4

        def has_struck():
            nonlocal due
            if time.monotonic() >= due and not any(post.is_alive() for post in posts):
                posts.append(self.node.in_background(self.sender.post, [make_alert()]))
                self.node.move_clock(MINUTE)
                due = time.monotonic() + gap * len(posts) ** 0.5
            return sign()
        result = self.node.wait_until(has_struck, what)
        self.sender.under_way += posts
        return result

    def kill(self, fault, victim):
        if victim == "fix":
            return self.kill_fix()
        time.sleep(fault.seconds)
        level = "critical" if victim == "investigator" else "warning"

        def strike():
            living = {pid: family.role_of(command)
                      for pid, command in self.node.family.living().items()}
            pids = [pid for pid, role in living.items() if role and victim in (role, "everything")]
            if victim != "everything" and pids:
                pids = [pids[fault.choice % len(pids)]]
            elif "judge" not in living.values():
                return None
            began, victims = time.time(), [living[pid] for pid in pids if family.kill(pid)]
            return victims and {"began": began, "victims": victims}
        return self.provoke(strike, lambda: self.sender.novelty(level), f"a {victim} to kill")

    def kill_fix(self):
        """Kills the approver once the fix's own trace shows that a step is under way."""
        def strike():
            steps = [pid for pid, command in self.node.family.living().items()
                     if command.startswith("sh mend")]
            return steps and [pid for pid in self.node.family.in_role("fix") if family.kill(pid)]
        self.node.write("hold", "")
        killed = self.provoke(strike, self.sender.mendable, "a fix to interrupt", gap=4)
        (self.node.folder / "hold").unlink()
        return {"victims": ["fix"] * len(killed)}

    def await_refusal(self, cause, fault, meanwhile=lambda: None):
        earlier = len(self.sender.refusals)

        def refused():
            meanwhile()
            return cause in self.sender.refusals[earlier:]
        self.provoke(refused, self.sender.novelty, f'a 503 for "{cause}"', gap=0.05)
        end = time.monotonic() + fault.seconds
        self.node.wait_until(lambda: meanwhile() or time.monotonic() > end, "the time to pass")

    def disk_full(self, fault):
        disk = self.node.folder / "disk"
        if not disk.is_mount():
            self.node.dials[1] = True
            self.await_refusal("full", fault)
            self.node.dials[1] = False
            return
        with open(disk / "ballast", "wb") as ballast:
            def take_what_is_free():
                room = os.statvfs(disk)
                try:
                    if room.f_bavail > 0:
                        os.posix_fallocate(ballast.fileno(), os.fstat(ballast.fileno()).st_size,
                                           (room.f_bavail + 1) // 2 * room.f_frsize)
                        take_what_is_free()
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise
            self.await_refusal("full", fault, take_what_is_free)
        (disk / "ballast").unlink()

    def ledger_locked(self, fault):
        """As someone would who left a transaction open in the sqlite3 shell."""
        with contextlib.closing(sqlite3.connect(self.node.state / "ledger.db", PATIENCE)) as ledger:
            ledger.execute("BEGIN IMMEDIATE")
            self.await_refusal("locked", fault)
        return {"outlasts_patience": fault.seconds > LONGEST_PATIENCE}

    def jump(self, fault, seconds):
        """The clock is wrong for a while, and is then put right, which is a jump the other way."""
        self.node.move_clock(seconds)
        self.sender.door_time = 0
        self.provoke(lambda: abs(self.sender.door_time - self.node.now()) < JUMPS[0] / 2,
                     self.sender.novelty, "the door to tell the wrong time")
        time.sleep(fault.seconds)
        self.node.move_clock(-seconds)
        return {"seconds": seconds}

    def clock_ahead(self, fault):
        return self.jump(fault, JUMPS[fault.choice % len(JUMPS)])

    def clock_behind(self, fault):
        return self.jump(fault, -JUMPS[fault.choice % len(JUMPS)])

    def set_model(self, **trouble):
        """It reads once and reports; of a spool, it also proposes a fix."""
        look = {"calls": [["shell", {"command": "echo looked"}]]}
        report = {"conclusion": "The spool is full.",
                  "observed": [{"text": "It is deep.", "call": "c1", "quote": "holds 812"}]}
        step = {"argv": [f"{self.node.folder}/mend", "{instance}"], "risk": "None.", "undo": "No."}
        self.node.write("model/plan", json.dumps({
            "turns": [look, {"report": report}],
            "given": [["Spool-", [look, {"report": {**report, "steps": [step]}}]]],
            "fill": {"{instance}": r"Spool-(spool-[a-z0-9-]+)"}, **trouble}))

    def upset_model(self, fault, **trouble):
        tail = Tail(self.node.folder / "model/requests")
        self.set_model(**trouble)
        self.provoke(lambda: tail.news(b'"upset": true'), self.sender.novelty, fault.kind)
        time.sleep(fault.seconds)
        self.set_model()

    def model_hangs(self, fault):
        self.upset_model(fault, hang="")

    def model_fails(self, fault):
        self.upset_model(fault, always=MODEL_FAILURES[fault.choice % len(MODEL_FAILURES)])

    def upset_chat(self, fault, reply, seconds):
        channel = CHANNELS[fault.choice % len(CHANNELS)]
        tail = Tail(self.node.folder / "chat/requests")
        self.node.write(f"chat/{channel}.reply", reply)
        sign = f'"reply": "{reply.split()[0]}"'.encode()
        self.provoke(lambda: tail.news(sign), self.sender.novelty, fault.kind)
        time.sleep(seconds)
        (self.node.folder / f"chat/{channel}.reply").unlink()

    def chat_hangs(self, fault):
        self.upset_chat(fault, "hang", 1 + fault.seconds)

    def chat_fails(self, fault):
        self.upset_chat(fault, ["500", "503", "429 20"][fault.choice % 3], fault.seconds)

    def chat_refuses(self, fault):
        self.upset_chat(fault, "410", 0)
