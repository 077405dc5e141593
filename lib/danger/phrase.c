#include "danger/phrase.h"

#include "base/text.h"

#include <fnmatch.h>

#define BLANKS " \t"
#define BUNDLED "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static bool choice_fits(const char *choice, size_t length, const char *text) {
    if (strcspn(choice, "*?[|" BLANKS) >= length)
        return strncmp(choice, text, length) == 0 && text[length] == '\0';
    AUTO_FREE char *pattern = xstrndup(choice, length);
    return fnmatch(pattern, text, 0) == 0;
}

static bool option_fits(const char *choice, size_t length, const char *text) {
    if (*choice == '-' && length == 2 && choice[1] != '-' && *text == '-')
        return memchr(text + 1, choice[1], strspn(text + 1, BUNDLED)) != NULL;
    return choice_fits(choice, length, text) ||
           (*choice == '-' && strncmp(choice, text, length) == 0 && text[length] == '=');
}

static bool any_choice(const char *choices, const char *text,
                       bool (*fits)(const char *, size_t, const char *)) {
    for (;; choices++) {
        const size_t length = strcspn(choices, "|" BLANKS);
        if (fits(choices, length, text))
            return true;
        choices += length;
        if (*choices != '|')
            return false;
    }
}

bool choices_fit(const char *choices, const char *text) {
    return any_choice(choices, text, choice_fits);
}

bool arguments_have(const char *const *arguments, const char *choices) {
    for (; *arguments != NULL; arguments++) {
        if (any_choice(choices, *arguments, option_fits))
            return true;
        if (*choices == '-' && text_is(*arguments, "--"))
            break;
    }
    return false;
}

static const char *next_word(const char *phrase) {
    phrase += strcspn(phrase, BLANKS);
    return phrase + strspn(phrase, BLANKS);
}

static bool operands_fit(const char *phrase, const char *const *arguments) {
    bool skips = false;
    for (; *phrase == '-' || *phrase == '!' || text_starts(phrase, "...");
         phrase = next_word(phrase))
        skips |= *phrase == '.';
    if (*phrase == '\0')
        return true;
    for (bool may_be_value = false; *arguments != NULL; arguments++) {
        const bool is_option = **arguments == '-';
        if (!is_option && choices_fit(phrase, *arguments) &&
            operands_fit(next_word(phrase), arguments + 1))
            return true;
        if (!is_option && !skips && !may_be_value)
            return false;
        may_be_value = is_option && strchr(*arguments, '=') == NULL;
    }
    return false;
}

bool phrase_fits(const char *phrase, const char *program, const char *const *arguments) {
    if (!choices_fit(phrase, program))
        return false;
    for (const char *word = next_word(phrase); *word != '\0'; word = next_word(word)) {
        if (*word == '-' ? !arguments_have(arguments, word)
                         : *word == '!' && arguments_have(arguments, word + 1))
            return false;
    }
    return operands_fit(next_word(phrase), arguments);
}
