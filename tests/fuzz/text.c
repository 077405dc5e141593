/* The small readers and escapers: times, encodings, words, links, pages, and redaction. */
#include "fuzz.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/utf8.h"
#include "base/words.h"
#include "channel/button.h"
#include "dialect/moment.h"
#include "http/html.h"
#include "lesson/compress.h"
#include "model/prose.h"
#include "probe/figure.h"
#include "secret/payload.h"

#define SECRET "Zq7wXv93Lm"

static struct redactor redactor;

static void check_times(const struct input *input) {
    int64_t time, again, duration;
    double amount;
    if (moment_read(input->first, &time))
        require(time_parse(time_format(time).text, &again) && again == time - time % SECOND);
    if (duration_parse(input->first, &duration))
        require(duration_parse(duration_format(duration).text, &again) && again <= duration &&
                again >= duration / 2);
    if (figure_amount(input->first, &amount))
        require(amount >= 0);
    figure_time(input->first, clock_now(), &time);
}

static void check_encodings(const struct input *input) {
    AUTO_BUFFER text = {0};
    AUTO_BUFFER decoded = {0};
    base64_encode(&text, input->bytes, input->length);
    require(base64_decode(&decoded, buffer_text(&text), text.length));
    require(decoded.length == input->length &&
            memcmp(buffer_text(&decoded), input->bytes, input->length) == 0);
    utf8_convert(&decoded);
    buffer_clear(&text);
    utf8_add_repaired(&text, buffer_text(&decoded), decoded.length);
    require(utf8_valid(buffer_text(&text), text.length) && strlen(text.data) == text.length);
    require(utf8_valid(text.data, utf8_fit(text.data, text.length, text.length / 2)));
    base64_decode(&decoded, input->bytes, input->length);
}

static void check_escapes(const struct input *input) {
    AUTO_BUFFER out = {0};
    text_add_wrapped(&out, "  ", input->first, 20);
    require(fuzz_is_printable(buffer_text(&out), "\n"));
    buffer_clear(&out);
    html_add_lines(&out, input->first);
    require(fuzz_is_printable(buffer_text(&out), "\n") && !strpbrk(buffer_text(&out), "<>\"'"));
    buffer_clear(&out);
    prose_fence_text(&out, "log", input->first);
    require(strcasestr(out.data, "</log") == out.data + out.length - strlen("</log>\n"));
    AUTO_FREE char *link = link_checked(input->first);
    require(link == NULL || (strncasecmp(link, "http", 4) == 0 && fuzz_is_printable(link, "") &&
                             strpbrk(link, " <>\"()\\") == NULL));
}

static void check_words(const struct input *input) {
    AUTO_LIST words = {0};
    AUTO_LIST again = {0};
    AUTO_BUFFER line = {0};
    struct error error;
    if (!words_split(input->first, "", &words, &error))
        return;
    for (size_t i = 0; i < words.count; i++) {
        const size_t start = line.length;
        words_add_quoted(&line, words.items[i]);
        require(fuzz_is_printable(line.data + start, ""));
        if (line.data[start] == '$') /* That spelling is for a real shell. */
            return;
        buffer_add_byte(&line, ' ');
    }
    require(words_split(buffer_text(&line), "", &again, &error) && again.count == words.count);
    for (size_t i = 0; i < words.count; i++)
        require_same(again.items[i], words.items[i]);
}

/* Whatever surrounds a secret of ours, and wherever the cut comes, none of it is left. */
static void check_redaction(const struct input *input) {
    if (strstr(input->first, "Zq7") != NULL || strstr(input->second, "Zq7") != NULL)
        return;
    AUTO_FREE char *text = xformat("%s" SECRET "%s", input->first, input->second);
    const size_t limit = strlen(input->first) + input->length % 16;
    AUTO_FREE char *clean = redact(&redactor, text, limit);
    require(strstr(clean, "Zq7") == NULL && strlen(clean) <= limit + strlen(" [...]"));
    require(!utf8_valid(text, strlen(text)) || utf8_valid(clean, strlen(clean)));
}

static void check_payload_secrets(const struct input *input) {
    AUTO_BUFFER out = {0};
    AUTO_SCANNER scanner = {0};
    secret_add_text(&out, input->bytes, input->length);
    secret_free_prose(input->bytes, input->length);
    if (scan_whole(&scanner, input->bytes, input->length) != NULL)
        return;
    buffer_clear(&out);
    secret_add_json(&out, scanner.nodes);
    require(scan_whole(&scanner, out.data, out.length) == NULL);
}

static void check_compression(const struct input *input) {
    AUTO_BUFFER out = {0};
    compress_output(&out, input->first, "/srv/app", 400, NULL);
    require(out.length <= 400 && strchr(buffer_text(&out), '\x1b') == NULL);
    free(compress_failure(input->first, "/srv/app"));
}

void fuzz_try(const struct input *input) {
    static void (*const checks[])(const struct input *) = {
        check_times,     check_encodings,       check_escapes,    check_words,
        check_redaction, check_payload_secrets, check_compression};
    fuzz_trusts_patterns = true;
    if (redactor.secrets.count == 0)
        list_add(&redactor.secrets, SECRET);
    for (size_t i = 0; i < COUNT(checks); i++)
        checks[i](input);
}
