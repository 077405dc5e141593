"""Takes the examples out of manual pages and READMEs, to run them or to load them.

usage: manual.py run [-s OLD NEW] [--only REGEX] [--skip REGEX] FILE [HEADING ...]
       manual.py configurations FOLDER FILE ...

"run" types the examples under those headings into one shell, on a terminal, with each OLD replaced.
Every command must succeed, unless "echo $?" follows it. An example whose commands start with "$ "
must print what it shows, but for white space, ids and times; there "..." stands for any text. In a
manual page, the comment 'append FILE' or 'write FILE' makes the next example that file's text.

"configurations" writes each example of a configuration to a file of its own, adds the channels and
models that it names and leaves to the reader, and prints the file's name.
"""

import argparse
import os
import pty
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

ESCAPES = {r"\(aq": "'", r"\(dq": '"', r"\&": "", r"\e": "\\"}
VARYING = [r"\b01[0-9a-z]{10,24}\b", r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?", r"\d\d:\d\d:\d\d"]
STUBS = {"channel": ("to|operator|fallback|escalate-to", "type = terminal"),
         "model": ("model", "api = anthropic\nname = stub")}
SEPARATOR = "\x1e"
STRICT = "trap 'echo \"failed with status $?: $BASH_COMMAND\"; exit 1' ERR"


@dataclass
class Example:
    text: str
    headings: tuple[str, ...] = ()
    file: str = ""  # A shell's redirection, for one that is a file's text.

    def is_configuration(self) -> bool:
        return bool(re.match(r"(#.*\n|\n)*\[[a-z]+( [\w.-]+)?\]\n", self.text))

    def is_session(self) -> bool:
        return self.text.startswith("$ ")


def unescape(text: str) -> str:
    return re.sub("|".join(map(re.escape, ESCAPES)), lambda found: ESCAPES[found[0]], text)


def examples_of_page(source: str) -> list[Example]:
    found, headings, file = [], ("", ""), ""
    lines = iter(source.splitlines(keepends=True))
    for line in lines:
        macro, _, rest = line.rstrip("\n").partition(" ")
        if macro in (".Sh", ".Ss"):
            headings = (rest, "") if macro == ".Sh" else (headings[0], rest)
        elif macro == '.\\"' and rest.startswith(("append ", "write ")):
            file = rest.replace("append ", ">>").replace("write ", ">")
        elif macro == ".Dl":
            found.append(Example(unescape(rest) + "\n", headings))
        elif line.startswith(".Bd -literal"):
            found.append(Example(unescape("".join(iter(lines.__next__, ".Ed\n"))), headings, file))
            file = ""
    return found


def examples_of(path: str) -> list[Example]:
    source = Path(path).read_text(encoding="utf-8")
    if source.startswith(".Dd"):
        return examples_of_page(source)
    return [Example(re.sub(r"(?m)^    ", "", block))
            for block in re.findall(r"(?m)(?<=\n\n)(?:^    .*\n)+", source)]


def is_unfinished(command: str) -> bool:
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return True
    return command.endswith(("|\n", "\\\n", "&&\n"))


def split_session(text: str) -> tuple[list[str], str]:
    """Its commands, and all that it shows them to print."""
    commands: list[str] = []
    shown = ""
    for line in text.splitlines(keepends=True):
        if commands and is_unfinished(commands[-1]):
            commands[-1] += line
        elif line == "$ echo $?\n":
            commands[-1] = f"trap - ERR\n{commands[-1]}echo $?\n{STRICT}\n"
        elif line.startswith("$ "):
            commands.append(line[2:])
        else:
            shown += line
    return commands, shown


def script_of(example: Example) -> str:
    if example.file:
        return f"printf %s {shlex.quote(example.text)} {example.file}\n"
    return "".join(split_session(example.text)[0]) if example.is_session() else example.text


def squeeze(text: str) -> str:
    text = re.sub(r"\x1b\[[0-9;]*[a-zA-Z]", "", text)
    return re.sub(r"\s+", "", re.sub("|".join(VARYING), "\0", text))


def shows(shown: str, printed: str) -> bool:
    pattern = ".*?".join(re.escape(squeeze(part)) for part in shown.split("..."))
    return re.fullmatch(pattern, squeeze(printed), re.DOTALL) is not None


def on_terminal(script: str) -> tuple[int, str]:
    child, terminal = pty.fork()
    if child == 0:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.execvp("bash", ["bash", "-o", "pipefail", "-c", script])
    printed = b""
    try:
        while piece := os.read(terminal, 65536):
            printed += piece
    except OSError:  # Linux says EIO when the other side has closed.
        pass
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), printed.decode(errors="replace")


def choose(options: argparse.Namespace) -> list[Example]:
    chosen = [example for example in examples_of(options.file)
              if (example.file or not example.is_configuration())
              and (not options.headings or set(options.headings) & set(example.headings))
              and re.search(options.only, example.text)
              and not (options.skip and re.search(options.skip, example.text))]
    # One that replaces nothing may have left a real address in place.
    for old, new in options.substitute:
        if not any(old in example.text + example.file for example in chosen):
            sys.exit(f"{options.file}: no example has {old!r}")
        for example in chosen:
            example.text = example.text.replace(old, new)
            example.file = example.file.replace(old, new)
    return chosen


def run(options: argparse.Namespace) -> None:
    chosen = choose(options)
    if not chosen:
        sys.exit(f"{options.file}: no such examples")
    status, printed = on_terminal(
        f"{STRICT}\ntrap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
        + f"printf '{SEPARATOR}'\n".join(map(script_of, chosen)))
    outputs = printed.replace("\r\n", "\n").split(SEPARATOR)
    print(*outputs, sep="")
    if status != 0:
        sys.exit(f"{options.file}: this example failed:\n{chosen[len(outputs) - 1].text}")
    for example, output in zip(chosen, outputs):
        if example.is_session() and not shows(split_session(example.text)[1], output):
            sys.exit(f"{options.file} shows:\n{example.text}\nbut that prints:\n{output}")


def completed(text: str) -> str:
    named = re.sub(r"(?ms)^\[(channel|silence) .*?(?=^\[|\Z)", "", text)  # These have another "to".
    for kind, (keys, body) in STUBS.items():
        for name in dict.fromkeys(re.findall(rf"(?m)^(?:{keys}) = ([\w-]+)$", named)):
            if f"[{kind} {name}]" not in text and name != "none":
                text += f"[{kind} {name}]\n{body}\n"
    return text


def configurations(options: argparse.Namespace) -> None:
    for file in options.files:
        for number, example in enumerate(examples_of(file), 1):
            if example.is_configuration():
                path = Path(options.folder, f"{Path(file).name}-{number}")
                path.write_text(completed(example.text), encoding="utf-8")
                print(path)


def main() -> None:
    parser = argparse.ArgumentParser()
    verbs = parser.add_subparsers(required=True)
    runner = verbs.add_parser("run")
    runner.add_argument("-s", "--substitute", nargs=2, action="append", default=[])
    runner.add_argument("--only", default="")
    runner.add_argument("--skip")
    runner.add_argument("file")
    runner.add_argument("headings", nargs="*")
    runner.set_defaults(verb=run)
    loader = verbs.add_parser("configurations")
    loader.add_argument("folder")
    loader.add_argument("files", nargs="+")
    loader.set_defaults(verb=configurations)
    options = parser.parse_args()
    options.verb(options)


if __name__ == "__main__":
    main()
