/* The `accuracy` report: how often a model's answer to a question agrees with a reference. */
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/text/answers.h"
#include "reports/report.h"

/* Both the statistics and the figures. */
enum { ACCURACY, EXACT, F1, UNFIT, COUNT };

static const Figure figure_table[COUNT] = {
    [ACCURACY] = {{"accuracy", "Accuracy", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NULL},
    [EXACT] = {{"exact", "Exact", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
    [F1] = {{"f1", "F1", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
    [UNFIT] = {{"unfit", "Unfit", NULL, COLUMN_COUNT, BOUND_NONE, false}, false, NULL},
};

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    (void)reference;
    const StringList *references = &item->item.references;
    const char *reply = json_get_string(verdict->fields, PROBE_REPLY);
    if (references->count == 0)
        return "without references";
    if (!reply)
        return "without a \"reply\"";
    for (size_t i = 0; i < references->count; i++) {
        const AnswerMatch match = answer_match(run->scratch, reply, references->items[i]);
        stats[ACCURACY] = fmax(stats[ACCURACY], match != ANSWER_DIFFERS);
        stats[EXACT] = fmax(stats[EXACT], match == ANSWER_EQUALS);
    }
    stats[F1] = fmax(stats[EXACT], answer_terms_f1(run->scratch, reply, references));
    stats[UNFIT] = stats[EXACT] == 0 && answer_terms(run->scratch, reply).count == 0;
    return NULL;
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    for (size_t i = 0; i < COUNT; i++)
        figures[i] = i == UNFIT ? sums[i] : sums[i] / n;
}

static const Scale scales[] = {{"accuracy", 0, 1, 1}, {"exact", 0, 1, 1}, {"f1", 0, 1, 1}, {0}};

const Report report_accuracy = {
    .info = {PROBE_ACCURACY, "how often a model's answer holds a reference", TASK_PROBE},
    .caption = "Answers against the references",
    .premise =
        "accuracy is the share of replies that hold a reference word for word. It misses a paraphrase, "
        "and passes a reply that names several answers. Unfit replies are empty or refused, and wrong.",
    .scales = scales,
    .unit = "question",
    .reads = READS_BRIEF_ITEM,
    .subject = {.key = "rater", .heading = "Model"},
    .figures = figure_table,
    .figure_count = COUNT,
    .stat_count = COUNT,
    .compare = compare,
    .reduce = reduce,
};
