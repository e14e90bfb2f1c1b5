/* Which rows of a window are items, and their sources. Items never change, so each row is read only once. */
#include "terms.h"

#include <string.h>

/* In the store's list, where a source is its number plus one. */
enum { UNREAD = 0, NO_ITEM = -1 };

/* Row numbers are dense unless batches were abandoned or the file was edited. */
enum { MOST_KEPT_ROWS = 1 << 24 };

static void read_rows(Store *store, const RowWindow *window, int64_t *entries) {
    for (size_t i = 0; i < window->size; i++)
        entries[i] = NO_ITEM;
    sqlite3_stmt *found = db_query(store, "SELECT id, source FROM item WHERE id BETWEEN ?1 AND ?2",
                                   VALUES(INT(window->first_row), INT(window_last_row(window))));
    while (db_next(store, found)) {
        const size_t index =
            MIN((size_t)(sqlite3_column_int64(found, 0) - window->first_row), window->size - 1);
        const int64_t source = sqlite3_column_int64(found, 1);
        entries[index] = CLAMP(source, 0, INT64_MAX - 1) + 1;
    }
}

static int64_t *kept_entries(Store *store, const RowWindow *window) {
    const size_t end = (size_t)window->first_row + window->size;
    if (end > store->row_source_count) {
        const size_t count = MAX(end, MIN(2 * store->row_source_count, (size_t)MOST_KEPT_ROWS));
        store->row_sources = memory_resize(store->row_sources, count, sizeof(int64_t));
        memset(store->row_sources + store->row_source_count, 0,
               (count - store->row_source_count) * sizeof(int64_t));
        store->row_source_count = count;
    }
    return store->row_sources + window->first_row;
}

const int64_t *window_sources(Store *store, Arena *arena, const RowWindow *window) {
    /* A batch's own rows may yet be taken back. */
    const bool is_kept = !store->batch && window->first_row < MOST_KEPT_ROWS - (int64_t)window->size;
    int64_t *kept = is_kept ? kept_entries(store, window) : NULL;
    int64_t *sources = ARENA_NEW(arena, int64_t, window->size);
    bool is_whole = kept != NULL;
    for (size_t i = 0; is_whole && i < window->size; i++)
        is_whole = (sources[i] = kept[i]) != UNREAD;
    if (!is_whole)
        read_rows(store, window, sources);
    if (!is_whole && kept && !store->has_failed)
        memcpy(kept, sources, window->size * sizeof *sources);
    for (size_t i = 0; i < window->size; i++)
        sources[i] -= sources[i] != NO_ITEM;
    /* Removals can be undone, so they are asked for each time. */
    sqlite3_stmt *removed = db_query(store, "SELECT item FROM removed_item WHERE item BETWEEN ?1 AND ?2",
                                     VALUES(INT(window->first_row), INT(window_last_row(window))));
    while (db_next(store, removed))
        sources[MIN((size_t)(sqlite3_column_int64(removed, 0) - window->first_row), window->size - 1)] =
            NO_ITEM;
    return sources;
}

void window_mark_found(Store *store, const RowWindow *window, sqlite3_stmt *found, bool *marks) {
    while (db_next(store, found)) {
        const uint64_t index = (uint64_t)sqlite3_column_int64(found, 0) - (uint64_t)window->first_row;
        if (index < window->size)
            marks[index] = true;
    }
}
