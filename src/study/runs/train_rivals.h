/* The older weights that fine-tuned ones are compared with. */
#pragma once

#include "assay/base/map.h"
#include "assay/scorers/tuned.h"
#include "train_examples.h"

/* In a directory of weights: what they answered, out of fold, on the items that their training held out.
 * Their calibration has seen those since, so scoring them again would flatter it. */
#define HELD_OUT_FILE "held-out.json"

typedef struct {
    const char *name;
    Scorer scorer;
    Map fitted_on;
    const cJSON *held_out; /* from an item's uid to its ranges' ends, or its places; or NULL */
} Rival;

/* With the weights at `path`, or the shipped ones if that is NULL. It searches the evidence that the learner
 * does. NULL if it cannot be set up. */
const Rival *rival_open(Arena *arena, const char *name, const char *path, const Scorer *learner,
                        Error *error);
/* Sets is_seen on the items whose clusters it has learnt from. */
void rival_mark_seen(Arena *arena, const Rival *rival, const TuningJob *job);
/* For a training that goes on from nothing: the shipped weights that can be run here and have not learnt from
 * the held-out items, of this scorer or else of `verifier`; or else `lexical`. For rankings, the shipped
 * ones. */
const Rival *rival_shipped(Arena *arena, const Scorer *learner, const TuningJob *job, Error *error);
/* On the items with a held-out verdict. `lexical` stands in wherever the rival declines an output. */
bool rival_compare(Arena *arena, const Rival *rival, const TuningJob *job, TrainComparison *comparison,
                   Error *error);
/* The text of HELD_OUT_FILE. */
const char *rival_held_out_text(Arena *arena, const TuningJob *job);
