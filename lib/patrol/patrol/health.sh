#!/bin/sh
# Prints how full and how busy the host is, and a line "trouble: ..." for whatever is near its limit.

# An image that is mounted read-only is always full.
for unit in -k -i; do df -P -l "$unit" -x squashfs -x iso9660 -x erofs -x efivarfs 2>/dev/null; done | awk '
    $1 == "Filesystem" { what = $2 == "Inodes" ? "inodes" : "space"; next }
    $5 ~ /%$/ && !seen[what, $1, $2]++ {
        used = $5 + 0; sub(/^[^%]*% +/, "")
        if (used >= 90) print "trouble: " $0 " has used " used "% of its " what
        if (!(what in most) || used > most[what]) { most[what] = used; place[what] = $0 }
    }
    END {
        for (what in most) print "most " what " used: " most[what] "%, in " place[what]
        if (!("space" in most)) print "trouble: No file system could be measured"
    }'

awk '{ kib[$1] = $2 }
    END {
        if (!kib["MemTotal:"]) exit 1
        free = int(100 * kib["MemAvailable:"] / kib["MemTotal:"])
        print "memory available: " free "% of " int(kib["MemTotal:"] / 1024) " MiB"
        if (free < 10) print "trouble: Only " free "% of memory is available"
    }' /proc/meminfo || exit

awk -v processors="$(getconf _NPROCESSORS_ONLN)" '{
    print "load over 15 minutes: " $3 ", on " processors " processors"
    if ($3 > 2 * processors) print "trouble: The load has been " $3 " for 15 minutes, on " processors " processors"
}' /proc/loadavg || exit

awk '{ print "open files: " $1; if ($1 >= 0.9 * $3) print "trouble: The kernel has " $1 " files open, of " $3 " allowed" }' \
    /proc/sys/fs/file-nr 2>/dev/null

[ ! -e /run/reboot-required ] || echo "note: an update is waiting for a reboot"
