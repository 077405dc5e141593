#!/bin/sh
# usage: errors.sh SUBJECT [PLACE ...]
# Prints the last hour's errors, those that are new or mention SUBJECT first.

subject=$1
shift
{ log_lines 1440 "$@" && journal_lines 1440; } | SUBJECT=$subject rank_errors
