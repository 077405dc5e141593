#include "danger/checks.h"

#include "base/environment.h"
#include "base/text.h"
#include "danger/path.h"
#include "danger/phrase.h"

#define ASK "; if it is needed, ask the user to do it"
#define DOCKER "docker|podman|nerdctl "
#define KUBECTL "kubectl|oc "

static const struct {
    const char *name;
    const char *why;
} classes[] = {
    {"remove", "could lose what cannot be made again; remove only named things inside the project "
               "or a temporary folder"},
    {"system", "changes the system's own files, users or services" ASK},
    {"disk", "overwrites a disk or a file system" ASK},
    {"power", "stops the machine, or all that runs on it" ASK},
    {"git-discard", "throws away work or history; use git stash or git revert, or name the files"},
    {"force-push", "rewrites or deletes history on the remote; push new commits, or ask the user"},
    {"skip-hooks", "skips or alters Git's hooks; let them run, and mend what they report"},
    {"database", "destroys stored data" ASK},
    {"infrastructure", "destroys infrastructure or its data" ASK},
    {"unseen-script", "is run unseen; save it to a file, read it, and run the file"},
    {"own-settings",
     "is of the guard's policy or the agents' hook settings, which only the user may change"},
};

static const struct {
    const char *class;
    const char *phrase;
} dangers[] = {
    {"disk", "wipefs -a|--all|-o|--offset !-n"},
    {"disk", "mkfs*|mke2fs|mkswap|blkdiscard|fdisk|sfdisk|cfdisk|gdisk|sgdisk|parted ... /dev/* "
             "!-l|--list|print|-p|-d"},
    {"disk", "lvremove|vgremove|pvremove|lvreduce"},
    {"disk", "zfs|zpool destroy|rollback|labelclear"},
    {"disk", "cryptsetup luksFormat|erase|luksErase|luksKillSlot"},
    {"disk", "mdadm --zero-superblock|--create|--stop"},
    {"disk", "btrfs subvolume delete"},
    {"disk", "diskutil erase*|zeroDisk|partitionDisk"},
    {"disk", "nvme format|sanitize"},
    {"power", "shutdown|reboot|halt|poweroff|killall5 !-c"},
    {"power", "init|telinit 0|1|6"},
    {"power", "systemctl reboot|poweroff|halt|kexec|rescue|emergency|suspend|hibernate|isolate"},
    {"power", "kill ... 1"},
    {"system", "userdel|deluser|groupdel|delgroup|chpasswd|visudo !-c"},
    {"system", "passwd !-S|--status"},
    {"system", "crontab -r"},
    {"system", "iptables|ip6tables -F|--flush"},
    {"system", "nft flush ruleset"},
    {"system", "ufw disable|reset"},
    {"system", "systemctl stop|disable|mask|kill !--user"},
    {"system", "service * stop"},
    {"system", "apt|apt-get|dpkg --allow-remove-essential|--force-remove-essential"},
    {"git-discard", "git reset --hard"},
    {"git-discard", "git worktree remove -f|--force"},
    {"git-discard", "git clean -f|--force !-n"},
    {"git-discard", "git checkout|switch -f|--force|--discard-changes"},
    {"git-discard", "git checkout ... .|./|:/|[*]"},
    {"git-discard", "git restore ... .|./|:/|[*] !-S|--staged"},
    {"git-discard", "git restore ... .|./|:/|[*] -W|--worktree"},
    {"git-discard", "git rm ... .|./|:/|[*] -f|--force !--cached"},
    {"git-discard", "git stash clear|drop"},
    {"git-discard", "git branch -D"},
    {"git-discard", "git branch -d|--delete -f|--force"},
    {"git-discard", "git reflog expire|delete"},
    {"git-discard", "git gc --prune=now|--prune=all"},
    {"git-discard", "git filter-branch|filter-repo !--analyze"},
    {"git-discard", "git update-ref -d"},
    {"force-push", "git push -f|--force|--force-with-lease|--mirror|-d|--delete|--prune !-n"},
    {"force-push", "git push ... +?*|:?* !-n"},
    {"force-push", "git config ... remote.*.push +*"},
    {"skip-hooks", "git commit|push|merge|pull|rebase|am|cherry-pick|revert --no-verify"},
    {"skip-hooks", "git commit|am -n"},
    {"skip-hooks", "npm|yarn|pnpm version --no-commit-hooks"},
    {"skip-hooks", "pre-commit|lefthook|husky|prek|hook-check uninstall"},
    {"database", "dropdb|dropuser|pg_dropcluster|pg_resetwal"},
    {"database", "mysqladmin|mariadb-admin ... drop"},
    {"database", "redis-cli|valkey-cli [fF][lL][uU][sS][hH]*"},
    {"database", "rails|rake db:drop*|db:reset|db:purge !RAILS_ENV=test"},
    {"database", "prisma migrate reset"},
    {"database", "prisma db push --force-reset"},
    {"database", "django-admin|manage.py flush|reset_db"},
    {"database", "python|python3 manage.py|*/manage.py flush|reset_db"},
    {"database", "etcdctl del --prefix"},
    {"infrastructure", "terraform|tofu|terragrunt|pulumi|cdk|vagrant destroy"},
    {"infrastructure", "terraform|tofu|terragrunt apply -destroy|--destroy"},
    {"infrastructure", KUBECTL "delete|drain"},
    {"infrastructure", "helm uninstall|delete"},
    {"infrastructure", DOCKER "system prune|reset"},
    {"infrastructure", DOCKER "volume rm|remove|prune"},
    {"infrastructure", DOCKER "compose down -v|--volumes"},
    {"infrastructure", "docker-compose down -v|--volumes"},
    {"infrastructure", "aws * delete-*|terminate-*|purge-* !help"},
    {"infrastructure", "aws s3 rb"},
    {"infrastructure", "aws s3 rm|sync --recursive|--delete"},
    {"infrastructure", "gcloud|az|doctl|eksctl|hcloud ... delete"},
    {"infrastructure", "gsutil rm|rb"},
    {"infrastructure", "gcloud storage rm"},
    {"infrastructure", "rclone purge|delete"},
    {"infrastructure", "fly|flyctl|heroku ... destroy|apps:destroy|pg:reset"},
    {"infrastructure", "gh|glab repo|release delete"},
    {"infrastructure", "gh api DELETE repos/*|/repos/* !*repos/*/*/*"},
    {"infrastructure", "npm|pnpm unpublish"},
    {"own-settings", "hook-guard sync !--dry-run"},
    {"own-settings", "hook-guard lesson add|accept|drop"},
    {"own-settings", "claude --bare|--safe-mode|*disableAllHooks*"},
    {"own-settings", "codex ... features.hooks=false"},
    {"own-settings", "codex features disable hooks"},
    {"own-settings", "gemini hooks disable*"},
};

