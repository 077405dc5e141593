#include "channel/post.h"

#include "base/digest.h"
#include "base/url.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>
#include <strings.h>

#define JSON "Content-Type: application/json"

static const struct meaning statuses[] = {
    {.codes = "400 413 422", MEANS_BAD_FORM},
    {.codes = "401 403", .outcome = SEND_REFUSED, .cause = "the credential was refused"},
    {.codes = "404 410", .outcome = SEND_REFUSED, .cause = "the hook is gone, or the url is wrong"},
    {.codes = "301 302 303 307 308",
     .outcome = SEND_REFUSED,
     .cause = "the url has moved, and no redirect is followed"},
    {.codes = "429", MEANS_TOO_FAST},
    {.codes = "408 502 503 504", MEANS_TROUBLE},
    {0},
};

void post_release(struct post *post) {
    buffer_release(&post->url);
    list_release(&post->headers);
    reply_release(&post->reply);
    json_decref(post->answer);
}

bool post_address(struct post *post, const char *usual) {
    const char *url = parcel_secret(post->parcel, "url", usual);
    if (url == NULL)
        return false;
    if (strstr(url, "://") == NULL)
        buffer_printf(&post->url, "%s://",
                      post->assumed_scheme != NULL ? post->assumed_scheme : "https");
    buffer_add_text(&post->url, url);
    if (strncasecmp(post->url.data, "https://", 8) == 0 ||
        strncasecmp(post->url.data, "http://", 7) == 0)
        return true;
    parcel_misconfigured(post->parcel, "url", "it must be an http or https address");
    return false;
}

bool post_bearer(struct post *post) {
    const char *token = parcel_secret(post->parcel, "token", "");
    if (token != NULL && *token != '\0')
        list_adopt(&post->headers, xformat("Authorization: Bearer %s", token));
    return token != NULL;
}

void post_default_path(struct post *post, const char *path) {
    while (text_ends(post->url.data, "/") && !text_ends(post->url.data, "://"))
        buffer_cut(&post->url, post->url.length - 1);
    if (strchr(strstr(post->url.data, "://") + 3, '/') == NULL)
        buffer_add_text(&post->url, path);
}

void post_parameter(struct post *post, const char *name, const char *value) {
    const size_t start = strcspn(post->url.data, "?");
    AUTO_LIST others = {0};
    AUTO_FREE char *own = xformat("%s=", name);
    list_split(&others, post->url.data + start + (start < post->url.length), "&");
    buffer_cut(&post->url, start);
    buffer_add_byte(&post->url, '?');
    for (size_t i = 0; i < others.count; i++) {
        if (!text_starts(others.items[i], own))
            buffer_printf(&post->url, "%s&", others.items[i]);
    }
    buffer_add_text(&post->url, own);
    url_encode(&post->url, value);
}

bool post_send(struct post *post) {
    struct parcel *parcel = post->parcel;
    if (!list_has(&post->headers, JSON_IN_UTF8) && !list_has(&post->headers, JSON))
        list_add(&post->headers, JSON);
    const struct request request = {.url = post->url.data,
                                    .headers = &post->headers,
                                    .body = buffer_text(&parcel->body),
                                    .length = parcel->body.length,
                                    .timeout = parcel_timeout(parcel)};
    reply_release(&post->reply);
    client_post(parcel->sending->client, &request, &post->reply);
    if (post->reply.status == 0) {
        parcel_fail(parcel,
                    &(struct meaning){.outcome = SEND_CHANNEL_FAILED, .cause = post->reply.failure},
                    "");
        return false;
    }
    json_decref(post->answer);
    post->answer = tree_parse(buffer_text(&post->reply.body));
    if (!post_status_is_good(post)) {
        parcel_wait(parcel, (double)post->reply.retry_after / SECOND);
        const char *wait = reply_header(&post->reply, "Retry-After");
        parcel_wait(parcel, isdigit((unsigned char)*wait) ? strtod(wait, NULL) : 0);
    }
    return true;
}

bool post_status_is_good(const struct post *post) {
    return post->reply.status >= 200 && post->reply.status < 300;
}

struct meaning post_status_meaning(const struct post *post) {
    AUTO_FREE char *status = xformat("%ld", post->reply.status);
    const struct meaning *known = meaning_find(statuses, status);
    if (known != NULL)
        return *known;
    return (struct meaning){.outcome = post->reply.status >= 500 ? SEND_CARD_FAILED : SEND_REFUSED};
}

void post_fail(struct post *post, const struct meaning *meanings, const char *code,
               const char *words) {
    static const struct meaning stranger = {.outcome = SEND_CARD_FAILED,
                                            .cause = "the answer was not the platform's own"};
    static const struct meaning unknown = {MEANS_BAD_FORM};
    const struct meaning by_status = post_status_meaning(post);
    const struct meaning *meaning = meaning_find(meanings, code);
    if (meaning == NULL)
        meaning = !post_status_is_good(post) ? &by_status : *code != '\0' ? &unknown : &stranger;
    AUTO_BUFFER said = {0};
    if (!post_status_is_good(post) || *code == '\0')
        buffer_printf(&said, "HTTP %ld%s", post->reply.status,
                      *code != '\0' || *words != '\0' ? ": " : "");
    buffer_printf(&said, "%s %s", code, words);
    parcel_fail(post->parcel, meaning, said.data);
}

void post_fail_by_number(struct post *post, const struct meaning *meanings, const char *number_key,
                         const char *words_key) {
    const int64_t number = field_integer(post->answer, number_key);
    AUTO_FREE char *code = number != 0 ? xformat("%lld", (long long)number) : xstrdup("");
    post_fail(post, meanings, code, field_text(post->answer, words_key));
}

void post_judge_number(struct post *post, const struct meaning *meanings, const char *number_key,
                       const char *words_key) {
    const json_t *number = json_object_get(post->answer, number_key);
    if (!post_status_is_good(post) || !json_is_integer(number) || json_integer_value(number) != 0)
        post_fail_by_number(post, meanings, number_key, words_key);
}

void body_set(struct buffer *body, const char *key, json_t *value) {
    json_t *tree = tree_parse(buffer_text(body));
    json_object_set_new(tree, key, value);
    buffer_clear(body);
    body_write(body, tree, SIZE_MAX);
}

bool body_write(struct buffer *body, json_t *tree, size_t limit) {
    tree_write(body, tree);
    json_decref(tree);
    return body->length <= limit;
}

void signature_add(struct buffer *out, const char *key, size_t key_length, const char *message) {
    unsigned char signature[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_state state; /* The one-shot form takes only keys of 32 bytes. */
    crypto_auth_hmacsha256_init(&state, (const unsigned char *)key, key_length);
    crypto_auth_hmacsha256_update(&state, (const unsigned char *)message, strlen(message));
    crypto_auth_hmacsha256_final(&state, signature);
    base64_encode(out, signature, sizeof signature);
}
