#include "probe/reach.h"

#include "base/clock.h"
#include "base/file.h"

#include <sys/stat.h>

bool reach_build_sandbox(struct sandbox *sandbox, const struct config *config,
                         struct error *error) {
    AUTO_LIST readable = {0};
    AUTO_LIST hidden = {0};
    config_list(config_find(config, "probe", ""), "read", &readable);
    list_add(&hidden, config->state);
    if (*config->path != '\0')
        list_add(&hidden, config->path);
    for (size_t i = 0; i < config->count; i++) {
        const struct config_section *section = &config->sections[i];
        for (size_t j = 0; j < section->count; j++) {
            if (section->entries[j].in_file)
                list_add(&hidden, section->entries[j].value);
        }
    }
    return sandbox_build(sandbox, &readable, &hidden, error);
}

int64_t reach_command_timeout(const struct config *config) {
    return config_duration(config_find(config, "probe", ""), "command-timeout", MINUTE);
}

static bool lies_in_another(const struct list *paths, size_t index) {
    for (size_t i = 0; i < paths->count; i++) {
        if (i != index && path_within(paths->items[index], paths->items[i]))
            return true;
    }
    return false;
}

bool reach_parts_of(const struct sandbox *sandbox, const char *folder, struct list *parts) {
    const struct list *readable = &sandbox->readable;
    for (size_t i = 0; i < readable->count; i++) {
        if (path_within(folder, readable->items[i])) {
            list_add(parts, folder);
            return true;
        }
    }
    struct stat whole, part;
    for (size_t i = 0; i < readable->count && stat(folder, &whole) == 0; i++) {
        const char *path = readable->items[i];
        if (path_within(path, folder) && !lies_in_another(readable, i) && stat(path, &part) == 0 &&
            part.st_dev == whole.st_dev)
            list_add(parts, path);
    }
    return false;
}
