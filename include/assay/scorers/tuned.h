/* What `assay train` gives a scorer that fine-tunes a model, which is too slow to do once for each fold. */
#pragma once

#include "assay/base/progress.h"
#include "assay/scorers/scorer.h"

/* In a directory of weights, beside the adapter: what other scorers have as their one file. */
#define TUNED_WEIGHTS_FILE "calibration.json"

typedef struct {
    Item item; /* blinded */
    Verdict reference;
    const char *set;
    ClusterKeys keys;
    size_t cluster;
    Scoring held_out; /* the scorer makes it ready if nothing that gave it was fitted on the cluster */
} TunedItem;

typedef struct TuningJob {
    TunedItem *items;
    size_t count;
    size_t judged_count; /* those after these are synthetic, and only learnt from */
    const char *folder;  /* the scorer makes it, and writes the adapter there */
    uint64_t seed;
    const Progress *progress;

    /* Set by the scorer. */
    const cJSON *fitted;
    size_t example_count; /* that the model learnt from */
    size_t folds;         /* of the calibration */
} TuningJob;
