/* Programs that run other commands, and the builtins that change the shell itself. */
#include "danger/walker.h"

#include "base/text.h"
#include "danger/phrase.h"

struct wrapper {
    const char *programs;
    const char *subcommand; /* After which its options and the command come. */
    const char *valued;     /* The options that take the next word. */
    const char *script;     /* The option whose value is shell text. */
    const char *moves;      /* The option whose value is the folder to run in. */
    size_t operands;        /* How many come before the command. */
    bool joins;             /* The words are joined, and given to a shell. */
    bool is_elsewhere;      /* On another host or in a container, in a folder that is not known. */
    bool stays;             /* In this shell. */
    bool is_uniform;        /* Its options take values before the subcommand as they do after it. */
};

static const struct wrapper wrappers[] = {
    {"sudo|doas|pkexec|run0", .valued = "-u|-g|-h|-p|-C|-r|-t|-T|-U|-*[Ei]u|--user|--group",
     .moves = "-D|--chdir"},
    {"env", .valued = "-u|--unset", .script = "-S|--split-string", .moves = "-C|--chdir"},
    {"command|builtin", .stays = true},
    {"exec|nohup|setsid|busybox|toybox|unbuffer|chronic|caffeinate|eatmydata|fakeroot|coproc|"
     "noglob|cross-env|torsocks|proxychains*|dotenv|unshare",
     .valued = "-a"},
    {"time", .valued = "-[fo]|--format|--output"},
    {"nice|ionice", .valued = "-[cnpu]|--adjustment|--class|--classdata"},
    {"stdbuf|valgrind", .valued = "-[ioe]"},
    {"strace", .valued = "-[abeEIoOpPsSuUX]"},
    {"ltrace", .valued = "-[aADeFlnopsuwx]"},
    {"xvfb-run", .valued = "-[efnpsw]"},
    {"systemd-run", .valued = "-[EHMpu]|--unit|--property"},
    {"nsenter", .valued = "-[tGS]|--target"},
    {"timeout|gtimeout|chrt|taskset|chroot|gosu|su-exec", .valued = "-s|-k|--signal|--kill-after",
     .operands = 1},
    {"flock", .valued = "-w|-E|--timeout", .script = "-c|--command", .operands = 1},
    {"su|script|sg", .script = "-c|-[a-z]*c|--command", .operands = 2},
    {"runuser", .valued = "-u|-g", .script = "-c|--command"},
    {"nix-shell", .script = "--run|--command", .operands = 99},
    {"watch", .valued = "-n|--interval", .joins = true},
    {"ssh", .valued = "-[bcDEeFIiJLlmOopQRSWw]", .operands = 1, .joins = true,
     .is_elsewhere = true},
    {"npx|bunx|uvx|pnpx", .valued = "-p|--package|--from|--with", .script = "-c|--call"},
    {"uv|poetry|pipenv|pdm|hatch|rye|pipx|conda|mamba|micromamba|pixi|hook-guard", "run",
     .valued = "-[npc]|--with|--python|--group|--extra|--name|--project|--config",
     .moves = "--directory"},
    {"hook-check", "tool", .valued = "-[cf]|--c*|--f*", .is_uniform = true},
    {"bundle|npm|pnpm|yarn|rbenv|pyenv|asdf", "exec|dlx", .script = "-c|--call"},
    {"direnv|aws-vault|mise", "exec", .operands = 1},
    {"docker|podman|nerdctl|docker-compose|kubectl|oc", "exec",
     .valued = "-[euwcn]|--env|--user|--workdir|--container|--namespace", .operands = 1,
     .is_elsewhere = true},
    {"tmux", "new|new-session|new-window|split-window", .valued = "-[cnstxy]", .joins = true},
    {"git", "foreach", .joins = true},
};

static bool run_from(struct survey *survey, const struct step *step, size_t from) {
    const struct fields fields = {(const char **)step->words, (struct span *)step->sources,
                                  step->count};
    return survey_fields(survey, &fields, from, true);
}

static bool is_among(const char *choices, const char *word) {
    return choices != NULL && choices_fit(choices, word);
}

/* Steps over the wrapper's own words, and returns where the command starts. */
static size_t skip_own_words(struct survey *survey, const struct wrapper *wrapper,
                             const struct step *step, size_t at, const char **script) {
    for (size_t operands = wrapper->operands; at < step->count; at++) {
        const char *word = step->words[at], *equals = strchr(word, '=');
        if (*word != '-') {
            if (!survey_bind_word(survey, word) && operands-- == 0)
                break;
            continue;
        }
        AUTO_FREE char *option = xstrndup(word, strcspn(word, "="));
        const bool is_script = is_among(wrapper->script, option),
                   moves = is_among(wrapper->moves, option);
        const char *value = equals != NULL ? equals + 1 : step->words[at + 1];
        if (value == NULL || !(is_script || moves || is_among(wrapper->valued, option)))
            continue;
        at += equals == NULL;
        if (moves)
            survey_move(survey, value);
        if (is_script) {
            *script = value;
            return at + 1;
        }
    }
    return at;
}

