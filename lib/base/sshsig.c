#include "base/sshsig.h"

#include "base/file.h"
#include "base/list.h"
#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SIGNERS_LIMIT = 16 * 1024 * 1024 };

struct nonce sshsig_nonce(void) {
    struct nonce nonce;
    unsigned char bytes[sizeof nonce.text / 2];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(nonce.text, sizeof nonce.text, bytes, sizeof bytes);
    return nonce;
}

void signer_release(struct signer *signer) {
    free(signer->principal);
    free(signer->key);
    free(signer->roster);
    *signer = (struct signer){0};
}

/* With the statement on its stdin, ssh-keygen would look for an X11 prompter that may be absent. */
static bool prefer_terminal(const void *unused) {
    (void)unused;
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    return terminal < 0 || setenv("SSH_ASKPASS_REQUIRE", "never", false) == 0;
}

/* words ends in NULL. On failure, the error holds the last thing that ssh-keygen said. */
static bool ssh_keygen(const char *const words[], const char *input, struct process_result *result,
                       struct error *error) {
    AUTO_LIST argv = {0};
    list_split(&argv, "ssh-keygen -Y", " ");
    for (size_t i = 0; words[i] != NULL; i++)
        list_add(&argv, words[i]);
    process_run(&(struct process){.argv = argv.items, .input = input, .prepare = prefer_terminal},
                result);
    AUTO_LIST said = {0};
    list_split(&said, buffer_text(&result->errors), "\r\n");
    return result->exit_status == 0 ||
           fail(error, result->started ? EX_NOPERM : EX_UNAVAILABLE, "%s",
                said.count > 0 ? said.items[said.count - 1] : "ssh-keygen failed");
}

bool sshsig_sign(const char *key, const char *purpose, const char *statement,
                 struct buffer *signature, struct error *error) {
    AUTO_RESULT result = {0};
    if (!ssh_keygen((const char *[]){"sign", "-n", purpose, "-f", key, NULL}, statement, &result,
                    error))
        return fail_within(error, "could not sign with %s", key);
    buffer_add_text(signature, buffer_text(&result.output));
    return true;
}

/* ssh-keygen wants files, and the disk may be full. The caller frees the path, NULL on failure. */
static char *hold_in_memory(const char *text, int *file, struct error *error) {
    *file = memfd_create("sshsig", MFD_CLOEXEC);
    if (*file >= 0 && write_fully(*file, text, strlen(text)))
        return xformat("/proc/%ld/fd/%d", (long)getpid(), *file);
    error_set(error, EX_OSERR, "cannot hold the signature: %s", strerror(errno));
    return NULL;
}

/* The usual slip is a line copied from authorized_keys. */
static bool blame_signers(const char *signers, const char *text, struct error *error) {
    AUTO_LIST lines = {0};
    list_split(&lines, text, "\r\n");
    bool nameless = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = text_trim(lines.items[i]);
        nameless = nameless || (*line != '#' && text_starts(line + strcspn(line, " \t"), " AAAA"));
    }
    return fail(error, EX_NOPERM, "that key is not among the signers in %s%s", signers,
                nameless ? "; a line there lacks the person's name, which goes before the key"
                         : "");
}

static char *key_named_by(const struct process_result *verdict) {
    const char *key = strstr(buffer_text(&verdict->output), " key SHA256:");
    key = key != NULL ? key + strlen(" key ") : "";
    return xstrndup(key, strcspn(key, " \r\n"));
}

/* name is what to call the roster. moment is an option that sets the time, or NULL for now. */
static bool verify_among(const char *roster, const char *name, const char *moment,
                         const char *purpose, const char *statement, const char *signature,
                         struct signer *signer, struct error *error) {
    if (!strstr(signature, "-----BEGIN SSH SIGNATURE-----"))
        return fail(error, EX_NOPERM, "there is no signature");

    AUTO_CLOSE int file = -1;
    AUTO_CLOSE int list_file = -1;
    AUTO_FREE char *path = hold_in_memory(signature, &file, error);
    AUTO_FREE char *listed = hold_in_memory(roster, &list_file, error);
    if (path == NULL || listed == NULL)
        return false;

    AUTO_RESULT found = {0};
    AUTO_LIST principals = {0};
    if (!ssh_keygen((const char *[]){"find-principals", "-f", listed, "-s", path, moment, NULL},
                    NULL, &found, error))
        return found.started && blame_signers(name, roster, error);
    list_split(&principals, buffer_text(&found.output), ",\r\n");
    error_set(error, EX_NOPERM, "no principal");
    for (size_t i = 0; i < principals.count; i++) {
        AUTO_RESULT verdict = {0};
        if (!ssh_keygen((const char *[]){"verify", "-n", purpose, "-f", listed, "-I",
                                         principals.items[i], "-s", path, moment, NULL},
                        statement, &verdict, error))
            continue;
        signer->principal = xstrdup(principals.items[i]);
        signer->key = key_named_by(&verdict);
        return true;
    }
    return fail_within(error, "%s does not accept the signature", name);
}

/* The caller frees it. */
static char *without_comments(const char *text) {
    AUTO_LIST lines = {0};
    struct buffer kept = {0};
    list_split(&lines, text, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (*lines.items[i] != '#')
            buffer_printf(&kept, "%s\n", lines.items[i]);
    }
    return buffer_detach(&kept);
}

bool sshsig_verify(const char *signers, const char *purpose, const char *statement,
                   const char *signature, struct signer *signer, struct error *error) {
    AUTO_BUFFER text = {0}; /* ssh-keygen would take a byte order mark for part of a name. */
    struct error unreadable;
    if (!file_read_text(signers, SIGNERS_LIMIT, &text, &unreadable))
        return fail(error, EX_NOPERM, "nobody may sign: %s", unreadable.message);
    signer->roster = without_comments(buffer_text(&text));
    return verify_among(buffer_text(&text), signers, NULL, purpose, statement, signature, signer,
                        error);
}

bool sshsig_verify_past(const char *roster, int64_t time, const char *purpose,
                        const char *statement, const char *signature, struct signer *signer,
                        struct error *error) {
    /* In local time, since OpenSSH takes no other before 9.1. */
    const time_t seconds = time / 1000;
    struct tm local = {0};
    char moment[64];
    localtime_r(&seconds, &local);
    strftime(moment, sizeof moment, "-Overify-time=%Y%m%d%H%M%S", &local);
    return verify_among(roster, "the list", moment, purpose, statement, signature, signer, error);
}

bool sshsig_verify_alone(const char *purpose, const char *statement, const char *signature,
                         struct signer *signer, struct error *error) {
    AUTO_CLOSE int file = -1;
    AUTO_FREE char *path = hold_in_memory(signature, &file, error);
    AUTO_RESULT verdict = {0};
    if (path == NULL ||
        !ssh_keygen((const char *[]){"check-novalidate", "-n", purpose, "-s", path, NULL},
                    statement, &verdict, error))
        return false;
    signer->key = key_named_by(&verdict);
    return true;
}

bool sshsig_verify_key(const char *public_key, const char *purpose, const char *statement,
                       const char *signature, struct error *error) {
    AUTO_FREE char *line = xformat("only %s\n", public_key);
    AUTO_CLOSE int file = -1;
    AUTO_FREE char *signers = hold_in_memory(line, &file, error);
    AUTO_SIGNER signer = {0};
    return signers != NULL &&
           (sshsig_verify(signers, purpose, statement, signature, &signer, error) ||
            (error->status == EX_NOPERM && fail(error, EX_NOPERM, "that key did not sign it")));
}
