/* The transformer's arithmetic, on input that has been checked. */
#pragma once

#include "weights.h"

/* Room for intermediate values, which is kept from one pass to the next. */
typedef struct {
    float *values;
    size_t capacity;
} ForwardScratch;

struct Transformer {
    Arena arena; /* owns the checkpoint, the config and the weights */
    const char *folder;
    ModelConfig config;
    ModelWeights weights;
    Kernels *kernels;
    ForwardScratch scratch;
};

/* The input of one pass. A causal model's sequence may be a branch, which leaves out the tokens at its start
 * that it shares with the sequence before it. */
typedef struct {
    const TokenList *sequences;
    const size_t *shared_token; /* [count]: how many each leaves out; NULL for none */
    size_t count, rows;         /* of sequences, and of the tokens that they hold */
    float *middle_states;       /* [rows][width], or NULL: gets a copy of what enters layer `middle_count` */
    size_t middle_count;
    size_t unread_rows; /* after the first: nobody reads their last states, which are left unfinished */
} Batch;

/* Runs them through the first `layer_count` layers: states [rows][width]. */
void forward_encode(Transformer *model, const Batch *batch, size_t layer_count, float *states);
/* What the head's last map reads: [rows][width], valid until the model is next used. */
const float *forward_head_input(Transformer *model, const float *states, size_t rows);
/* states [rows][width] give logits [rows][output_count]. */
void forward_head(Transformer *model, const float *states, size_t rows, float *logits);
/* One sequence's states [rows][width] give the one row [width] that a sequence head reads. */
void forward_pool(const Transformer *model, const float *states, size_t rows, float *pooled);

/* The checks on either side of it. */
bool transformer_check_tokens(const Transformer *model, const TokenList *tokens, Error *error);
bool transformer_check_finite(const Transformer *model, const float *values, size_t count, Error *error);
