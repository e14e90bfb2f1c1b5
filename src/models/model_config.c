/* Reads config.json, and refuses by name whatever the forward pass would not compute as transformers does. */
#include "model_config.h"

#include "assay/base/json.h"
#include "assay/base/strings.h"

#include <float.h>

enum { MOST_LAYERS = 1024, LARGEST_SIZE = 1 << 24, MOST_LABELS = 1 << 20 };

/* Each of the next readers leaves its result as it was if the key is absent. */
static bool read_size(const cJSON *json, const char *key, int32_t low, int32_t high, size_t *size,
                      Error *error) {
    const cJSON *value = json_get(json, key);
    int32_t integer;
    if (!value)
        return true;
    if (!json_integer(value, low, high, &integer))
        return error_set(error, "%s must be a whole number from %d to %d", key, low, high);
    *size = (size_t)integer;
    return true;
}

static bool read_positive(const cJSON *json, const char *key, float *number, Error *error) {
    const cJSON *value = key ? json_get(json, key) : NULL;
    if (!value)
        return true;
    if (!cJSON_IsNumber(value) || value->valuedouble < FLT_MIN || value->valuedouble > FLT_MAX)
        return error_set(error, "%s must be a number above 0", key);
    *number = (float)value->valuedouble;
    return true;
}

static bool read_flag(const cJSON *json, const char *key, bool *flag, Error *error) {
    const cJSON *value = json_get(json, key);
    if (value && !cJSON_IsBool(value))
        return error_set(error, "%s must be true or false", key);
    *flag = value ? cJSON_IsTrue(value) : *flag;
    return true;
}

static bool require_size(const cJSON *json, const char *key, int32_t high, size_t *size, Error *error) {
    if (!json_get(json, key))
        return error_set(error, "%s is missing", key);
    return read_size(json, key, 1, high, size, error);
}

static bool refuse(Arena *arena, const char *what, const cJSON *value, const char *supported, Error *error) {
    return error_set(error, "%s %s is not supported (supported: %s)", what, json_text(arena, value),
                     supported);
}

/* Fails unless the key is absent or has the one value that is supported. */
static bool expect(Arena *arena, const cJSON *json, const char *key, const char *supported, Error *error) {
    const cJSON *value = json_get(json, key);
    return !value || string_equal(json_scalar(arena, value), supported) ||
           refuse(arena, key, value, supported, error);
}

