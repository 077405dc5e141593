/* What the channels that speak JSON over HTTP have in common. */
#pragma once

#include "channel/type.h"

/* A header to add, for a platform that wants the character set named. */
#define JSON_IN_UTF8 "Content-Type: application/json; charset=utf-8"

/* Start with {.parcel = parcel}, and add to url and headers. */
struct post {
    struct parcel *parcel;
    const char *assumed_scheme; /* For a url that names none; NULL is https. */
    struct buffer url;
    struct list headers;

    struct reply reply;
    json_t *answer; /* The reply's body; NULL unless that is JSON. */
};

#define AUTO_POST AUTO(post_release) struct post

void post_release(struct post *post);

/* In these three, false means that the parcel has failed, and says why. */

/* Takes the channel's url, or else the platform's usual one, byte for byte. */
bool post_address(struct post *post, const char *usual);

/* Adds the channel's token, if it has one, as a bearer's. */
bool post_bearer(struct post *post);

/* Sends the parcel's body. True only means that an answer came. */
bool post_send(struct post *post);

/* Takes the slashes off the end of the url, and adds path if it then names a host alone. */
void post_default_path(struct post *post, const char *path);

/* Gives a parameter of the url this value, in place of any it had; the rest stay as written. */
void post_parameter(struct post *post, const char *name, const char *value);

bool post_status_is_good(const struct post *post);
struct meaning post_status_meaning(const struct post *post);

/*
 * Ends the parcel by what the platform's code means, or failing that by the HTTP status. Under a
 * good status, an unknown code is a refusal, and no code at all is an answer from someone else.
 */
void post_fail(struct post *post, const struct meaning *meanings, const char *code,
               const char *words);

/* The same, with the code and the words taken from members of the answer. */
void post_fail_by_number(struct post *post, const struct meaning *meanings, const char *number_key,
                         const char *words_key);

/* For a platform whose number is 0 for success: the same, unless it is. */
void post_judge_number(struct post *post, const struct meaning *meanings, const char *number_key,
                       const char *words_key);

/* Replaces a member of a JSON body, and takes the reference to value. */
void body_set(struct buffer *body, const char *key, json_t *value);

/* Writes a tree and takes the reference. Returns whether it is within so many bytes. */
bool body_write(struct buffer *body, json_t *tree, size_t limit);

/* Adds the HMAC-SHA256 of a message, in base64. */
void signature_add(struct buffer *out, const char *key, size_t key_length, const char *message);
