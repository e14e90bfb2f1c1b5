/* The table of a person's own answers, from which one is opened to change it. */
#include "assay/base/strings.h"
#include "assay/ui/listing.h"
#include "task_frame_parts.h"

#include <stdio.h>
#include <stdlib.h>

enum { DETAIL_ROWS = 4, LEAST_PART_COL = 18 };

static const struct {
    const char *title, *empty;
    unsigned mark;
} tabs[] = {
    {"All", "You have not answered anything yet.", 0},
    {"Skipped", "You have skipped nothing.", OWN_SKIPPED},
    {"Flagged", "You have flagged nothing.", OWN_FLAGGED},
    {"Noted", "You have written no note.", OWN_NOTED},
};

typedef struct {
    TaskFrame *frame;
    Arena arena;
    OwnAnswers all, shown;
    Listing listing;
    Rect tab_rects[COUNT_OF(tabs)];
    int32_t part_col;
} OwnTable;

/* Selects the last row that is not past that item. */
static void show_tab(OwnTable *table, size_t tab, size_t number) {
    int64_t selected = 0;
    table->frame->own->tab = tab;
    table->shown.count = 0;
    for (size_t i = 0; i < table->all.count; i++) {
        const OwnAnswer *own = &table->all.items[i];
        if (tabs[tab].mark && !own_is_marked(own, tabs[tab].mark))
            continue;
        selected = own->number <= number ? (int64_t)table->shown.count : selected;
        LIST_PUSH(&table->arena, &table->shown, *own);
    }
    table->listing = (Listing){.count = (int64_t)table->shown.count, .selected = selected};
}

static OwnWords describe(const OwnTable *table, Arena *arena, int64_t index, int32_t part_col) {
    OwnWords words;
    Error error;
    if (!work_describe_own(table->frame->work, arena, &table->shown.items[index], part_col, &words, &error))
        words = (OwnWords){arena_string(arena, error.message), "", NULL};
    return words;
}

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    const OwnTable *table = context;
    const OwnAnswer *own = &table->shown.items[index];
    const OwnWords words = describe(table, arena, index, table->part_col);
    const Style style = own->is_practice ? STYLE_DIM : STYLE_PLAIN;
    const bool is_flagged = own->marks & OWN_FLAGGED, is_noted = own->marks & OWN_NOTED;
    cells[0] = (ListingCell){string_count(arena, (int64_t)own->number + 1), STYLE_DIM};
    cells[1] = (ListingCell){words.text, style};
    cells[2] = (ListingCell){words.answer, own_is_marked(own, OWN_SKIPPED) ? STYLE_WARNING : style};
    cells[3] = (ListingCell){own->is_practice ? "practice"
                             : is_flagged     ? (is_noted ? "flag, note" : "flagged")
                             : is_noted       ? "noted"
                                              : "",
                             is_flagged ? STYLE_WARNING : STYLE_DIM};
}

static void draw_tabs(OwnTable *table, Canvas *canvas, Rect line) {
    for (size_t i = 0; i < COUNT_OF(tabs); i++) {
        const bool is_shown = i == table->frame->own->tab;
        const char *title =
            tabs[i].mark ? arena_printf(&canvas->arena, "%s %s", tabs[i].title,
                                        string_count(&canvas->arena, own_count(&table->all, tabs[i].mark)))
                         : tabs[i].title;
        table->tab_rects[i] = line;
        canvas_put(canvas, &line, arena_printf(&canvas->arena, is_shown ? "[%s]" : " %s ", title),
                   is_shown ? STYLE_ACCENT | STYLE_BOLD : STYLE_DIM);
        table->tab_rects[i].cols -= line.cols;
        rect_cut_left(&line, 1);
    }
}

