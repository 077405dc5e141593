#include "notify/digest.h"

#include "base/text.h"
#include "base/utf8.h"
#include "notify/card.h"
#include "notify/look.h"
#include "press/action.h"

enum { MOST_NAMES = 10, MOST_SENTENCES = 3, MOST_PROPOSALS = 3, MOST_RULES = 3 };
enum { NAME_LIMIT = 100, SENTENCE_LIMIT = 400 };

/* The places in a line of roundup.alerts. The last two say whether it has an episode, and a rule.
 */
enum { STATE, RULE, HOST, JUDGED, RULED };

struct roundup roundup_start(void) {
    return (struct roundup){.alerts = json_object(),
                            .words = json_object(),
                            .reports = json_object(),
                            .proposals = json_array(),
                            .steps = json_array(),
                            .others = json_object()};
}

void roundup_release(struct roundup *roundup) {
    json_t *const parts[] = {roundup->alerts, roundup->words,  roundup->reports, roundup->proposals,
                             roundup->steps,  roundup->others, roundup->first};
    for (size_t i = 0; i < COUNT(parts); i++)
        json_decref(parts[i]);
}

static void count_one(json_t *counts, const char *name, size_t limit) {
    const size_t kept = utf8_fit(name, strlen(name), limit);
    AUTO_FREE char *key = xformat("%.*s%s", (int)kept, name, name[kept] != '\0' ? " [...]" : "");
    if (kept > 0)
        field_set_integer(counts, key, field_integer(counts, key) + 1);
}

static const char *host_of(const json_t *card) {
    static const char *const names[] = {"host", "hostname", "instance", "node", "nodename", "pod"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *host = field_text(json_object_get(card, "labels"), names[i]);
        if (*host != '\0')
            return host;
    }
    return "";
}

static const char *rule_of(const json_t *card) {
    return field_text(card, *field_text(card, "rule") != '\0' ? "rule" : "title");
}

/* A storm's alerts mostly say the same, so each word is kept once. */
static json_t *shared_word(struct roundup *roundup, const char *word) {
    if (json_object_get(roundup->words, word) == NULL)
        field_set_text(roundup->words, word, word);
    return json_object_get(roundup->words, word);
}

static void add_alert(struct roundup *roundup, const json_t *card) {
    const char *state = card_is(card, "recovery")  ? "resolved"
                        : card_is(card, "expiry")  ? "expired"
                        : card_is(card, "verdict") ? "firing"
                                                   : "unacknowledged";
    const bool judged = *field_text(card, "episode") != '\0';
    json_object_set_new(roundup->alerts, field_text(card, judged ? "episode" : "id"),
                        json_pack("[O, O, s, b, b]", shared_word(roundup, state),
                                  shared_word(roundup, rule_of(card)), host_of(card), judged,
                                  *field_text(card, "rule") != '\0'));
}

static void add_proposal(struct roundup *roundup, const json_t *card) {
    tree_append(roundup->proposals, "%s", field_text(card, "record"));
    if (json_array_size(roundup->proposals) > MOST_PROPOSALS)
        return;
    const json_t *sections = json_object_get(card, "sections");
    AUTO_LIST commands = {0};
    for (size_t i = 0; i < json_array_size(sections); i++) {
        if (json_is_true(json_object_get(json_array_get(sections, i), "verbatim")))
            list_add(&commands, field_text(json_array_get(sections, i), "text"));
    }
    AUTO_FREE char *heading = xformat("Proposed for %s", field_text(card, "title"));
    AUTO_FREE char *text = list_join(&commands, "\n");
    json_array_append_new(roundup->steps,
                          json_pack("{s:s, s:s}", "heading", heading, "text", text));
}

/* A conclusion that was doubted, or only rehearsed, must not lose its warning in a digest. */
static void add_report(struct roundup *roundup, const json_t *card) {
    const char *text = *field_text(card, "text") != '\0' ? field_text(card, "text") : rule_of(card);
    AUTO_FREE char *headed = xformat("[%s] %s", field_text(card, "heading"), text);
    count_one(roundup->reports, field_is(card, "heading", "report") ? text : headed,
              SENTENCE_LIMIT);
}

