/* The transformer's arithmetic, on input that has been checked. */
#pragma once

#include "weights.h"

/* Room for intermediate values, which is kept from one pass to the next. */
typedef struct {
    float *values;
    size_t capacity;
} Scratch;

struct Transformer {
    Arena arena; /* owns the checkpoint, the config and the weights */
    const char *folder;
    ModelConfig config;
    Weights weights;
    Kernels *kernels;
    Scratch scratch;
};

/* Runs sequences of `rows` tokens in all through the first `layer_count` layers: states [rows][width]. */
void forward_encode(Transformer *model, const TokenList *sequences, size_t count, size_t rows,
                    size_t layer_count, float *states);
/* states [rows][width] give logits [rows][output_count]. */
void forward_head(Transformer *model, const float *states, size_t rows, float *logits);
/* One sequence's states [rows][width] give the one row [width] that a sequence head reads. */
void forward_pool(const Transformer *model, const float *states, size_t rows, float *pooled);
