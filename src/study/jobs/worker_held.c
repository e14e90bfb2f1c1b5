/* Holds jobs back, and says when they have waited long enough. */
#include "worker_held.h"

#include "assay/base/progress.h"

/* Counting ends the process. A kill loses what is held, and a new process may load a model first, so the wait
 * is short unless the first reply was slow. */
enum {
    LEAST_WAIT_SECONDS = 10,
    MOST_WAIT_SECONDS = 600,
    WAIT_IN_FIRST_REPLIES = 20,
    MOST_BYTES = 64 << 20,
    JOB_OVERHEAD_BYTES = 8192
};

void held_add(HeldJobs *held, Job *job, bool has_bad_reply) {
    if (!held_is_waiting(held))
        held->due_seconds = clock_seconds() + CLAMP(WAIT_IN_FIRST_REPLIES * job->scoring.seconds,
                                                    LEAST_WAIT_SECONDS, MOST_WAIT_SECONDS);
    *(held->first ? &held->last->next : &held->first) = job;
    held->last = job;
    held->count++;
    held->size += job->size + JOB_OVERHEAD_BYTES;
    held->has_bad_reply |= has_bad_reply;
    held->is_due |= held->size > MOST_BYTES || clock_seconds() > held->due_seconds;
}

bool held_is_waiting(const HeldJobs *held) {
    return held->count > held->released_count;
}

void held_release(HeldJobs *held, const char *failure) {
    size_t place = 0;
    for (Job *job = held->first; failure && job; job = job->next)
        if (place++ >= held->released_count)
            job->scoring = (Scoring){.state = SCORING_FAILED, .reason = arena_string(&job->arena, failure)};
    *held = (HeldJobs){
        .first = held->first, .last = held->last, .count = held->count, .released_count = held->count};
}

Job *held_take(HeldJobs *held) {
    if (!held->released_count)
        return NULL;
    Job *job = held->first;
    held->first = job->next;
    held->count--;
    held->released_count--;
    job->next = NULL;
    return job;
}

void held_free(HeldJobs *held) {
    held_release(held, NULL);
    while (held->count)
        job_free(held_take(held));
}
