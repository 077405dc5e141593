/*
 * The [linter NAME] sections: how to ask a linter for output that a program can read, and how to
 * read it. The formats "sarif" and "gcc" are linters too, that add no flags.
 */
#pragma once

#include "config/ini.h"

struct linter;

/* It must not move once it is loaded, nor outlive the configurations. */
struct linters {
    struct config shipped;
    struct linter *all;
    size_t count;
};

#define AUTO_LINTERS AUTO(linters_release) struct linters

/*
 * The shipped sections, then the user's over them, then the repository's, whose table of sections
 * takes {.type = "linter", .named = true, .keys = linter_keys} from config/keys.h. Either may be
 * NULL. A section that cannot be compiled is an error that names its file and line.
 */
bool linters_load(struct linters *linters, const struct config *user,
                  const struct config *repository, struct error *error);
void linters_release(struct linters *linters);

/* By name, or by the path of its program. NULL if there is none. */
const struct linter *linter_find(const struct linters *linters, const char *name);

/* The same, failing with EX_USAGE and the nearest name. */
const struct linter *linter_require(const struct linters *linters, const char *name,
                                    struct error *error);

/* Whether a program has a shipped section or one of the user's. It spares loading them. */
bool linter_is_known(const struct config *user, const char *program);

/* Whether the name of any such is somewhere in a text: cheap enough to ask of every command. */
bool linter_is_mentioned(const struct config *user, const char *text);

/* Whether it is "sarif" or "gcc", which many programs write. */
bool linter_is_format(const struct linter *linter);

/* Whether a section in that file has a say in the linter's arguments. */
bool linter_is_commanded_by(const struct linter *linter, const struct config *file);

/* What a linter's own arguments ask of it. */
enum linter_use {
    LINTER_LINTS,
    LINTER_OWN_FORMAT, /* It lints, but they choose the output, or may ask for more. */
    LINTER_ASIDE,      /* Something else, such as --version. */
    LINTER_EDITS,      /* It would change files. */
};

/* words is the program and its arguments, and ends in NULL. */
enum linter_use linter_use_of(const struct linter *linter, char *const *words);

/* Of such words, the name of the program, or the module in "python3 -m mypy". */
const char *linter_name_in(char *const *words);

/*
 * Adds the words to argv, with the linter's flags in their place, and without any of theirs that
 * choose the output. File names may be added afterwards. Fails with EX_USAGE if it would edit.
 */
bool linter_command(const struct linter *linter, char *const *words, struct list *argv,
                    struct error *error);
