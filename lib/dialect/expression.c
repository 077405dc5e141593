#include "dialect/expression.h"

#include "base/list.h"
#include "base/text.h"
#include "dialect/edit.h"
#include "dialect/value.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_EDITS = 4 };

enum start { FROM_ALERT, FROM_PAYLOAD, FROM_HEADERS, FROM_LITERAL };

/* What lies outside the alert is worked out once a batch, or time would grow as their product. */
struct memo {
    uint64_t batch;
    const struct node *node;
    struct buffer text;
};

struct term {
    enum start start;
    struct list steps; /* A literal's one step is its text. */
    const struct edit *edits[MOST_EDITS];
    struct list arguments; /* One for each edit. */
    struct memo *memo;
};

void expression_release(struct expression *expression) {
    for (size_t i = 0; i < expression->count; i++) {
        struct term *term = &expression->terms[i];
        list_release(&term->steps);
        list_release(&term->arguments);
        if (term->memo != NULL)
            buffer_release(&term->memo->text);
        free(term->memo);
    }
    free(expression->terms);
    *expression = (struct expression){0};
}

static bool accept(struct phrase *phrase, char character) {
    phrase->at += strspn(phrase->at, " \t");
    if (*phrase->at != character)
        return false;
    phrase->at++;
    return true;
}

/* Adds what comes before any of the stops to words. A backslash makes a stop ordinary. */
static void take_until(struct phrase *phrase, const char *stops, const char *prefix,
                       struct list *words) {
    AUTO_BUFFER word = {0};
    buffer_add_text(&word, prefix);
    for (; strchr(stops, *phrase->at) == NULL; phrase->at++) {
        phrase->at += phrase->at[0] == '\\' && phrase->at[1] != '\0';
        buffer_add_byte(&word, *phrase->at);
    }
    list_add(words, word.data);
}

static bool parse_quoted(struct phrase *phrase, struct list *words, struct error *error) {
    take_until(phrase, "\"", "", words);
    return accept(phrase, '"') || fail(error, EX_CONFIG, "a quotation is not closed");
}

static bool parse_path(struct term *term, struct phrase *phrase, struct error *error) {
    static const char stops[] = ". \t|:{}";
    if (accept(phrase, '@'))
        term->start = FROM_HEADERS;
    else if (phrase->at[0] == '$' && phrase->at[1] == '.' && accept(phrase, '$'))
        term->start = FROM_PAYLOAD;
    if (accept(phrase, '.') && strchr(stops + 1, *phrase->at) != NULL)
        return true;
    const char *prefix = term->start == FROM_HEADERS ? "" : phrase->key_prefix;
    for (;; phrase->at++, prefix = "") {
        if (strchr(stops, *phrase->at) != NULL)
            return fail(error, EX_CONFIG, "expected a key %s%s%s",
                        *phrase->at != '\0' ? "before \"" : "at the end", phrase->at,
                        *phrase->at != '\0' ? "\"" : "");
        take_until(phrase, stops, prefix, &term->steps);
        if (*phrase->at != '.')
            break;
    }
    if (term->start == FROM_HEADERS)
        text_lower(term->steps.items[0]);
    return true;
}

static bool parse_edit(struct term *term, struct phrase *phrase, struct error *error) {
    if (term->arguments.count == MOST_EDITS)
        return fail(error, EX_CONFIG, "a path takes at most %d edits", MOST_EDITS);
    AUTO_LIST name = {0};
    take_until(phrase, " \t|:}\"", "", &name);
    const struct edit *edit = edit_find(name.items[0], error);
    if (edit == NULL)
        return false;
    term->edits[term->arguments.count] = edit;
    if (!edit->takes_argument) {
        list_add(&term->arguments, "");
        return true;
    }
    return accept(phrase, '"') ? parse_quoted(phrase, &term->arguments, error)
                               : fail(error, EX_CONFIG, ":%s needs a text in quotes", edit->name);
}

