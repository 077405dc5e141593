/* Our scanner and writer of JSON, against jansson's. */
#include "fuzz.h"

#include "base/utf8.h"
#include "record/record.h"
#include "json/emit.h"

enum { FLAGS = JSON_DECODE_ANY | JSON_ALLOW_NUL };

/* What RFC 8259 allows and jansson does not: vast numbers, lone surrogates, and NUL in a key. */
static bool is_janssons_own_limit(const json_error_t *error) {
    return json_error_code(error) == json_error_numeric_overflow ||
           json_error_code(error) == json_error_null_byte_in_key ||
           text_starts(error->text, "invalid Unicode");
}

static void check_string(const struct node *node, const json_t *string) {
    AUTO_BUFFER bytes = {0};
    node_add_bytes(&bytes, node);
    require(json_is_string(string) && bytes.length == json_string_length(string));
    require(memcmp(buffer_text(&bytes), json_string_value(string), bytes.length) == 0);
    require(node_equals(node, buffer_text(&bytes)) ==
            (strlen(buffer_text(&bytes)) == bytes.length));
}

static void check_node(const struct node *node, json_t *tree) {
    size_t count = 0;
    const char *name;
    json_t *member;
    if (node_is(node, NODE_OBJECT)) {
        require(json_is_object(tree));
        json_object_foreach (tree, name, member)
            check_node(node_get(node, name), member);
        node_foreach_member (key, node) {
            AUTO_FREE char *text = node_text(key);
            require(json_object_get(tree, text) != NULL);
        }
    } else if (node_is(node, NODE_ARRAY)) {
        node_foreach (item, node) {
            check_node(item, json_array_get(tree, count++));
        }
        require(json_is_array(tree) && count == json_array_size(tree));
    } else if (node_is(node, NODE_STRING)) {
        check_string(node, tree);
    } else {
        json_auto_t *ours = tree_from_node(node);
        require(node != NULL && json_equal(ours, tree));
    }
}

/* A document that has only partly come is never called wrong. */
static void check_prefixes(const struct input *input, size_t end) {
    AUTO_SCANNER scanner = {0};
    for (size_t at = 0; at < end; at += 4 * fuzz_piece(input, at) - 3)
        require(scan_value(&scanner, input->bytes, at) == SCAN_INCOMPLETE);
}

static void check_rewriting(const struct node *root) {
    AUTO_SCANNER scanner = {0};
    json_auto_t *tree = tree_from_node(root);
    AUTO_FREE char *text = tree_text(tree);
    require(scan_whole(&scanner, text, strlen(text)) == NULL);
    AUTO_FREE char *theirs =
        json_dumps(tree, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    require(theirs != NULL && strcmp(text, theirs) == 0);
    if (root->type != NODE_OBJECT)
        return;
    AUTO_BUFFER line = {0};
    json_auto_t *changes = json_pack("{s:s}", "held", "fuzz");
    record_amend(&line, &(struct record){.root = root}, changes);
    json_auto_t *amended = tree_parse(line.data);
    json_object_update(tree, changes);
    require(json_equal(amended, tree));
}

static void check_quoting(const struct input *input) {
    AUTO_BUFFER quoted = {0};
    emit_string(&quoted, input->bytes, input->length);
    json_auto_t *string = json_loadb(quoted.data, quoted.length, FLAGS, NULL);
    require(json_is_string(string));
    const bool same = json_string_length(string) == input->length &&
                      memcmp(json_string_value(string), input->bytes, input->length) == 0;
    require(same == utf8_valid(input->bytes, input->length));
}

void fuzz_try(const struct input *input) {
    AUTO_SCANNER scanner = {0};
    json_error_t error;
    check_quoting(input);
    const char *fault = scan_whole(&scanner, input->bytes, input->length);
    require(scanner.used <= input->length);
    if (strlen(input->first) < input->length) { /* jansson skips a NUL that follows a number. */
        require(fault != NULL);
        return;
    }
    json_auto_t *theirs = json_loadb(input->bytes, input->length, FLAGS, &error);
    if (fault != NULL) {
        require(theirs == NULL || strstr(fault, "limit of 128") != NULL);
        return;
    }
    const struct node *root = scanner.nodes;
    require(root->span == scanner.count);
    require(theirs != NULL || is_janssons_own_limit(&error));
    if (theirs != NULL)
        check_node(root, theirs);
    if (root->type >= NODE_STRING)
        check_prefixes(input, (size_t)(root->text - input->bytes) + root->length);
    check_rewriting(root);
}
