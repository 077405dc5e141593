/*
 * Lines are chosen, never reworded. The start gets a quarter of the room, the failures with the
 * lines around them about a half, and the end, where most tools sum up, whatever is left.
 */
#include "lesson/compress.h"

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "lesson/sign.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define CUT_MARK " [...]"

enum { LEAST_LIMIT = 400, DEFAULT_LIMIT = 4000, INPUT_LIMIT = 16 * 1024 * 1024 };
enum { REDACTED_LINE_LIMIT = 16 * 1024 };
enum { NOTE_SIZE = 28, LINES_BEFORE = 1, LINES_AFTER = 3, FAILURE_LIMIT = 4096 };

struct selection {
    struct list lines;
    bool *kept;
    enum sign *signs;
    size_t used;
    size_t longest; /* How much of one line may stay. */
};

static void selection_release(struct selection *selection) {
    list_release(&selection->lines);
    free(selection->kept);
    free(selection->signs);
}

static size_t escape_length(const char *at) {
    if (at[1] == '[') {
        const size_t length = 2 + strspn(at + 2, "0123456789;:?<=> ");
        return length + (isalpha((unsigned char)at[length]) != 0);
    }
    if (at[1] != ']')
        return 1;
    const size_t length = 2 + strcspn(at + 2, "\a\033\n");
    return length + (at[length] == '\a' ? 1 : text_starts(at + length, "\033\\") ? 2 : 0);
}

static bool is_in_path(char byte) {
    return isalnum((unsigned char)byte) || (byte != '\0' && strchr("/._-~", byte) != NULL);
}

/* Adds one line as a terminal would leave it, and returns where the next begins. */
static const char *add_line(struct buffer *line, const char *at, const char *folder) {
    size_t size = strlen(folder);
    while (size > 0 && folder[size - 1] == '/')
        size--;
    while (*at != '\0' && *at != '\n') {
        if (*at == '\033') {
            at += escape_length(at);
        } else if (*at == '\r') {
            at += strspn(at, "\r");
            if (*at != '\n' && *at != '\0')
                buffer_cut(line, 0);
        } else if (*at == '/' && size > 0 && strncmp(at, folder, size) == 0 && at[size] == '/' &&
                   (line->length == 0 || !is_in_path(line->data[line->length - 1]))) {
            at += size + 1;
            buffer_add_text(line, is_in_path(*at) && *at != '/' ? "" : "./");
        } else {
            buffer_add(line, at, !iscntrl((unsigned char)*at) || *at == '\t');
            at++;
        }
    }
    return at + (*at == '\n');
}

/* Each run of kept lines pays for the note that may follow it. */
static bool keep(struct selection *selection, size_t index, size_t room) {
    if (selection->kept[index])
        return true;
    const bool joins = (index > 0 && selection->kept[index - 1]) || selection->kept[index + 1];
    const size_t cost =
        strnlen(selection->lines.items[index], selection->longest) + 1 + (joins ? 0 : NOTE_SIZE);
    if (selection->used + cost > room)
        return false;
    selection->used += cost;
    selection->kept[index] = true;
    return true;
}

enum order { EARLIEST_FIRST, LATEST_FIRST };

static void keep_failures(struct selection *selection, enum sign sign, enum order order,
                          size_t room) {
    const size_t count = selection->lines.count;
    for (size_t step = 0; step < count; step++) {
        const size_t i = order == EARLIEST_FIRST ? step : count - 1 - step;
        if (selection->signs[i] != sign)
            continue;
        if (!keep(selection, i, room))
            return;
        for (size_t next = i + 1; next < count && next <= i + LINES_AFTER; next++) {
            if (!keep(selection, next, room))
                break;
        }
        if (i >= LINES_BEFORE)
            keep(selection, i - LINES_BEFORE, room);
    }
}

/*
 * Later failures tend to follow from the earliest; but where errors are logged and lived with, it
 * is the last that stopped the command. So neither end may take all the room.
 */
static void choose(struct selection *selection, size_t limit) {
    const size_t count = selection->lines.count;
    selection->longest = limit / 6;
    for (size_t i = 0; i < count && keep(selection, i, limit / 4);)
        i++;
    selection->signs = xalloc(count, sizeof *selection->signs);
    for (size_t i = 0; i < count; i++)
        selection->signs[i] = sign_of(selection->lines.items[i]);
    keep_failures(selection, SIGN_CAUSE, EARLIEST_FIRST, limit / 2);
    keep_failures(selection, SIGN_CAUSE, LATEST_FIRST, limit * 11 / 16);
    keep_failures(selection, SIGN_VERDICT, EARLIEST_FIRST, limit * 3 / 4);
    keep_failures(selection, SIGN_VERDICT, LATEST_FIRST, limit * 13 / 16);
    for (size_t i = count; i > 0 && keep(selection, i - 1, limit);)
        i--;
}

