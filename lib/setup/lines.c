#include "setup/lines.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "json/emit.h"
#include "json/field.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-"

/* What the shipped crontab calls them. */
#define SHIPPED_PROGRAMS "/usr/local/bin"
#define SHIPPED_CONFIG "/etc/hookline/hookline.conf"

enum { NOTE_LIMIT = 4096 };

static const unsigned char shipped_crontab[] = {
#include "setup/crontab.conf.inc"
    0};

bool site_read_address(struct site *site, const char *address, struct error *error) {
    const char *colon = strrchr(address, ':');
    const size_t length = colon != NULL ? (size_t)(colon - address) : 0;
    const bool bracketed = length > 2 && *address == '[' && colon[-1] == ']' &&
                           strspn(address + 1, "0123456789abcdefABCDEF:.") == length - 2;
    char *end;
    site->port = strtol(colon != NULL ? colon + 1 : address, &end, 10);
    if (*end != '\0' || site->port < 1 || site->port >= UINT16_MAX || length >= sizeof site->host ||
        (!bracketed && strspn(address, HOST_CHARACTERS) < length))
        return fail(error, EX_USAGE, "--listen takes HOST:PORT, like 127.0.0.1:8471");
    if (length > 0)
        snprintf(site->host, sizeof site->host, "%.*s", (int)length, address);
    else
        snprintf(site->host, sizeof site->host, "127.0.0.1");
    return true;
}

/* The caller frees it. */
static char *program_folder(void) {
    AUTO_FREE char *program = path_beside_program("hook-ledger");
    return path_folder(program);
}

/* cron ends a command at a bare percent sign. The caller frees it. */
static char *cron_word(const char *word) {
    AUTO_BUFFER quoted = {0};
    words_add_quoted(&quoted, word);
    return text_replace(quoted.data, "%", "\\%");
}

static void set_crontab(json_t *record, const struct site *site) {
    AUTO_FREE char *folder = program_folder(), *programs = cron_word(folder);
    AUTO_FREE char *config = cron_word(site->config->path);
    AUTO_FREE char *half = text_replace((const char *)shipped_crontab, SHIPPED_PROGRAMS, programs);
    AUTO_FREE char *whole = text_replace(half, SHIPPED_CONFIG, config);
    field_set_text(record, "crontab", whole);
}

static void add_service(struct buffer *out, const struct site *site, const char *place,
                        const char *protocol, const char *name) {
    AUTO_FREE char *program = path_beside_program(name);
    if (access(program, X_OK) == 0)
        buffer_printf(out, "%s stream %s wait.1000000 %s %s %s -c %s\n", place, protocol,
                      site->user, program, name, site->config->path);
}

/* The board is left on loopback wherever the door is: tokens should reach it through TLS. */
static void set_inetd(json_t *record, const struct site *site) {
    const char *socket =
        config_text(config_find(site->config, "recv", ""), "socket", DEFAULT_JOB_SOCKET);
    AUTO_FREE char *folder = program_folder();
    AUTO_FREE char *paths = xformat("%s%s%s", folder, site->config->path, socket);
    AUTO_FREE char *door = xformat("%s:%ld", site->host, site->port);
    AUTO_FREE char *board = xformat("127.0.0.1:%ld", site->port + 1);
    AUTO_BUFFER lines = {0};
    add_service(&lines, site, door, *site->host == '[' ? "tcp6" : "tcp", "hook-recv");
    add_service(&lines, site, socket, "unix", "hook-recv");
    add_service(&lines, site, board, "tcp", "hook-board");
    field_set_text(record, "inetd", strpbrk(paths, " \t") == NULL ? buffer_text(&lines) : NULL);
}

static const struct config_entry *token_file_of(const struct config_section *source) {
    const struct config_entry *secret = config_next_value(source, "secret", NULL);
    return text_is(config_text(source, "dialect", NULL), "alertmanager") &&
                   text_is(config_text(source, "auth", NULL), "bearer") && secret != NULL &&
                   secret->in_file
               ? secret
               : NULL;
}

/*
 * An alert that matches any child route no longer goes to the parent's receiver, even with
 * "continue". So a last route, which inherits that receiver, must catch what the others leave.
 * By default, an alert that joins a group, or a recovery, would be kept back for five minutes.
 */
