/*
 * Output may go nowhere, or to where it was going. /dev/stdout opens afresh whatever descriptor 1
 * is, so no file that was opened for reading may ever become descriptor 1 or 2.
 */
#include "guard/judge.h"

#include "base/text.h"

static bool is_output(int descriptor) {
    return descriptor == 1 || descriptor == 2;
}

static bool judge_write(struct guard *guard, const struct redirect *redirect, const char *target) {
    if (text_among(target, "/dev/null /dev/stdout /dev/stderr"))
        return true;
    if (text_starts(target, "/dev/tcp/") || text_starts(target, "/dev/udp/"))
        return refuse(guard, "%.60s sends to the network; test a port with nc -z", target);
    if (guard->policy->for_work)
        return !shape_may_start(target, "/dev/") ||
               refuse(guard, "%.*s may be a device; write to a file, and write its path out",
                      SHOWN(redirect->target->source));
    return refuse(guard, "the redirection writes to %.*s; let the output be printed, or pipe it",
                  SHOWN(redirect->target->source));
}

static bool judge_copy(struct guard *guard, const struct redirect *redirect, const char *target) {
    const bool reads = redirect->descriptor == 0 && text_among(target, "0 3 4 5 6 7 8 9");
    if (text_is(target, "-") && is_output(redirect->descriptor))
        return refuse(guard, "a file could take a closed descriptor's place; use >/dev/null");
    if (reads || text_is(target, "-") || (redirect->descriptor != 0 && text_among(target, "1 2")))
        return true;
    if (!shape_is_numeric(target))
        return judge_write(guard, redirect, target);
    return refuse(guard, "descriptor %.20s could be a file; copy only 1 and 2, as in 2>&1", target);
}

static bool judge_read(struct guard *guard, const struct redirect *redirect, const char *target) {
    if (is_output(redirect->descriptor))
        return refuse(guard, "descriptor %d is for output; read with a plain <",
                      redirect->descriptor);
    if (redirect->type == REDIRECT_READ &&
        (shape_may_start(target, "/dev/tcp/") || shape_may_start(target, "/dev/udp/")))
        return refuse(guard,
                      "< %.*s may open a connection; give a file to cat, or test a port with nc -z",
                      SHOWN(redirect->target->source));
    return true;
}

static bool expand_target(struct guard *guard, const struct redirect *redirect,
                          const char **target) {
    if (redirect->type == REDIRECT_TEXT)
        return expand_text(guard, redirect->target->parts, target);
    AUTO_ARGUMENTS words = {0};
    if (!expand_words(guard, redirect->target, &words))
        return false;
    *target = words.count == 1 ? words.items[0].shape : HOLE_ANY;
    /* sh does not split the target, so the blanks that bash drops are part of the name. */
    const char *whole = *target;
    if (redirect->type != REDIRECT_READ && shape_is_known(*target) &&
        !expand_text(guard, redirect->target->parts, &whole))
        return false;
    *target = whole;
    return true;
}

bool judge_redirects(struct guard *guard, const struct redirect *redirects) {
    for (const struct redirect *redirect = redirects; redirect != NULL; redirect = redirect->next) {
        const char *target;
        if (!expand_target(guard, redirect, &target))
            return false;
        const struct part *first = redirect->target->parts;
        const bool process = first != NULL && first->type == PART_PROCESS && first->next == NULL;
        const char *printed = process ? guard->output : HOLE_ANY;
        if (!(redirect->type == REDIRECT_WRITE  ? judge_write(guard, redirect, target)
              : redirect->type == REDIRECT_COPY ? judge_copy(guard, redirect, target)
                                                : judge_read(guard, redirect, target)))
            return false;
        if (redirect->descriptor != 0)
            continue;
        if (redirect->type == REDIRECT_TEXT)
            guard->shell.input = target;
        else
            guard->shell.input = text_is(target, "/dev/null") ? "" : printed;
    }
    return true;
}

bool redirects_mix_output(const struct redirect *redirects) {
    for (const struct redirect *redirect = redirects; redirect != NULL; redirect = redirect->next) {
        if ((redirect->type == REDIRECT_WRITE || redirect->type == REDIRECT_COPY) &&
            !span_is(redirect->target->source, "/dev/null"))
            return true;
    }
    return false;
}
