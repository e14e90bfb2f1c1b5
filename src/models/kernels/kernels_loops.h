/* The loops of kernels_vectors.h, written once in the compiler's vector types. The file that includes this
 * makes a table with LOOPS. It first defines LANES, TARGET, Floats, multiply_add, larger, smaller, narrow
 * (the low byte of each lane) and mix_lanes (the Hadamard transform of one vector, unscaled). */
#pragma once

#include "kernels_vectors.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline)) TARGET
/* `left` counts the numbers from `i` to the end. */
#define EACH_VECTOR(count) for (size_t i = 0, end = (count), left = end; i < end; i += LANES, left -= LANES)

typedef int32_t Ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t Bits __attribute__((vector_size(4 * LANES)));
typedef uint16_t Halves __attribute__((vector_size(2 * LANES)));

/* Adding this leaves a small number's nearest integer in the low bits. */
static const float ROUNDER = 0x1.8p23F;

INLINE Floats all(float value) {
    return value - (Floats){0};
}

/* The lanes past the end hold `padding`. */
INLINE Floats load_padded(const void *values, size_t left, float padding) {
    if (__builtin_expect(left < LANES, 0)) {
        Floats part = all(padding);
        memcpy(&part, values, left * sizeof(float));
        return part;
    }
    Floats whole;
    memcpy(&whole, values, sizeof whole);
    return whole;
}

INLINE Floats load(const void *values, size_t left) {
    return load_padded(values, left, 0);
}

INLINE void store(float *values, size_t left, Floats vector) {
    if (__builtin_expect(left < LANES, 0)) {
        const Floats part = vector;
        memcpy(values, &part, left * sizeof(float));
    } else {
        memcpy(values, &vector, sizeof vector);
    }
}

/* The first row of a Hadamard matrix is all ones. */
INLINE float sum_of(Floats vector) {
    return mix_lanes(vector)[0];
}

INLINE float largest_of(Floats vector) {
    float largest = vector[0];
    for (int lane = 1; lane < LANES; lane++)
        largest = MAX(largest, vector[lane]);
    return largest;
}

INLINE Floats magnitude(Floats x) {
    return (Floats)((Bits)x & 0x7fffffffU);
}

/* 2^n times Taylor's series of the rest. The clamp keeps what is made of the result clear of subnormal
 * numbers, which some processors are a hundred times slower on. */
INLINE Floats exponential(Floats x) {
    x = smaller(all(60), larger(all(-60), x));
    const Floats rounded = multiply_add(x, all((float)M_LOG2E), all(ROUNDER));
    const Floats n = rounded - ROUNDER;
    const Floats rest =
        multiply_add(n, all((float)(0x1.63p-1 - M_LN2)), multiply_add(n, all(-0x1.63p-1F), x));
    Floats series = multiply_add(all(1.F / 720), rest, all(1.F / 120));
    series = multiply_add(series, rest, all(1.F / 24));
    series = multiply_add(series, rest, all(1.F / 6));
    series = multiply_add(series, rest, all(1.F / 2));
    series = multiply_add(series, rest, all(1));
    series = multiply_add(series, rest, all(1));
    return series * (Floats)(((Bits)rounded + 127) << 23);
}

/* The normal distribution's tail is formula 7.1.26 of Abramowitz and Stegun, good to 1e-7. */
INLINE Floats tail_variable(Floats x) {
    return 1 / multiply_add(magnitude(x), all((float)(0.3275911 * M_SQRT1_2)), all(1));
}

INLINE Floats tail_series(Floats t) {
    Floats series = multiply_add(all(1.061405429F / 2), t, all(-1.453152027F / 2));
    series = multiply_add(series, t, all(1.421413741F / 2));
    series = multiply_add(series, t, all(-0.284496736F / 2));
    return multiply_add(series, t, all(0.254829592F / 2));
}

INLINE Floats gelu(Floats x) {
    const Floats t = tail_variable(x);
    return larger(all(0), x) - magnitude(x) * tail_series(t) * t * exponential(x * x * -0.5F);
}

INLINE Floats relu_slope(Floats x) {
    return (Floats)((Bits)(x > 0) & (Bits)all(1));
}

INLINE Floats gelu_slope(Floats x) {
    const Floats t = tail_variable(x), bell = exponential(x * x * -0.5F), step = relu_slope(x);
    return step + bell * ((1 - 2 * step) * tail_series(t) * t + x * (float)(M_2_SQRTPI * M_SQRT1_2 / 2));
}

/* (1 + tanh(y)) / 2 is the logistic function of 2y. */
INLINE Floats gelu_tanh(Floats x) {
    const Floats cubic = x * multiply_add(x * x, all(0.044715F), all(1));
    return x / (1 + exponential(cubic * (float)(-M_2_SQRTPI * M_SQRT2)));
}

INLINE Floats gelu_tanh_slope(Floats x) {
    const float factor = (float)(M_2_SQRTPI * M_SQRT2);
    const Floats logistic = 1 / (1 + exponential(x * multiply_add(x * x, all(0.044715F), all(1)) * -factor));
    return logistic * (1 + x * (1 - logistic) * factor * multiply_add(x * x, all(3 * 0.044715F), all(1)));
}

