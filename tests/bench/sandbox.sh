#!/bin/bash
# The sandbox: what it adds to each command of an investigation, and to the start of one.
set -euo pipefail
export LC_ALL=C
count=300 rounds=5
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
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

percentile() {
    awk -v what="$1" '$1 == what { print $2 }' "$scratch/times" | sort -g |
        awk -v share="$2" '{ all[NR] = $1 } END { printf "%.1f", all[int((NR - 1) * share) + 1] }'
}

missed=0
# measure LABEL SETTING [ABI]
measure() {
    printf '[probe]\n%s\n' "$2" >"$scratch/hookline.conf"
    for ((round = 0; round < rounds; round++)); do
        HOOK_LANDLOCK_ABI=${3:-} HOOK_STATE=$scratch/state "$scratch/timer" "$scratch/hookline.conf" $((count / rounds))
    done >"$scratch/times"
    local verdict='holds ' added
    added=$(percentile added 0.5)
    awk "BEGIN { exit !($added < 5) }" || { verdict=MISSED && missed=1; }
    echo "  $verdict  under 5 ms, $1: $added ms (p90 $(percentile added 0.9)); $(percentile start 0.5) ms to build and prove"
}

echo "The sandbox, started as $(id -un): the median time that it adds to each of $count commands."
measure "as shipped" ''
measure "at Landlock ABI 2" '' 2
measure "reading under a private folder" 'read = logs'
exit "$missed"
