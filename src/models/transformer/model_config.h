/* A checkpoint's config.json, checked, in the same terms for every family. */
#pragma once

#include "family.h"
#include "models/kernels/kernels.h"

typedef struct {
    Attention attention;
    const float *frequencies; /* [head_width / 2], of the rotary embedding */
} LayerConfig;

typedef struct {
    bool qkv, attention_out, feed, norm, head, decoder;
} Biases;

typedef struct {
    ModelShape shape;
    const Family *family;
    size_t inner_width, position_count, type_count;
    size_t padding_id; /* if the family counts positions from it */
    float epsilon;
    LayerConfig *layers; /* [layer_count] */
    Activation activation, head_activation;
    bool is_head_tanh; /* in place of head_activation */
    bool pools_mean;   /* a sequence head reads the mean of the states, and not the first */
    bool is_tied;      /* a head for words decodes with the word embeddings */
    Biases biases;
} ModelConfig;

bool model_config_read(Arena *arena, const char *folder, ModelConfig *config, Error *error);
