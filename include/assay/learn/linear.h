/* Logistic regression on the same samples as trees take. Its smooth margins make up for their steps. */
#pragma once

#include "assay/learn/trees.h"

typedef struct LinearModel LinearModel;

/* Features are standardised and cut off at three deviations, and NAN counts as the mean. `penalty` is the L2
 * penalty for each row. A row's weight only says whether it is left out. The model lives in the arena. */
const LinearModel *linear_fit(Arena *arena, const Samples *samples, double penalty, uint64_t seed);
/* The log-odds of yes for one row: values [feature]. */
float linear_predict(const LinearModel *model, const float *values);

/* A new tree of JSON that no arena owns yet. Reading it back gives exactly the same predictions. */
cJSON *linear_to_json(const LinearModel *model);
/* NULL unless it is whole and has that many features. */
const LinearModel *linear_from_json(Arena *arena, const cJSON *json, size_t feature_count);
