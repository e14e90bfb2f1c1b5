/* The `compare` report: each system against a baseline, on the inputs that both answered. */
#include "compare.h"

#include "assay/base/strings.h"
#include "assay/core/table/gate.h"

enum { PAIRS, BASELINE_FAULTY, OTHER_FAULTY, SCORED_PAIRS, BASELINE_SCORE, OTHER_SCORE, SUM_COUNT };

/* --- Figures --- */

static void reduce(void *context, const double *sums, double *figures) {
    (void)context;
    figures[BASELINE_SHARE] = ratio_of(sums[BASELINE_FAULTY], sums[PAIRS]);
    figures[OTHER_SHARE] = ratio_of(sums[OTHER_FAULTY], sums[PAIRS]);
    figures[DIFFERENCE] = ratio_of(sums[OTHER_FAULTY] - sums[BASELINE_FAULTY], sums[PAIRS]);
    figures[BASELINE_MEAN] = ratio_of(sums[BASELINE_SCORE], sums[SCORED_PAIRS]);
    figures[OTHER_MEAN] = ratio_of(sums[OTHER_SCORE], sums[SCORED_PAIRS]);
    figures[SCORE_DIFFERENCE] = ratio_of(sums[OTHER_SCORE] - sums[BASELINE_SCORE], sums[SCORED_PAIRS]);
}

static Observation observe(Arena *arena, const SystemRater *rater, const OutputPair *pair, size_t cluster) {
    SumTerm *terms = ARENA_NEW(arena, SumTerm, SUM_COUNT);
    size_t count = 0;
    if (!rater->goes_by_score) {
        terms[count++] = (SumTerm){PAIRS, 1};
        terms[count++] = (SumTerm){BASELINE_FAULTY, pair_side_faulty(&pair->sides[0])};
        terms[count++] = (SumTerm){OTHER_FAULTY, pair_side_faulty(&pair->sides[1])};
    }
    if (pair->sides[0].scored_count && pair->sides[1].scored_count) {
        terms[count++] = (SumTerm){SCORED_PAIRS, 1};
        terms[count++] = (SumTerm){BASELINE_SCORE, pair_side_score(&pair->sides[0])};
        terms[count++] = (SumTerm){OTHER_SCORE, pair_side_score(&pair->sides[1])};
    }
    return (Observation){cluster, terms, count};
}

static bool is_identical(const OutputPair *pair) {
    const PairSide *sides = pair->sides;
    return sides[0].judged_count == 1 && sides[1].judged_count == 1 && sides[0].best == sides[1].best;
}

