"""Puts the judge through random firings, recoveries and silences, and checks what people know.

usage: weather.py SEED

Once every silence has ended and all has settled, the last card of each alert must tell the truth,
unless an alert that inhibits it is still firing. It needs the configuration that judge.bats writes.
"""

import datetime
import json
import os
import random
import subprocess
import sys

LEVELS = ["low", "high", "critical"]
RULES = ["HostDown", "QueueLong", "Other"]

chance = random.Random(int(sys.argv[1]))
now = datetime.datetime(2026, 3, 2, 9)
firing, told, history = {}, {}, []


def stamp(time):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def judge(*words, event=None):
    output = subprocess.run(
        ["hook-judge", *words], input=json.dumps(event) if event else "", text=True, check=True,
        stdout=subprocess.PIPE, env={**os.environ, "HOOK_NOW": stamp(now)}).stdout
    for record in map(json.loads, output.splitlines()):
        history.append([record.get(key) for key in "at kind rule status level held".split()])
        if record["kind"] == "event" and record["held"] is None:
            if record["status"] == "firing":
                level = LEVELS.index(record["level"])
                told[record["rule"]] = max(level, told.get(record["rule"], level))
            else:
                assert told.pop(record["rule"], None) is not None, "a recovery that nobody saw fire"


def send(rule, status, level, start):
    judge(event={"kind": "event", "id": f"e{len(history)}", "at": stamp(now), "source": "test",
                 "status": status, "level": level, "title": rule, "rule": rule, "fingerprint": rule,
                 "started_at": stamp(start)})


def step():
    rule, roll = chance.choice(RULES), chance.random()
    if roll < 0.1:
        judge("silence", "--for", f"{chance.randint(1, 30)}m", f"rule={rule}")
    elif roll < 0.55 and rule in firing:
        send(rule, "resolved", *firing.pop(rule))
    else:
        start = firing[rule][1] if rule in firing else now - datetime.timedelta(seconds=5)
        firing[rule] = chance.choice(LEVELS), start
        send(rule, "firing", *firing[rule])


try:
    for _ in range(40):
        now += datetime.timedelta(seconds=chance.choice([10, 10, 60, 60, 600]))
        step()
    now += datetime.timedelta(hours=1)
    judge()
    for rule in RULES:
        if rule not in firing:
            assert rule not in told, f"{rule} has ended, and people think that it fires"
        elif rule != "QueueLong" or "HostDown" not in firing:
            assert told.get(rule, -1) >= LEVELS.index(firing[rule][0]), f"{rule} fires untold"
except AssertionError:
    print(*history, sep="\n")
    raise
