/* Putting a model through all that a study has items for: every probe, and then fresh answers. */
#pragma once

#include "assay/study/exchange/build.h"
#include "assay/study/runs/probe.h"

#define BATTERY "all"

/* Its own, and a row that stands for those of its steps. */
extern const OptionSpec battery_options[];

/* What became of one step. At most one of the last three is set. */
typedef struct {
    const char *name;           /* a probe's, "answers" or "rate" */
    const char *skipped;        /* why, unsanitised */
    const ScoreSummary *scored; /* also where the step broke off */
    const BuildSummary *built;
} BatteryStep;

typedef struct {
    /* Its probe has only the model, options, seed and progress. An option KEY goes to every step that takes
     * it, and STEP.KEY to that one; `scorer` names the detector. */
    ProbeRequest each;
    void (*announce)(void *context, const BatteryStep *step);
    void *context;
} Battery;

/* Checks the options, which needs no study. Fails with ERROR_USAGE. */
bool battery_check(Arena *arena, const Battery *battery, Error *error);
/* A step that lacks items, or that the model cannot do, is skipped. Any other failure ends it, and what was
 * done is kept. Items that failed, or nothing to do at all, make it fail at the end. It forks, as probe_rows.
 */
bool battery_run(Store *store, Arena *arena, const Battery *battery, Error *error);
