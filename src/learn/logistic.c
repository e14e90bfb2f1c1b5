/* Fits a logistic regression by Newton's method, halving a step that does not lower the loss. */
#include "assay/learn/logistic.h"

#include "assay/learn/calibrate.h"

#include <string.h>

enum { MOST_STEPS = 40, MOST_HALVINGS = 20 };
#define LEAST_GAIN 1e-6

double logistic_margin(const double *weights, const float *values, size_t count) {
    double margin = weights[count];
    for (size_t i = 0; i < count; i++)
        margin += weights[i] * values[i];
    return margin;
}

static double loss_of(const Samples *samples, const double *prior, double penalty, const double *weights) {
    const size_t width = samples->feature_count;
    double loss = 0;
    for (size_t i = 0; i <= width; i++)
        loss += penalty / 2 * (weights[i] - prior[i]) * (weights[i] - prior[i]);
    for (size_t row = 0; row < samples->row_count; row++) {
        const double margin = logistic_margin(weights, samples->values + row * width, width);
        loss += (samples->weights ? samples->weights[row] : 1) *
                (MAX(margin, 0) + log1p(exp(-fabs(margin))) - samples->targets[row] * margin);
    }
    return loss;
}

/* Solves by elimination, which needs no pivots as the matrix is positive definite. Only its upper triangle
 * is read. The answer takes the place of `right`. */
static void solve(double *matrix, double *right, size_t size) {
    for (size_t i = 0; i < size; i++)
        for (size_t k = i + 1; k < size; k++) {
            const double factor = matrix[i * size + k] / matrix[i * size + i];
            for (size_t j = k; j < size; j++)
                matrix[k * size + j] -= factor * matrix[i * size + j];
            right[k] -= factor * right[i];
        }
    for (size_t i = size; i-- > 0;) {
        for (size_t k = i + 1; k < size; k++)
            right[i] -= matrix[i * size + k] * right[k];
        right[i] /= matrix[i * size + i];
    }
}

static double *find_step(Arena *arena, const Samples *samples, const double *prior, double penalty,
                         const double *weights) {
    const size_t width = samples->feature_count, size = width + 1;
    double *curvature = ARENA_NEW(arena, double, size *size), *slope = ARENA_NEW(arena, double, size),
           *inputs = ARENA_NEW(arena, double, size);
    for (size_t i = 0; i < size; i++) {
        curvature[i * size + i] = penalty;
        slope[i] = penalty * (weights[i] - prior[i]);
    }
    inputs[width] = 1;
    for (size_t row = 0; row < samples->row_count; row++) {
        const float *values = samples->values + row * width;
        const double weight = samples->weights ? samples->weights[row] : 1,
                     chance = sigmoid(logistic_margin(weights, values, width));
        for (size_t i = 0; i < width; i++)
            inputs[i] = values[i];
        for (size_t i = 0; weight > 0 && i < size; i++) {
            slope[i] += weight * (chance - samples->targets[row]) * inputs[i];
            const double bend = weight * chance * (1 - chance) * inputs[i];
            for (size_t k = i; k < size; k++)
                curvature[i * size + k] += bend * inputs[k];
        }
    }
    solve(curvature, slope, size);
    return slope;
}

void logistic_fit(const Samples *samples, const double *prior, double penalty, double *weights) {
    Arena arena = {0};
    const size_t size = samples->feature_count + 1;
    double *trial = ARENA_NEW(&arena, double, size);
    memcpy(weights, prior, size * sizeof *weights);
    double loss = loss_of(samples, prior, penalty, weights), gain = INFINITY;
    for (size_t round = 0; round < MOST_STEPS && gain > LEAST_GAIN * loss; round++) {
        const double *step = find_step(&arena, samples, prior, penalty, weights);
        gain = 0;
        for (int halvings = 0; halvings < MOST_HALVINGS && !(gain > 0); halvings++) {
            for (size_t i = 0; i < size; i++)
                trial[i] = weights[i] - ldexp(step[i], -halvings);
            gain = loss - loss_of(samples, prior, penalty, trial);
        }
        if (gain > 0) {
            memcpy(weights, trial, size * sizeof *weights);
            loss -= gain;
        }
    }
    arena_free(&arena);
}
