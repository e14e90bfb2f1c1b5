/* The forward pass. A batch is its sequences' rows end to end: only attention knows where each one starts. */
#include "forward.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Kernels *kernels;
    const ModelConfig *config;
    const ModelWeights *weights;
    const TokenList *sequences;
    size_t sequence_count, rows;
    const size_t *positions; /* [rows]: each one's place in its whole sequence */
    float *change;           /* [rows][width]: what a block adds to the states */
    float *wide;             /* [rows][qkv's out] in attention, [rows][up's out] in the feed-forward block */
    float *mixed;            /* [rows][heads * head_width] in attention, [rows][inner_width] after a gate */
} Pass;

static float *reserve(ForwardScratch *scratch, size_t count) {
    if (count > scratch->capacity) {
        free(scratch->values);
        *scratch = (ForwardScratch){memory_resize(NULL, count, sizeof(float)), count};
    }
    return scratch->values;
}

/* `row` [width] is scratch. */
static void add_embedding(const Tensor *table, size_t index, float *row, float *sum) {
    const size_t width = table->shape[1];
    tensor_read(table, index * width, width, row);
    for (size_t i = 0; i < width; i++)
        sum[i] += row[i];
}

/* x = word + type + position, for one sequence: x [count][width]. */
static void embed(const Pass *pass, const ModelWeights *weights, const TokenList *tokens,
                  size_t first_position, float *x) {
    const ModelConfig *config = pass->config;
    const size_t width = config->shape.width;
    const bool skips_padding = config->family->counts_from_padding;
    size_t position = skips_padding ? config->padding_id + 1 : first_position;
    for (size_t i = 0; i < tokens->count; i++, x += width) {
        const size_t id = (size_t)tokens->items[i].id;
        tensor_read(weights->words, id * width, width, x);
        if (weights->types)
            add_embedding(weights->types, config->type_count > 1 ? (size_t)tokens->items[i].type : 0,
                          pass->change, x);
        if (weights->positions)
            add_embedding(weights->positions, skips_padding && id == config->padding_id ? id : position++,
                          pass->change, x);
    }
}

static void attend_sequence(const Pass *pass, const LayerConfig *config, size_t row, size_t count) {
    const size_t width = pass->config->shape.width;
    const float *qkv = pass->wide + row * 3 * width;
    float *output = pass->mixed + row * width;
    if (pass->config->family->is_relative) {
        const RelativePositions positions = weights_positions(pass->kernels, pass->config, pass->weights,
                                                              (size_t)(config - pass->config->layers));
        kernels_attend_relatively(pass->kernels, &config->attention, &positions, qkv, count, output);
    } else {
        kernels_attend(pass->kernels, &config->attention, qkv, count, output);
    }
}

/* change = out(softmax(q k / sqrt(head_width)) v), where q, k, v = qkv(x). `x` may be `change`. */
static void attend(const Pass *pass, const LayerConfig *config, const LayerWeights *layer, const float *x) {
    const Attention *attention = &config->attention;
    projection_apply(pass->kernels, layer->qkv, x, pass->rows, pass->wide);
    if (pass->config->family->is_rotary)
        kernels_rotate(pass->kernels, attention, config->frequencies, pass->positions, pass->wide,
                       pass->rows);
    if (pass->config->family->is_causal)
        kernels_attend_causally(pass->kernels, attention, pass->positions, pass->wide, pass->rows,
                                pass->mixed);
    else
        for (size_t i = 0, row = 0; i < pass->sequence_count; row += pass->sequences[i++].count)
            if (pass->sequences[i].count)
                attend_sequence(pass, config, row, pass->sequences[i].count);
    projection_apply(pass->kernels, layer->attention_out, pass->mixed, pass->rows, pass->change);
}

/* change = down(activation(up(x))), or with a gate down(activation(a) * b) where a, b = up(x). */
static void feed_forward(const Pass *pass, const LayerWeights *layer, const float *x) {
    const ModelConfig *config = pass->config;
    float *inner = config->family->is_gated ? pass->mixed : pass->wide; /* [rows][inner_width] */
    projection_apply(pass->kernels, layer->up, x, pass->rows, pass->wide);
    if (config->family->is_gated)
        kernels_gate(pass->kernels, config->activation, pass->wide, pass->rows, config->inner_width, inner);
    else
        kernels_activate(pass->kernels, config->activation, inner, pass->rows * config->inner_width);
    projection_apply(pass->kernels, layer->down, inner, pass->rows, pass->change);
}

static const float *normed(const Pass *pass, const Norm *norm, const float *x) {
    if (!norm)
        return x;
    kernels_norm(pass->kernels, norm, x, NULL, pass->rows, pass->change);
    return pass->change;
}

