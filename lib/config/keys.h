/* Every section and key of hookline.conf. Each program checks the whole file against these. */
#pragma once

#include "config/ini.h"

extern const struct section_spec config_sections[];

/* Checks what the tables cannot say: keys that need each other, and names that must exist. */
bool config_check_references(const struct config *config, struct error *error);

/* In keys_door.c. */
extern const struct key_spec source_keys[];
extern const struct key_spec recv_keys[];
bool config_check_sources(const struct config *config, struct error *error);

/* In keys_dialect.c. */
extern const struct key_spec dialect_keys[];
bool config_check_dialects(const struct config *config, struct error *error);

/* In keys_judge.c. */
extern const struct key_spec model_keys[];
extern const struct key_spec budget_keys[];
extern const struct key_spec judge_keys[];
extern const struct key_spec review_keys[];
extern const struct key_spec silence_keys[];
extern const struct key_spec inhibit_keys[];
extern const struct key_spec heartbeat_keys[];
bool config_check_judge(const struct config *config, struct error *error);

/* In keys_probe.c. */
extern const struct key_spec probe_keys[];
extern const struct key_spec posture_keys[];
bool config_check_probe(const struct config *config, struct error *error);

/* In keys_approve.c. */
extern const struct key_spec fix_keys[];
extern const struct key_spec approve_keys[];
extern const struct key_spec approver_keys[];
bool config_check_approve(const struct config *config, struct error *error);

/* In keys_channel.c. */
extern const struct key_spec channel_keys[];
bool config_check_channels(const struct config *config, struct error *error);

/* In keys_notify.c. */
extern const struct key_spec notify_keys[];
extern const struct key_spec route_keys[];
extern const struct key_spec board_keys[];
bool config_check_notify(const struct config *config, struct error *error);

/* In keys_host.c. */
extern const struct key_spec host_keys[];
bool config_check_host(const struct config *config, struct error *error);

/* In keys_learn.c. */
extern const struct key_spec memory_keys[];
extern const struct key_spec lessons_keys[];
bool config_check_memory(const struct config *config, struct error *error);

/* In keys_mcp.c. */
extern const struct key_spec mcp_keys[];
bool config_check_mcp(const struct config *config, struct error *error);

/* In keys_engine.c. */
extern const struct key_spec engine_keys[];
bool config_check_engine(const struct config *config, struct error *error);

/* In keys_plan.c. */
extern const struct key_spec work_keys[];
bool config_check_work(const struct config *config, struct error *error);

/* In keys_linter.c. */
extern const struct key_spec linter_keys[];

/* In keys_guard.c. */
extern const struct key_spec guard_keys[];
extern const struct key_spec guard_rule_keys[];
extern const struct section_spec repository_sections[]; /* Of a repository's own policy. */
bool config_check_guard(const struct config *config, struct error *error);
