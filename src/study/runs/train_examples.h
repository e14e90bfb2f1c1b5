/* What a training learns from. */
#pragma once

#include "assay/study/runs/train.h"

typedef struct {
    Store *store;
    Arena *arena;
    const TrainRequest *request;
    const Progress *progress;
    TrainSummary *summary;
    Scorer scorer;
    const char *ref;
    Uid run; /* covers all that decides the held-out verdicts */
    bool cannot_cache;

    /* One entry for each example. The first summary->items are the reference's, and the rest synthetic. */
    IntList rows;
    LIST(const void *) examples;
    LIST(ClusterKeys) keys;
    size_t *clusters, *folds;
} Training;

/* Settles the reference and the untrained scorer, and fills in the rows, the examples and their keys. */
bool training_gather(Training *training, const ScorerSpec *spec, Error *error);
