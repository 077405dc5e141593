#include "config/matcher.h"

#include "base/pattern.h"
#include "base/text.h"
#include "config/ini.h"
#include "json/field.h"

#include <stdlib.h>

#define OWN_FIELDS "source dialect status level importance title body rule fingerprint episode"

struct matcher {
    struct matcher *next;
    char *name;
    char *value;
    bool negated;
    bool is_pattern;
    regex_t pattern;
};

void matchers_release(struct matchers *matchers) {
    for (struct matcher *matcher; (matcher = matchers->first) != NULL; free(matcher)) {
        matchers->first = matcher->next;
        if (matcher->is_pattern)
            regfree(&matcher->pattern);
        free(matcher->name);
        free(matcher->value);
    }
}

/* Reads a quoted string, or bare text up to one of ends. NULL means that a quote is left open. */
static char *read_token(const char **cursor, const char *ends) {
    const char *at = *cursor + strspn(*cursor, " \t");
    const char quote = *at;
    AUTO_BUFFER token = {0};
    if (quote != '"' && quote != '\'') {
        *cursor = at + strcspn(at, ends);
        buffer_add(&token, at, (size_t)(*cursor - at));
        return xstrdup(text_trim(token.data));
    }
    for (at++; *at != quote; at++) {
        if (*at == '\0')
            return NULL;
        /* As in Alertmanager, any other backslash stands for itself, so "\d" needs no doubling. */
        const bool escape = *at == '\\' && (at[1] == quote || at[1] == '\\' || at[1] == 'n');
        at += escape;
        buffer_add_byte(&token, escape && *at == 'n' ? '\n' : *at);
    }
    *cursor = at + 1 + strspn(at + 1, " \t");
    return buffer_detach(&token);
}

static bool read_matcher(struct matchers *matchers, const char **at, struct error *error) {
    struct matcher *matcher = xalloc(1, sizeof *matcher);
    matcher->next = matchers->first;
    matchers->first = matcher;

    matcher->name = read_token(at, "=!~,\"");
    const char *sign = *at;
    const bool pattern = text_starts(sign, "=~") || text_starts(sign, "!~");
    matcher->negated = *sign == '!';
    if (matcher->name == NULL || *matcher->name == '\0' || strpbrk(matcher->name, " \t") != NULL ||
        !(pattern || *sign == '=' || text_starts(sign, "!=")) || text_starts(sign, "=="))
        return fail(error, EX_CONFIG, "a matcher is a name, one of = != =~ !~, and a value");
    *at += pattern || matcher->negated ? 2 : 1;
    matcher->value = read_token(at, ",\"");
    if (matcher->value == NULL)
        return fail(error, EX_CONFIG, "a quote is not closed");
    if (**at != ',' && **at != '\0')
        return fail(error, EX_CONFIG, "matchers need a comma between them");
    matcher->is_pattern =
        pattern && pattern_compile(&matcher->pattern, matcher->value, PATTERN_WHOLE, error);
    return matcher->is_pattern == pattern;
}

bool matchers_add(struct matchers *matchers, const char *text, struct error *error) {
    AUTO_FREE char *copy = xstrdup(text);
    char *inner = text_trim(copy);
    if (*inner == '{') {
        if (!text_ends(inner, "}"))
            return fail(error, EX_CONFIG, "a brace is not closed");
        inner[strlen(inner) - 1] = '\0';
        inner++;
    }
    for (const char *at = inner; *(at += strspn(at, ", \t")) != '\0';) {
        if (!read_matcher(matchers, &at, error))
            return false;
    }
    return true;
}

void matchers_add_key(struct matchers *matchers, const struct config_section *section,
                      const char *key) {
    struct error impossible; /* They were checked when the file was read. */
    config_foreach_value (entry, section, key) {
        matchers_add(matchers, entry->value, &impossible);
    }
}

const char *matcher_subject(const json_t *record, const char *name) {
    const json_t *labels = json_object_get(record, "labels");
    if (text_starts(name, "labels."))
        return field_text(labels, name + strlen("labels."));
    if (!text_among(name, OWN_FIELDS) && json_object_get(labels, name) != NULL)
        return field_text(labels, name);
    const json_t *verdict = json_object_get(record, "verdict");
    return field_text(json_object_get(verdict, name) != NULL ? verdict : record, name);
}

/* The same choice as matcher_subject makes. */
static const struct node *scanned_subject(const struct node *record, const char *name) {
    const struct node *labels = node_get(record, "labels");
    if (text_starts(name, "labels."))
        return node_get(labels, name + strlen("labels."));
    const struct node *found = node_get(labels, name);
    if (found != NULL && !text_among(name, OWN_FIELDS))
        return found;
    found = node_get(node_get(record, "verdict"), name);
    return found != NULL ? found : node_get(record, name);
}

static bool holds_for(const struct matcher *matcher, const char *subject) {
    const bool same = matcher->is_pattern ? regexec(&matcher->pattern, subject, 0, NULL, 0) == 0
                                          : text_is(subject, matcher->value);
    return same != matcher->negated;
}

bool matchers_hold(const struct matchers *matchers, const json_t *record) {
    const struct matcher *matcher = matchers->first;
    while (matcher != NULL && holds_for(matcher, matcher_subject(record, matcher->name)))
        matcher = matcher->next;
    return matcher == NULL;
}

bool matchers_hold_scanned(const struct matchers *matchers, const struct node *record) {
    for (const struct matcher *matcher = matchers->first; matcher != NULL;
         matcher = matcher->next) {
        const struct node *value = scanned_subject(record, matcher->name);
        AUTO_FREE char *subject = node_is(value, NODE_STRING) ? node_text(value) : NULL;
        if (!holds_for(matcher, subject != NULL ? subject : ""))
            return false;
    }
    return true;
}
