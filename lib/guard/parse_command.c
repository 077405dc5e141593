/* Simple commands, pipelines and lists, by recursive descent with no going back. */
#include "guard/parser.h"

#include "base/text.h"

static const char *const closing_keywords[] = {"then", "elif", "else", "fi",
                                               "do",   "done", "esac", "}"};

struct command *command_new(struct parser *parser, enum command_type type,
                            struct command *children) {
    struct command *command = parser_new(parser, struct command);
    *command = (struct command){.type = type, .children = children};
    return command;
}

static bool at_end_of_list(const struct parser *parser) {
    for (size_t i = 0; i < COUNT(closing_keywords); i++) {
        if (parser_at_keyword(parser, closing_keywords[i]))
            return true;
    }
    return *parser->at == '\0' || *parser->at == ')' || text_starts(parser->at, ";;") ||
           text_starts(parser->at, ";&");
}

static bool at_assignment(const struct parser *parser) {
    const char *after = parser->at + name_length(parser->at);
    return after > parser->at && (*after == '=' || text_starts(after, "+="));
}

static bool parse_assignment(struct parser *parser, struct assignment **result) {
    struct assignment *assignment = *result = parser_new(parser, struct assignment);
    const size_t length = name_length(parser->at);
    assignment->name = arena_copy(parser->arena, parser->at, length);
    parser->at += length;
    assignment->compound = parser_take(parser, "+");
    parser->at++;
    if (!parser_take(parser, "("))
        return parse_word(parser, IN_WORD, &assignment->values);
    assignment->compound = true;
    for (struct word **tail = &assignment->values; parser_skip_lines(parser);
         tail = &(*tail)->next) {
        if (parser_take(parser, ")"))
            return !parser_at_word(parser) || parser_expected(parser, "a space");
        if (!parser_at_word(parser) || (*parser->at == '[' && !parser->is_bash))
            return parser_expected(parser, "a plain item of an array");
        if (!parse_word(parser, IN_WORD, tail))
            return false;
    }
    return false;
}

static bool parse_simple(struct parser *parser, struct command *command) {
    struct assignment **assignments = &command->assignments;
    struct word **words = &command->words;
    struct redirect **redirects = &command->redirects;
    for (bool sh_has_ended = false; parser_skip_blanks(parser);) {
        if (parser_at_redirect(parser)) {
            sh_has_ended |= *parser->at == '&';
            if (!parse_redirect(parser, redirects))
                return false;
            redirects = &(*redirects)->next;
        } else if (!parser_at_word(parser)) {
            return command->words != NULL || command->assignments != NULL ||
                   command->redirects != NULL || parser_expected(parser, "a command");
        } else if (sh_has_ended && !parser->is_bash) {
            return parser_fail(parser, "sh runs the words after &> as a command; put &> last");
        } else if (words == &command->words && at_assignment(parser)) {
            if (!parse_assignment(parser, assignments))
                return false;
            assignments = &(*assignments)->next;
        } else {
            if (!parse_word(parser, IN_WORD, words))
                return false;
            words = &(*words)->next;
        }
    }
    return false;
}

static bool parse_command(struct parser *parser, struct command **command) {
    if (!parser_skip_blanks(parser))
        return false;
    if (at_end_of_list(parser))
        return parser_expected(parser, "a command");
    if (!parse_compound(parser, command))
        return false;
    if (*command == NULL)
        return parse_simple(parser, *command = command_new(parser, COMMAND_SIMPLE, NULL));
    for (struct redirect **tail = &(*command)->redirects; parser_skip_blanks(parser);
         tail = &(*tail)->next) {
        if (!parser_at_redirect(parser))
            return true;
        if (!parse_redirect(parser, tail))
            return false;
    }
    return false;
}

/* "a |& b" is "a 2>&1 | b". */
static void merge_errors(struct parser *parser, struct command *command) {
    struct redirect *redirect = parser_new(parser, struct redirect);
    struct word *word = parser_new(parser, struct word);
    word->parts = parser_new(parser, struct part);
    word->source = word->parts->span = (struct span){"1", 1};
    *redirect = (struct redirect){REDIRECT_COPY, 2, word, command->redirects};
    command->redirects = redirect;
}

