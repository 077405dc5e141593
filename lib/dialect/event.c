#include "dialect/event.h"

#include "base/clock.h"
#include "base/digest.h"
#include "dialect/dialect.h"
#include "dialect/moment.h"
#include "dialect/severity.h"
#include "dialect/value.h"
#include "record/record.h"
#include "json/emit.h"

enum { TITLE_LIMIT = 1000, BODY_LIMIT = 16 * 1024 * 1024, FINGERPRINT_DIGITS = 32 };

/*
 * One value may go into several members, and grow sixfold when escaped. An event must still fit on
 * a line, with room for what later stages add.
 */
enum { LINE_LIMIT = RECORD_LINE_LIMIT - BODY_LIMIT, SHRUNK_BODY_LIMIT = 1024 * 1024 };

void event_release(struct event *event) {
    struct buffer *const buffers[] = {&event->title, &event->body,     &event->rule,
                                      &event->url,   &event->identity, &event->scratch};
    for (size_t i = 0; i < COUNT(buffers); i++)
        buffer_release(buffers[i]);
    labels_release(&event->labels);
}

static void set_text(struct buffer *buffer, const char *text) {
    buffer_clear(buffer);
    buffer_add_text(buffer, text);
}

static void add_field(struct buffer *identity, const char *text) {
    buffer_add(identity, text, strlen(text) + 1);
}

/* The shape's own words come first, and "none" among them keeps a word from being a level. */
static bool translate_level(const struct shape *shape, const char *word, enum level *level) {
    shape_foreach (line, shape, KEY_LEVEL_WORDS) {
        for (size_t i = 0; i < line->words.count; i++) {
            if (condition_matches(line->words.items[i], word)) {
                *level = line->level;
                return line->is_level;
            }
        }
    }
    return severity_read(word, level);
}

static bool read_level(struct event *event, const struct shape *shape, const struct scope *scope) {
    event->level = LEVEL_MEDIUM;
    shape_foreach (line, shape, KEY_LEVEL) {
        buffer_clear(&event->scratch);
        if (template_add(&event->scratch, &line->template, scope) &&
            translate_level(shape, event->scratch.data, &event->level))
            return true;
    }
    return false;
}

/* Returns 0 if the payload does not say. */
static int64_t read_time(struct event *event, const struct shape *shape, enum shape_key_name key,
                         const struct scope *scope) {
    shape_foreach (line, shape, key) {
        int64_t time;
        buffer_clear(&event->scratch);
        if (template_add(&event->scratch, &line->template, scope) &&
            moment_read(event->scratch.data, &time))
            return time;
    }
    return 0;
}

static void read_body(struct buffer *body, const struct shape *shape, const struct scope *scope) {
    buffer_clear(body);
    shape_foreach (line, shape, KEY_BODY) {
        const size_t before = body->length;
        buffer_add_text(body, before > 0 ? "\n\n" : "");
        if (!template_add(body, &line->template, scope))
            buffer_cut(body, before);
    }
    value_shorten(body, 0, BODY_LIMIT);
}

static void read_labels(struct event *event, const struct shape *shape, const struct scope *scope,
                        const struct overrides *overrides) {
    labels_clear(&event->labels);
    shape_foreach (line, shape, KEY_LABELS) {
        const struct node *node = expression_node(&line->expression, scope);
        if (!scope_overshares(scope, node))
            labels_gather(&event->labels, node);
    }
    shape_foreach (line, shape, KEY_LABEL) {
        buffer_clear(&event->scratch);
        if (template_add(&event->scratch, &line->template, scope))
            labels_set(&event->labels, line->suffix, event->scratch.data);
    }
    for (size_t i = 0; i < overrides->label_names.count; i++)
        labels_set(&event->labels, overrides->label_names.items[i],
                   overrides->label_values.items[i]);
    labels_settle(&event->labels);
}

static void join_lines(struct buffer *text) {
    char *to = strpbrk(text->data, "\t\r\n");
    if (to == NULL)
        return;
    for (const char *from = to; *from != '\0';) {
        const size_t gap = strspn(from, " \t\r\n");
        *to++ = gap > 0 ? ' ' : *from;
        from += gap > 0 ? gap : 1;
    }
    buffer_cut(text, (size_t)(to - text->data));
}

/* A title is one short line and never empty. What it cannot hold goes into a body that has room. */
static void tidy_title(struct event *event, const struct scope *scope,
                       const struct origin *origin) {
    struct buffer *title = &event->title, *body = &event->body;
    value_trim(title, 0);
    if (title->length == 0) {
        buffer_printf(title, "Untitled alert from %s", origin->source);
        if (body->length == 0)
            value_add(body, scope->alert);
    } else if (title->length > TITLE_LIMIT && body->length == 0) {
        buffer_add(body, title->data, title->length);
    }
    join_lines(title);
    value_shorten(title, 0, TITLE_LIMIT);
}

static bool add_stated_identity(struct buffer *identity, const struct shape *shape,
                                const struct scope *scope) {
    shape_foreach (line, shape, KEY_FINGERPRINT) {
        if (template_add_delimited(identity, &line->template, scope))
            return true;
    }
    return false;
}

static void start_identity(struct event *event, const struct origin *origin) {
    buffer_clear(&event->identity);
    add_field(&event->identity, origin->source);
    add_field(&event->identity, event->dialect);
}

