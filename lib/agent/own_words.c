/*
 * It goes by words and not by passages, since several commands can print one sentence between them.
 * So "echo files: $(ls | wc -l)" may be quoted with its number; and a pattern given to grep, which
 * prints only what it finds, is not the model's text at all.
 */
#include "agent/own_words.h"

#include "base/text.h"
#include "danger/survey.h"
#include "probe/inquiry.h"
#include "json/field.h"

#include <ctype.h>

struct own {
    json_t *words; /* Its keys. */
    bool has_here_text;
};

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (unsigned char)text[length] > 127)
        length++;
    return length;
}

static void add_words(struct own *own, const char *text) {
    for (size_t length; *text != '\0'; text += length > 0 ? length : 1) {
        length = word_length(text);
        if (length > 0)
            json_object_setn_nocheck(own->words, text, length, json_true());
    }
}

/* Both as written and as printf would read it, where "\tdisk" and "%sdisk" hold the word "disk". */
static void add_printed(struct own *own, const char *text) {
    AUTO_FREE char *copy = xstrdup(text);
    add_words(own, copy);
    for (char *at = copy; (at = strpbrk(at, "\\%")) != NULL && at[1] != '\0';) {
        const size_t flags = *at == '%' ? strspn(at + 1, "-+#.0123456789") : 0;
        const size_t length = 1 + flags + (at[1 + flags] != '\0');
        memset(at, ' ', length);
    }
    add_words(own, copy);
}

/* Of a program's text, only the strings are there to be printed. */
static void add_strings(struct own *own, const char *program) {
    AUTO_FREE char *copy = xstrdup(program);
    bool is_string = false;
    for (char *rest = copy, *piece; (piece = strsep(&rest, "\"")) != NULL;) {
        if (is_string)
            add_printed(own, piece);
        is_string ^= !text_ends(piece, "\\");
    }
}

static bool note_step(struct survey *survey, const struct step *step, struct error *error) {
    struct own *own = survey_context(survey);
    (void)error;
    if (own->has_here_text)
        add_words(own, step->input);
    for (size_t i = 1; i < step->count; i++) {
        if (text_among(step->program, "echo printf yes"))
            add_printed(own, step->words[i]);
        else if (text_among(step->program, "awk gawk mawk jq"))
            add_strings(own, step->words[i]);
    }
    return true;
}

static bool has_every_word(const struct own *own, const char *quote) {
    for (size_t length; *quote != '\0'; quote += length > 0 ? length : 1) {
        length = word_length(quote);
        if (length > 0 && json_object_getn(own->words, quote, length) == NULL)
            return false;
    }
    return json_object_size(own->words) > 0;
}

bool own_words_make_up(const json_t *call, const char *quote) {
    const char *command = field_text(json_object_get(call, "input"), "command");
    if (command_only_talks(command) && strpbrk(command, "|*?[\n") == NULL)
        return true; /* However its escapes and formats spell them. */
    json_auto_t *words = json_object();
    struct own own = {.words = words, .has_here_text = strstr(command, "<<") != NULL};
    const struct surveyor surveyor = {
        .run = note_step, .context = &own, .folder = "/", .root = "/"};
    struct error unfollowed;
    if (!survey_command(&surveyor, command, &unfollowed))
        add_printed(&own, command);
    return has_every_word(&own, quote);
}
