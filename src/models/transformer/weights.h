/* A model's weights, found in its checkpoint and checked against its config. */
#pragma once

#include "checkpoint.h"
#include "model_config.h"

/* A linear map, which is prepared for the kernels at its first use: a part that never runs costs nothing. */
typedef struct {
    const Tensor *parts[3]; /* the weight [out][in], in runs of rows; the last ones may be NULL */
    bool is_transposed;     /* there is one part, and it is [in][out] */
    LinearSource source;
    Linear *linear;
    float *joined; /* the parts as one [out][in], for as long as `linear` needs that */
} Projection;

typedef struct {
    Projection *qkv;            /* [attention_qkv_width][width] */
    Projection *attention_out;  /* [width][heads * head_width] */
    Projection *up;             /* [inner_width][width], or twice the rows if gated */
    Projection *down;           /* [width][inner_width] */
    const Norm *attention_norm; /* NULL in the first pre-norm layer after an embedding norm */
    const Norm *feed_norm;
    Projection
        *position_qk;      /* [2 * width][width]: qkv's first two parts in float, if the family is relative */
    float *position_table; /* what that makes of the distances; see weights_positions */
} LayerWeights;

typedef struct {
    Projection *dense;  /* [width][width], or NULL */
    const Norm *norm;   /* or NULL */
    Projection *output; /* [output_count][width] */
} HeadWeights;

typedef struct {
    const Tensor *words;        /* [vocabulary_size][width] */
    const Tensor *positions;    /* [position_count][width], or NULL */
    const Tensor *types;        /* [type_count][width], or NULL */
    const Norm *embedding_norm; /* or NULL */
    const Tensor *distances;    /* [distance_count][width], or NULL */
    const Norm *distance_norm;  /* or NULL */
    LayerWeights *layers;       /* [layer_count] */
    const Norm *final_norm;     /* or NULL */
    HeadWeights head;
} ModelWeights;

/* The weights belong to the arena, and borrow the checkpoint's tensors. */
bool weights_read(Arena *arena, const Checkpoint *checkpoint, const ModelConfig *config, bool is_int8,
                  ModelWeights *weights, Error *error);
const Linear *projection_linear(Kernels *kernels, Projection *projection);
/* input [rows][in] gives output [rows][out]. */
void projection_apply(Kernels *kernels, Projection *projection, const float *input, size_t rows,
                      float *output);

/* For a relative family: the embeddings of the distances after their norm, as rows [distance_count][width].
 * They are what every layer's query and key maps read. */
void weights_distances(Kernels *kernels, const ModelConfig *config, const ModelWeights *weights, float *rows);
/* One layer's position queries and keys, which are computed at the first call and last as the weights do. */
RelativePositions weights_positions(Kernels *kernels, const ModelConfig *config, const ModelWeights *weights,
                                    size_t layer_index);
