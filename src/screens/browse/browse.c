/* The list of items: its keys, its filter prompt and its background work. */
#include "browse.h"

#include "assay/base/strings.h"
#include "assay/study/jobs/background.h"
#include "assay/ui/popup.h"
#include "browse_views.h"
#include "screens/compare/pairs.h"

#include <stdlib.h>
#include <string.h>

/* How often the list asks whether another process has written. */
static const double LOOK_SECONDS = 0.5;

static void move(App *app, void *state) {
    Browse *browse = state;
    browse->listing.count = (int64_t)browse->listed.rows.count;
    browse->listing.selected = (int64_t)browse->listed.index;
    listing_move(&browse->listing, (Motion)app_argument(app));
    browse->listed.index = (size_t)browse->listing.selected;
}

static bool has_items(const void *state) {
    return ((const Browse *)state)->listed.rows.count > 0;
}

void browse_inspect(App *app, void *state) {
    Browse *browse = state;
    browse->keeps_place = browse->is_inspecting = true;
    const int64_t row = browse->listed.rows.items[browse->listed.index];
    Item item;
    VerdictList verdicts;
    Error error;
    if (!store_get_item(browse->bench->store, app_scratch(app), row, ITEM_BRIEF, &item, &error) ||
        !store_get_verdicts(browse->bench->store, app_scratch(app), row, (VerdictRequest){0}, &verdicts,
                            &error))
        app_error(app, &error);
    else if (card_suits(&item, &verdicts))
        probe_item_open(app, &browse->listed);
    else
        inspect_open(app, &browse->listed);
}

static bool change_filter(App *app, Browse *browse, const char *where, bool needs_match, Error *error) {
    const char *before = browse->where;
    if (!rows_filter(browse, where, needs_match, error))
        return false;
    if (!string_equal(before, browse->where))
        LIST_PUSH(&browse->arena, &browse->earlier_filters, before);
    if (browse->where)
        app_announce(app, "filtered");
    return true;
}

bool browse_filter(App *app, Browse *browse, const char *where, Error *error) {
    return change_filter(app, browse, where, false, error);
}

void browse_narrow(App *app, Browse *browse, const char *term) {
    Arena *arena = app_scratch(app);
    const char *where = browse->where;
    if (where && strstr(where, "OR"))
        where = arena_printf(arena, "(%s)", where);
    Error error;
    if (!browse_filter(app, browse, where ? arena_printf(arena, "%s %s", where, term) : term, &error))
        app_error(app, &error);
}

static bool accept_filter(App *app, void *context, const char *text, Error *error) {
    Browse *browse = context;
    if (!change_filter(app, browse, text, browse->filter_changed != NULL, error))
        return false;
    if (browse->filter_changed) {
        browse->keeps_place = true;
        browse->filter_changed(app, browse->filter_context);
    }
    probe_notice_if_due(app);
    return true;
}

static StringList complete_filter(void *context, Arena *arena, const char *word) {
    const Browse *browse = context;
    return catalog_complete(&browse->catalog, browse->bench->store, arena, word);
}

static void refilter(App *app, void *list, void (*changed)(App *app, void *context), void *context) {
    Browse *browse = list;
    browse->filter_changed = changed;
    browse->filter_context = context;
    const char *text = browse->where ? arena_printf(app_scratch(app), "%s ", browse->where) : NULL;
    popup_prompt(app,
                 &(LinePrompt){"Filter", text,
                               "words  \"a phrase\"  FIELD:VALUE  missed:RATER  spans:RATER>0  -not  OR  ( )",
                               "filter", accept_filter, complete_filter, .context = browse});
}

static void ask_filter(App *app, void *state) {
    refilter(app, state, NULL, NULL);
}

static bool has_filter(const void *state) {
    return ((const Browse *)state)->where != NULL;
}

static void take_back_filter(App *app, void *state) {
    Browse *browse = state;
    StringList *earlier = &browse->earlier_filters;
    Error error;
    if (!rows_filter(browse, earlier->count ? earlier->items[--earlier->count] : NULL, false, &error))
        app_error(app, &error);
}

