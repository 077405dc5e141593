#include "door/slack.h"

#include "base/text.h"
#include "json/scan.h"

/* NULL unless the source is Slack and the body is JSON. */
static const struct node *scan_body(struct scanner *scanner, const struct source *source,
                                    const struct http_request *request) {
    const bool is_slack = text_is(config_text(source->section, "auth", ""), "slack") ||
                          text_is(config_text(source->section, "dialect", ""), "slack");
    if (!is_slack || scan_whole(scanner, buffer_text(&request->body), request->body.length) != NULL)
        return NULL;
    return scanner->nodes;
}

bool slack_answer_challenge(const struct source *source, const struct http_request *request,
                            struct http_reply *reply) {
    AUTO_SCANNER scanner = {0};
    const struct node *body = scan_body(&scanner, source, request);
    const struct node *challenge = node_get(body, "challenge");
    if (!node_equals(node_get(body, "type"), "url_verification") ||
        !node_is(challenge, NODE_STRING))
        return false;
    node_add_bytes(http_reply_begin(reply, 200, HTTP_TEXT), challenge);
    return true;
}

void slack_add_event_id(struct buffer *out, const struct source *source,
                        const struct http_request *request) {
    AUTO_SCANNER scanner = {0};
    const struct node *id = node_get(scan_body(&scanner, source, request), "event_id");
    if (node_is(id, NODE_STRING))
        buffer_add(out, id->text, id->length);
}