static bool unwrap(struct survey *survey, const struct wrapper *wrapper, const struct step *step,
                   size_t at) {
    const char *script = NULL;
    if (wrapper->is_elsewhere)
        survey_move(survey, HOLE_NAME);
    at = skip_own_words(survey, wrapper, step, at, &script);
    const char *rest = survey_join(survey, step->words + at, " ");
    if (script != NULL)
        return survey_script(survey, survey_format(survey, "%s %s", script, rest), step->input);
    if (at == step->count)
        return !choices_fit("ssh|su|sudo", step->program) || survey_script(survey, step->input, "");
    if (wrapper->joins || (text_is(step->program, "hook-guard") && at + 1 == step->count))
        return survey_script(survey, rest, step->input);
    return run_from(survey, step, at);
}

static bool run_shell(struct survey *survey, const struct step *step) {
    size_t at = 1;
    bool has_text = false, reads_input = false;
    for (; at < step->count && choices_fit("-*|+?*", step->words[at]); at++) {
        const char *const option[] = {step->words[at], NULL};
        if (arguments_have(option, "-n") && !choices_fit("pwsh", step->program))
            return true; /* It only checks the syntax. */
        has_text |= arguments_have(option, "-c|--command");
        reads_input |= arguments_have(option, "-s");
        at +=
            at + 1 < step->count && choices_fit("[-+][oO]|-[a-z]*o|--rcfile|--init-file", *option);
    }
    const char *operand = step->words[at];
    const char *text = operand;
    if (!has_text && (operand == NULL || reads_input || text_is(operand, "/dev/stdin")))
        text = step->input;
    else if (!has_text)
        text = survey_contents(survey, operand);
    if (text == NULL)
        return true;
    const struct scope outer = survey->scope;
    if (has_text && at + 1 < step->count) {
        survey_bind(survey, "0", step->words[at + 1]);
        survey_bind_arguments(survey, step->words + at + 2);
    }
    const bool walked = survey_script(survey, text, has_text ? step->input : "");
    survey->scope = outer;
    return walked;
}

static bool run_eval(struct survey *survey, const struct step *step) {
    return survey_eval(survey,
                       survey_join(survey, step->words + 1 + text_is(step->words[1], "--"), " "));
}

/* trap 'TEXT' SIGNAL, and alias NAME='TEXT'. */
static bool run_later(struct survey *survey, const struct step *step) {
    const char *text = step->words[1 + text_is(step->words[1], "--")];
    if (text != NULL && text_is(step->program, "alias"))
        text = strchr(text, '=') != NULL ? strchr(text, '=') + 1 : NULL;
    return text == NULL || survey_script(survey, text, "");
}

/* Runs the words from..to once for each item: in place of the placeholder, or else at the end. */
static bool run_for_each(struct survey *survey, const struct step *step, size_t from, size_t to,
                         const char *placeholder, const char *lines) {
    AUTO_FIELDS items = {0};
    fields_split(survey, &items, *lines != '\0' ? lines : HOLE_ANY, " \t\n");
    for (size_t item = 0; item < items.count && from < to; item++) {
        const char *value = text_is(items.words[item], HOLE_ANY) ? HOLE_NAME : items.words[item];
        AUTO_FIELDS words = {0};
        bool is_placed = false;
        for (size_t i = from; i < to; i++) {
            const char *word = step->words[i], *place = strstr(word, placeholder);
            is_placed |= place != NULL;
            fields_add(&words,
                       place == NULL ? word
                                     : survey_format(survey, "%.*s%s%s", (int)(place - word), word,
                                                     value, place + strlen(placeholder)),
                       step->sources[i]);
        }
        if (!is_placed)
            fields_add(&words, value, (struct span){0});
        if (!survey_fields(survey, &words, 0, true))
            return false;
    }
    return true;
}

static bool run_xargs(struct survey *survey, const struct step *step) {
    const char *placeholder = "{}";
    size_t at = 1, end = 1;
    for (; at + 1 < step->count && *step->words[at] == '-'; at++) {
        if (text_starts(step->words[at], "-I"))
            placeholder = step->words[at][2] != '\0' ? step->words[at] + 2 : step->words[at + 1];
        at += choices_fit("-[adEIjLnPs]|-0[In]|--max-args|--max-procs|--jobs", step->words[at]);
    }
    while (end < step->count && !text_is(step->words[end], ":::"))
        end++;
    return run_for_each(survey, step, at, end, placeholder,
                        end < step->count ? survey_join(survey, step->words + end + 1, " ")
                                          : step->input);
}