static void clear_filter(App *app, void *state) {
    ((Browse *)state)->earlier_filters.count = 0;
    take_back_filter(app, state);
}

static bool has_order(const void *state) {
    return ((const Browse *)state)->order != NULL;
}

static void reverse_order(App *app, void *state) {
    Browse *browse = state;
    const char *order = browse->order;
    Error error;
    if (!rows_sort(browse, order[0] == '-' ? order + 1 : arena_printf(app_scratch(app), "-%s", order),
                   &error))
        app_error(app, &error);
}

static void flip_preview(App *app, void *state) {
    (void)app;
    ((Browse *)state)->flips_preview ^= true;
}

static void read_background(App *app, void *context) {
    Workbench *bench = context;
    Error error;
    const bool ok = background_read(bench->background, &error);
    const StringList warnings = background_warnings(bench->background);
    if (warnings.count)
        app_warn(app, "%s", warnings.items[warnings.count - 1]);
    if (!background_is_done(bench->background))
        return;
    app_unwatch(app, background_descriptor(bench->background));
    background_close(bench->background);
    bench->background = NULL;
    if (ok)
        app_notice(app, "lexical has scored the study; f in the list leads to its failures");
    else
        app_error(app, &error);
}

void browse_score(App *app, void *state) {
    Workbench *bench = ((Browse *)state)->bench;
    const char *const words[] = {"continue-scoring", "--", store_path(bench->store), "lexical", NULL};
    Error error;
    if (bench->is_read_only)
        app_warn(app, "You may not write to this study; score a copy of it");
    else if (bench->background)
        app_warn(app, "lexical is at work already");
    else if (!(bench->background = background_start("scoring", words, &error)))
        app_error(app, &error);
    else
        app_watch(app, background_descriptor(bench->background), read_background, bench);
}

static bool handle(App *app, void *state, const Event *event) {
    Browse *browse = state;
    if (!listing_mouse(&browse->listing, event))
        return pane_mouse(&browse->preview, event) || probe_card_mouse(&browse->card, event);
    browse->listed.index = (size_t)browse->listing.selected;
    if (event->twice && has_items(browse)) {
        app_announce(app, "inspect");
        browse_inspect(app, browse);
    }
    return true;
}

static bool idle(App *app, void *state) {
    Browse *browse = state;
    Error error;
    const bool is_stale = rows_are_settled(browse) && clock_seconds() >= browse->next_look_seconds &&
                          store_generation(browse->bench->store) != browse->generation;
    if (!(is_stale ? rows_refresh(browse, &error) : rows_work(browse, &error)))
        app_error(app, &error);
    if (is_stale)
        probe_notice_if_due(app);
    if (!browse->has_sought_systems && browse->search.is_complete && !browse->where && !browse->within) {
        browse->has_sought_systems = true;
        browse->pairing_hint = pairs_hint(browse);
    }
    app_wake(app, LOOK_SECONDS);
    return !rows_are_settled(browse);
}

/* The screen above may have added verdicts or changed the reference, which only a filter can depend on. */
static void resume(App *app, void *state) {
    Browse *browse = state;
    Error error;
    browse->is_inspecting = false;
    browse->comparison = (SavedView){0};
    if (!(browse->where ? rows_refresh(browse, &error)
                        : catalog_load(&browse->catalog, browse->bench, &error)))
        app_error(app, &error);
    probe_notice_if_due(app);
}

static void release(App *app, void *state) {
    (void)app;
    Browse *browse = state;
    if (browse->bench->keeps_bookmark && !browse->within)
        browse_save_place(browse);
    rows_free(browse);
    pane_free(&browse->preview);
    arena_free(&browse->card.arena);
    arena_free(&browse->catalog.arena);
    arena_free(&browse->arena);
    free(browse);
}

