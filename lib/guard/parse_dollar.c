/* Expansions: all that starts with a dollar sign or a backquote. */
#include "guard/parser.h"

#include "base/text.h"

#include <ctype.h>

#define DIGITS "0123456789"

static const struct {
    const char *text;
    enum part_type type;
} operators[] = {
    {":-", PART_DEFAULT}, {"-", PART_DEFAULT}, {":+", PART_EDITED}, {"+", PART_EDITED},
    {":?", PART_EDITED},  {"?", PART_EDITED},  {"#", PART_TRIMMED}, {"%", PART_TRIMMED},
    {"/", PART_EDITED},   {"^", PART_EDITED},  {",", PART_EDITED},
};

bool parse_substitution(struct parser *parser, struct part *part) {
    const size_t outside = parser->pending_outside;
    const bool nested = parser->in_substitution;
    parser->pending_outside = parser->pending_count;
    parser->in_substitution = true;
    if (!parse_list(parser, &part->body))
        return false;
    if (parser->pending_count != parser->pending_outside)
        return parser_fail(parser, "a here-document must end inside its $(...)");
    parser->pending_outside = outside;
    parser->in_substitution = nested;
    return parser_take(parser, ")") || parser_expected(parser, "\")\"");
}

bool parse_backquotes(struct parser *parser, struct part *part) {
    AUTO_BUFFER text = {0};
    buffer_add_byte(&text, '\n');
    for (parser->at++; *parser->at != '`'; parser->at++) {
        if (*parser->at == '\0')
            return parser_fail(parser, "a ` is not closed; mend the quoting");
        if (parser->is_bash && part->quoted && text_starts(parser->at, "\\\""))
            parser->at++;
        if (*parser->at == '\\' && strchr("\"\n", parser->at[1]) != NULL &&
            (!parser->is_bash || parser->at[1] == '\0'))
            return parser_fail(parser, "shells disagree about this backslash in `...`; use $(...)");
        if (*parser->at == '\\' && strchr("$`\\", parser->at[1]) != NULL)
            parser->at++;
        buffer_add_byte(&text, *parser->at);
    }
    parser->at++;
    part->type = PART_OUTPUT;
    struct parser inner = {.at = arena_copy(parser->arena, text.data, text.length) + 1,
                           .arena = parser->arena,
                           .error = parser->error,
                           .depth = parser->depth,
                           .is_bash = parser->is_bash};
    return parse_script(&inner, &part->body);
}

static bool take_name(struct parser *parser, bool braced, struct part *part) {
    size_t length = name_length(parser->at);
    if (isdigit((unsigned char)*parser->at))
        length = braced ? strspn(parser->at, DIGITS) : 1;
    else if (*parser->at != '\0' && strchr("@*#?$!-", *parser->at) != NULL)
        length = 1;
    part->type = *parser->at == '@' ? PART_LIST : PART_VARIABLE;
    part->span = (struct span){parser->at, length};
    parser->at += length;
    return length > 0;
}

/* bash evaluates subscripts and offsets as arithmetic, so only plain numbers may stand there. */
static void take_numbers(struct parser *parser, struct part *part) {
    const size_t digits = *parser->at == '[' ? strspn(parser->at + 1, DIGITS) : 0;
    if (parser_take(parser, "[@]") || parser_take(parser, "[*]")) {
        part->type = PART_LIST;
    } else if (digits > 0 && parser->at[1 + digits] == ']') {
        parser->at += digits + 2;
        part->type = PART_EDITED;
    }
    if (*parser->at == ':' && parser->at[1] != '-' &&
        parser->at[strspn(parser->at, DIGITS ": -")] == '}') {
        parser->at += strspn(parser->at, DIGITS ": -");
        part->type = part->type == PART_LIST ? PART_LIST : PART_EDITED;
    }
}

static bool take_operator(struct parser *parser, struct part *part) {
    for (size_t i = 0; i < COUNT(operators); i++) {
        if (parser_take(parser, operators[i].text)) {
            part->type = part->type == PART_VARIABLE ? operators[i].type : part->type;
            return true;
        }
    }
    return false;
}

