#include "model/redact.h"

#include "base/pattern.h"
#include "base/text.h"
#include "base/utf8.h"
#include "json/field.h"

#include <stdlib.h>

/* Shorter ones would blank out ordinary words. */
enum { SHORTEST_SECRET = 6, LOOKAHEAD = 4096 };

#define SECRET_NAME                                                                                \
    "(pass(word|wd|phrase)|pwd|secret|token|(api|access|private|secret|account)key|[_-](key|pass)" \
    "|"                                                                                            \
    "credentials?|signature|authorization|cookie|dsn)([_-](base|id|hash|value))?"

#define FEW_WORDS "( [^[:space:]|;&]+){0,8}"
#define SHELL_WORD "(\"[^\"\n]*\"|'[^'\n]*'|[^[:space:]]+)"

#define SECRET_CUES "pass,pwd,secret,token,key,credential,sig,authorization,cookie,dsn"

/*
 * In each, the first group is kept and the rest of the match is the secret. Compiling them all
 * takes longer than a hook may, so each has cues, one of which is in every match, in some case.
 */
static const struct {
    const char *cues;
    const char *text;
} patterns[] = {
    {"", "(?i)^(key|pass|.*" SECRET_NAME ")$"}, /* For names; the rest are for text. */
    {"-----BEGIN ", "(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)([^-]|\n|-[^-])*"},
    {"://", "(://[^/:@[:space:]]*:)[^/[:space:]]*@"},
    {" -u, --user", "( (-u|--user)[ =][^:[:space:]]+:)[^[:space:]]+"},
    {"mysql,mariadb", "(\\b(mysql|mariadb)-?(dump|admin)?" FEW_WORDS " -p)" SHELL_WORD},
    {"sshpass ,redis-cli , login ",
     "(sshpass -p ?|redis-cli" FEW_WORDS " -a | login" FEW_WORDS " -p )" SHELL_WORD},
    {"<", "(?i)(<[a-z_:-]*" SECRET_NAME ">)[^<]+"},
    {"bearer ,basic ", "(?i)(\\b(bearer|basic) +)[a-z0-9._~+/-]*[0-9=._][a-z0-9._~+/=-]{5,}"},
    {"authorization,cookie", "(?i)((authorization|cookie)[\"']? *[:=] *[\"']?)[^\"'\n]+"},
    {SECRET_CUES,
     "(?i)(" SECRET_NAME "\\\\?[\"']? *(=>|[:=]) *|--" SECRET_NAME " +|[?&](key|sig|sign)=)"
     "(\\\\?\"[^\"\n]*\"|'[^'\n]*'|[^[:space:]\"'&]+)"},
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

char *redact(struct redactor *redactor, const char *text, size_t limit) {
    struct buffer clean = {0};
    const size_t length = strnlen(text, limit + LOOKAHEAD + 1);
    buffer_add(&clean, text, utf8_fit(text, length, limit + LOOKAHEAD));
    for (size_t i = 0; i < redactor->secrets.count; i++) {
        if (strlen(redactor->secrets.items[i]) >= SHORTEST_SECRET)
            remove_text(&clean, redactor->secrets.items[i]);
    }
    for (size_t i = 1; i < COUNT(patterns); i++) {
        if (has_cue(buffer_text(&clean), patterns[i].cues))
            remove_shape(&clean, compiled(redactor, i));
    }
    if (clean.length > limit) {
        buffer_cut(&clean, utf8_fit(clean.data, clean.length, limit));
        buffer_add_text(&clean, " [...]");
    }
    return buffer_detach(&clean);
}

json_t *redact_tree(struct redactor *redactor, const json_t *tree) {
    if (json_is_string(tree)) {
        AUTO_FREE char *clean = redact(redactor, json_string_value(tree), SIZE_MAX / 2);
        return tree_string(clean);
    }
    json_t *copy = json_copy((json_t *)tree), *member;
    const char *key;
    for (size_t i = 0; i < json_array_size(copy); i++)
        json_array_set_new(copy, i, redact_tree(redactor, json_array_get(copy, i)));
    json_object_foreach (copy, key, member)
        json_object_set_new(copy, key, redact_tree(redactor, member));
    return copy;
}

bool redact_name_is_secret(struct redactor *redactor, const char *name) {
    return has_cue(name, SECRET_CUES) && regexec(compiled(redactor, 0), name, 0, NULL, 0) == 0;
}
