#include "approve/quorum.h"

#include "approve/allow.h"
#include "approve/approver.h"
#include "approve/fixes.h"
#include "approve/signature.h"
#include "base/text.h"
#include "ledger/sql.h"
#include "ledger/store.h"

enum likeness { SAME_PERSON, PERHAPS_THE_SAME, DIFFERENT_PEOPLE };

struct id quorum_endorsement_id(const char *proposal, const char *nonce) {
    AUTO_FREE char *purpose = xformat("endorsement %s", nonce);
    return id_derive(proposal, purpose);
}

static const char *approver_of(const struct config *config, const json_t *approval) {
    return field_is(approval, "proof", "press")
               ? approver_of_actor(config, field_text(approval, "via"))
               : approver_of_signer(config, field_text(approval, "actor"));
}

/* A key that no [approver] claims may belong to the very person who pressed. */
static enum likeness compare(const struct config *config, const json_t *one, const json_t *other) {
    const char *person = approver_of(config, one), *other_person = approver_of(config, other);
    const bool both_keys = field_is(one, "proof", "key") && field_is(other, "proof", "key");
    if (text_is(person, other_person) ||
        (both_keys && (field_is(one, "actor", field_text(other, "actor")) ||
                       field_is(one, "key", field_text(other, "key")))))
        return SAME_PERSON;
    return both_keys || (person != NULL && other_person != NULL) ? DIFFERENT_PEOPLE
                                                                 : PERHAPS_THE_SAME;
}

bool quorum_are_two(const struct config *config, const json_t *one, const json_t *other) {
    return compare(config, one, other) == DIFFERENT_PEOPLE;
}

static bool list_endorsements(struct ledger *ledger, const json_t *proposal, struct list *ids,
                              struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT approval FROM endorsements WHERE proposal = ?", "t",
                               field_text(proposal, "id"));
    while (rows_next(&rows))
        list_add(ids, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

/* Sets the approval's endorsement, or a note on why one did not count, or neither. */
static bool find_partner(struct ledger *ledger, const struct config *config, const json_t *proposal,
                         const struct list *ids, json_t *approval, struct error *error) {
    bool repeats = false;
    for (size_t i = 0; i < ids->count; i++) {
        json_auto_t *earlier = NULL;
        struct error lapsed;
        if (!store_load(ledger, "approval", ids->items[i], &earlier, error))
            return false;
        if (earlier == NULL || !signature_check(earlier, proposal, config, &lapsed))
            continue;
        const enum likeness likeness = compare(config, approval, earlier);
        if (likeness == DIFFERENT_PEOPLE) {
            json_object_del(approval, "note");
            field_set_text(approval, "endorsement", ids->items[i]);
            field_set_text(approval, "endorsed_by", field_text(earlier, "actor"));
            return true;
        }
        repeats = repeats || likeness == SAME_PERSON;
        if (likeness == PERHAPS_THE_SAME)
            field_set_text(approval, "note",
                           "a key and a press count as two people only if an [approver] lists "
                           "the key's signer");
    }
    return !repeats ||
           fail(error, EX_NOPERM, "%s has approved already, and the rule demands a second person",
                field_text(approval, "actor"));
}

bool quorum_count(struct ledger *ledger, const struct config *config, const json_t *proposal,
                  json_t *approval, struct error *error) {
    json_object_del(approval, "endorsement"); /* One found on an earlier try may have lapsed. */
    json_object_del(approval, "endorsed_by");
    if (allow_demander(config, proposal, DEMAND_TWO) == NULL)
        return ledger_begin(ledger, error);
    /* Checking runs ssh-keygen, so it is done out of turn, and again if another came meanwhile. */
    for (;;) {
        AUTO_LIST before = {0};
        AUTO_LIST after = {0};
        if (!list_endorsements(ledger, proposal, &before, error) ||
            !find_partner(ledger, config, proposal, &before, approval, error) ||
            !ledger_begin(ledger, error) || !list_endorsements(ledger, proposal, &after, error))
            return false;
        if (json_object_get(approval, "endorsement") != NULL)
            return true;
        if (after.count == before.count)
            break;
        ledger_rollback(ledger);
    }
    field_set_text(
        approval, "id",
        quorum_endorsement_id(field_text(proposal, "id"), field_text(approval, "nonce")).text);
    field_set_text(approval, "decision", "endorsed");
    return true;
}

bool quorum_keep(struct ledger *ledger, const json_t *endorsement, struct error *error) {
    return store_tree(ledger, endorsement, error) &&
           nonce_spend(ledger, field_text(endorsement, "nonce"), error) &&
           sql_write(ledger, error, "INSERT OR IGNORE INTO endorsements VALUES (?, ?)", "tt",
                     field_text(endorsement, "proposal"), field_text(endorsement, "id"));
}
