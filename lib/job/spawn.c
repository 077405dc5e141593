/*
 * Three processes: we, the agent, and the receiver. The receiver has a session of its own, so that
 * it answers while the job is stopped, and is left to report the death if the job is killed whole.
 */
#include "job/spawn.h"

#include "base/file.h"
#include "base/process.h"
#include "base/stop.h"
#include "job/callback.h"
#include "job/foreground.h"
#include "job/receiver.h"
#include "ledger/state.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { UNKNOWN_STATUS = -1 };

struct run {
    const struct spawn *spawn;
    struct ticket ticket;
    bool has_ledger;
};

static void fill_ticket(struct ticket *ticket, const struct spawn *spawn) {
    AUTO_FREE char *folder = path_absolute(".");
    ticket->run = json_object();
    field_set_text(ticket->run, "agent",
                   spawn->name != NULL ? spawn->name : basename(spawn->argv[0]));
    field_set_text(ticket->run, "folder", folder);
    field_set_integer(ticket->run, "pid", getpid());
    if (spawn->level != NULL)
        field_set_text(ticket->run, "level", spawn->level);
    ticket->capture = tree_from_list(spawn->capture);
    ticket->door = path_absolute(spawn->door);
}

static bool report(struct run *run, const char *event, int exit_status, struct error *error) {
    json_auto_t *callback = callback_new(&run->ticket, event, error);
    if (callback == NULL)
        return false;
    if (exit_status != UNKNOWN_STATUS)
        field_set_integer(callback, "exit_status", exit_status);
    struct error fault = run->spawn->fault;
    const struct config *config = run->spawn->config;
    const bool stored = config != NULL && receiver_store(config, callback, &fault);
    run->has_ledger = stored || fault.status == EX_TEMPFAIL;
    return stored || callback_send_to_door(&run->ticket, callback, error) ||
           fail_within(error, "%s; then", fault.message);
}

/* The terminal is the agent's, and a pipe's reader must not be kept waiting for us. */
static void leave_terminal(const struct run *run) {
    struct error ignored;
    AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    AUTO_CLOSE int log = run->has_ledger ? state_open(run->spawn->config->state, STATE_LOG,
                                                      O_WRONLY | O_APPEND, &ignored)
                                         : -1;
    setsid();
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    dup2(log >= 0 ? log : null, STDERR_FILENO);
}

static _Noreturn void receive(struct run *run, struct entrances *entrances, pid_t parent) {
    struct error error;
    leave_terminal(run);
    process_reset();
    signal(SIGXFSZ, SIG_IGN);
    stop_catch();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent && entrances->count > 0 &&
        !receiver_serve(run->spawn->config, entrances, &error))
        complain("%s", error.message);
    entrances_release(entrances);
    while (getppid() == parent && !stop_requested())
        stop_poll(NULL, 0, -1);
    if (getppid() != parent) {
        if (!report(run, CALLBACK_END, UNKNOWN_STATUS, &error))
            complain("a run's death was not reported: %s", error.message);
        ticket_destroy(&run->ticket);
    }
    _exit(EX_OK);
}

/* With no ledger to write there is no socket, and so hooks go to the door at once. */
static pid_t start_receiver(struct run *run) {
    AUTO_ENTRANCES entrances = {0};
    AUTO_FREE char *socket_path = ticket_socket(&run->ticket);
    struct error error;
    if (run->has_ledger && !entrances_listen(&entrances, socket_path, &error))
        complain("%s", error.message);
    const pid_t parent = getpid(), receiver = fork();
    if (receiver == 0)
        receive(run, &entrances, parent);
    list_release(&entrances.socket_files); /* The receiver's to remove. */
    return receiver;
}

static void stop_receiver(pid_t receiver) {
    if (receiver <= 0)
        return;
    kill(receiver, SIGCONT);
    kill(receiver, SIGTERM);
    waitpid(receiver, NULL, 0);
}

static bool begin(struct run *run, struct error *error) {
    fill_ticket(&run->ticket, run->spawn);
    /* A ledger that is only busy will take the callbacks, and any of them makes the run known. */
    return ticket_issue(&run->ticket, error) &&
           (report(run, CALLBACK_START, UNKNOWN_STATUS, error) || run->has_ledger);
}

int spawn_run(const struct spawn *spawn) {
    struct run run = {.spawn = spawn};
    struct error error;
    if (!begin(&run, &error)) {
        complain("this run is not watched: %s", error.message);
        ticket_destroy(&run.ticket);
        ticket_export(NULL);
        foreground_become(spawn->argv);
    }
    const pid_t receiver = start_receiver(&run);
    const int status = foreground_run(spawn->argv, ticket_export, run.ticket.folder);
    if (!report(&run, CALLBACK_END, process_exit_status(status), &error))
        complain("the run's end was not reported: %s", error.message);
    stop_receiver(receiver);
    ticket_destroy(&run.ticket);
    ticket_release(&run.ticket);
    return foreground_end_alike(status);
}
