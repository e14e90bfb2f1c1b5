/* The steps of `assay train STUDY masked`. */
#pragma once

#include "assay/scorers/tuned_steps.h"
#include "masked.h"

typedef struct {
    Arena *arena;
    const Scorer *scorer;
    TuningJob *job;
    Masked masked;
    TrainingSets sets;
} MaskedTraining;

/* examples.c: draws the passes to learn from. The model needs only its tokenizer. */
bool masked_draw(const MaskedTraining *training, TuningExamples *examples, Error *error);
/* threshold.c: scores the validation outputs, gives them their held-out verdicts, and fits the threshold. */
bool masked_validate(const MaskedTraining *training, double *threshold, Error *error);
/* train.c */
bool masked_tune(Arena *arena, const Scorer *scorer, TuningJob *job, Error *error);
