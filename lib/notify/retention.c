#include "notify/retention.h"

#define OF_ITS_TIME                                                                                \
    "records.id >= substr(it.id, 1, 10) AND records.id < substr(it.id, 1, 10) || '~'"
#define ANY_OF_ITS_TIME "EXISTS (SELECT 1 FROM records WHERE " OF_ITS_TIME ")"

/*
 * An id in carded begins with the same time as its record's, and guards against a second card for
 * as long as that record can be fed. One of another program's records has no time, and so stays.
 */
const struct retention notify_retention[] = {
    {"outbox",
     "SELECT episode FROM outbox UNION ALL SELECT json_extract(card, '$.record') FROM outbox",
     .reason = "unsent cards"},
    {RETENTION_TRIM(
        carded, id,
        "id > '0000000001' AND " NO_RECORD_IS_LEFT(OF_ITS_TIME) " AND " ANY_OF_ITS_TIME)},
    {0},
};
