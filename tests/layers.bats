#!/usr/bin/env bats
# The shape of the source, and of what is linked from it.

load common

BUILD=${HOOK_BUILD:-$ROOT/build}

@test "includes point down, and only the programs that call out link libcurl" {
    "$ROOT/tests/layers.sh" "$BUILD"
}

@test "an include that points up, an unlisted folder, a needless libcurl and a name used twice are each told" {
    mkdir -p bin tests lib/base lib/novel build/bin
    cp "$ROOT/tests/layers.sh" tests
    echo '#include "judge/judge.h"' >bin/hook-adapt.c
    printf '#include "judge/judge.h"\n#include <curl/curl.h>\n' >lib/base/low.c
    cp "$BUILD/bin/hook-notify" build/bin/hook-adapt
    ar qc build/libhookline.a "$BUILD"/obj/lib/base/{list,list}.o
    run -1 tests/layers.sh build
    contains "$output" 'lib/base/low.c:1: "judge/judge.h" points up'
    contains "$output" 'lib/base/low.c:2: only lib/client may use libcurl'
    contains "$output" 'lib/novel: is not listed'
    contains "$output" 'lists judge, which is not in lib/'
    contains "$output" 'build/bin/hook-adapt: links libcurl'
    contains "$output" 'list_add is defined twice'
    lacks "$output" hook-adapt.c
}
