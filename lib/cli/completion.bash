# Bash completion for hookline's programs. All that it offers is read from their --help at the
# moment of asking, so it cannot differ from them. Where it has nothing, bash offers files.
# shellcheck shell=bash

# Reads a help text, and prints the words that a synopsis spells out in the place after the given
# ones: the verbs at first, then such as "list" after "hook-judge silence".
_hookline_words() {
    sed -En "s/^(usage:)? +$1 //p" |
        sed -E 's/(^|[[ ])--?[a-z-]+( [A-Z][A-Z_:=]*)?/\1/g' |
        if [[ $1 == *' '* || $2 == all ]]; then tr -s '][| ' '\n'; else cut -d' ' -f1; fi |
        grep -Ex '[a-z][a-z-]*'
}

# Reads a help text, and prints a line for each form of each option, with its argument if it has one.
_hookline_options() {
    sed -En 's/^  ((-[[:alnum:]]), |    )(--[a-z-]+)( [A-Z][A-Z_:=]*)?( .*)?$/\2\4\n\3\4/p' | grep '^-'
}

_hookline() {
    local program=${1/#\~\//$HOME/} name=${1##*/} typed=$2 help options index operands=() words=''
    COMPREPLY=()
    help=$("$program" --help 2>/dev/null) || return 0
    options=$(_hookline_options <<<"$help")

    for ((index = 1; index < COMP_CWORD; index++)); do
        case ${COMP_WORDS[index]} in
        --) return 0 ;; # The rest is another program's.
        [=:]) ((index++)) ;; # bash splits --since=2h and HOST:PORT into three words.
        -*)
            [[ $'\n'$options != *$'\n'"${COMP_WORDS[index]} "* || ${COMP_WORDS[index + 1]} == = ]] ||
                ((index++))
            ;;
        *) operands+=("${COMP_WORDS[index]}") ;;
        esac
    done
    ((index == COMP_CWORD)) || return 0 # This is an option's argument.

    if ((${#operands[@]} == 0)); then
        # A help with one "usage: ..." line has no verbs, only words to choose from.
        words=$(_hookline_words "$name" "$([[ $help == *'usage: '* ]] && echo all)" <<<"$help")
    elif _hookline_words "$name" verbs <<<"$help" | grep -qxFe "${operands[0]}"; then
        help=$("$program" "${operands[0]}" --help 2>/dev/null)
        options=$(_hookline_options <<<"$help")
        ((${#operands[@]} > 1)) || words=$(_hookline_words "$name ${operands[0]}" all <<<"$help")
    fi
    [[ $typed != -* ]] || words=$(grep -oE '(^|\[)--[a-z][a-z-]*' <<<"$options"$'\n'"$help" | tr -d '[')
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -o default -F _hookline @PROGRAMS@
