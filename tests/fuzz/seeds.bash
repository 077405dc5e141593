# Reads the seeds of a target, for ./run and ../fuzz.bats. In TARGET.seeds each line is an input,
# written for printf's %b, unless it is a comment or begins with "words: ", for the dictionary.

FUZZ=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

fuzz_targets() { basename -s .seeds "$FUZZ"/*.seeds; }

# unpack_seeds TARGET FOLDER makes a file of each, named for its line.
unpack_seeds() {
    mkdir -p "$2"
    # A shell of its own, since bats traps each command of a loop.
    # shellcheck disable=SC2016
    grep -nvE '^(# |words: |$)' "$FUZZ/$1.seeds" |
        LC_ALL=C bash -c 'while read -r line; do printf %b "${line#*:}" >"$0/line-${line%%:*}"; done' "$2"
}

# Prints the target's words as a dictionary for libFuzzer.
dictionary() { sed -n 's/^words: //p' "$FUZZ/$1.seeds" | tr -s ' ' '\n' | sed 's/"/\\"/g; s/.*/"&"/'; }
