#include "run/request.h"

#include "agent/brief.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/user.h"
#include "host/host.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "record/record.h"
#include "run/case.h"
#include "json/field.h"

#include <unistd.h>

#define USUAL_QUESTION                                                                             \
    "Look again. Is it still happening, and what has changed since the last report?"
#define STOP_PATIENCE (30 * SECOND)

enum { TITLE_LIMIT = 200, POLL_MILLISECONDS = 20 };

/* A role's report stands for the run that it was part of. */
static bool find_by_part(const struct queue *queue, const char *typed, struct id *id,
                         struct error *error) {
    struct id part;
    json_auto_t *report = NULL;
    const bool resolved = query_resolve(queue->ledger, "report", typed, &part, error);
    if (resolved ? !store_load(queue->ledger, "report", part.text, &report, error)
                 : error->status != EX_NOINPUT)
        return false;
    *id = id_from(field_text(report, "part_of"));
    return *id->text != '\0' ||
           fail(error, EX_NOINPUT, "no investigation has the id or the episode \"%s\"", typed);
}

bool request_find(const struct queue *queue, const char *typed, struct id *id,
                  struct error *error) {
    AUTO_LIST runs = {0};
    AUTO_LIST threads = {0};
    if (*typed != '\0' &&
        (!queue_match(queue, typed, &runs, error) || !case_match(queue, typed, &threads, error)))
        return false;
    if (runs.count == 1) {
        *id = id_from(runs.items[0]);
        return true;
    }
    if (runs.count == 0 && threads.count == 1)
        return queue_newest(queue, threads.items[0], id, error);
    return runs.count + threads.count == 0
               ? find_by_part(queue, typed, id, error)
               : fail(error, EX_USAGE, "\"%s\" begins the ids of several investigations", typed);
}

/* The caller frees the result. It is stored, so it is redacted first. */
static char *clean_question(const struct config *config, const char *question, size_t limit) {
    AUTO(redactor_release) struct redactor redactor = {0};
    inquiry_learn_secrets(&redactor, config);
    return redact(&redactor, question, limit);
}

static bool check_question(const char *question, struct error *error) {
    if (text_is_blank(question))
        return fail(error, EX_USAGE, "the question is empty");
    return strlen(question) <= BRIEF_QUESTION_LIMIT ||
           fail(error, EX_USAGE, "the question is longer than 64 KiB");
}

/* The claim comes before the commit, so that no worker takes the run from the person. */
static bool work_here(const struct worksite *site, const char *thread, const char *id,
                      struct error *error) {
    AUTO_CLAIM claim = CLAIM_NONE;
    if (!queue_claim(&site->queue, thread, &claim, error))
        return false;
    if (!claim_held(&claim))
        return fail(error, EX_TEMPFAIL, "%s is being worked on; try again when it has reported",
                    thread);
    return ledger_commit(site->queue.ledger, error) && work_on(site, id, error);
}

bool request_case(const struct worksite *site, json_t *event, char *question, struct error *error) {
    const struct id id = id_derive(id_fresh().text, "report");
    return case_open(&site->queue,
                     &(struct run){.id = id, .thread = id, .event = event, .question = question},
                     error) &&
           work_here(site, id.text, id.text, error);
}

json_t *request_event(const char *source, const char *title) {
    const struct id id = id_fresh();
    json_t *event = record_new("event", id.text);
    json_object_update_new(event, json_pack("{s:s, s:s, s:s, s:s, s:o, s:b, s:{}}", "episode",
                                            id_derive(id.text, "episode").text, "source", source,
                                            "fingerprint", id.text, "level", "info", "title",
                                            tree_string(title), "task", true, "labels"));
    return event;
}

bool request_ask(const struct worksite *site, const char *question, const char *host_name,
                 struct error *error) {
    const struct config_section *host = NULL;
    if (!check_question(question, error) ||
        (host_name != NULL && !host_find(site->queue.config, host_name, &host, error)))
        return false;
    AUTO_FREE char *clean = clean_question(site->queue.config, question, BRIEF_QUESTION_LIMIT);
    AUTO_FREE char *title = clean_question(site->queue.config, question, TITLE_LIMIT);
    json_auto_t *event = request_event("ask", title);
    if (host != NULL)
        field_set_text(event, "host", host->name);
    return request_case(site, event, clean, error);
}

/* The latest firing of an episode that was never investigated; NULL if there is none. */
static bool load_firing(struct ledger *ledger, const char *episode, json_t **event,
                        struct error *error) {
    json_auto_t *events = json_array();
    if (!query_linked(ledger, "event", episode, events, error))
        return false;
    for (size_t i = json_array_size(events); i > 0 && *event == NULL; i--) {
        if (field_is(json_array_get(events, i - 1), "status", "firing"))
            *event = json_incref(json_array_get(events, i - 1));
    }
    return true;
}