static void estimate(const ReportRun *run, ComparedRow *row) {
    const Comparing *state = run->state;
    const size_t count = row->paired.pairs.count;
    const OutputPair *pairs = row->paired.pairs.items;
    ClusterKeys *keys = ARENA_NEW(run->scratch, ClusterKeys, count);
    size_t *clusters = ARENA_NEW(run->scratch, size_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = state->systems.keys[pairs[i].sides[0].best].keys;
    clusters_assign(keys, count, clusters);
    ObservationList observations = {0};
    for (size_t i = 0; i < count; i++)
        if (pairs[i].change != PAIR_UNJUDGED) {
            LIST_PUSH(run->scratch, &observations,
                      observe(run->scratch, &row->rater, &pairs[i], clusters[i]));
            row->identical_count += is_identical(&pairs[i]);
        }
    row->n = (int64_t)observations.count;
    bootstrap_estimate(&observations, &(Estimator){SUM_COUNT, FIGURE_COUNT, .reduce = reduce},
                       run->request->seed, row->estimates);
    /* Pairs that cannot differ say nothing of those that were not judged. */
    if (row->identical_count == row->n && row->paired.counts[PAIR_UNJUDGED])
        row->estimates[DIFFERENCE] = row->estimates[SCORE_DIFFERENCE] =
            (Estimate){.value = NAN, .low = NAN, .high = NAN};
}

/* Both systems' outputs for the inputs that count. */
static IntList list_items(const ReportRun *run, Arena *arena, const ComparedRow *row) {
    const Comparing *state = run->state;
    const Systems *systems = &state->systems;
    bool *counts = ARENA_NEW(run->scratch, bool, systems->input_count + 1);
    for (size_t i = 0; i < row->paired.pairs.count; i++) {
        const OutputPair *pair = &row->paired.pairs.items[i];
        for (size_t side = 0; side < 2; side++)
            counts[systems->input_of[pair->sides[side].best]] = pair->change != PAIR_UNJUDGED;
    }
    IntList items = {0};
    for (size_t i = 0; i < systems->scan.entries.count; i++) {
        const FieldEntry entry = systems->scan.entries.items[i];
        const int64_t item = run->rows->items[entry.place];
        if (counts[systems->input_of[entry.place]] &&
            (entry.value == state->baseline || entry.value == row->system) &&
            (items.count == 0 || items.items[items.count - 1] != item))
            LIST_PUSH(arena, &items, item);
    }
    return items;
}

static void measure_row(ReportRun *run, Arena *arena, ComparedRow row) {
    Comparing *state = run->state;
    estimate(run, &row);
    if (run->request->with_items)
        row.items = list_items(run, arena, &row);
    state->has_calls |= !isnan(row.estimates[OTHER_SHARE].value);
    state->has_scores |= !isnan(row.estimates[OTHER_MEAN].value);
    state->needs_scores |= row.n && row.rater.goes_by_score;
    row.paired.pairs.items = NULL;
    LIST_PUSH(run->arena, &state->rows, row);
}

/* The pairs in which either output has that value of the second field. */
static PairedSystems cut_slice(const Comparing *state, Arena *arena, const ComparedRow *whole, size_t value) {
    const Systems *systems = &state->systems;
    bool *has_value = ARENA_NEW(arena, bool, systems->rows->count);
    bool *is_counted = ARENA_NEW(arena, bool, systems->input_count + 1);
    for (size_t i = 0; i < state->slices.entries.count; i++)
        has_value[state->slices.entries.items[i].place] |= state->slices.entries.items[i].value == value;
    PairedSystems slice = {0};
    for (size_t i = 0; i < whole->paired.pairs.count; i++) {
        const OutputPair *pair = &whole->paired.pairs.items[i];
        bool is_inside = false;
        for (size_t side = 0; side < 2; side++) {
            is_inside |= has_value[pair->sides[side].best] || has_value[pair->sides[side].worst];
            is_counted[systems->input_of[pair->sides[side].best]] = true;
        }
        if (is_inside) {
            LIST_PUSH(arena, &slice.pairs, *pair);
            slice.counts[pair->change]++;
        }
    }
    for (size_t i = 0; i < systems->scan.entries.count; i++) {
        const FieldEntry entry = systems->scan.entries.items[i];
        const size_t input = systems->input_of[entry.place];
        if (input && has_value[entry.place] && !is_counted[input] &&
            (entry.value == state->baseline || entry.value == whole->system)) {
            is_counted[input] = true;
            slice.lone_counts[entry.value == whole->system]++;
        }
    }
    return slice;
}

static void measure_slices(ReportRun *run, Arena *arena, const ComparedRow *whole) {
    const Comparing *state = run->state;
    Arena scratch = {0};
    for (size_t i = 0; i < state->slices.values.count; i++, arena_clear(&scratch)) {
        const ComparedRow row = {whole->rater, whole->system, state->slices.values.items[i],
                                 .paired = cut_slice(state, &scratch, whole, i)};
        if ((int64_t)row.paired.pairs.count > row.paired.counts[PAIR_UNJUDGED])
            measure_row(run, arena, row);
    }
    arena_free(&scratch);
}

static bool measure_rater(ReportRun *run, Arena *arena, const char *name, Error *error) {
    Comparing *state = run->state;
    const Systems *systems = &state->systems;
    SystemRater rater;
    if (!systems_read_rater(systems, &run->known, name, run->request->task, &rater, error))
        return false;
    const size_t before = state->rows.count;
    bool has_pairs = false, is_judged = false;
    for (size_t i = 0; i < systems->scan.values.count; i++, arena_clear(run->scratch)) {
        if (i == state->baseline || (state->other != SIZE_MAX && i != state->other))
            continue;
        if (!progress_advance(run->request->progress, "Drawing intervals", (int64_t)i,
                              (int64_t)systems->scan.values.count, error))
            return false;
        const ComparedRow row = {rater, i,
                                 .paired = systems_pair(systems, run->scratch, &rater, state->baseline, i)};
        has_pairs |= row.paired.pairs.count > 0;
        is_judged |= (int64_t)row.paired.pairs.count > row.paired.counts[PAIR_UNJUDGED];
        measure_row(run, arena, row);
        measure_slices(run, arena, &row);
    }
    /* A study gathers raters, and most have nothing to do with a given selection. */
    if (has_pairs && !is_judged && run->request->raters.count == 0 && run->raters.count > 1) {
        state->rows.count = before;
        LIST_PUSH(run->arena, &state->idle, name);
    }
    return true;
}

/* --- The table --- */

static void add_columns(const Comparing *state, Arena *arena, Table *table) {
    const bool shows_calls = state->has_calls || !state->has_scores;
    const Column columns[] = {
        {.key = "rater", .heading = "Rater"},
        {.key = "group", .heading = arena_string(arena, state->systems.field)},
        {.key = "field"},
        {.key = "baseline"},
        {.key = KEY_WITHIN, .heading = arena_string(arena, state->slice_field)},
        {.key = "within_field"},
        {.key = "n", .heading = "n", .kind = COLUMN_COUNT},
        {.key = "baseline_faulty",
         .heading = shows_calls ? "Was faulty" : NULL,
         .brief = "",
         .kind = COLUMN_SHARE},
        {.key = "faulty", .heading = shows_calls ? "Faulty" : NULL, .kind = COLUMN_SHARE},
        {.key = "difference",
         .heading = shows_calls ? "Difference" : NULL,
         .kind = COLUMN_SHARE,
         .is_headline = true},
        {.key = "worse", .heading = "Worse", .kind = COLUMN_COUNT},
        {.key = "better", .heading = "Better", .kind = COLUMN_COUNT},
        {.key = "baseline_score", .heading = shows_calls ? NULL : "Baseline", .kind = COLUMN_SHARE},
        {.key = "score", .heading = shows_calls ? NULL : "Score", .kind = COLUMN_SHARE},
        {.key = "score_difference",
         .heading = state->has_scores ? "Score difference" : NULL,
         .brief = state->needs_scores ? "Score diff." : "",
         .kind = COLUMN_SHARE,
         .is_headline = !shows_calls},
        {.key = GATE_LEFT_OUT, .kind = COLUMN_COUNT},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!state->slice_field && string_starts(columns[i].key, KEY_WITHIN))
            continue;
        table_add_column(arena, table, columns[i]);
        if (string_ends(columns[i].key, "difference"))
            table_add_interval(arena, table);
    }
}

