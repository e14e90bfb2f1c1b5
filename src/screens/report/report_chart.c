/* A probe's report as bars: each starts at the fair value, ends at the figure, and carries its interval. */
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "report.h"

enum { GAP_COL = 2, LEAST_AXIS_COL = 44, HEAD_ROWS = 2, FAIR_COL = 5, MARGIN_COL = 12 };

/* The labels' widths. */
typedef struct {
    int group_col, subject_col;
} Margins;

bool report_shows_chart(const void *state) {
    const ReportScreen *screen = state;
    return screen->is_ready && screen->chart.axes.count && screen->chart.bars.count && !screen->wants_table;
}

void report_make_chart(ReportScreen *screen) {
    screen->chart = chart_of_table(&screen->table_arena, &screen->table);
    screen->axis = screen->axis < screen->chart.axes.count ? screen->axis : 0;
}

void report_point_at_axis(ReportScreen *screen, int col) {
    if (screen->axis_col > 0 && rect_holds(screen->axes, screen->axes.row, col))
        screen->axis = MIN(screen->first_axis + (size_t)((col - screen->axes.col) / screen->axis_col),
                           screen->chart.axes.count - 1);
}

/* --- One axis --- */

static int cell_of(const ChartAxis *axis, double value, Rect track) {
    return (int)lround(chart_place(axis, value) * (track.cols - 1));
}

static void draw_sign(Canvas *canvas, Rect track, int cell, const char *sign, Style style) {
    if (cell >= 0 && cell < track.cols)
        canvas_text(canvas, (Rect){track.row, track.col + cell, track.rows, 1}, sign, style);
}

static void draw_bar(Canvas *canvas, Rect track, const ChartAxis *axis, ChartMark mark, Style ink) {
    const int fair = cell_of(axis, axis->fair, track);
    const int value = isnan(mark.value) ? -1 : cell_of(axis, mark.value, track);
    const int low = isnan(mark.low) ? value : cell_of(axis, mark.low, track);
    const int high = isnan(mark.high) ? value : cell_of(axis, mark.high, track);
    for (int cell = 0; cell < track.cols; cell++) {
        const bool is_filled = value >= 0 && cell >= MIN(fair, value) && cell <= MAX(fair, value);
        const bool is_within = cell >= low && cell <= high;
        const char *sign = cell == value  ? "●"
                           : cell == low  ? "["
                           : cell == high ? "]"
                           : cell == fair ? (is_within ? "┼" : "│")
                           : is_filled    ? "━"
                           : is_within    ? "─"
                                          : NULL;
        if (sign)
            draw_sign(canvas, track, cell, sign, cell == fair && !is_within ? STYLE_DIM : ink);
    }
}

static const char *format_figure(Arena *arena, const Column *column, const ChartAxis *axis, double value) {
    if (isnan(value))
        return "–";
    return arena_printf(arena, axis->least < 0 ? "%+.*f" : "%.*f", column->kind == COLUMN_SHARE ? 3 : 2,
                        value);
}

/* Cuts off the place of the figures, and leaves the track. */
static Rect cut_figure(Arena *arena, Rect *cell, const Column *column, const ChartAxis *axis) {
    rect_cut_left(cell, GAP_COL);
    const Rect figure =
        rect_cut_left(cell, MAX(text_width_col(format_figure(arena, column, axis, axis->least)),
                                text_width_col(format_figure(arena, column, axis, axis->most))));
    rect_cut_left(cell, 1);
    return figure;
}

static void draw_ticks(Canvas *canvas, Rect track, const ChartAxis *axis) {
    Arena *arena = &canvas->arena;
    const char *fair = arena_printf(arena, "%s%g", axis->has_fair ? "fair " : "", axis->fair);
    const char *least = arena_printf(arena, "%g", axis->least), *most = arena_printf(arena, "%g", axis->most);
    const int fair_col = text_width_col(fair);
    const Rect before = rect_cut_left(
        &track, MAX(MIN(cell_of(axis, axis->fair, track) - fair_col / 2, track.cols - fair_col), 0));
    canvas_put(canvas, &track, fair, STYLE_PLAIN);
    if (before.cols > text_width_col(least))
        canvas_text(canvas, before, least, STYLE_DIM);
    if (track.cols > text_width_col(most))
        canvas_text_right(canvas, track, most, STYLE_DIM);
}

/* The bars of a table with parts share no axis, so each says its fair value and its n at the right. */
static void draw_margin(const ReportScreen *screen, Canvas *canvas, Rect place, const ChartBar *bar) {
    Arena *arena = &canvas->arena;
    const TableRow *row = &screen->table.rows.items[bar ? bar->row : 0];
    const double n = table_cell(&screen->table, row, "n").number,
                 fair = table_cell(&screen->table, row, "fair").number;
    canvas_text_right(canvas, rect_cut_left(&place, FAIR_COL),
                      !bar          ? "fair"
                      : isnan(fair) ? "–"
                                    : arena_printf(arena, "%g", fair),
                      STYLE_DIM);
    canvas_text_right(canvas, place, bar ? string_count(arena, llround(n)) : "n", STYLE_DIM);
}

