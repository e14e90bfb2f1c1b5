/* The steps of drawing a plan, which plan_draw.c runs in order. */
#pragma once

#include "assay/base/map.h"
#include "assay/study/plan/plan.h"

/* A seeded number that depends only on what it is for, so that a draw does not change with the order of
 * import, and a larger sample contains the smaller one. */
uint64_t plan_lot(const Plan *plan, Uid item, const char *purpose);

/* A thing to be drawn. */
typedef struct {
    int64_t key; /* the caller's */
    const char *stratum;
    uint64_t lot;
    bool is_taken;   /* by an earlier draw */
    bool is_reserve; /* drawn only when the rest of its stratum is used up */
    size_t turn;     /* set by tickets_order */
} Ticket;
typedef LIST(Ticket) Tickets;
/* Puts the taken tickets first and the others by lot, one from each stratum in turn. */
void tickets_order(Tickets *tickets);
/* Shuffles ordered tickets within each turn, where the largest stratum would always come first. */
void tickets_mix_turns(Tickets *tickets);

/* Draws the practice items and checks that the request asks for beyond those in the plan, from outside it. */
bool plan_draw_keyed(Store *store, Arena *arena, const PlanRequest *request, Plan *plan, PlanEntries *drawn,
                     Error *error);
/* Puts practice first, and each check somewhere after it. */
void plan_place_keyed(Arena *arena, Plan *plan, const PlanEntries *drawn);

/* In place of a draw: appends the most disputed items that neither the plan nor `keyed` has yet. */
bool plan_queue(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress, Plan *plan,
                const PlanEntries *keyed, Error *error);
/* Whether the request asks for that, in place of a draw by lot. */
bool plan_queues(const PlanRequest *request);
enum { PLAN_USUAL_QUEUED = 50 };
/* Whether one of those raters has answered the plan's task, given an item's verdicts. */
bool plan_is_labelled(const Plan *plan, const VerdictList *verdicts, const StringList *labellers);
/* A queued entry's `earlier`, likewise. */
UidList plan_earlier_labels(Arena *arena, const Plan *plan, const VerdictList *verdicts);

/* plan_uncertain.c: plan_queue for the option `uncertain`. `planned` has the uids that are passed over. */
bool plan_queue_uncertain(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress,
                          Plan *plan, const Map *planned, Error *error);

/* Whether the field names the strata of the plan's parts, and not one of the items' fields. */
bool plan_stratifies_parts(const Plan *plan, const char *field);
/* For each entry, its stratum by the field last stratified by, or "". NULL on failure. */
const char **plan_find_strata(Store *store, Arena *arena, const Plan *plan, Error *error);

/* Gives each entry its people from its pool, keeping those that it has. Each stratum is shared evenly. */
void plan_assign_people(Arena *arena, Plan *plan, const StringList *pools, const char **strata);
/* Notes whom the request's selection is for. Those from `known` on are new among the plan's annotators. */
void plan_add_team(Arena *arena, const PlanRequest *request, size_t known, Plan *plan);
/* The people for whom the query was planned; none if it is no team's. */
StringList plan_find_team(Arena *arena, const Plan *plan, const char *where);
/* Makes `names` the plan's people. Newcomers take over the teams and entries of those who leave, in order,
 * and any further ones join every team. With a `where`, that team alone changes. */
void plan_replace_people(Arena *arena, Plan *plan, const char *where, const StringList *names);
/* For each entry, the people who may be given it. NULL on failure. */
const StringList *plan_find_pools(Store *store, Arena *arena, const Plan *plan, Error *error);
/* Adds hidden repeats until each person has the plan's share of them, each some way after its original. */
void plan_add_repeats(Arena *arena, Plan *plan);

/* Loads the task's plan, and settles what the task is from the request's options: its type, labels and the
 * metadata shown. If `is_fresh`, damaged entries are dropped. */
bool plan_settle_task(Store *store, Arena *arena, const PlanRequest *request, bool is_fresh, Plan *plan,
                      Error *error);

/* In place of any draw, for the option `leaver`: hands their unfinished items on, and saves the plan. */
bool plan_hand_over(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress,
                    Plan *plan, Error *error);

/* One of the draws that make a plan. */
typedef struct {
    PlanRequest request;
    bool takes_items; /* else the plan's items stay, and only the rest of the request is met */
} PlanPass;
typedef LIST(PlanPass) PlanPasses;
/* For `fresh`: takes out of a plan what the request replaces, and gives the passes that fill it again, with
 * the earlier settings where the request has none. */
bool plan_restart(Store *store, Arena *arena, const PlanRequest *request, Plan *plan, PlanPasses *passes,
                  Error *error);

static inline bool entry_is_keyed(const PlanEntry *entry) {
    return entry->is_check || entry->repeat == REPEAT_PRACTICE;
}

/* The pools without whoever added an entry's item, where someone else is left to confirm it. NULL on failure.
 */
const StringList *plan_spare_adders(Store *store, Arena *arena, const Plan *plan, const StringList *pools,
                                    Error *error);
