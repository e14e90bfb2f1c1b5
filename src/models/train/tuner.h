/* A model under training: the loss of a batch of examples, and its gradients. */
#pragma once

#include "heads.h"

typedef struct {
    Arena *arena;
    Transformer *model;
    TuningSettings settings; /* with what a starting adapter dictates */
    const TuningExample *examples;
    size_t count;
    Parameters parameters;
    TunedLayers *layers;
    TunedHeads *heads;
    size_t most_rows;     /* in a pass */
    TokenList *sequences; /* [most_rows] */
    size_t *kept,
        *tokens;       /* [most_rows]: the rows that the losses read, and their places in their examples */
    size_t *members;   /* [most_rows]: the examples of a pass */
    LossInput *losses; /* [most_rows]: one for each of them */
    float *input, *gradient; /* [most_rows][width] */
    float **frozen;          /* [count]: what the frozen layers gave, or NULL */
    size_t frozen_size;
} Tuner;

/* Checks the settings and the examples, which it borrows. It lasts as long as the arena. NULL on failure. */
Tuner *tuner_open(Arena *arena, const char *folder, const TuningExample *examples, size_t count,
                  const TuningSettings *settings, Error *error);

typedef enum { RUN_TRAINING, RUN_VALIDATION } TunerRun;

/* The mean loss of the examples with those indexes, none of which joins a ranking: each brings those that
 * join its own. Training adds the gradients to the parameters'. */
double tuner_run(Tuner *tuner, const size_t *batch, size_t count, TunerRun run);

bool tuning_check(const Transformer *model, const TuningExample *examples, size_t count,
                  const TuningSettings *settings, Error *error);
