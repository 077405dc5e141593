#!/bin/sh
# usage: errors.sh SUBJECT [PLACE ...]
# Prints the last hour's errors, those that are new or mention SUBJECT first.
# A request that a JSON log calls an error has been counted already, and gives no reason.

subject=$1
shift
{ log_lines 1440 "$@" && journal_lines 1440; } | grep -av '"msg":"handled request"' | SUBJECT=$subject rank_errors
