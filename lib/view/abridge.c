#include "view/abridge.h"

#include "base/text.h"
#include "record/record.h"

void abridger_release(struct abridger *abridger) {
    scanner_release(&abridger->scanner);
    buffer_release(&abridger->receipt);
}

void abridger_flush(struct abridger *abridger) {
    if (abridger->repeats > 1) {
        json_auto_t *count = record_new("repeats", id_fresh().text);
        field_set_text(count, "at", abridger->last_at.text);
        field_set_integer(count, "count", abridger->repeats - 1);
        AUTO_FREE char *line = tree_text(count);
        abridger->visit(abridger->context, line, strlen(line));
    }
    if (abridger->receipt.length > 0)
        abridger->visit(abridger->context, abridger->receipt.data, abridger->receipt.length);
    buffer_clear(&abridger->receipt);
    abridger->repeats = 0;
}

void abridger_take(void *context, const char *line, size_t length) {
    struct abridger *abridger = context;
    struct record record;
    const bool sound = record_read(&record, &abridger->scanner, line, length) == NULL;
    const bool repeat = sound && text_is(record.kind, "event") &&
                        node_equals(node_get(record.root, "held"), "repeat");
    if (repeat && abridger->repeats > 0) {
        abridger->repeats++;
        abridger->last_at = record_id_in(&record, "at");
        buffer_clear(&abridger->receipt);
    } else if (sound && text_is(record.kind, "receipt") && abridger->receipt.length == 0) {
        buffer_add(&abridger->receipt, line, length);
    } else {
        abridger_flush(abridger);
        abridger->visit(abridger->context, line, length);
        abridger->repeats = repeat;
    }
}
