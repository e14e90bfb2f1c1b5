/* Reads a LoRA adapter as PEFT saves it, and refuses by name whatever is not plain LoRA. */
#include "adapter_parts.h"

#include "assay/base/files.h"
#include "assay/base/hash.h"
#include "assay/base/strings.h"

#include <math.h>
#include <string.h>

#define DOWN_SUFFIX ".lora_A.weight"
#define UP_SUFFIX ".lora_B.weight"
#define PLAIN_ONLY "only plain LoRA is; merge it into its model with PEFT's merge_and_unload"

static bool is_set(const cJSON *value) {
    return value && !cJSON_IsNull(value) && !cJSON_IsFalse(value) &&
           (json_first(value) || !(cJSON_IsArray(value) || cJSON_IsObject(value)));
}

/* PEFT turns each variant on with a key use_NAME or NAME_config, so those to come are refused too. */
static bool changes_arithmetic(const cJSON *setting) {
    static const char *const others[] = {"alpha_pattern",           "lora_bias",
                                         "layer_replication",       "target_parameters",
                                         "trainable_token_indices", "alora_invocation_tokens"};
    static const char *const starts_from_other_weights[] = {"pissa", "olora", "corda", "loftq", "lora_ga"};
    const char *key = setting->string, *text = string_or(cJSON_GetStringValue(setting), "");
    if (!is_set(setting) || string_equal(key, "use_rslora") || string_equal(key, "eva_config"))
        return false;
    if (string_equal(key, "bias"))
        return !string_equal(text, "none");
    for (size_t i = 0; i < COUNT_OF(starts_from_other_weights); i++)
        if (string_equal(key, "init_lora_weights") && string_starts(text, starts_from_other_weights[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (string_equal(key, others[i]))
            return true;
    return string_starts(key, "use_") || string_ends(key, "_config");
}

static bool check_config(Arena *arena, const cJSON *config, Error *error) {
    const char *type = json_get_string(config, "peft_type");
    const cJSON *rslora = json_get(config, "use_rslora");
    if (!type)
        return error_set(error, "peft_type is missing; save the adapter again with PEFT");
    if (!string_equal(type, "LORA"))
        return error_set(error, "peft_type \"%s\" is not supported (supported: LORA)", type);
    JSON_EACH(setting, config) {
        if (changes_arithmetic(setting))
            return error_set(error, "%s %s is not supported, as " PLAIN_ONLY, setting->string,
                             json_text(arena, setting));
    }
    if (!json_integer(json_get(config, "r"), 1, INT32_MAX, &(int32_t){0}))
        return error_set(error, "r must be a whole number above 0");
    if (!(fabs(json_get_number(config, "lora_alpha", NAN)) < 1e9))
        return error_set(error, "lora_alpha must be a number");
    return !rslora || cJSON_IsBool(rslora) || error_set(error, "use_rslora must be true or false");
}

/* The file has no checksum, so this is the only sign of damage within a tensor. */
static bool check_numbers(const Tensor *tensor, Error *error) {
    if (!tensor->type->is_weight)
        return error_set(error, "tensor %s is %s, which is not supported (supported: F32, F16, BF16)",
                         tensor->name, tensor->type->name);
    float some[1024];
    for (size_t first = 0; first < tensor->count; first += COUNT_OF(some)) {
        const size_t count = MIN(COUNT_OF(some), tensor->count - first);
        tensor_read(tensor, first, count, some);
        for (size_t i = 0; i < count; i++)
            if (!isfinite(some[i]))
                return error_set(error, "tensor %s has numbers that are not finite; get or train it again",
                                 tensor->name);
    }
    return true;
}

static bool add_update(Arena *arena, Adapter *adapter, const char *module, Error *error) {
    const Tensor *down = checkpoint_find(&adapter->tensors, arena_printf(arena, "%s" DOWN_SUFFIX, module)),
                 *up = checkpoint_find(&adapter->tensors, arena_printf(arena, "%s" UP_SUFFIX, module));
    if (!down || !up)
        return error_set(error, "lacks tensor %s%s; get it again", module, down ? UP_SUFFIX : DOWN_SUFFIX);
    const size_t rank = down->shape[0];
    if (down->axis_count != 2 || up->axis_count != 2 || rank == 0 || up->shape[1] != rank)
        return error_set(error, "lora_A and lora_B of %s are not matrices of one rank; get it again", module);
    const double stated = json_get_number(adapter->config, "r", 0);
    if ((double)rank != stated && !is_set(json_get(adapter->config, "rank_pattern")))
        return error_set(error,
                         "%s has rank %zu, but " ADAPTER_CONFIG_FILE
                         " says %.0f; the two files must come from one adapter",
                         module, rank, stated);
    const double divisor =
        cJSON_IsTrue(json_get(adapter->config, "use_rslora")) ? sqrt((double)rank) : (double)rank;
    const float scale = (float)(json_get_number(adapter->config, "lora_alpha", 0) / divisor);
    LIST_PUSH(arena, &adapter->updates, (LowRank){module, down, up, scale});
    return true;
}

static bool read_tensor(Arena *arena, Adapter *adapter, const Tensor *tensor, Error *error) {
    const char *name = tensor->name;
    const bool is_down = string_ends(name, DOWN_SUFFIX);
    if (!check_numbers(tensor, error))
        return false;
    if (!is_down && !string_ends(name, UP_SUFFIX))
        return !(strstr(name, ".lora_") || strstr(name, ".base_layer.") || strstr(name, "embeddings.")) ||
               error_set(error, "tensor %s is not supported, as " PLAIN_ONLY, name);
    const char *module = arena_copy(arena, name, strlen(name) - strlen(DOWN_SUFFIX));
    return (!is_down && adapter_has_tensor(adapter, arena_printf(arena, "%s" DOWN_SUFFIX, module))) ||
           add_update(arena, adapter, module, error);
}

static bool read_weights(Arena *arena, Adapter *adapter, Error *error) {
    const char *path = arena_printf(arena, "%s/" ADAPTER_WEIGHTS_FILE, adapter->name);
    Checkpoint saved;
    if (!checkpoint_from_bytes(arena, path, adapter->bytes.weights, adapter->bytes.weights_size, &saved,
                               error))
        return false;
    adapter->tensors.file = path;
    for (size_t i = 0; i < saved.tensors.count; i++) {
        Tensor tensor = saved.tensors.items[i];
        tensor.name += string_starts(tensor.name, ADAPTER_PREFIX) ? strlen(ADAPTER_PREFIX) : 0;
        if (!checkpoint_add(arena, &adapter->tensors, tensor, error))
            return false;
    }
    for (size_t i = 0; i < adapter->tensors.tensors.count; i++)
        if (!read_tensor(arena, adapter, &adapter->tensors.tensors.items[i], error))
            return error_prefix(error, "%s", path);
    return true;
}

static bool read_config(Arena *arena, Adapter *adapter, Error *error) {
    adapter->config = json_parse(arena, adapter->bytes.config, adapter->bytes.config_size, NULL, error);
    if (!cJSON_IsObject(adapter->config))
        return error_set(error, "is not a JSON object; get it again");
    adapter->bytes.config = arena_copy(arena, adapter->bytes.config, adapter->bytes.config_size);
    return check_config(arena, adapter->config, error);
}

static bool read_adapter(Arena *arena, AdapterBytes bytes, Adapter *adapter, Error *error) {
    adapter->name = arena_string(arena, bytes.name);
    adapter->bytes = bytes;
    if (!read_config(arena, adapter, error))
        return error_prefix(error, "%s/" ADAPTER_CONFIG_FILE, bytes.name);
    return read_weights(arena, adapter, error);
}

const Adapter *adapter_from_bytes(Arena *arena, AdapterBytes bytes, Error *error) {
    Adapter *adapter = ARENA_NEW(arena, Adapter, 1);
    return read_adapter(arena, bytes, adapter, error) ? adapter : NULL;
}

/* It is copied and not mapped, since a training that goes on may write over it. */
static bool read_file(Arena *arena, const char *folder, const char *name, const void **data, size_t *size,
                      Error *error) {
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    if (!file_exists(path))
        return error_set(error,
                         "%s: has no %s; name a directory that PEFT's save_pretrained wrote, as safetensors",
                         folder, name);
    Buffer contents = {0};
    const bool ok = file_read(path, &contents, error);
    *size = contents.size;
    *data = buffer_finish(&contents, arena);
    return ok;
}

/* PEFT does not save the names of a new head's labels. */
static bool read_labels(Arena *arena, const char *folder, Adapter *adapter, Error *error) {
    const char *path = arena_printf(arena, "%s/config.json", folder);
    if (!file_exists(path))
        return true;
    const cJSON *config = json_read_object(arena, path, error);
    adapter->labels = json_get(config, "id2label");
    return config != NULL;
}

const Adapter *adapter_open(Arena *arena, const char *folder, Error *error) {
    Adapter *adapter = ARENA_NEW(arena, Adapter, 1);
    AdapterBytes bytes = {.name = folder};
    const bool ok =
        read_file(arena, folder, ADAPTER_CONFIG_FILE, &bytes.config, &bytes.config_size, error) &&
        read_file(arena, folder, ADAPTER_WEIGHTS_FILE, &bytes.weights, &bytes.weights_size, error) &&
        read_adapter(arena, bytes, adapter, error) && read_labels(arena, folder, adapter, error);
    return ok ? adapter : NULL;
}

const cJSON *adapter_config(const Adapter *adapter) {
    return adapter->config;
}

const char *adapter_revision(Arena *arena, const Adapter *adapter) {
    const AdapterBytes *bytes = &adapter->bytes;
    Uid uid =
        uid_add(uid_add((Uid){0}, bytes->config, bytes->config_size), bytes->weights, bytes->weights_size);
    if (adapter->labels)
        uid = uid_add_string(uid, json_text(arena, adapter->labels));
    return arena_string(arena, uid_text(uid).text);
}

bool adapter_has_tensor(const Adapter *adapter, const char *name) {
    return checkpoint_find(&adapter->tensors, name) != NULL;
}

const float *adapter_tensor(Arena *arena, const Adapter *adapter, const char *name, size_t rows,
                            size_t columns, Error *error) {
    const Tensor *tensor = checkpoint_find(&adapter->tensors, name);
    const size_t shape[] = {rows, columns}, axis_count = columns ? 2 : 1;
    if (!tensor || !tensor_has_shape(tensor, shape, axis_count)) {
        (void)error_set(error, "%s: has no tensor %s of shape %s, so it was made for another model or scorer",
                        adapter->tensors.file, name, tensor_shape_text(arena, shape, axis_count));
        return NULL;
    }
    float *values = ARENA_NEW(arena, float, tensor->count);
    tensor_read(tensor, 0, tensor->count, values);
    return values;
}
