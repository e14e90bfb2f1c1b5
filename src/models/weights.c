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
    if (tensor->axis_count != axis_count || memcmp(tensor->shape, shape, axis_count * sizeof *shape) != 0)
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
    return module ? require(loader, full_name(loader, module, "weight"), rows, loader->config->shape.width)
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
    *norm = (Norm){.width = config->shape.width, .epsilon = config->epsilon};
    norm->weight = load_vector(loader, full_name(loader, module, is_old ? "gamma" : "weight"), norm->width);
    norm->bias = load_bias(loader, full_name(loader, module, is_old ? "beta" : "bias"), norm->width,
                           config->biases.norm);
    return norm;
}

static void free_projection(void *object) {
    Projection *projection = object;
    linear_free(projection->linear);
    free(projection->joined);
}

static Projection *new_projection(const Loader *loader, size_t out, size_t in) {
    Projection *projection = ARENA_NEW(loader->arena, Projection, 1);
    projection->source = (LinearSource){.out = out, .in = in, .is_int8 = loader->is_int8};
    arena_defer(loader->arena, free_projection, projection);
    return projection;
}

static Projection *load_projection(Loader *loader, const char *module, size_t out, size_t in, bool has_bias) {
    Projection *projection = new_projection(loader, out, in);
    projection->parts[0] = require(loader, full_name(loader, module, "weight"), out, in);
    projection->source.bias = load_bias(loader, full_name(loader, module, "bias"), out, has_bias);
    return projection;
}

/* Queries, keys and values come from one product, which is quicker than three. */
static Projection *load_qkv(Loader *loader, const char *const modules[3]) {
    const size_t width = loader->config->shape.width;
    if (!modules[1])
        return load_projection(loader, modules[0], 3 * width, width, loader->config->biases.attention);
    Projection *qkv = new_projection(loader, 3 * width, width);
    const Tensor *biases[3];
    for (size_t i = 0; i < 3; i++) {
        qkv->parts[i] = require(loader, full_name(loader, modules[i], "weight"), width, width);
        biases[i] = require(loader, full_name(loader, modules[i], "bias"), width, 0);
    }
    if (loader->has_failed)
        return NULL;
    float *bias = ARENA_NEW(loader->arena, float, 3 * width);
    for (size_t i = 0; i < 3; i++)
        tensor_read(biases[i], 0, width, bias + i * width);
    qkv->source.bias = bias;
    return qkv;
}

static void load_layer(Loader *loader, size_t index, LayerWeights *layer) {
    const ModelConfig *config = loader->config;
    const Family *family = config->family;
    const TensorNames *names = family->names;
    const size_t width = config->shape.width, inner = config->inner_width;
    loader->scope = arena_printf(loader->arena, "%s.%zu.", names->layers, index);
    layer->qkv = load_qkv(loader, names->qkv);
    layer->attention_out =
        load_projection(loader, names->attention_out, width, width, config->biases.attention);
    layer->up =
        load_projection(loader, names->up, family->is_gated ? 2 * inner : inner, width, config->biases.feed);
    layer->down = load_projection(loader, names->down, width, inner, config->biases.feed);
    /* The embeddings have just been through a norm of their own. */
    layer->attention_norm =
        family->is_pre_norm && index == 0 ? NULL : load_norm(loader, names->attention_norm);
    layer->feed_norm = load_norm(loader, names->feed_norm);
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
    head->output = shape->head == HEAD_MASKED
                       ? load_decoder(loader, names, words)
                       : load_projection(loader, names->output, shape->output_count, shape->width, true);
}

bool weights_read(Arena *arena, const Checkpoint *checkpoint, const ModelConfig *config, bool is_int8,
                  Weights *weights, Error *error) {
    Loader loader = {arena, checkpoint, config, .scope = "", .is_int8 = is_int8, .error = error};
    const TensorNames *names = config->family->names;
    const size_t layer_count = config->shape.layer_count;
    *weights = (Weights){.layers = ARENA_NEW(arena, LayerWeights, layer_count)};
    weights->words = load_table(&loader, names->words, config->shape.vocabulary_size);
    weights->positions = load_table(&loader, names->positions, config->position_count);
    weights->types = load_table(&loader, names->types, config->type_count);
    weights->embedding_norm = load_norm(&loader, names->embedding_norm);
    for (size_t i = 0; i < layer_count; i++)
        load_layer(&loader, i, &weights->layers[i]);
    forbid(&loader, arena_printf(arena, "%s.%zu.%s.weight", names->layers, layer_count, names->up));
    weights->final_norm = load_norm(&loader, names->final_norm);
    if (config->shape.head != HEAD_NONE)
        load_head(&loader, weights->words, &weights->head);
    return !loader.has_failed;
}

static void prepare(Kernels *kernels, Projection *projection) {
    LinearSource source = projection->source;
    const Tensor *const *parts = projection->parts;
    source.weight = parts[0]->data;
    source.type = parts[0]->type->number;
    if (parts[1]) {
        projection->joined = kernels_allocate(source.out * source.in * sizeof(float));
        for (size_t i = 0; i < COUNT_OF(projection->parts); i++)
            tensor_read(parts[i], 0, parts[i]->count, projection->joined + i * parts[i]->count);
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

void projection_apply(Kernels *kernels, Projection *projection, const float *input, size_t rows,
                      float *output) {
    if (!projection->linear)
        prepare(kernels, projection);
    linear_apply(kernels, projection->linear, input, rows, output);
}
