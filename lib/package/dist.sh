#!/bin/sh
# usage: dist.sh NAME FOLDER
# Writes FOLDER/NAME.tar.gz. Its bytes depend only on the files' contents and on epoch.sh, so
# "make dist" in an unpacked tarball makes that tarball again.
set -eu
name=$1 tarball=$2/$1.tar.gz
mkdir -p "$2"
trap 'rm -f "$tarball.list" "$tarball.tar" "$tarball.new"' EXIT

if [ -e .git ]; then
    git ls-files -z
else
    find . -path ./build -prune -o -name __pycache__ -prune -o ! -type d -printf '%P\0'
fi >"$tarball.list"
LC_ALL=C sort -z -o "$tarball.list" "$tarball.list"
epoch=$(lib/package/epoch.sh)

tar --create --file "$tarball.tar" --format=ustar --hard-dereference \
    --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX --mtime="@$epoch" \
    --transform="s|^|$name/|S" --null --files-from="$tarball.list"
gzip -9n <"$tarball.tar" >"$tarball.new"
mv "$tarball.new" "$tarball"
echo "$tarball"
