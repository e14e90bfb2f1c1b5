/* A scorer in a process of its own, with a queue of jobs. No call waits for the scorer. A worker that
 * crashes, hangs or writes nonsense fails the job at hand and is started again for the next. */
#pragma once

#include "assay/base/progress.h"
#include "assay/scorers/scorer.h"

#include <poll.h>

enum {
    WORKER_DESCRIPTORS = 3,
    WORKER_FAULT_LIMIT = 5, /* so many in a row, and the scorer is given up on */
    WORKER_REPLY_MEGABYTES = 64
};

typedef struct Job {
    Arena arena; /* holds the item and the scoring */
    Item item;   /* blinded */
    int64_t row; /* the item's, and hidden from the scorer like its uid */
    Uid uid;
    Scoring scoring; /* a verdict has passed task_validate, and lacks only its uid */
    size_t size;     /* of its request and its reply, in bytes */
    struct Job *next;
} Job;

/* Copies the item. A job is declined from the start if the scorer does not take that kind of item. */
Job *job_new(const Scorer *scorer, const Item *item);
/* Takes NULL. */
void job_free(Job *job);

typedef struct Worker Worker;

/* Borrows the scorer. The process starts with the first job. A time-out of 0 means the scorer's own. */
Worker *worker_open(const Scorer *scorer, double timeout_seconds);
/* For a screen's worker: its processes get a low priority, and a cancelled one is not waited for. */
void worker_lower_priority(Worker *worker);
/* Borrows the listener, which gets the worker's warnings and progress lines. */
void worker_listen(Worker *worker, const Progress *listener);
/* For verdicts that will be kept. A program's replies that lack ids are then held back until it has ended
 * with as many replies as it had requests, since one too many or too few puts all later ones on the wrong
 * items. */
void worker_check_count(Worker *worker);
/* Has the held jobs checked and handed back as soon as the backlog is done. */
void worker_settle(Worker *worker);
/* Whether it is doing so, which it also does by itself now and then. Submit nothing meanwhile. */
bool worker_is_settling(const Worker *worker);
/* How many jobs have their replies and are not yet handed back. */
size_t worker_held(const Worker *worker);
/* Ends the process, allowing an idle one that long to exit by itself. Frees the jobs that are left. */
void worker_close(Worker *worker, double grace_seconds);

/* Takes over a pending job. */
void worker_submit(Worker *worker, Job *job);
/* Does what can be done now, and hands back the oldest job if it is finished. Call it until it gives NULL. */
Job *worker_collect(Worker *worker);
/* How many jobs wait for a reply. */
size_t worker_backlog(const Worker *worker);
/* How long it has been at the oldest job. */
double worker_busy_seconds(const Worker *worker);
/* Whether it has been given up on. Every job then fails at once. */
bool worker_is_broken(const Worker *worker);
/* Why its scorer cannot be loaded or miscounts, which breaks it at once and is no item's fault; or NULL. */
const char *worker_load_failure(const Worker *worker);
/* Forgets the faults. */
void worker_forgive(Worker *worker);
/* Ends the process and frees the jobs. */
void worker_cancel(Worker *worker);

/* What to poll before the next worker_collect, and for how long at most (-1: no limit). */
size_t worker_descriptors(const Worker *worker, struct pollfd descriptors[WORKER_DESCRIPTORS]);
int worker_timeout_ms(const Worker *worker);

/* The other end: what the `worker` command runs. The process dies when its parent does. */
bool worker_serve(const ScorerSpec *spec, Error *error);
