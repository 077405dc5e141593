#include "engine/launch.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "probe/annex.h"

/*
 * Each is told to leave confinement to us: its own sandbox needs namespaces that ours denies, and
 * nobody is there to answer a prompt.
 */
static const struct agent_cli {
    const char *name;
    const char *arguments;
    const char *environment;
} known[] = {
    {"claude",
     "-p --bare --model {model} --tools Bash,Read --allowedTools Bash,Read "
     "--permission-mode dontAsk --strict-mcp-config --no-session-persistence",
     "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 SHELL=/bin/bash"},
    {"codex",
     "exec --model {model} --sandbox danger-full-access --skip-git-repo-check --ephemeral "
     "-c model_provider=relay -c model_providers.relay.name=relay "
     "-c model_providers.relay.base_url={relay}/v1 -c model_providers.relay.wire_api=responses "
     "-c model_providers.relay.env_key=OPENAI_API_KEY -c web_search=disabled "
     "-c features.plugins=false -c features.apps=false "
     "-c features.shell_snapshot=false -c analytics.enabled=false -",
     ""},
};

static const char usual_environment[] =
    "ANTHROPIC_BASE_URL={relay} ANTHROPIC_API_KEY={token} OPENAI_BASE_URL={relay}/v1 "
    "OPENAI_API_KEY={token} HOOK_MODEL={model}";

static const struct agent_cli *find_cli(const struct config_section *engine) {
    for (size_t i = 0; i < COUNT(known); i++) {
        if (text_is(known[i].name, config_text(engine, "agent", engine->name)))
            return &known[i];
    }
    return NULL;
}

/* token is NULL for a command line, which every user can read. */
static void add_filled(struct list *list, const char *text, const struct relay *relay,
                       const char *token) {
    AUTO_FREE char *address = xformat("http://127.0.0.1:%d", relay->port);
    const char *const values[][2] = {
        {"{relay}", address}, {"{model}", relay->toll->transcript.model->name}, {"{token}", token}};
    struct buffer filled = {0};
    while (*text != '\0') {
        size_t i = 0;
        while (i < COUNT(values) && (values[i][1] == NULL || !text_starts(text, values[i][0])))
            i++;
        if (i < COUNT(values))
            buffer_add_text(&filled, values[i][1]);
        else
            buffer_add_byte(&filled, *text);
        text += i < COUNT(values) ? strlen(values[i][0]) : 1;
    }
    list_adopt(list, buffer_detach(&filled));
}

static bool add_words(struct list *list, const char *text, const struct relay *relay,
                      const char *token, struct error *error) {
    AUTO_LIST words = {0};
    if (!words_split(text, "", &words, error))
        return false;
    for (size_t i = 0; i < words.count; i++)
        add_filled(list, words.items[i], relay, token);
    return true;
}

bool launch_prepare(const struct config_section *engine, const struct relay *relay,
                    struct list *argv, struct sandbox *sandbox, struct error *error) {
    const struct config_section *probe = config_find(engine->config, "probe", "");
    const struct agent_cli *cli = find_cli(engine);
    AUTO_PLAN plan = {.agent_cli = true};
    if (!add_words(argv, config_text(engine, "run", cli != NULL ? cli->name : ""), relay, NULL,
                   error) ||
        !add_words(argv, cli != NULL ? cli->arguments : "", relay, NULL, error) ||
        !add_words(&plan.environment, usual_environment, relay, relay->token, error) ||
        !add_words(&plan.environment, cli != NULL ? cli->environment : "", relay, NULL, error))
        return false;
    if (argv->count == 0)
        return fail(error, EX_CONFIG, "its \"run\" is empty");
    if (strchr(argv->items[0], '/') != NULL) {
        AUTO_FREE char *written = argv->items[0];
        argv->items[0] = path_from(engine->config->folder, written);
    }
    config_foreach_value (entry, engine, "env")
        add_filled(&plan.environment, entry->value, relay, relay->token);
    config_list(probe, "read", &plan.read);
    config_list(probe, "groups", &plan.groups);
    list_adopt(&plan.connect, xformat("127.0.0.1:%d", relay->port));
    return annex_build(sandbox, engine->config, engine, &plan, error);
}
