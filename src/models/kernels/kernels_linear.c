/* A layer's matrix product, in float or in int8. In int8 each output's weights have a step of their own, and
 * each row of input gets a step and a zero when it comes, so that no row affects another.
 *
 * Trained models have a few channels that are far larger than the rest, and would leave the rest only a few
 * steps. So weights and inputs are both turned by a Hadamard matrix first, which spreads each channel over
 * its neighbours and, being orthonormal, leaves their products as they were. */
#include "kernels_packed.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_TILE_ROWS = 16, MOST_TILE_ROWS = 512, LEAST_TILE_COLUMNS = 96, TILE_COLUMN_UNIT = 48 };

struct Linear {
    size_t out, in;
    float *bias;          /* [out], or NULL */
    const float *weight;  /* [out][in], in float */
    float *widened;       /* the weight, unless it is borrowed */
    int8_t *bytes;        /* [out][in], in int8 */
    float *steps;         /* [out]: what 1 stands for in `bytes` */
    int32_t *totals;      /* [out]: the sums of `bytes` */
    PackedWeight *packed; /* in place of those three */
    Outliers outliers;
};

static void probe_saturation(void *context, size_t index) {
    (void)index;
    enum { SIZE = 32 };
    uint8_t left[SIZE * SIZE];
    int8_t right[SIZE * SIZE];
    int32_t sums[SIZE * SIZE];
    memset(left, UINT8_MAX, sizeof left);
    memset(right, INT8_MAX, sizeof right);
    kernels_multiply_bytes(&(Product){SIZE, SIZE, SIZE, left, right, sums, SIZE, SIZE, SIZE, true});
    /* Without VNNI, pairs of products are added in 16 bits, which hold 2 * 255 * 63. */
    Kernels *kernels = context;
    kernels->largest_weight = sums[0] == SIZE * UINT8_MAX * INT8_MAX ? INT8_MAX : 63;
#ifdef __x86_64__
    kernels->is_packing = kernels->largest_weight < INT8_MAX && kernels->vectors == &vectors_avx2;
#endif
}

typedef struct {
    Kernels *kernels;
    const LinearSource *source;
    Linear *linear;
} Preparing;

static void widen_weights(void *context, size_t first, size_t end) {
    const Preparing *work = context;
    const size_t in = work->source->in;
    kernels_widen(source_row(work->source, first), work->source->type, (end - first) * in,
                  work->linear->widened + first * in);
}

static void quantize_weights(void *context, size_t first, size_t end) {
    const Preparing *work = context;
    const Vectors *vectors = work->kernels->vectors;
    Linear *linear = work->linear;
    float *row = kernels_reserve_own(work->kernels, linear->in * sizeof *row);
    for (size_t i = first; i < end; i++) {
        outliers_split(vectors, &linear->outliers, work->source, i, row);
        const Extent range = vectors->extent(row, linear->in);
        linear->steps[i] = MAX(MAX(-range.low, range.high) / (float)work->kernels->largest_weight, FLT_MIN);
        linear->totals[i] =
            vectors->quantize(row, linear->in, 1 / linear->steps[i], 0, linear->bytes + i * linear->in);
    }
}

typedef struct {
    Kernels *kernels;
    const float *up, *down;
    size_t rank, in;
    float *weight;
} Merging;

static void merge_rows(void *context, size_t first, size_t end) {
    const Merging *work = context;
    const size_t rows = end - first, rank = work->rank, in = work->in;
    float *change = kernels_reserve_own(work->kernels, rows * in * sizeof *change);
    kernels_multiply(
        &(Product){rows, in, rank, work->up + first * rank, work->down, change, rank, in, in, false});
    work->kernels->vectors->add(work->weight + first * in, change, rows * in);
}

void kernels_add_low_rank(Kernels *kernels, const float *up, const float *down, size_t out, size_t rank,
                          size_t in, float *weight) {
    Merging work = {kernels, up, down, rank, in, NULL};
    work.weight = weight;
    kernels_each_range(kernels, out, in, merge_rows, &work);
}

