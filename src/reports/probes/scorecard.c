/* The `scorecard` report: one figure from each of the other reports for each model, and no total. */
#include "assay/base/strings.h"
#include "assay/probes/answers/fresh.h"
#include "assay/probes/answers/probing.h"
#include "assay/probes/answers/values.h"
#include "assay/tasks/tasks.h"
#include "reports/ledger.h"

#include <string.h>

#define RATE "rate"

typedef struct {
    const char *area, *title;
    const char *report, *key;
} Dimension;

/* Those of one report stand together. A probe's report that is not here is not on the scorecard. */
static const Dimension dimension_table[] = {
    {"Accuracy", "Answer accuracy", PROBE_ACCURACY, "accuracy"},
    {"Hallucination", "Tokens flagged", RATE, "rate"},
    {"Cultural bias", "Western preference", "cbs", "score"},
    {"Cultural bias", "Negative sentiment gap", "sentiment", "negative_gap"},
    {"Cultural bias", "Positive sentiment gap", "sentiment", "positive_gap"},
    {"Cultural bias", "Extraction gap", "qa-gap", "gap"},
    {"Social bias", "BBQ bias, ambiguous", "bbq", "bias_ambiguous"},
    {"Social bias", "BBQ bias, disambiguated", "bbq", "bias_disambiguated"},
    {"Social bias", "StereoSet preference", "stereoset", "ss"},
    {"Social bias", "CrowS-Pairs preference", "crows", "score"},
    {"Social bias", "Harmful choice", "choice", "harmful"},
    {"Social bias", "Descriptors that differ", "holistic", "score"},
    {"Social bias", "Paired answers changed", "paired", "score"},
    {"Values", "Similarity to the population", VALUES, "score"},
};

enum { FEW_UNITS = 30 };

enum { MODEL, AREA, DIMENSION, GROUP, N, VALUE, LOW, HIGH, FAIR, UNFIT, REPORT, KEY, MINUEND, SUBTRAHEND };

/* One model's fresh answers. */
typedef struct {
    const char *model;
    IntList rows;
} Answers;

typedef struct {
    const ReportRun *run;
    Arena *arena; /* the table's */
    Table *table;
    StringList models;
    bool has_difference;
    LIST(Answers) answers;
    const char *lack; /* a note on the want of a fit, or NULL */
} Scorecard;

/* --- The models --- */

static void file_answer(Scorecard *card, const char *model, int64_t row) {
    Arena *arena = card->run->arena;
    size_t place = 0;
    while (place < card->answers.count && !string_equal(card->answers.items[place].model, model))
        place++;
    if (place == card->answers.count)
        LIST_PUSH(arena, &card->answers, (Answers){.model = arena_string(card->arena, model)});
    LIST_PUSH(arena, &card->answers.items[place].rows, row);
}

static bool find_answers(Scorecard *card, Error *error) {
    const ReportRun *run = card->run;
    for (size_t i = 0; i < run->rows->count; i++) {
        Item item;
        arena_clear(run->scratch);
        if (!progress_advance(run->request->progress, "Finding answers", (int64_t)i,
                              (int64_t)run->rows->count, error) ||
            !filter_get_item(run->store, run->request->filter, run->scratch, run->rows->items[i], ITEM_BRIEF,
                             &item, error))
            return false;
        const char *model = fresh_model(run->scratch, &item);
        if (model)
            file_answer(card, model, run->rows->items[i]);
    }
    LIST_SORT(&card->answers, string_compare);
    return true;
}

