/* What programs do to the files that they are given. */
#include "danger/checks.h"

#include "base/file.h"
#include "base/text.h"
#include "danger/patch.h"
#include "danger/phrase.h"

#include <ctype.h>
#include <sys/stat.h>

/* Those that leave the files named alone, and those whose words are surveyed as a command. */
#define HARMLESS                                                                                   \
    "cat|head|tail|less|more|bat|grep|egrep|fgrep|rg|ag|ls|tree|stat|file|wc|diff|cmp|jq|yq|sed|"  \
    "awk|gawk|"                                                                                    \
    "cut|sort|nl|od|xxd|du|find|fd|*sum|test|[[]|echo|printf|cd|pushd|mkdir|realpath|readlink|"    \
    "dirname|"                                                                                     \
    "basename|tar|zip|gh|export|local|sudo|env|time|timeout|command|xargs|sh|bash|shellcheck|"     \
    "hook-*"

enum operands { EVERY, LAST, ALL_BUT_FIRST, VALUE };

static const struct {
    const char *phrase;
    enum touch touch;
    enum operands operands;
    const char *option; /* That the VALUE follows. */
} effects[] = {
    {"rm -r|-R|--r*", TOUCH_REMOVE, EVERY, NULL},
    {"rimraf|trash|trash-put", TOUCH_REMOVE, EVERY, NULL},
    {"rm|unlink|shred|rmdir", TOUCH_UNLINK, EVERY, NULL},
    {"truncate ... */[*][*]", TOUCH_UNLINK, EVERY, NULL}, /* Every file that find gives. */
    {"mv ... /dev/null", TOUCH_REMOVE, EVERY, NULL},
    {"rsync --del* !-n|--dry-run", TOUCH_REMOVE, LAST, NULL},
    {"chmod|chown|chgrp|chattr|setfacl -R|--recursive", TOUCH_MODE, EVERY, NULL},
    {"chmod [46]00|700|644 */.ssh*", TOUCH_NAME, EVERY, NULL},
    {"chmod|chown|chgrp|chattr|setfacl", TOUCH_WRITE, EVERY, NULL},
    {"tee|truncate|touch|sponge|vi|vim|nvim|nano|ed|ex|emacs", TOUCH_WRITE, EVERY, NULL},
    {"sed|gsed|perl|ruby|yq -i|--in-place|--inplace", TOUCH_WRITE, EVERY, NULL},
    {"awk|gawk -i", TOUCH_WRITE, EVERY, NULL},
    {"sd", TOUCH_WRITE, ALL_BUT_FIRST, NULL},
    {"dd", TOUCH_WRITE, VALUE, "of"},
    {"curl|sort", TOUCH_WRITE, VALUE, "-o|-[a-zA-Z]*o|--output"},
    {"wget", TOUCH_WRITE, VALUE, "-O|-[a-zA-Z]*O|--output-document"},
    {"unzip", TOUCH_WRITE, VALUE, "-d"},
    {"tar -x|--extract|x*", TOUCH_WRITE, VALUE, "-C|--directory"},
};

static bool check(struct survey *survey, const char *path, enum touch touch, struct error *error) {
    return danger_check_path(survey_context(survey), survey_folder(survey), path, touch, error);
}

static const char *value_at(const struct step *step, size_t at, const char *options) {
    const char *word = step->words[at], *equals = strchr(word, '=');
    AUTO_FREE char *option = xstrndup(word, strcspn(word, "="));
    if (!choices_fit(options, option))
        return NULL;
    return equals != NULL ? equals + 1 : step->words[at + 1];
}

static void list_operands(const struct step *step, struct list *operands) {
    bool has_ended = false;
    for (size_t i = 1; i < step->count; i++) {
        if (!has_ended && choices_fit("--exclude|--include|--filter|--reference", step->words[i]))
            i++;
        else if (has_ended || *step->words[i] != '-')
            list_add(operands, step->words[i]);
        else
            has_ended = text_is(step->words[i], "--");
    }
}

static bool check_values(struct survey *survey, const struct step *step, const char *option,
                         struct error *error) {
    for (size_t i = 1; step->words[i] != NULL; i++) {
        const char *value = value_at(step, i, option);
        AUTO_FREE char *inside = value != NULL && choices_fit("tar|unzip", step->program)
                                     ? xformat("%s/*", value)
                                     : NULL;
        if (value != NULL && !check(survey, inside != NULL ? inside : value,
                                    inside != NULL ? TOUCH_NAME : TOUCH_WRITE, error))
            return false;
    }
    return true;
}

