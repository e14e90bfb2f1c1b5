/* Plans: who is asked what, and in which order. A plan is a record named for its task. */
#pragma once

#include "assay/base/options.h"
#include "assay/core/task.h"
#include "assay/study/select.h"

/* One question about an item. With the item, the task, the person and the repeat it names a slot. */
typedef struct {
    Part part; /* its name is NULL when the item is judged whole */
    Uid of;
} Unit;
typedef LIST(Unit) UnitList;

/* An item's turn in the plan. A hidden repeat is a second entry for the item. */
typedef struct {
    const char *id;
    Uid uid;
    int64_t row; /* 0 if the study lacks the item, as after a partial export */
    int32_t repeat;
    StringList people; /* empty means anyone */
    UnitList units;    /* never empty */
} PlanEntry;
typedef LIST(PlanEntry) PlanEntries;

typedef struct {
    bool exists;
    const char *task;
    const TaskType *type;
    uint64_t seed;
    const char *ref;
    StringList annotators, judged /* the raters whose verdicts are graded */;
    StringList wheres, stratifiers; /* the queries and fields that its draws were made with */
    int64_t overlap, parts_per_item /* 0 for all */;
    double repeat_share;
    PlanEntries entries;
} Plan;

/* The task's plan. Without one, `task`, `type` and `ref` are still set: the type is told from the task's
 * name or its verdicts, and an unknown task is a usage error. */
bool plan_load(Store *store, Arena *arena, const char *task, Plan *plan, Error *error);
bool plan_save(Store *store, const Plan *plan, Error *error);

bool entry_is_for(const PlanEntry *entry, const char *person);
/* The person's live verdict in the unit's slot among the task's verdicts on the item, or NULL. With a NULL
 * person, anyone's who is neither the reference nor a machine. */
const Verdict *unit_find_verdict(const Unit *unit, int32_t repeat, const char *person,
                                 const VerdictList *verdicts);
/* Whether the verdict closes its unit: it is answered or skipped, and has no rival. Takes NULL. */
bool unit_is_done(const Verdict *verdict);
/* The rows that still wait for the person (NULL: for someone) under the task's plan (NULL: under any).
 * *has_plan is false when no plan decides it. */
bool plan_todo_rows(Store *store, Arena *arena, const char *task, const char *person, IntList *rows,
                    bool *has_plan, Error *error);

/* --- Drawing --- */

/* What is 0 or empty stays as in the task's earlier plan, which is extended and not drawn again. */
typedef struct {
    const char *task;
    Selection selection;
    const uint64_t *seed; /* or NULL */
    int64_t
        sample; /* items in all; 0 takes all that are selected, or leaves a plan's size alone if nothing is */
    int64_t parts_per_item, overlap;
    const char *stratify; /* a field, or "type" for the strata of the parts */
    StringList annotators, judged;
    const Options *options; /* PLAN_OPTIONS */
} PlanRequest;
#define PLAN_OPTIONS "repeats fresh"

/* Draws the plan and saves it. A built-in scorer that is to be graded scores the items drawn. */
bool plan_draw(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress, Plan *plan,
               Error *error);
/* What the plan holds, in a few lines: its size, its counts by stratum, and each person's share. */
void plan_describe(const Plan *plan, Buffer *text);
