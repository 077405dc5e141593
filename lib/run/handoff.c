#include "run/handoff.h"

#include "base/text.h"
#include "config/work.h"
#include "ledger/wake.h"
#include "plan/plan.h"
#include "plan/statement.h"
#include "run/request.h"
#include "secret/redact.h"
#include "json/field.h"

enum { TITLE_LIMIT = 200 };

/* The caller frees the result. */
static char *title_of(const struct config *config, const json_t *plan) {
    struct statement statement;
    if (!statement_read(field_text(plan, "statement"), &statement))
        return xstrdup("A plan that cannot be read");
    AUTO(redactor_release) struct redactor redactor = {0};
    redactor_learn(&redactor, config, NULL);
    AUTO_FREE char *line =
        xformat("Plan: %.*s", (int)strcspn(statement.text, "\n"), statement.text);
    return redact(&redactor, line, TITLE_LIMIT);
}

/* Whatever is handed over becomes a run, so that a refusal is a report too. */
bool handoff_carry_out(const struct worksite *site, const char *path, struct error *error) {
    const struct config *config = site->queue.config;
    if (!config_is_work_node(config))
        return fail(error, EX_CONFIG,
                    "this is no work node: that takes \"posture = danger-only\" in [probe]; see "
                    "hookline-work(7)");
    AUTO_BUFFER text = {0};
    if (!plan_read_file(path, &text, error))
        return false;
    if (*text_trim(text.data) == '\0') /* As when the signer, upstream in a pipe, said no. */
        return fail(error, EX_NOINPUT, "no plan was handed over");
    json_auto_t *parsed = tree_parse(text.data);
    AUTO_FREE char *title = title_of(config, parsed);
    json_auto_t *event = request_event("plan", title);
    struct worksite announced = *site; /* A change concerns more people than the one who asked. */
    announced.needs_no_card = false;
    plan_hand_over(event, parsed != NULL ? parsed : json_null());
    const bool reported = request_case(&announced, event, NULL, error);
    plan_hand_over(NULL, NULL);
    if (reported)
        wake_after_verb(site->queue.ledger, config);
    return reported;
}
