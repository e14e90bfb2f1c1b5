/* What the files of the report `judge` share.
 *
 * A tally has one statistic, whose index stands for all that matters of the item: the rater, both classes,
 * the score and the fold. The sums are then weights on those cases, and so the engine can resample metrics
 * that depend on the order of the scores. */
#pragma once

#include "assay/core/table/confusion.h"
#include "assay/stats/classification.h"
#include "reports/report.h"

enum { CLASS_FAULTY, CLASS_CLEAN, NO_CALL = -1 };

typedef struct {
    double score, severity; /* NAN without one */
    int32_t judge, truth, call, fold;
} JudgedCase;

typedef struct {
    double severity;
    size_t number; /* of the case */
} RankedCase;

/* One rater. */
typedef struct {
    const char *name;
    bool has_own_labels; /* it is compared label by label, and not as faulty or clean */
    StringList classes;
    LIST(RankedCase) ranked; /* its cases; after the last item by falling severity, those without one last */
    HigherIs higher_is;
    bool has_chances;
    int64_t count, scored_count, called_count, undirected_count;
    const char *obstacle; /* why an item could not be read, or NULL */
} JudgeUnderTest;

typedef struct {
    LIST(JudgeUnderTest) judges; /* as the run's raters */
    LIST(JudgedCase) cases;
    Map case_numbers;
    double *matrix;     /* room for the largest */
    ScoredCase *scored; /* room for all cases */
} JudgeState;

extern const OptionSpec judge_options[];

/* Of a hallucination, where the rater has_chances. */
static inline double judge_chance(const JudgeUnderTest *judge, const JudgedCase *judged) {
    return judge->higher_is == HIGHER_BETTER ? 1 - judged->score : judged->score;
}

/* The rater's cases that have a score and a weight in `sums`, which is by case. Valid until the next call. */
ScoredCases judge_scored_cases(const JudgeState *state, const JudgeUnderTest *judge, const double *sums);

/* judge_cells.c: the report's `enrich` and `revise`. */
void judge_add_confusion(ReportRun *run, Arena *arena, const ObservationList *tallies, const Table *table,
                         TableRow *row);
bool judge_choose_view(ReportRun *run, Arena *arena, Table *table, Error *error);
