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
    /* If the family is relative: */
    size_t distance_count;        /* of rows in the table of relative positions */
    const int32_t *distance_rows; /* as RelativePositions.rows, from 1 - longest_token to longest_token - 1 */
    bool has_distance_norm;
} ModelConfig;

bool model_config_read(Arena *arena, const char *folder, ModelConfig *config, Error *error);
/* The same, with any head that the adapter brings in place of the model's own. `adapter` may be NULL. */
bool model_config_read_adapted(Arena *arena, const char *folder, const Adapter *adapter, ModelConfig *config,
                               Error *error);
