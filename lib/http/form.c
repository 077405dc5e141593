#include "http/form.h"

#include "http/url.h"

bool form_field(struct buffer *out, const char *body, const char *name) {
    AUTO_FREE char *query = xstrdup(body);
    for (char *plus = query; (plus = strchr(plus, '+')) != NULL;)
        *plus = ' ';
    return url_parameter(out, query, name);
}
