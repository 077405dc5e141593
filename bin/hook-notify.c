/*
 * hook-notify: makes a card of whatever people should hear of, and delivers it through the outbox.
 */
#include "cli/cli.h"
#include "notify/display.h"
#include "notify/errand.h"
#include "notify/filter.h"
#include "json/field.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    bool dry_run;
    bool json;
    bool text;
} options;

static struct {
    size_t records;
    size_t failures;
} printed;

static void print(const json_t *record) {
    AUTO_BUFFER out = {0};
    if (cli_prints_text(options.json, options.text)) {
        display_notification(&out, record);
    } else {
        tree_write(&out, record);
        buffer_add_byte(&out, '\n');
    }
    fputs(buffer_text(&out), stdout);
    fflush(stdout);
    printed.records++;
    printed.failures +=
        field_is(record, "kind", "delivery") && *field_text(record, "error") != '\0';
}

/* Under another kind, so that nothing takes it for a message that was sent. */
static void print_preview(const json_t *delivery) {
    json_auto_t *preview = json_deep_copy(delivery);
    field_set_text(preview, "kind", "preview");
    json_object_del(preview, "state");
    json_object_del(preview, "attempt");
    if (field_is(delivery, "state", "sent"))
        print(preview);
}

/* A body is printed as outside text, so its own colours would be spelled out. */
static void forgo_colour(void) {
    setenv("NO_COLOR", "1", true);
}

static bool run_no_verb(const struct invocation *invocation, struct error *error) {
    if (!options.dry_run)
        return notify_filter(invocation->config, error);
    forgo_colour();
    return notify_dry_run(invocation->config, print_preview, error);
}

static bool run_worker(const struct invocation *invocation, struct error *error) {
    return notify_work(invocation->config, invocation->operands[0], error);
}

static bool run_test(const struct invocation *invocation, struct error *error) {
    AUTO_COURIER courier = {.outbox = {.config = invocation->config},
                            .print = options.dry_run ? print_preview : print,
                            .dry = options.dry_run};
    if (options.dry_run)
        forgo_colour();
    return errand_test(&courier, invocation->operands, error);
}

static bool run_errand(bool (*errand)(struct courier *, const char *, struct error *),
                       const char *nothing, const struct invocation *invocation,
                       struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, invocation->config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error) ||
        !outbox_prepare(ledger, error))
        return false;
    AUTO_COURIER courier = {.outbox = {ledger, invocation->config}, .print = print};
    if (!errand(&courier, invocation->operands[0], error))
        return false;
    if (printed.records == 0 && cli_prints_text(options.json, options.text))
        puts(nothing);
    return printed.failures == 0 || fail(error, EX_TEMPFAIL, "%s", "");
}

static bool run_list(const struct invocation *invocation, struct error *error) {
    return run_errand(errand_list, "No card is waiting, and none is dead.", invocation, error);
}

static bool run_retry(const struct invocation *invocation, struct error *error) {
    return run_errand(errand_retry, "Nothing was sent; hook-notify list shows what waits.",
                      invocation, error);
}

static bool run_drop(const struct invocation *invocation, struct error *error) {
    return run_errand(errand_drop, "No card is dead.", invocation, error);
}

static const struct cli_verb verbs[] = {
    {"", "[-n]", "send a card for each record on stdin that people should see", .run = run_no_verb},
    {"test", "[-n] [CHANNEL ...]", "send a test card to each channel", 0, CLI_ANY_NUMBER,
     .run = run_test},
    {"list", "[CHANNEL | ID]", "show the cards that wait, and those that died", 0, 1,
     .run = run_list},
    {"retry", "[CHANNEL | ID]", "try them again now", 0, 1, .run = run_retry},
    {"drop", "[CHANNEL | ID]", "forget those that died", 0, 1, .run = run_drop},
    {"work", "CHANNEL", NULL, 1, 1, .run = run_worker},
    {0},
};

static const struct cli_option option_table[] = {
    {"dry-run", 'n', NULL, "print what would be sent, and send nothing", "- test",
     .flag = &options.dry_run},
    {"json", 0, NULL, "print JSON lines, even on a terminal", NULL, .flag = &options.json},
    {"text", 0, NULL, "print for people, even into a pipe", NULL, .flag = &options.text},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-notify",
                                               .purpose = "deliver cards to people",
                                               .verbs = verbs,
                                               .options = option_table};
    return cli_main(&program, argc, argv);
}