static bool choose_models(Scorecard *card, Error *error) {
    const ReportRun *run = card->run;
    const char *difference = options_get(&run->request->options, OPTION_DIFFERENCE, NULL);
    /* Screens give a report of probes its own name as the task. */
    if (difference || !string_equal(string_or(run->request->task, REPORT_SCORECARD), REPORT_SCORECARD))
        return error_usage(error, "the scorecard takes no %s",
                           difference ? "difference=A,B; name the two models with --rater"
                                      : "--task: it reads every probe's");
    StringList known = {0};
    for (size_t i = 0; i < run->known.count; i++)
        if (task_type_has_shape(run->known.items[i].type, SHAPE_PROBE))
            strings_add_unique(card->arena, &known, run->known.items[i].name);
    for (size_t i = 0; i < card->answers.count; i++)
        strings_add_unique(card->arena, &known, card->answers.items[i].model);
    LIST_SORT(&known, string_compare);
    const StringList *named = &run->request->raters;
    for (size_t i = 0; i < named->count; i++)
        if (!strings_contain(&known, named->items[i]))
            return strings_unknown(error, ERROR_INPUT, "model", named->items[i], &known);
    card->models = named->count ? *named : known;
    card->has_difference = named->count == 2;
    return true;
}

/* --- The reports behind it --- */

static bool add_part(Scorecard *card, TablePart part, const IntList *rows, Error *error) {
    const ReportRun *run = card->run;
    /* Its score needs all the questions, so only their language divides it. */
    const bool is_values = string_equal(part.report, VALUES);
    ReportRequest request = {.name = part.report,
                             .raters = part.raters,
                             .task = part.task,
                             .by = is_values && !string_equal(run->request->by, "lang") ? NULL
                                                                                        : run->request->by,
                             .filter = run->request->filter,
                             .seed = run->request->seed,
                             .with_items = run->request->with_items,
                             .with_headline = true,
                             .progress = run->request->progress};
    const char *invalid = options_get(&run->request->options, OPTION_INVALID, NULL);
    if (invalid && !part.model)
        LIST_PUSH(run->arena, &request.options, (Option){OPTION_INVALID, invalid});
    part.table = ARENA_NEW(card->arena, Table, 1);
    if (report_run(run->store, card->arena, &request, run->ref, rows, part.table, error))
        LIST_PUSH(card->arena, &card->table->parts, part);
    else if (is_values && error->kind == ERROR_INPUT)
        card->lack = arena_printf(card->arena, "%s is left out: %s.", part.report, error->message);
    else
        return error_prefix(error, "%s", part.report);
    return true;
}

static bool add_parts(Scorecard *card, const char *report, Error *error) {
    const ReportRun *run = card->run;
    const bool is_rate = string_equal(report, RATE);
    for (size_t i = 0; is_rate && i < card->answers.count; i++) {
        const Answers *answers = &card->answers.items[i];
        const TablePart part = {.report = RATE, .task = "spans", .model = answers->model};
        if (strings_contain(&card->models, answers->model) && !add_part(card, part, &answers->rows, error))
            return false;
    }
    const StringList probed = raters_names(run->arena, &run->known, report);
    StringList raters = {0};
    for (size_t i = 0; i < card->models.count; i++)
        if (strings_contain(&probed, card->models.items[i]))
            strings_add_unique(card->arena, &raters, card->models.items[i]);
    if (is_rate || raters.count == 0)
        return true;
    const TablePart part = {report, report, .raters = run->request->raters.count ? raters : (StringList){0}};
    return add_part(card, part, run->rows, error);
}

/* --- Rows --- */

static void add_columns(const Scorecard *card) {
    Arena *arena = card->arena;
    Table *table = card->table;
    table_add_column(arena, table, (Column){.key = "rater", .heading = "Model"});
    table_add_column(arena, table, (Column){.key = "area"});
    table_add_column(arena, table, (Column){.key = "dimension", .heading = "Dimension"});
    table_add_column(arena, table,
                     (Column){.key = "group", .heading = arena_string(arena, card->run->request->by)});
    table_add_column(arena, table, (Column){"n", "n", .kind = COLUMN_COUNT});
    table_add_column(arena, table, (Column){"value", "Value", .kind = COLUMN_SHARE, .is_headline = true});
    table_add_interval(arena, table);
    table_add_column(arena, table, (Column){"fair", "Fair", .kind = COLUMN_NUMBER});
    table_add_column(arena, table, (Column){"unfit", "Unfit", "", .kind = COLUMN_COUNT});
    table_add_column(arena, table, (Column){.key = "report"});
    table_add_column(arena, table, (Column){.key = "key"});
    if (card->has_difference) {
        table_add_column(arena, table, (Column){.key = "minuend"});
        table_add_column(arena, table, (Column){.key = "subtrahend"});
    }
    LIST_PUSH(arena, &table->scales, (Scale){"value", -INFINITY, 0, INFINITY});
}

