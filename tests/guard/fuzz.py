#!/usr/bin/env python3
"""fuzz.py SEED COUNT FILE...: prints {"command": ...} lines, mangled from the files' commands."""
import json
import random
import sys

PIECES = r"""' " ` \ $ $( $(( ) )) ( { } ${ [ ] [[ ]] ; ;; & && | || < > << <<< <<- <( >& &> # * ?
    , .. = - -- / ! @ : $' $x "$x" {} EOF do done if then fi case esac in for while x= f() s/ é
    """.split() + [" ", " ", "\n", "\\\n", "\t", "\r"]


def mangle(command, commands):
    for _ in range(random.randint(1, 4)):
        start = random.randint(0, len(command))
        end = min(len(command), start + random.choice([0, 0, 1, 3, 12, 200]))
        other = random.choice(commands)
        added = random.choice(["", random.choice(PIECES), random.choice(PIECES),
                               other[random.randint(0, len(other)):], command[start:end] * 2])
        command = command[:start] + added + command[end:]
    return command


def main():
    random.seed(sys.argv[1])
    commands = []
    for path in sys.argv[3:]:
        with open(path, encoding="utf-8") as lines:
            commands += [line.rstrip("\n").replace("⏎", "\n") for line in lines
                         if not line.startswith("##")]
    for _ in range(int(sys.argv[2])):
        print(json.dumps({"command": mangle(random.choice(commands), commands)}))


main()
