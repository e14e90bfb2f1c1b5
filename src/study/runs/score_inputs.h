/* A scorer's inputs in a study: which verdicts they mean, making those that are missing, and reading them. */
#pragma once

#include "assay/study/jobs/worker.h"
#include "assay/study/runs/score.h"

/* scorer_configure, with each input tied to a run or to imported verdicts. Refuses an input that holds
 * labels: gold's, a person's, or those of `ref`, which may be NULL. */
bool score_configure(Store *store, Arena *arena, const ScorerSpec *spec, const char *ref, Scorer *scorer,
                     Error *error);
/* Has each input that can be run score the rows that it lacks. Only the request's limits and shard are used.
 */
bool score_inputs(Store *store, const Scorer *scorer, const ScoreRequest *request, const IntList *rows,
                  const Progress *progress, Error *error);
/* The run that the input is tied to; (Uid){0} for imported verdicts. */
Uid score_input_run(const ScorerInput *input);
/* Gives the blinded item of that row its inputs' verdicts, from the arena. *lack is NULL, or the reason to
 * decline the item. */
bool score_read_inputs(Store *store, Arena *arena, const Scorer *scorer, int64_t row, Item *item,
                       const char **lack, Error *error);
/* Does so for a pending job. Where a verdict is missing the job is declined, unless its worker may run the
 * inputs itself and can. */
bool score_supply_job(Store *store, const Scorer *scorer, Job *job, bool may_compute, Error *error);
