#include "dialect/dialect.h"

#include "base/text.h"
#include "config/keys.h"

#include <stdlib.h>
#include <strings.h>

static const unsigned char shipped_text[] = {
#include "dialect/shipped.conf.inc"
    0};

static const struct shape *usable(const struct dialects *dialects, const char *section_name) {
    for (size_t i = 0; i < dialects->count; i++) {
        const struct shape *shape = &dialects->shapes[i];
        if (shape->fault == NULL && text_is(shape->section->name, section_name))
            return shape;
    }
    return NULL;
}

static void add_shape(struct dialects *dialects, const struct config_section *section) {
    if (section != NULL && usable(dialects, section->name) == NULL)
        shape_compile(&dialects->shapes[dialects->count++], section, &dialects->shipped);
}

/* A replacement keeps the shipped section's place, or a loose one would take every payload. */
static void add_shapes(struct dialects *dialects, const struct config *config) {
    config_foreach (section, config, "dialect") {
        if (config_find(&dialects->shipped, "dialect", section->name) == NULL)
            add_shape(dialects, section);
    }
    config_foreach (section, &dialects->shipped, "dialect") {
        add_shape(dialects, config_find(config, "dialect", section->name));
        add_shape(dialects, section);
    }
}

bool dialects_load(struct dialects *dialects, const struct config *config, struct error *error) {
    if (!config_parse(&dialects->shipped, "shipped.conf", (const char *)shipped_text,
                      config_sections, error))
        return false;
    dialects->shapes = xalloc(config->count + dialects->shipped.count, sizeof *dialects->shapes);
    add_shapes(dialects, config);

    dialects->unknown = usable(dialects, DIALECT_UNKNOWN);
    return dialects->unknown != NULL ||
           fail(error, EX_SOFTWARE, "there is no dialect \"" DIALECT_UNKNOWN "\"");
}

void dialects_release(struct dialects *dialects) {
    for (size_t i = 0; i < dialects->count; i++)
        shape_release(&dialects->shapes[i]);
    free(dialects->shapes);
    config_release(&dialects->shipped);
}

bool dialect_names(const char *name, const struct shape *shape) {
    return strcasecmp(name, shape->dialect) == 0 || strcasecmp(name, shape->section->name) == 0;
}

bool dialect_check(const struct dialects *dialects, const char *name, struct error *error) {
    bool exists = false;
    for (size_t i = 0; i < dialects->count; i++) {
        const struct shape *shape = &dialects->shapes[i];
        if (!dialect_names(name, shape))
            continue;
        if (shape->fault != NULL)
            return fail(error, EX_CONFIG, "the dialect \"%s\" is broken: %s", name, shape->fault);
        exists = true;
    }
    if (exists)
        return true;
    struct nearest nearest = {.word = name};
    for (size_t i = 0; i < dialects->count; i++)
        nearest_offer(&nearest, dialects->shapes[i].dialect);
    return fail(error, EX_USAGE, "there is no dialect \"%s\"; the nearest is \"%s\"", name,
                nearest.best);
}

bool dialect_takes_text(const struct dialects *dialects, const char *name) {
    for (size_t i = 0; i < dialects->count; i++) {
        const struct shape *shape = &dialects->shapes[i];
        if (dialect_names(name, shape) && shape->format == FORMAT_TEXT)
            return true;
    }
    return false;
}
