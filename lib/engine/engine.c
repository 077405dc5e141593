/* The exec engine: an agent CLI does the investigating, in our sandbox and through our relay. */
#include "engine/engine.h"

#include "agent/bench.h"
#include "agent/findings.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "engine/launch.h"
#include "learn/learn.h"
#include "model/prose.h"
#include "probe/annex.h"
#include "record/proposal.h"
#include "json/field.h"

enum { OUTPUT_LIMIT = 1024 * 1024, GRACE = 1000 };

#define OWN_TOOLS                                                                                  \
    "\n# This run\n\nUse the tools of the program that you are running in, in place of any that "  \
    "are named above. No guard stands before them, but the kernel refuses every write, and the "   \
    "network is closed.\n\n"

struct session {
    struct inquiry *inquiry;
    const struct config_section *engine;
    struct model model;
    struct toll toll;
    struct relay relay;
    struct sandbox sandbox;
    struct resident cli;
    struct buffer prompt; /* What it has yet to read. */
    struct buffer output;
    int exit_status;
};

static void session_release(struct session *session) {
    resident_release(&session->cli);
    sandbox_release(&session->sandbox);
    relay_release(&session->relay);
    toll_release(&session->toll);
    buffer_release(&session->prompt);
    buffer_release(&session->output);
}

static const struct config_section *chosen(const struct config *config) {
    return config_find(config, "engine",
                       config_text(config_find(config, "probe", ""), "engine", ""));
}

bool engine_is_chosen(const struct config *config) {
    return chosen(config) != NULL;
}

bool probe_has_model(const struct config *config) {
    return agent_model(config) != NULL || engine_is_chosen(config);
}

static void load_model(struct session *session) {
    const struct config *config = session->inquiry->config;
    const struct config_section *probe = config_find(config, "probe", "");
    const struct config_section *section = config_find(
        config, "model", config_text(session->engine, "model", config_text(probe, "model", "")));
    model_load(&session->model, section);
    session->model.max_tokens = limits_reply_tokens(config, section);
    redactor_learn(&session->inquiry->redactor, config, section);
}

static void write_prompt(struct session *session, const struct assignment *assignment) {
    struct inquiry *inquiry = session->inquiry;
    AUTO_FREE char *system =
        brief_system(inquiry, assignment, json_object_get(inquiry->details, "digests"));
    AUTO_FREE char *opening = brief_opening(inquiry, assignment);
    buffer_printf(&session->prompt, "%s" OWN_TOOLS "%s\n", system, opening);
}

static bool start(struct session *session, const struct assignment *assignment,
                  struct error *fault) {
    struct inquiry *inquiry = session->inquiry;
    AUTO_LIST argv = {0};
    if (!text_is(inquiry->venue->name.text, proposal_local_host().text))
        return fail(fault, EX_CONFIG, "it looks only at this host, and the alert is about %s",
                    inquiry->venue->name.text);
    if (assignment->request != NULL)
        return fail(fault, EX_CONFIG, "a signed plan is carried out only under the guard");
    if (!relay_open(&session->relay, fault) ||
        !launch_prepare(session->engine, &session->relay, &argv, &session->sandbox, fault))
        return false;
    write_prompt(session, assignment);
    list_add(&inquiry->redactor.secrets, session->relay.token);
    return resident_start(&session->cli, &session->sandbox, argv.items, NULL, fault);
}

static bool is_overdue(const struct session *session) {
    return clock_elapsed() - session->inquiry->started_at >= session->toll.limits.time;
}

