#include "mcp/entry.h"

#include "base/file.h"
#include "base/text.h"
#include "config/value.h"
#include "http/request.h"
#include "secret/name.h"
#include "json/field.h"

#include <stdlib.h>
#include <unistd.h>

void mcp_entry_release(struct mcp_entry *entry) {
    free(entry->url);
    free(entry->folder);
    list_release(&entry->headers);
    list_release(&entry->argv);
    list_release(&entry->environment);
}

/* A path, a plain address or a lower-case word: redacting those would blank out evidence. */
static bool is_ordinary(const char *value) {
    return *value == '/' || (strstr(value, "://") != NULL && strpbrk(value, "@?") == NULL) ||
           value[strspn(value, "abcdefghijklmnopqrstuvwxyz-_.,")] == '\0';
}

static bool names_secret(const char *name, const char *value) {
    return secret_name_is(name) && !text_is(name, "PWD") &&
           !(*value == '/' && access(value, F_OK) == 0);
}

/* Also as it would stand in JSON, which is how servers mostly answer. */
static void learn_secret(const struct mcp_entry *entry, const char *secret) {
    json_auto_t *string = tree_string(secret);
    AUTO_FREE char *quoted = tree_text(string);
    list_add(&entry->redactor->secrets, secret);
    if (strchr(quoted, '\\') != NULL)
        list_add_part(&entry->redactor->secrets, quoted + 1, strlen(quoted) - 2);
}

static void consider(const struct mcp_entry *entry, const char *name, const char *value) {
    if (names_secret(name, value) || !is_ordinary(value))
        learn_secret(entry, value);
}

static const char *look_up(const struct mcp_entry *entry, const char *name) {
    AUTO_FREE char *prefix = xformat("%s=", name);
    for (size_t i = entry->environment.count; i > 0; i--) {
        if (text_starts(entry->environment.items[i - 1], prefix))
            return entry->environment.items[i - 1] + strlen(prefix);
    }
    return text_is(name, "workspaceFolder") ? entry->config->folder
                                            : getenv(text_is(name, "userHome") ? "HOME" : name);
}

static bool add_variable(const struct mcp_entry *entry, char *name, bool is_private,
                         struct buffer *out, struct error *error) {
    char *fallback = strstr(name, ":-");
    if (fallback != NULL)
        *fallback = '\0';
    if (text_starts(name, "input:"))
        return fail(error, EX_CONFIG, "${%s} asks a person to type; use ${VARIABLE}", name);
    name += text_starts(name, "env:") ? strlen("env:") : 0;
    const char *value = look_up(entry, name);
    if ((value == NULL || *value == '\0') && fallback == NULL)
        return fail(error, EX_CONFIG, "${%s} is not set; \"env-file\" in [mcp %s] can give it",
                    name, entry->name);
    value = value != NULL && *value != '\0' ? value : fallback + 2;
    if (names_secret(name, value) || (is_private && !is_ordinary(value)))
        learn_secret(entry, value);
    buffer_add_text(out, value);
    return true;
}

/* The caller frees the result; NULL is failure. */
static char *expand(const struct mcp_entry *entry, const json_t *written, bool is_private,
                    struct error *error) {
    if (written == NULL || json_is_object(written) || json_is_array(written) ||
        json_is_null(written)) {
        error_set(error, EX_CONFIG, "mcp.json has something else where a string belongs");
        return NULL;
    }
    if (!json_is_string(written))
        return tree_text(written);
    AUTO_BUFFER out = {0};
    const char *text = json_string_value(written);
    for (const char *open, *close;
         (open = strstr(text, "${")) != NULL && (close = strchr(open, '}')) != NULL;
         text = close + 1) {
        AUTO_FREE char *name = xstrndup(open + 2, (size_t)(close - open - 2));
        buffer_add(&out, text, (size_t)(open - text));
        if (!add_variable(entry, name, is_private, &out, error))
            return NULL;
    }
    buffer_add_text(&out, text);
    return buffer_detach(&out);
}

static bool read_section(struct mcp_entry *entry, struct error *error) {
    AUTO_LIST texts = {0};
    AUTO_LIST lines = {0};
    if (!config_secrets(entry->section, "env", &texts, error))
        return false;
    for (size_t i = 0; i < texts.count; i++)
        list_split(&lines, texts.items[i], "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *line = lines.items[i], *equals = strchr(line, '=');
        if (*line == '#')
            continue;
        if (equals == NULL || equals == line) {
            error_set(error, EX_CONFIG, "env: write NAME=value, one to a line");
            return config_blame(entry->section, "env", error);
        }
        *equals = '\0';
        const char *name = text_trim(line + (text_starts(line, "export ") ? strlen("export ") : 0));
        const char *value = value_unquote(text_trim(equals + 1));
        consider(entry, name, value);
        list_adopt(&entry->environment, xformat("%s=%s", name, value));
    }
    return true;
}

