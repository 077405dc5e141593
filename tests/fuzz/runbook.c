/* A SKILL.md, with its front matter and its rules; then an alert's label, for its commands. */
#include "fuzz.h"

#include "base/front.h"
#include "probe/fit.h"
#include "probe/runbook.h"
#include "probe/values.h"

#define PATH "/nonexistent/SKILL.md"

static void describe_front(struct buffer *out, const char *markdown) {
    AUTO_LIST keys = {0};
    front_keys(markdown, &keys);
    for (size_t i = 0; i < keys.count && i < 8; i++) {
        AUTO_FREE char *text = front_text(markdown, keys.items[i]);
        AUTO_LIST items = {0};
        require(front_list(markdown, keys.items[i], &items) == (text != NULL));
        AUTO_FREE char *joined = list_join(&items, "|");
        require(text == NULL || strpbrk(text, "\r\n") == NULL);
        buffer_printf(out, "%s: %s: %s\n", keys.items[i], text != NULL ? text : "", joined);
    }
    require(text_ends(markdown, front_body(markdown)));
}

/* Whatever a label holds, it is one whole argument, or the command is refused. */
static void check_command(const char *command, const char *label) {
    json_auto_t *hostile = json_pack("{s:o}", "host", tree_string(label));
    json_auto_t *plain = json_pack("{s:s}", "host", "\xE2\x98\x83");
    AUTO_LIST filled = {0};
    AUTO_LIST expected = {0};
    struct error error;
    if (!values_fill_command(hostile, command, &filled, &error))
        return;
    require(values_fill_command(plain, command, &expected, &error));
    require(filled.count == expected.count);
    for (size_t i = 0; i < filled.count; i++) {
        if (text_is(filled.items[i], expected.items[i]))
            continue;
        require_same(expected.items[i], field_text(plain, "host"));
        require_same(filled.items[i], field_text(hostile, "host"));
        require(i > 0 && *filled.items[i] != '-' && fuzz_is_printable(filled.items[i], ""));
    }
}

static void check_rules(const struct config *rules, const char *label) {
    json_auto_t *event = json_pack("{s:o, s:o, s:{s:o}}", "title", tree_string(label), "rule",
                                   tree_string(label), "labels", "host", tree_string(label));
    fit_of(config_find(rules, "", ""), true, event);
    for (size_t i = 0; i < rules->count; i++) {
        check_command(config_text(&rules->sections[i], "run", ""), label);
        free(values_fill_text(json_object_get(event, "labels"),
                              config_text(&rules->sections[i], "say", "")));
    }
}

static void read_runbook(struct buffer *out, const char *markdown, const char *label) {
    AUTO_RUNBOOK runbook = {0};
    struct error error;
    describe_front(out, markdown);
    if (!runbook_parse(&runbook, PATH, markdown, &error)) {
        require(fuzz_blames_line(error.message, PATH, markdown));
        buffer_add_text(out, error.message);
        return;
    }
    fuzz_describe_config(out, &runbook.rules);
    if (label != NULL)
        check_rules(&runbook.rules, label);
}

void fuzz_try(const struct input *input) {
    AUTO_BUFFER plain = {0};
    AUTO_BUFFER other = {0};
    AUTO_FREE char *crlf = fuzz_with_crlf(input->first);
    read_runbook(&plain, input->first, input->second);
    if (crlf == NULL)
        return;
    read_runbook(&other, crlf, NULL);
    require_same(buffer_text(&plain), buffer_text(&other));
}
