#include "agent/findings.h"

#include "agent/own_words.h"
#include "agent/tools.h"
#include "base/text.h"
#include "base/words.h"
#include "model/prose.h"
#include "json/field.h"

#include <strings.h>

enum {
    CONCLUSION_LIMIT = 1500,
    SENTENCE_LIMIT = 600,
    QUOTE_LIMIT = 4000,
    SHORTEST_QUOTE = 4, /* Or a whole line: any output holds an "e". */
    MOST_ITEMS = 16,
    MOST_STEPS = 10,
};

#define BLANKS " \t\r\n"

struct span {
    const char *start; /* NULL if there is none. */
    size_t length;
};

static bool is_blank(char byte) {
    return byte != '\0' && strchr(BLANKS, byte) != NULL;
}

/* Where quote ends if text starts with it, or NULL. Models seldom keep the width of a column. */
static const char *match_here(const char *text, const char *quote) {
    while (*quote != '\0') {
        if (is_blank(*quote) && is_blank(*text)) {
            quote += strspn(quote, BLANKS);
            text += strspn(text, BLANKS);
        } else if (*quote++ != *text++) {
            return NULL;
        }
    }
    return text;
}

static bool is_whole_line(const char *text, const char *start, const char *end) {
    while (start > text && start[-1] == ' ')
        start--;
    return (start == text || start[-1] == '\n') && strcspn(end, "\r\n") == 0;
}

static struct span find_quote(const char *text, const char *quote) {
    for (const char *at = text; *quote != '\0' && (at = strchr(at, *quote)) != NULL; at++) {
        const char *end = match_here(at, quote);
        if (end != NULL && (strlen(quote) >= SHORTEST_QUOTE || is_whole_line(text, at, end)))
            return (struct span){at, (size_t)(end - at)};
    }
    return (struct span){0};
}

/* By its label, its record's id, or the id that the model's own server gave the request. */
const json_t *findings_cited(const struct inquiry *inquiry, const json_t *cited) {
    static const char *const names[] = {"label", "id", "request"};
    AUTO_FREE char *copy = json_is_integer(cited)
                               ? xformat("c%lld", (long long)json_integer_value(cited))
                               : xstrdup(json_is_string(cited) ? json_string_value(cited) : "");
    const char *name = text_trim(copy);
    for (size_t i = json_array_size(inquiry->calls); i > 0 && *name != '\0'; i--) {
        const json_t *call = json_array_get(inquiry->calls, i - 1);
        for (size_t j = 0; j < COUNT(names); j++) {
            if (strcasecmp(field_text(call, names[j]), name) == 0)
                return call;
        }
    }
    return NULL;
}

/* Returns NULL if the observation was taken, or what is wrong with it. */
static const char *observe(struct inquiry *inquiry, const json_t *claim, const char *text,
                           json_t *observed) {
    const json_t *call = findings_cited(inquiry, json_object_get(claim, "call"));
    if (call == NULL)
        return "it cites no recorded call";
    if (field_is(call, "what", DELEGATE_TOOL))
        return "it quotes a role's words, not what a command printed";
    AUTO_FREE char *copy = xstrdup(field_text(claim, "quote"));
    const char *quote = text_trim(copy);
    if (*quote == '\0' || strlen(quote) > QUOTE_LIMIT)
        return *quote == '\0' ? "it quotes nothing" : "its quotation is too long to check";
    struct span found = find_quote(field_text(call, "output"), quote);
    const bool is_in_output = found.start != NULL;
    if (!is_in_output)
        found = find_quote(field_text(call, "errors"), quote);
    if (found.start == NULL)
        return "its quotation is not in the output of the call that it cites";
    AUTO_FREE char *summary = call_summary(call);
    /* An error message often repeats the argument that it is about. */
    if (own_words_make_up(call, quote) ||
        (!is_in_output && json_object_get(call, "input") != NULL &&
         find_quote(summary, quote).start != NULL))
        return "it quotes words that the model itself put in the call";
    AUTO_FREE char *from = redact(&inquiry->redactor, summary, SENTENCE_LIMIT);
    json_array_append_new(
        observed,
        json_pack(
            "{s:s, s:o, s:o, s:o}", "call", field_text(call, "id"), "text", tree_string(text),
            "quote", tree_bytes(found.start, found.length), "from",
            tree_string(*field_text(call, "shows") != '\0' ? field_text(call, "what") : from)));
    return NULL;
}

json_t *findings_items(const json_t *answer, const char *key) {
    json_t *member = json_object_get(answer, key);
    json_t *items = json_is_array(member)                              ? json_copy(member)
                    : json_is_string(member) || json_is_object(member) ? json_pack("[O]", member)
                                                                       : json_array();
    while (json_array_size(items) > MOST_ITEMS)
        json_array_remove(items, json_array_size(items) - 1);
    return items;
}

/* The caller frees it. */
static char *sentence_of(struct inquiry *inquiry, const json_t *item) {
    return redact(&inquiry->redactor,
                  json_is_string(item) ? json_string_value(item) : field_text(item, "text"),
                  SENTENCE_LIMIT);
}

json_t *findings_sentence(struct inquiry *inquiry, const json_t *answer, const char *key) {
    AUTO_FREE char *text = sentence_of(inquiry, json_object_get(answer, key));
    return tree_string(text);
}

