/*
 * There is no index of words: it would slow every store, and would keep what pruning is meant to
 * drop. So most lines must be turned away by a look at their bytes, before any is parsed.
 */
#include "view/sought.h"

#include "base/utf8.h"

#include <ctype.h>
#include <locale.h>
#include <strings.h>
#include <wctype.h>

#define SPACES " \t\r\n"

/* Only ASCII is folded where the system has no C.UTF-8. */
static uint32_t lower(uint32_t character) {
    static locale_t unicode;
    static bool tried;
    if (character < 0x80)
        return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
    if (!tried)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    tried = true;
    return unicode != (locale_t)0 ? (uint32_t)towlower_l(character, unicode) : character;
}

static void add_folded(struct buffer *out, const char *text, size_t length) {
    for (size_t at = 0; at < length;) {
        uint32_t character;
        const size_t size = utf8_read(text + at, length - at, &character);
        if (size > 0)
            utf8_add(out, lower(character));
        else
            buffer_add_byte(out, text[at]);
        at += size > 0 ? size : 1;
    }
}

void sought_read(struct list *sought, const char *text) {
    while (*(text += strspn(text, SPACES)) != '\0') {
        const bool quoted = *text == '"';
        const size_t length = strcspn(text + quoted, quoted ? "\"" : SPACES);
        AUTO_BUFFER word = {0};
        add_folded(&word, text + quoted, length);
        if (length > 0)
            list_add(sought, word.data);
        text += quoted + length + (text[quoted + length] != '\0');
    }
}

static bool is_spelled_one_way(const char *word) {
    for (; *word != '\0'; word++) {
        if (*word < ' ' || *word > '~' || strchr("\"\\/", *word) != NULL)
            return false;
    }
    return true;
}

/* As strcasestr, for a word in lower case; but strpbrk passes over many bytes at a time. */
static bool has_word(const char *line, const char *word) {
    const char firsts[] = {*word, (char)toupper((unsigned char)*word), '\0'};
    const size_t length = strlen(word);
    while ((line = strpbrk(line, firsts)) != NULL && strncasecmp(line, word, length) != 0)
        line++;
    return line != NULL;
}

bool sought_may_be_in(const struct list *sought, const char *line) {
    for (size_t i = 0; i < sought->count; i++) {
        if (is_spelled_one_way(sought->items[i]) && !has_word(line, sought->items[i]))
            return strstr(line, "\\u00") != NULL; /* Any character may be written so. */
    }
    return true;
}

/* A NUL ends each value, so that no phrase runs from one into the next. */
static void add_values(struct buffer *out, const struct node *node) {
    node_foreach (item, node)
        add_values(out, item);
    node_foreach_member (key, node)
        add_values(out, key + 1);
    if (!node_is(node, NODE_STRING) && !node_is(node, NODE_NUMBER))
        return;
    AUTO_BUFFER bytes = {0};
    node_add_bytes(&bytes, node);
    add_folded(out, buffer_text(&bytes), bytes.length + 1);
}

bool sought_is_in(const struct list *sought, const struct node *root) {
    AUTO_BUFFER values = {0};
    if (sought->count > 0)
        add_values(&values, root);
    for (size_t i = 0; i < sought->count; i++) {
        const char *word = sought->items[i];
        if (memmem(buffer_text(&values), values.length, word, strlen(word)) == NULL)
            return false;
    }
    return true;
}
