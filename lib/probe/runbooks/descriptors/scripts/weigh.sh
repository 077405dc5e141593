#!/bin/sh
# usage: weigh.sh <SNAPSHOT-OF-DESCRIPTORS
# Blames the processes that have used 70% of their limit, and says what most of theirs lead to.
# shellcheck disable=SC2016 # The single quotes hold awk.

analyse '
    $1 == "files" { host = field("used") + 0; state = "The host has " field("open") " files open" }
    $1 == "holder" {
        share[++count] = field("used") + 0; open[count] = field("open") + 0
        story[count] = who() " has " field("open") " descriptors open, " share[count] "% of its limit of " field("limit")
        if (open[count] > open[most] + 0) most = count
    }
    ($1 == "folder" || $1 == "target") && !described[count]++ && field("count") * 4 >= open[count] {
        story[count] = story[count] "; " field("count") " of them are " ($1 == "folder" ? "files in " : "for ") last_field("what")
    }
    END {
        for (i = 1; i <= count; i++) if (share[i] >= 70 || (host >= 70 && i == most)) { print "blame: " story[i]; blamed = 1 }
        if (!blamed && open[most] >= 500) print "most: " story[most]
        if (host >= 70) print "host: " state ", " host "% of fs.file-max"
        if (count) print "fullest: " share[1] "%"
    }'
