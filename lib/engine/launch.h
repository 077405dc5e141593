/* How an agent CLI is started: its command, its environment and its sandbox. */
#pragma once

#include "engine/relay.h"
#include "sandbox/sandbox.h"

/* It reads what [probe] and the engine's section list, and can connect to the relay alone. */
bool launch_prepare(const struct config_section *engine, const struct relay *relay,
                    struct list *argv, struct sandbox *sandbox, struct error *error);
