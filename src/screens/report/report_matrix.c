/* The selected row's confusion matrix and calibration bins, each of which opens into its items. */
#include "assay/base/strings.h"
#include "assay/core/table/confusion.h"
#include "assay/text/display.h"
#include "report.h"

enum { BINS_COL = 34, LEAST_MATRIX_COL = 42, MOST_MATRIX_COL = 76, MOST_LABEL_COL = 14, LEAST_CELL_COL = 7 };
enum { HEAD_ROWS = 2, BINARY_ROWS = 13, BIN_NAME_COL = 8, BIN_FIGURE_COL = 6, BIN_SHARE_COL = 8 };

const Confusion *report_confusion(const ReportScreen *screen) {
    return screen->is_ready && screen->listing.count && !report_shows_chart(screen)
               ? screen->table.rows.items[screen->listing.selected].confusion
               : NULL;
}

static size_t count_places(const Confusion *confusion) {
    return confusion ? confusion->cells.count + confusion->bins.count : 0;
}

bool report_has_matrix(const void *state) {
    return count_places(report_confusion(state)) > 0;
}

bool report_is_in_matrix(const void *state) {
    return ((const ReportScreen *)state)->wants_matrix && report_has_matrix(state);
}

static size_t place_in_hand(const ReportScreen *screen) {
    return MIN(screen->place, count_places(report_confusion(screen)) - 1);
}

static const ConfusionCell *cell_at(const Confusion *confusion, size_t place) {
    return place < confusion->cells.count ? &confusion->cells.items[place]
                                          : &confusion->bins.items[place - confusion->cells.count];
}

/* --- Drawing --- */

int report_matrix_rows(const ReportScreen *screen) {
    int rows = 0;
    for (size_t i = 0; i < screen->table.rows.count; i++) {
        const Confusion *confusion = screen->table.rows.items[i].confusion;
        if (confusion)
            rows = MAX(rows, MAX(BINARY_ROWS, (int)confusion->classes.count + HEAD_ROWS + 8));
    }
    return rows;
}

/* Remembers the place for the mouse, and marks it if it is in hand. */
static void offer_place(ReportScreen *screen, Canvas *canvas, Rect rect, size_t place) {
    screen->places[place] = rect;
    if (screen->wants_matrix && place == place_in_hand(screen))
        canvas_tint(canvas, rect, STYLE_SELECTION);
}

/* Of `count`, so that the one in hand is among those that fit. */
static size_t first_shown(size_t in_hand, int room) {
    return in_hand + 1 > (size_t)MAX(room, 1) ? in_hand + 1 - (size_t)MAX(room, 1) : 0;
}

static void draw_cell(Canvas *canvas, Rect place, const ConfusionCell *cell, bool agrees) {
    const Style style = cell->items.count == 0 ? STYLE_DIM : agrees ? STYLE_BOLD : STYLE_WARNING;
    place = rect_inset(place, 0, 1);
    canvas_text_right(canvas, place, string_count(&canvas->arena, (int64_t)cell->items.count), style);
    canvas_text_right(canvas, rect_row(place, 1), cell->meaning, STYLE_DIM);
}

static void draw_cells(ReportScreen *screen, Canvas *canvas, Rect *rest, const Confusion *confusion) {
    const size_t count = confusion->classes.count, place = place_in_hand(screen);
    const size_t in_hand = place < confusion->cells.count ? place : 0;
    const int cell_rows = confusion->cells.items[0].meaning ? 2 : 1;
    int label_col = text_width_col(confusion->ref) + 2,
        cell_col = cell_rows > 1 ? MOST_LABEL_COL : LEAST_CELL_COL;
    for (size_t i = 0; i < count; i++) {
        label_col = MAX(label_col, text_width_col(confusion->classes.items[i]));
        cell_col = MAX(cell_col, text_width_col(confusion->classes.items[i]) + 2);
    }
    label_col = MIN(label_col, MOST_LABEL_COL - 3) + 1;
    cell_col =
        MAX(MIN(MIN(cell_col, MOST_LABEL_COL + 2), (rest->cols - label_col) / (int)count), LEAST_CELL_COL);
    const size_t top = first_shown(in_hand / count, (rest->rows - HEAD_ROWS) / cell_rows);
    const size_t left = first_shown(in_hand % count, (rest->cols - label_col) / cell_col);
    Rect over = rect_cut_top(rest, 1), head = rect_cut_top(rest, 1);
    rect_cut_left(&over, label_col + 1);
    canvas_text(canvas, over, arena_printf(&canvas->arena, "%s says →", confusion->rater), STYLE_DIM);
    canvas_text(canvas, rect_cut_left(&head, label_col), arena_printf(&canvas->arena, "↓ %s", confusion->ref),
                STYLE_DIM);
    for (size_t j = left; j < count && head.cols >= cell_col; j++)
        canvas_text_right(canvas, rect_inset(rect_cut_left(&head, cell_col), 0, 1),
                          confusion->classes.items[j], STYLE_ACCENT);
    canvas_text(canvas, head, left + (size_t)((rest->cols - label_col) / cell_col) < count ? "→" : NULL,
                STYLE_DIM);
    for (size_t i = top; i < count && rest->rows >= cell_rows; i++) {
        Rect line = rect_cut_top(rest, cell_rows);
        canvas_text(canvas, rect_cut_left(&line, label_col), confusion->classes.items[i], STYLE_ACCENT);
        for (size_t j = left; j < count && line.cols >= cell_col; j++) {
            const Rect rect = rect_cut_left(&line, cell_col);
            draw_cell(canvas, rect, &confusion->cells.items[i * count + j], i == j);
            offer_place(screen, canvas, rect, i * count + j);
        }
    }
    rect_cut_top(rest, 1);
}

