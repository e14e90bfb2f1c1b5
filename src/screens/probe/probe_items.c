/* The items behind a bar, the worst first, with the one in hand below or beside them. */
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/text/display.h"
#include "assay/ui/listing.h"
#include "probe.h"

#include <stdlib.h>

static const double SLICE_SECONDS = 0.03;
enum { TALL_ROWS = 30, FIGURE_COL = 6, ANSWER_COL = 16, HEADLINE_CHAR = 500 };
enum { MARK, ID, FIGURE, ANSWER, TEXT, CELL_COUNT };

typedef struct {
    ProbeView view; /* first, for the marks' keys */
    Arena arena;
    Store *store;
    ProbeBar bar;
    ListedItems trail;
    Listing listing;
    size_t weighed; /* how many of the items have their lead */
    bool is_reversed, flips_preview;
} BarList;

static const ChartItem *item_at(const BarList *list, size_t index) {
    return &list->bar.items.items[list->is_reversed ? list->bar.items.count - 1 - index : index];
}

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    const BarList *list = context;
    const ChartItem *entry = item_at(list, (size_t)index);
    Item item;
    VerdictList verdicts;
    Error error;
    if (!store_get_item(list->store, arena, entry->row, ITEM_WHOLE, &item, &error) ||
        !store_get_verdicts(list->store, arena, entry->row, (VerdictRequest){0}, &verdicts, &error)) {
        cells[TEXT] = (ListingCell){arena_string(arena, error.message), STYLE_ERROR};
        return;
    }
    const bool is_invalid = probe_is_marked_invalid(&verdicts);
    const Verdict *verdict = verdicts_find(&verdicts, list->bar.task, list->bar.rater);
    cells[MARK] = (ListingCell){is_invalid ? "✗" : NULL, STYLE_WARNING};
    cells[ID] = (ListingCell){item.id, STYLE_ACCENT};
    cells[FIGURE].text = isnan(entry->figure)
                             ? "–"
                             : arena_printf(arena, list->bar.is_signed ? "%+.2f" : "%.2f", entry->figure);
    cells[ANSWER] = (ListingCell){verdict ? card_answer(arena, &item, verdict) : NULL, STYLE_DIM};
    cells[TEXT] = (ListingCell){text_slice(arena, card_headline(arena, &item), (Range){0, HEADLINE_CHAR}),
                                is_invalid ? STYLE_DIM | STYLE_ITALIC : STYLE_PLAIN};
}

static void draw_list(BarList *list, Canvas *canvas, Rect place) {
    const Rect inside = canvas_frame(canvas, place, list->bar.heading, true);
    const char *order = list->is_reversed ? "worst last" : "worst first";
    canvas_frame_note(canvas, inside, list->weighed < list->bar.items.count ? "sorting…" : order,
                      STYLE_ACCENT);
    /* The ids of one data set are much alike, so the first item's leaves room for the others. */
    ListingCell first[CELL_COUNT] = {0};
    fill_row(list, &canvas->arena, 0, first);
    const ListingColumn columns[CELL_COUNT] = {
        [MARK] = {.width_col = 1},
        [ID] = {"id", .width_col = MIN(text_width_col(string_or(first[ID].text, "")) + 2, inside.cols / 5)},
        [FIGURE] = {"value", FIGURE_COL, .align_right = true},
        [ANSWER] = {"answer", first[ANSWER].text ? MAX(ANSWER_COL, inside.cols / 6) : inside.cols,
                    .expendable = 1},
        [TEXT] = {"item", inside.cols / 3, .grows = true}};
    list->listing.selected = (int64_t)list->trail.index;
    listing_draw(&list->listing, canvas, inside,
                 &(ListingSource){columns, CELL_COUNT, fill_row, .context = list});
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    BarList *list = state;
    const Workbench *bench = app_workbench(app);
    app_header(app, arena_printf(&canvas->arena, "%s · %s", bench->name, list->bar.task),
               arena_printf(&canvas->arena, "%s · %s",
                            string_counted(&canvas->arena, list->listing.count, "item"), list->bar.title),
               bench->is_read_only ? "read-only" : bench->person);
    list->view.card.rect = (Rect){0};
    if ((canvas->rows >= TALL_ROWS) == list->flips_preview) {
        draw_list(list, canvas, area);
        return;
    }
    draw_list(list, canvas, rect_share_top(&area, (int)MIN(list->listing.count + 3, area.rows * 2 / 5)));
    probe_card_draw(&list->view.card, canvas, area, false);
}

static void follow_listing(App *app, BarList *list) {
    const size_t before = list->trail.index;
    list->trail.index = (size_t)list->listing.selected;
    if (!probe_view_load(app, &list->view))
        list->trail.index = before;
}

