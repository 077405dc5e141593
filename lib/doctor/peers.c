/*
 * Checks of what lies beyond the ledger. Trying a channel pages someone and trying a model costs
 * money, so unless asked, these go by how the last real attempts went.
 */
#include "doctor/exam.h"

#include "base/text.h"
#include "base/words.h"
#include "config/keys_channel.h"
#include "doctor/knock.h"
#include "ledger/sql.h"
#include "model/budget.h"
#include "model/health.h"
#include "json/field.h"

#include <unistd.h>

#define TRIAL_CASE                                                                                 \
    "{\"title\":\"hookline is trying its "                                                         \
    "model\",\"level\":\"info\",\"expect\":{\"wake\":false}}\n"

enum { USUAL_QUESTION_TOKENS = 2000 };

bool check_door(struct exam *exam, struct error *error) {
    const char *address = config_text(config_find(&exam->config, "recv", ""), "address", NULL);
    if (exam->depth == DOCTOR_GLANCE || config_next(&exam->config, "source", NULL) == NULL)
        return true;
    if (address == NULL)
        exam_advise(exam_find(exam, RESULT_SKIPPED, NULL, "where it listens is not known"),
                    "To have it tried, give [recv] an address, like 127.0.0.1:8471.");
    else if (knock_for_health(address, error))
        exam_find(exam, RESULT_OK, address, "it answers, and can store what it is sent");
    else
        exam_advise(
            exam_find(exam, RESULT_FAIL, address, "%s", error->message),
            error->status == EX_TEMPFAIL
                ? "Mend that; until then it turns alerts away or cannot pass them on."
                : "No alert can arrive. Start the door as \"hook-ledger init\" says, or see "
                  "hook-recv(1); or correct the address in [recv].");
    return true;
}

bool check_sandbox(struct exam *exam, struct error *error) {
    if (exam->depth == DOCTOR_GLANCE) {
        exam_advise(exam_find(exam, RESULT_SKIPPED, NULL, "not measured here"),
                    "\"hook-ledger doctor\" measures it, and so does the hourly patrol.");
        return true;
    }
    json_auto_t *printed =
        exam_run(exam, (const char *[]){"hook-probe", "selftest", "--json", NULL}, NULL, error);
    const json_t *measured = json_array_get(printed, 0);
    const char *reason = field_text(measured, "reason");
    const json_t *unanswered = json_object_get(measured, "unanswered");
    if (error->status == EX_OK && unanswered != NULL)
        exam_advise(exam_find(exam, RESULT_WARN, NULL, "the check \"%s\" got no answer: %s",
                              field_text(unanswered, "check"), field_text(unanswered, "detail")),
                    "Until it does, investigations go without their openings. If a token has "
                    "lapsed, renew it.");
    else if (error->status == EX_OK)
        exam_find(exam, RESULT_OK, NULL,
                  "the %s posture holds: %lld attempts refused, as %s, under Landlock ABI %lld",
                  field_text(measured, "posture"), (long long)field_integer(measured, "refused"),
                  field_text(measured, "user"), (long long)field_integer(measured, "landlock"));
    else
        exam_advise(
            exam_find(exam, RESULT_FAIL, NULL, "%s", *reason != '\0' ? reason : error->message),
            "Run \"hook-probe selftest\" for the whole measurement, and see "
            "hookline-sandbox(7). Until it holds, nothing is investigated.");
    return true;
}

static bool has_its_secrets(const struct exam *exam, const struct config_section *section) {
    struct error told_already;
    for (size_t i = 0; i < section->count; i++) {
        if (section->entries[i].secret &&
            !exam_has_secret(exam, section, &section->entries[i], &told_already))
            return false;
    }
    return true;
}

static enum knock knock_at_key(const struct exam *exam, const struct config_section *section,
                               const char *key, struct error *cause) {
    AUTO_LIST urls = {0};
    return exam->depth > DOCTOR_GLANCE && config_secrets(section, key, &urls, cause) &&
                   urls.count > 0
               ? knock_at(urls.items[0], cause)
               : KNOCK_UNTRIED;
}

