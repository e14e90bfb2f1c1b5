/* Running a scorer over a study's items, and keeping its verdicts as a run. */
#pragma once

#include "assay/scorers/scorer.h"
#include "assay/store/store.h"

/* Its name is a hash of a run's name and id. Its body has "rater" and "selections": objects with the members
 * of a RunSelection, or none once the run has been given everything. Only the version in force means
 * anything. */
#define RECORD_SELECTIONS "selections"

/* How the user chose a run's items, which has no part in the run's identity. */
typedef struct {
    const char *where, *ref; /* or NULL */
    size_t sample;           /* 0 means all */
    uint64_t seed;           /* of the sample */
} RunSelection;

/* The selection's sample of the rows, in their order. A larger sample holds the smaller one. */
IntList run_draw_sample(Arena *arena, const RunSelection *selection, const IntList *rows);

/* Only the scorer's name is required. */
typedef struct {
    ScorerSpec scorer;
    RunSelection selection; /* that gave the rows */
    const char *rater;      /* NULL means the scorer's name */
    bool continues_run;     /* add to the rater's latest run, or score nothing if that cannot be done */
    bool is_input;          /* for another scorer: the run takes the rater's name only if no run has it */
    size_t jobs;            /* worker processes; 0 means enough to use the processors, up to 8 */
    double timeout_seconds; /* for one item; 0 means the scorer's own limit */
    const struct Shard
        *shard; /* NULL, or an open one: the rows are then its pack's, which gets the verdicts */
} ScoreRequest;

typedef struct {
    const char *reason;
    int64_t count;
} DeclineCount;

/* The first five counts add up to the number of rows. */
typedef struct {
    int64_t scored, known /* the run had them already */, declined, failed, left /* not reached */;
    LIST(DeclineCount) declines; /* in byte order of the reasons */
    DeclineCount caveat;         /* of those scored, the verdicts with a CAVEAT, and the first one's */
    const char *rater;
    Uid run;
    bool is_published; /* the run is now the rater's latest */
} ScoreSummary;

/* Whether the name, KIND or KIND:MODEL, is a scorer that Assay runs itself. */
bool score_is_builtin(const char *name);

/* Refuses a name that belongs to gold, a person or imported verdicts, which a run would hide. */
bool score_check_rater(Store *store, const char *name, Error *error);

/* The scorer as score_rows sets it up with continues_run, for a caller that drives a worker itself. */
bool score_configure_latest(Store *store, Arena *arena, const char *name, Scorer *scorer, Error *error);

/* Scores those of the rows that the run lacks, and makes the run the rater's latest. Call it outside any
 * transaction or batch. An item that fails is warned of and counted, and the call still succeeds.
 * It fails when the request is refused, the study cannot be written, the scorer is given up on or the user
 * interrupts (see interrupt_catch). What was scored is then kept, and published unless that would displace
 * another run. The summary is always filled in, from the arena. In a dry run (net/llm_tally.h) nothing is
 * stored. A scorer's inputs are run first, in the same way. */
bool score_rows(Store *store, Arena *arena, const ScoreRequest *request, const IntList *rows,
                const Progress *progress, ScoreSummary *summary, Error *error);
