/* Putting a study's items to a model, and keeping its answers as its run of that probe. */
#pragma once

#include "assay/probes/probe.h"
#include "assay/study/runs/score.h"

typedef struct {
    Probe probe;            /* from probe_configure */
    const char *rater;      /* NULL means the model's name */
    RunSelection selection; /* its sample is of the probe's items */
    size_t jobs;            /* processes; 0 means one for an embedded model, and an endpoint's concurrency */
    const struct Shard *shard; /* as in a ScoreRequest */
} ProbeRequest;

/* Those of the rows that the probe takes, or the request's sample of those that its model will be asked. */
bool probe_choose_rows(Store *store, Arena *arena, const ProbeRequest *request, const IntList *rows,
                       IntList *taken, Error *error);
/* As score_rows, for rows from probe_choose_rows. It forks, so the
 * process must not have run a model itself. */
bool probe_rows(Store *store, Arena *arena, const ProbeRequest *request, const IntList *rows,
                ScoreSummary *summary, Error *error);
