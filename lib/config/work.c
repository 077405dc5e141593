#include "config/work.h"

#include "base/text.h"

static bool unlocked;

bool config_is_work_node(const struct config *config) {
    return text_is(config_text(config_find(config, "probe", ""), "posture", ""), "danger-only");
}

void config_unlock_work(void) {
    unlocked = true;
}

const struct config_section *config_work(const struct config *config) {
    return unlocked && config_is_work_node(config) ? config_find(config, "work", "") : NULL;
}
