/*
 * A finding says what a person knew to look for. A sign repeats what a model looked at once, so it
 * is held to more: its command passes the guard each time, its amounts must be near the old ones,
 * and a dated line must be new.
 */
#include "learn/diagnosis.h"

#include "base/clock.h"
#include "base/pattern.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/words.h"
#include "learn/likeness.h"
#include "probe/figure.h"
#include "probe/reach.h"
#include "probe/values.h"
#include "json/field.h"

#include <stdlib.h>

enum { SHOWN_LIMIT = 300, LINE_LIMIT = 4000 };

struct search {
    struct inquiry *inquiry;
    const char *runbook;
    struct policy *policy;
    json_t *values;  /* What the signs captured, and each one's line under its own name. */
    json_t *numbers; /* Those that are digits alone: no other may enter a command. */
    json_t *observed;
};

static void search_release(struct search *search) {
    policy_release(&search->policy);
    json_decref(search->values);
    json_decref(search->numbers);
    json_decref(search->observed);
}

/* Each value of the key is one word, and makes one line. The caller frees it. */
static char *filled_lines(const struct search *search, const struct config_section *sign,
                          const char *key) {
    AUTO_LIST lines = {0};
    struct error impossible; /* They were checked when the file was read. */
    config_foreach_value (entry, sign, key)
        words_split(entry->value, "", &lines, &impossible);
    AUTO_FREE char *text = list_join(&lines, "\n");
    return values_fill_text(search->numbers, text);
}

static bool make_call(struct search *search, const struct config_section *sign,
                      struct error *error) {
    struct inquiry *inquiry = search->inquiry;
    const char *part = config_text(sign, "snapshot", NULL);
    AUTO_FREE char *word = filled_lines(search, sign, part != NULL ? "focus" : "shell");
    AUTO_FREE char *shows = xformat(SIGN_SHOWS " the %s runbook looks for", search->runbook);
    AUTO_RESULT result = {0};
    AUTO_BUFFER refusal = {0};
    json_auto_t *members = json_pack("{s:s, s:o}", "what", sign->name, "shows", tree_string(shows));
    if (part != NULL) {
        json_object_set_new(members, "argv",
                            json_pack("[s, s, o]", "snapshot", part, tree_string(word)));
        venue_snapshot(inquiry->venue, part, word, &result);
    } else {
        json_object_set_new(members, "input", json_pack("{s:o}", "command", tree_string(word)));
        venue_shell(inquiry->venue, search->policy, word, reach_command_timeout(inquiry->config),
                    &result, &refusal);
    }
    if (refusal.length > 0) {
        field_set_text(members, "reason", refusal.data);
        result.exit_status = EX_NOPERM;
        tree_append(inquiry->unknown, "Whether the %s runbook applies: the guard refused its %s.",
                    search->runbook, sign->name);
    }
    return inquiry_add_call(inquiry, members, &result, error);
}

static const json_t *latest_call(const struct inquiry *inquiry, const char *name) {
    for (size_t i = json_array_size(inquiry->calls); i > 0; i--) {
        const json_t *call = json_array_get(inquiry->calls, i - 1);
        if (field_is(call, "what", name) && field_is(call, "report", inquiry->id.text))
            return call;
    }
    return NULL;
}

static bool is_in_bounds(const struct config_section *sign, const json_t *captured) {
    config_foreach_value (entry, sign, "between") {
        AUTO_LIST words = {0};
        double amount, least, most;
        list_split(&words, entry->value, " \t");
        if (!figure_amount(field_text(captured, words.items[0]), &amount) ||
            !figure_amount(words.items[1], &least) || !figure_amount(words.items[2], &most) ||
            amount < least || amount > most)
            return false;
    }
    return true;
}

static bool is_recent(const struct config_section *sign, const char *line) {
    const int64_t window = config_duration(sign, "recent", 0), now = clock_now();
    int64_t time;
    return window == 0 || (figure_time(line, now, &time) && llabs(now - time) <= window);
}

