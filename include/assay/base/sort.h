/* Sorting that is long enough for a screen to want its turn. */
#pragma once

#include "assay/base/progress.h"

#include <stddef.h>

/* As qsort, with a call of progress_advance now and then. It cannot be interrupted. */
void sort_with_progress(void *items, size_t count, size_t size, int (*compare)(const void *, const void *),
                        const Progress *progress);
