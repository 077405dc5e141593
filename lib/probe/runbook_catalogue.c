/*
 * Runbooks as reading matter. A model can ask only for what the catalogue lists, and that is never
 * a link or a hidden file, so nothing outside a runbook's folder can be reached through it.
 */
#include "probe/runbook.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/front.h"
#include "base/text.h"
#include "base/utf8.h"
#include "probe/shelf.h"
#include "json/field.h"

#include <fnmatch.h>
#include <sys/stat.h>

enum { MOST_FILES = 100, MOST_FOLDERS = 100, FILE_LIMIT = 256 * 1024 };

/* Some of its words were a model's, so no later model is given them as method. */
#define DISTILLED "Recognises one known cause by itself. There is nothing in it to read."

static bool is_withheld(const char *name) {
    static const char *const patterns[] = {"SKILL.md", "*.key", "*.pem",  "*.token",
                                           "*.secret", "*.env", "secrets"};
    for (size_t i = 0; i < COUNT(patterns); i++) {
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    }
    return false;
}

static bool read_if_text(const char *path, struct buffer *text, struct error *error) {
    return file_read_text(path, FILE_LIMIT, text, error) &&
           (strlen(buffer_text(text)) == text->length ||
            fail(error, EX_DATAERR, "%s is not text", path));
}

/* Lists the text files under a folder, shallowest first, and adds their digests to contents. */
static void gather_files(const char *root, struct list *files, struct buffer *contents) {
    AUTO_LIST folders = {0};
    list_add(&folders, "");
    for (size_t i = 0; i < folders.count && i < MOST_FOLDERS; i++) {
        AUTO_FREE char *folder = path_from(root, folders.items[i]);
        AUTO_LIST names = {0};
        folder_list(folder, &names);
        for (size_t j = 0; j < names.count && files->count < MOST_FILES; j++) {
            AUTO_FREE char *path = path_from(folder, names.items[j]);
            AUTO_BUFFER text = {0};
            struct stat status;
            struct error ignored;
            if (is_withheld(names.items[j]) || lstat(path, &status) != 0)
                continue;
            if (S_ISDIR(status.st_mode))
                list_adopt(&folders, xformat("%s%s/", folders.items[i], names.items[j]));
            if (!S_ISREG(status.st_mode) || !read_if_text(path, &text, &ignored))
                continue;
            list_adopt(files, xformat("%s%s", folders.items[i], names.items[j]));
            buffer_add_text(
                contents,
                digest_hex(digest_of_pair(files->items[files->count - 1], text.data)).text);
        }
    }
}

static json_t *describe(const char *name, const char *path, bool own) {
    AUTO_BUFFER markdown = {0};
    AUTO_BUFFER contents = {0};
    AUTO_RUNBOOK runbook = {0};
    AUTO_LIST files = {0};
    AUTO_FREE char *folder = path_folder(path);
    struct error fault, ignored;
    const bool sound = file_read_text(path, RUNBOOK_LIMIT, &markdown, &fault) &&
                       runbook_parse(&runbook, path, markdown.data, &fault);
    config_foreach (check, &runbook.rules, "check") {
        if (sound && config_text(check, "script", NULL) != NULL)
            runbook_read_script(&runbook.rules, config_text(check, "script", ""), &contents,
                                &ignored);
    }
    gather_files(folder, &files, &contents);
    const char *text = buffer_text(&markdown);
    /* Not by its rules, so that one that a slip has broken is withheld too. */
    const bool distilled = runbook_diagnosis(&runbook) != NULL || strstr(text, "\n[diagnosis]");
    const struct config_section *top = config_find(&runbook.rules, "", "");
    AUTO_FREE char *description = front_text(text, "description");
    return json_pack("{s:o, s:o, s:o, s:s, s:o, s:o, s:s, s:b, s:o}", "name", tree_string(name),
                     "description", tree_string(description != NULL ? description : ""), "text",
                     tree_string(distilled ? DISTILLED : text), "digest",
                     digest_hex(digest_of_pair(text, buffer_text(&contents))).text, "path",
                     tree_string(path), "files", tree_from_list(&files), "origin",
                     distilled ? "distilled"
                     : own     ? "own"
                               : "shipped",
                     "rules", runbook.rules.count > 1 || (top != NULL && top->count > 0), "fault",
                     tree_string(sound ? NULL : fault.message));
}

json_t *runbook_catalogue(const struct config *config) {
    AUTO_SHELF shelf = {0};
    shelf_fill(&shelf, config);
    json_t *catalogue = json_array();
    for (size_t i = 0; i < shelf.paths.count; i++)
        json_array_append_new(catalogue,
                              describe(shelf.names.items[i], shelf.paths.items[i], i < shelf.own));
    return catalogue;
}

static const char *past_line(const char *text) {
    text = strchrnul(text, '\n');
    return text + (*text != '\0');
}

static void add_page(struct buffer *out, const char *text, int64_t from, size_t limit) {
    int64_t line = 1;
    for (; line < from && *text != '\0'; line++)
        text = past_line(text);
    const char *end = text;
    for (; *end != '\0' && (end == text || (size_t)(past_line(end) - text) <= limit); line++)
        end = past_line(end);
    utf8_add_repaired(out, text, (size_t)(end - text));
    if (*end != '\0')
        buffer_printf(out, "[There is more: ask again with \"from\": %lld.]\n", (long long)line);
}

static bool page_file(const json_t *runbook, const char *file, int64_t from, size_t limit,
                      struct buffer *out, struct error *error) {
    AUTO_LIST files = {0};
    tree_to_list(json_object_get(runbook, "files"), &files);
    AUTO_FREE char *listed = list_join(&files, ", ");
    if (*file == '\0' || text_is(file, "SKILL.md")) {
        if (files.count > 0 && from <= 1)
            buffer_printf(out, "[Its other files, to be read with \"file\" but never run: %s]\n",
                          listed);
        add_page(out, field_text(runbook, "text"), from,
                 out->length < limit / 2 ? limit - out->length : limit / 2);
        return true;
    }
    if (!list_has(&files, file))
        return fail(error, EX_NOINPUT, "that runbook offers no such file; it has: %s",
                    files.count > 0 ? listed : "none");
    AUTO_FREE char *folder = path_folder(field_text(runbook, "path"));
    AUTO_FREE char *path = path_from(folder, file);
    AUTO_BUFFER text = {0};
    if (!read_if_text(path, &text, error))
        return false;
    add_page(out, text.data, from, limit);
    return true;
}

bool runbook_page(const json_t *catalogue, const char *name, const char *file, int64_t from,
                  size_t limit, struct buffer *out, struct error *error) {
    const json_t *runbook;
    size_t i;
    json_array_foreach (catalogue, i, runbook) {
        if (field_is(runbook, "name", name))
            return page_file(runbook, file + (text_starts(file, "./") ? 2 : 0), from,
                             limit - limit / 16, out, error); /* Room to say that there is more. */
    }
    return fail(error, EX_NOINPUT, "there is no such runbook; your instructions list them");
}
