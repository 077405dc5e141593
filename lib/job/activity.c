/*
 * One high-water mark would drop a Stop that a later PostToolUse overtook. So the turn has a mark
 * of its own, and so has each actor (the main agent, "", and every sub-agent) for its wait.
 *   idle, turn_mark   whether the turn is over, and the sequence that said so
 *   stopped           a Stop ended it, which a straggling PostToolUse must not undo
 *   marks             for each actor, the last sequence that showed it not to be waiting
 *   waits             for each actor that waits on a person, since which sequence, and for what
 *   subagents         those that have started and not stopped
 *   end               how the run ended
 */
#include "job/activity.h"

#include "base/text.h"
#include "job/callback.h"

#include <signal.h>

enum meaning { NOTHING, OPENS, PROMPTED, WORKS, WORKED, ASKS, REMINDS, STOPS, JOINS, LEAVES };

/* The first row that fits counts. */
static const struct sign {
    const char *events;
    enum meaning meaning;
    const char *member; /* Of the payload; if given, it must be one of the values. */
    const char *values;
} signs[] = {
    {"SessionStart", NOTHING, "source", "compact"},
    {"SessionStart", .meaning = OPENS},
    {"UserPromptSubmit BeforeAgent", .meaning = PROMPTED},
    {"PreToolUse BeforeTool", ASKS, "tool_name", "AskUserQuestion request_user_input ask_user"},
    {"PreToolUse BeforeTool BeforeModel", .meaning = WORKS},
    {"PostToolUse PostToolUseFailure PostToolBatch PermissionDenied ElicitationResult AfterTool",
     .meaning = WORKED},
    {"PermissionRequest Elicitation", .meaning = ASKS},
    {"Notification", REMINDS, "notification_type",
     "permission_prompt elicitation_dialog ToolPermission"},
    {"Notification", STOPS, "notification_type", "idle_prompt"},
    {"Stop StopFailure AfterAgent SessionEnd", .meaning = STOPS},
    {"SubagentStart", .meaning = JOINS},
    {"SubagentStop", .meaning = LEAVES},
};

struct step {
    enum meaning meaning;
    int64_t sequence;
    const char *actor;
    const char *tool;
};

static enum meaning meaning_of(const char *event, const json_t *payload) {
    for (const struct sign *sign = signs; sign < signs + COUNT(signs); sign++) {
        if (text_among(event, sign->events) &&
            (sign->member == NULL || text_among(field_text(payload, sign->member), sign->values)))
            return sign->meaning;
    }
    return NOTHING;
}

static json_t *part(json_t *activity, const char *name) {
    if (json_object_get(activity, name) == NULL)
        json_object_set_new(activity, name, json_object());
    return json_object_get(activity, name);
}

static void move_turn(json_t *activity, const struct step *step) {
    if (*step->actor != '\0' || step->sequence < field_integer(activity, "turn_mark") ||
        (step->meaning == WORKED && json_is_true(json_object_get(activity, "stopped"))))
        return;
    /* A tool's end may be numbered after the Stop that follows it, so it sets no mark. */
    if (step->meaning != WORKED)
        field_set_integer(activity, "turn_mark", step->sequence);
    json_object_set_new(activity, "idle",
                        json_boolean(step->meaning == STOPS || step->meaning == OPENS));
    json_object_set_new(activity, "stopped", json_boolean(step->meaning == STOPS));
}

static void begin_wait(json_t *activity, const struct step *step) {
    json_t *waits = part(activity, "waits");
    const json_t *wait = json_object_get(waits, step->actor);
    /* A notification does not say whose wait it is about. */
    if (step->sequence < field_integer(part(activity, "marks"), step->actor) ||
        step->sequence < field_integer(wait, "sequence") ||
        (step->meaning == REMINDS && json_object_size(waits) > 0))
        return;
    json_object_set_new(
        waits, step->actor,
        json_pack("{sI ss}", "sequence", (json_int_t)step->sequence, "tool", step->tool));
}

static void end_wait(json_t *activity, const char *actor, const struct step *step) {
    json_t *waits = part(activity, "waits"), *marks = part(activity, "marks");
    const json_t *wait = json_object_get(waits, actor);
    const char *awaited = field_text(wait, "tool");
    /* Tools run side by side, and another's end says nothing of the one that is asked about. */
    if (step->meaning == WORKED && *awaited != '\0' && *step->tool != '\0' &&
        !text_is(awaited, step->tool))
        return;
    if (step->sequence > field_integer(marks, actor))
        field_set_integer(marks, actor, step->sequence);
    if (step->sequence > field_integer(wait, "sequence"))
        json_object_del(waits, actor);
}

/* A person who types a prompt has no question in front of them, whoever had asked it. */
static void end_all_waits(json_t *activity, const struct step *step) {
    json_auto_t *waits = json_copy(part(activity, "waits"));
    const char *actor;
    json_t *wait;
    json_object_foreach (waits, actor, wait)
        end_wait(activity, actor, step);
}

static void count_subagents(json_t *activity, const struct step *step) {
    json_t *subagents = part(activity, "subagents");
    if (step->sequence < field_integer(part(activity, "marks"), step->actor))
        return;
    if (step->meaning == JOINS)
        json_object_set_new(subagents, step->actor, json_true());
    else
        json_object_del(subagents, step->actor);
}

/* A person's interrupt is no death, whether the agent dies of it or exits as a shell would say. */
static void end_run(json_t *activity, const json_t *callback) {
    const json_t *status = json_object_get(callback, "exit_status");
    const bool meant = json_is_integer(status) && (json_integer_value(status) == 0 ||
                                                   json_integer_value(status) == 128 + SIGINT);
    json_object_clear(activity);
    field_set_text(activity, "end", meant ? "ended" : "died");
    field_copy(activity, callback, "exit_status");
}

void activity_apply(json_t *activity, const json_t *callback) {
    const json_t *payload = json_object_get(callback, "payload");
    const struct step step = {.meaning = meaning_of(field_text(callback, "event"), payload),
                              .sequence = field_integer(callback, "sequence"),
                              .actor = field_text(payload, "agent_id"),
                              .tool = field_text(payload, "tool_name")};
    if (json_object_get(activity, "end") != NULL)
        return;
    if (field_is(callback, "event", CALLBACK_END))
        end_run(activity, callback);
    if (step.meaning == NOTHING)
        return;
    if (step.meaning == JOINS || step.meaning == LEAVES)
        count_subagents(activity, &step);
    else if (step.meaning != REMINDS)
        move_turn(activity, &step);
    if (step.meaning == PROMPTED)
        end_all_waits(activity, &step);
    if (step.meaning == ASKS || step.meaning == REMINDS)
        begin_wait(activity, &step);
    else
        end_wait(activity, step.actor, &step);
}

const json_t *activity_wait(const json_t *activity) {
    json_t *waits = json_object_get(activity, "waits"), *wait, *oldest = NULL;
    const char *actor;
    json_object_foreach (waits, actor, wait) {
        if (oldest == NULL || field_integer(wait, "sequence") < field_integer(oldest, "sequence"))
            oldest = wait;
    }
    return oldest;
}

const char *activity_state(const json_t *activity) {
    if (json_object_get(activity, "end") != NULL)
        return field_is(activity, "end", "died") ? "died" : "ended";
    if (activity_wait(activity) != NULL)
        return "waiting";
    return json_is_true(json_object_get(activity, "idle")) &&
                   json_object_size(json_object_get(activity, "subagents")) == 0
               ? "idle"
               : "active";
}
