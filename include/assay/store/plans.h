/* Reads as much of a plan as is needed. A plan may name every item, and one person needs few of them. */
#pragma once

#include "assay/core/plan.h"
#include "assay/store/store.h"

/* {0} is all of the plan in force. */
typedef struct {
    const char *person;  /* only the entries that are for them; or NULL */
    const IntList *rows; /* entries on other items may be left out; or NULL */
    bool omits_entries;
    Uid version; /* the uid of a record to read in place of the one in force */
} PlanScope;
#define PLAN_SETTINGS ((PlanScope){.omits_entries = true})

/* Reads all but `type`. Without such a record, the plan is as plan_read gives it for no body. */
bool store_get_plan(Store *store, Arena *arena, const char *task, PlanScope scope, Plan *plan, Error *error);
/* Adds the names of the tasks that have a plan, sorted. */
bool store_list_planned_tasks(Store *store, Arena *arena, StringList *tasks, Error *error);
/* Appends every version of the task's plan, oldest first and without entries. */
bool store_list_plan_settings(Store *store, Arena *arena, const char *task, PlanList *plans, Error *error);
/* The uids of the task's plans, oldest first, from the first that queued an item on. */
bool store_list_plans_since_queue(Store *store, Arena *arena, const char *task, UidList *versions,
                                  Error *error);
/* The rows that still wait for the person (NULL: for someone) under the task's plan (NULL: under any), once
 * for each entry that waits. */
bool store_list_todo(Store *store, Arena *arena, const char *task, const char *person, IntList *rows,
                     Error *error);