static bool follow_uninvestigated(const struct worksite *site, const char *typed, char *question,
                                  struct error *error) {
    json_auto_t *event = NULL;
    struct id episode;
    struct error unknown;
    if (query_resolve(site->queue.ledger, NULL, typed, &episode, &unknown) &&
        !load_firing(site->queue.ledger, episode.text, &event, error))
        return false;
    return event != NULL && request_case(site, event, question, error);
}

/* Leaves last as the run that the new one follows. */
static bool queue_follow_up(const struct queue *queue, const char *thread, struct id id,
                            char *question, struct run *last, struct error *error) {
    struct id newest;
    return ledger_begin(queue->ledger, error) && queue_newest(queue, thread, &newest, error) &&
           queue_load(queue, newest.text, last, error) &&
           queue_add(
               queue,
               &(struct run){
                   .id = id, .thread = last->thread, .event = last->event, .question = question},
               error);
}

bool request_follow(const struct worksite *site, const char *typed, const char *question,
                    struct error *error) {
    const struct queue *queue = &site->queue;
    if (!check_question(question, error))
        return false;
    AUTO_FREE char *clean = clean_question(queue->config, question, BRIEF_QUESTION_LIMIT);
    AUTO_RUN named = {0};
    AUTO_RUN last = {0};
    struct id id;
    if (!request_find(queue, typed, &id, error))
        return error->status == EX_NOINPUT && follow_uninvestigated(site, typed, clean, error);
    const struct id fresh = id_derive(id_fresh().text, "report");
    if (!queue_load(queue, id.text, &named, error) ||
        !queue_follow_up(queue, named.thread.text, fresh, clean, &last, error))
        return false;
    if (last.open)
        return fail(error, EX_TEMPFAIL,
                    "%s has not reported yet; wait for it, or use \"hook-probe stop\"",
                    last.id.text);
    return work_here(site, named.thread.text, fresh.text, error);
}

bool request_stop(const struct worksite *site, const char *typed, struct id *id,
                  struct error *error) {
    const struct queue *queue = &site->queue;
    AUTO_FREE char *actor = user_name(getuid());
    AUTO_RUN run = {0};
    if (!request_find(queue, typed, id, error) || !queue_load(queue, id->text, &run, error))
        return false;
    if (!run.open)
        return fail(error, EX_USAGE, "%s has ended already", id->text);
    if (!queue_ask_to_stop(queue, id->text, actor, error) || !ledger_commit(queue->ledger, error))
        return false;
    /* Whoever is working on it will notice. If nobody is, the report is ours to write. */
    for (const int64_t start = clock_elapsed(); run.open; poll(NULL, 0, POLL_MILLISECONDS)) {
        AUTO_CLAIM claim = CLAIM_NONE;
        if (!queue_claim(queue, run.thread.text, &claim, error) ||
            (claim_held(&claim) && !work_on(site, id->text, error)) ||
            !queue_load(queue, id->text, &run, error))
            return false;
        if (run.open && clock_elapsed() - start > STOP_PATIENCE)
            return fail(error, EX_TEMPFAIL, "%s was asked to stop, and has not yet", id->text);
    }
    return true;
}

bool request_by_press(const struct queue *queue, const char *id, struct error *error) {
    json_auto_t *press = NULL, *event = NULL;
    if (!store_load(queue->ledger, "press", id, &press, error))
        return false;
    if (field_is(press, "action", "stop"))
        return queue_ask_to_stop(queue, field_text(press, "run"), field_text(press, "actor"),
                                 error);
    if (!field_is(press, "action", "follow-up"))
        return true;
    const char *episode = field_text(press, "episode"), *text = field_text(press, "text");
    AUTO_FREE char *question =
        clean_question(queue->config, *text != '\0' ? text : USUAL_QUESTION, BRIEF_QUESTION_LIMIT);
    AUTO_RUN last = {0};
    const struct id run = id_derive(id, "report");
    struct id thread;
    if (!ledger_begin(queue->ledger, error) || !case_thread_of(queue, episode, &thread, error))
        return false;
    if (thread.text[0] != '\0')
        return queue_follow_up(queue, thread.text, run, question, &last, error);
    return load_firing(queue->ledger, episode, &event, error) &&
           (event == NULL ||
            case_open(queue,
                      &(struct run){.id = run, .thread = run, .event = event, .question = question},
                      error));
}
