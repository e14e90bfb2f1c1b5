/* Multi-head attention, a block of queries at a time, and the rotary embedding that may come before it. */
#include "kernels_context.h"

#include <math.h>
#include <string.h>

/* Where each token sees only some others, a smaller block computes fewer scores that are thrown away. */
enum { QUERIES_IN_A_BLOCK = 128, QUERIES_IN_A_MASKED_BLOCK = 64 };

typedef struct {
    const Vectors *vectors;
    const Attention *attention;
    const float *frequencies; /* [head_width / 2] */
    const size_t *positions;
    Kernels *kernels;
    float *qkv;
} Rotation;

static void rotate_tokens(void *context, size_t first, size_t end) {
    const Rotation *rotation = context;
    const Attention *attention = rotation->attention;
    const size_t width = attention->head_width, half = width / 2;
    float *cosines = kernels_reserve_own(rotation->kernels, width * sizeof(float)), *sines = cosines + half;
    for (size_t token = first; token < end; token++) {
        /* The angle is rounded to a float, as it was when the models were trained. */
        for (size_t i = 0; i < half; i++)
            sincosf((float)rotation->positions[token] * rotation->frequencies[i], &sines[i], &cosines[i]);
        for (size_t head = 0; head < attention->head_count + attention_key_heads(attention); head++) {
            float *numbers = rotation->qkv + token * attention_qkv_width(attention) + head * width;
            rotation->vectors->rotate(numbers, numbers + half, cosines, sines, half);
        }
    }
}

void kernels_rotate(Kernels *kernels, const Attention *attention, const float *frequencies,
                    const size_t *positions, float *qkv, size_t count) {
    Rotation rotation = {kernels->vectors, attention, frequencies, positions, kernels, NULL};
    rotation.qkv = qkv;
    kernels_each_range(kernels, count, attention->head_count * attention->head_width, rotate_tokens,
                       &rotation);
}

typedef struct {
    Kernels *kernels;
    const Attention *attention;
    const float *qkv;
    float *output;
    size_t count, block_size, block_count;
} Attending;

static size_t first_key(const Attending *work, size_t query) {
    const size_t reach = work->attention->reach_token;
    return reach && query > reach ? query - reach : 0;
}

static size_t end_key(const Attending *work, size_t query) {
    const size_t reach = work->attention->reach_token;
    return reach && reach < work->count - query ? query + reach + 1 : work->count;
}

static void attend_block(void *context, size_t index) {
    const Attending *work = context;
    const size_t head_width = work->attention->head_width, width = work->attention->head_count * head_width;
    const size_t head_at = index / work->block_count * head_width;
    const size_t query = index % work->block_count * work->block_size;
    const size_t queries = MIN(work->block_size, work->count - query);
    const size_t key = first_key(work, query), keys = end_key(work, query + queries - 1) - key;
    const size_t stride = kernels_score_stride(keys);
    float *scores = kernels_reserve_own(work->kernels, queries * stride * sizeof(float));
    const float *head = work->qkv + head_at;

    kernels_multiply(&(Product){queries, keys, head_width, head + query * 3 * width,
                                head + key * 3 * width + width, scores, 3 * width, 3 * width, stride, true});
    for (size_t i = 0; i < queries; i++) {
        float *row = scores + i * stride;
        const size_t first = first_key(work, query + i) - key, end = end_key(work, query + i) - key;
        memset(row, 0, first * sizeof *row);
        work->kernels->vectors->softmax(row + first, end - first, 1 / sqrtf((float)head_width));
        memset(row + end, 0, (keys - end) * sizeof *row);
    }
    kernels_multiply(&(Product){queries, head_width, keys, scores, head + key * 3 * width + 2 * width,
                                work->output + query * width + head_at, stride, 3 * width, width, false});
}

void kernels_attend(Kernels *kernels, const Attention *attention, const float *qkv, size_t count,
                    float *output) {
    const size_t size = attention->reach_token ? QUERIES_IN_A_MASKED_BLOCK : QUERIES_IN_A_BLOCK;
    Attending work = {kernels, attention, qkv, NULL, count, size, (count + size - 1) / size};
    work.output = output;
    kernels_each(kernels, attention->head_count * work.block_count, attend_block, &work);
}

