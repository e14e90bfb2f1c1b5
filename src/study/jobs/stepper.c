/* A coroutine made of a thread and two semaphores. */
#include "assay/study/jobs/stepper.h"

#include "assay/base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct Stepper {
    SteppedWork work;
    void *context;
    pthread_t thread;
    sem_t works_turn, callers_turn;
    double pause_seconds, share;
    bool is_done, has_failed, is_cancelled;
    Error error;
};

static void await(sem_t *turn) {
    while (sem_wait(turn) != 0 && errno == EINTR) {
    }
}

static void advance(void *context, const ProgressStatus *status) {
    Stepper *stepper = context;
    stepper->share = status->total > 0 ? (double)status->done / (double)status->total : 0;
    if (stepper->is_cancelled || clock_seconds() < stepper->pause_seconds)
        return;
    sem_post(&stepper->callers_turn);
    await(&stepper->works_turn);
}

static void *run(void *context) {
    Stepper *stepper = context;
    const Progress progress = {
        .advance = advance, .context = stepper, .is_cancelled = &stepper->is_cancelled};
    await(&stepper->works_turn);
    stepper->has_failed = !stepper->work(stepper->context, &progress, &stepper->error);
    stepper->is_done = true;
    sem_post(&stepper->callers_turn);
    return NULL;
}

static void release(Stepper *stepper) {
    sem_destroy(&stepper->works_turn);
    sem_destroy(&stepper->callers_turn);
    free(stepper);
}

Stepper *stepper_open(SteppedWork work, void *context, Error *error) {
    Stepper *stepper = memory_new(1, sizeof *stepper);
    stepper->work = work;
    stepper->context = context;
    sem_init(&stepper->works_turn, 0, 0);
    sem_init(&stepper->callers_turn, 0, 0);
    /* Signals are for the caller's thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&stepper->thread, NULL, run, stepper);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure)
        return stepper;
    error_format(error, ERROR_FAILURE, "cannot start a thread: %s", strerror(failure));
    release(stepper);
    return NULL;
}

bool stepper_step(Stepper *stepper, double seconds, Error *error) {
    if (!stepper->is_done) {
        stepper->pause_seconds = clock_seconds() + seconds;
        sem_post(&stepper->works_turn);
        await(&stepper->callers_turn);
    }
    if (stepper->has_failed)
        *error = stepper->error;
    return !stepper->has_failed;
}

bool stepper_is_done(const Stepper *stepper) {
    return stepper->is_done;
}

double stepper_share(const Stepper *stepper) {
    return stepper->share;
}

void stepper_close(Stepper *stepper) {
    if (!stepper)
        return;
    stepper->is_cancelled = true;
    sem_post(&stepper->works_turn);
    pthread_join(stepper->thread, NULL);
    release(stepper);
}