static void draw_axis(const ReportScreen *screen, Canvas *canvas, Rect place, size_t number, size_t top) {
    Arena *arena = &canvas->arena;
    const ChartAxis *axis = &screen->chart.axes.items[number];
    const Column *column = &screen->table.columns.items[axis->column];
    const Rect figures = cut_figure(arena, &place, column, axis);
    const bool is_in_hand = number == screen->axis;
    const bool has_parts = screen->table.parts.count > 0;
    const Rect margin = rect_cut_right(&place, has_parts ? MARGIN_COL : 0);
    canvas_text_centre(canvas, rect_row(place, has_parts), has_parts ? "separate axes" : column->heading,
                       has_parts ? STYLE_DIM : (is_in_hand ? STYLE_ACCENT : STYLE_DIM) | STYLE_BOLD);
    if (has_parts)
        draw_margin(screen, canvas, rect_row(margin, 1), NULL);
    else
        draw_ticks(canvas, rect_row(place, 1), axis);
    for (int row = HEAD_ROWS; row < place.rows && top < screen->chart.bars.count; row++, top++) {
        const ChartBar *bar = &screen->chart.bars.items[top];
        axis = chart_axis(&screen->chart, bar, number);
        if (has_parts)
            draw_margin(screen, canvas, rect_row(margin, row), bar);
        const ChartMark mark = chart_mark(&screen->table, bar, axis);
        const bool is_selected = is_in_hand && (int64_t)top == screen->listing.selected;
        canvas_text_right(canvas, rect_row(figures, row), format_figure(arena, column, axis, mark.value),
                          is_selected ? STYLE_SELECTION : STYLE_PLAIN);
        draw_bar(canvas, rect_row(place, row), axis, mark, probe_model_ink(bar->subject_number));
    }
}

/* --- The whole --- */

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    const ReportScreen *screen = context;
    const ChartBar *bar = &screen->chart.bars.items[index];
    cells[0] =
        (ListingCell){bar->opens_group || index == screen->listing.top ? bar->group : NULL, STYLE_PLAIN};
    cells[1] = (ListingCell){text_fit_name(arena, bar->name, screen->subject_col),
                             probe_model_ink(bar->subject_number)};
}

/* The labels take half of the width at most. A single model is named in the title. */
static Margins measure_labels(const Chart *chart, int width_col) {
    Margins margins = {0};
    for (size_t i = 0; i < chart->bars.count; i++) {
        const ChartBar *bar = &chart->bars.items[i];
        if (bar->opens_group)
            margins.group_col = MAX(margins.group_col, text_width_col(bar->group));
        if (chart->subject_count > 1)
            margins.subject_col = MAX(margins.subject_col, text_width_col(bar->name));
    }
    margins.group_col = MIN(margins.group_col, MAX(width_col / 4, width_col / 2 - margins.subject_col));
    margins.subject_col = MIN(margins.subject_col, width_col / 2 - margins.group_col);
    return margins;
}

static const char *count_of(const ReportScreen *screen, Arena *arena, size_t bar) {
    const TableRow *row = &screen->table.rows.items[screen->chart.bars.items[bar].row];
    const double n = table_cell(&screen->table, row, "n").number;
    return isfinite(n) ? string_count(arena, llround(n)) : "";
}

static int count_col(const ReportScreen *screen, Arena *arena) {
    int width_col = 1;
    for (size_t i = 0; i < screen->chart.bars.count; i++)
        width_col = MAX(width_col, text_width_col(count_of(screen, arena, i)));
    return width_col + GAP_COL;
}

/* A bar that rests on one item looks as long as any other. */
static void draw_counts(const ReportScreen *screen, Canvas *canvas, Rect place) {
    size_t bar = (size_t)screen->listing.top;
    canvas_text_right(canvas, rect_row(place, HEAD_ROWS - 1), "n", STYLE_DIM);
    for (int row = HEAD_ROWS; row < place.rows && bar < screen->chart.bars.count; row++, bar++)
        canvas_text_right(canvas, rect_row(place, row), count_of(screen, &canvas->arena, bar), STYLE_DIM);
}

