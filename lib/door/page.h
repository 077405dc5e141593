/* The pages behind a button's link. None holds the token: a form posts back to its own address. */
#pragma once

#include "door/vet.h"
#include "http/reply.h"

enum { PAGE_TEXT_CHARACTERS = 2000 };

/* Asks for confirmation. */
void page_ask(struct http_reply *reply, const struct attempt *attempt);

/* Shows the steps and how to sign them, since a link cannot approve. */
void page_sign(struct http_reply *reply, int status, const struct attempt *attempt);

void page_done(struct http_reply *reply, const struct attempt *attempt);
void page_refuse(struct http_reply *reply, int status, const char *reason);
