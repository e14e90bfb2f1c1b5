/* Builds a table, and turns its figures into the cells that people read. */
#include "assay/core/table/table.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define UNDEFINED_MARK "–"

void table_add_column(Arena *arena, Table *table, Column column) {
    assert(table->rows.count == 0);
    LIST_PUSH(arena, &table->columns, column);
}

void table_add_interval(Arena *arena, Table *table) {
    const Column figure = table->columns.items[table->columns.count - 1];
    table_add_column(
        arena, table,
        (Column){.key = arena_printf(arena, "%s_low", figure.key), .kind = figure.kind, .bound = BOUND_LOW});
    table_add_column(arena, table,
                     (Column){.key = arena_printf(arena, "%s_high", figure.key),
                              .kind = figure.kind,
                              .bound = BOUND_HIGH});
}

TableRow *table_add_row(Arena *arena, Table *table) {
    Cell *cells = ARENA_NEW(arena, Cell, table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++)
        cells[i].number = NAN;
    LIST_PUSH(arena, &table->rows, (TableRow){.cells = cells});
    return &table->rows.items[table->rows.count - 1];
}

Cell table_cell(const Table *table, const TableRow *row, const char *key) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (string_equal(table->columns.items[i].key, key))
            return row->cells[i];
    return (Cell){NULL, NAN};
}

static int places_of(const Table *table, size_t column) {
    const ColumnKind kind = table->columns.items[column].kind;
    if (kind != COLUMN_COUNT)
        return kind == COLUMN_SHARE ? 3 : 2;
    for (size_t i = 0; i < table->rows.count; i++) {
        const double number = table->rows.items[i].cells[column].number;
        if (fabs(number - round(number)) > 1e-6)
            return 1;
    }
    return 0;
}

/* What rounds to zero has no sign. */
static const char *show_number(Arena *arena, double number, int places, bool has_plus, bool has_zero) {
    if (!isfinite(number))
        return UNDEFINED_MARK;
    const char *digits = places == 0 && fabs(number) < 1e15
                             ? string_count(arena, llround(fabs(number)))
                             : arena_printf(arena, "%.*f", places, fabs(number));
    const bool is_zero = !digits[strspn(digits, "0.")];
    const char *sign = is_zero ? "" : number < 0 ? "-" : has_plus ? "+" : "";
    return arena_printf(arena, "%s%s", sign, digits + (!has_zero && string_starts(digits, "0.")));
}

static const char *show_interval(Arena *arena, const Cell *ends, int places) {
    if (!isfinite(ends[0].number) || !isfinite(ends[1].number))
        return "";
    return arena_printf(arena, " [%s, %s]", show_number(arena, ends[0].number, places, false, false),
                        show_number(arena, ends[1].number, places, false, false));
}

static void show_figures(Arena *arena, const Table *table, size_t column, bool with_interval,
                         const char **cells) {
    const int places = places_of(table, column);
    const bool is_size = string_equal(table->columns.items[column].key, "n");
    const bool is_change = string_ends(table->columns.items[column].key, "difference");
    const char **intervals = ARENA_NEW(arena, const char *, table->rows.count);
    int32_t interval_col = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const TableRow *row = &table->rows.items[i];
        cells[i] = show_number(arena, row->cells[column].number, places,
                               is_change || (row->is_difference && !is_size), true);
        intervals[i] = with_interval ? show_interval(arena, &row->cells[column + 1], places) : "";
        interval_col = MAX(interval_col, (int32_t)strlen(intervals[i]));
    }
    for (size_t i = 0; interval_col > 0 && i < table->rows.count; i++)
        cells[i] = arena_printf(arena, "%s%-*s", cells[i], interval_col, intervals[i]);
}

static ShownColumn show_column(Arena *arena, const Table *table, size_t index, const char *heading,
                               Intervals intervals) {
    const Column *column = &table->columns.items[index];
    const bool has_interval = index + 2 < table->columns.count && column[1].bound == BOUND_LOW;
    const bool wants_interval =
        intervals == INTERVALS_ALL || (intervals == INTERVALS_HEADLINE && column->is_headline);
    ShownColumn shown = {.heading = text_sanitize_line(arena, heading),
                         .cells = ARENA_NEW(arena, const char *, table->rows.count),
                         .is_text = column->kind == COLUMN_TEXT,
                         .is_headline = column->is_headline};
    for (size_t i = 0; i < table->spare_keys.count; i++)
        if (string_equal(table->spare_keys.items[i], column->key))
            shown.spare = table->spare_keys.count - i;
    if (!shown.is_text)
        show_figures(arena, table, index, has_interval && wants_interval, shown.cells);
    shown.width_col = text_width_col(shown.heading);
    for (size_t i = 0; i < table->rows.count; i++) {
        if (shown.is_text)
            shown.cells[i] = text_sanitize_line(arena, table->rows.items[i].cells[index].text);
        const int32_t width_col = text_width_col(shown.cells[i]);
        shown.width_col = MAX(shown.width_col, width_col);
    }
    return shown;
}

ShownColumns table_show(Arena *arena, const Table *table, Intervals intervals) {
    ShownColumns shown = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        const char *heading = intervals != INTERVALS_ALL && column->brief ? column->brief : column->heading;
        if (!string_empty(heading) && column->bound == BOUND_NONE)
            LIST_PUSH(arena, &shown, show_column(arena, table, i, heading, intervals));
    }
    return shown;
}

int32_t shown_width_col(const ShownColumns *columns) {
    int32_t width_col = 0;
    for (size_t i = 0; i < columns->count; i++)
        width_col += columns->items[i].width_col + (i ? TABLE_GAP_COL : 0);
    return width_col;
}

static bool drop_spare_column(ShownColumns *shown) {
    size_t sparest = 0;
    for (size_t i = 0; i < shown->count; i++)
        sparest = shown->items[i].spare >= shown->items[sparest].spare ? i : sparest;
    if (shown->count == 0 || shown->items[sparest].spare == 0)
        return false;
    shown->count--;
    memmove(shown->items + sparest, shown->items + sparest + 1,
            (shown->count - sparest) * sizeof *shown->items);
    return true;
}

ShownColumns table_show_within(Arena *arena, const Table *table, int32_t width_col) {
    for (Intervals intervals = INTERVALS_ALL;; intervals++) {
        ShownColumns shown = table_show(arena, table, intervals);
        while (intervals == INTERVALS_NONE && shown_width_col(&shown) > width_col &&
               drop_spare_column(&shown))
            continue;
        if (intervals == INTERVALS_NONE || shown_width_col(&shown) <= width_col)
            return shown;
    }
}
