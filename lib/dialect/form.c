#include "dialect/form.h"

#include "base/text.h"
#include "base/url.h"
#include "json/emit.h"

#include <ctype.h>

enum { LONGEST_BOUNDARY = 72 };

struct form {
    struct buffer object;   /* Its fields so far, with the brace still open. */
    struct buffer document; /* The field that holds the real payload, if there is one. */
};

static void form_release(struct form *form) {
    buffer_release(&form->object);
    buffer_release(&form->document);
}

static void add_member(struct buffer *object, const char *name, size_t name_length,
                       const char *value, size_t length) {
    if (object->data[object->length - 1] != '{')
        buffer_add_byte(object, ',');
    emit_string(object, name, name_length);
    buffer_add_byte(object, ':');
    emit_string(object, value, length);
}

static void add_field(struct form *form, const char *name, const char *value, size_t length) {
    const char *first = value;
    while (first < value + length && isspace((unsigned char)*first))
        first++;
    if (text_among(name, "payload data") && form->document.length == 0 && first < value + length &&
        (*first == '{' || *first == '['))
        buffer_add(&form->document, value, length);
    else
        add_member(&form->object, name, strlen(name), value, length);
}

static const char *find(const char *at, const char *end, const char *wanted) {
    const char *found = memmem(at, (size_t)(end - at), wanted, strlen(wanted));
    return found != NULL ? found : end;
}

static bool looks_encoded(const char *text, const char *end, bool declared) {
    const char *at = text;
    while (at < end && (isalnum((unsigned char)*at) || (*at != '\0' && strchr("_.-%+[]", *at))))
        at++;
    if (at == text || at == end || *at != '=' || *text == '[')
        return false;
    return declared || (find(text, end, " ") == end && find(text, end, "\n") == end);
}

static bool read_encoded(struct form *form, const char *text, const char *end, bool declared) {
    if (!looks_encoded(text, end, declared))
        return false;
    while (text < end) {
        const char *field_end = find(text, end, "&"), *equals = find(text, field_end, "=");
        const char *encoded = equals + (equals < field_end);
        AUTO_BUFFER name = {0};
        AUTO_BUFFER value = {0};
        url_decode_field(&name, text, (size_t)(equals - text));
        url_decode_field(&value, encoded, (size_t)(field_end - encoded));
        add_field(form, buffer_text(&name), buffer_text(&value), value.length);
        text = field_end + (field_end < end);
    }
    return true;
}

static bool read_part(struct form *form, const char *part, const char *end) {
    static const char gap[] = "\r\n\r\n", opening[] = " name=\"";
    const char *headers_end = find(part, end, gap), *name = find(part, headers_end, opening);
    if (headers_end == end || name == headers_end)
        return false;
    name += strlen(opening);
    AUTO_FREE char *copy = xstrndup(name, (size_t)(find(name, headers_end, "\"") - name));
    const char *value = headers_end + strlen(gap);
    add_field(form, copy, value, (size_t)(end - value));
    return true;
}

/* The first line is the boundary, so the content type is not needed. */
static bool read_multipart(struct form *form, const char *text, const char *end) {
    const char *at = find(text, end, "\r\n");
    if (at == end || at - text < 3 || at - text > LONGEST_BOUNDARY || memcmp(text, "--", 2) != 0)
        return false;
    AUTO_FREE char *boundary = xformat("\r\n%.*s", (int)(at - text), text);
    do {
        const char *part_end = find(at, end, boundary);
        if (part_end == end || !read_part(form, at, part_end))
            return false;
        at = part_end + strlen(boundary);
    } while (end - at >= 2 && memcmp(at, "--", 2) != 0);
    return true;
}

bool form_to_json(struct buffer *out, const char *text, size_t length, bool declared) {
    AUTO(form_release) struct form form = {0};
    buffer_add_byte(&form.object, '{');
    const char *end = text + length;
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    if (!read_encoded(&form, text, end, declared) && !read_multipart(&form, text, end))
        return false;
    buffer_add_byte(&form.object, '}');
    const struct buffer *json = form.document.length > 0 ? &form.document : &form.object;
    buffer_add(out, json->data, json->length);
    return true;
}

void form_add_variables(struct buffer *out, char *const *variables) {
    buffer_add_byte(out, '{');
    for (; *variables != NULL; variables++) {
        const char *equals = strchr(*variables, '=');
        if (equals != NULL)
            add_member(out, *variables, (size_t)(equals - *variables), equals + 1,
                       strlen(equals + 1));
    }
    buffer_add_byte(out, '}');
}
