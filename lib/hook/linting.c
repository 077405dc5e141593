/* A rewrite is only a convenience, so in any doubt the command is left as it is. */
#include "hook/linting.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "finding/linter.h"
#include "guard/tree.h"
#include "hook/permission.h"

#include <unistd.h>

struct rewriting {
    const struct config *config;
    const char *config_path;
    const struct hook_event *event;
    struct linters linters; /* Loaded only once some program is known to be one. */
    const char *copied;     /* How far the command has been copied. */
    struct buffer out;
};

/* False if a variable or a substitution, which could hold any option, is in the word. */
static bool add_known_word(struct list *words, const struct word *word) {
    AUTO_BUFFER text = {0};
    for (const struct part *part = word->parts; part != NULL; part = part->next) {
        if (part->type != PART_TEXT)
            return false;
        buffer_add(&text, part->span.text, part->span.length);
    }
    list_add(words, buffer_text(&text));
    return true;
}

/* Such a runner only sets up the environment, which hook-check hands on to the linter. */
static size_t runner_size(const struct list *words) {
    return words->count > 2 && text_among(words->items[0], "uv poetry") &&
                   text_is(words->items[1], "run")
               ? 2
               : 0;
}

/* A rule may name the linter, the Python that runs it, its folder, or the runner and all. */
static bool has_permission_rule(const struct hook_event *event, const struct list *words) {
    char *const *call = words->items + runner_size(words);
    AUTO_LIST names = {0};
    list_add(&names, linter_name_in(call));
    if (!list_has(&names, basename(*call)))
        list_add(&names, basename(*call));
    if (basename(*call) != *call)
        list_add_part(&names, *call, (size_t)(basename(*call) - *call));
    if (call != words->items)
        list_adopt(&names, xformat("%s run %s", words->items[0], *call));
    for (size_t i = 0; i < names.count; i++) {
        if (permission_names(event, names.items[i]))
            return true;
    }
    return false;
}

static bool only_lints(struct rewriting *rewriting, char *const *call) {
    struct error ignored;
    if (!linter_is_known(rewriting->config, linter_name_in(call)))
        return false;
    if (rewriting->linters.count == 0 &&
        !linters_load(&rewriting->linters, rewriting->config, NULL, &ignored)) {
        linters_release(&rewriting->linters);
        return false;
    }
    const struct linter *linter = linter_find(&rewriting->linters, linter_name_in(call));
    return linter != NULL && !linter_is_format(linter) &&
           linter_use_of(linter, call) == LINTER_LINTS;
}

static void insert_tool(struct rewriting *rewriting, const char *place) {
    AUTO_FREE char *program = path_beside_program("hook-check");
    struct buffer *out = &rewriting->out;
    if (access(program, X_OK) != 0)
        return;
    buffer_add(out, rewriting->copied, (size_t)(place - rewriting->copied));
    rewriting->copied = place;
    words_add_quoted(out, program);
    if (rewriting->config_path != NULL) {
        buffer_add_text(out, " -c ");
        words_add_quoted(out, rewriting->config->path);
    }
    buffer_add_text(out, " tool ");
}

/* These return false if what follows may not mean what it seems to. */
static bool visit_simple(struct rewriting *rewriting, const struct command *command,
                         bool is_shown) {
    AUTO_LIST words = {0};
    const struct word *word = command->words;
    if (word == NULL || !add_known_word(&words, word))
        return true;
    if (text_among(words.items[0], "exec alias"))
        return false;
    while ((word = word->next) != NULL && add_known_word(&words, word))
        continue;
    if (!is_shown || word != NULL || !only_lints(rewriting, words.items + runner_size(&words)) ||
        has_permission_rule(rewriting->event, &words))
        return true;
    word = command->words;
    for (size_t i = 0; i < runner_size(&words); i++)
        word = word->next;
    insert_tool(rewriting, word->source.text);
    return true;
}

static bool visit(struct rewriting *rewriting, const struct command *command, bool is_shown) {
    is_shown = is_shown && command->redirects == NULL && command->type != COMMAND_PIPELINE;
    if (command->type == COMMAND_SIMPLE)
        return visit_simple(rewriting, command, is_shown);
    const struct command *child = command->children;
    while (command->type != COMMAND_FUNCTION && child != NULL && visit(rewriting, child, is_shown))
        child = child->next;
    return child == NULL;
}

char *linting_rewrite(const struct config *config, const char *config_path,
                      const struct hook_event *event, const char *command) {
    struct rewriting rewriting = {.config = config, .config_path = config_path, .event = event};
    AUTO_ARENA arena = {0};
    struct command *tree;
    struct error ignored;
    if (!config_flag(config_find(config, "guard", ""), "rewrite-linters", true) ||
        !linter_is_mentioned(config, command) ||
        !tree_parse_bash(command, &arena, &tree, &rewriting.copied, &ignored) || tree == NULL)
        return NULL;
    visit(&rewriting, tree, true);
    linters_release(&rewriting.linters);
    if (rewriting.out.length == 0)
        return NULL;
    buffer_add_text(&rewriting.out, rewriting.copied);
    return buffer_detach(&rewriting.out);
}
