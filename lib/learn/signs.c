#include "learn/signs.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/words.h"
#include "learn/diagnosis.h"
#include "learn/token.h"
#include "probe/figure.h"
#include "probe/inquiry.h"
#include "secret/redact.h"
#include "json/field.h"

#include <stdlib.h>

#define LEAST_WINDOW (15 * MINUTE)

enum { MOST_SIGNS = 12, LINES_A_QUOTE = 4, LONGEST_LINE = 1000, LINES_READ = 2000 };

void signs_release(struct signs *signs) {
    buffer_release(&signs->rules);
    json_decref(signs->made);
    json_decref(signs->notes);
}

/* How to make a call again. With neither a part nor a word, it is another runbook's check. */
struct source {
    const char *part;   /* A snapshot's. */
    struct buffer word; /* Its focus, or a shell command. */
};

static void source_release(struct source *source) {
    buffer_release(&source->word);
}

static void from_shell(const json_t *input, struct source *source) {
    buffer_add_text(&source->word, field_text(input, "command"));
}

/* The lines that mattered will have other numbers next time, so the end of the file is read. */
static void from_read_file(const json_t *input, struct source *source) {
    const int64_t from = field_integer(input, "from");
    buffer_printf(&source->word, "tail -n %lld -- ",
                  from < 0 && from > -LINES_READ ? (long long)-from : LINES_READ);
    words_add_quoted(&source->word, field_text(input, "path"));
}

static void from_search_files(const json_t *input, struct source *source) {
    AUTO_FREE char *include = xformat("--include=%s", field_text(input, "names"));
    buffer_add_text(&source->word, "grep -rnIE -D skip ");
    if (*field_text(input, "names") != '\0') {
        words_add_quoted(&source->word, include);
        buffer_add_byte(&source->word, ' ');
    }
    buffer_add_text(&source->word, "-e ");
    words_add_quoted(&source->word, field_text(input, "pattern"));
    buffer_add_text(&source->word, " -- ");
    words_add_quoted(&source->word, field_text(input, "path"));
}

static void from_snapshot(const json_t *input, struct source *source) {
    source->part = field_text(input, "part");
    if (json_is_integer(json_object_get(input, "focus")))
        buffer_printf(&source->word, "%lld", (long long)field_integer(input, "focus"));
    buffer_add_text(&source->word, field_text(input, "focus"));
}

/* With no policy it is a snapshot's focus, which is one line. */
static const char *command_fault(const struct signs *signs, const char *command,
                                 struct buffer *reason) {
    AUTO_FREE char *flat = xstrdup(command);
    AUTO_BUFFER visible = {0};
    for (char *at = flat; signs->policy != NULL && (at = strchr(at, '\n')) != NULL;)
        *at = ' ';
    text_add_visible(&visible, flat);
    if (!text_is(buffer_text(&visible), flat))
        return "it holds a control character";
    if (strstr(command, REDACTED) != NULL)
        return "it held a secret";
    if (command_only_talks(command)) /* It would be found on every day, whatever was wrong. */
        return "it prints only what it was given";
    return signs->policy == NULL || guard_allows(signs->policy, command, reason) ? NULL
                                                                                 : reason->data;
}

/* Returns NULL, or why the call cannot be made again. */
static const char *find_source(const struct signs *signs, const json_t *call, struct source *source,
                               struct buffer *reason) {
    static const struct {
        const char *tool;
        void (*read)(const json_t *input, struct source *source);
    } tools[] = {{"shell", from_shell},
                 {"read_file", from_read_file},
                 {"search_files", from_search_files},
                 {"snapshot", from_snapshot}};
    const json_t *input = json_object_get(call, "input"), *argv = json_object_get(call, "argv");
    const bool is_sign = text_starts(field_text(call, "shows"), SIGN_SHOWS);
    if (is_sign && argv != NULL) {
        source->part = json_string_value(json_array_get(argv, 1));
        buffer_add_text(&source->word, json_string_value(json_array_get(argv, 2)));
        return NULL;
    }
    if (input == NULL)
        return NULL;
    for (size_t i = 0; i < COUNT(tools); i++) {
        if (!text_is(tools[i].tool, is_sign ? "shell" : field_text(call, "what")))
            continue;
        tools[i].read(input, source);
        return command_fault(source->part != NULL ? &(struct signs){0} : signs,
                             buffer_text(&source->word), reason);
    }
    return "a runbook cannot use that tool";
}

static void add_quoted(struct buffer *out, const char *key, const char *word) {
    const bool plain = strchr(word, '\'') == NULL;
    buffer_printf(out, "%s = %s", key, plain ? "'" : "\"");
    for (const char *at = word; *at != '\0'; at++)
        buffer_printf(out, "%s%c", !plain && (*at == '"' || *at == '\\') ? "\\" : "", *at);
    buffer_add_text(out, plain ? "'\n" : "\"\n");
}

/* A line of the command to a key, so that no word of it can begin a line of the runbook. */
static void add_lines(struct buffer *out, const char *key, const char *text) {
    while (*text != '\0') {
        AUTO_FREE char *line = xstrndup(text, strcspn(text, "\n"));
        add_quoted(out, key, line);
        text += strlen(line);
        text += *text != '\0';
    }
}

