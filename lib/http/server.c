/*
 * Each round reads from every client that is ready, then hands all the whole requests to the
 * service at once. While it works, the next ones gather in the kernel; so the slower the disk, the
 * larger the batch, and a lone request never waits for company.
 */
#include "http/server.h"

#include "base/clock.h"
#include "base/stop.h"
#include "http/connection.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/socket.h>

#define STOP_GRACE (2 * SECOND)
#define ACCEPT_PAUSE (SECOND / 10)
#define SAFE_FROM_EVICTION (SECOND / 4) /* Time for a new client to send its request. */
#define NEVER INT64_MAX

enum {
    CONNECTION_LIMIT = 1024,
    RESERVED_DESCRIPTORS = 48, /* For the listeners and the service's own files. */
    MEMORY_LIMIT = 2 * HTTP_BODY_LIMIT + 1024 * 1024,
    GATHERING_ROUNDS = 4,
};

struct server {
    const struct entrances *entrances;
    const struct http_service *service;
    struct connection *connections[CONNECTION_LIMIT];
    size_t count;
    size_t capacity;
    int64_t last_busy;
    int64_t accept_after;
    int64_t stop_at;
};

static size_t connection_capacity(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        limit.rlim_cur >= CONNECTION_LIMIT + RESERVED_DESCRIPTORS)
        return CONNECTION_LIMIT;
    return limit.rlim_cur > RESERVED_DESCRIPTORS ? limit.rlim_cur - RESERVED_DESCRIPTORS : 1;
}

static void sweep_closed(struct server *server) {
    size_t kept = 0;
    if (server->count > 0)
        server->last_busy = clock_elapsed();
    for (size_t i = 0; i < server->count; i++) {
        if (server->connections[i]->phase == PHASE_CLOSED)
            connection_free(server->connections[i]);
        else
            server->connections[kept++] = server->connections[i];
    }
    server->count = kept;
}

/* Frees a place by dropping the stranger who has had longest, so that holding places is futile. */
static bool evict_oldest(struct server *server) {
    struct connection *oldest = NULL;
    for (size_t i = 0; i < server->count; i++) {
        struct connection *connection = server->connections[i];
        if (!connection->trusted && connection->phase != PHASE_WAITING &&
            (oldest == NULL || connection->since < oldest->since))
            oldest = connection;
    }
    if (oldest == NULL || clock_elapsed() - oldest->since < SAFE_FROM_EVICTION)
        return false;
    connection_dismiss(oldest, 503, "there are too many connections");
    oldest->phase = PHASE_CLOSED;
    sweep_closed(server);
    return true;
}

static void accept_clients(struct server *server, int listener) {
    struct pollfd queue = {.fd = listener, .events = POLLIN};
    for (size_t i = 0; i < HTTP_BATCH_LIMIT; i++) {
        if (server->count == server->capacity && poll(&queue, 1, 0) <= 0)
            return;
        const bool has_room = server->count < server->capacity || evict_oldest(server);
        const int client =
            has_room ? accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC) : -1;
        if (client >= 0) {
            server->connections[server->count++] = connection_open(server->service, client, client);
            continue;
        }
        if (!has_room || (errno != EAGAIN && errno != ECONNABORTED && errno != EINTR))
            server->accept_after = clock_elapsed() + ACCEPT_PAUSE;
        return;
    }
}

static bool is_shed_before(const struct connection *one, const struct connection *other) {
    if (one->trusted != other->trusted)
        return other->trusted;
    return connection_weight(one) > connection_weight(other);
}

/* Strangers go first, and the heaviest first, so an alert of ordinary size always finds room. */
static void shed_weight(struct server *server) {
    for (;;) {
        size_t total = 0;
        struct connection *victim = NULL;
        for (size_t i = 0; i < server->count; i++) {
            struct connection *connection = server->connections[i];
            const size_t weight = connection_weight(connection);
            total += weight;
            if (weight > 0 && (victim == NULL || is_shed_before(connection, victim)))
                victim = connection;
        }
        if (total <= MEMORY_LIMIT || victim == NULL)
            return;
        connection_dismiss(victim, 503, "too many large requests are arriving at once");
    }
}

static int64_t earlier(int64_t one, int64_t other) {
    return one < other ? one : other;
}

static int64_t idle_end(const struct server *server) {
    const int64_t idle = server->service->idle;
    return server->count == 0 && idle > 0 ? server->last_busy + idle : NEVER;
}

static int64_t time_to_sleep(const struct server *server) {
    const int64_t now = clock_elapsed();
    int64_t until = earlier(server->stop_at, idle_end(server));
    if (server->accept_after > now)
        until = earlier(until, server->accept_after);
    for (size_t i = 0; i < server->count; i++) {
        const struct connection *connection = server->connections[i];
        until = earlier(until, connection->phase == PHASE_WAITING ? now : connection->deadline);
    }
    return until == NEVER ? -1 : until - earlier(until, now);
}