INLINE Floats relu(Floats x) {
    return larger(all(0), x);
}

INLINE Floats silu(Floats x) {
    return x / (1 + exponential(-x));
}

INLINE Floats silu_slope(Floats x) {
    const Floats logistic = 1 / (1 + exponential(-x));
    return logistic * (1 + x * (1 - logistic));
}

#define ACTIVATE(function)                                                                                   \
    EACH_VECTOR(count) {                                                                                     \
        const Floats value = function(load(input + i, left));                                                \
        store(output + i, left, factors ? value * load(factors + i, left) : value);                          \
    }

static TARGET void activate(Activation activation, const float *input, const float *factors, size_t count,
                            float *output) {
    if (activation == ACTIVATION_GELU) {
        ACTIVATE(gelu)
    } else if (activation == ACTIVATION_GELU_TANH) {
        ACTIVATE(gelu_tanh)
    } else if (activation == ACTIVATION_RELU) {
        ACTIVATE(relu)
    } else {
        ACTIVATE(silu)
    }
}

static TARGET void activate_backward(Activation activation, const float *input, const float *factors,
                                     size_t count, float *output) {
    if (activation == ACTIVATION_GELU) {
        ACTIVATE(gelu_slope)
    } else if (activation == ACTIVATION_GELU_TANH) {
        ACTIVATE(gelu_tanh_slope)
    } else if (activation == ACTIVATION_RELU) {
        ACTIVATE(relu_slope)
    } else {
        ACTIVATE(silu_slope)
    }
}

/* The product moves the exponent's bias, and makes subnormal halves normal on the way. */
INLINE Floats from_f16(Bits bits) {
    const Floats size = (Floats)((bits & 0x7fffU) << 13) * 0x1p112F;
    const Bits special = (Bits)(size >= 0x1p16F) & 0x7f800000U;
    return (Floats)((Bits)size | special | (bits & 0x8000U) << 16);
}

static TARGET void widen(const void *halves, NumberType type, size_t count, float *floats) {
    EACH_VECTOR(count) {
        Halves some = {0};
        if (left < LANES)
            memcpy(&some, (const char *)halves + 2 * i, 2 * left);
        else
            memcpy(&some, (const char *)halves + 2 * i, sizeof some);
        const Bits bits = __builtin_convertvector(some, Bits);
        store(floats + i, left, type == NUMBER_F16 ? from_f16(bits) : (Floats)(bits << 16));
    }
}

static TARGET void add(float *sums, const float *terms, size_t count) {
    EACH_VECTOR(count) {
        store(sums + i, left, load(sums + i, left) + load(terms + i, left));
    }
}

static TARGET void add_multiple(float *sums, const float *terms, float factor, size_t count) {
    EACH_VECTOR(count) {
        store(sums + i, left, multiply_add(load(terms + i, left), all(factor), load(sums + i, left)));
    }
}

static TARGET void add_squares(float *sums, const float *terms, size_t count) {
    EACH_VECTOR(count) {
        const Floats term = load(terms + i, left);
        store(sums + i, left, multiply_add(term, term, load(sums + i, left)));
    }
}

static TARGET void normalize(const Norm *norm, const float *input, const float *residual, float *output) {
    const float *weight = norm->weight, *bias = norm->bias;
    Floats sums = {0}, squares = {0};
    EACH_VECTOR(norm->width) {
        const Floats value =
            residual ? load(input + i, left) + load(residual + i, left) : load(input + i, left);
        store(output + i, left, value);
        sums += value;
    }
    const float mean = norm->is_rms ? 0 : sum_of(sums) / (float)norm->width;
    EACH_VECTOR(norm->width) {
        const Floats deviation = load_padded(output + i, left, mean) - mean;
        squares = multiply_add(deviation, deviation, squares);
    }
    const float factor = 1 / sqrtf(sum_of(squares) / (float)norm->width + norm->epsilon);
    EACH_VECTOR(norm->width) {
        const Floats value = (load(output + i, left) - mean) * factor * load(weight + i, left);
        store(output + i, left, bias ? value + load(bias + i, left) : value);
    }
}

static TARGET void normalize_backward(const Norm *norm, const float *input, float *gradient) {
    const float width = (float)norm->width;
    Floats sums = {0}, squares = {0}, pulls = {0}, stretches = {0};
    EACH_VECTOR(norm->width) {
        sums += load(input + i, left);
    }
    const float mean = sum_of(sums) / width;
    EACH_VECTOR(norm->width) {
        const Floats deviation = load_padded(input + i, left, mean) - mean;
        const Floats pull = load(gradient + i, left) * load(norm->weight + i, left);
        squares = multiply_add(deviation, deviation, squares);
        stretches = multiply_add(pull, deviation, stretches);
        pulls += pull;
    }
    const float variance = sum_of(squares) / width + norm->epsilon, factor = 1 / sqrtf(variance);
    const float shift = sum_of(pulls) / width, stretch = sum_of(stretches) / width / variance;
    EACH_VECTOR(norm->width) {
        const Floats pull = load(gradient + i, left) * load(norm->weight + i, left);
        store(gradient + i, left, (pull - shift - (load(input + i, left) - mean) * stretch) * factor);
    }
}

