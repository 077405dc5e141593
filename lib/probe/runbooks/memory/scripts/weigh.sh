#!/bin/sh
# usage: weigh.sh <SNAPSHOT-OF-PROCESSES
# Memory is short when 80% is in use. Below that, a program is worth naming only if it stands out.
# shellcheck disable=SC2016 # The single quotes hold awk.

analyse '
    $1 == "memory" {
        used = field("used") + 0; total = kib(field("total")); free = kib(field("available"))
        resident = kib(field("processes")); shared = kib(field("shared")); kernel = kib(field("kernel"))
    }
    $1 == "largest" && (used >= 80 || field("name") !~ /^hook-/) {
        held = kib(field("memory"))
        amount = human(held) (field("processes") + 0 > 1 ? " in " counted(field("processes"), "process") : "")
        if (!size) { size = held; largest = "largest: " who() " holds the most memory: " amount }
        else if (held >= size / 2 && !rivals++) largest = largest "\nbesides: Next is " who() ", with " amount
    }
    END {
        if (!total) exit
        if (used >= 80 || (size >= 102400 && size >= resident / 5)) print largest
        if (used >= 80 && shared > size) print "besides: Shared memory and tmpfs files hold " human(shared)
        if (used >= 80 && kernel > size) print "besides: The kernel itself holds " human(kernel)
        printf "%s: %d%% of %s is in use, and %s is available\n", (used >= 80 ? "short" : "ample"), used, human(total), human(free)
    }'
