#include "wiring/settings.h"

#include "base/file.h"
#include "base/replace.h"
#include "base/text.h"
#include "base/utf8.h"
#include "json/comments.h"
#include "json/field.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SPACE " \t\r\n"

enum { SETTINGS_LIMIT = 16 * 1024 * 1024 };

void settings_file_release(struct settings_file *settings) {
    free(settings->path);
    json_decref(settings->tree);
    buffer_release(&settings->text);
    buffer_release(&settings->plain);
}

static bool read_bytes(const char *path, struct buffer *text, bool *exists, struct error *error) {
    struct stat status;
    *exists = lstat(path, &status) == 0 || errno != ENOENT;
    buffer_add_text(text, "");
    if (!*exists)
        return true;
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 || fstat(file, &status) != 0)
        return fail(error, EX_NOINPUT, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > SETTINGS_LIMIT)
        return fail(error, EX_DATAERR, "%s: not a plain file of at most 16 MiB", path);
    for (ssize_t got; (got = read_into(file, text, 16384)) != 0;) {
        if (got < 0 && errno != EINTR)
            return fail(error, EX_IOERR, "%s: %s", path, strerror(errno));
    }
    return true;
}

static bool is_blank(const struct buffer *text) {
    return strspn(text->data, SPACE) == text->length;
}

static bool check_shape(const struct settings_file *settings, struct error *error) {
    json_t *hooks = json_object_get(settings->tree, "hooks");
    if (!json_is_object(settings->tree))
        return fail(error, EX_DATAERR, "%s: expected a JSON object", settings->path);
    return hooks == NULL || json_is_object(hooks) ||
           fail(error, EX_DATAERR, "%s: \"hooks\" is not an object", settings->path);
}

bool settings_read(struct settings_file *settings, const struct provider *provider,
                   const char *project, struct error *error) {
    settings->path = provider_path(provider, project);
    if (!read_bytes(settings->path, &settings->text, &settings->exists, error))
        return false;
    struct buffer *plain = &settings->plain;
    buffer_add(plain, settings->text.data, settings->text.length);
    if (text_starts(plain->data, UTF8_BOM))
        memset(plain->data, ' ', strlen(UTF8_BOM));
    if (provider->takes_comments)
        comments_blank(plain->data);
    json_error_t syntax = {0};
    settings->tree = is_blank(plain) ? json_object()
                                     : json_loadb(plain->data, plain->length,
                                                  JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &syntax);
    if (settings->tree == NULL) /* Its message goes on to quote the file, which may hold keys. */
        return fail(error, EX_DATAERR, "%s:%d: invalid JSON%s", settings->path, syntax.line,
                    json_error_code(&syntax) == json_error_duplicate_key ? ": a repeated key" : "");
    return check_shape(settings, error);
}

/* Where in the text a value ends. */
static size_t end_of(const struct settings_file *settings, const struct node *node) {
    return (size_t)(node->text - settings->plain.data) + node->length + (node->type == NODE_STRING);
}

