#include "engine/engine.h"

bool engine_is_chosen(const struct inquiry *inquiry) {
    (void)inquiry;
    return false;
}

bool engine_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                        struct error *error) {
    (void)inquiry, (void)assignment;
    return fail(error, EX_UNAVAILABLE, "not built yet");
}
