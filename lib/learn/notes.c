#include "learn/learn.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "json/field.h"

#include <unistd.h>

enum { NOTES_LIMIT = 64 * 1024 };

static const unsigned char shipped_methodology[] = {
#include "learn/methodology.md.inc"
    0};

/* Adds NAME.md from beside the configuration under a heading, or else the given text. */
static void add_notes(struct inquiry *inquiry, struct buffer *out, json_t *digests,
                      const char *name, const char *heading, const char *absent) {
    AUTO_FREE char *file = xformat("%s.md", name);
    AUTO_FREE char *path = path_from(inquiry->config->folder, file);
    AUTO_BUFFER own = {0};
    struct error error;
    const bool exists = access(path, F_OK) == 0;
    const bool read = exists && file_read_text(path, NOTES_LIMIT, &own, &error);
    if (exists && !read)
        tree_append(inquiry->unknown, "What the team's %s says: %s.", name, error.message);
    const char *text = read ? buffer_text(&own) : absent;
    AUTO_FREE char *clean = redact(&inquiry->redactor, text, NOTES_LIMIT);
    field_set_text(digests, name,
                   *text != '\0' ? digest_hex(digest_of(text, strlen(text))).text : NULL);
    if (*clean != '\0')
        buffer_printf(out, "\n# %s\n\n%s\n", heading, text_trim(clean));
}

void learn_add_notes(struct inquiry *inquiry, const char *role, size_t limit, struct buffer *system,
                     json_t *digests) {
    (void)limit;
    if (role != NULL)
        return;
    add_notes(inquiry, system, digests, "methodology", "Method", (const char *)shipped_methodology);
    add_notes(inquiry, system, digests, "memory", "What the team says of its systems", "");
}
