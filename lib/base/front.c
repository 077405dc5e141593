#include "base/front.h"

#include "base/text.h"

#define BLANKS " \t\r\n"

static const char *next_line(const char *line) {
    line += strcspn(line, "\r\n");
    return line + (text_starts(line, "\r\n") ? 2 : *line != '\0');
}

static bool is_rule(const char *line) {
    return text_starts(line, "---") && strcspn(line + 3 + strspn(line + 3, " \t"), "\r\n") == 0;
}

/* Sets *end to its closing line. Both are the same if there is none. */
static const char *find_matter(const char *markdown, const char **end) {
    const char *opening = markdown + strspn(markdown, BLANKS);
    const char *start = next_line(opening);
    for (*end = start; is_rule(opening) && **end != '\0'; *end = next_line(*end)) {
        if (is_rule(*end))
            return start;
    }
    return *end = markdown;
}

static bool runs_on(const char *line) {
    return strchr(BLANKS "-", *line) != NULL;
}

/* Adds the rest of the key's line, and the lines that it runs on to. */
static bool find_lines(const char *markdown, const char *key, struct list *lines) {
    const char *end;
    for (const char *line = find_matter(markdown, &end); line < end; line = next_line(line)) {
        const char *colon = text_starts(line, key) ? line + strlen(key) : "";
        colon += strspn(colon, " \t");
        if (*colon != ':')
            continue;
        const char *last = next_line(line);
        while (last < end && runs_on(last))
            last = next_line(last);
        AUTO_FREE char *value = xstrndup(colon + 1, (size_t)(last - colon - 1));
        list_split(lines, value, "\r\n");
        return true;
    }
    return false;
}

/* In place. An unquoted value ends at a comment. */
static char *unquote(char *value) {
    char *closing = *value == '"' || *value == '\'' ? strrchr(value + 1, *value) : NULL;
    char *end = closing != NULL ? closing : strstr(value, " #");
    if (end != NULL)
        *end = '\0';
    return closing != NULL ? value + 1 : text_trim(value);
}

char *front_text(const char *markdown, const char *key) {
    AUTO_LIST lines = {0};
    if (!find_lines(markdown, key, &lines))
        return NULL;
    const bool is_block = lines.count > 0 && text_among(lines.items[0], "> >- >+ | |- |+");
    AUTO_FREE char *joined = list_join(&lines, " ");
    return xstrdup(is_block ? text_trim(joined + strlen(lines.items[0])) : unquote(joined));
}

bool front_list(const char *markdown, const char *key, struct list *items) {
    AUTO_LIST lines = {0};
    AUTO_LIST parts = {0};
    if (!find_lines(markdown, key, &lines))
        return false;
    for (size_t i = 0; i < lines.count; i++) {
        char *comment = *lines.items[i] == '#' ? lines.items[i] : strstr(lines.items[i], " #");
        if (comment != NULL)
            *comment = '\0';
        list_split(&parts, lines.items[i] + (*lines.items[i] == '-'), ",[]");
    }
    for (size_t i = 0; i < parts.count; i++)
        list_split(items, unquote(parts.items[i]), ",");
    return true;
}

void front_keys(const char *markdown, struct list *keys) {
    const char *end;
    for (const char *line = find_matter(markdown, &end); line < end; line = next_line(line)) {
        if (!runs_on(line) && *line != '#')
            list_add_part(keys, line, strcspn(line, ":" BLANKS));
    }
}

const char *front_body(const char *markdown) {
    const char *end;
    find_matter(markdown, &end);
    return end == markdown ? markdown : next_line(end);
}
