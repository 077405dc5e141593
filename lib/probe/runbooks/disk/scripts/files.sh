#!/bin/sh
# usage: files.sh FOLDER ...
# Prints the largest files by the space they take, the deepest folders that hold half of the space and
# half of the entries, the largest file written in the last day, and the total.
# A newline in a name becomes "?", so that no name can pose as a line of this report.
# shellcheck disable=SC2016 # The single quotes hold awk.

find "$@" -xdev -printf '%y %k %Ts %p\0' | tr '\n\0' '?\n' | analyse '
    function add_upward(own, all,    folder, above) {
        for (folder in own)
            for (above = folder; above != ""; sub(/\/[^\/]*$/, "", above)) all[above] += own[folder]
    }
    function deepest_half(own, whole, all,    folder, best) {
        add_upward(own, all)
        for (folder in all) if (2 * all[folder] > whole && length(folder) > length(best)) best = folder
        return best
    }
    {
        size = $2 + 0
        folder = path = substr($0, length($1 $2 $3) + 4)
        sub(/\/[^\/]*$/, "", folder)
        if (++entries[folder] > most) { most = entries[folder]; crowded = folder }
        if ($1 != "f") next
        files++
        total += size
        space[folder] += size
        if ($3 > ENVIRON["NOW"] - 86400 && size > fresh_size) { fresh_size = size; fresh = path }
        if (kept < 5) kept++
        else if (size <= sizes[kept]) next
        for (i = kept; i > 1 && size > sizes[i - 1]; i--) { sizes[i] = sizes[i - 1]; paths[i] = paths[i - 1] }
        sizes[i] = size
        paths[i] = path
    }
    END {
        for (i = 1; i <= kept && sizes[i] > 0; i++) printf "%10s  %s\n", human(sizes[i]), paths[i]
        if ((folder = deepest_half(space, total, all_space)) != "")
            printf "most space: %s in %s\n", human(all_space[folder]), folder
        folder = deepest_half(entries, NR, all_entries)
        # Where they are spread everywhere, the fullest single folder says more.
        if (folder != "" && (all_entries[folder] < 0.9 * NR || most < 0.1 * NR)) { most = all_entries[folder]; crowded = folder }
        if (files > 0) printf "most files: %d in %s\n", most, (crowded == "" ? "/" : crowded)
        if (fresh != "") printf "written today: %s in %s\n", human(fresh_size), fresh
        printf "in all: %s in %s\n", human(total), counted(files, "file")
    }'
