#include "judge/docket.h"

#include "base/stop.h"
#include "base/text.h"
#include "ledger/lock.h"

#include <stdlib.h>

/* With this much waiting we stop reading, and the rest waits in the pipe and the ledger. */
enum { MOST_BYTES = 8 * 1024 * 1024, POLL_MILLISECONDS = 25, BUCKETS = 1 << 18 };

struct waiter {
    struct waiter *next;
    char *line;
    size_t length;
    bool is_mark;
    int64_t deadline;
    struct id key; /* Of the verdict that it wants; empty until it has been heard once. */

    /* Hashes of its condition and inhibition keys: it goes after any that offers what it fears. */
    uint64_t *hashes;
    size_t offered;
    size_t feared;
    struct waiter *behind;
    bool is_followed; /* Another has been put behind it. */
};

/* One call, ours or another pipeline's, for all the events with its key. */
struct job {
    struct job *next;
    struct id key;
    bool elsewhere;
    bool over; /* It has ended and been acted on; it goes after the next commit. */
    struct claim claim;
    struct ask ask;
    json_t *event;
    struct id condition;
};

static void free_waiter(struct waiter *waiter) {
    free(waiter->line);
    free(waiter->hashes);
    free(waiter);
}

static void free_job(struct job *job) {
    ask_release(&job->ask);
    claim_release(&job->claim);
    json_decref(job->event);
    free(job);
}

bool docket_start(struct docket *docket, struct judge *judge, struct error *error) {
    docket->judge = judge;
    docket->offers = xalloc(BUCKETS, sizeof *docket->offers);
    return !judge->has_model ||
           triage_start(&docket->triage, judge->ledger, judge->config, "judge", error);
}

void docket_release(struct docket *docket) {
    for (struct waiter *waiter; (waiter = docket->first) != NULL; free_waiter(waiter))
        docket->first = waiter->next;
    for (struct job *job; (job = docket->jobs) != NULL; free_job(job))
        docket->jobs = job->next;
    triage_release(&docket->triage);
    free(docket->offers);
}

static struct job *find_job(const struct docket *docket, const struct id *key) {
    struct job *job = docket->jobs;
    while (job != NULL && !text_is(job->key.text, key->text))
        job = job->next;
    return job;
}

static bool has_room(const struct docket *docket) {
    size_t running = 0;
    for (const struct job *job = docket->jobs; job != NULL; job = job->next)
        running += !job->elsewhere && !job->over;
    return !docket->stalled && running < docket->triage.parallel;
}

/* The claim is taken in the same turn as the look that found no verdict, so nobody pays twice. */
static bool start_job(struct docket *docket, const struct waiter *waiter,
                      const struct hearing *hearing, struct error *failure, struct error *error) {
    struct job *job = xalloc(1, sizeof *job);
    *job = (struct job){.next = docket->jobs,
                        .key = waiter->key,
                        .claim = CLAIM_NONE,
                        .condition = hearing->condition};
    docket->jobs = job;
    if (!claim_try(&job->claim, docket->judge->config->state, "verdict", job->key.text, error))
        return false;
    job->elsewhere = !claim_held(&job->claim);
    if (job->elsewhere)
        return true;
    job->event = json_deep_copy(hearing->event);
    job->ask = (struct ask){.user = triage_question(&docket->triage, hearing->event),
                            .cause = hearing->record->id,
                            .episode = hearing->episode.id,
                            .deadline = waiter->deadline};
    if (!asker_begin(&docket->triage.asker, &job->ask, error))
        return false;
    if (job->ask.state == ASK_SENT)
        return true;
    docket->stalled = job->ask.state == ASK_LATER;
    if (job->ask.state == ASK_FAILED)
        *failure = job->ask.failure;
    docket->jobs = job->next;
    free_job(job);
    return true;
}

/* A call with only a moment left would be paid for and thrown away. */
static bool has_time(const struct docket *docket, const struct waiter *waiter) {
    return waiter->deadline - clock_elapsed() > docket->triage.deadline / 10;
}

static const char *reason_to_give_up(const struct docket *docket, const struct waiter *waiter,
                                     const struct job *job) {
    if (job != NULL && job->over && job->ask.state == ASK_FAILED)
        return job->ask.failure.message;
    if (stop_requested())
        return "the judge was stopped";
    if (clock_elapsed() >= waiter->deadline || (job == NULL && !has_time(docket, waiter)))
        return "the model could not be heard by the deadline";
    return NULL;
}

