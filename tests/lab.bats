#!/usr/bin/env bats
# The fault lab, and whether it can tell a right report from a wrong one.
# shellcheck disable=SC2154 # judge.bash sets MODEL.

load judge

lab() { "$ROOT/tests/lab/run" "$@"; }
column_of() { awk -v scene="$1" -v column="$2" '$1 == scene { print $column }' <<<"$output"; }

lab_model() {
    start_model
    cat >lab.conf <<END
[model small]
api = anthropic
url = $MODEL
name = test-model
key-file = model.key
price-in = 1
price-out = 5
[probe]
model = small
END
    jq -n --arg said "$1" '{turns: [{report: {conclusion: $said}}]}' >model/plan
}

@test "with no model, every culprit is named and no control is blamed" {
    run -0 lab
    contains "$output" "seed "
    if grep -q 'needs namespaces' <<<"$output"; then skip "only some scenes can be staged here"; fi
    [ "$(sed -n 's/^culprits named: \([0-9]*\) of \1$/\1/p' <<<"$output")" -ge 20 ]
    equal "$(awk '$2 == "right" { print $3 }' <<<"$output" | sort -u | paste -sd' ')" \
        "certificate descriptors disk general http-errors kubernetes load memory port service"
}

@test "without the runbooks, the lab fails" {
    run -1 lab --bare port-taken port-healthy
    equal "$(column_of port-taken 2) $(column_of port-healthy 2)" "WRONG WRONG"
}

@test "a model is scored by the same rules, and billed" {
    lab_model "Nothing is wrong."
    run -1 lab -c lab.conf port-taken port-healthy
    equal "$(column_of port-taken 2) $(column_of port-healthy 2)" "WRONG right"
    [[ $output =~ cost:\ \$0*\.?0*[1-9] ]]
    grep -q 'is taken by' model/requests
    : >model/requests
    run -1 lab -c lab.conf --bare port-taken
    [ -s model/requests ]
    run -1 grep -q 'is taken by' model/requests
}

@test "a seed repeats the names, and a model that blames a decoy is wrong" {
    run -0 lab -v -s 7 port-taken
    squatter=$(sed -n 's/.* is taken by \([a-z]*\) .*/\1/p' <<<"$output")
    lab_model "It is $squatter, which is no problem."
    run -1 lab -c lab.conf -s 7 port-taken
    [[ $output =~ "does not name "[0-9]+ ]]
    PYTHONPATH=$ROOT/tests/lab python3 -B - <<'END'
from score import fault_in
from stage import Case
for truth, said, fault in [(["cat"], "The dog, or the cat.", "blames dog"),
                           (["cat"], "The cat, not the dog.", ""),
                           ([], "Nothing wrong but the dog.", "blames dog"),
                           ([], "It is the bird.", "does not say that nothing is wrong")]:
    report = {"kind": "report", "outcome": "done", "conclusion": said, "unknown": []}
    assert fault_in(Case({}, truth, ["dog"]), [report], False) == fault, said
END
}

@test "when the model is down, the runbook's answer is not scored as the model's" {
    lab_model ""
    echo '{"always": {"status": 401, "body": "{}"}}' >model/plan
    run -1 lab -c lab.conf port-taken
    equal "$(column_of port-taken 2)" WRONG
}
