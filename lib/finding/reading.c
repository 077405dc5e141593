/*
 * Output is taken a piece at a time: a JSON value that begins a line, or else a line. So a warning
 * before the JSON costs nothing, and whatever is not understood is left over, to be shown raw.
 */
#include "finding/reading.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "finding/item.h"

#include <stdlib.h>

enum {
    PRINTED_LIMIT = 64 * 1024 * 1024,
    LONGEST_LINE = 16 * 1024, /* That a pattern is tried on. */
    RAW_END = 16 * 1024,      /* What is kept of each end of the output that is left over. */
    CANNOT_START = 126,       /* From here up, a status is the shell's, or a signal's. */
};

struct patterns {
    struct line_pattern *all;
    size_t count;
};

struct reader {
    const struct reading *reading;
    struct check_result *result;
    struct patterns ignored;
    struct patterns patterns;
    bool has_patterns; /* They are compiled only when a line needs them. */
    bool read_json;
    bool lost_item; /* Some diagnostic in the JSON could not be read. */
    struct buffer left;
};

void reading_keep_all(int descriptor, struct buffer *printed, bool last) {
    (void)descriptor;
    (void)last;
    if (printed->length > PRINTED_LIMIT)
        buffer_cut(printed, PRINTED_LIMIT);
}

static void compile_patterns(struct patterns *patterns, const struct linter *linter,
                             const char *key) {
    struct error checked_on_loading;
    mapping_foreach (entry, linter, key) {
        patterns->all = xresize(patterns->all, patterns->count + 1, sizeof *patterns->all);
        patterns->count += line_pattern_compile(&patterns->all[patterns->count], entry->value,
                                                &checked_on_loading);
    }
}

static void release_patterns(struct patterns *patterns) {
    for (size_t i = 0; i < patterns->count; i++)
        line_pattern_release(&patterns->all[i]);
    free(patterns->all);
}

static void reader_release(struct reader *reader) {
    release_patterns(&reader->ignored);
    release_patterns(&reader->patterns);
    buffer_release(&reader->left);
}

static json_t *first_match(const struct patterns *patterns, const char *line) {
    json_t *groups = NULL;
    for (size_t i = 0; i < patterns->count && groups == NULL; i++)
        groups = line_pattern_match(&patterns->all[i], line);
    return groups;
}

/* Leaves out the colours that a tool was told to print even into a pipe. */
static void add_colourless(struct buffer *out, const struct buffer *text) {
    const char *at = buffer_text(text), *const end = at + text->length;
    for (const char *escape; (escape = memmem(at, (size_t)(end - at), "\033[", 2)) != NULL;) {
        const char *last = escape + 2 + strspn(escape + 2, "0123456789;");
        const bool is_colour = *last == 'm' || *last == 'K';
        buffer_add(out, at, (size_t)((is_colour ? escape : last) - at));
        at = last + is_colour;
    }
    buffer_add(out, at, (size_t)(end - at));
}

/* The text, or a copy without colours if it has any. */
static const struct buffer *colourless(const struct buffer *text, struct buffer *copy) {
    if (memchr(buffer_text(text), '\033', text->length) == NULL)
        return text;
    add_colourless(copy, text);
    return copy;
}

static bool take_line(struct reader *reader, const char *text, size_t length) {
    if (length > LONGEST_LINE)
        return false;
    AUTO_BUFFER line = {0};
    utf8_add_repaired(&line, text, length - (length > 0 && text[length - 1] == '\r'));
    if (line.length == 0)
        return reader->left.length == 0;
    if (!reader->has_patterns) {
        compile_patterns(&reader->ignored, reader->reading->linter, "ignore");
        compile_patterns(&reader->patterns, reader->reading->linter, "pattern");
        reader->has_patterns = true;
    }
    json_auto_t *ignored = first_match(&reader->ignored, line.data);
    json_auto_t *groups = ignored == NULL ? first_match(&reader->patterns, line.data) : NULL;
    return ignored != NULL ||
           (groups != NULL && item_take(reader->reading, &(struct nesting){.value = groups},
                                        ITEM_OF_LINE, reader->result));
}

/* Takes the items at a path such as "runs[].results[]". Returns whether its first list is there. */
static bool take_items(struct reader *reader, const struct nesting *within, const char *path,
                       enum item_origin origin) {
    const char *brackets = strstr(path, "[]");
    const json_t *found = nesting_find(&(struct nesting){.value = within->value}, path,
                                       brackets != NULL ? (size_t)(brackets - path) : strlen(path));
    if (brackets == NULL && found != NULL &&
        !item_take(reader->reading, &(struct nesting){found, within}, origin, reader->result)) {
        tree_write(&reader->left, found);
        buffer_add_byte(&reader->left, '\n');
        reader->lost_item = true;
    }
    if (brackets == NULL)
        return found != NULL;
    for (size_t i = 0; i < json_array_size(found); i++)
        take_items(reader, &(struct nesting){json_array_get(found, i), within}, brackets + 2,
                   origin);
    return json_is_array(found) || json_is_null(found);
}

