/* How to know a fresh answer: an output that the recipe `answers` had a model write. */
#pragma once

#include "assay/core/item.h"

/* The key of its metadata that holds the model's revision and settings. */
#define FRESH_SETTINGS "generated_with"

/* Its model as a probe names it, "@NAME"; NULL for any other item. */
const char *fresh_model(Arena *arena, const Item *item);
/* The query that finds that model's. */
const char *fresh_query(Arena *arena, const char *model);
