#include "learn/revision.h"

#include "base/text.h"
#include "ledger/store.h"

#include <ctype.h>

enum { LONGEST_NAME = 64 };

bool revision_record(const struct reviser *reviser, const char *action, const char *target,
                     const json_t *about, struct error *error) {
    static const char *const kept[] = {"episode", "report", "role", "digest",
                                       "text",    "path",   "kept"};
    const char *press = field_text(reviser->press, "id");
    json_auto_t *record =
        record_new("revision", (*press != '\0' ? id_derive(press, "revision") : id_fresh()).text);
    field_set_text(record, "action", action);
    field_set_text(record, "target", target);
    field_set_text(record, "actor", reviser->actor);
    field_set_text(record, "cause", *press != '\0' ? press : NULL);
    for (size_t i = 0; i < COUNT(kept); i++)
        field_copy(record, about, kept[i]);
    json_array_append(reviser->records, record);
    return store_tree(reviser->ledger, record, error);
}

bool revision_name_is_fit(const char *name) {
    const char *at = name;
    while (isalnum((unsigned char)*at) || (at > name && (*at == '-' || *at == '_')))
        at++;
    return *at == '\0' && at > name && at <= name + LONGEST_NAME;
}
