#include "dialect/condition.h"

#include "base/list.h"
#include "base/text.h"
#include "dialect/value.h"

#include <ctype.h>
#include <stdlib.h>

enum test { TEST_PRESENT, TEST_EXISTS, TEST_MATCHES };

struct clause {
    enum test test;
    bool negated;
    struct expression subject;
    struct list patterns;
};

void condition_release(struct condition *condition) {
    for (size_t i = 0; i < condition->count; i++) {
        expression_release(&condition->clauses[i].subject);
        list_release(&condition->clauses[i].patterns);
    }
    free(condition->clauses);
    *condition = (struct condition){0};
}

static bool accept_word(struct phrase *phrase, const char *word) {
    const char *at = phrase->at + strspn(phrase->at, " \t");
    if (!text_starts(at, word) || !isblank((unsigned char)at[strlen(word)]))
        return false;
    phrase->at = at + strlen(word);
    return true;
}

static bool parse_clause(struct clause *clause, struct phrase *phrase, struct error *error) {
    clause->negated = accept_word(phrase, "not");
    clause->test = accept_word(phrase, "has") ? TEST_EXISTS : TEST_PRESENT;
    if (!expression_parse(&clause->subject, phrase, error))
        return false;
    if (clause->test == TEST_EXISTS || !accept_word(phrase, "is"))
        return true;
    clause->test = TEST_MATCHES;
    clause->negated ^= accept_word(phrase, "not");
    const char *next = strstr(phrase->at, " and ");
    AUTO_FREE char *patterns =
        xstrndup(phrase->at, next != NULL ? (size_t)(next - phrase->at) : strlen(phrase->at));
    phrase->at += strlen(patterns);
    list_split(&clause->patterns, patterns, ",");
    for (size_t i = 0; i < clause->patterns.count; i++) {
        if (clause->patterns.items[i][0] == '"')
            return fail(error, EX_CONFIG, "the values after \"is\" are written without quotes");
    }
    return clause->patterns.count > 0 || fail(error, EX_CONFIG, "expected a value after \"is\"");
}

bool condition_parse(struct condition *condition, struct phrase phrase, struct error *error) {
    do {
        condition->clauses =
            xresize(condition->clauses, condition->count + 1, sizeof(struct clause));
        struct clause *clause = &condition->clauses[condition->count++];
        *clause = (struct clause){0};
        if (!parse_clause(clause, &phrase, error))
            return false;
    } while (accept_word(&phrase, "and"));
    return *phrase.at == '\0' ||
           fail(error, EX_CONFIG, "expected \"is VALUE\" or \"and\" before \"%s\"", phrase.at);
}

bool condition_matches(const char *pattern, const char *text) {
    const char *after_star = NULL, *retry = NULL;
    while (*text != '\0') {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (tolower((unsigned char)*pattern) == tolower((unsigned char)*text)) {
            pattern++;
            text++;
        } else if (after_star != NULL) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool passes(const struct clause *clause, const struct scope *scope, struct buffer *scratch) {
    if (clause->test != TEST_MATCHES) {
        const struct node *node = expression_node(&clause->subject, scope);
        return clause->test == TEST_EXISTS ? node != NULL : value_present(node);
    }
    buffer_clear(scratch);
    if (!expression_add(scratch, &clause->subject, scope))
        return false;
    for (size_t i = 0; i < clause->patterns.count; i++) {
        if (condition_matches(clause->patterns.items[i], buffer_text(scratch)))
            return true;
    }
    return false;
}

bool condition_holds(const struct condition *condition, const struct scope *scope,
                     struct buffer *scratch) {
    for (size_t i = 0; i < condition->count; i++) {
        if (passes(&condition->clauses[i], scope, scratch) == condition->clauses[i].negated)
            return false;
    }
    return true;
}
