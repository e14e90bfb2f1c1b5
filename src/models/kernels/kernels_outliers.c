/* Keeps a few of a map's inputs out of int8. DeBERTa has neurons whose weights and values are hundreds of
 * times the usual, more than mixing can spread, and they would set the step for all the others. */
#include "kernels_outliers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An outlier's share of the outputs' squares is at least this many times the median input's. */
static const float LEAST_RATIO = 6;

static int compare_floats(const void *left, const void *right) {
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* shares [in], which come as zeros. `row` [in] is scratch. */
static void measure_inputs(const Kernels *kernels, const LinearSource *source, float *row, float *shares) {
    for (size_t output = 0; output < source->out; output++) {
        kernels_widen(source_row(source, output), source->type, source->in, row);
        kernels->vectors->add_squares(shares, row, source->in);
    }
    for (size_t i = 0; i < source->in; i++) {
        const float gain = source->input_gains ? source->input_gains[i] : 1;
        shares[i] = fminf(shares[i] * gain * gain, INFINITY); /* NaN would not sort */
    }
}

Outliers outliers_find(const Kernels *kernels, const LinearSource *source) {
    const size_t in = source->in;
    Outliers outliers = {0};
    if (in <= MOST_OUTLIERS)
        return outliers;
    float *shares = memory_new(2 * in, sizeof *shares), *sorted = shares + in;
    measure_inputs(kernels, source, sorted, shares);
    memcpy(sorted, shares, in * sizeof *sorted);
    list_sort(sorted, in, sizeof *sorted, compare_floats);
    const float limit = MAX(LEAST_RATIO * sorted[in / 2], sorted[in - 1 - MOST_OUTLIERS]);
    for (size_t i = 0; i < in && outliers.count < MOST_OUTLIERS; i++)
        if (shares[i] > limit)
            outliers.inputs[outliers.count++] = i;
    free(shares);
    outliers.weights = memory_new(outliers.count * source->out, sizeof *outliers.weights);
    return outliers;
}

void outliers_mix(const Vectors *vectors, const Outliers *outliers, const float *values, size_t in,
                  float *mixed) {
    if (outliers->count) {
        values = memmove(mixed, values, in * sizeof *mixed);
        for (size_t i = 0; i < outliers->count; i++)
            mixed[outliers->inputs[i]] = 0;
    }
    vectors->mix(values, in, mixed);
}

void outliers_split(const Vectors *vectors, const Outliers *outliers, const LinearSource *source,
                    size_t output, float *mixed) {
    kernels_widen(source_row(source, output), source->type, source->in, mixed);
    for (size_t i = 0; i < outliers->count; i++)
        outliers->weights[i * source->out + output] = mixed[outliers->inputs[i]];
    outliers_mix(vectors, outliers, mixed, source->in, mixed);
}

typedef struct {
    const Vectors *vectors;
    const Outliers *outliers;
    const float *input;
    size_t in, out;
    float *output;
} Adding;

static void add_rows(void *context, size_t first, size_t end) {
    const Adding *work = context;
    const Outliers *outliers = work->outliers;
    for (size_t row = first; row < end; row++)
        for (size_t i = 0; i < outliers->count; i++)
            work->vectors->add_multiple(work->output + row * work->out, outliers->weights + i * work->out,
                                        work->input[row * work->in + outliers->inputs[i]], work->out);
}

void outliers_add(Kernels *kernels, const Outliers *outliers, const float *input, size_t rows, size_t in,
                  size_t out, float *output) {
    Adding work = {kernels->vectors, outliers, input, in, out, NULL};
    work.output = output;
    if (outliers->count)
        kernels_each_range(kernels, rows, out, add_rows, &work);
}
