#!/bin/sh
# usage: weigh.sh MOUNTPOINT [WORD] <OUTPUT-OF-THE-OTHER-CHECKS
# Says what is to blame, if anything is. With a WORD, the alert is about inodes.
#
# A file system that is 80% full is short, and one under 60% has room. Of any other folder df tells
# nothing, since its quota may be its own: there a thing must stand out to be blamed.
# shellcheck disable=SC2016 # The single quotes hold awk.

PLACE=$1 OF_INODES=$2 analyse '
    /^Filesystem / { table = $2 == "Inodes" ? "inodes" : "space"; next }
    table != "" { percent[table] = $5 + 0; amount[table] = kib($3); table = ""; next }
    /^ *[0-9.]+ [A-Za-z]+  \// { sizes[++ranked] = kib($1 $2); paths[ranked] = after($0, "[A-Za-z]  ") }
    /^most space: / { heavy = kib($3 $4); heavy_folder = after($0, " in ") }
    /^most files: / { crowd = $3 + 0 }
    /^written today: / { fresh = kib($3 $4); fresh_path = after($0, " in ") }
    /^in all: / { listed = kib($3 $4); files = $6 + 0 }
    /^[0-9.]+ [A-Za-z]+ in [0-9]+ files?, [0-9]+% of all listed/ { rotated = kib($1 $2) }
    /^unlinked / { unlinked = kib(field("size")); unlinked_files = field("files") }
    /^deleted / && !largest_unlinked { largest_unlinked = kib(field("size")) }
    # The largest may be old and innocent, so its rivals are named too, and so is one that is growing.
    function blame_file(    i) {
        print "blame: one file"
        for (i = 2; i <= 3 && sizes[i] >= largest / 2 && sizes[i] >= all / 5; i++) print "rival: " human(sizes[i]) " in " paths[i]
        while (--i > 0) if (paths[i] == fresh_path) return
        if (fresh >= all / 5) print "note: written today"
    }
    END {
        largest = sizes[1]
        is_old_log = paths[1] ~ /[._]log[.-].*[0-9z]$|\.[0-9]+\.gz$/
        place = ENVIRON["PLACE"]
        sub(/\/+$/, "", place)
        # Not by what df calls it: the sandbox may have bound the folder there on its own.
        while ((getline <"/proc/self/mountinfo") > 0) {
            gsub(/\\040/, " ", $5)
            if ($5 == place) whole = $4 == "/"
        }
        if (place == "") whole = 1
        short = percent["space"] >= 80
        roomy = whole && percent["space"] < 60
        by_inodes = percent["inodes"] >= 80 || (ENVIRON["OF_INODES"] != "" && !short)
        all = listed + unlinked
        if (by_inodes && (percent["inodes"] >= 80 || (crowd >= 500 && (!whole || percent["inodes"] >= 60)))) print "blame: many files"
        if (roomy && !by_inodes) {
            if (unlinked >= 16384) print "note: deleted files"
            if (fresh >= 16384) print "note: written today"
        } else if (short || !by_inodes) {
            if (unlinked >= 0.2 * all && unlinked >= (short ? 1 : 1024)) print "blame: deleted files"
            if (listed && rotated >= 0.1 * all && rotated >= (short ? 1 : 256)) print "blame: rotated logs"
            if (is_old_log && rotated >= largest && rotated >= 0.1 * all) largest = 0
            if (largest >= all / 3 && largest >= (short ? 1 : 1024)) blame_file()
            else if (heavy - rotated >= all / 3 && heavy >= (short ? 1 : 4096) && length(heavy_folder) > length(place)) print "blame: one folder"
            else if (short && largest > 0 && unlinked + rotated < 0.2 * all) blame_file()
        }
        if (unlinked > 2 * largest_unlinked) print "unlinked: " human(unlinked) " in " counted(unlinked_files, "file")
        if (short && whole && all < amount["space"] / 2) print "unseen: " human(amount["space"] - all)
        print (short || percent["inodes"] >= 80 ? "state: short" : listed || whole ? "state: not short" : "state: not listed")
    }'
