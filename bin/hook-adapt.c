/* hook-adapt: any sender's payload in, one event for each alert out. */
#include "base/text.h"
#include "cli/cli.h"
#include "dialect/adapter.h"
#include "dialect/severity.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    const char *dialect;
    const char *source;
    const char *title;
    const char *level;
    struct list labels;
    bool environment;
} options = {.source = "stdin"};

static void release_settings(struct adapter_settings *settings) {
    list_release(&settings->overrides.label_names);
    list_release(&settings->overrides.label_values);
}

static bool read_overrides(struct overrides *overrides, struct error *error) {
    overrides->title = options.title;
    overrides->has_level = options.level != NULL;
    if (overrides->has_level && !severity_read(options.level, &overrides->level))
        return fail(error, EX_USAGE, "--level: \"%s\" is not critical, high, medium, low or info",
                    options.level);
    for (size_t i = 0; i < options.labels.count; i++) {
        const char *label = options.labels.items[i], *equals = strchr(label, '=');
        if (equals == NULL || equals == label)
            return fail(error, EX_USAGE, "--label: \"%s\" is not NAME=VALUE", label);
        list_add_part(&overrides->label_names, label, (size_t)(equals - label));
        list_add(&overrides->label_values, equals + 1);
    }
    return true;
}

static size_t complain_of_faults(const struct dialects *dialects) {
    size_t faults = 0;
    for (size_t i = 0; i < dialects->count; i++) {
        if (dialects->shapes[i].fault != NULL) {
            complain("%s", dialects->shapes[i].fault);
            faults++;
        }
    }
    return faults;
}

static bool run_filter(const struct invocation *invocation, struct error *error) {
    if (*options.source == '\0')
        return fail(error, EX_USAGE, "--source: the name is empty");
    if (options.environment && options.dialect == NULL)
        return fail(error, EX_USAGE, "--environment needs --dialect");
    AUTO_DIALECTS dialects = {0};
    AUTO(release_settings)
    struct adapter_settings settings = {.config = invocation->config,
                                        .dialects = &dialects,
                                        .source = options.source,
                                        .dialect = options.dialect};
    if (!read_overrides(&settings.overrides, error) ||
        !dialects_load(&dialects, invocation->config, error) ||
        (options.dialect != NULL && !dialect_check(&dialects, options.dialect, error)))
        return false;
    /* One broken dialect must not stop the alerts of the others. */
    complain_of_faults(&dialects);
    if (!options.environment)
        return adapter_run(&settings, error);
    if (freopen("/dev/null", "r", stdin) == NULL)
        return fail(error, EX_OSERR, "/dev/null: %s", strerror(errno));
    return adapter_run_variables(&settings, environ, error);
}

static size_t complain_of_sources(const struct dialects *dialects, const struct config *config) {
    size_t faults = 0;
    config_foreach (source, config, "source") {
        const char *name = config_text(source, "dialect", NULL);
        struct error fault;
        if (name != NULL && !dialect_check(dialects, name, &fault) && fault.status == EX_USAGE) {
            config_blame(source, "dialect", &fault);
            complain("%s", fault.message);
            faults++;
        }
    }
    return faults;
}

static void print_section(const struct config_section *section) {
    printf("[dialect %s]\n", section->name);
    for (size_t i = 0; i < section->count; i++)
        printf("%s = %s\n", section->entries[i].key, section->entries[i].value);
    printf("\n");
}

static bool print_dialect(const struct dialects *dialects, const char *name, struct error *error) {
    if (!dialect_check(dialects, name, error))
        return false;
    for (size_t i = 0; i < dialects->count; i++) {
        if (dialect_names(name, &dialects->shapes[i]))
            print_section(dialects->shapes[i].section);
    }
    return true;
}

static void print_names(const struct dialects *dialects) {
    AUTO_LIST names = {0};
    for (size_t i = 0; i < dialects->count; i++) {
        if (!list_has(&names, dialects->shapes[i].dialect))
            list_add(&names, dialects->shapes[i].dialect);
    }
    list_sort(&names);
    for (size_t i = 0; i < names.count; i++)
        printf("%s\n", names.items[i]);
}

static bool run_dialects(const struct invocation *invocation, struct error *error) {
    AUTO_DIALECTS dialects = {0};
    if (!dialects_load(&dialects, invocation->config, error))
        return false;
    if (invocation->count > 0)
        return print_dialect(&dialects, invocation->operands[0], error);
    print_names(&dialects);
    size_t faults = complain_of_faults(&dialects);
    faults += complain_of_sources(&dialects, invocation->config);
    return faults == 0 || fail(error, EX_CONFIG, "%s", "");
}

static const struct cli_verb verbs[] = {
    {.name = "",
     .synopsis =
         "[-e] [-d DIALECT] [-s SOURCE] [--title TEXT] [--level LEVEL] [--label NAME=VALUE]",
     .help = "print an event for each alert in the receipts and payloads on stdin",
     .run = run_filter},
    {.name = "dialects",
     .synopsis = "[NAME]",
     .help = "list and check the dialects, or print how one is defined",
     .most_operands = 1,
     .run = run_dialects},
    {0},
};

static const struct cli_option option_table[] = {
    {"dialect", 'd', "DIALECT", "take all input as payloads of this dialect", "-",
     .value = &options.dialect},
    {"environment", 'e', NULL, "take the environment as the payload, as Nagios gives it", "-",
     .flag = &options.environment},
    {"label", 0, "NAME=VALUE", "add a label; may be repeated", "-", .values = &options.labels},
    {"level", 0, "LEVEL", "set the level", "-", .value = &options.level},
    {"source", 's', "SOURCE", "name the source of bare payloads (stdin)", "-",
     .value = &options.source},
    {"title", 0, "TEXT", "set the title", "-", .value = &options.title},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-adapt",
                                               .purpose = "turn senders' payloads into events",
                                               .verbs = verbs,
                                               .options = option_table};
    return cli_main(&program, argc, argv);
}
