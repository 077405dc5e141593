#include "dialect/labels.h"

#include "base/list.h"
#include "dialect/severity.h"
#include "dialect/value.h"
#include "secret/payload.h"
#include "json/emit.h"

#include <stdlib.h>

#define BARE_TAG_VALUE "true"

enum { KEPT_LABELS = 4096 };

/* Places in the text, which moves as it grows. */
struct label {
    size_t name;
    size_t value;
    size_t end;
};

void labels_release(struct labels *labels) {
    buffer_release(&labels->text);
    free(labels->items);
    *labels = (struct labels){0};
}

void labels_clear(struct labels *labels) {
    if (labels->capacity > KEPT_LABELS)
        labels_release(labels);
    buffer_clear(&labels->text);
    labels->count = 0;
}

/* Ends the string that is being added to the text, and returns where the next one starts. */
static size_t end_string(struct labels *labels) {
    buffer_add_byte(&labels->text, '\0');
    return labels->text.length;
}

static void end_label(struct labels *labels, size_t name, size_t value) {
    const struct label label = {.name = name, .value = value, .end = end_string(labels)};
    if (labels->text.data[name] == '\0')
        return;
    if (labels->count == labels->capacity) {
        labels->capacity = labels->capacity > 0 ? labels->capacity * 2 : 16;
        labels->items = xresize(labels->items, labels->capacity, sizeof *labels->items);
    }
    labels->items[labels->count++] = label;
}

void labels_set(struct labels *labels, const char *name, const char *value) {
    const size_t name_at = labels->text.length;
    buffer_add_text(&labels->text, name);
    value_trim(&labels->text, name_at);
    const size_t value_at = end_string(labels);
    buffer_add_text(&labels->text, value);
    value_trim(&labels->text, value_at);
    end_label(labels, name_at, value_at);
}

/* With no value, the name is a bare tag. */
static void add_pair(struct labels *labels, const struct node *name, const struct node *value) {
    if (node_is(value, NODE_NULL))
        return;
    const size_t name_at = labels->text.length;
    value_add(&labels->text, name);
    const size_t value_at = end_string(labels);
    if (value != NULL)
        value_add(&labels->text, value);
    else
        buffer_add_text(&labels->text, BARE_TAG_VALUE);
    end_label(labels, name_at, value_at);
}

static void add_tag(struct labels *labels, char *tag) {
    char *sign = strpbrk(tag, ":=");
    if (sign != NULL)
        *sign = '\0';
    labels_set(labels, tag, sign != NULL ? sign + 1 : BARE_TAG_VALUE);
}

static void add_tags(struct labels *labels, const struct node *string) {
    AUTO_FREE char *text = node_text(string);
    AUTO_LIST tags = {0};
    const bool has_commas = strchr(text, ',') != NULL || strstr(text, ": ") != NULL;
    list_split(&tags, text, has_commas ? "," : " ");
    for (size_t i = 0; i < tags.count; i++)
        add_tag(labels, tags.items[i]);
}

static void add_named(struct labels *labels, const struct node *object) {
    static const char *const name_keys[] = {"name", "key", "tag", "title", "Name", "Key"};
    const struct node *name = NULL, *value = node_get(object, "value");
    for (size_t i = 0; i < COUNT(name_keys) && name == NULL; i++)
        name = node_get(object, name_keys[i]);
    value = value != NULL ? value : node_get(object, "Value");
    add_pair(labels, name, node_is(value, NODE_NULL) || node_equals(value, "") ? NULL : value);
}

static void add_item(struct labels *labels, const struct node *item) {
    if (item->type == NODE_OBJECT) {
        add_named(labels, item);
    } else if (item->type == NODE_ARRAY && item->span > 1) {
        const struct node *second = item + 1 + item[1].span;
        add_pair(labels, item + 1, second < item + item->span ? second : NULL);
    } else if (item->type == NODE_STRING || item->type == NODE_NUMBER) {
        AUTO_FREE char *tag = node_text(item);
        add_tag(labels, tag);
    }
}

void labels_gather(struct labels *labels, const struct node *node) {
    node_foreach_member (key, node) {
        add_pair(labels, key, key + 1);
    }
    node_foreach (item, node) {
        add_item(labels, item);
    }
    if (node_is(node, NODE_STRING))
        add_tags(labels, node);
}

static int compare(const void *first, const void *second, void *text) {
    const struct label *one = first, *other = second;
    const int order = strcmp((char *)text + one->name, (char *)text + other->name);
    return order != 0 ? order : (one->name > other->name) - (one->name < other->name);
}

void labels_settle(struct labels *labels) {
    if (labels->count < 2)
        return;
    struct label *items = labels->items;
    char *text = labels->text.data;
    qsort_r(items, labels->count, sizeof *items, compare, text);
    size_t kept = 0;
    for (size_t i = 0; i < labels->count; i++) {
        if (i + 1 == labels->count || strcmp(text + items[i].name, text + items[i + 1].name) != 0)
            items[kept++] = items[i];
    }
    labels->count = kept;
}

/* A label that holds a URL may hold its password or its token. */
static void emit_value(struct buffer *out, const char *value, size_t length) {
    AUTO_BUFFER clean = {0};
    if (strstr(value, "://") != NULL)
        secret_add_text(&clean, value, length);
    emit_string(out, clean.data != NULL ? clean.data : value,
                clean.data != NULL ? clean.length : length);
}

void labels_emit(struct buffer *out, const struct labels *labels) {
    buffer_add_byte(out, '{');
    for (size_t i = 0; i < labels->count; i++) {
        const struct label *label = &labels->items[i];
        if (i > 0)
            buffer_add_byte(out, ',');
        emit_string(out, labels->text.data + label->name, label->value - label->name - 1);
        buffer_add_byte(out, ':');
        emit_value(out, labels->text.data + label->value, label->end - label->value - 1);
    }
    buffer_add_byte(out, '}');
}

void labels_add_identity(struct buffer *out, const struct labels *labels) {
    for (size_t i = 0; i < labels->count; i++) {
        const struct label *label = &labels->items[i];
        if (!severity_is_key(labels->text.data + label->name))
            buffer_add(out, labels->text.data + label->name, label->end - label->name);
    }
}