static json_t *receiver_for(const struct config_section *source, const struct site *site) {
    const char *token = token_file_of(source)->value;
    const bool anywhere = text_among(site->host, "0.0.0.0 [::]");
    AUTO_BUFFER receiver = {0};
    buffer_printf(&receiver,
                  "  - name: hookline\n"
                  "    webhook_configs:\n"
                  "      - url: http://%s:%ld/hook/%s\n"
                  "        send_resolved: true\n"
                  "        http_config:\n"
                  "          authorization:\n"
                  "            credentials_file: ",
                  anywhere ? "localhost" : site->host, site->port, source->name);
    emit_string(&receiver, token, strlen(token)); /* JSON's quoting is YAML's too. */
    buffer_add_byte(&receiver, '\n');
    return json_pack("{s:s, s:s, s:o, s:o}", "first_route",
                     "    - receiver: hookline\n      group_wait: 0s\n"
                     "      group_interval: 5s\n      continue: true\n",
                     "last_route", "    - matchers: []\n", "receiver", tree_string(receiver.data),
                     "token_file", tree_string(token));
}

void lines_set(json_t *record, const struct site *site) {
    set_inetd(record, site);
    set_crontab(record, site);
    config_foreach (source, site->config, "source") {
        if (token_file_of(source) != NULL) {
            json_object_set_new(record, "alertmanager", receiver_for(source, site));
            return;
        }
    }
    field_set_text(record, "alertmanager", NULL);
}

static void add_alertmanager(struct buffer *out, const json_t *pieces) {
    if (!json_is_object(pieces)) {
        buffer_add_text(out, "\n### Alertmanager needs a [source] with dialect = alertmanager, "
                             "auth = bearer and a secret-file.\n");
        return;
    }
    buffer_printf(out,
                  "\n### Merge into alertmanager.yml, and reload. Its user must be able to read\n"
                  "### %s; on another host, copy that file there.\n\n"
                  "route:\n  routes:\n    # Before any routes that you have:\n%s"
                  "    # After them, so that your default receiver still gets what it did:\n%s"
                  "receivers:\n%s",
                  field_text(pieces, "token_file"), field_text(pieces, "first_route"),
                  field_text(pieces, "last_route"), field_text(pieces, "receiver"));
}

/* A package that starts the door and the sweep says so in a file, or they would be added twice. */
static bool add_packagers_note(struct buffer *out, const struct site *site) {
    AUTO_FREE char *packaged = config_system_path(), *path = path_shipped("launched");
    AUTO_BUFFER note = {0};
    struct error not_packaged;
    if (!text_is(site->config->path, packaged) ||
        !file_read_text(path, NOTE_LIMIT, &note, &not_packaged))
        return false;
    buffer_printf(out, "\n%s", buffer_text(&note));
    return true;
}

static void add_launchers(struct buffer *out, const json_t *record, const struct site *site) {
    const char *inetd = field_text(record, "inetd");
    if (*inetd != '\0')
        buffer_printf(out,
                      "\n### Add to /etc/inetd.conf, and reload inetd. For systemd or xinetd, see "
                      "hook-recv(1).\n\n%s",
                      inetd);
    else
        buffer_add_text(out, "\n### inetd cannot take a path with a space in it; hook-recv(1) has "
                             "other ways to start the door.\n");
    buffer_printf(out, "\n### Add to the crontab of %s.\n\n%s", site->user,
                  field_text(record, "crontab"));
}

void lines_add_text(struct buffer *out, const json_t *record, const struct site *site) {
    const bool packaged = add_packagers_note(out, site);
    if (!packaged)
        add_launchers(out, record, site);
    add_alertmanager(out, json_object_get(record, "alertmanager"));
    AUTO_BUFFER config = {0};
    words_add_quoted(&config, site->config->path);
    buffer_printf(out, "\n### Then give it a [channel], and run: hook-ledger -c %s doctor\n",
                  config.data);
    if (!packaged && strstr(field_text(record, "inetd"), " hook-board ") != NULL)
        buffer_printf(out,
                      "### To sign in at http://127.0.0.1:%ld/, run: hook-board -c %s issue NAME\n",
                      site->port + 1, config.data);
}
