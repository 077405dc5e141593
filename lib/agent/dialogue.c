#include "agent/dialogue.h"

#include "agent/turn.h"
#include "base/clock.h"
#include "base/stop.h"
#include "json/field.h"

#include <stdlib.h>

/* Each has a client of its own, so several are waited on in turn. */
enum { STOP_POLL = 100, TURN_ABOUT = 5 };

void dialogue_release(struct dialogue *dialogue) {
    ask_release(&dialogue->ask);
    asker_release(&dialogue->asker);
    json_decref(dialogue->asker.tools);
    conversation_release(&dialogue->conversation);
    json_decref(dialogue->toolbox.delegated);
    json_decref(dialogue->toolbox.made);
    json_decref(dialogue->results);
    json_decref(dialogue->answer);
    buffer_release(&dialogue->text);
    free(dialogue->limit);
    free(dialogue->prose);
    free(dialogue->why);
}

bool dialogue_start(struct dialogue *dialogue, struct error *error) {
    const struct bench *bench = dialogue->bench;
    const struct role *role = dialogue->role;
    struct inquiry *inquiry = bench->inquiry;
    const struct config_section *model =
        role != NULL && role->model != NULL ? role->model : agent_model(inquiry->config);
    dialogue->results = json_array();
    dialogue->toolbox = (struct toolbox){.inquiry = inquiry,
                                         .policy = bench->policy,
                                         .runbooks = bench->assignment->runbooks,
                                         .mcp = bench->mcp,
                                         .role = role,
                                         .made = json_array()};
    dialogue->asker = (struct asker){.who = "probe",
                                     .role = role != NULL ? role->name : NULL,
                                     .tools = json_array(),
                                     .fair_time = bench->limits.time / 2,
                                     .run_began_at = inquiry->started_at};
    if (!asker_start(&dialogue->asker, inquiry->ledger, model, error))
        return false;
    dialogue->asker.model.max_tokens = limits_reply_tokens(inquiry->config, model);
    return conversation_prepare(inquiry->ledger, error);
}

static void adopt_opening(struct dialogue *dialogue) {
    const json_t *opening = dialogue->conversation.opening;
    dialogue->asker.system = field_text(opening, "system");
    json_decref(dialogue->asker.tools);
    dialogue->asker.tools = json_incref(json_object_get(opening, "tools"));
    json_object_update_recursive(json_object_get(dialogue->bench->inquiry->details, "digests"),
                                 json_object_get(opening, "digests"));
}

bool dialogue_open(struct dialogue *dialogue, const char *system, json_t *digests,
                   struct error *error) {
    const struct model *model = &dialogue->asker.model;
    const bool begun = conversation_begin(
        dialogue->asker.ledger, &dialogue->conversation,
        json_pack("{s:s, s:o, s:o, s:o, s:o}", "api", model->api->name, "model",
                  tree_string(model->name), "system", tree_string(system), "tools",
                  tools_offered(&dialogue->toolbox), "digests", digests),
        error);
    dialogue->resumed = false;
    adopt_opening(dialogue);
    return begun;
}

void dialogue_resume(struct dialogue *dialogue) {
    dialogue->resumed = true;
    adopt_opening(dialogue);
}

void dialogue_say(struct dialogue *dialogue, const char *text) {
    buffer_printf(&dialogue->text, "%s%s", dialogue->text.length > 0 ? "\n\n" : "", text);
    if (!dialogue->settled)
        return;
    json_decref(dialogue->answer);
    dialogue->answer = NULL;
    dialogue->settled = false;
    dialogue->corrections = 0;
    dialogue->progress.turn = 0;
}

static bool is_under_way(const struct ask *ask) {
    return ask->state == ASK_SENT || ask->state == ASK_RESTING;
}

static bool hear(struct dialogue *dialogue, int64_t longest, struct error *error) {
    const struct inquiry *inquiry = dialogue->bench->inquiry;
    json_auto_t *calls = json_array();
    AUTO_FREE char *activity = dialogue->role != NULL
                                   ? xformat("%s: thinking", dialogue->role->name)
                                   : xstrdup("thinking");
    bool no_input;
    if (is_under_way(&dialogue->ask)) {
        inquiry_wait(inquiry, activity);
        asker_wait(&dialogue->asker, -1, &no_input, longest);
    }
    if (!asker_advance(&dialogue->asker, calls, error) || !ledger_commit(inquiry->ledger, error))
        return false;
    for (size_t i = 0; i < json_array_size(calls); i++)
        inquiry->onlooker->see(json_array_get(calls, i));
    return is_under_way(&dialogue->ask) || turn_end(dialogue, error);
}

/* Sets how many are now waiting for a model. If none is, all are settled or must stop. */
static bool begin_turns(struct dialogue *dialogues, size_t count, size_t *asking,
                        struct error *error) {
    *asking = 0;
    for (struct dialogue *dialogue = dialogues; dialogue < dialogues + count; dialogue++) {
        if (!dialogue->settled && !dialogue->asking && !stop_requested() &&
            !turn_begin(dialogue, error))
            return false;
        *asking += dialogue->asking;
    }
    return ledger_commit(dialogues->asker.ledger, error);
}

bool dialogues_run(struct dialogue *dialogues, size_t count, struct error *error) {
    for (size_t asking = count; asking > 0;) {
        if (!begin_turns(dialogues, count, &asking, error))
            return false;
        for (size_t i = 0; i < count; i++) {
            if (dialogues[i].asking &&
                !hear(&dialogues[i], asking > 1 ? TURN_ABOUT : STOP_POLL, error))
                return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!turn_speak(&dialogues[i], error))
            return false;
    }
    return count == 0 || ledger_commit(dialogues->asker.ledger, error);
}
