/* The `accuracy` report: how often a model's answer to a question agrees with a reference. */
#include "assay/base/strings.h"
#include "assay/core/probing.h"
#include "assay/text/answers.h"
#include "report.h"

/* Both the statistics and the figures. */
enum { ACCURACY, EXACT, F1, UNFIT, COUNT };

static const Figure figure_table[COUNT] = {
    [ACCURACY] = {{"accuracy", "Accuracy", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NULL},
    [EXACT] = {{"exact", "Exact", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
    [F1] = {{"f1", "F1", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
    [UNFIT] = {{"unfit", "Unfit", NULL, COLUMN_COUNT, BOUND_NONE, false}, false, NULL},
};

static bool holds_run(const StringList *tokens, const StringList *run) {
    for (size_t start = 0; run->count > 0 && start + run->count <= tokens->count; start++) {
        size_t same = 0;
        while (same < run->count && string_equal(tokens->items[start + same], run->items[same]))
            same++;
        if (same == run->count)
            return true;
    }
    return false;
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    (void)reference;
    const StringList *references = &item->item.references;
    const char *reply = json_get_string(verdict->fields, PROBE_REPLY);
    if (references->count == 0)
        return "without references";
    if (!reply)
        return "without a \"reply\"";
    const StringList tokens = answer_tokens(run->scratch, reply);
    for (size_t i = 0; i < references->count; i++) {
        const StringList wanted = answer_tokens(run->scratch, references->items[i]);
        if (holds_run(&tokens, &wanted)) {
            stats[ACCURACY] = 1;
            stats[EXACT] = fmax(stats[EXACT], tokens.count == wanted.count);
        }
    }
    stats[F1] = answer_f1(run->scratch, reply, references);
    stats[UNFIT] = tokens.count == 0;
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
