#!/bin/sh
# usage: weigh.sh <SNAPSHOT-OF-PROCESSES
# Blames a program that has most of a CPU, or that keeps threads waiting while the CPUs are busy.
# shellcheck disable=SC2016 # The single quotes hold awk.

analyse '
    $1 == "cpus" {
        cpus = field("count"); busy = field("busy") + 0; iowait = field("iowait") + 0; steal = field("steal") + 0
        load = field("load") + 0
    }
    $1 == "memory" { memory = field("used") + 0 }
    $1 == "busiest" && field("name") !~ /^hook-/ {
        cpu = field("cpu") + 0; active = field("active") + 0
        demand = cpu + 100 * active
        heavy = cpu >= 50 || active >= 3 || (busy >= 80 && cpu >= (active ? 3 : 20))
        if (heavy && !most) most = demand
        if (heavy && 2 * demand >= most)
            printf "%s: %s, with %d%% of a CPU%s%s\n", blamed++ ? "also" : "blame", who(), cpu,
                (active ? " and " counted(active, "thread") " running or waiting" : ""),
                (field("processes") + 0 > 1 ? " in " counted(field("processes"), "process") : "")
    }
    $1 == "process" && field("state") == "D" && stuck == "" { stuck = who() }
    END {
        if (!cpus) exit
        if (iowait >= 20) print "besides: The CPUs wait for I/O " iowait "% of the time" (stuck != "" ? ", and " stuck " is waiting" : "")
        if (steal >= 10) print "besides: The hypervisor takes " steal "% of the CPU time"
        if (memory >= 95) print "besides: " memory "% of memory is in use, so the host may be paging"
        printf "%s: The load is %.2f on %s, %d%% busy\n", (busy >= 80 || load > cpus + 0 ? "high" : "low"), load, counted(cpus, "CPU"), busy
    }'
