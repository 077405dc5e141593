/*
 * The verb of a fact is ours, and its two blanks can hold only what this host really has. A port or
 * a user comes from a snapshot, whose rows no command can forge. A path must exist, must have been
 * printed, and must hold the name, so the name adds no word of its own. Both are too short, and
 * have too few words, to spell a sentence.
 */
#include "learn/fact.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "record/proposal.h"
#include "json/field.h"

#include <ctype.h>
#include <sys/stat.h>

#define WORD "[a-z0-9]{1,16}"
#define NAME "(?:[a-z][a-z0-9]{0,15})(?:[-_.]" WORD ")?"
#define PATH "(?:/" WORD "(?:[-_.]" WORD "){0,2}){1,8}"
#define HOST "[A-Za-z0-9._-]{1,64}"

enum { MOST_OWN_WORDS = 5 };

struct claim {
    const struct inquiry *inquiry;
    const char *name;
    const char *object;
};

static bool matches(const char *expression, const char *text) {
    regex_t pattern;
    struct error impossible;
    if (!pattern_compile(&pattern, expression, PATTERN_WHOLE, &impossible))
        return false;
    const bool found = regexec(&pattern, text, 0, NULL, 0) == 0;
    regfree(&pattern);
    return found;
}

static bool is_snapshot(const json_t *call) {
    const json_t *argv = json_object_get(call, "argv");
    return argv != NULL ? text_is(json_string_value(json_array_get(argv, 0)), "snapshot") &&
                              field_integer(call, "exit") == 0
                        : field_is(call, "what", "snapshot");
}

/* A command line is its process's to choose, so the row is read only up to that. */
static bool row_shows(const struct claim *claim, const json_t *call, const char *kind,
                      const char *key) {
    AUTO_FREE char *name = xformat("name=%s", claim->name);
    AUTO_FREE char *object = xformat("%s=%s", key, claim->object);
    AUTO_LIST rows = {0};
    list_split(&rows, is_snapshot(call) ? field_text(call, "output") : "", "\n");
    for (size_t i = 0; i < rows.count; i++) {
        char *row = rows.items[i], *command = strstr(row, " command=");
        if (command != NULL)
            *command = '\0';
        if (command != NULL && text_starts(row, kind) && text_among(name, row) &&
            text_among(object, row))
            return true;
    }
    return false;
}

static bool shows_port(const struct claim *claim, const json_t *call) {
    return row_shows(claim, call, "listener ", "port");
}

static bool shows_user(const struct claim *claim, const json_t *call) {
    return row_shows(claim, call, "", "user");
}

/* What follows the usual place, or the folder that a person opened; NULL if it is in neither. */
static const char *past_known_folder(const struct config *config, const char *path) {
    AUTO_LIST folders = {0};
    config_list(config_find(config, "probe", ""), "read", &folders);
    list_split(&folders, "/var/log /var/lib /etc /srv /opt", " ");
    for (size_t i = 0; i < folders.count; i++) {
        if (path_within(path, folders.items[i]))
            return path + strlen(folders.items[i]);
    }
    return NULL;
}

static size_t count_words(const char *text) {
    AUTO_LIST words = {0};
    list_split(&words, text, "/-_.");
    return words.count;
}

static bool shows_path(const struct claim *claim, const json_t *call) {
    const char *path = claim->object, *own = past_known_folder(claim->inquiry->config, path);
    const char *printed = strstr(field_text(call, "output"), path);
    struct stat status;
    return own != NULL && count_words(own) <= MOST_OWN_WORDS && strstr(path, claim->name) != NULL &&
           printed != NULL && !isalnum((unsigned char)printed[strlen(path)]) &&
           text_is(claim->inquiry->venue->name.text, proposal_local_host().text) &&
           lstat(path, &status) == 0;
}

static const struct shape {
    const char *verb;
    const char *object;
    bool (*is_shown)(const struct claim *claim, const json_t *call);
} shapes[] = {
    {" listens on port ", "[1-9][0-9]{0,4}", shows_port},
    {" runs as ", NAME, shows_user},
    {" logs to ", "(?i)" PATH, shows_path},
    {" is configured in ", "(?i)" PATH, shows_path},
    {" keeps its data in ", "(?i)" PATH, shows_path},
};

/* Cuts a sentence, in place, into its name and its object. NULL if it has none of the shapes. */
static const struct shape *parse(char *sentence, struct claim *claim) {
    char *verb = strchrnul(sentence, ' ');
    if (text_ends(sentence, "."))
        sentence[strlen(sentence) - 1] = '\0';
    for (const struct shape *shape = shapes; shape < shapes + COUNT(shapes); shape++) {
        if (!text_starts(verb, shape->verb))
            continue;
        *verb = '\0';
        claim->name = sentence;
        claim->object = verb + strlen(shape->verb);
        return matches(NAME, claim->name) && matches(shape->object, claim->object) ? shape : NULL;
    }
    return NULL;
}

char *fact_prove(const struct inquiry *inquiry, const char *line, const json_t **call) {
    AUTO_FREE char *sentence = xstrdup(line);
    struct claim claim = {.inquiry = inquiry};
    const struct shape *shape = parse(sentence, &claim);
    for (size_t i = 0; shape != NULL && i < json_array_size(inquiry->calls); i++) {
        *call = json_array_get(inquiry->calls, i);
        if (shape->is_shown(&claim, *call))
            return xformat("On %s, %s%s%s.", inquiry->venue->name.text, claim.name, shape->verb,
                           claim.object);
    }
    return NULL;
}

bool fact_is_well_formed(const char *text) {
    AUTO_FREE char *place = xstrdup(text);
    char *comma = strstr(place, ", ");
    if (comma == NULL)
        return false;
    *comma = '\0';
    return matches("On " HOST, place) && parse(comma + strlen(", "), &(struct claim){0}) != NULL;
}
