# For the tests of hook-check: each runs in a repository of its own, under real git.
# shellcheck disable=SC2154 # bats sets output.

load "${BASH_SOURCE[0]%/*}/common"

setup() {
    common_setup
    unset "${!GIT_@}"
    export TMPDIR=$PWD/tmp HOOK_FORMAT=json GIT_CONFIG_NOSYSTEM=1
    mkdir "$HOME" "$TMPDIR"
    printf '%s\n' '[user]' 'name = Test' 'email = test@example.com' '[init]' 'defaultBranch = main' \
        'templateDir =' '[maintenance]' 'auto = false' >"$HOME/.gitconfig"
    git init -q repo
    cd repo || return
}

# Makes stdin the repository's check.conf. It is kept out of the commits.
checks() {
    mkdir -p .hookline .git/info
    echo .hookline >.git/info/exclude
    cat >.hookline/check.conf
}

# stage FILE FORMAT [ARGUMENT...] writes a file as printf would, and stages it.
stage() {
    [[ $1 != */* ]] || mkdir -p -- "${1%/*}"
    # shellcheck disable=SC2059
    printf -- "${@:2}" >"./$1"
    git --literal-pathspecs add -- "$1"
}

# script FILE LINE... writes a shell script.
script() {
    mkdir -p "${1%/*}"
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod +x "$1"
}

commit() { git commit -qm "${MESSAGE:-A change}" "$@"; }
passes() { run -0 "$@" && equal "$output" ''; }

# Of the last "run": records [FILTER], the findings as "FILE:LINE:COLUMN CODE", each group's
# "NAME STATUS", and what a group printed.
records() { jq -Rcr "fromjson? | objects | $1" <<<"$output"; }
found() { records 'select(.kind == "finding") | "\(.file):\(.line // ""):\(.column // "") \(.code)"'; }
statuses() { records 'select(.kind == "checkrun") | [.results[] | .name, .status] | join(" ")'; }
printed() { records "select(.kind == \"checkrun\").results[] | select(.name == \"$1\").output"; }

# finds LINE... runs hook-check, which must fail with just those findings.
finds() {
    run -65 hook-check
    equal "$(found)" "$(printf '%s\n' "$@")"
}

CONFLICT='ours\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n'
export CONFLICT
