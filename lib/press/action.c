#include "press/action.h"

#include "base/clock.h"
#include "base/text.h"
#include "json/field.h"

static const struct action actions[] = {
    {.name = "ack",
     .letter = 'a',
     .label = "Acknowledge",
     .effect = "Says that someone is on it. Reminders and escalation stop until it ends.",
     .done = "Acknowledged.",
     .command_before = "hook-judge ack"},
    {.name = "silence",
     .letter = 's',
     .label = "Silence",
     .effect = "Keeps this one alert from people. If it still fires afterwards, it comes back.",
     .done = "Silenced.",
     .asks = "Why? (optional)",
     .command_before = "hook-judge silence"},
    {.name = "useful",
     .letter = 'u',
     .label = "Useful",
     .effect = "Records that this alert was worth a person's attention.",
     .done = "Recorded as useful.",
     .command_before = "hook-judge rule",
     .command_after = "useful",
     .outlives_episode = true},
    {.name = "noise",
     .letter = 'n',
     .label = "Noise",
     .effect = "Records that this alert was not worth a person's attention. It silences nothing.",
     .done = "Recorded as noise.",
     .command_before = "hook-judge rule",
     .command_after = "noise",
     .outlives_episode = true},
    {.name = "follow-up",
     .letter = 'f',
     .label = "Follow up",
     .effect = "Has the investigator look again, read-only, and send a new report.",
     .done = "The investigator has been asked to look again.",
     .asks = "What should it find out? (optional)",
     .command_before = "hook-probe follow",
     .command_after = "'What has changed?'",
     .outlives_episode = true},
    {.name = "approve",
     .letter = 'y',
     .label = "Approve",
     .effect = "Runs these steps, once.",
     .done = "Approved. A card will say how the fix went.",
     .command_before = "hook-approve approve --key ~/.ssh/id_ed25519",
     .on_proposal = true},
    {.name = "reject",
     .letter = 'r',
     .label = "Reject",
     .effect = "These steps will never run, and the alert goes back to people.",
     .done = "Rejected. It will never run.",
     .asks = "Why? (optional)",
     .command_before = "hook-approve reject",
     .on_proposal = true},
};

const struct action *action_find(const char *name) {
    for (size_t i = 0; i < COUNT(actions); i++) {
        if (text_is(actions[i].name, name))
            return &actions[i];
    }
    return NULL;
}

const struct action *action_of_letter(char letter) {
    for (size_t i = 0; i < COUNT(actions); i++) {
        if (actions[i].letter == letter)
            return &actions[i];
    }
    return NULL;
}

void action_add_label(struct buffer *out, const struct action *action, const json_t *terms) {
    const size_t episodes = json_array_size(json_object_get(terms, "episodes"));
    buffer_add_text(out, action->label);
    if (text_is(action->name, "silence"))
        buffer_printf(out, " %s", duration_format(field_integer(terms, "silence_ms")).text);
    else if (episodes > 1)
        buffer_printf(out, " all %zu", episodes);
}

void action_add_matcher(struct buffer *out, const char *name, const char *value) {
    buffer_printf(out, "%s=\"", name);
    for (const char *at = value; *at != '\0'; at++) {
        if (strchr("\"\\\n", *at) != NULL)
            buffer_add_byte(out, '\\');
        buffer_add(out, *at == '\n' ? "n" : at, 1);
    }
    buffer_add_byte(out, '"');
}

/* The rule too, since a source that sends no recoveries may give several rules one fingerprint. */
void action_add_matchers(struct buffer *out, const json_t *alert) {
    const char *identity = *field_text(alert, "fingerprint") != '\0' ? "fingerprint" : "title";
    action_add_matcher(out, "source", field_text(alert, "source"));
    buffer_add_text(out, ", ");
    action_add_matcher(out, identity, field_text(alert, identity));
    if (*field_text(alert, "rule") != '\0') {
        buffer_add_text(out, ", ");
        action_add_matcher(out, "rule", field_text(alert, "rule"));
    }
}
