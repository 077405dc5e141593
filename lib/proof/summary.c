/* The files of an export that are for reading: its summary, and each signature laid out plainly. */
#include "proof/exhibit.h"

#include "approve/export.h"
#include "base/text.h"
#include "proof/bundle.h"
#include "proof/walk.h"
#include "record/story.h"

#include <stdarg.h>

#define DETAIL "      "

static long long position_of(const struct exhibit *exhibit, const json_t *act) {
    return field_integer(exhibit->positions, field_text(act, "id"));
}

static void add_counts(struct buffer *out, const char *heading, json_t *counts) {
    buffer_printf(out, "%s: %s", heading, json_object_size(counts) == 0 ? "none" : "");
    walk_add_counts(out, counts);
    buffer_add_text(out, ".\n");
}

static void add_heading(struct buffer *out, const struct exhibit *exhibit, const json_t *scope) {
    const char *since = field_text(scope, "since"), *until = field_text(scope, "until");
    if (json_object_get(scope, "episodes") != NULL)
        text_add_line(out, "The story of %s", field_text(scope, "subject"));
    else
        text_add_line(out, "The period from %s until %s",
                      *since != '\0' ? since : "the first record",
                      *until != '\0' ? until : field_text(scope, "at"));
    text_add_line(out, "Exported from %s at %s, by %s.", field_text(scope, "host"),
                  field_text(scope, "at"), field_text(scope, "actor"));
    text_add_line(out, "The node's key is %s.", field_text(scope, "key"));
    add_counts(out, "Records", exhibit->kinds);
    add_counts(out, "Pruned, so that only their entries are here", exhibit->pruned);
}

static void add_roster(struct buffer *out, const json_t *act) {
    AUTO_LIST lines = {0};
    AUTO_LIST names = {0};
    const char *name;
    json_t *actors;
    list_split(&lines, field_text(act, "signers"), "\n");
    for (size_t i = 0; i < lines.count; i++)
        list_add_part(&names, lines.items[i], strcspn(lines.items[i], " \t"));
    json_object_foreach (json_object_get(act, "approvers"), name, actors) {
        if (json_array_size(actors) > 0)
            list_add(&names, name);
    }
    AUTO_FREE char *joined = list_join(&names, ", ");
    text_add_line(out, DETAIL "who could %s that day: %s",
                  field_is(act, "proof", "press") ? "press" : "sign",
                  names.count > 0 ? joined : "that was not recorded");
}

static void add_signature(struct buffer *out, const struct exhibit *exhibit, const json_t *act) {
    if (field_is(act, "proof", "press"))
        text_add_line(out, DETAIL "by a button, as %s; only the node signed for that",
                      field_text(act, "via"));
    else
        text_add_line(out, DETAIL "with the key %s", field_text(act, "key"));
    add_roster(out, act);
    text_add_line(out, DETAIL "the proof is in fixes/%lld", position_of(exhibit, act));
}

static void add_steps(struct buffer *out, const json_t *steps) {
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        buffer_printf(out, DETAIL "%zu. ", i + 1);
        story_add_command(out, json_object_get(step, "argv"));
        if (field_is(step, "state", "ran"))
            text_add_line(out, "  (on %s, exit %lld)", field_text(step, "host"),
                          (long long)field_integer(step, "exit"));
        else
            text_add_line(out, "  (on %s%s%s)", field_text(step, "host"),
                          *field_text(step, "state") != '\0' ? ", " : "",
                          field_text(step, "state"));
    }
}

static void add_sequel(struct buffer *out, const struct exhibit *exhibit, const json_t *act) {
    const char *at = field_text(act, "at"), *reason = field_text(act, "reason");
    const json_t *held = json_object_get(act, "held");
    if (field_is(act, "kind", "approval"))
        text_add_line(out, "  %s %s by %s", at, field_text(act, "decision"),
                      field_text(act, "actor"));
    else if (field_is(act, "kind", "execution"))
        text_add_line(out, "  %s run: %s", at, field_text(act, "outcome"));
    else
        text_add_line(out, "  %s %s", at,
                      json_is_true(held)    ? "it held"
                      : json_is_false(held) ? "it did NOT hold"
                                            : "whether it held is not known");
    if (exhibit_is_signed(act))
        add_signature(out, exhibit, act);
    add_steps(out, json_object_get(act, "steps"));
    if (*reason != '\0')
        text_add_line(out, DETAIL "%s", reason);
}

