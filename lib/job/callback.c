#include "job/callback.h"

#include "base/clock.h"
#include "job/capture.h"
#include "job/post.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define ACK_PATIENCE SECOND
#define DOOR_PATIENCE (2 * SECOND)

enum { TRIES = 3, EVENT_NAME_LIMIT = 64, MOST_SECONDS = 8 };

bool callback_is_event_name(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) ||
           (name[length] != '\0' && strchr("_-.", name[length]) != NULL))
        length++;
    return isalpha((unsigned char)*name) && name[length] == '\0' && length <= EVENT_NAME_LIMIT;
}

json_t *callback_new(const struct ticket *ticket, const char *event, struct error *error) {
    int64_t sequence;
    if (!ticket_take_sequence(ticket, &sequence, error))
        return NULL;
    json_t *callback = json_copy(ticket->run);
    field_set_integer(callback, "sequence", sequence);
    field_set_text(callback, "event", event);
    return callback;
}

bool callback_send_to_door(const struct ticket *ticket, const json_t *callback,
                           struct error *error) {
    AUTO_BUFFER json = {0};
    tree_write(&json, callback);
    return post_to_door(ticket->door, CALLBACK_PATH, &json, DOOR_PATIENCE, error);
}

static bool deliver(const struct ticket *ticket, const json_t *callback, struct error *error) {
    AUTO_FREE char *receiver = ticket_socket(ticket);
    AUTO_BUFFER json = {0};
    tree_write(&json, callback);
    for (int tries = 1; !post_to_door(receiver, CALLBACK_PATH, &json, ACK_PATIENCE, error);
         tries++) {
        if (error->status == EX_DATAERR) /* The door would refuse it for the same reason. */
            return false;
        if (error->status != EX_TEMPFAIL || tries == TRIES) {
            const struct error first = *error;
            return callback_send_to_door(ticket, callback, error) ||
                   fail_within(error, "%s; then", first.message);
        }
    }
    return true;
}

static void give_up(int number) {
    static const char message[] = "hook-post: out of time; the callback may not be stored\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

/* Each wait has its own deadline. This is for the rest, such as a folder on a dead mount. */
static void set_last_deadline(void) {
    sigset_t alarm_alone;
    sigemptyset(&alarm_alone);
    sigaddset(&alarm_alone, SIGALRM);
    signal(SIGALRM, give_up);
    sigprocmask(SIG_UNBLOCK, &alarm_alone, NULL);
    alarm(MOST_SECONDS);
}

static bool is_captured(const struct ticket *ticket, const char *event) {
    AUTO_LIST events = {0};
    return tree_to_list(ticket->capture, &events) &&
           (list_has(&events, event) || list_has(&events, "all"));
}

bool callback_report(const char *event, struct error *error) {
    AUTO_TICKET ticket = {0};
    AUTO_BUFFER payload = {0};
    const char *folder = ticket_folder_at_hand();
    set_last_deadline();
    /* The number is taken first, so that a long payload does not lose its place. */
    const bool in_run = folder != NULL && access(folder, F_OK) == 0;
    json_auto_t *callback =
        in_run && ticket_read(&ticket, folder, error) ? callback_new(&ticket, event, error) : NULL;
    capture_read(&payload);
    if (callback == NULL)
        return !in_run;
    json_object_set_new(callback, "payload", capture_names(&payload));
    if (is_captured(&ticket, event))
        json_object_set_new(callback, "body",
                            capture_body(&payload, field_text(ticket.run, "token")));
    return deliver(&ticket, callback, error);
}