json_t *findings_sentences(struct inquiry *inquiry, const json_t *answer, const char *key) {
    json_auto_t *items = findings_items(answer, key);
    json_t *sentences = json_array();
    for (size_t i = 0; i < json_array_size(items); i++) {
        AUTO_FREE char *text = sentence_of(inquiry, json_array_get(items, i));
        if (*text != '\0')
            json_array_append_new(sentences, tree_string(text));
    }
    return sentences;
}

json_t *findings_check(struct inquiry *inquiry, const json_t *report) {
    AUTO_FREE char *conclusion =
        redact(&inquiry->redactor, field_text(report, "conclusion"), CONCLUSION_LIMIT);
    json_auto_t *claims = findings_items(report, "observed");
    json_t *observed = json_array(), *inferred = findings_sentences(inquiry, report, "inferred");
    json_int_t unverified = 0;
    for (size_t i = 0; i < json_array_size(claims); i++) {
        AUTO_FREE char *text = sentence_of(inquiry, json_array_get(claims, i));
        const char *fault = observe(inquiry, json_array_get(claims, i), text, observed);
        if (fault != NULL)
            tree_append(inferred, "Unverified, since %s: %s", fault, text);
        unverified += fault != NULL;
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:I}", "conclusion", tree_string(text_trim(conclusion)),
                     "observed", observed, "inferred", inferred, "unknown",
                     findings_sentences(inquiry, report, "unknown"), "unverified", unverified);
}

static bool read_argv(const json_t *step, struct list *argv) {
    const json_t *given = json_object_get(step, "argv");
    const char *command =
        json_is_string(given) ? json_string_value(given) : field_text(step, "command");
    struct error ignored;
    if (json_is_array(given)
            ? !tree_to_list(given, argv)
            : strpbrk(command, "|&;<>$`\n") != NULL || !words_split(command, "", argv, &ignored))
        return false;
    for (size_t i = 0; i < argv->count; i++) {
        if (text_among(argv->items[i], "| || && > >> <"))
            return false;
    }
    return argv->count > 0 && *argv->items[0] != '\0';
}

static json_t *stated(struct inquiry *inquiry, const json_t *step, const char *key) {
    AUTO_FREE char *text = sentence_of(inquiry, json_object_get(step, key));
    return tree_string(*text != '\0' ? text : "The model did not say.");
}

/* Half a fix may be worse than no fix. */
void findings_take_steps(struct inquiry *inquiry, const json_t *answer) {
    json_auto_t *steps = findings_items(answer, "steps");
    const json_t *step;
    size_t i;
    json_array_foreach (steps, i, step) {
        AUTO_LIST argv = {0};
        if (i == MOST_STEPS || !read_argv(step, &argv)) {
            json_array_clear(inquiry->steps);
            inquiry_note_unknown(
                inquiry, "The model's fix was left out, since it was not a few plain commands.");
            return;
        }
        json_array_append_new(inquiry->steps,
                              json_pack("{s:o, s:o, s:o, s:o, s:o}", "argv", tree_from_list(&argv),
                                        "host", tree_string(inquiry->venue->name.text), "risk",
                                        stated(inquiry, step, "risk"), "blast_radius",
                                        stated(inquiry, step, "blast_radius"), "undo",
                                        stated(inquiry, step, "undo")));
    }
}

/* What the code noted as unknown stays, since the model may not have thought it worth a mention. */
void findings_adopt(struct inquiry *inquiry, const json_t *findings) {
    list_release(&inquiry->conclusions);
    json_array_clear(inquiry->observed);
    json_array_clear(inquiry->steps);
    inquiry_settle(inquiry, "done", "%s", field_text(findings, "conclusion"));
    json_array_extend(inquiry->observed, json_object_get(findings, "observed"));
    json_array_extend(inquiry->inferred, json_object_get(findings, "inferred"));
    json_array_extend(inquiry->unknown, json_object_get(findings, "unknown"));
    field_copy(inquiry->details, findings, "unverified");
    if (json_array_size(inquiry->observed) == 0)
        json_array_insert_new(
            inquiry->unknown, 0,
            json_string(
                "Whether the conclusion is so: it rests on no observation that could be checked."));
}

bool findings_take(struct inquiry *inquiry, const char *text) {
    json_auto_t *report = prose_find_object(text, "conclusion");
    const char *conclusion = field_text(report, "conclusion");
    if (conclusion[strspn(conclusion, BLANKS)] == '\0')
        return false;
    json_auto_t *findings = findings_check(inquiry, report);
    findings_adopt(inquiry, findings);
    findings_take_steps(inquiry, report);
    return true;
}

/* The runbook's observations are still true, and its fix rests on them, so both stay. */
void findings_take_prose(struct inquiry *inquiry, const char *text) {
    AUTO_FREE char *clean = redact(&inquiry->redactor, prose_past_thinking(text), CONCLUSION_LIMIT);
    inquiry_settle(inquiry, "done", "%s%s",
                   inquiry->conclusions.count > 0 ? "The model adds: " : "", text_trim(clean));
    json_array_insert_new(inquiry->unknown, 0,
                          json_string("Whether the model is right: it answered in prose, and cited "
                                      "nothing that could be checked."));
}
