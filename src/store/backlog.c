/* A batch's entries for the indexes of words and fields, which wait here to be written in bulk.
 *
 * FTS5 gathers tokens in a hash table. Fed one text at a time between other statements, it finds that table
 * gone from the processor's cache, and takes more than twice as long. */
#include "db.h"

/* More is quicker, but where others have the study open, their saves wait for it at the slice's commit. */
enum { MOST_TOKEN_BYTES = 256 * 1024, MOST_LONE_TOKEN_BYTES = 2048 * 1024 };

static void write_tokens(Store *store, SearchTable table) {
    static const char *const inserts[SEARCH_TABLE_COUNT] = {
        [SEARCH_ITEMS] = "INSERT INTO item_search (rowid, tokens) VALUES (?1, ?2)",
        [SEARCH_SOURCES] = "INSERT INTO source_search (rowid, tokens) VALUES (?1, ?2)"};
    TokenBacklog *waiting = &store->backlog.tokens[table];
    for (size_t i = 0; i < waiting->texts.count; i++)
        db_run(store, inserts[table],
               VALUES(INT(waiting->texts.items[i].row), TEXT(waiting->texts.items[i].tokens)));
    arena_clear(&waiting->arena);
    *waiting = (TokenBacklog){.arena = waiting->arena};
}

void backlog_add_tokens(Store *store, SearchTable table, int64_t row, const Buffer *tokens) {
    TokenBacklog *waiting = &store->backlog.tokens[table];
    LIST_PUSH(&waiting->arena, &waiting->texts,
              (WaitingText){row, arena_copy(&waiting->arena, tokens->data, tokens->size)});
    waiting->size += tokens->size;
    if (waiting->size > (store->is_alone ? MOST_LONE_TOKEN_BYTES : MOST_TOKEN_BYTES))
        write_tokens(store, table);
}

void backlog_add_facet(Store *store, int64_t facet, int64_t row) {
    Backlog *backlog = &store->backlog;
    const size_t number = map_number(&backlog->arena, &backlog->facet_numbers, &facet, sizeof facet);
    if (number == backlog->facets.count)
        LIST_PUSH(&backlog->arena, &backlog->facets, (WaitingFacet){.facet = facet});
    LIST_PUSH(&backlog->arena, &backlog->facets.items[number].rows, row);
}

static void write_facet(Store *store, const WaitingFacet *waiting) {
#define FOUR_ROWS "(?1, ?), (?1, ?), (?1, ?), (?1, ?)"
    static const char insert_run[] =
        "INSERT OR IGNORE INTO item_facet VALUES " FOUR_ROWS "," FOUR_ROWS "," FOUR_ROWS "," FOUR_ROWS;
    enum { RUN = 16 };
    const IntList *rows = &waiting->rows;
    Value values[1 + RUN] = {INT(waiting->facet)};
    for (size_t done = 0, count; done < rows->count; done += count) {
        count = rows->count - done >= RUN ? RUN : 1;
        for (size_t i = 0; i < count; i++)
            values[1 + i] = INT(rows->items[done + i]);
        db_run(store, count == RUN ? insert_run : "INSERT OR IGNORE INTO item_facet VALUES (?1, ?2)", values,
               1 + count);
    }
}

void backlog_write(Store *store) {
    for (SearchTable table = 0; table < SEARCH_TABLE_COUNT; table++)
        write_tokens(store, table);
    for (size_t i = 0; i < store->backlog.facets.count; i++)
        write_facet(store, &store->backlog.facets.items[i]);
    backlog_drop(store);
}

void backlog_drop(Store *store) {
    for (SearchTable table = 0; table < SEARCH_TABLE_COUNT; table++)
        arena_free(&store->backlog.tokens[table].arena);
    arena_free(&store->backlog.arena);
    store->backlog = (Backlog){0};
}
