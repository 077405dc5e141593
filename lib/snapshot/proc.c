#include "snapshot/proc.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { READ_LIMIT = 8192 };

char *proc_read(const char *format, ...) {
    char path[128], text[READ_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return xstrdup("");
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    while (length > 0 && text[length - 1] == '\0')
        length--;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\0')
            text[i] = ' ';
    }
    return xstrndup(text, length);
}

int64_t proc_number(const char *text, const char *label) {
    for (const char *line = text; *line != '\0'; line += *line == '\n') {
        if (text_starts(line, label))
            return strtoll(line + strlen(label), NULL, 10);
        line += strcspn(line, "\n");
    }
    return 0;
}

int64_t proc_word(const char *text, int index) {
    for (; index > 0; index--) {
        text += strcspn(text, " \t");
        text += strspn(text, " \t");
    }
    return strtoll(text, NULL, 10);
}

/* A name may hold anything, a parenthesis included, but nothing after it does. */
const char *proc_after_name(const char *stat) {
    const char *close = strrchr(stat, ')');
    return close != NULL && close[1] == ' ' ? close + 2 : "";
}
