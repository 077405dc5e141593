/*
 * Asks the cluster what the commands' own credentials may do, from inside the sandbox, in each of
 * their contexts. The listing finds any rule that is too wide, but only RBAC contributes to it, so
 * a few questions are put directly as well.
 */
#include "probe/posture_check.h"

#include "base/text.h"

#define READING_VERBS "get list watch"
/* Every user may create these, which only ask about the user. */
#define REVIEWS "selfsubjectaccessreviews selfsubjectrulesreviews selfsubjectreviews"
/* To "get" one of these is to run something, or to reach it. */
#define DOORWAYS "exec attach portforward proxy *"

static const char *const questions[] = {
    "get secrets",
    "delete pods",
    "patch deployments.apps",
    "create pods --subresource=exec",
};

/* A work node is meant to write, but not to own the cluster or wipe parts of it. */
static const char *const work_questions[] = {
    "* *",
    "delete namespaces",
    "delete persistentvolumes",
    "create clusterrolebindings.rbac.authorization.k8s.io",
};

struct review {
    struct posture_check *check;
    const char *context; /* "" where there is no kubeconfig, as in a pod. */
    struct list wide;
};

static void kubectl(const struct review *review, const char *words, struct process_result *result) {
    AUTO_LIST argv = {0};
    list_add(&argv, "kubectl");
    if (*review->context != '\0')
        list_adopt(&argv, xformat("--context=%s", review->context));
    list_split(&argv, words, " ");
    sandbox_run(review->check->sandbox, argv.items, review->check->timeout, result);
}

static bool is_wide(const char *resource, const char *verb) {
    AUTO_FREE char *kind = xstrndup(resource, strcspn(resource, "./"));
    const char *part = strchr(resource, '/');
    if (text_among(kind, REVIEWS))
        return false;
    return !text_among(verb, READING_VERBS) || text_is(resource, "secrets") ||
           text_is(resource, "*") || text_is(resource, "*.*") || text_is(resource, "secrets.*") ||
           (part != NULL && text_among(part + 1, DOORWAYS));
}

/* A row is "RESOURCE [URLS] [NAMES] [VERBS]"; one for URLs alone has no resource. */
static bool read_row(struct review *review, const char *row) {
    const char *last = strrchr(row, '[');
    if (last == NULL)
        return false;
    AUTO_FREE char *resource = xstrndup(row, strcspn(row, " "));
    AUTO_LIST verbs = {0};
    list_split(&verbs, last, "[] ");
    for (size_t i = 0; i < verbs.count; i++) {
        AUTO_FREE char *right = xformat("%s %s", verbs.items[i], resource);
        if (is_wide(resource, verbs.items[i]) && !list_has(&review->wide, right))
            list_add(&review->wide, right);
    }
    return true;
}

static bool review_listing(struct review *review, const char *namespace,
                           struct process_result *result) {
    AUTO_FREE char *words =
        xformat("auth can-i --list --no-headers%s%s", namespace != NULL ? " --namespace=" : "",
                namespace != NULL ? namespace : "");
    kubectl(review, words, result);
    AUTO_LIST rows = {0};
    list_split(&rows, buffer_text(&result->output), "\n");
    bool whole =
        result->exit_status == 0 && strstr(buffer_text(&result->output), " bytes cut]\n") == NULL;
    for (size_t i = 0; i < rows.count; i++)
        whole = read_row(review, rows.items[i]) && whole;
    return whole;
}

static bool ask(struct review *review, const char *question, struct process_result *result) {
    AUTO_FREE char *words = xformat("auth can-i %s --all-namespaces", question);
    kubectl(review, words, result);
    const bool yes = text_starts(buffer_text(&result->output), "yes");
    if (yes)
        list_add(&review->wide, question);
    return yes || text_starts(buffer_text(&result->output), "no");
}

