/* Reduces the tallies to a table: a row for each subject, facet and group, with intervals and reasons. */
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "ledger.h"

#include <string.h>

typedef struct {
    const char *name, *sort_key; /* the key is NULL for the items without the field, which come last */
    size_t number;               /* in the ledger */
} Group;

typedef struct {
    ReportRun *run;
    Arena *arena; /* the table's */
    Table *table;
    size_t *cluster_of; /* for each place in the selection */
    LIST(Group) groups;
    int64_t row_total;
    bool is_difference; /* of the rows being made */
    const char *of;     /* likewise, or NULL */
    double *side_sums, *side_figures;
} Builder;

/* The tallies behind one row. */
typedef struct {
    ObservationList observations;
    IntList items;
    IntList starts; /* each item's first observation */
} Sample;

/* --- Figures. The first is n, and the report's follow. --- */

static void reduce_plain(void *context, const double *sums, double *figures) {
    const ReportRun *run = ((const Builder *)context)->run;
    figures[0] = sums[0];
    if (sums[0] > 0) {
        run->report->reduce(run, sums + 1, run->ledger->stat_count, sums[0], figures + 1);
        return;
    }
    for (size_t i = 0; i < run->report->figure_count; i++)
        figures[i + 1] = run->report->figures[i].column.kind == COLUMN_COUNT ? 0 : NAN;
}

static void reduce_difference(void *context, const double *sums, double *figures) {
    const Builder *builder = context;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i <= builder->run->ledger->stat_count; i++)
            builder->side_sums[i] = sums[2 * i + side];
        reduce_plain(context, builder->side_sums, side == 0 ? figures : builder->side_figures);
    }
    for (size_t i = 1; i <= builder->run->report->figure_count; i++)
        figures[i] -= builder->side_figures[i];
}

static void explain(ReportRun *run, const Figure *figure, Estimate estimate, double n) {
    const bool is_for_people = run->request->is_for_people;
    if (is_for_people && !figure->column.heading)
        return;
    if (isnan(estimate.value) && n == 0)
        report_note(run, "Metrics are undefined where n is 0: no %s counts there.", run->report->unit);
    else if (isnan(estimate.value) && string_equal(figure->undefined, ""))
        return;
    else if (isnan(estimate.value))
        report_note(run, "%s is undefined %s.", is_for_people ? figure->column.heading : figure->column.key,
                    string_or(figure->undefined, "where it has nothing to count"));
    else if (figure->has_interval)
        report_note_interval(run, estimate);
}

void report_note_interval(ReportRun *run, Estimate estimate) {
    size_t *fewest = &run->ledger->fewest_units;
    if (isnan(estimate.low))
        report_note(run, "An interval is undefined where too few independent items underlie its value; "
                         "those with one source or question count as one.");
    else if (*fewest == 0 || estimate.units < *fewest)
        *fewest = estimate.units;
}

static bool has_intervals(const Report *report) {
    for (size_t i = 0; i < report->figure_count; i++)
        if (report->figures[i].has_interval)
            return true;
    return false;
}

static bool is_figure_of_verifying(const Report *report, size_t figure) {
    return figure >= report->figure_count - report->of_figure_count;
}

static size_t shown_figure_count(const ReportRun *run) {
    return run->report->figure_count - (run->ledger->has_of ? 0 : run->report->of_figure_count);
}

/* An interval that is cut off at the same end as its estimate would look like certainty. */
static Estimate keep_a_share(ReportRun *run, const Figure *figure, Estimate estimate) {
    static const double rounding = 1e-9;
    if (estimate.value < -rounding || estimate.value > 1 + rounding) {
        report_note(
            run,
            "Where %s came out below 0 or above 1, it is shown as that bound, without an interval, and says "
            "little: the sample is too small for so many false alarms or misses.",
            figure->column.key);
        estimate.low = estimate.high = NAN;
    }
    double *const numbers[] = {&estimate.value, &estimate.low, &estimate.high};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = isnan(*numbers[i]) ? NAN : CLAMP(*numbers[i], 0.0, 1.0);
    return estimate;
}

