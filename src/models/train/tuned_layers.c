/* Each block keeps what its backward pass reads. Frozen weights get no gradient, so going backward costs one
 * product for each map, as going forward does. */
#include "tuned_layers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* output = frozen(input) + scale * b a input */
typedef struct {
    Projection *frozen;
    Linear *transposed; /* made at its first use */
    float *transposed_weight;
    size_t parts, a_at, b_at;
    const float *input; /* of the latest pass */
    float *low;         /* [rows][parts][rank] */
} TunedMap;

typedef struct {
    const LayerConfig *config;
    const LayerWeights *weights;
    TunedMap qkv_map, out_map, up_map, down_map;
    const float *input;
    float *qkv, *mixed; /* [rows][3 * width] and [rows][width] */
    float *attended;    /* [rows][width]: the input plus what attention gives */
    float *feed_input;  /* [rows][width]: its norm */
    float *up, *inner;  /* [rows][up's out] and [rows][inner_width] */
    float *fed;         /* [rows][width]: the sum with what the feed-forward block gives */
    float *normed;      /* [rows][width]: the norm of the input if that comes first, and else of `fed` */
    float *table, *table_low; /* [distance_count][2 * width] and [distance_count][2 * rank], if relative */
} TunedLayer;

struct TunedLayers {
    Transformer *model;
    Kernels *kernels;
    const ModelConfig *config;
    const Parameters *parameters;
    size_t first, count, rank, width;
    float scale;
    TunedLayer *layers;                /* [count] */
    size_t *positions;                 /* [rows] */
    float *output;                     /* [rows][width], after a final norm */
    float *change, *wide, *inner;      /* gradients: [rows][width], [rows][any out], [rows][inner_width] */
    float *distances, *table_gradient; /* [distance_count][width] and [distance_count][2 * width] */
    float *frequencies;                /* [head_width / 2] */
};

/* --- One linear map --- */

static LoraMap lora_of(const TunedLayers *all, const TunedMap *map) {
    float *values = all->parameters->values, *gradients = all->parameters->gradients;
    const LinearSource *source = &map->frozen->source;
    return (LoraMap){values + map->a_at,
                     values + map->b_at,
                     gradients + map->a_at,
                     gradients + map->b_at,
                     map->parts,
                     all->rank,
                     source->in,
                     source->out / map->parts,
                     all->scale};
}

static void map_forward(const TunedLayers *all, TunedMap *map, const float *input, size_t rows,
                        float *output) {
    const LoraMap lora = lora_of(all, map);
    map->input = input;
    projection_apply(all->kernels, map->frozen, input, rows, output);
    lora_apply(all->kernels, &lora, input, rows, map->low, output);
}

static void transpose(Kernels *kernels, TunedMap *map) {
    const LinearSource *source = &map->frozen->source;
    float *weight = kernels_allocate(source->in * source->out * sizeof *weight);
    for (size_t i = 0, at = 0; i < map->parts; at += map->frozen->parts[i++]->shape[0]) {
        tensor_read_transposed(map->frozen->parts[i], source->out, weight + at);
        tensor_release(map->frozen->parts[i]);
    }
    map->transposed =
        linear_new(kernels, (LinearSource){weight, NUMBER_F32, NULL, source->in, source->out,
                                           .is_int8 = source->is_int8, .spares_outliers = true});
    if (linear_is_borrowing(map->transposed))
        map->transposed_weight = weight;
    else
        free(weight);
}

/* `input_gradient` may be NULL. */
static void map_backward(const TunedLayers *all, TunedMap *map, const float *gradient, size_t rows,
                         float *input_gradient) {
    const LoraMap lora = lora_of(all, map);
    if (input_gradient && !map->transposed)
        transpose(all->kernels, map);
    if (input_gradient)
        linear_apply(all->kernels, map->transposed, gradient, rows, input_gradient);
    lora_backward(all->kernels, &lora, map->input, map->low, gradient, rows, input_gradient);
}

/* --- Attention --- */

/* The query and key maps also read the embeddings of the distances. */
static LoraMap position_lora(const TunedLayers *all, const TunedLayer *layer) {
    LoraMap lora = lora_of(all, &layer->qkv_map);
    lora.parts = 2;
    return lora;
}

static void map_positions(const TunedLayers *all, const TunedLayer *layer) {
    const size_t rows = all->config->distance_count, index = all->first + (size_t)(layer - all->layers);
    const LoraMap lora = position_lora(all, layer);
    memcpy(layer->table, weights_positions(all->kernels, all->config, &all->model->weights, index).table,
           rows * 2 * all->width * sizeof(float));
    lora_apply(all->kernels, &lora, all->distances, rows, layer->table_low, layer->table);
}

