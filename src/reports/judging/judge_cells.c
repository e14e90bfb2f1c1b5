/* Sorts the items of a row of `judge` into its cells and bins, and lists those where the options ask. */
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "judge.h"

#include <string.h>

enum { EXCERPT_COL = 44, MOST_CURVE_STEPS = 200 };

static void add_item(Arena *arena, ConfusionCell *cell, int64_t row, double score) {
    LIST_PUSH(arena, &cell->items, row);
    LIST_PUSH(arena, &cell->scores, score);
}

static void name_cells(Arena *arena, const JudgeUnderTest *judge, Confusion *confusion) {
    static const char *const names[] = {"tp", "fn", "fp", "tn"};
    static const char *const meanings[] = {"caught", "missed", "false alarms", "cleared"};
    const StringList *classes = &judge->classes;
    for (size_t i = 0; i < classes->count; i++)
        LIST_PUSH(arena, &confusion->classes, arena_string(arena, classes->items[i]));
    for (size_t i = 0; i < classes->count * classes->count; i++) {
        ConfusionCell cell = {0};
        if (judge->has_own_labels)
            cell.name = arena_printf(arena, "%s:%s", classes->items[i / classes->count],
                                     classes->items[i % classes->count]);
        else if (i < COUNT_OF(names))
            cell = (ConfusionCell){.name = names[i], .meaning = meanings[i]};
        LIST_PUSH(arena, &confusion->cells, cell);
    }
}

static void name_bins(Arena *arena, const ScoredCases *cases, Confusion *confusion) {
    const Reliability reliability = cases_reliability(cases);
    for (size_t i = 0; i < CALIBRATION_BINS; i++)
        LIST_PUSH(arena, &confusion->bins,
                  (ConfusionCell){.name = arena_printf(arena, "%.1f-%.1f", (double)i / CALIBRATION_BINS,
                                                       (double)(i + 1) / CALIBRATION_BINS),
                                  .predicted = reliability.bins[i].predicted,
                                  .observed = reliability.bins[i].observed});
}

/* Points too close to tell apart in a drawing are left out. */
static void trace_curve(Arena *arena, const ScoredCases *cases, Confusion *confusion) {
    double all[2] = {0}, above[2] = {0};
    for (size_t i = 0; i < cases->count; i++)
        all[cases->items[i].is_positive] += cases->items[i].weight;
    if (all[true] == 0 || all[false] == 0)
        return;
    RocPoint last = {0};
    LIST_PUSH(arena, &confusion->curve, last);
    for (size_t i = 0; i < cases->count; i++) {
        const bool is_last = i + 1 == cases->count;
        above[cases->items[i].is_positive] += cases->items[i].weight;
        const RocPoint point = {above[false] / all[false], above[true] / all[true]};
        const double step = point.false_alarms - last.false_alarms + point.recall - last.recall;
        if (is_last || (cases->items[i + 1].score != cases->items[i].score && step >= 1.0 / MOST_CURVE_STEPS))
            LIST_PUSH(arena, &confusion->curve, last = point);
    }
}

static const char *say_share(Arena *arena, size_t part, size_t whole) {
    /* One miss in a thousand is not 100%. */
    const double percent = 100.0 * (double)part / (double)MAX(whole, 1);
    return arena_printf(arena, "%.0f%% of %s",
                        part == 0 || part == whole ? percent : CLAMP(percent, 1.0, 99.0),
                        string_count(arena, (int64_t)whole));
}

static const char *summarise(Arena *arena, const JudgeUnderTest *judge, const Confusion *confusion,
                             const Table *table, const TableRow *row) {
    const ConfusionCell *cells = confusion->cells.items;
    const size_t count = confusion->classes.count;
    size_t agreed = 0, total = 0, true_classes = 0;
    if (count == 0)
        return arena_printf(arena, "%s has scores, but no threshold to call an item by.", judge->name);
    for (size_t i = 0; i < count; i++) {
        const size_t before = total;
        for (size_t j = 0; j < count; j++)
            total += cells[i * count + j].items.count;
        agreed += cells[i * count + i].items.count;
        true_classes += total > before;
    }
    const double chance = 1.0 / (double)MAX(true_classes, 1);
    const char *doubt =
        true_classes < 2 ? " With one class in the reference, that says little."
        : table_cell(table, row, "balanced_accuracy_high").number < chance ? " That is worse than chance."
        : table_cell(table, row, "balanced_accuracy_low").number <= chance ? " Chance could do as well."
                                                                           : "";
    if (judge->has_own_labels)
        return arena_printf(arena, "%s gives %s's label to %s items.%s", judge->name, confusion->ref,
                            say_share(arena, agreed, total), doubt);
    return arena_printf(arena, "%s catches %s faulty outputs, and flags %s clean ones.%s", judge->name,
                        say_share(arena, cells[0].items.count, cells[0].items.count + cells[1].items.count),
                        say_share(arena, cells[2].items.count, cells[2].items.count + cells[3].items.count),
                        doubt);
}

