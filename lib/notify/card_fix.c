/* The cards of a fix, from its proposal to its proof. */
#include "notify/look.h"

#include "record/story.h"

#define APPROVE_COMMAND "hook-approve approve --key ~/.ssh/id_ed25519"

static void add_step(json_t *card, const char *heading, const json_t *step) {
    AUTO_BUFFER command = {0};
    story_add_command(&command, json_object_get(step, "argv"));
    card_add_section(card, heading, buffer_text(&command), true);
}

bool card_fill_proposal(json_t *card, const json_t *proposal) {
    const json_t *steps = json_object_get(proposal, "steps");
    card_set_look(card, "proposal", "proposal", "warning",
                  "Nothing runs until a person approves it.");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        AUTO_FREE char *heading = xformat("Step %zu, on %s", i + 1, field_text(step, "host"));
        add_step(card, heading, step);
        card_add_section(card, "Risk", field_text(step, "risk"), false);
        card_add_section(card, "Blast radius", field_text(step, "blast_radius"), false);
        card_add_section(card, "Undo", field_text(step, "undo"), false);
    }
    card_add_command(card, APPROVE_COMMAND, field_text(proposal, "id"), "");
    card_add_command(card, "hook-approve reject", field_text(proposal, "id"), "");
    return true;
}

static bool fill_endorsement(json_t *card, const json_t *approval) {
    AUTO_FREE char *text =
        xformat("%s approved the proposed fix. It runs if a second person does so before %s.",
                field_text(approval, "actor"), field_text(approval, "expires"));
    card_set_look(card, "endorsement", "needs a second person", "warning", text);
    card_add_section(card, "Note", field_text(approval, "note"), false);
    card_add_command(card, "hook-approve show", field_text(approval, "proposal"), "");
    card_add_command(card, APPROVE_COMMAND, field_text(approval, "proposal"), "");
    return true;
}

/* The approval that lets a fix run needs no card of its own: its execution names the person. */
bool card_fill_approval(json_t *card, const json_t *approval) {
    if (field_is(approval, "decision", "endorsed"))
        return fill_endorsement(card, approval);
    AUTO_FREE char *text = xformat("%s rejected the proposed fix. The alert still needs a person.",
                                   field_text(approval, "actor"));
    card_set_look(card, "rejection", "fix rejected", "warning", text);
    card_add_section(card, "Reason", field_text(approval, "reason"), false);
    return field_is(approval, "decision", "rejected");
}

static char *say_who_approved(const json_t *execution) {
    const char *first = field_text(execution, "endorsed_by");
    return xformat(field_is(execution, "proof", "press") ? "Approved by %s with a button%s%s."
                                                         : "Signed by %s%s%s.",
                   field_text(execution, "actor"), *first != '\0' ? ", and approved first by " : "",
                   first);
}

static const char *say_what_follows(const json_t *execution) {
    if (field_is(execution, "outcome", "done"))
        return "It counts as held once the alert ends.";
    return json_is_true(json_object_get(execution, "still_waiting"))
               ? "Nothing ran, and the proposal still waits."
               : "It will not be run again.";
}

bool card_fill_execution(json_t *card, const json_t *execution) {
    const bool done = field_is(execution, "outcome", "done");
    AUTO_FREE char *who = say_who_approved(execution);
    AUTO_FREE char *text = xformat("%s %s", who, say_what_follows(execution));
    AUTO_FREE char *heading_of_card =
        xformat("fix %.16s", done ? "ran" : field_text(execution, "outcome"));
    card_set_look(card, "execution", heading_of_card, done ? "plain" : "urgent", text);
    card_add_section(card, "Why", field_text(execution, "reason"), false);
    if (json_is_true(json_object_get(execution, "still_waiting")))
        card_add_command(card, APPROVE_COMMAND, field_text(execution, "proposal"), "");
    const json_t *steps = json_object_get(execution, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        AUTO_FREE char *heading =
            field_is(step, "state", "ran")
                ? xformat("Step %zu, exit %lld", i + 1, (long long)field_integer(step, "exit"))
                : xformat("Step %zu, %s", i + 1, field_text(step, "state"));
        add_step(card, heading, step);
        if (field_integer(step, "exit") != 0)
            card_add_section(card, "It said", field_text(step, "errors"), true);
    }
    return true;
}

/* That a fix still holds after its quiet period is on record, but is no news. */
bool card_fill_verification(json_t *card, const json_t *verification) {
    const json_t *held = json_object_get(verification, "held");
    if (json_is_true(held) && *field_text(verification, "follows") != '\0')
        return false;
    const char *final_at = field_text(verification, "final_at");
    AUTO_FREE char *text =
        *final_at != '\0' ? xformat("%s. That is provisional: a card follows if it is back by %s.",
                                    field_text(verification, "reason"), final_at)
                          : xformat("%s.", field_text(verification, "reason"));
    if (*text >= 'a' && *text <= 'z')
        *text += 'A' - 'a';
    if (json_is_boolean(held))
        card_set_look(card, "verification", json_is_true(held) ? "fix held" : "fix did not hold",
                      json_is_true(held) ? "good" : "urgent", text);
    else
        card_set_look(card, "verification", "fix not proved", "plain", text);
    return true;
}