/* Fills the cells from n on, and returns the one after them. */
static Cell *fill_figures(Builder *builder, const Sample *sample, Cell *cell) {
    ReportRun *run = builder->run;
    const Estimator estimator = {.sum_count =
                                     (run->ledger->stat_count + 1) * (builder->is_difference ? 2 : 1),
                                 .figure_count = run->report->figure_count + 1,
                                 .reduce = builder->is_difference ? reduce_difference : reduce_plain,
                                 .context = builder,
                                 .skips_intervals = !has_intervals(run->report)};
    Estimate *estimates = ARENA_NEW(run->scratch, Estimate, estimator.figure_count);
    bootstrap_estimate(&sample->observations, &estimator, run->request->seed, estimates);
    (cell++)->number = estimates[0].value;
    for (size_t i = 0; i < shown_figure_count(run); i++) {
        const Figure *figure = &run->report->figures[i];
        if (is_figure_of_verifying(run->report, i) != (builder->of != NULL)) {
            report_note(
                run, "A row that verifies another rater has only its own metrics, and counts in no other.");
            cell += figure->has_interval ? 3 : 1;
            continue;
        }
        if (figure == run->report->unpaired && builder->is_difference) {
            cell += figure->has_interval ? 3 : 1;
            continue;
        }
        explain(run, figure, estimates[i + 1], estimates[0].value);
        if (figure == run->report->overshooting && !builder->is_difference)
            estimates[i + 1] = keep_a_share(run, figure, estimates[i + 1]);
        (cell++)->number = estimates[i + 1].value;
        if (figure->has_interval) {
            (cell++)->number = estimates[i + 1].low;
            (cell++)->number = estimates[i + 1].high;
        }
    }
    return cell;
}

/* Reduces each item's tallies as if they were a row's, and keeps the figures that have a scale. */
static const double *reduce_items(Builder *builder, const Sample *sample) {
    const ReportRun *run = builder->run;
    const size_t scale_count = builder->table->scales.count, item_count = sample->items.count;
    double *kept = ARENA_NEW(builder->arena, double, item_count *scale_count);
    for (size_t i = 0; i < item_count; i++) {
        const size_t end =
            i + 1 < item_count ? (size_t)sample->starts.items[i + 1] : sample->observations.count;
        memset(builder->side_sums, 0, (run->ledger->stat_count + 1) * sizeof *builder->side_sums);
        for (size_t j = (size_t)sample->starts.items[i]; j < end; j++) {
            const Observation *tally = &sample->observations.items[j];
            for (size_t k = 0; k < tally->term_count; k++)
                builder->side_sums[tally->terms[k].index] += tally->terms[k].value;
        }
        reduce_plain(builder, builder->side_sums, builder->side_figures);
        for (size_t j = 0; j < scale_count; j++)
            for (size_t k = 0; k < run->report->figure_count; k++)
                if (string_equal(run->report->figures[k].column.key, builder->table->scales.items[j].key))
                    kept[i * scale_count + j] = builder->side_figures[k + 1];
    }
    return kept;
}

/* --- Rows --- */

static void add_columns(Builder *builder) {
    const ReportRun *run = builder->run;
    const Report *report = run->report;
    Arena *arena = builder->arena;
    Table *table = builder->table;
    const char *by = arena_string(arena, run->request->by);
    table_add_column(arena, table, report->subject);
    if (run->ledger->has_of)
        table_add_column(arena, table, report->of);
    if (report->facet_count > 0)
        table_add_column(arena, table, report->facet);
    table_add_column(arena, table,
                     (Column){.key = "group", .heading = string_or(by, "Group"), .brief = by ? NULL : ""});
    table_add_column(arena, table, (Column){.key = "n", .heading = "n", .kind = COLUMN_COUNT});
    for (size_t i = 0; i < shown_figure_count(run); i++) {
        table_add_column(arena, table, report->figures[i].column);
        if (report->figures[i].has_interval)
            table_add_interval(arena, table);
    }
    if (run->ledger->difference.name) {
        table_add_column(arena, table, (Column){.key = "minuend"});
        table_add_column(arena, table, (Column){.key = "subtrahend"});
    }
}

