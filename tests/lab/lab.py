"""
Stages faults, puts an alert about each through hook-adapt | hook-judge | hook-probe, and scores the
report: it must name the culprit before any decoy, and must find nothing in a healthy control.
"""

import argparse
import fnmatch
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import scenes_host
import scenes_kubernetes
import scenes_service
from score import fault_in
from stage import Json, Stage, Unavailable

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("HOOK_BUILD", HERE.parent.parent / "build")).resolve()
SCENES = {scene.__name__.replace("_", "-"): scene
          for module in (scenes_host, scenes_service, scenes_kubernetes) for scene in module.SCENES}
PROBE_KEYS = "model turns deadline usd output-limit max-tokens command-timeout".split()


def play(order: Json) -> Json:
    """One scene. The order comes on stdin, where an investigator cannot read the scene's name."""
    folder, stage = Path(order["folder"]), None
    for shipped in (BUILD / "share/hookline/runbooks").iterdir() if order["bare"] else []:
        (folder / "runbooks" / shipped.name).mkdir(parents=True)
        (folder / "runbooks" / shipped.name / "SKILL.md").touch()
    try:
        stage = Stage(folder, Path(order["actor"]), order["seed"], order["isolated"],
                      offline=not order["by_model"])
        case = SCENES[order["scene"]](stage)
        start = time.monotonic()
        records = stage.investigate(case.alert, BUILD / "bin", order["settings"])
    except Unavailable as reason:
        return {"result": "skipped", "note": str(reason)}
    finally:
        if stage is not None:
            stage.strike()
    fault = fault_in(case, records, order["by_model"])
    return {"result": "WRONG" if fault else "right", "note": fault, "control": not case.truth,
            "seconds": time.monotonic() - start,
            "report": next((record for record in records if record["kind"] == "report"), {})}


def model_settings(path: Path) -> str:
    """The file's models and the investigator's limits, without its channels or openings."""
    models, probe, section = [], ["[probe]"], ""
    for line in map(str.strip, path.read_text(encoding="utf-8-sig").splitlines()):
        key, _, value = (part.strip() for part in line.partition("="))
        if heading := re.match(r"\[\s*(\w+)", line):
            section = heading[1].lower()
        if section == "model" and key.endswith("-file") and value[:1] not in "/~$\"'":
            models.append(f"{key} = {path.resolve().parent / value}")
        elif section == "model":
            models.append(line)
        elif section == "probe" and key.lower() in PROBE_KEYS:
            probe.append(line)
    if not any(line.lower().startswith("model") for line in probe):
        sys.exit(f"lab: {path} has no \"model\" in [probe]")
    return "\n".join(models + probe) + "\n"


def isolation(offline: bool) -> list[str]:
    """What gives a scene its own processes and mounts, or nothing where that is not allowed."""
    command = ["unshare", "--mount", "--pid", "--kill-child", "--mount-proc"]
    command += ["--net"] * offline + ["--map-current-user", "--keep-caps"] * (os.getuid() != 0)
    try:
        subprocess.run([*command, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        print("lab: no namespaces here, so some scenes are skipped", file=sys.stderr)
        return []
    return command


def show(scene: str, outcome: Json, verbose: bool) -> None:
    report = outcome.get("report", {})
    cost = report.get("cost_usd", 0)
    print(f"{scene:24}{outcome['result']:9}{report.get('runbook') or '-':13}"
          f"{outcome.get('seconds', 0):7.1f}  {'unknown' if cost is None else f'{cost:.4f}':>7}  "
          f"{outcome['note']}".rstrip(), flush=True)
    if report and (verbose or outcome["result"] == "WRONG"):
        for line in [report["conclusion"], *(f"Unknown: {gap}" for gap in report["unknown"])]:
            print("    " + ascii(line)[1:-1])


def summarise(outcomes: list[Json]) -> None:
    for title, control in ("culprits named", False), ("controls left alone", True):
        played = [outcome["result"] for outcome in outcomes if outcome.get("control") is control]
        print(f"{title}: {played.count('right')} of {len(played)}")
    costs = [outcome.get("report", {}).get("cost_usd", 0) for outcome in outcomes]
    print("cost: " + ("unknown" if None in costs else f"${sum(costs):.4f}"))


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/lab/run", description=__doc__,
                                     epilog="scenes: " + " ".join(SCENES))
    parser.add_argument("-b", "--bare", action="store_true", help="take the runbooks away")
    parser.add_argument("-c", "--config", type=Path, help="score this file's [probe] model")
    parser.add_argument("-j", "--jobs", type=int, default=2, help="scenes at once (2)")
    parser.add_argument("-s", "--seed", default=str(random.randrange(10**6)), help="repeat a run")
    parser.add_argument("-v", "--verbose", action="store_true", help="print every conclusion")
    parser.add_argument("scenes", nargs="*", default=["*"], help="names or patterns (all)")
    options = parser.parse_args()
    for pattern in options.scenes:
        if not fnmatch.filter(SCENES, pattern):
            parser.error(f"no scene is called {pattern}")
    if options.config and not options.config.is_file():
        parser.error(f"{options.config} is not a file")
    if not (BUILD / "bin/hook-probe").exists():
        parser.error(f"there is no {BUILD}/bin/hook-probe: run make first")
    return options


def main() -> int:
    options = read_options()
    chosen = [name for name in SCENES if any(fnmatch.fnmatch(name, p) for p in options.scenes)]
    settings = model_settings(options.config) if options.config else "[probe]\n"
    wrapper = isolation(offline=not options.config)
    os.umask(0o022)  # The sandbox's user must be able to read the scenes.
    with tempfile.TemporaryDirectory(prefix="lab") as scratch:
        os.chmod(scratch, 0o755)
        actor = f"{scratch}/actor"
        subprocess.run(["cc", "-o", actor, HERE / "actor.c"], check=True)

        def run(scene: str) -> Json:
            os.mkdir(folder := f"{scratch}/{chosen.index(scene)}")
            order = {"scene": scene, "folder": folder, "actor": actor, "settings": settings,
                     "seed": f"{options.seed} {scene}", "isolated": bool(wrapper),
                     "bare": options.bare, "by_model": bool(options.config)}
            done = subprocess.run([*wrapper, sys.executable, "-B", __file__, "--play"], text=True,
                                  input=json.dumps(order), stdout=subprocess.PIPE)
            broken = {"result": "BROKEN", "note": "the scene could not be played"}
            return dict(json.loads(done.stdout)) if done.returncode == 0 else broken

        print(f"seed {options.seed}\n{'SCENE':24}{'RESULT':9}{'RUNBOOK':13}SECONDS      USD")
        outcomes = []
        with ThreadPoolExecutor(options.jobs) as pool:
            for scene, outcome in zip(chosen, pool.map(run, chosen)):
                show(scene, outcome, options.verbose)
                outcomes.append(outcome)
    summarise(outcomes)
    return int(any(outcome["result"] not in ("right", "skipped") for outcome in outcomes))


if __name__ == "__main__":
    if sys.argv[1:] == ["--play"]:
        json.dump(play(json.load(sys.stdin)), sys.stdout)
    else:
        sys.exit(main())
