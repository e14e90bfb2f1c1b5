/* What work.c, which moves through a person's queue, shares with work_save.c, which writes their verdicts. */
#pragma once

#include "assay/study/work.h"
#include "assay/study/worker.h"

struct Work {
    Arena arena;
    Store *store;
    WorkRequest request;
    Plan plan;
    RaterList raters;

    /* The queue: the person's entries of the plan, or else the rows that the filter has given so far. */
    PlanEntries entries;
    IntList rows;
    Filter *filter;
    int64_t units, done;

    /* Scoring ahead: the rows before scored_rows are dealt with, and the worker may hold the one numbered. */
    size_t scored_rows, scoring_number;
    Scorer scorer;
    Worker *worker;

    /* The item in hand, from its own arena. */
    Arena item_arena;
    Assignment current;
    Item whole_item;
    VerdictList judged_verdicts;
    int32_t repeat;
    const char *undone_step;
    double shown_seconds;
};

/* Makes sure that the built-in scorer, if it is graded, has dealt with that item of the queue. */
bool work_score_now(Work *work, size_t number, Error *error);
/* Loads the person's verdicts on the item in hand again. */
bool work_refresh(Work *work, Error *error);
/* Goes to the unit that has this verdict's slot, if it is in the queue. */
bool work_go_to(Work *work, int64_t row, const Verdict *verdict, Error *error);
