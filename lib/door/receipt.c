#include "door/receipt.h"

#include "base/clock.h"
#include "base/text.h"
#include "door/slack.h"
#include "record/record.h"
#include "json/emit.h"

#include <strings.h>

/* A header that is not here is not stored, so no credential can be. A final "-" takes a family. */
static const struct kept_header {
    const char *name;
    bool names_delivery;
} kept_headers[] = {
    {"content-type", false},
    {"content-encoding", false},
    {"user-agent", false},
    {"idempotency-key", true},
    {"webhook-id", true},
    {"ce-id", true},
    {"ce-", false},
    {"sentry-hook-resource", false},
    {"x-amz-sns-message-id", true},
    {"x-amz-sns-", false},
    {"x-atlassian-webhook-identifier", true},
    {"x-github-delivery", true},
    {"x-github-event", false},
    {"x-gitlab-event", false},
    {"x-webhook-id", true},
};

static const struct kept_header *find_kept(const struct source *source, const char *name) {
    if (source->header != NULL && strcasecmp(source->header, name) == 0)
        return NULL;
    for (size_t i = 0; i < COUNT(kept_headers); i++) {
        const char *kept = kept_headers[i].name;
        if (text_starts(name, kept) && (name[strlen(kept)] == '\0' || text_ends(kept, "-")))
            return &kept_headers[i];
    }
    return NULL;
}

/* Also gathers, in delivery_id, those that name the delivery. Of repeated ones the first counts. */
static void add_headers(struct buffer *line, struct buffer *delivery_id,
                        const struct source *source, const struct http_request *request) {
    emit_key(line, "headers");
    buffer_add_byte(line, '{');
    for (size_t i = 0; i < request->header_count; i++) {
        const struct http_header *header = &request->headers[i];
        const struct kept_header *kept = find_kept(source, header->name);
        if (kept == NULL || http_header(request, header->name) != header->value)
            continue;
        emit_text(line, header->name, header->value);
        if (kept->names_delivery && *header->value != '\0')
            buffer_printf(delivery_id, "%s:%s\n", header->name, header->value);
    }
    buffer_add_byte(line, '}');
}

/* The body counts too, so a sender that reuses an id for something new loses nothing. */
static struct digest name_delivery(struct buffer *delivery_id, const struct source *source,
                                   const struct http_request *request) {
    const char *scope = http_header(request, "ce-source"); /* A ce-id is unique only within it. */
    const struct digest body = digest_of(buffer_text(&request->body), request->body.length);
    buffer_printf(delivery_id, "\n%s\n%s", scope != NULL ? scope : "", digest_hex(body).text);
    return digest_of_pair(source->name, delivery_id->data);
}

struct receipt receipt_make(const struct source *source, const struct http_request *request) {
    struct receipt receipt = {.id = id_fresh()};
    struct buffer *line = &receipt.line;
    AUTO_BUFFER delivery_id = {0};
    buffer_room(line, request->body.length + request->body.length / 4 + 512);
    record_begin(line, "receipt", receipt.id.text, clock_now());
    emit_text(line, "source", source->name);
    add_headers(line, &delivery_id, source, request);
    emit_bytes(line, "body", buffer_text(&request->body), request->body.length);
    buffer_add_byte(line, '}');

    slack_add_event_id(&delivery_id, source, request);
    receipt.has_delivery = delivery_id.length > 0;
    if (receipt.has_delivery)
        receipt.delivery = name_delivery(&delivery_id, source, request);
    return receipt;
}

struct receipt receipt_of_beat(const struct source *source, const char *name) {
    struct receipt receipt = {.id = id_fresh()};
    record_begin(&receipt.line, "receipt", receipt.id.text, clock_now());
    emit_text(&receipt.line, "source", source->name);
    emit_text(&receipt.line, "beat", name);
    buffer_add_text(&receipt.line, ",\"headers\":{},\"body\":\"\"}");
    return receipt;
}