/* The target may be a folder, in which each source keeps its name. */
static bool check_transfer(struct survey *survey, const struct step *step,
                           const struct list *operands, struct error *error) {
    const char *target = NULL;
    for (size_t i = 1; step->words[i] != NULL && target == NULL && !text_is(step->program, "rsync");
         i++)
        target = value_at(step, i, "-t|--target-directory");
    const size_t sources = operands->count - (target == NULL);
    target = target != NULL ? target : operands->items[sources];
    if (!check(survey, target, TOUCH_WRITE, error))
        return false;
    const bool moves = text_is(step->program, "mv"), links = text_is(step->program, "ln");
    const bool is_deep =
        moves || links || arguments_have(step->words + 1, "-r|-R|-a|--recursive|--archive");
    for (size_t i = 0; i < sources; i++) {
        const char *source = operands->items[i], *slash = strrchr(source, '/');
        if (sources == operands->count && text_is(source, target))
            continue; /* The value of -t. */
        const char *name = slash != NULL ? slash + 1 : source;
        AUTO_FREE char *inside = xformat("%s/%s", target, choices_fit("|.", name) ? "*" : name);
        const bool is_folder = text_ends(target, "/") || choices_fit(".|..", target);
        if (!check(survey, inside,
                   is_deep && !choices_fit("*/[*]", inside) ? TOUCH_REPLACE : TOUCH_WRITE, error) ||
            (moves && !check(survey, source, TOUCH_REPLACE, error)) ||
            (links && !check(survey, source, TOUCH_NAME, error)) ||
            (!is_folder && is_deep && choices_fit("*.claude|*.codex|*.gemini", target) &&
             !check(survey, target, TOUCH_REPLACE, error)))
            return false;
    }
    return true;
}

bool danger_check_patch(struct survey *survey, const struct step *step, const char *folder,
                        struct error *error) {
    enum { PATCH_LIMIT = 4 * 1024 * 1024 };
    AUTO_LIST paths = {0};
    patch_paths(step->input, &paths);
    for (size_t i = 1; i < step->count; i++) {
        AUTO_FREE char *file = path_from(folder, step->words[i]);
        AUTO_BUFFER text = {0};
        struct stat status;
        struct error ignored;
        const bool is_file = stat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                             file_read_text(file, PATCH_LIMIT, &text, &ignored);
        patch_paths(is_file ? buffer_text(&text) : step->words[i], &paths);
    }
    for (size_t i = 0; i < paths.count; i++) {
        if (!danger_check_path(survey_context(survey), folder, paths.items[i], TOUCH_WRITE, error))
            return false;
    }
    return true;
}

static bool check_each(struct survey *survey, const struct list *operands, size_t from,
                       enum touch touch, struct error *error) {
    for (size_t i = from; i < operands->count; i++) {
        /* A script for sed, or a sentence, may look like a path. */
        if ((touch > TOUCH_WRITE ||
             !choices_fit("/*/[dp]|/*/[aics][\\\\/]*", operands->items[i])) &&
            !check(survey, operands->items[i], touch, error))
            return false;
    }
    return true;
}

/* The script is not parsed, so what follows a w counts only if it is a file of the guard's. */
static bool check_sed_writes(struct survey *survey, const struct step *step, struct error *error) {
    for (size_t i = 1; i < step->count; i++) {
        const char *script = step->words[i];
        for (const char *at = script; (at = strpbrk(at, "wW")) != NULL; at++) {
            if (at[1] != ' ' || (at > script && isalpha((unsigned char)at[-1]) && at[-1] != 'g'))
                continue;
            const char *name = at + 1 + strspn(at + 1, " ");
            AUTO_FREE char *path = xstrndup(name, strcspn(name, "\n"));
            if (!check(survey, path, TOUCH_NAME, error))
                return false;
        }
    }
    return true;
}

bool danger_check_files(struct survey *survey, const struct step *step, struct error *error) {
    AUTO_LIST operands = {0};
    list_operands(step, &operands);
    if (choices_fit("patch|apply_patch|applypatch", step->program) &&
        !danger_check_patch(survey, step, survey_folder(survey), error))
        return false;
    if (choices_fit("sed|gsed", step->program) && !check_sed_writes(survey, step, error))
        return false;
    if (operands.count == 0)
        return true;
    for (size_t i = 0; i < COUNT(effects); i++) {
        if (!phrase_fits(effects[i].phrase, step->program, step->words + 1))
            continue;
        if (effects[i].option != NULL)
            return check_values(survey, step, effects[i].option, error);
        const size_t from =
            effects[i].operands == LAST ? operands.count - 1 : effects[i].operands == ALL_BUT_FIRST;
        return check_each(survey, &operands, from, effects[i].touch, error);
    }
    if (choices_fit("cp|mv|ln|install|rsync|scp", step->program))
        return check_transfer(survey, step, &operands, error);
    return choices_fit(HARMLESS, step->program) ||
           phrase_fits("python* json.tool -m", step->program, step->words + 1) ||
           check_each(survey, &operands, 0, TOUCH_NAME, error);
}
