/* The token and sequence heads with their cross-entropy and ranking losses, forward and backward. */
#pragma once

#include "tuned_layers.h"

typedef struct TunedHeads TunedHeads;

/* One example's share of a pass. */
typedef struct {
    const TuningExample *example;
    const size_t *tokens; /* [count], rising from 0: those that have a state */
    size_t count, width;
    const float *states; /* [count][width] */
    float *gradient;     /* [count][width], is added to; NULL for the loss alone */
    double weight;       /* of the example in the batch's loss */
} LossInput;

/* Whether the sequence head is the model's own. */
bool heads_use_own(const ModelShape *shape, const TuningSettings *settings);
/* Adds their parameters. */
TunedHeads *heads_new(Arena *arena, Transformer *model, const TuningSettings *settings,
                      Parameters *parameters);
/* Whether the example's losses read that token's state. */
bool heads_read_token(const TunedHeads *heads, const TuningExample *example, size_t token);
/* Each is its weighted term of the batch's loss, and adds to the gradients if the input has one. */
double heads_token_loss(TunedHeads *heads, const LossInput *input);
double heads_sequence_loss(TunedHeads *heads, const LossInput *input);
/* The inputs are those of one ranking. */
double heads_ranking_loss(TunedHeads *heads, const LossInput *inputs, size_t count);
double retrieval_loss(const RetrievalLoss *settings, const LossInput *input);
