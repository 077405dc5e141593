#include "door/page.h"

#include "base/text.h"
#include "base/words.h"
#include "http/html.h"
#include "record/story.h"
#include "json/field.h"

#include <ctype.h>

enum { MOST_LABELS = 8 };

static const char style[] =
    ":root{--page:#f3f4f6;--card:#fff;--ink:#16191f;--soft:#555d6b;--line:#d5d9e0;"
    "--act:#1d4ed8;--on-act:#fff;--good:#146c3a;--bad:#b42318}"
    "@media(prefers-color-scheme:dark){:root{--page:#0f1115;--card:#1a1d24;--ink:#eceef2;"
    "--soft:#a2aab8;--line:#363c48;--act:#8fb0ff;--on-act:#0f1115;--good:#62d391;--bad:#ff9187}}"
    "*{box-sizing:border-box;overflow-wrap:anywhere}"
    "body{margin:0;padding:1rem;background:var(--page);color:var(--ink);"
    "font:1rem/1.5 system-ui,sans-serif}"
    "main{max-width:32rem;margin:4vh auto 0;padding:1.5rem 1.25rem;background:var(--card);"
    "border-radius:.75rem;border-top:.3rem solid var(--tone);--tone:var(--act)}"
    "main.good{--tone:var(--good)}main.bad{--tone:var(--bad)}"
    "h1{margin:0 0 .5rem;font-size:1.5rem;line-height:1.25;color:var(--tone)}"
    "h2{margin:0;font-size:1.05rem}h3{margin:1.25rem 0 .25rem;font-size:.9rem}"
    "section{margin:1.25rem 0 0;padding-top:1rem;border-top:1px solid var(--line)}"
    "p{margin:.5rem 0}"
    "dl{display:grid;grid-template-columns:fit-content(40%) 1fr;gap:.15rem 1rem;margin:.5rem 0 0;"
    "font-size:.9rem}dt{color:var(--soft);min-width:3rem}dd{margin:0}"
    "pre{margin:.25rem 0;padding:.75rem;border-radius:.5rem;background:var(--page);"
    "white-space:pre-wrap;font:.85rem/1.45 ui-monospace,monospace}pre.copy{user-select:all}"
    "pre span{display:inline-block}"
    "form{margin-top:1.25rem}label{display:block;font-size:.9rem;color:var(--soft)}"
    "textarea{width:100%;margin:.25rem 0 .75rem;padding:.6rem;font:inherit;color:inherit;"
    "background:var(--page);border:1px solid var(--line);border-radius:.5rem;resize:vertical}"
    "button{width:100%;min-height:3.25rem;border:0;border-radius:.6rem;background:var(--tone);"
    "color:var(--on-act);font:inherit;font-weight:600;cursor:pointer}"
    ":focus-visible{outline:3px solid var(--ink);outline-offset:2px}"
    "footer{margin:1rem auto;max-width:32rem;text-align:center;font-size:.8rem;color:var(--soft)}";

/* The title is what a chat app's preview shows, so it says nothing of the alert. */
static struct buffer *begin(struct http_reply *reply, int status, const char *tone,
                            const char *heading, const char *lead) {
    AUTO_FREE char *title = xformat("%s - hookline", heading);
    struct buffer *page = html_begin(reply, status, title, style);
    buffer_printf(page, "<main class=\"%s\">\n", tone);
    html_add_element(page, "h1", heading);
    html_add_element(page, "p", lead);
    return page;
}

static void end(struct buffer *page, const char *footer) {
    buffer_add_text(page, "</main>\n");
    html_add_element(page, "footer", footer);
}

static void add_fact(struct buffer *page, const char *name, const char *text) {
    if (text == NULL || *text == '\0')
        return;
    html_add_element(page, "dt", name);
    html_add_element(page, "dd", text);
}

