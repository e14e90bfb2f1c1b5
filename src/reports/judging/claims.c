/* The `claims` report: FActScore, the share of an output's facts that are supported, averaged over outputs.
 */
#include "assay/tasks/claim_list.h"

#include "assay/base/strings.h"
#include "reports/report.h"

enum { FACTSCORE, INTRINSIC, EXTRINSIC, IRRELEVANT, VERISCORE, FACTS, FIGURE_COUNT };
/* After a statistic for each figure, these count outputs. */
enum { UNTYPED = FIGURE_COUNT, VERIFIABLE, STAT_COUNT };

#define UNTOLD "for a rater who calls facts unsupported without saying how"

static const Figure figure_table[FIGURE_COUNT] = {
    [FACTSCORE] = {{"factscore", "FActScore", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NULL},
    [INTRINSIC] = {{"intrinsic", "Intrinsic", "Intr", COLUMN_SHARE, BOUND_NONE, true}, true, UNTOLD},
    [EXTRINSIC] = {{"extrinsic", "Extrinsic", "Extr", COLUMN_SHARE, BOUND_NONE, true}, true, UNTOLD},
    [IRRELEVANT] = {{"irrelevant", "Irrelevant", "Irr", COLUMN_SHARE, BOUND_NONE, false}, false, NULL},
    [VERISCORE] = {{"veriscore", "VeriScore", "Veri", COLUMN_SHARE, BOUND_NONE, false},
                   true,
                   "where every fact is irrelevant"},
    [FACTS] = {{"facts", "Facts", NULL, COLUMN_NUMBER, BOUND_NONE, false}, false, NULL},
};

typedef struct {
    StringList labellers, splitters;
} State;

static bool begin(ReportRun *run, Error *error) {
    (void)error;
    run->state = ARENA_NEW(run->arena, State, 1);
    return true;
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    (void)item;
    (void)reference;
    State *state = run->state;
    const ClaimList claims = claims_read(run->scratch, verdict);
    const ClaimCounts counts = claims_count(&claims);
    if (claims.count == 0)
        return "without any fact";
    strings_add_unique(run->arena, counts.judged ? &state->labellers : &state->splitters, verdict->rater);
    if (counts.judged < claims.count)
        return "with facts that have no label";
    const double facts = (double)claims.count, supported = (double)counts.of[CLAIM_SUPPORTED],
                 relevant = facts - (double)counts.of[CLAIM_IRRELEVANT];
    stats[FACTSCORE] = supported / facts;
    stats[INTRINSIC] = (double)counts.of[CLAIM_INTRINSIC] / facts;
    stats[EXTRINSIC] = (double)counts.of[CLAIM_EXTRINSIC] / facts;
    stats[IRRELEVANT] = (double)counts.of[CLAIM_IRRELEVANT] / facts;
    stats[VERISCORE] = relevant > 0 ? supported / relevant : 0;
    stats[FACTS] = facts;
    stats[UNTYPED] = counts.of[CLAIM_UNSUPPORTED] > 0;
    stats[VERIFIABLE] = relevant > 0;
    return NULL;
}

static const char *unfit(ReportRun *run, const char *rater) {
    const State *state = run->state;
    return strings_contain(&state->splitters, rater) && !strings_contain(&state->labellers, rater)
               ? "splits outputs into facts, and labels none"
               : NULL;
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        figures[i] = sums[i] / n;
    figures[VERISCORE] = ratio_of(sums[VERISCORE], sums[VERIFIABLE]);
    if (sums[UNTYPED] > 0)
        figures[INTRINSIC] = figures[EXTRINSIC] = NAN;
}

const Report report_claims = {
    .info = {"claims", "the share of each output's facts that are supported, for gold too", "claims"},
    .caption = "Atomic facts",
    .headline = {"factscore", 0, 1, 1},
    .unit = "output",
    .subject = {.key = "rater", .heading = "Rater"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = STAT_COUNT,
    .begin = begin,
    .compare = compare,
    .unfit = unfit,
    .reduce = reduce,
};