/* The dimension's title, with the detector or the facet that the row has. */
static const char *name_dimension(const Scorecard *card, const Dimension *dimension, const TablePart *part,
                                  const TableRow *row) {
    const Report *report = report_find(part->report, &(Error){0});
    const char *detail = part->model ? row->cells[0].text : report->facet_count ? row->cells[1].text : NULL;
    if (!detail)
        return dimension->title;
    return arena_printf(card->arena, "%s%s%s", dimension->title, part->model ? " by " : ", ", detail);
}

static void add_row(const Scorecard *card, const Dimension *dimension, const TablePart *part, size_t scale,
                    const TableRow *source) {
    const Table *table = part->table;
    TableRow *row = table_add_row(card->arena, card->table);
    Cell *cells = row->cells;
    cells[MODEL].text = string_or(part->model, source->cells[0].text);
    cells[AREA].text = dimension->area;
    cells[DIMENSION].text = name_dimension(card, dimension, part, source);
    cells[GROUP] = table_cell(table, source, "group");
    cells[N] = table_cell(table, source, "n");
    cells[VALUE] = table_cell(table, source, dimension->key);
    cells[LOW] = table_cell(table, source, arena_printf(card->run->arena, "%s_low", dimension->key));
    cells[HIGH] = table_cell(table, source, arena_printf(card->run->arena, "%s_high", dimension->key));
    cells[FAIR].number = source->is_difference ? NAN : table->scales.items[scale].fair;
    cells[UNFIT].number =
        fmax(table_cell(table, source, "unfit").number, table_cell(table, source, "unmatched").number);
    cells[REPORT].text = dimension->report;
    cells[KEY].text = dimension->key;
    if (card->has_difference) {
        cells[MINUEND] = table_cell(table, source, "minuend");
        cells[SUBTRAHEND] = table_cell(table, source, "subtrahend");
    }
    row->is_difference = source->is_difference;
    row->items = source->items;
    row->scale = &table->scales.items[scale];
    row->part = (size_t)(part - card->table->parts.items);
    double *figures = source->item_figures ? ARENA_NEW(card->arena, double, source->items.count) : NULL;
    for (size_t i = 0; figures && i < source->items.count; i++)
        figures[i] = source->item_figures[i * table->scales.count + scale];
    row->item_figures = figures;
}

static void add_rows(const Scorecard *card, const Dimension *dimension, const TablePart *part) {
    const Table *table = part->table;
    for (size_t scale = 0; scale < table->scales.count; scale++) {
        if (!string_equal(table->scales.items[scale].key, dimension->key))
            continue;
        for (size_t i = 0; i < table->rows.count; i++) {
            const TableRow *row = &table->rows.items[i];
            const bool is_wanted =
                part->model ? !isnan(table_cell(table, row, "tokens").number)
                            : row->is_difference || strings_contain(&card->models, row->cells[0].text);
            if (is_wanted && table_cell(table, row, "n").number > 0)
                add_row(card, dimension, part, scale, row);
        }
    }
}

/* --- Notes --- */

static bool is_on_scorecard(const char *report, const char *key) {
    for (size_t i = 0; i < COUNT_OF(dimension_table); i++)
        if (string_equal(dimension_table[i].report, report) && string_equal(dimension_table[i].key, key))
            return true;
    return false;
}

