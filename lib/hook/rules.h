/* The files of rules that bear on an event, and what the users' rules in them say of it. */
#pragma once

#include "hook/reply.h"

#include "config/ini.h"

#define REPOSITORY_POLICY ".hookline/guard.conf"

enum { MOST_POLICIES = 8 };

struct rulebook {
    const struct config *files[MOST_POLICIES + 1]; /* The user's, then the repositories'. */
    size_t count;
    struct config repositories[MOST_POLICIES];
    char *root; /* Of the repository that the agent is in, or else its folder. */
};

#define AUTO_RULEBOOK AUTO(rulebook_release) struct rulebook

/* Fills a zeroed rulebook, which must not move afterwards. A broken file is an error. */
bool rulebook_load(struct rulebook *book, const struct config *config,
                   const struct hook_event *event, struct error *error);
void rulebook_release(struct rulebook *book);

/* Whether a key of [guard], in any of the files, lists the word. */
bool rulebook_says(const struct rulebook *book, const char *key, const char *word);

/* Applies the rules about tools and paths. */
void rules_judge_tool(const struct rulebook *book, const struct hook_event *event,
                      struct hook_reply *reply);

/*
 * Applies the rules about commands. If rewritten is not NULL and the rules change the command, the
 * new one is added to it.
 */
void rules_judge_command(const struct rulebook *book, const char *command, const char *folder,
                         struct buffer *rewritten, struct hook_reply *reply);