static void add_source(struct signs *signs, const json_t *call, const struct source *source,
                       const char *name) {
    const char *earlier = field_text(signs->made, field_text(call, "id"));
    if (*earlier != '\0' || (source->part == NULL && source->word.length == 0)) {
        buffer_printf(&signs->rules, "output = %s\n",
                      *earlier != '\0' ? earlier : field_text(call, "what"));
        return;
    }
    AUTO_BUFFER word = {0};
    AUTO_LIST stale = {0};
    likeness_of_command(signs->likeness, buffer_text(&source->word), &word, &stale);
    if (source->part != NULL)
        buffer_printf(&signs->rules, "snapshot = %s\n", source->part);
    add_lines(&signs->rules, source->part != NULL ? "focus" : "shell", buffer_text(&word));
    int64_t time;
    if (stale.count > 0 || figure_time(buffer_text(&word), clock_now(), &time))
        tree_append(signs->notes,
                    "%s names that day's pid or time, so it may never be found again.", name);
    field_set_text(signs->made, field_text(call, "id"), name);
}

/* Last week's error is still in the log, and must not be taken for today's cause. */
static void add_recency(struct signs *signs, const json_t *call, const struct source *source,
                        const char *line, const char *name) {
    int64_t seen_at = 0, written_at;
    time_parse(field_text(call, "at"), &seen_at);
    if (source->part != NULL)
        return;
    const bool dated = figure_time(line, seen_at, &written_at);
    const int64_t age = dated ? llabs(seen_at - written_at) : 0;
    if (dated && age <= DAY)
        buffer_printf(&signs->rules, "recent = %lldm\n",
                      (long long)((2 * age > LEAST_WINDOW ? 2 * age : LEAST_WINDOW) / MINUTE));
    else if (strstr(buffer_text(&source->word), "log") != NULL)
        tree_append(signs->notes,
                    "The line of %s has no recent time in it, so it will be found for as long as "
                    "it stays in the log.",
                    name);
}

/* start and length are those of a passage within one line of text. */
static void add_sign(struct signs *signs, const json_t *call, const struct source *source,
                     const char *text, const char *start, size_t length) {
    const char *first = start;
    while (first > text && strchr("\r\n", first[-1]) == NULL)
        first--;
    first += strspn(first, " \t");
    AUTO_FREE char *line = xstrndup(first, strcspn(first, "\r\n"));
    if (start + length <= first || *text_trim(line) == '\0')
        return;
    if (signs->count == MOST_SIGNS || strlen(line) > LONGEST_LINE) {
        tree_append(signs->notes, "A line of %s was left out: too long, or one too many.",
                    field_text(call, "label"));
        return;
    }
    AUTO_FREE char *name = xformat("sign%d", ++signs->count);
    AUTO_BUFFER origin = {0};
    text_add_visible(&origin, field_text(call, "id"));
    buffer_printf(&signs->rules, "\n# From the call %s.\n[sign %s]\n", buffer_text(&origin), name);
    add_source(signs, call, source, name);
    const size_t indent = start < first ? (size_t)(first - start) : 0;
    likeness_of_line(signs->likeness, line, (size_t)(start + indent - first), length - indent,
                     &signs->rules);
    add_recency(signs, call, source, line, name);
}

static const char *find_pid(const struct signs *signs, const char *text, const char *pid) {
    for (const char *at = text; (at = strstr(at, pid)) != NULL; at++) {
        const struct token token = token_at(text, at, &signs->likeness->pids);
        if (token.kind == TOKEN_PID && token.length == strlen(pid))
            return at;
    }
    return NULL;
}

/* A command about a process needs a sign that finds the process, from wherever the model did. */
static void add_signs_for_pids(struct signs *signs, const json_t *call, const char *command) {
    AUTO_BUFFER unused = {0};
    AUTO_LIST pids = {0};
    likeness_of_command(signs->likeness, command, &unused, &pids);
    for (size_t i = 0; i < pids.count; i++) {
        const json_t *earlier;
        size_t place;
        json_array_foreach (signs->calls, place, earlier) {
            AUTO(source_release) struct source source = {0};
            const char *output = field_text(earlier, "output");
            const char *at = find_pid(signs, output, pids.items[i]);
            if (earlier == call)
                break;
            if (at != NULL && find_source(signs, earlier, &source, &unused) == NULL) {
                add_sign(signs, earlier, &source, output, at, strlen(pids.items[i]));
                break;
            }
        }
    }
}

void signs_add(struct signs *signs, const json_t *call, const char *quote) {
    AUTO(source_release) struct source source = {0};
    AUTO_BUFFER reason = {0};
    const char *fault = find_source(signs, call, &source, &reason);
    const char *text =
        field_text(call, strstr(field_text(call, "output"), quote) != NULL ? "output" : "errors");
    const char *at = strstr(text, quote);
    if (fault != NULL || at == NULL) {
        tree_append(signs->notes, "What the call %s showed was left out: %s.",
                    field_text(call, "label"), fault != NULL ? fault : "it is not in the record");
        return;
    }
    add_signs_for_pids(signs, call, buffer_text(&source.word));
    const char *end = at + strlen(quote);
    for (int lines = 0; lines < LINES_A_QUOTE && at < end; lines++) {
        const size_t length = strcspn(at, "\r\n");
        add_sign(signs, call, &source, text, at, at + length < end ? length : (size_t)(end - at));
        at += length;
        at += strspn(at, "\r\n");
    }
}
