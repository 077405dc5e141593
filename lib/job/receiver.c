#include "job/receiver.h"

#include "base/text.h"
#include "base/user.h"
#include "http/server.h"
#include "job/callback.h"
#include "job/runs.h"
#include "ledger/wake.h"

#include <unistd.h>

#define PATIENCE (3 * SECOND)
#define REQUEST_TIMEOUT (5 * SECOND)

struct receiver {
    const struct config *config;
    struct ledger *ledger; /* Open for a batch alone: a run may outlive a ledger's file. */
    bool alerted;
};

static bool store_batch(struct receiver *receiver, struct http_exchange *const *batch, size_t count,
                        struct error *error) {
    AUTO_FREE char *user = user_name(geteuid());
    AUTO_FREE char *source = xformat(JOB_SOURCE "%s", user);
    bool stored =
        ledger_open(&receiver->ledger, receiver->config->state, LEDGER_CREATE, PATIENCE, error) &&
        runs_prepare(receiver->ledger, error);
    for (size_t i = 0; stored && i < count; i++)
        stored = runs_take(receiver->ledger, source, &batch[i]->request.body, &batch[i]->reply,
                           &receiver->alerted, error);
    if (stored && ledger_commit(receiver->ledger, error) && ledger_sync(receiver->ledger, error))
        return true;
    ledger_close(&receiver->ledger);
    return false;
}

static void finish_batch(void *state) {
    struct receiver *receiver = state;
    if (receiver->alerted && receiver->ledger != NULL)
        wake_after_verb(receiver->ledger, receiver->config);
    receiver->alerted = false;
    ledger_close(&receiver->ledger);
}

static enum http_admission admit(void *state, struct http_exchange *exchange) {
    (void)state;
    if (text_is(exchange->request.method, "POST") && text_is(exchange->request.path, CALLBACK_PATH))
        return HTTP_TRUSTED; /* Only our own user can reach the socket. */
    http_reply_error(&exchange->reply, 404, "no such path; post to " CALLBACK_PATH);
    return HTTP_REFUSED;
}

static void answer(void *state, struct http_exchange *const *batch, size_t count) {
    struct error error;
    if (store_batch(state, batch, count, &error))
        return;
    for (size_t i = 0; i < count; i++)
        http_reply_error(&batch[i]->reply, 503, "%s", error.message);
}

bool receiver_serve(const struct config *config, const struct entrances *entrances,
                    struct error *error) {
    struct receiver receiver = {.config = config};
    static const char *const no_paths[] = {NULL};
    const struct http_service service = {.state = &receiver,
                                         .bodiless_paths = no_paths,
                                         .timeout = REQUEST_TIMEOUT,
                                         .admit = admit,
                                         .answer = answer,
                                         .after_replies = finish_batch};
    return http_serve(entrances, &service, error);
}

bool receiver_store(const struct config *config, const json_t *callback, struct error *error) {
    struct receiver receiver = {.config = config};
    struct http_exchange exchange = {0};
    tree_write(&exchange.request.body, callback);
    const bool stored = store_batch(&receiver, (struct http_exchange *[]){&exchange}, 1, error) &&
                        (exchange.reply.status == 200 ||
                         fail(error, EX_DATAERR, "%s", buffer_text(&exchange.reply.note)));
    finish_batch(&receiver);
    buffer_release(&exchange.request.body);
    http_reply_release(&exchange.reply);
    return stored;
}
