/* One client, one request at a time. Nothing here waits for the client. For lib/http alone. */
#pragma once

#include "http/body.h"
#include "http/listen.h"
#include "http/service.h"

#include <poll.h>

enum phase {
    PHASE_HEAD,
    PHASE_BODY,
    PHASE_WAITING, /* The request is whole, and the service has yet to answer. */
    PHASE_REPLY,
    PHASE_DRAIN, /* Discarding input: to close over unread bytes could destroy the reply. */
    PHASE_CLOSED,
};

struct connection {
    const struct http_service *service;
    int from;
    int to;
    bool is_socket;
    struct address_text peer;

    enum phase phase;
    enum phase after_reply;
    bool trusted;
    bool was_answered;
    int64_t since; /* When it came, or was last trusted. */
    int64_t deadline;

    struct buffer input;
    size_t searched; /* How much of input is known not to end the head. */
    struct buffer output;
    size_t sent;
    struct body_reader body;
    struct http_exchange exchange;
};

/* Takes over the descriptors, which may be one and the same. */
struct connection *connection_open(const struct http_service *service, int from, int to);
void connection_free(struct connection *connection);

/* What it waits for, and the step to take when that comes. */
struct pollfd connection_interest(const struct connection *connection);
void connection_step(struct connection *connection);

/* Sends the reply that the service filled in. */
void connection_reply(struct connection *connection, bool may_keep_alive);

/* Gives up on the client, and frees what it held. One in mid-request is told why. */
void connection_dismiss(struct connection *connection, int status, const char *reason);

/* Whether it is between requests. */
bool connection_is_idle(const struct connection *connection);

/* The memory that it holds for its client. */
size_t connection_weight(const struct connection *connection);
