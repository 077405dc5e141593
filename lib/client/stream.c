#include "client/stream.h"

#include "base/text.h"
#include "base/utf8.h"

#include <curl/curl.h>

enum { MOST_HELD = 16 * 1024 * 1024 };

static size_t hold(char *bytes, size_t size, size_t count, void *context) {
    struct buffer *body = context;
    if (body->length > MOST_HELD)
        return 0;
    buffer_add(body, bytes, size * count);
    return size * count;
}

void stream_start(struct client *client, const char *method, const struct request *request,
                  struct reply *reply) {
    client_start(client, request, reply);
    if (reply->transfer == NULL)
        return;
    curl_easy_setopt(reply->transfer, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(reply->transfer, CURLOPT_WRITEFUNCTION, hold);
}

int stream_status(const struct reply *reply) {
    long status = reply->status;
    if (reply->transfer != NULL && reply->body.data != NULL)
        curl_easy_getinfo(reply->transfer, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

bool stream_has_events(const struct reply *reply) {
    return strcasestr(reply_header(reply, "content-type"), "text/event-stream") != NULL;
}

bool stream_next_event(struct buffer *arrived, struct buffer *data) {
    static const char field[] = "data:";
    const char *start = buffer_text(arrived), *limit = start + arrived->length;
    const char *line = start;
    size_t used = 0;
    bool whole = false;
    buffer_clear(data);
    for (const char *end; !whole && (end = memchr(line, '\n', (size_t)(limit - line))) != NULL;
         line = end + 1) {
        /* Only the first line may have one, but which that is has been forgotten. */
        line += text_starts(line, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
        const size_t length = (size_t)(end - line) - (end > line && end[-1] == '\r');
        if (length == 0) {
            used = (size_t)(end + 1 - start);
            whole = data->length > 0;
        } else if (text_starts(line, field)) {
            const size_t skipped = strlen(field) + (line[strlen(field)] == ' ');
            if (data->length > 0)
                buffer_add_byte(data, '\n');
            buffer_add(data, line + skipped, length - skipped);
        }
    }
    if (used > 0)
        buffer_drop(arrived, used);
    return whole;
}
