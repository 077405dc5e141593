/* The far side is not trusted to read, to answer, to stop talking or to exit. */
#include "host/link.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "host/ssh.h"
#include "json/field.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ANSWER_LIMIT = 1024 * 1024, KEPT_ERRORS = 8192, STOP_POLL = 50 };

struct link {
    const struct config_section *host;
    pid_t ssh; /* 0 once it has been reaped. */
    int input, output, errors;
    struct buffer unsent;
    struct buffer heard;
    struct process_result ending; /* Its output is the last line that was not an answer. */
};

enum outcome { ANSWERED, ENDED, LATE, STOPPED, FLOODED };

static _Noreturn void become_ssh(char *const *argv, int input, int output, int errors) {
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(errors, STDERR_FILENO) >= 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 &&
        ssh_prepare(NULL)) {
        process_reset();
        execvp(argv[0], argv);
    }
    AUTO_FREE char *cause = xformat("cannot run ssh: %s\n", strerror(errno));
    write_fully(STDERR_FILENO, cause, strlen(cause));
    _exit(SSH_FAILED);
}

/* Its input is a socket, so that writing after it has gone raises no signal. */
static bool start(struct link *link, char *const *argv, struct error *error) {
    int input[2] = {-1, -1}, output[2] = {-1, -1}, errors[2] = {-1, -1};
    const bool ready = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) == 0 &&
                       pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0 &&
                       fcntl(output[0], F_SETFL, O_NONBLOCK) == 0 &&
                       fcntl(errors[0], F_SETFL, O_NONBLOCK) == 0;
    const pid_t child = ready ? fork() : -1;
    if (child == 0)
        become_ssh(argv, input[1], output[1], errors[1]);
    link->ssh = child > 0 ? child : 0;
    link->input = input[0];
    link->output = output[0];
    link->errors = errors[0];
    close_descriptor(&input[1]);
    close_descriptor(&output[1]);
    close_descriptor(&errors[1]);
    return child > 0 || fail(error, EX_UNAVAILABLE, "cannot run ssh: %s", strerror(errno));
}

static void read_errors(struct link *link) {
    struct buffer *errors = &link->ending.errors;
    read_ready(&link->errors, errors);
    if (errors->length > KEPT_ERRORS)
        buffer_drop(errors, errors->length - KEPT_ERRORS);
}

static void send_some(struct link *link) {
    if (link->unsent.length == 0)
        return;
    const ssize_t sent =
        send(link->input, link->unsent.data, link->unsent.length, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0 || (errno != EAGAIN && errno != EINTR))
        buffer_drop(&link->unsent, sent >= 0 ? (size_t)sent : link->unsent.length);
}

/* Moves the next line, with its newline, into an empty buffer. A deadline of 0 is none. */
static enum outcome await_line(struct link *link, int64_t deadline, struct buffer *line) {
    for (;;) {
        if (stop_requested())
            return STOPPED;
        if (deadline > 0 && clock_elapsed() >= deadline)
            return LATE;
        const char *heard = buffer_text(&link->heard);
        const char *end = memchr(heard, '\n', link->heard.length);
        if (end != NULL) {
            buffer_add(line, heard, (size_t)(end - heard) + 1);
            buffer_drop(&link->heard, line->length);
            return ANSWERED;
        }
        if (link->heard.length > ANSWER_LIMIT)
            return FLOODED;
        if (link->output < 0)
            return ENDED;
        send_some(link);
        struct pollfd waits[] = {
            {.fd = link->unsent.length > 0 ? link->input : -1, .events = POLLOUT},
            {.fd = link->output, .events = POLLIN},
            {.fd = link->errors, .events = POLLIN}};
        poll(waits, COUNT(waits), STOP_POLL);
        read_ready(&link->output, &link->heard);
        read_errors(link);
    }
}

static void reap(struct link *link, int64_t patience) {
    const int64_t deadline = clock_elapsed() + patience;
    while (link->ssh != 0 && clock_elapsed() < deadline) {
        int status = 0;
        if (waitpid(link->ssh, &status, WNOHANG) != 0) {
            link->ssh = 0;
            link->ending.exit_status = process_exit_status(status);
        } else {
            poll(NULL, 0, 1);
        }
        read_errors(link);
    }
}

