/* Independent jobs on all processors. */
#pragma once

#include <stddef.h>

/* The processors that this process may use. */
size_t parallel_processors(void);
/* Calls job(context, i) for each i below count, in any order and from several threads, and returns when all
 * are done. A call made from inside a job runs its jobs in that thread. Of the `text` layer, which keeps
 * caches, a job may use only offsets.h. */
void parallel_each(size_t count, void (*job)(void *context, size_t index), void *context);
