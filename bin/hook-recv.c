/* hook-recv: the HTTP door. Authenticates a request, stores it, and only then replies. */
#include "base/stop.h"
#include "cli/cli.h"
#include "door/door.h"
#include "door/local.h"
#include "http/server.h"

static struct list addresses;

/* Whoever starts a door by hand hears now, and not at the first alert, what it would refuse. */
static void report_faults(struct door *door) {
    const struct config *config = door->settings.config;
    if (config->fault != NULL)
        complain("%s", config->fault);
    const struct source *api = settings_api(&door->settings);
    if (api != NULL && api->fault != NULL)
        complain("%s", api->fault);
    if (api == NULL && config_next(config, "source", NULL) == NULL)
        complain("the configuration has no [source NAME] section, so nothing can be posted");
    config_foreach (section, config, "source") {
        const struct source *source = settings_source(&door->settings, section->name);
        if (source->fault != NULL)
            complain("%s", source->fault);
    }
    struct error error;
    if (!intake_check(&door->intake, &door->settings, &error))
        complain("%s", error.message);
}

static bool serve_addresses(struct door *door, struct error *error) {
    AUTO_ENTRANCES entrances = {0};
    if (!settings_require(&door->settings, error) ||
        !entrances_listen_all(&entrances, &addresses, error) ||
        !local_listen(&entrances, door->settings.config, error))
        return false;
    report_faults(door);
    entrances_announce(&entrances);
    return http_serve(&entrances, &door->service, error);
}

/*
 * Serves even with no configuration: a launcher whose client is left waiting starts us in a loop.
 */
static bool serve_inherited(struct door *door, struct error *error) {
    AUTO_ENTRANCES entrances = {0};
    return entrances_inherit(&entrances, error) && http_serve(&entrances, &door->service, error) &&
           settings_require(&door->settings, error);
}

static bool run_door(const struct invocation *invocation, struct error *error) {
    AUTO_DOOR door = {0};
    stop_catch();
    door_open(&door, invocation->config_path, addresses.count == 0);
    return addresses.count > 0 ? serve_addresses(&door, error) : serve_inherited(&door, error);
}

static const struct cli_verb verbs[] = {
    {.name = "",
     .synopsis = "[-l ADDRESS]",
     .help = "serve POST /hook/SOURCE on stdin and stdout, a launcher's socket, or an address",
     .loads_own_config = true,
     .run = run_door},
    {0},
};

static const struct cli_option options[] = {
    {"listen", 'l', "ADDRESS", "listen on HOST:PORT, [IPV6]:PORT or a socket's path", NULL,
     .values = &addresses},
    {0},
};

int main(int argc, char *argv[]) {
    static const struct cli_program program = {
        .name = "hook-recv",
        .purpose = "authenticate webhooks and store them as receipts",
        .verbs = verbs,
        .options = options};
    entrances_protect_stderr();
    return cli_main(&program, argc, argv);
}
