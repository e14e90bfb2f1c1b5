/* A plan: who is asked what, and in which order. It is kept as a record named for its task. */
#pragma once

#include "assay/core/task.h"

/* The `repeat` of a practice entry and of its verdicts, which like any repeat's never count in a report. */
enum { REPEAT_PRACTICE = 1000 };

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
    bool is_check;     /* everyone gets it, unannounced, and is marked against the key */
    bool is_queued;    /* chosen because raters disagree on it, and so no part of a random sample */
    bool is_uncertain; /* if queued: it was chosen for one scorer's uncertainty instead */
    UidList earlier;   /* if queued: the labels that the item had by then, which the queue did not cause */
    StringList people; /* empty means anyone */
    UnitList units;    /* never empty */
} PlanEntry;
typedef LIST(PlanEntry) PlanEntries;

typedef struct {
    bool exists;
    const char *task;
    Uid uid;               /* of the record that the store read it from */
    const char *type_name; /* as the record has it; or NULL */
    const TaskType *type;
    uint64_t seed;
    const char *ref;
    const char *key;   /* the rater whose answers are right for checks and practice */
    const char *start; /* the rater whose facts a `claims` task starts from, or "rules"; or NULL */
    const char *after; /* the task of which this one is a later round, where the lead named it; or NULL */
    StringList annotators;
    /* For each query that was planned for its own people, their places in `annotators`; or NULL. */
    const cJSON *teams;
    StringList judged;              /* the raters whose verdicts are graded, or verified */
    StringList wheres, stratifiers; /* the queries and fields that its draws were made with */
    StringList labels;              /* a `label` task's choices, in order */
    const char *level;              /* of those labels: nominal, ordinal or interval; or NULL */
    StringList shown;               /* metadata keys that the lead shows beyond the type's */
    int64_t overlap, parts_per_item /* 0 for all */;
    double repeat_share;
    bool takes_all; /* none of its draws was of a sample */
    PlanEntries entries;
} Plan;
typedef LIST(Plan) PlanList;

/* The body of the plan's record. */
const cJSON *plan_write(Arena *arena, const Plan *plan);
/* Reads all but `task`, `uid`, `type` and the rows, and borrows from the body, which may be NULL. */
bool plan_read(Arena *arena, const cJSON *body, Plan *plan, Error *error);
bool plan_read_entry(Arena *arena, const cJSON *json, PlanEntry *entry, Error *error);

/* The task whose verdicts the plan's units point at: `spans` where they are graded, else its own. */
const char *plan_judged_task(const Plan *plan);
/* All the metadata keys that the task's screen, filters and packs get, with commas between. */
const char *plan_shown_meta(Arena *arena, const Plan *plan);

bool entry_is_for(const PlanEntry *entry, const char *person);
/* Whether it puts another rater's answer on the screen: one to grade or verify, or the key to practice. */
bool entry_shows_answers(const PlanEntry *entry);
/* Whether the verdict has the entry's repeat, and the `of` and part of one of its units. */
bool entry_asks(const PlanEntry *entry, const Verdict *verdict);
/* Whether the entry has a unit that the person (NULL: anyone) has not done, given the item's verdicts on the
 * task. */
bool entry_waits_for(const PlanEntry *entry, const char *person, const VerdictList *verdicts);
/* The person's live verdict in the unit's slot among the task's verdicts on the item, or NULL. With a NULL
 * person, that of anyone who is verdict_is_personal. */
const Verdict *unit_find_verdict(const Unit *unit, int32_t repeat, const char *person,
                                 const VerdictList *verdicts);
/* Whether the verdict closes its unit: it is answered or skipped, and has no rival. Takes NULL. */
bool unit_is_done(const Verdict *verdict);
