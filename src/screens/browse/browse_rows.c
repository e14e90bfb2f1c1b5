/* Finds, sorts and refreshes a list's rows, a few milliseconds at a time. */
#include "assay/base/strings.h"
#include "browse.h"

#include <stdlib.h>
#include <string.h>

/* A study that keeps changing gets at most this share of our time. */
static const double REFRESH_SHARE = 0.2;

static void search_free(Search *search) {
    arena_free(&search->arena);
    *search = (Search){0};
}

static bool search_open(const Browse *browse, const char *where, Search *search, Error *error) {
    const Workbench *bench = browse->bench;
    const Selection selection = {.where = where, .ref = bench->ref, .person = bench->person};
    search->filter = selection_open(bench->store, &search->arena, &selection, error);
    return search->filter != NULL;
}

static bool search_step(const Browse *browse, Search *search, Error *error) {
    IntList *found = &search->found;
    const IntList *within = browse->within;
    size_t kept = found->count;
    const bool ok = filter_step(search->filter, &search->arena, found, error);
    for (size_t i = kept; i < found->count; i++)
        if (!within || (within->count && bsearch(&found->items[i], within->items, within->count,
                                                 sizeof(int64_t), integer_compare)))
            found->items[kept++] = found->items[i];
    found->count = kept;
    search->is_complete = !ok || filter_is_done(search->filter);
    return ok;
}

static void stop_sorting(Browse *browse) {
    stepper_close(browse->sorter);
    browse->sorter = NULL;
    arena_free(&browse->sorting_arena);
    browse->sorting_arena = (Arena){0};
}

static void show_rows(Browse *browse, IntList rows) {
    ListedItems *listed = &browse->listed;
    size_t index = 0;
    if (listed->rows.count && rows.count && (browse->keeps_place || listed->index > 0)) {
        while (index < rows.count && rows.items[index] != listed->rows.items[listed->index])
            index++;
        index = index < rows.count ? index : MIN(listed->index, rows.count - 1);
        browse->listing.top += (int64_t)index - (int64_t)listed->index;
    }
    listed->rows = rows;
    listed->index = index;
    listed->is_complete = true;
    if (browse->next_search.filter) {
        search_free(&browse->search);
        browse->search = browse->next_search;
        listed->filter = browse->search.filter;
        browse->next_search = (Search){0};
        const double now = clock_seconds();
        browse->next_look_seconds = now + (now - browse->looked_seconds) / REFRESH_SHARE;
    }
    browse->must_sort = false;
}

static bool sort(void *context, const Progress *progress, Error *error) {
    Browse *browse = context;
    const Filter *filter = browse->next_search.filter ? browse->next_search.filter : browse->search.filter;
    return selection_sort(browse->bench->store, filter, &browse->sorting, browse->order, progress, error);
}

/* Shows the newest search's rows, once they are in order. */
static bool arrange_step(Browse *browse, Error *error) {
    const IntList found = browse->next_search.filter ? browse->next_search.found : browse->search.found;
    if (browse->order && !browse->sorter) {
        browse->sorting =
            (IntList){.items = ARENA_NEW(&browse->sorting_arena, int64_t, found.count), .count = found.count};
        if (found.count)
            memcpy(browse->sorting.items, found.items, found.count * sizeof *found.items);
        browse->sorter = stepper_open(sort, browse, error);
    }
    const bool ok =
        !browse->order || (browse->sorter && stepper_step(browse->sorter, LIST_SLICE_SECONDS, error));
    if (!ok)
        browse->order = NULL;
    if (browse->order && !stepper_is_done(browse->sorter))
        return true;
    show_rows(browse, browse->order ? browse->sorting : found);
    const Arena shown_before = browse->sorted_arena;
    browse->sorted_arena = browse->sorting_arena;
    browse->sorting_arena = shown_before;
    stop_sorting(browse);
    return ok;
}

bool rows_grow(void *list, Error *error) {
    Browse *browse = list;
    if (browse->search.is_complete)
        return true;
    const bool ok = search_step(browse, &browse->search, error);
    browse->listed.rows = browse->search.found;
    browse->listed.is_complete = browse->search.is_complete;
    return ok;
}

bool rows_work(Browse *browse, Error *error) {
    if (!browse->search.is_complete)
        return rows_grow(browse, error);
    if (browse->next_search.filter && !browse->next_search.is_complete)
        return search_step(browse, &browse->next_search, error);
    return rows_are_settled(browse) || arrange_step(browse, error);
}

bool rows_are_settled(const Browse *browse) {
    return browse->search.is_complete && !browse->next_search.filter && !browse->must_sort;
}

/* A short list is finished before it is drawn, so that it does not flicker. A long one would only be late. */
static bool work_at_once(Browse *browse, Error *error) {
    enum { LONG_LIST_ROWS = 4000 };
    const double until_seconds = clock_seconds() + AT_ONCE_SECONDS;
    bool ok = true;
    while (ok && !rows_are_settled(browse) && browse->search.found.count < LONG_LIST_ROWS &&
           clock_seconds() < until_seconds)
        ok = rows_work(browse, error);
    return ok;
}

bool rows_filter(Browse *browse, const char *where, bool needs_match, Error *error) {
    Search search = {0};
    bool ok = search_open(browse, where, &search, error) && search_step(browse, &search, error);
    while (ok && needs_match && !search.found.count && !search.is_complete)
        ok = search_step(browse, &search, error);
    if (ok && needs_match && !search.found.count)
        ok = error_set(error, "no item matches; change the filter, or press Esc");
    if (!ok) {
        search_free(&search);
        return false;
    }
    rows_free(browse);
    browse->search = search;
    where = where ? where + strspn(where, " ") : NULL;
    browse->where = string_empty(where) ? NULL : arena_string(&browse->arena, where);
    ListedItems *listed = &browse->listed;
    listed->rows = search.found;
    listed->filter = search.filter;
    listed->is_complete = search.is_complete;
    listed->index = 0;
    listed->rater = NULL;
    browse->is_filter_restored = false;
    browse->seen = (ColumnsSeen){0};
    listed->label = browse->origin && browse->where
                        ? arena_printf(&browse->arena, "%s · %s", browse->origin, where)
                        : string_or(browse->where, browse->origin);
    browse->must_sort = browse->order != NULL;
    browse->keeps_place = false;
    return work_at_once(browse, error);
}

bool rows_sort(Browse *browse, const char *order, Error *error) {
    if (order && !selection_sort(browse->bench->store, NULL, &(IntList){0}, order, NULL, error))
        return false;
    stop_sorting(browse);
    browse->order = arena_string(&browse->arena, order);
    browse->must_sort = true;
    browse->keeps_place = false;
    browse->listed.index = 0;
    return work_at_once(browse, error);
}

bool rows_refresh(Browse *browse, Error *error) {
    stop_sorting(browse);
    search_free(&browse->next_search);
    browse->generation = store_generation(browse->bench->store);
    browse->looked_seconds = clock_seconds();
    browse->keeps_place = true;
    return catalog_load(&browse->catalog, browse->bench, error) &&
           search_open(browse, browse->where, &browse->next_search, error) && work_at_once(browse, error);
}

void rows_free(Browse *browse) {
    row_marks_clear(&browse->marks);
    stop_sorting(browse);
    search_free(&browse->search);
    search_free(&browse->next_search);
    arena_free(&browse->sorted_arena);
    browse->sorted_arena = (Arena){0};
}
