#include "press/button.h"

#include "base/text.h"
#include "base/url.h"
#include "base/utf8.h"
#include "base/words.h"
#include "ledger/store.h"
#include "press/offer.h"
#include "press/platform.h"
#include "record/story.h"

#define DEFAULT_LIFE DAY
#define DEFAULT_SILENCE HOUR

enum { LABEL_LIMIT = 40 };

/* Some platforms show only the first three. */
static const struct {
    const char *kind;
    const char *actions;
} suits[] = {
    {"verdict", "ack silence follow-up useful noise"},
    {"reminder", "ack silence"},
    {"escalation", "ack silence"},
    {"digest", "ack"},
    {"report", "ack follow-up useful noise"},
    {"proposal", "approve reject"},
    {"rejection", "ack follow-up"},
};

/* All that the buttons of one card share. */
struct panel {
    const json_t *card;
    json_t *proposal;
    bool masked; /* It has no key and no secret, and its tokens are asterisks. */
    struct offer offer;
    struct node_key key;
    char *base;  /* The door's address, up to and including PRESS_PATH; or NULL. */
    char *board; /* The board's, ending in a slash; or NULL. */
    const struct platform *platform; /* NULL for links. */
    struct list secrets;             /* Read only if the proof must go with the token. */
};

static void panel_release(struct panel *panel) {
    json_decref(panel->proposal);
    offer_release(&panel->offer);
    node_key_release(&panel->key);
    free_pointer(&panel->base);
    free_pointer(&panel->board);
    list_release(&panel->secrets);
}

static void list_actions(const json_t *card, struct list *actions) {
    for (size_t i = 0; i < COUNT(suits); i++) {
        if (field_is(card, "kind", suits[i].kind))
            list_split(actions, suits[i].actions, " ");
    }
}

static json_t *digest_episodes(const json_t *card) {
    const json_t *listed = json_object_get(card, "episodes");
    json_t *episodes = json_array();
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *item = json_array_get(listed, i);
        json_t *id = json_is_object(item) ? json_object_get(item, "episode") : item;
        if (json_string_length(id) > 0)
            json_array_append(episodes, id);
    }
    return episodes;
}

/* A new reference, or NULL if the card is about nothing that a button could act on. */
static json_t *draw_terms(const struct panel *panel, const char *channel, int64_t silence) {
    json_auto_t *terms = json_object();
    json_auto_t *episodes = digest_episodes(panel->card);
    field_set_text(terms, "channel", channel);
    field_set_text(terms, "card", field_text(panel->card, "id"));
    field_set_text(terms, "title", field_text(panel->card, "title"));
    if (silence > 0)
        field_set_integer(terms, "silence_ms", silence);
    if (json_array_size(episodes) > 0) {
        json_object_set(terms, "episodes", episodes);
        return json_incref(terms);
    }
    if (field_is(panel->card, "kind", "digest") || *field_text(panel->card, "episode") == '\0')
        return NULL;
    field_copy(terms, panel->card, "episode");
    if (!field_is(panel->card, "kind", "proposal"))
        return json_incref(terms);
    field_set_text(terms, "proposal", field_text(panel->proposal, "id"));
    field_copy(terms, panel->proposal, "digest");
    return panel->proposal != NULL ? json_incref(terms) : NULL;
}

/* Cut here, where it can say so: a command that only seems whole would mislead. */
static void add_first_step(struct buffer *label, const json_t *steps) {
    AUTO_BUFFER command = {0};
    AUTO_BUFFER more = {0};
    story_add_command(&command, json_object_get(json_array_get(steps, 0), "argv"));
    if (json_array_size(steps) > 1)
        buffer_printf(&more, " (+%zu)", json_array_size(steps) - 1);
    buffer_add_text(label, ": ");
    const size_t room = LABEL_LIMIT - label->length - more.length;
    if (command.length > room) {
        buffer_cut(&command, utf8_fit(command.data, command.length, room - strlen("...")));
        buffer_add_text(&command, "...");
    }
    buffer_printf(label, "%s%s", buffer_text(&command), buffer_text(&more));
}

static void add_word(struct buffer *command, const char *word) {
    buffer_add_byte(command, ' ');
    words_add_quoted(command, word);
}

static void add_command(struct buffer *command, const struct panel *panel,
                        const struct action *action) {
    const json_t *terms = panel->offer.terms, *episodes = json_object_get(terms, "episodes");
    AUTO_BUFFER matchers = {0};
    buffer_add_text(command, action->command_before);
    if (episodes != NULL) {
        add_word(command, "--group");
        add_word(command, json_string_value(json_array_get(episodes, 0)));
    } else if (text_is(action->name, "silence")) {
        action_add_matchers(&matchers, panel->card);
        add_word(command, "--for");
        add_word(command, duration_format(field_integer(terms, "silence_ms")).text);
        add_word(command, matchers.data);
    } else {
        add_word(command, field_text(terms, action->on_proposal ? "proposal" : "episode"));
    }
    if (action->command_after != NULL)
        buffer_printf(command, " %s", action->command_after);
}

static bool needs_proof(const struct panel *panel) {
    return panel->platform != NULL && panel->platform->scheme == NULL;
}

