/* Checks of what the operator wrote: who can touch it, and whether what it names is there. */
#include "doctor/exam.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "dialect/dialect.h"
#include "door/source.h"
#include "ledger/node.h"
#include "ledger/state.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIGNERS_LIMIT = 1024 * 1024 };

#define config_foreach_entry(section, entry, config)                                               \
    for (const struct config_section *section = (config)->sections;                                \
         section != NULL && section < (config)->sections + (config)->count; section++)             \
        for (const struct config_entry *entry = section->entries;                                  \
             entry != NULL && entry < section->entries + section->count; entry++)

/* A group's rights are the operator's choice: that is how a ledger or a token is shared. */
static void forbid(struct exam *exam, const char *path, mode_t forbidden, const char *stake) {
    struct stat status;
    if (path == NULL || stat(path, &status) != 0 || S_ISCHR(status.st_mode) ||
        (status.st_mode & forbidden) == 0)
        return;
    AUTO_BUFFER quoted = {0};
    words_add_quoted(&quoted, path);
    exam_advise(exam_find(exam, RESULT_FAIL, path, "any user may %s it (mode %03o), and it %s",
                          (status.st_mode & S_IWOTH) != 0 ? "write" : "read", status.st_mode & 0777,
                          stake),
                "Run: chmod o-%s %s", forbidden == S_IWOTH ? "w" : "rwx", quoted.data);
}

static bool uses_environment(const struct config_entry *entry) {
    return !entry->in_file && strstr(entry->value, "${") != NULL;
}

/* A model's address is treated as a secret in case it is one, but is so only with these in it. */
static bool is_spelled_out(const struct config_section *section, const struct config_entry *entry) {
    return entry->secret && !entry->in_file && !uses_environment(entry) &&
           !(text_is(section->spec->type, "model") && text_is(entry->key, "url") &&
             strpbrk(entry->value, "@?") == NULL);
}

/* Whether a stranger could get as far as the files in a folder. */
static bool is_open_to_all(const char *folder) {
    struct stat status;
    if (stat(folder, &status) != 0 || (status.st_mode & S_IXOTH) == 0)
        return false;
    AUTO_FREE char *parent = path_folder(folder);
    return text_is(parent, folder) || is_open_to_all(parent);
}

bool check_modes(struct exam *exam, struct error *error) {
    static const char *const private_files[][2] = {{STATE_LEDGER, "holds every alert"},
                                                   {STATE_NODE_KEY, "is the node's own key"}};
    const mode_t any_use = S_IROTH | S_IWOTH;
    const struct config *config = &exam->config;
    const size_t before = json_array_size(exam->findings);
    bool holds_secrets = false;
    (void)error;
    config_foreach_entry (section, entry, config) {
        holds_secrets = holds_secrets || is_spelled_out(section, entry);
        if (entry->in_file)
            forbid(exam, entry->value, any_use, "holds a secret");
    }
    if (holds_secrets && is_open_to_all(config->folder))
        forbid(exam, config->path, any_use, "holds secrets");
    else
        forbid(exam, config->path, S_IWOTH, "says what may be run");
    if (config->count > 0 && !text_is(config->path, "/dev/null"))
        forbid(exam, config->folder, S_IWOTH, "holds the configuration and the runbooks");
    forbid(exam, config_text(config_find(config, "approve", ""), "signers", NULL), S_IWOTH,
           "says who may approve a fix");
    forbid(exam, config_text(config_find(config, "work", ""), "signers", NULL), S_IWOTH,
           "says who may sign a plan");
    forbid(exam, config->state, S_IWOTH, "holds the ledger");
    for (size_t i = 0; i < COUNT(private_files); i++) {
        AUTO_FREE char *path = path_from(config->state, private_files[i][0]);
        forbid(exam, path, any_use, private_files[i][1]);
    }
    if (json_array_size(exam->findings) == before)
        exam_find(exam, RESULT_OK, NULL, "no secret or rule is open to other users");
    return true;
}

bool exam_has_secret(const struct exam *exam, const struct config_section *section,
                     const struct config_entry *entry, struct error *cause) {
    struct stat status;
    if (exam->depth == DOCTOR_GLANCE && entry->in_file) {
        if (access(entry->value, R_OK) != 0 || stat(entry->value, &status) != 0)
            return fail(cause, EX_CONFIG, "%s: %s", entry->value, strerror(errno));
        return status.st_size > 0 || fail(cause, EX_CONFIG, "%s is empty", entry->value);
    }
    /* A section of this entry alone, since a key may be repeated while it is being changed. */
    struct config_section alone = *section;
    alone.entries = (struct config_entry *)entry;
    alone.count = 1;
    AUTO_LIST values = {0};
    return config_secrets(&alone, entry->key, &values, cause);
}