static void move(App *app, void *state) {
    BarList *list = state;
    list->listing.selected = (int64_t)list->trail.index;
    listing_move(&list->listing, (Motion)app_argument(app));
    follow_listing(app, list);
}

static void open_item(App *app, void *state) {
    BarList *list = state;
    list->view.is_held = true;
    probe_item_open(app, &list->trail);
}

/* Goes to the study's row `in_hand`, or with 0 to the top. */
static void lay_trail(App *app, BarList *list, int64_t in_hand) {
    list->trail.rows.count = list->trail.index = 0;
    for (size_t i = 0; i < list->bar.items.count; i++) {
        LIST_PUSH(&list->arena, &list->trail.rows, item_at(list, i)->row);
        list->trail.index = item_at(list, i)->row == in_hand ? i : list->trail.index;
    }
    probe_view_load(app, &list->view);
}

/* An item that cannot be read stays undecided, and its row says why. */
static double read_lead(const BarList *list, Arena *arena, int64_t row) {
    const VerdictRequest request = {.task = list->bar.task, .rater = list->bar.rater};
    Item item;
    VerdictList verdicts;
    Error error;
    if (!store_get_item(list->store, arena, row, ITEM_BRIEF, &item, &error) ||
        !store_get_verdicts(list->store, arena, row, request, &verdicts, &error))
        return 0;
    const Verdict *verdict = verdicts_find(&verdicts, request.task, request.rater);
    return verdict ? card_lead(arena, &item, verdict) : 0;
}

/* Many items have the same figure, a win or a loss, and only their verdicts can order those. */
static bool idle(App *app, void *state) {
    BarList *list = state;
    ChartItems *items = &list->bar.items;
    if (list->weighed == items->count)
        return false;
    Arena arena = {0};
    const double until_seconds = clock_seconds() + SLICE_SECONDS;
    for (; list->weighed < items->count && clock_seconds() < until_seconds;
         list->weighed++, arena_clear(&arena))
        items->items[list->weighed].lead = read_lead(list, &arena, items->items[list->weighed].row);
    arena_free(&arena);
    if (list->weighed < items->count)
        return true;
    chart_sort_items(items);
    lay_trail(app, list, list->trail.index || list->view.is_held ? list->view.card.item.row : 0);
    return false;
}

static void reverse(App *app, void *state) {
    ((BarList *)state)->is_reversed ^= true;
    lay_trail(app, state, 0);
}

static void flip_preview(App *app, void *state) {
    (void)app;
    ((BarList *)state)->flips_preview ^= true;
}

static bool handle(App *app, void *state, const Event *event) {
    BarList *list = state;
    if (!listing_mouse(&list->listing, event))
        return probe_card_mouse(&list->view.card, event);
    follow_listing(app, list);
    if (event->twice)
        open_item(app, list);
    return true;
}

static void resume(App *app, void *state) {
    probe_view_load(app, state);
}

static void release(App *app, void *state) {
    (void)app;
    BarList *list = state;
    arena_free(&list->view.card.arena);
    arena_free(&list->arena);
    free(list);
}

static const Action list_actions[] = {
    {"inspect", "Enter", "open", "Open the item with each model's answer", .run = open_item},
    PROBE_MARK_ACTIONS,
    {"reverse", "-", "reverse", "Start from the other end", .run = reverse},
    {"preview", "Tab", "preview", "Show or hide the selected item", .run = flip_preview},
    VERTICAL_ACTIONS(move, NULL),
    {"next", "n >", NULL, "Go to the next item", .run = move, .argument = MOTION_DOWN},
    {"previous", "p <", NULL, "Go to the previous item", .run = move, .argument = MOTION_UP},
    {0},
};

const ViewType probe_items_view = {"Behind a bar", list_actions,    draw, handle, idle,
                                   resume,         .close = release};

void probe_items_open(App *app, const ProbeBar *bar) {
    BarList *list = memory_new(1, sizeof *list);
    Arena *arena = &list->arena;
    list->store = app_workbench(app)->store;
    list->bar = (ProbeBar){arena_string(arena, bar->title), arena_string(arena, bar->heading),
                           arena_string(arena, bar->task), arena_string(arena, bar->rater),
                           .is_signed = bar->is_signed};
    for (size_t i = 0; i < bar->items.count; i++)
        LIST_PUSH(arena, &list->bar.items, bar->items.items[i]);
    list->trail = (ListedItems){.is_complete = true, .label = list->bar.title};
    list->view.trail = &list->trail;
    list->listing.count = (int64_t)bar->items.count;
    lay_trail(app, list, 0);
    (void)idle(app, list);
    app_push(app, &probe_items_view, list);
}
