#!/bin/sh
# Prints what the host is all but out of: disk space, inodes or memory.

for unit in -k -i; do df -P -l "$unit" -x squashfs -x iso9660 -x erofs -x efivarfs 2>/dev/null; done | awk '
    $1 == "Filesystem" { what = $2 == "Inodes" ? "inodes" : "space" }
    $5 + 0 >= 97 { used = $5; sub(/^[^%]*% +/, ""); print "short: " $0 " has used " used " of its " what }'
awk '{ kib[$1] = $2 }
    END { if (kib["MemAvailable:"] < kib["MemTotal:"] / 20) print "short: Under 5% of memory is available" }' /proc/meminfo
