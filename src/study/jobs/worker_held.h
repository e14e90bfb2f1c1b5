/* Jobs whose replies cannot be trusted until the worker's replies have been counted. */
#pragma once

#include "assay/study/jobs/worker.h"

/* {0} is empty. The released ones come first. */
typedef struct {
    Job *first, *last;
    size_t count, released_count;
    size_t size;        /* of those that wait, in bytes */
    double due_seconds; /* on the clock */
    bool is_due;        /* they should be counted now */
    bool has_bad_reply; /* among those that wait */
} HeldJobs;

/* Takes over the job. */
void held_add(HeldJobs *held, Job *job, bool has_bad_reply);
/* Whether any is not yet released. */
bool held_is_waiting(const HeldJobs *held);
/* Releases them all: as they are, or with a reason as failed. */
void held_release(HeldJobs *held, const char *failure);
/* The oldest released one, or NULL. */
Job *held_take(HeldJobs *held);
void held_free(HeldJobs *held);
