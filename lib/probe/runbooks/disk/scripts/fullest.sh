#!/bin/sh
# usage: fullest.sh [FOLDER ...]
# Chooses where to look when the alert does not say: the fullest file system that is
# 80% full in space or inodes, one that holds a FOLDER first; or else the largest FOLDER; or else /.
# shellcheck disable=SC2016 # The single quotes hold awk.

fullest() {
    for unit in -k -i; do
        df -P -l "$unit" -x squashfs -x iso9660 -x erofs -x devtmpfs -x efivarfs -- "$@" 2>/dev/null
    done | analyse '
        $5 + 0 >= 80 && $5 + 0 > most { most = $5 + 0; place = after($0, "% +") }
        END { if (most) print "look in: " place; exit !most }'
}

{ [ $# -gt 0 ] && fullest "$@"; } || fullest || {
    for folder; do [ ! -d "$folder" ] || du -skx -- "$folder"; done | sort -rn |
        awk 'NR == 1 { sub(/^[0-9]+\t/, ""); place = $0 } END { print "look in: " (NR ? place : "/") }'
}