static void add_row(const Comparing *state, Arena *arena, Table *table, const ComparedRow *compared) {
    const char *const *names = state->systems.scan.values.items;
    const Estimate *figures = compared->estimates;
    const bool has_direction = !compared->rater.goes_by_score || compared->rater.higher_is;
    const char *const texts[] = {compared->rater.name,
                                 names[compared->system],
                                 state->systems.field,
                                 names[state->baseline],
                                 string_or(compared->slice, GROUP_ALL),
                                 state->slice_field};
    const size_t text_count = COUNT_OF(texts) - (state->slice_field ? 0 : 2);
    const PairedSystems *paired = &compared->paired;
    const double numbers[] = {
        (double)compared->n,
        figures[BASELINE_SHARE].value,
        figures[OTHER_SHARE].value,
        figures[DIFFERENCE].value,
        figures[DIFFERENCE].low,
        figures[DIFFERENCE].high,
        has_direction ? (double)compared->paired.counts[PAIR_WORSE] : NAN,
        has_direction ? (double)compared->paired.counts[PAIR_BETTER] : NAN,
        figures[BASELINE_MEAN].value,
        figures[OTHER_MEAN].value,
        figures[SCORE_DIFFERENCE].value,
        figures[SCORE_DIFFERENCE].low,
        figures[SCORE_DIFFERENCE].high,
        (double)(paired->lone_counts[0] + paired->lone_counts[1] + paired->counts[PAIR_UNJUDGED])};
    TableRow *row = table_add_row(arena, table);
    row->items = compared->items;
    for (size_t i = 0; i < text_count; i++)
        row->cells[i].text = arena_string(arena, texts[i]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        row->cells[text_count + i].number = numbers[i];
}

static bool tabulate(ReportRun *run, Arena *arena, Table *table, Error *error) {
    Comparing *state = run->state;
    for (size_t i = 0; i < run->raters.count; i++)
        if (!measure_rater(run, arena, run->raters.items[i], error))
            return false;
    table->caption =
        arena_printf(arena, "Each %s against %s, on the inputs that both answered, with 95%% intervals",
                     state->systems.field, state->systems.scan.values.items[state->baseline]);
    add_columns(state, arena, table);
    for (size_t i = 0; i < state->rows.count; i++)
        add_row(state, arena, table, &state->rows.items[i]);
    compare_add_notes(run);
    return report_note_unblinded(run, error);
}

static bool choose_raters(ReportRun *run, Error *error) {
    const ReportRequest *request = run->request;
    if (!store_list_raters(run->store, run->arena, &run->known, error))
        return false;
    for (size_t i = 0; i < request->raters.count; i++)
        strings_add_unique(run->arena, &run->raters, request->raters.items[i]);
    if (run->raters.count == 0)
        run->raters = systems_list_raters(run->arena, &run->known, request->task, run->ref);
    if (run->raters.count == 0 && request->task)
        return error_input(error, "nobody has judged outputs on the task \"%s\"; leave --task out",
                           request->task);
    return run->raters.count ||
           error_input(error, "nobody has judged these outputs yet; `assay score %s lexical` does it",
                       store_path(run->store));
}

static bool choose_systems(ReportRun *run, Error *error) {
    Comparing *state = run->state;
    const char *baseline = options_get(&run->request->options, OPTION_BASELINE, NULL),
               *other = options_get(&run->request->options, OPTION_OTHER, NULL);
    state->other = SIZE_MAX;
    if (other && !systems_find(&state->systems, other, &state->other, error))
        return false;
    state->baseline = state->other == 0;
    if (baseline && !systems_find(&state->systems, baseline, &state->baseline, error))
        return false;
    return state->baseline != state->other ||
           error_usage(error, "baseline and other are both %s; name two different values", other);
}

/* --by names the systems, what to break the comparison down by, or both in either order. */
static bool read_fields(ReportRun *run, Error *error) {
    Comparing *state = run->state;
    Systems *systems = &state->systems;
    const StringList fields = strings_split(run->arena, run->request->by, ',');
    if (fields.count > 2)
        return error_usage(error,
                           "--by names the field that tells the systems apart, and at most one more to "
                           "break the comparison down by, as in --by set,topic");
    const char *field = fields.count ? fields.items[0] : NULL;
    state->slice_field = fields.count == 2 ? fields.items[1] : NULL;
    if (!systems_read_field(systems, field, error))
        return false;
    PairingFields others = {0};
    if (field && !systems_share_inputs(systems) &&
        (state->slice_field || systems_list_fields(systems, &others, &(Error){0}))) {
        const char *pairing = string_or(state->slice_field, others.count ? others.items[0].name : NULL);
        if (others.count > 1)
            return error_usage(
                error,
                "no two values of %s share an input, so it names no systems. To compare systems "
                "for each %s, name both fields, as in --by %s,%s",
                field, field, pairing, field);
        state->slice_field = field;
        if (!systems_read_field(systems, pairing, error))
            return false;
    }
    return !state->slice_field || systems_read_slices(systems, state->slice_field, &state->slices, error);
}

/* Its unit is a pair of items, and its raters may each have a task of their own. */
static bool compose(ReportRun *run, Arena *arena, Table *table, Error *error) {
    const ReportRequest *request = run->request;
    Comparing *state = run->state = ARENA_NEW(run->arena, Comparing, 1);
    state->systems = (Systems){run->store,      run->arena,        run->rows,
                               request->filter, &request->options, .progress = request->progress};
    if (options_get(&request->options, OPTION_DIFFERENCE, NULL))
        return error_usage(
            error, "compare gives differences between systems; name one with --option baseline=VALUE");
    return systems_read_inputs(&state->systems, error) && read_fields(run, error) &&
           choose_systems(run, error) && choose_raters(run, error) && rows_build(run, arena, table, error);
}

const Report report_compare = {
    .info = {REPORT_COMPARE, "each system against a baseline, on the same inputs", NULL},
    .caption = "Each system against a baseline",
    .unit = "input",
    .options = systems_options,
    .compose = compose,
    .tabulate = tabulate,
};
