#include "probe/values.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "json/field.h"

#include <limits.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* The length of the name in the {NAME} that text starts with, or 0. So find's {} is only text. */
static size_t name_length(const char *text) {
    size_t length = *text == '{' ? strspn(text + 1, NAME_CHARACTERS) : 0;
    length += length > 0 && text[1 + length] == '?';
    return length > 0 && text[1 + length] == '}' ? length : 0;
}

/* The caller frees the result, which is NULL unless the word is one {NAME} and nothing else. */
static char *whole_name(const char *word) {
    const size_t length = name_length(word);
    return length > 0 && word[length + 2] == '\0' ? xstrndup(word + 1, length) : NULL;
}

static bool holds_name(const char *word) {
    for (; *word != '\0'; word += *word == '\\' && word[1] != '\0' ? 2 : 1) {
        if (name_length(word) > 0)
            return true;
    }
    return false;
}

bool values_check_command(const char *command, bool names_program, const struct list *known,
                          struct error *error) {
    AUTO_LIST words = {0};
    if (!words_split(command, "{", &words, error))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        AUTO_FREE char *name = whole_name(words.items[i]);
        if (name == NULL && holds_name(words.items[i]))
            return fail(error, EX_CONFIG, "%s: a value must be a whole argument", words.items[i]);
        if (name == NULL)
            continue;
        if (i == 0 && names_program)
            return fail(error, EX_CONFIG, "a value cannot be the program to run");
        name[strcspn(name, "?")] = '\0';
        if (text_ends(name, "..."))
            name[strlen(name) - 3] = '\0';
        if (!list_has(known, name))
            return fail(error, EX_CONFIG, "no value \"%s\" comes before this", name);
    }
    return true;
}

const char *values_fault(const char *text, const char *type) {
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, text);
    if (*text == '\0' || strlen(text) >= PATH_MAX)
        return "is empty or too long";
    if (!text_is(visible.data, text))
        return "holds a control character";
    if (strchr("-+!()@", *text) != NULL)
        return "could be read as an option";
    if (path_climbs(text))
        return "climbs out of its folder with \"..\"";
    if (text_is(type, "number") && text[strspn(text, "0123456789")] != '\0')
        return "is not a number";
    if (text_among(type, "folder path") && *text != '/')
        return "is not an absolute path";
    return NULL;
}

static void add_literal(struct list *argv, const char *word) {
    struct buffer literal = {0};
    for (; *word != '\0'; word++) {
        word += *word == '\\' && word[1] != '\0';
        buffer_add_byte(&literal, *word);
    }
    list_adopt(argv, buffer_detach(&literal));
}

static bool add_value(const json_t *values, const char *name, struct list *argv,
                      struct error *error) {
    const json_t *value = json_object_getn(values, name, strcspn(name, "?"));
    const size_t first = argv->count;
    if (json_is_string(value))
        list_add(argv, json_string_value(value));
    else
        tree_to_list(value, argv);
    if (argv->count == first && text_ends(name, "?")) {
        if (!text_ends(name, "...?"))
            list_add(argv, "");
        return true;
    }
    if (argv->count == first)
        return fail(error, EX_NOINPUT, "{%s} is not known", name);
    for (size_t i = first; i < argv->count; i++) {
        const char *fault = values_fault(argv->items[i], "word");
        if (fault != NULL)
            return fail(error, EX_DATAERR, "the value of {%s} %s", name, fault);
    }
    return true;
}

bool values_fill_command(const json_t *values, const char *command, struct list *argv,
                         struct error *error) {
    AUTO_LIST words = {0};
    if (!words_split(command, "{", &words, error))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        AUTO_FREE char *name = whole_name(words.items[i]);
        if (name == NULL)
            add_literal(argv, words.items[i]);
        else if (!add_value(values, name, argv, error))
            return false;
    }
    return true;
}

char *values_fill_text(const json_t *values, const char *sentence) {
    struct buffer filled = {0};
    while (*sentence != '\0') {
        const size_t length = name_length(sentence);
        const char *value =
            length > 0 ? json_string_value(json_object_getn(values, sentence + 1, length)) : NULL;
        if (value != NULL)
            buffer_add_text(&filled, value);
        else
            buffer_add_byte(&filled, *sentence);
        sentence += value != NULL ? length + 2 : 1;
    }
    return buffer_detach(&filled);
}