static void draw_bars(ReportScreen *screen, Canvas *canvas, Rect place) {
    const Chart *chart = &screen->chart;
    const char *title = chart->subject_count > 1 ? screen->table.name
                                                 : arena_printf(&canvas->arena, "%s · %s", screen->table.name,
                                                                chart->bars.items[0].subject);
    const Rect inside = canvas_frame(canvas, place, title, true);
    const Margins margins = measure_labels(chart, inside.cols);
    screen->subject_col = margins.subject_col;
    const ListingColumn columns[] = {{.width_col = margins.group_col}, {.width_col = margins.subject_col}};
    Rect rows = inside, rest = rect_inset(inside, 0, 1);
    rect_cut_top(&rows, HEAD_ROWS);
    listing_draw(&screen->listing, canvas, rows,
                 &(ListingSource){columns, COUNT_OF(columns), fill_row, .context = screen});
    rect_cut_left(&rest, margins.group_col + (margins.subject_col ? GAP_COL + margins.subject_col : 0));
    if (!screen->table.parts.count)
        draw_counts(screen, canvas, rect_cut_right(&rest, count_col(screen, &canvas->arena)));
    const size_t shown = MIN((size_t)MAX(rest.cols / LEAST_AXIS_COL, 1), chart->axes.count);
    screen->first_axis = CLAMP(screen->first_axis, MAX(screen->axis + 1, shown) - shown,
                               MIN(screen->axis, chart->axes.count - shown));
    screen->axes = rest;
    screen->axis_col = rest.cols / (int)shown;
    for (size_t i = 0; i < shown; i++)
        draw_axis(screen, canvas, rect_cut_left(&rest, screen->axis_col), screen->first_axis + i,
                  (size_t)screen->listing.top);
    if (shown < chart->axes.count)
        canvas_frame_note(
            canvas, inside,
            arena_printf(&canvas->arena, "← metric %zu of %zu →", screen->axis + 1, chart->axes.count),
            STYLE_ACCENT);
}

static const char *name_bar(Arena *arena, const ChartBar *bar) {
    return arena_printf(arena, "%s · %s", bar->group, bar->subject);
}

/* The figure in hand with its interval, and then the row's counts: those of replies that fit no option too.
 */
static const char *describe_bar(const ReportScreen *screen, Arena *arena) {
    const Table *table = &screen->table;
    const ChartBar *bar = &screen->chart.bars.items[screen->listing.selected];
    const ChartAxis *axis = chart_axis(&screen->chart, bar, screen->axis);
    const Column *column = &table->columns.items[axis->column];
    const ChartMark mark = chart_mark(table, bar, axis);
    Buffer text = {0};
    buffer_printf(&text, "%s %s", column->heading, format_figure(arena, column, axis, mark.value));
    if (!isnan(mark.low))
        buffer_printf(&text, ", 95%% interval %s to %s", format_figure(arena, column, axis, mark.low),
                      format_figure(arena, column, axis, mark.high));
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *other = &table->columns.items[i];
        const double number = table->rows.items[bar->row].cells[i].number;
        if (other->kind == COLUMN_COUNT && other->heading && isfinite(number))
            buffer_printf(&text, " · %s %s", other->heading, string_count(arena, llround(number)));
    }
    return buffer_finish(&text, arena);
}

void report_draw_chart(ReportScreen *screen, Canvas *canvas, Rect area) {
    Arena *arena = &canvas->arena;
    const Table *table = &screen->table;
    const ChartBar *bar = &screen->chart.bars.items[screen->listing.selected];
    const int premise_rows =
        canvas_paragraph(canvas, (Rect){.cols = area.cols - 4}, table->premise, "en", STYLE_PLAIN);
    const int spare_rows = area.rows - (int)screen->chart.bars.count - HEAD_ROWS - 1;
    const Rect place = rect_share_bottom(&area, MAX(MIN(premise_rows + 3, area.rows / 3), spare_rows));
    draw_bars(screen, canvas, area);
    const Rect inside = canvas_frame(canvas, place, name_bar(arena, bar), false);
    Rect rest = rect_inset(inside, 0, 1);
    canvas_text(canvas, rect_cut_top(&rest, 1), describe_bar(screen, arena), STYLE_PLAIN);
    if (canvas_paragraph(canvas, rest, strings_join(arena, &table->notes, "\n"), "en", STYLE_DIM) > rest.rows)
        canvas_frame_note(canvas, inside, "m more notes", STYLE_ACCENT);
}

/* Fresh answers are ordinary outputs, for the list and the inspector. */
static void open_answers(App *app, const ProbeBar *behind, const IntList *rows) {
    Error error;
    if (!browse_open(app, &(BrowseRequest){.origin = behind->title, .within = rows}, &error))
        app_error(app, &error);
}

void report_open_bar(App *app, const ReportScreen *screen) {
    Arena *arena = app_scratch(app);
    const ChartBar *bar = &screen->chart.bars.items[screen->listing.selected];
    const ChartAxis *axis = chart_axis(&screen->chart, bar, screen->axis);
    const Table *table = &screen->table;
    const TablePart *part = table->parts.count ? &table->parts.items[table->rows.items[bar->row].part] : NULL;
    const ProbeBar behind = {
        .title = name_bar(arena, bar),
        .heading = axis->has_fair ? screen->table.columns.items[axis->column].heading : "Gap",
        .task = part ? part->task : string_or(screen->request.task, screen->request.name),
        .rater = bar->subject,
        .items = chart_items(arena, &screen->table, bar, axis),
        .is_signed = axis->least < 0};
    if (!behind.items.count)
        app_warn(app, "No item is behind this bar");
    else if (part && part->model)
        open_answers(app, &behind, &table->rows.items[bar->row].items);
    else
        probe_items_open(app, &behind);
}
