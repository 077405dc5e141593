# shellcheck shell=sh disable=SC2016 # The single quotes hold awk.
# Needs logs.sh.

# Given the end of a container's log, prints its last grave error, or else its last line.
last_words() {
    tr '\000-\011\013-\037' ' ' | analyse_log '
        { sub(/^[^ ]+ std(out|err) [FP] /, "") }
        NF && (grave = gravity($0)) >= gravest { gravest = grave; words = message($0) }
        END { if (words != "") print "said: " words }'
}
