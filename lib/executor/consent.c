#include "executor/order.h"

#include "approve/allow.h"
#include "approve/approver.h"
#include "approve/quorum.h"
#include "approve/signature.h"
#include "record/proposal.h"
#include "json/field.h"

const char *order_nonce(const struct order *order) {
    return field_text(json_array_get(order->approvals, 0), "nonce");
}

static bool check_press(const struct order *order, json_t *approval, struct error *error) {
    const struct config *config = order->config;
    const struct config_section *rule =
        allow_find(config, proposal_step(order->proposal, order->place));
    if (!config_flag(rule, "press", false))
        return fail(error, EX_NOPERM, "[fix %s] demands a person's key, and a press is not one",
                    rule->name);
    return approver_check_press(config, order->proposal, field_text(approval, "via"), error) &&
           signature_check_node(approval, order->proposal,
                                config_text(config_find(config, "executor", ""), "node-key", ""),
                                error);
}

bool consent_check(const struct order *order, struct error *error) {
    const size_t count = json_array_size(order->approvals);
    if (count == 0 || count > 2)
        return fail(error, EX_NOPERM, count == 0 ? "there is no signature" : "too many approvals");
    for (size_t i = 0; i < count; i++) {
        json_t *approval = json_array_get(order->approvals, i);
        if (!(field_is(approval, "proof", "press")
                  ? check_press(order, approval, error)
                  : signature_check_key(approval, order->proposal, order->config, error)))
            return false;
    }
    const char *strict = allow_demander(order->config, order->proposal, DEMAND_TWO);
    if (strict == NULL ||
        (count == 2 && quorum_are_two(order->config, json_array_get(order->approvals, 0),
                                      json_array_get(order->approvals, 1))))
        return true;
    return fail(error, EX_NOPERM, "[fix %s] demands two people, and %s", strict,
                count == 1 ? "one approved; the node's rule must demand two as well"
                           : "the two approvals may be one person's");
}

bool consent_check_time(const struct order *order, struct error *error) {
    bool unbroken;
    if (!sequence_is_unbroken(order, &unbroken, error))
        return false;
    for (size_t i = 0; !unbroken && i < json_array_size(order->approvals); i++) {
        if (!signature_check_time(json_array_get(order->approvals, i), order->config, error))
            return false;
    }
    return true;
}
