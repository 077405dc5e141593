#!/bin/sh
# usage: complaints.sh PORT SCHEME [PLACE ...]
# Settles which port is meant, and prints the latest line of the last hour that says it was taken, and
# the latest that says it refused. With no PORT or SCHEME, the port is that of the latest such line.
# shellcheck disable=SC2016 # The single quotes hold awk.

case $1,$2 in
,http) port=80 ;;
,https) port=443 ;;
*) port=$1 ;;
esac
shift 2
ONLY='[Aa]ddress (already )?in use|EADDRINUSE|[Cc]onnection refused|ECONNREFUSED|already allocated'
{ log_lines 60 "$@" && journal_lines 60; } | grep -E -e "$ONLY" | sort -n | PORT=$port analyse_log '
    function port_in(line,    number) {
        gsub(/[0-9][0-9]:[0-9][0-9]:[0-9][0-9]|client: [^ ]*/, "", line)
        number = after(line, "([0-9]+[.][0-9]+[.][0-9]+[.][0-9]+|localhost|[]:* ]):|[Pp]ort[ =:]+|[0-9\047]\047, ") + 0
        return number > 0 && number < 65536 ? number : ""
    }
    BEGIN { port = ENVIRON["PORT"] }
    {
        kind = text ~ /refused|REFUSED/ ? "refused" : "taken"
        if (port == "" && (kind == "taken" || text ~ /127\.0\.0\.1|localhost|::1/)) port = port_in(text)
        if (port != "" && (" " message(text) " ") ~ ("[^0-9.]" port "[^0-9]") && !told[kind]++)
            printf "%s: %s said %s ago: \"%s\"\n", kind, source, span(age), message(text)
    }
    END { print (port == "" ? "no port is named in the alert or in the logs" : "port: " port) }'
