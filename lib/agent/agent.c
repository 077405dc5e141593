#include "agent/agent.h"

#include "agent/conversation.h"
#include "agent/findings.h"
#include "agent/limits.h"
#include "agent/tools.h"
#include "base/clock.h"
#include "base/stop.h"
#include "base/text.h"
#include "learn/learn.h"
#include "model/asker.h"
#include "model/prose.h"
#include "json/field.h"

#include <stdlib.h>

enum { DEFAULT_MAX_TOKENS = 8000, MOST_CALLS_A_TURN = 10, STOP_POLL = 100 };

#define FINISH_NOW                                                                                 \
    "You have reached a limit. Call no more tools: answer now with the JSON report, from what "    \
    "you have."
#define WAS_CUT                                                                                    \
    "Your last reply was too long, and was cut off and discarded. Think less, and be brief."
#define NOT_A_REPORT                                                                               \
    "That was not a report. Answer with the one JSON object that your instructions describe."

struct agent {
    struct inquiry *inquiry;
    const struct assignment *assignment;
    struct limits limits;
    struct progress progress;
    struct toolbox toolbox;
    struct policy *policy;
    struct asker asker;
    struct conversation conversation;
    bool resumed; /* From the ledger, and the service has not yet accepted it. */

    /* Our next turn. */
    json_t *results;
    struct buffer text;

    /* What the service counted of the conversation so far, and how long that was. */
    size_t counted_tokens;
    size_t counted_bytes;

    char *prose; /* The first answer that was not a report. */
    int corrections;
    bool settled;
};

static void agent_release(struct agent *agent) {
    policy_release(&agent->policy);
    mcp_close(&agent->toolbox.mcp);
    asker_release(&agent->asker);
    json_decref(agent->asker.tools);
    conversation_release(&agent->conversation);
    json_decref(agent->results);
    buffer_release(&agent->text);
    free(agent->prose);
}

const struct config_section *agent_model(const struct config *config) {
    return config_find(config, "model", config_text(config_find(config, "probe", ""), "model", ""));
}

static void say(struct agent *agent, const char *text) {
    buffer_printf(&agent->text, "%s%s", agent->text.length > 0 ? "\n\n" : "", text);
}

static void note_model(const struct agent *agent) {
    json_t *details = agent->inquiry->details;
    field_set_text(details, "model", agent->asker.model.name);
    field_set_text(details, "method", "written by a model, with each quotation checked");
}

static void give_up(struct agent *agent, const char *ended_by, const char *why) {
    agent->settled = true;
    if (agent->prose == NULL) {
        inquiry_cut_short(agent->inquiry, ended_by, why);
        return;
    }
    findings_take_prose(agent->inquiry, agent->prose);
    note_model(agent);
    field_set_text(agent->inquiry->details, "method", "written by a model, and not checked");
}

/* A follow-up keeps the prompt and the tools that its conversation began with. */
static void adopt_opening(struct agent *agent) {
    const json_t *opening = agent->conversation.opening;
    agent->asker.system = field_text(opening, "system");
    json_decref(agent->asker.tools);
    agent->asker.tools = json_incref(json_object_get(opening, "tools"));
    json_object_update(json_object_get(agent->inquiry->details, "digests"),
                       json_object_get(opening, "digests"));
}

static bool begin_afresh(struct agent *agent, struct error *error) {
    struct inquiry *inquiry = agent->inquiry;
    const struct model *model = &agent->asker.model;
    json_t *digests = json_object();
    AUTO_FREE char *system = brief_system(inquiry, agent->assignment, digests);
    AUTO_FREE char *opening = brief_opening(inquiry, agent->assignment);
    say(agent, opening);
    agent->resumed = false;
    const bool begun =
        conversation_begin(inquiry->ledger, &agent->conversation,
                           json_pack("{s:s, s:o, s:o, s:o, s:o}", "api", model->api->name, "model",
                                     tree_string(model->name), "system", tree_string(system),
                                     "tools", tools_offered(&agent->toolbox), "digests", digests),
                           error);
    adopt_opening(agent);
    return begun;
}

