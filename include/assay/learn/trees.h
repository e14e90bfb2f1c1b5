/* Gradient-boosted trees for a yes-or-no question. The same rows and seed give the same trees anywhere. */
#pragma once

#include "assay/base/json.h"

typedef struct {
    const float *values;  /* [row][feature]. NAN is allowed, and counts as less than any number */
    const float *targets; /* [row], from 0 to 1 */
    const float *weights; /* [row], or NULL for all 1. A row with weight 0 is left out, as a fold's is */
    size_t row_count, feature_count;
} Samples;

typedef struct {
    int tree_count, depth; /* depth is at most 8 */
    double rate;
    double smoothing; /* added to each leaf's curvature: the L2 penalty */
    int least_leaf_rows;
    double row_share, feature_share; /* drawn anew for each tree; 0 means all */
    const int8_t *directions; /* [feature]: 1 or -1 where the answer may only rise or fall with it; or NULL */
    uint64_t seed;
} TreeSettings;

typedef struct Trees Trees;

/* The trees live in the arena. It touches nothing else, so several fits may run in threads of their own.
 * After Ctrl-C it returns early, with trees that the caller must not keep. */
const Trees *trees_fit(Arena *arena, const Samples *samples, const TreeSettings *settings);
/* The log-odds of yes for `count` rows: values [count][feature] give margins [count]. */
void trees_predict(const Trees *trees, const float *values, size_t count, float *margins);

/* A new tree of JSON that no arena owns yet. Reading it back gives exactly the same predictions. */
cJSON *trees_to_json(const Trees *trees);
/* Checks every index against feature_count, since weights may come from anyone. NULL on failure. */
const Trees *trees_from_json(Arena *arena, const cJSON *json, size_t feature_count, Error *error);
