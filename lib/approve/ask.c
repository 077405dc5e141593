#include "approve/ask.h"

#include "approve/display.h"
#include "base/file.h"
#include "base/terminal.h"
#include "base/text.h"
#include "json/field.h"

#include <unistd.h>

enum { INPUT_LIMIT = 4 * 1024 * 1024 };

bool ask_read(const char *path, const char *kind, const char *maker, json_t **record,
              struct error *error) {
    AUTO_BUFFER text = {0};
    const bool piped = path == NULL || text_is(path, "-");
    if (path == NULL && isatty(STDIN_FILENO))
        return fail(error, EX_USAGE, "name a file, or pipe in what \"%s\" prints", maker);
    if (!(piped ? stdin_read_text(INPUT_LIMIT, &text, error)
                : file_read_text(path, INPUT_LIMIT, &text, error)))
        return false;
    *record = tree_parse(buffer_text(&text));
    return field_is(*record, "kind", kind) ||
           fail(error, EX_DATAERR, "%s: %s; expected one %s, as \"%s\" prints it",
                piped ? "stdin" : path,
                text.length == 0  ? "it is empty"
                : *record == NULL ? "not one JSON value"
                                  : "it holds something else",
                kind, maker);
}

bool ask_consent(const json_t *proposal, const char *question, struct error *error) {
    AUTO_BUFFER shown = {0};
    display_proposal(&shown, proposal);
    buffer_printf(&shown, "\n%s", question);
    const enum consent consent = terminal_ask(shown.data);
    if (consent == CONSENT_NO_TERMINAL)
        return fail(error, EX_USAGE,
                    "there is no terminal to ask on; read \"show\", then give --yes");
    return consent == CONSENT_GIVEN ||
           fail(error, EX_NOPERM, "not signed; the proposal still waits");
}
