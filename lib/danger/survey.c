/* Walks the tree as a shell would that took every branch, and each turn of a "for". */
#include "danger/walker.h"

#include "base/environment.h"
#include "base/text.h"
#include "danger/path.h"
#include "guard/guard.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUDGET = 4 * 1000 * 1000, DEPTH_LIMIT = 200 };

#define TOO_INTRICATE "too intricate to follow; run it in smaller pieces"

static bool walk(struct survey *survey, const struct command *command);

bool survey_spend(struct survey *survey, size_t amount) {
    survey->budget -= (long)amount;
    return (survey->budget >= 0 && survey->depth < DEPTH_LIMIT) ||
           fail(survey->error, EX_DATAERR, TOO_INTRICATE);
}

const char *survey_format(struct survey *survey, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    const size_t length = strlen(text);
    survey->budget -= (long)length;
    return arena_copy(&survey->arena, text, length);
}

const char *survey_join(struct survey *survey, const char *const *words, const char *separator) {
    AUTO_BUFFER text = {0};
    for (const char *const *word = words; word != NULL && *word != NULL; word++)
        buffer_printf(&text, "%s%s", word > words ? separator : "", *word);
    return survey_format(survey, "%s", buffer_text(&text));
}

void *survey_context(const struct survey *survey) {
    return survey->surveyor->context;
}

long survey_offset(const struct survey *survey, struct span source) {
    const uintptr_t offset = (uintptr_t)source.text - (uintptr_t)survey->source.text;
    return offset < survey->source.length ? (long)offset : -1;
}

static bool call_function(struct survey *survey, const struct command *body,
                          const char *const *arguments) {
    for (struct call *call = survey->calls; call != NULL; call = call->outer) {
        if (call->body == body)
            return survey->pipelines == 0 || ++call->piped_calls < 2 ||
                   fail(survey->error, EX_NOPERM,
                        "a function that pipes itself into itself is a fork bomb");
    }
    struct call call = {.body = body, .outer = survey->calls};
    const int pipelines = survey->pipelines;
    survey->calls = &call;
    survey->pipelines = 0;
    survey_bind_arguments(survey, arguments);
    const bool walked = walk(survey, body);
    survey->calls = call.outer;
    survey->pipelines = pipelines;
    return walked;
}

bool survey_fields(struct survey *survey, const struct fields *fields, size_t from,
                   bool is_wrapped) {
    /* An unknown first word may well be empty, or a wrapper: "$SUDO rm". */
    while (from + 1 < fields->count && text_is(fields->words[from], HOLE_ANY))
        from++;
    if (from >= fields->count)
        return true;
    const char *slash = strrchr(fields->words[from], '/');
    const struct step step = {.program = slash != NULL ? slash + 1 : fields->words[from],
                              .words = fields->words + from,
                              .sources = fields->sources + from,
                              .count = fields->count - from,
                              .input = survey->input,
                              .is_filter = survey->is_filter};
    const struct command *function = is_wrapped ? NULL : survey_function(survey, step.words[0]);
    survey->depth++;
    bool walked = survey_spend(survey, 64 + step.count) &&
                  survey->surveyor->run(survey, &step, survey->error);
    survey->output = survey_output(survey, &step);
    walked = walked && (function != NULL ? call_function(survey, function, step.words + 1)
                                         : survey_inside(survey, &step));
    survey->depth--;
    return walked;
}

static bool assign(struct survey *survey, const struct assignment *assignment) {
    for (; assignment != NULL; assignment = assignment->next) {
        AUTO_FIELDS items = {0};
        const char *value = "";
        if (assignment->compound ? !survey_expand_words(survey, assignment->values, &items)
                                 : !survey_expand_text(survey, assignment->values->parts, &value))
            return false;
        survey_bind(survey, assignment->name,
                    assignment->compound ? survey_join(survey, items.words, FIELD_BREAK) : value);
    }
    return true;
}

