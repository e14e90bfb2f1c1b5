/* The facts that a person starts from in a `claims` task. */
#pragma once

#include "assay/core/plan.h"

/* As Plan.start: no rater's facts, but those that the rules give. */
#define START_RULES "rules"

/* The verdict of the plan's `start`, or without one the reference's or else a machine's, with its facts and
 * no word on how they were judged. NULL if there is none, or the task is of another type. */
const Verdict *start_find(Arena *arena, const Plan *plan, const char *ref, const VerdictList *verdicts);
