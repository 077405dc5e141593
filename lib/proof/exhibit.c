#include "proof/exhibit.h"

#include "base/text.h"
#include "json/field.h"

#define ACT_KINDS "proposal approval execution verification plan freeze access prune"

enum { MOST_EPISODES = 200 };

struct exhibit exhibit_new(void) {
    return (struct exhibit){.kinds = json_object(),
                            .pruned = json_object(),
                            .episodes = json_object(),
                            .acts = json_object(),
                            .positions = json_object(),
                            .sequels = json_object()};
}

void exhibit_release(struct exhibit *exhibit) {
    json_decref(exhibit->kinds);
    json_decref(exhibit->pruned);
    json_decref(exhibit->episodes);
    json_decref(exhibit->acts);
    json_decref(exhibit->positions);
    json_decref(exhibit->sequels);
}

static void add_event(struct exhibit *exhibit, const char *line) {
    json_auto_t *event = tree_parse(line);
    const char *id = field_text(event, "episode");
    json_t *episode = json_object_get(exhibit->episodes, id);
    if (*id == '\0')
        return;
    if (episode == NULL && json_object_size(exhibit->episodes) == MOST_EPISODES) {
        exhibit->more_episodes = true;
        return;
    }
    if (episode == NULL) {
        episode = json_object();
        field_copy(episode, event, "at");
        field_copy(episode, event, "title");
        json_object_set_new(exhibit->episodes, id, episode);
    }
    field_copy(episode, event, "status");
    field_set_text(episode, "last_at", field_text(event, "at"));
}

static void add_act(struct exhibit *exhibit, int64_t position, const char *id, const char *line) {
    json_auto_t *act = tree_parse(line);
    const char *proposal = field_text(act, "proposal");
    json_object_set(exhibit->acts, id, act);
    field_set_integer(exhibit->positions, id, position);
    if (*proposal == '\0')
        return;
    if (json_object_get(exhibit->sequels, proposal) == NULL)
        json_object_set_new(exhibit->sequels, proposal, json_array());
    json_array_append(json_object_get(exhibit->sequels, proposal), act);
}

void exhibit_add(struct exhibit *exhibit, int64_t position, const char *id, const char *kind,
                 const char *line) {
    json_t *counts = line != NULL ? exhibit->kinds : exhibit->pruned;
    field_set_integer(counts, kind, field_integer(counts, kind) + 1);
    if (line != NULL && text_is(kind, "event"))
        add_event(exhibit, line);
    else if (line != NULL && text_among(kind, ACT_KINDS))
        add_act(exhibit, position, id, line);
}

/* What "hook-approve plan" prints may be stored too, but only a node's own record names a report.
 */
bool exhibit_is_signed(const json_t *act) {
    return field_is(act, "kind", "plan")
               ? *field_text(act, "report") != '\0'
               : field_is(act, "kind", "approval") && !field_is(act, "decision", "rejected");
}

json_t *exhibit_act(const struct exhibit *exhibit, const char *kind, const char *id) {
    json_t *act = json_object_get(exhibit->acts, id);
    return field_is(act, "kind", kind) ? act : NULL;
}
