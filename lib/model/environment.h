/* An agent's own keys are in its environment, and a command may print one with no name by it. */
#pragma once

#include "model/redact.h"

/* Learns the value of each variable whose name is that of a secret. */
void environment_teach(struct redactor *redactor);
