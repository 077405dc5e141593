/* Encodes each case of a file such as tests/linters/toon.json, and names those that come out wrong.
 */
#include "json/toon.h"

#include <stdio.h>

static bool passes(const json_t *test) {
    const json_t *options = json_object_get(test, "options");
    struct toon_style style = TOON_USUAL;
    if (*field_text(options, "delimiter") != '\0')
        style.delimiter = *field_text(options, "delimiter");
    if (json_object_get(options, "indentSize") != NULL)
        style.indent = (int)json_number_value(json_object_get(options, "indentSize"));
    AUTO_BUFFER out = {0};
    toon_write(&out, json_object_get(test, "input"), style);
    if (field_is(test, "expected", buffer_text(&out)))
        return true;
    printf("%s:\n%s\n", field_text(test, "name"), buffer_text(&out));
    return false;
}

int main(int argc, char *argv[]) {
    size_t passed = 0;
    for (int i = 1; i < argc; i++) {
        json_auto_t *file = json_load_file(argv[i], JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
        const json_t *tests = json_object_get(file, "tests");
        for (size_t j = 0; j < json_array_size(tests); j++)
            passed += passes(json_array_get(tests, j));
    }
    printf("%zu passed\n", passed);
    return 0;
}
