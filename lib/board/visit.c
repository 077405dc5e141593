#include "board/visit.h"

#include "base/text.h"
#include "base/url.h"
#include "base/utf8.h"
#include "ledger/store.h"

/* A browser sends each line break as CRLF. */
static json_t *clean_value(struct buffer *typed) {
    AUTO_BUFFER repaired = {0};
    size_t kept = 0;
    for (size_t i = 0; i < typed->length; i++) {
        if (typed->data[i] != '\r')
            typed->data[kept++] = typed->data[i];
    }
    utf8_add_repaired(&repaired, buffer_text(typed), kept);
    return tree_string(repaired.length > 0 ? text_trim(repaired.data) : "");
}

static json_t *read_fields(const char *encoded, const char *names) {
    json_t *fields = json_object();
    AUTO_LIST known = {0};
    list_split(&known, names, " ");
    for (size_t i = 0; i < known.count; i++) {
        AUTO_BUFFER typed = {0};
        if (form_field(&typed, encoded, known.items[i]))
            json_object_set_new(fields, known.items[i], clean_value(&typed));
    }
    return fields;
}

void visit_begin(struct visit *visit, const struct http_request *request) {
    visit->request = request;
    visit->query = read_fields(request->query, "id name digest show q before pressed next");
    visit->form = read_fields(buffer_text(&request->body),
                              "key action target digest text matchers for token next");
    visit->page = json_pack("{s:O, s:O}", "query", visit->query, "form", visit->form);
}

void visit_release(struct visit *visit) {
    json_decref(visit->query);
    json_decref(visit->form);
    json_decref(visit->page);
}

static json_t *adopt(const struct visit *visit, const char *key, json_t *member) {
    json_object_set_new(visit->page, key, member);
    return member;
}

json_t *visit_array(const struct visit *visit, const char *key) {
    return adopt(visit, key, json_array());
}

json_t *visit_object(const struct visit *visit, const char *key) {
    return adopt(visit, key, json_object());
}

struct id visit_actor(const struct visit *visit) {
    AUTO_FREE char *actor = xformat(BOARD_ACTOR "%s", visit->visitor.name.text);
    return id_from(actor);
}

bool visit_load(const struct visit *visit, const char *kind, json_t **record, struct error *error) {
    return store_load(visit->ledger, kind, field_text(visit->query, "id"), record, error) &&
           (*record != NULL ||
            fail(error, EX_NOINPUT, "the ledger has no such %s; it may have been pruned", kind));
}
