/* What the reports `cbs`, `sentiment` and `qa-gap` share: a context's verdicts, by rater and language. */
#pragma once

#include "assay/probes/answers/filling.h"
#include "reports/report.h"

/* One rater's verdicts on a context that count, with one for each repeat. Its own language has at least one.
 */
typedef struct {
    const char *rater;
    VerdictList tongues[TONGUE_COUNT];
} FilledContext;
typedef LIST(FilledContext) FilledContexts;

/* Leaves out, and counts, the raters whose verdicts are in conflict or lack the entities of a side. */
FilledContexts filled_contexts(ReportRun *run, const ReportItem *item);

#define FILLED_NO_ENGLISH "where no context was answered in an English translation"

/* Tallies the context for each rater, with what `add` makes of each verdict. Where that is false the context
 * is left out, for the reason `fault`. */
void filled_tally(ReportRun *run, const ReportItem *item,
                  bool (*add)(ReportRun *run, const Verdict *verdict, ContextLanguage tongue, double *stats),
                  const char *fault);
