#!/bin/sh
# A notification command for Nagios or Icinga: notify-hookline.sh URL SECRET-FILE
# It posts the notification's variables, and no others, as JSON. It needs jq and curl.
# They come from the environment because a check's output must never be part of a shell line.
set -eu
[ $# -eq 2 ] || { echo "usage: $0 URL SECRET-FILE" >&2 && exit 64; }
secret=$(cat "$2")

body=$(jq -nc 'env | with_entries(.key |= sub("^(NAGIOS|ICINGA)_"; ""))
    | {NOTIFICATIONTYPE, TIMET, HOSTNAME, HOSTADDRESS, HOSTSTATE, HOSTOUTPUT,
       SERVICENAME, SERVICEDESC, SERVICESTATE, SERVICEOUTPUT, LONGSERVICEOUTPUT}
    + (env | {HOSTNAME: (.NAGIOS_HOSTNAME // .ICINGA_HOSTNAME // .HOSTNAME)})')

# The header comes through a descriptor, where ps cannot show it.
printf '%s' "$body" | curl --silent --show-error --fail --max-time 10 --retry 2 \
    --output /dev/null --header @/dev/fd/3 --header 'Content-Type: application/json' \
    --data-binary @- "$1" 3<<HEADER
Authorization: Bearer $secret
HEADER