static bool attend(struct session *session, struct error *error) {
    struct resident *cli = &session->cli;
    bool stored = true;
    while (stored && cli->output >= 0 && session->toll.ended_by == NULL && !is_overdue(session) &&
           !stop_requested()) {
        const struct pollfd waits[] = {{.fd = cli->input, .events = POLLOUT},
                                       {.fd = cli->output, .events = POLLIN},
                                       {.fd = cli->errors, .events = POLLIN}};
        inquiry_wait(session->inquiry, session->relay.served != NULL ? "thinking" : "the engine");
        relay_wait(&session->relay, waits, COUNT(waits));
        resident_feed(cli, &session->prompt);
        if (session->prompt.length == 0)
            close_descriptor(&cli->input);
        resident_read(cli, &session->output);
        if (session->output.length > OUTPUT_LIMIT) /* The report comes last. */
            buffer_drop(&session->output, OUTPUT_LIMIT / 2);
        stored = relay_advance(&session->relay, error);
    }
    session->exit_status = resident_stop(cli, cli->output < 0 ? GRACE : 0);
    return stored && relay_finish(&session->relay, error) &&
           transcript_finish(&session->toll.transcript, error);
}

static void note_method(const struct session *session, const char *checking) {
    json_t *details = session->inquiry->details;
    AUTO_FREE char *method =
        xformat("written by the engine %s, in the sandbox but with no guard, %s",
                session->engine->name, checking);
    field_set_text(details, "model", session->model.name);
    field_set_text(details, "method", method);
}

static void explain_failure(struct session *session) {
    struct inquiry *inquiry = session->inquiry;
    const struct toll *toll = &session->toll;
    if (toll->ended_by != NULL || (toll->failures > 0 && !is_overdue(session))) {
        inquiry_cut_short(inquiry, toll->ended_by != NULL ? toll->ended_by : "model",
                          toll->why.message);
        return;
    }
    buffer_add(&session->cli.complaints, session->output.data, session->output.length);
    AUTO_FREE char *words = annex_last_words(&session->cli, &inquiry->redactor, NULL);
    AUTO_FREE char *why =
        is_overdue(session)
            ? xformat("it passed its limit of %s ([probe] deadline)",
                      duration_format(toll->limits.time).text)
            : xformat("the engine %s ended with status %d, and gave no report%s%s",
                      session->engine->name, session->exit_status, words,
                      annex_was_denied(&session->cli)
                          ? " (\"read\" in its section opens the folder that it is installed in)"
                          : "");
    inquiry_cut_short(inquiry, is_overdue(session) ? "deadline" : "engine", why);
}

/* The model's own last words serve for a CLI that wraps them in a format of its own. */
static bool settle(struct session *session, struct error *error) {
    struct inquiry *inquiry = session->inquiry;
    const struct toll *toll = &session->toll;
    const bool finished = session->exit_status == 0 && toll->ended_by == NULL;
    const char *const texts[] = {finished ? buffer_text(&session->output) : "",
                                 toll->answer != NULL ? toll->answer : ""};
    for (size_t i = 0; i < COUNT(texts); i++) {
        if (!findings_take(inquiry, texts[i]))
            continue;
        note_method(session, "with each quotation checked");
        if (toll->limit != NULL)
            tree_append(inquiry->unknown,
                        "What more would have shown: the investigation reached %s.", toll->limit);
        json_auto_t *report = prose_find_object(texts[i], "conclusion");
        return learn_take_suggestions(inquiry, NULL, json_object_get(report, "remember"), error);
    }
    if (finished && toll->answer != NULL) {
        findings_take_prose(inquiry, toll->answer);
        note_method(session, "and not checked");
    } else if (!stop_requested()) {
        explain_failure(session);
    }
    return true;
}

bool engine_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                        struct error *error) {
    AUTO(session_release)
    struct session session = {.inquiry = inquiry,
                              .engine = chosen(inquiry->config),
                              .sandbox = SANDBOX_NONE,
                              .cli = RESIDENT_NONE};
    struct error fault;
    load_model(&session);
    session.toll.transcript = (struct transcript){
        .inquiry = inquiry, .model = &session.model, .engine = session.engine->name};
    session.relay = (struct relay){.toll = &session.toll, .listener = -1};
    field_set_text(inquiry->details, "engine", session.engine->name);
    if (!toll_start(&session.toll, error))
        return false;
    if (start(&session, assignment, &fault))
        return attend(&session, error) && settle(&session, error);
    inquiry_settle(inquiry, "refused", "The engine %s was not started: %s.", session.engine->name,
                   fault.message);
    return true;
}
