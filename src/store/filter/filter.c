/* Runs a query over one window of rows at a time. Each leaf marks its matches and the tree combines the
 * marks, so no SQL is ever built from a user's text, and no read outlasts a few milliseconds. */
#include "terms.h"

#include "assay/base/strings.h"
#include "assay/store/additions.h"

#include <string.h>

enum { SMALLEST_WINDOW = 256, LARGEST_WINDOW = 1 << 16 };
static const double STEP_SECONDS = 0.001;

typedef struct Node {
    QueryKind kind;
    LIST(struct Node *) children;
    const Query *leaf;
    FilterTerm *term;
    size_t term_number;
    bool is_slow;
    bool asks_any_membership; /* and not the one in hand */
} Node;

struct Filter {
    Store *store;
    const Node *root;
    int64_t done_row, last_row;
    size_t window_size, term_count;
    bool tells_memberships_apart;
    AddedRows added;
};

/* The field that the node holds to one value or to some alternatives; else NULL. */
static const char *fixed_field(const Node *node) {
    if (node->term)
        return node->leaf->comparison == COMPARE_EQUAL && !node->leaf->is_prefix
                   ? term_membership_field(node->term)
                   : NULL;
    const bool has_alternatives =
        node->kind == QUERY_OR || (node->kind == QUERY_AND && node->children.count == 1);
    const char *field =
        has_alternatives && node->children.count ? fixed_field(node->children.items[0]) : NULL;
    for (size_t i = 1; field && i < node->children.count; i++)
        field = string_equal(field, fixed_field(node->children.items[i])) ? field : NULL;
    return field;
}

static Node *widened(Arena *arena, const Node *node) {
    Node *copy = ARENA_NEW(arena, Node, 1);
    *copy = (Node){.kind = node->kind,
                   .leaf = node->leaf,
                   .term = node->term,
                   .term_number = node->term_number,
                   .asks_any_membership = true};
    for (size_t i = 0; i < node->children.count; i++)
        LIST_PUSH(arena, &copy->children, widened(arena, node->children.items[i]));
    return copy;
}

/* No membership is in two sets, so `set:a set:b` and `set:a -set:b` must be about the whole item. The
 * memberships that count are then those that are asked for. */
static void widen_repeated_fields(Arena *arena, Node *all) {
    const size_t count = all->children.count;
    for (size_t i = 0; i < count; i++) {
        const char *field =
            all->children.items[i]->asks_any_membership ? NULL : fixed_field(all->children.items[i]);
        Node *asked = ARENA_NEW(arena, Node, 1);
        asked->kind = QUERY_OR;
        LIST_PUSH(arena, &asked->children, all->children.items[i]);
        bool is_repeated = false;
        for (size_t j = 0; field && j < count; j++) {
            Node *other = all->children.items[j];
            if (j == i || !string_equal(field, fixed_field(other->kind == QUERY_NOT ? other->children.items[0]
                                                                                    : other)))
                continue;
            if (other->kind != QUERY_NOT)
                LIST_PUSH(arena, &asked->children, other);
            all->children.items[j] = widened(arena, other);
            is_repeated = true;
        }
        if (is_repeated) {
            all->children.items[i] = widened(arena, all->children.items[i]);
            LIST_PUSH(arena, &all->children, asked);
        }
    }
}

