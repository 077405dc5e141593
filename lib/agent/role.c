#include "agent/role.h"

#include "agent/tools.h"
#include "base/file.h"
#include "base/front.h"
#include "base/text.h"
#include "learn/revision.h"

#include <stdlib.h>

#define KEYS "name description model turns maxTurns tools memory-limit"

/* Of Claude Code's sub-agents, whose files these resemble. They mean nothing here. */
#define FOREIGN_KEYS "color effort memory skills background isolation permissionMode"

/* Of the same. A role here can neither write nor reach out, so it goes without them. */
#define FOREIGN_TOOLS                                                                              \
    "Write Edit MultiEdit NotebookEdit NotebookRead LS WebFetch WebSearch TodoWrite Task Agent "   \
    "Skill AskUserQuestion BashOutput KillShell"

enum { FILE_LIMIT = 64 * 1024, USUAL_MEMORY = 4096, MOST_ROLES = 64 };

static const struct {
    const char *theirs;
    const char *ours;
} tool_aliases[] = {
    {"Bash", "shell"}, {"Read", "read_file"}, {"Grep", "search_files"}, {"Glob", "search_files"}};

static void role_release(struct role *role) {
    free(role->name);
    free(role->description);
    free(role->instructions);
    free(role->path);
    list_release(&role->tools);
    *role = (struct role){0};
}

void roles_release(struct roles *roles) {
    for (size_t i = 0; i < roles->count; i++)
        role_release(&roles->items[i]);
    free(roles->items);
    *roles = (struct roles){0};
}

static bool fail_unknown(const char *what, const char *word, const char *known,
                         struct error *error) {
    AUTO_LIST words = {0};
    struct nearest nearest = {.word = word};
    list_split(&words, known, " ");
    for (size_t i = 0; i < words.count; i++)
        nearest_offer(&nearest, words.items[i]);
    return fail(error, EX_CONFIG, "unknown %s \"%s\"; the nearest is \"%s\"", what, word,
                nearest.best);
}

static bool check_keys(const char *markdown, struct error *error) {
    AUTO_LIST keys = {0};
    front_keys(markdown, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        if (!text_among(keys.items[i], KEYS " " FOREIGN_KEYS))
            return fail_unknown("key", keys.items[i], KEYS, error);
    }
    return true;
}

static bool read_count(const char *markdown, const char *key, int64_t least, int64_t *count,
                       struct error *error) {
    AUTO_FREE char *text = front_text(markdown, key);
    char *end;
    if (text == NULL)
        return true;
    *count = strtoll(text, &end, 10);
    return (end != text && *end == '\0' && *count >= least) ||
           fail(error, EX_CONFIG, "%s: \"%s\" is not a whole number from %lld up", key, text,
                (long long)least);
}

static bool read_model(struct role *role, const struct config *config, const char *markdown,
                       struct error *error) {
    AUTO_FREE char *name = front_text(markdown, "model");
    if (name == NULL || text_is(name, "inherit"))
        return true;
    role->model = config_find(config, "model", name);
    return role->model != NULL ||
           fail(error, EX_CONFIG, "model: there is no [model %s]; add one, or take the line out",
                name);
}

static bool read_tools(struct role *role, const char *markdown, struct error *error) {
    AUTO_LIST given = {0};
    AUTO_FREE char *known = tools_names();
    if (!front_list(markdown, "tools", &given))
        return true;
    list_release(&role->tools);
    role->picks_tools = true;
    for (size_t i = 0; i < given.count; i++) {
        const char *name = given.items[i];
        for (size_t j = 0; j < COUNT(tool_aliases); j++)
            name = text_is(name, tool_aliases[j].theirs) ? tool_aliases[j].ours : name;
        if (text_among(name, "none " FOREIGN_TOOLS))
            continue;
        if (!text_among(name, known) && !text_starts(name, "mcp__"))
            return fail_unknown("tool", name, known, error);
        list_add(&role->tools, name);
    }
    return true;
}

static void replace(char **text, const char *with) {
    if (with == NULL || text_is_blank(with))
        return;
    AUTO_FREE char *copy = xstrdup(with);
    free(*text);
    *text = xstrdup(text_trim(copy));
}

/* So that a file saved on Windows gives the same prompt. */
static void drop_returns(struct buffer *text) {
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        if (text->data[i] != '\r' || text->data[i + 1] != '\n')
            text->data[kept++] = text->data[i];
    }
    buffer_cut(text, kept);
}

