"""The processes that the soak has started, however indirectly. No others are ever signalled."""

import contextlib
import ctypes
import os
import pathlib
import signal
import subprocess
import threading

PR_SET_CHILD_SUBREAPER = 36

# By how a command line begins; the first that fits.
ROLES = {
    "hook-recv": "door", "hook-ledger feed": "feed", "hook-adapt": "adapt", "hook-judge": "judge",
    "hook-probe work": "investigator", "hook-probe": "probe", "hook-approve submit": "fix",
    "hook-approve show": None, "hook-approve sign": None, "hook-approve list": None,
    "hook-approve": "approve", "hook-notify work": "courier", "hook-notify": "notify",
    "hook-ledger --expect-mark": "ledger", "sh hook-run": "hook-run",
}


def parent_of(pid):
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return int(stat.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return 0


def is_descendant(pid):
    while pid > 1 and pid != os.getpid():
        pid = parent_of(pid)
    return pid == os.getpid()


def command_of(pid):
    try:
        words = pathlib.Path(f"/proc/{pid}/cmdline").read_text(errors="replace").split("\0")
    except OSError:
        return ""
    return " ".join(map(os.path.basename, words)).strip()


def role_of(command):
    return next((role for start, role in ROLES.items() if command.startswith(start)), None)


def kill(pid):
    """The descriptor is taken before the last look, so a reused id cannot be hit."""
    try:
        handle = os.pidfd_open(pid)
    except ProcessLookupError:
        return False
    try:
        alive = is_descendant(pid) and command_of(pid) != ""
        if alive:
            signal.pidfd_send_signal(handle, signal.SIGKILL)
        return alive
    except ProcessLookupError:
        return False
    finally:
        os.close(handle)


class Family:
    def __init__(self):
        # The door detaches its pipelines. This makes them our children instead of init's.
        if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
            raise OSError("cannot become a subreaper")
        self.lock = threading.Lock()
        self.children = []
        self.ours = {}
        self.closed = False

    def start(self, argv, **options):
        with self.lock:
            if self.closed:
                raise SystemExit
            self.children.append(subprocess.Popen(argv, **options))
            return self.children[-1]

    def living(self):
        """The command line of each descendant, by id. It also reaps those that were adopted."""
        with self.lock:
            pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
            self.ours = {pid: self.ours[pid] if pid in self.ours else is_descendant(pid)
                         for pid in pids if pid != os.getpid()}
            self.children = [child for child in self.children if child.returncode is None]
            commands = {pid: command_of(pid) for pid, ours in self.ours.items() if ours}
            for pid in commands.keys() - {child.pid for child in self.children}:
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(pid, os.WNOHANG)
        return {pid: command for pid, command in commands.items() if command}

    def in_role(self, *roles):
        return [pid for pid, command in self.living().items() if role_of(command) in roles]

    def close(self):
        """Ends them all, and lets no more be started."""
        self.closed = True
        while living := self.living():
            for pid in living:
                kill(pid)
