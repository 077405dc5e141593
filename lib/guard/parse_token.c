/* Blanks, comments, keywords and operators. */
#include "guard/parser.h"

#include "base/text.h"

#include <ctype.h>

static bool ends_word(char character) {
    return strchr(" \t\n;&|<>()", character) != NULL;
}

bool span_is(struct span span, const char *text) {
    return strlen(text) == span.length && memcmp(span.text, text, span.length) == 0;
}

size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

void parser_complain(struct parser *parser, const char *expected) {
    const size_t length = strcspn(parser->at, "\n");
    if (length == 0)
        error_set(parser->error, EX_DATAERR, "expected %s at the end of the line; mend the syntax",
                  expected);
    else
        error_set(parser->error, EX_DATAERR, "expected %s at \"%.*s\"; mend the syntax", expected,
                  length < 24 ? (int)length : 24, parser->at);
}

void parser_retreat(struct parser *parser, const struct parser *before) {
    const int retreats = parser->retreats;
    *parser = *before;
    parser->retreats = retreats + 1;
}

bool parser_descend(struct parser *parser) {
    return ++parser->depth <= TREE_DEPTH_LIMIT ||
           parser_fail(parser, "nested deeper than the limit of %d; run it in smaller pieces",
                       TREE_DEPTH_LIMIT);
}

bool parser_at_word(const struct parser *parser) {
    return !ends_word(*parser->at) || text_starts(parser->at, "<(") ||
           text_starts(parser->at, ">(");
}

bool parser_at_keyword(const struct parser *parser, const char *keyword) {
    if (!text_starts(parser->at, keyword))
        return false;
    const char *after = parser->at + strlen(keyword);
    return ends_word(*after) && !text_starts(after, "<(") && !text_starts(after, ">(");
}

bool parser_take(struct parser *parser, const char *text) {
    if (!text_starts(parser->at, text))
        return false;
    parser->at += strlen(text);
    return true;
}

bool parser_take_keyword(struct parser *parser, const char *keyword) {
    return parser_at_keyword(parser, keyword) && parser_take(parser, keyword);
}

/*
 * Shells join lines before they look for tokens, so a break could hide any operator or "$(". One
 * with a blank on either side hides nothing. Every text that we parse has a newline before it.
 */
bool parser_join_lines(struct parser *parser) {
    const char before = parser->at[-1], after = parser->at[2];
    parser->at += 2;
    if (parser->is_bash && strchr("$<>", before) == NULL)
        return true;
    return strchr(" \t\n", before) != NULL || strchr(" \t\n", after) != NULL ||
           (strchr("|&;", before) != NULL && isalpha((unsigned char)after)) ||
           parser_fail(parser, "a line is continued in the middle of a word; "
                               "put a space before the backslash, or use one line");
}

bool parser_skip_blanks(struct parser *parser) {
    for (;;) {
        parser->at += strspn(parser->at, " \t");
        if (*parser->at == '#')
            parser->at += strcspn(parser->at, "\n");
        if (!text_starts(parser->at, "\\\n"))
            return true;
        if (!parser_join_lines(parser))
            return false;
    }
}

bool parser_skip_lines(struct parser *parser) {
    while (parser_skip_blanks(parser)) {
        if (!parser_take(parser, "\n"))
            return true;
        if (!parse_heredoc_bodies(parser))
            return false;
    }
    return false;
}
