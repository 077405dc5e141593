/*
 * Power fails closed here too: a fix is proposed only after a CONFIRMED, so a reviewer that is down
 * or out of money leaves a report and no proposal. Triage can save money, but never holds back a
 * critical alert, a person's question, or the fresh look that a condition ruled noise is due.
 */
#include "team/team.h"

#include "agent/agent.h"
#include "agent/findings.h"
#include "agent/part.h"
#include "base/stop.h"
#include "model/prose.h"
#include "team/members.h"
#include "json/field.h"

/* How much of the run's time and money may be gone when each has answered. */
#define FIRST_REPORT_SHARE 0.6
#define LATER_REPORT_SHARE 0.75
#define REVIEW_SHARE 0.88

enum { DEFAULT_ROUNDS = 2 };

struct team {
    struct bench bench;
    struct dialogue investigator;
    json_t *answer; /* The investigator's last report, and the review of that. */
    json_t *review;
    json_t *dead;
    int64_t rounds;
};

static void team_release(struct team *team) {
    dialogue_release(&team->investigator);
    bench_release(&team->bench);
    json_decref(team->answer);
    json_decref(team->review);
    json_decref(team->dead);
}

static bool is_whole(const struct bench *bench) {
    AUTO_LIST names = {0};
    list_split(&names, TEAM_ROLES, " ");
    for (size_t i = 0; i < names.count; i++) {
        if (roles_find(&bench->roles, names.items[i]) == NULL)
            return false;
    }
    return true;
}

static bool wants_triage(const struct bench *bench) {
    return bench->assignment->question == NULL &&
           !json_is_true(json_object_get(bench->inquiry->event, "task"));
}

static bool is_critical(const json_t *event) {
    return field_is(event, "level", "critical") ||
           field_is(json_object_get(event, "verdict"), "importance", "critical");
}

static bool must_be_looked_into(const struct bench *bench) {
    const struct inquiry *inquiry = bench->inquiry;
    for (size_t i = 0; i < json_array_size(bench->assignment->related); i++) {
        if (is_critical(json_array_get(bench->assignment->related, i)))
            return true;
    }
    return is_critical(inquiry->event) || json_array_size(inquiry->steps) > 0 ||
           json_is_true(json_object_get(inquiry->details, "recheck"));
}

static bool ends_at_triage(struct bench *bench, const json_t *triage) {
    struct inquiry *inquiry = bench->inquiry;
    if (!field_is(triage, "class", "noise") || must_be_looked_into(bench))
        return false;
    inquiry_settle(inquiry, "done", "Triage takes this for noise, so it was not looked into: %s",
                   field_text(triage, "reason"));
    field_copy(inquiry->details, json_array_get(inquiry->parts, 0), "model");
    field_set_text(inquiry->details, "method", "sorted by a model, and not investigated");
    return true;
}

static void pass_on(struct dialogue *investigator, const char *before, const char *tag,
                    const json_t *said, const char *after) {
    AUTO_BUFFER text = {0};
    buffer_printf(&text, "%s\n", before);
    prose_fence_tree(&text, tag, said);
    buffer_add_text(&text, after);
    dialogue_say(investigator, text.data);
}

static void tell_triage(struct dialogue *investigator, const json_t *triage) {
    pass_on(investigator, "Triage saw this first:", "triage", triage,
            field_is(triage, "class", "incomplete")
                ? "That is a challenge: establish what it asks first, and answer it in your report."
                : "That is a lead, not a verdict.");
}

static void bury(struct team *team, const json_t *hypothesis, const json_t *why) {
    for (size_t i = 0; i < json_array_size(team->dead); i++) {
        if (json_equal(json_object_get(json_array_get(team->dead, i), "hypothesis"), hypothesis))
            return;
    }
    if (json_string_length(hypothesis) > 0)
        json_array_append_new(team->dead,
                              json_pack("{s:O, s:O}", "hypothesis", hypothesis, "why", why));
}

static void take_dead(struct team *team) {
    struct inquiry *inquiry = team->bench.inquiry;
    json_auto_t *listed = findings_items(team->answer, "dead_hypotheses");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *item = json_array_get(listed, i);
        json_auto_t *whole =
            json_is_string(item) ? json_pack("{s:O}", "hypothesis", item) : json_incref(item);
        json_auto_t *hypothesis = findings_sentence(inquiry, whole, "hypothesis");
        json_auto_t *why = findings_sentence(inquiry, whole, "why");
        bury(team, hypothesis, why);
    }
}

