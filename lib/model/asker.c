#include "model/asker.h"

#include "base/stop.h"
#include "ledger/store.h"
#include "model/budget.h"
#include "model/health.h"
#include "model/refusal.h"

#include <stdlib.h>

#define FIRST_BACKOFF (SECOND / 2)

enum { MOST_RETRIES = 2, REASON_LIMIT = 240, KEPT_ANSWER = 1000 };

/* What came of one request. */
struct outcome {
    struct answer answer;
    struct refusal refusal; /* Its reason is NULL if the answer was taken. */
    char *text;
    bool blameless; /* The failure says nothing of the server's health. */
};

static void outcome_release(struct outcome *outcome) {
    answer_release(&outcome->answer);
    free(outcome->refusal.reason);
    free(outcome->text);
}

void ask_release(struct ask *ask) {
    reply_release(&ask->reply);
    json_decref(ask->answer);
    free(ask->user);
    *ask = (struct ask){0};
}

bool asker_start(struct asker *asker, struct ledger *ledger, const struct config_section *model,
                 struct error *error) {
    asker->ledger = ledger;
    model_load(&asker->model, model);
    asker->model.converses = asker->tools != NULL;
    redactor_learn(&asker->redactor, model->config, model);
    return budget_prepare(ledger, error) && health_prepare(ledger, error);
}

void asker_release(struct asker *asker) {
    redactor_release(&asker->redactor);
    client_release(&asker->client);
}

/* Leaves the ask sent, or failed for want of a key or of money. */
static bool send_request(struct asker *asker, struct ask *ask, struct error *error) {
    AUTO_FREE char *url = NULL;
    AUTO_LIST headers = {0};
    ask->state = ASK_FAILED;
    if (!model_address(&asker->model, &url, &headers, &ask->failure))
        return true;
    const struct question question = {.system = asker->system,
                                      .user = ask->user,
                                      .schema = asker->schema,
                                      .history = ask->history,
                                      .tools = asker->tools,
                                      .last = ask->last};
    AUTO_FREE char *body = model_request(&asker->model, ask->manner, &question);
    const size_t most_tokens = ask->most_tokens > 0 ? ask->most_tokens : strlen(body);
    if (!budget_reserve(asker->ledger, &asker->model, model_worst_case(&asker->model, most_tokens),
                        &ask->reservation, &ask->failure, error))
        return false;
    if (ask->reservation == 0)
        return true;
    ask->state = ASK_SENT;
    ask->sent_at = clock_elapsed();
    /* asker_advance keeps the deadline; libcurl's is only a backstop. */
    const struct request request = {url, &headers, body, strlen(body),
                                    ask->deadline - ask->sent_at + SECOND};
    client_start(&asker->client, &request, &ask->reply);
    return true;
}

bool asker_begin(struct asker *asker, struct ask *ask, struct error *error) {
    struct health health;
    if (!health_load(asker->ledger, &asker->model, &health, error))
        return false;
    ask->state = ASK_LATER;
    if (clock_now() < health.resting_until) {
        ask->state = ASK_FAILED;
        error_set(&ask->failure, EX_UNAVAILABLE, "the breaker is open until %s, after: %s",
                  time_format(health.resting_until).text, health.cause.message);
        return true;
    }
    if (health.failures >= FAILURES_TO_OPEN && asker->asks != NULL)
        return true; /* After a rest, one call tries the server alone. */
    ask->manner = health.manner;
    ask->manner.fixed_cache = asker->fixed_cache;
    ask->began_at = clock_elapsed();
    if (!send_request(asker, ask, error))
        return false;
    if (ask->state == ASK_SENT) {
        ask->next = asker->asks;
        asker->asks = ask;
    } else if (ask->failure.status == EX_TEMPFAIL && asker->asks != NULL) {
        ask->state = ASK_LATER; /* Those calls will hand back most of what they reserved. */
    }
    return true;
}

