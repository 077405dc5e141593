/* Words become text with marks where braces and field splitting apply, and then fields. */
#include "danger/walker.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

#define BRACE_OPEN "\4"
#define BRACE_COMMA "\6"
#define BRACE_CLOSE "\7"
#define MARKS BRACE_OPEN BRACE_COMMA BRACE_CLOSE

void fields_release(struct fields *fields) {
    free(fields->words);
    free(fields->sources);
}

void fields_add(struct fields *fields, const char *word, struct span source) {
    if ((fields->count & (fields->count - 1)) == 0) {
        fields->words = xresize(fields->words, 2 * fields->count + 2, sizeof *fields->words);
        fields->sources = xresize(fields->sources, 2 * fields->count + 2, sizeof source);
    }
    fields->sources[fields->count] = source;
    fields->words[fields->count++] = word;
    fields->words[fields->count] = NULL;
}

void fields_split(struct survey *survey, struct fields *fields, const char *text,
                  const char *separators) {
    while (*(text += strspn(text, separators)) != '\0') {
        const size_t length = strcspn(text, separators);
        fields_add(fields, arena_copy(&survey->arena, text, length), (struct span){0});
        text += length;
    }
}

static void translate(char *text, const char *from, const char *to) {
    for (; (text = strpbrk(text, from)) != NULL; text++)
        *text = to[strchr(from, *text) - from];
}

static const char *add_coded(struct buffer *out, const char *at, const char *end) {
    static const char kinds[] = "xuU";
    const char *kind = strchr(kinds, *at);
    const int most = kind != NULL ? 2 << (kind - kinds) : 3;
    char digits[9] = "", *after;
    at += kind != NULL;
    for (int i = 0; i < most && at + i < end && isxdigit((unsigned char)at[i]); i++)
        digits[i] = at[i];
    const long value = strtol(digits, &after, kind != NULL ? 16 : 8);
    if (value >= '\t' && value < 0x7f)
        buffer_add_byte(out, (char)value);
    else if (value != 0)
        buffer_add_text(out, HOLE_NAME);
    return value == 0 && after > digits ? end : at + (after - digits);
}

static void add_escapes(struct buffer *out, struct span span) {
    static const char letters[] = "nrt\\\"'", meanings[] = "\n\r\t\\\"'";
    for (const char *at = span.text, *end = at + span.length; at < end;) {
        if (*at++ != '\\')
            buffer_add_byte(out, at[-1]);
        else if (strchr(letters, *at) != NULL)
            buffer_add_byte(out, meanings[strchr(letters, *at++) - letters]);
        else
            at = add_coded(out, at, end);
    }
}

static const char *parameter_value(struct survey *survey, const struct part *part,
                                   const char *inner) {
    if (part->span.text == NULL || part->type == PART_LENGTH)
        return HOLE_NAME;
    const char *value =
        survey_lookup(survey, arena_copy(&survey->arena, part->span.text, part->span.length));
    const char *sign = part->span.text + part->span.length;
    if (part->type == PART_DEFAULT || text_starts(sign, ":="))
        return value != NULL && *value != '\0'
                   ? value
                   : inner + (part->type == PART_EDITED ? strspn(inner, ":=") : 0);
    if (part->type == PART_EDITED && text_starts(sign + (*sign == ':'), "?"))
        return value != NULL && !text_is(value, HOLE_ANY) ? value : HOLE_NAME;
    if (value == NULL)
        return span_is(part->span, "$") || span_is(part->span, "RANDOM") ? HOLE_NAME : HOLE_ANY;
    if (part->type == PART_VARIABLE || part->type == PART_LIST || text_is(inner, "/"))
        return value;
    return *value == '\0' || text_is(value, HOLE_ANY) ? HOLE_ANY : HOLE_NAME;
}

static bool add_output(struct survey *survey, const struct part *part, struct buffer *out) {
    const bool was_filter = survey->is_filter;
    survey->is_filter = true;
    if (!survey_subshell(survey, part->body))
        return false;
    survey->is_filter = was_filter;
    size_t length = strlen(survey->output);
    while (length > 0 && survey->output[length - 1] == '\n')
        length--;
    if (part->type == PART_OUTPUT) {
        buffer_add(out, survey->output, length);
    } else {
        buffer_add_text(out, "/dev/fd/63");
        survey_bind(survey, "/dev/fd/63", survey->output);
    }
    return true;
}

