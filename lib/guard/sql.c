/*
 * SQL reads if each statement opens like a query, names no word that changes anything, and calls
 * only listed functions. What PostgreSQL, MySQL, SQLite and their clients lex differently
 * (comments, backslashes, dollar quotes) is refused, so that all agree on what is a string.
 */
#include "guard/language.h"

#include "base/text.h"
#include "guard/judge.h"

#include <ctype.h>
#include <strings.h>

#define SPACE " \t\r\n"

struct statement {
    size_t words;
    bool shows; /* SHOW CREATE TABLE creates nothing. */
    bool is_pragma;
};

static bool refuse_syntax(struct guard *guard, const char *at) {
    return refuse(guard,
                  "databases differ on how to read \"%.16s\"; "
                  "write plain SQL, with no comment, backslash or variable",
                  at);
}

/* A whole line for the client, such as \dt or .tables. */
static bool client_command_reads(struct guard *guard, const char *commands, const char **at) {
    const size_t length = strcspn(*at, "\n");
    AUTO_FREE char *line = xstrndup(*at, length);
    *at += length;
    const bool plain = !shape_has(line + 1, "\\`|;:'\"$");
    line[strcspn(line, " ")] = '\0';
    policy_foreach(link, guard->policy, commands) {
        if (plain && shape_fits(line, link->rule->each, false))
            return true;
    }
    return refuse(guard, "%.40s is not known to read as written; use SELECT or SHOW", line);
}

static bool word_reads(struct guard *guard, struct statement *statement, const char *word,
                       char following) {
    const struct policy *policy = guard->policy;
    if (statement->words++ == 0) {
        statement->shows = strcasecmp(word, "show") == 0;
        statement->is_pragma = strcasecmp(word, "pragma") == 0;
        return policy_lists(policy, "@sql-statements", word) ||
               refuse(guard, "%.40s is not a query; use SELECT, SHOW or EXPLAIN", word);
    }
    if (statement->is_pragma && statement->words == 2)
        return policy_lists(policy, "@sql-pragmas", word) ||
               (strchr(";", following) && policy_lists(policy, "@sql-settings", word)) ||
               refuse(guard, "PRAGMA %.40s may change the database; leave it out", word);
    if (policy_lists(policy, "@sql-changes", word) &&
        !(statement->shows && statement->words == 2) &&
        !(following == '(' && strcasecmp(word, "replace") == 0))
        return refuse(guard, "%.40s changes or locks data; use a plain SELECT", word);
    return following != '(' || policy_lists(policy, "@sql-functions", word) ||
           refuse(guard, "the function %.60s is not known to be a read; select without it", word);
}

static bool take_quoted(struct guard *guard, const char **position) {
    const char *start = *position;
    const char *end = strchr(start + 1, *start == '[' ? ']' : *start);
    /* Only some take backquotes and brackets for quotes, so those may hide nothing. */
    const char *unclear = *start == '`' || *start == '[' ? "\\'\"`;(#$/\n[" : "\\";
    if (end == NULL || start + 1 + strcspn(start + 1, unclear) < end)
        return refuse_syntax(guard, start);
    if (end[1 + strspn(end + 1, SPACE)] == '(')
        return refuse(guard, "a function with a quoted name is not known to be a read; unquote it");
    AUTO_FREE char *name = xstrndup(start + 1, (size_t)(end - start - 1));
    if (*start == '"' && shape_has(name, "_") && policy_lists(guard->policy, "@sql-changes", name))
        return refuse(guard, "%.40s changes or locks data; use a plain SELECT", name);
    *position = *start == '[' ? start + 1 : end + 1;
    return *start != '`' || memchr(start, ' ', (size_t)(end - start)) == NULL ||
           refuse_syntax(guard, start);
}

static bool take_token(struct guard *guard, const char *commands, struct statement *statement,
                       const char **position) {
    const char *at = *position;
    const size_t length = name_length(at);
    if (length > 0) {
        AUTO_FREE char *word = xstrndup(at, length);
        *position += length;
        return guard_spend(guard, 64) &&
               word_reads(guard, statement, word, (*position)[strspn(*position, SPACE)]);
    }
    if (*at == ';' || text_starts(at, "\\G")) {
        *statement = (struct statement){0};
        *position += *at == ';' ? 1 : 2;
        /* To psql, what follows a backslash on its line is not SQL. */
        return *at == ';' || (*position)[strspn(*position, SPACE ";")] == '\0' ||
               refuse_syntax(guard, at);
    }
    if (statement->words == 0 && commands != NULL && (*at == '\\' || *at == '.'))
        return client_command_reads(guard, commands, position);
    if (statement->words > 0 && strchr("'\"`[", *at) != NULL)
        return take_quoted(guard, position);
    if (isdigit((unsigned char)*at)) {
        *position += strspn(at, "0123456789");
        return name_length(*position) == 0 || refuse_syntax(guard, at);
    }
    /* To PostgreSQL, (value).name calls a function. */
    if (*at == ')' && at[1 + strspn(at + 1, SPACE)] == '.')
        return refuse_syntax(guard, at);
    *position += text_starts(at, "::") ? 2 : 1;
    const bool plain = text_starts(at, "::") || strchr("()],.*+-/%<>=!|&~^@?", *at) != NULL;
    return (plain && !text_starts(at, "--") && !text_starts(at, "/*") &&
            (statement->words > 0 || *at == '(')) ||
           refuse_syntax(guard, at);
}

static bool statements_read(struct guard *guard, const char *commands, const char *statements) {
    struct statement statement = {0};
    for (const char *at = statements;;) {
        const size_t space = strspn(at, SPACE);
        const bool starts_line = memchr(at, '\n', space) != NULL;
        at += space;
        if (*at == '\0')
            return true;
        /* sqlite3 ends a statement at a line that is only "/" or "go". */
        if (starts_line && statement.words > 0 &&
            (*at == '.' || *at == '/' || (name_length(at) == 2 && !strncasecmp(at, "go", 2))))
            return refuse_syntax(guard, at);
        if (!take_token(guard, commands, &statement, &at))
            return false;
    }
}

bool sql_reads(struct guard *guard, const char *statements) {
    return statements_read(guard, NULL, statements);
}

bool psql_reads(struct guard *guard, const char *statements) {
    return statements_read(guard, "@psql-commands", statements);
}

bool sqlite_reads(struct guard *guard, const char *statements) {
    return statements_read(guard, "@sqlite-commands", statements);
}
