#include "probe/posture.h"

#include "probe/reach.h"

bool posture_prove(struct sandbox *sandbox, const struct config *config, json_t **measured,
                   struct error *error) {
    if (!reach_build_sandbox(sandbox, config, error))
        return fail(error, error->status, "Nothing was run, for want of a sandbox. %s.",
                    error->message);
    *measured =
        json_pack("{s:s, s:i}", "posture", "read-only", "landlock", sandbox->landlock_version);
    return true;
}
