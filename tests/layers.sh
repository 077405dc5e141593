#!/bin/sh
# Fails if the folders of lib/ include one another in a circle.
set -eu
cd "$(dirname "$0")/../lib"
grep -H '^#include "[a-z]*/' ./*/*.[ch] | sed 's|^\./\([a-z]*\)/.*"\([a-z]*\)/.*|\1 \2|' |
    sort -u | tsort >/dev/null
