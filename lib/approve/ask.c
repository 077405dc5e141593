#include "approve/ask.h"

#include "approve/display.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "json/field.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

enum { INPUT_LIMIT = 4 * 1024 * 1024 };

/* Not through /dev/stdin, which cannot be opened on a socket or on another user's pipe. */
static bool read_stdin(struct buffer *text, struct error *error) {
    for (ssize_t got; (got = read_into(STDIN_FILENO, text, 16384)) != 0;) {
        if (got < 0 && errno != EINTR)
            return fail(error, EX_IOERR, "stdin: %s", strerror(errno));
        if (text->length > INPUT_LIMIT)
            return fail(error, EX_DATAERR, "stdin: larger than the limit of %d bytes", INPUT_LIMIT);
    }
    utf8_convert(text);
    return true;
}

bool ask_read(const char *path, const char *kind, const char *maker, json_t **record,
              struct error *error) {
    AUTO_BUFFER text = {0};
    const bool piped = path == NULL || text_is(path, "-");
    if (path == NULL && isatty(STDIN_FILENO))
        return fail(error, EX_USAGE, "name a file, or pipe in what \"%s\" prints", maker);
    if (!(piped ? read_stdin(&text, error) : file_read_text(path, INPUT_LIMIT, &text, error)))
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
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return fail(error, EX_USAGE,
                    "there is no terminal to ask on; read \"show\", then give --yes");
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER answer = {0};
    display_proposal(&shown, proposal);
    buffer_printf(&shown, "\n%s [y/N] ", question);
    tcflush(terminal, TCIFLUSH); /* What was typed before the steps were shown is no answer. */
    const char *word =
        write_fully(terminal, shown.data, shown.length) && read_into(terminal, &answer, 256) > 0
            ? text_trim(answer.data)
            : "";
    return strcasecmp(word, "y") == 0 || strcasecmp(word, "yes") == 0 ||
           fail(error, EX_NOPERM, "not signed; the proposal still waits");
}