/* Returns their size. A private key is the one secret that no single line gives away. */
static size_t split_lines(struct list *lines, const char *output, const char *folder,
                          bool hides_keys) {
    size_t total = 0;
    for (bool in_key = false; *output != '\0';) {
        AUTO_BUFFER line = {0};
        output = add_line(&line, output, folder);
        const char *text = buffer_text(&line);
        /* A key may lack its end, and must not take the failure that follows with it. */
        if (!in_key || (strchr(text, ' ') != NULL && sign_of(text) == SIGN_CAUSE)) {
            total += line.length + 1;
            list_add(lines, text);
        }
        if (hides_keys && strstr(text, "PRIVATE KEY") != NULL)
            in_key = strstr(text, "-----BEGIN ") != NULL && strstr(text, "-----END ") == NULL;
    }
    return total;
}

/* Of a line that is too long, the start stays, and the failure if that comes later. */
static void add_cut(struct buffer *out, const char *line, size_t longest) {
    const char *place;
    sign_find(line, &place);
    const size_t start = out->length, before = (size_t)(place - line);
    if (before > longest / 2) {
        buffer_add(out, line, utf8_fit(line, before, longest / 4));
        buffer_add_text(out, CUT_MARK " ");
        line += utf8_fit(line, before, before - longest / 8);
    }
    const size_t length = strlen(line), room = longest - (out->length - start);
    buffer_add(out, line, length > room ? utf8_fit(line, length, room - strlen(CUT_MARK)) : length);
    buffer_add_text(out, length > room ? CUT_MARK : "");
}

static void add_kept(struct buffer *out, const char *line, size_t longest,
                     struct redactor *redactor) {
    AUTO_FREE char *clean =
        redactor != NULL ? redact(redactor, line, REDACTED_LINE_LIMIT) : xstrdup(line);
    if (strlen(clean) > longest)
        add_cut(out, clean, longest);
    else
        buffer_add_text(out, clean);
    buffer_add_byte(out, '\n');
}

void compress_output(struct buffer *out, const char *output, const char *folder, size_t limit,
                     struct redactor *redactor) {
    limit = limit > LEAST_LIMIT ? limit : LEAST_LIMIT;
    AUTO(selection_release) struct selection selection = {.longest = limit};
    const size_t total = split_lines(&selection.lines, output, folder, redactor != NULL);
    size_t left_out = 0;
    selection.kept = xalloc(selection.lines.count + 1, sizeof *selection.kept);
    if (total > limit)
        choose(&selection, limit);
    for (size_t i = 0; i < selection.lines.count; i++) {
        if (total <= limit || selection.kept[i]) {
            add_kept(out, selection.lines.items[i], selection.longest, redactor);
            left_out = 0;
            continue;
        }
        left_out++;
        if (selection.kept[i + 1] || i + 1 == selection.lines.count)
            buffer_printf(out, "[%zu line%s left out]\n", left_out, text_plural((int64_t)left_out));
    }
}

/* A blank line, or one that an agent puts around a command's own output. */
static bool is_filler(const char *line) {
    static const char *const starts[] = {
        "Exit code", "Exit Code:",           "Process Group PGID:",
        "(empty)",   "</untrusted_context>", "Process exited with code"};
    for (size_t i = 0; i < COUNT(starts); i++) {
        if (text_starts(line, starts[i]))
            return true;
    }
    return line[strspn(line, " \t")] == '\0';
}

char *compress_failure(const char *output, const char *folder) {
    static const char *const gemini_leads[] = {"<untrusted_context>\n", "Output: "};
    for (size_t i = 0; i < COUNT(gemini_leads); i++)
        output += text_starts(output, gemini_leads[i]) ? strlen(gemini_leads[i]) : 0;
    AUTO_LIST lines = {0};
    split_lines(&lines, output, folder, true);
    const char *best = "";
    enum sign best_sign = SIGN_NONE;
    for (size_t i = 0; i < lines.count && best_sign != SIGN_CAUSE; i++) {
        const enum sign sign = sign_of(lines.items[i]);
        if (sign > best_sign || (best_sign == SIGN_NONE && !is_filler(lines.items[i]))) {
            best_sign = sign;
            best = lines.items[i];
        }
    }
    AUTO_FREE char *cut = xstrndup(best, utf8_fit(best, strlen(best), FAILURE_LIMIT));
    return xstrdup(text_trim(cut));
}

size_t compress_limit(const struct config *config) {
    return (size_t)config_number(config_find(config, "lessons", ""), "output-limit", DEFAULT_LIMIT);
}

bool compress_input(const struct config *config, struct error *error) {
    AUTO_BUFFER input = {0};
    if (!stdin_read_text(INPUT_LIMIT, &input, error)) {
        if (error->status == EX_DATAERR)
            error_set(error, EX_DATAERR,
                      "the input is over the limit of 16 MiB; pass it through tail -c 16M");
        return false;
    }
    AUTO_FREE char *folder = path_absolute(".");
    AUTO_BUFFER text = {0};
    AUTO_BUFFER brief = {0};
    utf8_add_repaired(&text, buffer_text(&input), input.length);
    compress_output(&brief, buffer_text(&text), folder, compress_limit(config), NULL);
    fputs(buffer_text(&brief), stdout);
    return true;
}
