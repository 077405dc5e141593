"""turn.py STATE COMMAND...: runs it, and prints the longest that a writer waited meanwhile, in ms.

It queues for the turn as lib/ledger/lock.c does, every millisecond. The command's output goes to
stderr.
"""

import fcntl
import subprocess
import sys
import time

GATE_BYTE, TURN_BYTE = 0, 1

longest = 0.0
with open(f"{sys.argv[1]}/locks", "r+b") as locks:
    command = subprocess.Popen(sys.argv[2:], stdout=sys.stderr)
    while command.poll() is None:
        began = time.monotonic()
        fcntl.lockf(locks, fcntl.LOCK_EX, 1, GATE_BYTE)
        fcntl.lockf(locks, fcntl.LOCK_EX, 1, TURN_BYTE)
        longest = max(longest, time.monotonic() - began)
        fcntl.lockf(locks, fcntl.LOCK_UN)
        time.sleep(0.001)
print(f"{longest * 1000:.1f}")
sys.exit(command.returncode)
