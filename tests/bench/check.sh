#!/bin/bash
# The pre-commit hook on ten staged files: hook-check's usual checks, beside the same five as local
# hooks of pre-commit, the framework.
. tests/bench/common.bash
count=30
samples=(README Makefile configure bin/hook-check.c lib/check/run.c lib/check/git.h man/hook-check.1
    tests/run examples/senders/datadog.json examples/alertmanager.yml)
command -v pre-commit >/dev/null || die 'pre-commit is missing: run tests/peers/install.sh'
unset "${!GIT_@}"
export HOME=$scratch GIT_CONFIG_NOSYSTEM=1

for side in ours theirs; do
    git init -q "$scratch/$side"
    cp "${samples[@]}" "$scratch/$side"
done
cd "$scratch"
cat >hooks.yaml <<'END'
repos:
  - repo: local
    hooks:
      - {id: a, name: conflict-markers, language: system, types: [text],
         entry: "sh -c '! grep -nE \"^(<{7}|>{7})( |$)\" \"$@\"' -"}
      - {id: b, name: private-keys, language: system,
         entry: "sh -c '! grep -lE \"BEGIN [A-Z ]*PRIVATE KEY\" \"$@\"' -"}
      - {id: c, name: large-files, language: system,
         entry: "sh -c '! find \"$@\" -size +1024k | grep .' -"}
      - {id: d, name: shebangs, language: system, types: [text, executable],
         entry: "awk 'FNR == 1 && !/^#!/ { exit 1 }'"}
      - {id: e, name: json, language: system, types: [json], entry: jq empty}
END
(cd ours && git add . && hook-check install >/dev/null)
(cd theirs && git add . && pre-commit install -c "$scratch/hooks.yaml" >/dev/null)

hook() { cd "$scratch/$1" && .git/hooks/pre-commit >"$scratch/log" 2>&1; }

# Neither is timed unless it finds each of the five faults.
refuses() { # FILE MODE, with the contents on stdin
    tee "$scratch/ours/$1" >"$scratch/theirs/$1"
    for side in ours theirs; do
        chmod "$2" "$scratch/$side/$1"
        git -C "$scratch/$side" add "$1"
        ! hook $side || die "$side let $1 through"
        git -C "$scratch/$side" rm -qf "$1"
    done
}
ssh-keygen -qt ed25519 -N '' -f id
refuses key 644 <id
refuses conflict 644 <<<'<<<<<<< HEAD'
refuses large 644 < <(seq 200000)
refuses script 755 <<<'echo'
refuses broken.json 644 <<<'{'

for ((i = 0; i < count; i++)); do
    for side in ours theirs; do
        start=${EPOCHREALTIME/./}
        hook $side || die "$side refused clean files: $(cat "$scratch/log")"
        echo $((${EPOCHREALTIME/./} - start)) >>"$scratch/$side.times"
    done
done
theirs=$(calc "$(percentile 50 <"$scratch/theirs.times") / 1000")
row 'the pre-commit hook, ten files' "$(calc "$(percentile 50 <"$scratch/ours.times") / 1000" 1) ms" \
    "pre-commit $theirs ms" "<= $(calc "$theirs / 5") (1/5)"
echo "The median of $count runs of each installed hook, by turns, on ten staged files of this tree."
echo "Ours has the five usual checks, and keeps the run. $(pre-commit --version) has the same five as"
echo 'local hooks of grep, find, awk and jq, which start sooner than its usual ones in Python.'
echo 'Each side is first shown to refuse each of five faults.'