static TARGET void rotate(float *first, float *second, const float *cosines, const float *sines,
                          size_t count) {
    EACH_VECTOR(count) {
        const Floats x = load(first + i, left), y = load(second + i, left);
        const Floats cosine = load(cosines + i, left), sine = load(sines + i, left);
        store(first + i, left, x * cosine - y * sine);
        store(second + i, left, y * cosine + x * sine);
    }
}

INLINE float highest(const float *values, size_t count) {
    Floats highs = all(-INFINITY);
    EACH_VECTOR(count) {
        highs = larger(highs, load_padded(values + i, left, -INFINITY));
    }
    return largest_of(highs);
}

static TARGET double log_total(const float *values, size_t count) {
    const float high = highest(values, count);
    Floats sums = {0};
    EACH_VECTOR(count) {
        sums += exponential(load_padded(values + i, left, -INFINITY) - high);
    }
    return high + log((double)sum_of(sums));
}

static TARGET void softmax(float *scores, size_t count, float scale) {
    const float high = highest(scores, count);
    Floats sums = {0};
    EACH_VECTOR(count) {
        const Floats weight = exponential((load_padded(scores + i, left, -INFINITY) - high) * scale);
        store(scores + i, left, weight);
        sums += weight;
    }
    const float factor = 1 / sum_of(sums);
    EACH_VECTOR(count) {
        store(scores + i, left, load(scores + i, left) * factor);
    }
}

static TARGET void softmax_backward(const float *weights, size_t count, float scale, float *gradient) {
    Floats sums = {0};
    EACH_VECTOR(count) {
        sums = multiply_add(load(weights + i, left), load(gradient + i, left), sums);
    }
    const float mean = sum_of(sums);
    EACH_VECTOR(count) {
        store(gradient + i, left, load(weights + i, left) * (load(gradient + i, left) - mean) * scale);
    }
}

static TARGET void mix(const float *values, size_t count, float *mixed) {
    enum { PARTS = MIXED_TOGETHER / LANES };
    size_t at = 0;
    for (; at + MIXED_TOGETHER <= count; at += MIXED_TOGETHER) {
        Floats parts[PARTS];
#pragma GCC unroll 16
        for (size_t i = 0; i < PARTS; i++)
            parts[i] = mix_lanes(load(values + at + i * LANES, LANES));
#pragma GCC unroll 16
        for (int stage = 0; stage < __builtin_ctz(PARTS); stage++) {
            const size_t gap = (size_t)1 << stage;
#pragma GCC unroll 16
            for (size_t i = 0; i < PARTS; i++) {
                if (i & gap)
                    continue;
                const Floats difference = parts[i] - parts[i | gap];
                parts[i] += parts[i | gap];
                parts[i | gap] = difference;
            }
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < PARTS; i++)
            store(mixed + at + i * LANES, LANES, parts[i] * (1 / sqrtf(MIXED_TOGETHER)));
    }
    if (at < count)
        memmove(mixed + at, values + at, (count - at) * sizeof *mixed);
}

static TARGET Extent extent(const float *values, size_t count) {
    Floats lows = {0}, highs = {0};
    EACH_VECTOR(count) {
        const Floats value = load(values + i, left);
        lows = smaller(lows, value);
        highs = larger(highs, value);
    }
    return (Extent){-largest_of(-lows), largest_of(highs)};
}

static TARGET int32_t quantize(const float *values, size_t count, float factor, int32_t zero, void *bytes) {
    Bits sums = {0};
    EACH_VECTOR(count) {
        const Bits whole = (Bits)(load(values + i, left) * factor + ROUNDER) - (Bits)all(ROUNDER);
        uint8_t some[LANES];
        narrow((Floats)(whole + (uint32_t)zero), some);
        if (left < LANES)
            memcpy((char *)bytes + i, some, left);
        else
            memcpy((char *)bytes + i, some, LANES);
        sums += whole;
    }
    uint32_t sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return (int32_t)sum;
}

static TARGET void dequantize(float *row, size_t count, int32_t zero, float step, const int32_t *totals,
                              const float *steps, const float *bias) {
    EACH_VECTOR(count) {
        const Ints sums = (Ints)((Bits)load(row + i, left) - (Bits)load(totals + i, left) * (uint32_t)zero);
        const Floats value = __builtin_convertvector(sums, Floats) * step * load(steps + i, left);
        store(row + i, left, bias ? value + load(bias + i, left) : value);
    }
}

#define LOOPS                                                                                                \
    widen, add, add_multiple, add_squares, normalize, activate, rotate, softmax, log_total, mix, extent,     \
        quantize, dequantize, activate_backward, normalize_backward, softmax_backward
