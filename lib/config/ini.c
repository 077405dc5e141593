/* Lines into sections and entries. What makes a value right for its key is in value.c. */
#include "config/ini.h"

#include "base/file.h"
#include "base/text.h"
#include "config/value.h"

#include <stdlib.h>
#include <strings.h>

#define FILE_SUFFIX "-file"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

/* A longer word is more likely a secret pasted on the wrong line than a misspelt key. */
enum { LONGEST_QUOTED_KEY = 24 };

struct parser {
    struct config *config;
    const struct section_spec *specs;
    int line;
};

void config_release(struct config *config) {
    for (size_t i = 0; i < config->count; i++) {
        struct config_section *section = &config->sections[i];
        for (size_t j = 0; j < section->count; j++) {
            free(section->entries[j].key);
            free(section->entries[j].value);
        }
        free(section->entries);
        free(section->name);
    }
    free(config->sections);
    free(config->path);
    free(config->folder);
    free(config->state);
    free(config->fault);
    *config = (struct config){0};
}

static const struct section_spec *find_spec(const struct section_spec *specs, const char *type) {
    for (; specs->type != NULL; specs++) {
        if (strcasecmp(specs->type, type) == 0)
            return specs;
    }
    return NULL;
}

static void add_section(struct parser *parser, const struct section_spec *spec, const char *name) {
    struct config *config = parser->config;
    config->sections = xresize(config->sections, config->count + 1, sizeof *config->sections);
    config->sections[config->count++] = (struct config_section){
        .spec = spec, .config = config, .name = xstrdup(name), .line = parser->line};
}

static bool unknown_section(const struct parser *parser, const char *type, struct error *error) {
    struct nearest nearest = {.word = type};
    for (const struct section_spec *spec = parser->specs; spec->type != NULL; spec++) {
        if (*spec->type != '\0')
            nearest_offer(&nearest, spec->type);
    }
    return fail(error, EX_CONFIG, "unknown section [%s]; the nearest is [%s]", type, nearest.best);
}

static bool parse_heading(struct parser *parser, char *line, struct error *error) {
    char *close = strchr(line, ']');
    if (close == NULL || strchr("#;", *text_trim(close + 1)) == NULL)
        return fail(error, EX_CONFIG, "a heading is [TYPE] or [TYPE NAME], alone on its line");
    *close = '\0';
    char *type = text_trim(line + 1), *name = type + strcspn(type, " \t");
    if (*name != '\0')
        *name++ = '\0';
    name = value_unquote(text_trim(name));

    const struct section_spec *spec = *type != '\0' ? find_spec(parser->specs, type) : NULL;
    if (spec == NULL)
        return unknown_section(parser, type, error);
    if (spec->named != (*name != '\0'))
        return fail(error, EX_CONFIG, "this heading is written [%s%s]", spec->type,
                    spec->named ? " NAME" : "");
    if (name[strspn(name, NAME_CHARACTERS)] != '\0')
        return fail(error, EX_CONFIG, "the name \"%s\" may hold only letters, digits and _ . -",
                    name);
    const struct config_section *earlier = config_find(parser->config, spec->type, name);
    if (earlier != NULL)
        return fail(error, EX_CONFIG, "this section is already on line %d", earlier->line);
    add_section(parser, spec, name);
    return true;
}

/* Finds a key's row, and leaves key as it is stored: in the row's spelling, with no "-file". */
static const struct key_spec *find_key(const struct key_spec *spec, char *key, bool *in_file) {
    for (; spec->name != NULL; spec++) {
        const size_t length = strlen(spec->name);
        if (strncasecmp(key, spec->name, length) != 0)
            continue;
        *in_file = spec->type == VALUE_SECRET && strcasecmp(key + length, FILE_SUFFIX) == 0;
        if (*in_file || (key[length] != '\0') == text_ends(spec->name, ".")) {
            memcpy(key, spec->name, length + *in_file);
            return spec;
        }
    }
    return NULL;
}

