/* A user's [dialect], with its templates, conditions and edits; then a payload for it to read. */
#include "fuzz.h"

#include "config/keys.h"
#include "dialect/dialect.h"
#include "dialect/event.h"
#include "dialect/frame.h"
#include "record/record.h"

#define HEADING "[dialect own]\n"

static void write_event(struct buffer *out, struct event *event, const struct shape *shape,
                        const struct scope *scope) {
    static const struct overrides none;
    const struct origin origin = {.source = "s", .receipt = "r", .at = "x", .overrides = &none};
    AUTO_SCANNER scanner = {0};
    struct record record;
    event_read(event, shape, scope, &origin);
    event_write(out, event, &origin, 0, NULL);
    require(record_read(&record, &scanner, out->data, out->length) == NULL);
    require(strchr(out->data, '\n') == out->data + out->length - 1);
    require(node_get(record.root, "title")->length > 0);
}

/* A template is filled whole or not at all, and leaves what was before it alone. */
static void check_templates(const struct shape *shape, const struct scope *scope) {
    shape_foreach (line, shape, KEY_BODY) {
        AUTO_BUFFER text = {0};
        buffer_add_text(&text, " kept ");
        const bool filled = template_add(&text, &line->template, scope);
        require(filled ? text_starts(text.data, " kept ") : text_is(text.data, " kept "));
        require(strlen(text.data) == text.length);
    }
}

/* Neither the memory of the last event nor what a batch remembers shows in the next. */
static void check_shape(const struct shape *shape, const struct node *payload) {
    AUTO(event_release) struct event event = {0};
    AUTO_BUFFER first = {0};
    AUTO_BUFFER second = {0};
    const struct node *alert = node_get(payload, "alert");
    const struct scope scope = {.alert = alert != NULL ? alert : payload,
                                .payload = payload,
                                .headers = node_get(payload, "headers"),
                                .batch = alert != NULL};
    shape_holds(shape, KEY_WHEN, &scope, &event.scratch);
    shape_holds(shape, KEY_IGNORE, &scope, &event.scratch);
    shape_foreach (line, shape, KEY_ALERTS) {
        expression_node(&line->expression, &scope);
    }
    write_event(&first, &event, shape, &scope);
    check_templates(shape, &scope);
    write_event(&second, &event, shape, &scope);
    require_same(first.data, second.data);
}

void fuzz_try(const struct input *input) {
    static struct config empty;
    static struct dialects dialects;
    struct error error;
    if (dialects.count == 0)
        require(dialects_load(&dialects, &empty, &error));
    AUTO_CONFIG config = {0};
    AUTO_FREE char *text = xformat(HEADING "%s", input->first);
    if (!config_parse(&config, "/nonexistent/f", text, config_sections, &error))
        return;
    AUTO(shape_release) struct shape shape = {0};
    AUTO_SCANNER scanner = {0};
    shape_compile(&shape, config_find(&config, "dialect", "own"), &dialects.shipped);
    if (shape.fault != NULL)
        require(fuzz_blames_line(shape.fault, "/nonexistent/f", text));
    else if (frame_scan_text(&scanner, input->second, strlen(input->second)) == NULL)
        check_shape(&shape, scanner.nodes);
}