static bool read_environment(struct mcp_entry *entry, json_t *variables, struct error *error) {
    const char *name;
    json_t *written;
    json_object_foreach (variables, name, written) {
        AUTO_FREE char *value = expand(entry, written, true, error);
        if (value == NULL)
            return false;
        consider(entry, name, value);
        list_adopt(&entry->environment, xformat("%s=%s", name, value));
    }
    return true;
}

static bool read_headers(struct mcp_entry *entry, json_t *headers, struct error *error) {
    const char *name;
    json_t *written;
    json_object_foreach (headers, name, written) {
        AUTO_FREE char *expanded = expand(entry, written, true, error);
        if (expanded == NULL)
            return false;
        const char *value = text_trim(expanded), *last_word = strrchr(value, ' ');
        if (!http_is_token(name) || strpbrk(value, "\r\n") != NULL)
            return fail(error, EX_CONFIG, "a header has a bad name, or more than one line");
        consider(entry, name, last_word != NULL ? last_word + 1 : value);
        list_adopt(&entry->headers, xformat("%s: %s", name, value));
    }
    return true;
}

/* Anyone on the host can read a command line. The path of a secret is not one. */
static bool check_command(const struct mcp_entry *entry, struct error *error) {
    AUTO_BUFFER line = {0};
    for (size_t i = 0; i < entry->argv.count; i++) {
        const char *word = entry->argv.items[i];
        buffer_printf(&line, "%s ", *word == '/' || strstr(word, "=/") != NULL ? "\n" : word);
    }
    AUTO_FREE char *clean = redact(entry->redactor, buffer_text(&line), SIZE_MAX / 2);
    return text_is(clean, buffer_text(&line)) ||
           fail(error, EX_CONFIG,
                "its \"args\" hold a secret, which every user could read; move it to \"env\"");
}

static bool read_command(struct mcp_entry *entry, json_t *written, struct error *error) {
    json_t *arguments = json_object_get(written, "args"), *folder = json_object_get(written, "cwd");
    if (*field_text(written, "command") == '\0')
        return fail(error, EX_CONFIG, "mcp.json gives it neither a \"command\" nor a \"url\"");
    if (arguments != NULL && !json_is_array(arguments) && !json_is_null(arguments))
        return fail(error, EX_CONFIG, "its \"args\" are not an array");
    json_auto_t *words = json_pack("[O]", json_object_get(written, "command"));
    json_array_extend(words, arguments);
    for (size_t i = 0; i < json_array_size(words); i++) {
        AUTO_FREE char *word = expand(entry, json_array_get(words, i), false, error);
        if (word == NULL)
            return false;
        list_adopt(&entry->argv, i == 0 && strchr(word, '/') != NULL
                                     ? path_from(entry->config->folder, word)
                                     : xstrdup(word));
    }
    AUTO_FREE char *start = json_is_string(folder) ? expand(entry, folder, false, error) : NULL;
    if (start != NULL)
        entry->folder = path_from(entry->config->folder, start);
    return (start != NULL || !json_is_string(folder)) &&
           read_environment(entry, json_object_get(written, "env"), error) &&
           check_command(entry, error);
}

static bool read_address(struct mcp_entry *entry, const json_t *url, json_t *written,
                         struct error *error) {
    if (field_is(written, "type", "sse"))
        return fail(error, EX_CONFIG,
                    "the old \"sse\" transport is not spoken; give the server's streamable HTTP "
                    "address, which often ends in /mcp");
    if ((entry->url = expand(entry, url, true, error)) == NULL)
        return false;
    if (!text_starts(entry->url, "http://") && !text_starts(entry->url, "https://"))
        return fail(error, EX_CONFIG, "its \"url\" begins with neither http:// nor https://");
    return read_headers(entry, json_object_get(written, "headers"), error);
}

bool mcp_entry_read(struct mcp_entry *entry, json_t *written, struct error *error) {
    static const char *const addresses[] = {"url", "httpUrl", "serverUrl"};
    if (written == NULL)
        return fail(error, EX_CONFIG, "mcp.json has no server of that name");
    if (json_is_true(json_object_get(written, "disabled")))
        return fail(error, EX_CONFIG, "mcp.json marks it as disabled");
    if (!read_section(entry, error))
        return false;
    if (*field_text(written, "envFile") != '\0' && entry->environment.count == 0)
        return fail(error, EX_CONFIG,
                    "its \"envFile\" is not read; name that file as \"env-file\" in [mcp %s]",
                    entry->name);
    for (size_t i = 0; i < COUNT(addresses); i++) {
        if (*field_text(written, addresses[i]) != '\0')
            return read_address(entry, json_object_get(written, addresses[i]), written, error);
    }
    return read_command(entry, written, error);
}
