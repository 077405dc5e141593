/* What the shell that is being followed knows: its variables, its functions and its folder. */
#include "danger/walker.h"

#include "base/text.h"
#include "danger/path.h"

static void remember(struct survey *survey, const char *name, const char *value,
                     const struct command *body) {
    struct variable *variable = arena_take(&survey->arena, sizeof *variable);
    *variable = (struct variable){name, value, body, survey->scope.variables};
    survey->scope.variables = variable;
}

void survey_bind(struct survey *survey, const char *name, const char *value) {
    remember(survey, name, value, NULL);
}

bool survey_bind_word(struct survey *survey, const char *word) {
    const size_t length = name_length(word);
    if (length == 0 || word[length] != '=')
        return false;
    survey_bind(survey, arena_copy(&survey->arena, word, length), word + length + 1);
    return true;
}

void survey_bind_arguments(struct survey *survey, const char *const *words) {
    static const char *const names[] = {"1", "2", "3", "4", "5", "6", "7", "8", "9"};
    survey_bind(survey, "@", survey_join(survey, words, FIELD_BREAK));
    survey_bind(survey, "*", survey_join(survey, words, " "));
    for (size_t i = 0; i < COUNT(names); i++)
        survey_bind(survey, names[i], *words != NULL ? *words++ : HOLE_ANY);
}

static const struct variable *find(const struct survey *survey, const char *name,
                                   bool is_function) {
    const struct variable *variable = survey->scope.variables;
    while (variable != NULL &&
           ((variable->body != NULL) != is_function || !text_is(variable->name, name)))
        variable = variable->older;
    return variable;
}

void survey_define(struct survey *survey, const char *name, const struct command *body) {
    remember(survey, name, NULL, body);
}

const struct command *survey_function(const struct survey *survey, const char *name) {
    const struct variable *function = find(survey, name, true);
    return function != NULL ? function->body : NULL;
}

const char *survey_lookup(const struct survey *survey, const char *name) {
    const struct variable *variable = find(survey, name, false);
    return variable != NULL ? variable->value : NULL;
}

/* Kept among the variables, under the whole path. */
const char *survey_contents(const struct survey *survey, const char *path) {
    AUTO_FREE char *whole = path_tidy(survey->scope.folder, path);
    return survey_lookup(survey, whole);
}

const char *survey_variable(const struct survey *survey, const char *name) {
    const char *value = survey_lookup(survey, name);
    return value != NULL ? value : "";
}

void survey_move(struct survey *survey, const char *folder) {
    AUTO_FREE char *tidy = path_tidy(survey->scope.folder, folder);
    survey_bind(survey, "OLDPWD", survey->scope.folder);
    survey->scope.folder = survey_format(survey, "%s", tidy);
    survey_bind(survey, "PWD", survey->scope.folder);
}

const char *survey_folder(const struct survey *survey) {
    return survey->scope.folder;
}
