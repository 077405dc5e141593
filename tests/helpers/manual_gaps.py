"""Compares the manual with the code, and prints a line for each thing that is missing from either.

usage: manual_gaps.py ROOT keys | usage | kinds | references | commands
       manual_gaps.py ROOT fields <RECORDS
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from manual import examples_of

ROOT = Path(sys.argv[1])
PAGES = {page.name: page.read_text(encoding="utf-8") for page in ROOT.glob("man/*.[157]")}
PROGRAMS = sorted(source.stem for source in ROOT.glob("bin/hook-*"))
READMES = [ROOT / "README", *ROOT.glob("examples/**/README")]
# The files other than hookline.conf that have sections, by the folder of lib/ that reads them.
OTHER_FILES = {"executor": ["hookline-executor.7"], "check": ["hook-check.1", "hookline-linters.5"],
               "probe": ["hookline-runbook.5", "hookline-memory.7"],
               "finding": ["hookline-linters.5"]}
NEVER_PRINTED = {"card", "repeats", "story"}


@cache
def sources() -> dict[Path, str]:
    return {path: path.read_text(encoding="utf-8")
            for path in [*ROOT.glob("bin/*.c"), *ROOT.glob("lib/*/*.[ch]")]}


@cache
def marked(*pages: str) -> set[str]:
    """The words on their macro lines: prose and examples do not count as describing a thing."""
    lines = re.findall(r"(?m)^\.(?!Bl|Dl|Ql).*", "".join(PAGES.get(page, "") for page in pages))
    return set(re.findall(r"[\w-]+", " ".join(lines)))


def references_in(text: str) -> list[str]:
    return [f"{name}.{number}" for name, number in
            re.findall(r"(?:Xr |\b(?=\S+\(\d\)))(hook[\w.-]+)[ (](\d)\b", text)]


def tables(kind: str, text: str) -> dict[str, str]:
    return dict(re.findall(rf"(?s)struct {kind} (\w+)\[\] = \{{(.*?)\n\}};", text))


def pages_of_section(source: Path, section: str) -> list[str]:
    if source.parent.name != "config":
        return OTHER_FILES[source.parent.name]
    rows = re.findall(rf"(?m)^\.It Ic .*\[{section}[] ].*", PAGES["hookline.conf.5"])
    return references_in("\n".join(rows)) if section else ["hookline.conf.5"]


def keys() -> Iterator[str]:
    shared = tables("key_spec", "".join(sources().values()))
    indispensable = re.search(r"without these:\n(.*)", PAGES["hookline.conf.5"])[1]
    for source, text in sources().items():
        own = shared | tables("key_spec", text)
        for table, rows in tables("section_spec", text).items():
            for section, name, rest in re.findall(r'type = "(\w*)"[^}]*keys = (\w+)([^}]*)', rows):
                pages = pages_of_section(source, section)
                for key in re.findall(r'\.name = "([\w-]+)', own[name]):
                    if key not in marked(*pages):
                        yield f"[{section}] {key} is not in {pages}"
                listed = f"[{section}]" in indispensable or not section
                if table == "config_sections" and listed == ("dispensable" in rest):
                    yield f"hookline.conf.5 is wrong on whether [{section}] can be left out"


@cache
def help_of(program: str) -> str:
    return subprocess.run([program, "--help"], check=True, text=True, capture_output=True).stdout


def verbs_of(program: str) -> set[str]:
    synopses = re.findall(rf"(?m)^(?:usage:)? +{program} (?:\[-c FILE\] )?\[?([a-z][a-z| -]*)",
                          help_of(program))
    return {verb.split()[0] for found in synopses for verb in found.split("|") if verb.strip()}


def options_of(program: str) -> list[list[str]]:
    """Each is its one or two spellings."""
    listed = re.findall(r"(?m)^ +(?:(-\w), )?(--[\w-]+)", help_of(program))
    mentioned = set(re.findall(r"--[\w-]+", help_of(program))) - {long for _, long in listed}
    return [list(filter(None, option)) for option in listed] + [[long] for long in mentioned]


def usage() -> Iterator[str]:
    for program in PROGRAMS:
        own = f"{program}.1"
        text = "".join(text for page, text in PAGES.items()
                       if page in (own, "hookline.7") or f"\n.Nm {program}" in text)
        flags = {f"-{flag}" for flag in re.findall(r"\bFl ([\w-]+)", text)}
        yield from (f"{own} lacks the verb {verb}" for verb in verbs_of(program) - marked(own))
        yield from (f"no page of {program} has {option[-1]}" for option in options_of(program)
                    if flags.isdisjoint(option))


def kinds() -> Iterator[str]:
    made = re.findall(r'record_(?:new\(|following\(|begin\([^,]*, )"(\w+)"|_KIND "(\w+)"',
                      "".join(sources().values()))
    rows = re.findall(r"(?m)^\.It Li (.*?)(?: Ta |$)", PAGES["hookline-records.5"])
    described = set(" ".join(rows).split())
    for kind in set(map("".join, made)) - described - NEVER_PRINTED:
        yield f"hookline-records.5 lacks the kind {kind}"


def fields() -> Iterator[str]:
    for record in map(json.loads, sys.stdin):
        also = ["hook-adapt.1"] if record["kind"] == "event" else []
        for field in set(record) - marked("hookline-records.5", *also):
            yield f"hookline-records.5 lacks the {field} of a {record['kind']}"


def references() -> Iterator[str]:
    others = {path: path.read_text(encoding="utf-8", errors="replace")
              for path in [ROOT / "README", *ROOT.glob("examples/**/*"), *ROOT.glob("cron/*")]
              if path.is_file()}
    for place, text in (PAGES | sources() | others).items():
        for page in set(references_in(text)) - set(PAGES):
            yield f"{place} refers to {page}, which is not there"
        for path in re.findall(r"\bexamples/[\w/.-]*\w", text):
            if not (ROOT / path).exists():
                yield f"{place} refers to {path}, which is not there"
    for page in set(PAGES) - {"hookline.7", *references_in(PAGES["hookline.7"])}:
        yield f"hookline.7 does not lead to {page}"


def commands() -> Iterator[str]:
    """Even an example that no test can run must use verbs and options that exist."""
    for file in [*ROOT.glob("man/*.[157]"), *READMES]:
        text = "".join(example.text for example in examples_of(str(file))).replace("\\\n", "")
        for program, rest in re.findall(r"(?m)(?:^\$? ?|[|(] ?)(hook-\w+)((?: [\w=-]+)*)", text):
            if program not in PROGRAMS:
                yield f"{file.name}: there is no {program}"
                continue
            words = rest.partition(" -- ")[0].split()
            known = {"--"}.union(*options_of(program), verbs_of(program))
            for number, word in enumerate(words):
                if word not in known and (word.startswith("--") or number == 0 and word.islower()):
                    yield f"{file.name}: {program} has no {word}"


CHECKS = {check.__name__: check for check in (keys, usage, kinds, fields, references, commands)}
print(*sorted(set(CHECKS[sys.argv[2]]())), sep="\n", end="")
