#!/bin/sh
# Prints the time, in seconds, that every file of a tarball or a package is given: that of the last
# commit. In an unpacked tarball, the Makefile still has it.
set -eu
if [ -n "${SOURCE_DATE_EPOCH-}" ]; then
    echo "$SOURCE_DATE_EPOCH"
elif [ -e .git ]; then
    git log -1 --no-show-signature --format=%ct
else
    stat -c %Y Makefile
fi
