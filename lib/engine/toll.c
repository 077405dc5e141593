#include "engine/toll.h"

#include "base/clock.h"
#include "client/stream.h"
#include "ledger/store.h"
#include "model/budget.h"
#include "model/refusal.h"
#include "record/record.h"
#include "json/field.h"

#include <stdlib.h>

enum { MOST_FAILURES = 3, REASON_LIMIT = 240, KEPT_ANSWER = 1000 };

#define LAST_TURN "You have reached a limit. Answer now with the JSON report, from what you have."

bool toll_start(struct toll *toll, struct error *error) {
    const struct inquiry *inquiry = toll->transcript.inquiry;
    transcript_start(&toll->transcript);
    toll->limits = limits_for(inquiry->config, inquiry->event);
    return budget_prepare(inquiry->ledger, error) && ledger_commit(inquiry->ledger, error);
}

void toll_release(struct toll *toll) {
    transcript_release(&toll->transcript);
    json_decref(toll->request);
    json_decref(toll->counted);
    free(toll->limit);
    free(toll->answer);
}

/* No token is under a byte, and what is unchanged since the last request was counted then. */
static size_t most_tokens(const struct toll *toll, json_t *request) {
    size_t bound = toll->counted_tokens;
    const char *key;
    json_t *member;
    json_object_foreach (request, key, member) {
        const json_t *before = json_object_get(toll->counted, key);
        if (!json_is_array(member) && !json_equal(member, before))
            bound += tree_size(member);
        for (size_t i = 0; i < json_array_size(member); i++) {
            if (!json_equal(json_array_get(member, i), json_array_get(before, i)))
                bound += tree_size(json_array_get(member, i));
        }
    }
    const size_t whole = tree_size(request);
    return (bound < whole ? bound : whole) + sizeof LAST_TURN;
}

/* If another turn is not allowed, notes why. */
static bool ends_at_limit(struct toll *toll) {
    if (toll->is_over) {
        toll->ended_by = "limit";
        error_set(&toll->why, EX_TEMPFAIL, "it reached %s, and gave no report", toll->limit);
        return true;
    }
    if (toll->progress.spent + toll->progress.next_cost > toll->limits.usd) {
        toll->ended_by = "budget";
        AUTO_FREE char *money = limits_name_money(toll->limits);
        error_set(&toll->why, EX_TEMPFAIL, "another turn could pass %s", money);
        return true;
    }
    return false;
}

bool toll_admit(struct toll *toll, json_t *request, struct error *error) {
    const struct inquiry *inquiry = toll->transcript.inquiry;
    const struct model *model = toll->transcript.model;
    const struct wire *wire = wire_for(model);
    struct progress *progress = &toll->progress;
    if (!transcript_take_results(&toll->transcript, request, error))
        return false;
    progress->elapsed = clock_elapsed() - inquiry->started_at;
    progress->tokens = most_tokens(toll, request);
    const struct usage worst = model_worst_case(model, progress->tokens);
    progress->next_cost = model_cost(model, worst);
    if (ends_at_limit(toll))
        return true;
    progress->turn++;
    free(toll->limit);
    toll->limit = limits_reached(toll->limits, *progress);
    wire->limit(model, request, toll->limit != NULL);
    if (toll->limit != NULL)
        history_add_text(json_object_get(request, wire->history), LAST_TURN);
    json_decref(toll->request);
    toll->request = json_incref(request);
    toll->sent_at = clock_elapsed();
    if (!budget_reserve(inquiry->ledger, model, worst, &toll->reservation, &toll->why, error))
        return false;
    if (toll->reservation == 0)
        toll->ended_by = "budget";
    return ledger_commit(inquiry->ledger, error);
}

/* The caller frees it. */
static char *read_failure(const struct toll *toll, const struct reply *reply) {
    struct manner unused = {.format = FORMAT_TEXT};
    AUTO_FREE char *reason = stream_status(reply) == 200
                                 ? xstrdup("its answer broke off")
                                 : refusal_read(toll->transcript.model, reply, &unused).reason;
    return redact(&toll->transcript.inquiry->redactor, reason, REASON_LIMIT);
}

