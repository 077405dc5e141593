/*
 * An export holds whole records only of its subject, but an entry for every record from just before
 * the first of those to the head. So a checkpoint shows that nothing of the subject was left out,
 * without anything else being shown.
 */
#include "proof/verbs.h"

#include "approve/export.h"
#include "base/built.h"
#include "base/text.h"
#include "base/user.h"
#include "ledger/pruned.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "proof/bundle.h"
#include "proof/draft.h"
#include "proof/exhibit.h"
#include "proof/inspect.h"
#include "proof/walk.h"
#include "record/proposal.h"

#include <errno.h>
#include <unistd.h>

struct export {
    struct ledger *ledger;
    json_t *scope;
    json_t *extras; /* Its keys are the positions of records that go in though not covered. */
    int64_t first;  /* The position of the first that goes in. */
    struct exhibit exhibit;
    struct pruned_memo memo;
    FILE *chain;
    FILE *records;
};

static void export_release(struct export *export) {
    json_decref(export->scope);
    json_decref(export->extras);
    exhibit_release(&export->exhibit);
    pruned_memo_release(&export->memo);
    bundle_close(&export->chain);
    bundle_close(&export->records);
}

static struct time_text key_of(int64_t position) {
    struct time_text key;
    snprintf(key.text, sizeof key.text, "%lld", (long long)position);
    return key;
}

static void include(struct export *export, int64_t position) {
    json_object_set_new(export->extras, key_of(position).text, json_true());
    if (position < export->first)
        export->first = position;
}

static bool choose_story(struct export *export, const char *typed, struct error *error) {
    json_auto_t *positions = json_array();
    AUTO_LIST episodes = {0};
    size_t opened = 0;
    struct id id;
    if (!query_resolve(export->ledger, NULL, typed, &id, error) ||
        !query_story_positions(export->ledger, id.text, positions, error))
        return false;
    for (size_t i = 0; i < json_array_size(positions); i++) {
        const int64_t position = json_integer_value(json_array_get(positions, i));
        AUTO_ROWS rows = sql_query(
            export->ledger, "SELECT episode, id FROM records WHERE position = ? AND episode <> ''",
            "i", position);
        include(export, position);
        if (rows_next(&rows)) {
            opened += bundle_opens(rows_text(&rows, 1), rows_text(&rows, 0));
            if (!list_has(&episodes, rows_text(&rows, 0)))
                list_add(&episodes, rows_text(&rows, 0));
        }
        if (!rows_end(&rows, error))
            return false;
    }
    if (opened < episodes.count) /* Then only the whole chain shows that nothing came before. */
        export->first = 1;
    field_set_text(export->scope, "subject", id.text);
    json_object_set_new(export->scope, "episodes", tree_from_list(&episodes));
    return true;
}

/* The chain opens with an entry from before the period, to show that it has not begun too late. */
static bool open_before(struct export *export, const char *since, struct error *error) {
    AUTO_ROWS rows = sql_query(
        export->ledger,
        "SELECT position FROM records WHERE position < ? AND at < ? ORDER BY position DESC LIMIT 1",
        "it", export->first, since);
    export->first = rows_next(&rows) ? rows_integer(&rows, 0) + 1 : 1;
    return rows_end(&rows, error);
}

/* A fix that touches the period comes with its whole episode, or its signature would lack steps. */
static bool choose_period(struct export *export, const struct proof_order *order,
                          struct error *error) {
    const struct time_text since =
        order->since != 0 ? time_format(order->since) : (struct time_text){""};
    const struct time_text until =
        order->until != 0 ? time_format(order->until) : (struct time_text){"~"};
    field_set_text(export->scope, "since", order->since != 0 ? since.text : NULL);
    field_set_text(export->scope, "until", order->until != 0 ? until.text : NULL);
    AUTO_ROWS rows = sql_query(
        export->ledger,
        "WITH acts AS (SELECT episode, json_extract(line, '$.proposal') AS proposal FROM records"
        "  LEFT JOIN contents USING (position) WHERE at >= ?1 AND at < ?2"
        "  AND kind IN ('approval', 'execution', 'verification', 'plan'))"
        " SELECT position FROM records WHERE episode IN (SELECT episode FROM acts)"
        " UNION SELECT position FROM records WHERE id IN (SELECT proposal FROM acts)"
        " UNION SELECT position FROM records CROSS JOIN contents USING (position)"
        "  WHERE kind = 'approval'"
        "  AND json_extract(line, '$.proposal') IN (SELECT proposal FROM acts)"
        " UNION SELECT * FROM (SELECT position FROM records WHERE at >= ?1 AND at < ?2"
        "  ORDER BY position LIMIT 1)",
        "tt", since.text, until.text);
    while (rows_next(&rows))
        include(export, rows_integer(&rows, 0));
    return rows_end(&rows, error) && open_before(export, since.text, error);
}

static bool write_record(struct export *export, const struct rows *entry, struct error *error) {
    const int64_t position = rows_integer(entry, ENTRY_POSITION);
    const char *line = rows_text(entry, ENTRY_LINE), *fault;
    size_t length;
    rows_bytes(entry, ENTRY_LINE, &length);
    exhibit_add(&export->exhibit, position, rows_text(entry, ENTRY_ID),
                rows_text(entry, ENTRY_KIND), length > 0 ? line : NULL);
    if (length > 0) {
        fwrite(line, 1, length, export->records);
        fputc('\n', export->records);
        return true;
    }
    if (!pruned_account(export->ledger, &export->memo, position, rows_text(entry, ENTRY_AT), &fault,
                        error))
        return false;
    if (fault == NULL) /* Otherwise the inspection will find it missing. */
        include(export, export->memo.position);
    return true;
}

