/* Loading, drawing and following a task's plan. */
#pragma once

#include "assay/base/options.h"
#include "assay/store/plans.h"
#include "assay/study/select.h"

/* The task's plan. Without one, `task`, `type` and `ref` are still set: the type is told from the task's
 * name or its verdicts, and an unknown task is a usage error. */
bool plan_load(Store *store, Arena *arena, const char *task, PlanScope scope, Plan *plan, Error *error);
bool plan_save(Store *store, const Plan *plan, Error *error);
/* Gives a `label` task that has no labels of its own those that its verdicts use. */
bool plan_find_labels(Store *store, Arena *arena, Plan *plan, Error *error);

/* Warns of the names that the task's plan no longer has: those that have just left, or given `raters` whose
 * work has just come in, those among them and those that they correct. */
bool plan_warn_of_former(Store *store, const char *task, const StringList *raters, const Progress *progress,
                         Error *error);

/* --- Drawing --- */

/* What is 0 or empty stays as in the task's earlier plan, which is extended unless the option `fresh` is set.
 * A fresh plan drops a `where`, a `stratify` or a `judged` that is given as "". */
typedef struct {
    const char *task;
    Selection selection;
    const uint64_t *seed; /* or NULL */
    int64_t
        sample; /* items in all; 0 takes all that are selected, or leaves a plan's size alone if nothing is */
    int64_t parts_per_item, overlap;
    const char *stratify; /* a field, or "type" for the strata of the parts */
    StringList annotators, judged;
    bool is_for_anyone;     /* a fresh plan drops its names */
    const Options *options; /* PLAN_OPTIONS */

    /* With the option `disagree`, or with `rivals` in its place, nothing is drawn by lot: the `sample` items
     * on which those raters differ most join the plan (`uncertain` does likewise). The rest is for that
     * alone, and may be NULL. */
    StringList rivals;
    const IntList *rows; /* in place of the selection's */
    /* A rater's verdict that is not stored, or NULL. */
    const Verdict *(*recall)(void *context, const char *rater, int64_t row);
    void *context;
} PlanRequest;

extern const OptionSpec plan_options[];

/* Draws the plan and saves it. A built-in scorer that is to be graded scores the items drawn. */
bool plan_draw(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress, Plan *plan,
               Error *error);
/* What the plan holds, in a few lines: its size, its counts by stratum, and each person's share. */
void plan_describe(const Plan *plan, Buffer *text);
/* Adds a line with the items of each value of the field last stratified by, if there is one. */
bool plan_describe_strata(Store *store, Arena *arena, const Plan *plan, Buffer *text, Error *error);