static bool begin(struct agent *agent, struct error *error) {
    struct inquiry *inquiry = agent->inquiry;
    const struct config_section *section = agent_model(inquiry->config);
    if (!asker_start(&agent->asker, inquiry->ledger, section, error) ||
        !conversation_prepare(inquiry->ledger, error))
        return false;
    struct model *model = &agent->asker.model;
    model->max_tokens = config_number(config_find(inquiry->config, "probe", ""), "max-tokens",
                                      config_number(section, "max-tokens", DEFAULT_MAX_TOKENS));
    if (agent->assignment->earlier != NULL &&
        !conversation_load(inquiry->ledger, &agent->conversation, model, error))
        return false;
    if (agent->conversation.opening == NULL)
        return begin_afresh(agent, error);
    AUTO_FREE char *question = brief_follow_up(inquiry, agent->assignment);
    say(agent, question);
    adopt_opening(agent);
    agent->resumed = true;
    return true;
}

static size_t size_of(const json_t *tree) {
    return json_dumpb(tree, NULL, 0, JSON_COMPACT);
}

static size_t conversation_bytes(const struct agent *agent) {
    return size_of(agent->conversation.opening) + size_of(agent->conversation.messages);
}

static void measure_next_turn(struct agent *agent) {
    struct progress *progress = &agent->progress;
    const size_t bytes = conversation_bytes(agent) + size_of(agent->results) + agent->text.length +
                         sizeof FINISH_NOW;
    progress->turn++;
    progress->elapsed = clock_elapsed() - agent->inquiry->started_at;
    progress->tokens = agent->counted_tokens + bytes - agent->counted_bytes;
    progress->next_cost =
        model_cost(&agent->asker.model, model_worst_case(&agent->asker.model, progress->tokens));
    progress->repeats = agent->toolbox.repeats;
}

/* Adds our turn to the conversation, which is then fit to be taken up again. */
static bool speak(struct agent *agent, struct error *error) {
    agent->asker.model.api->tell(agent->conversation.messages, agent->results,
                                 buffer_text(&agent->text));
    json_array_clear(agent->results);
    buffer_clear(&agent->text);
    return conversation_save(agent->inquiry->ledger, &agent->conversation, error);
}

static bool await_answer(struct agent *agent, struct ask *ask, struct error *error) {
    const struct inquiry *inquiry = agent->inquiry;
    if (!asker_begin(&agent->asker, ask, error) || !ledger_commit(inquiry->ledger, error))
        return false;
    while (ask->state == ASK_SENT || ask->state == ASK_RESTING) {
        json_auto_t *calls = json_array();
        bool no_input;
        inquiry_wait(inquiry, "thinking");
        asker_wait(&agent->asker, -1, &no_input, STOP_POLL);
        if (!asker_advance(&agent->asker, calls, error) || !ledger_commit(inquiry->ledger, error))
            return false;
        for (size_t i = 0; i < json_array_size(calls); i++)
            inquiry->onlooker->see(json_array_get(calls, i));
    }
    agent->progress.spent += ask->usage.known ? ask->cost : agent->progress.next_cost;
    return true;
}

static bool use_tools(struct agent *agent, const json_t *requests, bool last, struct error *error) {
    const json_t *request;
    size_t i;
    json_array_foreach (requests, i, request) {
        const char *refusal = stop_requested() ? "the investigation was stopped"
                              : last || clock_elapsed() >= agent->toolbox.deadline
                                  ? "the investigation has reached a limit"
                              : i >= MOST_CALLS_A_TURN ? "there were too many calls in one turn"
                                                       : NULL;
        if (!tools_answer(&agent->toolbox, request, refusal, agent->results, error))
            return false;
    }
    return true;
}

/* A model gets one more chance at each of two slips, or any two. */
static void correct(struct agent *agent, const char *correction, const char *fault,
                    const char *limit) {
    AUTO_FREE char *why =
        limit != NULL ? xformat("it reached %s, and gave no report", limit) : NULL;
    if (limit != NULL || agent->corrections++ > 0)
        give_up(agent, limit != NULL ? "limit" : "model", limit != NULL ? why : fault);
    else
        say(agent, correction);
}

