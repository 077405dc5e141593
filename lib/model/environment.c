#include "model/environment.h"

#include "base/text.h"

#include <unistd.h>

void environment_teach(struct redactor *redactor) {
    for (char **variable = environ; *variable != NULL; variable++) {
        const size_t length = strcspn(*variable, "=");
        AUTO_FREE char *name = xstrndup(*variable, length);
        if ((*variable)[length] == '=' && !text_among(name, "PWD OLDPWD") &&
            redact_name_is_secret(redactor, name))
            list_add(&redactor->secrets, *variable + length + 1);
    }
}