void asker_wait(struct asker *asker, int input, bool *input_ready, int64_t longest) {
    const int64_t now = clock_elapsed();
    for (const struct ask *ask = asker->asks; ask != NULL; ask = ask->next) {
        const int64_t next = ask->state == ASK_RESTING ? ask->sent_at
                             : ask->reply.done         ? now
                                                       : ask->deadline;
        longest = next - now < longest ? next - now : longest;
    }
    client_wait(&asker->client, input, input_ready, longest);
}

static void read_answer(const struct asker *asker, struct ask *ask, struct outcome *outcome) {
    const struct answer *answer = &outcome->answer;
    model_read(&asker->model, buffer_text(&ask->reply.body), &outcome->answer);
    outcome->text = list_join(&outcome->answer.texts, "");
    outcome->blameless = outcome->answer.end == ANSWER_REFUSED;
    if (outcome->answer.end == ANSWER_REFUSED)
        outcome->refusal.reason = xstrdup("it declined to answer");
    else if (asker->tools != NULL && (answer->usage.known || json_array_size(answer->messages) > 0))
        ask->answer =
            json_pack("{s:O, s:O, s:s, s:b}", "messages", answer->messages, "requests",
                      answer->requests, "text", outcome->text, "cut", answer->end == ANSWER_CUT);
    else if (outcome->answer.end == ANSWER_CUT)
        outcome->refusal.reason = xstrdup("its answer was cut off at max-tokens");
    else if (asker->tools != NULL || (ask->answer = asker->accept(outcome->text)) == NULL)
        outcome->refusal.reason = xstrdup("its answer was not in the form asked for");
}

static void read_outcome(const struct asker *asker, struct ask *ask, struct outcome *outcome) {
    if (!ask->reply.done) {
        reply_abandon(&ask->reply, "");
        outcome->refusal.reason =
            xstrdup(stop_requested() ? "the call was stopped" : "no answer by the deadline");
        outcome->blameless = stop_requested() || ask->deadline - ask->began_at < asker->fair_time;
    } else if (ask->reply.status == 200) {
        read_answer(asker, ask, outcome);
    } else {
        outcome->refusal = refusal_read(&asker->model, &ask->reply, &ask->manner);
    }
    ask->status = ask->reply.status;
    /* An error is free. A request that left and was never answered may have been billed. */
    if (ask->reply.status != 200)
        outcome->answer.usage.known = ask->reply.status != 0 || !ask->reply.sent;
}

static void set_redacted(struct asker *asker, json_t *call, const char *key, const char *text,
                         size_t limit) {
    AUTO_FREE char *clean =
        text != NULL && *text != '\0' ? redact(&asker->redactor, text, limit) : NULL;
    if (clean != NULL)
        field_set_text(call, key, clean);
}

static json_t *make_call(struct asker *asker, const struct ask *ask,
                         const struct outcome *outcome) {
    AUTO_FREE char *purpose = xformat("model call %lld", (long long)ask->reservation);
    json_t *call = record_new("call", id_derive(ask->cause.text, purpose).text);
    field_set_text(call, "episode", ask->episode.text[0] != '\0' ? ask->episode.text : NULL);
    field_set_text(call, "cause", ask->cause.text);
    field_set_text(call, "who", asker->who);
    if (asker->role != NULL)
        field_set_text(call, "role", asker->role);
    field_set_text(call, "what", "model");
    field_set_text(call, "model", asker->model.name);
    field_set_integer(call, "status", ask->reply.status);
    field_set_integer(call, "duration_ms", clock_elapsed() - ask->sent_at);
    model_note_usage(&asker->model, outcome->answer.usage, call);
    json_object_set_new(call, "refused", json_boolean(outcome->answer.end == ANSWER_REFUSED));
    set_redacted(asker, call, "request_id", reply_header(&ask->reply, "x-request-id"),
                 REASON_LIMIT);
    set_redacted(asker, call, "request_id", reply_header(&ask->reply, "request-id"), REASON_LIMIT);
    set_redacted(asker, call, "error", outcome->refusal.reason, REASON_LIMIT);
    set_redacted(asker, call, "answer", outcome->text, KEPT_ANSWER);
    if (asker->tools == NULL)
        return call;
    field_set_text(call, "report", ask->cause.text);
    field_set_integer(call, "offset_ms", ask->sent_at - asker->run_began_at);
    /* On record before any of them runs, so that no crash can hide an attempt. */
    if (json_array_size(outcome->answer.requests) > 0)
        json_object_set_new(call, "requests",
                            redact_tree(&asker->redactor, outcome->answer.requests));
    return call;
}

