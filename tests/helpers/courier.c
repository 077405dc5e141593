/*
 * Sends each card on stdin, one a line, straight to a channel, and prints what came of it as a line
 * of JSON. It lets tests draw cards of any shape, with no outbox, pace or grouping in the way.
 *
 * usage: courier [-n] CHANNEL [THREAD]
 */
#include "base/clock.h"
#include "base/text.h"
#include "channel/channel.h"
#include "json/field.h"

#include <stdio.h>
#include <stdlib.h>

static void report(const struct sending *sending) {
    static const char *const outcomes[] = {[SEND_DONE] = "done",
                                           [SEND_CARD_FAILED] = "card-failed",
                                           [SEND_CHANNEL_FAILED] = "channel-failed",
                                           [SEND_REFUSED] = "refused"};
    const struct channel_traits traits = channel_traits(sending->channel);
    json_auto_t *result = json_pack(
        "{s:s, s:o, s:I, s:s, s:o, s:b, s:[b, i, I, I]}", "outcome", outcomes[sending->outcome],
        "error", tree_string(sending->error.message), "wait", (json_int_t)sending->retry_after,
        "message", buffer_text(&sending->message), "body", tree_string(buffer_text(&sending->body)),
        "takes", channel_takes(sending->channel, sending->card), "traits", traits.machine,
        (int)traits.buttons, (json_int_t)traits.burst, (json_int_t)traits.window);
    AUTO_FREE char *text = tree_text(result);
    puts(text);
}

int main(int argc, char *argv[]) {
    const bool dry = argc > 1 && text_is(argv[1], "-n");
    AUTO_CONFIG config = {0};
    struct error error;
    tree_start();
    if (argc < 2 + dry)
        return EX_USAGE;
    if (!clock_start(&error) || !config_load(&config, NULL, &error)) {
        complain("%s", error.message);
        return error.status;
    }
    AUTO(client_release) struct client client = {0};
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        json_auto_t *card = tree_parse(line);
        AUTO(sending_release)
        struct sending sending = {.channel = config_find(&config, "channel", argv[1 + dry]),
                                  .client = &client,
                                  .card = card,
                                  .thread = argv[2 + dry]};
        (dry ? channel_render : channel_send)(&sending);
        report(&sending);
    }
    return 0;
}
