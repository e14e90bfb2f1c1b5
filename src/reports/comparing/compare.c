/* The `compare` report: each system against a baseline, on the inputs that both answered. */
#include "assay/base/strings.h"
#include "assay/reports/systems.h"
#include "reports/ledger.h"

enum { PAIRS, BASELINE_FAULTY, OTHER_FAULTY, SCORED_PAIRS, BASELINE_SCORE, OTHER_SCORE, SUM_COUNT };
enum { BASELINE_SHARE, OTHER_SHARE, DIFFERENCE, BASELINE_MEAN, OTHER_MEAN, SCORE_DIFFERENCE, FIGURE_COUNT };

/* With fewer, even changes that all go one way happen by chance more than 5 times in 100. */
enum { LEAST_TELLING_CHANGES = 6 };

typedef struct {
    SystemRater rater;
    size_t system;
    PairedSystems paired; /* without its pairs */
    int64_t n;
    Estimate estimates[FIGURE_COUNT];
    IntList items;
} ComparedRow;

typedef struct {
    Systems systems;
    size_t baseline, other; /* the second is SIZE_MAX for all */
    LIST(ComparedRow) rows;
    StringList idle; /* the raters who have no pair */
    bool has_scores, has_calls;
    bool needs_scores; /* some row has nothing else */
} State;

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

