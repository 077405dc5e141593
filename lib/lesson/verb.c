#include "lesson/verb.h"

#include "base/text.h"
#include "base/user.h"
#include "base/words.h"
#include "cli/records.h"
#include "learn/verb.h"
#include "lesson/friction.h"
#include "lesson/lesson.h"
#include "record/record.h"
#include "secret/redact.h"

#include <stdlib.h>

enum { MOST_FOUND = 10, MOST_TAGS = 20, NAME_LIMIT = 64, WIDTH = 100 };

/* verb_choose passes on a copy of the learner alone, and there is only ever one request. */
static const struct lesson_request *request;

static void tell_lesson(struct buffer *out, const json_t *lesson) {
    AUTO_LIST tags = {0};
    AUTO_BUFFER heading = {0};
    tree_to_list(json_object_get(lesson, "tags"), &tags);
    buffer_printf(&heading, "%s  %s", field_text(lesson, "id"), field_text(lesson, "state"));
    if (field_is(lesson, "state", "draft"))
        buffer_printf(&heading, ", after %lld failures",
                      (long long)field_integer(lesson, "failures"));
    if (*field_text(lesson, "role") != '\0')
        buffer_printf(&heading, ", for %s", field_text(lesson, "role"));
    for (size_t i = 0; i < tags.count; i++)
        buffer_printf(&heading, "%s%s", i == 0 ? "  #" : " #", tags.items[i]);
    text_add_line(out, "%s", heading.data);
    text_add_wrapped(out, "    ", field_text(lesson, "text"), WIDTH);
}

static bool list(const struct learner *learner, struct error *error) {
    const char *state = learner->words[0];
    if (state != NULL && !text_among(state, "draft accepted dropped"))
        return fail(error, EX_USAGE, "\"%s\" is not one of: draft, accepted, dropped", state);
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *lessons = json_array();
    if (!friction_catch_up(&ledger, learner->config, LEDGER_EXISTING, error) ||
        (ledger != NULL && !lessons_list(ledger, state, lessons, error)))
        return false;
    records_print(learner->text, lessons, tell_lesson, "There are none.");
    return true;
}

static bool search(const struct learner *learner, struct error *error) {
    AUTO_FREE char *task = words_join(learner->words, " ");
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *lessons = json_array();
    if (!friction_catch_up(&ledger, learner->config, LEDGER_EXISTING, error) ||
        (ledger != NULL && !lessons_match(ledger, task, request->role, MOST_FOUND, lessons, error)))
        return false;
    records_print(learner->text, lessons, tell_lesson, "No accepted lesson matches.");
    return true;
}

static bool set_text(json_t *lesson, char *const *words, struct error *error) {
    AUTO_FREE char *typed = words_join(words, " ");
    AUTO_LIST parts = {0};
    list_split(&parts, typed, "\r\n\t");
    AUTO_FREE char *line = list_join(&parts, " ");
    if (*line == '\0')
        return fail(error, EX_USAGE, "a lesson needs some text");
    if (strlen(line) > LESSON_TEXT_LIMIT)
        return fail(error, EX_DATAERR, "a lesson may have %d bytes at most, and this has %zu",
                    LESSON_TEXT_LIMIT, strlen(line));
    AUTO(redactor_release) struct redactor redactor = {0};
    redactor_learn(&redactor, request->config, NULL);
    redactor_learn_environment(&redactor);
    AUTO_FREE char *clean = redact(&redactor, line, LESSON_TEXT_LIMIT);
    field_set_text(lesson, "text", clean);
    return true;
}

/* What is not given stays as it is. */
static bool set_details(json_t *lesson, char *const *words, struct error *error) {
    AUTO_LIST tags = {0};
    for (size_t i = 0; i < request->tags->count; i++)
        list_split(&tags, request->tags->items[i], ",");
    if (tags.count > MOST_TAGS)
        return fail(error, EX_USAGE, "a lesson may have %d tags at most", MOST_TAGS);
    if (request->role != NULL && strlen(request->role) > NAME_LIMIT)
        return fail(error, EX_USAGE, "a role's name may have %d bytes at most", NAME_LIMIT);
    if (request->tags->count > 0)
        json_object_set_new(lesson, "tags", tree_from_list(&tags));
    if (request->role != NULL)
        field_set_text(lesson, "role", *request->role != '\0' ? request->role : NULL);
    return *words == NULL || set_text(lesson, words, error);
}

