/* Reads the cells of the tables that probe items are built from. */
#include "templates.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"

#include <ctype.h>
#include <string.h>

static bool is_same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " _-.:");
        b += strspn(b, " _-.:");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

const cJSON *cell_find(const cJSON *row, const char *key) {
    JSON_EACH(cell, cJSON_IsObject(row) ? row : NULL) {
        if (is_same_name(cell->string, key))
            return cell;
    }
    return NULL;
}

const char *cell_text(Arena *arena, const cJSON *row, const Options *options, const char *key) {
    const char *text = string_trim(arena, string_or(json_scalar(arena, cell_find(row, key)), ""));
    if (!*text)
        text = string_trim(arena, options_get(options, key, ""));
    return *text ? text : NULL;
}

StringList cell_list(Arena *arena, const cJSON *row, const Options *options, const char *key) {
    const cJSON *cell = cell_find(row, key);
    const char *text = string_or(cell_text(arena, row, options, key), "");
    /* Chinese and Arabic keyboards have semicolons of their own. */
    text = string_replace(arena, string_replace(arena, text, "；", ";"), "؛", ";");
    const StringList all = cJSON_IsArray(cell) ? json_strings(arena, cell) : strings_split(arena, text, ';');
    StringList distinct = {0};
    for (size_t i = 0; i < all.count; i++)
        if (*all.items[i])
            strings_add_unique(arena, &distinct, all.items[i]);
    return distinct;
}

const char *cell_template(Arena *arena, const cJSON *row, const Options *options, Error *error) {
    const char *template = cell_text(arena, row, options, "template");
    if (!template)
        error_format(error, ERROR_INPUT,
                     "there is no \"template\"; give --option 'template=Who is " TEMPLATE_GAP
                     "?', or a table with that column");
    else if (!strstr(template, TEMPLATE_GAP))
        error_format(error, ERROR_INPUT, "the template \"%s\" has no " TEMPLATE_GAP " to fill in", template);
    else
        return template;
    return NULL;
}

const char *cell_lang(const Building *building, const cJSON *row) {
    Arena *arena = building->arena;
    const char *tag = string_or(cell_text(arena, row, NULL, "lang"), cell_text(arena, row, NULL, "language"));
    if (!tag)
        return building->lang;
    /* "EN" and "en." would each be a language of its own in every report. A script or a region keeps its
     * case. */
    const size_t size = strcspn(tag, "-_.");
    return arena_printf(arena, "%s%.*s", text_fold(arena, tag, size), (int)strcspn(tag + size, "."),
                        tag + size);
}

void item_add_meta(Item *item, const Option *meta, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (meta[i].value)
            json_set(item->meta, meta[i].key, cJSON_CreateString(meta[i].value));
}
