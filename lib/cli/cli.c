#include "cli/cli.h"

#include "base/built.h"
#include "base/clock.h"
#include "base/text.h"
#include "json/field.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_OPTIONS = 32, FIRST_LONG_ONLY = 256 };

struct command_line {
    const struct cli_program *program;
    struct cli_option options[MOST_OPTIONS];
    bool given[MOST_OPTIONS];
    size_t count;
    struct invocation invocation;
    bool wants_help;
    bool wants_version;
};

static void gather_options(struct command_line *line) {
    const struct cli_option common[] = {
        {.name = "config",
         .letter = 'c',
         .argument = "FILE",
         .help = "read this configuration file",
         .value = &line->invocation.config_path},
        {.name = "help",
         .letter = 'h',
         .help = "print this help, or a verb's",
         .flag = &line->wants_help},
        {.name = "version",
         .letter = 'V',
         .help = "print the version",
         .flag = &line->wants_version},
    };
    for (const struct cli_option *option = line->program->options;
         option != NULL && option->name != NULL && line->count < MOST_OPTIONS - COUNT(common);
         option++)
        line->options[line->count++] = *option;
    for (size_t i = 0; i < COUNT(common); i++)
        line->options[line->count++] = common[i];
}

static bool goes_with(const struct cli_option *option, const struct cli_verb *verb) {
    return option->verbs == NULL ||
           text_among(*verb->name != '\0' ? verb->name : "-", option->verbs);
}

/* The verb that --help was given with, or NULL. */
static const struct cli_verb *help_topic(const struct command_line *line) {
    const char *word = line->invocation.operands[0];
    for (const struct cli_verb *verb = line->program->verbs; verb->name != NULL; verb++) {
        if (verb->help != NULL && text_is(word, verb->name))
            return verb;
    }
    return NULL;
}

/* completion.bash reads this, and knows nothing else of any program. */
static void print_help(const struct command_line *line) {
    const struct cli_program *program = line->program;
    const struct cli_verb *topic = help_topic(line);
    printf("%s: %s\n\nusage:\n", program->name, program->purpose);
    for (const struct cli_verb *verb = program->verbs; verb->name != NULL; verb++) {
        if (verb->help != NULL && (topic == NULL || verb == topic))
            printf("  %s%s%s%s%s\n      %s\n", program->name, *verb->name != '\0' ? " " : "",
                   verb->name, verb->synopsis != NULL ? " " : "",
                   verb->synopsis != NULL ? verb->synopsis : "", verb->help);
    }
    printf("\noptions:\n");
    for (size_t i = 0; i < line->count; i++) {
        const struct cli_option *option = &line->options[i];
        if (topic != NULL && !goes_with(option, topic))
            continue;
        const char letter[] = {'-', option->letter, ',', '\0'};
        AUTO_FREE char *form = xformat("%3s --%s %s", option->letter != 0 ? letter : "",
                                       option->name, option->argument ? option->argument : "");
        printf("  %-26s %s\n", form, option->help);
    }
    printf("\nThe manual is %s(1); hookline(7) shows how the programs fit together.\n",
           program->name);
}

static int option_code(const struct command_line *line, size_t index) {
    return line->options[index].letter != 0 ? line->options[index].letter
                                            : FIRST_LONG_ONLY + (int)index;
}

static bool take_option(struct command_line *line, int code) {
    for (size_t i = 0; i < line->count; i++) {
        const struct cli_option *option = &line->options[i];
        if (option_code(line, i) != code)
            continue;
        line->given[i] = true;
        if (option->flag != NULL)
            *option->flag = true;
        else if (option->value != NULL)
            *option->value = optarg;
        else
            list_add(option->values, optarg);
        return true;
    }
    return false;
}

static bool has_reached_command(const struct cli_program *program, char *argv[], int count) {
    return count > 0 && count == program->command_at &&
           (program->command_verbs == NULL || text_among(argv[1], program->command_verbs));
}

static bool parse_options(struct command_line *line, int argc, char *argv[], struct error *error) {
    struct option long_forms[MOST_OPTIONS + 1] = {0};
    AUTO_BUFFER letters = {0};
    buffer_add_text(&letters, "-:"); /* Operands come in their place, as the code 1. */
    for (size_t i = 0; i < line->count; i++) {
        const struct cli_option *option = &line->options[i];
        long_forms[i] = (struct option){
            .name = option->name, .has_arg = option->argument != NULL, .val = option_code(line, i)};
        if (option->letter != 0)
            buffer_printf(&letters, "%c%s", option->letter, option->argument != NULL ? ":" : "");
    }
    int count = 0; /* Operands are gathered at the front of argv, over words already read. */
    for (int code; !has_reached_command(line->program, argv, count) &&
                   (code = getopt_long(argc, argv, letters.data, long_forms, NULL)) != -1;) {
        if (code == 1) {
            argv[++count] = optarg;
            continue;
        }
        if (code == ':')
            return fail(error, EX_USAGE, "%s needs an argument", argv[optind - 1]);
        if (take_option(line, code))
            continue;
        if (optopt > 0 && optopt < FIRST_LONG_ONLY && !text_starts(argv[optind - 1], "--"))
            return fail(error, EX_USAGE, "unknown option -%c", optopt);
        return fail(error, EX_USAGE, "unknown option %s", argv[optind - 1]);
    }
    while (optind < argc)
        argv[++count] = argv[optind++];
    argv[count + 1] = NULL;
    line->invocation.operands = argv + 1;
    line->invocation.count = count;
    return true;
}

