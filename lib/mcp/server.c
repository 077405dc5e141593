#include "mcp/server.h"

#include "base/built.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/stop.h"
#include "base/text.h"
#include "http/request.h"
#include "json/field.h"

#define STATELESS_VERSION "2026-07-28"
#define META "io.modelcontextprotocol/"
#define START_TIMEOUT (20 * SECOND)

/* An older server may meet server/discover with silence. */
#define DISCOVERY_PATIENCE (3 * SECOND)

enum { MOST_STARTS = 4, MOST_PAGES = 100, MOST_TOOLS = 2000, REASON_LIMIT = 400, MIB = 1 << 20 };
enum { METHOD_NOT_FOUND = -32601 };

static const char *const session_versions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                               "2024-11-05"};

/* Takes the message. */
static void send_message(struct mcp_server *server, json_t *message, const struct list *headers) {
    field_set_text(message, "jsonrpc", "2.0");
    server->link.transport->send(&server->link, message, headers);
    json_decref(message);
}

/* We declare no capabilities, so it gets no sampling, no roots and no person. */
static void answer_request(struct mcp_server *server, json_t *id, const char *method) {
    send_message(server,
                 text_is(method, "ping")
                     ? json_pack("{s:O, s:{}}", "id", id, "result")
                     : json_pack("{s:O, s:{s:i, s:s}}", "id", id, "error", "code", METHOD_NOT_FOUND,
                                 "message", "Method not found"),
                 NULL);
}

static bool take_answer(const struct mcp_server *server, const json_t *message, json_t **result,
                        struct error *error) {
    json_t *given = json_object_get(message, "result");
    if (json_is_object(given)) {
        *result = json_incref(given);
        return true;
    }
    AUTO_FREE char *said =
        redact(server->entry.redactor, field_text(json_object_get(message, "error"), "message"),
               REASON_LIMIT);
    return fail(error, MCP_REFUSED, "it answered: %s", *said != '\0' ? said : "nothing of use");
}

static bool await_answer(struct mcp_server *server, json_t **result, struct error *error) {
    struct mcp_link *link = &server->link;
    while (clock_elapsed() < link->deadline && !stop_requested()) {
        AUTO_BUFFER text = {0};
        if (!link->transport->receive(link, &text, error))
            return false;
        if (text.length > (size_t)MCP_MESSAGE_MIB * MIB ||
            link->arrived.length > (size_t)MCP_MESSAGE_MIB * MIB)
            return fail(error, MCP_UNRULY, "it sent a message of over %d MiB", MCP_MESSAGE_MIB);
        if (link->received > (size_t)MCP_ANSWER_MIB * MIB)
            return fail(error, MCP_UNRULY, "it sent %d MiB without an answer", MCP_ANSWER_MIB);
        json_auto_t *message = tree_parse(buffer_text(&text));
        json_t *id = json_object_get(message, "id");
        const char *method = field_text(message, "method");
        if (*method != '\0' && id != NULL)
            answer_request(server, id, method);
        else if (*method == '\0' && json_integer_value(id) == server->requests)
            return take_answer(server, message, result, error);
    }
    return fail(error, MCP_SILENT, stop_requested() ? "it was stopped" : "no answer came in time");
}

static void add_header(struct list *headers, const char *name, const char *value) {
    bool plain = *value != ' ' && !text_ends(value, " ") && !text_starts(value, "=?");
    for (const char *at = value; *at != '\0'; at++)
        plain = plain && *at >= ' ' && *at < 0x7f;
    AUTO_BUFFER coded = {0};
    base64_encode(&coded, value, strlen(value));
    list_adopt(headers, *value == '\0' ? xformat("%s;", name) /* libcurl's empty header. */
                        : plain        ? xformat("%s: %s", name, value)
                                       : xformat("%s: =?base64?%s?=", name, coded.data));
}

