#include "mcp/mcp.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/stop.h"
#include "base/text.h"
#include "mcp/file.h"
#include "mcp/offer.h"
#include "mcp/server.h"
#include "probe/annex.h"
#include "json/field.h"

#include <stdlib.h>

/* OpenAI takes 128 tools, and some are our own. */
enum { MOST_OFFERED = 100 };

struct mcp {
    struct mcp_server *servers;
    size_t server_count;
    json_t *offers;
    struct route {
        struct mcp_server *server;
        const json_t *tool;
    } routes[MOST_OFFERED]; /* One for each offer. */
};

static const struct route *find_route(const struct mcp *mcp, const char *name) {
    for (size_t i = 0; mcp != NULL && i < json_array_size(mcp->offers); i++) {
        if (field_is(json_array_get(mcp->offers, i), "name", name))
            return &mcp->routes[i];
    }
    return NULL;
}

static void note(struct inquiry *inquiry, const char *server, const char *tool, const char *why) {
    AUTO_FREE char *sentence = xformat(
        "What %s%s%sthe MCP server %s would have shown: %s%s", *tool != '\0' ? "the tool " : "",
        tool, *tool != '\0' ? " of " : "", server, why, text_ends(why, ".") ? "" : ".");
    inquiry_note_unknown(inquiry, sentence);
}

static void offer(struct mcp *mcp, struct inquiry *inquiry, struct mcp_server *server,
                  const char *name) {
    const json_t *tool = mcp_server_tool(server, name);
    json_auto_t *made = tool != NULL ? mcp_offer_make(&server->entry, tool) : NULL;
    const struct route *taken = find_route(mcp, field_text(made, "name"));
    const size_t count = json_array_size(mcp->offers);
    if (tool == NULL) {
        note(inquiry, server->entry.name, name, "it is listed, but the server has no such tool");
    } else if (taken != NULL) {
        if (taken->tool != tool)
            note(inquiry, server->entry.name, name, "another tool is offered under the same name");
    } else if (count == MOST_OFFERED) {
        note(inquiry, server->entry.name, name, "more tools are listed than a model takes");
    } else {
        mcp->routes[count] = (struct route){server, tool};
        json_array_append(mcp->offers, made);
    }
}

static void add_server(struct mcp *mcp, struct inquiry *inquiry,
                       const struct config_section *section, json_t *written) {
    struct mcp_server *server = &mcp->servers[mcp->server_count++];
    AUTO_FREE char *activity = xformat("reaching the MCP server %s", section->name);
    AUTO_LIST listed = {0};
    struct error fault;
    server->entry = (struct mcp_entry){.name = section->name,
                                       .config = inquiry->config,
                                       .section = section,
                                       .redactor = &inquiry->redactor};
    inquiry_wait(inquiry, activity);
    if (mcp_server_start(server, json_object_get(written, section->name), &fault))
        config_list(section, "tools", &listed);
    else
        note(inquiry, section->name, "", fault.message);
    for (size_t i = 0; i < listed.count; i++)
        offer(mcp, inquiry, server, listed.items[i]);
}

struct mcp *mcp_open(struct inquiry *inquiry) {
    const struct config *config = inquiry->config;
    json_auto_t *written = NULL;
    struct mcp *mcp = NULL;
    struct error fault;
    config_foreach (section, config, "mcp") {
        if (config_text(section, "tools", NULL) == NULL || stop_requested())
            continue;
        if (written == NULL && !mcp_file_load(config, &written, &fault)) {
            note(inquiry, section->name, "", fault.message);
            continue;
        }
        if (mcp == NULL) {
            mcp = xalloc(1, sizeof *mcp);
            mcp->servers = xalloc(config->count, sizeof *mcp->servers);
            mcp->offers = json_array();
        }
        add_server(mcp, inquiry, section, written);
    }
    if (mcp != NULL) { /* Descriptions steer a model, so a change in them should show. */
        AUTO_FREE char *told = tree_text(mcp->offers);
        field_set_text(json_object_get(inquiry->details, "digests"), "mcp",
                       digest_hex(digest_of(told, strlen(told))).text);
    }
    return mcp;
}

