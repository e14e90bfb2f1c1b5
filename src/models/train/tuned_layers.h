/* The encoder's upper layers with LoRA on every linear map, forward and backward. */
#pragma once

#include "assay/models/train/tuning.h"
#include "models/transformer/forward.h"
#include "parameters.h"

typedef struct TunedLayers TunedLayers;

/* Sequences end to end. */
typedef struct {
    const TokenList *sequences;
    size_t count, rows;
    const size_t *kept; /* [kept_count], rising: the rows that a loss reads. The top layer skips the rest. */
    size_t kept_count;
} TunedPass;

/* Adds their parameters, which must be started before the first pass. A pass may have `most_rows`. */
TunedLayers *tuned_layers_new(Arena *arena, Transformer *model, const TuningSettings *settings,
                              size_t most_rows, Parameters *parameters);
/* What the frozen layers gave, [rows][width], gives the last hidden states [kept_count][width]. Both must
 * stay as they are until the backward pass, and the result lasts until the next forward one. */
const float *tuned_layers_forward(TunedLayers *layers, const TunedPass *pass, const float *input);
/* Adds to the parameters' gradients. `gradient` comes with that of the result, and is scratch
 * [rows][width]. */
void tuned_layers_backward(TunedLayers *layers, const TunedPass *pass, float *gradient);

/* A module of the encoder, as the model's class in transformers names it. */
const char *tuned_module_name(Arena *arena, const ModelConfig *config, const char *name);
