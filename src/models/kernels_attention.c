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
    Kernels *kernels;
    float *qkv;
} Rotation;

static void rotate_tokens(void *context, size_t first, size_t end) {
    const Rotation *rotation = context;
    const size_t heads = rotation->attention->head_count, width = rotation->attention->head_width;
    const size_t half = width / 2;
    float *cosines = kernels_reserve_own(rotation->kernels, width * sizeof(float)), *sines = cosines + half;
    for (size_t token = first; token < end; token++) {
        /* The angle is rounded to a float, as it was when the models were trained. */
        for (size_t i = 0; i < half; i++)
            sincosf((float)token * rotation->frequencies[i], &sines[i], &cosines[i]);
        for (size_t head = 0; head < 2 * heads; head++) {
            float *numbers = rotation->qkv + (token * 3 * heads + head) * width;
            rotation->vectors->rotate(numbers, numbers + half, cosines, sines, half);
        }
    }
}

void kernels_rotate(Kernels *kernels, const Attention *attention, float theta, float *qkv, size_t count) {
    const size_t width = attention->head_width;
    float *frequencies = kernels_reserve(&kernels->shared, width / 2 * sizeof(float));
    for (size_t i = 0; i < width / 2; i++)
        frequencies[i] = 1 / powf(theta, (float)(2 * i) / (float)width);
    Rotation rotation = {kernels->vectors, attention, frequencies, kernels, NULL};
    rotation.qkv = qkv;
    kernels_each_range(kernels, count, attention->head_count * width, rotate_tokens, &rotation);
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
    if (work->attention->is_causal)
        return query + 1;
    return reach && reach < work->count - query ? query + reach + 1 : work->count;
}

static void attend_block(void *context, size_t index) {
    const Attending *work = context;
    const size_t head_width = work->attention->head_width, width = work->attention->head_count * head_width;
    const size_t head_at = index / work->block_count * head_width;
    const size_t query = index % work->block_count * work->block_size;
    const size_t queries = MIN(work->block_size, work->count - query);
    const size_t key = first_key(work, query), keys = end_key(work, query + queries - 1) - key;
    /* An odd number of cache lines, so that the rows do not all fall in the same sets of the cache. */
    const size_t stride = ((keys + 15) / 16 | 1) * 16;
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
    const bool is_masked = attention->reach_token || attention->is_causal;
    const size_t size = is_masked ? QUERIES_IN_A_MASKED_BLOCK : QUERIES_IN_A_BLOCK;
    Attending work = {kernels, attention, qkv, NULL, count, size, (count + size - 1) / size};
    work.output = output;
    kernels_each(kernels, attention->head_count * work.block_count, attend_block, &work);
}
