/* A LoRA adapter in PEFT's format: adapter_config.json and adapter_model.safetensors. It takes effect as
 * TransformerOptions.adapter. */
#pragma once

#include "assay/base/json.h"

#define ADAPTER_CONFIG_FILE "adapter_config.json"
#define ADAPTER_WEIGHTS_FILE "adapter_model.safetensors"
/* What PEFT puts before the name that a tensor has in the model. */
#define ADAPTER_PREFIX "base_model.model."

typedef struct Adapter Adapter;

/* The two files' contents, at any alignment. */
typedef struct {
    const char *name; /* for messages */
    const void *config, *weights;
    size_t config_size, weights_size;
} AdapterBytes;

/* The arena owns the result. NULL if it is damaged, or of a kind that is not supported, such as DoRA.
 * Whether it fits a model is checked when that is opened. */
const Adapter *adapter_open(Arena *arena, const char *folder, Error *error);
/* The same. Borrows the weights. */
const Adapter *adapter_from_bytes(Arena *arena, AdapterBytes bytes, Error *error);

/* All of adapter_config.json. */
const cJSON *adapter_config(const Adapter *adapter);
/* Identifies the contents of both files. */
const char *adapter_revision(Arena *arena, const Adapter *adapter);

/* These take a name without ADAPTER_PREFIX, as "token_classifier.weight". The file may have it or not. */
bool adapter_has_tensor(const Adapter *adapter, const char *name);
/* A copy as floats [rows][columns], or [rows] if `columns` is 0. NULL if it is absent or of another shape. */
const float *adapter_tensor(Arena *arena, const Adapter *adapter, const char *name, size_t rows,
                            size_t columns, Error *error);