static void set_point(json_t *scope, const char *name, const struct chain_point *point) {
    json_object_set_new(scope, name,
                        json_pack("{s:I, s:s, s:s}", "position", (json_int_t)point->position,
                                  "head", digest_hex(point->head).text, "index",
                                  digest_hex(point->index).text));
}

static bool write_chain(struct export *export, struct teller *teller, struct error *error) {
    struct chain_point point = {0};
    AUTO_BUFFER line = {0};
    bool begun = false;
    AUTO_ROWS entry = sql_query(export->ledger, SELECT_ENTRIES " ORDER BY position", "");
    set_point(export->scope, "start", &point);
    while (rows_next(&entry)) {
        const int64_t position = rows_integer(&entry, ENTRY_POSITION);
        if (!begun && position >= export->first - 1) {
            set_point(export->scope, "start", &point);
            begun = true;
        }
        verify_describe(&entry, &line);
        point = (struct chain_point){position, verify_digest_in(&entry, ENTRY_LINK),
                                     verify_next_index(point.index, line.data, line.length)};
        tell_progress(teller, position);
        if (!begun)
            continue;
        fprintf(export->chain, "%s\n", line.data);
        if ((json_object_get(export->extras, key_of(position).text) != NULL ||
             bundle_covers(export->scope, rows_text(&entry, ENTRY_AT),
                           rows_text(&entry, ENTRY_EPISODE))) &&
            !write_record(export, &entry, error))
            return false;
    }
    set_point(export->scope, "end", &point);
    return rows_end(&entry, error) &&
           ((fflush(export->chain) == 0 && fflush(export->records) == 0 && !ferror(export->chain) &&
             !ferror(export->records)) ||
            fail(error, EX_IOERR, "cannot write the export: %s", strerror(errno)));
}

/* The open row pins one snapshot, so that no prune or new record falls between choice and copy. */
static bool write_records(struct export *export, const struct proof_order *order, const char *typed,
                          struct teller *teller, struct error *error) {
    AUTO_ROWS snapshot =
        sql_query(export->ledger, "SELECT position FROM records ORDER BY position DESC", "");
    teller->total = rows_next(&snapshot) ? rows_integer(&snapshot, 0) : 0;
    export->first = teller->total + 1;
    const bool written = (typed != NULL ? choose_story(export, typed, error)
                                        : choose_period(export, order, error)) &&
                         write_chain(export, teller, error);
    tell_done(teller);
    return written && rows_end(&snapshot, error);
}

static bool write_rest(const struct export *export, const char *folder, const struct node_key *key,
                       struct error *error) {
    json_auto_t *files = exhibit_files(&export->exhibit, export->scope);
    AUTO_FREE char *scope = tree_text(export->scope), *scope_line = xformat("%s\n", scope);
    AUTO_FREE char *public_line = node_public_line(key->public_half);
    field_set_text(files, BUNDLE_SCOPE, scope_line);
    field_set_text(files, STATE_NODE_PUB, public_line);
    return export_write(folder, files, error) && bundle_seal(folder, key, error);
}

static json_t *new_scope(const struct node_key *key) {
    AUTO_FREE char *actor = user_name(getuid()), *fingerprint = node_key_fingerprint(key);
    json_t *scope = record_new("export", id_fresh().text);
    field_set_integer(scope, "format", BUNDLE_FORMAT);
    field_set_text(scope, "version", built_version);
    field_set_text(scope, "host", proposal_local_host().text);
    field_set_text(scope, "actor", actor);
    field_set_text(scope, "key", fingerprint);
    return scope;
}

/* It is inspected as an auditor would, so that a fault is learned of here first. */
bool proof_export(const struct proof_order *order, struct error *error) {
    const char *typed = order->operands[1] != NULL ? order->operands[0] : NULL;
    const char *folder = order->operands[typed != NULL];
    if ((typed != NULL) == (order->since != 0 || order->until != 0))
        return fail(error, EX_USAGE, "give an id and a folder, or --since or --until and a folder");
    if (order->until != 0 && order->until <= order->since)
        return fail(error, EX_USAGE, "the period ends before it begins");
    AUTO_LEDGER *ledger = NULL;
    AUTO_NODE_KEY key = {0};
    AUTO_DRAFT draft = {0};
    if (!ledger_open(&ledger, order->config->state, LEDGER_EXISTING, LEDGER_PATIENCE, error) ||
        !node_key_load(&key, order->config->state, error) || !draft_begin(&draft, folder, error))
        return false;
    struct teller teller = {.as_text = order->as_text};
    AUTO(export_release)
    struct export export = {.ledger = ledger,
                            .scope = new_scope(&key),
                            .extras = json_object(),
                            .exhibit = exhibit_new()};
    return bundle_open(&export.chain, draft.folder, BUNDLE_CHAIN, "wxe", error) &&
           bundle_open(&export.records, draft.folder, BUNDLE_RECORDS, "wxe", error) &&
           write_records(&export, order, typed, &teller, error) &&
           write_rest(&export, draft.folder, &key, error) &&
           draft_publish(draft.folder, folder, error) && inspect_fresh(folder, order, &key, error);
}
