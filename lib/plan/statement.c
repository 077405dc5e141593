#include "plan/statement.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <stdio.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

bool statement_takes_name(const char *node) {
    const size_t length = strspn(node, NAME_CHARACTERS);
    return length > 0 && length < sizeof((struct statement){0}).node && node[length] == '\0';
}

char *statement_write(const struct statement *statement) {
    return xformat("hookline plan 1\nnode %s\nexpires %s\nnonce %s\n\n%s", statement->node,
                   time_format(statement->expires).text, statement->nonce, statement->text);
}

bool statement_read(const char *text, struct statement *statement) {
    struct time_text expires;
    const char *gap = strstr(text, "\n\n");
    if (gap == NULL ||
        sscanf(text, "hookline plan 1 node %255s expires %31s nonce %64s", statement->node,
               expires.text, statement->nonce) != 3 ||
        !time_parse(expires.text, &statement->expires))
        return false;
    statement->text = gap + 2;
    AUTO_FREE char *again = statement_write(statement);
    return text_is(again, text) && statement_takes_name(statement->node) &&
           *statement->text != '\0' && strlen(statement->text) <= PLAN_TEXT_LIMIT;
}

bool plan_read_file(const char *path, struct buffer *contents, struct error *error) {
    if (!(path == NULL || text_is(path, "-")
              ? stdin_read_text(PLAN_FILE_LIMIT, contents, error)
              : file_read_text(path, PLAN_FILE_LIMIT, contents, error)))
        return false;
    buffer_cut(contents, contents->length);
    return strlen(contents->data) == contents->length ||
           fail(error, EX_DATAERR, "the plan holds a NUL, so it is not text");
}
