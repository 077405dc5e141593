#include "base/words.h"

#include "base/text.h"

#include <ctype.h>

static void add_literal(struct buffer *word, char character, const char *special) {
    if (*special != '\0' && (character == '\\' || strchr(special, character) != NULL))
        buffer_add_byte(word, '\\');
    buffer_add_byte(word, character);
}

/* Returns where the word ends, or NULL if a quote is left open. */
static const char *read_word(const char *at, const char *special, struct buffer *word) {
    char quote = '\0';
    for (; *at != '\0' && (quote != '\0' || !isspace((unsigned char)*at)); at++) {
        const bool escapes = *at == '\\' && at[1] != '\0' && quote != '\'' &&
                             (quote == '\0' || at[1] == '"' || at[1] == '\\');
        if (escapes)
            add_literal(word, *++at, special);
        else if (*at == quote)
            quote = '\0';
        else if (quote != '\0' || *at == '\\')
            add_literal(word, *at, special);
        else if (*at == '\'' || *at == '"')
            quote = *at;
        else
            buffer_add_byte(word, *at);
    }
    return quote == '\0' ? at : NULL;
}

bool words_split(const char *text, const char *special, struct list *words, struct error *error) {
    for (;;) {
        while (isspace((unsigned char)*text))
            text++;
        if (*text == '\0')
            return true;
        AUTO_BUFFER word = {0};
        text = read_word(text, special, &word);
        if (text == NULL)
            return fail(error, EX_CONFIG, "a quote is not closed");
        list_adopt(words, buffer_detach(&word));
    }
}

static bool needs_quotes(const char *word) {
    for (const char *at = word; *at != '\0'; at++) {
        if (!isalnum((unsigned char)*at) && strchr("_-+=.,:/@%", *at) == NULL)
            return true;
    }
    return *word == '\0';
}

void words_add_quoted(struct buffer *out, const char *word) {
    if (!needs_quotes(word)) {
        buffer_add_text(out, word);
        return;
    }
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, word);
    /* $'...' tells a real control character from a word that merely spells one. */
    const bool spelled = strcmp(buffer_text(&visible), word) != 0;
    AUTO_BUFFER escaped = {0};
    for (const char *at = word; *at != '\0'; at++) {
        if (*at == '\'')
            buffer_add_text(&escaped, spelled ? "\\'" : "'\\''");
        else if (*at == '\\' && spelled)
            buffer_add_text(&escaped, "\\\\");
        else
            buffer_add_byte(&escaped, *at);
    }
    buffer_add_text(out, spelled ? "$'" : "'");
    text_add_visible(out, buffer_text(&escaped));
    buffer_add_byte(out, '\'');
}

char *words_join(char *const *words, const char *separator) {
    struct buffer joined = {0};
    for (char *const *word = words; *word != NULL; word++)
        buffer_printf(&joined, "%s%s", word > words ? separator : "", *word);
    return buffer_detach(&joined);
}

char *words_for_shell(char *const *words) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:,+@%-";
    struct buffer line = {0};
    for (char *const *word = words; *word != NULL; word++) {
        const char *quote = **word == '\0' || (*word)[strspn(*word, plain)] != '\0' ? "'" : "";
        buffer_printf(&line, "%s%s", word > words ? " " : "", quote);
        for (const char *at = *word; *at != '\0'; at++)
            buffer_add(&line, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
        buffer_add_text(&line, quote);
    }
    return buffer_detach(&line);
}
