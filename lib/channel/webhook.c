/* The card itself, as JSON, in a POST; signed as Standard Webhooks says, if there is a secret. */
#include "channel/post.h"

#include "base/digest.h"

#define KEY_PREFIX "whsec_"

static bool draw(const struct sheet *sheet, struct buffer *body) {
    tree_write(body, sheet->card);
    return true;
}

/* One signature for each secret, so that a receiver can change over in its own time. */
static bool sign(struct post *post, const char *id, long long seconds) {
    struct parcel *parcel = post->parcel;
    const size_t first = parcel->secrets.count;
    if (parcel_secret(parcel, "secret", "") == NULL)
        return false;
    if (parcel->secrets.count == first)
        return true;
    AUTO_FREE char *message = xformat("%s.%lld.%s", id, seconds, parcel->body.data);
    AUTO_BUFFER header = {0};
    buffer_add_text(&header, "webhook-signature:");
    for (size_t i = first; i < parcel->secrets.count; i++) {
        const char *secret = parcel->secrets.items[i];
        secret += text_starts(secret, KEY_PREFIX) ? strlen(KEY_PREFIX) : 0;
        AUTO_BUFFER key = {0};
        if (!base64_decode(&key, secret, strlen(secret)) || key.length == 0) {
            parcel_misconfigured(parcel, "secret", "it must be " KEY_PREFIX " followed by base64");
            return false;
        }
        buffer_add_text(&header, " v1,");
        signature_add(&header, key.data, key.length, message);
    }
    list_add(&post->headers, header.data);
    return true;
}

static void send(struct parcel *parcel) {
    AUTO_POST post = {.parcel = parcel, .assumed_scheme = "http"};
    /* The same on every attempt, so that a receiver can drop the repeat that a crash may cause. */
    const char *id = field_text(parcel->sending->card, "id");
    const long long seconds = parcel->time / SECOND;
    list_adopt(&post.headers, xformat("webhook-id: %s", id));
    list_adopt(&post.headers, xformat("webhook-timestamp: %lld", seconds));
    if (!post_address(&post, "") || !post_bearer(&post) || !sign(&post, id, seconds) ||
        !post_send(&post) || post_status_is_good(&post))
        return;
    /* What a status means is the receiver's own affair, and there is no plainer form to try. */
    AUTO_FREE char *status = xformat("HTTP %ld", post.reply.status);
    parcel_fail(parcel,
                &(struct meaning){.outcome = post_status_meaning(&post).outcome, .cause = status},
                "");
}

const struct channel_type webhook_channel = {
    .name = "webhook", .traits = {.buttons = BUTTONS_LINK}, .draw = draw, .send = send};
