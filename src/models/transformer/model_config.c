/* Reads config.json, and refuses by name whatever the forward pass would not compute as transformers does. */
#include "model_config.h"

#include "adapter_parts.h"
#include "assay/base/json.h"
#include "assay/base/strings.h"

#include <float.h>
#include <math.h>

enum { MOST_LAYERS = 1024, LARGEST_SIZE = 1 << 24, MOST_LABELS = 1 << 20, WIDEST_HEAD = 1 << 12 };
enum { MOST_DISTANCES = 1 << 16 };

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

static bool read_activation(Arena *arena, const cJSON *json, const char *key, const char *usual,
                            Activation *activation, Error *error) {
    const cJSON *value = json_get(json, key);
    return find_activation(value ? cJSON_GetStringValue(value) : string_or(usual, "gelu"), activation) ||
           refuse(arena, key, value, "the activations gelu, gelu_new, gelu_pytorch_tanh, relu, silu", error);
}

static bool read_sizes(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    const ConfigKeys *keys = config->family->keys;
    ModelShape *shape = &config->shape;
    size_t head_count = 1;
    const bool is_fourfold = config->family->settings == SETTINGS_GPT2 && !json_get(json, keys->inner_width);
    if (!require_size(json, keys->width, LARGEST_SIZE, &shape->width, error) ||
        (!is_fourfold && !require_size(json, keys->inner_width, LARGEST_SIZE, &config->inner_width, error)) ||
        !require_size(json, keys->layer_count, MOST_LAYERS, &shape->layer_count, error) ||
        !require_size(json, keys->head_count, LARGEST_SIZE, &head_count, error) ||
        !require_size(json, "vocab_size", LARGEST_SIZE, &shape->vocabulary_size, error) ||
        !require_size(json, keys->position_count, LARGEST_SIZE, &config->position_count, error))
        return false;
    if (is_fourfold)
        config->inner_width = 4 * shape->width;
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
    config->biases = (Biases){true, true, true, true, true, true};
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

static float *new_frequencies(Arena *arena, float theta, size_t head_width) {
    float *frequencies = ARENA_NEW(arena, float, head_width / 2);
    for (size_t i = 0; i < head_width / 2; i++)
        frequencies[i] = 1 / powf(theta, (float)(2 * i) / (float)head_width);
    return frequencies;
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
    const size_t head_width = config->layers[0].attention.head_width;
    const float *global = new_frequencies(arena, global_theta, head_width),
                *local = new_frequencies(arena, local_theta, head_width);
    for (size_t i = 0; i < config->shape.layer_count; i++) {
        const cJSON *kind = cJSON_GetArrayItem(kinds, (int)i);
        const char *name = cJSON_GetStringValue(kind);
        const bool is_local = kind ? string_equal(name, "sliding_attention") : i % global_every != 0;
        if (kind && !is_local && !string_equal(name, "full_attention"))
            return refuse(arena, "the layer type", kind, "full_attention, sliding_attention", error);
        config->layers[i].frequencies = is_local ? local : global;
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
    return read_flag(json, "attention_bias", &biases->qkv, error) &&
           read_flag(json, "attention_bias", &biases->attention_out, error) &&
           read_flag(json, "mlp_bias", &biases->feed, error) &&
           read_flag(json, "norm_bias", &biases->norm, error) &&
           read_flag(json, "classifier_bias", &biases->head, error) &&
           read_flag(json, "decoder_bias", &biases->decoder, error) &&
           read_activation(arena, json, "classifier_activation", NULL, &config->head_activation, error) &&
           expect(arena, json, "causal_mask", "false", error) &&
           read_rotary_layers(arena, json, config, error);
}

/* Near distances have a bucket each, and far ones share theirs on a log scale. It is in float as in
 * transformers, whose rounding decides the edges. */
static float log_bucket(size_t distance, size_t bucket_count, size_t farthest) {
    const size_t middle = bucket_count / 2;
    if (bucket_count == 0 || distance <= middle)
        return (float)distance;
    const float share = logf((float)distance / (float)middle) / logf((float)(farthest - 1) / (float)middle);
    return ceilf(share * (float)(middle - 1)) + (float)middle;
}

/* transformers takes any number below 1 for none. */
static bool read_optional_size(const cJSON *json, const char *key, size_t *size, Error *error) {
    return json_get_number(json, key, 1) < 1 || read_size(json, key, 1, LARGEST_SIZE, size, error);
}

static bool read_distances(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    size_t bucket_count = 0, farthest = config->position_count;
    if (!read_optional_size(json, "position_buckets", &bucket_count, error) ||
        !read_optional_size(json, "max_relative_positions", &farthest, error))
        return false;
    if (bucket_count && (bucket_count < 4 || bucket_count / 2 + 1 >= farthest))
        return error_set(error,
                         "position_buckets must be at least 4, and below twice max_relative_positions");
    if (config->position_count > MOST_DISTANCES)
        return error_set(error, "max_position_embeddings must be at most %d", MOST_DISTANCES);
    const size_t span = bucket_count ? bucket_count : farthest, longest = config->position_count;
    int32_t *rows = ARENA_NEW(arena, int32_t, 2 * longest - 1);
    for (size_t distance = 0; distance < longest; distance++) {
        const size_t bucket = (size_t)MIN(log_bucket(distance, bucket_count, farthest), (float)span);
        rows[longest - 1 - distance] = (int32_t)(span - bucket);
        rows[longest - 1 + distance] = (int32_t)MIN(span + bucket, 2 * span - 1);
    }
    config->distance_rows = rows + longest - 1;
    config->distance_count = 2 * span;
    return true;
}

/* As `expect`, where transformers' default is not what is supported. */
static bool demand(Arena *arena, const cJSON *json, const char *key, const char *supported, Error *error) {
    return json_get(json, key) ? expect(arena, json, key, supported, error)
                               : error_set(error, "%s is missing (supported: %s)", key, supported);
}

/* pos_att_type is a list, or its words with bars between. */
static bool check_attention_terms(Arena *arena, const cJSON *json, Error *error) {
    const StringList given = json_strings(arena, json_get(json, "pos_att_type"));
    const StringList terms = strings_split(arena, strings_join(arena, &given, "|"), '|');
    return (terms.count == 2 && strings_contain(&terms, "c2p") && strings_contain(&terms, "p2c")) ||
           error_set(error, "pos_att_type \"%s\" is not supported (supported: c2p with p2c)",
                     strings_join(arena, &terms, "|"));
}

/* The settings of DeBERTa-v2, which v3 shares. */
static bool read_deberta(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    const char *width = arena_printf(arena, "%zu", config->shape.width);
    const char *head_width = arena_printf(arena, "%zu", config->layers[0].attention.head_width);
    const cJSON *norm = json_get(json, "norm_rel_ebd");
    config->biases = (Biases){true, true, true, true, true, true};
    config->head_activation = config->activation;
    config->has_distance_norm = string_equal(cJSON_GetStringValue(norm), "layer_norm");
    if (norm && !config->has_distance_norm && !string_equal(cJSON_GetStringValue(norm), "none"))
        return refuse(arena, "norm_rel_ebd", norm, "layer_norm, none", error);
    return demand(arena, json, "relative_attention", "true", error) &&
           demand(arena, json, "share_att_key", "true", error) &&
           demand(arena, json, "position_biased_input", "false", error) &&
           check_attention_terms(arena, json, error) && expect(arena, json, "conv_kernel_size", "0", error) &&
           expect(arena, json, "embedding_size", width, error) &&
           expect(arena, json, "attention_head_size", head_width, error) &&
           (config->shape.head != HEAD_MASKED || expect(arena, json, "legacy", "true", error)) &&
           (config->shape.head != HEAD_SEQUENCE ||
            read_activation(arena, json, "pooler_hidden_act", NULL, &config->head_activation, error)) &&
           read_size(json, "type_vocab_size", 0, LARGEST_SIZE, &config->type_count, error) &&
           read_distances(arena, json, config, error);
}

static bool read_gpt2(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    config->biases = (Biases){.qkv = true, .attention_out = true, .feed = true, .norm = true};
    return expect(arena, json, "scale_attn_weights", "true", error) &&
           expect(arena, json, "scale_attn_by_inverse_layer_idx", "false", error) &&
           expect(arena, json, "add_cross_attention", "false", error);
}

/* Llama 3 slows the waves that are longer than its first context by a factor, keeps the short ones, and
 * blends those between. */
static bool slow_long_waves(const cJSON *scaling, float *frequencies, size_t count, Error *error) {
    float factor = 0, low = 0, high = 0;
    size_t context_token = 0;
    if (!read_positive(scaling, "factor", &factor, error) ||
        !read_positive(scaling, "low_freq_factor", &low, error) ||
        !read_positive(scaling, "high_freq_factor", &high, error) ||
        !require_size(scaling, "original_max_position_embeddings", LARGEST_SIZE, &context_token, error))
        return false;
    if (factor == 0 || low == 0 || high <= low)
        return error_set(error,
                         "llama3 scaling needs factor, low_freq_factor and a greater high_freq_factor");
    for (size_t i = 0; i < count; i++) {
        const float turns = (float)context_token * frequencies[i] / (float)(2 * M_PI);
        const float kept = CLAMP((turns - low) / (high - low), 0.F, 1.F);
        frequencies[i] *= kept + (1 - kept) / factor;
    }
    return true;
}

/* transformers 5 writes rope_parameters, and earlier versions rope_theta and rope_scaling. */
static const float *read_frequencies(Arena *arena, const cJSON *json, size_t head_width, Error *error) {
    const char *key = json_get(json, "rope_scaling") ? "rope_scaling" : "rope_parameters";
    const cJSON *scaling = json_get(json, key);
    const char *type = string_or(json_get_string(scaling, "rope_type"), json_get_string(scaling, "type"));
    const bool is_scaled = string_equal(type, "llama3");
    float theta = 10000;
    if (scaling && (!cJSON_IsObject(scaling) || (type && !is_scaled && !string_equal(type, "default")))) {
        (void)refuse(arena, key, scaling, "the types default, llama3", error);
        return NULL;
    }
    if (!read_positive(json, "rope_theta", &theta, error) ||
        !read_positive(scaling, "rope_theta", &theta, error))
        return NULL;
    float *frequencies = new_frequencies(arena, theta, head_width);
    return !is_scaled || slow_long_waves(scaling, frequencies, head_width / 2, error) ? frequencies : NULL;
}

/* What Llama and Qwen2 have in common. */
static bool read_grouped_layers(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    LayerConfig layer = config->layers[0];
    Attention *attention = &layer.attention;
    config->is_tied = false;
    if (!read_size(json, "num_key_value_heads", 1, LARGEST_SIZE, &attention->key_head_count, error) ||
        !read_size(json, "head_dim", 2, WIDEST_HEAD, &attention->head_width, error))
        return false;
    if (attention->head_count % attention_key_heads(attention) != 0)
        return error_set(error, "%zu attention heads cannot be divided among num_key_value_heads %zu",
                         attention->head_count, attention->key_head_count);
    if (attention->head_width % 2 != 0)
        return error_set(error, "head_dim must be even");
    layer.frequencies = read_frequencies(arena, json, attention->head_width, error);
    for (size_t i = 0; i < config->shape.layer_count; i++)
        config->layers[i] = layer;
    return layer.frequencies != NULL;
}

static bool read_llama(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    return read_flag(json, "attention_bias", &config->biases.qkv, error) &&
           read_flag(json, "attention_bias", &config->biases.attention_out, error) &&
           read_flag(json, "mlp_bias", &config->biases.feed, error) &&
           read_grouped_layers(arena, json, config, error);
}

static bool read_qwen2(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    config->biases.qkv = true;
    return expect(arena, json, "use_sliding_window", "false", error) &&
           read_grouped_layers(arena, json, config, error);
}

static bool (*const settings_readers[])(Arena *, const cJSON *, ModelConfig *, Error *) = {
    [SETTINGS_BERT] = read_absolute, [SETTINGS_MODERNBERT] = read_rotary, [SETTINGS_GPT2] = read_gpt2,
    [SETTINGS_LLAMA] = read_llama,   [SETTINGS_QWEN2] = read_qwen2,       [SETTINGS_DEBERTA] = read_deberta,
};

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

static Head find_head(Arena *arena, const cJSON *json, const Family *family) {
    static const struct {
        const char *suffix;
        Head head;
    } heads[] = {
        {"ForMaskedLM", HEAD_MASKED},           {"ForPreTraining", HEAD_MASKED},
        {"ForTokenClassification", HEAD_TOKEN}, {"ForSequenceClassification", HEAD_SEQUENCE},
        {"ForCausalLM", HEAD_CAUSAL},           {"LMHeadModel", HEAD_CAUSAL},
    };
    const StringList architectures = json_strings(arena, json_get(json, "architectures"));
    for (size_t i = 0; architectures.count && i < COUNT_OF(heads); i++)
        if (string_ends(architectures.items[0], heads[i].suffix) &&
            family->names->heads[heads[i].head].output)
            return heads[i].head;
    return HEAD_NONE;
}

static bool read_head(Arena *arena, const cJSON *json, ModelConfig *config, Error *error) {
    ModelShape *shape = &config->shape;
    const char *activation = config->family->names->heads[shape->head].activation;
    config->is_head_tanh = string_equal(activation, "tanh");
    find_activation(activation, &config->head_activation);
    if (head_gives_words(shape->head))
        shape->output_count = shape->vocabulary_size;
    return shape->head == HEAD_NONE || head_gives_words(shape->head) ||
           read_labels(arena, json, shape, error);
}

/* The model's labels stay if the adapter's head is of the same kind and size, and has no others. */
static void adopt_head(Arena *arena, const Adapter *adapter, cJSON *json, ModelConfig *config) {
    size_t count = 0;
    const Head head = adapter_head(arena, adapter, config->family, &count);
    if (head == HEAD_NONE)
        return;
    if ((size_t)cJSON_GetArraySize(adapter->labels) == count)
        json_set_copy(json, "id2label", adapter->labels);
    else if (head != config->shape.head || (size_t)cJSON_GetArraySize(json_get(json, "id2label")) != count)
        json_set(json, "id2label", cJSON_CreateNull());
    json_set(json, "num_labels", cJSON_CreateNumber((double)count));
    config->shape.head = head;
}

static bool read_config(Arena *arena, cJSON *json, const Adapter *adapter, ModelConfig *config,
                        Error *error) {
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
    config->shape.head = find_head(arena, json, family);
    if (adapter)
        adopt_head(arena, adapter, json, config);
    return (family->is_causal || expect(arena, json, "is_decoder", "false", error)) &&
           read_sizes(arena, json, config, error) &&
           read_positive(json, family->keys->epsilon, &config->epsilon, error) &&
           read_activation(arena, json, family->keys->activation, family->activation, &config->activation,
                           error) &&
           settings_readers[family->settings](arena, json, config, error) &&
           read_flag(json, "tie_word_embeddings", &config->is_tied, error) &&
           read_head(arena, json, config, error);
}

bool model_config_read_adapted(Arena *arena, const char *folder, const Adapter *adapter, ModelConfig *config,
                               Error *error) {
    const char *path = arena_printf(arena, "%s/config.json", folder);
    cJSON *json = json_read_object(arena, path, error);
    return json && (read_config(arena, json, adapter, config, error) || error_prefix(error, "%s", path));
}

bool model_config_read(Arena *arena, const char *folder, ModelConfig *config, Error *error) {
    return model_config_read_adapted(arena, folder, NULL, config, error);
}
