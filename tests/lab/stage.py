"""What a scene is built with, and how its alert is put through the pipeline."""

import ctypes
import fcntl
import json
import os
import random
import shutil
import socket
import struct
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LIBC = ctypes.CDLL(None, use_errno=True)
PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL = 47, 4
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
Json = dict[str, Any]


class Unavailable(Exception):
    """This machine cannot stage the scene."""


@dataclass
class Case:
    """An alert, and what its report's conclusion must and must not name."""

    alert: Json
    truth: list[str] = field(default_factory=list)  # Empty for a healthy control.
    decoys: list[str] = field(default_factory=list)
    may_fix: bool = False


def prometheus(rule: str, summary: str, **labels: str) -> Json:
    labels = {"alertname": rule, "severity": "critical", "instance": "localhost:9100", **labels}
    alert = {"status": "firing", "labels": labels, "annotations": {"summary": summary},
             "startsAt": stamp(), "endsAt": "0001-01-01T00:00:00Z", "generatorURL": ""}
    return {"version": "4", "receiver": "hookline", "status": "firing", "groupKey": "{}:{}",
            "groupLabels": {}, "commonLabels": labels, "commonAnnotations": {},
            "externalURL": "", "alerts": [alert]}


def plain(title: str) -> Json:
    return {"title": title, "level": "high"}


def stamp(ago: float = 0, form: str = "%Y-%m-%dT%H:%M:%SZ") -> str:
    return time.strftime(form, time.gmtime(time.time() - ago))


def syslog(ago: float, text: str) -> str:
    return time.strftime("%b %e %H:%M:%S", time.localtime(time.time() - ago)) + " host " + text


class Stage:
    """One scene's folder and processes. Isolated, it has its own mounts and process table too."""

    def __init__(self, folder: Path, actor: Path, seed: str, isolated: bool, offline: bool) -> None:
        self.folder, self.actor, self.isolated = folder, actor, isolated
        self.random = random.Random(seed)
        self.root = folder / "srv"
        self.root.mkdir()
        self.readable = [self.root]
        self.started: list[subprocess.Popen[bytes]] = []
        self.sockets: list[socket.socket] = []
        if not isolated:
            return
        # An ordinary user's rights in the namespace are for staging, not for what is tested.
        LIBC.prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
        for place in map(Path, ["/var/log", "/run/log", "/sys/fs/cgroup"]):
            if place.is_dir():
                self.mount(place)
        if offline:
            with socket.socket() as control:
                fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))

    def need_isolation(self) -> None:
        if not self.isolated:
            raise Unavailable("it needs namespaces")

    def mount(self, place: Path, options: str = "size=16m") -> Path:
        """Puts an empty file system there, which only this scene sees."""
        self.need_isolation()
        place.mkdir(exist_ok=True)
        if LIBC.mount(b"tmpfs", bytes(place), b"tmpfs", 0, f"mode=755,{options}".encode()) != 0:
            raise Unavailable(f"mount {place}: {os.strerror(ctypes.get_errno())}")
        return place

    def name(self) -> str:
        return "".join(self.random.choice("bdgklmnprstvz") + self.random.choice("aeiou")
                       for _ in range(4))

    def names(self, count: int) -> list[str]:
        return [self.name() for _ in range(count)]

    def between(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    def fill(self, path: Path, kib: int) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.random.randbytes(1024) * kib)
        return path

    def write(self, path: Path, lines: list[str], ago: float = 0) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(line + "\n" for line in lines)
        if ago:
            os.utime(path, (time.time() - ago,) * 2)
        return path

    def log_of(self, name: str) -> Path:
        return self.root / name / "log" / f"{name}.log"

    def start(self, name: str, order: str, amount: int = 0, other: int = 0,
              path: object = "") -> subprocess.Popen[bytes]:
        """Runs actor.c under that name, until it has carried out the order or has died of it."""
        program = self.folder / "bin" / name
        program.parent.mkdir(exist_ok=True)
        if not program.exists():
            shutil.copy(self.actor, program)
        with self.write(self.log_of(name), []).open("ab") as log:
            process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       stderr=log)
        self.started.append(process)
        assert process.stdin and process.stdout
        process.stdin.write(f"{order} {amount} {other} {path}".encode())
        process.stdin.close()
        if not process.stdout.readline():
            process.wait()
        return process

    def free_port(self) -> int:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return int(listener.getsockname()[1])

    def investigate(self, alert: Json, programs: Path, settings: str) -> list[Json]:
        config = self.folder / "hookline.conf"
        config.touch(mode=0o600)
        config.write_text(settings + "".join(f"read = {path}\n" for path in self.readable))
        environment = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}",
                       "HOOK_CONFIG": str(config), "HOOK_STATE": str(self.folder / "state")}
        environment.pop("HOOK_NOW", None)
        done = subprocess.run("hook-adapt | hook-judge | hook-probe", shell=True, check=True,
                              input=json.dumps(alert), env=environment, text=True,
                              stdout=subprocess.PIPE)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def strike(self) -> None:
        for process in self.started:
            process.kill()
            process.wait()
