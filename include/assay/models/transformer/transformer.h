/* One transformer, driven by a checkpoint's config.json: BERT, DistilBERT, RoBERTa, XLM-R, ModernBERT or
 * DeBERTa-v2 and v3, or the causal GPT-2, Llama or Qwen2. */
#pragma once

#include "assay/base/progress.h"
#include "assay/models/tokenizer/tokenizer.h"
#include "assay/models/transformer/adapter.h"

typedef enum { HEAD_NONE, HEAD_MASKED, HEAD_TOKEN, HEAD_SEQUENCE, HEAD_CAUSAL } Head;

typedef struct {
    const char *family; /* config.json's model_type */
    Head head;
    size_t width, layer_count, vocabulary_size;
    size_t longest_token; /* the most tokens that a sequence may have */
    size_t output_count;  /* of the head: the vocabulary, or the labels */
    StringList labels;    /* of a token or sequence head */
} ModelShape;

/* Reads config.json alone, and is quick. A model that is not supported is named as such. */
bool transformer_read_shape(Arena *arena, const char *folder, ModelShape *shape, Error *error);
/* The same with an adapter, which may be NULL, and may bring a head of its own. Fails if it does not fit. */
bool transformer_read_adapted_shape(Arena *arena, const char *folder, const Adapter *adapter,
                                    ModelShape *shape, Error *error);

typedef struct Transformer Transformer;

typedef struct {
    bool is_int8;           /* the layers' matrix products; all else stays in float */
    size_t threads;         /* 0 means one for each processor */
    const Adapter *adapter; /* or NULL; merged into the weights, and must last as long as the model */
} TransformerOptions;

/* Checks every tensor's shape against the config. Pickles are never read. NULL on failure. */
Transformer *transformer_open(const char *folder, TransformerOptions options, Error *error);
/* Takes NULL. */
void transformer_close(Transformer *transformer);
const ModelShape *transformer_shape(const Transformer *transformer);

/* Runs `count` sequences as one batch without padding, and writes their hidden states one sequence after
 * another: states [all tokens][width]. A sequence's states do not depend on what else is in the batch.
 * `layer_count` stops early, as transformers' hidden_states[layer_count]; 0 means the last hidden state.
 * Fails on a sequence that is too long, or an id outside the vocabulary. One call at a time. */
bool transformer_encode(Transformer *transformer, const TokenList *sequences, size_t count,
                        size_t layer_count, float *states, Error *error);
/* One sequence's last hidden states and, from the same pass, those after `middle_count` layers, which is
 * fewer than all: both [tokens][width]. Of the last states, only the first token's and the second text's are
 * valid, and all that transformer_classify needs. Fails likewise. */
bool transformer_encode_with_middle(Transformer *transformer, const TokenList *sequence, size_t middle_count,
                                    float *middle_states, float *states, Error *error);
/* Applies a masked-word, next-word or token head to any rows of last hidden states:
 * states [count][width] give logits [count][output_count]. */
bool transformer_predict(Transformer *transformer, const float *states, size_t count, float *logits,
                         Error *error);
/* Applies a sequence head to one sequence: states [count][width] give logits [output_count]. */
bool transformer_classify(Transformer *transformer, const float *states, size_t count, float *logits,
                          Error *error);

/* One word that a masked or causal model is asked about. */
typedef struct {
    TokenList input; /* for a causal model, all that comes before the word, which is at least one token */
    size_t position; /* for a masked model, where in the input the word is predicted */
    int32_t id;
} Prediction;

/* The natural log probability of each, in their order. Whatever they share is computed once: an input, a
 * position in it, and for a causal model any start of an input. Fails as transformer_encode does, without a
 * head for words, and on Ctrl-C. `progress` may be NULL; it is only asked whether to stop. */
bool transformer_logprobs(Transformer *transformer, const Prediction *predictions, size_t count,
                          const Progress *progress, double *logprobs, Error *error);
