#include "agent/turn.h"

#include "base/clock.h"
#include "base/stop.h"
#include "base/text.h"
#include "model/prose.h"
#include "json/field.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_CALLS_A_TURN = 10 };

#define FINISH_NOW                                                                                 \
    "You have reached a limit. Call no more tools: answer now with the JSON report, from what "    \
    "you have."
#define WAS_CUT                                                                                    \
    "Your last reply was too long, and was cut off and discarded. Think less, and be brief."
#define NOT_A_REPORT                                                                               \
    "That was not a report. Answer with the one JSON object that your instructions describe."

static void give_up(struct dialogue *dialogue, const char *ended_by, const char *why) {
    dialogue->settled = true;
    dialogue->ended_by = ended_by;
    free(dialogue->why);
    dialogue->why = xstrdup(why);
}

static struct limits limits_of_dialogue(const struct dialogue *dialogue) {
    struct limits limits = dialogue->bench->limits;
    limits.share = dialogue->share;
    if (dialogue->role != NULL && dialogue->role->turns > 0) {
        limits.turns = dialogue->role->turns;
        limits.role = dialogue->role->name;
    }
    return limits;
}

static size_t conversation_bytes(const struct dialogue *dialogue) {
    return tree_size(dialogue->conversation.opening) + tree_size(dialogue->conversation.messages);
}

static struct progress measure_next_turn(const struct dialogue *dialogue) {
    const struct model *model = &dialogue->asker.model;
    const size_t bytes = conversation_bytes(dialogue) + tree_size(dialogue->results) +
                         dialogue->text.length + sizeof FINISH_NOW;
    const size_t tokens = dialogue->counted_tokens + bytes - dialogue->counted_bytes;
    return (struct progress){.turn = dialogue->progress.turn + 1,
                             .elapsed = clock_elapsed() - dialogue->bench->inquiry->started_at,
                             .spent = dialogue->bench->spent,
                             .next_cost = model_cost(model, model_worst_case(model, tokens)),
                             .tokens = tokens,
                             .repeats = dialogue->toolbox.repeats};
}

bool turn_speak(struct dialogue *dialogue, struct error *error) {
    dialogue->asker.model.api->tell(dialogue->conversation.messages, dialogue->results,
                                    buffer_text(&dialogue->text));
    json_array_clear(dialogue->results);
    buffer_clear(&dialogue->text);
    return conversation_save(dialogue->asker.ledger, &dialogue->conversation, error);
}

static bool send_turn(struct dialogue *dialogue, struct limits limits, struct error *error) {
    const struct inquiry *inquiry = dialogue->bench->inquiry;
    free(dialogue->limit);
    dialogue->limit = limits_reached(limits, dialogue->progress);
    if (dialogue->limit != NULL && json_array_size(dialogue->asker.tools) > 0)
        dialogue_say(dialogue, FINISH_NOW);
    dialogue->toolbox.deadline = inquiry->started_at + limits_working_time(limits);
    dialogue->ask = (struct ask){.history = dialogue->conversation.messages,
                                 .last = dialogue->limit != NULL,
                                 .most_tokens = dialogue->progress.tokens,
                                 .cause = inquiry->id,
                                 .episode = id_from(field_text(inquiry->event, "episode")),
                                 .deadline = inquiry->started_at + limits_time(limits)};
    dialogue->asking = true;
    dialogue->bench->reserved += dialogue->progress.next_cost;
    dialogue->bench->asking++;
    return turn_speak(dialogue, error) && asker_begin(&dialogue->asker, &dialogue->ask, error);
}

bool turn_begin(struct dialogue *dialogue, struct error *error) {
    const struct limits limits = limits_of_dialogue(dialogue);
    const struct progress next = measure_next_turn(dialogue);
    const struct bench *bench = dialogue->bench;
    AUTO_FREE char *money = limits_name_money(limits);
    AUTO_FREE char *why = xformat("another turn could pass %s", money);
    if (next.elapsed >= limits_time(limits) && limits.share < 1) {
        give_up(dialogue, "deadline", "its share of the time had gone ([probe] deadline)");
    } else if (next.spent + bench->reserved + next.next_cost <= limits_money(limits)) {
        dialogue->progress = next;
        return send_turn(dialogue, limits, error);
    } else if (bench->asking == 0) {
        give_up(dialogue, "budget", why);
    }
    return true;
}

