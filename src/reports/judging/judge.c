/* The `judge` report: how far a rater's calls and scores on whole items agree with the reference's. */
#include "judge.h"

#include "assay/base/strings.h"
#include "assay/store/scores.h"
#include "assay/tasks/tasks.h"

#include <strings.h>

enum { MOST_CLASSES = 50 };

enum {
    BALANCED,
    AUROC,
    PRECISION,
    RECALL,
    F1,
    THRESHOLD,
    BEST,
    HELD_OUT,
    BRIER,
    ECE,
    ACCURACY,
    SPECIFICITY,
    KAPPA,
    PREVALENCE,
    TP,
    FN,
    FP,
    TN,
    FIGURE_COUNT
};

/* clang-format off */
static const Figure figure_table[FIGURE_COUNT] = {
    [BALANCED] = {{"balanced_accuracy", "Balanced accuracy", "Balanced", COLUMN_SHARE, BOUND_NONE, true}, true, ""},
    [AUROC] = {{"auroc", "ROC area", "ROC", COLUMN_SHARE, BOUND_NONE, true}, true, ""},
    [PRECISION] = {{"precision", "Precision", "Prec", COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [RECALL] = {{"recall", "Recall", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [F1] = {{"f1", "F1", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [THRESHOLD] = {{"best_threshold", "Best threshold", "Threshold", COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [BEST] = {{"best_balanced_accuracy", "Balanced at best", "At best", COLUMN_SHARE, BOUND_NONE, false}, false, ""},
    [HELD_OUT] = {{"cv_balanced_accuracy", "Cross-validated", "CV", COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [BRIER] = {{"brier", "Brier", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [ECE] = {{"ece", "ECE", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [ACCURACY] = {{"accuracy", NULL, NULL, COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [SPECIFICITY] = {{"specificity", NULL, NULL, COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [KAPPA] = {{"kappa", NULL, NULL, COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [PREVALENCE] = {{"prevalence", NULL, NULL, COLUMN_SHARE, BOUND_NONE, false}, true, ""},
    [TP] = {{"tp", NULL, NULL, COLUMN_COUNT, BOUND_NONE, false}, false, ""},
    [FN] = {{"fn", NULL, NULL, COLUMN_COUNT, BOUND_NONE, false}, false, ""},
    [FP] = {{"fp", NULL, NULL, COLUMN_COUNT, BOUND_NONE, false}, false, ""},
    [TN] = {{"tn", NULL, NULL, COLUMN_COUNT, BOUND_NONE, false}, false, ""},
};
/* clang-format on */

const OptionSpec judge_options[] = {
    OUTCOME_OPTIONS,
    {"show", TAKES_CHOICE("metrics|matrix|calibration"), "metrics", "a row for each rater, cell or bin"},
    {"cell", TAKES_TEXT("CELL"), NULL,
     "list the items in a cell: tp, fn, fp, tn, REFERENCE_LABEL:RATER_LABEL, or a bin such as 0.9-1.0"},
    {0},
};

/* --- Reading --- */

static int32_t find_class(const StringList *classes, const char *label) {
    for (size_t i = 0; label && i < classes->count; i++)
        if (strcasecmp(classes->items[i], label) == 0)
            return (int32_t)i;
    return NO_CALL;
}

/* Labels that both use are compared as they are, unless they are two that plainly mean faulty and clean. */
static bool find_classes(ReportRun *run, const StringList *wanted, JudgeUnderTest *judge, Error *error) {
    StringList own;
    if (!store_list_labels(run->store, run->arena, judge->name, report_task_of(run, judge->name),
                           MOST_CLASSES + 1, &own, error))
        return false;
    size_t known = 0, unknown = 0, shared = 0;
    for (size_t i = 0; i < wanted->count; i++) {
        const char *label = wanted->items[i];
        known += outcome_knows_label(label);
        unknown += !outcome_knows_label(label) && !outcome_is_unsure(label);
        shared += find_class(&own, label) != NO_CALL;
    }
    const bool is_told = run->outcomes.faulty_labels.count || run->outcomes.threshold.is_set;
    judge->has_own_labels = !is_told && shared && (unknown || known > 2);
    if (!judge->has_own_labels) {
        judge->classes = strings_split(run->arena, "faulty,clean", ',');
        return true;
    }
    for (size_t i = 0; i < wanted->count + own.count; i++) {
        const char *label = i < wanted->count ? wanted->items[i] : own.items[i - wanted->count];
        if (find_class(&judge->classes, label) == NO_CALL)
            LIST_PUSH(run->arena, &judge->classes, label);
    }
    return judge->classes.count <= MOST_CLASSES ||
           error_input(error,
                       "%s and %s use more than %d labels, too many for a matrix; name the faulty ones with "
                       "--option faulty=LABEL,..., or run the report agreement",
                       judge->name, run->ref, MOST_CLASSES);
}

static bool begin(ReportRun *run, Error *error) {
    JudgeState *state = run->state = ARENA_NEW(run->arena, JudgeState, 1);
    StringList wanted;
    if (!store_list_labels(run->store, run->arena, run->ref, run->task, MOST_CLASSES + 1, &wanted, error))
        return false;
    for (size_t i = 0; i < run->raters.count; i++) {
        JudgeUnderTest judge = {.name = run->raters.items[i]};
        if (!find_classes(run, &wanted, &judge, error) ||
            !store_scores_are_shares(run->store, judge.name, report_task_of(run, judge.name),
                                     &judge.has_chances, error))
            return false;
        LIST_PUSH(run->arena, &state->judges, judge);
    }
    return true;
}

static JudgeUnderTest *find_judge(const JudgeState *state, const char *name) {
    JudgeUnderTest *judge = state->judges.items;
    while (!string_equal(judge->name, name))
        judge++;
    return judge;
}

/* Outputs of one source stay together, as they do in a resample. */
static int32_t fold_of(const ReportRun *run, const ReportItem *item) {
    const ClusterKeys keys = report_cluster_keys(run);
    const uint64_t key = keys.source ? keys.source : keys.question ? keys.question : (uint64_t)item->row;
    return (int32_t)(hash_bytes(&key, sizeof key, run->request->seed) % THRESHOLD_FOLDS);
}

static int32_t class_of(Outcome outcome) {
    return outcome.call == OUTCOME_FAULTY  ? CLASS_FAULTY
           : outcome.call == OUTCOME_CLEAN ? CLASS_CLEAN
                                           : NO_CALL;
}

static const char *read_outcomes(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                                 const Verdict *reference, JudgeUnderTest *judge, JudgedCase *judged) {
    const Outcome truth = outcome_read_reference(&run->outcomes, run->scratch, reference);
    if (!outcome_is_decided(truth)) {
        const char *label = task_value(run->scratch, reference);
        if (!judge->obstacle)
            judge->obstacle = arena_printf(
                run->arena, "%s has answers%s %s", run->ref,
                label ? arena_printf(run->scratch, ", such as \"%s\",", label) : "", truth.reason);
        return "where the reference's answer is neither faulty nor clean";
    }
    const Outcome own = outcome_read(&run->outcomes, run->scratch, verdict);
    if (!outcome_is_decided(own) && !own.severity.is_set) {
        if (!judge->obstacle)
            judge->obstacle = arena_printf(run->arena, "%s has answers %s", judge->name, own.reason);
        return own.reason;
    }
    judged->truth = class_of(truth);
    judged->call = class_of(own);
    judge->undirected_count += own.score.is_set && !own.severity.is_set;
    if (!own.severity.is_set)
        return NULL;
    judged->score = own.score.value;
    judged->severity = own.severity.value;
    judged->fold = fold_of(run, item);
    judge->higher_is = own.higher_is;
    judge->scored_count++;
    /* A rating of 1, or the share of an output's facts that hold, is no probability. */
    judge->has_chances &= verdict->score.is_set && !task_type_has_shape(verdict->type, SHAPE_CLAIMS);
    return NULL;
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference,
                           double *stats) { /* NOLINT(readability-non-const-parameter) */
    (void)stats;
    JudgeState *state = run->state;
    JudgeUnderTest *judge = find_judge(state, verdict->rater);
    JudgedCase judged = {NAN, NAN, .judge = (int32_t)(judge - state->judges.items)};
    if (judge->has_own_labels) {
        judged.truth = find_class(&judge->classes, task_value(run->scratch, reference));
        judged.call = find_class(&judge->classes, task_value(run->scratch, verdict));
        if (judged.truth == NO_CALL || judged.call == NO_CALL)
            return "without a label";
    } else {
        const char *reason = read_outcomes(run, item, verdict, reference, judge, &judged);
        if (reason)
            return reason;
    }
    const size_t number = map_number(run->arena, &state->case_numbers, &judged, sizeof judged);
    if (number == state->cases.count) {
        LIST_PUSH(run->arena, &state->cases, judged);
        LIST_PUSH(run->arena, &judge->ranked,
                  (RankedCase){isnan(judged.severity) ? -INFINITY : judged.severity, number});
    }
    judge->count++;
    judge->called_count += judged.call != NO_CALL;
    report_tally_terms(run, (Tally){.subject = judge->name}, &(SumTerm){number, 1}, 1);
    return NULL;
}

static const char *unfit(ReportRun *run, const char *rater) {
    const JudgeUnderTest *judge = find_judge(run->state, rater);
    return judge->count == 0 && judge->obstacle
               ? arena_printf(run->arena, "cannot be compared, since %s", judge->obstacle)
               : NULL;
}

/* --- Reducing --- */

ScoredCases judge_scored_cases(const JudgeState *state, const JudgeUnderTest *judge, const double *sums) {
    ScoredCases cases = {state->scored, 0};
    for (size_t i = 0; i < judge->ranked.count && isfinite(judge->ranked.items[i].severity); i++) {
        const size_t number = judge->ranked.items[i].number;
        const JudgedCase *judged = &state->cases.items[number];
        if (sums[number] > 0)
            cases.items[cases.count++] =
                (ScoredCase){judged->severity, judge_chance(judge, judged), sums[number],
                             judged->truth == CLASS_FAULTY, (unsigned char)judged->fold};
    }
    return cases;
}

static void reduce_calls(const JudgeState *state, const JudgeUnderTest *judge, const double *sums, double n,
                         double *figures) {
    const size_t count = judge->classes.count;
    double faulty = 0;
    for (size_t i = 0; i < count * count; i++)
        state->matrix[i] = 0;
    for (size_t i = 0; i < judge->ranked.count; i++) {
        const size_t number = judge->ranked.items[i].number;
        const JudgedCase *judged = &state->cases.items[number];
        faulty += judged->truth == CLASS_FAULTY ? sums[number] : 0;
        if (judged->call != NO_CALL)
            state->matrix[(size_t)judged->truth * count + (size_t)judged->call] += sums[number];
    }
    const MatrixMetrics metrics = matrix_metrics(state->matrix, count, !judge->has_own_labels);
    figures[BALANCED] = metrics.balanced_accuracy;
    figures[PRECISION] = metrics.precision;
    figures[RECALL] = metrics.recall;
    figures[F1] = metrics.f1;
    figures[ACCURACY] = metrics.accuracy;
    figures[SPECIFICITY] = metrics.specificity;
    figures[KAPPA] = metrics.kappa;
    figures[PREVALENCE] = judge->has_own_labels ? NAN : faulty / n;
    for (size_t i = TP; !judge->has_own_labels && judge->called_count && i <= TN; i++)
        figures[i] = state->matrix[i - TP];
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    const JudgeState *state = run->state;
    size_t first = 0;
    while (first + 1 < sum_count && sums[first] == 0)
        first++;
    const JudgeUnderTest *judge = &state->judges.items[state->cases.items[first].judge];
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        figures[i] = NAN;
    reduce_calls(state, judge, sums, n, figures);
    const ScoredCases cases = judge_scored_cases(state, judge, sums);
    const BestThreshold best = cases_best_threshold(&cases);
    figures[AUROC] = cases_roc_area(&cases);
    figures[THRESHOLD] = judge->higher_is == HIGHER_BETTER ? 0 - best.threshold : best.threshold;
    figures[BEST] = best.balanced_accuracy;
    figures[HELD_OUT] = cases_cross_validate(&cases);
    if (judge->has_chances) {
        const Reliability reliability = cases_reliability(&cases);
        figures[BRIER] = reliability.brier;
        figures[ECE] = reliability.expected_error;
    }
}

/* --- After the last item --- */

static void note_judge(ReportRun *run, const JudgeUnderTest *judge) {
    if (judge->has_own_labels) {
        report_note(run, "Labels are compared as they are, and precision, recall and F1 are means over them; "
                         "--option faulty=LABEL,... makes them faulty and clean.");
        return;
    }
    if (judge->undirected_count)
        report_note(run,
                    "%s does not say which way its scores run, so they are not used; give --option "
                    "higher_is=better or worse.",
                    judge->name);
    else if (judge->scored_count == 0)
        report_note(run, "%s gives no scores, and so has no ROC area, threshold or calibration.",
                    judge->name);
    else if (judge->scored_count < judge->count)
        report_note(run, "%s: the ROC area, threshold and calibration rest on the %s with a score.",
                    judge->name, string_counted(run->arena, judge->scored_count, "item"));
    if (judge->called_count < judge->count)
        report_note(run,
                    "%s: %s have a score but no call, and are in no cell of the matrix; give --option "
                    "threshold=N.",
                    judge->name, string_counted(run->arena, judge->count - judge->called_count, "item"));
    if (judge->scored_count && !judge->has_chances)
        report_note(run, "%s's scores are no probabilities, and so have no calibration.", judge->name);
}

static int compare_ranked(const void *a, const void *b) {
    const RankedCase *first = a, *second = b;
    if (first->severity != second->severity)
        return first->severity < second->severity ? 1 : -1;
    return (first->number > second->number) - (first->number < second->number);
}

/* People are spared the columns that no rater fills, and the other views need no intervals. */
static void choose_figures(ReportRun *run, bool has_calls, bool has_scores, bool has_chances) {
    const Options *options = &run->request->options;
    const bool shows_metrics =
        option_is(judge_options, options, "show", "metrics") && !option_text(judge_options, options, "cell");
    Report *report = arena_copy(run->arena, run->report, sizeof *report);
    Figure *figures = arena_copy(run->arena, figure_table, sizeof figure_table);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        const bool is_filled = i == BRIER || i == ECE                            ? has_chances
                               : i == AUROC || (i >= THRESHOLD && i <= HELD_OUT) ? has_scores
                                                                                 : has_calls;
        if (!is_filled)
            figures[i].column.heading = figures[i].column.brief = NULL;
        figures[i].has_interval &= shows_metrics;
    }
    report->figures = figures;
    report->unpaired = &figures[THRESHOLD];
    run->report = report;
}

static void finish(ReportRun *run) {
    JudgeState *state = run->state;
    bool has_calls = false, has_scores = false, has_chances = false;
    state->matrix = ARENA_NEW(run->arena, double, (size_t)MOST_CLASSES *MOST_CLASSES);
    state->scored = ARENA_NEW(run->arena, ScoredCase, state->cases.count);
    for (size_t i = 0; i < state->judges.count; i++) {
        JudgeUnderTest *judge = &state->judges.items[i];
        LIST_SORT(&judge->ranked, compare_ranked);
        judge->has_chances &= judge->scored_count > 0;
        has_calls |= judge->called_count > 0;
        has_scores |= judge->scored_count > 0;
        has_chances |= judge->has_chances;
        if (judge->count)
            note_judge(run, judge);
    }
    if (has_scores)
        report_note(run, "The best threshold is chosen on these same items, which flatters it; the "
                         "cross-validated balanced accuracy is what to expect of it on new ones.");
    if (has_chances)
        report_note(run, "Brier and ECE take a score from 0 to 1 for a probability; lower is better.");
    choose_figures(run, has_calls || !has_scores, has_scores, has_chances);
}

const Report report_judge = {
    .info = {"judge", "whether a judge or metric can be trusted: confusion matrix, ROC area, calibration",
             "label"},
    .caption = "Calls on whole items",
    .unit = "item",
    .options = judge_options,
    .needs_reference = true,
    .reads_outcomes = true,
    .tallies_parts = true,
    .subject = {.key = "rater", .heading = "Rater"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .begin = begin,
    .compare = compare,
    .unfit = unfit,
    .finish = finish,
    .reduce = reduce,
    .enrich = judge_add_confusion,
    .revise = judge_choose_view,
};