static bool take_answer(struct agent *agent, const struct ask *ask, const char *limit,
                        struct error *error) {
    struct inquiry *inquiry = agent->inquiry;
    const json_t *requests = json_object_get(ask->answer, "requests");
    const char *text = field_text(ask->answer, "text"), *prose = prose_past_thinking(text);
    const bool has_text = prose[strspn(prose, " \t\r\n")] != '\0';
    if (json_is_true(json_object_get(ask->answer, "cut"))) {
        correct(agent, WAS_CUT, "the model's replies were cut off ([probe] max-tokens)", limit);
        return true;
    }
    if (has_text || json_array_size(requests) > 0) /* An empty message cannot be replayed. */
        conversation_hear(&agent->conversation, &inquiry->redactor,
                          json_object_get(ask->answer, "messages"));
    if (ask->usage.known) {
        agent->counted_tokens = (size_t)usage_tokens(ask->usage);
        agent->counted_bytes = conversation_bytes(agent);
    }
    if (!use_tools(agent, requests, limit != NULL, error))
        return false;
    if (json_array_size(requests) > 0 && limit == NULL)
        return true;
    agent->settled = findings_take(inquiry, text);
    if (agent->settled) {
        note_model(agent);
        if (limit != NULL)
            tree_append(inquiry->unknown,
                        "What more would have shown: the investigation reached %s.", limit);
        json_auto_t *report = prose_find_object(text, "conclusion");
        return learn_take_suggestions(inquiry, NULL, json_object_get(report, "remember"), error);
    }
    if (has_text && json_array_size(requests) == 0 && agent->prose == NULL)
        agent->prose = xstrdup(text);
    correct(agent, NOT_A_REPORT, "the model gave no report", limit);
    return true;
}

static bool take_failure(struct agent *agent, const struct ask *ask, struct error *error) {
    if (stop_requested())
        return true;
    /* The service will no longer take what it once said, so the evidence is told to it anew. */
    if (agent->resumed && ask->status == 400)
        return begin_afresh(agent, error);
    give_up(agent,
            ask->failure.status == EX_TEMPFAIL ? "budget"
            : clock_elapsed() >= ask->deadline ? "deadline"
                                               : "model",
            ask->failure.message);
    return true;
}

static bool take_turn(struct agent *agent, struct error *error) {
    const struct inquiry *inquiry = agent->inquiry;
    const struct progress *progress = &agent->progress;
    measure_next_turn(agent);
    if (progress->spent + progress->next_cost > agent->limits.usd) {
        AUTO_FREE char *why =
            xformat("another turn could pass its limit of $%g ([probe] usd)", agent->limits.usd);
        give_up(agent, "budget", why);
        return true;
    }
    AUTO_FREE char *limit = limits_reached(agent->limits, *progress);
    if (limit != NULL)
        say(agent, FINISH_NOW);
    AUTO(ask_release)
    struct ask ask = {.history = agent->conversation.messages,
                      .last = limit != NULL,
                      .most_tokens = progress->tokens,
                      .cause = inquiry->id,
                      .episode = id_from(field_text(inquiry->event, "episode")),
                      .deadline = inquiry->started_at + agent->limits.time};
    if (!speak(agent, error) || !await_answer(agent, &ask, error))
        return false;
    if (ask.state != ASK_ANSWERED)
        return take_failure(agent, &ask, error);
    agent->resumed = false;
    return take_answer(agent, &ask, limit, error);
}

bool agent_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                       struct error *error) {
    const struct limits limits = limits_of(inquiry->config);
    AUTO(agent_release)
    struct agent agent = {.inquiry = inquiry,
                          .assignment = assignment,
                          .limits = limits,
                          .asker = {.who = "probe",
                                    .tools = json_array(),
                                    .fair_time = limits.time / 2,
                                    .run_began_at = inquiry->started_at},
                          .conversation = {.thread = assignment->thread},
                          .results = json_array()};
    struct error fault;
    if (!policy_load(&agent.policy, inquiry->config, &fault)) {
        inquiry_settle(inquiry, "refused",
                       "The model was not asked, since the guard's policy is broken: %s.",
                       fault.message);
        return true;
    }
    field_set_text(json_object_get(inquiry->details, "digests"), "policy",
                   policy_digest(agent.policy));
    agent.toolbox = (struct toolbox){.inquiry = inquiry,
                                     .policy = agent.policy,
                                     .runbooks = assignment->runbooks,
                                     .mcp = mcp_open(inquiry),
                                     .deadline = inquiry->started_at + limits_working_time(limits)};
    bool stored = begin(&agent, error);
    while (stored && !agent.settled && !stop_requested())
        stored = take_turn(&agent, error);
    return stored && speak(&agent, error) && ledger_commit(inquiry->ledger, error);
}
