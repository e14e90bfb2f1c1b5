/* What a training learns from, and the steps that folds and fine-tuning share. */
#pragma once

#include "assay/formats/io/output.h"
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

    /* One entry for each example. The first summary->items are the reference's, and the rest synthetic. */
    IntList rows;
    LIST(const void *) examples;
    LIST(ClusterKeys) keys;
    size_t *clusters, *folds;
} Training;

/* Settles the reference and the untrained scorer, and fills in the rows, the examples and their keys. */
bool training_gather(Training *training, const ScorerSpec *spec, Error *error);

/* train.c */
/* Makes the verdict the held-out rater's. */
bool training_sign(const Training *training, const Item *item, Verdict *verdict, Error *error);
/* `inherited` is the `fitted_on` of the weights that these went on from, or NULL. */
bool training_write_weights(const Training *training, const cJSON *fitted, const char *inherited,
                            Output *output, Error *error);
/* Makes the run the held-out rater's latest. */
bool training_publish(const Training *training, Error *error);

/* train_tuned.c: one fine-tuning in place of the folds, so only the clusters that it holds out get verdicts.
 * It sets up a scorer that chooses its model. */
bool training_tune(Training *training, const ScorerSpec *spec, Error *error);
