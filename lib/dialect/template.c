#include "dialect/template.h"

#include <stdlib.h>

/* Fixed text, and the expression that follows it, which is empty at the end of a template. */
struct piece {
    char *text;
    struct expression expression;
};

void template_release(struct template *template) {
    for (size_t i = 0; i < template->count; i++) {
        free(template->pieces[i].text);
        expression_release(&template->pieces[i].expression);
    }
    free(template->pieces);
    *template = (struct template){0};
}

static char *take_fixed_text(struct phrase *phrase) {
    AUTO_BUFFER text = {0};
    for (; *phrase->at != '\0' && *phrase->at != '{'; phrase->at++) {
        const bool escaped = phrase->at[0] == '\\' && phrase->at[1] != '\0';
        phrase->at += escaped;
        buffer_add_byte(&text, escaped && *phrase->at == 'n' ? '\n' : *phrase->at);
    }
    return xstrdup(buffer_text(&text));
}

bool template_parse(struct template *template, struct phrase phrase, struct error *error) {
    while (*phrase.at != '\0') {
        template->pieces = xresize(template->pieces, template->count + 1, sizeof(struct piece));
        struct piece *piece = &template->pieces[template->count++];
        *piece = (struct piece){.text = take_fixed_text(&phrase)};
        if (*phrase.at == '\0')
            break;
        phrase.at++;
        if (!expression_parse(&piece->expression, &phrase, error))
            return false;
        if (*phrase.at == '\0')
            return fail(error, EX_CONFIG, "a { is not closed");
        if (*phrase.at++ != '}')
            return fail(error, EX_CONFIG, "expected | or } before \"%s\"", phrase.at - 1);
    }
    return true;
}

static bool fill(struct buffer *out, const struct template *template, const struct scope *scope,
                 bool delimited) {
    const size_t start = out->length;
    for (size_t i = 0; i < template->count; i++) {
        const struct piece *piece = &template->pieces[i];
        if (*piece->text != '\0')
            buffer_add_text(out, piece->text);
        if (piece->expression.count > 0 && !expression_add(out, &piece->expression, scope)) {
            buffer_cut(out, start);
            return false;
        }
        if (delimited)
            buffer_add_byte(out, '\0');
    }
    return out->length > start;
}

bool template_add(struct buffer *out, const struct template *template, const struct scope *scope) {
    return fill(out, template, scope, false);
}

bool template_add_delimited(struct buffer *out, const struct template *template,
                            const struct scope *scope) {
    return fill(out, template, scope, true);
}
