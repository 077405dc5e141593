/*
 * Our side of "hook-probe serve". Each function does for another host what its namesake in venue.h
 * does. Each request is a line of JSON, and so is its answer.
 */
#pragma once

#include "base/process.h"
#include "probe/check.h"

/* Changes only when old and new could misunderstand each other; added members do not count. */
enum { REMOTE_PROTOCOL = 1 };

struct remote;

struct remote *remote_new(const struct config_section *host);
void remote_release(struct remote **remote);
const char *remote_fault(const struct remote *remote);

bool remote_open(struct remote *remote, json_t **measured, struct error *error);
void remote_describe(const struct remote *remote, struct buffer *out);
void remote_readable(const struct remote *remote, struct list *paths);
void remote_shell(struct remote *remote, const char *command, int64_t timeout,
                  struct process_result *result, struct buffer *refusal);

/* check may be NULL. */
void remote_run(struct remote *remote, const struct check *check, char *const *argv,
                int64_t timeout, struct process_result *result);
void remote_snapshot(struct remote *remote, const char *part, const char *focus,
                     struct process_result *result);
json_t *remote_place(struct remote *remote, const char *path);

/* Known only for the errors of the latest command. */
char *remote_advice(const struct remote *remote, const char *errors);

/* As selftest_print, for "--host": connects as a run would, and runs a command. */
bool remote_selftest(const struct config *config, const char *name, bool as_text, json_t **posture,
                     struct error *error);
