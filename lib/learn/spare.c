/* The two ways in which an alert is answered with no model, though one is configured. */
#include "learn/learn.h"

#include "base/text.h"
#include "judge/standing.h"
#include "learn/diagnosis.h"
#include "ledger/store.h"
#include "probe/casefile.h"
#include "probe/fit.h"
#include "probe/shelf.h"
#include "record/level.h"

#define DEFAULT_RECHECK (7 * DAY)

/* method completes "made without a model, since". */
static void note_spared(struct inquiry *inquiry, const char *reason, const char *method) {
    AUTO_FREE char *whole = xformat("made without a model, since %s", method);
    field_set_text(inquiry->details, "spared", reason);
    field_set_text(inquiry->details, "method", whole);
}

/* Its fix is told, and not proposed: the pids and paths in it were that day's. */
static bool recall_origin(struct inquiry *inquiry, const struct runbook *runbook,
                          struct error *error) {
    const char *origin = config_text(runbook_diagnosis(runbook), "from", "");
    json_auto_t *report = NULL, *described = NULL;
    AUTO_BUFFER told = {0};
    if (!store_load(inquiry->ledger, "report", origin, &report, error) ||
        (report != NULL && !casefile_describe(inquiry->ledger, report, &described, error)))
        return false;
    buffer_printf(&told, "No model was asked: every sign in the %s runbook is there again. ",
                  runbook->name);
    if (*origin != '\0')
        buffer_printf(&told, "It was distilled from run %s. ", origin);
    casefile_tell_fix(&told, described);
    tree_append(inquiry->inferred, "%s", text_trim(told.data));
    note_spared(inquiry, "distilled", "the signs of a known cause are all there again");
    return true;
}

/* One alert may have had several causes, so each runbook that fits gets its turn. */
static bool diagnose(struct inquiry *inquiry, bool *made, struct error *error) {
    AUTO_SHELF shelf = {0};
    shelf_fill(&shelf, inquiry->config);
    for (size_t i = 0; i < shelf.own && !*made; i++) {
        AUTO_RUNBOOK runbook = {.name = xstrdup(shelf.names.items[i])};
        struct error told_already;
        if (!runbook_load(&runbook, shelf.paths.items[i], &told_already) ||
            runbook_diagnosis(&runbook) == NULL ||
            fit_of(config_find(&runbook.rules, "", ""), true, inquiry->event).grade == FIT_NONE)
            continue;
        if (!diagnosis_try(inquiry, &runbook, made, error) ||
            (*made && !recall_origin(inquiry, &runbook, error)))
            return false;
    }
    return true;
}

static bool counts_as_noise(const struct config_section *memory, const json_t *ruling) {
    const char *whose = config_text(memory, "noise", "ruled");
    return field_is(ruling, "ruling", "noise") && !text_is(whose, "never") &&
           (!json_is_true(json_object_get(ruling, "inferred")) || text_is(whose, "inferred"));
}

/* What was noise as a warning is not noise once it is critical. */
static bool is_worse(const json_t *event, const json_t *ruling) {
    return level_from_name(field_text(event, "level"), LEVEL_CRITICAL) >
           level_from_name(field_text(ruling, "level"), LEVEL_INFO);
}

static bool excuse_noise(struct inquiry *inquiry, bool *spared, struct error *error) {
    const struct config_section *memory = config_find(inquiry->config, "memory", "");
    json_auto_t *ruling = NULL;
    int64_t looked_at;
    if (!standing_ruling(inquiry->ledger, inquiry->event, &ruling, error) ||
        !casefile_last_by_model(inquiry->ledger, inquiry->event, &looked_at, error))
        return false;
    if (!counts_as_noise(memory, ruling))
        return true;
    if (looked_at == 0)
        time_parse(field_text(ruling, "at"), &looked_at);
    const int64_t due = looked_at + config_duration(memory, "recheck", DEFAULT_RECHECK);
    *spared = clock_now() < due && !is_worse(inquiry->event, ruling);
    if (!*spared) {
        json_object_set_new(inquiry->details, "recheck", json_true());
        return true;
    }
    tree_append(inquiry->inferred,
                "No model was asked: %s %s this condition noise on %.10s. A model looks again at "
                "its first firing after %s.",
                field_text(ruling, "actor"),
                json_is_true(json_object_get(ruling, "inferred")) ? "inferred" : "ruled",
                field_text(ruling, "at"), time_format(due).text);
    note_spared(inquiry, "noise", "this condition was ruled noise");
    return true;
}

bool learn_spares_model(struct inquiry *inquiry, const struct runbook *runbook, bool *spared,
                        struct error *error) {
    const struct config_section *probe = config_find(inquiry->config, "probe", "");
    const bool has_model = *config_text(probe, "model", config_text(probe, "engine", "")) != '\0';
    *spared = false;
    if (!text_is(inquiry->outcome, "done"))
        return true;
    return diagnose(inquiry, spared, error) &&
           (*spared || runbook->name == NULL || !has_model || excuse_noise(inquiry, spared, error));
}
