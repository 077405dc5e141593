#!/usr/bin/env bats
# Gives each target of fuzz/ its seeds, among which is whatever fuzzing has found.
# The shell commands among them are only ever classified; none is run.

load common
load fuzz/seeds

# compile ARGUMENT... builds against the library under test, sanitized if that is.
compile() {
    # shellcheck disable=SC2086 # One argument a flag.
    "${CC:-cc}" -std=c11 -D_GNU_SOURCE -Wall -Wextra -I"$ROOT/lib" $FLAGS "$@"
}

setup_file() {
    export LIBRARY=${HOOK_BUILD:-$ROOT/build}/libhookline.a FLAGS LIBRARIES
    FLAGS=$(pkg-config --cflags libcurl jansson sqlite3 libsodium)
    LIBRARIES=$(pkg-config --libs libcurl jansson sqlite3 libsodium)
    if is_sanitized; then FLAGS+=' -fsanitize=address,undefined'; fi
    cd "$BATS_FILE_TMPDIR" && compile -c "$FUZZ/fuzz.c" "$FUZZ/replay.c"
}

@test "every target builds, and its claims hold for each of its seeds" {
    for target in $(fuzz_targets); do
        # shellcheck disable=SC2086
        compile "$FUZZ/$target.c" "$BATS_FILE_TMPDIR"/*.o "$LIBRARY" -Wl,--wrap=regcomp,--as-needed \
            $LIBRARIES -o replay
        unpack_seeds "$target" "$target.seeds"
        ./replay "$target.seeds"/* 2>log || { tail -n 20 log && false; }
    done
}
