/* What `assay train` gives a scorer that fine-tunes a model, which is too slow to do once for each fold. */
#pragma once

#include "assay/base/progress.h"
#include "assay/scorers/scorer.h"

/* One labelled output in so many is held out, at most. */
enum { TUNED_HELD_OUT_PART = 4 };

#define TUNED_LABEL_MORE                                                                                     \
    "label more: about 20 outputs to train at all, some with errors, and 120 to tell whether it helps"

/* In a directory of weights, beside the adapter: what other scorers have as their one file. */
#define TUNED_WEIGHTS_FILE "calibration.json"

/* The row of a scorer that can go on from the shipped weights, or from those of --weights. */
/* clang-format off */
#define START_OPTION {"start", TAKES_CHOICE("auto|none"), "auto", "training: `none` makes a general adapter from scratch"}
/* clang-format on */

typedef struct TunedItem {
    Item item; /* blinded */
    Uid uid;
    Verdict reference;
    const char *set;
    ClusterKeys keys;
    size_t cluster;
    bool is_seen;     /* older weights learnt from its cluster, so it is held out only for want of others */
    Scoring held_out; /* the scorer makes it ready if nothing that gave it was fitted on the cluster */
} TunedItem;

typedef struct TuningJob {
    TunedItem *items;
    size_t count;
    size_t judged_count; /* those after these are synthetic, and only learnt from */
    const char *folder;  /* the scorer makes it, and writes the adapter there */
    const Scorer *start; /* with the weights to go on from, or NULL */
    uint64_t seed;
    const Progress *progress;

    /* Set by the scorer. */
    const cJSON *fitted;
    const char
        *inherited; /* or NULL: other clusters that its adapter learnt from, as core/fitted.h has them */
    size_t example_count; /* that the model learnt from */
    size_t folds;         /* of the calibration */
    size_t declined;      /* items that it left out for their language */
} TuningJob;