static bool parse_braces(struct parser *parser, struct part *part) {
    const bool counts = parser->at[0] == '#' && name_length(parser->at + 1) > 0;
    parser->at += counts;
    const bool named = take_name(parser, true, part);
    const bool special = named && strchr("!#?$-", *part->span.text) != NULL;
    if (named && !special) {
        take_numbers(parser, part);
        if (counts)
            part->type = PART_LENGTH;
        else if (take_operator(parser, part) &&
                 !parse_parts(parser, part->quoted ? IN_QUOTED_BRACES : IN_BRACES, &part->inner))
            return false;
    }
    if (parser->is_bash && *parser->at != '}') {
        part->type = PART_EDITED;
        return parse_parts(parser, part->quoted ? IN_QUOTED_BRACES : IN_BRACES, &part->inner) &&
               (parser_take(parser, "}") || parser_expected(parser, "\"}\""));
    }
    parser->may_abandon_line |= part->type != PART_VARIABLE && part->type != PART_DEFAULT;
    return (named && parser_take(parser, "}")) ||
           parser_fail(parser, "this form of ${...} can assign or run code; "
                               "use ${name}, ${name:-word}, ${name#pattern} or ${name/old/new}");
}

static bool parse_escapes(struct parser *parser, struct part *part) {
    const char *start = parser->at;
    for (; *parser->at != '\''; parser->at++) {
        if (*parser->at == '\\' && *++parser->at == '\'' && !parser->is_bash)
            return parser_fail(parser, "sh ends $'...' at \\' and bash does not; write \\x27");
        if (*parser->at == '\0')
            return parser_fail(parser, "a $' is not closed; mend the quoting");
    }
    *part = (struct part){
        .type = PART_ESCAPES, .quoted = true, .span = {start, (size_t)(parser->at++ - start)}};
    return true;
}

/* bash takes "$((" for a subshell in a substitution if no "))" closes it. */
static bool take_bash_sum(struct parser *parser, struct part *part) {
    const struct parser before = *parser;
    if (parser->retreats >= MOST_RETREATS || !parser_take(parser, "(("))
        return false;
    part->type = PART_ARITHMETIC;
    if (parse_parts(parser, IN_SUM, &part->inner) && parser_take(parser, "))"))
        return true;
    parser_retreat(parser, &before);
    part->inner = NULL;
    return false;
}

static bool parse_bare_as_bash(struct parser *parser, const char *dollar, struct part *part) {
    if (!part->quoted && parser_take(parser, "'"))
        return parse_escapes(parser, part);
    const size_t kept = !part->quoted && *parser->at == '"' ? 0 : 1;
    if (!take_name(parser, false, part))
        *part = (struct part){.quoted = part->quoted, .span = {dollar, kept}};
    return true;
}

/* Only what every shell reads alike. */
static bool parse_bare_strictly(struct parser *parser, enum context context, const char *dollar,
                                struct part *part) {
    if (*parser->at == '[')
        return parser_fail(parser, "only bash knows $[...]; write $((...))");
    if (context != IN_QUOTES && context != IN_HEREDOC && context != IN_WORD &&
        (*parser->at == '\'' || *parser->at == '"'))
        return parser_fail(parser, "shells disagree about $%c here; use a variable", *parser->at);
    if (context == IN_WORD && parser_take(parser, "'"))
        return parse_escapes(parser, part);
    if (context == IN_WORD && *parser->at == '"')
        return parser_fail(parser, "only bash knows $\"...\"; leave out the $");
    if (!take_name(parser, false, part))
        *part = (struct part){.type = PART_TEXT, .quoted = part->quoted, .span = {dollar, 1}};
    /* In looking for the end of a quotation, bash takes the second sign of $$( for a new start. */
    return !text_starts(dollar, "$$") || *parser->at == '\0' ||
           strchr("({['", *parser->at) == NULL ||
           parser_fail(parser, "shells disagree about $$%c; write ${$}", *parser->at);
}

bool parse_dollar(struct parser *parser, enum context context, struct part *part) {
    const char *dollar = parser->at++;
    if (parser->is_bash && take_bash_sum(parser, part))
        return true;
    if (!parser->is_bash && parser_take(parser, "((")) {
        part->type = PART_ARITHMETIC;
        parser->may_abandon_line = true;
        return parse_parts(parser, IN_SUM, &part->inner) &&
               (parser_take(parser, "))") ||
                parser_fail(parser, "$(( is not closed by )); for a subshell, write $( ("));
    }
    if (parser_take(parser, "(")) {
        part->type = PART_OUTPUT;
        return parse_substitution(parser, part);
    }
    if (parser_take(parser, "{"))
        return parse_braces(parser, part);
    return parser->is_bash ? parse_bare_as_bash(parser, dollar, part)
                           : parse_bare_strictly(parser, context, dollar, part);
}