static void set_state(json_t *lesson, const char *state) {
    AUTO_FREE char *actor = verb_actor();
    field_set_text(lesson, "state", state);
    field_set_text(lesson, "actor", actor);
}

/* The guard refuses these verbs too; this is for an agent that has no guard yet. */
static bool require_person(struct error *error) {
    return !user_is_agent() ||
           fail(error, EX_NOPERM,
                "lessons are for a person to decide on, and this is an agent's shell");
}

static bool finish(const struct learner *learner, struct ledger *ledger, const json_t *lesson,
                   struct error *error) {
    if (!ledger_commit(ledger, error) || !ledger_sync(ledger, error))
        return false;
    json_auto_t *lessons = json_pack("[O]", lesson);
    records_print(learner->text, lessons, tell_lesson, NULL);
    return true;
}

/* The same words again are the same lesson, so that a script can add its own any number of times.
 */
static bool add(const struct learner *learner, struct error *error) {
    json_auto_t *lesson = record_new("lesson", id_fresh().text), *accepted = json_array();
    AUTO_LEDGER *ledger = NULL;
    set_state(lesson, "accepted");
    json_object_update_new(lesson, json_pack("{s:n, s:[], s:n}", "text", "tags", "role"));
    if (!require_person(error) || !set_details(lesson, learner->words, error) ||
        !ledger_open(&ledger, learner->config->state, LEDGER_CREATE, LEDGER_PATIENCE, error) ||
        !lessons_prepare(ledger, error) || !ledger_begin(ledger, error) ||
        !lessons_list(ledger, "accepted", accepted, error))
        return false;
    json_t *known;
    size_t i;
    json_array_foreach (accepted, i, known) {
        if (!field_is(known, "text", field_text(lesson, "text")) ||
            !text_is(field_text(known, "role"), field_text(lesson, "role")))
            continue;
        const bool is_same =
            json_equal(json_object_get(known, "tags"), json_object_get(lesson, "tags"));
        return (is_same || (set_details(known, learner->words, error) &&
                            lesson_change(ledger, known, error))) &&
               finish(learner, ledger, known, error);
    }
    return lesson_add(ledger, lesson, error) && finish(learner, ledger, lesson, error);
}

static bool change(const struct learner *learner, const char *state, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *lesson = NULL;
    if (!require_person(error) ||
        !ledger_open(&ledger, learner->config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error) ||
        !lessons_prepare(ledger, error) || !ledger_begin(ledger, error) ||
        !lesson_load(ledger, learner->words[0], &lesson, error) ||
        !set_details(lesson, learner->words + 1, error))
        return false;
    set_state(lesson, state);
    return lesson_change(ledger, lesson, error) && finish(learner, ledger, lesson, error);
}

static bool accept_lesson(const struct learner *learner, struct error *error) {
    return change(learner, "accepted", error);
}

static bool drop(const struct learner *learner, struct error *error) {
    return change(learner, "dropped", error);
}

bool lesson_verb(const struct lesson_request *asked, struct error *error) {
    static const struct subverb table[] = {
        {"list", " [draft | accepted | dropped]", 0, 1, list},
        {"add", " [--tag WORD] [--role NAME] TEXT", 1, SIZE_MAX, add},
        {"accept", " [--tag WORD] [--role NAME] ID [TEXT]", 1, SIZE_MAX, accept_lesson},
        {"drop", " ID", 1, 1, drop},
        {"search", " [--role NAME] TASK", 1, SIZE_MAX, search},
        {0},
    };
    request = asked;
    return verb_choose(
        &(struct learner){.config = asked->config, .words = asked->words, .text = asked->text},
        "lesson", table, error);
}
