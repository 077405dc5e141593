#include "base/list.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void list_release(struct list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct list){0};
}

void list_adopt(struct list *list, char *text) {
    /* The array doubles whenever the count is a power of two, so no capacity need be kept. */
    if ((list->count & (list->count - 1)) == 0)
        list->items = xresize(list->items, list->count * 2 + 2, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void list_add(struct list *list, const char *text) {
    list_adopt(list, xstrdup(text));
}

void list_add_part(struct list *list, const char *text, size_t length) {
    list_adopt(list, xstrndup(text, length));
}

void list_split(struct list *list, const char *text, const char *separators) {
    while (*text != '\0') {
        const size_t length = strcspn(text, separators);
        AUTO_FREE char *piece = xstrndup(text, length);
        const char *trimmed = text_trim(piece);
        if (*trimmed != '\0')
            list_add(list, trimmed);
        text += length + (text[length] != '\0');
    }
}

bool list_has(const struct list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return true;
    }
    return false;
}

static int compare_items(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void list_sort(struct list *list) {
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(char *), compare_items);
}

char *list_join(const struct list *list, const char *separator) {
    struct buffer joined = {0};
    for (size_t i = 0; i < list->count; i++)
        buffer_printf(&joined, "%s%s", i > 0 ? separator : "", list->items[i]);
    return buffer_detach(&joined);
}
