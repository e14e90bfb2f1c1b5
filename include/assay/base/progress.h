/* How long work tells a front end where it is, and learns that it should stop. */
#pragma once

#include "assay/base/error.h"

#include <stdint.h>

typedef struct {
    const char *activity;
    int64_t done, total; /* the total is 0 when unknown */
    const char *note;    /* a few words, such as "loss 0.31"; or NULL */
} ProgressStatus;

/* Any callback may be NULL, and so may a pointer to the whole. */
typedef struct {
    void (*warn)(void *context, const char *message);
    void (*advance)(void *context, const ProgressStatus *status);
    void *context;
    const bool *is_cancelled; /* or NULL; once true, progress_advance fails as after Ctrl-C */
    void (*tell)(void *context, const char *message); /* without it, `warn` gets these too */
} Progress;

void progress_warn(const Progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
/* Says what was done, where nothing is amiss. */
void progress_tell(const Progress *progress, const char *message);
/* Cheap enough for every row. `total` is 0 when unknown. Fails with ERROR_INTERRUPTED after Ctrl-C. */
bool progress_advance(const Progress *progress, const char *activity, int64_t done, int64_t total,
                      Error *error);
/* The same, for work that has a note. */
bool progress_report(const Progress *progress, const ProgressStatus *status, Error *error);

/* From now on SIGINT, SIGTERM and SIGHUP ask the work to stop; a second SIGINT or SIGTERM ends the process.
 */
void interrupt_catch(void);
/* The handler that such a second signal gets, in place of the default action. */
void interrupt_set_ending(void (*handler)(int));
bool interrupt_requested(void);

/* Seconds on a clock that never goes back. */
double clock_seconds(void);
void clock_sleep(double seconds);