static void map_positions_backward(const TunedLayers *all, const TunedLayer *layer) {
    const size_t rows = all->config->distance_count;
    const LoraMap lora = position_lora(all, layer);
    lora_backward(all->kernels, &lora, all->distances, layer->table_low, all->table_gradient, rows, NULL);
    memset(all->table_gradient, 0, rows * 2 * all->width * sizeof(float));
}

/* mixed = softmax(q k / sqrt(head_width)) v, where q, k, v = qkv(x) */
static void attend(const TunedLayers *all, const TunedPass *pass, TunedLayer *layer, const float *x) {
    const Attention *attention = &layer->config->attention;
    const RelativePositions positions = {layer->table, all->config->distance_rows};
    map_forward(all, &layer->qkv_map, x, pass->rows, layer->qkv);
    if (all->config->family->is_rotary)
        kernels_rotate(all->kernels, attention, layer->config->frequencies, all->positions, layer->qkv,
                       pass->rows);
    if (layer->table)
        map_positions(all, layer);
    for (size_t i = 0, at = 0; i < pass->count; at += pass->sequences[i++].count * all->width) {
        const size_t count = pass->sequences[i].count;
        if (layer->table)
            kernels_attend_relatively(all->kernels, attention, &positions, layer->qkv + 3 * at, count,
                                      layer->mixed + at);
        else
            kernels_attend(all->kernels, attention, layer->qkv + 3 * at, count, layer->mixed + at);
    }
}

/* `x_gradient` may be NULL, or `gradient`. */
static void attend_backward(const TunedLayers *all, const TunedPass *pass, TunedLayer *layer,
                            const float *gradient, float *x_gradient) {
    const Attention *attention = &layer->config->attention;
    const RelativePositions positions = {layer->table, all->config->distance_rows};
    memset(all->wide, 0, pass->rows * 3 * all->width * sizeof(float));
    for (size_t i = 0, at = 0; i < pass->count; at += pass->sequences[i++].count * all->width)
        kernels_attend_backward(
            all->kernels, (AttentionGradients){attention, layer->table ? &positions : NULL,
                                               layer->qkv + 3 * at, gradient + at, pass->sequences[i].count,
                                               all->wide + 3 * at, all->table_gradient});
    if (layer->table)
        map_positions_backward(all, layer);
    if (all->config->family->is_rotary) {
        for (size_t i = 0; i < attention->head_width / 2; i++)
            all->frequencies[i] = -layer->config->frequencies[i];
        kernels_rotate(all->kernels, attention, all->frequencies, all->positions, all->wide, pass->rows);
    }
    map_backward(all, &layer->qkv_map, all->wide, pass->rows, x_gradient);
}

/* --- The feed-forward block --- */

/* fed = down(activation(up(feed_input))), or with a gate down(activation(a) * b) where a, b = up(feed_input)
 */
static void feed_forward(const TunedLayers *all, TunedLayer *layer, size_t rows) {
    const ModelConfig *config = all->config;
    map_forward(all, &layer->up_map, layer->feed_input, rows, layer->up);
    if (config->family->is_gated)
        kernels_gate(all->kernels, config->activation, layer->up, rows, config->inner_width, layer->inner);
    else
        kernels_activate_into(all->kernels, config->activation, layer->up, rows * config->inner_width,
                              layer->inner);
    map_forward(all, &layer->down_map, layer->inner, rows, layer->fed);
}

/* Leaves the gradient of feed_input in `change`. */
static void feed_backward(const TunedLayers *all, TunedLayer *layer, const float *gradient, size_t rows) {
    const ModelConfig *config = all->config;
    const bool is_gated = config->family->is_gated;
    map_backward(all, &layer->down_map, gradient, rows, is_gated ? all->inner : all->wide);
    if (is_gated)
        kernels_gate_backward(all->kernels, config->activation, layer->up, all->inner, rows,
                              config->inner_width, all->wide);
    else
        kernels_activate_backward(all->kernels, config->activation, layer->up, rows * config->inner_width,
                                  all->wide);
    map_backward(all, &layer->up_map, all->wide, rows, all->change);
}

/* --- A layer --- */

/* `kept` may be `values`. */
static const float *keep_rows(const TunedPass *pass, size_t width, const float *values, float *kept) {
    for (size_t i = 0; i < pass->kept_count; i++)
        memmove(kept + i * width, values + pass->kept[i] * width, width * sizeof *kept);
    return kept;
}

static void keep_rows_backward(const TunedPass *pass, size_t width, float *gradient) {
    for (size_t row = pass->rows, left = pass->kept_count; row-- > 0;)
        if (left && pass->kept[left - 1] == row)
            memmove(gradient + row * width, gradient + --left * width, width * sizeof *gradient);
        else
            memset(gradient + row * width, 0, width * sizeof *gradient);
}

