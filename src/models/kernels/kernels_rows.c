/* The kernels that treat each row or number alone: sums, normalisation and activations. */
#include "kernels_context.h"

typedef struct {
    const Vectors *vectors;
    const float *input, *residual;
    float *output;
    size_t width;
    const Norm *norm;
    Activation activation;
} Rows;

static void norm_rows(void *context, size_t first, size_t end) {
    const Rows *rows = context;
    for (size_t at = first * rows->width; at < end * rows->width; at += rows->width)
        rows->vectors->norm(rows->norm, rows->input + at, rows->residual ? rows->residual + at : NULL,
                            rows->output + at);
}

void kernels_norm(Kernels *kernels, const Norm *norm, const float *input, const float *residual, size_t rows,
                  float *output) {
    Rows work = {kernels->vectors, .input = input, .residual = residual, .width = norm->width, .norm = norm};
    work.output = output;
    kernels_each_range(kernels, rows, norm->width, norm_rows, &work);
}

static void add_numbers(void *context, size_t first, size_t end) {
    const Rows *rows = context;
    rows->vectors->add(rows->output + first, rows->input + first, end - first);
}

void kernels_add(Kernels *kernels, float *sums, const float *terms, size_t count) {
    Rows work = {kernels->vectors, .input = terms};
    work.output = sums;
    kernels_each_range(kernels, count, 1, add_numbers, &work);
}

static void activate_numbers(void *context, size_t first, size_t end) {
    const Rows *rows = context;
    rows->vectors->activate(rows->activation, rows->output + first, NULL, end - first, rows->output + first);
}

void kernels_activate(Kernels *kernels, Activation activation, float *values, size_t count) {
    Rows work = {kernels->vectors, .activation = activation};
    work.output = values;
    kernels_each_range(kernels, count, 1, activate_numbers, &work);
}

static void gate_rows(void *context, size_t first, size_t end) {
    const Rows *rows = context;
    for (size_t row = first; row < end; row++) {
        const float *input = rows->input + row * 2 * rows->width;
        rows->vectors->activate(rows->activation, input, input + rows->width, rows->width,
                                rows->output + row * rows->width);
    }
}

void kernels_gate(Kernels *kernels, Activation activation, const float *input, size_t rows, size_t width,
                  float *output) {
    Rows work = {kernels->vectors, .input = input, .width = width, .activation = activation};
    work.output = output;
    kernels_each_range(kernels, rows, width, gate_rows, &work);
}
