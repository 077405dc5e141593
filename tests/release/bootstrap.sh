#!/bin/sh
# usage: bootstrap.sh FOLDER
# Puts a bare Debian 12 there, from the mirror that this machine's apt uses, unless one is there.
# The tests only ever put layers over it, so it stays fresh from one run to the next.
set -eu
root=$1
[ ! -e "$root/etc/debian_version" ] || exit 0

die() { echo "bootstrap.sh: $*" >&2 && exit 69; }
[ "$(id -u)" = 0 ] || die "only root can bootstrap Debian"
[ ! -e "$root" ] || die "$root is there, and is not a Debian"
command -v debootstrap >/dev/null || die "install debootstrap first"
# shellcheck disable=SC2016 # That is apt's notation.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
[ -n "$mirror" ] || die "apt knows no mirror of Debian; run apt-get update"
proxy=''
eval "$(apt-config shell proxy Acquire::http::Proxy)"
[ -z "$proxy" ] || export http_proxy="$proxy"

mkdir -p "$(dirname "$root")"
partial=$(mktemp -d "$root.XXXXXX")
trap 'rm -rf --one-file-system "$partial"' EXIT
chmod 755 "$partial"
unshare --mount --pid --fork --kill-child --uts --ipc \
    debootstrap --variant=minbase bookworm "$partial" "$mirror"
[ -z "${http_proxy-}" ] || echo "Acquire::http::Proxy \"$http_proxy\";" >"$partial/etc/apt/apt.conf.d/proxy"
mv "$partial" "$root"
