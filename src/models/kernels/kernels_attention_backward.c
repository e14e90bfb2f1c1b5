/* The backward pass of attention, plain or disentangled. The weights are computed again, a block of queries
 * at a time, so that memory stays linear in the length. A head is one job, since its blocks add to the same
 * gradients. */
#include "kernels_context.h"

#include <math.h>
#include <string.h>

enum { MOST_QUERIES = 256, QUERIES_WITHIN_REACH = 64, STRIP_TOKEN = 48 };

typedef struct {
    Kernels *kernels;
    AttentionGradients of;
} Work;

/* One head's run of queries, and the keys that they see. The arrays start at the head's first column. */
typedef struct {
    const Work *work;
    size_t head_at, head_width, width, query, queries, key, keys, stride;
    float *weights,
        *pulls;   /* [queries][stride]: the softmax, and the gradient of it and then of its scores */
    float *terms; /* [STRIP_TOKEN][at most all the table's rows] */
} Block;

/* A few queries with the positions' keys, or a few keys with the positions' queries. */
typedef struct {
    size_t count, others;      /* of its tokens, and of those that each one meets */
    size_t token_at, table_at; /* where it starts in qkv and in the table */
    size_t columns;            /* the table's rows that it spans */
    size_t score_at, token_step, other_step;
    const int32_t *rows; /* rows[direction * (token - other)] - low is a pair's column */
    ptrdiff_t direction, low;
} Strip;

static Strip find_strip(const Block *block, bool is_of_keys, size_t first) {
    const int32_t *rows = block->work->of.positions->rows + block->query;
    const size_t count = MIN((size_t)STRIP_TOKEN, (is_of_keys ? block->keys : block->queries) - first);
    const size_t queries = is_of_keys ? block->queries : count, keys = is_of_keys ? count : block->keys;
    const size_t width = block->width;
    rows = is_of_keys ? rows - first : rows + first;
    const ptrdiff_t low = rows[1 - (ptrdiff_t)keys];
    const size_t columns = (size_t)(rows[queries - 1] - low) + 1;
    const size_t table_at = (size_t)low * 2 * width + block->head_at;
    if (is_of_keys)
        return (Strip){count,
                       queries,
                       (first * 3 + 1) * width + block->head_at,
                       table_at,
                       columns,
                       first,
                       1,
                       block->stride,
                       rows,
                       -1,
                       low};
    return (Strip){count,
                   keys,
                   (block->query + first) * 3 * width + block->head_at,
                   table_at + width,
                   columns,
                   first * block->stride,
                   block->stride,
                   1,
                   rows,
                   1,
                   low};
}

static void score_strip(const Block *block, Strip strip) {
    const AttentionGradients *of = &block->work->of;
    kernels_multiply(&(Product){strip.count, strip.columns, block->head_width, of->qkv + strip.token_at,
                                of->positions->table + strip.table_at, block->terms, 3 * block->width,
                                2 * block->width, strip.columns, true});
    for (size_t i = 0; i < strip.count; i++) {
        const float *terms = block->terms + i * strip.columns;
        const int32_t *rows = strip.rows + strip.direction * (ptrdiff_t)i;
        float *scores = block->weights + strip.score_at + i * strip.token_step;
        for (size_t j = 0; j < strip.others; j++)
            scores[j * strip.other_step] += terms[rows[-strip.direction * (ptrdiff_t)j] - strip.low];
    }
}

static void score_strip_backward(const Block *block, Strip strip) {
    const AttentionGradients *of = &block->work->of;
    const size_t width = block->width;
    memset(block->terms, 0, strip.count * strip.columns * sizeof(float));
    for (size_t i = 0; i < strip.count; i++) {
        float *terms = block->terms + i * strip.columns;
        const int32_t *rows = strip.rows + strip.direction * (ptrdiff_t)i;
        const float *pulls = block->pulls + strip.score_at + i * strip.token_step;
        for (size_t j = 0; j < strip.others; j++)
            terms[rows[-strip.direction * (ptrdiff_t)j] - strip.low] += pulls[j * strip.other_step];
    }
    kernels_multiply_add(&(Product){strip.count, block->head_width, strip.columns, block->terms,
                                    of->positions->table + strip.table_at, of->qkv_gradient + strip.token_at,
                                    strip.columns, 2 * width, 3 * width, false});
    kernels_multiply_add_columns(&(Product){strip.columns, block->head_width, strip.count, block->terms,
                                            of->qkv + strip.token_at, of->table_gradient + strip.table_at,
                                            strip.columns, 3 * width, 2 * width, false});
}