static bool parse_pipeline(struct parser *parser, struct command **pipeline) {
    parser_take_keyword(parser, "!");
    if (parser->is_bash && parser_skip_blanks(parser) && parser_take_keyword(parser, "time") &&
        parser_skip_blanks(parser))
        parser_take_keyword(parser, "-p");
    if (!parse_command(parser, pipeline))
        return false;
    for (struct command *last = *pipeline; !text_starts(parser->at, "||"); last = last->next) {
        if (parser_take(parser, "|&"))
            merge_errors(parser, last);
        else if (!parser_take(parser, "|"))
            break;
        if (!parser_skip_lines(parser) || !parse_command(parser, &last->next))
            return false;
    }
    if ((*pipeline)->next != NULL)
        *pipeline = command_new(parser, COMMAND_PIPELINE, *pipeline);
    return true;
}

/* To sh, &> sends all of the list before it into the background, with what it assigned. */
static void isolate_each(struct parser *parser, struct command *commands) {
    for (struct command *command = commands; command != NULL; command = command->next) {
        struct command *copy = parser_new(parser, struct command);
        *copy = *command;
        copy->next = NULL;
        *command = (struct command){COMMAND_BRANCH, .children = copy, .next = command->next};
    }
}

/* Of "a && b && c || d && e", b and c are one branch: c never runs without b. e may without d. */
static bool parse_and_or(struct parser *parser, struct command **result) {
    if (!parse_pipeline(parser, result))
        return false;
    const size_t ampersands = parser->ampersands;
    struct command *last = *result, *last_in_branch = NULL;
    for (bool both; (both = parser_take(parser, "&&")) || parser_take(parser, "||");) {
        struct command *pipeline = NULL;
        if (!parser_skip_lines(parser) || !parse_pipeline(parser, &pipeline))
            return false;
        if (both && last_in_branch != NULL)
            last_in_branch->next = pipeline;
        else
            last = last->next = command_new(parser, COMMAND_BRANCH, pipeline);
        last_in_branch = both ? pipeline : NULL;
    }
    if (parser->ampersands > ampersands) {
        for (struct command *branch = (*result)->next; branch != NULL; branch = branch->next)
            isolate_each(parser, branch->children);
        isolate_each(parser, *result);
    }
    if ((*result)->next != NULL)
        *result = command_new(parser, COMMAND_SEQUENCE, *result);
    return true;
}

static bool parse_line(struct parser *parser, struct command **tail) {
    for (; *parser->at != '\n' && !at_end_of_list(parser); tail = &(*tail)->next) {
        if (!parse_and_or(parser, tail))
            return false;
        if (parser_take(parser, "&"))
            *tail = command_new(parser, COMMAND_BRANCH, *tail);
        else if (*parser->at != '\n' && !at_end_of_list(parser) && !parser_take(parser, ";"))
            return parser_expected(parser, "\";\", or quotes around a special character,");
        if (!parser_skip_blanks(parser))
            return false;
    }
    return true;
}

static bool parse_lines(struct parser *parser, struct command **tail, bool outermost) {
    if (!parser_skip_lines(parser))
        return false;
    for (; !at_end_of_list(parser); tail = &(*tail)->next) {
        if (outermost && !parser->has_function)
            parser->may_abandon_line = false;
        *tail = command_new(parser, COMMAND_SEQUENCE, NULL);
        if (!parse_line(parser, &(*tail)->children) || !parser_skip_lines(parser))
            return false;
        if (parser->may_abandon_line)
            (*tail)->type = COMMAND_BRANCH;
    }
    return true;
}

bool parse_list(struct parser *parser, struct command **list) {
    *list = command_new(parser, COMMAND_SEQUENCE, NULL);
    const bool parsed = parser_descend(parser) && parse_lines(parser, &(*list)->children, false);
    parser->depth--;
    return parsed;
}

bool parse_script(struct parser *parser, struct command **script) {
    *script = command_new(parser, COMMAND_SEQUENCE, NULL);
    return parser_descend(parser) && parse_lines(parser, &(*script)->children, true) &&
           (*parser->at == '\0' || parser_expected(parser, "a command")) &&
           parse_heredoc_bodies(parser);
}

static const char *copy_after_newline(const char *text, struct arena *arena) {
    const size_t length = strlen(text);
    char *copy = arena_take(arena, length + 2);
    copy[0] = '\n';
    memcpy(copy + 1, text, length + 1);
    return copy + 1;
}

bool tree_parse_shell(const char *text, struct arena *arena, struct command **tree,
                      struct error *error) {
    struct parser parser = {.at = copy_after_newline(text, arena), .arena = arena, .error = error};
    return parse_script(&parser, tree);
}

bool tree_parse_bash(const char *text, struct arena *arena, struct command **tree,
                     const char **source, struct error *error) {
    *source = copy_after_newline(text, arena);
    struct parser parser = {.at = *source, .arena = arena, .error = error, .is_bash = true};
    return parse_script(&parser, tree);
}
