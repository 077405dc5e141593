#include "dialect/payload.h"

#include "dialect/frame.h"

/* A payload, the shape that takes it, and where its alerts are: a list, or one value. */
struct reading {
    const struct node *payload;
    const struct shape *shape;
    const struct node *alerts;
    bool is_list;
    bool misfit; /* The dialect that was named did not take it. */
};

void workshop_release(struct workshop *workshop) {
    event_release(&workshop->event);
    scanner_release(&workshop->inner);
    buffer_release(&workshop->inner_text);
    buffer_release(&workshop->scratch);
}

void job_set_fault(struct job *job, const char *reason) {
    complain("line %ld: %s", job->line, reason);
    error_set(&job->fault, EX_DATAERR, "%s", reason);
    job->has_fault = true;
}

void job_print_card(struct job *job, const char *rule, const char *title, const char *body,
                    const char *about) {
    struct event *event = &job->workshop->event;
    event_of_fault(event, &job->origin, rule, title, body);
    buffer_add_text(&event->identity, about);
    event_write(loop_output(job->loop), event, &job->origin, job->events++, NULL);
}

static struct scope scope_of(const struct job *job, const struct node *payload) {
    return (struct scope){.alert = payload, .payload = payload, .headers = job->origin.headers};
}

static const struct node *unwrap(struct workshop *workshop, const struct node *node) {
    if (!node_is(node, NODE_STRING))
        return node;
    struct buffer *text = &workshop->inner_text;
    buffer_clear(text);
    node_add_bytes(text, node);
    return frame_scan_text(&workshop->inner, buffer_text(text), text->length) == NULL
               ? workshop->inner.nodes
               : NULL;
}

static bool find_alerts(struct job *job, struct reading *reading, const struct scope *scope) {
    reading->alerts = reading->payload;
    reading->is_list = false;
    shape_foreach (line, reading->shape, KEY_ALERTS) {
        reading->alerts = unwrap(job->workshop, expression_node(&line->expression, scope));
        reading->is_list = node_is(reading->alerts, NODE_ARRAY);
        return reading->is_list || node_is(reading->alerts, NODE_OBJECT);
    }
    return true;
}

/* A shape with no "when" has to be named, and then takes what it can find a list or a title in. */
static bool takes(struct job *job, struct reading *reading, const char *name) {
    const struct shape *shape = reading->shape;
    const struct scope scope = scope_of(job, reading->payload);
    struct buffer *scratch = &job->workshop->scratch;
    if (shape->fault != NULL || shape->format != FORMAT_JSON ||
        (name != NULL && !dialect_names(name, shape)))
        return false;
    if (shape->keys[KEY_WHEN].count > 0)
        return shape_holds(shape, KEY_WHEN, &scope, scratch) && find_alerts(job, reading, &scope);
    if (name == NULL || !find_alerts(job, reading, &scope))
        return false;
    return reading->alerts != reading->payload || job->origin.overrides->title != NULL ||
           shape_holds(shape, KEY_IGNORE, &scope, scratch) ||
           shape_holds(shape, KEY_RESOLVED, &scope, scratch) ||
           shape_fill(scratch, shape, KEY_TITLE, &scope);
}

static bool choose(struct job *job, struct reading *reading, const char *name) {
    const struct dialects *dialects = job->workshop->dialects;
    for (size_t i = 0; i < dialects->count; i++) {
        reading->shape = &dialects->shapes[i];
        if (takes(job, reading, name))
            return true;
    }
    return false;
}

static struct reading recognise(struct job *job, const struct node *payload) {
    struct reading reading = {.payload = payload};
    const char *name = job->origin.dialect;
    if (name != NULL && choose(job, &reading, name))
        return reading;
    if (!choose(job, &reading, NULL))
        reading = (struct reading){
            .payload = payload, .shape = job->workshop->dialects->unknown, .alerts = payload};
    reading.misfit = name != NULL;
    return reading;
}

bool payload_fits(struct job *job, const struct node *payload) {
    return !recognise(job, payload).misfit;
}

static size_t count_alerts(const struct reading *reading) {
    size_t count = !reading->is_list;
    node_foreach (alert, reading->is_list ? reading->alerts : NULL) {
        count++;
    }
    return count;
}

