/* Turning held-out margins into probabilities, and dealing clusters into folds. */
#pragma once

#include "assay/base/memory.h"

#include <math.h>

static inline double sigmoid(double margin) {
    return 1 / (1 + exp(-margin));
}

/* probability = sigmoid(slope * margin + offset) */
typedef struct {
    double slope, offset;
} Calibration;

/* Platt scaling. `weights` may be NULL. With too little to go on it stays near slope 1 and offset 0. */
Calibration calibration_fit(const float *margins, const float *targets, const float *weights, size_t count);

/* Gives each of `count` items a fold from 0 to fold_count - 1, the same for all of a cluster, so that the
 * folds are of about one size. Cluster numbers need not be consecutive. */
void folds_assign(const size_t *clusters, size_t count, size_t fold_count, uint64_t seed, size_t *folds);
