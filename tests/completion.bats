#!/usr/bin/env bats
# Bash completion, against the programs that it reads.

load common

# offers WORD... prints what is offered for the last word, with the words split as bash splits them.
offers() {
    bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _hookline "$1" "${!#}"; printf "%s\n" "${COMPREPLY[@]}"' "$ROOT/lib/cli/completion.bash" "$@" |
        sort -u | paste -sd' '
}

@test "verbs, the words after them, and only the options that a verb takes" {
    equal "$(offers hook-ledger v)" verify
    equal "$(offers hook-ledger -c feed --json tr)" trace
    equal "$(offers hook-ledger --config = feed tr)" trace
    equal "$(offers hook-ledger init --l)" --listen
    equal "$(offers hook-ledger init --listen localhost : 80 --u)" --user
    equal "$(offers hook-judge silence '')" 'expire list'
    equal "$(offers hook-guard lesson a)" 'accept add'
    equal "$(offers hook-patrol n)" 'nightly noise'
    equal "$(offers hook-patrol retention --k)" '--keep --keep-fixes'
    equal "$(offers hook-run --f)" --follow
}

@test "nothing is offered for an option's argument, or in another program's command" {
    equal "$(offers hook-ledger -c '')" ''
    equal "$(offers hook-ledger --config = '')" ''
    equal "$(offers hook-post job backup -- tar --)" ''
    equal "$(offers ./no-such-program '')" ''
}

@test "every program is offered all the options and verbs of its help, and each verb its synopsis's" {
    local program verb synopsis option offered
    for program in "$(dirname "$(command -v hook-run)")"/*; do
        equal "$(offers "$program" --)" "$("$program" --help | grep -oE '(^ +|, |\[)--[a-z][a-z-]*' |
            grep -o -e '--.*' | sort -u | paste -sd' ')"
        offered=" $(offers "$program" '') "
        while read -r _ verb synopsis; do
            contains "$offered" " $verb "
            for option in $(grep -oe '--[a-z][a-z-]*' <<<"$synopsis" | xargs); do
                contains "$("$program" "$verb" --help | sed '1,/^options:/d')" " $option "
            done
        done < <("$program" --help | grep -E "^  ${program##*/} [a-z]")
    done
}
