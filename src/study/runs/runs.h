/* The bookkeeping that a scorer's run and a probe's share: what is left to do, keeping verdicts, counting
 * what became of each item, and making the run its rater's latest. */
#pragma once

#include "assay/base/map.h"
#include "assay/study/runs/score.h"

/* Verdicts are written together, since each commit waits for the disk. */
#define UNSAVED_SECONDS 0.5

typedef struct {
    Store *store;
    Arena *arena;
    const Progress *progress;
    ScoreSummary *summary; /* with its rater and its run */
    const char *name;      /* of the scorer or probe, for messages */
    const char *task;      /* of a probe, whose run is its rater's for that task alone; else NULL */
    const cJSON *body;     /* of its RECORD_RUN */
    Map reasons;           /* numbers the summary's declines */
    Map warned;            /* the reasons of failures that the user has been told */
    Map worker_warnings;   /* likewise */
    char note[128];        /* from a worker's latest progress line */
} RunBook;

/* In a book's body, and so in a shard's pack, but never in the run's record. */
#define RUN_SELECTION "selection"

/* A copy of a run's body that says how its items were chosen, unless all were. */
const cJSON *run_add_selection(Arena *arena, const cJSON *body, const RunSelection *selection);
/* Adds the book's selection to the run's RECORD_SELECTIONS. Call it before the run's own record is written.
 */
bool run_note_selection(const RunBook *book, const char *name, bool is_finished, Error *error);
/* The same for a model's fresh answers, with their set in place of a run's id and their count as the sample.
 */
bool run_note_answers(Store *store, Arena *arena, const char *model, const char *set,
                      const RunSelection *selection, bool are_first, Error *error);
/* Those of the run with that record's name and id: an array, or NULL if it was given everything. */
bool run_get_selections(Store *store, Arena *arena, const char *name, const char *run,
                        const cJSON **selections, Error *error);

/* Refuses a rater's name whose verdicts the run would hide or pass for. */
bool run_check_rater(const RunBook *book, Error *error);
/* The rows that the run lacks. The others are counted as known. */
bool run_list_todo(RunBook *book, const IntList *rows, IntList *todo, Error *error);
/* Inside a transaction: stores an item's identified verdicts, unless the run has some on it already. */
bool run_keep(const RunBook *book, int64_t row, const Verdict *verdicts, size_t count, Error *error);
/* For the run's workers: passes each distinct warning on once, and keeps the latest note. */
Progress run_listener(RunBook *book);
/* progress_advance, with that note. */
bool run_advance(const RunBook *book, const char *activity, size_t done, size_t total, Error *error);
void run_count_decline(RunBook *book, const char *reason);
void run_count_failure(RunBook *book, const char *id, const char *reason);
/* Makes a run that has verdicts its rater's latest, unless there is another and that may not be displaced. */
bool run_publish(RunBook *book, bool may_displace, Error *error);
/* Completes the summary and publishes. Unless `is_complete` it is false, and leaves the error as it is. */
bool run_conclude(RunBook *book, bool is_complete, bool may_displace, Error *error);