/* Prints the event if it can be finished now, and otherwise sees that its call is under way. */
static bool hear(struct docket *docket, struct waiter *waiter, struct hearing *hearing,
                 struct loop *loop, struct error *error) {
    struct judge *judge = docket->judge;
    if (!judge_event(judge, hearing, loop_output(loop), error))
        return false;
    if (!hearing->wants_model)
        return true;
    waiter->key = reuse_sharing_key(&judge->reuse, hearing->event, hearing->condition.text);
    const struct job *job = find_job(docket, &waiter->key);
    struct error failure = {0};
    hearing->no_model = reason_to_give_up(docket, waiter, job);
    if (hearing->no_model == NULL && job == NULL && has_room(docket) &&
        !start_job(docket, waiter, hearing, &failure, error))
        return false;
    if (failure.message[0] != '\0')
        hearing->no_model = failure.message;
    return hearing->no_model == NULL || judge_event(judge, hearing, loop_output(loop), error);
}

static void set_hashes(struct waiter *waiter, const struct judge *judge, const json_t *event) {
    AUTO_LIST offered = {0};
    AUTO_LIST feared = {0};
    list_add(&offered, judge_condition(event).text);
    list_add(&feared, offered.items[0]);
    inhibitions_keys(&judge->inhibitions, event, &offered, &feared);
    waiter->offered = offered.count;
    waiter->feared = feared.count;
    waiter->hashes = xalloc(offered.count + feared.count, sizeof *waiter->hashes);
    for (size_t i = 0; i < offered.count + feared.count; i++) {
        AUTO_FREE char *digits =
            xstrndup(i < offered.count ? offered.items[i] : feared.items[i - offered.count], 16);
        waiter->hashes[i] = strtoull(digits, NULL, 16);
    }
}

/* The last waiter ahead of this one that it must not overtake. */
static struct waiter *find_blocker(const struct docket *docket, const struct waiter *waiter) {
    bool any_offered = false;
    for (size_t i = 0; i < waiter->feared; i++)
        any_offered =
            any_offered || docket->offers[waiter->hashes[waiter->offered + i] % BUCKETS] > 0;
    struct waiter *blocker = NULL;
    for (struct waiter *ahead = docket->first; any_offered && ahead != NULL && ahead != waiter;
         ahead = ahead->next) {
        for (size_t i = 0; i < ahead->offered * waiter->feared; i++) {
            if (ahead->hashes[i / waiter->feared] ==
                waiter->hashes[waiter->offered + i % waiter->feared])
                blocker = ahead;
        }
    }
    if (blocker != NULL)
        blocker->is_followed = true;
    return blocker;
}

static void enqueue(struct docket *docket, const struct waiter *model,
                    const struct record *record) {
    struct waiter *waiter = xalloc(1, sizeof *waiter);
    *waiter = *model;
    waiter->line = xstrndup(record->line, record->length);
    waiter->length = record->length;
    *(docket->last != NULL ? &docket->last->next : &docket->first) = waiter;
    docket->last = waiter;
    docket->bytes += waiter->length + sizeof *waiter;
    for (size_t i = 0; i < waiter->offered; i++)
        docket->offers[waiter->hashes[i] % BUCKETS]++;
}

bool docket_take_event(void *state, const struct record *record, struct loop *loop,
                       struct error *error) {
    struct docket *docket = state;
    json_auto_t *event = tree_from_node(record->root);
    struct waiter waiter = {.deadline = clock_elapsed() + docket->triage.deadline};
    struct hearing hearing = {.record = record, .event = event};
    if (docket->first != NULL) {
        set_hashes(&waiter, docket->judge, event);
        waiter.behind = find_blocker(docket, &waiter);
    }
    const bool heard = waiter.behind != NULL || hear(docket, &waiter, &hearing, loop, error);
    if (!heard || (waiter.behind == NULL && !hearing.wants_model)) {
        free(waiter.hashes);
        return heard;
    }
    if (waiter.hashes == NULL)
        set_hashes(&waiter, docket->judge, event);
    enqueue(docket, &waiter, record);
    return true;
}

bool docket_take_mark(void *state, const struct record *mark, struct loop *loop,
                      struct error *error) {
    (void)error;
    struct docket *docket = state;
    if (docket->first == NULL)
        loop_print_line(loop, mark->line, mark->length);
    else
        enqueue(docket, &(struct waiter){.is_mark = true}, mark);
    return true;
}

