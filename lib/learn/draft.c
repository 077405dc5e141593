#include "learn/draft.h"

#include "base/file.h"
#include "base/replace.h"
#include "base/text.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "probe/runbook.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const migrations[] = {
    "CREATE TABLE drafts (name TEXT PRIMARY KEY, record TEXT NOT NULL);",
};

static bool drafts_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"drafts", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

static void set_digest(json_t *record) {
    const char *text = field_text(record, "text");
    field_set_text(record, "digest", digest_hex(digest_of(text, strlen(text))).text);
}

static bool check_fit(const char *name, struct error *error) {
    return revision_name_is_fit(name) ||
           fail(error, EX_DATAERR, "\"%s\" cannot name a runbook: use letters, digits and -", name);
}

bool draft_check_name(const struct config *config, const char *name, struct error *error) {
    json_auto_t *catalogue = runbook_catalogue(config);
    const json_t *runbook;
    size_t i;
    json_array_foreach (catalogue, i, runbook) {
        if (field_is(runbook, "name", name) && !field_is(runbook, "origin", "distilled"))
            return fail(error, EX_DATAERR,
                        "the runbook \"%s\" was not distilled, so give the draft another name",
                        name);
    }
    return check_fit(name, error);
}

bool draft_keep(struct ledger *ledger, json_t *draft, struct error *error) {
    set_digest(draft);
    AUTO_FREE char *line = tree_text(draft);
    return drafts_prepare(ledger, error) && store_tree(ledger, draft, error) &&
           sql_write(ledger, error, "REPLACE INTO drafts VALUES (?, ?)", "tt",
                     field_text(draft, "target"), line);
}

static bool select_drafts(struct ledger *ledger, const char *name, json_t *drafts,
                          struct error *error) {
    if (!drafts_prepare(ledger, error))
        return false;
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT record FROM drafts WHERE ?1 IS NULL OR name = ?1 ORDER BY name", "t", name);
    while (rows_next(&rows)) {
        json_t *draft = tree_parse(rows_text(&rows, 0));
        set_digest(draft);
        json_array_append_new(drafts, draft);
    }
    return rows_end(&rows, error);
}

bool drafts_list(struct ledger *ledger, json_t *drafts, struct error *error) {
    return select_drafts(ledger, NULL, drafts, error);
}

bool draft_load(struct ledger *ledger, const char *name, json_t **draft, struct error *error) {
    json_auto_t *drafts = json_array();
    const bool selected = select_drafts(ledger, name, drafts, error);
    *draft = json_incref(json_array_get(drafts, 0));
    return selected;
}

/* The caller frees it. Version 0 is the one in use. */
static char *version_path(const struct config *config, const char *name, size_t version) {
    AUTO_FREE char *relative = version == 0
                                   ? xformat("runbooks/%s/SKILL.md", name)
                                   : xformat("runbooks/%s/.versions/%zu.md", name, version);
    return path_from(config->folder, relative);
}

static size_t latest_version(const struct config *config, const char *name) {
    AUTO_FREE char *first = version_path(config, name, 1);
    AUTO_FREE char *folder = path_folder(first);
    AUTO_LIST files = {0};
    size_t latest = 0;
    folder_list(folder, &files);
    for (size_t i = 0; i < files.count; i++) {
        const size_t version =
            strspn(files.items[i], "0123456789") < 6 ? strtoul(files.items[i], NULL, 10) : 0;
        latest = version > latest ? version : latest;
    }
    return latest;
}

bool versions_list(const struct config *config, const char *name, json_t *versions,
                   struct error *error) {
    AUTO_FREE char *in_use = version_path(config, name, 0);
    AUTO_FREE char *folder = path_folder(in_use);
    if (!check_fit(name, error))
        return false;
    if (access(folder, F_OK) != 0)
        return fail(error, EX_NOINPUT, "%s: %s", folder, strerror(errno));
    for (size_t version = 1, latest = latest_version(config, name); version <= latest; version++) {
        AUTO_FREE char *path = version_path(config, name, version);
        AUTO_FREE char *id = xformat("%s-%zu", name, version);
        AUTO_BUFFER text = {0};
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        if (!file_read_text(path, RUNBOOK_LIMIT, &text, error))
            return false;
        json_t *record = record_new("version", id);
        field_set_text(record, "at", time_format(status.st_mtime * SECOND).text);
        field_set_integer(record, "version", (int64_t)version);
        field_set_text(record, "path", path);
        field_set_text(record, "text", text.data);
        set_digest(record);
        json_array_append_new(versions, record);
    }
    return true;
}

