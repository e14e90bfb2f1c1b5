/* Finds the items that annotators added, and tells those that stand from those that were withdrawn. */
#include "assay/store/additions.h"

#include "db.h"

#include <stdlib.h>

#define NAMES_ADDITION " name >= '" ADDITION_ID_PREFIX "' AND name < '" ADDITION_ID_PREFIX "g' "
#define ADDS(v) " instr(" v ".body, '\"" FIELD_ADDED "\":true') AND" VISIBLE(v)

/* Those with an adder's verdict that was removed, and with it the index of what it replaced. Such an item
 * stays only if that adder stood by it and somebody else has labelled it. */
static void add_orphans(Store *store, Arena *arena, AddedRows *rows) {
    /* clang-format off */
    static const char sql[] =
        "SELECT item.id, max(NOT EXISTS (SELECT 1 FROM verdict later, json_each(later.body, '$.replaces') old"
        "  WHERE later.item IN (item.id, -item.id) AND old.value = json_extract(v.body, '$.id') AND" VISIBLE("later") "))"
        " AND EXISTS (SELECT 1 FROM verdict other WHERE other.item = item.id AND other.origin != ?1"
        "  AND other.value IS NOT NULL AND NOT " REPLACED("other") " AND" VISIBLE("other") ")"
        " FROM item CROSS JOIN verdict v ON v.item = -item.id WHERE" NAMES_ADDITION "AND" ADDS("v")
        " AND item.id NOT IN (SELECT item FROM removed_item) GROUP BY name, item.id";
    /* clang-format on */
    IntList standing = {0}, withdrawn = {0};
    sqlite3_stmt *found = db_query(store, sql, VALUES(INT(ORIGIN_MACHINE)));
    while (db_next(store, found)) {
        const int64_t row = sqlite3_column_int64(found, 0);
        if (added_rows_contain(&rows->standing, row))
            continue;
        if (sqlite3_column_int(found, 1))
            LIST_PUSH(arena, &standing, row);
        else if (!added_rows_contain(&rows->withdrawn, row))
            LIST_PUSH(arena, &withdrawn, row);
    }
    LIST_SORT(&standing, integer_compare);
    for (size_t i = 0; i < rows->withdrawn.count; i++)
        if (!added_rows_contain(&standing, rows->withdrawn.items[i]))
            LIST_PUSH(arena, &withdrawn, rows->withdrawn.items[i]);
    for (size_t i = 0; i < rows->standing.count; i++)
        LIST_PUSH(arena, &standing, rows->standing.items[i]);
    LIST_SORT(&standing, integer_compare);
    LIST_SORT(&withdrawn, integer_compare);
    *rows = (AddedRows){standing, withdrawn};
}

bool store_list_additions(Store *store, Arena *arena, const char *person, AddedRows *rows, Error *error) {
    /* clang-format off */
    static const char sql[] =
        "SELECT item.id, max(NOT " REPLACED("v") ") FROM item CROSS JOIN verdict v ON v.item = item.id"
        " WHERE" NAMES_ADDITION "AND (?1 IS NULL OR rater = ?1) AND" ADDS("v")
        "GROUP BY name, item.id";
    /* clang-format on */
    *rows = (AddedRows){0};
    sqlite3_stmt *found = db_query(store, sql, VALUES(TEXT(person)));
    while (db_next(store, found)) {
        IntList *list = sqlite3_column_int(found, 1) ? &rows->standing : &rows->withdrawn;
        LIST_PUSH(arena, list, sqlite3_column_int64(found, 0));
    }
    LIST_SORT(&rows->standing, integer_compare);
    LIST_SORT(&rows->withdrawn, integer_compare);
    if (!person)
        add_orphans(store, arena, rows);
    return db_check(store, error);
}

bool added_rows_contain(const IntList *rows, int64_t row) {
    return rows->count && bsearch(&row, rows->items, rows->count, sizeof row, integer_compare);
}
