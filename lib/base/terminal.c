#include "base/terminal.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

enum { ANSWER_LIMIT = 256 };

bool terminal_takes_colour(int descriptor) {
    return isatty(descriptor) && environment_value("NO_COLOR") == NULL &&
           !text_is(environment_value("TERM"), "dumb");
}

enum consent terminal_ask(const char *question) {
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return CONSENT_NO_TERMINAL;
    AUTO_FREE char *prompt = xformat("%s [y/N] ", question);
    AUTO_BUFFER answer = {0};
    tcflush(terminal, TCIFLUSH); /* What was typed before the question was shown is no answer. */
    if (!write_fully(terminal, prompt, strlen(prompt)) ||
        read_into(terminal, &answer, ANSWER_LIMIT) <= 0)
        return CONSENT_REFUSED;
    const char *word = text_trim(answer.data);
    return strcasecmp(word, "y") == 0 || strcasecmp(word, "yes") == 0 ? CONSENT_GIVEN
                                                                      : CONSENT_REFUSED;
}
