#include "proof/witness.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>

enum { TEXT_LIMIT = 64 * 1024 * 1024 };

void witnesses_release(struct witnesses *witnesses) {
    free(witnesses->items);
    free(witnesses->keys);
}

static void add(struct witnesses *witnesses, const struct checkpoint *checkpoint) {
    size_t place = witnesses->count;
    for (; place > 0; place--) {
        const struct checkpoint *other = &witnesses->items[place - 1].checkpoint;
        if (memcmp(other, checkpoint, sizeof *other) == 0)
            return;
        if (other->point.position < checkpoint->point.position)
            break;
    }
    witnesses->items = xresize(witnesses->items, ++witnesses->count, sizeof *witnesses->items);
    memmove(&witnesses->items[place + 1], &witnesses->items[place],
            (witnesses->count - 1 - place) * sizeof *witnesses->items);
    witnesses->items[place] = (struct witness){.checkpoint = *checkpoint};
}

bool witnesses_gather(struct witnesses *witnesses, const char *word, struct error *error) {
    AUTO_BUFFER text = {0};
    struct checkpoint checkpoint;
    const char *rest = word, *name = text_is(word, "-") ? "stdin" : word;
    if (access(word, F_OK) != 0 && checkpoint_find(&rest, &checkpoint) != TOKEN_NONE) {
        name = "an argument";
        buffer_add_text(&text, word);
    } else if (!(text_is(word, "-") ? stdin_read_text(TEXT_LIMIT, &text, error)
                                    : file_read_text(word, TEXT_LIMIT, &text, error))) {
        return false;
    }
    rest = buffer_text(&text);
    for (size_t found = 0;; found++) {
        const enum token_search search = checkpoint_find(&rest, &checkpoint);
        if (search == TOKEN_NONE)
            return found > 0 || fail(error, EX_NOINPUT, "%s holds no checkpoint", name);
        if (search == TOKEN_DAMAGED)
            return fail(error, EX_USAGE,
                        "%s: checkpoint %zu is cut short or mistyped; if it is in several pieces, "
                        "give it on stdin, as \"-\"",
                        name, found + 1);
        add(witnesses, &checkpoint);
    }
}

bool witnesses_trust(struct witnesses *witnesses, const char *path, struct error *error) {
    witnesses->keys = xresize(witnesses->keys, witnesses->key_count + 1, sizeof *witnesses->keys);
    return node_public_read(path, &witnesses->keys[witnesses->key_count++], error);
}

static const struct node_key *key_for(const struct witnesses *witnesses,
                                      const struct checkpoint *checkpoint) {
    for (size_t i = 0; i < witnesses->key_count; i++) {
        if (checkpoint_names(checkpoint, &witnesses->keys[i]))
            return &witnesses->keys[i];
    }
    return NULL;
}

/* One by a stranger's key is still compared: whoever rewrites a ledger can replace its key too. */
void witnesses_vet(struct witnesses *witnesses, struct teller *teller) {
    size_t kept = 0, strangers = 0;
    for (size_t i = 0; i < witnesses->count; i++) {
        const struct checkpoint *checkpoint = &witnesses->items[i].checkpoint;
        const struct node_key *key = key_for(witnesses, checkpoint);
        if (key == NULL && strangers++ == 0)
            tell_fault(teller, 0, "",
                       "the checkpoint of %s is by another key: it is another node's, or this "
                       "node's key was replaced (give the old one with --key)",
                       time_format(checkpoint->at).text);
        if (key == NULL || checkpoint_is_by(checkpoint, key))
            witnesses->items[kept++] = witnesses->items[i];
        else
            tell_fault(teller, 0, "",
                       "the checkpoint of %s was altered or forged: its signature is wrong",
                       time_format(checkpoint->at).text);
    }
    witnesses->count = kept;
}

static enum testimony compare(const struct chain_point *signed_point,
                              const struct chain_point *point) {
    if (signed_point->position != point->position)
        return TESTIMONY_PASSED_BY;
    if (memcmp(&signed_point->head, &point->head, sizeof point->head) != 0)
        return TESTIMONY_REWRITTEN;
    return memcmp(&signed_point->index, &point->index, sizeof point->index) != 0
               ? TESTIMONY_REINDEXED
               : TESTIMONY_HOLDS;
}

void witnesses_pass(struct witnesses *witnesses, const struct chain_point *point) {
    for (; witnesses->next < witnesses->count; witnesses->next++) {
        struct witness *witness = &witnesses->items[witnesses->next];
        if (witness->checkpoint.point.position > point->position)
            return;
        witness->testimony = compare(&witness->checkpoint.point, point);
    }
}

static void tell_difference(const struct witness *witness, int64_t held_to, struct teller *teller) {
    const struct checkpoint *checkpoint = &witness->checkpoint;
    tell_fault(teller, 0, "", "the checkpoint of %s does not hold: among records %lld to %lld, %s",
               time_format(checkpoint->at).text,
               (long long)(held_to < checkpoint->point.position ? held_to + 1 : 1),
               (long long)checkpoint->point.position,
               witness->testimony == TESTIMONY_REWRITTEN
                   ? "the chain has been rewritten"
                   : "the id, kind, time or episode that is kept of one has been changed");
}

void witnesses_conclude(const struct witnesses *witnesses, int64_t end, int64_t time,
                        struct teller *teller, json_t *result) {
    const struct checkpoint *last_held = NULL, *furthest = NULL;
    int64_t held = 0, differing = 0;
    for (size_t i = 0; i < witnesses->count; i++) {
        const struct witness *witness = &witnesses->items[i];
        if (witness->testimony == TESTIMONY_HOLDS) {
            held++;
            last_held = &witness->checkpoint;
        } else if (witness->testimony == TESTIMONY_UNREACHED) {
            furthest = witness->checkpoint.at < time ? &witness->checkpoint : furthest;
        } else if (witness->testimony != TESTIMONY_PASSED_BY && differing++ == 0) {
            tell_difference(witness, last_held != NULL ? last_held->point.position : 0, teller);
        }
    }
    if (furthest != NULL)
        tell_fault(teller, 0, "",
                   "the tail was cut: the chain ends at record %lld, and the checkpoint of %s saw "
                   "%lld",
                   (long long)end, time_format(furthest->at).text,
                   (long long)furthest->point.position);
    field_set_integer(result, "checkpoints", (int64_t)witnesses->count);
    field_set_integer(result, "checkpoints_held", held);
    field_set_integer(result, "confirmed_to", last_held != NULL ? last_held->point.position : 0);
    field_set_text(result, "confirmed_at",
                   last_held != NULL ? time_format(last_held->at).text : NULL);
}

void witnesses_add_summary(struct buffer *out, const json_t *result, int64_t end) {
    const int64_t held = field_integer(result, "checkpoints_held");
    const int64_t later = end - field_integer(result, "confirmed_to");
    if (held == 0)
        buffer_add_text(out,
                        "No checkpoint was given, so a rewrite or a cut tail would not show.\n");
    else
        buffer_printf(out, "%lld checkpoint%s %s, the last from %s; %lld record%s came after it.\n",
                      (long long)held, text_plural(held), held == 1 ? "holds" : "hold",
                      field_text(result, "confirmed_at"), (long long)later, text_plural(later));
}
