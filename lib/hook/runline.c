#include "hook/runline.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "guard/shape.h"
#include "guard/tree.h"
#include "hook/tool.h"

static void add_own_words(struct list *words, const char *config_path) {
    list_adopt(words, path_absolute("/proc/self/exe"));
    list_add(words, "run");
    if (config_path != NULL) {
        list_add(words, "-c");
        list_adopt(words, path_absolute(config_path));
    }
}

char *runline_make(const char *command, const char *config_path) {
    AUTO_LIST words = {0};
    add_own_words(&words, config_path);
    list_add(&words, "--");
    list_add(&words, command);
    return words_for_shell(words.items);
}

char *runline_command(char *const *operands) {
    return operands[1] == NULL ? xstrdup(operands[0]) : words_for_shell(operands);
}

static bool add_literal(struct list *words, const struct word *word) {
    AUTO_BUFFER text = {0};
    for (const struct part *part = word->parts; part != NULL; part = part->next) {
        const size_t start = text.length;
        if (part->type != PART_TEXT)
            return false;
        buffer_add(&text, part->span.text, part->span.length);
        if (!part->quoted && shape_has(text.data + start, "*?[{~("))
            return false;
    }
    list_add(words, buffer_text(&text));
    return true;
}

static bool read_literal_words(const char *line, struct list *words) {
    AUTO_ARENA arena = {0};
    struct command *command;
    struct error ignored;
    if (!tree_parse_shell(line, &arena, &command, &ignored))
        return false;
    while (command != NULL && command->type == COMMAND_SEQUENCE && command->next == NULL &&
           command->redirects == NULL)
        command = command->children;
    if (command == NULL || command->type != COMMAND_SIMPLE || command->next != NULL ||
        command->redirects != NULL || command->assignments != NULL)
        return false;
    for (const struct word *word = command->words; word != NULL; word = word->next) {
        if (!add_literal(words, word))
            return false;
    }
    return true;
}

char *runline_unwrap(const char *line, const char *config_path) {
    AUTO_LIST words = {0};
    AUTO_LIST own = {0};
    if (strstr(line, " run ") == NULL || !read_literal_words(line, &words) || words.count == 0)
        return NULL;
    add_own_words(&own, config_path);
    size_t at = 0;
    for (; at < own.count; at++) {
        if (at == words.count || !text_is(words.items[at], own.items[at]))
            return NULL;
    }
    at += text_is(words.items[at], "--check");
    return text_is(words.items[at], "--") && at + 1 < words.count
               ? runline_command(words.items + at + 1)
               : NULL;
}