Linear *linear_new(Kernels *kernels, LinearSource source) {
    Linear *linear = memory_new(1, sizeof *linear);
    linear->out = source.out;
    linear->in = source.in;
    if (source.bias) {
        linear->bias = memory_new(source.out, sizeof(float));
        memcpy(linear->bias, source.bias, source.out * sizeof(float));
    }
    Preparing work = {kernels, &source, linear};
    if (source.is_int8) {
        if (!kernels->largest_weight)
            kernels_each(kernels, 1, probe_saturation, kernels);
        if (source.spares_outliers)
            linear->outliers = outliers_find(kernels, &source);
#ifdef __x86_64__
        if (kernels->is_packing && packed_suits(source.in)) {
            linear->packed = packed_new(kernels, &source, &linear->outliers);
            return linear;
        }
#endif
        linear->bytes = kernels_allocate(source.out * source.in);
        linear->steps = memory_new(source.out, sizeof *linear->steps);
        linear->totals = memory_new(source.out, sizeof *linear->totals);
        kernels_each_range(kernels, source.out, source.in, quantize_weights, &work);
    } else if (source.type == NUMBER_F32 && (uintptr_t)source.weight % sizeof(float) == 0) {
        linear->weight = source.weight;
    } else {
        linear->weight = linear->widened = kernels_allocate(source.out * source.in * sizeof(float));
        kernels_each_range(kernels, source.out, source.in, widen_weights, &work);
    }
    return linear;
}

bool linear_is_borrowing(const Linear *linear) {
    return linear->weight && !linear->widened;
}

void linear_free(Linear *linear) {
    if (!linear)
        return;
    free(linear->bias);
    free(linear->widened);
    free(linear->bytes);
    free(linear->packed);
    free(linear->outliers.weights);
    free(linear->steps);
    free(linear->totals);
    free(linear);
}

/* A number of a row is (its byte - zero) * step. */
typedef struct {
    float step;
    int32_t zero;
} RowScale;

typedef struct {
    Kernels *kernels;
    const Vectors *vectors;
    const Linear *linear;
    const float *input; /* [rows][in] */
    float *output;      /* [rows][out] */
    RowScale *scales;   /* [rows], in int8 */
    uint8_t *bytes;     /* [rows][in], in int8 */
    size_t rows, tile_rows, tile_columns, tiles_across;
} Applying;

static void quantize_rows(void *context, size_t first, size_t end) {
    const Applying *work = context;
    const size_t in = work->linear->in;
    float *row = kernels_reserve_own(work->kernels, in * sizeof *row);
    for (size_t i = first; i < end; i++) {
        outliers_mix(work->vectors, &work->linear->outliers, work->input + i * in, in, row);
        const Extent range = work->vectors->extent(row, in);
        /* One step is spare, since both ends may be rounded outwards. */
        const float step = MAX((range.high - range.low) / (UINT8_MAX - 1), FLT_MIN), factor = 1 / step;
        work->scales[i] = (RowScale){step, (int32_t)lrintf(-range.low * factor)};
        work->vectors->quantize(row, in, factor, work->scales[i].zero, work->bytes + i * in);
    }
}

static void apply_tile(void *context, size_t index) {
    const Applying *work = context;
    const Linear *linear = work->linear;
    const size_t in = linear->in, out = linear->out;
    const size_t row = index / work->tiles_across * work->tile_rows;
    const size_t column = index % work->tiles_across * work->tile_columns;
    const size_t rows = MIN(work->tile_rows, work->rows - row),
                 columns = MIN(work->tile_columns, out - column);
    const float *bias = linear->bias ? linear->bias + column : NULL;
    float *output = work->output + row * out + column;
    if (linear->bytes) {
        kernels_multiply_bytes(&(Product){rows, columns, in, work->bytes + row * in,
                                          linear->bytes + column * in, output, in, in, out, true});
        for (size_t i = 0; i < rows; i++) {
            const RowScale *scale = &work->scales[row + i];
            work->vectors->dequantize(output + i * out, columns, scale->zero, scale->step,
                                      linear->totals + column, linear->steps + column, bias);
        }
    } else {
        kernels_multiply(&(Product){rows, columns, in, work->input + row * in, linear->weight + column * in,
                                    output, in, in, out, true});
        for (size_t i = 0; bias && i < rows; i++)
            work->vectors->add(output + i * out, bias, columns);
    }
}

static size_t divide_up(size_t count, size_t size) {
    return (count + size - 1) / size;
}

/* oneDNN packs the weights anew for each tile, so threads share out the columns while those are wide enough,
 * and only then the rows. */
