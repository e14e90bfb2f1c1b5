/* Resolves or stamps one name, a list of them, or those in a query. */
#include "naming.h"

#include "assay/base/strings.h"
#include "assay/core/query.h"

#include <string.h>

const char *naming_visit(Naming *naming, const char *subject, const char *name) {
    const Renames *renames = amendments_of(naming->amendments, subject);
    if (!name || !map_find_string(&renames->firsts, name))
        return name;
    const char *key = arena_printf(naming->arena, "%s:%s", subject, name);
    int32_t generation = 0;
    if (naming->stamp) {
        generation = renames_generation(renames, name);
        if (!json_get(naming->stamp, key))
            json_set(naming->stamp, key, cJSON_CreateNumber(generation));
        return name;
    }
    if (!json_integer(json_get(naming->written, key), 0, INT32_MAX - 2, &generation))
        generation = 0;
    const char *present = renames_resolve(renames, (WrittenName){name, generation});
    naming->has_changed |= !string_equal(present, name);
    return present;
}

const char *naming_keep(Naming *naming, const char *subject, const char *name) {
    return string_or(naming_visit(naming, subject, name), name);
}

void naming_visit_member(Naming *naming, const char *subject, cJSON *object, const char *key,
                         RemovedName removed) {
    const cJSON *member = json_get(object, key);
    const StringList names = json_strings(naming->arena, member);
    StringList present = {0};
    bool differs = false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = naming_visit(naming, subject, names.items[i]);
        if (!name && removed != REMOVED_GOES)
            name = removed == REMOVED_STAYS ? names.items[i] : RATER_REMOVED;
        differs |= !string_equal(name, names.items[i]);
        if (name)
            strings_add_unique(naming->arena, &present, name);
    }
    if (differs && present.count == 0)
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    else if (differs)
        cJSON_ReplaceItemInObjectCaseSensitive(
            object, key,
            cJSON_IsArray(member) ? cJSON_CreateStringArray(present.items, (int)present.count)
                                  : cJSON_CreateString(present.items[0]));
}

bool naming_finish(const Naming *naming, cJSON *object) {
    if (!naming->stamp) {
        cJSON_DeleteItemFromObjectCaseSensitive(object, AMEND_STAMP);
        return naming->has_changed || naming->written;
    }
    if (json_first(naming->stamp))
        json_set_copy(object, AMEND_STAMP, naming->stamp);
    return json_first(naming->stamp) != NULL;
}

/* --- Queries --- */

#define TERM_ENDS " \t\n()"

/* A query does not say which task it means, so the first that renames the label decides. */
static const char *visit_label(Naming *naming, const char *label) {
    const char *present = label;
    for (size_t i = 0; i < naming->amendments->count && string_equal(present, label); i++)
        if (naming->amendments->items[i].task)
            present = naming_keep(naming, naming->amendments->items[i].subject, label);
    return present;
}

/* Copies the word at *at, under its present name if it has a subject, and moves past it. */
static void copy_word(Naming *naming, const char *subject, const char *stops, const char **at, Buffer *text) {
    const char *start = *at, *end = start;
    Buffer word = {0};
    if (*start == '"') {
        for (end++; *end && *end != '"'; end++) {
            end += end[0] == '\\' && (end[1] == '"' || end[1] == '\\');
            buffer_add_byte(&word, *end);
        }
        end += *end == '"';
    } else {
        for (; *end && !strchr(stops, *end); end++)
            buffer_add_byte(&word, *end);
    }
    const char *name = buffer_finish(&word, naming->arena);
    const char *present = !subject || *end == '*'               ? name
                          : string_equal(subject, RENAME_LABEL) ? visit_label(naming, name)
                                                                : naming_keep(naming, subject, name);
    buffer_add_string(text, string_equal(present, name)
                                ? arena_copy(naming->arena, start, (size_t)(end - start))
                                : query_quote(naming->arena, present));
    *at = end;
}

const char *naming_visit_query(Naming *naming, const char *query) {
    static const struct {
        const char *start, *first, *stops, *second;
    } forms[] = {
        {"set:", RENAME_SET, TERM_ENDS, NULL},
        {"rater:", RENAME_RATER, TERM_ENDS, NULL},
        {"missed:", RENAME_RATER, TERM_ENDS, NULL},
        {"spurious:", RENAME_RATER, TERM_ENDS, NULL},
        {"score:", RENAME_RATER, "<=>" TERM_ENDS, NULL},
        {"spans:", RENAME_RATER, "<=>" TERM_ENDS, NULL},
        {"label:", RENAME_RATER, "=" TERM_ENDS, RENAME_LABEL},
        {"disagree:", RENAME_RATER, "," TERM_ENDS, RENAME_RATER},
    };
    Buffer text = {0};
    for (const char *at = query; *at;) {
        if (strchr("-" TERM_ENDS, *at)) {
            buffer_add_byte(&text, *at++);
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(forms); i++) {
            if (!string_starts(at, forms[i].start))
                continue;
            buffer_add_string(&text, forms[i].start);
            at += strlen(forms[i].start);
            copy_word(naming, forms[i].first, forms[i].stops, &at, &text);
            if (forms[i].second && *at == forms[i].stops[0]) {
                buffer_add_byte(&text, *at++);
                copy_word(naming, forms[i].second, TERM_ENDS, &at, &text);
            }
            break;
        }
        while (*at && !strchr(TERM_ENDS, *at))
            copy_word(naming, NULL, "\"" TERM_ENDS, &at, &text);
    }
    return buffer_finish(&text, naming->arena);
}
