/* A sed script reads unless it has w, W or e, as a command or as a flag of s. */
#include "guard/language.h"

#include "base/text.h"
#include "guard/judge.h"

#include <ctype.h>

/* These return where the piece ends, or NULL if it is malformed or read differently by some sed. */

static const char *skip_delimited(const char *at, char delimiter, bool is_regex) {
    if (!ispunct((unsigned char)delimiter) || strchr("\\[]", delimiter) != NULL)
        return NULL;
    for (; *at != delimiter; at++) {
        const bool opens_set = *at == '[';
        if (*at == '\0' || *at == '\n' || (*at == '\\' && *++at == '\0'))
            return NULL;
        if (is_regex && opens_set) {
            const char *end = regex_set_end(at + 1);
            /* busybox ends a set at the ] of a class. */
            const char *class = end != NULL ? memmem(at, (size_t)(end - at), ":]", 2) : NULL;
            if (end == NULL || (class != NULL && memchr(class, delimiter, (size_t)(end - class))))
                return NULL;
            at = end;
        }
    }
    return at + 1;
}

static const char *skip_address(const char *at) {
    at += strspn(at, " \t");
    if (*at != '/' && *at != '\\')
        return at + strspn(at, "0123456789$~+ \t");
    at += *at == '\\';
    at = skip_delimited(at + 1, *at, true);
    return at != NULL ? at + strspn(at, "IM \t") : NULL;
}

static const char *skip_text(const char *at) {
    for (; *at != '\0' && *at != '\n'; at++) {
        if (*at == '\\' && *++at == '\0')
            return NULL; /* It would go on into the next -e. */
    }
    return at;
}

static const char *skip_arguments(char command, const char *at) {
    if (command == 's' || command == 'y') {
        const char delimiter = *at;
        at = skip_delimited(at + 1, delimiter, command == 's');
        at = at != NULL ? skip_delimited(at, delimiter, false) : NULL;
        return at != NULL ? at + strspn(at, "gpiImM0123456789 \t") : NULL;
    }
    if (strchr("aic", command) != NULL)
        return skip_text(at);
    if (strchr("#rR", command) != NULL)
        return at + strcspn(at, "\n");
    at += strspn(at, " \t");
    if (strchr(":btT", command) != NULL)
        return at + (isdigit((unsigned char)*at) ? strspn(at, "0123456789") : name_length(at));
    if (strchr("lqQ", command) != NULL)
        return at + strspn(at, "0123456789");
    return strchr("{}=dDgGhHnNpPxzF", command) != NULL ? at : NULL;
}

bool sed_reads(struct guard *guard, const char *script) {
    for (const char *at = script; *(at += strspn(at, " \t\n;")) != '\0';) {
        const char *start = at;
        at = skip_address(at);
        if (at != NULL && *at == ',')
            at = skip_address(at + 1);
        char command = '\0';
        if (at != NULL) {
            at += strspn(at, "! \t");
            command = *at;
            at = command != '\0' ? skip_arguments(command, at + 1) : NULL;
        }
        if (at != NULL && command == 's' && *at != '\0' && strchr("we", *at) != NULL)
            command = *at;
        if (command != '\0' && strchr("wWe", command) != NULL)
            return refuse(guard, "%c %s; print with p instead", command,
                          command == 'e' ? "runs a command" : "writes a file");
        if (guard->spliced && command != '\0' && strchr("aicrR#:btT", command) != NULL)
            return refuse(guard, "a spliced value could end %c with a new line; write it out",
                          command);
        if (at == NULL || (command != '{' && strchr("\n;}", at[strspn(at, " \t")]) == NULL))
            return refuse(guard, "cannot follow the script at \"%.24s\"; simplify it", start);
    }
    return true;
}
