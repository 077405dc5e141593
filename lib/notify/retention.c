#include "notify/retention.h"

/*
 * An id in carded begins with the same time as its record's, and guards against a second card for
 * as long as that record can be fed. One of another program's records has no time, and so stays.
 */
const struct retention notify_retention[] = {
    {"outbox",
     "SELECT episode FROM outbox UNION ALL SELECT json_extract(card, '$.record') FROM outbox",
     .reason = "unsent cards"},
    {RETENTION_TRIM(carded, id,
                    "id > '0000000001' AND " NO_RECORD_IS_LEFT(
                        "records.id >= substr(it.id, 1, 10) AND records.id < substr(it.id, 1, 10) "
                        "|| '~'") " AND EXISTS (SELECT 1 FROM records"
                                  " WHERE records.id >= substr(it.id, 1, 10) AND records.id < "
                                  "substr(it.id, 1, 10) || '~')")},
    {0},
};
