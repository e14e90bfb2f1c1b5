/* The arithmetic of a transformer, on rows of floats. Each call spreads its work over the context's threads.
 * Arrays are dense, need no alignment, and do not overlap unless that is said. One call at a time. */
#pragma once

#include "assay/base/memory.h"

typedef struct Kernels Kernels;

/* `threads` 0 means one for each processor. NULL if oneDNN cannot be loaded. */
Kernels *kernels_open(size_t threads, Error *error);
/* Takes NULL. */
void kernels_close(Kernels *kernels);
/* Calls job(context, i) for each i below count, on the context's threads. A job calls no kernel. */
void kernels_each(Kernels *kernels, size_t count, void (*job)(void *context, size_t index), void *context);

/* Memory for weights, not zeroed, and in huge pages where the system has them. Released with free(). */
void *kernels_allocate(size_t size);

typedef enum { NUMBER_F32, NUMBER_F16, NUMBER_BF16 } NumberType;

/* Converts `count` numbers, at any alignment. */
void kernels_widen(const void *numbers, NumberType type, size_t count, float *floats);

typedef struct {
    const void *weight; /* [out][in] */
    NumberType type;
    const float *bias; /* [out], or NULL */
    size_t out, in;
    bool is_int8;
    bool spares_outliers; /* in int8, the few inputs that weigh far more than the rest stay in float */
    const float
        *input_gains; /* [in], or NULL: of a norm that the inputs come from, which helps to find those */
} LinearSource;

/* weight [out][in] += up [out][rank] times down [rank][in] */
void kernels_add_low_rank(Kernels *kernels, const float *up, const float *down, size_t out, size_t rank,
                          size_t in, float *weight);

typedef struct Linear Linear;

/* Copies the bias. The weight may be borrowed, and must last as long as the result. */
Linear *linear_new(Kernels *kernels, LinearSource source);
/* Takes NULL. */
void linear_free(Linear *linear);
/* False if it keeps a copy of its own, so that the source's weight may go. */
bool linear_is_borrowing(const Linear *linear);
/* input [rows][in] gives output [rows][out]. */
void linear_apply(Kernels *kernels, const Linear *linear, const float *input, size_t rows, float *output);
/* What a log-softmax subtracts from each row of that output, which is never held whole: totals [rows]. This
 * and the next are for a map in float. */
void linear_log_totals(Kernels *kernels, const Linear *linear, const float *input, size_t rows,
                       double *totals);
/* One number of the output for input [in]. */
double linear_output(const Linear *linear, const float *input, size_t column);

typedef struct {
    const float *weight; /* [width] */
    const float *bias;   /* [width], or NULL */
    size_t width;
    float epsilon;
    bool is_rms; /* the mean is not subtracted */
} Norm;

/* output = layer norm of (input + residual), each [rows][width]. `residual` may be NULL, and `output` may be
 * either of the two. */
void kernels_norm(Kernels *kernels, const Norm *norm, const float *input, const float *residual, size_t rows,
                  float *output);
/* Turns the gradient of that output into the gradient of its input, in place. Not for an RMS norm. */
void kernels_norm_backward(Kernels *kernels, const Norm *norm, const float *input, size_t rows,
                           float *gradient);
/* sums += terms */
void kernels_add(Kernels *kernels, float *sums, const float *terms, size_t count);

typedef enum { ACTIVATION_GELU, ACTIVATION_GELU_TANH, ACTIVATION_RELU, ACTIVATION_SILU } Activation;

/* In place. */
void kernels_activate(Kernels *kernels, Activation activation, float *values, size_t count);
void kernels_activate_into(Kernels *kernels, Activation activation, const float *input, size_t count,
                           float *output);
/* Turns the gradient of the output into that of the input, in place. */
void kernels_activate_backward(Kernels *kernels, Activation activation, const float *input, size_t count,
                               float *gradient);
