/*
 * bash evaluates the text of a variable in a sum, and runs any $(...) in a subscript that it finds
 * there. So all that reaches arithmetic must be known to be a number.
 */
#include "guard/judge.h"

#include "base/text.h"

#define SUM_CHARACTERS "0123456789 \t\n+-*/%()<>=!&|^~?:,;" HOLE_NUMBERS

static bool refuse_text(struct guard *guard, struct span what) {
    return refuse(guard,
                  "bash runs code hidden in arithmetic, and %.*s is not known to be a number; "
                  "calculate with awk or expr, or compare with [ \"$a\" -gt \"$b\" ]",
                  SHOWN(what));
}

static bool judge_name(struct guard *guard, struct span name, bool assigns) {
    const char *after = name.text + name.length;
    if (*after == *HOLE_NUMBERS)
        return refuse_text(guard, name);
    const char *copy = arena_copy(&guard->arena, name.text, name.length);
    if (!shape_is_numeric(variable_shape(guard, name)))
        return refuse_text(guard, name);
    return !assigns || variable_assign(guard, copy, HOLE_NUMBERS);
}

bool judge_arithmetic(struct guard *guard, const char *expression) {
    const bool assigns =
        shape_has(expression, "=") || strstr(expression, "++") || strstr(expression, "--");
    for (const char *at = expression; *(at += strspn(at, SUM_CHARACTERS)) != '\0';) {
        const struct span name = {at, name_length(at)};
        if (name.length == 0)
            return refuse_text(guard, (struct span){"a value in it", strlen("a value in it")});
        if (!guard_spend(guard, 16) || !judge_name(guard, name, assigns))
            return false;
        at += name.length;
    }
    return true;
}

bool judge_loop_header(struct guard *guard, const char *expressions) {
    const char *name = expressions + strspn(expressions, " "), *after = name + name_length(name);
    const char *equals = after + strspn(after, " ");
    const bool starts_counter =
        after > name && *equals == '=' && equals[1 + strspn(equals + 1, " 0123456789")] == ';';
    return (!starts_counter ||
            variable_assign(guard, arena_copy(&guard->arena, name, (size_t)(after - name)),
                            HOLE_NUMBERS)) &&
           judge_arithmetic(guard, expressions);
}

static bool compares_numbers(const struct word *word) {
    return word != NULL && word->source.length == 3 &&
           memmem("-eq -ne -lt -le -gt -ge", 23, word->source.text, 3) != NULL &&
           *word->source.text == '-';
}

bool judge_double_brackets(struct guard *guard, const struct word *words) {
    for (const struct word *word = words, *previous = NULL; word != NULL; word = word->next) {
        const char *shape;
        if (span_is(word->source, "-v") || span_is(word->source, "-R"))
            return refuse(guard, "[[ -v ]] can run code in a subscript; use [ -n \"$name\" ]");
        if (!expand_text(guard, word->parts, &shape) ||
            ((compares_numbers(previous) || compares_numbers(word->next)) &&
             !judge_arithmetic(guard, shape)))
            return false;
        previous = word;
    }
    return true;
}
