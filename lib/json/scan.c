#include "json/scan.h"

#include "base/utf8.h"
#include "json/plain.h"

#include <ctype.h>
#include <stdlib.h>

enum { KEPT_NODES = 65536 };

struct cursor {
    struct scanner *scanner;
    const char *at;
    const char *end;
};

void scanner_release(struct scanner *scanner) {
    free(scanner->nodes);
    *scanner = (struct scanner){0};
}

__attribute__((cold, noinline)) static void make_room(struct scanner *scanner) {
    scanner->capacity = scanner->capacity > 0 ? scanner->capacity * 2 : 128;
    scanner->nodes = xresize(scanner->nodes, scanner->capacity, sizeof *scanner->nodes);
}

static inline void add_node(struct scanner *scanner, enum node_type type, const char *text,
                            const char *end, bool plain) {
    if (scanner->count == scanner->capacity)
        make_room(scanner);
    scanner->nodes[scanner->count++] = (struct node){
        .text = text, .length = (uint32_t)(end - text), .span = 1, .type = type, .plain = plain};
}

/* Returns whether anything follows the white space. */
static inline bool skip_space(struct cursor *cursor) {
    for (; cursor->at < cursor->end; cursor->at++) {
        const char next = *cursor->at;
        if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t'))
            return true;
    }
    return false;
}

static enum scan_result scan_escape(struct cursor *cursor) {
    static const bool follows_backslash[256] = {
        ['"'] = true, ['\\'] = true, ['/'] = true, ['b'] = true, ['f'] = true,
        ['n'] = true, ['r'] = true,  ['t'] = true, ['u'] = true};
    if (++cursor->at == cursor->end)
        return SCAN_INCOMPLETE;
    if (!follows_backslash[(unsigned char)*cursor->at])
        return SCAN_INVALID;
    for (int digits = *cursor->at++ == 'u' ? 4 : 0; digits > 0; digits--, cursor->at++) {
        if (cursor->at == cursor->end)
            return SCAN_INCOMPLETE;
        if (!isxdigit((unsigned char)*cursor->at))
            return SCAN_INVALID;
    }
    return SCAN_DONE;
}

static enum scan_result scan_rest_of_string(struct cursor *cursor, const char *text) {
    bool plain = true;
    while ((cursor->at = skip_plain(cursor->at, cursor->end)) < cursor->end) {
        if (*cursor->at == '"') {
            add_node(cursor->scanner, NODE_STRING, text, cursor->at++, plain);
            return SCAN_DONE;
        }
        if (*cursor->at == '\\') {
            plain = false;
            const enum scan_result result = scan_escape(cursor);
            if (result != SCAN_DONE)
                return result;
            continue;
        }
        uint32_t character;
        const size_t size = utf8_read(cursor->at, (size_t)(cursor->end - cursor->at), &character);
        if (size < 2) {
            plain = false;
            cursor->scanner->loose = true;
        }
        cursor->at += size > 0 ? size : 1;
    }
    return SCAN_INCOMPLETE;
}

/* Most strings are short and plain, and a call would cost as much as scanning them does. */
__attribute__((always_inline)) static inline enum scan_result scan_string(struct cursor *cursor) {
    const char *text = cursor->at + 1, *stop = skip_plain(text, cursor->end);
    cursor->at = stop;
    if (stop == cursor->end || *stop != '"')
        return scan_rest_of_string(cursor, text);
    cursor->at = stop + 1;
    add_node(cursor->scanner, NODE_STRING, text, stop, true);
    return SCAN_DONE;
}

static bool accept(struct cursor *cursor, char one, char other) {
    if (cursor->at == cursor->end || (*cursor->at != one && *cursor->at != other))
        return false;
    cursor->at++;
    return true;
}

