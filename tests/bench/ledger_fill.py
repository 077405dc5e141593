"""Fills an empty ledger with 90 days of invented work: ledger_fill.py FOLDER RECORDS.

It writes the chain and the rows of the judge, the investigator and the approver itself, since a
pipeline would take hours. Signatures are filler. "hook-ledger verify" checks the rest.
"""
import heapq
import json
import random
import sqlite3
import sys
import time
from functools import lru_cache
from hashlib import blake2b
from typing import Any

Fields = dict[str, Any]

DAY = 86400
SPAN = 90 * DAY
ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
DIGITS = ALPHABET.encode() * 8
LEVELS = ["info", "low", "medium", "high", "critical"]
FED = {"receipt", "report", "proposal", "approval", "execution", "verification", "ruling", "ack"}
FAULTS = [("DiskFull", "Disk almost full", 3), ("HighLatency", "Latency above 800 ms", 2),
          ("ServiceDown", "The service does not answer", 4), ("MemoryLow", "Memory is short", 3),
          ("QueueLong", "The queue is growing", 2), ("CertExpiry", "A certificate ends soon", 1),
          ("ErrorRate", "More than 5% of requests fail", 3), ("BackupLate", "No backup today", 2)]
RULES = [(service + rule, title, level) for service in ("Node", "Api", "Db", "Cache", "Mail")
         for rule, title, level in FAULTS]
WEIGHTS = [1 / (rank + 1) for rank in range(len(RULES))]
GATES = ["repeat", "silenced", "inhibited", "flapping", "quiet"]
OUTPUT = "".join(f"   1.{n} GiB  /var/log/app/app.log.{n}.gz\n" for n in range(9, 0, -1))
ARGV = ["find", "/var/log/app", "-name", "*.gz", "-delete"]

chance = random.Random(1)
encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@lru_cache(maxsize=64)
def stamp(at: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))


def spell(raw: bytes) -> str:
    return raw[:16].translate(DIGITS).decode()


def fresh_id(at: int) -> str:
    moment = at * 1000 + chance.randrange(1000)
    return (spell(bytes([moment >> shift & 31 for shift in range(45, -1, -5)]))
            + spell(chance.randbytes(16)))


def derive(cause: str, purpose: str) -> str:
    return cause[:10] + spell(blake2b(f"{cause}\0{purpose}".encode(), digest_size=32).digest())


