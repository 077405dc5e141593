/* Mail, as plain text: to an SMTP server if there is a url, and otherwise through sendmail. */
#include "base/digest.h"
#include "base/words.h"
#include "channel/inert.h"
#include "channel/markup.h"
#include "channel/mime.h"
#include "channel/type.h"
#include "client/smtp.h"

#include <limits.h>
#include <unistd.h>

#define SENDMAIL "/usr/sbin/sendmail" /* Not on the PATH that cron gives. */

enum { BODY_LIMIT = 1000 * 1000, ID_LENGTH = 32 };

static const struct meaning meanings[] = {
    {.codes = "421 454", .outcome = SEND_CHANNEL_FAILED, .cause = "the server takes no mail now"},
    {.codes = "530 534 535 538",
     .outcome = SEND_REFUSED,
     .cause = "the login was refused, or is needed"},
    {.codes = "552", MEANS_BAD_FORM},
    {0},
};

struct sender {
    char *name;
    char *address;
};

static void sender_release(struct sender *sender) {
    free_pointer(&sender->name);
    free_pointer(&sender->address);
}

static struct sender sender_of(const struct config_section *channel) {
    const char *from = config_channel_text(channel, "from"),
               *user = config_channel_text(channel, "user");
    if (from == NULL && user != NULL && strchr(user, '@') != NULL)
        from = user; /* Such a server sends for nobody else. */
    char host[HOST_NAME_MAX + 1] = "localhost";
    if (from == NULL) {
        gethostname(host, sizeof host - 1);
        return (struct sender){xstrdup("hookline"), xformat("hookline@%s", host)};
    }
    const char *open = strrchr(from, '<');
    if (open == NULL)
        return (struct sender){xstrdup(""), xstrdup(from)};
    AUTO_FREE char *before = xstrndup(from, (size_t)(open - from));
    const char *name = text_trim(before);
    name += *name == '"';
    return (struct sender){xstrndup(name, strcspn(name, "\"")),
                           xstrndup(open + 1, strcspn(open + 1, ">"))};
}

/* The same on every attempt, so that a mailbox can drop a repeat. The caller frees it. */
static char *message_id(const struct config_section *channel, const json_t *card) {
    AUTO(sender_release) struct sender sender = sender_of(channel);
    const char *at = strrchr(sender.address, '@');
    return xformat("<%.*s@%s>", ID_LENGTH,
                   digest_hex(digest_of_pair(field_text(card, "id"), channel->name)).text,
                   at != NULL ? at + 1 : "localhost");
}

static void add_parties(const struct mime *mime, const struct config_section *channel) {
    AUTO(sender_release) struct sender sender = sender_of(channel);
    AUTO_FREE char *address = xformat("<%s>", sender.address);
    AUTO_LIST recipients = {0};
    config_list(channel, "to", &recipients);
    AUTO_FREE char *to = list_join(&recipients, ", ");
    mime_text_header(mime, "From", sender.name, address);
    mime_header(mime, "To", to);
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    const struct sheet_request *request = sheet->request;
    const struct mime mime = {body,
                              config_channel_text(request->channel, "url") != NULL ? "\r\n" : "\n"};
    AUTO_FREE char *id = message_id(request->channel, sheet->card);
    AUTO_FREE char *title = inert_text(sheet->title, INERT_URLS);
    AUTO_FREE char *subject = xformat("[%s] %s", sheet->heading, title);
    mime_date(&mime, request->time);
    add_parties(&mime, request->channel);
    mime_text_header(&mime, "Subject", subject, "");
    mime_header(&mime, "Message-ID", id);
    if (request->thread != NULL && *request->thread == '<') {
        mime_header(&mime, "In-Reply-To", request->thread);
        mime_header(&mime, "References", request->thread);
    }
    mime_header(&mime, "Auto-Submitted", "auto-generated");
    AUTO_BUFFER text = {0};
    markup_add_sheet(&text, &plain_markup, sheet, true);
    mime_body(&mime, text.data);
    return body->length <= BODY_LIMIT;
}

static void judge(struct parcel *parcel, const struct smtp_result *result) {
    AUTO_FREE char *code = xformat("%ld", result->code);
    const struct meaning *known = meaning_find(meanings, code);
    struct meaning meaning = {.outcome = SEND_CHANNEL_FAILED, .cause = result->failure};
    if (known != NULL)
        meaning = *known;
    else if (result->code >= 500)
        meaning = (struct meaning){.outcome = SEND_REFUSED, .cause = "the server refused the mail"};
    else if (result->code >= 400)
        meaning =
            (struct meaning){.outcome = SEND_CARD_FAILED, .cause = "the server put the mail off"};
    parcel_fail(parcel, &meaning, result->said);
}

static void send_by_smtp(struct parcel *parcel, const char *from, const struct list *recipients) {
    const struct config_section *channel = parcel->sending->channel;
    const char *tls = config_channel_text(channel, "tls");
    const char *password = parcel_secret(parcel, "password", "");
    const char *url = password != NULL ? parcel_secret(parcel, "url", "") : NULL;
    if (url == NULL)
        return;
    const struct smtp_request request = {.url = url,
                                         .tls = tls == NULL           ? SMTP_TLS_UNLESS_LOCAL
                                                : text_is(tls, "yes") ? SMTP_TLS_ALWAYS
                                                                      : SMTP_TLS_NEVER,
                                         .user = config_channel_text(channel, "user"),
                                         .password = password,
                                         .from = from,
                                         .recipients = recipients,
                                         .message = &parcel->body,
                                         .timeout = parcel_timeout(parcel)};
    struct smtp_result result;
    if (!smtp_send(&request, &result))
        judge(parcel, &result);
}

static void send_by_command(struct parcel *parcel, const char *from,
                            const struct list *recipients) {
    struct sending *sending = parcel->sending;
    const char *written = config_channel_text(sending->channel, "command");
    AUTO_LIST command = {0};
    words_split(written != NULL ? written : SENDMAIL, "", &command, &sending->error);
    const bool reads_headers = list_has(&command, "-t");
    list_split(&command, "-i -f", " ");
    list_add(&command, from);
    for (size_t i = 0; i < recipients->count && !reads_headers; i++) {
        if (i == 0)
            list_add(&command, "--");
        list_add(&command, recipients->items[i]);
    }
    parcel_run(parcel, &command, NULL);
}

static void send(struct parcel *parcel) {
    struct sending *sending = parcel->sending;
    AUTO(sender_release) struct sender sender = sender_of(sending->channel);
    AUTO_LIST recipients = {0};
    config_list(sending->channel, "to", &recipients);
    if (config_channel_text(sending->channel, "url") != NULL)
        send_by_smtp(parcel, sender.address, &recipients);
    else
        send_by_command(parcel, sender.address, &recipients);
    AUTO_FREE char *id = message_id(sending->channel, sending->card);
    if (sending->outcome == SEND_DONE)
        buffer_add_text(&sending->message, id);
}

const struct channel_type mail_channel = {
    .name = "mail", .traits = {.buttons = BUTTONS_LINK}, .roomy = true, .draw = draw, .send = send};
