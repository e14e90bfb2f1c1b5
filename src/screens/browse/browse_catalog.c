/* The study's fields and raters as the list needs them: for its columns, its menus and completion. */
#include "assay/base/strings.h"
#include "assay/store/tags.h"
#include "assay/tasks/tasks.h"
#include "assay/text/display.h"
#include "browse.h"

#include <string.h>

enum { WIDEST_VALUE_COL = 28, MOST_COMPLETIONS = 500 };

static int merit_of(const CatalogField *field, const StringList *values) {
    static const char *const usual[] = {"task_type", "task", "type", "model", "lang", "set", "kind"};
    if (values->count < 2 || values->count > FEW_VALUES || field->width_col > WIDEST_VALUE_COL)
        return 0;
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (string_equal(field->name, usual[i]))
            return 10 * FEW_VALUES - (int)i;
    double number;
    return (int)values->count + (string_to_number(values->items[0], &number) ? 0 : FEW_VALUES);
}

static int compare_fields(const void *a, const void *b) {
    const CatalogField *first = a, *second = b;
    return first->merit != second->merit ? second->merit - first->merit : strcmp(first->name, second->name);
}

static bool load_fields(Catalog *catalog, Store *store, Error *error) {
    Arena *arena = &catalog->arena;
    StringList names = {0}, values;
    if (!store_list_fields(store, arena, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        if (!store_list_values(store, arena, names.items[i], FEW_VALUES + 1, &values, error))
            return false;
        if (!values.count || string_equal(names.items[i], "id"))
            continue;
        CatalogField field = {.name = names.items[i], .value_count = values.count};
        for (size_t j = 0; j < values.count; j++)
            field.width_col = MAX(field.width_col, text_width_col(values.items[j]));
        if (store_field_is_tags(store, field.name))
            catalog->tag_field = field.name;
        else
            field.merit = merit_of(&field, &values);
        LIST_PUSH(arena, &catalog->fields, field);
        if (string_equal(field.name, "kind") && values.count == 1)
            catalog->kind = values.items[0];
    }
    LIST_SORT(&catalog->fields, compare_fields);
    return true;
}

bool catalog_load(Catalog *catalog, const Workbench *bench, Error *error) {
    Catalog fresh = {0};
    if (!load_fields(&fresh, bench->store, error) ||
        !store_list_raters(bench->store, &fresh.arena, &fresh.all_raters, error)) {
        arena_free(&fresh.arena);
        return false;
    }
    for (int wants_ref = 1; wants_ref >= 0; wants_ref--)
        for (size_t i = 0; i < fresh.all_raters.count; i++) {
            const Rater *rater = &fresh.all_raters.items[i];
            const TaskType *type = task_type_find(rater->type);
            if (string_equal(rater->name, bench->ref) == wants_ref && !(type && type->list_parts))
                LIST_PUSH(&fresh.arena, &fresh.raters, *rater);
        }
    arena_free(&catalog->arena);
    *catalog = fresh;
    return true;
}

const char *catalog_count(const Catalog *catalog, Arena *arena, int64_t count) {
    if (string_equal(catalog->kind, "entity") && count != 1)
        return arena_printf(arena, "%s entities", string_count(arena, count));
    return string_counted(arena, count, string_or(catalog->kind, "item"));
}

static StringList complete_name(const Catalog *catalog, Arena *arena) {
    StringList names = query_keywords(arena), words = {0};
    LIST_PUSH(arena, &names, "id");
    for (size_t i = 0; i < catalog->fields.count; i++)
        if (catalog->fields.items[i].name != catalog->tag_field)
            LIST_PUSH(arena, &names, catalog->fields.items[i].name);
    for (size_t i = 0; i < names.count; i++)
        LIST_PUSH(arena, &words, arena_printf(arena, "%s:", names.items[i]));
    return words;
}

static StringList complete_value(const Catalog *catalog, Store *store, Arena *arena, const char *name) {
    const StringList keywords = query_keywords(arena);
    StringList values = {0}, words = {0};
    Error ignored;
    if (string_equal(name, "is"))
        values = strings_split(arena, "todo skipped flagged conflict", ' ');
    else if (string_equal(name, "tagged"))
        (void)store_list_tags(store, arena, &values, &ignored);
    else if (strings_contain(&keywords, name))
        values = raters_names(arena, &catalog->all_raters, NULL);
    else
        (void)store_list_values(store, arena, name, MOST_COMPLETIONS, &values, &ignored);
    for (size_t i = 0; i < values.count; i++)
        LIST_PUSH(arena, &words, query_quote(arena, values.items[i]));
    return words;
}

StringList catalog_complete(const Catalog *catalog, Store *store, Arena *arena, const char *word) {
    const char *name = word + strspn(word, "-("), *colon = strchr(name, ':'), *comma = strchr(name, ',');
    const char *open_part = !colon ? name : comma && string_starts(name, "disagree:") ? comma + 1 : colon + 1;
    const StringList words =
        colon ? complete_value(catalog, store, arena, arena_copy(arena, name, (size_t)(colon - name)))
              : complete_name(catalog, arena);
    for (size_t i = 0; i < words.count; i++)
        words.items[i] = arena_printf(arena, "%.*s%s", (int)(open_part - word), word, words.items[i]);
    return words;
}