void roundup_add(struct roundup *roundup, json_t *card) {
    const enum level level = level_from_name(field_text(card, "importance"), LEVEL_MEDIUM);
    roundup->gravest = level > roundup->gravest ? level : roundup->gravest;
    if (roundup->cards++ == 0)
        roundup->first = json_incref(card);
    if (card_is(card, "verdict reminder escalation recovery expiry")) {
        add_alert(roundup, card);
    } else if (card_is(card, "proposal")) {
        add_proposal(roundup, card);
    } else if (card_is(card, "report")) {
        add_report(roundup, card);
    } else {
        count_one(roundup->others, field_text(card, "title"), SENTENCE_LIMIT);
    }
}

/* Adds "name (count)" for the commonest names, and how many more there are. It uses them up. */
static void add_counts(struct buffer *out, json_t *left, size_t most, const char *separator) {
    for (size_t shown = 0; shown < most && json_object_size(left) > 0; shown++) {
        const char *name, *best = NULL;
        json_t *count;
        json_object_foreach (left, name, count) {
            if (best == NULL || json_integer_value(count) > field_integer(left, best))
                best = name;
        }
        buffer_printf(out, "%s%s", shown > 0 ? separator : "", best != NULL ? best : "");
        if (field_integer(left, best) > 1)
            buffer_printf(out, " (%lld)", (long long)field_integer(left, best));
        json_object_del(left, best);
    }
    if (json_object_size(left) > 0)
        buffer_printf(out, "%sand %zu more", separator, json_object_size(left));
}

static const char *part_of(const json_t *alert, size_t place) {
    return json_string_value(json_array_get(alert, place));
}

static void add_count(json_t *card, struct list *phrases, const char *key, int64_t count,
                      const char *phrase) {
    field_set_integer(json_object_get(card, "counts"), key, count);
    if (count > 0)
        list_adopt(phrases, xformat("%lld %s", (long long)count, phrase));
}

static void add_alerts(json_t *card, const struct roundup *roundup, const char *state,
                       const char *heading, struct list *phrases) {
    json_auto_t *rules = json_object();
    json_auto_t *hosts = json_object();
    const char *episode;
    json_t *alert;
    int64_t count = 0;
    json_object_foreach (roundup->alerts, episode, alert) {
        if (!text_is(part_of(alert, STATE), state))
            continue;
        count++;
        count_one(rules, part_of(alert, RULE), NAME_LIMIT);
        count_one(hosts, part_of(alert, HOST), NAME_LIMIT);
    }
    add_count(card, phrases, state, count, state);
    AUTO_BUFFER text = {0};
    add_counts(&text, rules, MOST_NAMES, ", ");
    if (json_object_size(hosts) > 0)
        buffer_printf(&text, "\non %zu host%s: ", json_object_size(hosts),
                      text_plural((int64_t)json_object_size(hosts)));
    add_counts(&text, hosts, MOST_NAMES, ", ");
    card_add_section(card, heading, buffer_text(&text), false);
}

static int64_t add_sentences(json_t *card, const char *heading, json_t *counts) {
    const char *name;
    json_t *count;
    int64_t total = 0;
    json_object_foreach (counts, name, count) {
        total += json_integer_value(count);
    }
    json_auto_t *left = json_copy(counts);
    AUTO_BUFFER text = {0};
    add_counts(&text, left, MOST_SENTENCES, "\n");
    card_add_section(card, heading, buffer_text(&text), false);
    return total;
}

/* They come first, since a platform that must cut a card cuts its end. */
static void add_proposals(json_t *card, const struct roundup *roundup) {
    json_object_set(card, "proposals", roundup->proposals);
    for (size_t i = 0; i < json_array_size(roundup->steps); i++) {
        const json_t *step = json_array_get(roundup->steps, i);
        card_add_section(card, field_text(step, "heading"), field_text(step, "text"), true);
        card_add_command(card, "hook-approve show", part_of(roundup->proposals, i), "");
    }
}

