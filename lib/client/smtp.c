#include "client/smtp.h"

#include "base/text.h"
#include "client/transfer.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

struct upload {
    const char *rest;
    size_t length;
};

static size_t give_message(char *room, size_t size, size_t count, void *context) {
    struct upload *upload = context;
    const size_t given = upload->length < size * count ? upload->length : size * count;
    memcpy(room, upload->rest, given);
    upload->rest += given;
    upload->length -= given;
    return given;
}

/* libcurl hands over each line of the server's as a header, and keeps only the last code itself. */
static size_t keep_refusal(char *bytes, size_t size, size_t count, void *context) {
    struct smtp_result *result = context;
    AUTO_FREE char *line = xstrndup(bytes, size * count);
    const long code = strtol(line, NULL, 10);
    if (code >= 400 && code < 600) {
        result->code = code;
        snprintf(result->said, sizeof result->said, "%s", text_trim(line));
    } else if (code == 354) { /* Whoever was refused so far, the message is wanted. */
        *result = (struct smtp_result){0};
    }
    return size * count;
}

static bool is_local(const char *url) {
    CURLU *parts = curl_url();
    char *host = NULL;
    if (curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parts, CURLUPART_HOST, &host, 0);
    const bool local =
        host != NULL && (strcasecmp(host, "localhost") == 0 || text_is(host, "[::1]") ||
                         (text_starts(host, "127.") && host[strspn(host, "0123456789.")] == '\0'));
    curl_free(host);
    curl_url_cleanup(parts);
    return local;
}

static void set_server(CURL *handle, const struct smtp_request *request) {
    const char *scheme = strstr(request->url, "://") != NULL ? ""
                         : text_ends(request->url, ":465")   ? "smtps://"
                                                             : "smtp://";
    AUTO_FREE char *url = xformat("%s%s", scheme, request->url);
    transfer_prepare(handle, url, true, request->timeout);
    if (request->tls == SMTP_TLS_ALWAYS ||
        (request->tls == SMTP_TLS_UNLESS_LOCAL && !is_local(url)))
        curl_easy_setopt(handle, CURLOPT_USE_SSL, (long)CURLUSESSL_ALL);
    if (request->user != NULL) {
        curl_easy_setopt(handle, CURLOPT_USERNAME, request->user);
        curl_easy_setopt(handle, CURLOPT_PASSWORD, request->password);
    }
}

bool smtp_send(const struct smtp_request *request, struct smtp_result *result) {
    *result = (struct smtp_result){.failure = "libcurl could not start"};
    CURL *handle = curl_easy_init();
    if (handle == NULL)
        return false;
    struct upload upload = {request->message->data, request->message->length};
    struct curl_slist *recipients = NULL;
    for (size_t i = 0; i < request->recipients->count; i++)
        recipients = curl_slist_append(recipients, request->recipients->items[i]);
    set_server(handle, request);
    curl_easy_setopt(handle, CURLOPT_MAIL_FROM, request->from);
    curl_easy_setopt(handle, CURLOPT_MAIL_RCPT, recipients);
    /* One who has left must not keep the page from the rest. */
#if LIBCURL_VERSION_NUM >= 0x080200
    curl_easy_setopt(handle, CURLOPT_MAIL_RCPT_ALLOWFAILS, 1L);
#else
    curl_easy_setopt(handle, CURLOPT_MAIL_RCPT_ALLLOWFAILS, 1L);
#endif
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)upload.length);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, give_message);
    curl_easy_setopt(handle, CURLOPT_READDATA, &upload);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, keep_refusal);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, result);
    const CURLcode outcome = curl_easy_perform(handle);
    curl_easy_cleanup(handle);
    curl_slist_free_all(recipients);
    result->failure = outcome == CURLE_USE_SSL_FAILED ? "the server does not offer TLS"
                                                      : curl_easy_strerror(outcome);
    return outcome == CURLE_OK;
}