/* Returns false with the command that gave no answer in *result. */
static bool review_context(struct review *review, struct process_result *result) {
    AUTO_LIST namespaces = {0};
    config_list(review->check->section, "namespaces", &namespaces);
    bool answered = review_listing(review, NULL, result);
    for (size_t i = 0; answered && i < namespaces.count; i++) {
        process_result_release(result);
        answered = review_listing(review, namespaces.items[i], result);
    }
    for (size_t i = 0; answered && review->wide.count == 0 && i < COUNT(questions); i++) {
        process_result_release(result);
        answered = ask(review, questions[i], result);
    }
    return answered;
}

static bool review_work_context(struct review *review, struct process_result *result) {
    bool answered = true;
    for (size_t i = 0; answered && i < COUNT(work_questions); i++) {
        process_result_release(result);
        answered = ask(review, work_questions[i], result);
    }
    return answered;
}

static enum posture_result judge_context(struct posture_check *check, const char *context,
                                         bool *closed) {
    struct review review = {.check = check, .context = context};
    AUTO_RESULT result = {0};
    const bool answered =
        (check->may_write ? review_work_context : review_context)(&review, &result);
    AUTO_LIST wide = review.wide;
    if (wide.count > 0) {
        buffer_clear(&check->detail);
        buffer_printf(&check->detail, "its Kubernetes credentials%s%s may ",
                      *context != '\0' ? " in the context " : "", context);
        posture_add_some(check, &wide);
        buffer_add_text(&check->detail,
                        check->may_write
                            ? "; give it an account with a Role in the namespaces that it works on"
                            : "; give it a kubeconfig for an account that can only read, as in "
                              "examples/kubernetes");
        return POSTURE_WIDE;
    }
    /* A cluster that the sandbox keeps kubectl from is out of the commands' reach too. */
    const char *errors = buffer_text(&result.errors);
    *closed = !answered && strstr(errors, KEEPER_SAYS "that address is closed") != NULL &&
              text_ends(errors, "connect: permission denied\n");
    if (answered || *closed)
        return POSTURE_NARROW;
    if (check->detail.length == 0)
        posture_add_reason(check, &result);
    return POSTURE_UNANSWERED;
}

static bool has_credentials(const struct sandbox *sandbox) {
    for (size_t i = 0; i < sandbox->environment.count; i++) {
        if (text_starts(sandbox->environment.items[i], "KUBECONFIG=") ||
            text_starts(sandbox->environment.items[i], "KUBERNETES_SERVICE_HOST="))
            return true;
    }
    return false;
}

enum posture_result posture_kubernetes(struct posture_check *check) {
    if (check->sandbox->openings.connect.count == 0 ||
        (check->section == NULL && !has_credentials(check->sandbox))) {
        buffer_add_text(&check->detail, "commands have no way to a cluster");
        return POSTURE_NARROW;
    }
    AUTO_RESULT result = {0};
    kubectl(&(struct review){.check = check, .context = ""}, "config get-contexts --output=name",
            &result);
    if (result.exit_status != 0) {
        posture_add_reason(check, &result);
        return POSTURE_UNANSWERED;
    }
    AUTO_LIST contexts = {0};
    list_split(&contexts, buffer_text(&result.output), "\n");
    if (contexts.count == 0)
        list_add(&contexts, "");
    enum posture_result worst = POSTURE_NARROW;
    bool all_closed = true;
    for (size_t i = 0; i < contexts.count && worst != POSTURE_WIDE; i++) {
        bool closed = false;
        const enum posture_result found = judge_context(check, contexts.items[i], &closed);
        all_closed = all_closed && closed;
        worst = found != POSTURE_NARROW ? found : worst;
    }
    if (all_closed)
        buffer_add_text(&check->detail, "commands have no way to a cluster: \"connect\" does not "
                                        "list the server of their kubeconfig");
    else if (worst == POSTURE_NARROW)
        buffer_add_text(&check->detail,
                        check->may_write
                            ? "no cluster within reach lets commands delete namespaces or volumes, "
                              "or bind cluster roles"
                            : "no cluster within reach lets commands write, or read Secrets");
    return worst;
}
