/* Counts items by a field's values, a few thousand index entries at a time. */
#include "assay/base/sort.h"
#include "assay/store/filter/filter.h"
#include "assay/store/tags.h"
#include "store/memberships.h"
#include "tag_search.h"

#include <string.h>
#include <strings.h>

enum { ENTRIES_AT_A_TIME = 4096, ITEMS_AT_A_TIME = 256 };

/* Gives the next ?6 entries (value, facet, item) of the field ?1 after ?2, ?3, ?4, up to the item ?5. */
static const char listing[] =
    "SELECT value, f.id, item FROM facet f CROSS JOIN item_facet ON facet = f.id"
    " WHERE field = ?1 AND value >= ?2 COLLATE NOCASE AND (value > ?2 COLLATE NOCASE OR f.id >= ?3)"
    " AND item > iif(f.id = ?3, ?4, 0) AND item <= ?5 ORDER BY value COLLATE NOCASE, f.id, item LIMIT ?6";

typedef struct {
    Store *store;
    Arena *arena, scratch;
    const char *field;
    bool *is_wanted; /* [last_row + 1] */
    int64_t last_row;
    size_t *counted_under; /* [last_row + 1]: one more than the number of the value that last counted it */
    Map numbers;           /* of the values in `counts` */
    ValueCounts *counts;
} Counting;

static void count_value(Counting *counting, Arena *arena, int64_t row, const char *value) {
    const char *key = field_value_key(arena, counting->field, value);
    const size_t number = map_number(&counting->scratch, &counting->numbers, key, strlen(key));
    if (number == counting->counts->count)
        LIST_PUSH(counting->arena, counting->counts, (ValueCount){arena_string(counting->arena, value), 0});
    counting->counts->items[number].count += counting->counted_under[row] != number + 1;
    counting->counted_under[row] = number + 1;
}

static int compare_folded(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* The index of fields knows only an item's first membership, so those with several are read and set aside. */
static bool count_shared_items(Counting *counting, const Filter *filter, const Progress *progress,
                               Error *error) {
    Store *store = counting->store;
    Arena arena = {0};
    bool ok = true;
    int64_t row = 0;
    for (size_t read = 1; ok; read++, arena_clear(&arena)) {
        row = db_integer(store, "SELECT item FROM membership WHERE item > ?1 AND item <= ?2 ORDER BY item",
                         VALUES(INT(row), INT(counting->last_row)));
        if (row == 0)
            break;
        Item item;
        if (counting->is_wanted[row] &&
            (ok = filter_get_item(store, filter, &arena, row, ITEM_BRIEF, &item, error))) {
            StringList values = item_field_values(&arena, &item, counting->field);
            LIST_SORT(&values, compare_folded);
            for (size_t i = 0; i < values.count; i++)
                count_value(counting, &arena, row, facet_value(&arena, values.items[i]));
        }
        counting->is_wanted[row] = false;
        ok = ok && (read % ITEMS_AT_A_TIME != 0 || progress_advance(progress, "Counting", 0, 0, error));
    }
    arena_free(&arena);
    return ok;
}

static bool count_entries(Counting *counting, const Progress *progress, Error *error) {
    Store *store = counting->store;
    const char *last_value = "";
    int64_t facet = 0, row = 0;
    for (int read = ENTRIES_AT_A_TIME; read == ENTRIES_AT_A_TIME;) {
        Arena keys = {0};
        sqlite3_stmt *entry = db_query(store, listing,
                                       VALUES(TEXT(counting->field), TEXT(last_value), INT(facet), INT(row),
                                              INT(counting->last_row), INT(ENTRIES_AT_A_TIME)));
        for (read = 0; db_next(store, entry);) {
            const char *value = (const char *)sqlite3_column_text(entry, 0);
            row = sqlite3_column_int64(entry, 2);
            if (value && row > 0 && row <= counting->last_row && counting->is_wanted[row])
                count_value(counting, &keys, row, value);
            if (++read == ENTRIES_AT_A_TIME) {
                last_value = arena_string(&counting->scratch, value);
                facet = sqlite3_column_int64(entry, 1);
            }
        }
        arena_free(&keys);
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

bool store_count_values(Store *store, Arena *arena, const char *field, const Filter *filter,
                        const IntList *rows, const Progress *progress, ValueCounts *counts, Error *error) {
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
    counting.counted_under = ARENA_NEW(&counting.scratch, size_t, (size_t)counting.last_row + 1);
    const bool ok =
        store_field_is_tags(store, field)
            ? tags_count(store, arena, counting.is_wanted, counting.last_row, progress, counts, error)
            : count_shared_items(&counting, filter, progress, error) &&
                  count_entries(&counting, progress, error);
    if (ok)
        sort_with_progress(counts->items, counts->count, sizeof(ValueCount), compare_counts, progress);
    arena_free(&counting.scratch);
    return ok;
}
