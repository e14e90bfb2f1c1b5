/* What sets the families of models apart: their keys in config.json, and the names of their tensors. */
#pragma once

#include "assay/models/transformer/transformer.h"

enum { HEAD_COUNT = HEAD_CAUSAL + 1 };

static inline bool head_gives_words(Head head) {
    return head == HEAD_MASKED || head == HEAD_CAUSAL;
}

/* A head is output(norm(activation(dense(x)))); each part but the output may be NULL. */
typedef struct {
    const char *dense;
    const char *activation; /* NULL for the one that the config gives */
    const char *norm, *output;
    const char *output_bias; /* where a masked-word head keeps it, apart from the tied decoder */
} HeadNames;

/* Each lacks its ".weight" or ".bias", and is NULL where the family has no such part. */
typedef struct {
    const char *words, *positions, *types, *embedding_norm, *final_norm;
    const char *distances, *distance_norm; /* the embeddings of relative positions */
    const char *layers;                    /* followed by a number, and then one of these: */
    const char *qkv[3];                    /* query, key and value, or all three in the first */
    const char *attention_out, *attention_norm, *up, *down, *feed_norm;
    const char *gate; /* where it is not the first half of `up` */
    HeadNames heads[HEAD_COUNT];
} TensorNames;

typedef struct {
    const char *width, *inner_width, *layer_count, *head_count, *activation, *epsilon, *position_count;
} ConfigKeys;

/* Which other keys config.json has. */
typedef enum {
    SETTINGS_BERT,
    SETTINGS_MODERNBERT,
    SETTINGS_DEBERTA,
    SETTINGS_GPT2,
    SETTINGS_LLAMA,
    SETTINGS_QWEN2
} ConfigDialect;

typedef struct {
    const char *name;   /* config.json's model_type */
    const char *prefix; /* of the encoder's tensors, in a checkpoint that has a head */
    const ConfigKeys *keys;
    const TensorNames *names;
    ConfigDialect settings;
    float epsilon;            /* unless the config gives it */
    const char *activation;   /* unless the config gives it; NULL for gelu */
    bool counts_from_padding; /* positions start after the padding token's id */
    bool is_pre_norm, is_gated, is_rotary, is_relative, is_causal, is_rms_norm;
    bool is_transposed; /* the layers' weights are stored [in][out] */
} Family;

/* NULL, with an error that lists the families, if there is none of that name. */
const Family *family_find(Arena *arena, const char *name, Error *error);