static void add_silence(json_t *card, const char *rule) {
    AUTO_BUFFER matcher = {0};
    action_add_matcher(&matcher, "rule", rule);
    card_add_silence(card, matcher.data);
}

/* Lists the episodes that still fire, for the buttons, and what to type in their place. */
static void add_open_episodes(json_t *card, const struct roundup *roundup) {
    json_t *episodes = json_array(), *alert;
    const char *episode;
    AUTO_LIST rules = {0};
    json_object_foreach (roundup->alerts, episode, alert) {
        if (!text_among(part_of(alert, STATE), "firing unacknowledged") ||
            !json_is_true(json_array_get(alert, JUDGED)))
            continue;
        tree_append(episodes, "%s", episode);
        if (rules.count == MOST_RULES || list_has(&rules, part_of(alert, RULE)))
            continue;
        list_add(&rules, part_of(alert, RULE));
        card_add_command(card, "hook-judge ack --group", episode, "");
        if (json_is_true(json_array_get(alert, RULED)))
            add_silence(card, part_of(alert, RULE));
    }
    json_object_set_new(card, "episodes", episodes);
}

static const char *tone_of(const json_t *card, enum level gravest) {
    const json_t *counts = json_object_get(card, "counts");
    if (field_integer(counts, "firing") + field_integer(counts, "unacknowledged") > 0)
        return gravest >= LEVEL_HIGH ? "urgent" : gravest == LEVEL_MEDIUM ? "warning" : "plain";
    if (field_integer(counts, "proposals") + field_integer(counts, "notices") > 0)
        return "warning";
    return field_integer(counts, "resolved") > 0 ? "good" : "plain";
}

static void set_title(json_t *card, const struct roundup *roundup, bool after_outage) {
    bool one_rule = *field_text(roundup->first, "rule") != '\0';
    const char *episode;
    json_t *alert;
    json_object_foreach (roundup->alerts, episode, alert) {
        one_rule = one_rule && text_is(part_of(alert, RULE), rule_of(roundup->first));
    }
    AUTO_FREE char *title = after_outage ? xstrdup("Held up while a channel was down")
                            : one_rule
                                ? xformat("More of %s", rule_of(roundup->first))
                                : xformat("More like %s", field_text(roundup->first, "title"));
    card_set(card, "title", title, TITLE_LIMIT);
    if (one_rule && !after_outage)
        field_copy(card, roundup->first, "rule");
}

json_t *roundup_card(const struct roundup *roundup, const char *id, bool after_outage) {
    json_t *card = card_blank(id, NULL);
    AUTO_LIST phrases = {0};
    json_object_set_new(card, "counts", json_object());
    add_proposals(card, roundup);
    add_alerts(card, roundup, "firing", "Firing", &phrases);
    add_alerts(card, roundup, "unacknowledged", "Still unacknowledged", &phrases);
    add_alerts(card, roundup, "resolved", "Resolved", &phrases);
    add_alerts(card, roundup, "expired", "Expired, which is not a recovery", &phrases);
    const int64_t reports = add_sentences(card, "Reports", roundup->reports),
                  notices = add_sentences(card, "Notices", roundup->others),
                  proposals = (int64_t)json_array_size(roundup->proposals);
    add_count(card, &phrases, "reports", reports, reports == 1 ? "report" : "reports");
    add_count(card, &phrases, "notices", notices, notices == 1 ? "notice" : "notices");
    add_count(card, &phrases, "proposals", proposals,
              proposals == 1 ? "proposed fix (hook-approve list)"
                             : "proposed fixes (hook-approve list)");
    add_open_episodes(card, roundup);
    set_title(card, roundup, after_outage);
    field_set_text(card, "importance", level_name(roundup->gravest));
    AUTO_FREE char *joined = list_join(&phrases, ", ");
    AUTO_FREE char *text = xformat("%s.", joined);
    card_set_look(card, "digest", "digest", tone_of(card, roundup->gravest), text);
    return card;
}
