/* A person's test of another host's set-up, by the path that a run takes. */
#include "probe/remote.h"

#include "base/clock.h"
#include "base/text.h"
#include "host/host.h"
#include "json/field.h"

#include <stdio.h>

enum { WIDTH = 96 };

static void add_text(struct buffer *out, const struct remote *remote, const json_t *measured) {
    const json_t *checks = json_object_get(measured, "checks"),
                 *notes = json_object_get(measured, "notes");
    AUTO_BUFFER text = {0};
    buffer_printf(out, "%s calls itself %s, and has hookline %s and Landlock ABI %lld.\n\n",
                  field_text(measured, "host"), field_text(measured, "hostname"),
                  field_text(measured, "hookline"), (long long)field_integer(measured, "landlock"));
    remote_describe(remote, &text);
    for (size_t i = 0; i < json_array_size(notes); i++)
        buffer_printf(&text, "\n%s", json_string_value(json_array_get(notes, i)));
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        buffer_printf(&text, "\n%s (%s): %s", field_text(check, "check"),
                      field_text(check, "result"), field_text(check, "detail"));
    }
    text_add_wrapped(out, "  ", buffer_text(&text), WIDTH);
    buffer_printf(out, "\nIt took %lld ms to connect and prove, and %lld ms to run a command.\n",
                  (long long)field_integer(measured, "connect_ms"),
                  (long long)field_integer(measured, "command_ms"));
    buffer_add_text(out, "The read-only posture holds.\n");
}

bool remote_selftest(const struct config *config, const char *name, bool as_text, json_t **posture,
                     struct error *error) {
    const struct config_section *host;
    if (!host_find(config, name, &host, error))
        return false;
    AUTO(remote_release) struct remote *remote = remote_new(host);
    const int64_t start = clock_elapsed();
    if (!remote_open(remote, posture, error))
        return false;
    json_t *measured = *posture;
    field_set_integer(measured, "connect_ms", clock_elapsed() - start);
    AUTO_RESULT result = {0};
    remote_shell(remote, "uname", MINUTE, &result, NULL);
    if (result.exit_status != 0)
        return fail(error, EX_UNAVAILABLE, "uname ended with status %d on %s: %s",
                    result.exit_status, name, buffer_text(&result.errors));
    field_set_integer(measured, "command_ms", result.duration);
    field_set_text(measured, "host", name);
    json_object_set_new(measured, "holds", json_true());
    AUTO_BUFFER out = {0};
    if (as_text) {
        add_text(&out, remote, measured);
    } else {
        tree_write(&out, measured);
        buffer_add_byte(&out, '\n');
    }
    fputs(out.data, stdout);
    return true;
}
