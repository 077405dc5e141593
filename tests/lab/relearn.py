"""
relearn.py MODEL_FOLDER SCENE: stages one of the lab's faults for a scripted model, distills and
saves the run, stages it again with other pids, sizes and times, and then mends it and fires once
more. Prints each firing's report, with the number of requests that the model got and the truth.
Prints nothing where the scene cannot be staged.
"""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from lab import BUILD, HERE, SCENES, isolation
from stage import LIBC, Case, Json, Stage, Unavailable


class SameNames(Stage):
    """Names and ports come again on each staging; all else is drawn afresh."""

    def begin(self, seed: str) -> None:
        self.namer = random.Random(seed)

    def name(self) -> str:
        self.random, numbers = self.namer, self.random
        name = super().name()
        self.random = numbers
        return name

    def free_port(self) -> int:
        return self.namer.randint(20000, 30000)

    def pid_of(self, name: str) -> int:
        command = [self.folder / "bin" / name]
        return next((each.pid for each in reversed(self.started) if each.args == command), 0)

    def mend(self) -> None:
        self.strike()
        for place in self.root.iterdir():
            if place.is_mount():
                LIBC.umount2(bytes(place), 0)
            if place.is_dir():
                shutil.rmtree(place)
            else:
                place.unlink()


def script(scene: str, stage: SameNames, case: Case) -> tuple[list[object], str, str]:
    """What a model would call, quote and conclude."""
    culprit, pid = case.truth[0], stage.pid_of(case.truth[0])
    if scene == "disk-deleted-open":
        return (["snapshot", {"part": "descriptors", "focus": str(stage.root)}],
                f"{case.truth[1]}.log",
                f"{culprit} (pid {pid}) holds the deleted {case.truth[1]}.log open.")
    if scene == "descriptors-leak":
        return (["snapshot", {"part": "descriptors", "focus": str(pid)}], "holder used=100%",
                f"{culprit} (pid {pid}) has used 100% of its descriptors.")
    if scene == "service-port-taken":
        return (["snapshot", {"part": "sockets", "focus": f":{case.truth[1]}"}],
                f"name={culprit}", f"{culprit}, pid {pid}, has taken port {case.truth[1]}.")
    kib = Path(culprit).stat().st_blocks // 2
    return (["shell", {"command": f"du -ak {stage.root} | sort -rn | head"}], f"{kib} {culprit}",
            f"{culprit} takes {kib} KB.")


def play(model: Path, scene: str) -> None:
    folder, seed = Path.cwd() / scene, str(random.random())
    folder.mkdir()
    stage = SameNames(folder, Path.cwd() / "actor", seed, isolated=True, offline=False)
    settings = (f"[model m]\napi = anthropic\nname = test-model\nkey-file = {model}.key\n"
                f"url = http://127.0.0.1:{(model / 'port').read_text()}\n"
                "price-in = 1\nprice-out = 5\n[probe]\nmodel = m\n")
    probe = str(BUILD / "bin/hook-probe")
    os.environ.update(HOOK_STATE=str(folder / "state"), HOOK_CONFIG=str(folder / "hookline.conf"))
    for act in "first", "again", "mended":
        stage.begin(seed)
        case = SCENES[scene](stage)
        call, quote, said = script(scene, stage, case)
        observed = [{"text": "Seen.", "call": "call_0_0", "quote": quote}]
        (model / "plan").write_text(json.dumps(
            {"turns": [{"calls": [call]}, {"report": {"conclusion": said, "observed": observed}}]}))
        (model / "requests").write_text("")
        if act == "mended":
            stage.strike()
            Path(case.truth[0]).unlink(missing_ok=True)
        report = next(record for record in stage.investigate(case.alert, BUILD / "bin", settings)
                      if record["kind"] == "report")
        requests = len((model / "requests").read_text().splitlines())
        print(json.dumps({**report, "act": act, "requests": requests, "truth": said}), flush=True)
        if act == "first":
            for verb in ["distill", report["id"], "known"], ["runbook", "save", "known"]:
                subprocess.run([probe, "--text", *verb], stdout=sys.stderr, check=True)
        if act != "mended":
            subprocess.run(["sh", "-c", '"$0"/hook-adapt | "$0"/hook-judge', BUILD / "bin"],
                           input=json.dumps(resolved(case.alert)), text=True, check=True,
                           stdout=subprocess.DEVNULL)
        stage.mend()


def resolved(alert: Json) -> Json:
    alerts = {"alerts": [{**one, "status": "resolved"} for one in alert.get("alerts", [])]}
    return {**alert, "status": "resolved", **(alerts if "alerts" in alert else {})}


if __name__ == "__main__":
    os.umask(0o022)
    if sys.argv[1] == "--play":
        try:
            play(Path(sys.argv[2]).resolve(), sys.argv[3])
        except Unavailable as reason:
            print(f"relearn: {reason}", file=sys.stderr)
    elif wrapper := isolation(offline=False):
        if not Path("actor").exists():
            subprocess.run(["cc", "-o", "actor", HERE / "actor.c"], check=True)
        sys.exit(subprocess.run([*wrapper, sys.executable, "-B", __file__, "--play",
                                 *sys.argv[1:]]).returncode)