static json_t *make_call(const struct toll *toll, const struct reply *reply,
                         const struct answer *answer) {
    struct inquiry *inquiry = toll->transcript.inquiry;
    const struct model *model = toll->transcript.model;
    AUTO_FREE char *purpose = xformat("model call %lld", (long long)toll->reservation);
    json_t *call = record_new("call", id_derive(inquiry->id.text, purpose).text);
    field_copy(call, inquiry->event, "episode");
    json_object_update_new(
        call, json_pack("{s:s, s:s, s:s, s:s, s:o, s:o, s:i, s:I, s:I, s:b}", "cause",
                        inquiry->id.text, "report", inquiry->id.text, "who", "probe", "what",
                        "model", "model", tree_string(model->name), "engine",
                        tree_string(toll->transcript.engine), "status", stream_status(reply),
                        "duration_ms", (json_int_t)(clock_elapsed() - toll->sent_at), "offset_ms",
                        (json_int_t)(toll->sent_at - inquiry->started_at), "refused",
                        answer->end == ANSWER_REFUSED));
    model_note_usage(model, answer->usage, call);
    if (json_array_size(answer->requests) > 0)
        json_object_set_new(call, "requests", redact_tree(&inquiry->redactor, answer->requests));
    return call;
}

static void take_answer(struct toll *toll, const struct answer *answer, json_t *call) {
    AUTO_FREE char *text = list_join(&answer->texts, "");
    AUTO_FREE char *kept = redact(&toll->transcript.inquiry->redactor, text, KEPT_ANSWER);
    if (*kept != '\0')
        field_set_text(call, "answer", kept);
    if (json_array_size(answer->requests) == 0 && *text != '\0') {
        free(toll->answer);
        toll->answer = xstrdup(text);
    }
    if (answer->usage.known) {
        json_decref(toll->counted);
        toll->counted = json_incref(toll->request);
        toll->counted_tokens = (size_t)(usage_tokens(answer->usage) - answer->usage.output);
    }
    toll->failures = 0;
    toll->is_over = toll->limit != NULL;
}

/* A CLI would go on trying for minutes. */
static void take_failure(struct toll *toll, const struct reply *reply, json_t *call) {
    AUTO_FREE char *reason = read_failure(toll, reply);
    field_set_text(call, "error", reason);
    error_set(&toll->why, EX_UNAVAILABLE, "model %s: %s", toll->transcript.model->section->name,
              reason);
    toll->progress.turn--;
    if (++toll->failures == MOST_FAILURES)
        toll->ended_by = "model";
}

bool toll_settle(struct toll *toll, const struct reply *reply, json_t *whole, struct error *error) {
    const struct inquiry *inquiry = toll->transcript.inquiry;
    const struct model *model = toll->transcript.model;
    AUTO(answer_release) struct answer answer = {0};
    /* An error is free. A request that left and was never answered may have been billed. */
    if (whole != NULL)
        wire_read(model, whole, &answer);
    else
        answer.usage.known = reply->status != 200 && (reply->status != 0 || !reply->sent);
    json_auto_t *call = make_call(toll, reply, &answer);
    if (whole != NULL)
        take_answer(toll, &answer, call);
    else
        take_failure(toll, reply, call);
    transcript_await(&toll->transcript, answer.requests);
    toll->progress.spent +=
        answer.usage.known ? model_cost(model, answer.usage) : toll->progress.next_cost;
    if (!store_tree(inquiry->ledger, call, error) ||
        (answer.usage.known &&
         !budget_settle(inquiry->ledger, model, toll->reservation, answer.usage, error)) ||
        !ledger_commit(inquiry->ledger, error))
        return false;
    inquiry->onlooker->see(call);
    return true;
}