/* x = norm(x + attend(x)), or x += attend(norm(x)) */
static void attention_block(const Pass *pass, const LayerConfig *config, const LayerWeights *layer,
                            float *x) {
    if (pass->config->family->is_pre_norm) {
        attend(pass, config, layer, normed(pass, layer->attention_norm, x));
        kernels_add(pass->kernels, x, pass->change, pass->rows * pass->config->shape.width);
    } else {
        attend(pass, config, layer, x);
        kernels_norm(pass->kernels, layer->attention_norm, pass->change, x, pass->rows, x);
    }
}

/* x = norm(x + feed_forward(x)), or x += feed_forward(norm(x)) */
static void feed_block(const Pass *pass, const LayerWeights *layer, float *x) {
    if (pass->config->family->is_pre_norm) {
        feed_forward(pass, layer, normed(pass, layer->feed_norm, x));
        kernels_add(pass->kernels, x, pass->change, pass->rows * pass->config->shape.width);
    } else {
        feed_forward(pass, layer, x);
        kernels_norm(pass->kernels, layer->feed_norm, pass->change, x, pass->rows, x);
    }
}

/* Leaves out the `spared` rows after the first, by moving that one over the last of them and back. */
static void feed_block_sparing(Pass pass, const LayerWeights *layer, size_t spared, float *x) {
    const size_t width = pass.config->shape.width;
    float *rest = x + spared * width;
    pass.rows -= spared;
    memmove(rest, x, width * sizeof *x);
    feed_block(&pass, layer, rest);
    memmove(x, rest, width * sizeof *x);
}

void forward_encode(Transformer *model, const Batch *batch, size_t layer_count, float *states) {
    const ModelConfig *config = &model->config;
    const ModelWeights *weights = &model->weights;
    const LayerWeights *layer = &weights->layers[0];
    const size_t rows = batch->rows, width = config->shape.width;
    const size_t wide = MAX(layer->qkv->source.out, layer->up->source.out);
    const size_t mixed =
        MAX(layer->attention_out->source.in, config->family->is_gated ? config->inner_width : 0);
    float *room = reserve(&model->scratch, rows * (width + wide + mixed));
    size_t *positions = memory_new(rows, sizeof *positions);
    const Pass pass = {model->kernels,
                       config,
                       weights,
                       batch->sequences,
                       batch->count,
                       rows,
                       positions,
                       .change = room,
                       .wide = room + rows * width,
                       .mixed = room + rows * (width + wide)};

    for (size_t i = 0, row = 0; i < batch->count; i++) {
        const size_t first = batch->shared_token ? batch->shared_token[i] : 0;
        embed(&pass, weights, &batch->sequences[i], first, states + row * width);
        for (size_t j = 0; j < batch->sequences[i].count; j++)
            positions[row++] = first + j;
    }
    if (weights->embedding_norm)
        kernels_norm(pass.kernels, weights->embedding_norm, states, NULL, rows, states);
    for (size_t i = 0; i < layer_count; i++) {
        if (batch->middle_states && i == batch->middle_count)
            memcpy(batch->middle_states, states, rows * width * sizeof *states);
        attention_block(&pass, &config->layers[i], &weights->layers[i], states);
        feed_block_sparing(pass, &weights->layers[i], i + 1 == layer_count ? batch->unread_rows : 0, states);
    }
    if (weights->final_norm && layer_count == config->shape.layer_count)
        kernels_norm(pass.kernels, weights->final_norm, states, NULL, rows, states);
    free(positions);
}

static void activate_head(const Transformer *model, float *values, size_t count) {
    if (model->config.is_head_tanh)
        for (size_t i = 0; i < count; i++)
            values[i] = tanhf(values[i]);
    else
        kernels_activate(model->kernels, model->config.head_activation, values, count);
}

/* norm(activation(dense(x))) */
const float *forward_head_input(Transformer *model, const float *states, size_t rows) {
    const HeadWeights *head = &model->weights.head;
    if (!head->dense)
        return states;
    const size_t count = rows * model->config.shape.width;
    float *hidden = reserve(&model->scratch, count); /* [rows][width] */
    projection_apply(model->kernels, head->dense, states, rows, hidden);
    activate_head(model, hidden, count);
    if (head->norm)
        kernels_norm(model->kernels, head->norm, hidden, NULL, rows, hidden);
    return hidden;
}

void forward_head(Transformer *model, const float *states, size_t rows, float *logits) {
    projection_apply(model->kernels, model->weights.head.output, forward_head_input(model, states, rows),
                     rows, logits);
}

void forward_pool(const Transformer *model, const float *states, size_t rows, float *pooled) {
    const size_t width = model->config.shape.width, taken = model->config.pools_mean ? rows : 1;
    memset(pooled, 0, width * sizeof *pooled);
    for (size_t row = 0; row < taken; row++)
        for (size_t i = 0; i < width; i++)
            pooled[i] += states[row * width + i] / (float)taken;
}
