/* A later round of a task takes the answers that it lacks, such as gold's, from an earlier one. */
#pragma once

#include "assay/core/plan.h"
#include "assay/store/store.h"

/* The other task in which the rater has answered what the plan's task asks: the plan's `after`, or else the
 * one named for its type, or else the only one of its type. NULL if there is none. Of the plan, only `task`,
 * `type` and `after` are read. */
const char *rounds_find_earlier(const RaterList *raters, const Plan *plan, const char *rater);
/* raters_names for the task, and then those who have an earlier round. */
StringList rounds_name_raters(Arena *arena, const RaterList *raters, const Plan *plan);
/* Unless the item's `verdicts` hold an answer to the task that the rater gave by themselves, appends their
 * answers from the earlier round as if they were to this one. Those keep their ids. */
bool rounds_add_earlier(Store *store, Arena *arena, const RaterList *raters, const Plan *plan, int64_t row,
                        const char *rater, VerdictList *verdicts, Error *error);
