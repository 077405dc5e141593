#include "client/client.h"

#include "base/built.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/text.h"
#include "client/transfer.h"

#include <poll.h>
#include <stdlib.h>
#include <strings.h>

enum { REPLY_LIMIT = 1024 * 1024, MOST_HEADERS = 100 };

void client_release(struct client *client) {
    if (client->transfers != NULL)
        curl_multi_cleanup(client->transfers);
    client->transfers = NULL;
}

void reply_abandon(struct reply *reply, const char *failure) {
    if (reply->transfer == NULL)
        return;
    long sent = 0;
    curl_easy_getinfo(reply->transfer, CURLINFO_REQUEST_SIZE, &sent);
    curl_multi_remove_handle(reply->client->transfers, reply->transfer);
    curl_easy_cleanup(reply->transfer);
    curl_slist_free_all(reply->request_headers);
    reply->transfer = reply->request_headers = NULL;
    reply->sent = sent > 0;
    reply->done = true;
    reply->failure = failure;
}

void reply_release(struct reply *reply) {
    reply_abandon(reply, "abandoned");
    buffer_release(&reply->body);
    list_release(&reply->headers);
    *reply = (struct reply){0};
}

const char *reply_header(const struct reply *reply, const char *name) {
    const size_t length = strlen(name);
    for (size_t i = 0; i < reply->headers.count; i++) {
        const char *line = reply->headers.items[i];
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " \t");
    }
    return "";
}

static size_t keep_body(char *bytes, size_t size, size_t count, void *context) {
    struct buffer *body = context;
    if (body->length < REPLY_LIMIT)
        buffer_add(body, bytes, size * count);
    return size * count;
}

static size_t keep_header(char *bytes, size_t size, size_t count, void *context) {
    struct list *headers = context;
    AUTO_FREE char *line = xstrndup(bytes, size * count);
    if (headers->count < MOST_HEADERS)
        list_add(headers, text_trim(line));
    return size * count;
}

/*
 * Given a folder of certificates as well as a file, libcurl parses the file again for each
 * connection.
 */
static void set_trust(CURL *handle) {
    const char *file = environment_value("SSL_CERT_FILE");
    if (file == NULL)
        file = curl_version_info(CURLVERSION_NOW)->cainfo;
    if (file == NULL)
        return;
    curl_easy_setopt(handle, CURLOPT_CAINFO, file);
    curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
}

void transfer_prepare(CURL *handle, const char *url, bool is_mail, int64_t timeout) {
    curl_easy_setopt(handle, CURLOPT_URL, url);
#if LIBCURL_VERSION_NUM >= 0x075700
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, is_mail ? "smtp,smtps" : "http,https");
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* Or a timeout waits for a stuck resolver. */
#else
    curl_easy_setopt(
        handle, CURLOPT_PROTOCOLS,
        (long)(is_mail ? CURLPROTO_SMTP | CURLPROTO_SMTPS : CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    set_trust(handle);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)(timeout > 0 ? timeout : 1));
}

static void set_request(CURL *handle, const struct request *request, struct reply *reply) {
    transfer_prepare(handle, request->url, false, request->timeout);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    AUTO_FREE char *agent = xformat("hookline/%s", built_version);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, agent);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, reply->request_headers);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->length);
    curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, request->body);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &reply->body);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, keep_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, &reply->headers);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, reply);
}

void client_start(struct client *client, const struct request *request, struct reply *reply) {
    if (client->transfers == NULL)
        client->transfers = curl_multi_init();
    reply->client = client;
    reply->transfer = client->transfers != NULL ? curl_easy_init() : NULL;
    if (reply->transfer == NULL) {
        reply->done = true;
        reply->failure = "libcurl could not start";
        return;
    }
    reply->request_headers = curl_slist_append(NULL, "Expect:"); /* Spares a round trip. */
    for (size_t i = 0; i < request->headers->count; i++)
        reply->request_headers =
            curl_slist_append(reply->request_headers, request->headers->items[i]);
    set_request(reply->transfer, request, reply);
    if (curl_multi_add_handle(client->transfers, reply->transfer) != CURLM_OK)
        reply_abandon(reply, "libcurl could not start");
}

static void finish(CURL *handle, CURLcode result) {
    char *owner = NULL;
    curl_easy_getinfo(handle, CURLINFO_PRIVATE, &owner);
    struct reply *reply = (struct reply *)(void *)owner;
    curl_off_t seconds = 0;
    if (result == CURLE_OK) {
        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply->status);
        curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
    }
    reply->retry_after = seconds <= 0 ? 0 : seconds < HOUR / SECOND ? seconds * SECOND : HOUR;
    reply_abandon(reply, curl_easy_strerror(result));
}

/* Returns whether any request ended. */
static bool work(struct client *client) {
    int count;
    bool ended = false;
    curl_multi_perform(client->transfers, &count);
    for (const CURLMsg *message;
         (message = curl_multi_info_read(client->transfers, &count)) != NULL;) {
        if (message->msg == CURLMSG_DONE) {
            finish(message->easy_handle, message->data.result);
            ended = true;
        }
    }
    return ended;
}

void client_wait(struct client *client, int input, bool *input_ready, int64_t timeout) {
    struct pollfd direct = {.fd = input, .events = POLLIN};
    struct curl_waitfd extra = {.fd = input, .events = CURL_WAIT_POLLIN};
    const int milliseconds = timeout < 0 ? 0 : timeout < MINUTE ? (int)timeout : (int)MINUTE;
    if (client->transfers != NULL && !work(client)) {
        curl_multi_poll(client->transfers, &extra, input >= 0, milliseconds, NULL);
        work(client);
    }
    /* Asked again, because libcurl does not report the end of a pipe as readable. */
    *input_ready = poll(&direct, 1, client->transfers == NULL ? milliseconds : 0) > 0;
}

void client_post(struct client *client, const struct request *request, struct reply *reply) {
    client_start(client, request, reply);
    for (bool unused; !reply->done;)
        client_wait(client, -1, &unused, SECOND);
}
