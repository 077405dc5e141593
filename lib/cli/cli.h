/* Every program's main(): options, verbs, --help, --version, the configuration, the exit status. */
#pragma once

#include "config/config.h"

/* Exactly one of flag, value and values says where the option lands. */
struct cli_option {
    const char *name;
    char letter;          /* 0 if it has only the long form. */
    const char *argument; /* Its name in the help; NULL for a flag. */
    const char *help;
    const char *verbs; /* Those that take it, with spaces between; "-" is the one with no name. */
    bool *flag;
    const char **value;
    struct list *values;
};

struct invocation {
    const struct config *config; /* NULL if the verb loads its own. */
    const char *config_path;     /* What -c gave, or NULL. */
    char *const *operands;       /* Ends in NULL. */
    int count;
};

enum { CLI_ANY_NUMBER = -1 };

struct cli_verb {
    const char *name; /* "" for what the program does with no verb. */
    const char *synopsis;
    const char *help; /* NULL keeps it out of --help. */
    int least_operands;
    int most_operands;
    bool loads_own_config;

    /* An error with an empty message sets the exit status and prints nothing. */
    bool (*run)(const struct invocation *invocation, struct error *error);
};

/* Both tables end in an empty row. -c, --help and --version are added to the options. */
struct cli_program {
    const char *name;
    const char *purpose;
    const struct cli_verb *verbs;
    const struct cli_option *options;

    /*
     * Which operand, from 1 and counting the verb, names a command whose own options follow; or 0.
     */
    int command_at;
    const char *command_verbs; /* Those that it is so for, with spaces between; NULL for all. */
};

/* Returns the exit status. */
int cli_main(const struct cli_program *program, int argc, char *argv[]);

/* Whether a verb should print for a person: on a terminal unless --json, or with --text. */
bool cli_prints_text(bool json_option, bool text_option);
