#include "agent/agent.h"

#include "agent/delegate.h"
#include "agent/findings.h"
#include "agent/lessons.h"
#include "learn/learn.h"
#include "json/field.h"

static const unsigned char team_contract[] = {
#include "agent/team.md.inc"
    0};

static char *system_prompt(const struct dialogue *investigator, json_t *digests) {
    const struct bench *bench = investigator->bench;
    const struct role *role = investigator->role;
    AUTO_FREE char *usual = brief_system(bench->inquiry, bench->assignment, digests);
    struct buffer system = {0};
    buffer_add_text(&system, usual);
    delegate_add_roles(&system, investigator);
    if (role != NULL) {
        AUTO_FREE char *own = redact(&bench->inquiry->redactor, role->instructions, SIZE_MAX / 2);
        buffer_printf(&system, "\n# The team\n\nYour role is %s, in a team.\n\n%s\n\n%s",
                      role->name, own, (const char *)team_contract);
        bench_note_role(bench, role, NULL);
    }
    field_set_text(digests, "prompt", digest_hex(digest_of(system.data, system.length)).text);
    return buffer_detach(&system);
}

static bool begin_afresh(struct dialogue *investigator, struct error *error) {
    const struct bench *bench = investigator->bench;
    json_t *digests = json_object();
    AUTO_FREE char *system = system_prompt(investigator, digests);
    AUTO_FREE char *opening = brief_opening(bench->inquiry, bench->assignment);
    lessons_say_with(investigator, opening, bench->assignment->request);
    return dialogue_open(investigator, system, digests, error);
}

bool agent_begin(struct dialogue *investigator, struct error *error) {
    const struct bench *bench = investigator->bench;
    investigator->answer_key = "conclusion";
    investigator->begin_again = begin_afresh;
    investigator->conversation.thread = bench->assignment->thread;
    if (!dialogue_start(investigator, error))
        return false;
    delegate_allow(investigator);
    if (bench->assignment->earlier != NULL &&
        !conversation_load(bench->inquiry->ledger, &investigator->conversation,
                           &investigator->asker.model, error))
        return false;
    if (investigator->conversation.opening == NULL)
        return begin_afresh(investigator, error);
    AUTO_FREE char *question = brief_follow_up(bench->inquiry, bench->assignment);
    dialogue_say(investigator, question);
    dialogue_resume(investigator);
    return true;
}

static void note_method(const struct dialogue *investigator, const char *method) {
    json_t *details = investigator->bench->inquiry->details;
    field_set_text(details, "model", investigator->asker.model.name);
    field_set_text(details, "method", method);
}

bool agent_conclude(const struct dialogue *investigator, const json_t *answer,
                    struct error *error) {
    struct inquiry *inquiry = investigator->bench->inquiry;
    if (answer != NULL) {
        json_auto_t *findings = findings_check(inquiry, answer);
        findings_adopt(inquiry, findings);
        note_method(investigator, "written by a model, with each quotation checked");
        if (investigator->limit != NULL)
            tree_append(inquiry->unknown,
                        "What more would have shown: the investigation reached %s.",
                        investigator->limit);
        return learn_take_suggestions(inquiry, NULL, json_object_get(answer, "remember"), error) &&
               ledger_commit(inquiry->ledger, error);
    }
    if (investigator->settled && investigator->prose != NULL) {
        findings_take_prose(inquiry, investigator->prose);
        note_method(investigator, "written by a model, and not checked");
    } else if (investigator->settled) {
        inquiry_cut_short(inquiry, investigator->ended_by, investigator->why);
    }
    return true;
}

bool agent_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                       struct error *error) {
    AUTO_BENCH bench = {0};
    AUTO_DIALOGUE investigator = {.bench = &bench, .share = 1};
    if (!bench_open(&bench, inquiry, assignment))
        return true;
    if (!agent_begin(&investigator, error) || !dialogues_run(&investigator, 1, error) ||
        !agent_conclude(&investigator, investigator.answer, error))
        return false;
    if (investigator.answer != NULL)
        findings_take_steps(inquiry, investigator.answer);
    return true;
}