static bool accept_digits(struct cursor *cursor) {
    const char *start = cursor->at;
    while (cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9')
        cursor->at++;
    return cursor->at > start;
}

static enum scan_result scan_number(struct cursor *cursor) {
    const char *text = cursor->at;
    accept(cursor, '-', '-');
    bool valid = accept(cursor, '0', '0') || accept_digits(cursor);
    if (valid && accept(cursor, '.', '.'))
        valid = accept_digits(cursor);
    if (valid && accept(cursor, 'e', 'E')) {
        accept(cursor, '+', '-');
        valid = accept_digits(cursor);
    }
    if (!valid)
        return cursor->at == cursor->end ? SCAN_INCOMPLETE : SCAN_INVALID;
    add_node(cursor->scanner, NODE_NUMBER, text, cursor->at, false);
    return SCAN_DONE;
}

static enum scan_result scan_word(struct cursor *cursor, const char *word, enum node_type type) {
    const char *text = cursor->at;
    for (; *word != '\0'; word++) {
        if (!accept(cursor, *word, *word))
            return cursor->at == cursor->end ? SCAN_INCOMPLETE : SCAN_INVALID;
    }
    add_node(cursor->scanner, type, text, cursor->at, false);
    return SCAN_DONE;
}

static enum scan_result scan_any(struct cursor *cursor, int depth);

static enum scan_result scan_key(struct cursor *cursor) {
    if (!skip_space(cursor))
        return SCAN_INCOMPLETE;
    const enum scan_result result = *cursor->at == '"' ? scan_string(cursor) : SCAN_INVALID;
    if (result != SCAN_DONE)
        return result;
    if (!skip_space(cursor))
        return SCAN_INCOMPLETE;
    return accept(cursor, ':', ':') ? SCAN_DONE : SCAN_INVALID;
}

static enum scan_result scan_container(struct cursor *cursor, enum node_type type, int depth) {
    if (depth == SCAN_DEPTH_LIMIT)
        return SCAN_TOO_DEEP;
    struct scanner *scanner = cursor->scanner;
    const size_t index = scanner->count;
    const char closer = type == NODE_OBJECT ? '}' : ']';
    add_node(scanner, type, cursor->at, cursor->at, false);
    cursor->at++;
    for (bool first = true;; first = false) {
        if (!skip_space(cursor))
            return SCAN_INCOMPLETE;
        if (accept(cursor, closer, closer))
            break;
        if (!first && !accept(cursor, ',', ','))
            return SCAN_INVALID;
        enum scan_result result = type == NODE_OBJECT ? scan_key(cursor) : SCAN_DONE;
        if (result == SCAN_DONE)
            result = cursor->at < cursor->end && *cursor->at == '"' ? scan_string(cursor)
                                                                    : scan_any(cursor, depth + 1);
        if (result != SCAN_DONE)
            return result;
    }
    struct node *node = &scanner->nodes[index];
    node->length = (uint32_t)(cursor->at - node->text);
    node->span = (uint32_t)(scanner->count - index);
    return SCAN_DONE;
}

static enum scan_result scan_any(struct cursor *cursor, int depth) {
    if (!skip_space(cursor))
        return SCAN_INCOMPLETE;
    switch (*cursor->at) {
    case '"':
        return scan_string(cursor);
    case '{':
        return scan_container(cursor, NODE_OBJECT, depth);
    case '[':
        return scan_container(cursor, NODE_ARRAY, depth);
    case 't':
        return scan_word(cursor, "true", NODE_TRUE);
    case 'f':
        return scan_word(cursor, "false", NODE_FALSE);
    case 'n':
        return scan_word(cursor, "null", NODE_NULL);
    default:
        return scan_number(cursor);
    }
}

enum scan_result scan_value(struct scanner *scanner, const char *text, size_t length) {
    if (scanner->capacity > KEPT_NODES)
        scanner_release(scanner);
    scanner->count = 0;
    scanner->loose = false;
    struct cursor cursor = {.scanner = scanner, .at = text, .end = text + length};
    const enum scan_result result = scan_any(&cursor, 0);
    if (result == SCAN_DONE)
        skip_space(&cursor);
    scanner->used = (size_t)(cursor.at - text);
    return result;
}

const char *scan_whole(struct scanner *scanner, const char *text, size_t length) {
    static const char *const faults[] = {
        [SCAN_INCOMPLETE] = "invalid JSON: it is cut short",
        [SCAN_INVALID] = "invalid JSON",
        [SCAN_TOO_DEEP] = "JSON nested deeper than the limit of 128",
    };
    const enum scan_result result = scan_value(scanner, text, length);
    if (result != SCAN_DONE)
        return faults[result];
    if (scanner->used < length)
        return "invalid JSON: more follows the first value";
    return scanner->loose ? "invalid JSON: a string holds a control character or is not UTF-8"
                          : NULL;
}

static uint32_t hex_unit(const char *digits) {
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit << 4 | (uint32_t)(digits[i] <= '9' ? digits[i] - '0' : (digits[i] & 7) + 9);
    return unit;
}

/* Decodes the escape whose backslash is at at, and returns what follows it. */
static const char *add_escape(struct buffer *out, const char *at, const char *end) {
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    if (at[1] != 'u') {
        const char *letter = at[1] == '"' ? NULL : strchr(letters, at[1]);
        buffer_add_byte(out, letter != NULL ? meanings[letter - letters] : at[1]);
        return at + 2;
    }
    uint32_t character = hex_unit(at + 2);
    at += 6;
    if (character >= 0xD800 && character < 0xDC00 && end - at >= 6 && at[0] == '\\' &&
        at[1] == 'u' && (hex_unit(at + 2) & 0xFC00) == 0xDC00) {
        character = 0x10000 + ((character - 0xD800) << 10) + (hex_unit(at + 2) - 0xDC00);
        at += 6;
    }
    utf8_add(out, character);
    return at;
}

void node_add_bytes(struct buffer *out, const struct node *node) {
    if (node == NULL)
        return;
    const char *at = node->text, *end = at + node->length;
    if (node->type == NODE_STRING && !node->plain) {
        for (const char *escape; (escape = memchr(at, '\\', (size_t)(end - at))) != NULL;) {
            buffer_add(out, at, (size_t)(escape - at));
            at = add_escape(out, escape, end);
        }
    }
    buffer_add(out, at, (size_t)(end - at));
}

char *node_text(const struct node *node) {
    if (node != NULL && node->plain)
        return xstrndup(node->text, node->length);
    AUTO_BUFFER bytes = {0};
    struct buffer text = {0};
    node_add_bytes(&bytes, node);
    utf8_add_repaired(&text, buffer_text(&bytes), bytes.length);
    return buffer_detach(&text);
}

static bool decodes_to(const struct node *node, const char *text, size_t length) {
    if (node->length > 6 * length) /* No escape is longer than six times what it stands for. */
        return false;
    AUTO_BUFFER bytes = {0};
    node_add_bytes(&bytes, node);
    return bytes.length == length && memcmp(buffer_text(&bytes), text, length) == 0;
}

static inline bool string_equals(const struct node *node, const char *text, size_t length) {
    return node->plain ? node->length == length && memcmp(node->text, text, length) == 0
                       : decodes_to(node, text, length);
}

bool node_equals(const struct node *node, const char *text) {
    return node_is(node, NODE_STRING) && string_equals(node, text, strlen(text));
}

const struct node *node_get(const struct node *object, const char *key) {
    const size_t length = strlen(key);
    const struct node *found = NULL;
    node_foreach_member (member, object) {
        if (string_equals(member, key, length))
            found = member + 1;
    }
    return found;
}