/* What a line captures, as a new reference; NULL if it is not the sign. */
static json_t *read_line(const struct search *search, const struct config_section *sign,
                         const regex_t *pattern, const char *line) {
    regmatch_t groups[1 + LIKENESS_CAPTURES];
    AUTO_LIST names = {0};
    if (strlen(line) > LINE_LIMIT || regexec(pattern, line, COUNT(groups), groups, 0) != 0)
        return NULL;
    json_auto_t *captured = json_object();
    config_list(sign, "as", &names);
    for (size_t i = 0; i < names.count && i < LIKENESS_CAPTURES && groups[i + 1].rm_so >= 0; i++) {
        const regmatch_t *group = &groups[i + 1];
        json_t *value = tree_bytes(line + group->rm_so, (size_t)(group->rm_eo - group->rm_so));
        const json_t *earlier = json_object_get(search->values, names.items[i]);
        json_object_set_new(captured, names.items[i], value);
        if (earlier != NULL && !json_equal(earlier, value))
            return NULL;
    }
    return is_in_bounds(sign, captured) && is_recent(sign, line) ? json_incref(captured) : NULL;
}

static void take_line(struct search *search, const struct config_section *sign, const json_t *call,
                      const char *line, json_t *captured) {
    const char *name;
    json_t *value;
    json_object_update(search->values, captured);
    json_object_foreach (captured, name, value) {
        if (values_fault(json_string_value(value), "number") == NULL)
            json_object_set(search->numbers, name, value);
    }
    json_object_set_new(search->values, sign->name,
                        tree_bytes(line, utf8_fit(line, strlen(line), SHOWN_LIMIT)));
    AUTO_FREE char *from = call_summary(call);
    json_array_append_new(search->observed,
                          json_pack("{s:s, s:s, s:o, s:o}", "call", field_text(call, "id"), "text",
                                    "A sign of the known cause", "quote", tree_string(line), "from",
                                    tree_string(from)));
}

/* In a log the last line is the newest; elsewhere the first is the most telling. */
static bool find_line(struct search *search, const struct config_section *sign,
                      const json_t *call) {
    const bool backwards = config_duration(sign, "recent", 0) > 0;
    AUTO_LIST lines = {0};
    regex_t pattern;
    struct error impossible;
    bool found = false;
    list_split(&lines, field_text(call, "output"), "\r\n");
    list_split(&lines, field_text(call, "errors"), "\r\n");
    if (!pattern_compile(&pattern, config_text(sign, "when", ""), PATTERN_LINE, &impossible))
        return false;
    for (size_t i = 0; i < lines.count && !found; i++) {
        const char *line = lines.items[backwards ? lines.count - 1 - i : i];
        json_auto_t *captured = read_line(search, sign, &pattern, line);
        found = captured != NULL;
        if (found)
            take_line(search, sign, call, line, captured);
    }
    regfree(&pattern);
    return found;
}

/* The ordinary runbook's conclusion stays in the conclusion only where a fix rests on it. */
static void conclude(struct search *search, const struct runbook *runbook) {
    struct inquiry *inquiry = search->inquiry;
    AUTO_FREE char *general = list_join(&inquiry->conclusions, " ");
    list_release(&inquiry->conclusions);
    list_adopt(
        &inquiry->conclusions,
        values_fill_text(search->values, config_text(runbook_diagnosis(runbook), "say", "")));
    if (json_array_size(inquiry->steps) > 0)
        list_add(&inquiry->conclusions, general);
    else if (inquiry->runbook != NULL)
        tree_append(inquiry->inferred, "The %s runbook says: %s", inquiry->runbook, general);
    for (size_t i = 0; i < json_array_size(search->observed); i++)
        json_array_insert(inquiry->observed, i, json_array_get(search->observed, i));
    field_set_text(inquiry->details, "runbook", runbook->name);
    inquiry->runbook = field_text(inquiry->details, "runbook");
}

bool diagnosis_try(struct inquiry *inquiry, const struct runbook *runbook, bool *made,
                   struct error *error) {
    AUTO(search_release)
    struct search search = {.inquiry = inquiry,
                            .runbook = runbook->name,
                            .values = json_object(),
                            .numbers = json_object(),
                            .observed = json_array()};
    struct error fault;
    if (!policy_load(&search.policy, inquiry->config, &fault)) {
        tree_append(inquiry->unknown, "Whether the %s runbook applies: %s", runbook->name,
                    fault.message);
        return true;
    }
    config_foreach (sign, &runbook->rules, "sign") {
        const char *reused = config_text(sign, "output", NULL);
        if (stop_requested())
            return true;
        if (reused == NULL && !make_call(&search, sign, error))
            return false;
        if (!find_line(&search, sign, latest_call(inquiry, reused != NULL ? reused : sign->name)))
            return true;
    }
    conclude(&search, runbook);
    *made = true;
    return true;
}
