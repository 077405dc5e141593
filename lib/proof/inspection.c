/*
 * The seal shows whether anyone has touched an export since it was made. All the rest is for when
 * it is the node that lies: the chain is worked out again, and held against the checkpoints.
 */
#include "proof/inspection.h"

#include "base/built.h"
#include "base/file.h"
#include "base/text.h"
#include "ledger/pruned.h"
#include "ledger/store.h"
#include "proof/bundle.h"
#include "proof/walk.h"

#include <stdlib.h>
#include <unistd.h>

void inspection_release(struct inspection *inspection) {
    json_decref(inspection->scope);
    json_decref(inspection->result);
    json_decref(inspection->prunes);
    json_decref(inspection->opened);
    exhibit_release(&inspection->exhibit);
    bundle_close(&inspection->chain);
    bundle_close(&inspection->records);
    free(inspection->link.text);
    free(inspection->record.text);
    scanner_release(&inspection->scanner);
}

static bool read_line(FILE *stream, struct line *line) {
    line->length = getline(&line->text, &line->capacity, stream);
    if (line->length > 0 && line->text[line->length - 1] == '\n')
        line->text[--line->length] = '\0';
    return line->length >= 0;
}

static void read_record(struct inspection *inspection) {
    struct line *line = &inspection->record;
    inspection->record_digest = read_line(inspection->records, line)
                                    ? digest_hex(digest_of(line->text, (size_t)line->length))
                                    : (struct digest_text){"none"};
}

/* They come after the records that they account for, and are held to the chain in their turn. */
static void gather_prunes(struct inspection *inspection) {
    while (read_line(inspection->records, &inspection->record)) {
        if (text_starts(inspection->record.text, "{\"kind\":\"" PRUNE_KIND "\""))
            json_array_append_new(inspection->prunes, tree_parse(inspection->record.text));
    }
    rewind(inspection->records);
}

static bool is_accounted_for(const struct inspection *inspection, int64_t position) {
    for (size_t i = 0; i < json_array_size(inspection->prunes); i++) {
        if (pruned_lists(json_array_get(inspection->prunes, i), position))
            return true;
    }
    return false;
}

static struct digest digest_from(const char *hex) {
    struct digest digest = {0};
    sodium_hex2bin(digest.bytes, sizeof digest.bytes, hex, strlen(hex), NULL, NULL, NULL);
    return digest;
}

static const char *text_at(const json_t *link, size_t place) {
    const char *text = json_string_value(json_array_get(link, place));
    return text != NULL ? text : "";
}

static bool is_as_listed(struct inspection *inspection, const json_t *link) {
    struct record record;
    if (record_read(&record, &inspection->scanner, inspection->record.text,
                    (size_t)inspection->record.length) != NULL)
        return false;
    const struct store_index index = store_index_of(&record);
    return text_is(record.id.text, text_at(link, LINK_ID)) &&
           text_is(record.kind, text_at(link, LINK_KIND)) &&
           text_is(index.at.text, text_at(link, LINK_AT)) &&
           text_is(index.episode.text, text_at(link, LINK_EPISODE));
}

/* The scope's list of episodes is the node's word, so the subject's own entries are sought too. */
static bool is_of_subject(const json_t *scope, const json_t *link) {
    const char *subject = field_text(scope, "subject"), *id = text_at(link, LINK_ID);
    const size_t length = strlen(subject);
    return length > 0 && ((text_starts(id, subject) && (id[length] == '\0' || id[length] == '-')) ||
                          text_is(text_at(link, LINK_EPISODE), subject));
}

static void note_start(struct inspection *inspection, const json_t *link, bool opens) {
    const json_t *scope = inspection->scope;
    const char *id = text_at(link, LINK_ID), *at = text_at(link, LINK_AT),
               *episode = text_at(link, LINK_EPISODE);
    const bool covered = bundle_covers(scope, at, episode);
    if (opens)
        inspection->opens_early = strcmp(at, field_text(scope, "since")) < 0;
    if (covered && json_object_get(scope, "episodes") != NULL && bundle_opens(id, episode))
        json_object_set_new(inspection->opened, episode, json_true());
    if (!is_of_subject(scope, link))
        return;
    inspection->has_subject = true;
    if (*episode != '\0' && !covered)
        tell_fault(&inspection->teller, inspection->point.position, id, "its episode was left out");
}

