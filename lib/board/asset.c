#include "board/asset.h"

#include "base/digest.h"
#include "base/text.h"

#include <jansson.h>

enum { EDITION_LENGTH = 10 };

static const unsigned char frame_html[] = {
#include "board/frame.html.inc"
    0};
static const unsigned char parts_html[] = {
#include "board/parts.html.inc"
    0};
static const unsigned char alerts_html[] = {
#include "board/alerts.html.inc"
    0};
static const unsigned char runs_html[] = {
#include "board/runs.html.inc"
    0};
static const unsigned char fixes_html[] = {
#include "board/fixes.html.inc"
    0};
static const unsigned char judge_html[] = {
#include "board/judge.html.inc"
    0};
static const unsigned char knowledge_html[] = {
#include "board/knowledge.html.inc"
    0};
static const unsigned char records_html[] = {
#include "board/records.html.inc"
    0};
static const unsigned char style[] = {
#include "board/style.css.inc"
    0};
static const unsigned char script[] = {
#include "board/live.js.inc"
    0};
static const unsigned char icon[] = {
#include "board/icon.svg.inc"
    0};
/* The same at 180 pixels with square corners, for iOS, which takes no SVG and rounds them itself.
 */
static const unsigned char touch_icon[] = {
#include "board/icon.png.inc"
    0};

static const char manifest[] =
    "{\"name\": \"hookline\", \"short_name\": \"hookline\", \"start_url\": \"./\","
    " \"scope\": \"./\", \"display\": \"standalone\", \"background_color\": \"#12161c\","
    " \"theme_color\": \"#12161c\", \"icons\": [{\"src\": \"icon.svg\", \"sizes\": \"any\","
    " \"type\": \"image/svg+xml\", \"purpose\": \"any\"}]}\n";

static const struct {
    const char *name;
    const char *type;
    const void *bytes;
    size_t size; /* With a NUL at the end. */
} files[] = {
    {"style.css", "text/css; charset=utf-8", style, sizeof style},
    {"live.js", "text/javascript; charset=utf-8", script, sizeof script},
    {"icon.svg", "image/svg+xml", icon, sizeof icon},
    {"icon.png", "image/png", touch_icon, sizeof touch_icon},
    {"manifest.json", "application/manifest+json", manifest, sizeof manifest},
};

static void index_templates(json_t *index, const char *text) {
    static const char opening[] = "{{define ";
    while ((text = strstr(text, opening)) != NULL) {
        text += strlen(opening);
        AUTO_FREE char *name = xstrndup(text, strcspn(text, "}"));
        text += strlen(name) + strlen("}}");
        const char *next = strstr(text, opening);
        AUTO_FREE char *body = xstrndup(text, next != NULL ? (size_t)(next - text) : strlen(text));
        json_object_set_new(index, name, json_string(text_trim(body)));
    }
}

const char *asset_template(const char *name) {
    static const void *const sources[] = {frame_html, parts_html, alerts_html,    runs_html,
                                          fixes_html, judge_html, knowledge_html, records_html};
    static json_t *index;
    if (index == NULL) {
        index = json_object();
        for (size_t i = 0; i < COUNT(sources); i++)
            index_templates(index, sources[i]);
    }
    return json_string_value(json_object_get(index, name));
}

bool asset_serve(const char *name, struct http_reply *reply) {
    for (size_t i = 0; i < COUNT(files); i++) {
        if (!text_is(files[i].name, name))
            continue;
        buffer_add(http_reply_begin(reply, 200, files[i].type), files[i].bytes, files[i].size - 1);
        http_reply_header(reply, "Cache-Control", "max-age=604800");
        http_reply_header(reply, "Content-Security-Policy", "default-src 'none'");
        return true;
    }
    return false;
}

const char *asset_edition(void) {
    static struct digest_text edition;
    if (edition.text[0] == '\0') {
        edition = digest_hex(digest_of_pair((const char *)style, (const char *)script));
        edition.text[EDITION_LENGTH] = '\0';
    }
    return edition.text;
}