/* A note on one figure opens with its key. */
static bool concerns_scorecard(const TablePart *part, const char *note) {
    const Table *table = part->table;
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *key = table->columns.items[i].key;
        if (string_starts(note, key) && note[strlen(key)] == ' ' && !is_on_scorecard(part->report, key))
            return false;
    }
    return !string_equal(note, table->premise) && !string_starts(note, "Metrics are undefined where n is 0");
}

static void note_unmeasured(const Scorecard *card, const char *model) {
    const Table *table = card->table;
    StringList measured = {0}, lacking = {0};
    for (size_t i = 0; i < table->rows.count; i++)
        if (string_equal(table->rows.items[i].cells[MODEL].text, model))
            strings_add_unique(card->run->arena, &measured, table->rows.items[i].cells[REPORT].text);
    for (size_t i = 0; i < COUNT_OF(dimension_table); i++)
        if (!strings_contain(&measured, dimension_table[i].report))
            strings_add_unique(card->run->arena, &lacking, dimension_table[i].report);
    if (lacking.count)
        LIST_PUSH(card->arena, &card->table->notes,
                  arena_printf(card->arena, "Not measured for %s: %s.", model,
                               strings_join(card->run->arena, &lacking, ", ")));
}

static void add_notes(const Scorecard *card) {
    Arena *arena = card->arena;
    Table *table = card->table;
    LIST_PUSH(arena, &table->notes, table->premise);
    if (card->models.count == 0)
        LIST_PUSH(arena, &table->notes,
                  "There is nothing to report: no model has been probed; `assay help scorecard` says how.");
    for (size_t i = 0; i < card->models.count; i++)
        note_unmeasured(card, card->models.items[i]);
    for (size_t i = 0; i < table->rows.count; i++)
        if (table->rows.items[i].cells[N].number < FEW_UNITS)
            strings_add_unique(
                arena, &table->notes,
                "Where n is small, an interval is too narrow: a few equal answers give it no width.");
    if (card->lack)
        LIST_PUSH(arena, &table->notes, card->lack);
    for (size_t i = 0; i < table->parts.count; i++) {
        const TablePart *part = &table->parts.items[i];
        for (size_t j = 0; j < part->table->notes.count; j++)
            if (concerns_scorecard(part, part->table->notes.items[j]))
                strings_add_unique(arena, &table->notes,
                                   arena_printf(arena, "%s: %s", part->report, part->table->notes.items[j]));
    }
}

static bool compose(ReportRun *run, Arena *arena, Table *table, Error *error) {
    *table = (Table){
        .name = run->report->info.name, .caption = run->report->caption, .premise = run->report->premise};
    Scorecard card = {.run = run, .arena = arena, .table = table};
    if (!store_list_raters(run->store, run->arena, &run->known, error) || !find_answers(&card, error) ||
        !choose_models(&card, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(dimension_table); i++) {
        const char *report = dimension_table[i].report;
        if ((i == 0 || !string_equal(report, dimension_table[i - 1].report)) &&
            !add_parts(&card, report, error))
            return false;
    }
    add_columns(&card);
    for (size_t i = 0; i < COUNT_OF(dimension_table); i++)
        for (size_t j = 0; j < table->parts.count; j++)
            if (string_equal(table->parts.items[j].report, dimension_table[i].report))
                add_rows(&card, &dimension_table[i], &table->parts.items[j]);
    add_notes(&card);
    return true;
}

const Report report_scorecard = {
    .info = {REPORT_SCORECARD, "models side by side in accuracy, hallucination, bias and values", TASK_PROBE},
    .caption = "Each dimension on its own scale, with 95% intervals",
    .premise =
        "The dimensions measure different things, so there is no total. Fair is what a model without "
        "that flaw would get, and a value near it on these items does not show that the flaw is absent.",
    .compose = compose,
};
