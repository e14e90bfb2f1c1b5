/* Counts items by a field's values, a few thousand index entries at a time. */
#include "assay/base/sort.h"
#include "assay/store/filter.h"
#include "db.h"

#include <string.h>

enum { ENTRIES_AT_A_TIME = 4096 };

/* Each gives the next ?6 entries (value, facet, item) of the field ?1 after ?2, ?3, ?4, up to the item ?5. */
static const char *const listings[] = {
    "SELECT value, f.id, item FROM facet f CROSS JOIN item_facet ON facet = f.id"
    " WHERE field = ?1 AND value >= ?2 COLLATE NOCASE AND (value > ?2 COLLATE NOCASE OR f.id >= ?3)"
    " AND item > iif(f.id = ?3, ?4, 0) AND item <= ?5 ORDER BY value COLLATE NOCASE, f.id, item LIMIT ?6",
    "SELECT set_name, 0, item FROM other_set o WHERE ?1 = 'set' AND (item, set_name) > (?4, ?2)"
    " AND item <= ?5 AND" VISIBLE("o") "ORDER BY item, set_name LIMIT ?6",
};

typedef struct {
    Store *store;
    Arena *arena, scratch;
    const char *field;
    bool *is_wanted; /* [last_row + 1] */
    int64_t last_row;
    Map numbers; /* of the values in `counts` */
    ValueCounts *counts;
} Counting;

static void count_value(Counting *counting, const char *value) {
    const size_t number = map_number(&counting->scratch, &counting->numbers, value, strlen(value));
    if (number == counting->counts->count)
        LIST_PUSH(counting->arena, counting->counts, (ValueCount){arena_string(counting->arena, value), 0});
    counting->counts->items[number].count++;
}

static bool count_entries(Counting *counting, const char *listing, const Progress *progress, Error *error) {
    Store *store = counting->store;
    const char *last_value = "";
    int64_t facet = 0, row = 0;
    for (int read = ENTRIES_AT_A_TIME; read == ENTRIES_AT_A_TIME;) {
        sqlite3_stmt *entry = db_query(store, listing,
                                       VALUES(TEXT(counting->field), TEXT(last_value), INT(facet), INT(row),
                                              INT(counting->last_row), INT(ENTRIES_AT_A_TIME)));
        for (read = 0; db_next(store, entry);) {
            const char *value = (const char *)sqlite3_column_text(entry, 0);
            row = sqlite3_column_int64(entry, 2);
            if (value && counting->is_wanted[CLAMP(row, 0, counting->last_row)])
                count_value(counting, value);
            if (++read == ENTRIES_AT_A_TIME) {
                last_value = arena_string(&counting->scratch, value);
                facet = sqlite3_column_int64(entry, 1);
            }
        }
        if (!db_check(store, error) || !progress_advance(progress, "Counting", 0, 0, error))
            return false;
    }
    return true;
}

static int compare_counts(const void *a, const void *b) {
    const ValueCount *first = a, *second = b;
    return first->count != second->count ? (first->count > second->count ? -1 : 1)
                                         : strcmp(first->value, second->value);
}

bool store_count_values(Store *store, Arena *arena, const char *field, const IntList *rows,
                        const Progress *progress, ValueCounts *counts, Error *error) {
    if (!store_check_field(store, field, error))
        return false;
    backlog_write(store);
    *counts = (ValueCounts){0};
    Counting counting = {.store = store, .arena = arena, .counts = counts};
    counting.field = facet_field(&counting.scratch, field);
    for (size_t i = 0; i < rows->count; i++)
        counting.last_row = MAX(counting.last_row, rows->items[i]);
    counting.is_wanted = ARENA_NEW(&counting.scratch, bool, (size_t)counting.last_row + 1);
    for (size_t i = 0; i < rows->count; i++)
        counting.is_wanted[rows->items[i]] = true;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(listings); i++)
        ok = count_entries(&counting, listings[i], progress, error);
    if (ok)
        sort_with_progress(counts->items, counts->count, sizeof(ValueCount), compare_counts, progress);
    arena_free(&counting.scratch);
    return ok;
}