/* A report, and its review. If the investigator gives none, the last pair stands. */
static bool go_a_round(struct team *team, json_t **findings, struct error *error) {
    struct dialogue *investigator = &team->investigator;
    if (!dialogues_run(investigator, 1, error))
        return false;
    if (investigator->answer == NULL)
        return true;
    json_decref(team->answer);
    json_decref(team->review);
    team->answer = json_incref(investigator->answer);
    team->review = NULL;
    team->rounds++;
    take_dead(team);
    *findings = findings_check(team->bench.inquiry, team->answer);
    part_file(investigator, *findings);
    return member_review(&team->bench, *findings, REVIEW_SHARE, &team->review, error);
}

static bool argue(struct team *team, struct error *error) {
    const int64_t most = config_number(config_find(team->bench.inquiry->config, "probe", ""),
                                       "rounds", DEFAULT_ROUNDS);
    for (;;) {
        json_auto_t *findings = NULL;
        if (!go_a_round(team, &findings, error))
            return false;
        const bool rejected = field_is(team->review, "verdict", "REJECTED");
        if (findings == NULL || stop_requested() || team->rounds > most ||
            (!rejected && !field_is(team->review, "verdict", "NEEDS_MORE_EVIDENCE")))
            return true;
        if (rejected)
            bury(team, json_object_get(findings, "conclusion"),
                 json_object_get(team->review, "reason"));
        team->investigator.share = LATER_REPORT_SHARE;
        pass_on(&team->investigator,
                "The reviewer saw your conclusion and the calls, and answers:", "review",
                team->review,
                rejected ? "Look for another cause, or for evidence that answers this. Then give "
                           "the whole report again."
                         : "Gather that, if it can be had. Then give the whole report again.");
    }
}

/* The report opens on its conclusion, so that is where a doubt must stand. */
static void note_review(struct team *team) {
    struct inquiry *inquiry = team->bench.inquiry;
    const json_t *review = team->review;
    AUTO_FREE char *claim = list_join(&inquiry->conclusions, " ");
    const char *reason = field_text(review, "reason");
    json_object_set_new(inquiry->details, "review",
                        json_pack("{s:O, s:O, s:I}", "verdict", json_object_get(review, "verdict"),
                                  "reason", json_object_get(review, "reason"), "rounds",
                                  (json_int_t)team->rounds));
    json_object_set(inquiry->details, "dead_hypotheses", team->dead);
    if (field_is(review, "verdict", "CONFIRMED"))
        return;
    list_release(&inquiry->conclusions);
    json_array_extend(inquiry->unknown, json_object_get(review, "needs"));
    if (field_is(review, "verdict", "REJECTED")) {
        inquiry_settle(inquiry, "done", "No cause was confirmed. The reviewer rejected this: %s",
                       claim);
    } else if (field_is(review, "verdict", "NEEDS_MORE_EVIDENCE")) {
        inquiry_settle(inquiry, "done", "Not confirmed: %s", claim);
    } else {
        inquiry_settle(inquiry, "done", "Not reviewed: %s", claim);
        tree_append(inquiry->unknown,
                    "Whether that would pass review, without which no fix is proposed: %s.",
                    reason);
    }
}

bool team_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                      struct error *error) {
    AUTO(team_release) struct team team = {.dead = json_array()};
    json_auto_t *triage = NULL;
    if (!bench_open(&team.bench, inquiry, assignment))
        return true;
    if (!is_whole(&team.bench)) {
        inquiry_cut_short(inquiry, "model", "the team's roles are not installed");
        return true;
    }
    if (wants_triage(&team.bench) && !member_triage(&team.bench, &triage, error))
        return false;
    if (triage != NULL)
        json_object_set(inquiry->details, "triage", triage);
    if (stop_requested() || ends_at_triage(&team.bench, triage))
        return true;
    team.investigator = (struct dialogue){.bench = &team.bench,
                                          .role = roles_find(&team.bench.roles, "investigator"),
                                          .share = FIRST_REPORT_SHARE};
    if (!agent_begin(&team.investigator, error))
        return false;
    if (triage != NULL)
        tell_triage(&team.investigator, triage);
    if (!argue(&team, error) || !agent_conclude(&team.investigator, team.answer, error))
        return false;
    if (team.answer == NULL)
        return true;
    note_review(&team);
    return !field_is(team.review, "verdict", "CONFIRMED") || member_remedy(&team.bench, error);
}
