#include "judge/gate.h"

void gates_note(struct passage *passage, const char *gate, bool holds) {
    if (passage->held != NULL)
        return;
    json_t *entry = json_object();
    field_set_text(entry, "gate", gate);
    field_set_text(entry, "result", holds ? "held" : "pass");
    if (holds && passage->held_by.text[0] != '\0')
        field_set_text(entry, "by", passage->held_by.text);
    if (holds && passage->held_until > 0)
        field_set_text(entry, "until", time_format(passage->held_until).text);
    json_array_append_new(passage->gates, entry);
    if (holds)
        passage->held = gate;
}

/* A sender can refire with its old starting time, so lateness is believed only for a while. */
static bool is_late_firing(const struct passage *passage) {
    const struct episode *previous = passage->previous;
    const bool recovered = previous->state == EPISODE_RECOVERED
                               ? clock_now() - previous->closed_at < passage->judge->late
                               : previous->state == EPISODE_OPEN && previous->flap == FLAP_RESTING;
    return recovered && passage->started_at > 0 && passage->started_at <= previous->started_at &&
           level_from_name(field_text(passage->event, "level"), LEVEL_MEDIUM) <= previous->level;
}

/* While something holds an episode, its restatements go on to that gate, which may have opened. */
static bool is_repeat(const struct passage *passage) {
    return !passage->opens && !passage->level_rose && !passage->raised &&
           passage->episode->flap != FLAP_RESTING && passage->episode->held_by.text[0] == '\0';
}

static bool is_flapping_firing(const struct passage *passage) {
    return passage->episode->flap != FLAP_NONE && passage->episode->announced_at > 0 &&
           !passage->level_rose && passage->episode->held_by.text[0] == '\0';
}

static bool is_acked(const struct passage *passage) {
    return passage->episode->acked &&
           !(passage->level_rose && field_is(passage->event, "level", "critical"));
}

static bool test_silences(struct passage *passage, struct error *error) {
    if (passage->held != NULL)
        return true;
    if (!silences_find(&passage->judge->silences, passage->event, &passage->held_by,
                       &passage->held_until, error))
        return false;
    gates_note(passage, "silenced", passage->held_until > 0);
    return true;
}

static bool test_inhibitions(struct passage *passage, struct error *error) {
    if (passage->held != NULL)
        return true;
    if (!inhibitions_find(&passage->judge->inhibitions, passage->event, passage->episode->id.text,
                          &passage->held_by, error))
        return false;
    gates_note(passage, "inhibited", passage->held_by.text[0] != '\0');
    return true;
}

/* The rare gates are written down only when they hold. */
static void note_if(struct passage *passage, const char *gate, bool holds) {
    if (holds)
        gates_note(passage, gate, true);
}

bool gates_pass_firing(struct passage *passage, struct error *error) {
    note_if(passage, "heartbeat", passage->only_a_beat);
    note_if(passage, "late", is_late_firing(passage));
    gates_note(passage, "repeat", is_repeat(passage));
    if (!test_silences(passage, error) || !test_inhibitions(passage, error))
        return false;
    gates_note(passage, "flapping", is_flapping_firing(passage));
    note_if(passage, "acked", is_acked(passage));
    return true;
}

/* No silence holds a recovery: whoever was told of the firing is told of its end. */
void gates_pass_recovery(struct passage *passage) {
    const struct episode *episode = passage->episode;
    const bool open = episode->state == EPISODE_OPEN;
    note_if(passage, "heartbeat", passage->only_a_beat);
    note_if(passage, "late",
            open && passage->started_at > 0 && passage->started_at < episode->started_at);
    gates_note(passage, "flapping", open && episode->flap != FLAP_NONE);
    gates_note(passage, "unseen", episode->announced_at == 0);
    gates_note(passage, "repeat", episode->state == EPISODE_RECOVERED);
}
