/* A [model] section: how to speak to it, and what it costs. Each wire format is one file. */
#pragma once

#include "config/config.h"

#include <jansson.h>

/* Ways to ask for JSON, best first. Stored by number. */
enum answer_format { FORMAT_SCHEMA, FORMAT_JSON, FORMAT_TEXT };

/* What a server was found to take. */
struct manner {
    enum answer_format format;
    bool completion_tokens; /* It wants max_completion_tokens for max_tokens. */
    bool fixed_cache;       /* It cannot be asked to cache a conversation as that grows. */
};

/* Either one message with a schema for its answer, or a conversation with tools. */
struct question {
    const char *system; /* The same from one question to the next, so that it can be cached. */
    const char *user;
    json_t *schema;

    json_t *history;     /* Messages in the API's own form. */
    const json_t *tools; /* Each has a name, a description and a schema. */
    bool last;           /* No tool may be called any more. */
};

/* Each token is counted once, whatever the API's own habit. */
struct usage {
    bool known;
    int64_t input;
    int64_t cache_read;
    int64_t cache_write;
    int64_t output;
};

enum answer_end { ANSWER_WHOLE, ANSWER_CUT, ANSWER_REFUSED };

struct answer {
    enum answer_end end;
    struct usage usage;
    struct list texts;
    json_t *messages; /* What it said, exactly as received, to be added to a history. */
    json_t *requests; /* Its tool calls: an id, a name, and an input that is null if unreadable. */
};

void answer_release(struct answer *answer);

struct model;

struct model_api {
    const char *name;
    const char *default_url;
    const char *path;
    const char *auth;   /* The default way to present the key. */
    const char *header; /* One more that it needs, or NULL. */
    bool has_json_mode;
    json_t *(*build)(const struct model *model, struct manner manner,
                     const struct question *question);
    void (*read)(const json_t *reply, struct answer *answer);

    /* Adds our turn to a history: results (each an id, a text and failed), then any text. */
    void (*tell)(json_t *history, const json_t *results, const char *text);
};

extern const struct model_api anthropic_api;
extern const struct model_api chat_api;
extern const struct model_api responses_api;

struct model {
    const struct config_section *section;
    const struct model_api *api;
    const char *name;
    int64_t max_tokens;
    bool priced;
    bool converses; /* Long conversations fail in ways of their own, so they have their own breaker.
                     */
};

void model_load(struct model *model, const struct config_section *section);

/* Reads the secrets. The caller frees *url. */
bool model_address(const struct model *model, char **url, struct list *headers,
                   struct error *error);

/* Where to begin, before the server has refused anything. */
struct manner model_first_manner(const struct model *model);

/* The request's body, which the caller frees. */
char *model_request(const struct model *model, struct manner manner,
                    const struct question *question);

/* Fills an empty answer from the body of a reply. */
void model_read(const struct model *model, const char *body, struct answer *answer);

/* In dollars; 0 unless the model is priced. */
double model_cost(const struct model *model, struct usage usage);

/* Sets "tokens" and "cost_usd" in a call record; what is not known is null. */
void model_note_usage(const struct model *model, struct usage usage, json_t *call);

/* The most that a request could use, at the dearest rate. No token is under a byte. */
struct usage model_worst_case(const struct model *model, size_t most_tokens);

static inline int64_t usage_tokens(struct usage usage) {
    return usage.input + usage.cache_read + usage.cache_write + usage.output;
}

/* For the APIs: the history, or the one message. A new reference. */
json_t *question_messages(const struct question *question);

/* For the APIs: adds a tool call, whose input is an object or the text of one. */
void answer_add_request(struct answer *answer, const char *id, const char *name, json_t *input);

/* For the APIs: adds a message of ours, unless the text is empty. */
void history_add_text(json_t *history, const char *text);

/* For the APIs: a count from a reply, kept within reason. */
int64_t usage_count(const json_t *object, const char *key);

/* For OpenAI's two, whose count of input includes what was cached. */
struct usage usage_from_total(const json_t *usage, const char *input, const char *details,
                              const char *output);
