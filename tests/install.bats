#!/usr/bin/env bats
# Building and installing, in a copy of the sources, and the demo.

load pipeline

copy_sources() {
    mkdir source
    (cd "$ROOT" && cp -R bin lib man cron examples Makefile configure README COPYING "$OLDPWD/source")
    cd source || return
}

# No object names an installed path, so those at hand will do, whatever flags made them.
reuse_objects() {
    cp -R "$ROOT/build/obj" build
    find build/obj -name '*.d' -delete
    make() { command make --old-file=build/obj/command "$@"; }
}

@test "the demo goes from a real fault to a fix that held, and leaves nothing behind" {
    mkdir scratch
    TMPDIR=$PWD/scratch run -0 "$ROOT/examples/demo/run"
    for sight in CRITICAL "app.log.6.gz" "Permission denied" "stands in for a person" "FIX HELD" "chain is intact"; do
        contains "$output" "$sight"
    done
    equal "$(ls scratch)" ""
}

@test "configure names a missing library with its package, and make asks for configure" {
    copy_sources
    run -2 make
    contains "$output" "run ./configure first"
    mkdir empty
    PKG_CONFIG_LIBDIR=$PWD/empty PKG_CONFIG_PATH='' run -69 ./configure
    [[ $output == *"jansson is missing: it is in the package "*jansson* ]]
    run -69 ./configure CC=no-such-compiler
    run -64 ./configure --nonsense
}

@test "make dist gives the same bytes whatever the files' times and modes, and again from the tarball" {
    local tarball name
    copy_sources
    mkdir -p build tests/__pycache__
    touch build/left-over tests/__pycache__/x.pyc
    tarball=$(SOURCE_DATE_EPOCH=1700000000 make dist)
    name=$(basename "$tarball" .tar.gz)
    equal "hook-run (${name/-/) }" "$(hook-run --version)"
    mv "$tarball" ../first
    equal "$(tar -tf ../first | cut -d/ -f2 | uniq | paste -sd' ')" 'COPYING Makefile README bin configure cron examples lib man'

    chmod -R go= . && touch README
    cmp ../first "$(SOURCE_DATE_EPOCH=1700000000 make dist)"
    tar -xf ../first
    diff -r --no-dereference lib "$name/lib"
    cd "$name"
    cmp ../../first "$(env -u SOURCE_DATE_EPOCH make dist)"
}

@test "installed under a prefix, it works with the sources gone, and uninstalls cleanly" {
    top=$PWD
    copy_sources
    ./configure --prefix="$top/the prefix" --sysconfdir "$top/etc" CFLAGS=-O0
    reuse_objects
    make install DESTDIR="$top/staged" >/dev/null
    cp -R "$top/staged$top/the prefix" "$top/the prefix"
    make uninstall DESTDIR="$top/staged" >/dev/null
    equal "$(find "$top/staged" ! -type d)" ""
    cd "$top"
    rm -r source

    for program in "the prefix"/bin/*; do [ -f "the prefix/share/man/man1/${program##*/}.1" ]; done
    for program in "the prefix"/bin/*; do
        bash -c '. "$1/$2" && complete -p "$2"' - "the prefix/share/bash-completion/completions" "${program##*/}"
    done
    grep -qF "$top/the prefix/bin/hook-run" "the prefix/share/doc/hookline/cron/crontab"
    mkdir -p etc/hookline
    echo "state = $top/installed-state" >etc/hookline/hookline.conf
    receipts 1 1 '{title: "Disk is full", level: "high", labels: {mountpoint: "/var/log"}}' |
        env -i HOME="$HOME" "the prefix/bin/hook-ledger" >/dev/null
    run -0 env -i HOME="$HOME" PATH=/usr/bin:/bin "$top/the prefix/bin/hook-run"
    contains "$output" "From the disk runbook"
    [ -f installed-state/ledger.db ]
}
