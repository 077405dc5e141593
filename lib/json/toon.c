/* The format leaves no choices: each value has one spelling, and a table is used wherever it fits.
 */
#include "json/toon.h"

#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_." DIGITS

struct writer {
    struct buffer *out;
    struct toon_style style;
    size_t start;
    bool on_hyphen; /* The next line is begun already, by the hyphen of a list's item. */
};

static bool is_primitive(const json_t *value) {
    return !json_is_object(value) && !json_is_array(value);
}

static bool skip_digits(const char **text) {
    const size_t count = strspn(*text, DIGITS);
    *text += count;
    return count > 0;
}

static bool looks_numeric(const char *text) {
    text += *text == '+' || *text == '-';
    if (!skip_digits(&text))
        return false;
    if (*text == '.' && (text++, !skip_digits(&text)))
        return false;
    if (*text != 'e' && *text != 'E')
        return *text == '\0';
    text += 1 + (text[1] == '+' || text[1] == '-');
    return skip_digits(&text) && *text == '\0';
}

static bool needs_quotes(const struct writer *writer, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ' || text[i] == writer->style.delimiter ||
            strchr(":\"\\[]{}", text[i]) != NULL)
            return true;
    }
    return length == 0 || strchr(" -#", *text) != NULL || text[length - 1] == ' ' ||
           text_is(text, "true") || text_is(text, "false") || text_is(text, "null") ||
           looks_numeric(text) ||
           (writer->out->length == writer->start && text_starts(text, UTF8_BOM));
}

static void add_quoted(struct buffer *out, const char *text, size_t length) {
    static const char escaped[] = "\\\"\n\r\t", letters[] = "\\\"nrt";
    buffer_add_byte(out, '"');
    for (size_t i = 0; i < length; i++) {
        const char *found = text[i] != '\0' ? strchr(escaped, text[i]) : NULL;
        if (found != NULL)
            buffer_printf(out, "\\%c", letters[found - escaped]);
        else if ((unsigned char)text[i] < ' ')
            buffer_printf(out, "\\u%04x", text[i]);
        else
            buffer_add_byte(out, text[i]);
    }
    buffer_add_byte(out, '"');
}

static void add_key(struct buffer *out, const char *key) {
    if ((isalpha((unsigned char)*key) || *key == '_') && key[strspn(key, KEY_CHARACTERS)] == '\0')
        buffer_add_text(out, key);
    else
        add_quoted(out, key, strlen(key));
}

/* The fewest digits that read back as the number, with an exponent only where it is extreme. */
static void add_real(struct buffer *out, double number) {
    static const char zeros[] = "00000000000000000000";
    const double size = number < 0 ? -number : number;
    char text[32];
    int decimals = -1;
    do
        snprintf(text, sizeof text, "%.*e", ++decimals, size == 0 ? 0 : size);
    while (decimals < DBL_DECIMAL_DIG - 1 && strtod(text, NULL) != size);
    char *mark = strchr(text, 'e');
    const int exponent = (int)strtol(mark + 1, NULL, 10);
    *mark = '\0';
    const char *rest = text + (decimals > 0 ? 2 : 1);
    buffer_add_text(out, number < 0 ? "-" : "");
    if (exponent < -6 || exponent > 20)
        buffer_printf(out, "%se%+d", text, exponent);
    else if (exponent < 0)
        buffer_printf(out, "0.%.*s%c%s", -exponent - 1, zeros, *text, rest);
    else if (exponent >= decimals)
        buffer_printf(out, "%c%s%.*s", *text, rest, exponent - decimals, zeros);
    else
        buffer_printf(out, "%c%.*s.%s", *text, exponent, rest, rest + exponent);
}

static void add_primitive(const struct writer *writer, const json_t *value) {
    const char *text = json_string_value(value);
    if (json_is_real(value))
        add_real(writer->out, json_real_value(value));
    else if (text == NULL)
        tree_write(writer->out, value);
    else if (needs_quotes(writer, text, json_string_length(value)))
        add_quoted(writer->out, text, json_string_length(value));
    else
        buffer_add_text(writer->out, text);
}

static void begin_line(struct writer *writer, int depth) {
    if (writer->on_hyphen)
        buffer_add_byte(writer->out, ' ');
    else if (writer->out->length > writer->start)
        buffer_printf(writer->out, "\n%*s", depth * writer->style.indent, "");
    writer->on_hyphen = false;
}

/* Whether a row has the same keys as the first, with primitives or such objects under the same. */
static bool has_shape(const json_t *row, const json_t *first) {
    if (json_object_size(first) == 0 || json_object_size(row) != json_object_size(first))
        return false;
    const char *key;
    const json_t *model;
    json_object_foreach ((json_t *)first, key, model) {
        const json_t *cell = json_object_get(row, key);
        if (cell == NULL || !(is_primitive(model) ? is_primitive(cell) : has_shape(cell, model)))
            return false;
    }
    return true;
}