/* A chain that starts after its subject would hold against any checkpoint, and show nothing. */
static void check_start(struct inspection *inspection) {
    const json_t *episodes = json_object_get(inspection->scope, "episodes");
    const bool whole = field_integer(json_object_get(inspection->scope, "start"), "position") == 0;
    const bool shown = episodes != NULL
                           ? json_object_size(inspection->opened) == json_array_size(episodes)
                           : inspection->opens_early;
    if ((!whole && !shown) || (episodes != NULL && !inspection->has_subject))
        tell_fault(&inspection->teller, 0, "", BUNDLE_CHAIN " begins too late to show the start");
}

static void check_link(struct inspection *inspection, const json_t *link, bool opens) {
    const int64_t position = inspection->point.position;
    const char *id = text_at(link, LINK_ID), *kind = text_at(link, LINK_KIND);
    const bool covered =
        text_is(id, field_text(inspection->scope, "subject")) ||
        bundle_covers(inspection->scope, text_at(link, LINK_AT), text_at(link, LINK_EPISODE));
    if (covered && opens && position > 1)
        tell_fault(&inspection->teller, position, id,
                   "the chain begins too late to show the start");
    if (text_is(inspection->record_digest.text, text_at(link, LINK_DIGEST))) {
        if (!is_as_listed(inspection, link))
            tell_fault(&inspection->teller, position, id, "its entry is not that of its contents");
        exhibit_add(&inspection->exhibit, position, id, kind, inspection->record.text);
        read_record(inspection);
    } else if (covered && is_accounted_for(inspection, position)) {
        exhibit_add(&inspection->exhibit, position, id, kind, NULL);
    } else if (covered) {
        tell_fault(&inspection->teller, position, id, "this %s was left out, or changed", kind);
    }
}

/* A changed record would otherwise stand in the way of every one after it. */
static void pass_changed_record(struct inspection *inspection, const json_t *link) {
    struct record record;
    if (inspection->record.length < 0 ||
        text_is(inspection->record_digest.text, text_at(link, LINK_DIGEST)) ||
        strstr(inspection->record.text, text_at(link, LINK_ID)) == NULL ||
        record_read(&record, &inspection->scanner, inspection->record.text,
                    (size_t)inspection->record.length) != NULL ||
        !text_is(record.id.text, text_at(link, LINK_ID)))
        return;
    tell_fault(&inspection->teller, inspection->point.position, record.id.text,
               "its contents are not those in the chain");
    read_record(inspection);
}

static struct chain_point point_from(const json_t *point) {
    return (struct chain_point){field_integer(point, "position"),
                                digest_from(field_text(point, "head")),
                                digest_from(field_text(point, "index"))};
}

static void walk_links(struct inspection *inspection) {
    struct chain_point *point = &inspection->point;
    const struct chain_point end = point_from(json_object_get(inspection->scope, "end"));
    const struct line *line = &inspection->link;
    *point = point_from(json_object_get(inspection->scope, "start"));
    inspection->teller.total = end.position;
    witnesses_pass(inspection->witnesses, point);
    read_record(inspection);
    for (bool opens = true;
         point->position < INT64_MAX && read_line(inspection->chain, &inspection->link);
         opens = false) {
        json_auto_t *link = tree_parse(line->text);
        point->position++;
        point->head =
            store_link(point->head, point->position, digest_from(text_at(link, LINK_DIGEST)));
        point->index = verify_next_index(point->index, line->text, (size_t)line->length);
        note_start(inspection, link, opens);
        check_link(inspection, link, opens);
        pass_changed_record(inspection, link);
        witnesses_pass(inspection->witnesses, point);
        tell_progress(&inspection->teller, point->position);
    }
    tell_done(&inspection->teller);
    if (inspection->record.length >= 0)
        tell_fault(&inspection->teller, 0, "", BUNDLE_RECORDS " holds a line that the chain lacks");
    if (memcmp(point, &end, sizeof end) != 0)
        tell_fault(&inspection->teller, 0, "", BUNDLE_CHAIN " does not lead to the head it claims");
}

/* Another release may word the summary otherwise. */
static void check_readable_files(struct inspection *inspection) {
    json_auto_t *files = exhibit_files(&inspection->exhibit, inspection->scope);
    const char *name;
    json_t *expected;
    if (!field_is(inspection->scope, "version", built_version))
        json_object_del(files, BUNDLE_SUMMARY);
    json_object_foreach (files, name, expected) {
        AUTO_BUFFER text = {0};
        struct error unreadable;
        if (!bundle_read(inspection->folder, name, &text, &unreadable) ||
            !text_is(text.data, json_string_value(expected)))
            tell_fault(&inspection->teller, 0, "", "%s does not say what the records do", name);
    }
}

