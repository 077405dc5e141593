"""Runs a command on a terminal of its own, and prints what a person would see.

usage: terminal.py PROMPT ANSWER COMMAND ...

Once PROMPT has appeared, types ANSWER and Enter. An empty PROMPT types nothing.
"""

import os
import pty
import sys

prompt, answer, *command = sys.argv[1:]
child, terminal = pty.fork()
if child == 0:
    os.execvp(command[0], command)

seen = b""
while True:
    try:
        piece = os.read(terminal, 65536)
    except OSError:  # Linux says EIO when the other side has closed.
        break
    seen += piece
    if prompt and prompt.encode() in seen:
        os.write(terminal, answer.encode() + b"\n")
        prompt = ""
sys.stdout.buffer.write(seen.replace(b"\r\n", b"\n"))
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
