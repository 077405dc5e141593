/* Words, as chains of quoted and unquoted parts. */
#include "guard/parser.h"

#include "base/text.h"

static const struct {
    const char *ends;
    const char *escapable; /* What a backslash quotes; NULL for everything. */
    const char *unclear;   /* What the shells read differently here. */
} contexts[] = {
    [IN_WORD] = {" \t\n;&|<>()", NULL, ""}, [IN_REGEX] = {" \t\n;&|<>", NULL, ""},
    [IN_QUOTES] = {"\"", "$`\"\\", ""},     [IN_HEREDOC] = {"", "$`\\", ""},
    [IN_BRACES] = {"}", NULL, "{<>()\n"},   [IN_QUOTED_BRACES] = {"}", "$`\"\\}", "{'\"<>()\n"},
    [IN_SUM] = {")", "", "'\"\\#"},
};

struct chain {
    struct part **tail;
    struct part *last;
};

static struct part *add_part(struct parser *parser, struct chain *chain, bool quoted) {
    chain->last = *chain->tail = parser_new(parser, struct part);
    chain->tail = &chain->last->next;
    chain->last->quoted = quoted;
    return chain->last;
}

static void take_text(struct parser *parser, struct chain *chain, size_t length, bool quoted) {
    struct part *last = chain->last;
    if (last != NULL && last->type == PART_TEXT && last->quoted == quoted &&
        last->span.text + last->span.length == parser->at)
        last->span.length += length;
    else
        add_part(parser, chain, quoted)->span = (struct span){parser->at, length};
    parser->at += length;
}

static bool take_backslash(struct parser *parser, struct chain *chain, const char *escapable) {
    const char next = parser->at[1];
    if (next == '\n')
        return parser_join_lines(parser);
    if (next != '\0' && (escapable == NULL || strchr(escapable, next) != NULL))
        parser->at++;
    take_text(parser, chain, 1, true);
    return true;
}

static bool take_single_quotes(struct parser *parser, struct chain *chain) {
    const char *end = strchr(++parser->at, '\'');
    if (end == NULL)
        return parser_fail(parser, "a ' is not closed; mend the quoting");
    take_text(parser, chain, (size_t)(end - parser->at), true);
    parser->at++;
    return true;
}

static bool take_parts(struct parser *parser, struct chain *chain, enum context context);

static bool take_double_quotes(struct parser *parser, struct chain *chain) {
    parser->at++;
    take_text(parser, chain, 0, true); /* So that "" is a word. */
    return take_parts(parser, chain, IN_QUOTES) &&
           (parser_take(parser, "\"") ||
            parser_fail(parser, "a \" is not closed; mend the quoting"));
}

static bool take_part(struct parser *parser, struct chain *chain, enum context context) {
    const bool quoted = contexts[context].escapable != NULL;
    const char character = *parser->at;
    if (!parser->is_bash && strchr(contexts[context].unclear, character) != NULL)
        return parser_fail(parser, "shells disagree about %c inside %s; assign it to a variable",
                           character, context == IN_SUM ? "$((...))" : "${...}");
    if (character == '\\')
        return take_backslash(parser, chain, contexts[context].escapable);
    if (character == '$')
        return parse_dollar(parser, context, add_part(parser, chain, quoted));
    if (character == '`')
        return parse_backquotes(parser, add_part(parser, chain, quoted));
    if (character == '\'' && !quoted)
        return take_single_quotes(parser, chain);
    if (character == '"' && (!quoted || context == IN_QUOTED_BRACES))
        return take_double_quotes(parser, chain);
    take_text(parser, chain, 1, quoted);
    return true;
}

/* The parentheses of "declare a=(1 2)" and of the pattern "!(*.c)" are part of the word. */
static bool at_bash_group(const struct parser *parser, const struct chain *chain) {
    return parser->is_bash && *parser->at == '(' && chain->last != NULL &&
           strchr("=?*+@!", parser->at[-1]) != NULL;
}

static bool take_parts(struct parser *parser, struct chain *chain, enum context context) {
    const bool nests = context == IN_SUM || context == IN_REGEX;
    for (size_t open = 0; *parser->at != '\0';) {
        const char character = *parser->at;
        const bool groups = context == IN_WORD && (open > 0 || at_bash_group(parser, chain));
        if (!groups && (!nests || open == 0)) {
            const bool bare = context == IN_WORD || context == IN_REGEX;
            if (bare && (text_starts(parser->at, "<(") || text_starts(parser->at, ">("))) {
                struct part *part = add_part(parser, chain, true);
                *part = (struct part){.type = PART_PROCESS, .span = {parser->at, 1}};
                parser->at += 2;
                if (!parse_substitution(parser, part))
                    return false;
                continue;
            }
            if (strchr(contexts[context].ends, character) != NULL || (nests && character == ')'))
                break;
        } else if (context == IN_REGEX && !parser->is_bash && strchr("\n;&<>", character) != NULL) {
            return parser_fail(parser, "put the regular expression in a variable, or use grep -E");
        }
        if (nests || groups)
            open += (size_t)(character == '(') - (size_t)(character == ')');
        if (!take_part(parser, chain, context))
            return false;
    }
    return true;
}

bool parse_parts(struct parser *parser, enum context context, struct part **parts) {
    struct chain chain = {.tail = parts};
    const bool parsed = parser_descend(parser) && take_parts(parser, &chain, context);
    parser->depth--;
    return parsed;
}

bool parse_word(struct parser *parser, enum context context, struct word **word) {
    const char *start = parser->at;
    *word = parser_new(parser, struct word);
    if (!parse_parts(parser, context, &(*word)->parts))
        return false;
    (*word)->source = (struct span){start, (size_t)(parser->at - start)};
    if (!parser->is_bash && context == IN_WORD && *start == '{' && parser->at[-1] == '}' &&
        (*parser->at == '<' || *parser->at == '>'))
        return parser_fail(parser, "{name}> assigns a descriptor; put a space before the > or <");
    return true;
}