static bool walk_simple(struct survey *survey, const struct command *command) {
    AUTO_FIELDS fields = {0};
    if (!survey_expand_words(survey, command->words, &fields))
        return false;
    const struct variable *before = survey->scope.variables;
    if (!assign(survey, command->assignments))
        return false;
    const struct variable *assigned = survey->scope.variables;
    survey->output = "";
    if (!survey_fields(survey, &fields, 0, false))
        return false;
    if (fields.count > 0 && survey->scope.variables == assigned)
        survey->scope.variables = before;
    return true;
}

/* Braces that give several names are an error to bash, but zsh writes to each. */
static bool walk_write(struct survey *survey, const struct word *word, const char *target) {
    AUTO_FIELDS names = {0};
    if (shape_has(target, "{") && !survey_expand_words(survey, word, &names))
        return false;
    fields_add(&names, target, word->source);
    for (size_t i = 0; i < names.count; i++) {
        if (!survey->surveyor->write(survey, names.words[i], survey->error))
            return false;
    }
    return true;
}

static bool walk_redirects(struct survey *survey, const struct redirect *redirect,
                           const char **file) {
    for (; redirect != NULL; redirect = redirect->next) {
        const char *target;
        if (!survey_expand_text(survey, redirect->target->parts, &target))
            return false;
        const char *piped = survey_contents(survey, target);
        if (redirect->type == REDIRECT_WRITE && redirect->descriptor == 1)
            *file = target;
        if (redirect->type == REDIRECT_TEXT)
            survey->input = target;
        else if (redirect->type == REDIRECT_READ)
            survey->input = piped != NULL ? piped : HOLE_ANY;
        else if (target[strspn(target, redirect->type == REDIRECT_COPY ? "0123456789-" : "")] !=
                     '\0' &&
                 survey->surveyor->write != NULL && !walk_write(survey, redirect->target, target))
            return false;
    }
    return true;
}

static bool walk_children(struct survey *survey, const struct command *command) {
    AUTO_BUFFER output = {0};
    for (const struct command *child = command->children; child != NULL; child = child->next) {
        if (!walk(survey, child))
            return false;
        if (survey->is_filter)
            buffer_add_text(&output, survey->output);
    }
    survey->output = survey_format(survey, "%s", buffer_text(&output));
    return true;
}

bool survey_subshell(struct survey *survey, const struct command *command) {
    const struct scope outer = survey->scope;
    const bool walked = walk(survey, command);
    survey->scope = outer;
    return walked;
}

static bool walk_pipeline(struct survey *survey, const struct command *pipeline) {
    const bool was_filter = survey->is_filter;
    survey->pipelines++;
    for (const struct command *child = pipeline->children; child != NULL; child = child->next) {
        survey->is_filter = was_filter || child->next != NULL;
        if (!survey_subshell(survey, child))
            return false;
        survey->input = survey->output;
    }
    survey->pipelines--;
    return true;
}

static bool walk_for(struct survey *survey, const struct command *loop) {
    AUTO_FIELDS values = {0};
    if (!survey_expand_words(survey, loop->words, &values))
        return false;
    if (loop->words == NULL)
        fields_split(survey, &values, survey_variable(survey, "@"), FIELD_BREAK);
    for (size_t i = 0; i == 0 || i < values.count; i++) {
        const bool is_known = i < values.count && !text_is(values.words[i], HOLE_ANY);
        survey_bind(survey, loop->name, is_known ? values.words[i] : HOLE_NAME);
        if (!walk_children(survey, loop))
            return false;
    }
    return true;
}

/* Its body is surveyed here too, since it may be called in a way that cannot be seen. */
static bool walk_function(struct survey *survey, const struct command *function) {
    survey_define(survey, function->name, function->children);
    const struct scope outer = survey->scope;
    const bool walked =
        call_function(survey, function->children, (const char *const[]){HOLE_NAME, NULL});
    survey->scope = outer;
    return walked;
}

static bool walk_compound(struct survey *survey, const struct command *command) {
    const char *ignored;
    for (const struct word *word = command->words; word != NULL; word = word->next) {
        if (!survey_expand_text(survey, word->parts, &ignored))
            return false;
    }
    const struct scope outer = survey->scope;
    const bool walked = walk_children(survey, command);
    if (command->is_subshell)
        survey->scope = outer;
    return walked;
}