/* The old text is safe before the new is written, and the same text again makes no version. */
static bool put_in_use(const struct config *config, const char *name, json_t *wanted,
                       struct error *error) {
    const size_t version = latest_version(config, name) + 1;
    AUTO_FREE char *path = version_path(config, name, 0);
    AUTO_FREE char *kept = version_path(config, name, version);
    AUTO_BUFFER old = {0};
    AUTO_BUFFER text = {0};
    buffer_add_text(&text, field_text(wanted, "text"));
    field_set_text(wanted, "path", path);
    if (access(path, F_OK) != 0)
        return file_replace(path, &text, error);
    if (!file_read_text(path, RUNBOOK_LIMIT, &old, error))
        return false;
    if (text_is(old.data, text.data))
        return true;
    field_set_integer(wanted, "kept", (int64_t)version);
    return file_replace(kept, &old, error) && file_replace(path, &text, error);
}

static bool find(struct ledger *ledger, const char *name, const char *digest, json_t **draft,
                 struct error *error) {
    if (!ledger_begin(ledger, error) || !draft_load(ledger, name, draft, error))
        return false;
    if (*draft == NULL)
        return fail(error, EX_NOINPUT, "no draft \"%s\" is waiting", name);
    return digest == NULL || field_is(*draft, "digest", digest) ||
           fail(error, EX_DATAERR, "the draft has changed since it was shown");
}

static bool settle(const struct reviser *reviser, const char *name, const json_t *draft,
                   const char *action, struct error *error) {
    return sql_write(reviser->ledger, error, "DELETE FROM drafts WHERE name = ?", "t", name) &&
           revision_record(reviser, action, name, draft, error);
}

/* Whoever can write the ledger could have put anything there, a [fix] or an unguarded [check]. */
static bool check_text(const json_t *draft, struct error *error) {
    AUTO_RUNBOOK runbook = {0};
    return (runbook_parse(&runbook, "draft", field_text(draft, "text"), error) &&
            runbook_diagnosis(&runbook) != NULL) ||
           fail(error, EX_DATAERR, "the draft is not a distilled runbook: distill its run again");
}

bool draft_save(const struct reviser *reviser, const char *name, const char *digest,
                struct error *error) {
    json_auto_t *draft = NULL;
    return draft_check_name(reviser->config, name, error) &&
           find(reviser->ledger, name, digest, &draft, error) && check_text(draft, error) &&
           put_in_use(reviser->config, name, draft, error) &&
           settle(reviser, name, draft, "save-draft", error);
}

bool draft_drop(const struct reviser *reviser, const char *name, const char *digest,
                struct error *error) {
    json_auto_t *draft = NULL;
    return find(reviser->ledger, name, digest, &draft, error) &&
           settle(reviser, name, draft, "drop-draft", error);
}

bool version_restore(const struct reviser *reviser, const char *name, const char *version,
                     struct error *error) {
    json_auto_t *versions = json_array();
    json_t *wanted = NULL, *each;
    size_t i;
    if (!ledger_begin(reviser->ledger, error) ||
        !versions_list(reviser->config, name, versions, error))
        return false;
    json_array_foreach (versions, i, each) {
        AUTO_FREE char *number = xformat("%lld", (long long)field_integer(each, "version"));
        wanted = version == NULL || text_is(version, number) ? each : wanted;
    }
    if (wanted == NULL)
        return fail(error, EX_NOINPUT, "the runbook \"%s\" has no earlier version%s%s", name,
                    version != NULL ? " " : "", version != NULL ? version : "");
    return put_in_use(reviser->config, name, wanted, error) &&
           revision_record(reviser, "restore-runbook", name, wanted, error);
}
