#include "snapshot/tally.h"

#include "base/memory.h"

enum { MOST_KEYS = 4096 };

void tally_add(json_t *tally, const char *key) {
    json_t *count = json_object_get(tally, key);
    if (count != NULL)
        json_integer_set(count, json_integer_value(count) + 1);
    else if (json_object_size(tally) < MOST_KEYS)
        json_object_set_new_nocheck(tally, key, json_integer(1));
}

char *tally_take(json_t *tally, int64_t *count) {
    const char *key, *greatest = NULL;
    const json_t *value;
    *count = 0;
    json_object_foreach (tally, key, value) {
        if (json_integer_value(value) > *count) {
            *count = json_integer_value(value);
            greatest = key;
        }
    }
    if (greatest == NULL)
        return NULL;
    char *taken = xstrdup(greatest);
    json_object_del(tally, taken);
    return taken;
}
