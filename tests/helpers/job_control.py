"""Types at an interactive bash on a terminal, as a person who runs an agent does.

usage: job_control.py [EXPECTED TYPED] ...

Waits for each EXPECTED text in turn, and then types what follows it.
"""

import os
import pty
import select
import signal
import sys

shell, terminal = pty.fork()
if shell == 0:
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        signal.signal(number, signal.SIG_DFL)
    os.execvpe("bash", ["bash", "--norc", "-i"], os.environ | {"PS1": "prompt> ", "TERM": "dumb"})

seen = b""
for expected, typed in zip(sys.argv[1::2], sys.argv[2::2]):
    while expected.encode() not in seen:
        if not select.select([terminal], [], [], 60)[0]:
            sys.exit(f"never saw {expected!r} in {seen!r}")
        seen += os.read(terminal, 65536)
    seen = seen.split(expected.encode(), 1)[1]
    os.write(terminal, typed.encode())
os.waitpid(shell, 0)
