/* The verbs that put hook-guard into coding agents and check it there; see hookline-agents(7). */
#pragma once

#include "wiring/provider.h"

#include "base/list.h"

struct wiring {
    char *const *names;      /* Of providers, ending in NULL; none means all. */
    const char *provider;    /* One more, from --provider; or NULL. */
    const char *config_path; /* What -c gave, or NULL. */
    bool project;            /* The repository's settings, not the user's. */
    bool post;               /* The hooks of hook-post too. */
    bool undo;
    bool dry_run;
    bool text;
};

bool wiring_print(const struct wiring *wiring, struct error *error);
bool wiring_sync(const struct wiring *wiring, struct error *error);
bool wiring_doctor(const struct wiring *wiring, struct error *error);
bool wiring_verify(const struct wiring *wiring, struct error *error);

/* Two parts of the doctor. The second returns whether any of them (of all, for none) is guarded. */
struct exam;
void wiring_examine_policy(struct exam *exam);
bool wiring_examine_agents(struct exam *exam, const struct list *names);

/* Where a shell would find a program; NULL if nowhere. The caller frees it. */
char *wiring_find_program(const char *name);

/* Adds the providers that were named, each once. Fails on a name that is none. */
bool wiring_named(const struct wiring *wiring, struct list *names, struct error *error);

/* The top of the repository that holds this folder, or else this folder. The caller frees it. */
char *wiring_project(void);
