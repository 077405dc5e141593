/*
 * hook-notify: makes a card of whatever people should hear of, and delivers it through the outbox.
 */
#include "cli/cli.h"
#include "ledger/store.h"
#include "notify/card.h"
#include "notify/outbox.h"
#include "notify/route.h"
#include "record/loop.h"

#include <unistd.h>

struct notifier {
    struct outbox outbox;
    struct routes routes;
    struct crew crew;
};

struct courier {
    struct outbox outbox;
    const char *channel;
    struct client client;
};

static bool queue_card(struct notifier *notifier, const json_t *record, struct error *error) {
    json_auto_t *card = card_for(record);
    AUTO_LIST channels = {0};
    if (card != NULL)
        routes_choose(&notifier->routes, record, &channels);
    for (size_t i = 0; i < channels.count; i++) {
        bool added;
        if (!outbox_add(&notifier->outbox, card, channels.items[i], &added, error))
            return false;
        if (added)
            crew_call(&notifier->crew, channels.items[i]);
    }
    return true;
}

static bool take_record(void *state, const struct record *record, struct loop *loop,
                        struct error *error) {
    (void)loop;
    json_auto_t *tree = tree_from_node(record->root);
    return queue_card(state, tree, error);
}

static bool take_event(void *state, const struct record *event, struct loop *loop,
                       struct error *error) {
    const struct id gate = record_id_in(event, "held");
    if (gate.text[0] == '\0')
        return take_record(state, event, loop, error);
    /*
     * Someone who tries the same payload twice at a prompt would otherwise see nothing, and wonder.
     */
    if (node_equals(node_get(event->root, "source"), "stdin") && isatty(STDERR_FILENO))
        complain("no card for %s: the judge held it (%s)", event->id.text, gate.text);
    return true;
}

/* People act on these cards, so they are made from what the ledger holds, never from stdin. */
static bool take_guarded(void *state, const struct record *record, struct loop *loop,
                         struct error *error) {
    (void)loop;
    struct notifier *notifier = state;
    json_auto_t *stored = NULL;
    return store_load(notifier->outbox.ledger, record->kind, record->id.text, &stored, error) &&
           (stored == NULL || queue_card(notifier, stored, error));
}

static bool call_couriers(void *state, struct loop *loop, struct error *error) {
    (void)loop;
    struct notifier *notifier = state;
    AUTO_LIST channels = {0};
    if (!outbox_due_channels(&notifier->outbox, &channels, error))
        return false;
    for (size_t i = 0; i < channels.count; i++)
        crew_call(&notifier->crew, channels.items[i]);
    return true;
}

static bool commit(void *state, struct error *error) {
    return ledger_commit(((struct notifier *)state)->outbox.ledger, error);
}

static bool run_filter(const struct invocation *invocation, struct error *error) {
    static const struct filter_step steps[] = {
        {.kind = "event", .handle = take_event},
        {.kind = "report", .handle = take_record},
        {.kind = "proposal", .handle = take_guarded},
        {.kind = "approval", .handle = take_guarded},
        {.kind = "execution", .handle = take_record},
        {.kind = "verification", .handle = take_record},
        {0},
    };
    const struct config *config = invocation->config;
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, config->state, LEDGER_CREATE, LEDGER_PATIENCE, error) ||
        !outbox_prepare(ledger, error))
        return false;
    config_export(config);
    struct notifier notifier = {.outbox = {ledger, config}};
    routes_load(&notifier.routes, config);
    const struct filter filter = {.state = &notifier,
                                  .steps = steps,
                                  .tick = call_couriers,
                                  .commit = commit,
                                  .crew = &notifier.crew};
    const bool clean = loop_run(&filter, error);
    routes_release(&notifier.routes);
    crew_release(&notifier.crew);
    return clean;
}

static bool drain(void *state, struct error *error) {
    struct courier *courier = state;
    return outbox_drain(&courier->outbox, courier->channel, &courier->client, error);
}

static bool run_worker(const struct invocation *invocation, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    if (!ledger_open(&ledger, invocation->config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error))
        return false;
    struct courier courier = {.outbox = {ledger, invocation->config},
                              .channel = invocation->operands[0]};
    const bool served = crew_serve(drain, &courier, error);
    client_release(&courier.client);
    return served;
}

int main(int argc, char *argv[]) {
    static const struct cli_verb verbs[] = {
        {.name = "",
         .help = "send a card for each record on stdin that people should see",
         .run = run_filter},
        {.name = "work",
         .synopsis = "CHANNEL",
         .least_operands = 1,
         .most_operands = 1,
         .run = run_worker},
        {0},
    };
    static const struct cli_program program = {
        .name = "hook-notify", .purpose = "deliver cards to people", .verbs = verbs};
    return cli_main(&program, argc, argv);
}
