/* The clusters that some weights were fitted on, so that a report can tell their items from unseen ones. */
#pragma once

#include "assay/base/map.h"
#include "assay/core/item.h"

/* The key in a weights file and in a run's record. */
#define FITTED_ON "fitted_on"

/* The keys that tie these items into clusters, as sorted hashes of 16 hex digits with spaces between. */
const char *fitted_write(Arena *arena, const ClusterKeys *keys, size_t count);
/* The clusters of both. Either may be NULL. */
const char *fitted_join(Arena *arena, const char *a, const char *b);
/* Takes NULL. */
Map fitted_read(Arena *arena, const char *text);
bool fitted_holds(const Map *fitted, ClusterKeys keys);
