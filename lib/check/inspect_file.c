/* The built-in checks that take a file as a whole. */
#include "check/inspection.h"

#include "base/text.h"
#include "base/utf8.h"
#include "check/checklist.h"

#include <ctype.h>

/* Files that are named .json, and whose readers take comments. */
#define JSON_WITH_COMMENTS                                                                         \
    "tsconfig*.json jsconfig*.json .vscode/ devcontainer.json .devcontainer.json .eslintrc.json"

/* These are often executable, and are run by their names. */
#define WINDOWS_SCRIPTS ".bat .cmd .ps1"

enum { LABEL_REACH = 32, BODY_REACH = 400, SHORTEST_BODY = 32 };

void inspect_size(struct inspection *inspection) {
    const int64_t limit = group_max_size(inspection->group);
    if (inspection->file->size > limit && !inspection->file->change->is_in_lfs)
        inspection_report(inspection, NULL, "the file has %lld bytes, and the limit is %lld",
                          (long long)inspection->file->size, (long long)limit);
}

static size_t within(const char *at, const char *end, size_t reach) {
    return (size_t)(end - at) < reach ? (size_t)(end - at) : reach;
}

/* Code and manuals name a key's first line too, but no run of base64 follows it there. */
static bool has_body(const char *at, const char *end) {
    size_t run = 0;
    for (end = at + within(at, end, BODY_REACH); at < end && run < SHORTEST_BODY; at++)
        run = isalnum((unsigned char)*at) || *at == '+' || *at == '/' ? run + 1 : 0;
    return run == SHORTEST_BODY;
}

static const struct key_form {
    const char *opening;
    const char *label; /* Which follows it closely. */
} key_forms[] = {
    {"-----BEGIN ", "PRIVATE KEY"}, {"-----BEGIN OpenVPN ", "Static key"},
    {"---- BEGIN ", "PRIVATE KEY"}, {"PuTTY-User-Key-File-", ": "},
    {"AGE-SECRET-KEY-", "1"},
};

static const char *find_key(const struct key_form *form, const char *at, const char *end) {
    const size_t size = strlen(form->opening);
    for (; (at = memmem(at, (size_t)(end - at), form->opening, size)) != NULL; at += size) {
        if (memmem(at + size, within(at + size, end, LABEL_REACH), form->label,
                   strlen(form->label)) != NULL &&
            has_body(at + size, end))
            return at;
    }
    return NULL;
}

void inspect_keys(struct inspection *inspection) {
    for (size_t i = 0; i < COUNT(key_forms); i++) {
        for (const char *at = inspection->text;
             (at = find_key(&key_forms[i], at, inspection->end)) != NULL; at++)
            inspection_report(inspection, at, "a private key begins here");
    }
}

bool contents_hold_key(const struct contents *file) {
    const char *text = buffer_text(&file->text);
    for (size_t i = 0; i < COUNT(key_forms); i++) {
        if (find_key(&key_forms[i], text, text + file->text.length) != NULL)
            return true;
    }
    return false;
}

/* What a #! line names; NULL if there is no such line. */
static const char *program_of(const char *text) {
    return text_starts(text, "#!") ? text + 2 + strspn(text + 2, " \t") : NULL;
}

/* Here a byte order mark or a carriage return is a fault, since the kernel forgives neither. */
void inspect_shebang(struct inspection *inspection) {
    const struct change *change = inspection->file->change;
    const char *extension = strrchr(change->path, '.');
    if (change->type != CHANGE_EXECUTABLE ||
        (extension != NULL && text_among(extension, WINDOWS_SCRIPTS)))
        return;
    const char *text = inspection->text, *program = program_of(text);
    const char *line_end = text + strcspn(text, "\r\n");
    if (program == NULL) {
        inspection->advice = "Add one, or run chmod -x on it and stage it again.";
        inspection_report(inspection, text, "it is executable, but has no #! line");
    } else if (inspection->file->had_mark) {
        inspection_report(inspection, text, "a byte order mark hides the #! line from the kernel");
    } else if (*program != '/') {
        inspection_report(inspection, program, "the #! line needs an absolute path");
    } else if (*line_end == '\r') {
        inspection_report(inspection, line_end,
                          "the #! line ends in CRLF, so its program will not be found");
    }
}

/* With no slash it is something else, such as Rust's #![attribute]. */
void inspect_execute_bit(struct inspection *inspection) {
    const char *program = program_of(inspection->text);
    if (program != NULL && *program == '/' && inspection->file->change->type != CHANGE_EXECUTABLE)
        inspection_report(inspection, inspection->text, "it has a #! line, but is not executable");
}

/* The first byte that may not stand in a string, which the scanner notes but does not place. */
static const char *find_loose(const struct scanner *scanner) {
    for (const struct node *node = scanner->nodes; node < scanner->nodes + scanner->count; node++) {
        for (size_t at = 0, size = 0; node->type == NODE_STRING && at < node->length; at += size) {
            uint32_t character = 0;
            size = utf8_read(node->text + at, node->length - at, &character);
            if (size == 0 || character < ' ')
                return node->text + at;
        }
    }
    return NULL;
}

void inspect_json(struct inspection *inspection) {
    const char *path = inspection->file->change->path;
    if (!text_ends(path, ".json"))
        return;
    AUTO_LIST exempt = {0};
    AUTO_SCANNER scanner = {0};
    list_split(&exempt, JSON_WITH_COMMENTS, " ");
    const size_t length = inspection->file->text.length;
    const char *fault = scan_whole(&scanner, inspection->text, length);
    if (fault == NULL || globs_fit(&exempt, path))
        return;
    const char *loose = scanner.loose ? find_loose(&scanner) : NULL;
    inspection_report(inspection, loose != NULL ? loose : inspection->text + scanner.used, "%s",
                      fault);
}
