/* The `spans` report: how well a rater's spans cover the reference's, character by character. */
#include "assay/base/strings.h"
#include "report.h"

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

/* The characters under the spans with that label, or (NULL) under any. */
static RangeList covered(Arena *arena, const Verdict *verdict, const char *label) {
    RangeList ranges = {0};
    for (size_t i = 0; i < verdict->spans.count; i++)
        if (!label || string_equal(verdict->spans.items[i].label, label))
            LIST_PUSH(arena, &ranges, verdict->spans.items[i].range);
    ranges_merge(&ranges);
    return ranges;
}

/* Both lists are merged. */
static double shared_chars(const RangeList *a, const RangeList *b) {
    double shared = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const Range first = a->items[i], second = b->items[j];
        if (range_overlaps(first, second))
            shared += MIN(first.end_char, second.end_char) - MAX(first.start_char, second.start_char);
        if (first.end_char < second.end_char)
            i++;
        else
            j++;
    }
    return shared;
}

static double size_chars(const RangeList *ranges) {
    return shared_chars(ranges, ranges);
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    (void)item;
    if (!verdict->has_spans || !reference->has_spans)
        return "where its verdict or the reference's has no list of spans";
    const RangeList marked = covered(run->scratch, verdict, NULL);
    const RangeList wanted = covered(run->scratch, reference, NULL);
    const RangeList conflicts = covered(run->scratch, reference, LABEL_CONFLICT);
    const RangeList baseless = covered(run->scratch, reference, LABEL_BASELESS);
    stats[SHARED_CHARS] = shared_chars(&marked, &wanted);
    stats[MARKED_CHARS] = size_chars(&marked);
    stats[REFERENCE_CHARS] = size_chars(&wanted);
    stats[SHARED_ITEMS] = marked.count > 0 && wanted.count > 0;
    stats[MARKED_ITEMS] = marked.count > 0;
    stats[REFERENCE_ITEMS] = wanted.count > 0;
    stats[CONFLICT_FOUND] = shared_chars(&marked, &conflicts);
    stats[CONFLICT_CHARS] = size_chars(&conflicts);
    stats[BASELESS_FOUND] = shared_chars(&marked, &baseless);
    stats[BASELESS_CHARS] = size_chars(&baseless);
    const double either = stats[MARKED_CHARS] + stats[REFERENCE_CHARS] - stats[SHARED_CHARS];
    stats[IOU_SUM] = either > 0 ? stats[SHARED_CHARS] / either : 1;
    return NULL;
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    figures[PRECISION] = ratio_of(sums[SHARED_CHARS], sums[MARKED_CHARS]);
    figures[RECALL] = ratio_of(sums[SHARED_CHARS], sums[REFERENCE_CHARS]);
    figures[F1] = ratio_of(2 * sums[SHARED_CHARS], sums[MARKED_CHARS] + sums[REFERENCE_CHARS]);
    figures[EXAMPLE_F1] = ratio_of(2 * sums[SHARED_ITEMS], sums[MARKED_ITEMS] + sums[REFERENCE_ITEMS]);
    figures[CONFLICT_RECALL] = ratio_of(sums[CONFLICT_FOUND], sums[CONFLICT_CHARS]);
    figures[BASELESS_RECALL] = ratio_of(sums[BASELESS_FOUND], sums[BASELESS_CHARS]);
    figures[IOU] = sums[IOU_SUM] / n;
}

const Report report_spans = {
    .info = {"spans", "how well each rater's spans cover the reference's", "spans"},
    .caption = "Spans by character",
    .unit = "item",
    .needs_reference = true,
    .subject = {.key = "rater", .heading = "Rater"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = STAT_COUNT,
    .compare = compare,
    .reduce = reduce,
};
