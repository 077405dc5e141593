/* The policy as the judge sees it. hookline-policy(5) says what each word of a rule means. */
#pragma once

#include "base/digest.h"
#include "guard/arena.h"
#include "guard/guard.h"

enum { MOST_PATH_WORDS = 6, POLICY_BUCKETS = 2048, ANY_NUMBER = -1 };

enum option_value { VALUE_NONE, VALUE_REQUIRED, VALUE_ATTACHED };

struct option_rule {
    const char *names;   /* A pattern, or "-[abc]" for several letters. */
    const char *pattern; /* What its value must fit, or NULL. */
    enum option_value value;
    bool refused;
    struct option_rule *next;
};

enum trait {
    TRAIT_SHARED = 1 << 0, /* Allows nothing; lends its words to the rules under its path. */
    TRAIT_ANY_OPTION = 1 << 1,
    TRAIT_OPERANDS = 1 << 2,
    TRAIT_SINGLE_DASH = 1 << 3,
    TRAIT_ORDERED = 1 << 4,
    TRAIT_LEADING = 1 << 5,
    TRAIT_ANY_CASE = 1 << 6,
    TRAIT_NEVER = 1 << 7,
    TRAIT_EXPORT = 1 << 8,
    TRAIT_ALONE = 1 << 9, /* Borrows nothing from shared rules. */
};

struct rule {
    const char *names;
    const char *path[MOST_PATH_WORDS]; /* Patterns for the subcommands. */
    size_t path_length;
    unsigned traits;
    struct option_rule *options;
    int most_operands;
    const char *first, *each, *input, *needs, *runs, *prints, *hint; /* Each may be NULL. */
};

/* One name of one rule. */
struct rule_link {
    const char *name;
    size_t length;
    const struct rule *rule;
    struct rule_link *next;
};

struct policy {
    struct arena arena;
    struct digest_text digest;
    bool for_work; /* It lists changes as well as reads. */
    struct rule_link *buckets[POLICY_BUCKETS];
};

/* The rules that bear a name, the last written first. Those for variables all bear "$". */
#define policy_foreach(link, policy, name)                                                         \
    for (const struct rule_link *link = policy_next(policy, name, NULL); (link) != NULL;           \
         (link) = policy_next(policy, name, link))

const struct rule_link *policy_next(const struct policy *policy, const char *name,
                                    const struct rule_link *after);

/* Whether a list such as "@sql-functions" has a word, in any case. */
bool policy_lists(const struct policy *policy, const char *list, const char *word);

void policy_add(struct policy *policy, const char *name, size_t length, const struct rule *rule);

/* Cuts up text, which must last as long as the policy. Errors name the path and the line. */
bool policy_parse(struct policy *policy, const char *path, char *text, struct error *error);
