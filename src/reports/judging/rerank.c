/* The `rerank` report: how good the answer is that a rater puts first, by token F1 with the references. */
#include "assay/text/answers.h"
#include "rank.h"

enum { CHOSEN, FIRST, RANDOM, BEST, GAIN, CANDIDATES, FIGURE_COUNT };

static const Figure figure_table[FIGURE_COUNT] = {
    [CHOSEN] = {{"f1", "F1", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NULL},
    [FIRST] = {{"first", "First", NULL, COLUMN_SHARE, BOUND_NONE, false}, false, NULL},
    [RANDOM] = {{"random", "Random", NULL, COLUMN_SHARE, BOUND_NONE, false}, false, NULL},
    [BEST] = {{"best", "Best", NULL, COLUMN_SHARE, BOUND_NONE, false}, false, NULL},
    [GAIN] = {{"gain", "Gain", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NULL},
    [CANDIDATES] = {{"candidates", "Of", NULL, COLUMN_NUMBER, BOUND_NONE, false}, false, NULL},
};

static const OptionSpec option_table[] = {
    {"n", TAKES_COUNT(1, NO_LIMIT), NULL, "choose among only the first N answers"},
    {0},
};

static bool begin(ReportRun *run, Error *error) {
    double *most = run->state = ARENA_NEW(run->arena, double, 1);
    *most = option_number_or(option_table, &run->request->options, "n", NO_LIMIT);
    (void)error;
    return true;
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    (void)reference;
    const CandidateList *candidates = &item->item.candidates;
    const IntList places = verdict_places(run->scratch, verdict);
    if (candidates->count < 2 || places.count != candidates->count)
        return WITHOUT_ORDER;
    if (item->item.references.count == 0)
        return "without a reference answer";
    const size_t count = MIN(candidates->count, (size_t) * (const double *)run->state);
    int64_t top = INT64_MAX;
    double tied = 0;
    for (size_t i = 0; i < count; i++)
        top = MIN(top, places.items[i]);
    for (size_t i = 0; i < count; i++) {
        const double f1 = answer_f1(run->scratch, candidates->items[i].text, &item->item.references);
        tied += places.items[i] == top;
        stats[CHOSEN] += places.items[i] == top ? f1 : 0;
        stats[FIRST] += i == 0 ? f1 : 0;
        stats[RANDOM] += f1;
        stats[BEST] = MAX(stats[BEST], f1);
    }
    stats[CHOSEN] /= tied;
    stats[RANDOM] /= (double)count;
    stats[GAIN] = stats[CHOSEN] - stats[RANDOM];
    stats[CANDIDATES] = (double)count;
    return NULL;
}

const Report report_rerank = {
    .info = {"rerank", "the token F1 of each rater's best of N answers", "rank"},
    .caption = "Best of N",
    .unit = "question",
    .options = option_table,
    .reads = READS_WHOLE_ITEM,
    .subject = {.key = "rater", .heading = "Rater"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = FIGURE_COUNT,
    .begin = begin,
    .compare = compare,
    .reduce = rank_reduce,
};