/* Norm first: x += attend(norm(x)); x += feed_forward(norm(x))
 * Otherwise:  x = norm(x + attend(x)); x = norm(x + feed_forward(x)) */
static const float *layer_forward(const TunedLayers *all, const TunedPass *pass, TunedLayer *layer,
                                  const float *x) {
    Kernels *kernels = all->kernels;
    const LayerWeights *weights = layer->weights;
    const bool is_pre_norm = all->config->family->is_pre_norm, is_top = layer == all->layers + all->count - 1;
    const bool norms_input = is_pre_norm && weights->attention_norm;
    const size_t rows = is_top ? pass->kept_count : pass->rows, width = all->width;
    layer->input = x;
    if (norms_input)
        kernels_norm(kernels, weights->attention_norm, x, NULL, pass->rows, layer->normed);
    attend(all, pass, layer, norms_input ? layer->normed : x);
    if (is_top) {
        keep_rows(pass, width, layer->mixed, layer->mixed);
        x = keep_rows(pass, width, x, all->change);
    }
    map_forward(all, &layer->out_map, layer->mixed, rows, layer->attended);
    kernels_add(kernels, layer->attended, x, rows * width);
    kernels_norm(kernels, is_pre_norm ? weights->feed_norm : weights->attention_norm, layer->attended, NULL,
                 rows, layer->feed_input);
    feed_forward(all, layer, rows);
    kernels_add(kernels, layer->fed, is_pre_norm ? layer->attended : layer->feed_input, rows * width);
    if (is_pre_norm)
        return layer->fed;
    kernels_norm(kernels, weights->feed_norm, layer->fed, NULL, rows, layer->normed);
    return layer->normed;
}

/* Turns the gradient of the layer's output into that of its input, which the lowest layer does not need. */
static void layer_backward(const TunedLayers *all, const TunedPass *pass, TunedLayer *layer,
                           float *gradient) {
    Kernels *kernels = all->kernels;
    const LayerWeights *weights = layer->weights;
    const bool is_pre_norm = all->config->family->is_pre_norm, is_top = layer == all->layers + all->count - 1;
    const size_t rows = is_top ? pass->kept_count : pass->rows, width = all->width;
    if (!is_pre_norm)
        kernels_norm_backward(kernels, weights->feed_norm, layer->fed, rows, gradient);
    feed_backward(all, layer, gradient, rows);
    if (is_pre_norm)
        kernels_norm_backward(kernels, weights->feed_norm, layer->attended, rows, all->change);
    kernels_add(kernels, gradient, all->change, rows * width);
    if (!is_pre_norm)
        kernels_norm_backward(kernels, weights->attention_norm, layer->attended, rows, gradient);
    map_backward(all, &layer->out_map, gradient, rows, all->change);
    if (is_top) {
        keep_rows_backward(pass, width, all->change);
        keep_rows_backward(pass, width, gradient);
    }
    attend_backward(all, pass, layer, all->change, layer == all->layers ? NULL : all->change);
    if (layer == all->layers)
        return;
    if (is_pre_norm)
        kernels_norm_backward(kernels, weights->attention_norm, layer->input, pass->rows, all->change);
    kernels_add(kernels, gradient, all->change, pass->rows * width);
}

const float *tuned_layers_forward(TunedLayers *layers, const TunedPass *pass, const float *input) {
    const Norm *final_norm = layers->model->weights.final_norm;
    for (size_t i = 0, row = 0; i < pass->count; i++)
        for (size_t j = 0; j < pass->sequences[i].count; j++)
            layers->positions[row++] = j;
    for (size_t i = 0; i < layers->count; i++)
        input = layer_forward(layers, pass, &layers->layers[i], input);
    if (!final_norm)
        return input;
    kernels_norm(layers->kernels, final_norm, input, NULL, pass->kept_count, layers->output);
    return layers->output;
}

void tuned_layers_backward(TunedLayers *layers, const TunedPass *pass, float *gradient) {
    const Norm *final_norm = layers->model->weights.final_norm;
    if (final_norm)
        kernels_norm_backward(layers->kernels, final_norm, layers->layers[layers->count - 1].fed,
                              pass->kept_count, gradient);
    for (size_t i = layers->count; i-- > 0;)
        layer_backward(layers, pass, &layers->layers[i], gradient);
}

/* --- Setting up --- */

typedef struct {
    Arena *arena;
    const TunedLayers *all;
    Parameters *parameters;
    size_t rows, layer_index;
} Builder;

const char *tuned_module_name(Arena *arena, const ModelConfig *config, const char *name) {
    return config->shape.head == HEAD_NONE ? name
                                           : arena_printf(arena, "%s.%s", config->family->prefix, name);
}

