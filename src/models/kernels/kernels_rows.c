/* The kernels that treat each row or number alone: sums, normalisation and activations. */
#include "kernels_context.h"

typedef struct {
    const Vectors *vectors;
    const float *input, *residual, *gradient;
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

static void norm_rows_backward(void *context, size_t first, size_t end) {
    const Rows *rows = context;
    for (size_t at = first * rows->width; at < end * rows->width; at += rows->width)
        rows->vectors->norm_backward(rows->norm, rows->input + at, rows->output + at);
}

void kernels_norm_backward(Kernels *kernels, const Norm *norm, const float *input, size_t rows,
                           float *gradient) {
    Rows work = {kernels->vectors, .input = input, .width = norm->width, .norm = norm};
    work.output = gradient;
    kernels_each_range(kernels, rows, norm->width, norm_rows_backward, &work);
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
    rows->vectors->activate(rows->activation, rows->input + first, NULL, end - first, rows->output + first);
}

void kernels_activate_into(Kernels *kernels, Activation activation, const float *input, size_t count,
                           float *output) {
    Rows work = {kernels->vectors, .input = input, .activation = activation};
    work.output = output;
    kernels_each_range(kernels, count, 1, activate_numbers, &work);
}

void kernels_activate(Kernels *kernels, Activation activation, float *values, size_t count) {
    kernels_activate_into(kernels, activation, values, count, values);
}

static void activate_numbers_backward(void *context, size_t first, size_t end) {
    const Rows *rows = context;
    rows->vectors->activate_backward(rows->activation, rows->input + first, rows->output + first, end - first,
                                     rows->output + first);
}

void kernels_activate_backward(Kernels *kernels, Activation activation, const float *input, size_t count,
                               float *gradient) {
    Rows work = {kernels->vectors, .input = input, .activation = activation};
    work.output = gradient;
    kernels_each_range(kernels, count, 1, activate_numbers_backward, &work);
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

static void gate_rows_backward(void *context, size_t first, size_t end) {
    const Rows *rows = context;
    const size_t width = rows->width;
    for (size_t row = first; row < end; row++) {
        const float *input = rows->input + row * 2 * width, *gradient = rows->gradient + row * width;
        float *output = rows->output + row * 2 * width;
        for (size_t i = 0; i < width; i++)
            output[i] = gradient[i] * input[width + i];
        rows->vectors->activate_backward(rows->activation, input, output, width, output);
        rows->vectors->activate(rows->activation, input, gradient, width, output + width);
    }
}

void kernels_gate_backward(Kernels *kernels, Activation activation, const float *input, const float *gradient,
                           size_t rows, size_t width, float *input_gradient) {
    Rows work = {kernels->vectors, .input = input, .gradient = gradient, .width = width,
                 .activation = activation};
    work.output = input_gradient;
    kernels_each_range(kernels, rows, width, gate_rows_backward, &work);
}
