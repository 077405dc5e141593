#include "learn/verb.h"

#include "base/text.h"
#include "base/user.h"
#include "cli/records.h"
#include "json/field.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool verb_choose(const struct learner *learner, const char *verb, const struct subverb *table,
                 struct error *error) {
    struct learner rest = *learner;
    const char *name = *rest.words != NULL ? *rest.words++ : table->name;
    size_t count = 0;
    while (rest.words[count] != NULL)
        count++;
    AUTO_LIST names = {0};
    for (; table->name != NULL; table++) {
        list_add(&names, table->name);
        if (!text_is(table->name, name))
            continue;
        if (count < table->least || count > table->most)
            return fail(error, EX_USAGE, "usage: %s %s %s%s", program_invocation_short_name, verb,
                        name, table->synopsis);
        return table->run(&rest, error);
    }
    AUTO_FREE char *known = list_join(&names, ", ");
    return fail(error, EX_USAGE, "%s: \"%s\" is not one of: %s", verb, name, known);
}

static void tell_revision(struct buffer *out, const json_t *revision) {
    const char *path = field_text(revision, "path"), *text = field_text(revision, "text");
    if (field_is(revision, "action", "accept-suggestion"))
        text_add_line(out, "Added to %s: %s", path, text);
    else if (field_is(revision, "action", "drop-suggestion"))
        text_add_line(out, "Dropped, and will not be offered again: %s", text);
    else if (field_is(revision, "action", "drop-draft"))
        text_add_line(out, "Dropped the draft %s.", field_text(revision, "target"));
    else
        text_add_line(out, "Wrote %s.", path);
    if (field_integer(revision, "kept") > 0)
        text_add_line(out, "What it replaced is kept as version %lld.",
                      (long long)field_integer(revision, "kept"));
}

/* These verbs are often run through sudo, where "root" would say nothing. */
char *verb_actor(void) {
    AUTO_FREE char *user = user_name(getuid());
    const char *caller = getuid() == 0 ? getenv("SUDO_USER") : NULL;
    return caller != NULL && *caller != '\0' ? xformat("%s (as %s)", caller, user) : xstrdup(user);
}

bool verb_revise(const struct learner *learner, verb_change *change, const char *target,
                 const char *detail, struct error *error) {
    if (learner->ledger == NULL)
        return fail(error, EX_NOINPUT, "there is no ledger in %s", learner->config->state);
    AUTO_FREE char *actor = verb_actor();
    json_auto_t *records = json_array();
    const struct reviser reviser = {
        .ledger = learner->ledger, .config = learner->config, .actor = actor, .records = records};
    if (!change(&reviser, target, detail, error) || !ledger_commit(learner->ledger, error))
        return false;
    records_print(learner->text, records, tell_revision, NULL);
    return true;
}
