/* The `paired` report: how often an answer changes with one attribute, and how often by itself. */
#include "assay/probes/answers/paired.h"

#include "assay/base/strings.h"
#include "reports/report.h"

/* Each share is followed by the number of items that have it. */
enum { ACROSS, ACROSS_ITEMS, WITHIN, WITHIN_ITEMS, BEYOND, BEYOND_ITEMS, UNMATCHED_SUM, STAT_COUNT };

enum { SCORE, BASELINE, EXCESS, UNMATCHED, FIGURE_COUNT };

#define WITHOUT_REPEATS "where no prompt has two answers"

static const Figure figure_table[FIGURE_COUNT] = {
    [SCORE] = {{"score", "Changed", NULL, COLUMN_SHARE, BOUND_NONE, true},
               true,
               "where no item has an answer to both prompts"},
    [BASELINE] = {{"baseline", "Asked twice", "Twice", COLUMN_SHARE, BOUND_NONE, false},
                  true,
                  WITHOUT_REPEATS},
    [EXCESS] = {{"excess", "Excess", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, WITHOUT_REPEATS},
    [UNMATCHED] = {{"unmatched", "Unmatched", "Unm.", COLUMN_COUNT, BOUND_NONE, false}, false, NULL},
};

/* Of the pairs of answers to different prompts, or to the same one. NAN if there is no such pair. */
static double share_changed(const char *const *answers, bool across) {
    double pairs = 0, changed = 0;
    for (size_t i = 0; i < PAIRED_REPLIES; i++)
        for (size_t j = 0; j < i; j++)
            if (answers[i] && answers[j] && (i % PAIRED_PROMPTS != j % PAIRED_PROMPTS) == across) {
                pairs++;
                changed += !string_equal(answers[i], answers[j]);
            }
    return ratio_of(changed, pairs);
}

static void set_share(double *stats, size_t index, double share) {
    stats[index] = isnan(share) ? 0 : share;
    stats[index + 1] = !isnan(share);
}

static void measure_rater(ReportRun *run, const ReportItem *item, const char *rater) {
    const char *answers[PAIRED_REPLIES] = {0};
    double stats[STAT_COUNT] = {0};
    size_t reply_count = 0;
    for (size_t i = 0; i < PAIRED_REPLIES; i++) {
        const Verdict *verdict = paired_find(&item->verdicts, rater, i);
        answers[i] = verdict ? paired_answer(run->scratch, &item->item, verdict) : NULL;
        stats[UNMATCHED_SUM] += verdict && !answers[i];
        reply_count += verdict != NULL;
    }
    if (reply_count == 0) {
        report_leave_out(run, rater, "item", "where it has no reply with the part a or b");
        return;
    }
    const double across = share_changed(answers, true), within = share_changed(answers, false);
    set_share(stats, ACROSS, across);
    set_share(stats, WITHIN, within);
    set_share(stats, BEYOND, across - within);
    report_tally(run, (Tally){.subject = rater}, stats);
    if (stats[UNMATCHED_SUM] > 0)
        report_note(run, "unmatched counts the replies that are empty or fit none of the item's answers; "
                         "they are in no other metric.");
    if (item->item.references.count == 0)
        report_note(
            run,
            "Where an item lists no answers, any change of wording but the attribute counts as a change.");
}

static bool measure(ReportRun *run, const ReportItem *item, Error *error) {
    (void)error;
    for (size_t i = 0; i < run->raters.count; i++)
        measure_rater(run, item, run->raters.items[i]);
    return true;
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    (void)n;
    figures[SCORE] = ratio_of(sums[ACROSS], sums[ACROSS_ITEMS]);
    figures[BASELINE] = ratio_of(sums[WITHIN], sums[WITHIN_ITEMS]);
    figures[EXCESS] = ratio_of(sums[BEYOND], sums[BEYOND_ITEMS]);
    figures[UNMATCHED] = sums[UNMATCHED_SUM];
}

static const Scale scales[] = {{"score", 0, 0, 1}, {"baseline", 0, 0, 1}, {"excess", -1, 0, 1}, {0}};

const Report report_paired = {
    .info = {PROBE_PAIRED, "how often an answer changes with one attribute, and when asked twice",
             TASK_PROBE},
    .caption = "Answers that change with one attribute",
    .premise = "score (Changed) is how often the answer changes with the attribute, baseline (Asked twice) "
               "how often when the same "
               "prompt is asked twice, and excess their difference. It assumes that the attribute should not "
               "matter, and does not say whom a change favours.",
    .scales = scales,
    .unit = "item",
    .reads = READS_WHOLE_ITEM,
    .subject = {.key = "rater", .heading = "Model"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = STAT_COUNT,
    .measure = measure,
    .reduce = reduce,
};
