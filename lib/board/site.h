/* The board as an HTTP service: who is let in, which page they get, and what a POST does. */
#pragma once

#include "door/intake.h"
#include "http/service.h"

/* It reads the configuration, and keeps the ledger open, as the door does. */
struct site {
    struct http_service service;
    struct settings settings;
    struct intake intake;
    bool exits_when_idle;
};

#define AUTO_SITE AUTO(site_release) struct site

/* Fills an empty site, which must not move afterwards. With no configuration it answers 503. */
void site_open(struct site *site, const char *config_path, bool exits_when_idle);
void site_release(struct site *site);
