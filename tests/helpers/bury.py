"""Does what the owner of a ledger could do to hide a record: passes it off as an old note that was
pruned, with a prune record and a chain that are both sound.

usage: bury.py LEDGER ID
"""

import hashlib
import json
import sqlite3
import sys


def digest(data):
    return hashlib.blake2b(data, digest_size=32).digest()


OLD, BEFORE = "2020-01-01T00:00:00Z", "2020-02-01T00:00:00Z"
ledger = sqlite3.connect(sys.argv[1])
[(position,)] = ledger.execute("SELECT position FROM records WHERE id = ?", sys.argv[2:])
ledger.execute(
    "UPDATE records SET kind = 'note', at = ?, episode = NULL, cause = NULL, fed = 0"
    " WHERE position = ?", (OLD, position))
ledger.execute("DELETE FROM contents WHERE position = ?", (position,))

entry = [str(position), sys.argv[2], "note", OLD, "", "", "0", "texttexttextnullnull"]
index = digest(bytes(32) + "".join(f"{len(part)}:{part}" for part in entry).encode())
line = json.dumps({"kind": "prune", "id": "cover", "at": BEFORE, "actor": "cron", "before": BEFORE,
                   "ranges": [[position, position]], "index": index.hex()}, separators=(",", ":"))
[(head, link)] = ledger.execute("SELECT position, link FROM records ORDER BY 1 DESC LIMIT 1")
link = digest(link + (head + 1).to_bytes(8, "big") + digest(line.encode()))
ledger.execute("INSERT INTO records VALUES (?, 'cover', 'prune', ?, NULL, NULL, 0, ?, ?)",
               (head + 1, BEFORE, digest(line.encode()), link))
ledger.execute("INSERT INTO contents VALUES (?, ?)", (head + 1, line))
ledger.execute("INSERT INTO prunings VALUES (?, ?)", (position, head + 1))
ledger.commit()