class Episode:
    """One story. Nothing of it is told after the present, so the last ones are unfinished."""

    def __init__(self, database: sqlite3.Connection, opened: int, now: int) -> None:
        self.database, self.opened, self.at, self.now = database, opened, opened, now
        rule, title, self.level = chance.choices(RULES, WEIGHTS)[0]
        host = f"web-{chance.randrange(50)}"
        self.importance = self.level - (self.level < 4 and chance.random() < 0.15)
        self.quiet = self.importance < 2 and chance.random() < 0.6
        self.alert: Fields = {
            "source": "prom", "dialect": "alertmanager", "fingerprint": chance.randbytes(16).hex(),
            "level": LEVELS[self.level], "title": f"{title} on {host}", "rule": rule,
            "labels": {"alertname": rule, "instance": f"{host}:9100", "job": "node"},
            "url": "https://prometheus.example.com/graph"}
        self.payload = encode({"version": "4", "receiver": "hookline", "status": "STATUS",
                               "commonLabels": self.alert["labels"], "alerts": [
                                   {"status": "STATUS", "labels": self.alert["labels"],
                                    "annotations": {"summary": self.alert["title"]},
                                    "startsAt": stamp(opened), "generatorURL": self.alert["url"]}]})
        self.id = self.firing = self.ending = ""
        self.records: list[tuple[int, Fields]] = []

    def add(self, kind: str, name: str, **fields: Any) -> str:
        if self.at <= self.now:
            self.records.append((self.at, {"kind": kind, "id": name, "at": stamp(self.at),
                                           **fields}))
        return name

    def follow(self, kind: str, name: str, **fields: Any) -> str:
        return self.add(kind, name, episode=self.id, **self.alert,
                        importance=LEVELS[self.importance], **fields)

    def row(self, table: str, **columns: Any) -> None:
        if self.at <= self.now:
            self.database.execute(f"REPLACE INTO {table} ({','.join(columns)})"
                                  f" VALUES ({','.join('?' * len(columns))})", [*columns.values()])

    def card(self, kind: str, cause: str) -> None:
        card = derive(cause, "card")
        text = f"{kind}: {self.alert['title']}. " + "What the card says of it, at length. " * 8
        self.add("delivery", derive(card, "ops"), episode=self.id, cause=cause, card=card,
                 card_kind=kind, channel="ops", state="sent", attempt=1,
                 body=encode({"text": text}))

    def model_call(self, name: str, cause: str, who: str, cost: float, **fields: Any) -> None:
        self.add("call", name, episode=self.id, cause=cause, who=who, what="model", model="small",
                 status=200, duration_ms=900, cost_usd=cost, refused=False,
                 tokens={"input": 900, "cache_read": 0, "cache_write": 0, "output": 60}, **fields)

    def event(self, status: str, held: str | None, route: str) -> str:
        receipt = self.add("receipt", fresh_id(self.at), source="prom",
                           headers={"content-type": "application/json"},
                           body=self.payload.replace("STATUS", status))
        name = receipt + "-00000"
        self.id, self.firing = self.id or derive(name, "episode"), self.firing or name
        verdict: Fields = {"route": route, "importance": LEVELS[self.importance], "type": "other",
                           "summary": self.alert["title"], "wake": not self.quiet,
                           "cost_usd": 0.0012 if route == "ai" else 0}
        if route == "ai":
            self.model_call(derive(name, "call"), name, "judge", 0.0012)
        if route == "reuse":
            verdict["from"] = self.firing
        gates = ["unseen"] if status == "resolved" else GATES[:1] if held == "repeat" else GATES
        return self.add("event", name, **self.alert, status=status, started_at=stamp(self.opened),
                        body="It has been so for five minutes.", receipt=receipt, episode=self.id,
                        held=held, verdict=verdict,
                        gates=[{"gate": gate, "result": "held" if gate == held else "pass"}
                               for gate in gates])

    def investigate(self) -> str:
        run, observed = derive(self.id, "report"), []
        for turn in range(4):
            self.at += 2
            self.model_call(derive(run, f"turn {turn}"), run, "probe", 0.004, report=run,
                            offset_ms=turn * 2000)
            call = self.add("call", derive(run, f"c{turn}"), episode=self.id, cause=run, report=run,
                            who="probe", label=f"c{turn}", what="run", argv=["du", "/var/log/app"],
                            exit=0, duration_ms=80, output=OUTPUT, errors="", cost_usd=0,
                            offset_ms=turn * 2000 + 900, refused=chance.random() < 0.01)
            observed.append({"call": call, "text": "The largest files", "quote": OUTPUT})
        self.follow("report", run, event=self.firing, outcome="done", observed=observed,
                    conclusion="Rotated logs under /var/log/app hold 13.5 GiB.", inferred=[],
                    unknown=[], host="web", model="small", duration_ms=8000, model_calls=4,
                    tool_calls=4, cost_usd=0.016)
        self.row("runs", id=run, thread=run, config="", queued_at=self.opened * 1000, open=0,
                 attempts=1, event=encode({"id": self.firing, "episode": self.id, **self.alert}))
        self.row("case_members", episode=self.id, thread=run, fingerprint="", firing=0)
        self.card("report", run)
        return run

    def mend(self, run: str) -> str:
        steps = [{"argv": ARGV, "host": "web", "risk": "Old logs are lost.", "undo": "None."}]
        signed = json.dumps({"episode": self.id, "steps": steps}, separators=(",", ":"),
                            sort_keys=True)
        digest = blake2b(signed.encode(), digest_size=32).hexdigest()
        proposal = self.follow("proposal", derive(run, "proposal"), report=run, steps=steps,
                               conclusion="Rotated logs fill it.", unknown=[], digest=digest)
        self.card("proposal", proposal)
        self.at += chance.randrange(600, 5400)
        common = {"proposal": proposal, "digest": digest, "actor": "oncall", "proof": "key"}
        approval = self.follow("approval", derive(proposal, "approval"), decision="approved",
                               signature="filler" * 50, **common)
        self.card("execution", self.follow(
            "execution", derive(proposal, "execution"), approval=approval, outcome="done",
            steps=[{"argv": ARGV, "host": "web", "state": "ran", "exit": 0, "duration_ms": 40,
                    "output": "", "errors": ""}], **common))
        self.row("fixes", proposal=proposal, state=4, changed_at=self.at * 1000)
        return proposal

    def save(self, state: int) -> None:
        self.row("episodes", id=self.id, state=state, firing=self.firing, ending=self.ending,
                 level=self.level, importance=self.importance, opened_at=self.opened * 1000,
                 heard_at=self.at * 1000, closed_at=self.at * 1000 * (state - 1), held_by="",
                 announced_at=0 if self.quiet else self.opened * 1000, quieted=self.quiet,
                 condition=self.alert["fingerprint"])

    def play(self, restatements: int) -> None:
        self.event("firing", "quiet" if self.quiet else None, "ai")
        self.save(1)
        proposal = ""
        if not self.quiet:
            self.card("verdict", self.firing)
        if self.importance >= 3 and chance.random() < 0.3:
            run = self.investigate()
            proposal = self.mend(run) if chance.random() < 0.3 else ""
        elif not self.quiet and chance.random() < 0.2:
            self.at += 120
            self.follow("ack", derive(self.id, "ack"), actor="oncall", reason="")
        for _ in range(restatements):
            self.at += 300
            self.event("firing", "repeat", "reuse")
        self.at += chance.randrange(60, 900)
        self.ending = self.event("resolved", "unseen" if self.quiet else None, "recovery")
        self.save(2)
        if not self.quiet:
            self.card("recovery", self.ending)
        if proposal:
            self.card("verification", self.follow(
                "verification", derive(proposal, "verification"), proposal=proposal,
                held=chance.random() < 0.9, provisional=False, reason="as the sender has it"))
        if chance.random() < 0.02:
            self.follow("ruling", derive(self.id, "ruling"), actor="oncall", inferred=False,
                        ruling="useful" if self.quiet else "noise", regret=self.quiet)