static void note_row(ReportRun *run, const JudgeUnderTest *judge, const Table *table, const TableRow *row,
                     bool is_of_all) {
    const double prevalence = table_cell(table, row, "prevalence").number;
    const double threshold = table_cell(table, row, "best_threshold").number;
    const bool is_better = judge->higher_is == HIGHER_BETTER;
    if (prevalence == 0 || prevalence == 1)
        report_note(run,
                    "Where %s finds all outputs faulty, or none, there is no ROC area or threshold, and "
                    "balanced accuracy is only that class's recall.",
                    run->ref);
    else if (judge->scored_count && isnan(table_cell(table, row, "cv_balanced_accuracy").number))
        report_note(run, "Nothing is cross-validated where a class comes from too few sources.");
    if (table_cell(table, row, "tp").number + table_cell(table, row, "fp").number == 0)
        report_note(run, "Precision is undefined where the rater flags nothing.");
    if (!is_of_all || !judge->scored_count)
        return;
    if (isfinite(threshold))
        report_note(run,
                    "%s: a higher score is %s, and it does best when one %s %.12g is faulty (--option "
                    "threshold=%.12g).",
                    judge->name, is_better ? "better" : "worse", is_better ? "below" : "above", threshold,
                    threshold);
    else
        report_note(run, "%s: a higher score is %s, and no threshold does better than chance.", judge->name,
                    is_better ? "better" : "worse");
    if (table_cell(table, row, "auroc_high").number < 0.5)
        report_note(run,
                    "%s ranks outputs worse than chance. If its scores run the other way, give --rater %s "
                    "--option higher_is=%s.",
                    judge->name, judge->name, is_better ? "worse" : "better");
}

void judge_add_confusion(ReportRun *run, Arena *arena, const ObservationList *tallies, const Table *table,
                         TableRow *row) {
    const JudgeState *state = run->state;
    if (tallies->count == 0)
        return;
    double *sums = ARENA_NEW(run->scratch, double, state->cases.count);
    for (size_t i = 0; i < tallies->count; i++)
        sums[tallies->items[i].terms[1].index - 1]++;
    const JudgeUnderTest *judge =
        &state->judges.items[state->cases.items[tallies->items[0].terms[1].index - 1].judge];
    const ScoredCases cases = judge_scored_cases(state, judge, sums);
    Confusion *confusion = ARENA_NEW(arena, Confusion, 1);
    *confusion = (Confusion){.rater = arena_string(arena, judge->name),
                             .ref = arena_string(arena, run->ref),
                             .is_of_all = string_equal(table_cell(table, row, "group").text, REPORT_ALL)};
    if (judge->called_count)
        name_cells(arena, judge, confusion);
    if (judge->has_chances)
        name_bins(arena, &cases, confusion);
    trace_curve(arena, &cases, confusion);
    for (size_t i = 0; i < tallies->count; i++) {
        const JudgedCase *judged = &state->cases.items[tallies->items[i].terms[1].index - 1];
        const size_t cell = (size_t)judged->truth * judge->classes.count + (size_t)judged->call;
        if (judged->call != NO_CALL && confusion->cells.items)
            add_item(arena, &confusion->cells.items[cell], row->items.items[i], judged->score);
        if (confusion->bins.items && isfinite(judged->score))
            add_item(arena, &confusion->bins.items[calibration_bin(judge_chance(judge, judged))],
                     row->items.items[i], judged->score);
    }
    confusion->summary = summarise(arena, judge, confusion, table, row);
    row->confusion = confusion;
    note_row(run, judge, table, row, confusion->is_of_all);
}

/* --- The other views --- */

/* An empty table with the rater's and the group's columns. */
static Table start_view(Arena *arena, const Table *metrics, const Column *columns, size_t count) {
    Table view = {.name = metrics->name, .task = metrics->task, .caption = metrics->caption};
    table_add_column(arena, &view, metrics->columns.items[0]);
    table_add_column(arena, &view, metrics->columns.items[1]);
    for (size_t i = 0; i < count; i++)
        table_add_column(arena, &view, columns[i]);
    return view;
}

/* Returns the cells after the rater's and the group's. */
static Cell *add_view_row(Arena *arena, Table *view, const TableRow *of, IntList items) {
    TableRow *row = table_add_row(arena, view);
    row->items = items;
    memcpy(row->cells, of->cells, 2 * sizeof *row->cells);
    return row->cells + 2;
}

