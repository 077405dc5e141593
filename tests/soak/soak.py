"""usage: soak.py FOLDER SEED ALERTS

Carries out a seed's plan on a node in FOLDER, lets the node settle, and leaves the evidence there
for audit.py. tests/soak/run prepares the folder and calls both.
"""

import json
import os
import pathlib
import shutil
import signal
import subprocess
import sys
import threading
import time

from faults import Faults, resource_of
from node import PATIENCE, Node, Stuck
from oncall import OnCall
from plan import MINUTE, Fault, plan
from sender import Sender

MOST_FAULTS_AT_ONCE = 3
# A clock that was put back by less than an hour goes unnoticed, and puts a reminder off so long.
SETTLING_STEP, SETTLING_STEPS = 20 * MINUTE, 6

QUEUES = {"outbox": ["hook-notify", "list"], "runs": ["hook-probe", "list"],
          "proposals": ["hook-approve", "list", "-a"]}
AT_REST = {"outbox": {"dead"}, "runs": {"done", "failed", "refused", "dropped"},
           "proposals": {"waiting", "ended", "replaced", "duplicate", "verified"}}


def keep_running(start, over, pause):
    """Starts a program again whenever it ends, until it is time to stop it."""
    while not over.is_set():
        process = start()
        while process.poll() is None and not over.wait(0.05):
            continue
        process.terminate()
        process.wait(PATIENCE)
        over.wait(pause)


def cron(node, over):
    """A minute passes each second or so, which gives retries, digests and reminders their turn."""
    sweeps = []
    while not over.wait(1):
        node.move_clock(MINUTE)
        sweeps = [sweep for sweep in sweeps if sweep.poll() is None]
        if len(sweeps) < 2:
            sweeps.append(node.start("hook-run"))


def follow_plan(node, sender, steps):
    """For the first third a "hook-run -f" is running; after that the door starts pipelines."""
    faults, active, enough = Faults(node, sender), {}, threading.Event()
    follower = node.in_background(keep_running, lambda: node.start("hook-run", "-f"), enough, 0.2)
    for number, step in enumerate(steps):
        if number == len(steps) // 3:
            enough.set()
        if not isinstance(step, Fault):
            sender.post(step)
            continue

        def has_room():
            busy = {resource for resource, thread in active.items() if thread.is_alive()}
            return len(busy) < MOST_FAULTS_AT_ONCE and resource_of(step) not in busy
        node.wait_until(has_room, "a fault to end")
        active[resource_of(step)] = node.in_background(faults.inflict, step)
    node.join(follower, *active.values())
    node.join(*sender.under_way)


def unfinished(node):
    for name, command in QUEUES.items():
        listing = node.ask(*command, "--json")
        if listing is None:
            raise Stuck(f"{' '.join(command)} failed")
        for item in map(json.loads, listing.splitlines()):
            if item["state"] not in AT_REST[name]:
                yield f"{name}: {item['id']} is {item['state']}"


def strays(node):
    return [command for command in node.family.living().values() if "python" not in command]


def settle(node):
    """With the faults over and the clock right, two hours of sweeps must finish everything."""
    node.write("calm", f"{time.time()}\n")
    for _ in range(SETTLING_STEPS):
        node.wait_until(lambda: not strays(node), "the pipelines to end", pause=0.1)
        node.move_clock(SETTLING_STEP)
        status = node.start("hook-run").wait(PATIENCE)
    node.wait_until(lambda: not strays(node), "the last pipeline to end", pause=0.1)
    left = list(unfinished(node)) + [f"hook-run exited with {status}"] * (status != 0)
    node.write("unfinished", "".join(f"{line}\n" for line in left))
    with open(node.folder / "records", "w") as records:
        node.start("hook-ledger", "cat", stdout=records).wait(PATIENCE)


def soak(node, steps):
    node.install()
    sender, calm, closed = Sender(node), threading.Event(), threading.Event()
    oncall = OnCall(node, sender)
    door = node.in_background(keep_running, node.open_door, closed, 0.05)
    sweeper, person = node.in_background(cron, node, calm), node.in_background(oncall.attend)
    sender.post([sender.novelty()])  # Now there is a ledger to lock.
    follow_plan(node, sender, steps)
    for over, thread in (oncall.off_duty, person), (calm, sweeper), (closed, door):
        over.set()
        node.join(thread)
    settle(node)


def main(folder, seed, alerts):
    os.umask(0o022)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("soak: stopped"))
    node = Node(pathlib.Path(folder))
    try:
        soak(node, plan(int(seed), int(alerts)))
    except (Stuck, subprocess.TimeoutExpired) as stuck:
        sys.exit("\n  ".join([f"soak: {stuck}; these were running:", *strays(node)]))
    finally:
        node.family.close()
        if node.state.exists():
            shutil.copytree(node.state, node.folder / "state")  # The disk goes when we do.


main(*sys.argv[1:])
