/* What the few programs print whose output commonly becomes a path, a command or a script. */
#include "danger/walker.h"

#include "base/text.h"
#include "danger/path.h"
#include "danger/phrase.h"

#include <unistd.h>

static const char *const *operands_of(const struct step *step) {
    const char *const *word = step->words + 1;
    while (*word != NULL && **word == '-')
        word++;
    return word;
}

static void add_unescaped(struct buffer *out, const char *text, const char *const **arguments) {
    for (; *text != '\0'; text++) {
        if (text_starts(text, "\\n") || text_starts(text, "\\0")) {
            buffer_add_byte(out, '\n');
            text++;
        } else if (arguments != NULL && *text == '%' && text[1] != '\0' && *++text != '%') {
            buffer_add_text(out, **arguments != NULL ? *(*arguments)++ : "");
        } else {
            buffer_add_byte(out, *text);
        }
    }
}

static const char *print_echo(struct survey *survey, const struct step *step) {
    const char *const *operands = operands_of(step);
    const char *text = survey_join(survey, operands, " ");
    AUTO_BUFFER out = {0};
    add_unescaped(&out, text, NULL);
    return survey_format(survey, "%s\n", operands > step->words + 1 ? buffer_text(&out) : text);
}

static const char *print_format(struct survey *survey, const struct step *step) {
    enum { LONGEST = 64 * 1024 };
    const char *const *format = operands_of(step), *const *rest = format + 1, *const *before = NULL;
    AUTO_BUFFER out = {0};
    while (*format != NULL && out.length < LONGEST && rest != before &&
           (before == NULL || *rest != NULL)) {
        before = rest;
        add_unescaped(&out, *format, &rest);
    }
    return survey_format(survey, "%s", buffer_text(&out));
}

static const char *print_input(struct survey *survey, const struct step *step) {
    (void)survey;
    return *operands_of(step) == NULL || !text_is(step->program, "cat") ? step->input : HOLE_ANY;
}

static const char *print_folder(struct survey *survey, const struct step *step) {
    return text_is(step->program, "git") ? survey->surveyor->root : survey->scope.folder;
}

static const char *print_operand(struct survey *survey, const struct step *step) {
    return survey_join(survey, operands_of(step), "\n");
}

static const char *print_listing(struct survey *survey, const struct step *step) {
    const char *const *operands = operands_of(step);
    if (*operands == NULL)
        return "*";
    const bool is_folder = !shape_has(*operands, "*?[") && !arguments_have(step->words + 1, "-d");
    return is_folder ? survey_format(survey, "%s/*", *operands) : print_operand(survey, step);
}

static const char *print_parent(struct survey *survey, const struct step *step) {
    return survey_format(survey, "%s/..", *operands_of(step) != NULL ? *operands_of(step) : ".");
}

/* A search by a plain name also finds the settings of that name, where there are some. */
static void add_found_settings(struct survey *survey, struct buffer *found, const char *place,
                               const char *name) {
    static const char *const holders[] = {".claude", ".codex", ".gemini", ".hookline"};
    for (size_t i = 0; i < COUNT(holders); i++) {
        const char *path = survey_format(survey, "%s/%s/%s", place, holders[i], name);
        AUTO_FREE char *whole = path_tidy(survey->scope.folder, path);
        if (access(whole, F_OK) == 0)
            buffer_printf(found, "%s\n", path);
    }
}

const char *survey_found(struct survey *survey, const struct step *step) {
    const char *const *start = step->words + 1;
    while (*start != NULL && choices_fit("-H|-L|-P", *start))
        start++;
    const char *const *end = start;
    while (*end != NULL && !choices_fit("-*|(|!", *end))
        end++;
    const char *name =
        arguments_have(end,
                       "-*name|-*path|-*regex|-*time|-*min|-newer*|-empty|-size|-xtype|-inum|-perm")
            ? HOLE_NAME
            : "**";
    for (const char *const *word = end; *word != NULL && word[1] != NULL; word++) {
        if (choices_fit("-name|-iname", *word) && !choices_fit("!|-not", word[-1]) &&
            !text_is(word[2], "-prune"))
            name = word[1];
    }
    AUTO_BUFFER found = {0};
    for (const char *const *place = start; place == start || place < end; place++) {
        buffer_printf(&found, "%s/%s\n", place < end ? *place : ".", name);
        if (!shape_has(name, "*?[" HOLES))
            add_found_settings(survey, &found, place < end ? *place : ".", name);
    }
    return survey_format(survey, "%s", found.data);
}

static const struct {
    const char *phrase;
    const char *(*print)(struct survey *survey, const struct step *step);
    const char *text;
} printers[] = {
    {"echo", .print = print_echo},
    {"printf", .print = print_format},
    {"cat|tee|sort|uniq", .print = print_input},
    {"pwd", .print = print_folder},
    {"git rev-parse --show-toplevel", .print = print_folder},
    {"git rev-parse --git-dir", .text = ".git"},
    {"which|realpath|readlink", .print = print_operand},
    {"command -v", .print = print_operand},
    {"ls", .print = print_listing},
    {"dirname", .print = print_parent},
    {"find", .print = survey_found},
    {"mktemp", .text = "/tmp/" HOLE_NAME},
    {"date|basename|whoami|hostname|uname", .text = HOLE_NAME},
    {"curl|wget|nc|rev", .text = HOLE_OUTSIDE},
    {"base64|base32|basenc|xxd|openssl -d|-D|-r|--decode", .text = HOLE_OUTSIDE},
};

const char *survey_output(struct survey *survey, const struct step *step) {
    for (size_t i = 0; survey->is_filter && i < COUNT(printers); i++) {
        if (phrase_fits(printers[i].phrase, step->program, step->words + 1))
            return printers[i].print != NULL ? printers[i].print(survey, step) : printers[i].text;
    }
    const bool unpacks = choices_fit("gunzip|gzip|zcat|xz|tr", step->program);
    return unpacks && shape_has(step->input, HOLE_OUTSIDE) ? HOLE_OUTSIDE : HOLE_ANY;
}