static bool use_tools(struct dialogue *dialogue, const json_t *requests, struct error *error) {
    const bool last = dialogue->limit != NULL;
    const json_t *request;
    size_t i;
    if (dialogue->before_tools != NULL && !last &&
        !dialogue->before_tools(dialogue, requests, error))
        return false;
    json_array_foreach (requests, i, request) {
        const bool too_late = last || clock_elapsed() >= dialogue->toolbox.deadline;
        const char *refusal = stop_requested()         ? "the investigation was stopped"
                              : too_late               ? "the investigation has reached a limit"
                              : i >= MOST_CALLS_A_TURN ? "there were too many calls in one turn"
                                                       : NULL;
        if (!tools_answer(&dialogue->toolbox, request, refusal, dialogue->results, error))
            return false;
    }
    return true;
}

/* A model gets one more chance at each of two slips, or any two. */
static void correct(struct dialogue *dialogue, const char *correction, const char *fault) {
    if (dialogue->limit != NULL) {
        AUTO_FREE char *why = xformat("it reached %s, and gave no report", dialogue->limit);
        give_up(dialogue, "limit", why);
    } else if (dialogue->corrections++ > 0) {
        give_up(dialogue, "model", fault);
    } else {
        dialogue_say(dialogue, correction);
    }
}

/* Models differ on case, and on what joins two words. Sets the member to our own spelling. */
static bool take_choice(json_t *answer, const char *key, const char *choices) {
    AUTO_LIST known = {0};
    AUTO_LIST words = {0};
    list_split(&known, choices, "|");
    list_split(&words, field_text(answer, key), " _-");
    for (size_t i = 0; i < known.count; i++) {
        AUTO_FREE char *given = list_join(&words, strchr(known.items[i], '_') != NULL ? "_" : " ");
        if (strcasecmp(given, known.items[i]) == 0) {
            field_set_text(answer, key, known.items[i]);
            return true;
        }
    }
    return false;
}

static json_t *find_answer(const struct dialogue *dialogue, const char *text) {
    json_auto_t *answer = prose_find_object(text, dialogue->answer_key);
    const char *words = field_text(answer, dialogue->answer_key);
    const bool fit = dialogue->choices != NULL
                         ? take_choice(answer, dialogue->answer_key, dialogue->choices)
                         : !text_is_blank(words);
    return fit ? json_incref(answer) : NULL;
}

static bool take_reply(struct dialogue *dialogue, const struct ask *ask, struct error *error) {
    const json_t *requests = json_object_get(ask->answer, "requests");
    const char *text = field_text(ask->answer, "text"), *prose = prose_past_thinking(text);
    const bool has_text = !text_is_blank(prose);
    dialogue->resumed = false;
    if (json_is_true(json_object_get(ask->answer, "cut"))) {
        correct(dialogue, WAS_CUT, "the model's replies were cut off ([probe] max-tokens)");
        return true;
    }
    if (has_text || json_array_size(requests) > 0) /* An empty message cannot be replayed. */
        conversation_hear(&dialogue->conversation, &dialogue->bench->inquiry->redactor,
                          json_object_get(ask->answer, "messages"));
    if (ask->usage.known) {
        dialogue->counted_tokens = (size_t)usage_tokens(ask->usage);
        dialogue->counted_bytes = conversation_bytes(dialogue);
    }
    if (!use_tools(dialogue, requests, error))
        return false;
    if (json_array_size(requests) > 0 && dialogue->limit == NULL)
        return true;
    dialogue->answer = find_answer(dialogue, text);
    dialogue->settled = dialogue->answer != NULL;
    if (dialogue->settled)
        return true;
    if (has_text && json_array_size(requests) == 0 && dialogue->prose == NULL)
        dialogue->prose = xstrdup(text);
    correct(dialogue, NOT_A_REPORT, "the model gave no report");
    return true;
}

static bool take_failure(struct dialogue *dialogue, const struct ask *ask, struct error *error) {
    if (stop_requested())
        return true;
    /* The service will no longer take what it once said, so the evidence is told to it anew. */
    if (dialogue->resumed && ask->status == 400)
        return dialogue->begin_again(dialogue, error);
    give_up(dialogue,
            ask->failure.status == EX_TEMPFAIL ? "budget"
            : clock_elapsed() >= ask->deadline ? "deadline"
                                               : "model",
            ask->failure.message);
    return true;
}

bool turn_end(struct dialogue *dialogue, struct error *error) {
    struct bench *bench = dialogue->bench;
    const struct ask *ask = &dialogue->ask;
    dialogue->asking = false;
    bench->reserved = --bench->asking > 0 ? bench->reserved - dialogue->progress.next_cost : 0;
    bench->spent += ask->usage.known ? ask->cost : dialogue->progress.next_cost;
    const bool stored = ask->state == ASK_ANSWERED ? take_reply(dialogue, ask, error)
                                                   : take_failure(dialogue, ask, error);
    ask_release(&dialogue->ask);
    return stored;
}