static const Action browse_actions[] = {
    {"tag-selection", "#", "tag them", "Tag the selected items", .run = browse_tag,
     .available = browse_has_selection},
    {"unselect-rows", "Esc", "unselect", "Drop the selection", .run = browse_unselect,
     .available = browse_has_selection},
    {"inspect", "Enter", "open", "Open the item beside its input", .run = browse_inspect,
     .available = has_items},
    {"filter", "/", "filter", "Filter the items with a query", .run = ask_filter},
    {"clear-filter", "Esc", "all", "Drop the filter", .run = clear_filter, .available = has_filter},
    {"bars", "b |", "bars", "Show a probe's metrics for these items as bars", .run = browse_ask_probe,
     .available = browse_has_probes},
    {"failures", "f F2", "failures", "List what a rater calls faulty, missed, made up or disputes",
     .run = browse_ask_failures},
    {"compare-systems", "=", "compare", "Compare two systems side by side, regressions first",
     .run = pairs_open_from_list, .available = has_items},
    {"reports", "r F3", "reports", "Measure the raters on these items", .run = browse_ask_report},
    {"task", "t F4", "task", "Start or resume a task", .run = browse_ask_task},
    {"tag", "#", "tag", "Add, edit or remove the item's tags and note", .run = browse_tag,
     .available = has_items},
    {"views", "v '", "views", "Save this view under a name, or open or delete a saved one",
     .run = browse_ask_views, .available = browse_has_views},
    {"counts", "c F5", "counts", "Count these items by a field", .run = counts_open, .available = has_items},
    {"sort", "s F6", "sort", "Choose the order", .run = browse_ask_order},
    {"reverse", "-", "reverse", "Reverse the order", .run = reverse_order, .available = has_order},
    {"earlier-filter", "Backspace u", NULL, "Go back to the filter before", .run = take_back_filter,
     .available = has_filter},
    {"preview", "Tab", "preview", "Show or hide the preview", .run = flip_preview},
    {"reference", "R F7", "reference", "Choose the reference rater", .run = browse_ask_reference},
    {"score", "S F8", "score", "Score every item with lexical, in the background", .run = browse_score},
    {"learn", "L +", NULL, "Train verifier on this study's labels, in the background", .run = browse_learn},
    {"web-page", "w F9", NULL, "Write these items as a web page, with every script properly shaped",
     .run = browse_write_page, .available = has_items},
    {"select-row", "Space", "select", "Select the item for tagging, or unselect it", .run = browse_toggle_row,
     .available = has_items},
    {"select-down", "Shift-Down J", NULL, "Extend the selection down", .run = browse_extend_selection,
     .available = has_items, .argument = 1},
    {"select-up", "Shift-Up K", NULL, "Extend the selection up", .run = browse_extend_selection,
     .available = has_items, .argument = -1},
    {"select-all", "A Ctrl-A", NULL, "Select all the listed items, or none", .run = browse_select_all,
     .available = has_items},
    {"undo-tags", "U Ctrl-U", NULL, "Take back your last tagging, from any session", .run = browse_undo_tags},
    {"tags", "T %", NULL, "Count the tags of these items, and rename or merge them", .run = browse_count_tags,
     .available = has_items},
    VERTICAL_ACTIONS(move, NULL),
    {"next", "n >", NULL, "Go to the next item", .run = move, .argument = MOTION_DOWN},
    {"previous", "p <", NULL, "Go to the previous item", .run = move, .argument = MOTION_UP},
    {0},
};

const ViewType browse_view = {BROWSE_TITLE, browse_actions, browse_draw,     handle,
                              idle,         resume,         .close = release};

bool browse_open(App *app, const BrowseRequest *request, Error *error) {
    Browse *browse = memory_new(1, sizeof *browse);
    browse->bench = app_workbench(app);
    browse->origin = arena_string(&browse->arena, request->origin);
    browse->within = request->within;
    browse->generation = store_generation(browse->bench->store);
    browse->listed = (ListedItems){.grow = rows_grow, .refilter = refilter, .list = browse};
    if (!catalog_load(&browse->catalog, browse->bench, error) ||
        !rows_filter(browse, request->where, false, error) ||
        (request->order && !rows_sort(browse, request->order, error))) {
        release(app, browse);
        return false;
    }
    app_push(app, &browse_view, browse);
    if (request->opened)
        *request->opened = browse;
    return true;
}
