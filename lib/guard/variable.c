/* What each variable may hold, as a stack of bindings that a branch can be unwound from. */
#include "guard/judge.h"

#include "base/text.h"

/* What the shell or the environment sets. Only those that hold names can be assigned. */
static const struct {
    const char *names;
    const char *shape;
} presets[] = {
    {"HOME", "~"},
    {"PWD|OLDPWD", "/" HOLE_ANY},
    {"?|$|RANDOM|SECONDS|UID|EUID|PPID|BASHPID|EPOCHSECONDS|LINENO", HOLE_NUMBERS},
    {"USER|LOGNAME|HOSTNAME|*_HOST|*_URL|*_URI", HOLE_NAMES},
    {"_|BASH*|FUNCNAME|DIRSTACK|IFS|PS#", HOLE_ANY},
};

/* NULL if the command has not assigned it. */
static const char *find(struct guard *guard, const struct binding *binding, const char *name) {
    for (; binding != NULL && guard->steps_left-- > 0; binding = binding->older) {
        if (binding->name == NULL || text_is(binding->name, name))
            return binding->shape;
    }
    return binding != NULL ? HOLE_ANY : NULL;
}

const char *variable_shape(struct guard *guard, struct span span) {
    AUTO_FREE char *name = xstrndup(span.text, span.length);
    const char *shape = find(guard, guard->shell.bindings, name);
    for (size_t i = 0; i < COUNT(presets); i++) {
        const bool assignable = *presets[i].shape == *HOLE_NAMES;
        if ((shape == NULL || !assignable) && shape_fits(name, presets[i].names, false))
            return presets[i].shape;
    }
    if (text_among(name, "# !"))
        return HOLE_NUMBERS;
    if (shape == NULL)
        return name_length(name) > 0 ? HOLE_OUTSIDE : HOLE_ANY;
    guard->steps_left -= (long)strlen(shape);
    return shape;
}

void variable_bind(struct guard *guard, const char *name, const char *shape) {
    struct binding *binding = arena_take(&guard->arena, sizeof *binding);
    *binding = (struct binding){name, shape, guard->shell.bindings};
    guard->shell.bindings = binding;
    guard->assignments++;
    guard->steps_left -= (long)sizeof *binding;
}

/* The last rule written for a name decides. */
bool variable_may_take(struct guard *guard, const char *name, const char *shape, bool exported) {
    if (*name == '\0' || name[name_length(name)] != '\0')
        return refuse(guard, "\"%.60s\" is not a plain variable; use a name such as line", name);
    policy_foreach(link, guard->policy, "$") {
        const struct rule *rule = link->rule;
        if (!shape_fits(name, rule->names, false))
            continue;
        if (rule->traits & TRAIT_NEVER)
            return refuse(guard,
                          "setting %.60s changes how commands run; "
                          "leave it alone, or use a lower-case name",
                          name);
        return rule->each == NULL || shape_fits(shape, rule->each, false) ||
               refuse(guard, "%.60s may only be %.200s; leave it out", name, rule->each);
    }
    return !exported || refuse(guard,
                               "%.60s in the environment could change what a program does; "
                               "leave it out, or assign it on its own, without export",
                               name);
}

bool variable_assign(struct guard *guard, const char *name, const char *shape) {
    if (!variable_may_take(guard, name, shape, false))
        return false;
    variable_bind(guard, name, shape);
    return true;
}

/* Every binding counts, not only the last, since break or a failure can end a branch anywhere. */
bool variables_merge(struct guard *guard, const struct binding *before) {
    const struct binding *binding = guard->shell.bindings;
    guard->shell.bindings = before;
    bool widened = false;
    for (; binding != before && binding != NULL; binding = binding->older) {
        const struct binding *top = guard->shell.bindings;
        if (binding->name == NULL || guard->steps_left < 0) {
            guard->shell.bindings = before;
            if (before != NULL && before->name == NULL)
                return false;
            variable_bind(guard, NULL, HOLE_ANY);
            return true;
        }
        const char *old = find(guard, top, binding->name);
        AUTO_BUFFER joined = {0};
        shape_join(&joined, old != NULL ? old : "", binding->shape);
        guard->steps_left -= (long)(strlen(binding->shape) + (old != NULL ? strlen(old) : 0));
        if (!text_is(old, buffer_text(&joined))) {
            variable_bind(guard, binding->name, guard_keep(guard, &joined));
            widened = true;
        }
    }
    return widened;
}
