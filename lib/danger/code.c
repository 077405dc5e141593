/*
 * Programs and queries written on the command line. These are not parsed: only the plainest ways of
 * destroying something are recognised, which are the ways that an agent takes by mistake.
 */
#include "danger/checks.h"

#include "base/environment.h"
#include "base/text.h"
#include "danger/path.h"
#include "danger/phrase.h"

#include <ctype.h>

#define QUOTES "'\"`"

static bool text_has_any(const char *text, const char *const *parts) {
    while (*parts != NULL && strstr(text, *parts) == NULL)
        parts++;
    return *parts != NULL;
}

/* Whether what comes before a string is a call of one of these, with the string first. */
static bool follows_call(const char *code, const char *quote, const char *names) {
    const char *end = quote;
    while (end > code && strchr("( [", end[-1]) != NULL)
        end--;
    const char *start = end;
    while (start > code && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    AUTO_FREE char *name = xstrndup(start, (size_t)(end - start));
    return text_among(name, names);
}

/* ["git", "push"] is read as the words that it lists. */
static bool check_shelled(struct survey *survey, const char *quote, const char *text,
                          const struct error *error) {
    AUTO_FREE char *listed = xstrndup(quote, quote[-1] == '[' ? strcspn(quote, "]") : 0);
    for (char *comma = listed; (comma = strchr(comma, ',')) != NULL;)
        *comma = ' ';
    return survey_script(survey, *listed != '\0' ? listed : text, "") ||
           error->status == EX_DATAERR;
}

static bool check_strings(struct survey *survey, const char *code, struct error *error) {
    static const char *const writing[] = {
        "write",    "dump(",  "'w",   "\"w",          "'a'", "\"a\"", "unlink", "remove", "rename",
        "replace(", "rmSync", "copy", "put_contents", "'>",  "\">",   "> \"",   NULL};
    struct danger *danger = survey_context(survey);
    const bool writes = text_has_any(code, writing);
    for (const char *quote = code; (quote = strpbrk(quote, QUOTES)) != NULL;) {
        const char *end = strchr(quote + 1, *quote);
        if (end == NULL)
            break;
        AUTO_FREE char *text = xstrndup(quote + 1, (size_t)(end - quote - 1));
        AUTO_FREE char *path =
            *text == '~' ? xformat("%s%s", environment_home(), text + 1) : xstrdup(text);
        /* A path may be put together from its parts. */
        if (writes && choices_fit(".claude|.gemini", text) && strstr(code, "settings.") != NULL)
            return danger_refuse(danger, "own-settings", text, error);
        const bool removes =
            follows_call(code, quote, "rmtree rmSync rmdirSync rm_rf rm_r remove_tree") ||
            (follows_call(code, quote, "expanduser") &&
             strstr(code, "rmtree(os.path.expanduser") != NULL);
        if (follows_call(
                code, quote,
                "system popen Popen exec execSync shell_exec run call check_call check_output") &&
            !check_shelled(survey, quote, text, error))
            return false;
        if ((removes || (writes && !shape_has(text, " \n"))) &&
            !danger_check_path(danger, survey_folder(survey), path,
                               removes ? TOUCH_REMOVE : TOUCH_NAME, error))
            return false;
        quote = end + 1;
    }
    return true;
}

bool danger_check_code(struct survey *survey, const struct step *step, struct error *error) {
    const bool reads_program = step->count == 1 || text_is(step->words[1], "-");
    if (reads_program && shape_has(step->input, HOLE_OUTSIDE) &&
        !danger_refuse(survey_context(survey), "unseen-script", "downloaded or decoded text",
                       error))
        return false;
    for (size_t i = 1; i < step->count; i++) {
        if (!check_strings(survey, step->words[i], error))
            return false;
    }
    return !reads_program || check_strings(survey, step->input, error);
}

/* In lower case, with single spaces around words, and with no strings or comments. */
static void add_plain_sql(struct buffer *plain, const char *sql) {
    buffer_add_text(plain, "; ");
    for (bool is_quoted = false; *sql != '\0'; sql++) {
        if (!is_quoted && text_starts(sql, "-- ")) {
            sql += strcspn(sql, "\n") - 1;
            continue;
        }
        is_quoted ^= *sql == '\'';
        if (is_quoted || (isspace((unsigned char)*sql) && plain->data[plain->length - 1] == ' '))
            continue;
        if (*sql == ';')
            buffer_add_text(plain, " ; ");
        else
            buffer_add_byte(
                plain, isspace((unsigned char)*sql) ? ' ' : (char)tolower((unsigned char)*sql));
    }
}

static bool destroys(const char *sql) {
    static const char *const phrases[] = {
        "drop database ", "drop table ",    "drop schema ", "drop keyspace ",  "; truncate ",
        "=truncate ",     ".dropdatabase(", ".drop()",      ".deletemany({})", NULL};
    AUTO_BUFFER plain = {0};
    add_plain_sql(&plain, sql);
    for (const char *at = plain.data; (at = strstr(at, "delete from ")) != NULL; at++) {
        if (memmem(at, strcspn(at, ";"), " where ", strlen(" where ")) == NULL)
            return true;
    }
    return text_has_any(plain.data, phrases);
}

bool danger_check_sql(struct survey *survey, const struct step *step, struct error *error) {
    bool is_destructive = destroys(step->input);
    for (size_t i = 1; i < step->count; i++)
        is_destructive |= destroys(step->words[i]);
    return !is_destructive || arguments_have(step->words, ":memory:") ||
           danger_refuse(survey_context(survey), "database",
                         "DROP, TRUNCATE or DELETE with no WHERE", error);
}
