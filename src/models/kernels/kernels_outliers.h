/* The inputs of an int8 map that are multiplied in float. */
#pragma once

#include "kernels_context.h"

enum { MOST_OUTLIERS = 8 };

typedef struct {
    size_t count, inputs[MOST_OUTLIERS];
    float *weights; /* [count][out], filled by outliers_split and released with free() */
} Outliers;

static inline const void *source_row(const LinearSource *source, size_t row) {
    return (const char *)source->weight + row * source->in * (source->type == NUMBER_F32 ? 4 : 2);
}

Outliers outliers_find(const Kernels *kernels, const LinearSource *source);
/* What int8 takes of values [in]: they are mixed, with zeros for the outliers. `mixed` may be `values`. This
 * and the next are for jobs. */
void outliers_mix(const Vectors *vectors, const Outliers *outliers, const float *values, size_t in,
                  float *mixed);
/* The same for one output's weights, of which it keeps the outliers'. */
void outliers_split(const Vectors *vectors, const Outliers *outliers, const LinearSource *source,
                    size_t output, float *mixed);
/* Adds their part of the product of input [rows][in] to output [rows][out]. */
void outliers_add(Kernels *kernels, const Outliers *outliers, const float *input, size_t rows, size_t in,
                  size_t out, float *output);
