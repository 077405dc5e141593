#include "mcp/survey.h"

#include "base/stop.h"
#include "base/text.h"
#include "mcp/file.h"
#include "mcp/offer.h"
#include "mcp/server.h"
#include "json/field.h"

#include <stdio.h>

enum { NAME_LIMIT = 200, DESCRIPTION_LIMIT = 850, WIDTH = 80 };

static json_t *describe_tool(const struct mcp_server *server, const char *name, bool listed) {
    struct redactor *redactor = server->entry.redactor;
    const json_t *tool = mcp_server_tool(server, name);
    json_auto_t *offer = listed && tool != NULL ? mcp_offer_make(&server->entry, tool) : NULL;
    AUTO_FREE char *shown = mcp_offer_clean(redactor, name, NAME_LIMIT);
    AUTO_FREE char *said =
        mcp_offer_clean(redactor, field_text(tool, "description"), DESCRIPTION_LIMIT);
    return json_pack(
        "{s:o, s:s, s:b, s:o, s:O*, s:O*}", "name", tree_string(shown), "state",
        tool == NULL ? "missing" : (listed ? "listed" : "unlisted"), "claims_read_only",
        json_is_true(json_object_get(json_object_get(tool, "annotations"), "readOnlyHint")),
        "description", tree_string(said), "offered_as", json_object_get(offer, "name"), "schema",
        json_object_get(offer, "schema"));
}

/* Returns whether all is well with it. */
static bool describe(struct mcp_server *server, json_t *written, json_t *row) {
    json_t *tools = json_array();
    AUTO_LIST listed = {0};
    struct error fault;
    bool whole = mcp_server_start(server, written, &fault);
    json_object_set_new(row, "tools", tools);
    if (!whole) {
        field_set_text(row, "error", fault.message);
        return false;
    }
    field_set_text(row, "transport", server->link.transport->name);
    field_set_text(row, "protocol", server->link.version);
    config_list(server->entry.section, "tools", &listed);
    for (size_t i = 0; i < listed.count; i++) {
        json_array_append_new(tools, describe_tool(server, listed.items[i], true));
        whole = whole && mcp_server_tool(server, listed.items[i]) != NULL;
    }
    for (size_t i = 0; i < json_array_size(server->tools); i++) {
        const char *name = field_text(json_array_get(server->tools, i), "name");
        if (!list_has(&listed, name))
            json_array_append_new(tools, describe_tool(server, name, false));
    }
    return whole;
}

static void add_text(struct buffer *out, const json_t *row, bool in_full) {
    const json_t *tools = json_object_get(row, "tools"), *tool;
    size_t i;
    text_add_visible(out, field_text(row, "server"));
    if (json_object_get(row, "error") != NULL) {
        buffer_add_text(out, ": not available\n");
        text_add_wrapped(out, "  ", field_text(row, "error"), WIDTH);
        return;
    }
    buffer_printf(out, ": %s, protocol %s\n", field_text(row, "transport"),
                  field_text(row, "protocol"));
    json_array_foreach (tools, i, tool) {
        buffer_printf(out, "  %-9s %s%s\n", field_text(tool, "state"), field_text(tool, "name"),
                      json_is_true(json_object_get(tool, "claims_read_only"))
                          ? " (claims to be read-only)"
                          : "");
        if (in_full && *field_text(tool, "description") != '\0')
            text_add_wrapped(out, "            ", field_text(tool, "description"), WIDTH);
    }
    if (json_array_size(tools) == 0 || field_is(json_array_get(tools, 0), "state", "unlisted"))
        buffer_add_text(out,
                        "  A model is offered none: \"tools\" in its [mcp] section lists them.\n");
}

static void list_servers(const struct config *config, json_t *written, struct list *names) {
    for (void *at = json_object_iter(written); at != NULL; at = json_object_iter_next(written, at))
        list_add(names, json_object_iter_key(at));
    config_foreach (section, config, "mcp") {
        if (!list_has(names, section->name))
            list_add(names, section->name);
    }
}

static void print_row(const json_t *row, bool as_text, bool in_full) {
    AUTO_BUFFER out = {0};
    if (as_text)
        add_text(&out, row, in_full);
    else
        tree_write(&out, row);
    printf("%s%s", out.data, as_text ? "" : "\n");
    fflush(stdout);
}

bool mcp_survey(const struct config *config, const char *only, bool as_text, struct error *error) {
    AUTO(redactor_release) struct redactor redactor = {0};
    json_auto_t *written = NULL;
    AUTO_LIST names = {0};
    if (!mcp_file_load(config, &written, error))
        return false;
    redactor_learn(&redactor, config, NULL);
    list_servers(config, written, &names);
    if (only != NULL && !list_has(&names, only))
        return fail(error, EX_USAGE, "mcp.json has no server \"%s\"", only);
    bool whole = true;
    stop_catch();
    for (size_t i = 0; i < names.count && !stop_requested(); i++) {
        const char *name = names.items[i];
        if (only != NULL && !text_is(name, only))
            continue;
        AUTO(mcp_server_release)
        struct mcp_server server = {.entry = {.name = name,
                                              .config = config,
                                              .section = config_find(config, "mcp", name),
                                              .redactor = &redactor}};
        json_auto_t *row = json_pack("{s:o}", "server", tree_string(name));
        /* No run would use a server that has no section, so its faults are only shown. */
        if (!describe(&server, json_object_get(written, name), row) &&
            (server.entry.section != NULL || only != NULL))
            whole = false;
        print_row(row, as_text, only != NULL);
    }
    return whole || fail(error, EX_UNAVAILABLE, "%s", "");
}
