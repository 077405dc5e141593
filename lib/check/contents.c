#include "check/contents.h"

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* What Git LFS stores in a file's place is not the file's text. */
#define LFS_POINTER "version https://git-lfs.github.com/spec/"

enum { SNIFFED = 8000 /* As git does. */, CHUNK = 64 * 1024 };
enum { LONGEST_SHEBANG = 256, LONGEST_POINTER = 1024 };

/* Returns whether there were that many bytes. */
static bool read_text(FILE *from, struct contents *contents) {
    struct buffer *text = &contents->text;
    const size_t kept = contents->size < CONTENTS_LIMIT ? (size_t)contents->size : CONTENTS_LIMIT;
    buffer_cut(text, fread(buffer_room(text, kept), 1, kept, from));
    const bool is_whole = text->length == kept;
    size_t mark_size;
    encoding_detect(text->data, text->length, &mark_size);
    contents->had_mark = mark_size > 0;
    if (contents->had_mark)
        utf8_convert(text);
    contents->is_binary =
        (text->length < LONGEST_POINTER && text_starts(buffer_text(text), LFS_POINTER)) ||
        memchr(buffer_text(text), '\0', text->length < SNIFFED ? text->length : SNIFFED) != NULL;
    return is_whole;
}

static void read_file(const char *folder, struct contents *contents) {
    AUTO_FREE char *path = path_from(folder, contents->change->path);
    FILE *file = fopen(path, "re");
    struct stat status;
    if (file == NULL || fstat(fileno(file), &status) != 0) {
        contents->fault = errno;
    } else {
        contents->size = status.st_size;
        contents->fault = read_text(file, contents) ? 0 : EIO;
    }
    if (file != NULL)
        fclose(file);
}

/* "ID blob SIZE", a newline, the bytes and a newline; or "ID missing". */
static void read_blob(FILE *batch, struct contents *contents) {
    char line[CHUNK];
    const char *size = fgets(line, sizeof line, batch) != NULL ? strstr(line, " blob ") : NULL;
    contents->size = size != NULL ? strtoll(size + strlen(" blob "), NULL, 10) : 0;
    if (size == NULL || !read_text(batch, contents)) {
        contents->fault = size == NULL ? ENOENT : EIO;
        return;
    }
    size_t left = 1 + (contents->size > CONTENTS_LIMIT ? contents->size - CONTENTS_LIMIT : 0);
    for (size_t got = 1; left > 0 && got > 0; left -= got)
        got = fread(line, 1, left < sizeof line ? left : sizeof line, batch);
}

bool contents_each(const struct selection *selection,
                   void (*visit)(const struct contents *contents, void *context), void *context,
                   struct error *error) {
    const bool is_stored = selection->changes->place == CHANGES_IN_INDEX && selection->count > 0;
    AUTO_BUFFER blobs = {0};
    struct git_stream batch = {0};
    for (size_t i = 0; i < selection->count && is_stored; i++)
        buffer_printf(&blobs, "%s\n", selection->files[i]->blob);
    if (is_stored && !git_open(&batch, GIT("cat-file", "--batch", "--buffer"), &blobs, error))
        return false;
    for (size_t i = 0; i < selection->count; i++) {
        struct contents contents = {.change = selection->files[i]};
        if (is_stored)
            read_blob(batch.output, &contents);
        else
            read_file(selection->changes->folder, &contents);
        visit(&contents, context);
        buffer_release(&contents.text);
    }
    return !is_stored || git_close(&batch, error);
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static void note_interpreter(const struct contents *contents, void *context) {
    struct changes *changes = context;
    const char *text = buffer_text(&contents->text);
    if (!text_starts(text, "#!"))
        return;
    AUTO_FREE char *line = xstrndup(text + 2, strnlen(text + 2, LONGEST_SHEBANG));
    AUTO_LIST words = {0};
    line[strcspn(line, "\r\n")] = '\0';
    list_split(&words, line, " \t");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (text_is(last_part(word), "env") || *word == '-' || strchr(word, '=') != NULL)
            continue;
        changes->all[contents->change - changes->all].interpreter = xstrdup(last_part(word));
        return;
    }
}

static bool find_interpreters(struct changes *changes, struct error *error) {
    AUTO_SELECTION bare = {.changes = changes,
                           .files = xalloc(changes->count + 1, sizeof(struct change *))};
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->all[i];
        if (change->type != CHANGE_OTHER && strchr(last_part(change->path) + 1, '.') == NULL)
            bare.files[bare.count++] = change;
    }
    return contents_each(&bare, note_interpreter, changes, error);
}

bool contents_find_interpreters(struct changes *changes, struct error *error) {
    return find_interpreters(changes, error) &&
           (changes->earlier == NULL || find_interpreters(changes->earlier, error));
}
