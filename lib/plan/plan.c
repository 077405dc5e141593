/*
 * A plan's nonce is spent, and synced, before anything runs. So after a crash at any point the plan
 * either never began and can be handed over again, or is refused for good.
 */
#include "plan/plan.h"

#include "agent/agent.h"
#include "approve/fixes.h"
#include "approve/freeze.h"
#include "base/file.h"
#include "base/sshsig.h"
#include "base/text.h"
#include "config/work.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "model/prose.h"
#include "plan/statement.h"
#include "record/proposal.h"

#include <stdlib.h>

enum { SHORTEST_SECRET = 8, SHORTEST_TOKEN = 24 };

static const unsigned char work_instructions[] = {
#include "plan/instructions.md.inc"
    0};

static const char *const migrations[] = {
    "CREATE TABLE plan_nonces (nonce TEXT PRIMARY KEY, run TEXT NOT NULL);",
};

static struct {
    const json_t *event;
    const json_t *plan;
} handed;

void plan_hand_over(const json_t *event, const json_t *plan) {
    handed.event = event;
    handed.plan = plan;
}

/* The signature comes first: until it is checked, nothing that the statement says means anything.
 */
static bool check_plan(const struct config *config, struct statement *statement,
                       struct signer *signer, struct error *error) {
    const struct config_section *work = config_find(config, "work", "");
    const struct id host = proposal_local_host();
    const char *name = config_text(work, "name", host.text);
    const char *text = field_text(handed.plan, "statement");
    const int64_t longest = config_duration(work, "longest-life", DAY);
    if (!sshsig_verify(config_text(work, "signers", ""), PLAN_NAMESPACE, text,
                       field_text(handed.plan, "signature"), signer, error))
        return false;
    if (!statement_read(text, statement))
        return fail(error, EX_DATAERR, "what was signed is not a plan");
    if (!text_is(statement->node, name))
        return fail(error, EX_NOPERM, "it is for the node %s, and this is %s", statement->node,
                    name);
    if (clock_now() > statement->expires)
        return fail(error, EX_NOPERM, "it expired at %s", time_format(statement->expires).text);
    if (statement->expires - clock_now() > longest)
        return fail(error, EX_NOPERM, "it would last more than %s ([work] longest-life)",
                    duration_format(longest).text);
    return agent_model(config) != NULL ||
           fail(error, EX_CONFIG, "there is no [probe] model to carry it out");
}

/* Leaves in spender the run that has the nonce, which is this one unless it was used before. */
static bool spend_nonce(const struct inquiry *inquiry, const char *nonce, struct id *spender,
                        struct error *error) {
    static const struct schema schema = {"plans", migrations, COUNT(migrations)};
    if (!ledger_require(inquiry->ledger, &schema, error) ||
        !sql_write(inquiry->ledger, error, "INSERT OR IGNORE INTO plan_nonces VALUES (?, ?)", "tt",
                   nonce, inquiry->id.text))
        return false;
    AUTO_ROWS rows =
        sql_query(inquiry->ledger, "SELECT run FROM plan_nonces WHERE nonce = ?", "t", nonce);
    *spender = id_from(rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_end(&rows, error);
}

static bool store_plan(struct inquiry *inquiry, const struct statement *statement,
                       const struct signer *signer, struct error *error) {
    const struct id id = id_derive(inquiry->id.text, "plan");
    json_auto_t *record = record_following("plan", id.text, inquiry->event);
    field_set_text(record, "report", inquiry->id.text);
    field_set_text(record, "actor", signer->principal);
    field_set_text(record, "key", signer->key);
    field_set_text(record, "signers", signer->roster);
    field_set_text(record, "node", statement->node);
    field_set_text(record, "expires", time_format(statement->expires).text);
    field_copy(record, handed.plan, "statement");
    field_copy(record, handed.plan, "signature");
    if (!store_tree(inquiry->ledger, record, error) || !ledger_commit(inquiry->ledger, error) ||
        !ledger_sync(inquiry->ledger, error))
        return false;
    field_set_text(inquiry->details, "plan", id.text);
    field_set_text(inquiry->details, "signed_by", signer->principal);
    inquiry->onlooker->see(record);
    return true;
}

static void learn_credential_file(struct list *secrets, const char *path) {
    AUTO_BUFFER text = {0};
    AUTO_LIST words = {0};
    struct error unreadable; /* Then commands say so. */
    if (!file_read_text(path, PLAN_FILE_LIMIT, &text, &unreadable))
        return;
    list_split(&words, buffer_text(&text), " \t\r\n\"'");
    for (size_t i = 0; i < words.count; i++) {
        if (strlen(words.items[i]) >= (words.count == 1 ? SHORTEST_SECRET : SHORTEST_TOKEN))
            list_add(secrets, words.items[i]);
    }
}

/* Commands can read the credential, but what they print of it must go no further. */
static void learn_credentials(struct list *secrets, const struct config_section *work) {
    AUTO_LIST paths = {0};
    config_list(work, "credential", &paths);
    for (size_t i = 0; i < paths.count; i++)
        learn_credential_file(secrets, paths.items[i]);
    config_foreach_value (entry, work, "env") {
        const char *value = getenv(entry->value);
        if (value != NULL && strlen(value) >= SHORTEST_SECRET)
            list_add(secrets, value);
    }
}

static char *request_for(struct inquiry *inquiry, const struct statement *statement) {
    struct buffer request = {0};
    AUTO_FREE char *text = redact(&inquiry->redactor, statement->text, PLAN_FILE_LIMIT);
    buffer_add_text(&request, "A person has signed this plan:\n");
    prose_fence_text(&request, "plan", text);
    buffer_add_text(&request, "Carry it out, check the result, then answer with the report.");
    return buffer_detach(&request);
}

bool plan_admit(struct inquiry *inquiry, char **instructions, char **request, struct error *error) {
    struct statement statement;
    AUTO_SIGNER signer = {0};
    struct error refusal;
    struct id spender;
    if (handed.plan == NULL || !field_is(handed.event, "id", field_text(inquiry->event, "id"))) {
        inquiry_settle(inquiry, "refused",
                       "Nothing was run: this is a work node, which takes only a signed plan that "
                       "is handed to \"hook-probe carry-out\".");
        return true;
    }
    if (!fixes_prepare(inquiry->ledger, error))
        return false;
    if (!check_plan(inquiry->config, &statement, &signer, &refusal) ||
        !freeze_check(inquiry->ledger, &refusal)) {
        inquiry_settle(inquiry, "refused", "The plan was refused: %s.", refusal.message);
        return true;
    }
    if (!spend_nonce(inquiry, statement.nonce, &spender, error))
        return false;
    if (!text_is(spender.text, inquiry->id.text)) {
        inquiry_settle(inquiry, "refused",
                       "The plan was refused: it has been used already, by the run %s.",
                       spender.text);
        return true;
    }
    if (!store_plan(inquiry, &statement, &signer, error))
        return false;
    config_unlock_work();
    learn_credentials(&inquiry->redactor.secrets, config_work(inquiry->config));
    *instructions = xstrdup((const char *)work_instructions);
    *request = request_for(inquiry, &statement);
    return true;
}
