/* hookline.conf, a guard's policy and a set of matchers, all tried on one text; then a record. */
#include "fuzz.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/utf8.h"
#include "config/keys.h"
#include "config/matcher.h"
#include "guard/policy.h"
#include "press/action.h"

#include <ctype.h>
#include <sys/mman.h>

#define PATH "/nonexistent/hookline.conf"

static bool read_config(struct buffer *out, const char *text) {
    AUTO_CONFIG config = {0};
    struct error error;
    const bool sound = config_parse(&config, PATH, text, config_sections, &error) &&
                       config_check_references(&config, &error);
    require(sound || (error.status == EX_CONFIG && fuzz_blames_line(error.message, PATH, text)));
    fuzz_describe_config(out, &config);
    buffer_add_text(out, sound ? "" : error.message);
    return sound;
}

/* What is left once the broken sections are dropped is sound, and says that something was. */
static void check_salvage(const char *text) {
    AUTO_CLOSE int file = memfd_create("config", 0);
    AUTO_FREE char *path = xformat("/proc/self/fd/%d", file);
    AUTO_CONFIG config = {0};
    struct error error;
    require(write_fully(file, text, strlen(text)));
    if (config_salvage(&config, path, &error))
        require(config_check_references(&config, &error));
}

static void check_config(const char *text) {
    AUTO_BUFFER plain = {0};
    AUTO_BUFFER other = {0};
    AUTO_FREE char *crlf = fuzz_with_crlf(text);
    if (!read_config(&plain, text))
        check_salvage(text);
    if (crlf == NULL)
        return;
    read_config(&other, crlf);
    require_same(buffer_text(&plain), buffer_text(&other));
}

static void check_policy(const char *text, const char *command) {
    AUTO_POLICY *policy = xalloc(1, sizeof *policy);
    AUTO_BUFFER reason = {0};
    struct error error;
    for (const char *at = text; *at != '\0'; at++) {
        if ((unsigned char)*at < '\t') /* policy_load refuses these. */
            return;
    }
    if (policy_parse(policy, PATH, arena_copy(&policy->arena, text, strlen(text)), &error))
        guard_allows(policy, command, &reason);
    else
        require(fuzz_blames_line(error.message, PATH, text));
}

/* A record that was only scanned gives the same answer as its tree. */
static void check_matchers(const char *text, const struct node *record, const json_t *tree) {
    AUTO_MATCHERS matchers = {0};
    struct error error;
    if (!matchers_add(&matchers, text, &error))
        return;
    if (utf8_valid(text, strlen(text)) && strstr(text, UTF8_REPLACEMENT) == NULL)
        require(matchers_hold_scanned(&matchers, record) == matchers_hold(&matchers, tree));
}

/* The silence that a card offers is one that covers its alert. */
static void check_offered_silence(const json_t *card) {
    AUTO_BUFFER text = {0};
    AUTO_MATCHERS matchers = {0};
    struct error error;
    action_add_matchers(&text, card);
    require(matchers_add(&matchers, buffer_text(&text), &error));
    require(matchers_hold(&matchers, card));
}

/* As in RE2, escaped punctuation in brackets stands for itself, in any order. */
static void check_brackets(const char *members) {
    const size_t count = strlen(members);
    AUTO_BUFFER text = {0};
    buffer_add_byte(&text, '[');
    for (size_t i = 0; i < count; i++) {
        if (!ispunct((unsigned char)members[i]) || count > 8)
            return;
        buffer_printf(&text, "\\%c", members[i]);
    }
    buffer_add_byte(&text, ']');
    regex_t pattern;
    struct error error;
    require(pattern_compile(&pattern, text.data, PATTERN_WHOLE, &error));
    for (char one[] = "!"; *one <= '~'; ++*one)
        require((regexec(&pattern, one, 0, NULL, 0) == 0) == (strchr(members, *one) != NULL));
    regfree(&pattern);
}

void fuzz_try(const struct input *input) {
    AUTO_SCANNER scanner = {0};
    fuzz_trusts_patterns = *input->first == '\0';
    if (*input->second == '\0') {
        check_config(input->first);
    } else if (*input->first == '\0') {
        check_brackets(input->second);
    } else if (scan_whole(&scanner, input->second, strlen(input->second)) != NULL) {
        check_policy(input->first, input->second);
    } else {
        json_auto_t *tree = tree_from_node(scanner.nodes);
        check_matchers(input->first, scanner.nodes, tree);
        check_offered_silence(tree);
    }
}
