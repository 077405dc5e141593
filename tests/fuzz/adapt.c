/* All of hook-adapt: encodings, the framing of documents, receipts, forms, the shipped dialects. */
#include "fuzz.h"

#include "base/clock.h"
#include "base/file.h"
#include "dialect/adapter.h"
#include "record/record.h"
#include "json/emit.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* Each packet comes to the reader by itself. */
static void make_stdin(const struct input *input, bool in_pieces) {
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    for (size_t at = 0, size; at < input->length; at += size) {
        size = in_pieces ? fuzz_piece(input, at) : input->length;
        require(send(ends[1], input->bytes + at, size, MSG_DONTWAIT) == (ssize_t)size);
    }
    require(dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);
}

/* Returns whether all of the input could be used. */
static bool adapt(struct buffer *out, const struct input *input, bool in_pieces) {
    static struct config config;
    static struct dialects dialects;
    struct error error;
    if (dialects.count == 0) {
        fuzz_configure(&config, "[source named]\nauth = none\ndialect = alertmanager\n");
        require(dialects_load(&dialects, &config, &error));
    }
    AUTO_CLOSE int output = memfd_create("output", 0);
    require(dup2(output, STDOUT_FILENO) == STDOUT_FILENO);
    make_stdin(input, in_pieces);
    const bool clean = adapter_run(
        &(struct adapter_settings){.config = &config, .dialects = &dialects, .source = "stdin"},
        &error);
    require(clean || error.status == EX_DATAERR);
    lseek(output, 0, SEEK_SET);
    while (read_into(output, out, BUFSIZ) > 0)
        continue;
    return clean;
}

/* Each line must be a record. Ids, which may be random, are blanked. */
static json_t *read_records(struct buffer *lines) {
    AUTO_SCANNER scanner = {0};
    json_t *records = json_array();
    require(strlen(buffer_text(lines)) == lines->length);
    for (const char *line = buffer_text(lines), *end; *line != '\0'; line = end + 1) {
        struct record record;
        require((end = strchr(line, '\n')) != NULL);
        require(record_read(&record, &scanner, line, (size_t)(end - line)) == NULL);
        json_array_append_new(records, tree_from_node(record.root));
        const struct node *id = node_get(record.root, "id");
        memset(lines->data + (id->text - lines->data), '-', id->length);
    }
    return records;
}

static void check_stream(const struct input *input) {
    AUTO_BUFFER whole = {0};
    AUTO_BUFFER pieces = {0};
    const bool clean = adapt(&whole, input, false);
    const bool clean_in_pieces = adapt(&pieces, input, true);
    json_decref(read_records(&whole));
    json_decref(read_records(&pieces));
    require_same(buffer_text(&whole), buffer_text(&pieces));
    require(clean == clean_in_pieces);
}

static void check_event(const json_t *event) {
    require(field_is(event, "kind", "event") && field_is(event, "source", "door"));
    require(text_among(field_text(event, "status"), "firing resolved"));
    require(text_among(field_text(event, "level"), "critical high medium low info"));
    require(*field_text(event, "title") != '\0' && *field_text(event, "fingerprint") != '\0');
    require(json_object_get(event, "verdict") == NULL && json_object_get(event, "held") == NULL);
    int64_t started;
    require(time_parse(field_text(event, "started_at"), &started));
}

/* A body is only ever payload, and one that cannot be read still reaches a person. */
static void check_receipt(const struct input *input) {
    AUTO_BUFFER receipt = {0};
    AUTO_BUFFER lines = {0};
    record_begin(&receipt, "receipt", "r", clock_now());
    emit_text(&receipt, "source", "door");
    emit_bytes(&receipt, "body", input->bytes, input->length);
    buffer_add_byte(&receipt, '}');
    const bool clean =
        adapt(&lines, &(struct input){.bytes = receipt.data, .length = receipt.length}, false);
    json_auto_t *records = read_records(&lines);
    const size_t count = json_array_size(records);
    require(field_is(json_array_get(records, 0), "kind", "receipt"));
    require(clean || field_is(json_array_get(records, count - 2), "kind", "reject"));
    for (size_t i = 1; i < count; i++) {
        if (clean || i != count - 2)
            check_event(json_array_get(records, i));
    }
}

void fuzz_try(const struct input *input) {
    check_stream(input);
    check_receipt(input);
}