static void print_notice(struct job *job, const struct shape *shape, const struct scope *scope) {
    struct buffer *notice = &job->workshop->scratch;
    if (!shape_fill(notice, shape, KEY_NOTICE, scope))
        return;
    if (job->origin.receipt != NULL)
        complain("line %ld: receipt %s: %s", job->line, job->origin.receipt, notice->data);
    else
        complain("line %ld: %s", job->line, notice->data);
}

static bool print_alert(struct job *job, const struct reading *reading, const struct scope *scope,
                        struct error *error) {
    struct event *event = &job->workshop->event;
    if (scope->alert->type == NODE_NULL ||
        shape_holds(reading->shape, KEY_IGNORE, scope, &event->scratch))
        return true;
    const bool despite_fault = job->has_fault && (reading->misfit || job->origin.dialect == NULL);
    event_read(event, reading->shape, scope, &job->origin);
    event_write(loop_output(job->loop), event, &job->origin, job->events++,
                despite_fault ? job->fault.message : NULL);
    job->fault_told |= despite_fault && !event->resolved;
    return loop_breathe(job->loop, error);
}

static bool print_alerts(struct job *job, const struct reading *reading, struct error *error) {
    if (reading->misfit && !job->has_fault) {
        AUTO_FREE char *reason =
            xformat("the payload does not fit the dialect \"%s\", and was read as \"%s\"",
                    job->origin.dialect, reading->shape->dialect);
        job_set_fault(job, reason);
    }
    struct scope scope = scope_of(job, reading->payload);
    print_notice(job, reading->shape, &scope);
    scope.alert = reading->alerts;
    if (!reading->is_list)
        return print_alert(job, reading, &scope, error);
    scope.batch = count_alerts(reading) > 1 ? ++job->workshop->batches : 0;
    node_foreach (alert, reading->alerts) {
        scope.alert = alert;
        if (!print_alert(job, reading, &scope, error))
            return false;
    }
    return true;
}

static bool admit(struct job *job, size_t count, struct error *error) {
    job->alerts += count;
    return job->alerts <= ALERT_LIMIT ||
           fail(error, EX_DATAERR, "more than the limit of 20,000 alerts in one payload");
}

static bool take_list(struct job *job, const struct node *list, struct error *error) {
    node_foreach (payload, list) {
        const struct reading reading = recognise(job, payload);
        if (!admit(job, count_alerts(&reading), error))
            return false;
    }
    node_foreach (payload, list) {
        const struct reading reading = recognise(job, payload);
        if (payload->type != NODE_NULL && !print_alerts(job, &reading, error))
            return false;
    }
    return true;
}

static bool is_list_of_payloads(const struct node *document) {
    node_foreach (item, document) {
        if (item->type == NODE_OBJECT)
            return true;
    }
    return document->type == NODE_ARRAY && document->span == 1;
}

bool payload_take(struct job *job, const struct node *document, struct error *error) {
    if (is_list_of_payloads(document))
        return take_list(job, document, error);
    const struct reading reading = recognise(job, document);
    return admit(job, count_alerts(&reading), error) && print_alerts(job, &reading, error);
}

const struct shape *payload_whole_shape(struct job *job) {
    const struct dialects *dialects = job->workshop->dialects;
    const struct scope scope = scope_of(job, NULL);
    const char *name = job->origin.dialect;
    for (size_t i = 0; i < dialects->count; i++) {
        const struct shape *shape = &dialects->shapes[i];
        if (shape->format == FORMAT_JSON || shape->fault != NULL ||
            (name != NULL && !dialect_names(name, shape)))
            continue;
        if (shape->keys[KEY_WHEN].count > 0
                ? shape_holds(shape, KEY_WHEN, &scope, &job->workshop->scratch)
                : name != NULL)
            return shape;
    }
    return NULL;
}

bool payload_take_whole(struct job *job, const struct shape *shape, const struct node *value,
                        struct error *error) {
    const struct reading reading = {.payload = value, .shape = shape, .alerts = value};
    return print_alerts(job, &reading, error);
}