/* Lays one file over what the role has so far. */
static bool read_file(struct role *role, const struct config *config, const char *path,
                      struct error *error) {
    AUTO_BUFFER file = {0};
    int64_t memory = (int64_t)role->memory_limit;
    if (!file_read_text(path, FILE_LIMIT, &file, error))
        return false;
    drop_returns(&file);
    const char *markdown = buffer_text(&file);
    if (!check_keys(markdown, error) || !read_model(role, config, markdown, error) ||
        !read_count(markdown, "maxTurns", 1, &role->turns, error) ||
        !read_count(markdown, "turns", 1, &role->turns, error) ||
        !read_count(markdown, "memory-limit", 0, &memory, error) ||
        !read_tools(role, markdown, error))
        return fail_within(error, "%s", path);
    AUTO_FREE char *description = front_text(markdown, "description");
    replace(&role->description, description);
    replace(&role->instructions, front_body(markdown));
    replace(&role->path, path);
    role->memory_limit = (size_t)memory;
    role->digest = digest_hex(digest_of_pair(role->digest.text, markdown));
    return (role->description != NULL && role->instructions != NULL) ||
           fail(error, EX_CONFIG, "%s: a role needs a description, and instructions below it",
                path);
}

/* Either path may be NULL. */
static bool add_role(struct roles *roles, const struct config *config, const char *name,
                     const char *shipped, const char *own, struct error *error) {
    AUTO(role_release) struct role role = {.name = xstrdup(name), .memory_limit = USUAL_MEMORY};
    if (roles->count == MOST_ROLES)
        return fail(error, EX_CONFIG, "%s: there may be %d roles at most", own, MOST_ROLES);
    if ((shipped != NULL && !read_file(&role, config, shipped, error)) ||
        (own != NULL && !read_file(&role, config, own, error)))
        return false;
    roles->items[roles->count++] = role;
    role = (struct role){0};
    return true;
}

static void list_names(const char *folder, struct list *names, struct list *faults) {
    AUTO_LIST files = {0};
    folder_list(folder, &files);
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        if (!text_ends(file, ".md") || text_is(file, "README.md"))
            continue;
        AUTO_FREE char *name = xstrndup(file, strlen(file) - strlen(".md"));
        if (revision_name_is_fit(name)) /* It names the role's memory too. */
            list_add(names, name);
        else
            list_adopt(faults, xformat("%s/%s: name it with letters, digits and -, and then .md",
                                       folder, file));
    }
}

void roles_load(struct roles *roles, const struct config *config, struct list *faults) {
    AUTO_FREE char *own_folder = path_from(config->folder, "agents");
    AUTO_FREE char *shipped_folder = path_shipped("agents");
    AUTO_LIST names = {0};
    AUTO_LIST own = {0};
    list_split(&names, TEAM_ROLES, " ");
    list_names(own_folder, &own, faults);
    for (size_t i = 0; i < own.count; i++) {
        if (!list_has(&names, own.items[i]))
            list_add(&names, own.items[i]);
    }
    roles->items = xalloc(MOST_ROLES, sizeof *roles->items);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        AUTO_FREE char *shipped =
            text_among(name, TEAM_ROLES) ? xformat("%s/%s.md", shipped_folder, name) : NULL;
        AUTO_FREE char *mine = list_has(&own, name) ? xformat("%s/%s.md", own_folder, name) : NULL;
        struct error error;
        if (add_role(roles, config, name, shipped, mine, &error))
            continue;
        list_add(faults, error.message);
        if (shipped != NULL && mine != NULL) /* A slip must not take the reviewer away. */
            add_role(roles, config, name, shipped, NULL, &error);
    }
}

const struct role *roles_find(const struct roles *roles, const char *name) {
    for (size_t i = 0; i < roles->count; i++) {
        if (text_is(roles->items[i].name, name))
            return &roles->items[i];
    }
    return NULL;
}

bool role_is_of_team(const struct role *role) {
    return text_among(role->name, TEAM_ROLES);
}

/* "mcp__SERVER" and "mcp__SERVER__*" stand for all that the operator listed of that server. */
bool role_has_tool(const struct role *role, const char *tool) {
    if (role == NULL || !role->picks_tools)
        return true;
    for (size_t i = 0; i < role->tools.count; i++) {
        const char *picked = role->tools.items[i];
        const size_t length = strlen(picked) - (text_ends(picked, "__*") ? strlen("__*") : 0);
        if (strncmp(tool, picked, length) == 0 &&
            (tool[length] == '\0' || text_starts(tool + length, "__")))
            return true;
    }
    return false;
}
