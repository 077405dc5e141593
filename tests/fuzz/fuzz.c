#include "fuzz.h"

#include "base/clock.h"
#include "base/utf8.h"
#include "config/keys.h"

#include <ctype.h>
#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_AN_INPUT = 10, MOST_PIECES = 48, MOST_COPIES = 512 };

bool fuzz_trusts_patterns;

/* libFuzzer closes stderr, to be rid of the complaints that bad input draws. */
static int report;

/* libFuzzer's own limits are of wall time, which says little on a busy machine. */
static timer_t input_timer;

static timer_t cpu_timer(int signal) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
    require(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
    return timer;
}

static void set_timer(timer_t timer, long seconds) {
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    report = dup(STDERR_FILENO);
    input_timer = cpu_timer(SIGABRT);
    if (getenv("FUZZ_SECONDS") != NULL) /* libFuzzer takes this signal as the end of its run. */
        set_timer(cpu_timer(SIGUSR1), strtol(getenv("FUZZ_SECONDS"), NULL, 10));
    clearenv(); /* The parsers expand variables, and a find must not depend on ours. */
    setenv("HOME", "/nonexistent", true);
    setenv("TZ", "UTC0", true);
    tree_start();
    clock_set(INT64_C(1772355600) * SECOND);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const char *text = length > 0 ? (const char *)bytes : "";
    AUTO_FREE char *first = xstrndup(text, strnlen(text, length));
    const size_t skipped = strlen(first) + (strlen(first) < length);
    AUTO_FREE char *second = xstrndup(text + skipped, strnlen(text + skipped, length - skipped));
    set_timer(input_timer, SECONDS_AN_INPUT);
    fuzz_try(&(struct input){text, length, first, second});
    set_timer(input_timer, 0);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *claim) {
    dprintf(report, "%s:%d: not so: %s\n", file, line, claim);
    abort();
}

void fuzz_compare(const char *file, int line, const char *one, const char *other) {
    if (text_is(one, other))
        return;
    AUTO_BUFFER both = {0};
    buffer_add_text(&both, "these are the same\n");
    text_add_indented(&both, "< ", one);
    text_add_indented(&both, "> ", other);
    fuzz_fail(file, line, both.data);
}

size_t fuzz_piece(const struct input *input, size_t at) {
    const size_t size = 1 + input->length / MOST_PIECES + (size_t)(input->bytes[at] & 1);
    return size < input->length - at ? size : input->length - at;
}

bool fuzz_is_printable(const char *text, const char *allowed) {
    for (const char *at = text; *at != '\0'; at++) {
        if (iscntrl((unsigned char)*at) && strchr(allowed, *at) == NULL)
            return false;
    }
    return utf8_valid(text, strlen(text));
}

bool fuzz_blames_line(const char *message, const char *path, const char *text) {
    long lines = 1;
    for (; *text != '\0'; text++)
        lines += *text == '\n' || (*text == '\r' && text[1] != '\n');
    if (!text_starts(message, path) || message[strlen(path)] != ':')
        return false;
    char *end;
    const long line = strtol(message + strlen(path) + 1, &end, 10);
    return line >= 1 && line <= lines && text_starts(end, ": ");
}

char *fuzz_with_crlf(const char *text) {
    return strchr(text, '\r') == NULL ? text_replace(text, "\n", "\r\n") : NULL;
}

void fuzz_describe_config(struct buffer *out, const struct config *config) {
    for (size_t i = 0; i < config->count; i++) {
        const struct config_section *section = &config->sections[i];
        buffer_printf(out, "%d [%s %s]\n", section->line, section->spec->type, section->name);
        for (size_t j = 0; j < section->count; j++) {
            const struct config_entry *entry = &section->entries[j];
            buffer_printf(out, "%d %s = %s\n", entry->line, entry->key, entry->value);
        }
    }
}

void fuzz_configure(struct config *config, const char *text) {
    struct error error;
    if (!config_parse(config, "/nonexistent/hookline.conf", text, config_sections, &error))
        fuzz_fail(__FILE__, __LINE__, error.message);
    config->state = xstrdup("/nonexistent/state");
}

/*
 * The C library's regcomp copies what is repeated and backtracks for \1, so a dozen bytes can take
 * it minutes. That is not ours to find (see hookline-limits(7)), and the linker puts this before
 * it.
 */
int __real_regcomp(regex_t *pattern, const char *text, int flags);
int __wrap_regcomp(regex_t *pattern, const char *text, int flags);

/* Roughly how many times over the character at this place multiplies the work. */
static double cost_of(const char *text, const char *at) {
    const char before = at > text ? at[-1] : '(';
    if (*at == '\\' && isdigit((unsigned char)at[1]))
        return MOST_COPIES + 1;
    if (*at == '{') {
        const char *bound = at + 1 + strspn(at + 1, "0123456789");
        return 1 + strtod(*bound == ',' && bound[1] != '}' ? bound + 1 : at + 1, NULL);
    }
    if (strchr("*+?", *at) != NULL)
        return strchr("*+?}", before) != NULL ? 4 : before == ')' ? 1.5 : 1;
    return strchr("^$", *at) != NULL || (before == '\\' && strchr("bB<>`'", *at) != NULL) ? 1.2 : 1;
}

int __wrap_regcomp(regex_t *pattern, const char *text, int flags) {
    double copies = 1;
    for (const char *at = text; *at != '\0' && !fuzz_trusts_patterns; at++)
        copies *= cost_of(text, at);
    return copies > MOST_COPIES || copies <= 0 ? REG_ESPACE : __real_regcomp(pattern, text, flags);
}