/* Returns whether there is both a reason and the time to ask again. */
static bool plan_retry(struct ask *ask, const struct refusal *refusal) {
    int64_t wait = 0;
    if (refusal->remedy == REMEDY_WAIT)
        wait = refusal->wait > 0 ? refusal->wait : FIRST_BACKOFF << ask->retries;
    if (refusal->remedy == REMEDY_NONE ||
        (refusal->remedy == REMEDY_WAIT && ask->retries++ == MOST_RETRIES))
        return false;
    ask->sent_at = clock_elapsed() + wait;
    return ask->sent_at < ask->deadline;
}

static bool note_health(struct asker *asker, const struct ask *ask, const struct outcome *outcome,
                        struct error *error) {
    struct health health;
    if (!health_load(asker->ledger, &asker->model, &health, error))
        return false;
    if (ask->state == ASK_ANSWERED)
        health.failures = health.resting_until = 0;
    if (outcome->refusal.remedy == REMEDY_ADAPT) {
        health.manner = ask->manner;
        health.adapted_at = clock_now();
    }
    if (ask->state == ASK_FAILED && !outcome->blameless) {
        const int64_t rest = ++health.failures >= FAILURES_TO_OPEN ? BREAKER_REST : 0;
        const int64_t longer = outcome->refusal.wait > rest ? outcome->refusal.wait : rest;
        if (clock_now() + longer > health.resting_until)
            health.resting_until = longer > 0 ? clock_now() + longer : 0;
        health.cause = ask->failure;
    }
    return health_save(asker->ledger, &asker->model, &health, error);
}

static bool conclude(struct asker *asker, struct ask *ask, json_t *calls, struct error *error) {
    AUTO(outcome_release) struct outcome outcome = {0};
    read_outcome(asker, ask, &outcome);
    json_t *call = make_call(asker, ask, &outcome);
    json_array_append_new(calls, call);
    reply_release(&ask->reply);
    asker->fixed_cache = ask->manner.fixed_cache;
    ask->usage = outcome.answer.usage;
    ask->cost += json_number_value(json_object_get(call, "cost_usd"));
    ask->cost_unknown = ask->cost_unknown || json_is_null(json_object_get(call, "cost_usd"));
    error_set(&ask->failure, EX_UNAVAILABLE, "model %s: %s", asker->model.section->name,
              field_text(call, "error"));
    ask->state = ask->answer != NULL                 ? ASK_ANSWERED
                 : plan_retry(ask, &outcome.refusal) ? ASK_RESTING
                                                     : ASK_FAILED;
    return store_tree(asker->ledger, call, error) && note_health(asker, ask, &outcome, error) &&
           (!outcome.answer.usage.known ||
            budget_settle(asker->ledger, &asker->model, ask->reservation, outcome.answer.usage,
                          error));
}

static bool advance_one(struct asker *asker, struct ask *ask, json_t *calls, struct error *error) {
    const bool out_of_time = clock_elapsed() >= ask->deadline || stop_requested();
    if (ask->state == ASK_SENT && (ask->reply.done || out_of_time) &&
        !conclude(asker, ask, calls, error))
        return false;
    if (ask->state == ASK_RESTING && out_of_time)
        ask->state = ASK_FAILED;
    return ask->state != ASK_RESTING || clock_elapsed() < ask->sent_at ||
           send_request(asker, ask, error);
}

bool asker_advance(struct asker *asker, json_t *calls, struct error *error) {
    for (struct ask **link = &asker->asks; *link != NULL;) {
        struct ask *ask = *link;
        if (!advance_one(asker, ask, calls, error))
            return false;
        if (ask->state == ASK_ANSWERED || ask->state == ASK_FAILED)
            *link = ask->next;
        else
            link = &ask->next;
    }
    return true;
}
