/* A trainer's slow examples, kept as files in the user's cache. Losing them only costs time. */
#pragma once

#include "assay/scorers/scorer.h"

/* The file for the example that this untrained scorer makes of what `key` hashes; NULL if the user has no
 * home. */
const char *example_cache_path(Arena *arena, const Scorer *scorer, Uid key);
/* NULL if the file is missing or damaged. */
const void *example_cache_read(Arena *arena, const char *path);
bool example_cache_write(const char *path, const void *example, size_t size, Error *error);