/* The arguments that a schema wants repeated in headers. */
static void add_parameters(struct list *headers, const json_t *schema, const json_t *given) {
    const char *header = field_text(schema, "x-mcp-header"), *key;
    if (http_is_token(header) &&
        (json_is_string(given) || json_is_number(given) || json_is_boolean(given))) {
        AUTO_FREE char *name = xformat("Mcp-Param-%s", header), *written = tree_text(given);
        add_header(headers, name, json_is_string(given) ? json_string_value(given) : written);
    }
    json_t *property;
    json_object_foreach (json_object_get(schema, "properties"), key, property)
        add_parameters(headers, property, json_object_get(given, key));
}

static json_t *our_name(void) {
    return json_pack("{s:s, s:s}", "name", "hookline", "version", built_version);
}

/* Takes the parameters. tool is NULL except in a call. */
static bool request(struct mcp_server *server, const char *method, json_t *parameters,
                    const json_t *tool, json_t **result, struct error *error) {
    AUTO_LIST headers = {0};
    if (server->stateless) {
        json_object_set_new(parameters, "_meta",
                            json_pack("{s:s, s:{}, s:o}", META "protocolVersion", STATELESS_VERSION,
                                      META "clientCapabilities", META "clientInfo", our_name()));
        add_header(&headers, "Mcp-Method", method);
    }
    if (server->stateless && tool != NULL) {
        add_header(&headers, "Mcp-Name", field_text(tool, "name"));
        add_parameters(&headers, json_object_get(tool, "inputSchema"),
                       json_object_get(parameters, "arguments"));
    }
    server->link.received = 0;
    send_message(server,
                 json_pack("{s:I, s:s, s:o}", "id", (json_int_t)++server->requests, "method",
                           method, "params", parameters),
                 &headers);
    return await_answer(server, result, error);
}

static bool discover(struct mcp_server *server, int64_t patience, struct error *error) {
    struct mcp_link *link = &server->link;
    const int64_t deadline = link->deadline;
    json_auto_t *result = NULL;
    AUTO_LIST versions = {0};
    server->stateless = true;
    link->version = STATELESS_VERSION;
    if (clock_elapsed() + patience < deadline)
        link->deadline = clock_elapsed() + patience;
    const bool answered = request(server, "server/discover", json_object(), NULL, &result, error);
    link->deadline = deadline;
    tree_to_list(json_object_get(result, "supportedVersions"), &versions);
    return answered && (list_has(&versions, STATELESS_VERSION) ||
                        fail(error, MCP_REFUSED, "it does not speak version " STATELESS_VERSION));
}

static bool initialize(struct mcp_server *server, struct error *error) {
    json_auto_t *result = NULL;
    server->stateless = false;
    server->link.version = NULL;
    if (!request(server, "initialize",
                 json_pack("{s:s, s:{}, s:o}", "protocolVersion", session_versions[0],
                           "capabilities", "clientInfo", our_name()),
                 NULL, &result, error))
        return false;
    for (size_t i = 0; i < COUNT(session_versions); i++) {
        if (field_is(result, "protocolVersion", session_versions[i]))
            server->link.version = session_versions[i];
    }
    if (server->link.version == NULL)
        return fail(error, EX_CONFIG, "it speaks the unknown protocol version \"%.20s\"",
                    field_text(result, "protocolVersion"));
    send_message(server, json_pack("{s:s}", "method", "notifications/initialized"), NULL);
    return true;
}

static void close_link(struct mcp_server *server) {
    if (server->open)
        server->link.transport->close(&server->link);
    server->open = false;
}

static bool open_link(struct mcp_server *server, struct error *error) {
    close_link(server);
    server->open = true;
    return server->link.transport->open(&server->link, error);
}

