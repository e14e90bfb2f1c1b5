/* Dot products and lengths. */
#include "assay/learn/vector.h"

#include <math.h>

enum { LANES = 8 };

float vector_dot(const float *a, const float *b, size_t count) {
    /* Separate sums let the compiler use vectors without reordering anything. */
    float sums[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

float vector_normalize(float *vector, size_t count) {
    const float length = sqrtf(vector_dot(vector, vector, count)), factor = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < count; i++)
        vector[i] *= factor;
    return length;
}
