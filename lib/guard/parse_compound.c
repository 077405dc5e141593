/* Compound commands. Each parser starts after its opening keyword. */
#include "guard/parser.h"

#include "base/text.h"

static bool expect(struct parser *parser, const char *keyword) {
    return parser_take_keyword(parser, keyword) || parser_expected(parser, keyword);
}

static bool parse_branch(struct parser *parser, struct command **branch) {
    if (!parse_list(parser, branch))
        return false;
    (*branch)->type = COMMAND_BRANCH;
    return true;
}

static bool parse_group(struct parser *parser, struct command *command) {
    return parse_list(parser, &command->children) && expect(parser, "}");
}

static bool parse_subshell(struct parser *parser, struct command *command) {
    command->type = COMMAND_BRANCH;
    command->is_subshell = true;
    return parse_list(parser, &command->children) &&
           (parser_take(parser, ")") || parser_expected(parser, "\")\""));
}

static bool parse_if(struct parser *parser, struct command *command) {
    command->type = COMMAND_BRANCH;
    struct command **tail = &command->children;
    do {
        if (!parse_list(parser, tail) || !expect(parser, "then") ||
            !parse_branch(parser, &(*tail)->next))
            return false;
        tail = &(*tail)->next->next;
    } while (parser_take_keyword(parser, "elif"));
    return (!parser_take_keyword(parser, "else") || parse_branch(parser, tail)) &&
           expect(parser, "fi");
}

static bool parse_do(struct parser *parser, struct command **body) {
    return parser_skip_lines(parser) && expect(parser, "do") && parse_branch(parser, body) &&
           expect(parser, "done");
}

static bool parse_while(struct parser *parser, struct command *command) {
    command->type = COMMAND_WHILE;
    return parse_list(parser, &command->children) && parse_do(parser, &command->children->next);
}

static bool parse_sum(struct parser *parser, struct command *command) {
    command->type = COMMAND_ARITHMETIC;
    parser->may_abandon_line = true;
    return parse_word(parser, IN_SUM, &command->words) &&
           (parser_take(parser, "))") || parser_expected(parser, "\"))\""));
}

/* To sh, ((reboot)) is a command in two subshells and ((a > b)) writes b. No program is "n++". */
static bool parse_increment(struct parser *parser, struct command *command) {
    if (parser->is_bash) {
        const struct parser before = *parser;
        if (parser->retreats < MOST_RETREATS && parse_sum(parser, command))
            return true;
        parser_retreat(parser, &before);
        parser->at--;
        command->words = NULL;
        return parse_subshell(parser, command);
    }
    const char *name = parser->at + strspn(parser->at, " "), *after = name + name_length(name);
    if (after > name && text_starts(after, "++") &&
        text_starts(after + 2 + strspn(after + 2, " "), "))"))
        return parse_sum(parser, command);
    return parser_fail(parser,
                       "sh runs ((...)) as a command; write n=$((...)) or [ \"$a\" -gt 1 ]");
}

static bool parse_counting_for(struct parser *parser, struct command *command) {
    command->type = COMMAND_BRANCH;
    struct command *header = command->children = command_new(parser, COMMAND_ARITHMETIC, NULL);
    if (!parse_sum(parser, header) || !parser_skip_blanks(parser))
        return false;
    parser_take(parser, ";");
    struct command *again = command_new(parser, COMMAND_ARITHMETIC, NULL);
    again->words = header->words;
    header->next = command_new(parser, COMMAND_WHILE, again);
    return parse_do(parser, &again->next);
}

static bool parse_for(struct parser *parser, struct command *command) {
    if (!parser_skip_blanks(parser))
        return false;
    if (parser_take(parser, "(("))
        return parse_counting_for(parser, command);
    const size_t length = name_length(parser->at);
    command->type = COMMAND_FOR;
    command->name = arena_copy(parser->arena, parser->at, length);
    if (length == 0 || !parser_take_keyword(parser, command->name))
        return parser_expected(parser, "a variable's name");
    if (!parser_skip_lines(parser))
        return false;
    if (parser->is_bash && (parser_take(parser, ";") || parser_at_keyword(parser, "do")))
        return parse_do(parser, &command->children);
    if (!expect(parser, "in"))
        return false;
    for (struct word **tail = &command->words; parser_skip_blanks(parser); tail = &(*tail)->next) {
        if (!parser_at_word(parser)) {
            parser_take(parser, ";");
            return parse_do(parser, &command->children);
        }
        if (!parse_word(parser, IN_WORD, tail))
            return false;
    }
    return false;
}

static bool add_word(struct parser *parser, enum context context, struct word ***tail) {
    if (!parser_skip_blanks(parser))
        return false;
    if (!parser_at_word(parser) && !(context == IN_REGEX && *parser->at == '('))
        return parser_expected(parser, "a word");
    if (!parse_word(parser, context, *tail))
        return false;
    *tail = &(**tail)->next;
    return parser_skip_blanks(parser);
}