static bool find_activation(const char *name, Activation *activation) {
    static const struct {
        const char *name;
        Activation activation;
    } known[] = {
        {"gelu", ACTIVATION_GELU},           {"gelu_python", ACTIVATION_GELU},
        {"gelu_new", ACTIVATION_GELU_TANH},  {"gelu_pytorch_tanh", ACTIVATION_GELU_TANH},
        {"gelu_fast", ACTIVATION_GELU_TANH}, {"relu", ACTIVATION_RELU},
        {"silu", ACTIVATION_SILU},           {"swish", ACTIVATION_SILU},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (string_equal(known[i].name, name)) {
            *activation = known[i].activation;
            return true;
        }
    return false;
}

static bool read_activation(Arena *arena, const cJSON *json, const char *key, Activation *activation,
                            Error *error) {
    const cJSON *value = json_get(json, key);
    return find_activation(value ? cJSON_GetStringValue(value) : "gelu", activation) ||
           refuse(arena, key, value, "the activations gelu, gelu_new, gelu_pytorch_tanh, relu, silu", error);
}

static bool read_sizes(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    const ConfigKeys *keys = config->family->keys;
    ModelShape *shape = &config->shape;
    size_t head_count = 1;
    if (!require_size(json, keys->width, LARGEST_SIZE, &shape->width, error) ||
        !require_size(json, keys->inner_width, LARGEST_SIZE, &config->inner_width, error) ||
        !require_size(json, keys->layer_count, MOST_LAYERS, &shape->layer_count, error) ||
        !require_size(json, keys->head_count, LARGEST_SIZE, &head_count, error) ||
        !require_size(json, "vocab_size", LARGEST_SIZE, &shape->vocabulary_size, error) ||
        !require_size(json, "max_position_embeddings", LARGEST_SIZE, &config->position_count, error))
        return false;
    if (shape->width % (config->family->is_rotary ? 2 * head_count : head_count) != 0)
        return error_set(error, "%s %zu cannot be divided among %zu attention heads", keys->width,
                         shape->width, head_count);
    shape->longest_token = config->position_count;
    config->layers = ARENA_NEW(arena, LayerConfig, shape->layer_count);
    for (size_t i = 0; i < shape->layer_count; i++)
        config->layers[i].attention =
            (Attention){.head_count = head_count, .head_width = shape->width / head_count};
    return true;
}

/* The settings of BERT and its near relatives. */
static bool read_absolute(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    config->biases = (Biases){true, true, true, true, true};
    config->head_activation = config->activation;
    config->type_count = config->family->names->types ? 2 : 0;
    if (!expect(arena, json, "position_embedding_type", "absolute", error) ||
        (config->type_count &&
         !read_size(json, "type_vocab_size", 1, LARGEST_SIZE, &config->type_count, error)))
        return false;
    if (!config->family->counts_from_padding)
        return true;
    config->padding_id = 1;
    if (!read_size(json, "pad_token_id", 0, LARGEST_SIZE, &config->padding_id, error))
        return false;
    if (config->padding_id + 1 >= config->position_count)
        return error_set(error, "max_position_embeddings leaves no position after pad_token_id");
    config->shape.longest_token -= config->padding_id + 1;
    return true;
}

/* transformers 5 writes rope_parameters, and earlier versions a key for each kind of layer. */
static bool read_theta(Arena *arena, const cJSON *json, const char *kind, const char *old_key, float *theta,
                       Error *error) {
    const cJSON *all = json_get(json, "rope_parameters"), *parameters = json_get(all, kind);
    if (all && !cJSON_IsObject(parameters) && !cJSON_IsObject(json_first(all)))
        return refuse(arena, "rope_parameters", all, "an object for each type of layer", error);
    return read_positive(json, old_key, theta, error) &&
           read_positive(parameters, "rope_theta", theta, error) &&
           expect(arena, parameters, "rope_type", "default", error) &&
           expect(arena, parameters, "type", "default", error);
}

static bool read_rotary_layers(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    float global_theta = 160000, local_theta = 10000;
    size_t global_every = 3, window_token = 128;
    if (!read_theta(arena, json, "full_attention", "global_rope_theta", &global_theta, error) ||
        !read_theta(arena, json, "sliding_attention", "local_rope_theta", &local_theta, error) ||
        !read_size(json, "global_attn_every_n_layers", 1, LARGEST_SIZE, &global_every, error) ||
        !read_size(json, "local_attention", 2, LARGEST_SIZE, &window_token, error))
        return false;
    const cJSON *scaling = json_get(json, "rope_scaling"), *kinds = json_get(json, "layer_types");
    if (scaling && !string_equal(json_get_string(scaling, "rope_type"), "default"))
        return refuse(arena, "rope_scaling", scaling, "none", error);
    if (kinds && (!cJSON_IsArray(kinds) || (size_t)cJSON_GetArraySize(kinds) != config->shape.layer_count))
        return error_set(error, "layer_types must list each of the %zu layers", config->shape.layer_count);
    for (size_t i = 0; i < config->shape.layer_count; i++) {
        const cJSON *kind = cJSON_GetArrayItem(kinds, (int)i);
        const char *name = cJSON_GetStringValue(kind);
        const bool is_local = kind ? string_equal(name, "sliding_attention") : i % global_every != 0;
        if (kind && !is_local && !string_equal(name, "full_attention"))
            return refuse(arena, "the layer type", kind, "full_attention, sliding_attention", error);
        config->layers[i].theta = is_local ? local_theta : global_theta;
        config->layers[i].attention.reach_token = is_local ? window_token / 2 : 0;
    }
    return true;
}

/* The settings of ModernBERT. It ignores position_embedding_type, which its checkpoints fill in at will. */
static bool read_rotary(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    const cJSON *pooling = json_get(json, "classifier_pooling");
    config->pools_mean = string_equal(cJSON_GetStringValue(pooling), "mean");
    if (pooling && !config->pools_mean && !string_equal(cJSON_GetStringValue(pooling), "cls"))
        return refuse(arena, "classifier_pooling", pooling, "cls, mean", error);
    Biases *biases = &config->biases;
    biases->decoder = true;
    return read_flag(json, "attention_bias", &biases->attention, error) &&
           read_flag(json, "mlp_bias", &biases->feed, error) &&
           read_flag(json, "norm_bias", &biases->norm, error) &&
           read_flag(json, "classifier_bias", &biases->head, error) &&
           read_flag(json, "decoder_bias", &biases->decoder, error) &&
           read_activation(arena, json, "classifier_activation", &config->head_activation, error) &&
           expect(arena, json, "causal_mask", "false", error) &&
           read_rotary_layers(arena, json, config, error);
}

/* transformers leaves id2label out when the labels are its two nameless ones. */
static bool read_labels(Arena *arena, const cJSON *json, ModelShape *shape, Error *error) {
    const cJSON *names = json_get(json, "id2label");
    shape->output_count = names ? (size_t)cJSON_GetArraySize(names) : 2;
    if (!names && !read_size(json, "num_labels", 1, MOST_LABELS, &shape->output_count, error))
        return false;
    if (shape->output_count == 0)
        return error_set(error, "id2label names no label");
    for (size_t i = 0; i < shape->output_count; i++) {
        const char *label = names ? json_scalar(arena, json_get(names, arena_printf(arena, "%zu", i)))
                                  : arena_printf(arena, "LABEL_%zu", i);
        if (!label)
            return error_set(error, "id2label has no name for label %zu", i);
        LIST_PUSH(arena, &shape->labels, label);
    }
    return true;
}

static bool read_head(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    static const struct {
        const char *suffix;
        Head head;
    } heads[] = {
        {"ForMaskedLM", HEAD_MASKED},
        {"ForPreTraining", HEAD_MASKED},
        {"ForTokenClassification", HEAD_TOKEN},
        {"ForSequenceClassification", HEAD_SEQUENCE},
    };
    ModelShape *shape = &config->shape;
    const StringList architectures = json_strings(arena, json_get(json, "architectures"));
    for (size_t i = 0; architectures.count && i < COUNT_OF(heads); i++)
        if (string_ends(architectures.items[0], heads[i].suffix))
            shape->head = heads[i].head;
    const char *activation = config->family->names->heads[shape->head].activation;
    config->is_head_tanh = string_equal(activation, "tanh");
    find_activation(activation, &config->head_activation);
    if (shape->head == HEAD_MASKED)
        shape->output_count = shape->vocabulary_size;
    return shape->head == HEAD_NONE || shape->head == HEAD_MASKED || read_labels(arena, json, shape, error);
}

static bool read_config(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    const char *name = json_get_string(json, "model_type");
    if (!name)
        return error_set(error, "model_type is missing; add it, or save the model again with transformers");
    const Family *family = family_find(arena, name, error);
    if (!family)
        return false;
    if (json_get(json, "quantization_config"))
        return error_set(error, "a quantised checkpoint is not supported; use the one that it was made from");
    *config = (ModelConfig){
        .shape.family = family->name, .family = family, .epsilon = family->epsilon, .is_tied = true};
    return expect(arena, json, "is_decoder", "false", error) && read_sizes(arena, json, config, error) &&
           read_positive(json, family->keys->epsilon, &config->epsilon, error) &&
           read_flag(json, "tie_word_embeddings", &config->is_tied, error) &&
           read_activation(arena, json, family->keys->activation, &config->activation, error) &&
           (family->is_rotary ? read_rotary : read_absolute)(arena, json, config, error) &&
           read_head(arena, json, config, error);
}

bool model_config_read(Arena *arena, const char *folder, ModelConfig *config, Error *error) {
    const char *path = arena_printf(arena, "%s/config.json", folder);
    const cJSON *json = json_read_object(arena, path, error);
    return json && (read_config(arena, json, config, error) || error_prefix(error, "%s", path));
}
