/* What an adapter holds, and what it changes in a model. */
#pragma once

#include "checkpoint.h"
#include "family.h"

struct Adapter {
    const char *name; /* its directory */
    const cJSON *config;
    const cJSON *labels; /* id2label of a config.json in that directory, or NULL */
    AdapterBytes bytes;
    Checkpoint tensors; /* named without ADAPTER_PREFIX */
    LIST(LowRank) updates;
};

/* The head that the adapter brings along and how many outputs it has, or HEAD_NONE. */
Head adapter_head(Arena *arena, const Adapter *adapter, const Family *family, size_t *output_count);
/* Puts its whole tensors in place of the checkpoint's, and attaches its updates to the weights that they
 * change. Fails if it was made for another model. */
bool adapter_overlay(Arena *arena, const Adapter *adapter, const Family *family, Checkpoint *checkpoint,
                     Error *error);
