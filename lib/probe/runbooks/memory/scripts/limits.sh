#!/bin/sh
# Prints the cgroups (version 2) that use 90% of their own limit. Cached files are not counted, since
# the kernel gives those up before it kills.
# shellcheck disable=SC2016 # The single quotes hold awk.

find /sys/fs/cgroup -maxdepth 6 -name '*[[:cntrl:]]*' -prune -o -name memory.max -print 2>/dev/null | analyse '
    {
        limit = used = 0
        getline limit <$0
        close($0)
        sub(/\/memory.max$/, "")
        if (limit + 0 == 0) next
        while ((getline line <($0 "/memory.stat")) > 0) if (line ~ /^(anon|shmem) /) used += after(line, " ")
        close($0 "/memory.stat")
        if (used >= 0.9 * limit && shown++ < 5)
            printf "near: %s uses %s of its limit of %s\n", $0, human(used / 1024), human(limit / 1024)
    }'