static void add_alert(struct buffer *page, const struct attempt *attempt) {
    const json_t *terms = attempt->offer.terms;
    const size_t episodes = json_array_size(json_object_get(terms, "episodes"));
    AUTO_FREE char *count = episodes > 0 ? xformat("%zu", episodes) : NULL;
    const char *name;
    json_t *value;
    size_t shown = 0;
    buffer_add_text(page, "<section>\n");
    html_add_element(page, "h2", field_text(terms, "title"));
    buffer_add_text(page, "<dl>\n");
    add_fact(page, "alerts", count);
    add_fact(page, "level", field_text(attempt->alert, "level"));
    add_fact(page, "source", field_text(attempt->alert, "source"));
    json_object_foreach (json_object_get(attempt->alert, "labels"), name, value) {
        if (shown++ < MOST_LABELS)
            add_fact(page, name, json_string_value(value));
    }
    buffer_add_text(page, "</dl>\n</section>\n");
}

static void add_command(struct buffer *page, const char *class, const char *command) {
    buffer_printf(page, "<pre class=\"%s\">", class);
    html_add_words(page, command);
    buffer_add_text(page, "</pre>\n");
}

static void add_steps(struct buffer *page, const json_t *proposal) {
    const json_t *steps = json_object_get(proposal, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        AUTO_FREE char *heading = xformat("Step %zu, on %s", i + 1, field_text(step, "host"));
        AUTO_BUFFER command = {0};
        story_add_command(&command, json_object_get(step, "argv"));
        html_add_element(page, "h3", heading);
        add_command(page, "step", buffer_text(&command));
        buffer_add_text(page, "<dl>\n");
        add_fact(page, "risk", field_text(step, "risk"));
        add_fact(page, "undo", field_text(step, "undo"));
        buffer_add_text(page, "</dl>\n");
    }
}

static void add_form(struct buffer *page, const struct action *action, const char *label) {
    buffer_add_text(page, "<form method=\"post\">\n");
    if (action->asks != NULL) {
        html_add_element(page, "label for=\"text\"", action->asks);
        buffer_printf(page,
                      "<textarea id=\"text\" name=\"text\" rows=\"3\" maxlength=\"%d\">"
                      "</textarea>\n",
                      PAGE_TEXT_CHARACTERS);
    }
    html_add_element(page, "button", label);
    buffer_add_text(page, "</form>\n");
}

void page_ask(struct http_reply *reply, const struct attempt *attempt) {
    const struct action *action = attempt->action;
    AUTO_BUFFER label = {0};
    action_add_label(&label, action, attempt->offer.terms);
    AUTO_FREE char *question = xformat("%s?", label.data);
    AUTO_FREE char *footer = xformat("Nothing has happened yet. This link works once, until %s.",
                                     time_format(attempt->offer.expires_at).text);
    struct buffer *page =
        begin(reply, 200, action->on_proposal ? "bad" : "ask", question, action->effect);
    add_alert(page, attempt);
    if (action->on_proposal)
        add_steps(page, attempt->alert);
    add_form(page, action, label.data);
    end(page, footer);
}

void page_sign(struct http_reply *reply, int status, const struct attempt *attempt) {
    AUTO_BUFFER command = {0};
    buffer_printf(&command, "%s ", attempt->action->command_before);
    words_add_quoted(&command, field_text(attempt->alert, "id"));
    struct buffer *page = begin(reply, status, "ask", "Sign to approve",
                                "A link does not say who opened it, so it cannot approve a fix.");
    add_alert(page, attempt);
    add_steps(page, attempt->alert);
    buffer_add_text(page, "<section>\n");
    html_add_element(page, "h2", "To run this, sign it on the host");
    add_command(page, "copy", command.data);
    buffer_add_text(page, "<dl>\n");
    add_fact(page, "digest", field_text(attempt->alert, "digest"));
    buffer_add_text(page, "</dl>\n</section>\n");
    end(page, "Nothing has run.");
}

void page_done(struct http_reply *reply, const struct attempt *attempt) {
    struct buffer *page = begin(reply, 200, "good", "Done", attempt_outcome(attempt));
    add_alert(page, attempt);
    end(page, "You can close this page.");
}

/* A dead link shows nothing of the alert. */
void page_refuse(struct http_reply *reply, int status, const char *reason) {
    AUTO_FREE char *sentence = xformat("%c%s.", toupper((unsigned char)*reason), reason + 1);
    end(begin(reply, status, "bad", "Nothing was done", sentence), "hookline");
}
