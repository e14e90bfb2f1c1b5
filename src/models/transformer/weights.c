/* Finds each weight that the config calls for, under any of the names that checkpoints give it. */
#include "weights.h"

#include "assay/base/strings.h"

#include <stdlib.h>
#include <string.h>

#define MISMATCH "; the config and the weights must come from one model"

/* After a failure nothing more is found, so that a list of weights reads without a check for each. */
typedef struct {
    Arena *arena;
    const Checkpoint *checkpoint;
    const ModelConfig *config;
    const char *scope; /* comes before each name */
    bool is_int8, has_failed;
    Error *error;
} Loader;

static const Tensor *find(const Loader *loader, const char *name) {
    const Tensor *tensor = checkpoint_find(loader->checkpoint, name);
    return tensor ? tensor
                  : checkpoint_find(loader->checkpoint, arena_printf(loader->arena, "%s.%s",
                                                                     loader->config->family->prefix, name));
}

static const char *full_name(const Loader *loader, const char *module, const char *part) {
    return arena_printf(loader->arena, "%s%s.%s", loader->scope, module, part);
}

/* `columns` is 0 for a vector. */
static bool check(const Loader *loader, const Tensor *tensor, const char *name, size_t rows, size_t columns) {
    const size_t shape[] = {rows, columns}, axis_count = columns ? 2 : 1;
    if (!tensor)
        return error_set(loader->error, "%s: lacks tensor %s, which config.json calls for" MISMATCH,
                         loader->checkpoint->file, name);
    if (!tensor->type->is_weight)
        return error_set(loader->error,
                         "%s: tensor %s is %s, which is not supported (supported: F32, F16, BF16)",
                         tensor->file, tensor->name, tensor->type->name);
    if (!tensor_has_shape(tensor, shape, axis_count))
        return error_set(loader->error, "%s: tensor %s has shape %s, but config.json calls for %s" MISMATCH,
                         tensor->file, tensor->name,
                         tensor_shape_text(loader->arena, tensor->shape, tensor->axis_count),
                         tensor_shape_text(loader->arena, shape, axis_count));
    return true;
}

static const Tensor *require(Loader *loader, const char *name, size_t rows, size_t columns) {
    const Tensor *tensor = find(loader, name);
    loader->has_failed = loader->has_failed || !check(loader, tensor, name, rows, columns);
    return loader->has_failed ? NULL : tensor;
}

/* Leaving out a weight that the model was trained with would give wrong numbers without a word. */
static void forbid(Loader *loader, const char *name) {
    const Tensor *tensor = find(loader, name);
    if (!tensor || loader->has_failed)
        return;
    loader->has_failed = true;
    (void)error_set(loader->error, "%s: has tensor %s, which config.json has no place for" MISMATCH,
                    tensor->file, tensor->name);
}

static const Tensor *load_table(Loader *loader, const char *module, size_t rows) {
    return module && rows
               ? require(loader, full_name(loader, module, "weight"), rows, loader->config->shape.width)
               : NULL;
}

static const float *load_vector(Loader *loader, const char *name, size_t count) {
    const Tensor *tensor = require(loader, name, count, 0);
    if (!tensor)
        return NULL;
    float *values = ARENA_NEW(loader->arena, float, count);
    tensor_read(tensor, 0, count, values);
    return values;
}

static const float *load_bias(Loader *loader, const char *name, size_t count, bool has_bias) {
    if (has_bias)
        return load_vector(loader, name, count);
    forbid(loader, name);
    return NULL;
}

static const Norm *load_norm(Loader *loader, const char *module) {
    if (!module)
        return NULL;
    const ModelConfig *config = loader->config;
    const bool is_old = find(loader, full_name(loader, module, "gamma"));
    Norm *norm = ARENA_NEW(loader->arena, Norm, 1);
    *norm = (Norm){
        .width = config->shape.width, .epsilon = config->epsilon, .is_rms = config->family->is_rms_norm};
    norm->weight = load_vector(loader, full_name(loader, module, is_old ? "gamma" : "weight"), norm->width);
    norm->bias = load_bias(loader, full_name(loader, module, is_old ? "beta" : "bias"), norm->width,
                           config->biases.norm);
    return norm;
}

static void free_projection(void *object) {
    Projection *projection = object;
    linear_free(projection->linear);
    free(projection->joined);
    projection->linear = NULL;
    projection->joined = NULL;
}

static Projection *new_projection(const Loader *loader, size_t out, size_t in) {
    Projection *projection = ARENA_NEW(loader->arena, Projection, 1);
    projection->source =
        (LinearSource){.out = out, .in = in, .is_int8 = loader->is_int8, .spares_outliers = true};
    arena_defer(loader->arena, free_projection, projection);
    return projection;
}

