#include "ledger/terms.h"

#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>

#define COMMON_WORDS                                                                               \
    "a about after again all also always an and any are as at be because been before being both "  \
    "but by can could did do does don each every first for from had has have how i if in instead " \
    "into is it its just may me more must my never no not of on once one only or other our "       \
    "please "                                                                                      \
    "s should so some such t than that the their them then there these they this those to too us " \
    "use used using very was we were what when where whether which while who why will with "       \
    "would you your"

/* The size of the letter or digit at text, or 0. Dashes, quotation marks and emoji are neither. */
static size_t letter_size(const char *text) {
    uint32_t character = 0;
    const size_t size = *text != '\0' ? utf8_read(text, strnlen(text, 4), &character) : 0;
    if (character < 0x80)
        return isalnum((int)character) ? size : 0;
    const bool is_sign = character < 0xc0 || (character >= 0x2000 && character <= 0x303f) ||
                         (character >= 0x1f000 && character <= 0x1ffff);
    return is_sign ? 0 : size;
}

void terms_gather(struct list *terms, const char *text, size_t most) {
    while (*text != '\0' && terms->count < most) {
        size_t length = 0;
        for (size_t size; (size = letter_size(text + length)) > 0;)
            length += size;
        AUTO_FREE char *word = text_lower(xstrndup(text, length));
        AUTO_FREE char *term = xformat("\"%s\"", word);
        if (length > 0 && !text_among(word, COMMON_WORDS) && !list_has(terms, term))
            list_add(terms, term);
        text += length > 0 ? length : 1;
    }
}