static bool add_part(struct survey *survey, const struct part *part, struct buffer *out) {
    const char *inner;
    if (part->type == PART_TEXT)
        buffer_add(out, part->span.text, part->span.length);
    else if (part->type == PART_ESCAPES)
        add_escapes(out, part->span);
    else if (part->body != NULL)
        return add_output(survey, part, out);
    else if (survey_expand_text(survey, part->inner, &inner))
        buffer_add_text(out, parameter_value(survey, part, inner));
    else
        return false;
    return true;
}

/* Returns how much of the first part stands for a home folder, which it has added. */
static size_t add_home(struct survey *survey, const struct part *part, struct buffer *out) {
    if (part == NULL || part->type != PART_TEXT || part->quoted || *part->span.text != '~')
        return 0;
    const char *slash = memchr(part->span.text, '/', part->span.length);
    const size_t length = slash != NULL ? (size_t)(slash - part->span.text) : part->span.length;
    const struct span user = {part->span.text + 1, length - 1};
    if (length == 1 || span_is(user, "+"))
        buffer_add_text(out, survey_lookup(survey, length == 1 ? "HOME" : "PWD"));
    else
        buffer_printf(out, "%s/%.*s", span_is(user, "root") ? "" : "/home", (int)user.length,
                      user.text);
    return length;
}

static bool add_parts(struct survey *survey, const struct part *parts, bool marked,
                      struct buffer *out) {
    buffer_add_text(out, "");
    size_t skipped = add_home(survey, parts, out);
    for (const struct part *part = parts; part != NULL; part = part->next, skipped = 0) {
        const size_t start = out->length;
        struct part rest = *part;
        if (skipped > 0)
            rest.span = (struct span){rest.span.text + skipped, rest.span.length - skipped};
        if (!add_part(survey, &rest, out) || !survey_spend(survey, 8 + out->length - start))
            return false;
        if (marked && !part->quoted && part->type == PART_TEXT)
            translate(out->data + start, "{,}", MARKS);
        else if (marked && !part->quoted)
            translate(out->data + start, " \t\n", FIELD_BREAK FIELD_BREAK FIELD_BREAK);
    }
    return true;
}

bool survey_expand_text(struct survey *survey, const struct part *parts, const char **text) {
    AUTO_BUFFER out = {0};
    if (!add_parts(survey, parts, false, &out))
        return false;
    translate(out.data, FIELD_BREAK, " ");
    *text = arena_copy(&survey->arena, out.data, out.length);
    return true;
}

static bool add_fields(struct survey *survey, char *text, const struct word *word,
                       struct fields *fields) {
    translate(text, MARKS, "{,}");
    if (strchr(text, *FIELD_BREAK) != NULL)
        fields_split(survey, fields, text, FIELD_BREAK);
    else if (*text != '\0' || (word->parts != NULL && word->parts->quoted))
        fields_add(fields, arena_copy(&survey->arena, text, strlen(text)), word->source);
    return true;
}

/* Innermost first, which gives the words that bash does, though some twice. */
static bool expand_braces(struct survey *survey, char *text, const struct word *word,
                          struct fields *fields) {
    for (char *close = text; (close = strchr(close, *BRACE_CLOSE)) != NULL; *close = '}') {
        char *open = memrchr(text, *BRACE_OPEN, (size_t)(close - text));
        if (!survey_spend(survey, strlen(text) + 256))
            return false;
        if (open == NULL)
            continue;
        *open = '{';
        if (memchr(open, *BRACE_COMMA, (size_t)(close - open)) == NULL)
            continue;
        for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, MARKS) + 1) {
            AUTO_FREE char *chosen = xformat("%.*s%.*s%s", (int)(open - text), text,
                                             (int)strcspn(choice, MARKS), choice, close + 1);
            if (!expand_braces(survey, chosen, word, fields))
                return false;
        }
        return true;
    }
    return add_fields(survey, text, word, fields);
}

bool survey_expand_words(struct survey *survey, const struct word *words, struct fields *fields) {
    for (const struct word *word = words; word != NULL; word = word->next) {
        AUTO_BUFFER text = {0};
        if (!add_parts(survey, word->parts, true, &text) ||
            !expand_braces(survey, text.data, word, fields))
            return false;
    }
    return true;
}
