#include "client/client.h"

#include "base/clock.h"

#include <curl/curl.h>

enum { REPLY_LIMIT = 4 * 1024 * 1024 };

void client_release(struct client *client) {
    curl_easy_cleanup(client->handle);
    client->handle = NULL;
}

void reply_release(struct reply *reply) {
    buffer_release(&reply->body);
}

static size_t keep_reply(char *bytes, size_t size, size_t count, void *context) {
    struct buffer *body = context;
    if (body->length < REPLY_LIMIT)
        buffer_add(body, bytes, size * count);
    return size * count;
}

static void set_request(CURL *handle, const struct request *request, struct curl_slist *headers,
                        struct reply *reply) {
    curl_easy_reset(handle);
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
#if LIBCURL_VERSION_NUM >= 0x075500
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "hookline/" HOOK_VERSION);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->length);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                     (long)(request->timeout > 0 ? request->timeout : 1));
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &reply->body);
}

void client_post(struct client *client, const struct request *request, struct reply *reply) {
    if (client->handle == NULL)
        client->handle = curl_easy_init();
    reply->failure = "libcurl could not start";
    if (client->handle == NULL)
        return;
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:"); /* Spares a round trip. */
    for (size_t i = 0; i < request->headers->count; i++)
        headers = curl_slist_append(headers, request->headers->items[i]);
    set_request(client->handle, request, headers, reply);
    const CURLcode result = curl_easy_perform(client->handle);
    curl_slist_free_all(headers);

    reply->failure = curl_easy_strerror(result);
    curl_off_t seconds = 0;
    if (result == CURLE_OK) {
        curl_easy_getinfo(client->handle, CURLINFO_RESPONSE_CODE, &reply->status);
        curl_easy_getinfo(client->handle, CURLINFO_RETRY_AFTER, &seconds);
    }
    reply->retry_after = seconds <= 0 ? 0 : seconds < HOUR / SECOND ? seconds * SECOND : HOUR;
}
