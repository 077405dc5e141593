#include "finding/history.h"

#include "finding/place.h"
#include "ledger/spool.h"
#include "secret/redact.h"

/* With these, the largest run leaves room in the spool for others. */
enum { MOST_KEPT = 1000, TEXT_LIMIT = 500 };

static json_t *kept_finding(struct redactor *redactor, const json_t *finding, const char *root,
                            const struct place *place) {
    static const char *const texts[] = {"tool", "code", "message", "advice"};
    json_t *kept = json_copy((json_t *)finding);
    for (size_t i = 0; i < COUNT(texts); i++) {
        AUTO_FREE char *clean = redact(redactor, field_text(finding, texts[i]), TEXT_LIMIT);
        field_set_text(kept, texts[i], *clean != '\0' ? clean : NULL);
    }
    if (*field_text(finding, "file") != '\0') {
        AUTO_FREE char *file = place_name(field_text(finding, "file"), root, place->top);
        AUTO_FREE char *clean = redact(redactor, file, TEXT_LIMIT);
        field_set_text(kept, "file", clean);
    }
    field_set_text(kept, "repository", place->repository);
    return kept;
}

static bool spool_run(const struct config *config, const struct check_run *run,
                      struct error *error) {
    AUTO_PLACE place = place_find(run->root);
    AUTO(redactor_release) struct redactor redactor = {0};
    config_secrets_at_hand(config, &redactor.secrets);
    bool has_text = false;
    for (size_t i = 0; i < run->count; i++)
        has_text =
            has_text || run->results[i].findings != NULL || run->results[i].output.length > 0;
    if (has_text) /* It compiles a pattern, which a clean commit is spared. */
        redactor_learn_environment(&redactor);
    json_auto_t *raw = check_run_record(run), *record = redact_tree(&redactor, raw);
    field_set_text(record, "repository", place.repository);
    if (!spool_add(config->state, record, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < run->count; i++) {
        const json_t *findings = run->results[i].findings;
        for (size_t j = 0; j < json_array_size(findings) && kept++ < MOST_KEPT; j++) {
            json_auto_t *finding =
                kept_finding(&redactor, json_array_get(findings, j), run->root, &place);
            field_set_text(finding, "cause", field_text(record, "id"));
            if (!spool_add(config->state, finding, error))
                return false;
        }
    }
    return true;
}

void history_keep(const struct config *config, const struct check_run *run) {
    struct error error;
    if (!spool_run(config, run, &error))
        complain("this run was not recorded: %s", error.message);
}
