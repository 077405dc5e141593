#!/bin/bash
# The sandbox: what it adds to each command of an investigation, and to the start of one.
. tests/bench/common.bash
count=300 rounds=5
mkdir "$scratch/logs"

# The same calls that an investigation makes, around /bin/true, bare and sandboxed by turns.
cat >"$scratch/timer.c" <<'END'
#include "probe/posture.h"
#include "json/field.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char *argv[]) {
    struct config config = {0};
    struct sandbox sandbox = SANDBOX_NONE;
    struct error error;
    json_t *measured;
    const double began = milliseconds();
    if (!config_load(&config, argv[1], &error) || !posture_prove(&sandbox, &config, &measured, &error))
        return fprintf(stderr, "%s\n", error.message), 1;
    printf("start %f\n", milliseconds() - began);
    char *command[] = {"/bin/true", NULL};
    for (int i = 0; i < atoi(argv[2]); i++) {
        AUTO_RESULT bare = {0};
        AUTO_RESULT kept = {0};
        const double first = milliseconds();
        process_run(&(struct process){.argv = command}, &bare);
        const double second = milliseconds();
        sandbox_run(&sandbox, command, 60000, &kept);
        printf("added %f\n", milliseconds() - second - (second - first));
        if (bare.exit_status != 0 || kept.exit_status != 0)
            return 1;
    }
}
END
cc -O2 -D_GNU_SOURCE -Ilib "$scratch/timer.c" build/libhookline.a -ljansson -lsodium -o "$scratch/timer"

median() { awk -v what="$1" '$1 == what { printf "%.1f\n", $2 }' "$scratch/times" | percentile 50; }

# measure LABEL SETTING [ABI]
measure() {
    printf '[probe]\n%s\n' "$2" >"$scratch/hookline.conf"
    for ((round = 0; round < rounds; round++)); do
        HOOK_LANDLOCK_ABI=${3:-} "$scratch/timer" "$scratch/hookline.conf" $((count / rounds))
    done >"$scratch/times"
    row "$1" "$(median added) ms" '' '< 5'
}

measure 'added to a command' ''
row 'built and proved' "$(median start) ms"
measure 'added at Landlock ABI 2' '' 2
measure 'added with a private folder' 'read = logs'
echo "The median over $count runs of /bin/true, bare and sandboxed by turns, started as $(id -un)."
