#include "config/checks.h"

#include "base/endpoint.h"

bool config_check_positive(const struct config_section *section, const char *key,
                           struct error *error) {
    if (config_number(section, key, 1) > 0)
        return true;
    error_set(error, EX_CONFIG, "%s must be more than 0", key);
    return config_blame(section, key, error);
}

bool config_check_endpoints(const struct config_section *section, struct error *error) {
    config_foreach_value (entry, section, "connect") {
        AUTO_LIST endpoints = {0};
        list_split(&endpoints, entry->value, "\n");
        for (size_t i = 0; i < endpoints.count; i++) {
            if (!endpoint_check(endpoints.items[i], error))
                return fail_within(error, "%s:%d: connect", section->config->path, entry->line);
        }
    }
    return true;
}
