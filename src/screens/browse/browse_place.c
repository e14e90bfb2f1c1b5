/* Takes the list to a saved view, or back to where the person left it. */
#include "assay/base/strings.h"
#include "screens/compare/pairs.h"

/* In a study too large to find the item in this time, the list starts at its top. */
static const double SEEK_SECONDS = 2;

/* A filter is read against the reference, so that changes first. */
static bool show_rows(App *app, Browse *browse, const SavedView *view, Error *error) {
    Workbench *bench = browse->bench;
    const char *earlier_ref = bench->ref;
    if ((view->ref && !store_check_rater(bench->store, view->ref, error)) ||
        (view->order && !selection_sort(bench->store, NULL, &(IntList){0}, view->order, NULL, error)))
        return false;
    bench->ref = arena_string(&bench->arena, string_or(view->ref, RATER_GOLD));
    if (!browse_filter(app, browse, view->where, error)) {
        bench->ref = earlier_ref;
        return false;
    }
    bench->comparison.ref = bench->ref;
    browse->listed.rater = arena_string(&bench->arena, view->rater);
    return catalog_load(&browse->catalog, bench, error) && rows_sort(browse, view->order, error);
}

static bool show_comparison(App *app, Browse *browse, const SavedView *view, int64_t row, Error *error) {
    const PairChoice choice = {view->field,   {view->baseline, view->other}, view->rater,
                               view->options, .is_recalled = true,           .first_row = row};
    return pairs_open(app, browse, &choice, error);
}

bool browse_show_view(App *app, Browse *browse, const SavedView *view, Error *error) {
    return (show_rows(app, browse, view, error) &&
            (!view->field || show_comparison(app, browse, view, 0, error))) ||
           error_prefix(error, "the view \"%s\"", view->name);
}

/* With row 0, any row will do. True if it is now the one in hand. */
static bool seek(Browse *browse, int64_t row) {
    ListedItems *listed = &browse->listed;
    const double until_seconds = clock_seconds() + SEEK_SECONDS;
    size_t index = 0;
    do {
        const bool is_in_order = !row || !browse->order || rows_are_settled(browse);
        for (; is_in_order && index < listed->rows.count; index++)
            if (!row || listed->rows.items[index] == row) {
                listed->index = index;
                return true;
            }
    } while (!rows_are_settled(browse) && clock_seconds() < until_seconds && rows_work(browse, &(Error){0}));
    return false;
}

void browse_restore_place(App *app, Browse *browse) {
    const Workbench *bench = browse->bench;
    Bookmark bookmark = bookmark_load(bench->store, &browse->arena, bench->person);
    const SavedView start = {.ref = bench->is_ref_named ? bench->ref : NULL};
    bookmark.view.ref = string_or(start.ref, bookmark.view.ref);
    if (!bookmark.row && !json_first(view_write(app_scratch(app), &bookmark.view)))
        return;
    /* The scorer that a flag names is the one to compare. */
    bookmark.view.rater = bench->comparison.favourite && !bookmark.view.field ? NULL : bookmark.view.rater;
    if (!show_rows(app, browse, &bookmark.view, &(Error){0}))
        return;
    if (browse->where && !seek(browse, 0) && rows_are_settled(browse)) {
        (void)show_rows(app, browse, &start, &(Error){0});
        browse->earlier_filters.count = 0;
        return;
    }
    browse->is_filter_restored = browse->where != NULL;
    if (bookmark.view.field) {
        browse->listed.rater = NULL;
        if (!show_comparison(app, browse, &bookmark.view, bookmark.row, &(Error){0}))
            return;
    } else if (bookmark.row && seek(browse, bookmark.row) && bookmark.is_inspecting) {
        browse_inspect(app, browse);
    } else {
        return;
    }
    app_notice(app, browse->where ? "Back where you left off, with your filter; q and then Esc drops it"
                                  : "Back where you left off; q goes to the list");
}

void browse_save_place(const Browse *browse) {
    const ListedItems *listed = &browse->listed;
    const bool has_item = listed->index < listed->rows.count && (listed->index > 0 || browse->is_inspecting);
    const Bookmark bookmark =
        browse->comparison.field
            ? (Bookmark){.view = browse->comparison, .row = browse->compared_row}
            : (Bookmark){browse_present_view(browse), has_item ? listed->rows.items[listed->index] : 0,
                         browse->is_inspecting};
    bookmark_save(browse->bench->store, browse->bench->person, &bookmark);
}
