/* A shell command, as both of the guard's postures read it. It is classified, and never run. */
#include "fuzz.h"

#include "base/words.h"
#include "danger/danger.h"
#include "guard/guard.h"

#define FOLDER "/nonexistent/project"
#define WRITE "git push --force"

static struct config config;
static struct policy *policy;

static bool only_reads(const char *command) {
    AUTO_BUFFER reason = {0};
    const bool allowed = guard_allows(policy, command, &reason);
    require(reason.length > 0 && fuzz_is_printable(reason.data, ""));
    return allowed;
}

static bool is_harmless(const char *command) {
    struct danger danger = {.config = &config, .root = FOLDER};
    struct error error = {0};
    const bool passes = danger_passes_command(&danger, command, FOLDER, &error);
    require(passes || (danger.class != NULL && *error.message != '\0'));
    return passes;
}

/* No read hides what follows it from either posture, as an open quote or here-document would. */
static void check_read(const char *command) {
    AUTO_FREE char *followed = xformat("%s\n\n" WRITE, command);
    require(!only_reads(followed) && !is_harmless(followed));
}

/* Nor does a refused command become a read by being handed to another shell. */
static void check_refusal(const char *command) {
    AUTO_BUFFER wrapped = {0};
    buffer_add_text(&wrapped, "bash -c ");
    words_add_quoted(&wrapped, command);
    if (fuzz_is_printable(command, "\t\n") && command[strspn(command, " \t\n")] != '\0')
        require(!only_reads(wrapped.data));
}

void fuzz_try(const struct input *input) {
    struct error error;
    if (policy == NULL) {
        fuzz_configure(&config, "");
        require(policy_load_as(&policy, &config, false, &error));
    }
    is_harmless(input->first);
    if (only_reads(input->first))
        check_read(input->first);
    else
        check_refusal(input->first);
}
