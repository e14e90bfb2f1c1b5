/* LoRA's thin products, forward and backward. Each sum belongs to one job, so no order of jobs changes it. */
#include "kernels_context.h"

enum { JOB_ROWS = 48, JOB_COLUMNS = 192 };

typedef struct {
    const LoraMap *map;
    const float *input, *gradient, *low;
    float *thin; /* [rows][parts][rank]: `low` going forward, and scale times its gradient going backward */
    float *sums; /* the output going forward, and the input's gradient going backward */
    size_t rows;
} Mapping;

static size_t divide_up(size_t count, size_t size) {
    return (count + size - 1) / size;
}

static void scale_numbers(float *values, size_t count, float scale) {
    for (size_t i = 0; i < count; i++)
        values[i] *= scale;
}

static void apply_rows(void *context, size_t index) {
    const Mapping *work = context;
    const LoraMap *map = work->map;
    const size_t row = index * JOB_ROWS, rows = MIN((size_t)JOB_ROWS, work->rows - row);
    const size_t rank = map->rank, ranks = map->parts * rank, in = map->in, out = map->parts * map->part_out;
    float *low = work->thin + row * ranks;
    kernels_multiply(&(Product){rows, ranks, in, work->input + row * in, map->a, low, in, in, ranks, true});
    scale_numbers(low, rows * ranks, map->scale);
    for (size_t part = 0, at = 0; part < map->parts; part++, at += map->part_out)
        kernels_multiply_add(&(Product){rows, map->part_out, rank, low + part * rank, map->b + at * rank,
                                        work->sums + row * out + at, ranks, rank, out, true});
}

void lora_apply(Kernels *kernels, const LoraMap *map, const float *input, size_t rows, float *low,
                float *output) {
    Mapping work = {map, input, .rows = rows};
    work.thin = low;
    work.sums = output;
    kernels_each(kernels, divide_up(rows, JOB_ROWS), apply_rows, &work);
}

static void apply_rows_backward(void *context, size_t index) {
    const Mapping *work = context;
    const LoraMap *map = work->map;
    const size_t row = index * JOB_ROWS, rows = MIN((size_t)JOB_ROWS, work->rows - row);
    const size_t rank = map->rank, ranks = map->parts * rank, in = map->in, out = map->parts * map->part_out;
    float *thin = work->thin + row * ranks;
    for (size_t part = 0, at = 0; part < map->parts; part++, at += map->part_out)
        kernels_multiply(&(Product){rows, rank, map->part_out, work->gradient + row * out + at,
                                    map->b + at * rank, thin + part * rank, out, rank, ranks, false});
    scale_numbers(thin, rows * ranks, map->scale);
    if (work->sums)
        kernels_multiply_add(
            &(Product){rows, in, ranks, thin, map->a, work->sums + row * in, ranks, in, in, false});
}

static void sum_a_gradient(void *context, size_t index) {
    const Mapping *work = context;
    const LoraMap *map = work->map;
    const size_t ranks = map->parts * map->rank, in = map->in, at = index * JOB_COLUMNS;
    kernels_multiply_add_columns(&(Product){ranks, MIN((size_t)JOB_COLUMNS, in - at), work->rows, work->thin,
                                            work->input + at, map->a_gradient + at, ranks, in, in, false});
}

static void sum_b_gradient(void *context, size_t index) {
    const Mapping *work = context;
    const LoraMap *map = work->map;
    const size_t part = index % map->parts, column = index / map->parts * JOB_COLUMNS;
    const size_t rank = map->rank, at = part * map->part_out + column;
    kernels_multiply_add_columns(&(Product){MIN((size_t)JOB_COLUMNS, map->part_out - column), rank,
                                            work->rows, work->gradient + at, work->low + part * rank,
                                            map->b_gradient + at * rank, map->parts * map->part_out,
                                            map->parts * rank, rank, false});
}

void lora_backward(Kernels *kernels, const LoraMap *map, const float *input, const float *low,
                   const float *gradient, size_t rows, float *input_gradient) {
    float *thin = kernels_reserve(&kernels->shared, rows * map->parts * map->rank * sizeof(float));
    Mapping work = {map, input, gradient, low, thin, NULL, rows};
    work.sums = input_gradient;
    kernels_each(kernels, divide_up(rows, JOB_ROWS), apply_rows_backward, &work);
    kernels_each(kernels, map->parts * divide_up(map->part_out, JOB_COLUMNS), sum_b_gradient, &work);
    kernels_each(kernels, divide_up(map->in, JOB_COLUMNS), sum_a_gradient, &work);
}
