#include "secret/redact.h"

#include "base/clock.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/utf8.h"
#include "secret/name.h"
#include "secret/named.h"
#include "json/field.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    SHORTEST_SECRET = 6, /* Shorter ones would blank out ordinary words. */
    LOOKAHEAD = 4096,
    VALUE_COST = 16, /* So that a mass of small values spends a tree's total too. */
};

#define FEW_WORDS "( [^[:space:]|;&]+){0,8}"
#define SHELL_WORD "(\"[^\"\n]*\"|'[^'\n]*'|[^[:space:]]+)"

/*
 * In each, the first group is kept and the rest of the match is the secret. Compiling them all
 * takes longer than a hook may, so each has cues, one of which is in every match, in some case.
 */
static const struct {
    const char *cues;
    const char *text;
} patterns[] = {
    {"-----BEGIN ,---- BEGIN ",
     "(----[- ]BEGIN [A-Za-z2 ]*(PRIVATE KEY|Static key)[A-Z1 ]*-----?)(-?([^-]|\n))*"},
    {"Private-Lines:", "(Private-Lines: [0-9]+)(\r?\n[-+ ]?[A-Za-z0-9+/=]+)+"},
    {"AGE-SECRET-KEY-", "(AGE-SECRET-KEY-)1[A-Z0-9]+"},
    {"://", "(://[^/:@[:space:]]*:)[^/[:space:]]*@"},
    {" -u, --user", "( (-u|--user)[ =][^:[:space:]]+:)[^[:space:]]+"},
    {"mysql,mariadb", "(\\b(mysql|mariadb)-?(dump|admin)?" FEW_WORDS " -p)" SHELL_WORD},
    {"sshpass ,redis-cli , login ",
     "(sshpass -p ?|redis-cli" FEW_WORDS " -a | login" FEW_WORDS " -p )" SHELL_WORD},
    {"bearer ,basic ", "(?i)(\\b(bearer|basic) +)[a-z0-9._~+/-]*[0-9=._][a-z0-9._~+/=-]{5,}"},
    {"authorization,cookie", "(?i)((authorization|cookie)[\"']? *[:=] *[\"']?)[^\"'\n]+"},
    {NULL, NULL}, /* The turn of named.h: after the patterns that take more of a line. */
    {"hooks.slack.,/api/webhooks/,api.telegram.",
     "(hooks\\.slack\\.com/services/|/api/webhooks/|api\\.telegram\\.org/bot)[^[:space:]\"']+"},
    {"sk-,k_live_,k_test_,ghp_,gho_,ghu_,ghs_,ghr_,github_pat_,glpat-,xox,whsec_,AIza,hf_,npm_,"
     "glsa_",
     "()\\b(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|whsec_|AIza|hf_|npm_|"
     "glsa_)[A-Za-z0-9_+/=-]{12,}"},
    {"AKIA,ASIA", "()\\b(AKIA|ASIA)[A-Z0-9]{16}"},
    /* A JWT. To insist on its dots would read a long word again from each "eyJ" in it. */
    {"eyJ", "()\\beyJ[A-Za-z0-9_.-]{18,}"},
};

struct shape {
    regex_t pattern;
    bool is_compiled;
};

void redactor_release(struct redactor *redactor) {
    for (size_t i = 0; redactor->shapes != NULL && i < COUNT(patterns); i++) {
        if (redactor->shapes[i].is_compiled)
            regfree(&redactor->shapes[i].pattern);
    }
    free(redactor->shapes);
    list_release(&redactor->secrets);
    redactor->shapes = NULL;
}

static const regex_t *compiled(struct redactor *redactor, size_t index) {
    if (redactor->shapes == NULL)
        redactor->shapes = xalloc(COUNT(patterns), sizeof *redactor->shapes);
    struct shape *shape = &redactor->shapes[index];
    struct error error;
    if (!shape->is_compiled &&
        !pattern_compile(&shape->pattern, patterns[index].text, PATTERN_LINE, &error)) {
        complain("%s", error.message);
        abort(); /* Nothing may leave unredacted, and the patterns are our own. */
    }
    shape->is_compiled = true;
    return &shape->pattern;
}

static bool has_cue(const char *text, const char *cues) {
    while (*cues != '\0') {
        char cue[32] = "";
        const size_t length = strcspn(cues, ",");
        memcpy(cue, cues, length);
        if (strcasestr(text, cue) != NULL)
            return true;
        cues += length + (cues[length] == ',');
    }
    return false;
}

void redactor_learn(struct redactor *redactor, const struct config *config,
                    const struct config_section *model) {
    struct error ignored; /* A secret that cannot be had cannot leak. */
    config_secrets(model, "key", &redactor->secrets, &ignored);
    config_secrets_at_hand(config, &redactor->secrets);
}

