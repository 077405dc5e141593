#!/bin/sh
# usage: complaints.sh [PLACE ...]
# Prints the latest "Too many open files" of the last hour.

ONLY='[Tt]oo many open files|EMFILE|ENFILE|file-max limit'
{ log_lines 60 "$@" && journal_lines 60; } | grep -E -e "$ONLY" | sort -n | analyse_log '
    NR == 1 { printf "complaint: %s said %s ago: \"%s\"\n", source, span(age), message(text) }'