static bool take_document(struct reader *reader, const struct node *root) {
    json_auto_t *document = tree_from_node(root);
    const struct nesting whole = {.value = document};
    mapping_foreach (findings, reader->reading->linter, "findings") {
        if (!take_items(reader, &whole, findings->value, ITEM_OF_JSON))
            continue;
        mapping_foreach (errors, reader->reading->linter, "errors")
            take_items(reader, &whole, errors->value, ITEM_OF_ERRORS);
        reader->read_json = true;
        return true;
    }
    return false;
}

/* Returns how many bytes the next piece has. */
static size_t take_piece(struct reader *reader, const char *text, size_t length) {
    AUTO_SCANNER scanner = {0};
    const bool is_json = (*text == '{' || *text == '[') &&
                         mapping_text(reader->reading->linter, "findings") != NULL &&
                         scan_value(&scanner, text, length) == SCAN_DONE;
    if (is_json && take_document(reader, scanner.nodes))
        return scanner.used;
    const char *end = memchr(text, '\n', length);
    const size_t line_length = end != NULL ? (size_t)(end - text) : length;
    if (!take_line(reader, text, line_length)) {
        buffer_add(&reader->left, text, line_length);
        buffer_add_byte(&reader->left, '\n');
    }
    return line_length + (end != NULL);
}

static void take_stream(struct reader *reader, const struct buffer *stream) {
    AUTO_BUFFER copy = {0};
    const struct buffer *printed = colourless(stream, &copy);
    size_t at = text_starts(buffer_text(printed), UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    while (at < printed->length)
        at += take_piece(reader, printed->data + at, printed->length - at);
}

/* In the RAW_END bytes from start: the line break that search finds, or else the space or comma. */
static const char *find_break(const char *start, void *(*search)(const void *, int, size_t),
                              const char *otherwise) {
    const char *found = NULL;
    for (const char *mark = "\n ,"; *mark != '\0' && found == NULL; mark++)
        found = search(start, *mark, RAW_END);
    return found != NULL ? found : otherwise;
}

/* It is cut between lines or words where it can be, since half a secret would not be redacted. */
static void keep_raw(struct buffer *output, const struct buffer *printed) {
    AUTO_BUFFER copy = {0};
    const struct buffer *raw = colourless(printed, &copy);
    if (raw->length == 0)
        return;
    const char *rest = raw->data, *const end = raw->data + raw->length;
    if (raw->length > 2 * (size_t)RAW_END) {
        const char *head_end = find_break(raw->data, memrchr, raw->data + RAW_END);
        rest = find_break(end - RAW_END, memchr, end - RAW_END - 1) + 1;
        buffer_add(output, raw->data, (size_t)(head_end - raw->data));
        buffer_printf(output, "\n[%td bytes cut]\n", rest - head_end);
    }
    buffer_add(output, rest, (size_t)(end - rest));
    if (output->data[output->length - 1] != '\n')
        buffer_add_byte(output, '\n');
}

static bool is_trouble(const struct linter *linter, int exit_status) {
    AUTO_LIST statuses = {0};
    AUTO_FREE char *status = xformat("%d", exit_status);
    if (linter != NULL)
        mapping_list(linter, "trouble", &statuses);
    return exit_status >= CANNOT_START || list_has(&statuses, status);
}

/* Returns false, having added nothing, if the command failed and no finding says why. */
static bool take_output(const struct reading *reading, const struct process_result *ended,
                        struct check_result *result) {
    AUTO(reader_release) struct reader reader = {.reading = reading, .result = result};
    const size_t known = json_array_size(result->findings);
    take_stream(&reader, &ended->output);
    const bool is_unread = reader.left.length > 0;
    take_stream(&reader, &ended->errors);
    const bool found = json_array_size(result->findings) > known;
    if (!found && ended->exit_status != 0)
        return false;
    /* Where the status is not the whole verdict, a report that was not read may hide a failure. */
    const bool needs_report = mapping_text(reading->linter, "fails") != NULL ||
                              mapping_text(reading->linter, "errors") != NULL;
    if (reader.lost_item || (needs_report && is_unread && !reader.read_json && !found))
        result_worsen(result, RESULT_BROKEN);
    keep_raw(&result->output, &reader.left);
    return true;
}

void reading_take(const struct reading *reading, const struct process_result *ended,
                  struct check_result *result) {
    if (reading->linter == NULL || !take_output(reading, ended, result)) {
        keep_raw(&result->output, &ended->output);
        keep_raw(&result->output, &ended->errors);
    }
    finding_sort(result->findings);
    const bool overflowed = reading->linter != NULL && (ended->output.length >= PRINTED_LIMIT ||
                                                        ended->errors.length >= PRINTED_LIMIT);
    if (overflowed)
        buffer_printf(&result->output, "[it printed more than the limit of %d MiB]\n",
                      PRINTED_LIMIT >> 20);
    if (ended->timed_out)
        buffer_printf(&result->output, "[timed out after %s]\n",
                      duration_format(ended->duration).text);
    result->duration += ended->duration;
    if (result->exit_status == 0)
        result->exit_status = ended->exit_status;
    result_worsen(result, ended->exit_status != 0 ? RESULT_FAILED : RESULT_PASSED);
    if (overflowed || ended->timed_out || is_trouble(reading->linter, ended->exit_status))
        result_worsen(result, RESULT_BROKEN);
}
