/* hook-board: the ledger as web pages, and the tokens that people sign in with. */
#include "approve/approver.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/user.h"
#include "board/access.h"
#include "board/site.h"
#include "cli/cli.h"
#include "http/server.h"
#include "json/field.h"

#include <stdio.h>
#include <unistd.h>

static struct {
    struct list addresses;
    bool json;
    bool text;
} options;

static bool listen_on_addresses(struct entrances *entrances, struct error *error) {
    if (!entrances_listen_all(entrances, &options.addresses, error))
        return false;
    entrances_announce(entrances);
    return true;
}

/* A launcher's client is served even with no configuration, or we would be started in a loop. */
static bool run_server(const struct invocation *invocation, struct error *error) {
    const bool launched = options.addresses.count == 0;
    AUTO_SITE site = {0};
    AUTO_ENTRANCES entrances = {0};
    stop_catch();
    site_open(&site, invocation->config_path, launched);
    return (launched ? entrances_inherit(&entrances, error)
                     : settings_require(&site.settings, error) &&
                           listen_on_addresses(&entrances, error)) &&
           http_serve(&entrances, &site.service, error) && settings_require(&site.settings, error);
}

static bool open_tokens(struct ledger **ledger, const struct config *config, enum ledger_mode mode,
                        struct error *error) {
    return ledger_open(ledger, config->state, mode, LEDGER_PATIENCE, error) &&
           access_prepare(*ledger, error);
}

/* Stdout gets the token alone, so that it can go straight to a file or a password manager. */
static bool run_issue(const struct invocation *invocation, struct error *error) {
    const char *name = invocation->operands[0];
    AUTO_LEDGER *ledger = NULL;
    AUTO_FREE char *issuer = user_name(getuid());
    AUTO_FREE char *actor = xformat(BOARD_ACTOR "%s", name);
    struct access_secret token;
    if (!open_tokens(&ledger, invocation->config, LEDGER_CREATE, error) ||
        !access_issue(ledger, name, issuer, &token, error) || !ledger_commit(ledger, error) ||
        !ledger_sync(ledger, error))
        return false;
    puts(token.text);
    if (isatty(STDERR_FILENO))
        complain("it is shown only this once; %s %s", actor,
                 approver_of_actor(invocation->config, actor) != NULL
                     ? "may approve fixes"
                     : "may not approve fixes until an [approver] lists that actor");
    return true;
}

static bool run_revoke(const struct invocation *invocation, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    AUTO_FREE char *revoker = user_name(getuid());
    return open_tokens(&ledger, invocation->config, LEDGER_EXISTING, error) &&
           access_revoke(ledger, invocation->operands[0], revoker, error) &&
           ledger_commit(ledger, error) && ledger_sync(ledger, error);
}

static void print_token(const json_t *token) {
    const int64_t sessions = field_integer(token, "sessions");
    AUTO_BUFFER out = {0};
    AUTO_FREE char *row =
        xformat("%-20s issued %s by %s, %lld session%s%s", field_text(token, "name"),
                field_text(token, "at"), field_text(token, "issuer"), (long long)sessions,
                text_plural(sessions), *field_text(token, "approver") != '\0' ? ", approves" : "");
    if (cli_prints_text(options.json, options.text))
        text_add_visible(&out, row);
    else
        tree_write(&out, token);
    puts(buffer_text(&out));
}

static bool run_list(const struct invocation *invocation, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *tokens = json_array();
    if (!open_tokens(&ledger, invocation->config, LEDGER_EXISTING, error) ||
        !access_list(ledger, tokens, error))
        return false;
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        json_t *token = json_array_get(tokens, i);
        field_set_text(token, "approver",
                       approver_of_actor(invocation->config, field_text(token, "actor")));
        print_token(token);
    }
    if (json_array_size(tokens) == 0 && cli_prints_text(options.json, options.text))
        puts("Nobody has a token. Make one with: hook-board issue NAME");
    return true;
}

static const struct cli_verb verbs[] = {
    {"", "[-l ADDRESS]", "serve the pages on stdin and stdout, a launcher's socket, or an address",
     .loads_own_config = true, .run = run_server},
    {"issue", "NAME", "print a new token for a person, and end any that they had", 1, 1,
     .run = run_issue},
    {"revoke", "NAME", "end a person's token and their sessions", 1, 1, .run = run_revoke},
    {"list", NULL, "list who has a token", .run = run_list},
    {0},
};

static const struct cli_option option_table[] = {
    {"json", 0, NULL, "print JSON lines, even on a terminal", "list", .flag = &options.json},
    {"listen", 'l', "ADDRESS", "listen on HOST:PORT, [IPV6]:PORT or a socket's path", "-",
     .values = &options.addresses},
    {"text", 0, NULL, "print for people, even into a pipe", "list", .flag = &options.text},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {.name = "hook-board",
                                               .purpose = "serve the ledger as web pages",
                                               .verbs = verbs,
                                               .options = option_table};
    entrances_protect_stderr();
    return cli_main(&program, argc, argv);
}
