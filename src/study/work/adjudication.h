/* Keeps the rater `adjudicated` from holding an answer that people's later work has overtaken. */
#pragma once

#include "assay/study/plan/plan.h"

/* Whether it is a current, blind answer that adjudication could weigh, whoever gave it. */
bool adjudication_can_weigh(const TaskType *type, const Verdict *verdict);
/* Sets FIELD_OVERRULED in an adjudicated answer, from the item's verdicts on the task. */
void adjudication_note_overruled(Arena *arena, const TaskType *type, const StringList *weighed,
                                 const VerdictList *verdicts, Verdict *outcome);
/* Whether one of `people` has since given an answer that differs from the outcome, or an answer that was
 * agreed is no longer anyone's. `history` is all of the item's on the task. */
bool adjudication_is_stale(Arena *arena, const TaskType *type, const StringList *people,
                           const VerdictList *history, const Verdict *outcome);

/* Both withdraw the stale outcomes. Call them inside a transaction or a batch. */
bool adjudication_review_item(Store *store, Arena *arena, const RaterList *raters, const Plan *plan,
                              int64_t row, int64_t *withdrawn, Error *error);
/* For the whole study, with a warning for each task that lost any. */
bool adjudication_review(Store *store, const Progress *progress, Error *error);
