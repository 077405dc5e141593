#include "finding/item.h"

#include "base/file.h"
#include "base/text.h"
#include "base/url.h"
#include "finding/place.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { NO_FINDING = FINDING_NOTE + 1, UNKNOWN_LEVEL };
enum { MOST_BASES = 8 }; /* They may go in a circle. */

/* Tries the key's templates, and then the member that has the key's own name. */
static const char *fill(const struct linter *linter, const char *key, const struct nesting *item,
                        struct buffer *out) {
    mapping_foreach (entry, linter, key) {
        if (nesting_fill(item, entry->value, out))
            return out->data;
    }
    AUTO_FREE char *namesake = xformat("{%s}", key);
    return nesting_fill(&(struct nesting){.value = item->value}, namesake, out) ? out->data : NULL;
}

static bool names(const char *list, const char *word) {
    AUTO_LIST words = {0};
    list_split(&words, list, "\n");
    for (size_t i = 0; i < words.count; i++) {
        if (strcasecmp(words.items[i], word) == 0)
            return true;
    }
    return false;
}

static int level_of_word(const struct linter *linter, const char *word) {
    static const struct {
        const char *key;
        const char *usual;
    } levels[] = {
        [FINDING_ERROR] = {"level.error", "error\nfatal\nfatal error\ncritical\nhigh"},
        [FINDING_WARNING] = {"level.warning", "warning\nwarn\nmedium"},
        [FINDING_NOTE] = {"level.note", "note\ninfo\ninformation\nstyle\nhint\nremark\nlow"},
        [NO_FINDING] = {"level.none", ""},
    };
    for (size_t layer = 0; layer < linter->count; layer++) {
        for (size_t i = 0; i < COUNT(levels); i++) {
            config_foreach_value (entry, linter->layers[layer], levels[i].key) {
                if (names(entry->value, word))
                    return (int)i;
            }
        }
    }
    for (size_t i = 0; i < COUNT(levels); i++) {
        if (names(levels[i].usual, word))
            return (int)i;
    }
    return UNKNOWN_LEVEL;
}

static int level_of(const struct linter *linter, const struct nesting *item) {
    AUTO_BUFFER word = {0};
    mapping_foreach (entry, linter, "level") {
        if (nesting_fill(item, entry->value, &word) &&
            level_of_word(linter, word.data) != UNKNOWN_LEVEL)
            return level_of_word(linter, word.data);
    }
    const int level = level_of_word(linter, field_text(item->value, "level"));
    return level != UNKNOWN_LEVEL ? level : FINDING_ERROR;
}

static int64_t position_of(const struct linter *linter, const char *key, const struct nesting *item,
                           enum item_origin origin) {
    AUTO_BUFFER text = {0};
    if (fill(linter, key, item, &text) == NULL || !isdigit((unsigned char)*text.data))
        return 0;
    /* One that writes JSON may fall back on text, which is for people and counts from 1. */
    const char *from_zero = mapping_text(linter, "from-zero");
    const bool is_usual_form = origin != ITEM_OF_LINE || mapping_text(linter, "findings") == NULL;
    const long long number = strtoll(text.data, NULL, 10);
    return number >= INT32_MAX
               ? 0
               : number + (is_usual_form && from_zero != NULL && names(from_zero, key));
}

/* Returns false for a URI that is not a file's, which is added as it is. */
static bool add_path_of_uri(struct buffer *path, const char *uri) {
    if (strncasecmp(uri, "file://", strlen("file://")) == 0) {
        uri = strchrnul(uri + strlen("file://"), '/');
    } else if (strncasecmp(uri, "file:", strlen("file:")) == 0) {
        uri += strlen("file:");
    } else if (strstr(uri, "://") != NULL) {
        buffer_add_text(path, uri);
        return false;
    }
    url_decode(path, uri, strlen(uri));
    return true;
}

