/*
 * A card laid out for people: its parts in reading order, cut to an allowance, and free of control
 * characters. Raw text is cut and only then marked up, so no cut can fall inside markup.
 */
#pragma once

#include "channel/button.h"

#define LINK_LABEL "Open the alert"

enum tone { TONE_PLAIN, TONE_GOOD, TONE_WARNING, TONE_URGENT };

enum part_role {
    PART_PROSE,
    PART_VERBATIM,
    PART_COMMANDS, /* Ours, one a line, to be pasted into a shell. */
    PART_ASIDE,    /* Small print, on one line. */
};

struct part {
    enum part_role role;
    char *heading; /* One line; "" if it has none. */
    char *text;    /* Empty only under a heading. */
};

struct sheet_request {
    const json_t *card;
    const struct config_section *channel;
    const char *thread; /* Or NULL. */
    int64_t time;
    bool plain; /* Short, with no buttons, and in the least markup that the platform has. */
    bool roomy;
    struct button_rules buttons;
};

struct sheet {
    const struct sheet_request *request;
    json_t *card; /* The request's, less an approve button whose steps are not shown whole. */
    enum tone tone;
    const char *sign; /* The tone as an emoji, */
    unsigned colour;  /* and as 0xRRGGBB. */
    char *heading;    /* In capitals. */
    char *title;
    char *headline; /* The sign, the heading and the title. */
    struct part *parts;
    size_t count;
    struct buttons buttons;
    char *url; /* Checked; or NULL. */
};

/* Writes a whole body. Returns false if it breaks one of the platform's limits. */
typedef bool sheet_drawer(const struct sheet *sheet, struct buffer *body);

/* Replaces body with the fullest drawing of the card that fits. */
void sheet_fit(const struct sheet_request *request, sheet_drawer *draw, struct buffer *body);

/* Adds the card's commands, and those of its buttons. */
void sheet_commands(const json_t *card, struct list *commands);

/* The length in UTF-16 units, which is safe whatever a platform means by a character. */
size_t sheet_units(const char *text);

/* What one layout may hold. For sheet.c and fit.c. */
struct allowance {
    size_t room; /* The bytes of one section; other parts get a share of it. */
    size_t sections;
    bool approve; /* The steps go whole, with the button. */
    bool url;
    bool buttons;
};

void sheet_lay_out(struct sheet *sheet, const struct sheet_request *request,
                   const struct allowance *allowance);
void sheet_release(struct sheet *sheet);

#define SHEET_CUT " [...]"
