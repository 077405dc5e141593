/*
 * An awk program reads unless it has system, a pipe, a redirected print, or one of gawk's @ forms.
 * Telling those from the same characters in strings and regular expressions takes a lexer; where
 * the awks would lex differently, the rest of the text must be harmless however it is read.
 */
#include "guard/language.h"

#include "base/text.h"
#include "guard/judge.h"

#include <ctype.h>

enum slash { SLASH_OPENS_REGEX, SLASH_DIVIDES, SLASH_UNCLEAR };

struct lexer {
    struct guard *guard;
    const char *at;
    enum slash slash;
    int depth;
    int print_depth;     /* Of the print statement that is open, or -1. */
    int condition_depth; /* Outside the parentheses of an if, while or for; or -1. */
};

static bool give_up(struct lexer *lexer) {
    const char *rest = lexer->at;
    lexer->at += strlen(rest);
    return (!shape_has(rest, "|>@") && !strstr(rest, "system") && !strstr(rest, "\\\n") &&
            !strstr(rest, "/inet")) ||
           refuse(
               lexer->guard,
               "awks differ on how to read \"%.24s\"; add parentheses, or write / in a set as \\/",
               rest);
}

static bool take_string(struct lexer *lexer) {
    const char *at = lexer->at + 1;
    if (text_starts(at, "/inet"))
        return refuse(lexer->guard, "/inet opens a connection; use curl or nc -z");
    for (; *at != '"'; at++) {
        if (*at == '\0' || *at == '\n' || (*at == '\\' && *++at == '\0'))
            return give_up(lexer);
    }
    lexer->at = at + 1;
    lexer->slash = SLASH_DIVIDES;
    return true;
}

/* Some awks end it at the first bare slash, others not inside a set; we need both to agree. */
static bool take_regex(struct lexer *lexer) {
    const char *at = lexer->at + 1, *set_end = at;
    for (; *at != '/'; at++) {
        if (*at == '[' && at >= set_end) {
            set_end = regex_set_end(at + 1);
            /* To some, a ] after a backslash leaves the set open. */
            while (set_end != NULL && set_end[-1] == '\\' && set_end[-2] != '\\')
                set_end = regex_set_end(set_end);
        }
        if (set_end == NULL || *at == '\0' || *at == '\n' || (*at == '\\' && *++at == '\0'))
            return give_up(lexer);
    }
    if (at < set_end)
        return give_up(lexer);
    lexer->at = at + 1;
    lexer->slash = SLASH_DIVIDES;
    return true;
}

static bool take_word(struct lexer *lexer) {
    const size_t length = name_length(lexer->at);
    AUTO_FREE char *word = xstrndup(lexer->at, length);
    if (text_among(word, "system extension"))
        return refuse(lexer->guard, "%s() runs a command; pipe awk's output on instead", word);
    lexer->at += length;
    lexer->slash = SLASH_DIVIDES;
    if (text_among(word, "print printf"))
        lexer->print_depth = lexer->depth;
    if (text_among(word, "if while for switch") && lexer->condition_depth < 0)
        lexer->condition_depth = lexer->depth;
    if (text_among(word, "print printf return else do"))
        lexer->slash = SLASH_OPENS_REGEX;
    if (text_among(word, "length getline case in exit next nextfile break continue delete BEGIN "
                         "END BEGINFILE ENDFILE default func function"))
        lexer->slash = SLASH_UNCLEAR;
    return true;
}

static bool take_number(struct lexer *lexer) {
    const char *at = lexer->at + strspn(lexer->at, "0123456789.");
    if ((*at == 'e' || *at == 'E') && isdigit((unsigned char)at[1]))
        at += 1 + strspn(at + 1, "0123456789");
    if (name_length(at) > 0)
        return give_up(lexer);
    lexer->at = at;
    lexer->slash = SLASH_DIVIDES;
    return true;
}

static bool take_redirection(struct lexer *lexer) {
    const char *target = lexer->at + strspn(lexer->at, "> ");
    if (text_starts(target, "\"/dev/stderr\"") || text_starts(target, "\"/dev/stdout\"")) {
        lexer->at = target + strlen("\"/dev/stderr\"");
        lexer->slash = SLASH_DIVIDES;
        if (strchr(";}\n", lexer->at[strspn(lexer->at, " ")]) != NULL)
            return true;
    }
    return refuse(lexer->guard, "print with > writes a file; let it print, or put a comparison "
                                "in parentheses");
}

static bool take_operator(struct lexer *lexer) {
    const char character = *lexer->at;
    const bool doubled = lexer->at[1] == character && strchr("|+-", character) != NULL;
    if (character == '@' || (character == '|' && !doubled))
        return refuse(lexer->guard, "%c runs other code; pipe awk's output on instead", character);
    if (character == '>' && lexer->depth <= lexer->print_depth)
        return take_redirection(lexer);
    if (character == '\\' || (unsigned char)character > '~' || character < '\t')
        return give_up(lexer);
    if (lexer->depth <= lexer->print_depth &&
        (character == ';' || character == '}' ||
         (character == '\n' && lexer->slash == SLASH_DIVIDES)))
        lexer->print_depth = -1;
    lexer->depth += (character == '(') - (character == ')');
    if (lexer->depth < 0)
        return give_up(lexer);
    lexer->at += 1 + doubled;
    lexer->slash = character == ')' || character == ']' ? SLASH_DIVIDES : SLASH_OPENS_REGEX;
    if (character == '$' || (doubled && character != '|'))
        lexer->slash = SLASH_UNCLEAR;
    if (character == ')' && lexer->depth == lexer->condition_depth) {
        lexer->condition_depth = -1;
        lexer->slash = SLASH_UNCLEAR;
    }
    return true;
}

static bool take_token(struct lexer *lexer) {
    const char *at = lexer->at;
    if (strchr(" \t\r", *at) != NULL) {
        lexer->at += text_starts(at + 1, "\\\n") ? 3 : 1;
        return true;
    }
    if (*at == '#' && lexer->guard->spliced)
        return give_up(lexer);
    if (*at == '#') {
        lexer->at += strcspn(at, "\n");
        return lexer->at[-1] != '\\' || give_up(lexer);
    }
    if (*at == '"')
        return take_string(lexer);
    if (*at == '/' && lexer->slash != SLASH_DIVIDES)
        return lexer->slash == SLASH_OPENS_REGEX ? take_regex(lexer) : give_up(lexer);
    if (isdigit((unsigned char)*at) || *at == '.')
        return take_number(lexer);
    return name_length(at) > 0 ? take_word(lexer) : take_operator(lexer);
}

bool awk_reads(struct guard *guard, const char *program) {
    struct lexer lexer = {guard, program, .print_depth = -1, .condition_depth = -1};
    while (*lexer.at != '\0') {
        if (!take_token(&lexer))
            return false;
    }
    return true;
}