void mcp_close(struct mcp **mcp) {
    if (*mcp == NULL)
        return;
    for (size_t i = 0; i < (*mcp)->server_count; i++)
        mcp_server_release(&(*mcp)->servers[i]);
    json_decref((*mcp)->offers);
    free((*mcp)->servers);
    free(*mcp);
    *mcp = NULL;
}

void mcp_add_tools(const struct mcp *mcp, json_t *tools) {
    if (mcp != NULL)
        json_array_extend(tools, mcp->offers);
}

static void add_part(struct buffer *out, const json_t *part) {
    const json_t *resource = json_object_get(part, "resource");
    const json_t *holder = resource != NULL ? resource : part;
    const char *address = field_text(holder, "uri");
    if (out->length > 0 && !text_ends(out->data, "\n"))
        buffer_add_byte(out, '\n');
    if (json_is_string(json_object_get(holder, "text")))
        buffer_add_text(out, field_text(holder, "text"));
    else
        buffer_printf(out, "[%s not shown: %s]", field_text(part, "type"),
                      *address != '\0' ? address : field_text(holder, "mimeType"));
}

static void read_result(struct redactor *redactor, const json_t *answer,
                        struct process_result *result) {
    const json_t *parts = json_object_get(answer, "content");
    const json_t *structured = json_object_get(answer, "structuredContent");
    AUTO_BUFFER text = {0};
    if (json_object_get(answer, "resultType") != NULL &&
        !field_is(answer, "resultType", "complete")) {
        result->exit_status = EX_UNAVAILABLE;
        buffer_add_text(&result->errors,
                        "the tool wants more input, and nobody is here to give it");
        return;
    }
    for (size_t i = 0; i < json_array_size(parts); i++)
        add_part(&text, json_array_get(parts, i));
    if (text.length == 0 && structured != NULL)
        tree_write(&text, structured);
    annex_keep_output(&result->output, redactor, buffer_text(&text));
    result->exit_status = json_is_true(json_object_get(answer, "isError")) ? 1 : 0;
}

/* A server would report a closed address as a dead service, which would be false evidence. */
static void pass_on_refusals(struct mcp_server *server, struct process_result *result) {
    struct buffer *complaints = &server->link.resident.complaints;
    if (strstr(buffer_text(complaints), KEEPER_SAYS) != NULL) {
        AUTO_FREE char *heading = xformat("[mcp %s]", server->entry.name);
        AUTO_FREE char *words =
            annex_last_words(&server->link.resident, server->entry.redactor, heading);
        buffer_printf(&result->errors, "the server's stderr%s", words);
    }
    buffer_clear(complaints);
}

void mcp_call(struct mcp *mcp, const char *name, const json_t *input, int64_t timeout,
              struct process_result *result) {
    const struct route *route = find_route(mcp, name);
    if (route == NULL) {
        result->exit_status = EX_UNAVAILABLE;
        buffer_add_text(&result->errors, "no MCP server offers that tool");
        return;
    }
    const int64_t start = clock_elapsed();
    json_auto_t *arguments = mcp_offer_arguments(route->tool, input), *answer = NULL;
    struct error fault;
    result->started = true;
    if (mcp_server_call(route->server, route->tool, arguments, timeout, &answer, &fault)) {
        read_result(route->server->entry.redactor, answer, result);
        pass_on_refusals(route->server, result);
    } else {
        result->exit_status = fault.status;
        result->timed_out = fault.status == MCP_SILENT && !stop_requested();
        buffer_printf(&result->errors, "MCP server %s: %s", route->server->entry.name,
                      fault.message);
    }
    result->duration = clock_elapsed() - start;
}
