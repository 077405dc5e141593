/* Matches a program's arguments against one rule: one form in which it is known to read. */
#pragma once

#include "guard/judge.h"

enum { MOST_SHARED_RULES = 32 };

/* How far a failed match got, so that the most telling refusal can be given. */
enum form_stage { STAGE_SUBCOMMAND, STAGE_NEEDS, STAGE_OPTION, STAGE_VALUE, STAGE_COMMAND };

struct form {
    struct guard *guard;
    const char *program;
    const struct rule *rule;
    const struct argument *words;
    size_t count;

    size_t next;        /* The word being read. */
    size_t subcommands; /* How many of the rule's have been met. */
    const char *path[MOST_PATH_WORDS];
    size_t operands;
    size_t first_operand;
    const struct rule *lenders[MOST_SHARED_RULES + 1]; /* Those in force, and the rule itself. */
    size_t lender_count;
    unsigned traits;
    const char *hint;

    bool options_ended;
    bool unsure; /* The word before may take this one as its value. */
    bool need_met;
    const char *placeholder;
    size_t after_placeholder;
    enum form_stage stage;
};

/* form.c: the caller fills in the first five members. */
bool form_matches(struct form *form);
bool form_take_operand(struct form *form, const struct argument *word);
bool form_value_fits(struct form *form, const char *role, const struct argument *word,
                     const char *pattern);
void form_refuse_unknown(struct form *form, const struct argument *word);

/* option.c: reads the option at form->next, with its value. */
bool form_take_option(struct form *form);

/* Stands as the source of the words that xargs adds. */
extern const char xargs_input[];

/* wrapper.c: these judge the command that starts at form->next. */
bool form_run_rest(struct form *form);
bool form_run_found(struct form *form);
