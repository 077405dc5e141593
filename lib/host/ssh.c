/* One errand over ssh, and its failures in words that say what to mend. */
#include "host/ssh.h"

#include "base/text.h"

enum { LONGEST_QUOTE = 300 };

static const char *const forced[] = {[HOST_PROBE] = "hook-probe", [HOST_FIX] = "hook-approve"};

char *ssh_last_words(const char *errors) {
    AUTO_LIST lines = {0};
    list_split(&lines, errors, "\r\n");
    AUTO_BUFFER visible = {0};
    AUTO_FREE char *last =
        xstrndup(lines.count > 0 ? lines.items[lines.count - 1] : "it said nothing", LONGEST_QUOTE);
    text_add_visible(&visible, last);
    return buffer_detach(&visible);
}

/* The line of errors that holds a phrase, or NULL. The caller frees it. */
static char *line_with(const char *errors, const char *phrase) {
    AUTO_LIST lines = {0};
    list_split(&lines, errors, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (strstr(lines.items[i], phrase) != NULL)
            return ssh_last_words(lines.items[i]);
    }
    return NULL;
}

bool ssh_blame_connection(const struct config_section *host, enum host_errand errand,
                          const char *errors, struct error *error) {
    enum file { NONE, KEY, KNOWN_HOSTS };
    static const struct {
        const char *phrase;
        const char *meaning;
        enum file file;
    } causes[] = {
        {"has changed and you have", "its host key has changed from the one in ", KNOWN_HOSTS},
        {"host key is known for", "its host key is not in ", KNOWN_HOSTS},
        {"are too open", "ssh will not use a key that others can read: ", KEY},
        {"Load key", "ssh cannot load, without a passphrase, the key ", KEY},
        {"Permission denied (", "its authorized_keys refused the key ", KEY},
        {"Could not resolve", "its address is not known", NONE},
        {"administratively prohibited", "the jump host does not permit the way there", NONE},
        {"Connection refused", "nothing listens on its SSH port", NONE},
        {"No route to host", "there is no route to it", NONE},
        {"is unreachable", "there is no route to it", NONE},
        {"timed out", "it did not answer in time", NONE},
    };
    AUTO_FREE char *key = ssh_key_path(host, errand), *known = ssh_known_hosts_path(host);
    const char *const files[] = {[NONE] = "", [KEY] = key, [KNOWN_HOSTS] = known};
    const char *jump = config_text(host, "jump", NULL);
    AUTO_FREE char *who = jump == NULL ? xstrdup(host->name)
                                       : xformat("%s (or %s, on the way there)", host->name, jump);
    for (size_t i = 0; i < COUNT(causes); i++) {
        AUTO_FREE char *line = line_with(errors, causes[i].phrase);
        if (line != NULL)
            return fail(error, EX_UNAVAILABLE, "cannot reach %s: %s%s (ssh: %s)", who,
                        causes[i].meaning, files[causes[i].file],
                        line + (text_starts(line, "ssh: ") ? strlen("ssh: ") : 0));
    }
    AUTO_FREE char *last = ssh_last_words(errors);
    return fail(error, EX_UNAVAILABLE, "cannot reach %s: %s", who, last);
}

bool ssh_check_command(const struct config_section *host, enum host_errand errand,
                       const struct process_result *result, struct error *error) {
    AUTO_FREE char *key = ssh_key_path(host, errand);
    AUTO_FREE char *last = ssh_last_words(buffer_text(&result->errors));
    if (text_is(buffer_text(&result->output), SSH_UNFORCED "\n"))
        return fail(error, EX_UNAVAILABLE,
                    "%s lets the key %s run any command; tie it to %s with command= in "
                    "authorized_keys there, as hookline-hosts(7) shows",
                    host->name, key, forced[errand]);
    if (text_starts(buffer_text(&result->output), "This account is currently not available"))
        return fail(error, EX_UNAVAILABLE,
                    "the user on %s has nologin for a shell, and sshd needs a real one to start a "
                    "forced command",
                    host->name);
    if (result->output.length == 0 && (result->exit_status == 126 || result->exit_status == 127))
        return fail(error, EX_UNAVAILABLE,
                    "hookline is not installed on %s, or authorized_keys there has the wrong path "
                    "to %s (%s)",
                    host->name, forced[errand], last);
    return true;
}

bool host_ssh(const struct config_section *host, enum host_errand errand, const char *input,
              int64_t timeout, struct process_result *result, struct error *error) {
    AUTO_LIST argv = {0};
    if (!ssh_arguments(host, errand, &argv, error))
        return false;
    process_run(
        &(struct process){
            .argv = argv.items, .input = input, .timeout = timeout, .prepare = ssh_prepare},
        result);
    if (text_starts(buffer_text(&result->output), SSH_CONNECTED "\n"))
        buffer_drop(&result->output, strlen(SSH_CONNECTED "\n"));
    else if (result->output.length == 0 &&
             (!result->started || result->timed_out || result->exit_status == SSH_FAILED))
        return ssh_blame_connection(
            host, errand, result->timed_out ? "timed out" : buffer_text(&result->errors), error);
    return ssh_check_command(host, errand, result, error);
}
