#include "channel/button.h"

#include "base/text.h"
#include "base/utf8.h"
#include "channel/inert.h"
#include "json/field.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { LINK_LIMIT = 2000, PUBLIC_LINK_LIMIT = 512, TOKEN_LIMIT = 64, LABEL_LIMIT = 75 };

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static const char *host_of(const char *url) {
    return strncasecmp(url, "https://", 8) == 0  ? url + 8
           : strncasecmp(url, "http://", 7) == 0 ? url + 7
                                                 : NULL;
}

char *link_checked(const char *url) {
    const char *host = host_of(url);
    const size_t length = host != NULL ? strspn(host, LETTERS_AND_DIGITS ".-_:[]") : 0;
    if (length == 0 || strchr("/?#", host[length]) == NULL)
        return NULL;
    AUTO_BUFFER link = {0};
    buffer_printf(&link, "%s%.*s", host - url == 8 ? "https://" : "http://", (int)length, host);
    for (const unsigned char *at = (const unsigned char *)host + length; *at != '\0'; at++) {
        if (*at < ' ' || link.length > LINK_LIMIT)
            return NULL;
        if (isalnum(*at) || strchr("-._~/?#%&=+,;:!$*", *at) != NULL)
            buffer_add_byte(&link, (char)*at);
        else
            buffer_printf(&link, "%%%02X", *at);
    }
    return link.length <= LINK_LIMIT ? buffer_detach(&link) : NULL;
}

static bool can_call_back(const json_t *button, const struct button_rules *rules) {
    const size_t length = strlen(field_text(button, "token"));
    return rules->style == BUTTONS_CALLBACK && length > 0 && length <= TOKEN_LIMIT &&
           (!rules->needs_callback || host_of(field_text(button, "callback")) != NULL);
}

static char *label_of(const json_t *button) {
    struct buffer label = {0};
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible,
                     field_text(button, *field_text(button, "label") != '\0' ? "label" : "action"));
    inert_add(&label, visible.data, INERT_URLS | INERT_PINGS);
    if (label.length > LABEL_LIMIT) {
        buffer_cut(&label, utf8_fit(label.data, label.length, LABEL_LIMIT - strlen("...")));
        buffer_add_text(&label, "...");
    }
    return buffer_detach(&label);
}

/* The board wants a person signed in, so only the door's link can be pressed with no page. */
static const char *post_url_of(const json_t *button, const char *url) {
    if (host_of(field_text(button, "door")) != NULL)
        return field_text(button, "door");
    return *field_text(button, "token") != '\0' ? url : NULL;
}

void buttons_choose(struct buttons *buttons, const json_t *card, const struct button_rules *rules) {
    const json_t *offered = json_object_get(card, "buttons");
    const size_t most = rules->style == BUTTONS_NONE ? 0
                        : rules->most > 0            ? rules->most
                                                     : MOST_BUTTONS;
    for (size_t i = 0; i < json_array_size(offered) && buttons->count < most; i++) {
        const json_t *button = json_array_get(offered, i);
        const char *action = field_text(button, "action");
        if (*action == '\0')
            continue;
        const bool calls_back = can_call_back(button, rules);
        char *url = calls_back ? NULL : link_checked(field_text(button, "url"));
        if (calls_back || url != NULL)
            buttons->items[buttons->count++] =
                (struct button){.action = action,
                                .label = label_of(button),
                                .url = url,
                                .post_url = post_url_of(button, url),
                                .token = field_text(button, "token"),
                                .callback = field_text(button, "callback")};
    }
}

void buttons_release(struct buttons *buttons) {
    for (size_t i = 0; i < buttons->count; i++) {
        free(buttons->items[i].label);
        free(buttons->items[i].url);
    }
    buttons->count = 0;
}

bool buttons_are_public(const struct buttons *buttons) {
    for (size_t i = 0; i < buttons->count; i++) {
        const char *url = buttons->items[i].url;
        const char *host = url != NULL ? host_of(url) : NULL;
        if (host != NULL && (strlen(url) > PUBLIC_LINK_LIMIT || host[strcspn(host, "./?#")] != '.'))
            return false;
    }
    return true;
}

bool buttons_offer_approval(const json_t *card) {
    const json_t *buttons = json_object_get(card, "buttons");
    for (size_t i = 0; i < json_array_size(buttons); i++) {
        if (field_is(json_array_get(buttons, i), "action", "approve"))
            return true;
    }
    return false;
}

bool buttons_tokens(const json_t *card, struct list *tokens) {
    const json_t *buttons = json_object_get(card, "buttons");
    for (size_t i = 0; i < json_array_size(buttons); i++) {
        const char *token = field_text(json_array_get(buttons, i), "token");
        if (*token != '\0')
            list_add(tokens, token);
    }
    return json_array_size(buttons) > 0;
}

static void mask_member(json_t *button, const char *key, const char *token) {
    AUTO_FREE char *text = xstrdup(field_text(button, key));
    char *found = *token != '\0' ? strstr(text, token) : NULL;
    if (found == NULL)
        return;
    for (; found != NULL; found = strstr(found + strlen(token), token))
        memset(found, '*', strlen(token));
    field_set_text(button, key, text);
}

/* A token that calls back may carry a proof after the part that ends its page's address. */
static void mask_page(json_t *button, const char *token) {
    const char *slash = strrchr(field_text(button, "url"), '/');
    AUTO_FREE char *last = xstrdup(slash != NULL ? slash + 1 : "");
    if (text_starts(token, last))
        mask_member(button, "url", last);
}

json_t *buttons_masked(const json_t *card) {
    json_t *masked = json_copy((json_t *)card);
    json_t *buttons = json_deep_copy(json_object_get(card, "buttons"));
    for (size_t i = 0; i < json_array_size(buttons); i++) {
        static const char *const members[] = {"url", "door", "callback", "command", "token"};
        json_t *button = json_array_get(buttons, i);
        AUTO_FREE char *token = xstrdup(field_text(button, "token"));
        mask_page(button, token);
        for (size_t j = 0; j < COUNT(members); j++)
            mask_member(button, members[j], token);
    }
    if (buttons != NULL)
        json_object_set_new(masked, "buttons", buttons);
    return masked;
}

json_t *buttons_without_approve(const json_t *card) {
    json_t *rest = json_copy((json_t *)card), *kept = json_array();
    const json_t *buttons = json_object_get(card, "buttons");
    for (size_t i = 0; i < json_array_size(buttons); i++) {
        if (!field_is(json_array_get(buttons, i), "action", "approve"))
            json_array_append(kept, json_array_get(buttons, i));
    }
    json_object_set_new(rest, "buttons", kept);
    return rest;
}
