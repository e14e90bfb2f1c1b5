/* Fine-tunes an encoder with LoRA, and gives an adapter in PEFT's format.
 *
 * An example's loss is its weight times the sum of four terms, each times its weight in the settings:
 *   token:     the mean over its labelled tokens of class weight * cross-entropy
 *   sequence:  class weight * cross-entropy
 *   retrieval: the mean over its masked spans of the hinge, and of the location loss
 *   ranking:   over the pairs of places that differ in the ranking that it starts, the mean of the hinge
 * A batch's loss, like the validation loss, is the mean over its examples, where a ranking counts as one and
 * stays together. There is no dropout. */
#pragma once

#include "assay/models/transformer/transformer.h"

enum { TUNING_NO_LABEL = -1 };

/* A linear map of each last hidden state: ".weight" [classes][width] and ".bias" [classes] in the adapter. */
#define TUNING_TOKEN_HEAD "token_classifier"
/* The same of a sequence's first state, where the model has no sequence head with as many classes. */
#define TUNING_SEQUENCE_HEAD "sequence_classifier"

/* A span of the output that masks stand for. Its confidence is the greatest
 * cos(first mask, i) + cos(last mask, j) over source tokens i <= j of one sentence. */
typedef struct {
    size_t first_token, last_token; /* the two masks, or the one mask twice */
    bool is_hallucinated;
    size_t located_token; /* of the source, where the first mask's evidence is known to be; else 0 */
} MaskedSpan;

typedef struct {
    TokenList tokens;           /* as tokenizer_lay_out gives them */
    const int8_t *token_labels; /* [tokens.count], each a class or TUNING_NO_LABEL; or NULL */
    int32_t label;              /* of the sequence, or TUNING_NO_LABEL */
    float weight;               /* above 0 */
    uint64_t cluster;           /* examples that share it are held out together */
    const MaskedSpan *spans;    /* [span_count], for the retrieval loss */
    size_t span_count;
    const int32_t *sentences; /* [tokens.count], with spans: a source token's sentence, and -1 for others */
    int64_t place;            /* in its ranking, where lower is better */
    bool joins_ranking;       /* of the example before it */
} TuningExample;

typedef struct {
    size_t class_count;         /* 0 for no such head */
    const float *class_weights; /* [class_count], or NULL for ones */
    float weight;
} TuningLoss;

typedef struct {
    float weight;
    /* The hinge is max(0, faithful - confidence), or max(0, confidence - hallucinated). */
    float faithful, hallucinated;
    size_t longest_token; /* of the source's span from i to j */
    /* Of the location loss: the cross-entropy of a located token among the source's, by their cosines with
     * the first mask over the temperature. */
    float location_weight, temperature;
} RetrievalLoss;

/* A sequence's score is the sum of the sequence head's logits, each times its class's value, and the hinge is
 * max(0, margin - (the better one's score - the worse one's)). */
typedef struct {
    float weight, margin;
    const float *class_values; /* [sequence.class_count], or NULL for no such loss */
} RankingLoss;

typedef struct {
    size_t first_layer; /* counted from 0; it and those above get LoRA on every linear map */
    size_t rank;
    float alpha;          /* LoRA's product is scaled by alpha / rank */
    const Adapter *start; /* or NULL; its rank and alpha replace those above, and its first layer if lower */

    /* The model's own sequence head is trained if it has that many classes, and transformer_classify then
     * uses it. */
    TuningLoss token, sequence;
    RetrievalLoss retrieval;
    RankingLoss ranking;

    size_t epochs, batch_size;
    float learning_rate; /* rises linearly over the warm-up, and then falls linearly to 0 */
    float warmup_share;  /* of the steps */
    float weight_decay;
    float clip_norm; /* of the whole gradient; 0 for no clipping */
    uint64_t seed;

    float validation_share; /* of the examples, in whole clusters; with 0 the last weights are kept */
    size_t validations;     /* in each epoch, evenly spaced */
    size_t patience;        /* stops after so many validations without a better loss; 0 for never */

    /* A file, or NULL. It is written now and then and on Ctrl-C, and stays for the caller to remove. A
     * training with the same model, examples and settings resumes from it; any other warns and starts over.
     */
    const char *checkpoint;
    double checkpoint_seconds;

    bool is_int8;           /* products with frozen weights, in all layers, forward and backward */
    bool is_f16;            /* the adapter's numbers */
    size_t threads;         /* 0 means one for each processor */
    const char *base_model; /* its name for adapter_config.json, or NULL */
} TuningSettings;

/* The upper half of the layers at rank 8, for one epoch in int8, with no head yet. */
TuningSettings tuning_defaults(const ModelShape *shape);

typedef struct {
    AdapterBytes adapter;    /* for adapter_from_bytes, or to be written as the two files */
    const bool *is_held_out; /* [count] */
    size_t steps, best_step; /* how many were taken, and after how many the weights were kept */
    double training_loss;    /* a running mean at the end */
    double validation_loss;  /* of the weights that were kept; NaN if nothing was held out */
} TuningResult;

/* Trains the model in `folder`. The arena owns the result. Fails on Ctrl-C, on an example that does not fit
 * the model or the settings, and when the loss stops being finite. `progress` may be NULL. */
bool tuning_train(Arena *arena, const char *folder, const TuningExample *examples, size_t count,
                  const TuningSettings *settings, const Progress *progress, TuningResult *result,
                  Error *error);
