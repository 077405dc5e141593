#include "probe/reach.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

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

void reach_describe(const struct sandbox *sandbox, struct buffer *out) {
    AUTO_FREE char *paths = list_join(&sandbox->readable, ", ");
    buffer_printf(out, "Commands can read %s, and write nothing. Sockets are closed.", paths);
}

char *reach_advice(const struct sandbox *sandbox, const char *errors) {
    (void)sandbox;
    return strstr(errors, "Permission denied") == NULL
               ? NULL
               : xstrdup("A folder is opened by naming it under \"read\" in [probe].");
}

static void show(int descriptor, const struct buffer *printed) {
    AUTO_BUFFER visible = {0};
    if (isatty(descriptor)) {
        text_add_indented(&visible, "", buffer_text(printed));
        printed = &visible;
    }
    write_fully(descriptor, printed->data, printed->length);
}

bool reach_exec(const struct config *config, char *const *argv, struct error *error) {
    AUTO_SANDBOX sandbox = SANDBOX_NONE;
    if (!reach_build_sandbox(&sandbox, config, error))
        return false;
    const int64_t timeout = reach_command_timeout(config);
    AUTO_RESULT result = {0};
    sandbox_run(&sandbox, argv, timeout, &result);
    show(STDOUT_FILENO, &result.output);
    show(STDERR_FILENO, &result.errors);
    if (result.timed_out)
        return fail(error, result.exit_status, "stopped after %s", duration_format(timeout).text);
    return result.exit_status == 0 || fail(error, result.exit_status, "%s", "");
}