static const struct cli_verb *choose_verb(struct command_line *line, struct error *error) {
    struct invocation *invocation = &line->invocation;
    const char *word = invocation->count > 0 ? invocation->operands[0] : "";
    const struct cli_verb *unnamed = NULL;
    struct nearest nearest = {.word = word};
    for (const struct cli_verb *verb = line->program->verbs; verb->name != NULL; verb++) {
        if (*verb->name == '\0') {
            unnamed = verb;
        } else if (text_is(verb->name, word)) {
            invocation->operands++;
            invocation->count--;
            return verb;
        } else if (verb->help != NULL) {
            nearest_offer(&nearest, verb->name);
        }
    }
    if (unnamed != NULL &&
        (invocation->count == 0 || unnamed->most_operands != 0 || nearest.best == NULL))
        return unnamed;
    error_set(error, EX_USAGE, "unknown verb \"%s\"; the nearest is \"%s\"", word, nearest.best);
    return NULL;
}

static bool check_usage(const struct command_line *line, const struct cli_verb *verb,
                        struct error *error) {
    const struct invocation *invocation = &line->invocation;
    for (size_t i = 0; i < line->count; i++) {
        const struct cli_option *option = &line->options[i];
        if (line->given[i] && !goes_with(option, verb))
            return fail(error, EX_USAGE, "--%s does not go with %s", option->name,
                        *verb->name != '\0' ? verb->name : "no verb");
    }
    if (invocation->count < verb->least_operands)
        return fail(error, EX_USAGE, "usage: %s %s %s", line->program->name, verb->name,
                    verb->synopsis);
    if (verb->most_operands != CLI_ANY_NUMBER && invocation->count > verb->most_operands)
        return fail(error, EX_USAGE, "unexpected argument \"%s\"",
                    invocation->operands[verb->most_operands]);
    return true;
}

static bool start_up(struct error *error) {
    /*
     * Were stdout closed, the ledger could be opened in its place and have records printed on it.
     */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return fail(error, EX_OSERR, "/dev/null: %s", strerror(errno));
    }
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would lose children's exit statuses. */
    signal(SIGXFSZ, SIG_IGN); /* A file size limit should read as a full disk, not kill us. */
    tree_start();
    return (sodium_init() >= 0 || fail(error, EX_OSERR, "libsodium could not start")) &&
           clock_start(error);
}

static bool run(struct command_line *line, int argc, char *argv[], struct error *error) {
    if (!parse_options(line, argc, argv, error))
        return fail(error, EX_USAGE, "%s; see --help", error->message);
    if (line->wants_help)
        print_help(line);
    else if (line->wants_version)
        printf("%s (hookline) %s\n", line->program->name, built_version);
    if (line->wants_help || line->wants_version)
        return true;

    const struct cli_verb *verb = choose_verb(line, error);
    if (verb == NULL || !check_usage(line, verb, error))
        return fail(error, EX_USAGE, "%s; see --help", error->message);
    AUTO_CONFIG config = {0};
    struct invocation invocation = line->invocation;
    invocation.config = verb->loads_own_config ? NULL : &config;
    return start_up(error) &&
           (verb->loads_own_config || config_load(&config, invocation.config_path, error)) &&
           verb->run(&invocation, error);
}

int cli_main(const struct cli_program *program, int argc, char *argv[]) {
    struct command_line line = {.program = program};
    struct error error = {.status = EX_SOFTWARE};
    gather_options(&line);
    bool succeeded = run(&line, argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && succeeded)
        succeeded = fail(&error, EX_IOERR, "cannot write the output: %s", strerror(errno));
    if (!succeeded && error.message[0] != '\0')
        complain("%s", error.message);
    for (size_t i = 0; i < line.count; i++) {
        if (line.options[i].values != NULL)
            list_release(line.options[i].values);
    }
    return succeeded ? EX_OK : error.status;
}

bool cli_prints_text(bool json_option, bool text_option) {
    return text_option || (!json_option && isatty(STDOUT_FILENO));
}
