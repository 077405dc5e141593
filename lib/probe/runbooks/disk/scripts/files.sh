#!/bin/sh
# usage: files.sh FOLDER ...
# Prints the largest files by the space they take, the folder with the most files, and the total.
# A newline in a name becomes "?", so that no name can pose as a line of this report.

find "$@" -xdev -type f -printf '%k %p\0' | tr '\n\0' '?\n' | awk '
    function human(size,    unit) {
        for (unit = 1; size >= 1024 && unit < 5; unit++) size /= 1024
        return sprintf("%.1f %siB", size, substr("KMGTP", unit, 1))
    }
    {
        size = $1 + 0
        folder = path = substr($0, length($1) + 2)
        sub(/\/[^\/]*$/, "", folder)
        total += size
        if (++files[folder] > most) { most = files[folder]; crowded = folder }
        if (kept < 5) kept++
        else if (size <= sizes[kept]) next
        for (i = kept; i > 1 && size > sizes[i - 1]; i--) { sizes[i] = sizes[i - 1]; paths[i] = paths[i - 1] }
        sizes[i] = size
        paths[i] = path
    }
    END {
        for (i = 1; i <= kept && sizes[i] > 0; i++) printf "%10s  %s\n", human(sizes[i]), paths[i]
        if (most > 0) printf "most files: %d in %s\n", most, crowded == "" ? "/" : crowded
        printf "in all: %s in %d file%s\n", human(total), NR, NR == 1 ? "" : "s"
    }'
