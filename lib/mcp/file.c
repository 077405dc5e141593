#include "mcp/file.h"

#include "base/file.h"
#include "base/text.h"
#include "json/comments.h"
#include "json/field.h"

enum { FILE_LIMIT = 1024 * 1024 };

static char *past_string(char *quote) {
    char *at = quote + 1;
    while (*at != '\0' && *at != '"')
        at += *at == '\\' && at[1] != '\0' ? 2 : 1;
    return at + (*at == '"');
}

static void blank_trailing_commas(char *at) {
    for (char *comma = NULL; *at != '\0';) {
        if (comma != NULL && (*at == '}' || *at == ']'))
            *comma = ' ';
        if (strchr(" \t\r\n", *at) == NULL)
            comma = *at == ',' ? at : NULL;
        at = *at == '"' ? past_string(at) : at + 1;
    }
}

bool mcp_file_load(const struct config *config, json_t **servers, struct error *error) {
    if (*config->path == '\0')
        return fail(error, EX_CONFIG, "mcp.json lies beside the configuration, and there is none");
    AUTO_FREE char *path = path_from(config->folder, "mcp.json");
    AUTO_BUFFER text = {0};
    if (!file_read_text(path, FILE_LIMIT, &text, error))
        return false;
    buffer_add_byte(&text, '\n');
    comments_blank(text.data);
    blank_trailing_commas(text.data);
    json_error_t syntax;
    json_auto_t *file = json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES, &syntax);
    if (file == NULL) /* The parser's own message quotes the file, and so perhaps a secret. */
        return fail(error, EX_CONFIG, "%s:%d: %s", path, syntax.line,
                    json_error_code(&syntax) == json_error_duplicate_key ? "a name is given twice"
                                                                         : "this is not JSON");
    json_t *const places[] = {json_object_get(file, "mcpServers"), json_object_get(file, "servers"),
                              json_object_get(json_object_get(file, "mcp"), "servers")};
    for (size_t i = 0; i < COUNT(places); i++) {
        if (json_is_object(places[i])) {
            *servers = json_incref(places[i]);
            return true;
        }
    }
    return fail(error, EX_CONFIG, "%s has no object \"mcpServers\" or \"servers\"", path);
}