static void set_credentials(json_t *button, const struct panel *panel,
                            const struct action *action) {
    struct token token = {0};
    if (panel->masked)
        memset(token.text, '*', TOKEN_LENGTH);
    else
        token = offer_token(&panel->offer, action, &panel->key);
    /* Whoever saw a token with its proof could claim to be anyone, so it gets no link. */
    if (needs_proof(panel)) {
        AUTO_FREE char *proven = xformat(
            "%s%.*s", token.text, PROOF_DIGITS,
            panel->masked ? token.text : platform_proof(panel->secrets.items[0], token.text).text);
        field_set_text(button, "token", proven);
    } else {
        AUTO_FREE char *url = xformat("%s%s", panel->base, token.text);
        field_set_text(button, "token", token.text);
        field_set_text(button, "url", url);
    }
    if (panel->platform != NULL) {
        AUTO_FREE char *callback = xformat("%s%s", panel->base, panel->platform->name);
        field_set_text(button, "callback", callback);
    }
}

/* A digest leads to its first episode, whose page can acknowledge the whole of its rule. */
static void lead_to_board(json_t *button, const struct panel *panel, const struct action *action) {
    const json_t *terms = panel->offer.terms;
    const char *first = json_string_value(json_array_get(json_object_get(terms, "episodes"), 0));
    AUTO_BUFFER url = {0};
    buffer_printf(&url, "%s%s?id=", panel->board, action->on_proposal ? "fix" : "episode");
    url_encode(&url, first != NULL
                         ? first
                         : field_text(terms, action->on_proposal ? "proposal" : "episode"));
    if (panel->base != NULL)
        field_set_text(button, "door", field_text(button, "url"));
    field_set_text(button, "url", url.data);
}

static json_t *make_button(const struct panel *panel, const struct action *action) {
    AUTO_BUFFER label = {0};
    AUTO_BUFFER command = {0};
    action_add_label(&label, action, panel->offer.terms);
    if (text_is(action->name, "approve"))
        add_first_step(&label, json_object_get(panel->proposal, "steps"));
    add_command(&command, panel, action);
    json_t *button = json_object();
    field_set_text(button, "action", action->name);
    field_set_text(button, "label", label.data);
    if (panel->base != NULL)
        set_credentials(button, panel, action);
    if (panel->board != NULL && panel->platform == NULL)
        lead_to_board(button, panel, action);
    field_set_text(button, "command", command.data);
    return button;
}

static bool read_credentials(struct panel *panel, const struct config *config,
                             const struct config_section *channel, struct error *error) {
    return node_key_load(&panel->key, config->state, error) &&
           (!needs_proof(panel) ||
            config_secrets(channel, "callback-secret", &panel->secrets, error));
}

/* NULL if the key is not set. The caller frees it. */
static char *address_under(const struct config_section *section, const char *key,
                           const char *path) {
    const char *url = config_text(section, key, "");
    size_t length = strlen(url);
    while (length > 0 && url[length - 1] == '/')
        length--;
    return length > 0 ? xformat("%.*s%s", (int)length, url, path) : NULL;
}

static void set_buttons(json_t *card, const struct panel *panel, const struct list *actions) {
    json_t *buttons = json_array();
    for (size_t i = 0; i < actions->count; i++) {
        const struct action *action = action_find(actions->items[i]);
        if (!text_is(action->name, "silence") ||
            field_integer(panel->offer.terms, "silence_ms") > 0)
            json_array_append_new(buttons, make_button(panel, action));
    }
    json_object_set_new(card, "buttons", buttons);
}

bool buttons_offer(struct ledger *ledger, const struct config *config, const char *channel,
                   enum button_style style, bool masked, json_t *card, struct error *error) {
    const struct config_section *notify = config_find(config, "notify", "");
    const struct config_section *section = config_find(config, "channel", channel);
    AUTO(panel_release)
    struct panel panel = {.card = card,
                          .masked = masked,
                          .base = address_under(notify, "public-url", PRESS_PATH),
                          .board = address_under(config_find(config, "board", ""), "url", "/")};
    AUTO_LIST actions = {0};
    list_actions(card, &actions);
    if (style == BUTTONS_NONE || (panel.base == NULL && panel.board == NULL) || actions.count == 0)
        return true;
    if (style == BUTTONS_CALLBACK && panel.base != NULL)
        panel.platform = platform_find(config_text(section, "type", ""));
    if (!offers_prepare(ledger, error) ||
        !store_load(ledger, "proposal", field_text(card, "record"), &panel.proposal, error))
        return false;
    const int64_t silence = config_duration(notify, "button-silence", DEFAULT_SILENCE);
    panel.offer.terms = draw_terms(&panel, channel, list_has(&actions, "silence") ? silence : 0);
    struct error fault;
    if (panel.offer.terms == NULL)
        return true;
    if (panel.base != NULL && !masked && !read_credentials(&panel, config, section, &fault)) {
        complain("%s; a card for %s goes without buttons", fault.message, channel);
        return true;
    }
    if (panel.base != NULL &&
        !offer_make(ledger, &panel.offer, config_duration(notify, "button-life", DEFAULT_LIFE),
                    error))
        return false;
    set_buttons(card, &panel, &actions);
    return true;
}
