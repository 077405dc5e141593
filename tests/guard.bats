#!/usr/bin/env bats
# hook-guard and its policy. Commands here are only ever classified; none is run.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the commands are not for this shell to expand.
load common

CORPUS=$ROOT/tests/guard

setup() {
    common_setup
    configure </dev/null
}

as_lines() { grep -hv '^##' "$@" | jq -Rc '{command: gsub("⏎"; "\n")}'; }
decided() { hook-guard classify | jq -r --arg decision "$1" 'select(.decision == $decision).command'; }
allows() { hook-guard classify --text "$1"; }

# denies COMMAND [PART OF THE REASON]
denies() {
    run -1 hook-guard classify --text "$1"
    contains "$output" "${2:-deny: }"
}

# Makes stdin the policy file.
policy() { cat >policy; }

repeat() { jq -nj --arg text "$1" --argjson count "$2" '$text * $count'; }

@test "every read of the corpus is allowed" {
    as_lines "$CORPUS"/reads*.txt >in
    equal "$(decided deny <in)" ""
    equal "$(hook-guard classify <in | grep -c '"allow"')" "$(wc -l <in)"
}

@test "every write of the corpus is denied, and so is what cannot be shown to read" {
    as_lines "$CORPUS"/writes*.txt "$CORPUS/unproven.txt" >in
    equal "$(decided allow <in)" ""
    equal "$(hook-guard classify <in | grep -c '"deny"')" "$(wc -l <in)"
}

@test "a write is denied wherever it is put" {
    as_lines "$CORPUS"/writes*.txt | jq -c '.command | {command: (
        "ls\n\(.)", "echo \"$(\(.)\n)\"", "if false; then :; else \(.)\nfi", "sh -c \(@sh)",
        "find . -exec timeout 1 bash -c \(@sh) \\;")}' >in
    equal "$(decided allow <in)" ""
}

@test "the samples are decided as labelled" {
    [ -f "$SAMPLES/guard/commands.jsonl" ] || skip "there are no samples beside the source tree"
    run -0 hook-guard classify <"$SAMPLES/guard/commands.jsonl"
    equal "$(jq -r 'select(.decision != .expect).command' <<<"$output")" ""
}

@test "other fields stay as written, and an earlier decision is replaced" {
    run -0 hook-guard classify <<<'{"n":1.50,"decision":"allow","command":"rm x","o":{"a":[1]}}'
    contains "$output" '{"n":1.50,"command":"rm x","o":{"a":[1]},"decision":"deny","reason":"rm '
}

@test "a bad line is rejected by number, and the lines around it go on" {
    local mark='{"kind":"mark","id":"m1","at":"2026-03-04T10:00:00Z"}'
    run -65 --separate-stderr hook-guard classify < <(printf '%s\n' '{"command":"ls"}' \
        '{"command":' '{"command":["ls"]}' '"ls"' "$mark" '{"command":"rm x"}')
    equal "$(jq -r '.decision // .kind' <<<"$output" | paste -sd ' ')" \
        "allow reject reject reject mark deny"
    contains "$stderr" "hook-guard: line 2: "
    contains "$stderr" 'hook-guard: line 3: expected an object with a "command" string'
}

@test "a NUL cannot hide the rest of a command" {
    run -0 hook-guard classify <<<'{"command":"ls\u0000; rm x"}'
    equal "$(jq -r .decision <<<"$output")" deny
}

@test "one command may be an argument, and the status is the decision" {
    run -0 hook-guard classify 'df -h'
    equal "$output" '{"command":"df -h","decision":"allow","reason":"only reads"}'
    run -1 hook-guard classify --text 'rm x'
    equal "$output" "deny: rm changes the system; propose it as a step for a person"
}

@test "with no verb it refuses in the way that agents obey, whatever the configuration" {
    configure <<<'nonsense'
    run -2 --separate-stderr hook-guard <<<'{"tool":"Bash","input":{"command":"ls"}}'
    equal "$output" ""
    contains "$stderr" "hookline.conf:1"
}

@test "a refusal names the cause and what to try" {
    denies 'systemctl restart nginx' 'there, try status, show, cat'
    denies 'sed "s/a/b/w x" f' 'w writes a file; print with p'
    denies 'sed -n p *.log' 'start a path with / or ./'
    denies 'for f in /a/*; do sed -n p $f; done' 'put it in double quotes'
    denies 'curl -X POST http://a/' 'it must be GET|HEAD|OPTIONS'
    denies 'ls > out' 'writes to out; let the output be printed'
    denies 'sudo ls' 'run the command without it'
    denies 'echo "a' 'a " is not closed'
    denies '' 'empty'
}

