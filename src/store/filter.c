/* Runs a query over one window of rows at a time. Each leaf marks its matches and the tree combines the
 * marks, so no SQL is ever built from a user's text, and no read outlasts a few milliseconds. */
#include "terms.h"

#include <string.h>

enum { SMALLEST_WINDOW = 256, LARGEST_WINDOW = 1 << 16 };
static const double STEP_SECONDS = 0.001;

typedef struct Node {
    QueryKind kind;
    LIST(const struct Node *) children;
    Term *term;
    bool is_slow;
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
    if (query->kind != QUERY_AND && query->kind != QUERY_OR && query->kind != QUERY_NOT) {
        node->term = term_prepare(store, arena, query, scope, error);
        node->is_slow = node->term && term_is_slow(node->term);
        return node->term ? node : NULL;
    }
    for (size_t i = 0; i < query->children.count; i++) {
        const Node *child = build(store, arena, query->children.items[i], scope, error);
        if (!child)
            return NULL;
        LIST_PUSH(arena, &node->children, child);
        node->is_slow |= child->is_slow;
    }
    /* The quick ones go first, since they may leave the others little to do. */
    const Node **children = node->children.items;
    for (size_t i = 0, quick = 0; i < node->children.count; i++) {
        const Node *child = children[i];
        if (child->is_slow)
            continue;
        children[i] = children[quick];
        children[quick++] = child;
    }
    return node;
}

Filter *filter_open(Store *store, Arena *arena, const Query *query, const FilterScope *scope, Error *error) {
    Filter *filter = ARENA_NEW(arena, Filter, 1);
    backlog_write(store);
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
        /* What has failed one condition need not be put to the next. */
        bool *first = node->kind == QUERY_AND ? memchr(marks, true, window->size) : marks;
        if (!first)
            break;
        const bool *last =
            node->kind == QUERY_AND ? memrchr(marks, true, window->size) : marks + window->size - 1;
        const Window part = {window->first_row + (first - marks), (size_t)(last - first) + 1};
        Arena inner = {0};
        const bool *other = evaluate(store, &inner, node->children.items[i], &part);
        for (size_t j = 0; j < part.size; j++)
            first[j] = node->kind == QUERY_AND  ? first[j] && other[j]
                       : node->kind == QUERY_OR ? first[j] || other[j]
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
    filter->done_row = first_row + (int64_t)size - 1;
    const Window window = {first_row, size};
    const bool *marks = evaluate(store, &scratch, filter->root, &window);
    const int64_t *sources = memchr(marks, true, size) ? window_sources(store, &scratch, &window) : NULL;
    for (size_t i = 0; sources && i < size; i++)
        if (marks[i] && sources[i] >= 0)
            LIST_PUSH(arena, rows, first_row + (int64_t)i);
    arena_free(&scratch);
}

/* One unready term after another takes a slice. */
static bool advance(Store *store, const Node *node) {
    bool is_ready = !node->term || term_advance(store, node->term);
    for (size_t i = 0; is_ready && i < node->children.count; i++)
        is_ready = advance(store, node->children.items[i]);
    return is_ready;
}

bool filter_step(Filter *filter, Arena *arena, IntList *rows, Error *error) {
    const double started_seconds = clock_seconds();
    /* The first window does not wait for slow preparations, so that there is something to show. */
    if (!filter_is_done(filter) && (advance(filter->store, filter->root) || filter->done_row == 0))
        scan_window(filter, arena, rows);
    const size_t next_size =
        clock_seconds() - started_seconds < STEP_SECONDS ? filter->window_size * 2 : filter->window_size / 2;
    filter->window_size = CLAMP(next_size, (size_t)SMALLEST_WINDOW, (size_t)LARGEST_WINDOW);
    return db_check(filter->store, error);
}

bool filter_is_done(const Filter *filter) {
    return filter->done_row >= filter->last_row;
}
