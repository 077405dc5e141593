#include "notify/card.h"

#include "base/text.h"
#include "notify/look.h"
#include "press/action.h"
#include "press/platform.h"
#include "record/level.h"

static void add_verdict_commands(json_t *card) {
    const char *episode = field_text(card, "episode");
    if (*episode != '\0') {
        card_add_command(card, "hook-judge ack", episode, "");
        AUTO_BUFFER matchers = {0};
        action_add_matchers(&matchers, card);
        card_add_silence(card, matchers.data);
        card_add_command(card, "hook-judge rule", episode, "useful  # or noise");
    }
    card_add_command(card, "hook-ledger trace",
                     *episode != '\0' ? episode : field_text(card, "record"), "");
}

static bool fill_event(json_t *card, const json_t *event) {
    if (json_is_string(json_object_get(event, "held")))
        return false;
    const json_t *verdict = json_object_get(event, "verdict");
    const enum level importance = level_from_name(field_text(card, "importance"), LEVEL_MEDIUM);
    field_copy(card, event, "status");
    if (field_is(event, "status", "resolved")) {
        card_set_look(card, "recovery", "resolved", "good", field_text(event, "notice"));
        return true;
    }
    if (field_is(event, "status", "expired")) {
        card_set_look(card, "expiry", "expired", "plain", field_text(event, "notice"));
        return true;
    }
    card_add_section(card, "Why now", field_text(event, "notice"), false);
    card_set_look(card, "verdict", level_name(importance),
                  importance >= LEVEL_HIGH     ? "urgent"
                  : importance == LEVEL_MEDIUM ? "warning"
                                               : "plain",
                  field_text(event, "body"));
    if (!field_is(verdict, "summary", field_text(event, "title")))
        card_add_section(card, "Summary", field_text(verdict, "summary"), false);
    AUTO_BUFFER note = {0};
    if (!field_is(event, "level", level_name(importance)) && *field_text(event, "level") != '\0')
        buffer_printf(&note, "The sender called it %.16s. ", field_text(event, "level"));
    if (*field_text(verdict, "degraded") != '\0')
        buffer_printf(&note, "Judged by rule: %s.", field_text(verdict, "degraded"));
    card_set(card, "note", note.length > 0 ? text_trim(note.data) : "", TEXT_LIMIT);
    add_verdict_commands(card);
    return true;
}

static bool fill_ack(json_t *card, const json_t *ack) {
    AUTO_FREE char *text = xformat("%s is on it.", field_text(ack, "actor"));
    card_set_look(card, "ack", "acknowledged", "plain", text);
    card_add_section(card, "Reason", field_text(ack, "reason"), false);
    return true;
}

/* The name is the person's own choice, so the platform's id goes with it. */
static char *name_presser(const json_t *record) {
    const char *actor = field_text(record, "actor"), *name = field_text(record, "actor_name");
    return *name != '\0' ? xformat("%s (%s)", name, actor) : xstrdup(actor);
}

static bool fill_refusal(json_t *card, const json_t *reject) {
    AUTO_FREE char *person = name_presser(reject);
    AUTO_FREE char *title = xformat("The button that %s pressed did nothing", person);
    card_set_look(card, "notice", "refused", "warning", field_text(reject, "reason"));
    card_set(card, "title", title, TITLE_LIMIT);
    card_add_section(card, "The alert", field_text(reject, "title"), false);
    return *field_text(reject, "channel") != '\0' && *field_text(reject, "actor") != '\0' &&
           *field_text(reject, "reason") != '\0';
}

/* A press on a proposal is answered by the card of its approval or its execution. */
static bool fill_press(json_t *card, const json_t *press) {
    const struct action *action = action_find(field_text(press, "action"));
    if (action == NULL || action->on_proposal || !platform_is_mute(field_text(press, "actor")))
        return false;
    AUTO_FREE char *person = name_presser(press);
    AUTO_BUFFER label = {0};
    action_add_label(&label, action, press);
    AUTO_FREE char *text = xformat("%s pressed \"%s\". %s", person, label.data, action->done);
    card_set_look(card, "confirmation", "noted", "plain", text);
    return true;
}

/* The token goes in a command, since those are shown whole, verbatim, in even the plainest card. */
static bool fill_checkpoint(json_t *card, const json_t *checkpoint) {
    card_set_look(card, "checkpoint", "checkpoint",
                  field_integer(checkpoint, "faults") > 0 ? "warning" : "plain",
                  field_text(checkpoint, "summary"));
    card_add_command(card, "hook-ledger verify", field_text(checkpoint, "token"), "");
    return *field_text(checkpoint, "token") != '\0';
}

json_t *card_for(const json_t *record) {
    static const struct {
        const char *kind;
        bool (*fill)(json_t *card, const json_t *record);
    } fillers[] = {
        {"event", fill_event},
        {"report", card_fill_report},
        {"proposal", card_fill_proposal},
        {"approval", card_fill_approval},
        {"execution", card_fill_execution},
        {"verification", card_fill_verification},
        {"ack", fill_ack},
        {"press", fill_press},
        {"reject", fill_refusal},
        {"checkpoint", fill_checkpoint},
    };
    for (size_t i = 0; i < COUNT(fillers); i++) {
        if (!field_is(record, "kind", fillers[i].kind))
            continue;
        json_auto_t *card = card_blank(id_derive(field_text(record, "id"), "card").text, record);
        return fillers[i].fill(card, record) ? json_incref(card) : NULL;
    }
    return NULL;
}

bool card_is(const json_t *card, const char *kinds) {
    return text_among(field_text(card, "kind"), kinds);
}

bool card_is_answer(const json_t *card) {
    return card_is(card, "endorsement rejection execution verification ack confirmation") ||
           json_object_get(card, "question") != NULL || json_object_get(card, "rejection") != NULL;
}

bool card_is_finding(const json_t *card) {
    return field_is(card, "kind", "report") && *field_text(card, "role") != '\0';
}
