/* Where models are kept, and getting them from Hugging Face. Only hub_get ever uses the network. */
#pragma once

#include "assay/base/memory.h"
#include "assay/base/progress.h"

typedef struct {
    const char *name;     /* as the user wrote it */
    const char *folder;   /* holds config.json, the tokenizer and the weights */
    const char *revision; /* the commit; for a user's folder, a hash that changes when its files do */
    int64_t size;         /* of its files, in bytes; set by hub_list and hub_get */
} ModelFiles;
typedef LIST(ModelFiles) ModelList;

/* Finds a folder, or a Hugging Face name in the standard cache, and is quick. For a model that is not there
 * in full, the error gives the command that gets it. */
bool hub_locate(Arena *arena, const char *name, ModelFiles *files, Error *error);
/* The model to get, if the error is hub_locate's for one that is not there; else NULL. */
const char *hub_missing_model(Arena *arena, const Error *error);
/* Downloads what the cache lacks, going on from a cut download, and checks each file's sum. */
bool hub_get(Arena *arena, const char *name, const Progress *progress, ModelFiles *files, Error *error);
/* The models in the cache that hub_locate would find, by name. */
bool hub_list(Arena *arena, ModelList *models, Error *error);
bool hub_remove(const char *name, Error *error);