/* --- Causal --- */

typedef struct {
    Kernels *kernels;
    const Attention *attention;
    const size_t *positions;
    const float *qkv;
    float *output;
    size_t count;
} Forest;

/* In depth-first order, all that a block's queries see is the block itself and its first row's ancestors.
 * This copies those rows of one head, from `column` of qkv, to rows [ancestors + queries][head_width]. */
static void gather_visible(const Forest *work, size_t query, size_t queries, size_t column, float *rows) {
    const size_t width = work->attention->head_width, stride = attention_qkv_width(work->attention);
    for (size_t row = query + queries, wanted = work->positions[query] + queries; wanted > 0;) {
        row--;
        if (row >= query || work->positions[row] == wanted - 1)
            memcpy(rows + --wanted * width, work->qkv + row * stride + column, width * sizeof *rows);
    }
}

/* scores [queries][stride] become weights, which are 0 for the keys on other branches. */
static void weigh_ancestors(const Forest *work, size_t query, size_t queries, float *scores, size_t stride) {
    const size_t ancestors = work->positions[query];
    size_t line[QUERIES_IN_A_MASKED_BLOCK] = {0}; /* the keys in the block that the query sees */
    size_t shared = ancestors;                    /* and how many from before the block */
    for (size_t i = 0; i < queries; i++, scores += stride) {
        const size_t position = work->positions[query + i];
        shared = MIN(shared, position);
        const size_t line_count = position - shared + 1;
        line[line_count - 1] = ancestors + i;
        for (size_t j = 0; j < line_count; j++)
            scores[shared + j] = scores[line[j]];
        work->kernels->vectors->softmax(scores, position + 1, 1 / sqrtf((float)work->attention->head_width));
        float weights[QUERIES_IN_A_MASKED_BLOCK];
        memcpy(weights, scores + shared, line_count * sizeof *scores);
        memset(scores + shared, 0, (ancestors + queries - shared) * sizeof *scores);
        for (size_t j = 0; j < line_count; j++)
            scores[line[j]] = weights[j];
    }
}

static void attend_branches(void *context, size_t index) {
    const Forest *work = context;
    const size_t heads = work->attention->head_count, key_heads = attention_key_heads(work->attention);
    const size_t width = work->attention->head_width, qkv_width = attention_qkv_width(work->attention);
    const size_t key_head = index % key_heads, query = index / key_heads * QUERIES_IN_A_MASKED_BLOCK;
    const size_t queries = MIN((size_t)QUERIES_IN_A_MASKED_BLOCK, work->count - query);
    const size_t seen = work->positions[query] + queries, stride = kernels_score_stride(seen);
    float *scores = kernels_reserve_own(work->kernels, (queries * stride + 2 * seen * width) * sizeof(float));
    float *keys = scores + queries * stride, *values = keys + seen * width; /* each [seen][width] */
    gather_visible(work, query, queries, (heads + key_head) * width, keys);
    gather_visible(work, query, queries, (heads + key_heads + key_head) * width, values);
    for (size_t group = heads / key_heads, head = key_head * group; head < (key_head + 1) * group; head++) {
        kernels_multiply(&(Product){queries, seen, width, work->qkv + query * qkv_width + head * width, keys,
                                    scores, qkv_width, width, stride, true});
        weigh_ancestors(work, query, queries, scores, stride);
        kernels_multiply(&(Product){queries, width, seen, scores, values,
                                    work->output + (query * heads + head) * width, stride, width,
                                    heads * width, false});
    }
}

void kernels_attend_causally(Kernels *kernels, const Attention *attention, const size_t *positions,
                             const float *qkv, size_t count, float *output) {
    const size_t blocks = (count + QUERIES_IN_A_MASKED_BLOCK - 1) / QUERIES_IN_A_MASKED_BLOCK;
    Forest work = {kernels, attention, positions, qkv, NULL, count};
    work.output = output;
    kernels_each(kernels, blocks * attention_key_heads(attention), attend_branches, &work);
}
