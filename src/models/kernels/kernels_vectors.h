/* The loops over one row of numbers, of which there is a set for each instruction set. */
#pragma once

#include "kernels.h"

enum { MIXED_TOGETHER = 64 };

typedef struct {
    float low, high;
} Extent;

typedef struct {
    const char *name;
    bool (*is_supported)(void);
    void (*widen)(const void *halves, NumberType type, size_t count, float *floats);
    void (*add)(float *sums, const float *terms, size_t count);
    void (*add_multiple)(float *sums, const float *terms, float factor, size_t count);
    void (*add_squares)(float *sums, const float *terms, size_t count);
    void (*norm)(const Norm *norm, const float *input, const float *residual, float *output);
    /* output = activation(input) * factors, which may be NULL. `output` may be `input`. */
    void (*activate)(Activation activation, const float *input, const float *factors, size_t count,
                     float *output);
    /* first = first * cosines - second * sines, and second = second * cosines + first * sines */
    void (*rotate)(float *first, float *second, const float *cosines, const float *sines, size_t count);
    /* In place, of scale * scores, for a positive scale. */
    void (*softmax)(float *scores, size_t count, float scale);
    /* log(sum(exp(values))), of one value or more. */
    double (*log_total)(const float *values, size_t count);
    /* The orthonormal Hadamard transform of each whole run of MIXED_TOGETHER values; the rest are copied.
     * `mixed` may be `values`. */
    void (*mix)(const float *values, size_t count, float *mixed);
    /* The least range that holds zero and the values. */
    Extent (*extent)(const float *values, size_t count);
    /* bytes = the low bytes of round(values * factor) + zero. Returns the sum, less the zeros. */
    int32_t (*quantize)(const float *values, size_t count, float factor, int32_t zero, void *bytes);
    /* `row` comes holding int32 sums, and becomes (sums - zero * totals) * step * steps + bias. */
    void (*dequantize)(float *row, size_t count, int32_t zero, float step, const int32_t *totals,
                       const float *steps, const float *bias);
    /* output = the activation's slope at input, times factors. `output` may be `factors`. */
    void (*activate_backward)(Activation activation, const float *input, const float *factors, size_t count,
                              float *output);
    /* These turn the gradient of an output into that of the input, in place. */
    void (*norm_backward)(const Norm *norm, const float *input, float *gradient);
    void (*softmax_backward)(const float *weights, size_t count, float scale, float *gradient);
} Vectors;

extern const Vectors vectors_plain;
#ifdef __x86_64__
extern const Vectors vectors_avx2, vectors_avx512;
#endif
