/*
 * Sessions: a caller's key, and the investigation behind it.
 *
 * Each request is a press that asks a question of the session's episode. The judge has no say in a
 * press, so no gate can hold one, and its report's id follows from its own. So the door need not
 * know how far the pipeline has got: from the commit that stores a press until the one that stores
 * that report, the session is busy, and a stop that is stored meanwhile is fed after the press.
 */
#pragma once

#include "base/buffer.h"
#include "ledger/ledger.h"
#include "record/id.h"

enum session_state { SESSION_UNKNOWN, SESSION_BUSY, SESSION_SETTLED };

struct session {
    const char *key;
    enum session_state state;
    struct id episode;
    struct id first_run; /* A run's id is that of its report. */
    struct id last_run;
    int64_t requests;
    int64_t woken_at; /* When the pipeline was last started for it. */
};

bool sessions_prepare(struct ledger *ledger, struct error *error);

/* The key is borrowed. */
bool session_load(struct ledger *ledger, const char *key, struct session *session,
                  struct error *error);

/* Each writes in the open batch, in which the session was loaded. A deadline of 0 is none. */
bool session_open(struct ledger *ledger, struct session *session, const char *message,
                  int64_t deadline, struct error *error);
bool session_ask(struct ledger *ledger, struct session *session, const char *message,
                 struct error *error);
bool session_stop(struct ledger *ledger, const struct session *session, struct error *error);
bool session_note_wake(struct ledger *ledger, const struct session *session, struct error *error);

/* Adds the last run's report, and any fix that it proposes, as Markdown for a person to read. */
bool session_add_answer(struct ledger *ledger, const struct session *session, struct buffer *out,
                        struct error *error);
