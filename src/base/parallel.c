/* Runs jobs on threads that last for one call. */
#include "assay/base/parallel.h"

#include "assay/base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 64 };

typedef struct {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} Jobs;

static _Thread_local bool is_in_job;

size_t parallel_processors(void) {
    cpu_set_t processors;
    const int count = sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
    return (size_t)MAX(count, 1);
}

static void *take_jobs(void *argument) {
    Jobs *jobs = argument;
    const bool was_in_job = is_in_job;
    is_in_job = was_in_job || jobs->count > 1;
    for (size_t index = jobs->next++; index < jobs->count; index = jobs->next++)
        jobs->job(jobs->context, index);
    is_in_job = was_in_job;
    return NULL;
}

void parallel_each(size_t count, void (*job)(void *context, size_t index), void *context) {
    Jobs jobs = {job, context, count, 0};
    pthread_t threads[MOST_THREADS];
    const size_t wanted = is_in_job ? 1 : MIN(MIN(parallel_processors(), count), (size_t)MOST_THREADS);
    size_t started = 0;
    /* If a thread cannot be had, the others do its share. */
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, take_jobs, &jobs) == 0)
        started++;
    take_jobs(&jobs);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
