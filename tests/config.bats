#!/usr/bin/env bats

load pipeline

refused() { # LINE MESSAGE, with the file on stdin
    cat >bad.conf
    run -78 hook-ledger config -c bad.conf </dev/null
    equal "$output" "hook-ledger: $PWD/bad.conf:$1: $2"
}

state() { hook-ledger config "$@" | jq -r .state; }

@test "an unknown key or section is an error that names file, line and the nearest known one" {
    refused 3 'unknown key "levles" in [probe]; the nearest is "levels"' < <(printf '# one\n[probe]\nlevles = high\n')
    refused 1 'unknown section [chanel]; the nearest is [channel]' < <(printf '[chanel x]\n')
    refused 2 'unknown key "url_file" in [channel]; the nearest is "url-file"' < <(printf '[channel x]\nurl_file = a\n')
}

@test "a wrong value, a repeat or a missing key says what is wrong and where" {
    refused 2 'wait: "soon" is not a duration like 30s, 15m or 2h' < <(printf '[approve]\nwait = soon\n')
    refused 2 'wait: the value is missing' < <(printf '[approve]\nwait =\n')
    refused 3 'wait is already set on line 2' < <(printf '[approve]\nwait = 1m\nwait = 2m\n')
    refused 2 'this section is already on line 1' < <(printf '[probe]\n[probe]\n')
    refused 1 'this heading is written [channel NAME]' < <(printf '[channel]\n')
    refused 2 'this section needs the key "type"' < <(printf '\n[channel x]\n')
    refused 2 'allow: a quote is not closed' < <(printf '[fix x]\nallow = rm "a\n')
    refused 2 'to: there is no [channel ops]' < <(printf '[route x]\nto = ops\n')
    refused 2 'match: a matcher is a name, one of = != =~ !~, and a value' < <(printf '[route x]\nmatch = a\n')
}

@test "a line that is not understood is never repeated, since it may be a secret" {
    refused 2 'expected KEY = VALUE, a [heading] or a # comment' < <(printf '[channel x]\nhunter2\n')
}

@test "every filter refuses a broken configuration with status 78, and hook-run says so once" {
    configure <<<'nonsense = 1'
    for program in hook-adapt hook-judge hook-probe hook-approve hook-notify hook-ledger hook-run; do
        run -78 "$program" </dev/null
        equal "${#lines[@]}" 1
    done
}

@test "the file reads the same however an editor saved it" {
    unset HOOK_STATE
    printf 'state = /a b\n[probe]\nlevels = high\n' >plain
    sed 's/$/\r/' plain >crlf
    tr '\n' '\r' <plain >cr
    { printf '\357\273\277' && cat plain; } >bom
    iconv -t UTF-16 plain >utf16
    printf '; note\n\t STATE\302\240=\t"/a b"  # here\n[ Probe ] # too\nlevels = HIGH, \\\n low ; yes' >typed
    for file in plain crlf cr bom utf16 typed; do
        equal "$(state -c "$file")" "/a b"
    done
}

@test "-c comes before HOOK_CONFIG, which comes before the XDG folder" {
    unset HOOK_STATE HOOK_CONFIG
    mkdir -p xdg/hookline
    echo 'state = /xdg' >xdg/hookline/hookline.conf
    echo 'state = /environment' >environment
    echo 'state = /option' >option
    export XDG_CONFIG_HOME=$PWD/xdg
    equal "$(state)" /xdg
    equal "$(HOOK_CONFIG=environment state)" /environment
    equal "$(HOOK_CONFIG=environment state --config option)" /option
    run -78 hook-ledger config -c absent
    contains "$output" "absent: No such file"
}

@test "state is in HOOK_STATE, else where the file says, else in the XDG folder" {
    mkdir etc
    echo 'state = ledger' >etc/conf
    equal "$(state -c etc/conf)" "$HOOK_STATE"
    unset HOOK_STATE
    equal "$(state -c etc/conf)" "$PWD/etc/ledger"
    equal "$(XDG_STATE_HOME=/xdg state)" /xdg/hookline
    equal "$(state)" "$HOME/.local/state/hookline"
}

@test "HOOK_NOW sets the clock, and must be a time" {
    equal "$(HOOK_NOW=2030-01-02T04:04:05+01:00 hook-ledger config | jq -r .at)" 2030-01-02T03:04:05Z
    HOOK_NOW=2030-02-30T00:00:00Z run -78 hook-ledger config
}

@test "the shipped example is a valid configuration" {
    hook-ledger config -c "$ROOT/examples/hookline.conf"
}
