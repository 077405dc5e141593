/* Redirections and here-documents. */
#include "guard/parser.h"

#include "base/text.h"

#include <ctype.h>

static const struct {
    const char *text;
    enum redirect_type type;
    int descriptor;
} operators[] = {
    {"<<<", REDIRECT_TEXT, 0}, {"<<-", REDIRECT_TEXT, 0},  {"<<", REDIRECT_TEXT, 0},
    {"<>", REDIRECT_WRITE, 0}, {"<&", REDIRECT_COPY, 0},   {"<", REDIRECT_READ, 0},
    {">&", REDIRECT_COPY, 1},  {">>", REDIRECT_WRITE, 1},  {">|", REDIRECT_WRITE, 1},
    {">", REDIRECT_WRITE, 1},  {"&>>", REDIRECT_WRITE, 2}, {"&>", REDIRECT_WRITE, 2},
};

bool parser_at_redirect(const struct parser *parser) {
    const char *at = parser->at + strspn(parser->at, "0123456789");
    return ((*at == '<' || *at == '>') && at[1] != '(') || text_starts(parser->at, "&>");
}

static bool await_body(struct parser *parser, struct word *word, bool strips_tabs) {
    if (parser->pending_count == MOST_HEREDOCS)
        return parser_fail(parser, "more than %d here-documents on a line", MOST_HEREDOCS);
    struct heredoc heredoc = {.body = word, .strips_tabs = strips_tabs};
    AUTO_BUFFER delimiter = {0};
    bool plain = true;
    for (const struct part *part = word->parts; part != NULL; part = part->next) {
        plain &= part->type == PART_TEXT;
        heredoc.quoted |= part->quoted;
        buffer_add(&delimiter, part->span.text, part->span.length);
    }
    for (size_t i = 0; i < delimiter.length; i++)
        plain &= parser->is_bash || isalnum((unsigned char)delimiter.data[i]) ||
                 delimiter.data[i] == '_';
    if (!plain || delimiter.length == 0)
        return parser_fail(parser, "end the here-document with a plain word, such as EOF");
    heredoc.delimiter = arena_copy(parser->arena, delimiter.data, delimiter.length);
    parser->pending[parser->pending_count++] = heredoc;
    return true;
}

bool parse_redirect(struct parser *parser, struct redirect **result) {
    struct redirect *redirect = *result = parser_new(parser, struct redirect);
    parser->ampersands += *parser->at == '&';
    const int number = isdigit((unsigned char)*parser->at) ? *parser->at++ - '0' : -1;
    if (parser->is_bash)
        parser->at += strspn(parser->at, "0123456789");
    size_t i = 0;
    while (i < COUNT(operators) && !parser_take(parser, operators[i].text))
        i++;
    if (i == COUNT(operators))
        return parser_fail(parser, "sh knows only the descriptors 0 to 9; use one of those");
    redirect->type = operators[i].type;
    redirect->descriptor = number >= 0 ? number : operators[i].descriptor;
    if (!parser_skip_blanks(parser))
        return false;
    if (!parser_at_word(parser))
        return parser_expected(parser, "a word to redirect to or from");
    /* bash ends the word at the dash, and takes the rest for another. */
    if (redirect->type == REDIRECT_COPY && *parser->at == '-' && !parser_at_keyword(parser, "-"))
        return parser_expected(parser, "a descriptor");
    if (!parse_word(parser, IN_WORD, &redirect->target))
        return false;
    return redirect->type != REDIRECT_TEXT || text_is(operators[i].text, "<<<") ||
           await_body(parser, redirect->target, text_is(operators[i].text, "<<-"));
}

static bool gather_body(struct parser *parser, const struct heredoc *heredoc, struct buffer *body) {
    while (*parser->at != '\0') {
        if (heredoc->strips_tabs)
            parser->at += strspn(parser->at, "\t");
        const struct span line = {parser->at, strcspn(parser->at, "\n")};
        parser->at += line.length + (line.text[line.length] == '\n');
        if (span_is(line, heredoc->delimiter))
            return true;
        const bool may_close =
            parser->in_substitution && text_starts(line.text, heredoc->delimiter);
        if (may_close && parser->is_bash && memchr(line.text, ')', line.length) != NULL) {
            parser->at = line.text + strlen(heredoc->delimiter);
            return true;
        }
        if (may_close && !parser->is_bash)
            return parser_fail(parser, "put the closing %s on a line of its own",
                               heredoc->delimiter);
        if (!heredoc->quoted && line.length > 0 && line.text[line.length - 1] == '\\' &&
            (!parser->is_bash || strncmp(line.text, heredoc->delimiter, line.length - 1) == 0))
            return parser_fail(parser,
                               "a continued line can hide the end of a here-document; "
                               "write <<'%s'",
                               heredoc->delimiter);
        buffer_add(body, line.text, line.length);
        buffer_add_byte(body, '\n');
    }
    return parser->is_bash ||
           parser_fail(parser, "the here-document has no closing %s line", heredoc->delimiter);
}

static bool parse_body(struct parser *parser, const struct heredoc *heredoc) {
    AUTO_BUFFER body = {0};
    buffer_add_byte(&body, '\n');
    if (!gather_body(parser, heredoc, &body))
        return false;
    struct parser inner = {.at = arena_copy(parser->arena, body.data, body.length) + 1,
                           .arena = parser->arena,
                           .error = parser->error,
                           .depth = parser->depth,
                           .is_bash = parser->is_bash};
    struct word *word = heredoc->body;
    word->parts = NULL;
    if (heredoc->quoted) {
        word->parts = parser_new(parser, struct part);
        *word->parts = (struct part){.quoted = true, .span = {inner.at, body.length - 1}};
    }
    const bool parsed = heredoc->quoted || parse_parts(&inner, IN_HEREDOC, &word->parts);
    parser->may_abandon_line |= inner.may_abandon_line;
    return parsed;
}

bool parse_heredoc_bodies(struct parser *parser) {
    if (parser->pending_outside > 0)
        return parser_fail(parser, "keep $(...) on one line where a here-document follows it");
    for (size_t i = 0; i < parser->pending_count; i++) {
        if (!parse_body(parser, &parser->pending[i]))
            return false;
    }
    parser->pending_count = 0;
    return true;
}
