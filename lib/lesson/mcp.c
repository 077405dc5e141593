/*
 * No state is kept between requests. One that names its protocol version in _meta is of the newer
 * generation, and any other of the older, whose handshake settles nothing that we need.
 */
#include "lesson/mcp.h"

#include "base/built.h"
#include "base/file.h"
#include "base/text.h"
#include "record/reader.h"
#include "json/field.h"

#include <errno.h>
#include <unistd.h>

#define STATELESS_VERSION "2026-07-28"
#define NEWEST_SESSION_VERSION "2025-11-25"
#define SESSION_VERSIONS NEWEST_SESSION_VERSION " 2025-06-18 2025-03-26 2024-11-05"
#define META "io.modelcontextprotocol/"

#define INSTRUCTIONS                                                                               \
    "Read-only. Tells whether the user's policy would refuse a command, and finds the team's "     \
    "lessons and its earlier investigations of production alerts."

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    UNSUPPORTED_VERSION = -32022,
};

enum { CACHE_MILLISECONDS = 3600 * 1000 };

static json_t *our_name(void) {
    return json_pack("{s:s, s:s}", "name", "hook-guard", "version", built_version);
}

static json_t *all_versions(void) {
    AUTO_LIST versions = {0};
    list_split(&versions, STATELESS_VERSION " " SESSION_VERSIONS, " ");
    return tree_from_list(&versions);
}

/* Each method returns its result, or NULL for parameters that it cannot use. */

static json_t *discover(const struct config *config, const json_t *parameters) {
    (void)config, (void)parameters;
    return json_pack("{s:o, s:{s:{}}, s:s}", "supportedVersions", all_versions(), "capabilities",
                     "tools", "instructions", INSTRUCTIONS);
}

static json_t *initialize(const struct config *config, const json_t *parameters) {
    (void)config;
    const char *asked = field_text(parameters, "protocolVersion");
    return json_pack("{s:s, s:{s:{}}, s:o, s:s}", "protocolVersion",
                     text_among(asked, SESSION_VERSIONS) ? asked : NEWEST_SESSION_VERSION,
                     "capabilities", "tools", "serverInfo", our_name(), "instructions",
                     INSTRUCTIONS);
}

static json_t *ping(const struct config *config, const json_t *parameters) {
    (void)config, (void)parameters;
    return json_object();
}

static json_t *list_tools(const struct config *config, const json_t *parameters) {
    (void)config, (void)parameters;
    return json_pack("{s:o}", "tools", mcp_tools_describe());
}

static json_t *call_tool(const struct config *config, const json_t *parameters) {
    return mcp_tools_call(config, field_text(parameters, "name"),
                          json_object_get(parameters, "arguments"));
}

static const struct method {
    const char *name;
    json_t *(*answer)(const struct config *config, const json_t *parameters);
    bool is_cacheable;
} methods[] = {
    {"server/discover", discover, true}, {"initialize", initialize, false}, {"ping", ping, false},
    {"tools/list", list_tools, true},    {"tools/call", call_tool, false},
};

static json_t *refusal(const json_t *id, int code, const char *message) {
    return json_pack("{s:s, s:O?, s:{s:i, s:s}}", "jsonrpc", "2.0", "id", id, "error", "code", code,
                     "message", message);
}

static void add_stateless_members(json_t *result, const struct method *method) {
    json_object_update_new(result, json_pack("{s:s, s:{s:o}}", "resultType", "complete", "_meta",
                                             META "serverInfo", our_name()));
    if (method->is_cacheable)
        json_object_update_new(
            result, json_pack("{s:i, s:s}", "ttlMs", CACHE_MILLISECONDS, "cacheScope", "private"));
}

static json_t *answer_request(const struct config *config, const json_t *id, const char *name,
                              const json_t *parameters) {
    const char *version = field_text(json_object_get(parameters, "_meta"), META "protocolVersion");
    if (*version != '\0' && !text_among(version, STATELESS_VERSION " " SESSION_VERSIONS)) {
        json_t *reply = refusal(id, UNSUPPORTED_VERSION, "Unsupported protocol version");
        json_object_set_new(
            json_object_get(reply, "error"), "data",
            json_pack("{s:o, s:s}", "supported", all_versions(), "requested", version));
        return reply;
    }
    for (const struct method *method = methods; method < methods + COUNT(methods); method++) {
        if (!text_is(method->name, name))
            continue;
        json_t *result = method->answer(config, parameters);
        if (result == NULL)
            return refusal(id, INVALID_PARAMS, "Unknown tool");
        if (text_is(version, STATELESS_VERSION) || method->answer == discover)
            add_stateless_members(result, method);
        return json_pack("{s:s, s:O, s:o}", "jsonrpc", "2.0", "id", id, "result", result);
    }
    return refusal(id, METHOD_NOT_FOUND, "Method not found");
}

/* NULL for a notification or a reply, neither of which is answered. */
static json_t *answer_message(const struct config *config, const json_t *message) {
    const json_t *id = json_object_get(message, "id");
    const char *method = field_text(message, "method");
    const bool has_id = json_is_string(id) || json_is_number(id);
    if (*method != '\0' ? id == NULL
                        : json_object_get(message, "result") != NULL ||
                              json_object_get(message, "error") != NULL)
        return NULL;
    if (*method == '\0' || !has_id)
        return refusal(has_id ? id : NULL, INVALID_REQUEST, "Invalid request");
    return answer_request(config, id, method, json_object_get(message, "params"));
}

/* One of the older versions lets a client send several messages as an array. */
static json_t *answer_line(const struct config *config, const struct unit *line) {
    AUTO_SCANNER scanner = {0};
    if (line->too_long || scan_whole(&scanner, line->text, line->length) != NULL)
        return refusal(NULL, PARSE_ERROR, "Parse error");
    json_auto_t *message = tree_from_node(scanner.nodes);
    if (json_array_size(message) == 0)
        return answer_message(config, message);
    json_auto_t *replies = json_array();
    for (size_t i = 0; i < json_array_size(message); i++)
        json_array_append_new(replies, answer_message(config, json_array_get(message, i)));
    return json_array_size(replies) > 0 ? json_incref(replies) : NULL;
}

bool mcp_serve(const struct config *config, struct error *error) {
    AUTO(reader_release) struct reader reader = {0};
    while (!reader.ended) {
        if (!reader_fill(&reader, error))
            return false;
        for (struct unit line; reader_next(&reader, &line);) {
            json_auto_t *reply = answer_line(config, &line);
            if (reply == NULL)
                continue;
            AUTO_BUFFER out = {0};
            tree_write(&out, reply);
            buffer_add_byte(&out, '\n');
            if (!write_fully(STDOUT_FILENO, out.data, out.length))
                return fail(error, EX_IOERR, "cannot write the output: %s", strerror(errno));
        }
    }
    return true;
}
