/* Runs a query over one window of rows at a time. Each leaf marks its matches and the tree combines the
 * marks, so no SQL is ever built from a user's text, and no read outlasts a few milliseconds. */
#include "terms.h"

#include <string.h>

enum { SMALLEST_WINDOW = 256, LARGEST_WINDOW = 1 << 16 };
static const double STEP_SECONDS = 0.004;

typedef struct Node {
    QueryKind kind;
    LIST(const struct Node *) children;
    const Term *term;
} Node;

struct Filter {
    Store *store;
    const Node *root;
    int64_t done_row, last_row;
    size_t window_size;
};

static const Node *build(Store *store, Arena *arena, const Query *query, const FilterScope *scope,
                         Error *error) {
    Node *node = ARENA_NEW(arena, Node, 1);
    node->kind = query->kind;
    if (query->kind != QUERY_AND && query->kind != QUERY_OR && query->kind != QUERY_NOT)
        return (node->term = term_prepare(store, arena, query, scope, error)) ? node : NULL;
    for (size_t i = 0; i < query->children.count; i++) {
        const Node *child = build(store, arena, query->children.items[i], scope, error);
        if (!child)
            return NULL;
        LIST_PUSH(arena, &node->children, child);
    }
    return node;
}

Filter *filter_open(Store *store, Arena *arena, const Query *query, const FilterScope *scope, Error *error) {
    Filter *filter = ARENA_NEW(arena, Filter, 1);
    /* A hidden batch holds the last rows, and no others. */
    const int64_t last_row =
        db_integer(store,
                   "SELECT max(id) FROM item WHERE id < coalesce((SELECT first_item FROM batch"
                   " WHERE id != own_batch()), 1 << 62)",
                   NO_VALUES);
    *filter = (Filter){.store = store, .last_row = last_row, .window_size = SMALLEST_WINDOW};
    return db_check(store, error) && (filter->root = build(store, arena, query, scope, error)) ? filter
                                                                                               : NULL;
}

static bool *evaluate(Store *store, Arena *arena, const Node *node, const Window *window) {
    bool *marks = ARENA_NEW(arena, bool, window->size);
    if (node->term)
        term_mark(store, node->term, window, marks);
    else if (node->kind == QUERY_AND)
        memset(marks, true, window->size);
    for (size_t i = 0; i < node->children.count; i++) {
        if (node->kind == QUERY_AND && !memchr(marks, true, window->size))
            break;
        Arena inner = {0};
        const bool *other = evaluate(store, &inner, node->children.items[i], window);
        for (size_t j = 0; j < window->size; j++)
            marks[j] = node->kind == QUERY_AND  ? marks[j] && other[j]
                       : node->kind == QUERY_OR ? marks[j] || other[j]
                                                : !other[j];
        arena_free(&inner);
    }
    return marks;
}

static void scan_window(Filter *filter, Arena *arena, IntList *rows) {
    Store *store = filter->store;
    /* Abandoned batches leave gaps in the numbers. */
    const int64_t first_row =
        db_integer(store, "SELECT min(id) FROM item WHERE id > ?1", VALUES(INT(filter->done_row)));
    if (first_row <= filter->done_row || first_row > filter->last_row) {
        filter->done_row = filter->last_row;
        return;
    }
    Arena scratch = {0};
    const size_t size = MIN(filter->window_size, (size_t)(filter->last_row - first_row + 1));
    int64_t *sources = ARENA_NEW(&scratch, int64_t, size);
    bool *exists = ARENA_NEW(&scratch, bool, size);
    filter->done_row = first_row + (int64_t)size - 1;
    sqlite3_stmt *found = db_query(store, "SELECT id, source FROM item WHERE id BETWEEN ?1 AND ?2",
                                   VALUES(INT(first_row), INT(filter->done_row)));
    while (db_next(store, found)) {
        const size_t index = MIN((size_t)(sqlite3_column_int64(found, 0) - first_row), size - 1);
        exists[index] = true;
        sources[index] = sqlite3_column_int64(found, 1);
    }
    const bool *marks = evaluate(store, &scratch, filter->root, &(Window){first_row, size, sources});
    for (size_t i = 0; i < size; i++)
        if (exists[i] && marks[i])
            LIST_PUSH(arena, rows, first_row + (int64_t)i);
    arena_free(&scratch);
}

bool filter_step(Filter *filter, Arena *arena, IntList *rows, Error *error) {
    const double started_seconds = clock_seconds();
    if (!filter_is_done(filter))
        scan_window(filter, arena, rows);
    const size_t next_size =
        clock_seconds() - started_seconds < STEP_SECONDS ? filter->window_size * 2 : filter->window_size / 2;
    filter->window_size = CLAMP(next_size, (size_t)SMALLEST_WINDOW, (size_t)LARGEST_WINDOW);
    return db_check(filter->store, error);
}

bool filter_is_done(const Filter *filter) {
    return filter->done_row >= filter->last_row;
}
