/* Reads starting values from an adapter, and writes adapter_config.json and adapter_model.safetensors. */
#include "peft.h"

#include "assay/base/strings.h"
#include "models/transformer/adapter_parts.h"

#include <math.h>
#include <string.h>

const char *peft_find(Arena *arena, const Adapter *adapter, const Family *family, const char *name) {
    if (!adapter)
        return NULL;
    const char *prefix = arena_printf(arena, "%s.", family->prefix);
    const char *other =
        string_starts(name, prefix) ? name + strlen(prefix) : arena_printf(arena, "%s%s", prefix, name);
    return adapter_has_tensor(adapter, name) ? name : adapter_has_tensor(adapter, other) ? other : NULL;
}

void peft_adopt_settings(Arena *arena, const ModelConfig *config, TuningSettings *settings) {
    const Adapter *start = settings->start;
    for (size_t i = 0; i < start->updates.count; i++) {
        const LowRank *update = &start->updates.items[i];
        settings->rank = update->down->shape[0];
        settings->alpha = update->scale * (float)settings->rank;
        for (size_t layer = 0; layer < MIN(settings->first_layer, config->shape.layer_count); layer++)
            if (strstr(update->module, arena_printf(arena, "%s.%zu.", config->family->names->layers, layer)))
                settings->first_layer = layer;
    }
}

bool peft_start(Arena *arena, const Adapter *adapter, const Family *family, Parameters *parameters,
                Error *error) {
    StringList used = {0};
    for (size_t i = 0; i < parameters->tensors.count; i++) {
        Parameter *tensor = &parameters->tensors.items[i];
        const char *name = peft_find(arena, adapter, family, tensor->name);
        if (!name)
            continue;
        tensor->start = adapter_tensor(arena, adapter, name, tensor->rows, tensor->columns, error);
        if (!tensor->start)
            return false;
        LIST_PUSH(arena, &used, name);
    }
    for (size_t i = 0; i < adapter->tensors.tensors.count; i++)
        if (!strings_contain(&used, adapter->tensors.tensors.items[i].name))
            return error_set(error,
                             "%s: has tensor %s, which this training has no place for; start from an adapter "
                             "for the same model and task, or from none",
                             adapter->tensors.file, adapter->tensors.tensors.items[i].name);
    return true;
}

static void write_names(Buffer *json, const char *key, const StringList *names) {
    json_write_key(json, key);
    buffer_add_byte(json, '[');
    for (size_t i = 0; i < names->count; i++) {
        json_write_comma(json);
        json_write_string(json, names->items[i]);
    }
    buffer_add_byte(json, ']');
}

static void write_config(Buffer *json, const Parameters *parameters, const TuningSettings *settings,
                         bool has_own_head) {
    buffer_add_byte(json, '{');
    json_write_member(json, "peft_type", "LORA");
    json_write_member(json, "task_type", has_own_head ? "SEQ_CLS" : NULL);
    json_write_member(json, "base_model_name_or_path", settings->base_model);
    buffer_printf(json, ",\"r\":%zu,\"lora_alpha\":", settings->rank);
    json_write_number(json, settings->alpha);
    buffer_add_string(json, ",\"lora_dropout\":0.0,\"bias\":\"none\",\"inference_mode\":true");
    write_names(json, "target_modules", &parameters->lora_modules);
    if (parameters->whole_modules.count)
        write_names(json, "modules_to_save", &parameters->whole_modules);
    buffer_add_string(json, "}\n");
}

/* The nearest, with ties to even. A carry out of the fraction lands in the exponent. */
static uint16_t to_f16(float value) {
    const float size = MIN(fabsf(value), 65504.F);
    const int exponent = size < 0x1p-14F ? -14 : ilogbf(size);
    return (uint16_t)((signbit(value) ? 0x8000 : 0) + ((exponent + 14) << 10) +
                      lrintf(ldexpf(size, 10 - exponent)));
}

static void write_weights(Buffer *file, const Parameters *parameters, const float *values, bool is_f16) {
    const size_t size = is_f16 ? sizeof(uint16_t) : sizeof(float);
    uint64_t length = 0;
    buffer_add(file, &length, sizeof length);
    buffer_add_string(file, "{\"__metadata__\":{\"format\":\"pt\"}");
    for (size_t i = 0; i < parameters->tensors.count; i++) {
        const Parameter *tensor = &parameters->tensors.items[i];
        buffer_printf(file, ",\"" ADAPTER_PREFIX "%s\":{\"dtype\":\"%s\",\"shape\":[%zu", tensor->name,
                      is_f16 ? "F16" : "F32", tensor->rows);
        if (tensor->columns)
            buffer_printf(file, ",%zu", tensor->columns);
        buffer_printf(file, "],\"data_offsets\":[%zu,%zu]}", tensor->at * size,
                      (tensor->at + parameter_count(tensor)) * size);
    }
    buffer_add_byte(file, '}');
    while (file->size % sizeof length)
        buffer_add_byte(file, ' ');
    length = file->size - sizeof length;
    memcpy(file->data, &length, sizeof length);
    if (is_f16)
        for (size_t i = 0; i < parameters->count; i++)
            buffer_add(file, &(uint16_t){to_f16(values[i])}, size);
    else
        buffer_add(file, values, parameters->count * size);
}

AdapterBytes peft_write(Arena *arena, const Parameters *parameters, const float *values,
                        const TuningSettings *settings, bool has_own_head) {
    Buffer config = {0}, weights = {0};
    write_config(&config, parameters, settings, has_own_head);
    write_weights(&weights, parameters, values, settings->is_f16);
    AdapterBytes bytes = {"the trained adapter", .config_size = config.size, .weights_size = weights.size};
    bytes.config = buffer_finish(&config, arena);
    bytes.weights = buffer_finish(&weights, arena);
    return bytes;
}