static void hear_witnesses(struct inspection *inspection) {
    const int64_t before = inspection->teller.faults;
    int64_t exported_at = INT64_MAX;
    time_parse(field_text(inspection->scope, "at"), &exported_at);
    witnesses_conclude(inspection->witnesses, inspection->point.position, exported_at,
                       &inspection->teller, inspection->result);
    if (inspection->witnesses->count > 0 && inspection->teller.faults == before &&
        field_integer(inspection->result, "checkpoints_held") == 0)
        tell_fault(&inspection->teller, 0, "",
                   "no checkpoint that was given lies within the export's chain: one is needed "
                   "from between its first record and %s",
                   field_text(inspection->scope, "at"));
}

static bool check_contents(struct inspection *inspection, const char *own_signers,
                           struct error *error) {
    AUTO_BUFFER scope = {0};
    if (!bundle_read(inspection->folder, BUNDLE_SCOPE, &scope, error) ||
        !bundle_open(&inspection->chain, inspection->folder, BUNDLE_CHAIN, "re", error) ||
        !bundle_open(&inspection->records, inspection->folder, BUNDLE_RECORDS, "re", error))
        return false;
    inspection->scope = tree_parse(scope.data);
    if (field_integer(inspection->scope, "format") != BUNDLE_FORMAT)
        return fail(error, EX_DATAERR, "%s is in a format that this release does not know",
                    inspection->folder);
    witnesses_vet(inspection->witnesses, &inspection->teller);
    gather_prunes(inspection);
    walk_links(inspection);
    check_start(inspection);
    field_copy(inspection->result, inspection->scope, "subject");
    field_copy(inspection->result, inspection->scope, "since");
    field_copy(inspection->result, inspection->scope, "until");
    if (inspection->teller.faults == 0)
        check_readable_files(inspection);
    hear_witnesses(inspection);
    return inspect_signatures(&inspection->exhibit, inspection->witnesses, own_signers,
                              &inspection->teller,
                              json_object_get(inspection->result, "signatures"), error);
}

/* Of several keys that are trusted, the seal should be by the one that the folder names. */
static bool choose_key(const char *folder, struct witnesses *witnesses, const struct node_key **key,
                       struct error *error) {
    AUTO_FREE char *path = path_from(folder, STATE_NODE_PUB);
    struct node_key named = {0};
    if (witnesses->key_count == 0 && !witnesses_trust(witnesses, path, error))
        return fail_within(error, "%s is not a whole export", folder);
    node_public_read(path, &named, error);
    *key = &witnesses->keys[0];
    for (size_t i = 1; i < witnesses->key_count; i++) {
        if (memcmp(witnesses->keys[i].public_half, named.public_half, sizeof named.public_half) ==
            0)
            *key = &witnesses->keys[i];
    }
    return true;
}

bool inspection_run(struct inspection *inspection, const struct proof_order *order,
                    struct error *error) {
    AUTO_BUFFER own_signers = {0};
    const bool key_given = inspection->witnesses->key_count > 0;
    const struct node_key *key;
    inspection->teller.as_text = order->as_text;
    inspection->exhibit = exhibit_new();
    inspection->prunes = json_array();
    inspection->opened = json_object();
    json_t *result = inspection->result = record_new("export", id_fresh().text);
    json_object_set_new(result, "signatures", json_array());
    if ((order->signers != NULL &&
         !file_read_text(order->signers, BUNDLE_TEXT_LIMIT, &own_signers, error)) ||
        !choose_key(inspection->folder, inspection->witnesses, &key, error) ||
        !bundle_check_seal(inspection->folder, key, &inspection->teller, error) ||
        (inspection->teller.faults == 0 && !check_contents(inspection, own_signers.data, error)))
        return false;
    AUTO_FREE char *fingerprint = node_key_fingerprint(key);
    field_set_text(result, "folder", inspection->folder);
    json_object_set_new(result, "intact", json_boolean(inspection->teller.faults == 0));
    field_set_integer(result, "faults", inspection->teller.faults);
    field_set_text(result, "key", fingerprint);
    json_object_set_new(result, "key_given", json_boolean(key_given));
    json_object_set(result, "kinds", inspection->exhibit.kinds);
    json_object_set(result, "pruned_kinds", inspection->exhibit.pruned);
    return true;
}