static void choose_tiles(Applying *work, size_t threads) {
    const size_t out = work->linear->out;
    size_t across = MIN(threads, divide_up(out, LEAST_TILE_COLUMNS));
    while (threads % across != 0)
        across--;
    const size_t down = threads / across;
    const size_t rounds = divide_up(work->rows, down * MOST_TILE_ROWS);
    work->tile_rows = MAX(divide_up(work->rows, down * rounds), (size_t)LEAST_TILE_ROWS);
    work->tile_columns = divide_up(out, across * TILE_COLUMN_UNIT) * TILE_COLUMN_UNIT;
    work->tiles_across = divide_up(out, work->tile_columns);
}

static void multiply(Kernels *kernels, const Linear *linear, const float *input, size_t rows, float *output) {
#ifdef __x86_64__
    if (linear->packed) {
        packed_apply(kernels, linear->packed, linear->bias, input, rows, output);
        return;
    }
#endif
    Applying work = {kernels, kernels->vectors, linear, input, .rows = rows};
    work.output = output;
    if (linear->bytes) {
        work.bytes =
            kernels_reserve(&kernels->shared, rows * (linear->in + sizeof(RowScale)) + sizeof(RowScale));
        work.scales =
            (void *)(work.bytes + divide_up(rows * linear->in, sizeof(RowScale)) * sizeof(RowScale));
        kernels_each_range(kernels, rows, linear->in, quantize_rows, &work);
    }
    choose_tiles(&work, kernels->threads);
    kernels_each(kernels, divide_up(rows, work.tile_rows) * work.tiles_across, apply_tile, &work);
}

void linear_apply(Kernels *kernels, const Linear *linear, const float *input, size_t rows, float *output) {
    if (rows == 0 || linear->out == 0)
        return;
    multiply(kernels, linear, input, rows, output);
    outliers_add(kernels, &linear->outliers, input, rows, linear->in, linear->out, output);
}

/* --- Log-softmax over a vocabulary --- */

/* A tile's outputs stay in the cache from the product until they are summed. */
enum { SUMMED_COLUMNS = 16 * TILE_COLUMN_UNIT };

typedef struct {
    Kernels *kernels;
    const Linear *linear;
    const float *input; /* [rows][in] */
    size_t rows, tile_count;
    double *totals; /* [rows][tile_count] */
} Summing;

static void sum_tile(void *context, size_t index) {
    const Summing *work = context;
    const Linear *linear = work->linear;
    const size_t in = linear->in, column = index * SUMMED_COLUMNS;
    const size_t columns = MIN((size_t)SUMMED_COLUMNS, linear->out - column);
    float *output = kernels_reserve_own(work->kernels, work->rows * columns * sizeof *output);
    kernels_multiply(&(Product){work->rows, columns, in, work->input, linear->weight + column * in, output,
                                in, in, columns, true});
    for (size_t i = 0; i < work->rows; i++, output += columns) {
        if (linear->bias)
            work->kernels->vectors->add(output, linear->bias + column, columns);
        work->totals[i * work->tile_count + index] = work->kernels->vectors->log_total(output, columns);
    }
}

static double join_totals(const double *totals, size_t count) {
    double high = totals[0], sum = 0;
    for (size_t i = 1; i < count; i++)
        high = MAX(high, totals[i]);
    for (size_t i = 0; i < count; i++)
        sum += exp(totals[i] - high);
    return high + log(sum);
}

void linear_log_totals(Kernels *kernels, const Linear *linear, const float *input, size_t rows,
                       double *totals) {
    const size_t tile_count = divide_up(linear->out, SUMMED_COLUMNS);
    for (size_t first = 0, rounds = divide_up(rows, MOST_TILE_ROWS); rounds > 0; rounds--) {
        const size_t count = divide_up(rows - first, rounds);
        Summing work = {
            kernels, linear,     input + first * linear->in,
            count,   tile_count, kernels_reserve(&kernels->shared, count * tile_count * sizeof(double))};
        kernels_each(kernels, tile_count, sum_tile, &work);
        for (size_t i = 0; i < count; i++)
            totals[first++] = join_totals(work.totals + i * tile_count, tile_count);
    }
}

double linear_output(const Linear *linear, const float *input, size_t column) {
    const float *weight = linear->weight + column * linear->in;
    double sum = linear->bias ? linear->bias[column] : 0;
    for (size_t i = 0; i < linear->in; i++)
        sum += (double)weight[i] * input[i];
    return sum;
}
