/* What is slow to make or to fetch, kept as a file in the user's cache. Losing it only costs time. */
#pragma once

#include "assay/base/memory.h"

/* NULL if the file is missing or damaged. */
const void *cache_file_read(Arena *arena, const char *path);
bool cache_file_write(const char *path, const void *contents, size_t size, Error *error);