static const json_t *first_member(const json_t *object) {
    return json_object_iter_value(json_object_iter((json_t *)object));
}

static bool is_table(const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!has_shape(json_array_get(array, i), json_array_get(array, 0)))
            return false;
    }
    return json_array_size(array) > 0;
}

static bool is_keyed_table(const json_t *object) {
    const char *key;
    const json_t *row;
    json_object_foreach ((json_t *)object, key, row) {
        if (!has_shape(row, first_member(object)))
            return false;
    }
    return json_object_size(object) > 1;
}

static void add_columns(const struct writer *writer, const json_t *first) {
    char before = '{';
    const char *key;
    const json_t *model;
    json_object_foreach ((json_t *)first, key, model) {
        buffer_add_byte(writer->out, before);
        add_key(writer->out, key);
        if (json_is_object(model))
            add_columns(writer, model);
        before = writer->style.delimiter;
    }
    buffer_add_byte(writer->out, '}');
}

static void add_cells(const struct writer *writer, const json_t *row, const json_t *first) {
    size_t place = 0;
    const char *key;
    const json_t *model;
    json_object_foreach ((json_t *)first, key, model) {
        if (place++ > 0)
            buffer_add_byte(writer->out, writer->style.delimiter);
        if (json_is_object(model))
            add_cells(writer, json_object_get(row, key), model);
        else
            add_primitive(writer, json_object_get(row, key));
    }
}

/* first is the first row of a table, or NULL. */
static void add_header(const struct writer *writer, const json_t *whole, const json_t *first) {
    if (json_is_object(whole))
        buffer_printf(writer->out, "[%zu:", json_object_size(whole));
    else
        buffer_printf(writer->out, "[%zu", json_array_size(whole));
    if (writer->style.delimiter != ',')
        buffer_add_byte(writer->out, writer->style.delimiter);
    buffer_add_byte(writer->out, ']');
    if (first != NULL)
        add_columns(writer, first);
    buffer_add_byte(writer->out, ':');
}

static void add_table(struct writer *writer, const json_t *array, int depth) {
    add_header(writer, array, json_array_get(array, 0));
    for (size_t i = 0; i < json_array_size(array); i++) {
        begin_line(writer, depth + 1);
        add_cells(writer, json_array_get(array, i), json_array_get(array, 0));
    }
}

static void add_keyed_table(struct writer *writer, const json_t *object, int depth) {
    add_header(writer, object, first_member(object));
    const char *key;
    const json_t *row;
    json_object_foreach ((json_t *)object, key, row) {
        begin_line(writer, depth + 1);
        add_key(writer->out, key);
        buffer_add_text(writer->out, ": ");
        add_cells(writer, row, first_member(object));
    }
}

static void add_members(struct writer *writer, const json_t *object, int depth);
static void add_list(struct writer *writer, const json_t *array, int depth);

static void add_item(struct writer *writer, const json_t *item, int depth) {
    begin_line(writer, depth);
    buffer_add_text(writer->out, json_is_object(item) ? "-" : "- ");
    writer->on_hyphen = json_object_size(item) > 0;
    if (json_is_object(item))
        add_members(writer, item, depth + 1);
    else if (json_is_array(item))
        add_list(writer, item, depth);
    else
        add_primitive(writer, item);
}

static void add_list(struct writer *writer, const json_t *array, int depth) {
    bool is_flat = true;
    for (size_t i = 0; i < json_array_size(array); i++)
        is_flat = is_flat && is_primitive(json_array_get(array, i));
    add_header(writer, array, NULL);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (is_flat) {
            buffer_add(writer->out, i == 0 ? " " : &writer->style.delimiter, 1);
            add_primitive(writer, json_array_get(array, i));
        } else {
            add_item(writer, json_array_get(array, i), depth + 1);
        }
    }
}

/* What follows a key, or makes up the document. depth is that of the key's line. */
static void add_value(struct writer *writer, const json_t *value, int depth, bool has_key) {
    if (is_table(value)) {
        add_table(writer, value, depth);
    } else if (is_keyed_table(value)) {
        add_keyed_table(writer, value, depth);
    } else if (json_array_size(value) > 0) {
        add_list(writer, value, depth);
    } else if (json_is_object(value)) {
        buffer_add_text(writer->out, has_key ? ":" : "");
        add_members(writer, value, depth + has_key);
    } else {
        buffer_add_text(writer->out, has_key ? ": " : "");
        add_primitive(writer, value); /* An empty array too is spelt as in JSON. */
    }
}

static void add_members(struct writer *writer, const json_t *object, int depth) {
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        begin_line(writer, depth);
        add_key(writer->out, key);
        add_value(writer, value, depth, true);
    }
}

void toon_write(struct buffer *out, const json_t *tree, struct toon_style style) {
    struct writer writer = {.out = out, .style = style, .start = out->length};
    add_value(&writer, tree, 0, false);
}