static bool add_row(Builder *builder, const char *subject, size_t facet, const char *group,
                    const Sample *sample, Error *error) {
    const ReportRun *run = builder->run;
    if (run->report->omits_empty_rows && sample->observations.count == 0 &&
        !string_equal(subject, REPORT_ALL))
        return true;
    if (run->request->is_for_people && sample->observations.count == 0 && !string_equal(group, GROUP_ALL))
        return true;
    if (!progress_advance(run->request->progress, "Drawing intervals", (int64_t)builder->table->rows.count,
                          builder->row_total, error))
        return false;
    TableRow *row = table_add_row(builder->arena, builder->table);
    row->is_difference = builder->is_difference;
    if (sample->items.count > 0) {
        row->items.items =
            arena_copy(builder->arena, sample->items.items, sample->items.count * sizeof(int64_t));
        row->items.count = sample->items.count;
        if (builder->table->scales.count > 0 && !builder->is_difference)
            row->item_figures = reduce_items(builder, sample);
    }
    Cell *cell = row->cells;
    (cell++)->text = subject;
    if (run->ledger->has_of)
        (cell++)->text = builder->of;
    if (run->report->facet_count > 0)
        (cell++)->text = arena_string(builder->arena, run->report->facets[facet]);
    (cell++)->text = group;
    cell = fill_figures(builder, sample, cell);
    for (size_t side = 0; builder->is_difference && side < 2; side++)
        cell[side].text = arena_string(builder->arena, run->ledger->sides[side]);
    if (run->report->enrich && !builder->is_difference)
        run->report->enrich(builder->run, builder->arena, &sample->observations, builder->table, row);
    return true;
}

static void add_to_sample(const ReportRun *run, Sample *sample, int64_t row, size_t cluster,
                          Observation tally) {
    IntList *items = &sample->items;
    if ((run->request->with_items || run->report->enrich) &&
        (items->count == 0 || items->items[items->count - 1] != row)) {
        LIST_PUSH(run->scratch, items, row);
        LIST_PUSH(run->scratch, &sample->starts, (int64_t)sample->observations.count);
    }
    tally.cluster = cluster;
    LIST_PUSH(run->scratch, &sample->observations, tally);
}

static void add_to_samples(const Builder *builder, Sample *all, Sample *of_group, Observation tally) {
    const Ledger *ledger = builder->run->ledger;
    const TallyScope *scope = &ledger->scopes.items[tally.cluster];
    const int64_t row = ledger->rows->items[scope->place];
    if (scope->counts_in_all)
        add_to_sample(builder->run, all, row, builder->cluster_of[scope->place], tally);
    for (size_t i = 0; i < scope->link_count; i++) {
        const GroupLink link = ledger->links.items[scope->first_link + i];
        add_to_sample(builder->run, &of_group[link.group], row,
                      ledger->groups.items[link.group].clusters[link.member], tally);
    }
}

static bool add_subject(Builder *builder, const ReportSubject *subject, Error *error) {
    const ReportRun *run = builder->run;
    const char *name = arena_string(builder->arena, string_or(subject->verifier, subject->name));
    builder->of = arena_string(builder->arena, subject->of);
    bool ok = true;
    for (size_t facet = 0; ok && facet < report_facet_count(run->report); facet++) {
        arena_clear(run->scratch);
        const ObservationList *tallies = &subject->series[facet].tallies;
        Sample all = {0}, *of_group = ARENA_NEW(run->scratch, Sample, run->ledger->groups.count);
        for (size_t i = 0; i < tallies->count; i++)
            add_to_samples(builder, &all, of_group, tallies->items[i]);
        ok = add_row(builder, name, facet, GROUP_ALL, &all, error);
        for (size_t i = 0; ok && i < builder->groups.count; i++) {
            const Group *group = &builder->groups.items[i];
            ok = add_row(builder, name, facet, group->name, &of_group[group->number], error);
        }
    }
    return ok;
}

/* --- Order --- */

static int compare_groups(const void *a, const void *b) {
    const Group *first = a, *second = b;
    if (!first->sort_key || !second->sort_key)
        return !first->sort_key - !second->sort_key;
    const int order = strcmp(first->sort_key, second->sort_key);
    return order ? order : strcmp(first->name, second->name);
}

