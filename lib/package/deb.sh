#!/bin/sh
# usage: deb.sh VERSION ROOT FOLDER
# Makes a Debian package in FOLDER of what "make install" put in ROOT. It needs dpkg-dev, and
# neither root nor debhelper. DEBFULLNAME and DEBEMAIL name the maintainer.
set -eu
umask 022
version=$1 root=$2 here=lib/package doc=$2/usr/share/doc/hookline
maintainer="${DEBFULLNAME:-The hookline authors} <${DEBEMAIL:-nobody@hookline.invalid}>"
if ! command -v dpkg-shlibdeps >/dev/null; then
    echo "deb.sh: dpkg-shlibdeps is missing: it is in the package dpkg-dev" >&2
    exit 69
fi
SOURCE_DATE_EPOCH=$("$here/epoch.sh")
export SOURCE_DATE_EPOCH LC_ALL=C
architecture=$(dpkg --print-architecture)

# put PATH [MODE] makes stdin a file of the package.
put() { mkdir -p "$root/${1%/*}" && cat >"$root/$1" && chmod "${2:-644}" "$root/$1"; }

is_script() { head -c 2 "$1" | grep -qa '#!'; }

compiled_programs() (
    cd "$root"
    for program in ./usr/bin/*; do is_script "$program" || echo "$program"; done
)

# All of these come from the examples and the crontab, which "make install" has given our paths.
add_launchers() {
    for unit in "$doc"/examples/launchers/*.socket "$doc"/examples/launchers/*.service; do
        sed '/^# For \/etc\/systemd/d' "$unit" | put "lib/systemd/system/${unit##*/}"
    done
    grep '^[^#].*/hook-recv ' "$doc/examples/launchers/inetd.conf" | put usr/share/hookline/inetd.conf
    # A conffile outlives its package, so each line first looks for its program.
    sed -e '1s/,.*/ and patrols./' -e 's|\t\(/usr/bin/[a-z-]*\)|\thookline\ttest ! -x \1 \|\| \1|' \
        "$doc/cron/crontab" | put etc/cron.d/hookline
    put usr/share/hookline/launched <"$here/launched"
}

add_documents() {
    mv "$doc/COPYING" "$doc/copyright"
    printf 'hookline (%s) unstable; urgency=medium\n\n  * %s\n\n -- %s  %s\n' "$version" \
        "Release $version. hookline-setup(7) says how to upgrade." "$maintainer" \
        "$(date -uR -d "@$SOURCE_DATE_EPOCH")" | put usr/share/doc/hookline/changelog
    put usr/share/lintian/overrides/hookline <"$here/lintian-overrides"
    gzip -9n "$doc/changelog" "$root"/usr/share/man/man?/*
}

# dpkg-shlibdeps will not run without a debian/control, though it takes nothing from this one.
libraries() (
    programs=$(compiled_programs)
    cd "$root"
    mkdir debian && : >debian/control
    # shellcheck disable=SC2086 # One argument a program.
    dpkg-shlibdeps -O -xlibsqlite3-0 $programs
    rm -r debian
)

add_control() {
    mkdir "$root/DEBIAN"
    depends=$(libraries)
    size=$(find "$root" -printf '%y %s\n' | awk '{ n += $1 == "f" ? int(($2 + 1023) / 1024) : 1 } END { print n }')
    (cd "$root" && find lib usr -type f | sort | xargs md5sum) | put DEBIAN/md5sums
    (cd "$root" && find etc -type f -printf '/%p\n' | sort) | put DEBIAN/conffiles
    {
        printf 'Package: hookline\nVersion: %s\nArchitecture: %s\nMaintainer: %s\nInstalled-Size: %s\n' \
            "$version" "$architecture" "$maintainer" "$size"
        sed -e '/^#/d' -e "s/@LIBRARIES@/${depends#*=}/" "$here/control"
    } | put DEBIAN/control
    for script in postinst prerm postrm; do
        sed -e "\\|^\\. $here/common.sh\$|{r $here/common.sh" -e 'd;}' "$here/$script.sh" |
            put "DEBIAN/$script" 755
    done
}

compiled_programs | (cd "$root" && xargs strip --remove-section=.comment --remove-section=.note)
find "$root/usr/share/hookline" -type f | while read -r file; do
    if is_script "$file"; then chmod 755 "$file"; fi
done
add_launchers
add_documents
add_control
find "$root" -type d -exec chmod 00755 {} +
find "$root" -exec touch -h -d "@$SOURCE_DATE_EPOCH" {} +
package=$3/hookline_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zxz --build "$root" "$package" >/dev/null
echo "$package"