static void draw_detail(const OwnTable *table, Canvas *canvas, Rect inside) {
    const int32_t part_col = MAX(inside.cols / 3 - 2, 1);
    const OwnWords words = describe(table, &canvas->arena, table->listing.selected, part_col);
    if (words.note) {
        Rect line = rect_cut_bottom(&inside, 1);
        canvas_put(canvas, &line, "note: ", STYLE_DIM);
        canvas_put(canvas, &line, words.note, STYLE_ITALIC);
    }
    canvas_text(canvas, rect_cut_bottom(&inside, 1), words.answer, STYLE_ACCENT);
    canvas_paragraph(canvas, inside, words.text, NULL, STYLE_PLAIN);
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    OwnTable *table = state;
    const size_t last = table->all.count ? table->all.items[table->all.count - 1].number + 1 : 0;
    const bool has_long_answers = work_type(table->frame->work)->shape != SHAPE_LABEL;
    const ListingColumn columns[] = {
        {"#", .width_col = snprintf(NULL, 0, "%zu", last) * 4 / 3, .align_right = true},
        {"Text", .width_col = 16, .grows = true},
        {"Your answer", .width_col = has_long_answers ? 18 : 26, .grows = has_long_answers},
        {"", .width_col = 10, .expendable = 1},
    };
    task_frame_draw_header(app, table->frame, canvas);
    const Rect below = table->shown.count ? rect_share_bottom(&area, DETAIL_ROWS + 2) : (Rect){0};
    Rect inside = canvas_frame(canvas, area, "Your answers", true);
    const Rect detail = table->shown.count ? canvas_frame(canvas, below, NULL, false) : below;
    table->part_col = MAX(inside.cols / 6 - 5, LEAST_PART_COL);
    draw_tabs(table, canvas, rect_inset(rect_cut_top(&inside, 1), 0, 1));
    listing_draw(&table->listing, canvas, inside,
                 &(ListingSource){columns, COUNT_OF(columns), fill_row, table, .may_be_tall = true,
                                  .empty = tabs[table->frame->own->tab].empty});
    if (table->shown.count)
        draw_detail(table, canvas, rect_inset(detail, 0, 1));
}

static bool has_rows(const void *state) {
    return ((const OwnTable *)state)->shown.count > 0;
}

static void change(App *app, void *state) {
    const OwnTable *table = state;
    const OwnAnswer *own = &table->shown.items[table->listing.selected];
    if (task_visit(app, table->frame, own))
        table->frame->own->last_changed = own->number + 1;
}

static void switch_tab(App *app, void *state) {
    OwnTable *table = state;
    show_tab(table, (table->frame->own->tab + COUNT_OF(tabs) + (size_t)app_argument(app)) % COUNT_OF(tabs),
             SIZE_MAX);
}

static void move(App *app, void *state) {
    listing_move(&((OwnTable *)state)->listing, (Motion)app_argument(app));
}

static bool handle(App *app, void *state, const Event *event) {
    OwnTable *table = state;
    for (size_t i = 0; event->kind == EVENT_CLICK && i < COUNT_OF(tabs); i++)
        if (rect_holds(table->tab_rects[i], event->row, event->col)) {
            show_tab(table, i, SIZE_MAX);
            return true;
        }
    if (!listing_mouse(&table->listing, event))
        return false;
    if (event->twice)
        change(app, table);
    return true;
}

static void release(App *app, void *state) {
    (void)app;
    arena_free(&((OwnTable *)state)->arena);
    free(state);
}

static const Action own_actions[] = {
    {"change-answer", "Enter", "change", "Open this answer to change it, and then return", .run = change,
     .available = has_rows},
    {"next-kind", "Tab Right l", "skipped, flagged, noted", "Show only the skipped, the flagged or the noted",
     .run = switch_tab, .argument = 1},
    {"previous-kind", "Shift-Tab Left h", NULL, "Show the kind before", .run = switch_tab, .argument = -1},
    {"close-answers", OWN_ANSWERS_KEYS, NULL, "Go back to your work", .run = app_leave},
    VERTICAL_ACTIONS(move, "move"),
    {0},
};

const ViewType own_table_view = {
    .title = "Your answers", .actions = own_actions, .draw = draw, .event = handle, .close = release};

void own_table_open(App *app, void *state) {
    OwnTable *table = memory_new(1, sizeof *table);
    Error error;
    table->frame = state;
    if (!work_list_own(table->frame->work, &table->arena, &table->all, &error)) {
        app_error(app, &error);
        release(app, table);
        return;
    }
    /* Someone who changes several in a row goes on from the last; once they have worked on, from the end. */
    OwnWork *own = table->frame->own;
    show_tab(table, own->last_changed ? own->tab : 0, own->last_changed ? own->last_changed - 1 : SIZE_MAX);
    task_visit_leave(table->frame);
    app_push(app, &own_table_view, table);
}
