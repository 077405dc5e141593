#include "json/field.h"

#include "base/text.h"
#include "base/utf8.h"
#include "json/emit.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate(size_t size) {
    void *memory = malloc(size);
    return memory != NULL ? memory : xalloc(size, 1);
}

void tree_start(void) {
    json_set_alloc_funcs(allocate, free);
}

static json_t *number_from_node(const struct node *node) {
    AUTO_FREE char *text = xstrndup(node->text, node->length);
    if (strpbrk(text, ".eE") != NULL) {
        const double real = strtod(text, NULL);
        return isfinite(real) ? json_real(real) : json_string(text);
    }
    errno = 0;
    const long long integer = strtoll(text, NULL, 10);
    return errno == 0 ? json_integer(integer) : json_string(text);
}

static json_t *string_from_node(const struct node *node) {
    if (node->plain)
        return json_stringn_nocheck(node->text, node->length);
    AUTO_FREE char *text = node_text(node);
    return json_string_nocheck(text);
}

static void set_member(json_t *object, const struct node *key) {
    AUTO_FREE char *name = key->plain ? NULL : node_text(key);
    json_object_setn_new_nocheck(object, name != NULL ? name : key->text,
                                 name != NULL ? strlen(name) : key->length,
                                 tree_from_node(key + 1));
}

json_t *tree_from_node(const struct node *node) {
    json_t *tree = NULL;
    switch (node != NULL ? node->type : NODE_NULL) {
    case NODE_OBJECT:
        tree = json_object();
        node_foreach_member (key, node) {
            set_member(tree, key);
        }
        return tree;
    case NODE_ARRAY:
        tree = json_array();
        node_foreach (item, node) {
            json_array_append_new(tree, tree_from_node(item));
        }
        return tree;
    case NODE_STRING:
        return string_from_node(node);
    case NODE_NUMBER:
        return number_from_node(node);
    case NODE_NULL:
        return json_null();
    default:
        return json_boolean(node->type == NODE_TRUE);
    }
}

json_t *tree_parse(const char *text) {
    AUTO_SCANNER scanner = {0};
    return scan_whole(&scanner, text, strlen(text)) == NULL ? tree_from_node(scanner.nodes) : NULL;
}

json_t *tree_bytes(const char *bytes, size_t length) {
    AUTO_BUFFER text = {0};
    utf8_add_repaired(&text, length > 0 ? bytes : "", length);
    return json_stringn_nocheck(text.data, text.length);
}

json_t *tree_string(const char *text) {
    if (text == NULL)
        return json_null();
    json_t *string = json_string(text);
    return string != NULL ? string : tree_bytes(text, strlen(text));
}

json_t *tree_from_list(const struct list *list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, tree_string(list->items[i]));
    return array;
}

bool tree_to_list(const json_t *array, struct list *list) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text == NULL)
            return false;
        list_add(list, text);
    }
    return json_is_array(array);
}

static int add_piece(const char *piece, size_t length, void *out) {
    buffer_add(out, piece, length);
    return 0;
}

static void write_object(struct buffer *out, json_t *object) {
    const size_t start = out->length;
    for (void *member = json_object_iter(object); member != NULL;
         member = json_object_iter_next(object, member)) {
        buffer_add_byte(out, out->length == start ? '{' : ',');
        emit_tree_string(out, json_object_iter_key(member), json_object_iter_key_len(member));
        buffer_add_byte(out, ':');
        tree_write(out, json_object_iter_value(member));
    }
    buffer_add_text(out, out->length == start ? "{}" : "}");
}

static void write_array(struct buffer *out, const json_t *array) {
    buffer_add_byte(out, '[');
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (i > 0)
            buffer_add_byte(out, ',');
        tree_write(out, json_array_get(array, i));
    }
    buffer_add_byte(out, ']');
}

/*
 * jansson's own writer is several times slower: it decodes each character, and looks for cycles.
 * The bytes must stay the same as its, since stored digests and seals cover them.
 */
void tree_write(struct buffer *out, const json_t *tree) {
    if (json_is_object(tree))
        write_object(out, (json_t *)tree);
    else if (json_is_array(tree))
        write_array(out, tree);
    else if (json_is_string(tree))
        emit_tree_string(out, json_string_value(tree), json_string_length(tree));
    else if (json_is_integer(tree))
        buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(tree));
    else if (json_is_real(tree))
        json_dump_callback(tree, add_piece, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    else if (tree != NULL)
        buffer_add_text(out, json_is_null(tree) ? "null" : json_is_true(tree) ? "true" : "false");
}

char *tree_text(const json_t *tree) {
    struct buffer text = {0};
    tree_write(&text, tree);
    return buffer_detach(&text);
}

const char *field_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

bool field_is(const json_t *object, const char *key, const char *text) {
    return text_is(json_string_value(json_object_get(object, key)), text);
}

int64_t field_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

void field_set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, tree_string(text));
}

void field_set_if_given(json_t *object, const char *key, const char *text) {
    if (text != NULL && *text != '\0')
        field_set_text(object, key, text);
}

void field_set_integer(json_t *object, const char *key, int64_t number) {
    json_object_set_new(object, key, json_integer(number));
}

void field_copy(json_t *object, const json_t *from, const char *key) {
    json_t *value = json_object_get(from, key);
    if (value != NULL)
        json_object_set_nocheck(object, key, value);
}

void tree_append(json_t *array, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    json_array_append_new(array, tree_string(text));
}

void tree_sort(json_t *array, int (*compare)(const void *, const void *)) {
    const size_t count = json_array_size(array);
    AUTO_FREE json_t **items = xalloc(count + 1, sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        items[i] = json_incref(json_array_get(array, i));
    qsort(items, count, sizeof(json_t *), compare);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(array, i, items[i]);
}

size_t tree_size(const json_t *tree) {
    return json_dumpb(tree, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY);
}

void tree_print(const json_t *tree) {
    AUTO_FREE char *line = tree_text(tree);
    puts(line);
}
