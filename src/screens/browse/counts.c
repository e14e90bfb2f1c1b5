/* A pop-up that counts the list's items by a field, with bars, and narrows the list to one value. */
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "browse.h"
#include "screens/tags/tag_rename.h"

#include <stdlib.h>

enum { VALUE, COUNT, SHARE, BAR, CELL_COUNT };
enum { POPUP_COL = 72, MOST_ROWS = 12, TAB_ROWS = 2, BAR_COL = 22 };

typedef struct {
    Arena arena, counts_arena;
    Browse *browse;
    StringList fields;
    size_t field;
    bool is_counted;
    Stepper *counter;
    ValueCounts counts, unfinished;
    int64_t total;
    Listing listing;
    int rows; /* enough for the field with the most values, so that the pop-up keeps its size */
    Rect inside;
    TagRenamer renamer;
} Counts;

static bool count_values(void *context, const Progress *progress, Error *error) {
    Counts *counts = context;
    const Browse *browse = counts->browse;
    counts->total = (int64_t)browse->search.found.count;
    /* The list's own filter goes when the list is refreshed, which may happen meanwhile. */
    const Workbench *bench = browse->bench;
    const Selection selection = {.where = browse->where, .ref = bench->ref, .person = bench->person};
    const Filter *filter = selection_open(bench->store, &counts->counts_arena, &selection, error);
    return filter &&
           store_count_values(bench->store, &counts->counts_arena, counts->fields.items[counts->field],
                              filter, &browse->search.found, progress, &counts->unfinished, error);
}

static void stop_counting(Counts *counts) {
    stepper_close(counts->counter);
    counts->counter = NULL;
}

/* The list below must first finish its search. */
static void count_more(App *app, Counts *counts, double seconds) {
    if (counts->is_counted || (!counts->counter && !counts->browse->search.is_complete))
        return;
    Error error;
    counts->counter = counts->counter ? counts->counter : stepper_open(count_values, counts, &error);
    const bool ok = counts->counter && stepper_step(counts->counter, seconds, &error);
    if (ok && !stepper_is_done(counts->counter))
        return;
    stop_counting(counts);
    counts->is_counted = true;
    if (ok)
        counts->counts = counts->unfinished;
    else
        app_error(app, &error);
    counts->listing = (Listing){.count = (int64_t)counts->counts.count};
}

static void count(App *app, Counts *counts) {
    stop_counting(counts);
    arena_clear(&counts->counts_arena);
    counts->counts = (ValueCounts){0};
    counts->listing = (Listing){0};
    counts->is_counted = false;
    counts->total = (int64_t)counts->browse->search.found.count;
    count_more(app, counts, AT_ONCE_SECONDS);
}

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    const Counts *counts = context;
    const ValueCount *entry = &counts->counts.items[index];
    cells[VALUE].text = entry->value;
    cells[COUNT].text = string_count(arena, entry->count);
    cells[SHARE] = (ListingCell){
        arena_printf(arena, "%.0f%%", 100.0 * (double)entry->count / (double)counts->total), STYLE_DIM};
}

/* The fields as tabs, starting late enough for the chosen one to show. */
static void draw_fields(const Counts *counts, Canvas *canvas, Rect line) {
    size_t first = counts->field;
    int used_col = text_width_col(counts->fields.items[first]) + 6;
    while (first > 0 && (used_col += text_width_col(counts->fields.items[first - 1]) + 2) <= line.cols)
        first--;
    canvas_put(canvas, &line, first > 0 ? "… " : "", STYLE_DIM);
    for (size_t i = first; i < counts->fields.count; i++) {
        canvas_put(canvas, &line, counts->fields.items[i],
                   i == counts->field ? STYLE_ACCENT | STYLE_BOLD | STYLE_UNDERLINE : STYLE_DIM);
        rect_cut_left(&line, 2);
    }
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    (void)app;
    Counts *counts = state;
    const char *title = arena_printf(&canvas->arena, "%s by %s",
                                     catalog_count(&counts->browse->catalog, &canvas->arena, counts->total),
                                     counts->fields.items[counts->field]);
    Rect rect = counts->inside = canvas_popup(canvas, area, TAB_ROWS + counts->rows, POPUP_COL, title);
    draw_fields(counts, canvas, rect_inset(rect_row(rect_cut_top(&rect, TAB_ROWS), 0), 0, 1));
    const int bar_col = MIN(BAR_COL, rect.cols / 3);
    const ListingColumn columns[] = {
        [VALUE] = {.grows = true},
        [COUNT] = {.width_col = text_width_col(string_count(&canvas->arena, counts->total)),
                   .align_right = true},
        [SHARE] = {.width_col = 4, .align_right = true},
        [BAR] = {.width_col = bar_col},
    };
    const char *empty = counts->is_counted ? "None of these items has this field" : "Counting…";
    listing_draw(&counts->listing, canvas, rect,
                 &(ListingSource){columns, CELL_COUNT, fill_row, counts, .empty = empty});
    rect_cut_right(&rect, 1);
    const Rect bars = rect_cut_right(&rect, bar_col);
    for (int row = 0; row < bars.rows && counts->listing.top + row < counts->listing.count; row++)
        canvas_meter(canvas, rect_row(bars, row),
                     (double)counts->counts.items[counts->listing.top + row].count /
                         (double)counts->counts.items[0].count,
                     STYLE_ACCENT);
}