static bool greet(struct mcp_server *server, struct error *error) {
    const int64_t half = (server->link.deadline - clock_elapsed()) / 2;
    if (!open_link(server, error))
        return false;
    if (server->starts > 1 && !server->stateless)
        return initialize(server, error);
    if (discover(server, half < DISCOVERY_PATIENCE ? half : DISCOVERY_PATIENCE, error))
        return true;
    const bool was_silent = error->status == MCP_SILENT;
    /* Some older servers die of a method that they do not know. */
    if (error->status == MCP_UNRULY || (error->status == MCP_GONE && !open_link(server, error)))
        return false;
    return initialize(server, error) ||
           (was_silent && error->status == MCP_REFUSED && discover(server, DAY, error));
}

static bool connect_to(struct mcp_server *server, struct error *error) {
    if (++server->starts > MOST_STARTS)
        return fail(error, MCP_GONE, "it has failed %d times, and is left alone", MOST_STARTS);
    if (greet(server, error))
        return true;
    close_link(server);
    return false;
}

static bool list_tools(struct mcp_server *server, struct error *error) {
    json_auto_t *cursor = NULL;
    size_t bytes = 0;
    for (int page = 0; page < MOST_PAGES && json_array_size(server->tools) <= MOST_TOOLS &&
                       bytes <= (size_t)MCP_MESSAGE_MIB * MIB;
         page++) {
        json_auto_t *result = NULL;
        if (!request(server, "tools/list", json_pack("{s:O*}", "cursor", cursor), NULL, &result,
                     error))
            return false;
        bytes += server->link.received;
        json_array_extend(server->tools, json_object_get(result, "tools"));
        json_decref(cursor);
        cursor = json_incref(json_object_get(result, "nextCursor"));
        if (!json_is_string(cursor))
            return true;
    }
    return fail(error, MCP_UNRULY, "its list of tools passed %d pages, %d tools or %d MiB",
                MOST_PAGES, MOST_TOOLS, MCP_MESSAGE_MIB);
}

bool mcp_server_start(struct mcp_server *server, json_t *written, struct error *error) {
    server->tools = json_array();
    if (!mcp_entry_read(&server->entry, written, error))
        return false;
    server->link = (struct mcp_link){
        .transport = server->entry.url != NULL ? &mcp_http : &mcp_stdio,
        .entry = &server->entry,
        .deadline = clock_elapsed() +
                    config_duration(server->entry.section, "start-timeout", START_TIMEOUT)};
    if (connect_to(server, error) && list_tools(server, error))
        return true;
    close_link(server);
    json_array_clear(server->tools);
    return false;
}

void mcp_server_release(struct mcp_server *server) {
    close_link(server);
    json_decref(server->tools);
    mcp_entry_release(&server->entry);
}

json_t *mcp_server_tool(const struct mcp_server *server, const char *name) {
    for (size_t i = 0; i < json_array_size(server->tools); i++) {
        if (field_is(json_array_get(server->tools, i), "name", name))
            return json_array_get(server->tools, i);
    }
    return NULL;
}

static bool call_once(struct mcp_server *server, const json_t *tool, json_t *arguments,
                      json_t **result, struct error *error) {
    if (!server->open && !connect_to(server, error))
        return false;
    if (request(server, "tools/call",
                json_pack("{s:s, s:O}", "name", field_text(tool, "name"), "arguments", arguments),
                tool, result, error))
        return true;
    /* Over stateless HTTP, closing the stream is how a call is cancelled. */
    if (error->status == MCP_SILENT && !(server->stateless && server->entry.url != NULL))
        send_message(server,
                     json_pack("{s:s, s:{s:I}}", "method", "notifications/cancelled", "params",
                               "requestId", (json_int_t)server->requests),
                     NULL);
    if (error->status != MCP_REFUSED)
        close_link(server);
    return false;
}

bool mcp_server_call(struct mcp_server *server, const json_t *tool, json_t *arguments,
                     int64_t timeout, json_t **result, struct error *error) {
    server->link.deadline = clock_elapsed() + timeout;
    return call_once(server, tool, arguments, result, error) ||
           (error->status == MCP_EXPIRED && call_once(server, tool, arguments, result, error));
}
