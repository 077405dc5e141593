"""Seeded input for property.bats, and a way to deliver input in pieces.

usage: chance.py SEED notes|extras|receipts|conditions|requests COUNT
       chance.py SEED repeat|damage|pieces <LINES
"""

import array
import fcntl
import json
import os
import random
import sys
import termios
import time

AT = "2026-03-01T09:00:00Z"
LETTERS = ["a", "Z", "7", " ", '"', "\\", "/", "{", "]", ",", ":", "\n", "\t", "\0", "\x1b",
           "é", "磁", "😀", "\u2028", "\ufeff"]
NUMBERS = ["0", "-0", "1.10", "1E+2", "1e999", "123456789012345678901234567890", "-5e-324"]
LEVELS = ["critical", "warning", "info", "low"]


def text():
    return "".join(random.choices(LETTERS, k=random.choice([0, 1, 3, 10, 100])))


def spelled(value):
    return json.dumps(value, ensure_ascii=random.random() < 0.5)


def joined(parts):
    return random.choice([",", ", ", " ,\t"]).join(parts)


def any_json(depth=0):
    """As text, since much of it would not survive being read and written again."""
    form = random.randrange(5 if depth < 4 else 3)
    if form < 3:
        return random.choice([[spelled(text())], NUMBERS, ["null", "true", "false"]][form])
    items = [any_json(depth + 1) for _ in range(random.randrange(4))]
    if form == 3:
        return "[" + joined(items) + "]"
    keys = ["kind", "id", "held", text()]
    return "{" + joined(spelled(random.choice(keys)) + ":" + item for item in items) + "}"


def shuffled(items):
    items = list(items)
    random.shuffle(items)
    return items


def record(kind, name, *more, **members):
    members = dict(members, kind=kind, id=name, at=AT)
    written = [f'"{key}":{spelled(value)}' for key, value in members.items()]
    return "{" + joined(shuffled(written + list(more))) + "}"


def notes(count):
    for number in range(count):
        yield record(f"x-{random.randrange(9)}", f"n{number}", '"x":' + any_json())


def extras(count):
    """Each event is followed by its unknown member, on a line of its own."""
    for number in range(count):
        extra = f'"x{number}":{any_json()}'
        yield record("event", f"e{number}", extra, source="test", title="T", level="low",
                     status=random.choice(["firing", "resolved"]),
                     fingerprint=str(random.randrange(20)))
        yield extra


def payload(form, labels, resolved):
    """What may change in the life of a condition is drawn afresh each time."""
    labels = dict(shuffled(labels.items()))
    status = "resolved" if resolved else "firing"
    if form == "alertmanager":
        alert = {"status": status, "labels": labels, "annotations": {"summary": text()},
                 "startsAt": f"2026-03-01T08:{random.randrange(60):02}:00Z"}
        return {"receiver": text(), "alerts": [dict(shuffled(alert.items()))]}
    tags = labels if random.random() < 0.5 else [list(pair) for pair in labels.items()]
    return dict(shuffled({"title": labels["alertname"], "status": status, "body": text(),
                          "level": random.choice(LEVELS), "labels": tags}.items()))


def condition(number):
    labels = {f"k{place}": text() for place in range(random.randrange(5))}
    labels.update(alertname=f"Rule{number % 3}", instance=f"host-{number}")
    return random.choice(["alertmanager", "plain"]), labels


def conditions(count):
    """Four payloads of each: a firing, two restatements and a recovery."""
    for number in range(count):
        form, labels = condition(number)
        for step in range(4):
            yield spelled(payload(form, labels, step == 3))


def payloads(count):
    known = [condition(number) for number in range(count // 4)]
    for _ in range(count):
        yield spelled(payload(*random.choice(known), random.random() < 0.3))


def receipts(count):
    for number, body in enumerate(payloads(count)):
        yield record("receipt", f"r{number:04}", source="test", body=body)
        if random.random() < 0.2 or number == count - 1:
            yield record("mark", f"m{number:04}")


def requests(count):
    for body in map(str.encode, payloads(count)):
        head = b"POST /hook/prom HTTP/1.1\r\nHost: door\r\nAuthorization: Bearer sesame\r\n"
        if random.random() < 0.5:
            yield head + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
            continue
        chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in cut_up(body))
        yield head + b"Transfer-Encoding: chunked\r\n\r\n" + chunks + b"0\r\n\r\n"


def cut_up(data):
    start = 0
    while start < len(data):
        size = random.choice([1, 1, 2, 3, 20, 300])
        yield data[start:start + size]
        start += size


def repeat(data):
    """As a feed that keeps starting again from some earlier line."""
    lines = data.splitlines(keepends=True)
    for place, line in enumerate(lines):
        yield line
        if random.random() < 0.1:
            yield from lines[max(0, place - random.randrange(10)):place + 1]


def damage(data):
    """Cuts some lines short, never to nothing and never to what ends in white space."""
    for line in data.splitlines():
        cut = random.random() < 0.3
        yield (line[:random.randrange(1, len(line))].rstrip() if cut else line) + b"\n"


def pieces(data):
    """Each is in the pipe alone, until it has been read."""
    unread = array.array("i", [0])
    for piece in cut_up(data):
        os.write(1, piece)
        deadline = time.monotonic() + 60
        while fcntl.ioctl(1, termios.FIONREAD, unread) == 0 and unread[0] > 0:
            if time.monotonic() > deadline:
                sys.exit("chance.py: nothing is reading")
            time.sleep(0.0002)
    return []


MAKERS = {maker.__name__: maker for maker in (notes, extras, receipts, conditions, requests)}
CHANGERS = {changer.__name__: changer for changer in (repeat, damage, pieces)}

random.seed(sys.argv[1])
if sys.argv[2] in MAKERS:
    output = MAKERS[sys.argv[2]](int(sys.argv[3]))
else:
    output = CHANGERS[sys.argv[2]](sys.stdin.buffer.read())
for part in output:
    sys.stdout.buffer.write(part if isinstance(part, bytes) else part.encode() + b"\n")