static void add_fix(struct buffer *out, const struct exhibit *exhibit, const char *id,
                    const json_t *sequels) {
    const json_t *proposal = exhibit_act(exhibit, "proposal", id);
    const json_t *first = json_array_get(sequels, 0);
    buffer_add_byte(out, '\n');
    text_add_line(out, "%s (episode %s, proposal %s)", field_text(first, "title"),
                  field_text(first, "episode"), id);
    if (proposal != NULL)
        text_add_line(out, "  %s proposed", field_text(proposal, "at"));
    add_steps(out, json_object_get(proposal, "steps"));
    for (size_t i = 0; i < json_array_size(sequels); i++)
        add_sequel(out, exhibit, json_array_get(sequels, i));
}

/* All but the fixes that were decided. */
static void add_other_act(struct buffer *out, const struct exhibit *exhibit, const json_t *act) {
    const char *at = field_text(act, "at"), *actor = field_text(act, "actor");
    const char *id = field_text(act, "id");
    if (field_is(act, "kind", "proposal") && json_object_get(exhibit->sequels, id) == NULL) {
        text_add_line(out, "  %s proposed, and not decided here: %s (%s)", at,
                      field_text(act, "title"), id);
    } else if (field_is(act, "kind", "plan") && exhibit_is_signed(act)) {
        text_add_line(out, "  %s a plan, for an agent to carry out, signed by %s", at, actor);
        add_signature(out, exhibit, act);
        text_add_indented(out, DETAIL "| ", field_text(act, "statement"));
    } else if (field_is(act, "kind", "freeze")) {
        text_add_line(out, "  %s %s %s all fixes", at, actor,
                      json_is_true(json_object_get(act, "frozen")) ? "froze" : "thawed");
    } else if (field_is(act, "kind", "access")) {
        text_add_line(out, "  %s %s %s the token of %s", at, actor, field_text(act, "action"),
                      field_text(act, "holder"));
    } else if (field_is(act, "kind", "prune")) {
        text_add_line(out, "  %s %s pruned records from before %s", at, actor,
                      field_text(act, "before"));
    }
}

static void add_summary(struct buffer *out, const struct exhibit *exhibit, const json_t *scope) {
    AUTO_BUFFER others = {0};
    const char *id;
    json_t *value;
    add_heading(out, exhibit, scope);
    buffer_printf(out, "\nFIXES THAT WERE DECIDED: %zu\n", json_object_size(exhibit->sequels));
    json_object_foreach (exhibit->sequels, id, value) {
        add_fix(out, exhibit, id, value);
    }
    json_object_foreach (exhibit->acts, id, value) {
        add_other_act(&others, exhibit, value);
    }
    if (others.length > 0)
        buffer_printf(out, "\nOTHER ACTS\n\n%s", others.data);
    if (json_object_size(exhibit->episodes) > 0)
        buffer_printf(out, "\nEPISODES%s\n\n",
                      exhibit->more_episodes ? " (THE FIRST OF THEM)" : "");
    json_object_foreach (exhibit->episodes, id, value) {
        text_add_line(out, "  %s %s (%s; %s at %s)", field_text(value, "at"),
                      field_text(value, "title"), id, field_text(value, "status"),
                      field_text(value, "last_at"));
    }
}

static void add_proof(json_t *files, const struct exhibit *exhibit, const json_t *act) {
    json_auto_t *proof =
        export_files(act, exhibit_act(exhibit, "proposal", field_text(act, "proposal")));
    const char *name;
    json_t *text;
    if (*field_text(act, "signers") != '\0')
        field_set_text(proof, "allowed_signers", field_text(act, "signers"));
    json_object_foreach (proof, name, text) {
        AUTO_FREE char *path = xformat("fixes/%lld/%s", position_of(exhibit, act), name);
        json_object_set(files, path, text);
    }
}

json_t *exhibit_files(const struct exhibit *exhibit, const json_t *scope) {
    json_t *files = json_object(), *act;
    AUTO_BUFFER summary = {0};
    const char *id;
    add_summary(&summary, exhibit, scope);
    field_set_text(files, BUNDLE_SUMMARY, summary.data);
    json_object_foreach (exhibit->acts, id, act) {
        if (exhibit_is_signed(act))
            add_proof(files, exhibit, act);
    }
    return files;
}
