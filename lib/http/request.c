#include "http/request.h"

#include "base/list.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define BLANKS " \t"

void http_request_release(struct http_request *request) {
    buffer_release(&request->head);
    buffer_release(&request->body);
    free(request->headers);
    *request = (struct http_request){0};
}

bool http_is_token(const char *text) {
    const char *at = text;
    while (isalnum((unsigned char)*at) || (*at != '\0' && strchr("-_.!#$%&'*+^`|~", *at) != NULL))
        at++;
    return at > text && *at == '\0';
}

/* Counts the lines of a head; 0 if it holds a control character or half a line ending. */
static size_t count_lines(const char *head, size_t length) {
    size_t lines = 0;
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)head[i];
        if (byte == '\r' && i + 1 < length && head[i + 1] == '\n') {
            lines++;
            i++;
        } else if ((byte < ' ' && byte != '\t') || byte == 0x7F) {
            return 0;
        }
    }
    return lines;
}

static char *take_line(char **rest) {
    char *line = strsep(rest, "\r");
    (*rest)++;
    return line;
}

static bool parse_target(struct http_request *request, char *target, struct http_reply *refusal) {
    char *query = target;
    strsep(&query, "?");
    request->query = query != NULL ? query : "";
    request->path = target;
    if (strncasecmp(target, "http://", 7) == 0 || strncasecmp(target, "https://", 8) == 0) {
        const char *path = strchr(strchr(target, '/') + 2, '/');
        request->path = path != NULL ? path : "/";
    }
    return *request->path == '/' || text_is(target, "*") ||
           http_refuse(refusal, 400, "the request's target is not a path");
}

static bool parse_request_line(struct http_request *request, char *line,
                               struct http_reply *refusal) {
    const bool has_tab = strchr(line, '\t') != NULL;
    const char *method = strsep(&line, " ");
    char *target = strsep(&line, " ");
    const char *version = line;
    if (has_tab || version == NULL || !http_is_token(method) || !text_starts(version, "HTTP/") ||
        strlen(version) != strlen("HTTP/1.1"))
        return http_refuse(refusal, 400, "the first line is not METHOD PATH HTTP/1.1");
    request->method = method;
    request->is_version_1_0 = text_is(version, "HTTP/1.0");
    if (!request->is_version_1_0 && !text_is(version, "HTTP/1.1"))
        return http_refuse(refusal, 505, "only HTTP/1.1 and HTTP/1.0 are spoken here");
    return parse_target(request, target, refusal);
}

static bool parse_header(struct http_request *request, char *line, struct http_reply *refusal) {
    char *value = line;
    char *name = strsep(&value, ":");
    if (value == NULL || !http_is_token(name))
        return http_refuse(refusal, 400, "header %zu is not NAME: VALUE on one line",
                           request->header_count + 1);
    text_lower(name);
    value += strspn(value, BLANKS);
    for (char *end = value + strlen(value); end > value && isblank((unsigned char)end[-1]);)
        *--end = '\0';
    request->headers[request->header_count++] = (struct http_header){name, value};
    return true;
}

static size_t http_header_count(const struct http_request *request, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < request->header_count; i++)
        count += strcasecmp(request->headers[i].name, name) == 0;
    return count;
}

static bool check_single_headers(const struct http_request *request, struct http_reply *refusal) {
    static const char *const singles[] = {"Host", "Content-Length", "Transfer-Encoding",
                                          "Authorization"};
    for (size_t i = 0; i < COUNT(singles); i++) {
        if (http_header_count(request, singles[i]) > 1)
            return http_refuse(refusal, 400, "there is more than one %s header", singles[i]);
    }
    return request->is_version_1_0 || http_header(request, "host") != NULL ||
           http_refuse(refusal, 400, "HTTP/1.1 needs a Host header");
}

bool http_request_parse(struct http_request *request, const char *head, size_t length,
                        struct http_reply *refusal) {
    const size_t lines = count_lines(head, length);
    if (lines == 0)
        return http_refuse(refusal, 400,
                           "the headers hold a control character, or a line not ended by CRLF");
    buffer_add(&request->head, head, length);
    request->headers = xalloc(lines, sizeof *request->headers);
    char *rest = request->head.data;
    if (!parse_request_line(request, take_line(&rest), refusal))
        return false;
    for (char *line; *(line = take_line(&rest)) != '\0';) {
        if (!parse_header(request, line, refusal))
            return false;
    }
    return check_single_headers(request, refusal);
}

const char *http_header(const struct http_request *request, const char *name) {
    for (size_t i = 0; i < request->header_count; i++) {
        if (strcasecmp(request->headers[i].name, name) == 0)
            return request->headers[i].value;
    }
    return NULL;
}

static bool asks_for(const struct http_request *request, const char *option) {
    const char *value = http_header(request, "connection");
    AUTO_LIST options = {0};
    list_split(&options, value != NULL ? value : "", ",");
    for (size_t i = 0; i < options.count; i++) {
        if (strcasecmp(options.items[i], option) == 0)
            return true;
    }
    return false;
}

bool http_request_keeps_alive(const struct http_request *request) {
    return request->is_version_1_0 ? asks_for(request, "keep-alive") : !asks_for(request, "close");
}
