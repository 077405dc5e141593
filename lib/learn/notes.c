#include "learn/notes.h"

#include "base/file.h"
#include "base/text.h"
#include "learn/revision.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

static const unsigned char shipped_methodology[] = {
#include "learn/methodology.md.inc"
    0};

char *notes_memory_path(const struct config *config, const char *role) {
    AUTO_FREE char *name =
        role != NULL && *role != '\0' ? xformat("memory/%s.md", role) : xstrdup("memory.md");
    return path_from(config->folder, name);
}

static bool read_or(const char *path, const char *absent, struct buffer *text,
                    struct error *error) {
    if (access(path, F_OK) == 0 || errno == EACCES)
        return file_read_text(path, NOTES_LIMIT, text, error);
    buffer_add_text(text, absent);
    return true;
}

bool notes_read_memory(const struct config *config, const char *role, struct buffer *text,
                       struct error *error) {
    if (role != NULL && *role != '\0' && !revision_name_is_fit(role))
        return fail(error, EX_DATAERR, "\"%s\" cannot be the name of a role", role);
    AUTO_FREE char *path = notes_memory_path(config, role);
    return read_or(path, "", text, error);
}

bool notes_read_methodology(const struct config *config, struct buffer *text, struct error *error) {
    AUTO_FREE char *path = path_from(config->folder, "methodology.md");
    return read_or(path, (const char *)shipped_methodology, text, error);
}

char *notes_gist(const char *line) {
    struct buffer gist = {0};
    for (const unsigned char *at = (const unsigned char *)line; *at != '\0'; at++) {
        if (isalnum(*at) || *at > 127)
            buffer_add_byte(&gist, (char)tolower(*at));
    }
    return buffer_detach(&gist);
}

bool notes_hold(const char *memory, const char *line) {
    AUTO_FREE char *wanted = notes_gist(line);
    AUTO_LIST lines = {0};
    list_split(&lines, memory, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_FREE char *gist = notes_gist(lines.items[i]);
        if (text_is(gist, wanted))
            return true;
    }
    return false;
}