/* A client is late only if it has nothing for us now: the delay may have been the service's. */
static void tend(struct connection *connection, bool is_ready, int64_t now) {
    const bool was_late = now >= connection->deadline;
    const int64_t deadline = connection->deadline;
    const size_t body_length = connection->exchange.request.body.length;
    if (is_ready)
        connection_step(connection);
    if (was_late && connection->phase != PHASE_WAITING && connection->deadline == deadline &&
        connection->exchange.request.body.length == body_length)
        connection_dismiss(connection, 408, "the request took too long to arrive");
}

/* One look at every descriptor. Returns how many were ready, or -1 with errno set. */
static int look(struct server *server, int64_t timeout) {
    struct pollfd waits[CONNECTION_LIMIT + ENTRANCE_LIMIT];
    const bool accepting = server->stop_at == NEVER && clock_elapsed() >= server->accept_after;
    const size_t clients = server->count, listeners = accepting ? server->entrances->count : 0;
    for (size_t i = 0; i < clients; i++)
        waits[i] = connection_interest(server->connections[i]);
    for (size_t i = 0; i < listeners; i++)
        waits[clients + i] = (struct pollfd){server->entrances->listeners[i], POLLIN, 0};
    const int ready = server->stop_at == NEVER ? stop_poll(waits, clients + listeners, timeout)
                                               : poll(waits, clients, (int)timeout);
    if (ready < 0)
        return errno == EINTR ? 0 : -1;

    const int64_t now = clock_elapsed();
    for (size_t i = 0; i < clients; i++)
        tend(server->connections[i], waits[i].revents != 0, now);
    shed_weight(server);
    sweep_closed(server);
    for (size_t i = clients; i < clients + listeners; i++) {
        if (waits[i].revents != 0)
            accept_clients(server, waits[i].fd);
    }
    return ready;
}

static void answer_batch(struct server *server, struct connection *const *waiting, size_t count) {
    const struct http_service *service = server->service;
    struct http_exchange *batch[HTTP_BATCH_LIMIT];
    for (size_t i = 0; i < count; i++)
        batch[i] = &waiting[i]->exchange;
    service->answer(service->state, batch, count);
    for (size_t i = 0; i < count; i++)
        connection_reply(waiting[i], !stop_requested());
    if (service->after_replies != NULL)
        service->after_replies(service->state);
}

static void answer_waiting(struct server *server) {
    struct connection *waiting[HTTP_BATCH_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < server->count; i++) {
        if (server->connections[i]->phase == PHASE_WAITING)
            waiting[count++] = server->connections[i];
        if (count == HTTP_BATCH_LIMIT || (count > 0 && i + 1 == server->count)) {
            answer_batch(server, waiting, count);
            count = 0;
        }
    }
}

/*
 * Requests that are under way get a moment to finish. So does a client that was just let in: it
 * expects a kept connection to close, and tries another, but takes a new one's closing as a
 * failure.
 */
static void wind_down(struct server *server) {
    server->stop_at = earlier(server->stop_at, clock_elapsed() + STOP_GRACE);
    look(server, 0);
    for (size_t i = 0; i < server->count; i++) {
        struct connection *connection = server->connections[i];
        if ((connection->was_answered && connection_is_idle(connection)) ||
            clock_elapsed() >= server->stop_at)
            connection_dismiss(connection, 503, "the server is stopping");
    }
    sweep_closed(server);
}

static bool is_finished(const struct server *server) {
    if (server->count > 0)
        return clock_elapsed() >= server->stop_at;
    return server->entrances->count == 0 || server->stop_at != NEVER ||
           clock_elapsed() >= idle_end(server);
}

bool http_serve(const struct entrances *entrances, const struct http_service *service,
                struct error *error) {
    struct server server = {.entrances = entrances,
                            .service = service,
                            .capacity = connection_capacity(),
                            .last_busy = clock_elapsed(),
                            .stop_at = NEVER};
    if (entrances->has_client)
        server.connections[server.count++] =
            connection_open(service, entrances->client_from, entrances->client_to);
    int ready;
    do {
        ready = look(&server, time_to_sleep(&server));
        /* Whatever came while we were reading can share the batch, and so its sync. */
        for (int round = 0; round < GATHERING_ROUNDS && ready > 0; round++)
            ready = look(&server, 0);
        if (ready < 0)
            error_set(error, EX_OSERR, "cannot wait for clients: %s", strerror(errno));
        answer_waiting(&server);
        sweep_closed(&server);
        if (stop_requested())
            wind_down(&server);
    } while (ready >= 0 && !is_finished(&server));
    for (size_t i = 0; i < server.count; i++)
        connection_free(server.connections[i]);
    return ready >= 0;
}
