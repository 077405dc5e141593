"""A node in a scratch folder: its configuration, clock, door and cron, and the mocks it calls."""

import base64
import json
import mmap
import os
import pathlib
import socket
import subprocess
import sys
import threading
import time

from family import Family

HELPERS = pathlib.Path(__file__).resolve().parent.parent / "helpers"
SECRET = b"the secret that the soak signs with"
CHANNELS = ["pager", "team"]
PARALLEL_VERDICTS = 4
DOOR_PATIENCE = 0.3
PATIENCE = int(os.environ.get("PATIENCE", 1800))

CONFIGURATION = """\
[source prom]
auth = hmac
secret = {secret}
[source app]
auth = standard-webhooks
secret = whsec_{encoded_secret}
[recv]
patience = {door_patience}
[model mock]
api = anthropic
url = http://127.0.0.1:{model}
name = test-model
key = k3y-of-the-test-server
price-in = 1
price-out = 5
[budget]
usd = 1000
[judge]
model = mock
deadline = 2s
parallel = {parallel}
[probe]
model = mock
levels = critical
deadline = 20s
[channel pager]
type = webhook
url = http://127.0.0.1:{chat}/pager
group = none
timeout = 1s
[channel team]
type = webhook
url = http://127.0.0.1:{chat}/team
timeout = 1s
[approve]
signers = signers
[fix spool]
allow = {folder}/mend *
"""

RUNBOOK = """\
---
name: soak
description: Gives each investigation the same evidence on any machine.
---
```hookline
for = source=~"prom|app"
[check depth]
run = echo the spool holds 812
```
"""

MEND = """\
#!/bin/sh
cd '{folder}' || exit
echo "began $1" >>fixes
while [ -e hold ]; do sleep 0.05; done
echo "ended $1" >>fixes
"""


class Stuck(Exception):
    pass


class Tail:
    """Reads the JSON lines that are added to a file from now on."""

    def __init__(self, path):
        self.path, self.place = path, path.stat().st_size

    def news(self, holding=b""):
        with open(self.path, "rb") as file:
            file.seek(self.place)
            whole = file.read().rpartition(b"\n")[0]
        self.place += len(whole) + bool(whole)
        return [json.loads(line) for line in whole.splitlines() if holding in line]


class Node:
    def __init__(self, folder):
        self.folder, self.state = folder, folder / "disk/state"
        self.family = Family()
        self.lock = threading.Lock()
        self.failure = None
        (folder / "dials").write_bytes(bytes(16))
        with open(folder / "dials", "r+b") as file:
            self.dials = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        self.log = open(folder / "log", "a")
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.environment = {
            "PATH": os.environ["PATH"], "HOME": f"{folder}/home", "TMPDIR": f"{folder}/tmp",
            "HOOK_CONFIG": f"{folder}/hookline.conf", "HOOK_STATE": str(self.state),
            "LD_PRELOAD": f"{folder}/shim.so", "SOAK_DIALS": f"{folder}/dials",
            "UBSAN_OPTIONS": os.environ.get("UBSAN_OPTIONS", ""),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}

    def install(self):
        folder = self.folder
        for name in "home", "tmp", "runbooks/soak":
            (folder / name).mkdir(parents=True)
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"],
                       check=True)
        self.write("signers", "oncall " + (folder / "key.pub").read_text())
        self.write("runbooks/soak/SKILL.md", RUNBOOK)
        self.write("fixes", "")
        self.write("mend", MEND.format(folder=folder))
        (folder / "mend").chmod(0o755)
        self.write("hookline.conf", CONFIGURATION.format(
            folder=folder, secret=SECRET.decode(), parallel=PARALLEL_VERDICTS,
            encoded_secret=base64.b64encode(SECRET).decode(), door_patience=DOOR_PATIENCE,
            model=self.start_mock("model", "model.py"), chat=self.start_mock("chat", "webhook.py")))

    def start_mock(self, name, script):
        port = self.folder / name / "port"
        port.parent.mkdir()
        self.family.start([sys.executable, "-BS", HELPERS / script, port.parent])
        self.wait_until(lambda: port.exists() and port.read_text(), f"the {name}'s mock")
        return port.read_text()

    def write(self, name, text):
        """Whole or not at all, since a mock may be reading it."""
        (self.folder / f"{name}.new").write_text(text)
        (self.folder / f"{name}.new").replace(self.folder / name)

    def note(self, name, **entry):
        with self.lock, open(self.folder / name, "a") as file:
            print(json.dumps(entry), file=file)

    def start(self, *argv, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": self.log}
        return self.family.start(argv, env=self.environment, **{**streams, **options})

    def ask(self, *argv, given=b""):
        """What a command printed, or None if it failed."""
        process = self.start(*argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        output = process.communicate(given, PATIENCE)[0]
        return output if process.returncode == 0 else None

    def open_door(self):
        """As inetd's wait mode does: the socket outlives each door."""
        return self.start("hook-recv", stdin=self.listener)

    def now(self):
        return time.time() + self.dials[0]

    def move_clock(self, seconds):
        with self.lock:
            self.dials[0] += seconds

    def wait_until(self, condition, what, pause=0.02):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            if self.failure is not None:
                raise Stuck(self.failure)
            if time.monotonic() > deadline:
                raise Stuck(f"waited {PATIENCE} s for {what}")
            time.sleep(pause)
        return result

    def in_background(self, work, *arguments):
        """A thread whose failure ends every wait, and so the soak."""
        def guarded():
            try:
                work(*arguments)
            except Exception as failure:
                self.failure = self.failure or repr(failure)
                if not isinstance(failure, Stuck):
                    raise
        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def join(self, *threads):
        self.wait_until(lambda: not any(thread.is_alive() for thread in threads), "a fault to end")
        if self.failure is not None:
            raise Stuck(self.failure)
