/* A server that we start, in a sandbox of its own, and speak to a line at a time. */
#include "mcp/link.h"

#include "base/stop.h"
#include "probe/annex.h"
#include "json/field.h"

enum { GRACE = 250 };

/* Every start has a new sandbox, since the last one was lent a scratch folder. */
static bool open_link(struct mcp_link *link, struct error *error) {
    const struct mcp_entry *entry = link->entry;
    AUTO_PLAN plan = {0};
    for (size_t i = 0; i < entry->environment.count; i++)
        list_add(&plan.environment, entry->environment.items[i]);
    link->sandbox = SANDBOX_NONE;
    link->resident = RESIDENT_NONE;
    return annex_build(&link->sandbox, entry->config, entry->section, &plan, error) &&
           resident_start(&link->resident, &link->sandbox, entry->argv.items, entry->folder, error);
}

static void close_link(struct mcp_link *link) {
    resident_stop(&link->resident, GRACE);
    resident_release(&link->resident);
    sandbox_release(&link->sandbox);
    link->sandbox = SANDBOX_NONE;
    buffer_release(&link->arrived);
    buffer_release(&link->unsent);
}

static void send_message(struct mcp_link *link, const json_t *message, const struct list *headers) {
    (void)headers;
    tree_write(&link->unsent, message);
    buffer_add_byte(&link->unsent, '\n');
    resident_feed(&link->resident, &link->unsent);
}

/* Banners and log lines are passed over here, all at once, so that a flood of them is cheap. */
static bool take_line(struct buffer *arrived, struct buffer *text) {
    const char *start = buffer_text(arrived), *line = start, *limit = start + arrived->length;
    for (const char *end;
         text->length == 0 && (end = memchr(line, '\n', (size_t)(limit - line))) != NULL;
         line = end + 1) {
        const char *brace = memchr(line, '{', (size_t)(end - line));
        if (brace != NULL)
            buffer_add(text, brace, (size_t)(end - brace));
    }
    if (line > start)
        buffer_drop(arrived, (size_t)(line - start));
    return text->length > 0;
}

static bool tell_end(struct mcp_link *link, struct error *error) {
    const struct mcp_entry *entry = link->entry;
    const int status = resident_stop(&link->resident, GRACE);
    AUTO_FREE char *heading = xformat("[mcp %s]", entry->name);
    AUTO_FREE char *words = annex_last_words(&link->resident, entry->redactor, heading);
    const bool denied = annex_was_denied(&link->resident);
    return fail(error, MCP_GONE, "it ended with status %d%s%s%s%s", status, words,
                denied ? " (\"read\" in " : "", denied ? heading : "",
                denied ? " opens a folder to it)" : "");
}

static bool receive(struct mcp_link *link, struct buffer *text, struct error *error) {
    struct resident *resident = &link->resident;
    if (take_line(&link->arrived, text))
        return true;
    if (resident->output < 0)
        return tell_end(link, error);
    struct pollfd waits[] = {
        {.fd = resident->output, .events = POLLIN},
        {.fd = resident->errors, .events = POLLIN},
        {.fd = link->unsent.length > 0 ? resident->input : -1, .events = POLLOUT}};
    stop_poll(waits, COUNT(waits), MCP_POLL);
    resident_feed(resident, &link->unsent);
    link->received += resident_read(resident, &link->arrived);
    return true;
}

const struct mcp_transport mcp_stdio = {"stdio", open_link, close_link, send_message, receive};