static void each_strip(const Block *block, void (*visit)(const Block *block, Strip strip)) {
    if (!block->work->of.positions)
        return;
    for (size_t i = 0; i < block->queries; i += STRIP_TOKEN)
        visit(block, find_strip(block, false, i));
    for (size_t j = 0; j < block->keys; j += STRIP_TOKEN)
        visit(block, find_strip(block, true, j));
}

/* Turns one query's scores into weights, and the gradient of its weights into that of its scores. */
static void weigh_query(const Block *block, size_t i) {
    const AttentionGradients *of = &block->work->of;
    const Vectors *vectors = block->work->kernels->vectors;
    const float scale = 1 / sqrtf((of->positions ? 3.F : 1.F) * (float)block->head_width);
    const size_t own = block->query + i - block->key, reach = of->attention->reach_token;
    const size_t first = reach && own > reach ? own - reach : 0;
    const size_t end = reach ? MIN(own + reach + 1, block->keys) : block->keys;
    float *weights = block->weights + i * block->stride, *pulls = block->pulls + i * block->stride;
    vectors->softmax(weights + first, end - first, scale);
    memset(weights, 0, first * sizeof *weights);
    memset(weights + end, 0, (block->keys - end) * sizeof *weights);
    vectors->softmax_backward(weights, block->keys, scale, pulls);
}

static void attend_block_backward(const Block *block) {
    const AttentionGradients *of = &block->work->of;
    const size_t width = block->width, row = 3 * width, head_width = block->head_width;
    const size_t queries = block->queries, keys = block->keys, stride = block->stride;
    const size_t q = block->query * row + block->head_at, k = block->key * row + width + block->head_at;
    const size_t v = k + width;
    const float *qkv = of->qkv, *gradient = of->gradient + block->query * width + block->head_at;
    float *sums = of->qkv_gradient, *weights = block->weights, *pulls = block->pulls;

    kernels_multiply(
        &(Product){queries, keys, head_width, qkv + q, qkv + k, weights, row, row, stride, true});
    each_strip(block, score_strip);
    kernels_multiply(
        &(Product){queries, keys, head_width, gradient, qkv + v, pulls, width, row, stride, true});
    for (size_t i = 0; i < queries; i++)
        weigh_query(block, i);
    kernels_multiply_add_columns(
        &(Product){keys, head_width, queries, weights, gradient, sums + v, stride, width, row, false});
    kernels_multiply_add_columns(
        &(Product){keys, head_width, queries, pulls, qkv + q, sums + k, stride, row, row, false});
    kernels_multiply_add(
        &(Product){queries, head_width, keys, pulls, qkv + k, sums + q, stride, row, row, false});
    each_strip(block, score_strip_backward);
}

static void attend_head_backward(void *context, size_t head) {
    const Work *work = context;
    const Attention *attention = work->of.attention;
    const size_t count = work->of.count, reach = attention->reach_token;
    const size_t size = reach ? QUERIES_WITHIN_REACH : MOST_QUERIES;
    const size_t columns = work->of.positions ? (size_t)work->of.positions->rows[count - 1] + 1 : 0;
    Block block = {work, head * attention->head_width, attention->head_width,
                   .width = attention->head_count * attention->head_width};
    for (; block.query < count; block.query += size) {
        block.queries = MIN(size, count - block.query);
        block.key = reach && block.query > reach ? block.query - reach : 0;
        block.keys = (reach ? MIN(block.query + block.queries + reach, count) : count) - block.key;
        block.stride = kernels_score_stride(block.keys);
        const size_t scores = block.queries * block.stride;
        block.weights =
            kernels_reserve_own(work->kernels, (2 * scores + STRIP_TOKEN * columns) * sizeof(float));
        block.pulls = block.weights + scores;
        block.terms = block.pulls + scores;
        attend_block_backward(&block);
    }
}

void kernels_attend_backward(Kernels *kernels, AttentionGradients gradients) {
    Work work = {kernels, gradients};
    kernels_each(kernels, gradients.attention->head_count, attend_head_backward, &work);
}
