/* A record, with a second text wherever it says "TEXT", drawn as a card for every platform. */
#include "fuzz.h"

#include "channel/channel.h"
#include "notify/card.h"
#include "json/emit.h"

static const struct platform {
    const char *type;
    const char *keys;
    bool is_json;
    size_t limit;          /* Of the body, in bytes; or 0. */
    const char *forbidden; /* What would ping or run there, if outside text could bring it. */
} platforms[] = {
    {"slack", "", true, 16000, NULL},
    {"telegram", "channel = 1\n", true, 0, "<script"},
    {"discord", "", true, 0, NULL},
    {"teams", "", true, 28000, NULL},
    {"mattermost", "", true, 0, "<!channel>"},
    {"feishu", "", true, 20000, NULL},
    {"dingtalk", "", true, 20000, "<script"},
    {"wecom", "", true, 0, "<@all>"},
    {"ntfy", "channel = t\n", true, 0, NULL},
    {"pagerduty", "", true, 512000, NULL},
    {"webhook", "", true, 0, NULL},
    {"mail", "to = a@example.org\nfrom = b@example.org\n", false, 0, "\nBcc:"},
    {"terminal", "", false, 0, NULL},
};

static void check_mail(char *mail) {
    for (const char *at = mail; *at != '\0'; at += strspn(at, "\r\n")) {
        const size_t length = strcspn(at, "\r\n");
        require(length <= 998);
        for (const char *end = at + length; at < end; at++)
            require((signed char)*at > 0);
    }
    char *blank = strstr(mail, strchr(mail, '\r') != NULL ? "\r\n\r\n" : "\n\n");
    require(blank != NULL);
    *blank = '\0'; /* Only among the headers is a line that looks like one a danger. */
}

static void check_drawing(const struct platform *platform, const struct config_section *channel,
                          const json_t *card) {
    AUTO(sending_release) struct sending sending = {.channel = channel, .card = card};
    if (!channel_takes(channel, card))
        return;
    channel_render(&sending);
    char *body = sending.body.data;
    require(sending.body.length > 0 && strlen(body) == sending.body.length);
    require(platform->limit == 0 || sending.body.length <= platform->limit);
    if (platform->is_json) {
        AUTO_SCANNER scanner = {0};
        require(scan_whole(&scanner, body, sending.body.length) == NULL);
        require(scanner.nodes->type == NODE_OBJECT);
    } else if (text_is(platform->type, "mail")) {
        check_mail(body);
    } else {
        require(fuzz_is_printable(body, "\n"));
    }
    if (platform->forbidden != NULL && strstr(body, platform->forbidden) != NULL)
        fuzz_fail(__FILE__, __LINE__, body);
}

void fuzz_try(const struct input *input) {
    static struct config configs[COUNT(platforms)];
    AUTO_BUFFER text = {0};
    emit_string(&text, input->second, strlen(input->second));
    AUTO_FREE char *line = text_replace(input->first, "\"TEXT\"", text.data);
    json_auto_t *record = strlen(line) < 256 * 1024 ? tree_parse(line) : NULL;
    json_auto_t *card = card_for(record);
    for (size_t i = 0; i < COUNT(platforms) && card != NULL; i++) {
        if (configs[i].count == 0) {
            AUTO_FREE char *section =
                xformat("[channel c]\ntype = %s\n%s", platforms[i].type, platforms[i].keys);
            fuzz_configure(&configs[i], section);
        }
        check_drawing(&platforms[i], config_find(&configs[i], "channel", "c"), card);
    }
}
