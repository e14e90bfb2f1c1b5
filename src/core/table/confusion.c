/* Sets out a confusion matrix and a reliability table as tables for people. */
#include "assay/core/table/confusion.h"

#include "assay/base/strings.h"

#include <math.h>

enum { MOST_PRINTED = 6 };

size_t confusion_count(const Table *table) {
    size_t count = 0;
    for (size_t i = 0; i < table->rows.count; i++)
        count += table->rows.items[i].confusion && table->rows.items[i].confusion->is_of_all;
    return count;
}

static Table matrix_table(Arena *arena, const Confusion *confusion) {
    const size_t count = confusion->classes.count;
    Table table = {.caption = arena_printf(arena, "Confusion matrix of %s", confusion->rater)};
    table_add_column(
        arena, &table,
        (Column){.key = "reference",
                 .heading = arena_printf(arena, "%s ↓  %s →", confusion->ref, confusion->rater)});
    for (size_t i = 0; i < count; i++)
        table_add_column(
            arena, &table,
            (Column){.key = "called", .heading = confusion->classes.items[i], .kind = COLUMN_COUNT});
    table_add_column(arena, &table, (Column){.key = "agreed", .heading = "Agreed", .kind = COLUMN_SHARE});
    for (size_t i = 0; i < count; i++) {
        Cell *cells = table_add_row(arena, &table)->cells;
        double total = 0;
        cells[0].text = confusion->classes.items[i];
        for (size_t j = 0; j < count; j++)
            total += cells[j + 1].number = (double)confusion->cells.items[i * count + j].items.count;
        cells[count + 1].number = total > 0 ? cells[i + 1].number / total : NAN;
    }
    return table;
}

static Table bin_table(Arena *arena, const Confusion *confusion) {
    Table table = {.caption = arena_printf(arena, "Calibration of %s, as the probability of a hallucination",
                                           confusion->rater)};
    table_add_column(arena, &table, (Column){.key = "cell", .heading = "Probability"});
    table_add_column(arena, &table, (Column){.key = "n", .heading = "n", .kind = COLUMN_COUNT});
    table_add_column(arena, &table,
                     (Column){.key = "predicted", .heading = "Predicted", .kind = COLUMN_SHARE});
    table_add_column(arena, &table, (Column){.key = "observed", .heading = "Observed", .kind = COLUMN_SHARE});
    for (size_t i = 0; i < confusion->bins.count; i++) {
        const ConfusionCell *bin = &confusion->bins.items[i];
        if (bin->items.count == 0)
            continue;
        Cell *cells = table_add_row(arena, &table)->cells;
        cells[0].text = bin->name;
        cells[1].number = (double)bin->items.count;
        cells[2].number = bin->predicted;
        cells[3].number = bin->observed;
    }
    return table;
}

Tables confusion_tables(Arena *arena, const Table *table) {
    const size_t count = confusion_count(table);
    Tables tables = {0};
    for (size_t i = 0; count <= MOST_PRINTED && i < table->rows.count; i++) {
        const Confusion *confusion = table->rows.items[i].confusion;
        if (!confusion || !confusion->is_of_all)
            continue;
        if (confusion->classes.count)
            LIST_PUSH(arena, &tables, matrix_table(arena, confusion));
        if (confusion->bins.count && count == 1)
            LIST_PUSH(arena, &tables, bin_table(arena, confusion));
    }
    return tables;
}