static void read_identity(struct event *event, const struct shape *shape, const struct scope *scope,
                          const struct origin *origin) {
    struct buffer *identity = &event->identity;
    const struct overrides *overrides = origin->overrides;
    start_identity(event, origin);
    /* A command's output differs from run to run: the title that it was given is what lasts. */
    const bool named = overrides->title != NULL && shape->format == FORMAT_TEXT;
    const bool stated = !named && add_stated_identity(identity, shape, scope);
    if (!stated)
        add_field(identity, buffer_text(event->rule.length > 0 ? &event->rule : &event->title));
    if (!stated || shape->fingerprint_labels || shape->format == FORMAT_TEXT)
        labels_add_identity(identity, &event->labels);
}

void event_read(struct event *event, const struct shape *shape, const struct scope *scope,
                const struct origin *origin) {
    const struct overrides *overrides = origin->overrides;
    event->dialect = shape->dialect;
    event->task = shape->task;
    event->recovers = shape->recovers;
    event->reopens = shape->reopens;
    event->resolved = shape_holds(shape, KEY_RESOLVED, scope, &event->scratch);
    event->level_stated = overrides->has_level || read_level(event, shape, scope);
    if (overrides->has_level)
        event->level = overrides->level;
    const int64_t started_at = read_time(event, shape, KEY_STARTED, scope);
    event->started_at = started_at != 0 ? started_at : origin->time;
    event->ended_at = event->resolved ? read_time(event, shape, KEY_ENDED, scope) : 0;
    if (overrides->title != NULL)
        set_text(&event->title, overrides->title);
    else
        shape_fill(&event->title, shape, KEY_TITLE, scope);
    shape_fill(&event->rule, shape, KEY_RULE, scope);
    shape_fill(&event->url, shape, KEY_URL, scope);
    read_body(&event->body, shape, scope);
    read_labels(event, shape, scope, overrides);
    tidy_title(event, scope, origin);
    read_identity(event, shape, scope, origin);
}

void event_of_fault(struct event *event, const struct origin *origin, const char *rule,
                    const char *title, const char *body) {
    event->dialect = DIALECT_UNKNOWN;
    event->resolved = event->task = event->recovers = event->reopens = false;
    /* What could not be read may have been a page. */
    event->level = LEVEL_HIGH;
    event->level_stated = true;
    event->started_at = origin->time;
    event->ended_at = 0;
    set_text(&event->title, title);
    set_text(&event->body, body);
    set_text(&event->rule, rule);
    buffer_clear(&event->url);
    labels_clear(&event->labels);
    start_identity(event, origin);
    add_field(&event->identity, rule);
}

static void emit_buffer(struct buffer *out, const char *key, const struct buffer *text) {
    emit_key(out, key);
    emit_string(out, buffer_text(text), text->length);
}

static void emit_body(struct buffer *out, struct event *event, const char *fault) {
    if (fault == NULL) {
        emit_buffer(out, "body", &event->body);
        return;
    }
    buffer_clear(&event->scratch);
    buffer_printf(&event->scratch, "hook-adapt: %s%s%s", fault,
                  event->body.length > 0 ? "\n\n" : "", buffer_text(&event->body));
    emit_buffer(out, "body", &event->scratch);
    emit_text(out, "fault", fault);
}

static void emit_event(struct buffer *out, struct event *event, const struct origin *origin,
                       size_t place, const char *fault) {
    const struct id id = origin->receipt != NULL ? id_at_place(origin->receipt, place) : id_fresh();
    buffer_add_text(out, "{\"kind\":\"event\"");
    emit_text(out, "id", id.text);
    emit_text(out, "at", origin->at);
    emit_text(out, "source", origin->source);
    emit_text(out, "dialect", event->dialect);
    emit_text(out, "status", event->resolved ? "resolved" : "firing");
    emit_text(out, "level", level_name(event->level));
    if (!event->level_stated)
        buffer_add_text(out, ",\"level_stated\":false");
    emit_buffer(out, "title", &event->title);
    emit_body(out, event, fault);
    emit_buffer(out, "rule", &event->rule);
    emit_key(out, "labels");
    labels_emit(out, &event->labels);
    emit_key(out, "fingerprint");
    emit_string(out, digest_hex(digest_of(event->identity.data, event->identity.length)).text,
                FINGERPRINT_DIGITS);
    emit_buffer(out, "url", &event->url);
    emit_text(out, "started_at", time_format(event->started_at).text);
    if (event->ended_at != 0)
        emit_text(out, "ended_at", time_format(event->ended_at).text);
    if (origin->receipt != NULL)
        emit_text(out, "receipt", origin->receipt);
    if (event->task)
        buffer_add_text(out, ",\"task\":true");
    if (event->reopens)
        buffer_add_text(out, ",\"reopens\":true");
    if (!event->recovers)
        buffer_add_text(out, ",\"recovers\":false");
    buffer_add_text(out, "}\n");
}

/* The fingerprint was taken from the whole, so the recovery still finds its firing. */
static void shrink(struct event *event) {
    value_shorten(&event->rule, 0, TITLE_LIMIT);
    value_shorten(&event->url, 0, TITLE_LIMIT);
    value_shorten(&event->body, 0, SHRUNK_BODY_LIMIT);
    labels_clear(&event->labels);
}

void event_write(struct buffer *out, struct event *event, const struct origin *origin, size_t place,
                 const char *fault) {
    const size_t start = out->length;
    emit_event(out, event, origin, place, fault);
    if (out->length - start <= LINE_LIMIT)
        return;
    buffer_cut(out, start);
    shrink(event);
    emit_event(
        out, event, origin, place,
        "the event would be near or over the limit of 128 MiB, so it was cut and has no labels");
}
