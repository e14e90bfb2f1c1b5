/* The file from which an interrupted training goes on. */
#pragma once

#include "assay/base/hash.h"
#include "tuner.h"

/* With the parameters and the best values, all that the rest of a training depends on. */
typedef struct {
    uint64_t step;           /* how many have been taken */
    uint64_t validated_step; /* of the latest validation, or UINT64_MAX */
    uint64_t best_step, validations_since_best;
    double best_loss, validation_loss; /* NaN before the first validation */
    double training_loss;
} TuningState;

typedef struct {
    const char *path;
    Uid identity;
    TuningState *state;
    Parameters *parameters;
    float *best; /* in the parameters' layout */
} ResumeFile;

/* Of the model, the examples, the settings and the starting values, so it must come before the first step. */
Uid resume_identity(const Tuner *tuner);
/* Replaces the file in one move. */
bool resume_write(const ResumeFile *file, Error *error);
/* Changes nothing if there is no file, and only warns if it is damaged or another training's. Fails if it is
 * some other kind of file, which must not be written over. */
bool resume_read(const ResumeFile *file, const Progress *progress, Error *error);