/* input [rows][2][width] gives output [rows][width]: the activation of the first half times the second. */
void kernels_gate(Kernels *kernels, Activation activation, const float *input, size_t rows, size_t width,
                  float *output);
void kernels_gate_backward(Kernels *kernels, Activation activation, const float *input, const float *gradient,
                           size_t rows, size_t width, float *input_gradient);

typedef struct {
    size_t head_count, head_width;
    size_t reach_token;    /* a token sees those at most this far to either side; 0 means all */
    size_t key_head_count; /* of keys and of values, each serving a run of query heads; 0 means head_count */
} Attention;

static inline size_t attention_key_heads(const Attention *attention) {
    return attention->key_head_count ? attention->key_head_count : attention->head_count;
}

/* A row of qkv is a token's queries, then its keys, then its values, each [its heads][head_width]. */
static inline size_t attention_qkv_width(const Attention *attention) {
    return (attention->head_count + 2 * attention_key_heads(attention)) * attention->head_width;
}

/* Rotary embedding, in place, of the queries and keys in `count` rows of qkv. Number i of a head turns with
 * number i + head_width / 2, by positions[row] * frequencies[i]. */
void kernels_rotate(Kernels *kernels, const Attention *attention, const float *frequencies,
                    const size_t *positions, float *qkv, size_t count);
/* softmax(q k / sqrt(head_width)) v for one sequence without grouped heads, in memory that is linear in its
 * length: qkv [count][3][heads][head_width] gives output [count][heads][head_width]. */
void kernels_attend(Kernels *kernels, const Attention *attention, const float *qkv, size_t count,
                    float *output);
/* The same for causal sequences that may share their starts. The rows are a forest in depth-first order: each
 * follows the latest row whose position is one less, and sees itself and its ancestors. There is no reach. */
void kernels_attend_causally(Kernels *kernels, const Attention *attention, const size_t *positions,
                             const float *qkv, size_t count, float *output);

/* What one layer of DeBERTa makes of the distances between tokens. */
typedef struct {
    const float *table; /* [table rows][2][heads][head_width]: a position's query, then its key */
    const int32_t
        *rows; /* rows[i - j] is the table's row for query i and key j; it never falls as that grows */
} RelativePositions;

/* As kernels_attend without a reach, where with r = rows[i - j] the score of query i and key j is
 * (q[i] k[j] + q[i] key[r] + k[j] query[r]) / sqrt(3 head_width). */
void kernels_attend_relatively(Kernels *kernels, const Attention *attention,
                               const RelativePositions *positions, const float *qkv, size_t count,
                               float *output);

/* The backward pass of kernels_attend, or with `positions` of kernels_attend_relatively, for one sequence. */
typedef struct {
    const Attention *attention;
    const RelativePositions *positions; /* or NULL */
    const float *qkv, *gradient;        /* its input, and the gradient of its output */
    size_t count;
    float *qkv_gradient;   /* is added to */
    float *table_gradient; /* of the positions' table; is added to */
} AttentionGradients;

void kernels_attend_backward(Kernels *kernels, AttentionGradients gradients);

/* A map of low rank: each of its parts gives a run of the output, as scale * b[part] a[part] input. */
typedef struct {
    const float *a;                 /* [parts][rank][in] */
    const float *b;                 /* [parts][part_out][rank] */
    float *a_gradient, *b_gradient; /* of the same shapes */
    size_t parts, rank, in, part_out;
    float scale;
} LoraMap;

/* Adds the map of input [rows][in] to output [rows][parts][part_out], and leaves scale * a input in
 * `low` [rows][parts][rank]. */
void lora_apply(Kernels *kernels, const LoraMap *map, const float *input, size_t rows, float *low,
                float *output);
/* Given the output's gradient, adds to those of a and b, and to that of the input unless it is NULL. */
void lora_backward(Kernels *kernels, const LoraMap *map, const float *input, const float *low,
                   const float *gradient, size_t rows, float *input_gradient);