static enum backlog_state backlog_state(const void *state) {
    const struct docket *docket = state;
    if (docket->bytes >= MOST_BYTES)
        return BACKLOG_FULL;
    return docket->first != NULL || docket->jobs != NULL ? BACKLOG_SOME : BACKLOG_EMPTY;
}

static void wait_for_news(void *state, int input, bool *input_ready) {
    struct docket *docket = state;
    bool any_went = false;
    for (struct job **link = &docket->jobs, *job; (job = *link) != NULL;) {
        if (job->over) {
            *link = job->next;
            free_job(job);
            any_went = true;
        } else {
            link = &job->next;
        }
    }
    asker_wait(&docket->triage.asker, input, input_ready, any_went ? 0 : POLL_MILLISECONDS);
}

static bool end_job(struct docket *docket, struct job *job, struct error *error) {
    if (job->elsewhere) {
        AUTO_CLAIM claim = CLAIM_NONE;
        const bool looked =
            claim_try(&claim, docket->judge->config->state, "verdict", job->key.text, error);
        job->over = claim_held(&claim) || docket->first == NULL;
        return looked;
    }
    job->over = job->ask.state == ASK_ANSWERED || job->ask.state == ASK_FAILED;
    docket->stalled = docket->stalled && !job->over;
    if (job->ask.state != ASK_ANSWERED)
        return true;
    json_auto_t *verdict = triage_verdict(&docket->triage, job->event, &job->ask);
    return reuse_keep(&docket->judge->reuse, job->event, job->condition.text, verdict, error);
}

static bool is_worth_hearing(const struct docket *docket, const struct waiter *waiter) {
    const struct job *job = find_job(docket, &waiter->key);
    return waiter->key.text[0] == '\0' || reason_to_give_up(docket, waiter, job) != NULL ||
           (job != NULL ? job->over : has_room(docket));
}

static bool try_waiter(struct docket *docket, struct waiter *waiter, struct loop *loop,
                       bool *finished, struct error *error) {
    *finished = waiter->is_mark && waiter == docket->first;
    if (*finished)
        loop_print_line(loop, waiter->line, waiter->length);
    if (waiter->is_mark || waiter->behind != NULL || !is_worth_hearing(docket, waiter))
        return true;
    AUTO_SCANNER scanner = {0};
    struct record record;
    if (record_read(&record, &scanner, waiter->line, waiter->length) != NULL)
        return fail(error, EX_SOFTWARE, "cannot read a waiting event again");
    json_auto_t *event = tree_from_node(record.root);
    struct hearing hearing = {.record = &record, .event = event};
    const bool heard = hear(docket, waiter, &hearing, loop, error);
    *finished = !hearing.wants_model;
    return heard && loop_breathe(loop, error);
}

static void dequeue(struct docket *docket, struct waiter *before, struct waiter *waiter) {
    *(before != NULL ? &before->next : &docket->first) = waiter->next;
    if (docket->last == waiter)
        docket->last = before;
    docket->bytes -= waiter->length + sizeof *waiter;
    for (size_t i = 0; i < waiter->offered; i++)
        docket->offers[waiter->hashes[i] % BUCKETS]--;
    for (struct waiter *later = waiter->next; waiter->is_followed && later != NULL;
         later = later->next) {
        if (later->behind == waiter)
            later->behind = find_blocker(docket, later);
    }
    free_waiter(waiter);
}

static bool advance(void *state, struct loop *loop, struct error *error) {
    struct docket *docket = state;
    json_auto_t *calls = json_array();
    if (!asker_advance(&docket->triage.asker, calls, error))
        return false;
    for (size_t i = 0; i < json_array_size(calls); i++)
        loop_print(loop, json_array_get(calls, i));
    for (struct job *job = docket->jobs; job != NULL; job = job->next) {
        if (!end_job(docket, job, error))
            return false;
    }
    for (struct waiter *before = NULL, *waiter = docket->first, *next; waiter != NULL;
         waiter = next) {
        bool finished;
        if (!try_waiter(docket, waiter, loop, &finished, error))
            return false;
        next = waiter->next;
        if (finished)
            dequeue(docket, before, waiter);
        else
            before = waiter;
    }
    return true;
}

const struct backlog docket_backlog = {
    .state = backlog_state, .wait = wait_for_news, .advance = advance};