void redactor_learn_environment(struct redactor *redactor) {
    for (char **variable = environ; *variable != NULL; variable++) {
        const size_t length = strcspn(*variable, "=");
        AUTO_FREE char *name = xstrndup(*variable, length);
        if ((*variable)[length] == '=' && !text_among(name, "PWD OLDPWD") &&
            (secret_name_is(name) || text_ends(name, "KEY")))
            list_add(&redactor->secrets, *variable + length + 1);
    }
}

static void remove_text(struct buffer *text, const char *secret) {
    AUTO_FREE char *clean = text_replace(buffer_text(text), secret, REDACTED);
    buffer_clear(text);
    buffer_add_text(text, clean);
}

static void remove_shape(struct buffer *text, const regex_t *pattern) {
    struct buffer clean = {0};
    const char *at = buffer_text(text);
    for (regmatch_t groups[2];
         regexec(pattern, at, COUNT(groups), groups, 0) == 0 && groups[0].rm_eo > 0;
         at += groups[0].rm_eo)
        buffer_printf(&clean, "%.*s" REDACTED "%s", (int)groups[1].rm_eo, at,
                      at[groups[0].rm_eo - 1] == '@' ? "@" : "");
    buffer_add_text(&clean, at);
    buffer_release(text);
    *text = clean;
}

static void remove_named(struct buffer *text) {
    struct buffer clean = {0};
    secret_sweep(&clean, buffer_text(text), text->length, named_secret_after);
    buffer_release(text);
    *text = clean;
}

char *redact(struct redactor *redactor, const char *text, size_t limit) {
    struct buffer clean = {0};
    const size_t length = strnlen(text, limit + LOOKAHEAD + 1);
    buffer_add(&clean, text, utf8_fit(text, length, limit + LOOKAHEAD));
    for (size_t i = 0; i < redactor->secrets.count; i++) {
        if (strlen(redactor->secrets.items[i]) >= SHORTEST_SECRET)
            remove_text(&clean, redactor->secrets.items[i]);
    }
    for (size_t i = 0; i < COUNT(patterns); i++) {
        if (patterns[i].text == NULL)
            remove_named(&clean);
        else if (has_cue(buffer_text(&clean), patterns[i].cues))
            remove_shape(&clean, compiled(redactor, i));
    }
    if (clean.length > limit) {
        buffer_cut(&clean, utf8_fit(clean.data, clean.length, limit));
        buffer_add_text(&clean, " [...]");
    }
    return buffer_detach(&clean);
}

struct copying {
    struct redactor *redactor;
    struct redact_bounds left;
};

static char *copy_text(struct copying *copying, const char *text) {
    struct redact_bounds *left = &copying->left;
    char *clean = redact(copying->redactor, text, MIN(left->text, left->total));
    const bool is_late = left->deadline != 0 && clock_elapsed() >= left->deadline;
    left->total -= is_late ? left->total : MIN(left->total, strlen(clean));
    return clean;
}

static json_t *copy_value(struct copying *copying, const json_t *value);

static json_t *copy_object(struct copying *copying, const json_t *object) {
    json_t *clean = json_object(), *member;
    const char *key;
    json_object_foreach ((json_t *)object, key, member) {
        if (copying->left.total == 0)
            break;
        const bool checks = copying->left.checks_keys;
        AUTO_FREE char *name = checks ? copy_text(copying, key) : NULL;
        json_object_set_new(clean, checks ? name : key,
                            checks && secret_name_is(key) ? json_string(REDACTED)
                                                          : copy_value(copying, member));
    }
    return clean;
}

static json_t *copy_value(struct copying *copying, const json_t *value) {
    struct redact_bounds *left = &copying->left;
    left->total -= MIN(left->total, VALUE_COST);
    if (json_is_object(value))
        return copy_object(copying, value);
    if (json_is_string(value)) {
        AUTO_FREE char *clean = copy_text(copying, json_string_value(value));
        return tree_string(clean);
    }
    if (!json_is_array(value))
        return json_copy((json_t *)value);
    json_t *clean = json_array();
    for (size_t i = 0; i < json_array_size(value) && i < left->items && left->total > 0; i++)
        json_array_append_new(clean, copy_value(copying, json_array_get(value, i)));
    return clean;
}

static size_t or_unbounded(size_t bound) {
    return bound != 0 ? bound : SIZE_MAX / 2;
}

json_t *redact_tree_within(struct redactor *redactor, const json_t *tree,
                           struct redact_bounds bounds) {
    bounds.text = or_unbounded(bounds.text);
    bounds.items = or_unbounded(bounds.items);
    bounds.total = or_unbounded(bounds.total);
    return copy_value(&(struct copying){redactor, bounds}, tree);
}

json_t *redact_tree(struct redactor *redactor, const json_t *tree) {
    return redact_tree_within(redactor, tree, (struct redact_bounds){0});
}