static bool unknown_key(const struct section_spec *section, const char *key, struct error *error) {
    AUTO_LIST known = {0};
    for (const struct key_spec *spec = section->keys; spec->name != NULL; spec++) {
        list_adopt(&known, xformat("%s%s", spec->name, text_ends(spec->name, ".") ? "NAME" : ""));
        if (spec->type == VALUE_SECRET)
            list_adopt(&known, xformat("%s" FILE_SUFFIX, spec->name));
    }
    struct nearest nearest = {.word = key};
    for (size_t i = 0; i < known.count; i++)
        nearest_offer(&nearest, known.items[i]);
    AUTO_FREE char *place =
        *section->type != '\0' ? xformat("in [%s]", section->type) : xstrdup("before any section");
    return fail(error, EX_CONFIG, "unknown key \"%s\" %s; the nearest is \"%s\"",
                strlen(key) <= LONGEST_QUOTED_KEY ? key : "...", place, nearest.best);
}

static bool parse_entry(struct parser *parser, char *line, struct error *error) {
    struct config *config = parser->config;
    char *equals = strchr(line, '=');
    if (equals == NULL || equals == line)
        return fail(error, EX_CONFIG, "expected KEY = VALUE, a [heading] or a # comment");
    if (config->count == 0)
        return fail(error, EX_CONFIG, "a key must come under a [heading]");
    struct config_section *section = &config->sections[config->count - 1];
    *equals = '\0';
    char *key = text_trim(line);
    bool in_file = false;
    const struct key_spec *spec = find_key(section->spec->keys, key, &in_file);
    if (spec == NULL)
        return unknown_key(section->spec, key, error);
    const struct config_entry *earlier = config_next_value(section, key, NULL);
    if (earlier != NULL && !spec->repeats)
        return fail(error, EX_CONFIG, "%s is already set on line %d", key, earlier->line);

    const struct key_spec file_spec = {.type = VALUE_PATH};
    char *value = value_read(in_file ? &file_spec : spec, equals + 1, config->folder, error);
    if (value == NULL)
        return fail_within(error, "%s%s", key, in_file ? FILE_SUFFIX : "");
    section->entries = xresize(section->entries, section->count + 1, sizeof *section->entries);
    section->entries[section->count++] = (struct config_entry){.key = xstrdup(key),
                                                               .value = value,
                                                               .line = parser->line,
                                                               .secret = spec->type == VALUE_SECRET,
                                                               .in_file = in_file};
    return true;
}

/* Takes the next line, joined to those that follow a final backslash. Returns how many it took. */
static int take_line(const char **text, struct buffer *line) {
    for (int taken = 1;; taken++) {
        const size_t length = strcspn(*text, "\r\n");
        AUTO_FREE char *copy = xstrndup(*text, length);
        *text += length;
        *text += text_starts(*text, "\r\n") ? 2 : **text != '\0';
        const char *piece = text_trim(copy);
        buffer_add_text(line, taken == 1 && strchr("#;", *piece) != NULL ? "" : piece);
        if (!text_ends(line->data, " \\") || **text == '\0')
            return taken;
        buffer_cut(line, line->length - 1);
    }
}

static bool check_required(const struct config_section *section, struct error *error) {
    for (const struct key_spec *spec = section->spec->keys; spec->name != NULL; spec++) {
        if (spec->required && config_next_value(section, spec->name, NULL) == NULL) {
            error_set(error, EX_CONFIG, "this section needs the key \"%s\"", spec->name);
            return config_blame(section, spec->name, error);
        }
    }
    return true;
}

bool config_parse(struct config *config, const char *path, const char *text,
                  const struct section_spec *specs, struct error *error) {
    config->path = xstrdup(path);
    config->folder = path_folder(path);
    struct parser parser = {.config = config, .specs = specs, .line = 1};
    if (find_spec(specs, "") != NULL)
        add_section(&parser, find_spec(specs, ""), "");
    while (*text != '\0') {
        AUTO_BUFFER line = {0};
        const int taken = take_line(&text, &line);
        if (line.length > 0 &&
            !(*line.data == '[' ? parse_heading : parse_entry)(&parser, line.data, error))
            return fail_within(error, "%s:%d", path, parser.line);
        parser.line += taken;
    }
    for (size_t i = 0; i < config->count; i++) {
        if (!check_required(&config->sections[i], error))
            return false;
    }
    return true;
}