class Chain:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database, self.position, self.link = database, 0, bytes(32)

    def append(self, record: Fields) -> None:
        line = encode(record)
        digest = blake2b(line.encode(), digest_size=32).digest()
        self.position += 1
        self.link = blake2b(self.link + self.position.to_bytes(8, "big") + digest,
                            digest_size=32).digest()
        self.database.execute(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (self.position, record["id"], record["kind"], record["at"], record.get("episode"),
             record.get("cause"), record["kind"] in FED, digest, self.link))
        self.database.execute("INSERT INTO contents VALUES (?, ?)", (self.position, line))


def fill(database: sqlite3.Connection, wanted: int) -> Chain:
    """Episodes overlap. One of them is restated every five minutes for up to a week."""
    now, chain, made = int(time.time()), Chain(database), 0
    due: list[tuple[int, int, Fields]] = []
    long_one = min(7 * DAY // 300, wanted // 100)
    while chain.position < wanted:
        opened = now - SPAN + SPAN * (chain.position + 1) // wanted
        episode = Episode(database, opened, now)
        is_long = long_one > 0 and chain.position > wanted // 2
        episode.play(long_one if is_long else chance.randrange(6))
        long_one = 0 if is_long else long_one
        for at, record in episode.records:
            made += 1
            heapq.heappush(due, (at, made, record))
        while due and due[0][0] <= opened:
            chain.append(heapq.heappop(due)[2])
    while due:
        chain.append(heapq.heappop(due)[2])
    return chain


def main() -> None:
    database = sqlite3.connect(f"{sys.argv[1]}/ledger.db")
    database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    chain = fill(database, int(sys.argv[2]))
    database.execute("REPLACE INTO cursors VALUES ('run', ?, ?, '')", (chain.position, chain.link))
    database.commit()
    database.execute("PRAGMA journal_mode = WAL")
    database.close()


if __name__ == "__main__":
    main()
