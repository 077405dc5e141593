/*
 * The notifier's part of an answer. Deliveries and the outbox say what happened. No record says
 * which route chose a channel, so the routes are tried again as they are configured now.
 */
#include "view/reasons.h"

#include "base/text.h"
#include "config/matcher.h"
#include "ledger/query.h"
#include "notify/route.h"
#include "notify/survey.h"
#include "json/field.h"

/* The channels on which the event's own card met each fate. */
struct fates {
    struct list sent, folded, pending, dead;
    bool dropped;
};

static void fates_release(struct fates *fates) {
    list_release(&fates->sent);
    list_release(&fates->folded);
    list_release(&fates->pending);
    list_release(&fates->dead);
}

static void note(struct list *channels, const char *channel) {
    if (!list_has(channels, channel))
        list_add(channels, channel);
}

static bool add_route(const struct reasons *reasons, const struct config_section *route) {
    AUTO_MATCHERS matchers = {0};
    AUTO_LIST channels = {0};
    AUTO_LIST wanted = {0};
    matchers_add_key(&matchers, route, "match");
    config_list(route, "to", &channels);
    config_foreach_value (entry, route, "match")
        list_add(&wanted, entry->value);
    AUTO_FREE char *to = list_join(&channels, ", "), *match = list_join(&wanted, ", ");
    if (!matchers_hold(&matchers, reasons->event)) {
        reasons_add(reasons, (struct step){"route", route->name, "no match", "none", NULL},
                    "It takes only %s.", match);
        return false;
    }
    reasons_add(reasons, (struct step){"route", route->name, "matched", "good", NULL},
                "As configured now, it sends %s %s%s%s.", *match != '\0' ? match : "everything",
                text_is(to, NO_CHANNEL) ? "nowhere" : "to ", text_is(to, NO_CHANNEL) ? "" : to,
                config_flag(route, "stop", false) ? ", and no later route is tried" : "");
    return true;
}

static void add_routes(const struct reasons *reasons) {
    if (!field_is(reasons->event, "status", "firing")) {
        reasons_add(reasons, (struct step){"route", "episode", "followed", "plain", NULL},
                    "An ending goes where its verdict went, unless a route singles it out.");
        return;
    }
    bool matched = false;
    config_foreach (route, reasons->config, "route") {
        if (!add_route(reasons, route))
            continue;
        matched = true;
        if (config_flag(route, "stop", false))
            return;
    }
    if (!matched)
        reasons_add(reasons, (struct step){"route", "default", "matched", "plain", NULL},
                    "As configured now no route takes it, so it goes to every channel, or with "
                    "none, to stderr.");
}

static char *say_delay(const json_t *event, const json_t *delivery) {
    int64_t came, went;
    return time_parse(field_text(event, "at"), &came) &&
                   time_parse(field_text(delivery, "at"), &went) && went > came
               ? xformat("after %s", duration_format(went - came).text)
               : xstrdup("at once");
}

static void add_arrived(const struct reasons *reasons, const json_t *delivery,
                        struct fates *fates) {
    const char *channel = field_text(delivery, "channel"), *id = field_text(delivery, "id");
    const bool folded = field_is(delivery, "state", "folded");
    const int64_t attempt = field_integer(delivery, "attempt");
    AUTO_FREE char *tries = attempt > 1 ? xformat(", at attempt %lld", (long long)attempt) : NULL;
    AUTO_FREE char *delay = say_delay(reasons->event, delivery);
    note(folded ? &fates->folded : &fates->sent, channel);
    reasons_add(reasons,
                (struct step){"group", channel, folded ? "folded" : "alone", "plain", NULL},
                folded ? "Related cards had just gone, or the channel had been down, so it was "
                         "folded into a digest."
                       : "It was not folded with any other card.");
    reasons_add(reasons, (struct step){"delivery", channel, "sent", "good", id}, "%s went %s%s.",
                folded ? "The digest" : "Its card", delay, tries != NULL ? tries : "");
}

