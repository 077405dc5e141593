#include "probe/serve.h"

bool serve_requests(const struct config *config, struct error *error) {
    (void)config;
    return fail(error, EX_UNAVAILABLE, "not built yet");
}