/* Finds what needs no request to find; returns false if it has made a finding. */
static bool is_within_reach(struct exam *exam, const struct config_section *section,
                            const char *url_key, enum knock *knock) {
    struct error cause;
    *knock = knock_at_key(exam, section, url_key, &cause);
    if (!has_its_secrets(exam, section))
        exam_advise(exam_find(exam, RESULT_FAIL, section->name, "one of its secrets is unset"),
                    "Set it, as the check of that secret says.");
    else if (*knock == KNOCK_FAILED)
        exam_advise(exam_find(exam, RESULT_FAIL, section->name, "%s", cause.message),
                    "Check its url, and that this host may connect to it.");
    else
        return true;
    return false;
}

static const char *knock_words(enum knock knock) {
    return knock == KNOCK_ANSWERED ? "its server takes connections, and " : "";
}

static bool lacks_command(const struct config_section *channel) {
    AUTO_LIST argv = {0};
    struct error checked_already;
    const char *command = config_channel_text(channel, "command");
    return command != NULL && words_split(command, "", &argv, &checked_already) && argv.count > 0 &&
           *argv.items[0] == '/' && access(argv.items[0], X_OK) != 0;
}

static bool check_outbox(struct exam *exam, const char *channel, struct error *error) {
    if (!exam_has_table(exam, "messages"))
        return true;
    AUTO_ROWS rows = sql_query(
        exam->ledger,
        "SELECT total(state = 'dead'), total(state <> 'dead' AND attempts > 0), coalesce("
        " (SELECT nullif(error, '') FROM channel_pauses WHERE config = ?1 AND channel = ?2),"
        " max(error)) FROM outbox WHERE config = ?1 AND channel = ?2",
        "tt", exam->config.path, channel);
    const int64_t dead = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    const int64_t failing = rows.failed ? 0 : rows_integer(&rows, 1);
    if (dead + failing > 0)
        exam_advise(exam_find(exam, RESULT_FAIL, channel,
                              "cards do not arrive (%lld given up, %lld being retried): %s",
                              (long long)dead, (long long)failing, rows_text(&rows, 2)),
                    "Mend the cause, then run \"hook-notify retry %s\", or drop in place of retry.",
                    channel);
    return rows_end(&rows, error);
}

static void send_test_card(struct exam *exam, const char *channel) {
    struct error outcome;
    json_auto_t *printed =
        exam_run(exam, (const char *[]){"hook-notify", "--json", "test", "--", channel, NULL}, NULL,
                 &outcome);
    const char *cause = field_text(json_array_get(printed, 0), "error");
    if (outcome.status == EX_OK)
        exam_find(exam, RESULT_OK, channel, "it took a test card");
    else
        exam_advise(exam_find(exam, RESULT_FAIL, channel, "the test card failed: %s",
                              *cause != '\0' ? cause : outcome.message),
                    "Check its settings against hookline-channels(5).");
}

static bool check_channel(struct exam *exam, const struct config_section *channel,
                          struct error *error) {
    const size_t before = json_array_size(exam->findings);
    enum knock knock;
    if (!check_outbox(exam, channel->name, error))
        return false;
    if (!is_within_reach(exam, channel, config_channel_key(channel, "url"), &knock))
        return true;
    if (lacks_command(channel))
        exam_advise(exam_find(exam, RESULT_FAIL, channel->name, "its command cannot be run"),
                    "Install it, or correct its path.");
    else if (exam->depth == DOCTOR_LIVE)
        send_test_card(exam, channel->name);
    else if (json_array_size(exam->findings) == before)
        exam_find(exam, RESULT_OK, channel->name, "%sno card is stuck; none was sent to try it",
                  knock_words(knock));
    return true;
}