static Table list_cells(Arena *arena, const Table *metrics) {
    static const Column columns[] = {{.key = "reference", .heading = "Reference"},
                                     {.key = "called", .heading = "Called"},
                                     {.key = "cell", .heading = "Cell"},
                                     {.key = "count", .heading = "Items", .kind = COLUMN_COUNT}};
    Table view = start_view(arena, metrics, columns, COUNT_OF(columns));
    for (size_t i = 0; i < metrics->rows.count; i++) {
        const Confusion *confusion = metrics->rows.items[i].confusion;
        for (size_t j = 0; confusion && j < confusion->cells.count; j++) {
            const ConfusionCell *cell = &confusion->cells.items[j];
            Cell *cells = add_view_row(arena, &view, &metrics->rows.items[i], cell->items);
            cells[0].text = confusion->classes.items[j / confusion->classes.count];
            cells[1].text = confusion->classes.items[j % confusion->classes.count];
            cells[2].text = cell->name;
            cells[3].number = (double)cell->items.count;
        }
    }
    return view;
}

static Table list_bins(Arena *arena, const Table *metrics) {
    static const Column columns[] = {{.key = "cell", .heading = "Probability"},
                                     {.key = "n", .heading = "n", .kind = COLUMN_COUNT},
                                     {.key = "predicted", .heading = "Predicted", .kind = COLUMN_SHARE},
                                     {.key = "observed", .heading = "Observed", .kind = COLUMN_SHARE}};
    Table view = start_view(arena, metrics, columns, COUNT_OF(columns));
    for (size_t i = 0; i < metrics->rows.count; i++) {
        const Confusion *confusion = metrics->rows.items[i].confusion;
        for (size_t j = 0; confusion && j < confusion->bins.count; j++) {
            const ConfusionCell *bin = &confusion->bins.items[j];
            Cell *cells = add_view_row(arena, &view, &metrics->rows.items[i], bin->items);
            cells[0].text = bin->name;
            cells[1].number = (double)bin->items.count;
            cells[2].number = bin->predicted;
            cells[3].number = bin->observed;
        }
    }
    return view;
}

static const ConfusionCell *find_cell(Arena *arena, const Confusion *confusion, const char *name,
                                      StringList *names) {
    for (size_t i = 0; confusion && i < confusion->cells.count + confusion->bins.count; i++) {
        const ConfusionCell *cell = i < confusion->cells.count
                                        ? &confusion->cells.items[i]
                                        : &confusion->bins.items[i - confusion->cells.count];
        if (confusion->is_of_all)
            strings_add_unique(arena, names, cell->name);
        if (string_equal(cell->name, name))
            return cell;
    }
    return NULL;
}

static bool list_items(ReportRun *run, Arena *arena, const char *name, Table *table, Error *error) {
    static const Column columns[] = {{.key = "id", .heading = "Id"},
                                     {.key = "output", .heading = "Output"},
                                     {.key = "score", .heading = "Score", .kind = COLUMN_SHARE},
                                     {.key = "set"}};
    Table view = start_view(arena, table, columns, COUNT_OF(columns));
    StringList names = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        const TableRow *row = &table->rows.items[i];
        const ConfusionCell *cell = find_cell(run->arena, row->confusion, name, &names);
        if (!cell || (run->request->by && row->confusion->is_of_all))
            continue;
        for (size_t j = 0; j < cell->items.count; j++) {
            Item item;
            arena_clear(run->scratch);
            if (!store_get_item(run->store, run->scratch, cell->items.items[j], ITEM_BRIEF, &item, error))
                return false;
            const char *text = string_or(item_target(&item), "");
            if (run->request->is_for_people)
                text = text_fit(run->scratch, text_sanitize_line(run->scratch, text), EXCERPT_COL);
            Cell *cells =
                add_view_row(arena, &view, row, (IntList){.items = &cell->items.items[j], .count = 1});
            cells[0].text = arena_string(arena, item.id);
            cells[1].text = arena_string(arena, text);
            cells[2].number = cell->scores.items[j];
            cells[3].text = arena_string(arena, item.set);
        }
    }
    view.caption = arena_printf(arena, "The items in the cell %s, against %s", name, run->ref);
    *table = view;
    return strings_contain(&names, name) || strings_unknown(error, ERROR_USAGE, "cell", name, &names);
}

bool judge_choose_view(ReportRun *run, Arena *arena, Table *table, Error *error) {
    const JudgeState *state = run->state;
    const Options *options = &run->request->options;
    const char *cell = option_text(judge_options, options, "cell");
    for (size_t i = 0; state->cases.count == 0 && i < state->judges.count; i++)
        if (state->judges.items[i].obstacle)
            return error_input(error, "nothing can be compared: %s", state->judges.items[i].obstacle);
    if (cell)
        return list_items(run, arena, cell, table, error);
    if (option_is(judge_options, options, "show", "matrix"))
        *table = list_cells(arena, table);
    else if (option_is(judge_options, options, "show", "calibration"))
        *table = list_bins(arena, table);
    else if (run->request->is_for_people && !run->request->with_items && state->cases.count)
        report_note(
            run,
            "--option cell=NAME lists the items of a cell or bin%s; --option show=matrix gives the names.",
            state->judges.items[0].has_own_labels ? "" : ", such as fn (misses) or fp (false alarms)");
    return true;
}
