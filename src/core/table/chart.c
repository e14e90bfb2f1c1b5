/* Arranges a table's rows as bars, and fits an axis to each charted figure. */
#include "assay/core/table/chart.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"

#include <math.h>
#include <string.h>

/* An axis that hugged a tiny gap would make it look large. As a share of a scale's whole range. */
static const double LEAST_REACH = 0.1;

typedef struct {
    ChartBar bar;
    size_t group_number, label_number;
} Placed;

static int compare_placed(const void *a, const void *b) {
    const Placed *first = a, *second = b;
    if (first->group_number != second->group_number)
        return first->group_number < second->group_number ? -1 : 1;
    if (first->label_number != second->label_number)
        return first->label_number < second->label_number ? -1 : 1;
    return (first->bar.row > second->bar.row) - (first->bar.row < second->bar.row);
}

static size_t number_of(Arena *arena, Map *map, const char *name) {
    return map_number(arena, map, name, strlen(name));
}

/* The group is the last label of a row. It goes first here, so that its facets stand together. */
static StringList label_row(Arena *arena, const Table *table, const TableRow *row) {
    StringList words = {0};
    for (size_t i = table->columns.count; i-- > 1;)
        if (table->columns.items[i].kind == COLUMN_TEXT && table->columns.items[i].heading &&
            row->cells[i].text)
            LIST_PUSH(arena, &words, row->cells[i].text);
    return words;
}

static void add_bars(Arena *arena, const Table *table, Chart *chart) {
    Map subjects = {0}, groups = {0}, labels = {0};
    LIST(Placed) placed = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        const TableRow *row = &table->rows.items[i];
        if (row->is_difference)
            continue;
        const StringList words = label_row(arena, table, row);
        const char *subject = string_or(row->cells[0].text, ""), *label = strings_join(arena, &words, " · ");
        LIST_PUSH(arena, &placed,
                  (Placed){{i, subject, label, subject, number_of(arena, &subjects, subject), false, NULL},
                           number_of(arena, &groups, words.count ? words.items[0] : ""),
                           number_of(arena, &labels, label)});
    }
    StringList names = {0};
    for (size_t i = 0; i < placed.count; i++)
        if (placed.items[i].bar.subject_number == names.count)
            LIST_PUSH(arena, &names, placed.items[i].bar.subject);
    names = strings_shorten(arena, &names);
    LIST_SORT(&placed, compare_placed);
    for (size_t i = 0; i < placed.count; i++) {
        ChartBar bar = placed.items[i].bar;
        bar.name = names.items[bar.subject_number];
        bar.opens_group = i == 0 || placed.items[i].label_number != placed.items[i - 1].label_number;
        LIST_PUSH(arena, &chart->bars, bar);
    }
    chart->subject_count = subjects.count;
}

static double round_up(double reach) {
    const double unit = pow(10, floor(log10(reach)));
    return ceil(reach / unit - 1e-9) * unit;
}

static bool are_alike(const Scale *a, const Scale *b) {
    return string_equal(a->key, b->key) && a->least == b->least && a->most == b->most &&
           (a->fair == b->fair || (isnan(a->fair) && isnan(b->fair)));
}

/* With `own`, around only the bars whose rows have that scale. */
static ChartAxis fit_axis(const Table *table, const Chart *chart, size_t number, size_t column,
                          const Scale *own) {
    const Scale *scale = own ? own : &table->scales.items[number];
    ChartAxis axis = {.column = column, .scale = number, .has_fair = !isnan(scale->fair)};
    axis.fair = axis.has_fair ? scale->fair : scale->least;
    const double range = scale->most - scale->least;
    double reach = isfinite(range) ? LEAST_REACH * range : 0;
    for (size_t i = 0; i < chart->bars.count; i++) {
        if (own && !are_alike(own, table->rows.items[chart->bars.items[i].row].scale))
            continue;
        const ChartMark mark = chart_mark(table, &chart->bars.items[i], &axis);
        const double values[] = {mark.value, mark.low, mark.high};
        for (size_t j = 0; j < COUNT_OF(values); j++)
            reach = isfinite(values[j]) ? fmax(reach, fabs(values[j] - axis.fair)) : reach;
    }
    reach = reach > 0 ? round_up(reach) : 1;
    axis.least = fmax(scale->least, axis.fair - reach);
    axis.most = fmin(scale->most, axis.fair + reach);
    return axis;
}

Chart chart_of_table(Arena *arena, const Table *table) {
    Chart chart = {0};
    add_bars(arena, table, &chart);
    for (size_t i = 0; i < table->scales.count; i++)
        for (size_t j = 0; j < table->columns.count; j++)
            if (string_equal(table->columns.items[j].key, table->scales.items[i].key))
                LIST_PUSH(arena, &chart.axes, fit_axis(table, &chart, i, j, NULL));
    for (size_t i = 0; table->parts.count && chart.axes.count && i < chart.bars.count; i++) {
        ChartBar *bar = &chart.bars.items[i];
        ChartAxis *axis = ARENA_NEW(arena, ChartAxis, 1);
        *axis = fit_axis(table, &chart, 0, chart.axes.items[0].column, table->rows.items[bar->row].scale);
        bar->own_axis = axis;
    }
    return chart;
}

const ChartAxis *chart_axis(const Chart *chart, const ChartBar *bar, size_t number) {
    return bar->own_axis ? bar->own_axis : &chart->axes.items[number];
}

ChartMark chart_mark(const Table *table, const ChartBar *bar, const ChartAxis *axis) {
    const Cell *cell = &table->rows.items[bar->row].cells[axis->column];
    const bool has_interval =
        axis->column + 2 < table->columns.count && table->columns.items[axis->column + 1].bound == BOUND_LOW;
    return (ChartMark){cell[0].number, has_interval ? cell[1].number : NAN,
                       has_interval ? cell[2].number : NAN};
}

double chart_place(const ChartAxis *axis, double value) {
    return fmin(fmax((value - axis->least) / (axis->most - axis->least), 0), 1);
}

static int compare_items(const void *a, const void *b) {
    const ChartItem *first = a, *second = b;
    if (first->excess != second->excess)
        return first->excess > second->excess ? -1 : 1;
    if (first->lead != second->lead)
        return (first->lead > second->lead) == (first->excess > 0) ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

void chart_sort_items(ChartItems *items) {
    LIST_SORT(items, compare_items);
}

ChartItems chart_items(Arena *arena, const Table *table, const ChartBar *bar, const ChartAxis *axis) {
    const TableRow *row = &table->rows.items[bar->row];
    const double side = chart_mark(table, bar, axis).value < axis->fair ? -1 : 1;
    ChartItems items = {0};
    for (size_t i = 0; row->item_figures && i < row->items.count; i++) {
        const double figure = row->item_figures[i * table->scales.count + axis->scale];
        if (!isnan(figure))
            LIST_PUSH(arena, &items,
                      (ChartItem){row->items.items[i], figure, side * (figure - axis->fair), 0});
    }
    chart_sort_items(&items);
    return items;
}
