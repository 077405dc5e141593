#include "hook/standin.h"

#include "base/text.h"
#include "danger/phrase.h"
#include "danger/survey.h"

enum kind { READING, WRITING, SEARCHING };

/* Codex reads and searches only through its shell. */
static const struct {
    const char *name;
    const char *tools[PROVIDER_GEMINI + 1];
} kinds[] = {
    [READING] = {"read", {"the tool for reading files", "Read", NULL, "read_file"}},
    [WRITING] = {"write",
                 {"the tool for editing files", "Edit or Write", "apply_patch",
                  "replace or write_file"}},
    [SEARCHING] = {"search",
                   {"the tool for searching", "Grep or Glob", NULL, "grep_search or glob"}},
};

static const struct {
    enum kind kind;
    const char *phrase;
} stand_ins[] = {
    {WRITING, "sed|perl|ruby -i|--in-place"},
    {WRITING, "awk|gawk inplace -i"},
    {READING, "cat|head|tail|less|more|bat|nl ?* !-f|-F|--follow"},
    {READING, "sed * ?* -n"},
    {SEARCHING, "grep|egrep|rg|ag|ack ?*"},
    {SEARCHING, "find|fd !-exec*|-delete|-x"},
};

struct watch {
    const struct rulebook *book;
    enum hook_provider provider;
    bool is_redirected; /* The next step's output goes to a file. */
};

static bool refuse(const struct watch *watch, enum kind kind, const char *program,
                   struct error *error) {
    const char *tool = kinds[kind].tools[watch->provider];
    return tool == NULL || !rulebook_says(watch->book, "refuse-stand-ins", kinds[kind].name) ||
           fail(error, EX_NOPERM, "use %s in place of %s", tool, program);
}

static bool see_write(struct survey *survey, const char *path, struct error *error) {
    (void)error;
    ((struct watch *)survey_context(survey))->is_redirected |= !text_starts(path, "/dev/");
    return true;
}

/* In a pipeline, these programs are filters, for which an agent has no tool. */
static bool see_step(struct survey *survey, const struct step *step, struct error *error) {
    struct watch *watch = survey_context(survey);
    const bool is_redirected = watch->is_redirected;
    const bool is_given_text =
        *step->input != '\0' && !shape_has(step->input, HOLE_ANY HOLE_OUTSIDE);
    watch->is_redirected = false;
    if ((is_redirected && (choices_fit("echo|printf", step->program) ||
                           (text_is(step->program, "cat") && step->count == 1))) ||
        (is_given_text && phrase_fits("tee ?* !/dev/*", step->program, step->words + 1)))
        return refuse(watch, WRITING, step->program, error);
    const bool stands_alone = !step->is_filter && *step->input == '\0' && !is_redirected;
    for (size_t i = 0; i < COUNT(stand_ins); i++) {
        if ((stands_alone || stand_ins[i].kind == WRITING) &&
            phrase_fits(stand_ins[i].phrase, step->program, step->words + 1))
            return refuse(watch, stand_ins[i].kind, step->program, error);
    }
    return true;
}

void standin_judge(const struct rulebook *book, const struct hook_event *event, const char *command,
                   struct hook_reply *reply) {
    bool is_wanted = false;
    for (size_t i = 0; i < COUNT(kinds); i++)
        is_wanted |= rulebook_says(book, "refuse-stand-ins", kinds[i].name);
    struct watch watch = {.book = book, .provider = event->provider};
    const struct surveyor surveyor = {see_step, see_write, &watch, event->folder, book->root};
    struct error error;
    if (is_wanted && !survey_command(&surveyor, command, &error))
        hook_reply_deny(reply, "stand-in", "%s", error.message);
}
