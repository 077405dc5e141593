/*
 * The MongoDB shell takes JavaScript, of which one form is followed: a chain of properties and
 * listed methods from db, rs or sh, with nothing but data for arguments.
 */
#include "guard/language.h"

#include "base/text.h"
#include "guard/judge.h"

/* Returns where the closing parenthesis is, or NULL. */
static const char *skip_data(const char *at) {
    while (*(at += strspn(at, " {}[],:0123456789-.$")) != ')') {
        const struct span name = {at, name_length(at)};
        if (*at == '"' || *at == '\'') {
            const char quote = *at++;
            at += strcspn(at, quote == '"' ? "\"\\\n" : "'\\\n");
            if (*at++ != quote)
                return NULL;
        } else if (name.length > 0 &&
                   (at[name.length + strspn(at + name.length, " ")] == ':' ||
                    span_is(name, "true") || span_is(name, "false") || span_is(name, "null"))) {
            at += name.length;
        } else {
            return NULL;
        }
    }
    return at;
}

bool mongo_reads(struct guard *guard, const char *script) {
    const bool rooted = shape_fits(script, "db.*|rs.*|sh.*", false);
    const char *at = rooted ? script + 2 : NULL;
    while (at != NULL && *at == '.') {
        AUTO_FREE char *name = xstrndup(at + 1, name_length(at + 1));
        at += 1 + strlen(name);
        if (*at != '(')
            continue;
        if (!policy_lists(guard->policy, "@mongo-methods", name))
            return refuse(guard, "%.40s() is not known to be a read; use find or stats", name);
        at = skip_data(at + 1);
        at = at != NULL ? at + 1 : NULL;
    }
    return (at != NULL && at[strspn(at, " ;")] == '\0') ||
           refuse(guard, "JavaScript cannot be checked; give one call such as db.stats(), "
                         "and filter its output with grep");
}