static Projection *load_projection(Loader *loader, const char *module, size_t out, size_t in, bool has_bias) {
    Projection *projection = new_projection(loader, out, in);
    const bool is_transposed = projection->is_transposed = loader->config->family->is_transposed;
    projection->parts[0] = require(loader, full_name(loader, module, "weight"), is_transposed ? in : out,
                                   is_transposed ? out : in);
    projection->source.bias = load_bias(loader, full_name(loader, module, "bias"), out, has_bias);
    return projection;
}

/* Several maps of the states as one product, which is quicker. */
static Projection *load_joined(Loader *loader, const char *const *modules, const size_t *outs, size_t count,
                               bool has_bias) {
    Projection *joined = new_projection(loader, 0, loader->config->shape.width);
    const float *biases[COUNT_OF(joined->parts)];
    for (size_t i = 0; i < count; i++) {
        joined->parts[i] =
            require(loader, full_name(loader, modules[i], "weight"), outs[i], joined->source.in);
        biases[i] = load_bias(loader, full_name(loader, modules[i], "bias"), outs[i], has_bias);
        joined->source.out += outs[i];
    }
    if (loader->has_failed || !has_bias)
        return joined;
    float *bias = ARENA_NEW(loader->arena, float, joined->source.out);
    for (size_t i = 0, at = 0; i < count; at += outs[i++])
        memcpy(bias + at, biases[i], outs[i] * sizeof *bias);
    joined->source.bias = bias;
    return joined;
}

static Projection *load_qkv(Loader *loader, const char *const modules[3], const Attention *attention) {
    const ModelConfig *config = loader->config;
    if (!modules[1])
        return load_projection(loader, modules[0], attention_qkv_width(attention), config->shape.width,
                               config->biases.qkv);
    const size_t keys = attention_key_heads(attention) * attention->head_width;
    const size_t outs[] = {attention->head_count * attention->head_width, keys, keys};
    return load_joined(loader, modules, outs, 3, config->biases.qkv);
}

static Projection *load_up(Loader *loader, const TensorNames *names) {
    const ModelConfig *config = loader->config;
    const size_t inner = config->inner_width;
    if (names->gate)
        return load_joined(loader, (const char *[]){names->gate, names->up}, (size_t[]){inner, inner}, 2,
                           config->biases.feed);
    return load_projection(loader, names->up, config->family->is_gated ? 2 * inner : inner,
                           config->shape.width, config->biases.feed);
}

static void free_position_table(void *layer) {
    free(((LayerWeights *)layer)->position_table);
}

static void load_position_maps(Loader *loader, LayerWeights *layer) {
    const size_t width = loader->config->shape.width;
    layer->position_qk = load_joined(loader, loader->config->family->names->qkv, (size_t[]){width, width}, 2,
                                     loader->config->biases.qkv);
    layer->position_qk->source.is_int8 = false;
    arena_defer(loader->arena, free_position_table, layer);
}

static void load_layer(Loader *loader, size_t index, LayerWeights *layer) {
    const ModelConfig *config = loader->config;
    const Family *family = config->family;
    const TensorNames *names = family->names;
    const size_t width = config->shape.width, inner = config->inner_width;
    loader->scope = arena_printf(loader->arena, "%s.%zu.", names->layers, index);
    const Attention *attention = &config->layers[index].attention;
    layer->qkv = load_qkv(loader, names->qkv, attention);
    if (family->is_relative)
        load_position_maps(loader, layer);
    layer->attention_out =
        load_projection(loader, names->attention_out, width, attention->head_count * attention->head_width,
                        config->biases.attention_out);
    layer->up = load_up(loader, names);
    layer->down = load_projection(loader, names->down, width, inner, config->biases.feed);
    /* The embeddings have just been through a norm of their own. */
    layer->attention_norm = family->is_pre_norm && names->embedding_norm && index == 0
                                ? NULL
                                : load_norm(loader, names->attention_norm);
    layer->feed_norm = load_norm(loader, names->feed_norm);
    layer->up->source.input_gains = (family->is_pre_norm ? layer->feed_norm : layer->attention_norm)->weight;
    loader->scope = "";
}

/* A tied decoder is saved once, as the word embeddings. */
static Projection *load_decoder(Loader *loader, const HeadNames *names, const Tensor *words) {
    const ModelConfig *config = loader->config;
    const size_t out = config->shape.vocabulary_size, in = config->shape.width;
    const char *weight = full_name(loader, names->output, "weight"),
               *bias = full_name(loader, names->output, "bias");
    if (names->output_bias && !find(loader, bias))
        bias = names->output_bias;
    Projection *decoder = new_projection(loader, out, in);
    decoder->parts[0] = config->is_tied && !find(loader, weight) ? words : require(loader, weight, out, in);
    decoder->source.bias = load_bias(loader, bias, out, config->biases.decoder);
    return decoder;
}