/* With the file's own line ends, and the indent of its first member. */
static void add_hooks(struct buffer *out, const struct settings_file *settings, const json_t *hooks,
                      bool with_key) {
    const char *plain = settings->plain.data, *first = strchr(plain, '"');
    const char *line_end = strstr(plain, "\r\n") != NULL ? "\r\n" : "\n";
    const char *start = first != NULL ? memrchr(plain, '\n', (size_t)(first - plain)) : NULL;
    AUTO_FREE char *indent =
        start != NULL ? xstrndup(start + 1, strspn(start + 1, " \t")) : xstrdup("  ");
    if (with_key)
        buffer_printf(out, "%s%s\"hooks\": ", line_end, indent);
    AUTO_FREE char *dumped = json_dumps(hooks, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    for (const char *at = dumped; at != NULL && *at != '\0'; at++) {
        if (*at != '\n') {
            buffer_add_byte(out, *at);
            continue;
        }
        buffer_printf(out, "%s%s", line_end, indent);
        for (; at[1] == ' '; at++)
            buffer_add_text(out, indent);
    }
    if (first == NULL)
        buffer_add_text(out, line_end);
}

/* What stands between from and to gives way to the text. */
struct splice {
    size_t from, to;
    struct buffer text;
};

static void splice_release(struct splice *splice) {
    buffer_release(&splice->text);
}

/* A member that goes takes one comma with it: that before it, or else that after. */
static void plan_splice(struct splice *splice, const struct settings_file *settings,
                        const struct node *root, const json_t *hooks) {
    const char *plain = settings->plain.data;
    const struct node *value = node_get(root, "hooks"), *previous = NULL;
    node_foreach_member (key, root) {
        if (key + 1 == value)
            break;
        previous = key + 1;
    }
    splice->from = previous != NULL ? end_of(settings, previous) : (size_t)(root->text - plain) + 1;
    splice->to = value != NULL ? end_of(settings, value) : splice->from;
    if (json_object_size(hooks) > 0) {
        if (value != NULL)
            splice->from = (size_t)(value->text - plain);
        buffer_add_text(&splice->text, value == NULL && previous != NULL ? "," : "");
        add_hooks(&splice->text, settings, hooks, value == NULL);
    } else if (previous == NULL) {
        splice->to += strspn(plain + splice->to, SPACE);
        splice->to += plain[splice->to] == ',';
    }
}

static bool write_spliced(const struct settings_file *settings, const struct splice *splice,
                          struct error *error) {
    const struct buffer *text = &settings->text;
    if (memcmp(text->data + splice->from, settings->plain.data + splice->from,
               splice->to - splice->from) != 0)
        return fail(error, EX_DATAERR, "%s: a comment in or beside \"hooks\" would be lost",
                    settings->path);
    AUTO_BUFFER fresh = {0};
    buffer_add(&fresh, text->data, splice->from);
    buffer_add_text(&fresh, buffer_text(&splice->text));
    buffer_add(&fresh, text->data + splice->to, text->length - splice->to);

    /* The agent writes this file too, and takes no lock that we could share. */
    AUTO_BUFFER now = {0};
    bool exists;
    if (!read_bytes(settings->path, &now, &exists, error))
        return false;
    if (!text_is(now.data, text->data))
        return fail(error, EX_TEMPFAIL, "%s: it has just changed; try again", settings->path);
    return file_replace(settings->path, &fresh, error);
}

bool settings_write(const struct settings_file *settings, const json_t *hooks,
                    struct error *error) {
    AUTO(splice_release) struct splice splice = {0};
    if (is_blank(&settings->plain)) {
        splice.from = splice.to = settings->text.length;
        buffer_add_text(&splice.text,
                        splice.from == 0 || text_ends(settings->text.data, "\n") ? "{" : "\n{");
        add_hooks(&splice.text, settings, hooks, true);
        buffer_add_text(&splice.text, "}\n");
        return write_spliced(settings, &splice, error);
    }
    AUTO_SCANNER scanner = {0};
    const char *fault = scan_whole(&scanner, settings->plain.data, settings->plain.length);
    if (fault != NULL)
        return fail(error, EX_DATAERR, "%s: %s", settings->path, fault);
    plan_splice(&splice, settings, scanner.nodes, hooks);
    return write_spliced(settings, &splice, error);
}

const json_t *settings_guard(const struct settings_file *settings, const char *event,
                             const char **matcher) {
    const json_t *groups = json_object_get(json_object_get(settings->tree, "hooks"), event);
    const json_t *group, *handler;
    size_t i, j;
    json_array_foreach (groups, i, group) {
        json_array_foreach (json_object_get(group, "hooks"), j, handler) {
            AUTO_FREE char *program = command_guard_path(field_text(handler, "command"));
            *matcher = field_text(group, "matcher");
            if (program != NULL)
                return handler;
        }
    }
    return NULL;
}
