#include "danger/patch.h"

#include "base/text.h"

static const char *const envelope_leads[] = {
    "*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"};
static const char *const diff_leads[] = {"+++ ", "--- ", "rename from ", "rename to ", "copy to "};

static void add_path(struct list *paths, const char *text, bool is_diff) {
    AUTO_FREE char *copy = xstrndup(text, strcspn(text, is_diff ? "\t\n" : "\n"));
    char *path = text_trim(copy);
    if (is_diff && *path == '"')
        *strchrnul(++path, '"') = '\0';
    if (is_diff && (text_starts(path, "a/") || text_starts(path, "b/")))
        path += 2;
    if (*path != '\0' && !text_is(path, "/dev/null") && !list_has(paths, path))
        list_add(paths, path);
}

void patch_paths(const char *patch, struct list *paths) {
    const bool is_diff = !text_starts(patch + strspn(patch, " \t\r\n"), "*** Begin Patch");
    for (const char *line = patch; *line != '\0'; line += *line == '\n') {
        const char *trimmed = line + strspn(line, " \t");
        for (size_t i = 0; i < COUNT(envelope_leads); i++) {
            if (text_starts(trimmed, envelope_leads[i]))
                add_path(paths, trimmed + strlen(envelope_leads[i]), false);
        }
        for (size_t i = 0; is_diff && i < COUNT(diff_leads); i++) {
            if (text_starts(line, diff_leads[i]))
                add_path(paths, line + strlen(diff_leads[i]), true);
        }
        line += strcspn(line, "\n");
    }
}
