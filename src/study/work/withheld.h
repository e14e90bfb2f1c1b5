/* Keeps a task from showing a person the answers to what another still has for them. */
#pragma once

#include "assay/base/map.h"
#include "assay/study/plan/plan.h"

typedef enum { MODE_PLANNED, MODE_VERIFYING, MODE_ADJUDICATING } WorkMode;

/* {0} withholds nothing. */
typedef struct {
    Map rows; /* to a place in `tasks` */
    StringList tasks;
} Withheld;

/* Finds the items that the person has yet to judge blind in a planned task whose answers `plan`'s task could
 * show. That task is one of them when it is to be verified or adjudicated. Under a plan, only the items of
 * its entries are sure to be found. */
bool withheld_find(Store *store, Arena *arena, const Plan *plan, const char *person, WorkMode mode,
                   Withheld *withheld, Error *error);
/* The task that the person must do on the item first, or NULL. */
const char *withheld_for(const Withheld *withheld, int64_t row);
/* Whether any of the person's entries shows answers. */
bool plan_shows_answers(const Plan *plan, const char *person);
/* Whether the two tasks give away each other's answers. */
bool plans_share_answers(const Plan *a, const Plan *b);
