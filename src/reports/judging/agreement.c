/* The `agreement` report: how far raters give the same answers, all together and pair by pair. */
#include "agreement.h"

#include "assay/base/strings.h"
#include "assay/stats/kappa.h"

#include <string.h>

/* The statistics. After these come VALUE_BLOCKS blocks with one for each value, and then one for each pair of
 * values that has met on a unit. */
enum {
    SUM_AGREEING,
    SUM_COST, /* one for each Weight; only where two raters are compared */
    SUM_RANKINGS = SUM_COST + WEIGHT_COUNT,
    SUM_SAME_RANKING,
    SUM_SAME_TOP,
    SUM_MARKS,
    SUM_SHARED_MARKS,
    SUM_COUNT
};
enum { BLOCK_SHARES, BLOCK_FIRST, BLOCK_SECOND, VALUE_BLOCKS };

enum {
    OBSERVED,
    POSITIVE,
    COHEN,
    COHEN_LINEAR,
    COHEN_QUADRATIC,
    FLEISS,
    ALPHA,
    RANKINGS,
    SAME_RANKING,
    SAME_TOP,
    FIGURE_COUNT
};

#define NO_VARIETY "where one label is given throughout, since chance alone would then agree"

static const Figure figure_table[FIGURE_COUNT] = {
    [OBSERVED] = {{"observed", "Observed", "Obs.", COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
    [POSITIVE] = {{"positive", "Positive", "Pos.", COLUMN_SHARE, BOUND_NONE, false},
                  true,
                  "for labels, and where nothing is marked"},
    [COHEN] = {{"cohen", "Cohen", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, NO_VARIETY},
    [COHEN_LINEAR] = {{"cohen_linear", "Linear", "Lin.", COLUMN_SHARE, BOUND_NONE, false},
                      true,
                      "where cohen is"},
    [COHEN_QUADRATIC] = {{"cohen_quadratic", "Quadratic", "Quad.", COLUMN_SHARE, BOUND_NONE, false},
                         true,
                         "where cohen is"},
    [FLEISS] = {{"fleiss", "Fleiss", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, NO_VARIETY},
    [ALPHA] = {{"alpha", "Alpha", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NO_VARIETY},
    [RANKINGS] = {{"questions", "Questions", "Qs", COLUMN_COUNT, BOUND_NONE, false}, false, NULL},
    [SAME_RANKING] = {{"same_ranking", "Same ranking", "Same", COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
    [SAME_TOP] = {{"same_top", "Same top", "Top", COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
};

static const char *const aspects[ASPECT_COUNT] = {"span", "label", "evidence"};

static const char *const unit_notes[SHAPE_PROBE] = {
    [SHAPE_CLAIMS] = "n counts the facts that several raters word alike. If anyone calls facts unsupported, "
                     "intrinsic and extrinsic count as that.",
    [SHAPE_RANKING] = "n counts pairs of candidates, each judged as better, tied or worse.",
    [SHAPE_SPANS] = "For span, n counts words, each marked or not. For label, it counts the stretches that "
                    "several marked and labelled. For evidence, it counts the source's sentences, each "
                    "linked or not, once for every stretch that several linked.",
};

typedef LIST(SumTerm) Terms;

typedef struct {
    AgreementSetup survey;
    RatingScale scale;
    LIST(ValuePair) cells;
    Map cell_numbers;
    size_t fewest_raters, most_raters; /* on a unit; 0 until there is one */

    Report report;
    Figure figures[FIGURE_COUNT];
    size_t figure_numbers[FIGURE_COUNT]; /* of those shown, in figure_table */
} State;

static size_t block_start(const State *state, size_t block) {
    return SUM_COUNT + block * state->scale.count;
}

/* --- Tallies --- */

/* The sums for one question, subject and aspect. */
typedef struct {
    ReportRun *run;
    Terms terms;
    Map numbers;
} Sums;

static void add(Sums *sums, size_t index, double value) {
    if (value == 0)
        return;
    const size_t number = map_number(sums->run->scratch, &sums->numbers, &index, sizeof index);
    if (number == sums->terms.count)
        LIST_PUSH(sums->run->scratch, &sums->terms, (SumTerm){index, 0});
    sums->terms.items[number].value += value;
}

static void add_coincidence(Sums *sums, size_t a, size_t b, double count) {
    State *state = sums->run->state;
    const ValuePair cell = {MIN(a, b), MAX(a, b)};
    const size_t number = map_number(sums->run->arena, &state->cell_numbers, &cell, sizeof cell);
    if (number == state->cells.count)
        LIST_PUSH(sums->run->arena, &state->cells, cell);
    add(sums, block_start(state, VALUE_BLOCKS) + number, count);
}

static void add_unit(Sums *sums, const Rated *unit, bool is_binary) {
    const State *state = sums->run->state;
    const double units = (double)unit->count, raters = (double)unit->values.count;
    Sums votes = {.run = sums->run};
    for (size_t i = 0; i < unit->values.count; i++)
        add(&votes, (size_t)unit->values.items[i], 1);
    for (size_t i = 0; i < votes.terms.count; i++) {
        const SumTerm vote = votes.terms.items[i];
        const double matches = units * vote.value * (vote.value - 1) / (raters - 1);
        add(sums, SUM_AGREEING, matches / raters);
        add(sums, block_start(state, BLOCK_SHARES) + vote.index, units * vote.value / raters);
        add_coincidence(sums, vote.index, vote.index, matches);
        for (size_t j = 0; j < i; j++)
            add_coincidence(sums, vote.index, votes.terms.items[j].index,
                            2 * units * vote.value * votes.terms.items[j].value / (raters - 1));
        if (is_binary && vote.index == 1) {
            add(sums, SUM_MARKS, units * vote.value);
            add(sums, SUM_SHARED_MARKS, matches);
        }
    }
}

static void add_pair_unit(Sums *sums, const Rated *unit) {
    const State *state = sums->run->state;
    const size_t first = (size_t)unit->values.items[0], second = (size_t)unit->values.items[1];
    const double units = (double)unit->count;
    add(sums, block_start(state, BLOCK_FIRST) + first, units);
    add(sums, block_start(state, BLOCK_SECOND) + second, units);
    for (size_t weight = 0; weight < WEIGHT_COUNT; weight++)
        add(sums, SUM_COST + weight, units * kappa_cost((Weight)weight, state->scale.places, first, second));
}

static void add_rankings(Sums *sums, const UnitAnswers *given) {
    IntList *places = ARENA_NEW(sums->run->scratch, IntList, given->count);
    double pairs = 0, same_rankings = 0, same_tops = 0;
    for (size_t i = 0; i < given->count; i++) {
        places[i] = verdict_places(sums->run->scratch, given->items[i].verdict);
        for (size_t j = 0; j < i; j++) {
            bool is_same = true, has_same_top = true;
            for (size_t k = 0; k < MIN(places[i].count, places[j].count); k++) {
                is_same &= places[i].items[k] == places[j].items[k];
                has_same_top &= (places[i].items[k] == 1) == (places[j].items[k] == 1);
            }
            pairs++;
            same_rankings += is_same;
            same_tops += has_same_top;
        }
    }
    add(sums, SUM_RANKINGS, 1);
    add(sums, SUM_SAME_RANKING, ratio_of(same_rankings, pairs));
    add(sums, SUM_SAME_TOP, ratio_of(same_tops, pairs));
}

static void tally_unit_answers(ReportRun *run, UnitSource *source, const char *subject,
                               const UnitAnswers *given, bool is_pair) {
    State *state = run->state;
    const AnswerShape shape = state->survey.shape;
    for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        const RatedList units = units_list(source, shape, (Aspect)aspect, given);
        Sums sums = {.run = run};
        Tally tally = {.subject = subject, .facet = aspect};
        for (size_t i = 0; i < units.count; i++) {
            add_unit(&sums, &units.items[i], shape == SHAPE_SPANS && aspect != ASPECT_LABEL);
            if (is_pair)
                add_pair_unit(&sums, &units.items[i]);
            tally.units += units.items[i].count;
        }
        if (shape == SHAPE_RANKING && tally.units > 0)
            add_rankings(&sums, given);
        if (tally.units > 0)
            report_tally_terms(run, tally, sums.terms.items, sums.terms.count);
    }
}

static bool measure(ReportRun *run, const ReportItem *item, Error *error) {
    (void)error;
    State *state = run->state;
    UnitSource source = {.arena = run->scratch, .scale = &state->scale, .item = &item->item};
    const UnitAnswersList by_unit = survey_unit_answers(run, &state->survey, &item->verdicts, true);
    for (const UnitAnswers *given = by_unit.items; given && given < by_unit.items + by_unit.count; given++) {
        if (given->count < 2) {
            report_leave_out(run, REPORT_ALL, given->items[0].verdict->part ? "part" : "item",
                             "that only one rater judged");
            continue;
        }
        state->fewest_raters = state->most_raters ? MIN(state->fewest_raters, given->count) : given->count;
        state->most_raters = MAX(state->most_raters, given->count);
        tally_unit_answers(run, &source, REPORT_ALL, given, state->survey.active_count == 2);
        for (size_t i = 0; i < given->count; i++)
            for (size_t j = 0; j < i; j++) {
                RaterAnswer answers[] = {given->items[j], given->items[i]};
                const char *name = survey_pair_name(&state->survey, answers[0], answers[1]);
                if (name)
                    tally_unit_answers(run, &source, name, &(UnitAnswers){.items = answers, .count = 2},
                                       true);
            }
    }
    return true;
}

/* --- The table --- */

static bool is_shown(const State *state, size_t figure) {
    if (figure == COHEN_LINEAR || figure == COHEN_QUADRATIC)
        return state->scale.level != LEVEL_NOMINAL;
    if (figure == POSITIVE)
        return state->survey.shape == SHAPE_SPANS;
    return figure < RANKINGS || state->survey.shape == SHAPE_RANKING;
}

static void fit_report(ReportRun *run, State *state) {
    Report *report = &state->report;
    *report = *run->report;
    report->caption = arena_printf(run->arena, "Agreement on %s at the %s level", run->task,
                                   scale_level_name(state->scale.level));
    report->figures = state->figures;
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (!is_shown(state, i))
            continue;
        state->figures[report->figure_count] = figure_table[i];
        if (i == COHEN && state->survey.active_count > 2)
            state->figures[report->figure_count].undefined =
                "for more than two raters together (see the rows of the pairs), and for a pair who give one "
                "label throughout";
        state->figure_numbers[report->figure_count++] = i;
    }
    if (state->survey.shape == SHAPE_SPANS) {
        report->reads = READS_WHOLE_ITEM;
        report->facets = aspects;
        report->facet_count = ASPECT_COUNT;
    }
    run->report = report;
}

static bool begin(ReportRun *run, Error *error) {
    State *state = run->state = ARENA_NEW(run->arena, State, 1);
    AgreementSetup *survey = &state->survey;
    const Plan *plan = survey->plan = report_plan(run, run->task);
    /* Of a probe, only a label can be compared. */
    survey->shape = plan->type->shape == SHAPE_PROBE ? SHAPE_LABEL : plan->type->shape;
    if (!scale_choose_level(run, plan, survey->shape, &state->scale, error) ||
        !survey_take(run, survey, error) ||
        !scale_settle(run, plan, survey->shape, &survey->labels, &state->scale, error))
        return false;
    fit_report(run, state);
    report_name_subject(run, REPORT_ALL);
    for (size_t i = 0; i < survey->pair_names.count; i++)
        report_name_subject(run, survey->pair_names.items[i]);
    return true;
}

static void finish(ReportRun *run) {
    const State *state = run->state;
    if (state->most_raters == 0)
        report_note(run, "No item is shared: agreement needs two raters who answered the same one.");
    else if (unit_notes[state->survey.shape])
        report_note(run, "%s", unit_notes[state->survey.shape]);
    if (state->fewest_raters != state->most_raters)
        report_note(run,
                    "Units have from %zu to %zu raters, so fleiss is the generalised form, in which every "
                    "unit weighs the same.",
                    state->fewest_raters, state->most_raters);
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    const State *state = run->state;
    const RatingScale *scale = &state->scale;
    const size_t cells = block_start(state, VALUE_BLOCKS);
    double all[FIGURE_COUNT] = {
        [OBSERVED] = sums[SUM_AGREEING] / n,
        [POSITIVE] = ratio_of(sums[SUM_SHARED_MARKS], sums[SUM_MARKS]),
        [FLEISS] = fleiss_kappa(sums[SUM_AGREEING], sums + block_start(state, BLOCK_SHARES), scale->count),
        [ALPHA] = krippendorff_alpha_sparse(state->cells.items, sums + cells, sum_count - cells, scale->count,
                                            scale->level, scale->places),
        [RANKINGS] = sums[SUM_RANKINGS],
        [SAME_RANKING] = ratio_of(sums[SUM_SAME_RANKING], sums[SUM_RANKINGS]),
        [SAME_TOP] = ratio_of(sums[SUM_SAME_TOP], sums[SUM_RANKINGS]),
    };
    for (size_t weight = 0; weight < WEIGHT_COUNT; weight++)
        all[COHEN + weight] =
            cohen_kappa(sums[SUM_COST + weight], sums + block_start(state, BLOCK_FIRST),
                        sums + block_start(state, BLOCK_SECOND), scale->places, scale->count, (Weight)weight);
    for (size_t i = 0; i < run->report->figure_count; i++)
        figures[i] = all[state->figure_numbers[i]];
}

static const OptionSpec options[] = {
    {"level", TAKES_CHOICE("nominal|ordinal|interval"), NULL, "level of measurement (the plan's)"},
    {"pairs", TAKES_COUNT_OR("all", 0, NO_LIMIT), "50", "pairs of raters that get rows"},
    {0},
};

const Report report_agreement = {
    .info = {"agreement", "how far raters agree: observed, Cohen, Fleiss and Krippendorff", NULL},
    .unit = "shared unit",
    .options = options,
    .scope = TASKS_SHARED,
    .omits_empty_rows = true,
    .subject = {.key = "rater", .heading = "Raters"},
    .facet = {.key = "aspect", .heading = "Aspect"},
    .stat_count = SUM_COUNT,
    .begin = begin,
    .measure = measure,
    .finish = finish,
    .reduce = reduce,
};
