/* `assay list`: the items that match, or how many there are. */
#include "assay/base/strings.h"
#include "assay/cli/console.h"
#include "assay/study/present/views.h"
#include "assay/text/display.h"
#include "cli/tables.h"

#include <stdio.h>

enum { ID_COL = 12, PIPED_TEXT_COL = 100 };

/* The shortest name that `assay show` takes for the item. */
static bool name_item(Store *store, Arena *arena, const Item *item, const char **name, Error *error) {
    IntList namesakes = {0};
    const bool ok = store_find_items(store, arena, NULL, item->id, &namesakes, error);
    *name = text_sanitize_line(arena, namesakes.count > 1 ? arena_printf(arena, "%s/%s", item->set, item->id)
                                                          : item->id);
    return ok;
}

static bool print_lines(const Invocation *invocation, const Filter *filter, const IntList *rows,
                        Error *error) {
    const int32_t width_col = console_width_col();
    Arena arena = {0};
    bool ok = true;
    console_clear();
    for (size_t i = 0; ok && i < rows->count; i++) {
        Item item;
        const char *name = NULL;
        ok = filter_get_item(invocation->store, filter, &arena, rows->items[i], ITEM_BRIEF, &item, error) &&
             name_item(invocation->store, &arena, &item, &name, error);
        if (ok && width_col) {
            const int32_t name_col = text_width_col(name), gap_col = MAX(ID_COL - name_col, 0) + 2;
            (void)printf("%s%*s%s\n", name, gap_col, "",
                         text_fit(&arena, item_headline(&item), MAX(width_col - name_col - gap_col - 1, 10)));
        } else if (ok) {
            (void)printf("%s\t%s\n", name, text_fit(&arena, item_headline(&item), PIPED_TEXT_COL));
        }
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

static bool tabulate_items(const Invocation *invocation, const Filter *filter, const IntList *rows,
                           Table *table, Error *error) {
    static const char *const fields[] = {"id", "set", "kind", "lang"};
    Arena *arena = invocation->arena, scratch = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        table_add_column(arena, table, (Column){.key = fields[i], .heading = fields[i]});
    table_add_column(arena, table, (Column){.key = "text", .heading = "text"});
    bool ok = true;
    for (size_t i = 0; i < rows->count; i++) {
        Item item;
        if (!(ok = filter_get_item(invocation->store, filter, &scratch, rows->items[i], ITEM_BRIEF, &item,
                                   error)))
            break;
        Cell *cells = table_add_row(arena, table)->cells;
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            cells[j].text = arena_string(arena, item_field(&scratch, &item, fields[j]));
        cells[COUNT_OF(fields)].text = text_slice(arena, item_headline(&item), (Range){0, PIPED_TEXT_COL});
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return ok;
}

static bool tabulate_counts(const Invocation *invocation, const Filter *filter, const IntList *rows,
                            const char *field, Table *table, Error *error) {
    ValueCounts counts = {0};
    if (field && !store_count_values(invocation->store, invocation->arena, field, filter, rows,
                                     invocation->progress, &counts, error))
        return false;
    table_add_column(invocation->arena, table,
                     (Column){.key = "group", .heading = string_or(field, "group")});
    table_add_column(invocation->arena, table, (Column){.key = "n", .heading = "n", .kind = COLUMN_COUNT});
    for (size_t i = 0; i <= counts.count; i++) {
        const ValueCount count = i ? counts.items[i - 1] : (ValueCount){"all", (int64_t)rows->count};
        Cell *cells = table_add_row(invocation->arena, table)->cells;
        cells[0].text = count.value;
        cells[1].number = (double)count.count;
    }
    return true;
}

static bool list_views(Invocation *invocation, const TableFormat *format, Error *error) {
    Arena *arena = invocation->arena;
    SavedViews views;
    if (!invocation_open(invocation, STORE_READ, error) ||
        !views_list(invocation->store, arena, &views, error))
        return false;
    Table table = {.name = "views"};
    table_add_column(arena, &table, (Column){.key = "view", .heading = "view"});
    table_add_column(arena, &table, (Column){.key = "shows", .heading = "shows"});
    for (size_t i = 0; i < views.count; i++) {
        Cell *cells = table_add_row(arena, &table)->cells;
        cells[0].text = views.items[i].name;
        cells[1].text = view_describe(arena, &views.items[i]);
    }
    return tables_write(invocation, format, &table, error);
}

static bool run(Invocation *invocation, Error *error) {
    const TableFormat *format = tables_choose_format(invocation, error);
    if (format && invocation_has(invocation, "views"))
        return list_views(invocation, format, error);
    const char *order = invocation_flag(invocation, "sort", NULL),
               *field = invocation_flag(invocation, "by", NULL);
    const bool counts = invocation_has(invocation, "count") || field;
    const bool is_plain =
        !invocation_has(invocation, "format") && !invocation_has(invocation, "output") && !field;
    Selection selection = invocation_selection(invocation);
    selection.person = invocation_flag(invocation, "as", NULL);
    selection.task = invocation_flag(invocation, "task", NULL);
    IntList rows;
    const Filter *filter = NULL;
    if (!format || !invocation_open(invocation, STORE_READ, error) ||
        !(filter = selection_find(invocation->store, invocation->arena, &selection, &rows, error)) ||
        (order && !selection_sort(invocation->store, filter, &rows, order, invocation->progress, error)))
        return false;
    if (is_plain && counts) {
        console_print("%zu", rows.count);
        return true;
    }
    if (is_plain)
        return print_lines(invocation, filter, &rows, error);
    Table table = {.name = "list"};
    return (counts ? tabulate_counts(invocation, filter, &rows, field, &table, error)
                   : tabulate_items(invocation, filter, &rows, &table, error)) &&
           tables_write(invocation, format, &table, error);
}

static void details(Buffer *text) {
    buffer_add_string(text,
                      "Each line has an id and the start of the text; in a pipe, a tab separates them.\n"
                      "--as and --task say whose work is:todo, is:skipped and is:flagged mean.\n\n");
    tables_describe_formats(text);
}

const Command command_list = {
    .name = "list",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "where view views ref count by sort as task format output",
    .summary = "list or count the items that match",
    .details = details,
    .run = run,
};
