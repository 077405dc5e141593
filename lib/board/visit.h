/* One request of a person who is signed in, on its way to being a page. */
#pragma once

#include "board/access.h"
#include "config/config.h"
#include "http/request.h"
#include "json/field.h"

struct visit {
    struct ledger *ledger;
    const struct config *config;
    const struct http_request *request;
    struct visitor visitor;
    json_t *query; /* The parameters of the address, and the fields of a POST, as objects. */
    json_t *form;
    json_t *page; /* What the templates are filled from. */
};

#define AUTO_VISIT AUTO(visit_release) struct visit

void visit_begin(struct visit *visit, const struct http_request *request);
void visit_release(struct visit *visit);

/* Each makes a member of the page, and lends it. */
json_t *visit_array(const struct visit *visit, const char *key);
json_t *visit_object(const struct visit *visit, const char *key);

/* The actor of the person's presses. */
struct id visit_actor(const struct visit *visit);

/* Loads a new reference to the record that the parameter "id" names, or fails with EX_NOINPUT. */
bool visit_load(const struct visit *visit, const char *kind, json_t **record, struct error *error);