static void estimate(const ReportRun *run, ComparedRow *row) {
    const State *state = run->state;
    const size_t count = row->paired.pairs.count;
    const OutputPair *pairs = row->paired.pairs.items;
    ClusterKeys *keys = ARENA_NEW(run->scratch, ClusterKeys, count);
    size_t *clusters = ARENA_NEW(run->scratch, size_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = state->systems.keys[pairs[i].sides[0].best].keys;
    clusters_assign(keys, count, clusters);
    ObservationList observations = {0};
    for (size_t i = 0; i < count; i++)
        if (pairs[i].change != PAIR_UNJUDGED)
            LIST_PUSH(run->scratch, &observations,
                      observe(run->scratch, &row->rater, &pairs[i], clusters[i]));
    row->n = (int64_t)observations.count;
    bootstrap_estimate(&observations, &(Estimator){SUM_COUNT, FIGURE_COUNT, .reduce = reduce},
                       run->request->seed, row->estimates);
}

/* Both systems' outputs for the inputs that count. */
static IntList list_items(const ReportRun *run, Arena *arena, const ComparedRow *row) {
    const State *state = run->state;
    const Systems *systems = &state->systems;
    bool *counts = ARENA_NEW(run->scratch, bool, systems->input_count + 1);
    for (size_t i = 0; i < row->paired.pairs.count; i++) {
        const OutputPair *pair = &row->paired.pairs.items[i];
        counts[systems->input_of[pair->sides[0].best]] = pair->change != PAIR_UNJUDGED;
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

static bool measure_rater(ReportRun *run, Arena *arena, const char *name, Error *error) {
    State *state = run->state;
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
        ComparedRow row = {rater, i,
                           .paired = systems_pair(systems, run->scratch, &rater, state->baseline, i)};
        estimate(run, &row);
        if (run->request->with_items)
            row.items = list_items(run, arena, &row);
        has_pairs |= row.paired.pairs.count > 0;
        is_judged |= row.n > 0;
        state->has_calls |= !isnan(row.estimates[DIFFERENCE].value);
        state->has_scores |= !isnan(row.estimates[SCORE_DIFFERENCE].value);
        state->needs_scores |= row.n && rater.goes_by_score;
        row.paired.pairs.items = NULL;
        LIST_PUSH(run->arena, &state->rows, row);
    }
    /* A study gathers raters, and most have nothing to do with a given selection. */
    if (has_pairs && !is_judged && run->request->raters.count == 0 && run->raters.count > 1) {
        state->rows.count = before;
        LIST_PUSH(run->arena, &state->idle, name);
    }
    return true;
}

/* --- Notes --- */

static const char *conclude(Arena *arena, const ComparedRow *row, const char *name, const char *baseline) {
    const SystemRater *rater = &row->rater;
    const Estimate change = row->estimates[rater->goes_by_score ? SCORE_DIFFERENCE : DIFFERENCE];
    const bool has_direction = !rater->goes_by_score || rater->higher_is;
    const int64_t change_count =
        has_direction ? row->paired.counts[PAIR_WORSE] + row->paired.counts[PAIR_BETTER] : row->n;
    if (!(change.low > 0 || change.high < 0) || change_count < LEAST_TELLING_CHANGES)
        return arena_printf(arena, "no clear difference between %s and %s", name, baseline);
    if (!has_direction)
        return arena_printf(arena, "that %s scores %s than %s", name, change.value > 0 ? "higher" : "lower",
                            baseline);
    const bool is_worse = (change.value > 0) != (rater->goes_by_score && rater->higher_is == HIGHER_BETTER);
    return arena_printf(arena, "that %s is %s than %s", name, is_worse ? "worse" : "better", baseline);
}

static void note_answer(ReportRun *run, const ComparedRow *row) {
    const State *state = run->state;
    Arena *arena = run->scratch;
    const char *const *names = state->systems.scan.values.items;
    const Estimate *figures = row->estimates;
    const char *levels =
        row->rater.goes_by_score
            ? arena_printf(arena, "a mean score of %.3g against %.3g", figures[OTHER_MEAN].value,
                           figures[BASELINE_MEAN].value)
            : arena_printf(arena, "%.1f%% of outputs faulty against %.1f%%", 100 * figures[OTHER_SHARE].value,
                           100 * figures[BASELINE_SHARE].value);
    const char *changes = row->rater.goes_by_score && !row->rater.higher_is
                              ? ""
                              : arena_printf(arena, "; of %s, %s got worse and %s better",
                                             string_counted(arena, row->n, "input"),
                                             string_count(arena, row->paired.counts[PAIR_WORSE]),
                                             string_count(arena, row->paired.counts[PAIR_BETTER]));
    report_note(run, "%s finds %s: %s%s.", row->rater.name,
                conclude(arena, row, names[row->system], names[state->baseline]), levels, changes);
}

static void note_pairing(ReportRun *run, const ComparedRow *row) {
    const State *state = run->state;
    const PairedSystems *paired = &row->paired;
    Arena *arena = run->scratch;
    const char *names[] = {state->systems.scan.values.items[state->baseline],
                           state->systems.scan.values.items[row->system]};
    StringList lone = {0};
    for (size_t side = 2; side-- > 0;)
        if (paired->lone_counts[side])
            LIST_PUSH(arena, &lone,
                      arena_printf(arena, "%s that only %s answered",
                                   string_counted(arena, paired->lone_counts[side], "input"),
                                   side ? "it" : names[0]));
    if (lone.count)
        report_note(run, "%s: left out %s.", names[1], strings_join(arena, &lone, ", and "));
    if (paired->other_source_count)
        report_note(run, "%s and %s had different sources for %s; each output is judged against its own.",
                    names[0], names[1], string_counted(arena, paired->other_source_count, "question"));
    if (paired->ambiguous_count)
        report_note(run,
                    "%s or %s got one question with several sources; --option pair=question pools those.",
                    names[0], names[1]);
    if (paired->repeated_count)
        report_note(run,
                    "%s or %s has several outputs for %s. Each input counts once, with the mean over a "
                    "system's judged outputs.",
                    names[0], names[1], string_counted(arena, paired->repeated_count, "input"));
    if (paired->counts[PAIR_UNJUDGED])
        report_note(run, "%s: left out %s where it has not judged both %s and %s.", row->rater.name,
                    string_counted(arena, paired->counts[PAIR_UNJUDGED], "input"), names[0], names[1]);
}

static void note_rater(ReportRun *run, const SystemRater *rater) {
    if (rater->goes_by_score)
        report_note(run, "%s has only scores%s. faulty is undefined for outputs %s.", rater->name,
                    rater->higher_is ? ", so worse and better count any change of score" : "",
                    rater->undecided);
    else if (rater->undecided)
        report_note(run, "%s: taken as not judged are outputs %s.", rater->name, rater->undecided);
    for (size_t i = 0; i < rater->notes.count; i++)
        report_note(run, "%s", rater->notes.items[i]);
}

static void note_directions(ReportRun *run) {
    const State *state = run->state;
    StringList names[HIGHER_WORSE + 1] = {0};
    for (size_t i = 0; i < state->rows.count; i++) {
        const ComparedRow *row = &state->rows.items[i];
        if (!isnan(row->estimates[SCORE_DIFFERENCE].value))
            strings_add_unique(run->scratch, &names[row->rater.higher_is], row->rater.name);
    }
    for (HigherIs way = HIGHER_BETTER; way <= HIGHER_WORSE; way++)
        if (names[way].count)
            report_note(run, "A higher score is %s for %s.", way == HIGHER_BETTER ? "better" : "worse",
                        strings_join(run->scratch, &names[way], ", "));
}

static void add_notes(ReportRun *run) {
    const State *state = run->state;
    const Systems *systems = &state->systems;
    for (size_t i = 0; i < state->rows.count; i++)
        if (state->rows.items[i].n)
            note_answer(run, &state->rows.items[i]);
    if (!options_get(&run->request->options, OPTION_BASELINE, NULL))
        report_note(run,
                    "The baseline is %s, which was imported first; --option baseline=VALUE names another.",
                    systems->scan.values.items[state->baseline]);
    note_directions(run);
    for (size_t i = 0; i < state->rows.count; i++) {
        const ComparedRow *row = &state->rows.items[i];
        note_pairing(run, row);
        note_rater(run, &row->rater);
        if (row->n)
            report_note_interval(run,
                                 row->estimates[row->rater.goes_by_score ? SCORE_DIFFERENCE : DIFFERENCE]);
        else
            report_note(run, "Metrics are undefined where n is 0: no pair counts there.");
    }
    if (systems->inputless_count)
        report_note(run, "Left out %s with neither a question nor a source to pair by.",
                    string_counted(run->scratch, systems->inputless_count, "output"));
    if (systems->valueless_count)
        report_note(run, "Left out %s with no %s.",
                    string_counted(run->scratch, systems->valueless_count, "output"), systems->field);
    if (state->idle.count)
        report_note(run, "No pair counts for %s; --rater says why.",
                    strings_join(run->scratch, &state->idle, ", "));
}

/* --- The table --- */

static void add_columns(const State *state, Arena *arena, Table *table) {
    const bool shows_calls = state->has_calls || !state->has_scores;
    const Column columns[] = {
        {.key = "rater", .heading = "Rater"},
        {.key = "group", .heading = arena_string(arena, state->systems.field)},
        {.key = "field"},
        {.key = "baseline"},
        {.key = "n", .heading = "n", .kind = COLUMN_COUNT},
        {.key = "baseline_faulty",
         .heading = shows_calls ? "Baseline" : NULL,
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
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        table_add_column(arena, table, columns[i]);
        if (string_ends(columns[i].key, "difference"))
            table_add_interval(arena, table);
    }
}

static void add_row(const State *state, Arena *arena, Table *table, const ComparedRow *compared) {
    const char *const *names = state->systems.scan.values.items;
    const Estimate *figures = compared->estimates;
    const bool has_direction = !compared->rater.goes_by_score || compared->rater.higher_is;
    const char *const texts[] = {compared->rater.name, names[compared->system], state->systems.field,
                                 names[state->baseline]};
    const double numbers[] = {(double)compared->n,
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
                              figures[SCORE_DIFFERENCE].high};
    TableRow *row = table_add_row(arena, table);
    row->items = compared->items;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        row->cells[i].text = arena_string(arena, texts[i]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        row->cells[COUNT_OF(texts) + i].number = numbers[i];
}

static bool tabulate(ReportRun *run, Arena *arena, Table *table, Error *error) {
    State *state = run->state;
    for (size_t i = 0; i < run->raters.count; i++)
        if (!measure_rater(run, arena, run->raters.items[i], error))
            return false;
    table->caption =
        arena_printf(arena, "Each %s against %s, on the inputs that both answered, with 95%% intervals",
                     state->systems.field, state->systems.scan.values.items[state->baseline]);
    add_columns(state, arena, table);
    for (size_t i = 0; i < state->rows.count; i++)
        add_row(state, arena, table, &state->rows.items[i]);
    add_notes(run);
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
    State *state = run->state;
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

/* Its unit is a pair of items, and its raters may each have a task of their own. */
static bool compose(ReportRun *run, Arena *arena, Table *table, Error *error) {
    const ReportRequest *request = run->request;
    State *state = run->state = ARENA_NEW(run->arena, State, 1);
    state->systems = (Systems){run->store,      run->arena,        run->rows,
                               request->filter, &request->options, .progress = request->progress};
    if (options_get(&request->options, OPTION_DIFFERENCE, NULL))
        return error_usage(
            error, "compare gives differences between systems; name one with --option baseline=VALUE");
    if (strings_split(run->arena, request->by, ',').count > 1)
        return error_usage(
            error, "--by names the one field that tells the systems apart; narrow the outputs with --where");
    return systems_read_inputs(&state->systems, error) &&
           systems_read_field(&state->systems, request->by, error) && choose_systems(run, error) &&
           choose_raters(run, error) && rows_build(run, arena, table, error);
}

const Report report_compare = {
    .info = {REPORT_COMPARE, "each system against a baseline, on the same inputs", NULL},
    .caption = "Each system against a baseline",
    .unit = "input",
    .options = systems_options,
    .compose = compose,
    .tabulate = tabulate,
};