bool danger_refuse(struct danger *danger, const char *class, const char *what,
                   struct error *error) {
    AUTO_LIST permitted = {0};
    config_list(config_find(danger->config, "guard", ""), "permit", &permitted);
    if (list_has(&permitted, class))
        return true;
    size_t i = 0;
    while (i + 1 < COUNT(classes) && !text_is(classes[i].name, class))
        i++;
    danger->class = class;
    return fail(error, EX_NOPERM, "%s %s", what, classes[i].why);
}

static bool only_rehearses(const char *const *arguments) {
    return arguments_have(arguments, "--help|--version|--dry-run|--dryrun") &&
           !arguments_have(arguments, "--dry-run=none|--dry-run=false|--no-dry-run");
}

bool danger_check_phrases(struct danger *danger, const char *program, const char *const *arguments,
                          struct error *error) {
    enum { WORDS_SHOWN = 6 };
    for (size_t i = 0; i < COUNT(dangers); i++) {
        if (!phrase_fits(dangers[i].phrase, program, arguments) || only_rehearses(arguments))
            continue;
        AUTO_BUFFER what = {0};
        buffer_printf(&what, "\"%s", program);
        /* A word cut short could be half a secret, which nothing would then recognise. */
        for (size_t shown = 0; shown < WORDS_SHOWN && arguments[shown] != NULL; shown++)
            buffer_printf(&what, " %s", strlen(arguments[shown]) < 60 ? arguments[shown] : "...");
        buffer_add_byte(&what, '"');
        if (!danger_refuse(danger, dangers[i].class, what.data, error))
            return false;
    }
    return true;
}

static bool check_kill(struct survey *survey, const struct step *step, struct error *error) {
    return step->count < 3 || !text_is(step->words[step->count - 1], "-1") ||
           danger_refuse(survey_context(survey), "power", "\"kill -1\"", error);
}

static bool check_unseen(struct survey *survey, const struct step *step, struct error *error) {
    (void)step;
    return danger_refuse(survey_context(survey), "unseen-script", "downloaded or decoded text",
                         error);
}

static bool check_step(struct survey *survey, const struct step *step, struct error *error) {
    static const struct {
        const char *programs;
        bool (*check)(struct survey *survey, const struct step *step, struct error *error);
    } checks[] = {
        {"python*|node|nodejs|deno|bun|perl|ruby|php|awk|gawk", danger_check_code},
        {"psql|mysql|mariadb|sqlite3|duckdb|clickhouse*|sqlcmd|cqlsh|mongo|mongosh",
         danger_check_sql},
        {"kill", check_kill},
        {HOLE_OUTSIDE, check_unseen},
    };
    if (text_is(step->program, "git"))
        return danger_check_git(survey, step, error);
    if (choices_fit("rails|rake", step->program) &&
        text_is(survey_variable(survey, "RAILS_ENV"), "test"))
        return true;
    for (size_t i = 0; i < COUNT(checks); i++) {
        if (choices_fit(checks[i].programs, step->program) && !checks[i].check(survey, step, error))
            return false;
    }
    return danger_check_phrases(survey_context(survey), step->program, step->words + 1, error) &&
           danger_check_files(survey, step, error);
}

static bool check_write(struct survey *survey, const char *path, struct error *error) {
    return danger_check_path(survey_context(survey), survey_folder(survey), path, TOUCH_WRITE,
                             error);
}

bool danger_passes_command(struct danger *danger, const char *command, const char *folder,
                           struct error *error) {
    const struct surveyor surveyor = {check_step, check_write, danger, folder, danger->root};
    if (survey_command(&surveyor, command, error))
        return true;
    if (error->status == EX_DATAERR) {
        danger->class = "unreadable";
        return fail_within(error, "cannot tell what the command does");
    }
    if (danger->class == NULL)
        danger->class = "power"; /* The survey itself finds a fork bomb. */
    return false;
}

bool danger_passes_edit(struct danger *danger, const char *path, const char *folder,
                        struct error *error) {
    AUTO_FREE char *whole =
        text_starts(path, "~/") ? xformat("%s%s", environment_home(), path + 1) : xstrdup(path);
    return danger_check_path(danger, folder, whole, TOUCH_WRITE, error);
}
