#include "probe/selftest.h"

#include "probe/posture.h"
#include "probe/reach.h"
#include "json/field.h"

#include <stdio.h>

bool selftest_print(const struct config *config, bool as_text, struct error *error) {
    AUTO_SANDBOX sandbox = SANDBOX_NONE;
    json_auto_t *measured = NULL;
    if (!posture_prove(&sandbox, config, &measured, error))
        return false;
    AUTO_BUFFER out = {0};
    if (as_text)
        reach_describe(&sandbox, &out);
    else
        tree_write(&out, measured);
    puts(buffer_text(&out));
    return true;
}