static bool run_find(struct survey *survey, const struct step *step) {
    const struct step removal = {.words = (const char *const[]){"rm", "-r"},
                                 .sources = (const struct span[2]){{0}}};
    const char *found = survey_found(survey, step);
    for (size_t at = 1; at < step->count; at++) {
        if (text_is(step->words[at], "-delete") &&
            !run_for_each(survey, &removal, 0, 2, "{}", found))
            return false;
        if (!choices_fit("-exec|-execdir|-ok|-okdir", step->words[at]))
            continue;
        const size_t from = ++at;
        while (at < step->count && !choices_fit(";|+", step->words[at]))
            at++;
        if (!run_for_each(survey, step, from, at, "{}", found))
            return false;
    }
    return true;
}

static bool change_folder(struct survey *survey, const struct step *step) {
    const char *folder =
        step->count > 1 ? step->words[step->count - 1] : survey_variable(survey, "HOME");
    const bool goes_back = text_is(folder, "-") || text_is(step->program, "popd");
    survey_move(survey, goes_back ? survey_variable(survey, "OLDPWD") : folder);
    return true;
}

static bool declare(struct survey *survey, const struct step *step) {
    for (size_t i = 1; i < step->count; i++)
        survey_bind_word(survey, step->words[i]);
    return true;
}

static bool read_line(struct survey *survey, const struct step *step) {
    const bool is_known = *step->input != '\0' && !text_is(step->input, HOLE_ANY);
    survey_bind(survey, step->words[step->count - 1],
                is_known ? arena_copy(&survey->arena, step->input, strcspn(step->input, "\n"))
                         : HOLE_NAME);
    return true;
}

static bool set_arguments(struct survey *survey, const struct step *step) {
    if (text_is(step->words[1], "--"))
        survey_bind_arguments(survey, step->words + 2);
    return true;
}

static const struct {
    const char *programs;
    bool (*run)(struct survey *survey, const struct step *step);
} runners[] = {
    {"sh|bash|dash|zsh|ksh|mksh|ash|source|.", run_shell},
    {"eval", run_eval},
    {"trap|alias", run_later},
    {"xargs|parallel", run_xargs},
    {"find", run_find},
    {"cd|pushd|popd", change_folder},
    {"export|local|declare|typeset|readonly", declare},
    {"read", read_line},
    {"set", set_arguments},
};

/* Where the wrapper's own words start, or 0 if the step is not of this wrapper. */
static size_t start_of(const struct wrapper *wrapper, const struct step *step) {
    if (!choices_fit(wrapper->programs, step->program))
        return 0;
    if (wrapper->subcommand == NULL)
        return 1;
    for (size_t at = 1; at < step->count; at++) {
        const char *before = step->words[at - 1];
        if (wrapper->is_uniform && is_among(wrapper->valued, before) && strchr(before, '=') == NULL)
            continue;
        if (choices_fit(wrapper->subcommand, step->words[at]))
            return at + 1;
        if (*step->words[at] != '-' && *before != '-' &&
            !choices_fit("compose|container|submodule", step->words[at]))
            break;
    }
    return 0;
}

static const char *script_just_written(const struct survey *survey, const char *program) {
    const char *text = strchr(program, '/') != NULL ? survey_contents(survey, program) : NULL;
    AUTO_FREE char *first =
        xstrndup(text != NULL ? text : "", text != NULL ? strcspn(text, "\n") : 0);
    return choices_fit("#!*sh", first) ? text : NULL;
}

bool survey_inside(struct survey *survey, const struct step *step) {
    const char *script = script_just_written(survey, step->words[0]);
    if (script != NULL)
        return survey_script(survey, script, step->input);
    for (size_t i = 0; i < COUNT(runners); i++) {
        if (choices_fit(runners[i].programs, step->program))
            return runners[i].run(survey, step);
    }
    if (text_is(step->program, "command") && step->count > 1 &&
        choices_fit("-v|-V", step->words[1]))
        return true;
    for (const struct wrapper *wrapper = wrappers; wrapper < wrappers + COUNT(wrappers);
         wrapper++) {
        const size_t at = start_of(wrapper, step);
        if (at == 0)
            continue;
        const struct scope outer = survey->scope;
        const bool walked = unwrap(survey, wrapper, step, at);
        if (!wrapper->stays)
            survey->scope = outer;
        return walked;
    }
    return true;
}
