#include "press/platform.h"

#include "base/digest.h"
#include "base/text.h"
#include "press/offer.h"

static const struct platform *const platforms[] = {
    &mattermost_platform,
    &slack_platform,
    &telegram_platform,
};

const struct platform *platform_find(const char *name) {
    for (size_t i = 0; i < COUNT(platforms); i++) {
        if (text_is(platforms[i]->name, name))
            return platforms[i];
    }
    return NULL;
}

bool platform_is_mute(const char *actor) {
    AUTO_FREE char *name = xstrndup(actor, strcspn(actor, ":"));
    const struct platform *platform = platform_find(name);
    return platform != NULL && platform->answer == NULL;
}

/* BLAKE2 cannot be extended, so a digest that covers the secret serves as a MAC. */
struct id platform_proof(const char *secret, const char *token) {
    struct id proof = id_from(digest_hex(digest_of_pair(secret, token)).text);
    proof.text[PROOF_DIGITS] = '\0';
    return proof;
}