void link_hang_up(struct link *link) {
    static const int signals[] = {SIGTERM, SIGKILL};
    close_descriptor(&link->input);
    close_descriptor(&link->output);
    for (size_t i = 0; i < COUNT(signals) && link->ssh != 0; i++) {
        kill(link->ssh, signals[i]);
        reap(link, SECOND);
    }
    close_descriptor(&link->errors);
}

void link_release(struct link **link) {
    if (*link == NULL)
        return;
    link_hang_up(*link);
    buffer_release(&(*link)->unsent);
    buffer_release(&(*link)->heard);
    process_result_release(&(*link)->ending);
    free(*link);
    *link = NULL;
}

static void pose(struct link *link, const json_t *question) {
    tree_write(&link->unsent, question);
    buffer_add_byte(&link->unsent, '\n');
}

static bool give_up(struct link *link, enum outcome outcome, int64_t timeout, struct error *error) {
    const char *name = link->host->name;
    if (outcome == ENDED)
        reap(link, SECOND);
    link_hang_up(link);
    AUTO_FREE char *last = ssh_last_words(buffer_text(&link->ending.errors));
    switch (outcome) {
    case ENDED:
        return fail(error, EX_UNAVAILABLE, "the connection to %s was lost (%s)", name, last);
    case LATE:
        return fail(error, EX_UNAVAILABLE, "%s gave no answer in %s", name,
                    duration_format(timeout).text);
    case STOPPED:
        return fail(error, EX_TEMPFAIL, "the work on %s was stopped", name);
    case FLOODED:
        return fail(error, EX_PROTOCOL, "%s sent an answer of more than 1 MiB", name);
    default:
        return fail(error, EX_PROTOCOL, "%s sent an answer that makes no sense", name);
    }
}

bool link_ask(struct link *link, const json_t *question, int64_t timeout, json_t **answer,
              struct error *error) {
    AUTO_BUFFER line = {0};
    pose(link, question);
    const enum outcome outcome =
        await_line(link, timeout > 0 ? clock_elapsed() + timeout : 0, &line);
    json_auto_t *parsed = outcome == ANSWERED ? tree_parse(line.data) : NULL;
    if (!json_is_object(parsed))
        return give_up(link, outcome, timeout, error);
    *answer = json_incref(parsed);
    return true;
}

static bool blame_start(struct link *link, enum host_errand errand, bool connected,
                        struct error *error) {
    const struct process_result *ending = &link->ending;
    if (!connected)
        return ssh_blame_connection(link->host, errand, buffer_text(&ending->errors), error);
    AUTO_FREE char *last =
        ssh_last_words(buffer_text(ending->errors.length > 0 ? &ending->errors : &ending->output));
    return ssh_check_command(link->host, errand, ending, error) &&
           fail(error, EX_UNAVAILABLE,
                "the forced command on %s ended with status %d and no answer (%s)",
                link->host->name, ending->exit_status, last);
}

bool link_open(struct link **opened, const struct config_section *host, enum host_errand errand,
               const json_t *greeting, int64_t timeout, json_t **answer, struct error *error) {
    struct link *link = *opened = xalloc(1, sizeof *link);
    *link = (struct link){.host = host, .input = -1, .output = -1, .errors = -1};
    AUTO_LIST argv = {0};
    if (!ssh_arguments(host, errand, &argv, error) || !start(link, argv.items, error))
        return false;
    pose(link, greeting);
    timeout += ssh_connect_timeout(host);
    const int64_t deadline = clock_elapsed() + timeout;
    for (bool connected = false;;) {
        AUTO_BUFFER line = {0};
        const enum outcome outcome = await_line(link, deadline, &line);
        if (outcome != ANSWERED)
            return give_up(link, outcome, timeout, error) ||
                   (outcome == ENDED && blame_start(link, errand, connected, error));
        json_auto_t *parsed = tree_parse(line.data);
        if (json_object_get(parsed, "hookline") != NULL) {
            buffer_clear(&link->ending.errors);
            *answer = json_incref(parsed);
            return true;
        }
        buffer_clear(&link->ending.output);
        if (text_is(line.data, SSH_CONNECTED "\n"))
            connected = true;
        else
            buffer_add_text(&link->ending.output, line.data);
    }
}
