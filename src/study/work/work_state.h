/* What the work*.c files share. */
#pragma once

#include "assay/base/map.h"
#include "assay/store/former.h"
#include "assay/study/jobs/worker.h"
#include "assay/study/work/work.h"
#include "withheld.h"

struct Work {
    Arena arena;
    Store *store;
    WorkRequest request;
    Plan plan;
    RaterList raters;
    Guideline guideline;
    const char *rater; /* whose verdicts are written: the person, or RATER_ADJUDICATED */
    const char *shown_meta;
    StringList weighed; /* whose answers are adjudicated */
    FormerNames former; /* none where the request names those */
    int64_t agreed, single;
    Withheld withheld;
    const char *waits_for; /* set once an item has been withheld */
    WorkPack pack;

    /* The queue: the person's entries of the plan, or else the rows that the filter has given so far. */
    PlanEntries entries;
    Map turns; /* by row, under a plan */
    /* Without a plan, the study's questions as far as they were needed, for the turns. */
    Filter *question_filter;
    IntList question_rows;
    IntList rows;
    Filter *filter;
    int64_t units, done;

    /* Scoring ahead: the rows before scored_rows are dealt with, and the worker may hold the one numbered. */
    size_t scored_rows, scoring_number;
    Scorer scorer;
    Worker *worker;

    /* For `culture`. The arrays hold hashes for each place in the queue, 0 where there is none. */
    Headwords headwords;
    Withheld unlabelled;
    uint64_t *groups, *spellings;
    Map folded_groups, example_groups;
    Map initials; /* for each group, the cases that its words start in */
    LIST(const cJSON *) examples;

    const Searcher *searcher; /* once the corpus has been needed */

    /* The item in hand, from its own arena. */
    Arena item_arena;
    Assignment current;
    Item whole_item;
    VerdictList judged_verdicts;
    VerdictList others; /* everyone's on the task, for practice and adjudication */
    StringList seen;    /* the raters whose answers on it the person was shown in another task */
    int32_t repeat;
    const char *undone_step;
    double shown_seconds;
};

/* Fills in `pack`, if the study is one. */
bool work_find_pack(Work *work, Error *error);
/* Whether the item must wait for another task, which is then noted. */
bool work_withholds(Work *work, int64_t row);
size_t work_queue_size(const Work *work);
int64_t work_row_at(const Work *work, size_t number);
int32_t work_repeat_at(const Work *work, size_t number);
/* Completes the queue, and puts it in a blind order. */
bool work_load_lexicon(Work *work, Error *error);
/* Each culture's list tends to be written its own way, so this capitalises the words of an entity's English,
 * and for `culture` those of the entity too where its group is not cased alike. */
void work_level_case(const Work *work, Arena *arena, Item *item);
bool work_get_mine(const Work *work, Arena *arena, int64_t row, VerdictList *mine, Error *error);
size_t work_count_done(const UnitList *units, int32_t repeat, const char *person, const VerdictList *mine);
/* Takes the first item that has an open unit (*is_open), or else the first that has any (*found). */
bool work_take_first(Work *work, bool *is_open, bool *found, Error *error);

/* Each puts entries of its own in place of the plan's. */
bool work_plan_verifying(Work *work, Error *error);
bool work_plan_adjudicating(Work *work, Error *error);
/* The answers to the unit that adjudication weighs. */
VerdictList work_contenders(const Work *work, Arena *arena, const Unit *unit, const VerdictList *verdicts);

/* Makes sure that the built-in scorer, if it is graded, has dealt with that item of the queue. */
bool work_score_now(Work *work, size_t number, Error *error);
/* Sets "time", which is for people to read, and decides nothing. */
void work_stamp_time(cJSON *object);
/* Loads the person's verdicts on the item in hand again. */
bool work_refresh(Work *work, Error *error);
/* Goes to the unit that has this verdict's slot, if it is in the queue. */
bool work_go_to(Work *work, int64_t row, const Verdict *verdict, Error *error);
