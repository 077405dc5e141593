#include "board/template.h"

#include "base/text.h"
#include "board/asset.h"
#include "board/phrase.h"
#include "json/field.h"

#include <stdio.h>

enum { TAG_LIMIT = 160 };

struct scope {
    struct buffer *out; /* NULL while passing over a branch that is not taken. */
    const json_t *root;
    const json_t *here;
};

/* Its first word, its second, and all the rest. */
struct tag {
    char text[TAG_LIMIT];
    const char *first, *second, *rest;
};

struct cursor {
    const char *at;
    bool at_else; /* What ended the last stretch. */
};

static void render_stretch(struct scope scope, struct cursor *cursor);

static char *cut_word(char *text) {
    char *end = text + strcspn(text, " ");
    if (*end != '\0')
        *end++ = '\0';
    return end;
}

/* Copies what comes before the next tag, and reads that. False at the end of the text. */
static bool advance(struct scope scope, struct cursor *cursor, struct tag *tag) {
    const char *open = strstr(cursor->at, "{{");
    const char *close = open != NULL ? strstr(open, "}}") : NULL;
    const size_t plain = close != NULL ? (size_t)(open - cursor->at) : strlen(cursor->at);
    if (scope.out != NULL)
        buffer_add(scope.out, cursor->at, plain);
    cursor->at = close != NULL ? close + 2 : cursor->at + plain;
    if (close == NULL)
        return false;
    snprintf(tag->text, sizeof tag->text, "%.*s", (int)(close - open - 2), open + 2);
    char *second = cut_word(tag->text);
    tag->first = tag->text;
    tag->second = second;
    tag->rest = cut_word(second);
    return true;
}

static const json_t *look_up(struct scope scope, const char *path) {
    const json_t *value = *path == '@' ? scope.root : scope.here;
    for (path += strspn(path, "@."); *path != '\0'; path += *path == '.') {
        char key[TAG_LIMIT];
        const size_t length = strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        value = json_object_get(value, key);
        path += length;
    }
    return value;
}

static bool is_present(const json_t *value) {
    return json_is_true(value) || json_string_length(value) > 0 || json_array_size(value) > 0 ||
           json_object_size(value) > 0 || json_number_value(value) != 0;
}

static bool holds(const json_t *value, const struct tag *tag) {
    if (!text_starts(tag->rest, "is "))
        return is_present(value);
    AUTO_FREE char *spelled = json_is_string(value) ? xstrdup(json_string_value(value))
                                                    : tree_text(value ? value : json_null());
    return text_among(spelled, tag->rest + strlen("is "));
}

/* A new reference to the values that a block's first branch is rendered for. */
static json_t *rounds_of(struct scope scope, const struct tag *tag) {
    json_t *value = (json_t *)look_up(scope, tag->second), *member;
    const char *key;
    if (text_is(tag->first, "each") && json_is_array(value))
        return json_incref(value);
    json_t *rounds = json_array();
    if (text_is(tag->first, "each")) {
        json_object_foreach (value, key, member)
            json_array_append_new(
                rounds, json_pack("{s:o, s:O}", "key", tree_string(key), "value", member));
    } else if (holds(value, tag) != text_is(tag->first, "unless")) {
        json_array_append(rounds, text_is(tag->first, "with") ? value : (json_t *)scope.here);
    }
    return rounds;
}

static void render_block(struct scope scope, struct cursor *cursor, const struct tag *tag) {
    json_auto_t *rounds = scope.out != NULL ? rounds_of(scope, tag) : NULL;
    const struct scope passing = {0};
    const char *start = cursor->at;
    for (size_t i = 0; i < json_array_size(rounds); i++) {
        cursor->at = start;
        render_stretch((struct scope){scope.out, scope.root, json_array_get(rounds, i)}, cursor);
    }
    if (json_array_size(rounds) == 0)
        render_stretch(passing, cursor);
    if (cursor->at_else)
        render_stretch(json_array_size(rounds) == 0 ? scope : passing, cursor);
}

static void render_named(struct scope scope, const char *name) {
    struct cursor cursor = {.at = asset_template(name)};
    if (cursor.at == NULL)
        complain("there is no template \"%s\"", name);
    else
        render_stretch(scope, &cursor);
}

static void render_stretch(struct scope scope, struct cursor *cursor) {
    struct tag tag = {.first = ""};
    while (advance(scope, cursor, &tag) && !text_among(tag.first, "else end")) {
        if (text_among(tag.first, "if unless with each"))
            render_block(scope, cursor, &tag);
        else if (scope.out != NULL && text_is(tag.first, "use"))
            render_named(scope, tag.second);
        else if (scope.out != NULL)
            phrase_add(scope.out, tag.second, look_up(scope, tag.first));
    }
    cursor->at_else = text_is(tag.first, "else");
}

void template_render(struct buffer *out, const char *name, const json_t *root) {
    render_named((struct scope){out, root, root}, name);
}
