# For the tests of fixes. Every fix appends to or waits on a file in the test's own folder.
# shellcheck disable=SC2034,SC2154 # Variables are for the test files; bats sets output.

load "${BASH_SOURCE[0]%/*}/pipeline"

make_scratch_fixes() {
    # An executor trusts no file that others can write, nor one in a folder that they can.
    umask 022
    chmod go-w "$PWD" "${PWD%/*}"
    make_signer
    printf '#!/bin/sh\nprintf "%%s\\n" "$*" >>%s/ran\necho mended\n' "$PWD" >mend
    printf '#!/bin/sh\ncd %s\necho started >>ran\nuntil [ -e go ]; do [ -e slow ] || exit; sleep 0.02; done\necho ended >>ran\n' "$PWD" >slow
    chmod +x mend slow
    : >ran
}

setup() {
    common_setup
    configure <<<$'[recv]\nstart = none'
    make_scratch_fixes
}

teardown() {
    touch go
    common_teardown
}

allow() { { echo "[fix rule$RANDOM$RANDOM]" && printf 'allow = %s\n' "$@"; } | configure; }
allowed() { allow "$@" && propose "$@"; }
approve() { hook-approve approve --key "${1:-key}" --yes "$PROPOSAL"; }
sign() { hook-approve show --json "$PROPOSAL" | hook-approve sign --key key --yes "$@"; }
recover() { event e2 '{status: "resolved"}' | hook-judge | hook-approve; }
ran() { equal "$(paste -sd' ' ran)" "$1"; }

# propose_for RULE COMMAND [JSON] sets $PROPOSAL to a fix for another alert, of that rule.
propose_for() {
    printf 'for = rule="%s"\n[fix step]\nrun = %s\nrisk = Some.\nundo = None.\n' "$1" "$2" | runbook "$1"
    PROPOSAL=$(event "$1" "{rule: \"$1\", fingerprint: \"$1\"} + ${3:-"{}"}" | hook-judge | hook-probe |
        jq -r 'select(.kind == "proposal").id')
    [ -n "$PROPOSAL" ]
}

# Sets a key of the [approve] section, which make_signer has begun.
approve_setting() { sed -i "/^\[approve\]/a $1" "$HOOK_CONFIG"; }

refused() { # MESSAGE COMMAND...
    run -77 "${@:2}"
    contains "$output" "$1"
    equal "$(cat ran)$(count approval)" 0
}

# Adds a signer with a key of the same name.
add_signer() {
    ssh-keygen -q -t ed25519 -N '' -f "$1"
    echo "$1 $(cat "$1.pub")" >>signers
}

# executor NAME [RULE...] writes NAME.conf, for a host of that name where "mend" and "slow" may run.
executor() {
    printf '%s\n' '[executor]' "name = $1" "state = $1.state" '[approve]' 'signers = signers' \
        '[fix there]' "allow = $PWD/mend *" "allow = $PWD/slow" "user = $(id -un)" "${@:2}" >"$1.conf"
}

# from_manual PAGE START prints, as sh would read it, the example whose first line begins so.
from_manual() { sed -n "/^$2/,/^\.Ed/p" "$ROOT/man/$1" | sed '$d; s/\\e/\\/g'; }
