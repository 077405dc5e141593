/* The shape of each part of a word. Whatever an expansion would run is judged on the way. */
#include "guard/judge.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

static const char *add_number(struct buffer *shape, const char *at, const char *end, int base) {
    char digits[4] = "";
    for (int i = 0; i < (base == 16 ? 2 : 3) && at + i < end && isxdigit((unsigned char)at[i]); i++)
        digits[i] = at[i];
    char *after;
    const long value = strtol(digits, &after, base);
    if (value <= 0 || value > 0x7e)
        return NULL;
    shape_add_text(shape, &(char){(char)value}, 1);
    return at + (after - digits);
}

/* From an escape that is rare, or that ends the text as a NUL does, the rest is unknown. */
static void add_escapes(struct buffer *shape, struct span span) {
    static const char letters[] = "abefnrtv\\\"", meanings[] = "\a\b\033\f\n\r\t\v\\\"";
    for (const char *at = span.text, *end = at + span.length; at != NULL && at < end;) {
        if (*at++ != '\\') {
            shape_add_text(shape, at - 1, 1);
        } else if (strchr(letters, *at) != NULL) {
            buffer_add_byte(shape, meanings[strchr(letters, *at++) - letters]);
        } else {
            at = *at == 'x' ? add_number(shape, at + 1, end, 16) : add_number(shape, at, end, 8);
            if (at == NULL)
                buffer_add_text(shape, HOLE_ANY);
        }
    }
}

static bool expand_parameter(struct guard *guard, const struct part *part, struct buffer *shape) {
    const char *inner;
    const struct binding *before = guard->shell.bindings;
    if (!expand_text(guard, part->inner, &inner))
        return false;
    variables_merge(guard, before);
    const char *value = variable_shape(guard, part->span);
    if (part->type == PART_VARIABLE)
        buffer_add_text(shape, value);
    else if (part->type == PART_DEFAULT)
        shape_join(shape, value, inner);
    else if (part->type == PART_LENGTH || (part->type == PART_TRIMMED && shape_is_numeric(value)))
        buffer_add_text(shape, HOLE_NUMBERS);
    else
        buffer_add_text(shape, HOLE_ANY);
    return true;
}

static bool expand_output(struct guard *guard, const struct part *part, struct buffer *shape) {
    if (part->type == PART_PROCESS && *part->span.text == '>')
        return refuse(guard, ">(...) mixes its output with the command's; use a pipe");
    if (!judge_branch(guard, part->body, input_remainder(guard->shell.input)))
        return false;
    if (part->type == PART_PROCESS) {
        buffer_add_text(shape, "/dev/fd/" HOLE_NUMBERS);
        return true;
    }
    /* A command is not trusted to spell out the name of another, or a script. */
    buffer_add_text(shape, shape_is_known(guard->output) || strlen(guard->output) > 1
                               ? shape_kind(guard->output)
                               : guard->output);
    return true;
}

bool expand_part(struct guard *guard, const struct part *part, struct buffer *shape) {
    const char *expression;
    if (!guard_spend(guard, 4 + part->span.length))
        return false;
    switch (part->type) {
    case PART_TEXT:
        shape_add_text(shape, part->span.text, part->span.length);
        return true;
    case PART_ESCAPES:
        guard->saw_escapes = true;
        if (guard->plain_sh) {
            buffer_add_byte(shape, '$');
            shape_add_text(shape, part->span.text, part->span.length);
        } else {
            add_escapes(shape, part->span);
        }
        return true;
    case PART_ARITHMETIC:
        buffer_add_text(shape, HOLE_NUMBERS);
        return expand_text(guard, part->inner, &expression) && judge_arithmetic(guard, expression);
    case PART_OUTPUT:
    case PART_PROCESS:
        return expand_output(guard, part, shape);
    default:
        return expand_parameter(guard, part, shape);
    }
}

bool expand_text(struct guard *guard, const struct part *parts, const char **shape) {
    AUTO_BUFFER text = {0};
    for (const struct part *part = parts; part != NULL; part = part->next) {
        if (!expand_part(guard, part, &text))
            return false;
    }
    *shape = guard_keep(guard, &text);
    return true;
}
