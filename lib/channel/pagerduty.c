/*
 * PagerDuty's Events API, version 2. A trigger after a resolve opens a new incident, so only the
 * cards that say a condition has begun, is in hand or has ended may use its key.
 */
#include "base/digest.h"
#include "base/utf8.h"
#include "channel/inert.h"
#include "channel/post.h"

enum { SUMMARY_LIMIT = 1024, FIELD_LIMIT = 255, BODY_LIMIT = 500 * 1000 };

static const struct event_kind {
    const char *kinds;
    const char *action;
    bool of_episode; /* Otherwise it is an incident of its own. */
} event_kinds[] = {
    {"verdict escalation", "trigger", true},
    {"ack", "acknowledge", true},
    {"recovery", "resolve", true},
    {"notice test", "trigger", false},
};

static const struct event_kind *kind_of(const json_t *card) {
    for (size_t i = 0; i < COUNT(event_kinds); i++) {
        if (text_among(field_text(card, "kind"), event_kinds[i].kinds))
            return &event_kinds[i];
    }
    return NULL;
}

static bool takes(const json_t *card) {
    const struct event_kind *kind = kind_of(card);
    if (field_is(card, "kind", "notice"))
        return text_among(field_text(card, "tone"), "urgent warning");
    return kind != NULL && !(kind->of_episode && text_is(kind->action, "trigger") &&
                             text_among(field_text(card, "status"), "resolved expired"));
}

static const char *first_given(const json_t *object, const char *keys, const char *otherwise) {
    AUTO_LIST names = {0};
    list_split(&names, keys, " ");
    for (size_t i = 0; i < names.count; i++) {
        if (*field_text(object, names.items[i]) != '\0')
            return field_text(object, names.items[i]);
    }
    return otherwise;
}

/* With no judge in the pipeline there is no episode, and the fingerprint pairs the two ends. */
static json_t *key_of(const json_t *card, const struct event_kind *kind) {
    const char *key = first_given(card, kind->of_episode ? "episode fingerprint id" : "id", "");
    return tree_string(strlen(key) <= FIELD_LIMIT ? key
                                                  : digest_hex(digest_of(key, strlen(key))).text);
}

static const char *severity_of(const json_t *card) {
    static const char *const severities[][2] = {{"critical", "critical"},
                                                {"high", "error"},
                                                {"medium", "warning"},
                                                {"low", "info"},
                                                {"info", "info"}};
    for (size_t i = 0; i < COUNT(severities); i++) {
        if (field_is(card, "importance", severities[i][0]))
            return severities[i][1];
    }
    return "error";
}

/* Bare names are left as they are, for the rules that match on them. */
static json_t *inert_within(const char *text, size_t limit) {
    AUTO_FREE char *inert = inert_text(text, INERT_URLS | INERT_PINGS);
    return tree_bytes(inert, utf8_fit(inert, strlen(inert), limit));
}

static json_t *details_of(const struct sheet *sheet) {
    json_t *details = json_object(), *labels = json_object(), *value;
    AUTO_BUFFER text = {0};
    for (size_t i = 0; i < sheet->count; i++) {
        const struct part *part = &sheet->parts[i];
        if (part->role != PART_ASIDE)
            buffer_printf(&text, "%s%s%s%s", text.length > 0 ? "\n\n" : "", part->heading,
                          *part->heading != '\0' ? ":\n" : "", part->text);
    }
    const char *name;
    json_object_foreach (json_object_get(sheet->card, "labels"), name, value) {
        AUTO_FREE char *inert = inert_text(name, INERT_URLS | INERT_PINGS);
        if (json_is_string(value))
            json_object_set_new(labels, inert,
                                inert_within(json_string_value(value), SUMMARY_LIMIT));
    }
    json_object_set_new(details, "text", inert_within(buffer_text(&text), SIZE_MAX));
    json_object_set_new(details, "labels", labels);
    if (*field_text(sheet->card, "note") != '\0')
        json_object_set_new(details, "note",
                            inert_within(field_text(sheet->card, "note"), SUMMARY_LIMIT));
    return details;
}

static json_t *payload_of(const struct sheet *sheet) {
    const json_t *card = sheet->card;
    const char *source = first_given(json_object_get(card, "labels"), "host instance",
                                     first_given(card, "source", "hookline"));
    json_t *payload = json_pack(
        "{s:o, s:o, s:s}", "summary",
        inert_within(*sheet->title != '\0' ? sheet->title : sheet->heading, SUMMARY_LIMIT),
        "source", inert_within(source, FIELD_LIMIT), "severity", severity_of(card));
    if (*field_text(card, "rule") != '\0')
        json_object_set_new(payload, "class", inert_within(field_text(card, "rule"), FIELD_LIMIT));
    if (!sheet->request->plain)
        json_object_set_new(payload, "custom_details", details_of(sheet));
    return payload;
}

static json_t *links_of(const struct sheet *sheet) {
    json_t *links = json_array();
    for (size_t i = 0; i < sheet->buttons.count; i++)
        json_array_append_new(links, json_pack("{s:s, s:s}", "href", sheet->buttons.items[i].url,
                                               "text", sheet->buttons.items[i].label));
    if (sheet->url != NULL)
        json_array_append_new(links,
                              json_pack("{s:s, s:s}", "href", sheet->url, "text", LINK_LABEL));
    return links;
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    if (!takes(sheet->card))
        return true;
    const struct event_kind *kind = kind_of(sheet->card);
    json_t *event = json_pack("{s:s, s:s, s:o}", "routing_key", MASK, "event_action", kind->action,
                              "dedup_key", key_of(sheet->card, kind));
    if (text_is(kind->action, "trigger")) {
        field_set_text(event, "client", "hookline");
        json_object_set_new(event, "payload", payload_of(sheet));
        json_object_set_new(event, "links", links_of(sheet));
    }
    return body_write(body, event, BODY_LIMIT);
}

static void judge(struct post *post) {
    static const struct meaning bad_key = {.outcome = SEND_REFUSED,
                                           .cause = "the routing key was refused"};
    static const struct meaning too_fast = {MEANS_TOO_FAST, .wait = MINUTE};
    const char *said = buffer_text(&post->reply.body);
    const char *detail =
        json_string_value(json_array_get(json_object_get(post->answer, "errors"), 0));
    if (post_status_is_good(post) && field_is(post->answer, "status", "success"))
        buffer_add_text(&post->parcel->sending->message, field_text(post->answer, "dedup_key"));
    else if (post->reply.status == 429)
        parcel_fail(post->parcel, &too_fast, "HTTP 429");
    else if (post->reply.status == 400 &&
             (strcasestr(said, "routing_key") != NULL || strcasestr(said, "routing key") != NULL))
        parcel_fail(post->parcel, &bad_key, "HTTP 400");
    else
        post_fail(post, NULL, "", detail != NULL ? detail : field_text(post->answer, "message"));
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel};
    const char *key = parcel_secret(parcel, "routing-key", "");
    if (key == NULL || !post_address(&post, "https://events.pagerduty.com"))
        return;
    post_default_path(&post, "/v2/enqueue");
    body_set(&parcel->body, "routing_key", tree_string(key));
    if (post_send(&post))
        judge(&post);
}

const struct channel_type pagerduty_channel = {.name = "pagerduty",
                                               .traits = {.machine = true, .buttons = BUTTONS_LINK},
                                               .roomy = true,
                                               .takes = takes,
                                               .draw = draw,
                                               .send = send};
