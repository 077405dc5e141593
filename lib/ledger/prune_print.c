/* What a pruning came to, for a program or for a person. */
#include "ledger/prune.h"

#include "base/text.h"
#include "record/record.h"
#include "json/field.h"

#include <stdio.h>

static void print_record(const struct prune_order *order, const struct prune_result *result) {
    json_auto_t *record = record_new("retention", id_fresh().text);
    field_set_text(record, "before", time_format(order->before).text);
    json_object_set_new(record, "dry_run", json_boolean(order->dry_run));
    field_set_integer(record, "records", result->records);
    field_set_integer(record, "bytes", result->bytes);
    field_set_integer(record, "rows", result->rows);
    field_set_integer(record, "freed_bytes", result->freed);
    json_object_set(record, "kept", result->kept);
    tree_print(record);
}

static void print_text(const struct prune_order *order, const struct prune_result *result) {
    AUTO_BUFFER text = {0};
    buffer_printf(&text, "%s %lld record%s from before %s (%lld KiB).\n",
                  order->dry_run ? "It would prune" : "Pruned", (long long)result->records,
                  text_plural(result->records), time_format(order->before).text,
                  (long long)result->bytes / 1024);
    if (!order->dry_run)
        buffer_printf(&text, "The file is %lld KiB smaller.\n", (long long)result->freed / 1024);
    const char *reason;
    json_t *count;
    json_object_foreach (result->kept, reason, count) {
        buffer_printf(&text, "Kept %lld for ", (long long)json_integer_value(count));
        text_add_visible(&text, reason);
        buffer_add_text(&text, ".\n");
    }
    fputs(text.data, stdout);
}

void prune_print(const struct prune_order *order, const struct prune_result *result, bool as_text) {
    (as_text ? print_text : print_record)(order, result);
}
