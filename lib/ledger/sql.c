#include "ledger/sql.h"

#include "ledger/handle.h"

#include <stdarg.h>

static sqlite3_stmt *prepare(struct ledger *ledger, const char *text) {
    for (size_t i = 0; i < ledger->prepared_count; i++) {
        if (ledger->prepared[i].text == text)
            return ledger->prepared[i].statement;
    }
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(ledger->database, text, -1, &statement, NULL) != SQLITE_OK)
        return NULL;
    ledger->prepared =
        xresize(ledger->prepared, ledger->prepared_count + 1, sizeof(struct prepared));
    ledger->prepared[ledger->prepared_count++] = (struct prepared){text, statement};
    return statement;
}

static int bind_one(sqlite3_stmt *statement, int place, char type, va_list *values) {
    if (type == 'i')
        return sqlite3_bind_int64(statement, place, va_arg(*values, int64_t));
    const char *bytes = va_arg(*values, const char *);
    const int length = type == 't' ? -1 : (int)va_arg(*values, size_t);
    return type == 'b' ? sqlite3_bind_blob(statement, place, bytes, length, SQLITE_STATIC)
                       : sqlite3_bind_text(statement, place, bytes, length, SQLITE_STATIC);
}

static struct rows start(struct ledger *ledger, const char *text, const char *types,
                         va_list *values) {
    struct rows rows = {.ledger = ledger, .statement = prepare(ledger, text)};
    rows.failed = rows.statement == NULL;
    for (int i = 0; types[i] != '\0' && !rows.failed; i++)
        rows.failed = bind_one(rows.statement, i + 1, types[i], values) != SQLITE_OK;
    return rows;
}

struct rows sql_query(struct ledger *ledger, const char *text, const char *types, ...) {
    va_list values;
    va_start(values, types);
    const struct rows rows = start(ledger, text, types, &values);
    va_end(values);
    return rows;
}

bool sql_write(struct ledger *ledger, struct error *error, const char *text, const char *types,
               ...) {
    if (!ledger_begin(ledger, error))
        return false;
    va_list values;
    va_start(values, types);
    struct rows rows = start(ledger, text, types, &values);
    va_end(values);
    rows_next(&rows);
    return rows_end(&rows, error);
}

int sql_changes(const struct ledger *ledger) {
    return sqlite3_changes(ledger->database);
}

int64_t sql_last_row(const struct ledger *ledger) {
    return sqlite3_last_insert_rowid(ledger->database);
}

bool rows_next(struct rows *rows) {
    if (rows->failed)
        return false;
    const int status = sqlite3_step(rows->statement);
    rows->failed = status != SQLITE_ROW && status != SQLITE_DONE;
    return status == SQLITE_ROW;
}

void rows_release(struct rows *rows) {
    if (rows->statement != NULL)
        sqlite3_reset(rows->statement);
    rows->statement = NULL;
}

bool rows_end(struct rows *rows, struct error *error) {
    const bool succeeded = !rows->failed || ledger_failure(rows->ledger, error);
    rows_release(rows);
    return succeeded;
}

int64_t rows_integer(const struct rows *rows, int column) {
    return sqlite3_column_int64(rows->statement, column);
}

const char *rows_text(const struct rows *rows, int column) {
    const char *text = (const char *)sqlite3_column_text(rows->statement, column);
    return text != NULL ? text : "";
}

const void *rows_bytes(const struct rows *rows, int column, size_t *length) {
    const void *bytes = sqlite3_column_blob(rows->statement, column);
    *length = (size_t)sqlite3_column_bytes(rows->statement, column);
    return bytes != NULL ? bytes : "";
}
