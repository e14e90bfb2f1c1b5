/* The `spans` report: how well a rater's spans cover the reference's, character by character. */
#include "assay/base/strings.h"
#include "reports/report.h"

enum {
    SHARED_CHARS,
    MARKED_CHARS,
    REFERENCE_CHARS,
    SHARED_ITEMS,
    MARKED_ITEMS,
    REFERENCE_ITEMS,
    CONFLICT_FOUND,
    CONFLICT_CHARS,
    BASELESS_FOUND,
    BASELESS_CHARS,
    IOU_SUM,
    PLACED_ITEMS,
    STAT_COUNT
};

enum { PRECISION, RECALL, F1, EXAMPLE_F1, CONFLICT_RECALL, BASELESS_RECALL, IOU, FIGURE_COUNT };

#define NOTHING_MARKED "where neither the rater nor the reference marked anything"

static const Figure figure_table[FIGURE_COUNT] = {
    [PRECISION] = {{"precision", "Precision", "Prec", COLUMN_SHARE, BOUND_NONE, false},
                   true,
                   "where the rater marked nothing"},
    [RECALL] = {{"recall", "Recall", "Rec", COLUMN_SHARE, BOUND_NONE, false},
                true,
                "where the reference marked nothing"},
    [F1] = {{"f1", "F1", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NOTHING_MARKED},
    [EXAMPLE_F1] = {{"example_f1", "Example F1", "Ex F1", COLUMN_SHARE, BOUND_NONE, false},
                    true,
                    NOTHING_MARKED},
    [CONFLICT_RECALL] = {{"conflict_recall", "Conflict recall", "Confl", COLUMN_SHARE, BOUND_NONE, false},
                         true,
                         "where the reference has no span labelled conflict"},
    [BASELESS_RECALL] = {{"baseless_recall", "Baseless recall", "Basel", COLUMN_SHARE, BOUND_NONE, false},
                         true,
                         "where the reference has no span labelled baseless"},
    [IOU] = {{"iou", "IoU", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
};

static double size_chars(const RangeList *ranges) {
    return ranges_shared_char(ranges, ranges);
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    (void)item;
    if (!verdict->has_spans || !reference->has_spans)
        return "where its verdict or the reference's has no list of spans";
    stats[MARKED_ITEMS] = verdict_finding_count(verdict) > 0;
    stats[REFERENCE_ITEMS] = verdict_finding_count(reference) > 0;
    stats[SHARED_ITEMS] = stats[MARKED_ITEMS] * stats[REFERENCE_ITEMS];
    if (verdict_unplaced_count(verdict) || verdict_unplaced_count(reference)) {
        report_leave_out(run, verdict->rater, "item",
                         "from all but example_f1, where a quote is not in the output");
        return NULL;
    }
    stats[PLACED_ITEMS] = 1;
    const RangeList marked = verdict_covered(run->scratch, verdict, NULL);
    const RangeList wanted = verdict_covered(run->scratch, reference, NULL);
    const RangeList conflicts = verdict_covered(run->scratch, reference, LABEL_CONFLICT);
    const RangeList baseless = verdict_covered(run->scratch, reference, LABEL_BASELESS);
    stats[SHARED_CHARS] = ranges_shared_char(&marked, &wanted);
    stats[MARKED_CHARS] = size_chars(&marked);
    stats[REFERENCE_CHARS] = size_chars(&wanted);
    stats[CONFLICT_FOUND] = ranges_shared_char(&marked, &conflicts);
    stats[CONFLICT_CHARS] = size_chars(&conflicts);
    stats[BASELESS_FOUND] = ranges_shared_char(&marked, &baseless);
    stats[BASELESS_CHARS] = size_chars(&baseless);
    const double either = stats[MARKED_CHARS] + stats[REFERENCE_CHARS] - stats[SHARED_CHARS];
    stats[IOU_SUM] = either > 0 ? stats[SHARED_CHARS] / either : 1;
    return NULL;
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    (void)n;
    figures[PRECISION] = ratio_of(sums[SHARED_CHARS], sums[MARKED_CHARS]);
    figures[RECALL] = ratio_of(sums[SHARED_CHARS], sums[REFERENCE_CHARS]);
    figures[F1] = ratio_of(2 * sums[SHARED_CHARS], sums[MARKED_CHARS] + sums[REFERENCE_CHARS]);
    figures[EXAMPLE_F1] = ratio_of(2 * sums[SHARED_ITEMS], sums[MARKED_ITEMS] + sums[REFERENCE_ITEMS]);
    figures[CONFLICT_RECALL] = ratio_of(sums[CONFLICT_FOUND], sums[CONFLICT_CHARS]);
    figures[BASELESS_RECALL] = ratio_of(sums[BASELESS_FOUND], sums[BASELESS_CHARS]);
    figures[IOU] = ratio_of(sums[IOU_SUM], sums[PLACED_ITEMS]);
}

const Report report_spans = {
    .info = {"spans", "how well each rater's spans cover the reference's", "spans"},
    .caption = "Spans by character",
    .headline = {"f1", 0, 1, 1},
    .unit = "item",
    .needs_reference = true,
    .subject = {.key = "rater", .heading = "Rater"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = STAT_COUNT,
    .compare = compare,
    .reduce = reduce,
};
