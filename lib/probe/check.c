#include "probe/check.h"

#include "base/utf8.h"
#include "probe/runbook.h"
#include "probe/values.h"
#include "json/field.h"

/* The kernel takes 128 KiB in one argument. */
enum { INPUT_LIMIT = 120 * 1024 };

char *check_input(const struct config_section *section, const json_t *outputs) {
    AUTO_LIST checks = {0};
    AUTO_BUFFER input = {0};
    config_list(section, "input", &checks);
    for (size_t i = 0; i < checks.count; i++)
        buffer_add_text(&input, field_text(outputs, checks.items[i]));
    return xstrndup(buffer_text(&input), utf8_fit(buffer_text(&input), input.length, INPUT_LIMIT));
}

static bool add_words(const struct check *check, struct list *argv, struct error *error) {
    return values_fill_command(check->values, config_text(check->section, "run", ""), argv,
                               error) &&
           values_fill_command(check->values, config_text(check->section, "arguments", ""), argv,
                               error);
}

bool check_show(const struct check *check, struct list *shown, struct error *error) {
    const char *script = config_text(check->section, "script", NULL);
    if (script != NULL) {
        list_add(shown, "sh");
        list_add(shown, script);
    }
    return add_words(check, shown, error);
}

static void add_shell(struct list *argv, const char *text, const char *name) {
    list_add(argv, "sh");
    list_add(argv, "-c");
    list_add(argv, text);
    list_add(argv, name);
}

/* A script and its input go in as arguments, so that the sandbox need not reach either. */
bool check_command(const struct check *check, struct list *argv, struct error *error) {
    const char *script = config_text(check->section, "script", NULL);
    AUTO_BUFFER text = {0};
    if (config_text(check->section, "input", NULL) != NULL) {
        add_shell(argv, "input=$1; shift; printf %s \"$input\" | \"$@\"", "sh");
        list_add(argv, check->input);
    }
    if (script != NULL) {
        if (!runbook_read_script(check->section->config, script, &text, error))
            return false;
        add_shell(argv, buffer_text(&text), script);
    }
    return add_words(check, argv, error);
}