static void move(App *app, void *state) {
    listing_move(&((Counts *)state)->listing, (Motion)app_argument(app));
}

static void change_field(App *app, void *state) {
    Counts *counts = state;
    counts->field =
        (counts->field + (app_argument(app) > 0 ? 1 : counts->fields.count - 1)) % counts->fields.count;
    count(app, counts);
}

static bool shows_tags(const void *state) {
    const Counts *counts = state;
    return counts->counts.count &&
           string_equal(counts->fields.items[counts->field], counts->browse->catalog.tag_field);
}

static void rename_tag(App *app, void *state) {
    Counts *counts = state;
    tag_rename_ask(app, &counts->renamer, counts->counts.items[counts->listing.selected].value);
}

static bool has_renamed(const void *state) {
    return ((const Counts *)state)->renamer.renamed.count > 0;
}

static void undo_rename(App *app, void *state) {
    tag_rename_undo(app, &((Counts *)state)->renamer);
}

static void count_renamed(App *app, void *state) {
    Counts *counts = state;
    browse_tags_changed(app, counts->browse);
    count(app, counts);
}

static void narrow(App *app, void *state) {
    Counts *counts = state;
    if (!counts->counts.count)
        return;
    const char *value = query_quote(&counts->arena, counts->counts.items[counts->listing.selected].value);
    app_pop(app);
    browse_narrow(app, counts->browse,
                  arena_printf(&counts->arena, "%s:%s",
                               shows_tags(counts)
                                   ? "tagged"
                                   : query_quote(&counts->arena, counts->fields.items[counts->field]),
                               value));
}

static bool handle(App *app, void *state, const Event *event) {
    Counts *counts = state;
    if (listing_mouse(&counts->listing, event) && event->kind == EVENT_CLICK)
        narrow(app, counts);
    else if (event->kind == EVENT_CLICK && !rect_holds(counts->inside, event->row, event->col))
        app_pop(app);
    return event_is_mouse(event);
}

static bool idle(App *app, void *state) {
    Counts *counts = state;
    count_more(app, counts, LIST_SLICE_SECONDS);
    return !counts->is_counted;
}

static void release(App *app, void *state) {
    (void)app;
    Counts *counts = state;
    stop_counting(counts);
    arena_free(&counts->renamer.arena);
    arena_free(&counts->counts_arena);
    arena_free(&counts->arena);
    free(counts);
}

static const Action counts_actions[] = {
    {"next-field", "Right l Tab", "field", "Count by the next field", .run = change_field, .argument = 1,
     .cap = "←→"},
    {"previous-field", "Left h Shift-Tab", NULL, "Count by the field before", .run = change_field,
     .argument = -1},
    VERTICAL_ACTIONS(move, "value"),
    {"narrow", "Enter", "list these", "Narrow the list to this value", .run = narrow},
    {"rename-tag", "r F2", "rename/merge", "Rename the tag, or merge it into another", .run = rename_tag,
     .available = shows_tags},
    {"undo-rename", "u Backspace", "undo", "Take back the rename", .run = undo_rename,
     .available = has_renamed},
    {"counts-close", "q c F5 F10", NULL, "Close the counts", .run = app_leave},
    {0},
};

const ViewType counts_view = {"Counts",         counts_actions,  draw, handle, idle,
                              .close = release, .is_popup = true};

void counts_open(App *app, void *state) {
    counts_open_on(app, state, NULL);
}

void counts_open_on(App *app, Browse *browse, const char *first_field) {
    if (!browse->catalog.fields.count) {
        app_warn(app, "These items have no field to count by");
        return;
    }
    Counts *counts = memory_new(1, sizeof *counts);
    counts->browse = browse;
    counts->renamer = (TagRenamer){.changed = count_renamed, .context = counts};
    for (size_t i = 0; i < browse->catalog.fields.count; i++) {
        const CatalogField *field = &browse->catalog.fields.items[i];
        LIST_PUSH(&counts->arena, &counts->fields, arena_string(&counts->arena, field->name));
        counts->field = string_equal(field->name, first_field) ? i : counts->field;
        counts->rows = MAX(counts->rows, (int)MIN(field->value_count, MOST_ROWS));
    }
    count(app, counts);
    app_push(app, &counts_view, counts);
}
