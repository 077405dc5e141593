/* The card, as a line of JSON, on a command's stdin: the bridge to anything else. */
#include "channel/type.h"

#include "base/file.h"
#include "base/process.h"
#include "base/utf8.h"
#include "base/words.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGE_LIMIT = 255 };

/* From sysexits.h. Any other failure may be a passing one, so the card is kept. */
static const struct meaning exit_statuses[] = {
    {.codes = "64 65 67 68 77 78", .outcome = SEND_REFUSED},
    {.codes = "69 75 126 127", .outcome = SEND_CHANNEL_FAILED},
    {0},
};

static void fail_by_exit(struct parcel *parcel, struct process_result *result) {
    AUTO_FREE char *status = xformat("%d", result->exit_status);
    const struct meaning *known = meaning_find(exit_statuses, status);
    AUTO_FREE char *cause = xformat("the command exited %s", status);
    struct meaning meaning = {.outcome = known != NULL ? known->outcome : SEND_CARD_FAILED,
                              .cause = result->started ? cause : NULL};
    if (result->timed_out)
        meaning =
            (struct meaning){.outcome = SEND_CHANNEL_FAILED, .cause = "the command timed out"};
    const char *errors = result->errors.length > 0 ? text_trim(result->errors.data) : "";
    const char *last_line = strrchr(errors, '\n');
    config_secrets_at_hand(parcel->sending->channel->config, &parcel->secrets);
    parcel_fail(parcel, &meaning, last_line != NULL ? last_line : errors);
}

static bool lead_group(const void *context) {
    (void)context;
    return setpgid(0, 0) == 0;
}

/* One that ended by itself keeps its children: sendmail leaves one to deliver the message. */
static void end_group_if_running(pid_t child) {
    siginfo_t ending = {0};
    if (waitid(P_PID, (id_t)child, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 && ending.si_pid == 0)
        kill(-child, SIGKILL);
}

void parcel_run(struct parcel *parcel, struct list *command, struct buffer *output) {
    if (strchr(command->items[0], '/') != NULL) {
        char *path = path_from(parcel->sending->channel->config->folder, command->items[0]);
        free(command->items[0]);
        command->items[0] = path;
    }
    const struct process process = {.argv = command->items,
                                    .input = parcel->body.data,
                                    .timeout = parcel_timeout(parcel),
                                    .contained = true,
                                    .prepare = lead_group,
                                    .dismiss = end_group_if_running};
    AUTO_RESULT result = {0};
    process_run(&process, &result);
    if (result.exit_status != 0)
        fail_by_exit(parcel, &result);
    else if (output != NULL)
        buffer_add_text(output, buffer_text(&result.output));
}

static bool draw(const struct sheet *sheet, struct buffer *body) {
    json_auto_t *card = json_copy(sheet->card);
    if (sheet->request->thread != NULL)
        field_set_text(card, "thread", sheet->request->thread);
    tree_write(body, card);
    buffer_add_byte(body, '\n');
    return true;
}

static void send(struct parcel *parcel) {
    struct sending *sending = parcel->sending;
    AUTO_LIST command = {0};
    AUTO_BUFFER output = {0};
    words_split(config_channel_text(sending->channel, "command"), "", &command, &sending->error);
    parcel_run(parcel, &command, &output);
    /* One word is a name for what it posted. More is chatter, such as the card echoed by tee. */
    const char *word = output.length > 0 ? text_trim(output.data) : "";
    if (strlen(word) <= MESSAGE_LIMIT && strpbrk(word, " \t\r\n{") == NULL)
        utf8_add_repaired(&sending->message, word, strlen(word));
}

const struct channel_type exec_channel = {
    .name = "exec", .traits = {.buttons = BUTTONS_LINK}, .draw = draw, .send = send};
