#include "notify/notice.h"

#include "base/clock.h"
#include "base/text.h"
#include "notify/look.h"

static json_t *restate(const json_t *verdict, const char *kind, const char *purpose) {
    json_t *card = json_deep_copy(verdict);
    field_set_text(card, "id", id_derive(field_text(verdict, "id"), purpose).text);
    field_set_text(card, "at", time_format(clock_now()).text);
    field_set_text(card, "kind", kind);
    return card;
}

static char *say_unanswered(int64_t waited) {
    return xformat("Nobody has acknowledged this critical alert in %s.",
                   duration_format(waited < MINUTE ? waited : waited - waited % MINUTE).text);
}

json_t *notice_reminder(const json_t *verdict, int64_t number, int64_t waited) {
    AUTO_FREE char *purpose = xformat("reminder %lld", (long long)number);
    AUTO_FREE char *text = say_unanswered(waited);
    json_t *card = restate(verdict, "reminder", purpose);
    card_set_look(card, "reminder", "reminder", "urgent", text);
    json_object_set_new(card, "sections", json_array());
    json_object_del(card, "note");
    return card;
}

/* Whoever gets this may never have seen the verdict, so all of that is kept. */
json_t *notice_escalation(const json_t *verdict, int64_t waited) {
    AUTO_FREE char *text = say_unanswered(waited);
    json_t *card = restate(verdict, "escalation", "escalation");
    card_set_look(card, "escalation", "escalated", "urgent", text);
    card_add_section(card, "The alert", field_text(verdict, "text"), false);
    return card;
}

json_t *notice_rejected(const json_t *verdict, const json_t *rejection) {
    json_t *card = restate(verdict != NULL ? verdict : rejection, "escalation", "escalation");
    field_set_text(card, "id", id_derive(field_text(rejection, "id"), "escalation").text);
    field_set_text(card, "rejection", field_text(rejection, "record"));
    card_set_look(card, "escalation", "escalated", "urgent", field_text(rejection, "text"));
    json_object_set_new(card, "sections", json_deep_copy(json_object_get(rejection, "sections")));
    card_add_section(card, "The alert", field_text(verdict, "text"), false);
    return card;
}

static json_t *make_alarm(const char *id, const char *channel, const char *title,
                          const char *text) {
    json_t *card = card_blank(id, NULL);
    card_set_look(card, "notice", "not delivered", "urgent", text);
    card_set(card, "title", title, TITLE_LIMIT);
    field_set_text(card, "source", "hookline");
    field_set_text(card, "importance", "high");
    field_set_text(card, "failing_channel", channel);
    card_add_command(card, "hook-notify list", channel, "");
    card_add_command(card, "hook-notify retry", channel, "");
    return card;
}

json_t *notice_dead_letters(const char *cause, const char *channel, const char *reason,
                            int64_t count, const struct list *titles) {
    AUTO_FREE char *title = xformat("%lld card%s could not be delivered to %s", (long long)count,
                                    text_plural(count), channel);
    AUTO_FREE char *lines = list_join(titles, "\n");
    json_t *card = make_alarm(id_derive(cause, "alarm").text, channel, title, reason);
    card_add_section(card, count > (int64_t)titles->count ? "The first of them" : "Dead", lines,
                     false);
    return card;
}

json_t *notice_outage(const char *channel, const char *reason, int64_t since) {
    AUTO_FREE char *title =
        xformat("%s has been failing since %s", channel, time_format(since).text);
    AUTO_FREE char *text = xformat("%s. Its cards are waiting.", reason);
    return make_alarm(id_fresh().text, channel, title, text);
}

json_t *notice_test(const char *channel) {
    AUTO_FREE char *text =
        xformat("This is the channel \"%s\". Nothing is wrong, and nothing needs doing.", channel);
    json_t *card = card_blank(id_fresh().text, NULL);
    card_set_look(card, "test", "test", "good", text);
    field_set_text(card, "title", "hookline can reach this channel");
    field_set_text(card, "source", "hookline");
    field_set_text(card, "importance", "info");
    return card;
}