static bool parse_term(struct term *term, struct phrase *phrase, struct error *error) {
    if (accept(phrase, '"')) {
        term->start = FROM_LITERAL;
        return parse_quoted(phrase, &term->steps, error);
    }
    if (!parse_path(term, phrase, error))
        return false;
    if (term->start != FROM_ALERT)
        term->memo = xalloc(1, sizeof *term->memo);
    while (accept(phrase, ':')) {
        if (!parse_edit(term, phrase, error))
            return false;
    }
    return true;
}

bool expression_parse(struct expression *expression, struct phrase *phrase, struct error *error) {
    do {
        expression->terms = xresize(expression->terms, expression->count + 1, sizeof(struct term));
        struct term *term = &expression->terms[expression->count++];
        *term = (struct term){0};
        if (!parse_term(term, phrase, error))
            return false;
    } while (accept(phrase, '|'));
    return true;
}

static const struct node *step_into(const struct node *node, const char *step) {
    if (node->type == NODE_OBJECT)
        return node_get(node, step);
    char *end;
    long place = strtol(step, &end, 10);
    node_foreach (item, node) {
        if (*end != '\0' || place-- == 0)
            return *end == '\0' ? item : NULL;
    }
    return NULL;
}

static const struct node *follow(const struct term *term, const struct scope *scope) {
    const struct node *const starts[] = {[FROM_ALERT] = scope->alert,
                                         [FROM_PAYLOAD] = scope->payload,
                                         [FROM_HEADERS] = scope->headers,
                                         [FROM_LITERAL] = NULL};
    const struct node *node = starts[term->start];
    for (size_t i = 0; i < term->steps.count && node != NULL; i++)
        node = step_into(node, term->steps.items[i]);
    return node;
}

static void add_edited(struct buffer *out, const struct term *term, const struct node *node) {
    struct edit_subject subject = {.text = out, .start = out->length, .node = node};
    value_add(out, node);
    for (size_t i = 0; i < term->arguments.count && out->length > subject.start; i++) {
        subject.argument = term->arguments.items[i];
        term->edits[i]->apply(&subject);
        value_trim(out, subject.start);
    }
}

/* NULL if the term has to be worked out for each alert. */
static const struct memo *recall(const struct term *term, const struct scope *scope) {
    struct memo *memo = term->memo;
    if (memo == NULL || scope->batch == 0)
        return NULL;
    if (memo->batch != scope->batch) {
        memo->batch = scope->batch;
        memo->node = follow(term, scope);
        buffer_clear(&memo->text);
        add_edited(&memo->text, term, memo->node);
        value_shorten(&memo->text, 0, SHARED_VALUE_LIMIT);
    }
    return memo;
}

bool expression_add(struct buffer *out, const struct expression *expression,
                    const struct scope *scope) {
    const size_t start = out->length;
    for (size_t i = 0; i < expression->count && out->length == start; i++) {
        const struct term *term = &expression->terms[i];
        if (term->start == FROM_LITERAL) {
            buffer_add_text(out, term->steps.items[0]);
            return true;
        }
        const struct memo *memo = recall(term, scope);
        if (memo != NULL)
            buffer_add(out, memo->text.data, memo->text.length);
        else
            add_edited(out, term, follow(term, scope));
    }
    return out->length > start;
}

const struct node *expression_node(const struct expression *expression, const struct scope *scope) {
    const struct node *found = NULL;
    for (size_t i = 0; i < expression->count && !value_present(found); i++) {
        const struct memo *memo = recall(&expression->terms[i], scope);
        const struct node *node = memo != NULL ? memo->node : follow(&expression->terms[i], scope);
        found = node != NULL ? node : found;
    }
    return found;
}

bool scope_overshares(const struct scope *scope, const struct node *node) {
    if (scope->batch == 0 || node == NULL || node->length <= SHARED_VALUE_LIMIT)
        return false;
    return (uintptr_t)node - (uintptr_t)scope->alert >= scope->alert->span * sizeof *node;
}
