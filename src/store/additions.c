/* Finds the items that annotators added, and tells those that stand from those that were withdrawn. */
#include "assay/store/additions.h"

#include "db.h"

#include <stdlib.h>

bool store_list_additions(Store *store, Arena *arena, const char *person, AddedRows *rows, Error *error) {
    /* clang-format off */
    static const char sql[] =
        "SELECT item.id, max(NOT " REPLACED("v") ") FROM item CROSS JOIN verdict v ON v.item = item.id"
        " WHERE name >= '" ADDITION_ID_PREFIX "' AND name < '" ADDITION_ID_PREFIX "g'"
        " AND (?1 IS NULL OR rater = ?1) AND instr(body, '\"" FIELD_ADDED "\":true') AND" VISIBLE("v")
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
    return db_check(store, error);
}

bool added_rows_contain(const IntList *rows, int64_t row) {
    return rows->count && bsearch(&row, rows->items, rows->count, sizeof row, integer_compare);
}
