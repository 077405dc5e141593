/* The audit trail, one record as it is stored, and the health of the node. */
#include "board/page.h"

#include "approve/approver.h"
#include "base/built.h"
#include "base/text.h"
#include "doctor/doctor.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "probe/calls.h"
#include "record/story.h"
#include "view/search.h"

#define PEOPLE_KINDS "press approval ack ruling silence revision freeze plan access"

enum { AUDIT_ROWS = 40 };

static struct search search_for(const struct visit *visit) {
    const char *show = field_text(visit->query, "show"), *words = field_text(visit->query, "q");
    return (struct search){.words = *words != '\0' ? words : NULL,
                           .kinds = text_is(show, "people") ? PEOPLE_KINDS : NULL,
                           .tools = !text_among(show, "people all"),
                           .refused = text_is(show, "refused")};
}

static json_t *row_for(json_t *record) {
    const bool is_tool = field_is(record, "kind", "call") && *field_text(record, "model") == '\0';
    AUTO_FREE char *command = is_tool ? call_summary(record) : NULL;
    AUTO_BUFFER told = {0};
    story_describe(record, &told);
    return json_pack("{s:O, s:o, s:o}", "record", record, "told", tree_string(buffer_text(&told)),
                     "command", tree_string(command));
}

bool page_audit(const struct visit *visit, struct error *error) {
    const struct search search = search_for(visit);
    json_auto_t *found = NULL;
    json_t *rows = visit_array(visit, "rows"), *record;
    size_t i;
    if (!view_records(visit->ledger, &search, page_before(visit), AUDIT_ROWS, &found, error))
        return false;
    json_array_foreach (json_object_get(found, "records"), i, record)
        json_array_append_new(rows, row_for(record));
    field_copy(visit->page, found, "next");
    return true;
}

bool page_record(const struct visit *visit, struct error *error) {
    json_auto_t *record = NULL;
    int64_t position;
    if (!store_position(visit->ledger, field_text(visit->query, "id"), &position, error) ||
        !query_at(visit->ledger, position, &record, error))
        return false;
    if (record == NULL)
        return fail(error, EX_NOINPUT, "%s",
                    position > 0 ? "that record has been pruned" : "the ledger has no such record");
    json_object_update_new(visit->page, row_for(record));
    field_set_integer(visit->page, "position", position);
    return true;
}

static bool add_people(const struct visit *visit, struct error *error) {
    json_t *people = visit_array(visit, "people"), *person;
    size_t i;
    if (!access_list(visit->ledger, people, error))
        return false;
    json_array_foreach (people, i, person)
        field_set_text(person, "approver",
                       approver_of_actor(visit->config, field_text(person, "actor")));
    return true;
}

bool page_system(const struct visit *visit, struct error *error) {
    const char *path = visit->config->path;
    json_auto_t *checks = doctor_examine(*path != '\0' ? path : NULL, DOCTOR_GLANCE);
    json_t *troubles = visit_array(visit, "troubles"), *sound = visit_array(visit, "checks"),
           *check;
    int64_t records;
    size_t i;
    json_array_foreach (checks, i, check)
        json_array_append(text_among(field_text(check, "result"), "warn fail") ? troubles : sound,
                          check);
    if (!store_head(visit->ledger, &records, error))
        return false;
    field_set_integer(visit->page, "records", records);
    field_set_text(visit->page, "version", built_version);
    return add_people(visit, error);
}
