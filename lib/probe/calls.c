#include "probe/calls.h"

#include "record/story.h"
#include "json/field.h"

char *call_summary(const json_t *call) {
    const json_t *input = json_object_get(call, "input");
    struct buffer summary = {0};
    if (*field_text(input, "command") != '\0')
        return xstrdup(field_text(input, "command"));
    if (json_object_get(call, "input") == NULL) {
        story_add_command(&summary, json_object_get(call, "argv"));
        return buffer_detach(&summary);
    }
    buffer_add_text(&summary, field_text(call, "what"));
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)input, key, value) {
        if (json_is_string(value))
            buffer_printf(&summary, " %s", json_string_value(value));
        else if (json_is_integer(value))
            buffer_printf(&summary, " %s=%lld", key, (long long)json_integer_value(value));
    }
    return buffer_detach(&summary);
}

static json_t *add_up(const json_t *calls) {
    static const char *const counts[] = {"input", "cache_read", "cache_write", "output"};
    json_t *tokens = json_object(), *call;
    json_int_t turns = 0;
    double cost = 0;
    bool known = true;
    size_t i;
    json_array_foreach (calls, i, call) {
        if (*field_text(call, "model") == '\0')
            continue;
        turns++;
        cost += json_number_value(json_object_get(call, "cost_usd"));
        known = known && json_is_number(json_object_get(call, "cost_usd"));
        for (size_t j = 0; j < COUNT(counts); j++)
            field_set_integer(tokens, counts[j],
                              field_integer(tokens, counts[j]) +
                                  field_integer(json_object_get(call, "tokens"), counts[j]));
    }
    return json_pack("{s:I, s:I, s:o, s:o}", "model_calls", turns, "tool_calls",
                     (json_int_t)json_array_size(calls) - turns, "tokens", tokens, "cost_usd",
                     !known     ? json_null()
                     : cost > 0 ? json_real(cost)
                                : json_integer(0));
}

/* A runbook's checks are nobody's, and an agent that has no role is the investigator. */
static json_t *calls_by_role(const json_t *calls) {
    json_t *roles = json_object(), *call;
    size_t i;
    json_array_foreach (calls, i, call) {
        const char *role = *field_text(call, "role") ? field_text(call, "role") : "investigator";
        if (*field_text(call, "model") == '\0' && json_object_get(call, "input") == NULL)
            continue;
        if (json_object_get(roles, role) == NULL)
            json_object_set_new(roles, role, json_array());
        json_array_append(json_object_get(roles, role), call);
    }
    return roles;
}

json_t *report_bill(const json_t *calls) {
    json_t *bill = add_up(calls), *own;
    json_auto_t *roles = calls_by_role(calls), *bills = json_array();
    const char *role;
    json_object_foreach (roles, role, own) {
        json_t *entry = json_pack("{s:s, s:s}", "role", role, "model",
                                  field_text(json_array_get(own, 0), "model"));
        json_object_update_new(entry, add_up(own));
        json_array_append_new(bills, entry);
    }
    if (json_object_size(roles) > (json_object_get(roles, "investigator") != NULL))
        json_object_set(bill, "roles", bills);
    return bill;
}