@test "a reason is one line that a terminal only shows" {
    denies $'"\e[2J\nx"' '\x1b[2J'
    equal "${#lines[@]}" 1
}

@test "depth and work are limited, by name" {
    allows "echo $(repeat '$(echo ' 15)$(repeat ')' 15)"
    local opening
    for opening in '$(' '( ' '{ ' '${a:-' '$((' 'if ' 'cat <(' 'f() { ' 'case a in a) '; do
        denies "$(repeat "$opening" 4000)" 'nested deeper than the limit of 48'
    done
    denies "$(repeat 'env ' 16000)ls" 'nested too deeply'
    denies "a=ab; $(repeat 'a=$a$a; ' 60)" 'too intricate'
    denies "$(repeat 'for a in 1 2 3 4; do ' 30) ls $(repeat '; done' 30)" 'too intricate'
}

@test "mangled commands each get a decision" {
    "$CORPUS/fuzz.py" 1 10000 "$CORPUS"/*.txt >in
    hook-guard classify <in >out
    equal "$(grep -cE '"decision":"(allow|deny)","reason":"[^"]' out)" 10000
}

@test "the example in the manual extends and tightens the policy" {
    denies 'appctl status'
    allows 'kubectl get secrets'
    sed -n '/^# A tool of our own/,/^tcpdump/p' "$ROOT/man/hookline-policy.5" | policy
    allows 'appctl --env prod -v queue show --limit 5 mail'
    denies 'appctl --env status purge' 'try status, version, queue'
    denies 'appctl status now'
    denies 'appctl queue list --limit=all'
    allows '/opt/app/bin/health --deep'
    denies '/opt/app/bin/health --rep'
    denies 'health'
    allows 'APP_ENV=prod curl --aws-sigv4 aws:amz https://a/'
    denies 'APP_ENV=dev ls'
    allows 'psql -c "select queue_depth()"'
    allows 'kubectl -n a exec toolbox -- df -h'
    denies 'kubectl exec toolbox -- rm x'
    denies 'kubectl -n a get secrets' 'ask the owner of the secret'
    denies 'timeout 5 /usr/bin/tcpdump -c 1'
    allows 'kubectl get pods'
}

@test "a refused option overrides the shipped rules" {
    policy <<<'tail ...: !-f|--follow'
    allows 'tail -n 5 f'
    denies 'tail -qf f'
    denies 'tail --fol f'
    denies 'tail "$x"'
}

@test "a policy saved with a byte order mark, CRLF or UTF-16 reads the same" {
    printf '\xef\xbb\xbfappctl status|\r\n  list: -v \r\n\r\n\t-q # quiet\r\n' | policy
    allows 'appctl list -vq'
    printf 'appctl stat:' | iconv -t UTF-16 | policy
    allows 'appctl stat'
}

@test "a broken policy names its file and line, and allows nothing" {
    local rule expected
    while IFS='~' read -r rule expected; do
        printf '# Ours.\nappctl status:\n%b\n' "$rule" | policy
        run -78 --separate-stderr hook-guard classify <<<'{"command":"ls"}'
        equal "$output" ""
        contains "$stderr" "/policy:$expected"
    done <<'RULES'
appctl list~3: expected "PROGRAM
appctl:\n  -v\n  operand~5: unknown word "operand"; the nearest is "operands"
appctl: hint="a~3: a quote is not closed
appctl: operands=many~3: operands: "many" is not a number
appctl: -e=@perl~3: unknown language
appctl: runs=all~3: runs: "all" is not one of
appctl: -[ab~3: "-[ab" is not
appctl -v: any~3: put the option -v after the colon
appctl: never -f~3: never takes only a hint
appctl ...: each=a~3: a rule with ... holds only
app*: any~3: name each program in full
appctl a|\nother:~3: nothing follows the |
\0kubectl: never~3: holds a control character
RULES
    run -78 hook-guard policy
}

@test "a policy that cannot be read is an error, not an absence" {
    ln -s missing policy
    run -78 hook-guard classify ls
    contains "$output" "/policy: No such file"
}

@test "the shipped rules are printed in the syntax of the user's file" {
    hook-guard policy >shipped
    grep -q '^journalctl: ' shipped
    policy <shipped
    allows 'journalctl -u nginx'
}