static void load_head(Loader *loader, const Tensor *words, HeadWeights *head) {
    const ModelConfig *config = loader->config;
    const ModelShape *shape = &config->shape;
    const HeadNames *names = &config->family->names->heads[shape->head];
    loader->is_int8 = false;
    if (names->dense)
        head->dense = load_projection(loader, names->dense, shape->width, shape->width, config->biases.head);
    head->norm = load_norm(loader, names->norm);
    head->output = head_gives_words(shape->head)
                       ? load_decoder(loader, names, words)
                       : load_projection(loader, names->output, shape->output_count, shape->width, true);
}

bool weights_read(Arena *arena, const Checkpoint *checkpoint, const ModelConfig *config, bool is_int8,
                  ModelWeights *weights, Error *error) {
    Loader loader = {arena, checkpoint, config, .scope = "", .is_int8 = is_int8, .error = error};
    const TensorNames *names = config->family->names;
    const size_t layer_count = config->shape.layer_count;
    *weights = (ModelWeights){.layers = ARENA_NEW(arena, LayerWeights, layer_count)};
    weights->words = load_table(&loader, names->words, config->shape.vocabulary_size);
    weights->positions = load_table(&loader, names->positions, config->position_count);
    weights->types = load_table(&loader, names->types, config->type_count);
    weights->embedding_norm = load_norm(&loader, names->embedding_norm);
    weights->distances = load_table(&loader, names->distances, config->distance_count);
    if (config->has_distance_norm)
        weights->distance_norm = load_norm(&loader, names->distance_norm);
    else if (names->distance_norm)
        forbid(&loader, full_name(&loader, names->distance_norm, "weight"));
    for (size_t i = 0; i < layer_count; i++)
        load_layer(&loader, i, &weights->layers[i]);
    forbid(&loader, arena_printf(arena, "%s.%zu.%s.weight", names->layers, layer_count, names->up));
    weights->final_norm = load_norm(&loader, names->final_norm);
    if (config->shape.head != HEAD_NONE)
        load_head(&loader, weights->words, &weights->head);
    return !loader.has_failed;
}

/* weight [out][in] is the tensor, with any adapter's update. */
static void read_merged(Kernels *kernels, const Tensor *tensor, float *weight) {
    const LowRank *update = tensor->update;
    tensor_read(tensor, 0, tensor->count, weight);
    if (!update)
        return;
    float *up = memory_new(update->up->count + update->down->count, sizeof *up),
          *down = up + update->up->count;
    tensor_read(update->up, 0, update->up->count, up);
    tensor_read(update->down, 0, update->down->count, down);
    for (size_t i = 0; i < update->up->count; i++)
        up[i] *= update->scale;
    kernels_add_low_rank(kernels, up, down, tensor->shape[0], update->down->shape[0], tensor->shape[1],
                         weight);
    free(up);
}

static void prepare(Kernels *kernels, Projection *projection) {
    LinearSource source = projection->source;
    const Tensor *const *parts = projection->parts;
    source.weight = parts[0]->data;
    source.type = parts[0]->type->number;
    if (parts[1] || parts[0]->update || projection->is_transposed) {
        projection->joined = kernels_allocate(source.out * source.in * sizeof(float));
        if (projection->is_transposed)
            tensor_read_transposed(parts[0], source.in, projection->joined);
        else
            for (size_t i = 0, at = 0; i < COUNT_OF(projection->parts) && parts[i]; at += parts[i++]->count)
                read_merged(kernels, parts[i], projection->joined + at);
        source.weight = projection->joined;
        source.type = NUMBER_F32;
    }
    projection->linear = linear_new(kernels, source);
    if (!linear_is_borrowing(projection->linear)) {
        free(projection->joined);
        projection->joined = NULL;
    }
    for (size_t i = 0; i < COUNT_OF(projection->parts) && parts[i]; i++)
        tensor_release(parts[i]);
}

const Linear *projection_linear(Kernels *kernels, Projection *projection) {
    if (!projection->linear)
        prepare(kernels, projection);
    return projection->linear;
}

void projection_apply(Kernels *kernels, Projection *projection, const float *input, size_t rows,
                      float *output) {
    linear_apply(kernels, projection_linear(kernels, projection), input, rows, output);
}

void weights_distances(Kernels *kernels, const ModelConfig *config, const ModelWeights *weights,
                       float *rows) {
    tensor_read(weights->distances, 0, weights->distances->count, rows);
    if (weights->distance_norm)
        kernels_norm(kernels, weights->distance_norm, rows, NULL, config->distance_count, rows);
}

RelativePositions weights_positions(Kernels *kernels, const ModelConfig *config, const ModelWeights *weights,
                                    size_t layer_index) {
    LayerWeights *layer = &weights->layers[layer_index];
    if (!layer->position_table) {
        float *rows = memory_new(weights->distances->count, sizeof *rows);
        layer->position_table = kernels_allocate(2 * weights->distances->count * sizeof(float));
        weights_distances(kernels, config, weights, rows);
        projection_apply(kernels, layer->position_qk, rows, config->distance_count, layer->position_table);
        free_projection(layer->position_qk);
        free(rows);
    }
    return (RelativePositions){layer->position_table, config->distance_rows};
}