static void add_delivery(const struct reasons *reasons, const json_t *delivery,
                         struct fates *fates) {
    const char *channel = field_text(delivery, "channel"), *state = field_text(delivery, "state"),
               *id = field_text(delivery, "id"), *kind = field_text(delivery, "card_kind");
    const bool arrived = text_among(state, "sent folded"), dead = text_is(state, "dead");
    if (text_among(kind, "reminder escalation")) {
        reasons_add(
            reasons, (struct step){"delivery", channel, state, arrived ? "good" : "bad", id},
            "Nobody had acknowledged it, so %s followed, last at %s.",
            text_is(kind, "reminder") ? "reminders" : "an escalation", field_text(delivery, "at"));
        if (arrived)
            note(&fates->sent, channel);
    } else if (arrived) {
        add_arrived(reasons, delivery, fates);
    } else {
        note(dead ? &fates->dead : &fates->pending, channel);
        reasons_add(reasons, (struct step){"delivery", channel, state, "bad", id},
                    "Attempt %lld failed: %s. %s%s.", (long long)field_integer(delivery, "attempt"),
                    field_text(delivery, "error"),
                    dead ? "The card was given up" : "The next is due at ",
                    field_text(delivery, "retry_at"));
    }
}

/* Of the attempts at one kind of card on one channel, the last says how it stands. */
static bool add_deliveries(const struct reasons *reasons, struct fates *fates,
                           struct error *error) {
    json_auto_t *all = json_array();
    json_auto_t *last = json_object();
    if (!query_linked(reasons->ledger, "delivery", field_text(reasons->event, "id"), all, error))
        return false;
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *delivery = json_array_get(all, i);
        AUTO_FREE char *key =
            xformat("%s %s", field_text(delivery, "card_kind"), field_text(delivery, "channel"));
        json_object_set(last, key, delivery);
    }
    const char *key;
    json_t *delivery;
    json_object_foreach (last, key, delivery) {
        add_delivery(reasons, delivery, fates);
    }
    return true;
}

/* A letter that has been tried has a delivery, which has been told already. */
static bool add_letters(const struct reasons *reasons, struct fates *fates, struct error *error) {
    const char *episode = field_text(reasons->event, "episode"),
               *id = field_text(reasons->event, "id");
    json_auto_t *letters = json_array();
    if (!survey_letters(reasons->ledger, *episode != '\0' ? episode : id_derive(id, "card").text,
                        letters, error) ||
        !survey_was_dropped(reasons->ledger, episode, &fates->dropped, error))
        return false;
    for (size_t i = 0; i < json_array_size(letters); i++) {
        const json_t *letter = json_array_get(letters, i);
        const bool folded = field_is(letter, "state", "folded");
        const char *channel = field_text(letter, "channel");
        if (!field_is(letter, "record", id) || field_is(letter, "state", "dead") ||
            (!folded && field_integer(letter, "attempts") > 0))
            continue;
        note(&fates->pending, channel);
        reasons_add(reasons,
                    (struct step){folded ? "group" : "delivery", channel,
                                  folded ? "folded" : "waiting", "busy", NULL},
                    "Its %s card waits for %s.", field_text(letter, "card_kind"),
                    folded ? "its group's next digest"
                           : "its turn: the channel is busy or down, or no pipeline is running");
    }
    return true;
}

static void answer(const struct reasons *reasons, const struct fates *fates) {
    AUTO_FREE char *sent = list_join(&fates->sent, ", "), *folded = list_join(&fates->folded, ", "),
                   *pending = list_join(&fates->pending, ", "),
                   *dead = list_join(&fates->dead, ", ");
    if (text_is(sent, "stderr") && *folded == '\0')
        reasons_answer(reasons, true, "Paged only on stderr, for want of a channel to take it.");
    else if (*sent != '\0' || *folded != '\0')
        reasons_answer(reasons, true, "Paged. No gate held it, and it went %s%s%s%s%s.",
                       *sent != '\0' ? "to " : "", sent,
                       *sent != '\0' && *folded != '\0' ? ", and " : "",
                       *folded != '\0' ? "in a digest to " : "", folded);
    else if (*pending != '\0')
        reasons_answer(reasons, false, "Not paged yet. Its card is on its way to %s.", pending);
    else if (*dead != '\0')
        reasons_answer(reasons, false, "Not paged. Its card to %s was given up.", dead);
    else if (fates->dropped)
        reasons_answer(reasons, false, "Not paged. A route sent it nowhere, on purpose.");
    else
        reasons_answer(reasons, false,
                       "Not paged. No gate held it, but there is no card: hook-notify has not seen "
                       "it, or had no channel that takes it.");
}

bool reasons_of_notifier(const struct reasons *reasons, struct error *error) {
    AUTO(fates_release) struct fates fates = {0};
    add_routes(reasons);
    if (!add_deliveries(reasons, &fates, error) || !add_letters(reasons, &fates, error))
        return false;
    answer(reasons, &fates);
    return true;
}
