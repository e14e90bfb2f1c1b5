/* The index of fields and their values: filling it, and naming its fields. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/store/filter/filter.h"
#include "assay/store/tags.h"
#include "store/amend/amending.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_VALUE_SIZE = 200, DEEPEST_KEY = 3 };

static const char *const own_fields[] = {"id", "set", "kind", "lang"};

static bool is_own_field(const char *field) {
    for (size_t i = 0; i < COUNT_OF(own_fields); i++)
        if (string_equal(field, own_fields[i]))
            return true;
    return false;
}

const char *facet_field(Arena *arena, const char *field) {
    return is_own_field(field) || string_starts(field, "meta.") ? field
                                                                : arena_printf(arena, "meta.%s", field);
}

const char *facet_value(Arena *arena, const char *value) {
    if (strnlen(value, LONGEST_VALUE_SIZE + 1) <= LONGEST_VALUE_SIZE)
        return value;
    return arena_printf(arena, "%.*s…%016" PRIx64, (int)utf8_valid_size(value, LONGEST_VALUE_SIZE), value,
                        hash_string(value, 0));
}

static int64_t find_or_add_facet(Store *store, const char *field, const char *value) {
    int64_t facet = db_integer(
        store, "SELECT id FROM facet WHERE field = ?1 AND value = ?2 COLLATE NOCASE AND value = ?2",
        VALUES(TEXT(field), TEXT(value)));
    /* One that is out of use comes back when the batch ends: see amend_facets. */
    if (!facet && amending_get(store) &&
        (facet = db_integer(
             store,
             "SELECT id FROM facet WHERE field = '-' || ?1 AND value = ?2 COLLATE NOCASE AND value = ?2",
             VALUES(TEXT(field), TEXT(value)))))
        store->amending->totals_are_stale = true;
    double number = 0;
    const bool is_number = string_to_number(value, &number);
    return facet ? facet
                 : db_insert(
                       store, "INSERT INTO facet (batch, field, value, number) VALUES (?1, ?2, ?3, ?4)",
                       VALUES(INT(store->batch), TEXT(field), TEXT(value), is_number ? REAL(number) : NONE));
}

static void add_value(Store *store, Arena *arena, IntList *facets, const char *field, const char *value) {
    if (!value)
        return;
    value = facet_value(arena, value);
    int64_t *facet = batch_recall(store, uid_add_string(uid_add_string((Uid){0}, field), value));
    if (!*facet)
        *facet = find_or_add_facet(store, field, value);
    LIST_PUSH(arena, facets, *facet);
}

static void add_members(Store *store, Arena *arena, IntList *facets, const char *prefix, const cJSON *object,
                        int depth) {
    JSON_EACH(member, object) {
        const char *field = arena_printf(arena, "%s.%s", prefix, member->string);
        const StringList values = json_strings(arena, member);
        for (size_t i = 0; i < values.count; i++)
            add_value(store, arena, facets, field, values.items[i]);
        if (cJSON_IsObject(member) && depth < DEEPEST_KEY)
            add_members(store, arena, facets, field, member, depth + 1);
    }
}

IntList facets_of_membership(Store *store, Arena *arena, const Membership *membership) {
    IntList facets = {0};
    add_value(store, arena, &facets, "set", membership->set);
    add_members(store, arena, &facets, "meta", membership->meta, 1);
    return facets;
}

IntList facets_of_item(Store *store, Arena *arena, const Item *item) {
    IntList facets = facets_of_membership(store, arena, &(Membership){.set = item->set, .meta = item->meta});
    add_value(store, arena, &facets, "kind", item_kind_name(item->kind));
    add_value(store, arena, &facets, "lang", item->lang);
    return facets;
}

void facets_add(Store *store, const Item *item) {
    Arena arena = {0};
    const IntList facets = facets_of_item(store, &arena, item);
    for (size_t i = 0; i < facets.count; i++)
        backlog_add_facet(store, facets.items[i], item->row);
    arena_free(&arena);
}

bool store_list_fields(Store *store, Arena *arena, StringList *fields, Error *error) {
    const StringList keywords = query_keywords(arena);
    for (size_t i = 0; i < COUNT_OF(own_fields); i++)
        LIST_PUSH(arena, fields, own_fields[i]);
    /* Jumps from field to field, without reading the values between. */
    for (const char *field = "meta"; field;) {
        sqlite3_stmt *next =
            db_query(store, "SELECT field FROM facet WHERE field > ?1 AND field < 'meta/' AND" VISIBLE(
                         "facet") "ORDER BY field LIMIT 1", VALUES(TEXT(field)));
        field = db_next(store, next) ? column_text(arena, next, 0) : NULL;
        sqlite3_reset(next);
        if (!field || !string_starts(field, "meta."))
            continue;
        const char *key = field + strlen("meta.");
        const bool is_taken =
            is_own_field(key) || strings_contain(&keywords, key) || string_starts(key, "meta.");
        LIST_PUSH(arena, fields, is_taken ? field : key);
    }
    if (store_has_tags(store))
        strings_add_unique(arena, fields, store_field_is_tags(store, "tag") ? "tag" : "tagged");
    return db_check(store, error);
}

bool store_check_field(Store *store, const char *field, Error *error) {
    Arena arena = {0};
    StringList fields = {0};
    const bool is_known = is_own_field(field) || store_field_is_tags(store, field) ||
                          db_integer(store, "SELECT 1 FROM facet WHERE field = ?1 AND" VISIBLE("facet"), VALUES(TEXT(facet_field(&arena, field))));
    if (!is_known && store_list_fields(store, &arena, &fields, error))
        strings_unknown(error, ERROR_FAILURE, "field",
                        field + (string_starts(field, "meta.") ? strlen("meta.") : 0), &fields);
    arena_free(&arena);
    return is_known;
}

bool store_list_values(Store *store, Arena *arena, const char *field, size_t most, StringList *values,
                       Error *error) {
    *values = (StringList){0};
    if (store_field_is_tags(store, field)) {
        const bool ok = store_list_tags(store, arena, values, error);
        values->count = MIN(values->count, most);
        LIST_SORT(values, string_compare);
        return ok;
    }
    sqlite3_stmt *found = db_query(store, "SELECT value FROM facet WHERE field = ?1 AND" VISIBLE(
                                       "facet") "ORDER BY value COLLATE NOCASE LIMIT ?2",
                                              VALUES(TEXT(facet_field(arena, field)), INT((int64_t)most)));
    while (db_next(store, found))
        LIST_PUSH(arena, values, string_or(column_text(arena, found, 0), ""));
    return db_check(store, error);
}
