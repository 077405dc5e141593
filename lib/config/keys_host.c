/* The keys of other hosts; see hookline-hosts(7). */
#include "config/keys.h"

#include "base/text.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

enum { LONGEST_NAME = 128, MOST_JUMPS = 3 };

const struct key_spec host_keys[] = {
    {.name = "match", .type = VALUE_MATCHERS, .repeats = true},
    {.name = "alias", .type = VALUE_LIST, .repeats = true},
    {.name = "address", .type = VALUE_TEXT},
    {.name = "port", .type = VALUE_NUMBER},
    {.name = "user", .type = VALUE_TEXT},
    {.name = "probe-key", .type = VALUE_PATH},
    {.name = "fix-key", .type = VALUE_PATH},
    {.name = "jump-key", .type = VALUE_PATH},
    {.name = "known-hosts", .type = VALUE_PATH},
    {.name = "jump", .type = VALUE_TEXT},
    {.name = "ssh-config", .type = VALUE_PATH},
    {.name = "connect-timeout", .type = VALUE_DURATION},
    {0},
};

static bool is_word(const char *text, const char *characters) {
    return *text != '\0' && *text != '-' && text[strspn(text, characters)] == '\0';
}

static bool check_name(const struct config_section *host, struct error *error) {
    return (is_word(host->name, NAME_CHARACTERS) && strlen(host->name) <= LONGEST_NAME) ||
           fail(error, EX_CONFIG, "a [host] is named with at most %d letters, digits and . _ -",
                LONGEST_NAME);
}

static bool check_address(const struct config_section *host, struct error *error) {
    const char *address = config_text(host, "address", host->name);
    const char *colon = strchr(address, ':');
    return (is_word(address, NAME_CHARACTERS ":") &&
            (colon == NULL || colon != strrchr(address, ':'))) ||
           fail(error, EX_CONFIG,
                "address is a host name or an IP address alone; \"user\" and \"port\" give the "
                "rest");
}

static bool check_port(const struct config_section *host, struct error *error) {
    const int64_t port = config_number(host, "port", 22);
    return (port >= 1 && port <= 65535) || fail(error, EX_CONFIG, "port is from 1 to 65535");
}

static bool check_user(const struct config_section *host, struct error *error) {
    return is_word(config_text(host, "user", "hookline"), NAME_CHARACTERS "@") ||
           fail(error, EX_CONFIG, "user is a login name");
}

static bool check_timeout(const struct config_section *host, struct error *error) {
    return config_duration(host, "connect-timeout", 1) > 0 ||
           fail(error, EX_CONFIG, "connect-timeout must be more than 0");
}

static bool check_jumps(const struct config_section *host, struct error *error) {
    const char *name;
    for (int jumps = 0; (name = config_text(host, "jump", NULL)) != NULL; jumps++) {
        host = config_find(host->config, "host", name);
        if (host == NULL)
            return fail(error, EX_CONFIG, "jump: there is no [host %s]", name);
        if (jumps == MOST_JUMPS)
            return fail(error, EX_CONFIG,
                        "jump: the way runs in a circle, or through over %d hosts", MOST_JUMPS);
    }
    return true;
}

bool config_check_host(const struct config *config, struct error *error) {
    static const struct {
        const char *key;
        bool (*holds)(const struct config_section *, struct error *);
    } checks[] = {{"", check_name},     {"address", check_address},
                  {"port", check_port}, {"connect-timeout", check_timeout},
                  {"user", check_user}, {"jump", check_jumps}};
    config_foreach (host, config, "host") {
        for (size_t i = 0; i < COUNT(checks); i++) {
            if (!checks[i].holds(host, error))
                return config_blame(host, checks[i].key, error);
        }
    }
    return true;
}