static Node *build(Filter *filter, Arena *arena, const Query *query, const FilterScope *scope, Error *error) {
    Node *node = ARENA_NEW(arena, Node, 1);
    node->kind = query->kind;
    if (query->kind != QUERY_AND && query->kind != QUERY_OR && query->kind != QUERY_NOT) {
        if (!(node->term = term_prepare(filter->store, arena, query, scope, error)))
            return NULL;
        node->leaf = query;
        node->term_number = filter->term_count++;
        node->is_slow = term_is_slow(node->term);
        filter->tells_memberships_apart |= term_membership_field(node->term) != NULL;
        return node;
    }
    for (size_t i = 0; i < query->children.count; i++) {
        Node *child = build(filter, arena, query->children.items[i], scope, error);
        if (!child)
            return NULL;
        LIST_PUSH(arena, &node->children, child);
        node->is_slow |= child->is_slow;
    }
    if (node->kind == QUERY_AND)
        widen_repeated_fields(arena, node);
    /* The quick ones go first, since they may leave the others little to do. */
    Node **children = node->children.items;
    for (size_t i = 0, quick = 0; i < node->children.count; i++) {
        Node *child = children[i];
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
    if (!store_list_additions(store, arena, NULL, &filter->added, error))
        return NULL;
    return db_check(store, error) && (filter->root = build(filter, arena, query, scope, error)) ? filter
                                                                                                : NULL;
}

/* One unready term after another takes a slice. */
static TermState advance(Store *store, const Node *node) {
    TermState state = node->term ? term_advance(store, node->term) : TERM_READY;
    for (size_t i = 0; state != TERM_UNREADY && i < node->children.count; i++) {
        const TermState of_child = advance(store, node->children.items[i]);
        state = MIN(state, of_child);
    }
    return state;
}

static bool *evaluate(Store *store, Arena *arena, const Node *node, const RowWindow *window) {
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
        const RowWindow part = {window->first_row + (first - marks), (size_t)(last - first) + 1};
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

/* A window in which some items have several memberships, each of which is put to the query on its own. */
typedef struct {
    const Filter *filter;
    Arena *arena;
    RowWindow window;
    bool **marks;                       /* each term's, from when it is first asked */
    const MembershipEntry *memberships; /* of the item in hand */
    size_t membership_count;
} SharedWindow;

static SharedWindow shared_window(const Filter *filter, Arena *arena, RowWindow window) {
    return (SharedWindow){filter, arena, window, .marks = ARENA_NEW(arena, bool *, filter->term_count + 1)};
}

static bool holds(const SharedWindow *shared, const Node *node, const MembershipEntry *membership) {
    if (!node->term) {
        const bool sought = node->kind != QUERY_AND;
        for (size_t i = 0; i < node->children.count; i++)
            if (holds(shared, node->children.items[i], membership) == sought)
                return node->kind == QUERY_OR;
        return node->kind != QUERY_OR;
    }
    bool **marks = &shared->marks[node->term_number];
    if (!*marks)
        *marks = evaluate(shared->filter->store, shared->arena, node, &shared->window);
    const bool matches_first = (*marks)[membership->row - shared->window.first_row];
    for (size_t i = 0; node->asks_any_membership && i < shared->membership_count; i++)
        if (term_matches_membership(node->term, &shared->memberships[i], matches_first))
            return true;
    return term_matches_membership(node->term, membership, matches_first);
}

static const bool *mark_window(const Filter *filter, Arena *arena, const RowWindow *window) {
    const MembershipEntries entries =
        filter->tells_memberships_apart
            ? memberships_list(filter->store, arena, window->first_row, window_last_row(window))
            : (MembershipEntries){0};
    if (entries.count == 0)
        return evaluate(filter->store, arena, filter->root, window);
    SharedWindow shared = shared_window(filter, arena, *window);
    bool *marks = ARENA_NEW(arena, bool, window->size);
    for (size_t i = 0, next = 0; i < window->size; i++) {
        const MembershipEntry only = {.row = window->first_row + (int64_t)i};
        const size_t first = next;
        while (next < entries.count && entries.items[next].row == only.row)
            next++;
        shared.memberships = next > first ? &entries.items[first] : &only;
        shared.membership_count = MAX(next - first, 1);
        for (size_t j = 0; !marks[i] && j < shared.membership_count; j++)
            marks[i] = holds(&shared, filter->root, &shared.memberships[j]);
    }
    return marks;
}

MembershipEntries filter_list_memberships(Store *store, const Filter *filter, Arena *arena,
                                          const RowWindow *window) {
    const MembershipEntries entries =
        memberships_list(store, arena, window->first_row, window_last_row(window));
    if (entries.count == 0 || !filter || !filter->tells_memberships_apart)
        return entries;
    while (advance(store, filter->root) == TERM_UNREADY && !store->has_failed)
        continue;
    SharedWindow shared = shared_window(filter, arena, *window);
    MembershipEntries matching = {0};
    for (size_t first = 0, end = 0; first < entries.count; first = end) {
        while (end < entries.count && entries.items[end].row == entries.items[first].row)
            end++;
        shared.memberships = &entries.items[first];
        shared.membership_count = end - first;
        const size_t before = matching.count;
        for (size_t i = first; i < end; i++)
            if (holds(&shared, filter->root, &entries.items[i]))
                LIST_PUSH(arena, &matching, entries.items[i]);
        for (size_t i = matching.count == before ? first : end; i < end; i++)
            LIST_PUSH(arena, &matching, entries.items[i]);
    }
    return matching;
}

bool filter_get_item(Store *store, const Filter *filter, Arena *arena, int64_t row, ItemDetail detail,
                     Item *item, Error *error) {
    if (!items_get_stored(store, arena, row, detail, item, error))
        return false;
    if (item->others.count == 0)
        return true;
    const MembershipEntries entries = filter_list_memberships(store, filter, arena, &(RowWindow){row, 1});
    memberships_keep(arena, &entries, item);
    return db_check(store, error);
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
    const RowWindow window = {first_row, size};
    const bool *marks = mark_window(filter, &scratch, &window);
    const int64_t *sources = memchr(marks, true, size) ? window_sources(store, &scratch, &window) : NULL;
    for (size_t i = 0; sources && i < size; i++)
        if (marks[i] && !added_rows_contain(&filter->added.withdrawn, first_row + (int64_t)i) &&
            sources[i] >= 0)
            LIST_PUSH(arena, rows, first_row + (int64_t)i);
    arena_free(&scratch);
}

bool filter_step(Filter *filter, Arena *arena, IntList *rows, Error *error) {
    const double started_seconds = clock_seconds();
    const TermState state = filter_is_done(filter) ? TERM_UNREADY : advance(filter->store, filter->root);
    /* The first window does not wait for slow preparations, so that there is something to show. */
    if (state == TERM_READY || (state == TERM_SLOW && filter->done_row == 0))
        scan_window(filter, arena, rows);
    const bool was_quick = state == TERM_READY && clock_seconds() - started_seconds < STEP_SECONDS;
    const size_t next_size = was_quick ? filter->window_size * 2 : filter->window_size / 2;
    filter->window_size = CLAMP(next_size, (size_t)SMALLEST_WINDOW, (size_t)LARGEST_WINDOW);
    return db_check(filter->store, error);
}

bool filter_is_done(const Filter *filter) {
    return filter->done_row >= filter->last_row;
}
