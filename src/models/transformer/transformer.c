/* Opens a model, and checks what goes into its forward pass and what comes out. */
#include "adapter_parts.h"
#include "forward.h"

#include <math.h>
#include <stdlib.h>

/* More rows at once make the products no quicker, and only take memory. */
enum { PASS_TOKENS = 2048 };

bool transformer_read_shape(Arena *arena, const char *folder, ModelShape *shape, Error *error) {
    return transformer_read_adapted_shape(arena, folder, NULL, shape, error);
}

bool transformer_read_adapted_shape(Arena *arena, const char *folder, const Adapter *adapter,
                                    ModelShape *shape, Error *error) {
    ModelConfig config;
    Checkpoint checkpoint;
    if (!model_config_read_adapted(arena, folder, adapter, &config, error))
        return false;
    *shape = config.shape;
    return !adapter || (checkpoint_open(arena, folder, &checkpoint, error) &&
                        adapter_overlay(arena, adapter, config.family, &checkpoint, error));
}

Transformer *transformer_open(const char *folder, TransformerOptions options, Error *error) {
    Transformer *model = memory_new(1, sizeof *model);
    Arena *arena = &model->arena;
    Checkpoint checkpoint;
    model->folder = arena_string(arena, folder);
    if (model_config_read_adapted(arena, folder, options.adapter, &model->config, error) &&
        checkpoint_open(arena, folder, &checkpoint, error) &&
        (!options.adapter ||
         adapter_overlay(arena, options.adapter, model->config.family, &checkpoint, error)) &&
        weights_read(arena, &checkpoint, &model->config, options.is_int8, &model->weights, error))
        model->kernels = kernels_open(options.threads, error);
    if (model->kernels)
        return model;
    transformer_close(model);
    return NULL;
}

void transformer_close(Transformer *transformer) {
    if (!transformer)
        return;
    arena_free(&transformer->arena);
    kernels_close(transformer->kernels);
    free(transformer->scratch.values);
    free(transformer);
}

const ModelShape *transformer_shape(const Transformer *transformer) {
    return &transformer->config.shape;
}

bool transformer_check_tokens(const Transformer *model, const TokenList *tokens, Error *error) {
    const ModelConfig *config = &model->config;
    if (tokens->count > config->shape.longest_token)
        return error_set(error, "%s: a sequence has %zu tokens, and the model takes at most %zu",
                         model->folder, tokens->count, config->shape.longest_token);
    for (size_t i = 0; i < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        if (token->id < 0 || (size_t)token->id >= config->shape.vocabulary_size)
            return error_set(
                error,
                "%s: token id %d is outside the vocabulary of %zu; the tokenizer must be the model's own",
                model->folder, token->id, config->shape.vocabulary_size);
        /* transformers gives no types to a model that has only one, whatever its tokenizer says. */
        if (config->type_count > 1 && (token->type < 0 || (size_t)token->type >= config->type_count))
            return error_set(
                error, "%s: token type %d is outside the model's %zu; the tokenizer must be the model's own",
                model->folder, token->type, config->type_count);
    }
    return true;
}

/* The files hold no checksum, so this is the only sign of damage within a tensor. */
bool transformer_check_finite(const Transformer *model, const float *values, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return error_set(error,
                             "%s: the model gives numbers that are not finite, so its weights are damaged; "
                             "get the model again",
                             model->folder);
    return true;
}

bool transformer_encode(Transformer *transformer, const TokenList *sequences, size_t count,
                        size_t layer_count, float *states, Error *error) {
    const ModelShape *shape = &transformer->config.shape;
    if (layer_count > shape->layer_count)
        return error_set(error, "%s: has no layer %zu; its last is %zu", transformer->folder, layer_count,
                         shape->layer_count);
    for (size_t i = 0; i < count; i++)
        if (!transformer_check_tokens(transformer, &sequences[i], error))
            return false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t rows = sequences[end++].count;
        while (end < count && rows + sequences[end].count <= PASS_TOKENS)
            rows += sequences[end++].count;
        if (rows == 0)
            continue;
        forward_encode(transformer,
                       &(Batch){.sequences = sequences + first, .count = end - first, .rows = rows},
                       layer_count ? layer_count : shape->layer_count, states);
        if (!transformer_check_finite(transformer, states, rows * shape->width, error))
            return false;
        states += rows * shape->width;
    }
    return true;
}

bool transformer_encode_with_middle(Transformer *transformer, const TokenList *sequence, size_t middle_count,
                                    float *middle_states, float *states, Error *error) {
    const ModelShape *shape = &transformer->config.shape;
    if (!transformer_check_tokens(transformer, sequence, error))
        return false;
    Batch batch = {.sequences = sequence, .count = 1, .rows = sequence->count, .middle_count = middle_count};
    batch.middle_states = middle_states;
    while (!transformer->config.pools_mean && batch.unread_rows + 1 < sequence->count &&
           sequence->items[batch.unread_rows + 1].text != 1)
        batch.unread_rows++;
    if (batch.rows)
        forward_encode(transformer, &batch, shape->layer_count, states);
    return transformer_check_finite(transformer, states, batch.rows * shape->width, error);
}

bool transformer_predict(Transformer *transformer, const float *states, size_t count, float *logits,
                         Error *error) {
    const ModelShape *shape = &transformer->config.shape;
    if (!head_gives_words(shape->head) && shape->head != HEAD_TOKEN)
        return error_set(error, "%s: has no head for masked words or for token classification",
                         transformer->folder);
    if (count > 0)
        forward_head(transformer, states, count, logits);
    return transformer_check_finite(transformer, logits, count * shape->output_count, error);
}

bool transformer_classify(Transformer *transformer, const float *states, size_t count, float *logits,
                          Error *error) {
    const ModelShape *shape = &transformer->config.shape;
    if (shape->head != HEAD_SEQUENCE)
        return error_set(error, "%s: has no head for sequence classification", transformer->folder);
    if (count == 0)
        return error_set(error, "%s: cannot classify a sequence without tokens", transformer->folder);
    float *pooled = memory_new(shape->width, sizeof *pooled);
    forward_pool(transformer, states, count, pooled);
    forward_head(transformer, pooled, 1, logits);
    free(pooled);
    return transformer_check_finite(transformer, logits, shape->output_count, error);
}
