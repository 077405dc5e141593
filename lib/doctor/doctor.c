#include "doctor/exam.h"

#include "base/file.h"
#include "base/text.h"
#include "ledger/query.h"
#include "json/field.h"

#include <stdlib.h>

bool exam_has_table(const struct exam *exam, const char *table) {
    bool has;
    struct error ignored;
    return exam->ledger != NULL && query_has_table(exam->ledger, table, &has, &ignored) && has;
}

/* A broken section has been told of, and must not pass for a failure of whatever is being tried. */
static bool salvage_as_the_pipeline_does(const void *context) {
    (void)context;
    return setenv("HOOK_SALVAGE", "1", true) == 0;
}

json_t *exam_run(const struct exam *exam, const char *const words[], const char *input,
                 struct error *outcome) {
    AUTO_LIST argv = {0};
    list_adopt(&argv, path_beside_program(words[0]));
    list_add(&argv, "-c");
    list_add(&argv, *exam->config.path != '\0' ? exam->config.path : "/dev/null");
    for (size_t i = 1; words[i] != NULL; i++)
        list_add(&argv, words[i]);
    AUTO_RESULT result = {0};
    process_run(&(struct process){.argv = argv.items,
                                  .input = input,
                                  .timeout = 5 * MINUTE,
                                  .prepare = salvage_as_the_pipeline_does},
                &result);
    AUTO_LIST said = {0};
    AUTO_LIST lines = {0};
    list_split(&said, buffer_text(&result.errors), "\n");
    error_set(outcome, result.exit_status, "%s",
              said.count > 0 ? said.items[said.count - 1] : "it gave no answer");
    list_split(&lines, buffer_text(&result.output), "\n");
    json_t *records = json_array();
    for (size_t i = 0; i < lines.count; i++)
        json_array_append_new(records, tree_parse(lines.items[i]));
    return records;
}

static bool load_configuration(struct exam *exam, const char *path) {
    struct error error;
    const struct config *config = &exam->config;
    exam->check = "configuration";
    if (!config_salvage(&exam->config, path, &error)) {
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", error.message),
                    "Mend that first, with hookline.conf(5): until then no alert is carried "
                    "through, and nothing else can be checked.");
        return false;
    }
    if (config->fault != NULL)
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", config->fault),
                    "Mend that line: the pipeline is running without its section.");
    else if (config->count == 0 || *config->path == '\0' || text_is(config->path, "/dev/null"))
        exam_advise(exam_find(exam, RESULT_WARN, NULL, "nothing is configured"),
                    "Run \"hook-ledger init\", or name your file with -c.");
    else
        exam_find(exam, RESULT_OK, NULL, "%s", config->path);
    return true;
}

json_t *doctor_examine(const char *config_path, enum doctor_depth depth) {
    static const struct {
        const char *name;
        bool (*run)(struct exam *exam, struct error *error);
    } checks[] = {
        {"ledger", check_ledger}, /* It opens the ledger for the rest. */
        {"modes", check_modes},      {"secret", check_secrets},
        {"source", check_sources},   {"door", check_door},
        {"signers", check_signers},  {"sandbox", check_sandbox},
        {"channel", check_channels}, {"model", check_models},
        {"backlog", check_backlog},  {"checkpoint", check_checkpoint},
        {"disk", check_disk},
    };
    struct exam exam = {.depth = depth, .findings = json_array()};
    const bool configured = load_configuration(&exam, config_path);
    for (size_t i = 0; configured && i < COUNT(checks); i++) {
        struct error error;
        exam.check = checks[i].name;
        if (!checks[i].run(&exam, &error))
            exam_advise(exam_find(&exam, RESULT_FAIL, NULL, "%s", error.message),
                        "Run \"hook-ledger verify\"; if the ledger is damaged, restore a backup.");
    }
    ledger_close(&exam.ledger);
    config_release(&exam.config);
    return exam.findings;
}
