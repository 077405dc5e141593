#include "team/members.h"

#include "agent/findings.h"
#include "agent/part.h"
#include "learn/learn.h"
#include "model/prose.h"
#include "json/field.h"

#define TRIAGE_SHARE 0.25

static const unsigned char triage_contract[] = {
#include "team/triage.md.inc"
    0};

static const unsigned char review_contract[] = {
#include "team/reviewer.md.inc"
    0};

static const unsigned char remedy_contract[] = {
#include "team/remediator.md.inc"
    0};

static bool consult(struct dialogue *member, const char *role, const unsigned char *contract,
                    const struct buffer *opening, struct error *error) {
    member->role = roles_find(&member->bench->roles, role);
    return part_begin(member, (const char *)contract, opening->data, NULL, error) &&
           dialogues_run(member, 1, error);
}

static bool conclude(struct dialogue *member, const char *word, const json_t *said,
                     struct error *error) {
    AUTO_FREE char *conclusion = xformat("%s: %s", word, field_text(said, "reason"));
    json_auto_t *findings = json_pack("{s:o, s:O*}", "conclusion", tree_string(conclusion),
                                      "unknown", json_object_get(said, "needs"));
    return part_end(member, findings, error);
}

bool member_triage(struct bench *bench, json_t **triage, struct error *error) {
    struct inquiry *inquiry = bench->inquiry;
    AUTO_DIALOGUE member = {.bench = bench,
                            .answer_key = "class",
                            .choices = "anomaly|known pattern|noise|incomplete",
                            .share = TRIAGE_SHARE};
    AUTO_BUFFER opening = {0};
    brief_add_scene(&opening, inquiry, bench->assignment);
    learn_add_precedents(inquiry, &opening);
    brief_add_evidence(&opening, inquiry, NULL);
    brief_add_runbook_findings(&opening, inquiry);
    buffer_add_text(&opening, "\nSort it.");
    if (!consult(&member, "triage", triage_contract, &opening, error))
        return false;
    if (member.answer != NULL)
        *triage = json_pack("{s:s, s:o, s:o}", "class", field_text(member.answer, "class"),
                            "reason", findings_sentence(inquiry, member.answer, "reason"),
                            "challenge", findings_sentence(inquiry, member.answer, "challenge"));
    return conclude(&member, field_text(*triage, "class"), *triage, error);
}

/* Of an observation only the quotation goes: what the investigator made of it is reasoning. */
static void add_hypothesis(struct buffer *out, const struct inquiry *inquiry,
                           const char *conclusion, const json_t *observed) {
    json_auto_t *quotations = json_array();
    const json_t *observation;
    size_t i;
    json_array_foreach (observed, i, observation) {
        const json_t *call = findings_cited(inquiry, json_object_get(observation, "call"));
        json_array_append_new(quotations,
                              json_pack("{s:s, s:O}", "call", field_text(call, "label"), "quote",
                                        json_object_get(observation, "quote")));
    }
    json_auto_t *hypothesis =
        json_pack("{s:o, s:O}", "claim", tree_string(conclusion), "rests_on", quotations);
    buffer_add_byte(out, '\n');
    prose_fence_tree(out, "hypothesis", hypothesis);
}

static void add_case(struct buffer *out, const struct bench *bench, const char *conclusion,
                     const json_t *observed) {
    brief_add_scene(out, bench->inquiry, bench->assignment);
    brief_add_question(out, bench->inquiry, bench->assignment->question);
    brief_add_evidence(out, bench->inquiry, observed);
    add_hypothesis(out, bench->inquiry, conclusion, observed);
}

bool member_review(struct bench *bench, const json_t *findings, double share, json_t **review,
                   struct error *error) {
    struct inquiry *inquiry = bench->inquiry;
    AUTO_DIALOGUE member = {.bench = bench,
                            .answer_key = "verdict",
                            .choices = "CONFIRMED|NEEDS_MORE_EVIDENCE|REJECTED",
                            .share = share};
    AUTO_BUFFER opening = {0};
    add_case(&opening, bench, field_text(findings, "conclusion"),
             json_object_get(findings, "observed"));
    buffer_add_text(&opening, "Does the evidence carry this hypothesis?");
    if (!consult(&member, "reviewer", review_contract, &opening, error))
        return false;
    *review = member.answer == NULL
                  ? json_pack("{s:n, s:o, s:[]}", "verdict", "reason",
                              tree_string(part_failure(&member)), "needs")
                  : json_pack("{s:s, s:o, s:o}", "verdict", field_text(member.answer, "verdict"),
                              "reason", findings_sentence(inquiry, member.answer, "reason"),
                              "needs", findings_sentences(inquiry, member.answer, "needs"));
    return conclude(&member, field_text(*review, "verdict"), *review, error);
}

bool member_remedy(struct bench *bench, struct error *error) {
    struct inquiry *inquiry = bench->inquiry;
    AUTO_DIALOGUE member = {.bench = bench, .answer_key = "proportion", .share = 1};
    AUTO_FREE char *conclusion = list_join(&inquiry->conclusions, " ");
    AUTO_BUFFER opening = {0};
    add_case(&opening, bench, conclusion, inquiry->observed);
    brief_add_fix_rules(&opening, inquiry);
    buffer_add_text(&opening, "\nThe reviewer has confirmed that. What should be done?");
    if (!consult(&member, "remediator", remedy_contract, &opening, error))
        return false;
    json_auto_t *proportion = findings_sentence(inquiry, member.answer, "proportion");
    json_auto_t *findings = json_pack("{s:O}", "conclusion", proportion);
    if (member.answer != NULL) {
        findings_take_steps(inquiry, member.answer);
        json_object_set(inquiry->details, "proportion", proportion);
    } else {
        tree_append(inquiry->unknown, "What would fix it: the remediator gave no answer, since %s.",
                    part_failure(&member));
    }
    return part_end(&member, findings, error);
}