static void check_secret(struct exam *exam, const struct config_section *section,
                         const struct config_entry *entry) {
    AUTO_FREE char *subject = xformat("[%s%s%s] %s", section->spec->type,
                                      *section->name != '\0' ? " " : "", section->name, entry->key);
    struct error unset;
    if (!exam_has_secret(exam, section, entry, &unset))
        exam_advise(exam_find(exam, RESULT_FAIL, subject, "unset: %s", unset.message),
                    entry->in_file
                        ? "Put the secret in that %s-file, and let the ledger's owner read it."
                        : "Put it in a file and name that with %s-file, or set the variable.",
                    entry->key);
    else if (uses_environment(entry))
        exam_advise(exam_find(exam, RESULT_WARN, subject, "set, but from this environment"),
                    "cron and inetd will not have the variable: use %s-file.", entry->key);
    else
        exam_find(exam, RESULT_OK, subject, "set");
}

bool check_secrets(struct exam *exam, struct error *error) {
    (void)error;
    config_foreach_entry (section, entry, &exam->config) {
        if (entry->secret)
            check_secret(exam, section, entry);
    }
    return true;
}

static void check_source(struct exam *exam, const struct config_section *section,
                         const struct dialects *dialects) {
    AUTO(source_release) struct source source;
    source_load(&source, section);
    const char *dialect = config_text(section, "dialect", NULL);
    const char *auth = config_text(section, "auth", "");
    struct error unknown;
    if (source.fault != NULL)
        exam_advise(exam_find(exam, RESULT_FAIL, section->name, "%s", source.fault),
                    "Mend that, with hook-recv(1): until then the door turns this sender away.");
    else if (dialect != NULL && !dialect_check(dialects, dialect, &unknown))
        exam_advise(exam_find(exam, RESULT_FAIL, section->name, "%s", unknown.message),
                    "Name a dialect of hook-adapt(1), or none, to have it detected.");
    else if (text_is(auth, "none"))
        exam_advise(
            exam_find(exam, RESULT_WARN, section->name, "whoever reaches the door can page"),
            "Give it auth = bearer and a secret-file.");
    else
        exam_find(exam, RESULT_OK, section->name, "takes /hook/%s, with auth = %s", section->name,
                  auth);
}

/* A source can be checked only by reading its secrets, which a glance must not. */
bool check_sources(struct exam *exam, struct error *error) {
    AUTO_DIALECTS dialects = {0};
    if (exam->depth == DOCTOR_GLANCE)
        return true;
    if (!dialects_load(&dialects, &exam->config, error))
        return false;
    config_foreach (section, &exam->config, "source") {
        check_source(exam, section, &dialects);
    }
    return true;
}

static int64_t count_signers(const char *text) {
    AUTO_LIST lines = {0};
    list_split(&lines, text, "\r\n");
    int64_t count = 0;
    for (size_t i = 0; i < lines.count; i++)
        count += *lines.items[i] != '#' && strstr(lines.items[i], " AAAA") != NULL;
    return count;
}

static bool has_ssh_keygen(void) {
    AUTO_LIST argv = {0};
    AUTO_RESULT result = {0};
    list_split(&argv, "ssh-keygen -l -f /dev/null", " ");
    process_run(&(struct process){.argv = argv.items}, &result);
    return result.started;
}

bool check_signers(struct exam *exam, struct error *error) {
    const char *path = config_text(config_find(&exam->config, "approve", ""), "signers", NULL);
    const bool has_buttons = config_next(&exam->config, "approver", NULL) != NULL;
    AUTO_BUFFER text = {0};
    if (config_next(&exam->config, "fix", NULL) == NULL)
        exam_find(exam, RESULT_SKIPPED, NULL, "no [fix] allows a command, so none can be run");
    else if (path == NULL)
        exam_advise(exam_find(exam, has_buttons ? RESULT_WARN : RESULT_FAIL, NULL,
                              "fixes are allowed, but nobody may sign one"),
                    "Set signers in [approve]; see hook-approve(1).");
    else if (!file_read_text(path, SIGNERS_LIMIT, &text, error))
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", error->message),
                    "Make that file, with a line for each person: a name, and their public key.");
    else if (count_signers(text.data) == 0)
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s lists nobody", path),
                    "Add a line for each person: a name, and their public key.");
    else if (exam->depth > DOCTOR_GLANCE && !has_ssh_keygen())
        exam_advise(
            exam_find(exam, RESULT_FAIL, NULL, "there is no ssh-keygen to check signatures"),
            "Install OpenSSH's client.");
    else
        exam_find(exam, RESULT_OK, NULL, "%lld may sign a fix",
                  (long long)count_signers(text.data));
    return true;
}
