#include "run/handoff.h"

bool handoff_carry_out(const struct worksite *site, const char *path, struct error *error) {
    (void)site, (void)path;
    return fail(error, EX_UNAVAILABLE, "not built yet");
}
