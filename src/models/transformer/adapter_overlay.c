/* Lays an adapter over a checkpoint, and checks that it was made for it. */
#include "adapter_parts.h"

#include "assay/base/strings.h"

#include <string.h>

Head adapter_head(Arena *arena, const Adapter *adapter, const Family *family, size_t *output_count) {
    const char *task = json_get_string(adapter->config, "task_type");
    const Head head = string_equal(task, "SEQ_CLS")     ? HEAD_SEQUENCE
                      : string_equal(task, "TOKEN_CLS") ? HEAD_TOKEN
                                                        : HEAD_NONE;
    const char *module = family->names->heads[head].output;
    const Tensor *output =
        module ? checkpoint_find(&adapter->tensors, arena_printf(arena, "%s.weight", module)) : NULL;
    if (!output || output->axis_count != 2 || output->count == 0)
        return HEAD_NONE;
    *output_count = output->shape[0];
    return head;
}

typedef struct {
    Arena *arena;
    const Adapter *adapter;
    const char *prefix; /* of the encoder's tensors, with its dot */
    Checkpoint *checkpoint;
    Error *error;
} Overlay;

/* Either side has the prefix only if it was saved with a head. */
static Tensor *find_target(const Overlay *overlay, const char *name) {
    const Checkpoint *checkpoint = overlay->checkpoint;
    const Tensor *found = checkpoint_find(checkpoint, name);
    if (!found)
        found =
            checkpoint_find(checkpoint, string_starts(name, overlay->prefix)
                                            ? name + strlen(overlay->prefix)
                                            : arena_printf(overlay->arena, "%s%s", overlay->prefix, name));
    return found ? &checkpoint->tensors.items[found - checkpoint->tensors.items] : NULL;
}

static bool mismatch(const Overlay *overlay, const char *name, const char *fault) {
    const char *base = json_get_string(overlay->adapter->config, "base_model_name_or_path");
    return error_set(overlay->error, "%s: does not fit this model, where %s %s; use it with %s",
                     overlay->adapter->tensors.file, name, fault,
                     string_empty(base) ? "the model that it was trained on" : base);
}

static bool attach(const Overlay *overlay, const LowRank *update) {
    Arena *arena = overlay->arena;
    Tensor *target = find_target(overlay, arena_printf(arena, "%s.weight", update->module));
    if (!target || strstr(update->module, "embeddings"))
        return mismatch(overlay, update->module, "is no linear layer");
    if (target->update)
        return mismatch(overlay, update->module, "would be changed twice");
    const size_t shape[] = {update->up->shape[0], update->down->shape[1]};
    target->update = update;
    return tensor_has_shape(target, shape, 2) ||
           mismatch(overlay, update->module,
                    arena_printf(arena, "has shape %s and not %s",
                                 tensor_shape_text(arena, target->shape, target->axis_count),
                                 tensor_shape_text(arena, shape, 2)));
}

/* A tensor that the model lacks is a new head's, or one for the adapter's own user, unless a layer has it. */
static bool replace(const Overlay *overlay, const Family *family, const Tensor *tensor) {
    Arena *arena = overlay->arena;
    Tensor *target = find_target(overlay, tensor->name);
    const char *old_name = string_replace(
        arena, string_replace(arena, tensor->name, "Norm.weight", "Norm.gamma"), "Norm.bias", "Norm.beta");
    if (!target)
        target = find_target(overlay, old_name);
    if (target) {
        *target = *tensor;
        return true;
    }
    if (strstr(tensor->name, arena_printf(arena, "%s.", family->names->layers)))
        return mismatch(overlay, tensor->name, "does not exist");
    return checkpoint_add(arena, overlay->checkpoint, *tensor, overlay->error);
}

bool adapter_overlay(Arena *arena, const Adapter *adapter, const Family *family, Checkpoint *checkpoint,
                     Error *error) {
    const Overlay overlay = {arena, adapter, arena_printf(arena, "%s.", family->prefix), checkpoint, error};
    if (family->is_causal)
        return error_set(error, "%s: adapters are supported for encoders, and not for %s; merge it with PEFT",
                         adapter->name, family->name);
    for (size_t i = 0; i < adapter->tensors.tensors.count; i++) {
        const Tensor *tensor = &adapter->tensors.tensors.items[i];
        if (!strstr(tensor->name, ".lora_") && !replace(&overlay, family, tensor))
            return false;
    }
    for (size_t i = 0; i < adapter->updates.count; i++)
        if (!attach(&overlay, &adapter->updates.items[i]))
            return false;
    return true;
}