bool check_channels(struct exam *exam, struct error *error) {
    if (config_next(&exam->config, "channel", NULL) == NULL)
        exam_advise(exam_find(exam, RESULT_WARN, NULL, "there is none, so cards reach nobody"),
                    "Add a [channel] from hookline-channels(5), and run \"hook-notify test\".");
    config_foreach (channel, &exam->config, "channel") {
        if (!check_channel(exam, channel, error))
            return false;
    }
    return true;
}

/* Any verdict will do: it is the server and the key that are on trial. */
static void ask_for_verdict(struct exam *exam, const char *name) {
    struct error outcome;
    json_auto_t *printed = exam_run(
        exam, (const char *[]){"hook-judge", "--json", "eval", "-", NULL}, TRIAL_CASE, &outcome);
    const json_t *trial = json_array_get(printed, 0);
    const char *cause = field_text(trial, "error");
    if (json_is_object(json_object_get(trial, "verdict")))
        exam_find(exam, RESULT_OK, name, "it gave a verdict");
    else
        exam_advise(exam_find(exam, RESULT_FAIL, name, "it gave no verdict: %s",
                              *cause != '\0' ? cause : outcome.message),
                    "Check its url, name and key against hookline-models(5).");
}

/* The judge's calls and the investigator's are tracked apart; this leaves the worse. */
static bool read_health(const struct exam *exam, struct model model, struct health *worst,
                        struct error *error) {
    struct health conversing = {0};
    if (!exam_has_table(exam, "model_health"))
        return true;
    if (!health_peek(exam->ledger, &model, worst, error))
        return false;
    model.converses = true;
    if (!health_peek(exam->ledger, &model, &conversing, error))
        return false;
    if (conversing.failures > worst->failures)
        *worst = conversing;
    return true;
}

static bool check_model(struct exam *exam, const struct config_section *section,
                        struct error *error) {
    const char *name = section->name;
    struct model model;
    struct health health = {0};
    struct error shortfall;
    enum knock knock;
    bool affordable = true;
    model_load(&model, section);
    if (!is_within_reach(exam, section, "url", &knock))
        return true;
    if (!read_health(exam, model, &health, error) ||
        (exam_has_table(exam, "spending") &&
         !budget_fits(exam->ledger, &model, model_worst_case(&model, USUAL_QUESTION_TOKENS),
                      &affordable, &shortfall, error)))
        return false;
    if (config_text(section, "url", NULL) == NULL && config_text(section, "key", NULL) == NULL)
        exam_advise(exam_find(exam, RESULT_FAIL, name, "its key is unset"),
                    "Give it a key-file, or the url of a server that needs no key.");
    else if (!affordable)
        exam_advise(exam_find(exam, RESULT_WARN, name, "%s", shortfall.message),
                    "Raise the cap in [budget], or wait; meanwhile rules and runbooks stand in.");
    else if (exam->depth == DOCTOR_LIVE &&
             text_is(name, config_text(config_find(&exam->config, "judge", ""), "model", NULL)))
        ask_for_verdict(exam, name);
    else if (health.failures > 0)
        exam_advise(exam_find(exam, health.failures < FAILURES_TO_OPEN ? RESULT_WARN : RESULT_FAIL,
                              name, "its last %lld call%s failed: %s", (long long)health.failures,
                              text_plural(health.failures), health.cause.message),
                    "Mend the cause, and try it with \"hook-ledger doctor --live\".");
    else
        exam_find(exam, RESULT_OK, name, "%sno call is failing; none was made to try it",
                  knock_words(knock));
    return true;
}

bool check_models(struct exam *exam, struct error *error) {
    if (config_next(&exam->config, "model", NULL) == NULL)
        exam_find(exam, RESULT_SKIPPED, NULL, "there is none, so rules and runbooks do the work");
    config_foreach (section, &exam->config, "model") {
        if (!check_model(exam, section, error))
            return false;
    }
    return true;
}