static bool parse_case(struct parser *parser, struct command *command) {
    command->type = COMMAND_CASE;
    struct word **words = &command->words;
    if (!add_word(parser, IN_WORD, &words) || !parser_skip_lines(parser) || !expect(parser, "in"))
        return false;
    for (struct command **tail = &command->children; parser_skip_lines(parser);
         tail = &(*tail)->next) {
        if (parser_take_keyword(parser, "esac"))
            return true;
        parser_take(parser, "(");
        do {
            if (!add_word(parser, IN_WORD, &words))
                return false;
        } while (parser_take(parser, "|"));
        if (!parser_take(parser, ")"))
            return parser_expected(parser, "\")\"");
        if (!parse_branch(parser, tail))
            return false;
        if (!parser_take(parser, ";;&") && !parser_take(parser, ";;") && !parser_take(parser, ";&"))
            return expect(parser, "esac");
    }
    return false;
}

/* To sh, [[ is a missing program, > writes, and what follows || is a command; but none is "-f". */
static bool parse_test(struct parser *parser, struct command *command) {
    command->type = COMMAND_TEST;
    enum context context = IN_WORD;
    for (struct word **tail = &command->words; parser_skip_blanks(parser);) {
        if (parser_take_keyword(parser, "]]"))
            return true;
        if (parser->is_bash && context == IN_WORD && *parser->at != '\0' &&
            !parser_at_word(parser)) {
            parser->at++; /* An operator, a parenthesis or a line break. */
            continue;
        }
        bool alike = parser_at_word(parser) || context == IN_REGEX;
        if (parser_take(parser, "&&") || parser_take(parser, "||")) {
            const char *next = parser->at + strspn(parser->at, " ");
            next += text_starts(next, "! ") ? 2 : 0;
            alike = next[0] == '-' && name_length(next + 1) == 1 && next[2] == ' ';
        }
        if (!alike)
            return parser_fail(parser, "sh would split this [[ ... ]] into other commands; "
                                       "write one test in each [ ... ], with && or || between");
        const enum context following = parser_at_keyword(parser, "=~") ? IN_REGEX : IN_WORD;
        if (!add_word(parser, context, &tail))
            return false;
        context = following;
    }
    return false;
}

static size_t function_name_length(const struct parser *parser) {
    return parser->is_bash ? strcspn(parser->at, " \t\n;&|<>()$`'\"\\=*?@!+")
                           : name_length(parser->at);
}

static bool parse_bash_function(struct parser *parser, struct command *command) {
    if (!parser->is_bash)
        return parser_fail(parser, "sh has no keyword \"function\"; write name() { ...; }");
    parser->at += strspn(parser->at, " \t");
    const size_t length = function_name_length(parser);
    command->type = COMMAND_FUNCTION;
    command->name = arena_copy(parser->arena, parser->at, length);
    parser->at += length + strspn(parser->at + length, " \t");
    parser_take(parser, "()");
    const bool parsed = parser_descend(parser) && parser_skip_lines(parser) &&
                        parse_compound(parser, &command->children);
    parser->depth--;
    return parsed && (command->children != NULL || parser_expected(parser, "{"));
}

static bool parse_function(struct parser *parser, size_t length, struct command *command) {
    if (parser->is_bash)
        return parse_bash_function(parser, command);
    command->type = COMMAND_FUNCTION;
    command->name = arena_copy(parser->arena, parser->at, length);
    parser->has_function = true;
    parser->at += strcspn(parser->at, ")") + 1;
    if (!parser_skip_lines(parser) || !expect(parser, "{"))
        return false;
    return parse_group(parser, command);
}

static const struct {
    const char *opening;
    bool (*parse)(struct parser *parser, struct command *command);
} compounds[] = {
    {"((", parse_increment}, {"(", parse_subshell},
    {"{", parse_group},      {"if", parse_if},
    {"while", parse_while},  {"until", parse_while},
    {"for", parse_for},      {"case", parse_case},
    {"[[", parse_test},      {"function", parse_bash_function},
};

bool parse_compound(struct parser *parser, struct command **command) {
    for (size_t i = 0; i < COUNT(compounds); i++) {
        const char *opening = compounds[i].opening;
        if (*opening == '(' ? parser_take(parser, opening) : parser_take_keyword(parser, opening))
            return compounds[i].parse(parser,
                                      *command = command_new(parser, COMMAND_SEQUENCE, NULL));
    }
    if (parser->is_bash && parser_take_keyword(parser, "select"))
        return parse_for(parser, *command = command_new(parser, COMMAND_FOR, NULL));
    const size_t length = function_name_length(parser);
    if (length > 0 && text_starts(parser->at + length + strspn(parser->at + length, " "), "()"))
        return parse_function(parser, length,
                              *command = command_new(parser, COMMAND_FUNCTION, NULL));
    return true;
}