static void draw_matrix(ReportScreen *screen, Canvas *canvas, Rect place, const Confusion *confusion) {
    const bool is_focused = screen->wants_matrix && place_in_hand(screen) < confusion->cells.count;
    Rect rest = rect_inset(canvas_frame(canvas, place, "Confusion matrix", is_focused), 0, 1);
    if (confusion->classes.count)
        draw_cells(screen, canvas, &rest, confusion);
    canvas_paragraph(canvas, rest, confusion->summary, "en", STYLE_PLAIN);
}

static void draw_bin_line(Canvas *canvas, Rect *line, const char *const texts[4], Style style) {
    canvas_text(canvas, rect_cut_left(line, BIN_NAME_COL), texts[0], style);
    canvas_text_right(canvas, rect_cut_left(line, BIN_FIGURE_COL), texts[1], style);
    canvas_text_right(canvas, rect_cut_left(line, BIN_SHARE_COL), texts[2], style);
    canvas_text_right(canvas, rect_cut_left(line, BIN_SHARE_COL), texts[3], style);
}

static void draw_bins(ReportScreen *screen, Canvas *canvas, Rect place, const Confusion *confusion) {
    Arena *arena = &canvas->arena;
    const size_t first = confusion->cells.count, in_hand = MAX(place_in_hand(screen), first) - first;
    const bool is_focused = screen->wants_matrix && place_in_hand(screen) >= first;
    Rect rest = rect_inset(canvas_frame(canvas, place, "Calibration", is_focused), 0, 1);
    Rect line = rect_cut_top(&rest, 1);
    draw_bin_line(canvas, &line, (const char *[]){"bin", "n", "said", "found"}, STYLE_DIM);
    for (size_t i = first_shown(in_hand, rest.rows); i < confusion->bins.count && rest.rows; i++) {
        const ConfusionCell *bin = &confusion->bins.items[i];
        const bool is_empty = bin->items.count == 0;
        Rect whole = line = rect_cut_top(&rest, 1);
        draw_bin_line(canvas, &line,
                      (const char *[]){bin->name, string_count(arena, (int64_t)bin->items.count),
                                       is_empty ? "–" : arena_printf(arena, "%.2f", bin->predicted),
                                       is_empty ? "–" : arena_printf(arena, "%.2f", bin->observed)},
                      is_empty ? STYLE_DIM : STYLE_PLAIN);
        whole.cols -= line.cols;
        offer_place(screen, canvas, whole, first + i);
        rect_cut_left(&line, 2);
        if (!is_empty && line.cols >= BIN_SHARE_COL)
            canvas_meter(canvas, rect_cut_left(&line, 40), bin->observed, STYLE_ACCENT);
    }
}

void report_draw_matrix(ReportScreen *screen, Canvas *canvas, Rect place) {
    const Confusion *confusion = report_confusion(screen);
    if (!confusion) {
        const Rect inside = canvas_frame(canvas, place, "Confusion matrix", false);
        canvas_text(canvas, rect_inset(inside, 0, 1), "This row has none.", STYLE_DIM);
        return;
    }
    if (screen->place_count < count_places(confusion))
        screen->places = ARENA_NEW(&screen->arena, Rect, screen->place_count = count_places(confusion));
    for (size_t i = 0; i < screen->place_count; i++)
        screen->places[i] = (Rect){0};
    const int matrix_col =
        CLAMP(MIN(place.cols - BINS_COL, place.cols / 2 + 7), LEAST_MATRIX_COL, MOST_MATRIX_COL);
    draw_matrix(screen, canvas, confusion->bins.count ? rect_share_left(&place, matrix_col) : place,
                confusion);
    if (confusion->bins.count)
        draw_bins(screen, canvas, place, confusion);
}

/* --- Moving and opening --- */

void report_move_in_matrix(ReportScreen *screen, int rows, int cols) {
    const Confusion *confusion = report_confusion(screen);
    const int count = (int)confusion->classes.count, cells = (int)confusion->cells.count;
    const int place = (int)place_in_hand(screen), last = (int)count_places(confusion) - 1;
    if (place >= cells)
        screen->place = (size_t)(cols < 0 && cells ? count - 1 : CLAMP(place + rows, cells, last));
    else if (place % count + cols >= count && confusion->bins.count)
        screen->place = (size_t)cells;
    else
        screen->place = (size_t)(CLAMP(place / count + rows, 0, count - 1) * count +
                                 CLAMP(place % count + cols, 0, count - 1));
}

bool report_point_at_matrix(ReportScreen *screen, const Event *event) {
    const size_t count = MIN(screen->place_count, count_places(report_confusion(screen)));
    for (size_t i = 0; event->kind == EVENT_CLICK && i < count; i++)
        if (rect_holds(screen->places[i], event->row, event->col)) {
            screen->place = i;
            return screen->wants_matrix = true;
        }
    return false;
}

const IntList *report_matrix_items(const ReportScreen *screen, Arena *arena, const char **name) {
    const Confusion *confusion = report_confusion(screen);
    const size_t place = place_in_hand(screen), count = confusion->classes.count;
    const ConfusionCell *cell = cell_at(confusion, place);
    if (place >= confusion->cells.count)
        *name = arena_printf(arena, "probability %s", cell->name);
    else
        *name = string_or(cell->meaning,
                          arena_printf(arena, "%s called %s", confusion->classes.items[place / count],
                                       confusion->classes.items[place % count]));
    return &cell->items;
}