/* Puts before a relative path the folder that the item's "base" names, and that one's in turn. */
static char *on_base(const struct linter *linter, const struct nesting *item, const char *path) {
    const char *table = mapping_text(linter, "bases");
    const json_t *bases = table != NULL ? nesting_find(item, table, strlen(table)) : NULL;
    AUTO_BUFFER name = {0};
    const json_t *base =
        fill(linter, "base", item, &name) != NULL ? json_object_get(bases, name.data) : NULL;
    char *whole = xstrdup(path);
    for (int depth = 0; depth < MOST_BASES && *field_text(base, "uri") != '\0'; depth++) {
        AUTO_BUFFER folder = {0};
        AUTO_FREE char *inner = whole;
        add_path_of_uri(&folder, field_text(base, "uri"));
        whole = path_from(buffer_text(&folder), inner);
        base = json_object_get(bases, field_text(base, "uriBaseId"));
    }
    return whole;
}

static char *file_of(const struct reading *reading, const struct nesting *item) {
    const char *folder = reading->folder != NULL ? reading->folder : reading->root;
    AUTO_BUFFER uri = {0};
    AUTO_BUFFER path = {0};
    if (fill(reading->linter, "uri", item, &uri) != NULL) {
        if (!add_path_of_uri(&path, uri.data))
            return buffer_detach(&path);
    } else if (fill(reading->linter, "file", item, &path) == NULL) {
        return NULL;
    }
    /* A base may be a folder of the container that the tool ran in, or a stand-in such as "/". */
    AUTO_FREE char *based = on_base(reading->linter, item, buffer_text(&path));
    AUTO_FREE char *whole = path_from(folder, based);
    const bool is_based = !text_is(based, buffer_text(&path)) && access(whole, F_OK) == 0;
    return place_name(is_based ? based : buffer_text(&path), folder, reading->root);
}

/* The description of the rule that has this code, where the linter prints a list of them. */
static const json_t *rule_of(const struct linter *linter, const struct nesting *item,
                             const char *code) {
    const char *path = mapping_text(linter, "rules");
    const json_t *rules =
        path != NULL && code != NULL ? nesting_find(item, path, strlen(path)) : NULL;
    for (size_t i = 0; i < json_array_size(rules); i++) {
        if (field_is(json_array_get(rules, i), "id", code))
            return json_array_get(rules, i);
    }
    return NULL;
}

/* Whatever format a known linter writes in, its codes mean the same. */
static const char *advice_for(const struct linter *linter, const struct finding *finding) {
    if (finding->code == NULL)
        return NULL;
    const char *advice = mapping_advice(linter, finding->code);
    for (size_t i = 0; i < linter->among->count && advice == NULL && finding->tool != NULL; i++) {
        if (strcasecmp(linter->among->all[i].name, finding->tool) == 0)
            advice = mapping_advice(&linter->among->all[i], finding->code);
    }
    return advice;
}

bool item_take(const struct reading *reading, const struct nesting *item, enum item_origin origin,
               struct check_result *result) {
    const struct linter *linter = reading->linter;
    AUTO_BUFFER code = {0};
    AUTO_BUFFER tool = {0};
    AUTO_BUFFER message = {0};
    struct finding finding = {.code = fill(linter, "code", item, &code)};
    const struct nesting rule = {rule_of(linter, item, finding.code), item->outer};
    item = &(const struct nesting){item->value, &rule};
    const int level = level_of(linter, item);
    if (level == NO_FINDING)
        return true;
    if (fill(linter, "message", item, &message) == NULL)
        return false;
    AUTO_FREE char *file = file_of(reading, item);
    finding.tool = fill(linter, "tool", item, &tool);
    if (finding.tool == NULL)
        finding.tool = linter_is_format(linter) ? reading->tool : linter->name;
    finding.file = file;
    finding.line = position_of(linter, "line", item, origin);
    finding.column = position_of(linter, "column", item, origin);
    finding.level = origin == ITEM_OF_ERRORS ? FINDING_ERROR : (enum finding_level)level;
    finding.message = message.data;
    finding.advice = advice_for(linter, &finding);
    result_add_finding(result, &finding);
    const char *failing = mapping_text(linter, "fails");
    if (origin == ITEM_OF_ERRORS)
        result_worsen(result, RESULT_BROKEN);
    else if (failing != NULL && names(failing, finding_level_name(finding.level)))
        result_worsen(result, RESULT_FAILED);
    return true;
}
