#include "run/rehearse.h"

bool rehearse_run(const struct worksite *site, const char *typed, struct error *error) {
    (void)site, (void)typed;
    return fail(error, EX_UNAVAILABLE, "not built yet");
}
