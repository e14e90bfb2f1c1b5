/* DeBERTa's disentangled attention, in which queries and keys also meet the distance between their tokens. */
#include "kernels_context.h"

#include <math.h>

/* A strip of tokens meets only the distances that it spans, so narrow strips multiply little in vain. */
enum { MOST_QUERIES = 512, STRIP_TOKEN = 48 };

typedef struct {
    Kernels *kernels;
    const Attention *attention;
    const RelativePositions *positions;
    const float *qkv;
    float *output;
    size_t count, block_count;
} Attending;

/* One head's scores for a run of queries. */
typedef struct {
    const Attending *work;
    const float *qkv, *table; /* from the head's first column on */
    size_t head_width, width, query, queries, stride;
    float *scores; /* [queries][stride] */
    float *terms;  /* [STRIP_TOKEN][at most count + STRIP_TOKEN] */
} Block;

/* terms [count][the result] = `count` rows of qkv times the table's rows from `low` to `high`. */
static size_t multiply_strip(const Block *block, const float *tokens, size_t count, const float *table,
                             size_t low, size_t high) {
    const size_t columns = high - low + 1;
    kernels_multiply(&(Product){count, columns, block->head_width, tokens, table + low * 2 * block->width,
                                block->terms, 3 * block->width, 2 * block->width, columns, true});
    return columns;
}

static void add_position_keys(const Block *block, size_t first, size_t count) {
    const size_t keys = block->work->count;
    const int32_t *rows = block->work->positions->rows + block->query + first;
    const ptrdiff_t low = rows[1 - (ptrdiff_t)keys];
    const size_t columns =
        multiply_strip(block, block->qkv + (block->query + first) * 3 * block->width, count,
                       block->table + block->width, (size_t)low, (size_t)rows[count - 1]);
    for (size_t i = 0; i < count; i++) {
        float *scores = block->scores + (first + i) * block->stride;
        const float *terms = block->terms + i * columns;
        for (size_t j = 0; j < keys; j++)
            scores[j] += terms[rows[(ptrdiff_t)i - (ptrdiff_t)j] - low];
    }
}

static void add_position_queries(const Block *block, size_t key, size_t count) {
    const int32_t *rows = block->work->positions->rows + block->query - key;
    const ptrdiff_t low = rows[1 - (ptrdiff_t)count];
    const size_t columns = multiply_strip(block, block->qkv + (key * 3 + 1) * block->width, count,
                                          block->table, (size_t)low, (size_t)rows[block->queries - 1]);
    for (size_t i = 0; i < block->queries; i++) {
        float *scores = block->scores + i * block->stride + key;
        const float *terms = block->terms;
        for (size_t j = 0; j < count; j++, terms += columns)
            scores[j] += terms[rows[(ptrdiff_t)i - (ptrdiff_t)j] - low];
    }
}

static void attend_block(void *context, size_t index) {
    const Attending *work = context;
    const size_t head_width = work->attention->head_width, width = work->attention->head_count * head_width;
    const size_t head_at = index / work->block_count * head_width, keys = work->count;
    const size_t query = index % work->block_count * MOST_QUERIES;
    const size_t queries = MIN((size_t)MOST_QUERIES, keys - query), stride = kernels_score_stride(keys);
    const size_t columns = (size_t)work->positions->rows[keys - 1] + 1;
    float *scores =
        kernels_reserve_own(work->kernels, (queries * stride + STRIP_TOKEN * columns) * sizeof(float));
    const float *head = work->qkv + head_at;
    const Block block = {work,   head,   work->positions->table + head_at, head_width, width, query, queries,
                         stride, scores, scores + queries * stride};

    kernels_multiply(&(Product){queries, keys, head_width, head + query * 3 * width, head + width, scores,
                                3 * width, 3 * width, stride, true});
    for (size_t i = 0; i < queries; i += STRIP_TOKEN)
        add_position_keys(&block, i, MIN((size_t)STRIP_TOKEN, queries - i));
    for (size_t j = 0; j < keys; j += STRIP_TOKEN)
        add_position_queries(&block, j, MIN((size_t)STRIP_TOKEN, keys - j));
    for (size_t i = 0; i < queries; i++)
        work->kernels->vectors->softmax(scores + i * stride, keys, 1 / sqrtf(3 * (float)head_width));
    kernels_multiply(&(Product){queries, head_width, keys, scores, head + 2 * width,
                                work->output + query * width + head_at, stride, 3 * width, width, false});
}

void kernels_attend_relatively(Kernels *kernels, const Attention *attention,
                               const RelativePositions *positions, const float *qkv, size_t count,
                               float *output) {
    Attending work = {
        kernels, attention, positions, qkv, NULL, count, (count + MOST_QUERIES - 1) / MOST_QUERIES};
    work.output = output;
    kernels_each(kernels, attention->head_count * work.block_count, attend_block, &work);
}