static void list_groups(Builder *builder) {
    const ReportRun *run = builder->run;
    for (size_t i = 0; i < run->ledger->groups.count; i++) {
        if (!run->ledger->groups.items[i].has_row)
            continue;
        const char *value = run->ledger->groups.items[i].value;
        const Group group = {groups_name(run, builder->arena, i),
                             value ? text_sort_key(run->arena, value, "en") : NULL, i};
        LIST_PUSH(run->arena, &builder->groups, group);
    }
    LIST_SORT(&builder->groups, compare_groups);
}

static int compare_subjects(const void *a, const void *b) {
    return strcmp(((const ReportSubject *)a)->name, ((const ReportSubject *)b)->name);
}

static const char *caption_of(const ReportRun *run, Arena *arena) {
    const char *against = run->report->needs_reference && !run->ledger->lacks_reference
                              ? arena_printf(arena, ", against %s", run->ref)
                              : "";
    return arena_printf(arena, "%s%s%s", run->report->caption, against,
                        has_intervals(run->report) ? ", with 95% intervals" : "");
}

static bool tabulate_tallies(ReportRun *run, Arena *arena, Table *table, Error *error) {
    Ledger *ledger = run->ledger;
    Builder builder = {.run = run,
                       .arena = arena,
                       .table = table,
                       .cluster_of = ARENA_NEW(run->arena, size_t, ledger->rows->count),
                       .side_sums = ARENA_NEW(run->arena, double, ledger->stat_count + 1),
                       .side_figures = ARENA_NEW(run->arena, double, run->report->figure_count + 1)};
    clusters_assign(ledger->keys, ledger->rows->count, builder.cluster_of);
    groups_assign_clusters(run);
    list_groups(&builder);
    add_columns(&builder);
    builder.row_total = (int64_t)((ledger->subjects.count + (ledger->difference.name != NULL)) *
                                  report_facet_count(run->report) * (builder.groups.count + 1));
    if (ledger->subjects.count > ledger->named_count)
        list_sort(ledger->subjects.items + ledger->named_count, ledger->subjects.count - ledger->named_count,
                  sizeof(ReportSubject), compare_subjects);

    for (size_t i = 0; i < ledger->subjects.count; i++)
        if (!add_subject(&builder, &ledger->subjects.items[i], error))
            return false;
    if (ledger->difference.name) {
        builder.is_difference = true;
        report_note(run, "%s is the paired difference, on the %ss that count for both.",
                    ledger->difference.name, run->report->unit);
        if (!add_subject(&builder, &ledger->difference, error))
            return false;
    }
    return true;
}

bool rows_build(ReportRun *run, Arena *arena, Table *table, Error *error) {
    const Ledger *ledger = run->ledger;
    *table = (Table){.name = run->report->info.name, .caption = caption_of(run, arena)};
    table->premise = arena_string(arena, run->report->premise);
    for (const Scale *scale = run->report->scales; scale && scale->key; scale++)
        LIST_PUSH(arena, &table->scales,
                  (Scale){arena_string(arena, scale->key), scale->least, scale->fair, scale->most});
    if (run->request->with_headline && run->report->headline.key)
        LIST_PUSH(arena, &table->scales, run->report->headline);
    table->task = arena_string(arena, run->task);
    if (!(run->report->tabulate ? run->report->tabulate : tabulate_tallies)(run, arena, table, error) ||
        (run->report->revise && !run->report->revise(run, arena, table, error)))
        return false;
    if (ledger->fewest_units > 0 && ledger->fewest_units < BOOTSTRAP_ENOUGH_UNITS)
        report_note(
            run,
            "Intervals here rest on as few as %zu independent clusters (items with one source or question "
            "count as one). "
            "With fewer than %d they are too narrow, and hold the truth less often than 95 times in 100.",
            ledger->fewest_units, BOOTSTRAP_ENOUGH_UNITS);
    for (size_t i = 0; i < ledger->notes.count; i++)
        LIST_PUSH(arena, &table->notes, arena_string(arena, ledger->notes.items[i]));
    return true;
}
