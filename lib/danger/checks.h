/* What the checks of the danger-only posture share. Each returns false to refuse. */
#pragma once

#include "danger/danger.h"
#include "danger/survey.h"

/* danger.c: refuses, unless the user permits the class. */
bool danger_refuse(struct danger *danger, const char *class, const char *what, struct error *error);
bool danger_check_phrases(struct danger *danger, const char *program, const char *const *arguments,
                          struct error *error);

/* place.c */
enum touch {
    TOUCH_NAME,    /* Given to a program of which nothing is known. */
    TOUCH_WRITE,   /* One file is written. */
    TOUCH_REPLACE, /* It is moved, linked or overwritten, with all that is under it. */
    TOUCH_UNLINK,  /* One file is removed. */
    TOUCH_MODE,    /* All that is under it gets new rights or owners. */
    TOUCH_REMOVE,  /* All that is under it is removed. */
};
bool danger_check_path(struct danger *danger, const char *folder, const char *path,
                       enum touch touch, struct error *error);

/* own.c: whether a tidy path is of the guard's policy or record, or the agents' hook settings. */
bool danger_is_own(const struct danger *danger, const char *path, enum touch touch);

/* files.c, git.c and code.c */
bool danger_check_files(struct survey *survey, const struct step *step, struct error *error);
bool danger_check_patch(struct survey *survey, const struct step *step, const char *folder,
                        struct error *error);
bool danger_check_git(struct survey *survey, const struct step *step, struct error *error);
bool danger_check_code(struct survey *survey, const struct step *step, struct error *error);
bool danger_check_sql(struct survey *survey, const struct step *step, struct error *error);
