#include "guard/shape.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>

#define DIGITS "0123456789"

void shape_add_text(struct buffer *shape, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        buffer_add_byte(shape, (unsigned char)text[i] <= *HOLE_NUMBERS ? *HOLE_ANY : text[i]);
}

bool shape_is_numeric(const char *shape) {
    return shape[strspn(shape, DIGITS HOLE_NUMBERS "\n")] == '\0';
}

bool shape_extends_hole(char character) {
    return isalnum((unsigned char)character) ||
           (character != '\0' && strchr("-*?[{" HOLES, character) != NULL);
}

bool shape_may_be_option(const char *shape) {
    if (strspn(shape, HOLE_NAMES HOLE_NAME HOLE_NUMBERS) > 0)
        return shape_extends_hole(shape[1]);
    return *shape != '\0' && strchr("-" HOLES_WILD, *shape) != NULL;
}

bool shape_may_start(const char *shape, const char *prefix) {
    const size_t known = strcspn(shape, HOLES), length = strlen(prefix);
    return (known >= length || shape[known] != '\0') &&
           strncmp(shape, prefix, known < length ? known : length) == 0;
}

const char *shape_kind(const char *shape) {
    if (shape_is_numeric(shape))
        return HOLE_NUMBERS;
    bool starts_word = true;
    for (const char *at = shape; *at != '\0'; at++) {
        if ((starts_word && *at == '-') ||
            (strchr(HOLES, *at) != NULL && shape_extends_hole(at[1])) ||
            !(isalnum((unsigned char)*at) ||
              strchr("-_./:@ \n" HOLE_NAMES HOLE_NAME HOLE_NUMBERS, *at)))
            return HOLE_ANY;
        starts_word = *at == ' ' || *at == '\n';
    }
    return HOLE_NAMES;
}

void shape_join(struct buffer *joined, const char *first, const char *second) {
    if (text_is(first, second)) {
        buffer_add_text(joined, first);
        return;
    }
    const char *one = shape_kind(first), *other = shape_kind(second);
    const char *wider = *one < *other ? one : other;
    /* A common start that is a path still says that the text is no option. */
    if (*wider == *HOLE_ANY && *first == '/' && *second == '/')
        buffer_add_byte(joined, '/');
    buffer_add_text(joined, wider);
}

static bool same_character(char one, char other, bool any_case) {
    return one == other ||
           (any_case && tolower((unsigned char)one) == tolower((unsigned char)other));
}

/* No character of a pattern equals a hole, so only * takes one in, or # the hole for numbers. */
static bool fits_choice(const char *shape, const char *choice, const char *end, bool any_case) {
    const char *after_star = NULL, *resume = NULL;
    while (*shape != '\0') {
        if (choice < end && *choice == '*') {
            after_star = ++choice;
            resume = shape;
        } else if (choice < end && *choice == '#' && strchr(DIGITS HOLE_NUMBERS, *shape) != NULL) {
            shape += strspn(shape, DIGITS HOLE_NUMBERS);
            resume = shape;
            choice++;
        } else if (choice < end && text_starts(choice, "\\*") && *shape == '*') {
            shape++;
            choice += 2;
        } else if (choice < end && *choice != '#' && !text_starts(choice, "\\*") &&
                   same_character(*choice, *shape, any_case)) {
            shape++;
            choice++;
        } else if (after_star != NULL) {
            choice = after_star;
            shape = ++resume;
        } else {
            return false;
        }
    }
    while (choice < end && *choice == '*')
        choice++;
    return choice == end;
}

static bool may_fit_choice(const char *shape, const char *choice, const char *end, bool any_case) {
    if (shape_is_known(shape))
        return fits_choice(shape, choice, end, any_case);
    for (; choice < end && strchr("*#\\", *choice) == NULL && strchr(HOLES, *shape) == NULL;
         shape++, choice++) {
        if (!same_character(*choice, *shape, any_case))
            return false;
    }
    return true;
}

bool shape_may_fit(const char *shape, const char *choices, bool any_case) {
    for (const char *end;; choices = end + 1) {
        end = strchrnul(choices, '|');
        if (may_fit_choice(shape, choices, end, any_case))
            return true;
        if (*end == '\0')
            return false;
    }
}

bool shape_fits(const char *shape, const char *pattern, bool any_case) {
    for (const char *end; *pattern != '!'; pattern = end + 1) {
        end = strchrnul(pattern, '|');
        /* A choice that names a folder is not met by climbing out of it. */
        const bool names_folder = (*pattern == '/' || *pattern == '~') && pattern[1] != '*';
        if (fits_choice(shape, pattern, end, any_case) &&
            !(names_folder && (path_climbs(shape) || shape_has(shape, HOLES_TEXT))))
            return true;
        if (*end == '\0')
            return false;
    }
    return !shape_may_fit(shape, pattern + 1, any_case);
}