static void keep_contents(struct survey *survey, const char *file) {
    AUTO_FREE char *whole = path_tidy(survey->scope.folder, file);
    if (!shape_has(survey->output, HOLE_OUTSIDE) && !text_starts(whole, "/dev/"))
        survey_bind(survey, survey_format(survey, "%s", whole), survey->output);
}

static bool walk(struct survey *survey, const struct command *command) {
    static bool (*const walkers[])(struct survey *, const struct command *) = {
        [COMMAND_SIMPLE] = walk_simple,
        [COMMAND_PIPELINE] = walk_pipeline,
        [COMMAND_FOR] = walk_for,
        [COMMAND_FUNCTION] = walk_function,
    };
    const char *const input = survey->input, *file = NULL;
    const bool was_filter = survey->is_filter;
    survey->depth++;
    bool walked = survey_spend(survey, 16) && walk_redirects(survey, command->redirects, &file);
    survey->is_filter |= file != NULL;
    walked = walked && (walkers[command->type] != NULL ? walkers[command->type]
                                                       : walk_compound)(survey, command);
    if (walked && file != NULL)
        keep_contents(survey, file);
    survey->is_filter = was_filter;
    survey->depth--;
    survey->input = input;
    return walked;
}

bool survey_eval(struct survey *survey, const char *text) {
    if (shape_has(text, HOLE_OUTSIDE)) {
        const struct step unseen = {.program = HOLE_OUTSIDE,
                                    .words = (const char *const[]){HOLE_OUTSIDE, NULL},
                                    .sources = &(struct span){0},
                                    .count = 1,
                                    .input = ""};
        if (!survey->surveyor->run(survey, &unseen, survey->error))
            return false;
    }
    struct command *tree;
    const char *source;
    if (!survey_spend(survey, 4 * strlen(text)) ||
        !tree_parse_bash(text, &survey->arena, &tree, &source, survey->error))
        return false;
    if (survey->source.text == NULL)
        survey->source = (struct span){source, strlen(source)};
    return walk(survey, tree);
}

bool survey_script(struct survey *survey, const char *text, const char *input) {
    const struct survey outer = *survey;
    survey->input = input;
    const bool walked = survey_eval(survey, text);
    survey->scope = outer.scope;
    survey->input = outer.input;
    return walked;
}

bool survey_command(const struct surveyor *surveyor, const char *command, struct error *error) {
    static const char *const inherited[] = {"TMPDIR",
                                            "USER",
                                            "XDG_CONFIG_HOME",
                                            "XDG_STATE_HOME",
                                            "XDG_CACHE_HOME",
                                            "CLAUDE_CONFIG_DIR",
                                            "CLAUDE_PROJECT_DIR",
                                            "CODEX_HOME",
                                            "GEMINI_CLI_HOME",
                                            "HOOK_CONFIG",
                                            "HOOK_STATE"};
    if (strlen(command) > GUARD_COMMAND_LIMIT)
        return fail(error, EX_DATAERR, "longer than the limit of 64 KiB; run it in smaller pieces");
    if (shape_has(command, HOLES "\7"))
        return fail(error, EX_DATAERR, "holds a control character; write it as $'\\x01' and so on");
    struct survey survey = {.surveyor = surveyor,
                            .error = error,
                            .scope.folder = "/",
                            .input = "",
                            .output = "",
                            .budget = BUDGET};
    survey_bind(&survey, "HOME", environment_home());
    survey_bind(&survey, "IFS", " ");
    for (size_t i = 0; i < COUNT(inherited); i++)
        survey_bind(&survey, inherited[i], getenv(inherited[i]));
    survey_move(&survey, surveyor->folder);
    survey_bind(&survey, "OLDPWD", HOLE_NAME);
    const bool walked = survey_eval(&survey, command);
    for (char *hole = error->message; !walked && (hole = strpbrk(hole, HOLES)) != NULL;)
        *hole = '*';
    arena_release(&survey.arena);
    return walked;
}
