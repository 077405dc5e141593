/*
 * Turns words into arguments. Globs and braces are not enumerated: each becomes a hole, which
 * covers whatever files exist, and covers sh, which leaves braces alone.
 */
#include "guard/judge.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

/* How a character of a field came to be there. */
enum origin { QUOTED = 'q', WRITTEN = 'w', EXPANDED = 'e' };

struct field {
    struct buffer shape;
    struct buffer origins; /* One for each character of the shape. */
    enum spread spread;
    bool started;
    bool has_variable;
};

static void field_release(struct field *field) {
    buffer_release(&field->shape);
    buffer_release(&field->origins);
}

void arguments_add(struct arguments *arguments, struct argument argument) {
    if (arguments->count == arguments->capacity) {
        arguments->capacity = arguments->capacity * 2 + 8;
        arguments->items = xresize(arguments->items, arguments->capacity, sizeof argument);
    }
    arguments->items[arguments->count++] = argument;
}

void arguments_release(struct arguments *arguments) {
    free(arguments->items);
}

static void widen(struct field *field, enum spread spread) {
    field->spread = spread > field->spread ? spread : field->spread;
}

static bool is_written(const struct field *field, size_t at, char character) {
    return field->shape.data[at] == character && field->origins.data[at] == WRITTEN;
}

/* From the first { to the last }, if a comma or two dots lie between; else an empty span. */
static struct span find_braces(const struct field *field) {
    struct span braces = {0};
    const char *open = NULL;
    bool divided = false;
    for (size_t i = 0; i < field->shape.length; i++) {
        if (open == NULL && is_written(field, i, '{'))
            open = field->shape.data + i;
        divided |= open != NULL && (is_written(field, i, ',') ||
                                    (is_written(field, i, '.') && is_written(field, i + 1, '.')));
        if (divided && is_written(field, i, '}'))
            braces = (struct span){open, (size_t)(field->shape.data + i + 1 - open)};
    }
    return braces;
}

/* bash expands braces first, and then reads what they made: a new $name, or the ` in {Z..a}. */
static bool braces_make_syntax(const struct field *field) {
    const char *text = field->shape.data;
    for (size_t i = 1; i < field->shape.length; i++) {
        if (is_written(field, i, '$') || is_written(field, i - 1, '$') ||
            (text_starts(text + i, "..") && isalpha((unsigned char)text[i - 1]) &&
             isalpha((unsigned char)text[i + 2]) &&
             !islower((unsigned char)text[i - 1]) != !islower((unsigned char)text[i + 2])))
            return true;
    }
    return false;
}

static const char *kind_of_braces(struct span braces) {
    AUTO_BUFFER choices = {0};
    for (size_t i = 0; i < braces.length; i++) {
        const char *at = braces.text + i;
        const bool divides = strchr("{,}", *at) != NULL || text_starts(at, "..");
        i += *at == '.' && divides;
        buffer_add_byte(&choices, divides ? '\n' : *at);
    }
    return shape_kind(buffer_text(&choices));
}

static bool end_field(struct guard *guard, struct field *field, const struct word *word,
                      struct arguments *arguments) {
    if (!field->started)
        return true;
    const char *text = buffer_text(&field->shape), *last_bracket = strrchr(text, ']');
    const struct span braces = find_braces(field);
    if (braces.length > 0 && braces_make_syntax(field))
        return refuse(guard, "the braces in %.*s could spell out new syntax; write each word out",
                      SHOWN(word->source));
    if (braces.length > 0 && field->has_variable)
        widen(field, SPREAD_WILD);
    AUTO_BUFFER shape = {0};
    for (const char *at = text; *at != '\0'; at++) {
        const bool active = field->origins.data[at - text] != QUOTED;
        const char *hole = HOLE_ANY;
        if (at == braces.text) {
            hole = field->has_variable ? HOLE_ANY : kind_of_braces(braces);
            at += braces.length - 1;
        } else if (active && *at == '[' && last_bracket != NULL && last_bracket > at) {
            at = last_bracket;
        } else if (!active || (*at != '*' && *at != '?')) {
            buffer_add_byte(&shape, *at);
            continue;
        }
        buffer_add_text(&shape, hole);
        widen(field, SPREAD_SOME);
    }
    arguments_add(arguments,
                  (struct argument){guard_keep(guard, &shape), field->spread, word->source});
    field_release(field);
    *field = (struct field){0};
    return guard_spend(guard, 16);
}

static void add_character(struct field *field, char character, enum origin origin) {
    /* Splitting could leave this at the start of a word. */
    if (field->spread == SPREAD_SOME && shape_extends_hole(character) &&
        strchr(HOLES, field->shape.data[field->shape.length - 1]) != NULL)
        widen(field, SPREAD_WILD);
    buffer_add_byte(&field->shape, character);
    buffer_add_byte(&field->origins, origin);
    field->started = true;
    if (origin == EXPANDED && strchr(HOLES, character) != NULL && character != *HOLE_NAME)
        widen(field, strchr(HOLES_WILD, character) != NULL ? SPREAD_WILD : SPREAD_SOME);
}

static bool expand_word(struct guard *guard, const struct word *word, struct arguments *arguments) {
    AUTO(field_release) struct field field = {0};
    bool has_variable = false, has_brace = false;
    for (const struct part *part = word->parts; part != NULL; part = part->next) {
        AUTO_BUFFER shape = {0};
        if (!expand_part(guard, part, &shape))
            return false;
        const bool whole =
            part->quoted || part->type == PART_ARITHMETIC || part->type == PART_PROCESS;
        const enum origin origin = whole ? QUOTED : part->type == PART_TEXT ? WRITTEN : EXPANDED;
        has_variable |= origin == EXPANDED;
        has_brace |= origin == WRITTEN && shape_has(buffer_text(&shape), "{");
        field.has_variable = has_variable;
        field.started |= whole;
        for (size_t i = 0; i < shape.length; i++) {
            if (origin != EXPANDED || strchr(" \t\n", shape.data[i]) == NULL)
                add_character(&field, shape.data[i], origin);
            else if (has_brace)
                add_character(&field, *HOLE_ANY, origin);
            else if (!end_field(guard, &field, word, arguments))
                return false;
        }
        if (part->type == PART_LIST)
            widen(&field, SPREAD_WILD);
    }
    return end_field(guard, &field, word, arguments);
}

bool expand_words(struct guard *guard, const struct word *words, struct arguments *arguments) {
    for (const struct word *word = words; word != NULL; word = word->next) {
        if (!expand_word(guard, word, arguments))
            return false;
    }
    return true;
}
