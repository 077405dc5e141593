/* A linter's name, then what it printed; and that, if it is JSON, as TOON. */
#include "fuzz.h"

#include "finding/reading.h"
#include "json/toon.h"

/* Outside text cannot begin a line of its own, or reach a terminal as anything but text. */
static void check_toon(const json_t *tree) {
    AUTO_BUFFER toon = {0};
    toon_write(&toon, tree, TOON_USUAL);
    const char *line = buffer_text(&toon);
    require(strlen(line) == toon.length && fuzz_is_printable(line, "\n\x7F"));
    for (size_t depth = 0, length; *line != '\0'; line += length + (line[length] != '\0')) {
        const size_t indent = strspn(line, " ");
        length = strcspn(line, "\n");
        require(indent % 2 == 0 && indent <= depth + 4 && length > indent);
        require(line[length - 1] != ' ' && line[indent] != '#');
        depth = indent;
    }
    if (json_is_real(tree))
        require(strtod(toon.data, NULL) == json_real_value(tree));
}

static void check_finding(const json_t *finding) {
    require(field_is(finding, "kind", "finding"));
    require(text_among(field_text(finding, "level"), "error warning note"));
    require(field_integer(finding, "line") >= 0 && field_integer(finding, "column") >= 0);
    require(json_is_string(json_object_get(finding, "message")));
}

/* A command that failed is never passed, whatever it printed. */
static void check_output(const struct linter *linter, const char *printed, int exit_status) {
    AUTO_RESULT ended = {.started = true, .exit_status = exit_status};
    AUTO_CHECK_RESULT result = {.name = xstrdup("check")};
    AUTO_CHECK_RESULT carried = {0};
    buffer_add_text(&ended.output, printed);
    reading_take(&(struct reading){.linter = linter, .tool = "t", .root = "/nonexistent/app"},
                 &ended, &result);
    require(exit_status == 0 || result_is_bad(&result));
    for (size_t i = 0; i < json_array_size(result.findings); i++)
        check_finding(json_array_get(result.findings, i));
    json_auto_t *tree = result_to_tree(&result);
    require(result_from_tree(&carried, tree) && carried.status == result.status);
    require(json_array_size(carried.findings) == json_array_size(result.findings));
    check_toon(tree);
}

void fuzz_try(const struct input *input) {
    static struct linters linters;
    struct error error;
    fuzz_trusts_patterns = true;
    if (linters.count == 0)
        require(linters_load(&linters, NULL, NULL, &error));
    check_output(linter_find(&linters, input->first), input->second, (int)(input->length % 3));
    json_auto_t *tree = tree_parse(input->second);
    if (tree != NULL)
        check_toon(tree);
}
