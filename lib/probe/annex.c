#include "probe/annex.h"

#include "base/text.h"
#include "base/utf8.h"
#include "probe/reach.h"

enum { LAST_LINES = 6, LINE_LIMIT = 240, KEPT_EACH_END = 16 * 1024, LONGEST_SECRET = 4096 };

static void add_all(struct list *list, const struct list *more) {
    for (size_t i = 0; i < more->count; i++)
        list_add(list, more->items[i]);
}

bool annex_build(struct sandbox *sandbox, const struct config *config,
                 const struct config_section *section, struct sandbox_plan *plan,
                 struct error *error) {
    AUTO_SANDBOX investigators = SANDBOX_NONE;
    if (!reach_plan_sandbox(&investigators, config, error))
        return false;
    add_all(&plan->hidden, &investigators.hidden);
    add_all(&plan->guarded, &investigators.guarded);
    plan->user =
        config_text(section, "user", config_text(config_find(config, "probe", ""), "user", NULL));
    plan->dns = config_flag(section, "dns", false);
    config_list(section, "read", &plan->read);
    config_list(section, "groups", &plan->groups);
    config_list(section, "connect", &plan->connect);
    config_list(section, "socket", &plan->sockets);
    return sandbox_build(sandbox, plan, error);
}

char *annex_last_words(const struct resident *resident, struct redactor *redactor,
                       const char *heading) {
    static const char usual[] = "[probe]";
    AUTO_FREE char *clean = redact(redactor, buffer_text(&resident->complaints), SIZE_MAX / 2);
    AUTO_LIST all = {0};
    AUTO_LIST lines = {0};
    list_split(&all, clean, "\r\n");
    for (size_t i = 0; i < all.count; i++) {
        if (!text_starts(all.items[i], "at ")) /* A stack trace would crowd out its cause. */
            list_add(&lines, all.items[i]);
    }
    struct buffer words = {0};
    for (size_t i = lines.count > LAST_LINES ? lines.count - LAST_LINES : 0; i < lines.count; i++) {
        char *line = lines.items[i];
        line[utf8_fit(line, strlen(line), LINE_LIMIT)] = '\0';
        char *named = text_starts(line, KEEPER_SAYS) ? strstr(line, usual) : NULL;
        char *advice = named != NULL && heading == NULL ? strchr(line, ';') : NULL;
        if (named != NULL)
            *(advice != NULL ? advice : named) = '\0';
        buffer_add_text(&words, words.length == 0 ? ": " : " / ");
        text_add_visible(&words, line);
        if (named != NULL && heading != NULL) {
            buffer_add_text(&words, heading);
            text_add_visible(&words, named + strlen(usual));
        }
    }
    return buffer_detach(&words);
}

bool annex_was_denied(const struct resident *resident) {
    const char *complaints = buffer_text(&resident->complaints);
    return strcasestr(complaints, "permission denied") != NULL ||
           strstr(complaints, "EACCES") != NULL;
}

/* Each end is redacted with a margin, so that a secret that lies across a cut is seen whole. */
void annex_keep_output(struct buffer *out, struct redactor *redactor, const char *text) {
    const size_t length = strlen(text), wide = KEPT_EACH_END + LONGEST_SECRET;
    AUTO_FREE char *head = redact(redactor, text, length > 2 * wide ? KEPT_EACH_END : length * 4);
    buffer_add_text(out, head);
    if (length <= 2 * wide)
        return;
    AUTO_FREE char *tail = redact(redactor, text + utf8_fit(text, length, length - wide), 4 * wide);
    buffer_printf(out, "\n[%zu bytes cut]\n%s", length - (size_t)2 * KEPT_EACH_END,
                  tail + utf8_fit(tail, strlen(tail), LONGEST_SECRET));
}
