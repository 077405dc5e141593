#include "notify/round.h"

#include "base/stint.h"
#include "ledger/store.h"

struct round round_start(struct courier *courier, const char *channel) {
    const struct config_section *section = outbox_section(&courier->outbox, channel);
    return (struct round){.courier = courier,
                          .outbox = &courier->outbox,
                          .channel = channel,
                          .section = section,
                          .traits = channel_traits(section),
                          .deliveries = json_array(),
                          .unheard = json_array()};
}

void round_release(struct round *round) {
    json_decref(round->deliveries);
    json_decref(round->unheard);
}

bool round_store(struct round *round, json_t *delivery, struct error *error) {
    json_array_append_new(round->deliveries, delivery);
    return store_tree(round->outbox->ledger, delivery, error);
}

bool round_commit(struct round *round, struct error *error) {
    if (!ledger_commit(round->outbox->ledger, error))
        return false;
    for (size_t i = 0; i < json_array_size(round->deliveries); i++)
        round->courier->print(json_array_get(round->deliveries, i));
    for (size_t i = 0; i < json_array_size(round->unheard); i++) {
        struct sending sending = {.card = json_array_get(round->unheard, i)};
        channel_send(&sending);
        sending_release(&sending);
    }
    json_array_clear(round->deliveries);
    json_array_clear(round->unheard);
    return true;
}

bool round_breathe(struct round *round, struct error *error) {
    return !stint_is_over() || round_commit(round, error);
}

bool round_post(struct round *round, const json_t *card, const char *channel, const char *topic,
                struct error *error) {
    return outbox_add(round->outbox, card, channel, topic, &round->courier->errands, error);
}