static float *new_floats(Arena *arena, size_t count) {
    float *values = kernels_allocate(count * sizeof *values);
    arena_defer(arena, free, values);
    return values;
}

static void free_map(void *object) {
    const TunedMap *map = object;
    linear_free(map->transposed);
    free(map->transposed_weight);
}

/* As in PEFT, `a` starts as PyTorch's linear maps do and `b` at zero. */
static void add_map(const Builder *builder, Projection *frozen, const char *const *modules, size_t parts,
                    TunedMap *map) {
    Arena *arena = builder->arena;
    Parameters *parameters = builder->parameters;
    const ModelConfig *config = builder->all->config;
    const size_t rank = builder->all->rank, in = frozen->source.in, out = frozen->source.out / parts;
    *map = (TunedMap){frozen, .parts = parts, .a_at = parameters->count,
                      .b_at = parameters->count + parts * rank * in,
                      .low = new_floats(arena, builder->rows * parts * rank)};
    arena_defer(arena, free_map, map);
    for (size_t i = 0; i < parts; i++) {
        const char *name =
            arena_printf(arena, "%s.%zu.%s", config->family->names->layers, builder->layer_index, modules[i]);
        name = tuned_module_name(arena, config, name);
        LIST_PUSH(arena, &parameters->lora_modules, name);
        parameters_add(arena, parameters,
                       (Parameter){arena_printf(arena, "%s.lora_A.weight", name), .rows = rank, .columns = in,
                                   .bound = 1 / sqrtf((float)in)});
    }
    for (size_t i = parameters->lora_modules.count - parts; i < parameters->lora_modules.count; i++)
        parameters_add(arena, parameters,
                       (Parameter){arena_printf(arena, "%s.lora_B.weight", parameters->lora_modules.items[i]),
                                   .rows = out, .columns = rank});
}

static void add_layer(const Builder *builder, TunedLayer *layer) {
    Arena *arena = builder->arena;
    const TunedLayers *all = builder->all;
    const ModelConfig *config = all->config;
    const TensorNames *names = config->family->names;
    const LayerWeights *weights = layer->weights = &all->model->weights.layers[builder->layer_index];
    const size_t size = builder->rows * all->width;
    layer->config = &config->layers[builder->layer_index];
    add_map(builder, weights->qkv, names->qkv, names->qkv[1] ? 3 : 1, &layer->qkv_map);
    add_map(builder, weights->attention_out, &names->attention_out, 1, &layer->out_map);
    add_map(builder, weights->up, &names->up, 1, &layer->up_map);
    add_map(builder, weights->down, &names->down, 1, &layer->down_map);
    layer->qkv = new_floats(arena, 3 * size);
    layer->mixed = new_floats(arena, size);
    layer->attended = new_floats(arena, size);
    layer->feed_input = new_floats(arena, size);
    layer->up = new_floats(arena, builder->rows * weights->up->source.out);
    layer->inner = new_floats(arena, builder->rows * config->inner_width);
    layer->fed = new_floats(arena, size);
    layer->normed = new_floats(arena, size);
    if (config->family->is_relative) {
        layer->table = new_floats(arena, config->distance_count * 2 * all->width);
        layer->table_low = new_floats(arena, config->distance_count * 2 * all->rank);
    }
}

TunedLayers *tuned_layers_new(Arena *arena, Transformer *model, const TuningSettings *settings,
                              size_t most_rows, Parameters *parameters) {
    const ModelConfig *config = &model->config;
    const size_t width = config->shape.width, first = settings->first_layer;
    TunedLayers *all = ARENA_NEW(arena, TunedLayers, 1);
    *all = (TunedLayers){model,          model->kernels, config,
                         parameters,     first,          config->shape.layer_count - first,
                         settings->rank, width,          .scale = settings->alpha / (float)settings->rank};
    all->layers = ARENA_NEW(arena, TunedLayer, all->count);
    for (size_t i = 0; i < all->count; i++)
        add_layer(&(Builder){arena, all, parameters, most_rows, first + i}, &all->layers[i]);
    all->positions = ARENA_NEW(arena, size_t, most_rows);
    all->output = new_floats(arena, most_rows * width);
    all->change = new_floats(arena, most_rows * width);
    all->wide = new_floats(arena, most_rows * MAX(3 * width, model->weights.layers[0].up->source.out));
    all->inner = new_floats(arena, most_rows * config->inner_width);
    all->frequencies = ARENA_NEW(arena, float, width);
    if (config->family->is_relative) {
        all->distances = new_floats(arena, config->distance_count * width);
        all->table_gradient = ARENA_NEW(arena, float, config->distance_count * 2 * width);
        weights_distances(all->kernels, config, &model->weights, all->distances);
    }
    return all;
}
